; Divides LEFT by A, which must not be 0. Returns the quotient in LEFT and the remainder in A.
        sta RIGHT
        lda LEFT+1
        ldx #0
        cmp RIGHT
        bcc low                 ; the quotient's high byte is 0
        ldy LEFT
        jsr .divide_bytes
        ldx LEFT
        sty LEFT
low     stx LEFT+1
        asl LEFT                ; dividend bits shift out as quotient bits shift in
        ldx #2
nibble  .rept 4
        rol @
        bcs @+
        cmp RIGHT
        bcc @+1
@       sbc RIGHT
        sec
@       rol LEFT
        .endr
        dex
        bne nibble
        rts
