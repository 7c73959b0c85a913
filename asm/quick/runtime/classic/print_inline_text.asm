; Writes the 1 to 255 bytes that follow the call, through `put_character`.
        jsr .locate_inline_data
        lda SOURCE
        ldx SOURCE+1
        ldy COUNT
        jmp .print_characters
