; Divides LEFT by RIGHT. Returns the quotient in LEFT and the remainder in REMAINDER.
; Division by 0 returns the quotient $FFFF.
        lda RIGHT+1
        bne by_word
        sta REMAINDER+1
        lda RIGHT
        beq by_zero
        jsr .divide_by_byte
        sta REMAINDER
        rts

by_zero mwa LEFT REMAINDER
        mwa #$FFFF LEFT
        rts

by_word mva LEFT+1 REMAINDER    ; the quotient fits in a byte, so the first eight steps are skipped
        mva #0 REMAINDER+1
        sta LEFT+1
        ldx #8
step    asl LEFT
        rol REMAINDER
        rol REMAINDER+1
        lda REMAINDER
        sub RIGHT
        tay
        lda REMAINDER+1
        sbc RIGHT+1
        bcc no_sub
        sta REMAINDER+1
        sty REMAINDER
        inc LEFT
no_sub  dex
        bne step
        rts
