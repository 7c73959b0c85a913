; Like `print_word`, for A, which is signed if SIGN_MODE is set.
        ldx SIGN_MODE
        jeq .print_word
        ldx #0
        cmp #$80
        scc:dex
        jmp .print_word
