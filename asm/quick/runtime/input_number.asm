; Reads a line from the IOCB at offset Y, and returns its number in LEFT. It ends at the first other character.
        mwa #line SOURCE
        mwa #LINE_SIZE COUNT
        jsr .input_text
        mwa #0 LEFT
        ldy #$FF
blank   iny
        lda line,y
        cmp #' '
        beq blank
        sta REMAINDER
        cmp #'-'
        beq next
        dey
next    iny
        lda line,y
        eor #'0'
        cmp #10
        bcs sign
        pha
        asl LEFT                ; times 10
        rol LEFT+1
        mwa LEFT RIGHT
        .rept 2
        asl LEFT
        rol LEFT+1
        .endr
        adw LEFT RIGHT
        pla
        add:sta LEFT
        scc:inc LEFT+1
        jmp next

sign    lda REMAINDER
        cmp #'-'
        bne done
        sbw #0 LEFT LEFT
done    rts

LINE_SIZE = 40
line    :LINE_SIZE dta 0
