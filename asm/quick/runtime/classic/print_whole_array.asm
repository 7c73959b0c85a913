; Like `print_characters`, with the time that V2.0 takes to set up an array.
        pha
        lda #18
wait    sub #1
        bne wait
        pla
        jmp .print_characters
