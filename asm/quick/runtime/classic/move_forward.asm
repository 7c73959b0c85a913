; FMOVE: like `move_block`, from the first byte on, at 20 cycles each. A length of 0 is 256; its high byte is ignored.
        mwa ARGUMENTS+4 SOURCE
        mwa ARGUMENTS+6 TARGET
        ldy #0
next    mva (SOURCE),y (TARGET),y
        iny
        cpy ARGUMENTS+8
        bne next
        rts
