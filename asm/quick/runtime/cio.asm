; Calls CIO with command A on the IOCB at offset Y, for COUNT bytes at SOURCE. Returns the IOCB offset in X.
        inc IO_DEPTH
        pha
        tya
        and #$70
        tax
        pla
        sta ICCOM,x
        mwa SOURCE ICBAL,x
        mwa COUNT ICBLL,x
        jsr CIOV
        dec IO_DEPTH
        rts
