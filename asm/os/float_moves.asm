; Floating point: clearing, loading and storing. None of these changes the carry.

        org ZFR0
        ldx #FR0
        org ZF1
        ldy #FLOAT_SIZE
; Clears Y bytes of page zero from X, and returns 0 in A.
.proc clear_bytes
        lda #0
clear   sta 0,x
        inx
        dey
        bne clear
        rts
.endp

        org FLD0R
        stx FLPTR
        sty FLPTR+1
        org FLD0P
.proc load_fr0
        ldy #FLOAT_SIZE-1
copy    mva (FLPTR),y FR0,y
        dey
        bpl copy
        rts
.endp

        org FLD1R
        stx FLPTR
        sty FLPTR+1
        org FLD1P
.proc load_fr1
        ldy #FLOAT_SIZE-1
copy    mva (FLPTR),y FR1,y
        dey
        bpl copy
        rts
.endp

        org FST0R
        stx FLPTR
        sty FLPTR+1
        org FST0P
.proc store_fr0
        ldy #FLOAT_SIZE-1
copy    mva FR0,y (FLPTR),y
        dey
        bpl copy
        rts
.endp

        org FMOVE
.proc copy_fr0_to_fr1
        ldx #FLOAT_SIZE-1
copy    mva FR0,x FR1,x
        dex
        bpl copy
        rts
.endp
