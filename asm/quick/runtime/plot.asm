; Sets the pixel at the cursor to PEN.
PUT = 6
        lda PEN
        ldx #PUT
        jmp .screen
