; Divides the first word of ARGUMENTS by the second into the third, as signed values if SIGN_MODE is set.
; Division by 0 gives 0. V2.0 takes 81 cycles for each bit by which it shifts the divisor.
QUOTIENT = REMAINDER
        mwa ARGUMENTS+4 LEFT
        mwa ARGUMENTS+6 RIGHT
        lda SIGN_MODE
        beq divide
        lda LEFT+1
        eor RIGHT+1
        php
        lda LEFT+1
        bpl negate_divisor
        sbw #0 LEFT LEFT
negate_divisor
        lda RIGHT+1
        bpl magnitudes
        sbw #0 RIGHT RIGHT
magnitudes
        jsr divide
        plp
        bpl done
        sbw #0 QUOTIENT ARGUMENTS+8
done    rts

divide  ldx #12
        dex:rne
        stx QUOTIENT
        stx QUOTIENT+1
        lda RIGHT
        ora RIGHT+1
        beq store
        inx                     ; counts the bits of the quotient
        lda RIGHT+1
        bmi step
align   inx
        asl RIGHT
        rol RIGHT+1
        jsr done
        :5 nop
        bpl align
step    lda LEFT
        sub RIGHT
        tay
        lda LEFT+1
        sbc RIGHT+1
        bcc shift
        sty LEFT
        sta LEFT+1
        :3 nop
shift   rol QUOTIENT
        rol QUOTIENT+1
        lsr RIGHT+1
        ror RIGHT
        dex
        bne step
store   mwa QUOTIENT ARGUMENTS+8
        rts
