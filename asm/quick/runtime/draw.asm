; Draws a line in PEN from the last point to the cursor.
SPECIAL = 10
        inc IO_DEPTH
        mva PEN ATACHR
        mva #CIO_DRAW ICCOMZ
        ldx #SPECIAL
        jsr .screen
        dec IO_DEPTH
        rts
