; Multiplies the first two words of ARGUMENTS into the third.
; V2.0 takes 42 cycles for each bit of the first factor, and 19 more if it is set.
        mwa ARGUMENTS+4 LEFT
        mwa ARGUMENTS+6 RIGHT
        ldx #11
        lda SIGN_MODE
        beq wait
        ldx #14
        lda LEFT+1
        ora RIGHT+1
        bpl wait
        ldx #29
        lda LEFT+1
        bpl wait
        sbw #0 LEFT LEFT        ; the product is the same, in fewer steps
        sbw #0 RIGHT RIGHT
        ldx #21
wait    dex:rne

        ldy #0                  ; the product is in X (low) and Y (high)
step    lda LEFT
        ora LEFT+1
        beq done
        lsr LEFT+1
        ror LEFT
        bcc double
        txa
        add RIGHT
        tax
        tya
        adc RIGHT+1
        tay
        :2 nop
double  asl RIGHT
        rol RIGHT+1
        :4 nop
        jmp step
done    stx ARGUMENTS+8
        sty ARGUMENTS+9
        rts
