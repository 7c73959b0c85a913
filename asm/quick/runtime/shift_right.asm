; Shifts LEFT right by A bits. Returns the result in A (low) and X (high).
        tay
        lda LEFT
        cpy #0
        beq done
step    lsr LEFT+1
        ror @
        dey
        bne step
done    ldx LEFT+1
        rts
