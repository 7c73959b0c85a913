; Writes A to the IOCB at offset CHANNEL or, if that is 0, directly to the OS's editor, which needs no open channel.
PUT = 6
        ldx CHANNEL
        bne channel_open
        tay
        lda EDITRV+PUT+1
        pha
        lda EDITRV+PUT
        pha
        tya
        rts
channel_open
        pha
        lda #CIO_PUT_BYTES
        sta ICCOM,x
        lda #0                  ; for a length of 0, CIO writes A
        sta ICBLL,x
        sta ICBLL+1,x
        pla
        jmp CIOV
