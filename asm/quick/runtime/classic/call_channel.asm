; Calls CIO on the IOCB at offset X. Returns CIO's registers, and the sign of its status in N.
        inc IO_DEPTH
        jsr CIOV
        dec IO_DEPTH
        cpy #0
        rts
