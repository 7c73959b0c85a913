; Like `copy_player`, from HANDLER_POINTER. The code modifies itself, so the target may be the whole of zero page.
        sty store+1
        sta store+2
        mwa HANDLER_POINTER load+1
        ldy #4
        dey:rne
load    lda $FFFF,y
store   sta $FFFF,y
        iny
        :2 nop
        dex
        bne load
        rts
