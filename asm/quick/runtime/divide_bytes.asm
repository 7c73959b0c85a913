; Divides A by the byte RIGHT. Returns the quotient in LEFT and the remainder in A, and preserves Y.
        asl @
        sta LEFT                ; dividend bits shift out as quotient bits shift in
        lda #0
        ldx #2
nibble  .rept 4
        rol @
        cmp RIGHT
        scc:sbc RIGHT
        rol LEFT
        .endr
        dex
        bne nibble
        rts
