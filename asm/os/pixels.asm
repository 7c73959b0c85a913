; Reads and writes the pixel or character at the cursor, using DINDEX and SAVMSC, so any screen memory works.

; Points ADRESS at row A of a screen with 5 << X bytes in a row. Preserves Y.
.proc find_row
        sta ADRESS
        mva #0 ADRESS+1
        lda ADRESS
        asl @
        rol ADRESS+1
        asl @
        rol ADRESS+1
        adc ADRESS
        bcc double
        inc ADRESS+1
double  asl @
        rol ADRESS+1
        dex
        bne double
        adc SAVMSC
        sta ADRESS
        lda ADRESS+1
        adc SAVMSC+1
        sta ADRESS+1
        rts
.endp

; Points ADRESS at the cursor's byte, and sets DMASK to its bits. Returns the mode's pixel shift in X.
.proc find_pixel
        lda DINDEX
        and #$0F
        tay
        ldx row_shifts,y
        lda ROWCRS
        jsr find_row

        lda COLCRS+1
        lsr @
        lda COLCRS
        ldx pixel_shifts,y
        beq offset
        ror @
        cpx #2
        bcc offset
        beq quarter
        lsr @
quarter lsr @
offset  clc
        adc ADRESS
        sta ADRESS
        bcc mask
        inc ADRESS+1

mask    lda COLCRS
        and last_pixels,x
        clc
        adc last_pixels,x
        tay
        mva pixel_masks,y DMASK
        rts

last_pixels
        .byte 0, 1, 3, 7        ; the last pixel of a byte, and also where its masks start
.endp

pixel_masks
        .byte $FF
        .byte $F0, $0F
        .byte $C0, $30, $0C, $03
single_bits
        .byte $80, $40, $20, $10, $08, $04, $02, $01

plot    lda ATACHR

; Sets the pixel to colour A, or the character to ATASCII A.
.proc plot_color
        pha
        jsr find_pixel
        pla
        cpx #0
        bne pixel
        jsr to_screen_code
        jmp store
pixel   and last_colors-1,x
        clc
        adc first_patterns-1,x
        tax
        lda patterns,x
store   ldy #0
        eor (ADRESS),y
        and DMASK
        eor (ADRESS),y
        sta (ADRESS),y
        rts

last_colors
        .byte 15, 3, 1
first_patterns
        .byte 0, 16, 20
patterns                        ; a byte full of each colour
        :16 dta #*$11
        .byte $00, $55, $AA, $FF
        .byte $00, $FF
.endp

; Returns the pixel's colour, or the screen code, in A and CHAR, with Z set for 0; and the pixel shift in X.
.proc read_pixel
        jsr find_pixel
        ldy #0
        lda (ADRESS),y
        and DMASK
        sta CHAR
        lda DMASK
align   lsr @
        bcs done
        lsr CHAR
        bpl align
done    lda CHAR
        rts
.endp

; Screen codes have ATASCII's first three blocks of 32 in another order. Bit 7 stays.
.proc to_screen_code
        asl @
        php
        cmp #2*$60
        bcs done
        sbc #2*$20-1
        bcs done
        adc #2*$60
done    plp
        ror @
        rts
.endp

.proc to_atascii
        asl @
        php
        cmp #2*$60
        bcs done
        adc #2*$20
        cmp #2*$60
        bcc done
        sbc #2*$60
done    plp
        ror @
        rts
.endp
