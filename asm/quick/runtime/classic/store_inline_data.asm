; Copies the bytes that follow the call to the address in A (low) and X (high).
        sta TARGET
        stx TARGET+1
        jsr .locate_inline_data
        ldx #12
        dex:rne
        jmp .move_paced
