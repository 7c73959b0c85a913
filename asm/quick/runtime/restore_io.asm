; Restores the state that `save_io` saved.
ZERO_PAGE = 96
SCREEN_STATE = 44
        lda IO_SAVED
        beq done
        mva ATRACT IO_STATE+ATRACT-ICHIDZ ; ATRACT is in the saved range, and a handler may have cleared it
        ldx #ZERO_PAGE-1
low     mva IO_STATE,x ICHIDZ,x
        dex
        bpl low
        ldx #SCREEN_STATE-1
high    mva IO_STATE+ZERO_PAGE,x TXTROW,x
        dex
        bpl high

        ldx #0
channel mva IO_STATE+ZERO_PAGE+SCREEN_STATE,x ICCOM,x
        inx
        cpx #ICAX1-ICCOM
        bne channel
        mva IO_STATE+ZERO_PAGE+SCREEN_STATE,x ATACHR
        mva IO_STATE+ZERO_PAGE+SCREEN_STATE+1,x CHAR
        mva IO_STATE+ZERO_PAGE+SCREEN_STATE+2,x PEN
        mva IO_STATE+ZERO_PAGE+SCREEN_STATE+3,x CRSINH
done    rts
