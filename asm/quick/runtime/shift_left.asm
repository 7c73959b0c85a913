; Shifts LEFT left by A bits. Returns the result in A (low) and X (high).
        tay
        lda LEFT
        cpy #0
        beq done
step    asl @
        rol LEFT+1
        dey
        bne step
done    ldx LEFT+1
        rts
