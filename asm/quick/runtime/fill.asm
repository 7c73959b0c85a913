; Sets COUNT bytes at TARGET to A.
        ldy #0
        ldx COUNT+1
        beq tail
page    .rept 4
        sta (TARGET),y
        iny
        .endr
        bne page
        inc TARGET+1
        dex
        bne page
tail    ldy COUNT
        beq done
byte    dey
        sta (TARGET),y
        bne byte
done    rts
