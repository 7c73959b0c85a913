; Closes the IOCB at offset Y.
        lda #CIO_CLOSE
        jmp .cio
