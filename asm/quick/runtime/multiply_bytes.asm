; Multiplies A by the byte RIGHT. Returns the product in A (low) and X (high), and preserves Y.
        lsr @
        sta LEFT                ; factor bits shift out as the product's low byte shifts in
        lda #0
        ldx RIGHT
        beq zero
        dec RIGHT               ; each addition has the carry set, which compensates for this
        .rept 8
        scc:adc RIGHT
        ror @
        ror LEFT
        .endr
        tax
        lda LEFT
zero    rts
