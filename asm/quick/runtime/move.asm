; Copies COUNT bytes from SOURCE to TARGET, in the direction that is safe if they overlap.
        lda SOURCE
        cmp TARGET
        lda SOURCE+1
        sbc TARGET+1
        bcc downward
        ldy #0
        ldx COUNT+1
        beq check
page_up .rept 2
        mva (SOURCE),y (TARGET),y
        iny
        .endr
        bne page_up
        inc SOURCE+1
        inc TARGET+1
        dex
        bne page_up
        beq check
tail_up mva (SOURCE),y (TARGET),y
        iny
check   cpy COUNT
        bne tail_up
        rts

downward
        adb SOURCE+1 COUNT+1
        adb TARGET+1 COUNT+1
        ldx COUNT+1
        inx
        ldy COUNT
        beq page_done
down    dey
        mva (SOURCE),y (TARGET),y
        tya
        bne down
page_done
        dec SOURCE+1
        dec TARGET+1
        dex
        bne down
        rts
