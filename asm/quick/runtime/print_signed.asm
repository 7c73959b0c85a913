; Writes LEFT in decimal, with its sign, to the IOCB at offset Y.
        lda LEFT+1
        bpl number
        sbw #0 LEFT LEFT
        sty RIGHT
        lda #<minus
        ldx #>minus
        jsr .print_text
        ldy RIGHT
number  jmp .print_number
minus   dta '-', 0
