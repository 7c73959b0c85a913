; Copies A bytes from SOURCE to TARGET. The code modifies itself and uses no pointer, so TARGET may be in zero page.
        sta check+1
        mwa SOURCE load+1
        mwa TARGET store+1
        ldy #0
        beq check
load    lda $FFFF,y
store   sta $FFFF,y
        iny
check   cpy #0
        bne load
        rts
