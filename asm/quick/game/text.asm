; Writes text and numbers to screen memory. `ink` is added to each character to select its colour.

NUMBER_DIGITS = 5

digits  :SCORE_DIGITS dta 0

; Copies the screen codes at `source`, terminated by TEXT_END, to `target`.
.proc put_text (.word target, source) .var
        ldy #0
next    lda (source),y
        cmp #TEXT_END
        beq done
        add ink
        sta (target),y+
        bne next
done    rts
.endp

; Clears `width` characters at `target`, and writes the text at `source` in their centre. It must fit.
.proc put_centred_text (.word target, source .byte width) .var
        lda #" "
        ldy width
clear   dey
        sta (target),y
        bne clear               ; STA keeps the flags of DEY
        ldy #$FF
        lda #TEXT_END
measure iny
        cmp (source),y
        bne measure
        tya
        eor #$FF
        adc width               ; the carry is set, so this is width-length
        lsr
        add target
        sta target
        scc:inc target+1
        jmp put_text

width   dta 0
.endp

; Draws a tile of 2 by 2 characters at `target`: A and A+1, then A+2 and A+3 in the row that is Y bytes further.
.proc draw_square_tile (.byte a, y) .reg
        sty stride
        ldy #0
        sta (target),y+
        add #1
        sta (target),y
        ldy stride:#0
        adc #1
        sta (target),y+
        adc #1
        sta (target),y
        rts
.endp

; Writes the number's last `width` digits, up to six, with leading zeros.
.proc put_number (.word target, number .byte width) .var
        jsr convert_number
        lda #SCORE_DIGITS
        sub width
        adc #<[digits-1]        ; the carry is set
        sta source
        lda #>[digits-1]
        adc #0
        sta source+1
        ldy width
        jmp put_digits

width   dta 0
.endp

; Writes Y digits from `source` to `target`.
.proc put_digits
next    dey
        bmi done
        lda (source),y
        ora #"0"
        add ink
        sta (target),y
        jmp next
done    rts
.endp

; Converts `number` to `digits` by repeated subtraction of each power of ten.
.proc convert_number
        ldx #0
power   mva #0 digits+SCORE_DIGITS-NUMBER_DIGITS,x
take    lda number
        sub powers_low,x
        tay
        lda number+1
        sbc powers_high,x
        bcc smaller
        sta number+1
        sty number
        inc digits+SCORE_DIGITS-NUMBER_DIGITS,x
        bcs take
smaller inx
        cpx #NUMBER_DIGITS
        bne power
        rts

powers_low      dta l(10000, 1000, 100, 10, 1)
powers_high     dta h(10000, 1000, 100, 10, 1)
.endp
