; Like `save_io`, but only if the code that was interrupted is inside the OS.
        lda IO_DEPTH
        sta IO_SAVED
        jne .save_io
        rts
