; Writes the text at A (low) and X (high), up to its terminating 0 and at most Y bytes, through `put_character`.
        sta SOURCE
        stx SOURCE+1
        sty COUNT
        inc IO_DEPTH
        ldy #0
next    lda (SOURCE),y
        beq done
        sty LEFT
        jsr .put_character
        ldy LEFT
        iny
        cpy COUNT
        bne next
done    dec IO_DEPTH
        rts
