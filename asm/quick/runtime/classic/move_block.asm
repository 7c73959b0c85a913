; BMOVE: the three words of ARGUMENTS are the source, the target and the length.
        mwa ARGUMENTS+4 SOURCE
        mwa ARGUMENTS+6 TARGET
        mwa ARGUMENTS+8 COUNT
        jmp .move_paced
