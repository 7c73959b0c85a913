; Returns in TARGET the address of the byte with pixel COUNT of row Y, on a screen of 40 bytes a row and 8 pixels a
; byte. Returns the pixel's position in that byte, 0 to 7, in A.
        lda COUNT+1
        lsr @
        lda COUNT
        ror @
        :2 lsr @
        add SAVMSC
        sta TARGET
        lda SAVMSC+1
        adc #0
        sta TARGET+1
        sty LEFT
        mva #0 LEFT+1
        ldx #3
        jsr add_multiple        ; 8 times the row
        ldx #2
        jsr add_multiple        ; 32 times the row
        lda COUNT
        and #7
        rts

add_multiple
        asl LEFT
        rol LEFT+1
        dex
        bne add_multiple
        adw TARGET LEFT
        rts
