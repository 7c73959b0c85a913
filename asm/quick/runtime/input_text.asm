; Reads a line from the IOCB at offset Y into the COUNT bytes at SOURCE, and terminates it with 0.
        lda #CIO_GET_RECORD
        jsr .cio
        mwa ICBLL,x COUNT
        ora COUNT
        beq close
        adw SOURCE COUNT        ; the last byte read is the EOL
        dew SOURCE
close   ldy #0
        tya
        sta (SOURCE),y
        rts
