; Saves the OS's I/O state, so that a handler can print and draw while the interrupted code does too.
ZERO_PAGE = 96                  ; bytes from ICHIDZ: the zero-page IOCB and the screen handler's variables
SCREEN_STATE = 44               ; bytes from TXTROW
DUMMY_CURSOR = 152
        ldx #ZERO_PAGE-1
low     mva ICHIDZ,x IO_STATE,x
        dex
        bpl low
        ldx #SCREEN_STATE-1
high    mva TXTROW,x IO_STATE+ZERO_PAGE,x
        dex
        bpl high

        ldx #0                  ; the command, buffer and length of channel 0
channel mva ICCOM,x IO_STATE+ZERO_PAGE+SCREEN_STATE,x
        inx
        cpx #ICAX1-ICCOM
        bne channel
        mva ATACHR IO_STATE+ZERO_PAGE+SCREEN_STATE,x
        mva CHAR IO_STATE+ZERO_PAGE+SCREEN_STATE+1,x
        mva PEN IO_STATE+ZERO_PAGE+SCREEN_STATE+2,x
        mva CRSINH IO_STATE+ZERO_PAGE+SCREEN_STATE+3,x
        mwa #IO_STATE+DUMMY_CURSOR OLDADR ; otherwise the editor overwrites the last cursor position
        mva #1 IO_SAVED
        sta CRSINH              ; otherwise a cursor remains on the screen
        rts
