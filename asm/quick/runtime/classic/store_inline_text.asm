; Copies the 1 to 255 bytes that follow the call to the address in A (low) and X (high).
        sta TARGET
        stx TARGET+1
        jsr .locate_inline_data
        ldy #0
next    mva (SOURCE),y (TARGET),y
        iny
        cpy COUNT
        bne next
        rts
