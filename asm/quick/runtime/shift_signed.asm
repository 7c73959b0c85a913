; Shifts LEFT right by A bits, with sign extension. Returns the result in A (low) and X (high).
        tay
        lda LEFT+1
        cpy #0
        beq done
step    cmp #$80
        ror @
        ror LEFT
        dey
        bne step
done    tax
        lda LEFT
        rts
