; Lets a test call the OS as a program does, with the screen and the interrupts running.

        icl '../../asm/include/atari.asm'
        icl '../../asm/include/constants.asm'

        org $0600
idle    jmp idle

call    jsr idle                ; the test fills in the routine
returned
        jmp idle

        run idle
