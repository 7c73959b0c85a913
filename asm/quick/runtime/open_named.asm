; Like `open`, for a name that is terminated by 0. CIO requires an EOL, which is substituted during the call.
        tya
        pha
        ldy #$FF
find    iny
        lda (SOURCE),y
        beq found
        cpy #$FF
        bne find
found   sta LEFT
        sty LEFT+1
        mva #ATASCII_EOL (SOURCE),y
        pla
        tay
        jsr .open
        ldy LEFT+1
        mva LEFT (SOURCE),y
        rts
