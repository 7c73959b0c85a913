; Multiplies LEFT by RIGHT. Returns the low 16 bits of the product in A (low) and X (high).
        ldy #0                  ; each high byte, times the other low byte, adds to the product's high byte
        lda LEFT+1
        beq second
        ldx RIGHT
        jsr cross
        tay
second  lda RIGHT+1
        sta LEFT+1
        beq low
        ldx LEFT
        jsr cross
        sta LEFT+1
low     lda LEFT
        jsr .multiply_bytes
        sta LEFT
        tya
        add LEFT+1
        sta LEFT+1
        txa
        add LEFT+1
        tax
        lda LEFT
        rts

; Returns the low byte of A times X, and preserves Y.
cross   dex                     ; each addition has the carry set, which compensates for this
        stx REMAINDER+1
        cmp #$10
        bcs long
        :4 asl @
        sta REMAINDER
        lda #0
        beq short
long    sta REMAINDER
        lda #0
        .rept 4
        asl @
        asl REMAINDER
        scc:adc REMAINDER+1
        .endr
short   .rept 4
        asl @
        asl REMAINDER
        scc:adc REMAINDER+1
        .endr
        rts
