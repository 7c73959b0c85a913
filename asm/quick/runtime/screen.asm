; Calls the screen handler's routine at offset X, with A. No channel is needed: it works from DINDEX and SAVMSC.
        inc IO_DEPTH
        jsr enter
        dec IO_DEPTH
        rts
enter   tay
        lda SCRENV+1,x
        pha
        lda SCRENV,x
        pha
        tya
        rts
