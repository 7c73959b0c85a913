; Shows a display list with its colour bands: one for the top of the screen and one for each DLI.

VBI_ONLY    = $40
VBI_AND_DLI = $C0
DMA_ON      = $3E               ; display list, single-line players and missiles, normal width
SPRITES_ON  = 3

DL_BLANK_4  = $30
DL_BLANK_8  = $70
DL_LOAD     = $40
DL_DLI      = $80
DL_REPEAT   = $41

next_list       dta a(0)
next_bands      dta a(0)
screen_is_pending dta 0         ; set after both addresses are completely written

        .if [*&$3FF]>$3FC       ; a display list cannot cross a multiple of 1024
        :3 dta 0
        .endif
empty_list      dta DL_REPEAT, a(empty_list)
black_band      dta 0, 0, 0, 0, >DCSORG, 0

.proc blank_screen
        jsr hide_sprites
        show_screen #empty_list #black_band
        mva #0 SDMCTL
        sta DMACTL
        rts
.endp

; The VBI makes the switch, so that no frame combines one screen's display list with another's colours.
.proc show_screen (.word next_list, next_bands) .var
        mwa #0 page_shown
        mva #1 screen_is_pending
wait    jsr await_vbi
        lda screen_is_pending
        bne wait
        sta late_frames
        jmp draw_sprites
.endp

; Runs in the VBI. Writes the first band to the shadow registers, and to the hardware in case the OS skips its copy.
.proc restart_display
        lda screen_is_pending
        beq first_band
        mwa next_list SDLSTL
        mwa next_list DLISTL
        mwa next_bands bands
        mwa #band_interrupt VDSLST
        mva #DMA_ON SDMCTL
        mva #SPRITES_ON GRACTL
        mva #VBI_AND_DLI NMIEN
        dec screen_is_pending

first_band
        ldy #0
        mva (bands),y+ COLOR4
        sta COLBK
        mva (bands),y+ COLOR0
        sta COLPF0
        mva (bands),y+ COLOR1
        sta COLPF1
        mva (bands),y+ COLOR2
        sta COLPF2
        mva (bands),y+ CHBAS
        sta CHBASE
        mva (bands),y+ COLOR3
        sta COLPF3
        jmp prepare_band
.endp

; A table lookup does not fit in horizontal blank, so each DLI patches the next band's values into this code.
.proc band_interrupt
        pha
        stx old_x
        sty old_y
        lda bk:#0
        ldx pf0:#0
        ldy pf1:#0
        sta WSYNC
        sta COLBK
        stx COLPF0
        sty COLPF1
        lda pf2:#0
        sta COLPF2
        lda font:#0
        sta CHBASE
        lda pf3:#0
        sta COLPF3

        ldy band_offset
        jsr prepare_band
        ldx old_x:#0
        ldy old_y:#0
        pla
        rti
.endp

; Y is the band's offset in the table.
.proc prepare_band
        mva (bands),y+ band_interrupt.bk
        mva (bands),y+ band_interrupt.pf0
        mva (bands),y+ band_interrupt.pf1
        mva (bands),y+ band_interrupt.pf2
        mva (bands),y+ band_interrupt.font
        mva (bands),y+ band_interrupt.pf3
        sty band_offset
        rts
.endp

; Returns the equivalent of the PAL colour A on this machine. NTSC hues are offset by about one, so red would be brown.
; Preserves X and Y.
.proc correct_ntsc_hue (.byte a) .reg
        cmp #$10
        bcc done                ; a grey has no hue
        pha
        lda frame_rate
        cmp #60
        pla
        bcc done
        add #$10
        scc:ora #$10            ; hue 15 wraps to hue 1, not to grey
done    rts
.endp
