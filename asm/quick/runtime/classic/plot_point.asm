; PLOT: the first two words of ARGUMENTS are the column and the row.
        mwa ARGUMENTS+4 COLCRS
        mva ARGUMENTS+6 ROWCRS
        jmp .plot
