; Writes the text at A (low) and X (high), up to its terminating 0, to the IOCB at offset Y.
        pha
        mva #$FF COUNT+1
        pla
        jmp .print_array
