; Writes A (low) and X (high) in decimal and then a space, with a sign if SIGN_MODE is set.
; V2.0 takes about 3,100 cycles for any number.
DIGIT_COUNT = 5
        inc IO_DEPTH
        sta LEFT
        stx LEFT+1
        lda SIGN_MODE
        beq wait
        txa
        bpl wait
        sbw #0 LEFT LEFT
        lda #'-'
        jsr .put_character
wait    ldx #232
delay   :2 nop
        dex
        bne delay

        mva #DIGIT_COUNT COUNT
digit   lda #10
        jsr .divide_by_byte
        pha
        dec COUNT
        bne digit

        mva #DIGIT_COUNT COUNT
skip_zero
        pla
        bne write
        ldx COUNT
        dex
        beq write
        stx COUNT
        bne skip_zero
next_digit
        pla
write   ora #'0'
        jsr .put_character
        dec COUNT
        bne next_digit
        lda #' '
        jsr .put_character
        dec IO_DEPTH
        rts
