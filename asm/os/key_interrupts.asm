; The keyboard and Break interrupts. The first writes key codes to CH.

KEY_CODE_HELP = $11
KEY_CODE_HOLD = $9F             ; Control-1
SKSTAT_NO_KEY = $04
BOUNCE_FRAMES = 3

; VKEYBD
.proc handle_key_interrupt
        lda KEYDIS
        bne leave
        lda KBCODE
        cmp CH1
        bne pressed
        lda KEYDEL              ; the same key within BOUNCE_FRAMES is contact bounce
        bne repeat

pressed lda KBCODE
        cmp #KEY_CODE_HOLD
        beq hold
        and #$FF^[KEY_SHIFT|KEY_CONTROL]
        cmp #KEY_CODE_HELP
        beq help
        lda KBCODE
        sta CH
        sta CH1
        jmp taken
help    mva KBCODE HELPFG
        bne taken
hold    lda SSFLAG
        eor #$FF
        sta SSFLAG

taken   mva #BOUNCE_FRAMES KEYDEL
        mva #0 ATRACT
repeat  mva KRPDEL SRTIMR
leave   pla
        rti
.endp

; BRKKY
.proc handle_break_interrupt
        lda KEYDIS
        bne leave
        sta BRKKEY
        sta SSFLAG
        sta CRSINH
        sta ATRACT
leave   pla
        rti
.endp

; Returns ERROR_BREAK in Y, once, if Break has been pressed, or else STATUS_OK.
.proc check_break
        ldy BRKKEY
        beq pressed
        ldy #STATUS_OK
        rts
pressed ldy #ERROR_BREAK
        sty BRKKEY
        rts
.endp
