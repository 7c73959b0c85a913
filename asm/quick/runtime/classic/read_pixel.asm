; LOCATE: returns the pixel at the cursor in A.
        ldx #14
        dex:rne
        jmp .locate
