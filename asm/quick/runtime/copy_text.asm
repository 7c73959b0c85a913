; Copies text from SOURCE to TARGET, up to the terminator in A and at most RIGHT bytes. The ranges may overlap.
; COUNT is the address of the last byte that may be written.
        sta REMAINDER
        sbw COUNT TARGET        ; the capacity, without the terminator
        bcc done
        cpw RIGHT COUNT
        bcc scan
        mwa COUNT RIGHT
scan    mva SOURCE+1 REMAINDER+1
        ldy #0
        ldx #0
next    cpy RIGHT
        bne compare
        cpx RIGHT+1
        beq copy
compare lda (SOURCE),y
        cmp REMAINDER
        beq copy
        iny
        bne next
        inc SOURCE+1
        inx
        bne next

copy    sty COUNT
        stx COUNT+1
        mva REMAINDER+1 SOURCE+1
        adw TARGET COUNT LEFT
        jsr .move
        mwa LEFT TARGET
        ldy #0
        mva REMAINDER (TARGET),y
done    rts
