; Like `call_channel`, with command A, and the length and the address in the first two words of ARGUMENTS.
        sta ICCOM,x
        mwa ARGUMENTS+4 ICBLL,x
        mwa ARGUMENTS+6 ICBAL,x
        jmp .call_channel
