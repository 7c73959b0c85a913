; Resets the chips and clears the memory.

PIA_DIRECTION = $38             ; for PACTL and PBCTL: selects the port's direction register
PIA_LINE_HIGH = $3C             ; tape motor off, or command line deasserted
PIA_LINE_LOW  = $34
PORTB_BASIC_OFF = $02
CONSOL_START  = $01
CONSOL_OPTION = $04

.proc reset_chips
        lda #0
        ldx #$0F
clear   sta DMACTL,x
        sta HPOSP0,x
        sta HPOSP0+$10,x
        dex
        bpl clear
        sta IRQEN
        sta SKCTL
        ldx #AUDCTL-AUDF1       ; skip SEROUT: a pending byte would corrupt the first command frame
silence sta AUDF1,x
        dex
        bpl silence

        ldx #PIA_DIRECTION
        ldy #PIA_LINE_HIGH
        stx PACTL
        sta PORTA               ; all inputs
        sty PACTL
        lda #$FF
        sty PBCTL
        sta PORTB               ; before the lines become outputs, or this ROM would be unmapped
        stx PBCTL
        sta PORTB
        sty PBCTL
        lda PORTA               ; clear the PIA's pending interrupts
        lda PORTB
        mva #SPEAKER_IDLE CONSOL
        rts
.endp

; Switches BASIC on if the slot holds a language, unless Option is held (in a cold start) or BASICF is set.
.proc choose_basic
        lda WARMST
        beq cold
        lda BASICF
        beq try
done    rts

cold    lda CONSOL
        and #CONSOL_OPTION
        beq done
try     lda TRIG3
        bne done                ; a cartridge hides the slot
        mva #$FF^PORTB_BASIC_OFF PORTB
        lda CART
        beq done
        mva #$FF PORTB
        rts
.endp

; Returns the number of pages of RAM in X, looking at one byte in every 4 KB.
.proc measure_ram
        ldy #0
        sty RAMLO
        ldx #$40
probe   stx RAMLO+1
        lda (RAMLO),y
        eor #$FF
        sta (RAMLO),y
        cmp (RAMLO),y
        bne done
        eor #$FF
        sta (RAMLO),y
        txa
        adc #$10-1              ; the comparison left the carry set
        tax
        cpx #$C0
        bcc probe
done    rts
.endp

; Zeroes X pages, but for RAMLO and the caller's return address. Preserves X.
.proc clear_all_ram
        lda #0
        tay
first   sta 0,y
        cpy #$FE
        bcs skip
        sta STACK,y
skip    iny
        bne first

        inc RAMLO+1
        bne next
page    .rept 8
        sta (RAMLO),y
        iny
        .endr
        bne page
next    inc RAMLO+1
        cpx RAMLO+1
        bne page
        rts
.endp

; Zeroes the OS variables that a warm start reinitializes: $10 to $7F, and $200 to DERRF. Preserves X.
.proc clear_os_ram
        lda #0
        tay
pages   sta VDSLST,y
        sta DERRF-$FF,y
        iny
        bne pages
        ldy #$7F-POKMSK
zero    sta POKMSK,y
        dey
        bpl zero
        rts
.endp
