; Like `divide`, for signed values. The quotient rounds towards 0, and the remainder has the dividend's sign.
        lda RIGHT
        ora RIGHT+1
        jeq .divide
        lda LEFT+1
        pha
        eor RIGHT+1
        pha
        lda RIGHT+1
        bpl divisor_done
        sbw #0 RIGHT RIGHT
divisor_done
        lda LEFT+1
        spl:jsr negate_left
        jsr .divide
        pla
        spl:jsr negate_left
        pla
        bpl done
        sbw #0 REMAINDER REMAINDER
done    rts

negate_left
        sbw #0 LEFT LEFT
        rts
