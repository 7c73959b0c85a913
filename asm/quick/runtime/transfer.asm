; Like `cio`, but does nothing for a COUNT of 0, which would ask CIO to move one byte through A.
        ldx COUNT
        jne .cio
        ldx COUNT+1
        jne .cio
        rts
