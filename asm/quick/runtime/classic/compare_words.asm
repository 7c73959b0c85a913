; Compares the first two words of ARGUMENTS, as signed values if SIGN_MODE is set. Returns the Z and C flags of CMP.
FIRST = ARGUMENTS+4
SECOND = ARGUMENTS+6
        lda SIGN_MODE
        beq wait
        lda FIRST+1             ; inverting both sign bits turns signed order into unsigned order
        eor #$80
        sta FIRST+1
        lda SECOND+1
        eor #$80
        sta SECOND+1
        :4 nop
wait    ldx #6
        dex:rne
        nop
        lda FIRST+1
        cmp SECOND+1
        bne done
        nop
        nop
        lda FIRST
        cmp SECOND
done    rts
