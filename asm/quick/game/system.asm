; Initializes the machine for a game, and restores its previous state on exit.

BASIC_OFF = $02
BREAK_IRQ = $80
PLAYERS_IN_FRONT = 1

; Low bytes of the OS variables that a game changes. All are on page 2.
saved_addresses dta l(VDSLST, VDSLST+1, SDMCTL, SDLSTL, SDLSTH, GPRIOR, CHBAS)
                dta l(PCOLR0, PCOLR1, PCOLR2, PCOLR3, COLOR0, COLOR1, COLOR2, COLOR3, COLOR4)
SAVED_COUNT    = *-saved_addresses
old_values      :SAVED_COUNT dta 0
old_immediate   dta a(0)
old_deferred    dta a(0)
old_banking     dta 0
old_interrupts  dta 0
page_font_high  dta 0

; A is the high byte of the font that pages use.
.proc open (.byte a) .reg
        sta page_font_high
        ldx #SAVED_COUNT-1
save    ldy saved_addresses,x
        mva $200,y old_values,x
        dex
        bpl save
        mwa VVBLKI old_immediate
        mwa VVBLKD old_deferred

        mva PORTB old_banking
        ora #BASIC_OFF          ; its ROM would hide the library's memory
        sta PORTB
        mva POKMSK old_interrupts
        and #~BREAK_IRQ&$FF     ; Break would truncate a score file
        sta POKMSK
        sta IRQEN

        lda #0
        tax
clear   sta variables,x
        :5 sta missile_memory+#*$100,x
        inx
        bne clear
        mva #KEY_NONE key
        sta CH
        sta held                ; a button that is already down is not a new press
        mva #>sprite_area PMBASE
        mva #PLAYERS_IN_FRONT GPRIOR
        jsr detect_frame_rate
        jsr reset_sound

        mwa #black_band bands
        ldy #<vertical_blank
        ldx #>vertical_blank
        lda #VBI_IMMEDIATE
        jsr SETVBV
        jmp blank_screen
.endp

.proc close
        jsr stop_sound
        jsr blank_screen
        mva #VBI_ONLY NMIEN
        ldy old_immediate
        ldx old_immediate+1
        lda #VBI_IMMEDIATE
        jsr SETVBV
        ldy old_deferred
        ldx old_deferred+1
        lda #VBI_DEFERRED
        jsr SETVBV

        jsr await_vbi           ; no VBI may occur between the two bytes of SDLSTL
        ldx #SAVED_COUNT-1
restore ldy saved_addresses,x
        mva old_values,x $200,y
        dex
        bpl restore
        mva #0 GRACTL
        mva old_interrupts POKMSK
        sta IRQEN
        mva old_banking PORTB
        rts
.endp

; The library uses the immediate VBI: it runs during disk I/O, and leaves the deferred VBI to the game.
.proc vertical_blank
        cld
        jsr restart_display
        jsr update_tick_phase
        jsr update_sound
        mva #0 ATRACT
        jmp SYSVBV
.endp
