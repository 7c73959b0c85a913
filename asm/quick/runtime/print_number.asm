; Writes LEFT in decimal to the IOCB at offset Y.
LAST = 6
        mva #0 DIGITS+LAST+1
        sty RIGHT
        ldy #LAST+1
digit   lda #0                  ; divides LEFT by 10
        ldx #16
step    asl LEFT
        rol LEFT+1
        rol @
        cmp #10
        bcc next
        sbc #10
        inc LEFT
next    dex
        bne step
        ora #'0'
        dey
        sta DIGITS,y
        lda LEFT
        ora LEFT+1
        bne digit

        tya
        ldx #>DIGITS
        add #<DIGITS
        scc:inx
        ldy RIGHT
        jmp .print_text
