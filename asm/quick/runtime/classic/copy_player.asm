; PLAYER: copies X bytes, or 256 for 0, from SOURCE to the address in Y (low) and A (high), at 20 cycles each.
        sty TARGET
        sta TARGET+1
        ldy #7
        dey:rne
next    mva (SOURCE),y (TARGET),y
        iny
        nop
        dex
        bne next
        rts
