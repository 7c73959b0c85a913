; Like `compare_words`, for the low bytes only.
FIRST = ARGUMENTS+4
SECOND = ARGUMENTS+6
        lda SIGN_MODE
        beq wait
        lda FIRST
        eor #$80
        sta FIRST
        lda SECOND
        eor #$80
        sta SECOND
        :4 nop
wait    ldx #6
        dex:rne
        lda FIRST
        cmp SECOND
        rts
