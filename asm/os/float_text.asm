; Floating point: to and from text.
;
; A number is six bytes. The first has the sign in bit 7 and a power of 100, plus 64. Five bytes of two decimal
; digits follow, with the point after the first of them, which is not 0. Zero is all zeros.
; Every routine truncates excess digits, and sets the carry for an error.

FLOAT_SIZE    = 6
MANTISSA_SIZE = 5
FLOAT_DIGITS  = 10
EXPONENT_BIAS = $40
SMALLEST_EXPONENT = $0F         ; 1E-98
LARGEST_EXPONENT  = $70         ; 9.999999999E+97

; AFP: reads a number at INBUFF+CIX into FR0, and leaves CIX after it.
; The digits accumulate as 0.ddd; DIGRT is their count and EEXP the power of ten.
        org AFP
.proc text_to_float
        jsr skip_blanks
        jsr ZFR0
        sta EEXP
        sta DIGRT
        sta FCHRFL              ; bit 7: a digit was seen
        sta FRX                 ; bit 7: the point was seen
        jsr read_sign
        sta NSIGN

next    jsr read_digit
        bcs other
        tax
        mva #$80 FCHRFL
        txa
        ora DIGRT
        bne significant
        bit FRX                 ; a leading zero counts only after the point
        bpl next
        dec EEXP
        bmi next
        bpl failed

significant
        bit FRX
        bmi store
        inc EEXP
        bmi failed
store   lda DIGRT
        cmp #FLOAT_DIGITS
        bcs next
        inc DIGRT
        lsr @
        tay
        txa
        bcs low
        :4 asl @
low     ora FR0+1,y
        sta FR0+1,y
        jmp next

other   cmp #['.'-'0']&$FF
        bne exponent
        bit FRX
        bmi exponent
        dec FRX
        inc CIX
        bne next

exponent
        bit FCHRFL
        bpl failed
        jsr read_exponent
        bcs failed
        adc EEXP
        bvc scale
        bmi failed              ; signed overflow has inverted the sign
        lda #$80

scale   eor #$80                ; the power of ten, plus 128
        lsr @
        pha
        bcs odd
        pla
        sbc #0                  ; the carry is clear: one less
        bcs finish
        jmp clear_result
odd     jsr shift_digits_right
        pla
finish  tay
        lda NSIGN
        jmp pack_float
failed  sec
        rts
.endp

; Parses "E", a sign and digits, if present. Returns the value in A, or sets the carry if it exceeds 99.
.proc read_exponent
        ldy CIX
        lda (INBUFF),y
        cmp #'E'
        bne none
        sty FCHRFL
        inc CIX
        jsr read_sign
        sta ESIGN
        jsr read_digit
        bcc more
        mva FCHRFL CIX
none    lda #0
        clc
done    rts

more    sta DIGRT
        jsr read_digit
        bcs signed
        ldx DIGRT
        cpx #10
        bcs done
        jsr add_tens
        bcc more
signed  lda DIGRT
        eor ESIGN
        sec
        sbc ESIGN
        clc
        rts
.endp

; FASC: writes FR0 to LBUFF, with bit 7 set in the last character, and points INBUFF at it.
; Y runs over the ten digits; DIGRT is the last to print, and FRX the one that follows the point.
        org FASC
.proc float_to_text
        jsr use_line_buffer
        ldx #0
        lda FR0
        beq zero
        bpl last
        lda #'-'
        jsr emit

last    ldy #FLOAT_DIGITS
trim    dey
        bmi zero
        jsr get_float_digit
        beq trim
        sty DIGRT
        ldy #0
        jsr get_float_digit
        bne first
        iny

first   lda FR0
        and #$7F
        sec
        sbc #EXPONENT_BIAS-1
        cmp #6
        bcs scientific
        asl @
        sta FRX
        bne plain
        tay                     ; below 1: "0." and every digit
        jsr emit_digit
plain   jsr digits
        jmp finish

zero    ldx #0
        txa
        beq final

scientific
        asl @
        sty FRX
        clc
        sbc FRX
        sta EEXP
        iny
        sty FRX
        dey
        lda DIGRT               ; both digits of the first byte always show, as in 1.0E-03
        bne mantissa
        inc DIGRT
mantissa
        jsr digits
        lda #'E'
        jsr emit
        lda #'+'
        ldy EEXP
        bpl sign
        tya
        eor #$FF
        tay
        iny
        lda #'-'
sign    jsr emit
        tya
        ldy #$FF
        sec
tens    iny
        sbc #10
        bcs tens
        adc #10
        pha
        tya
        jsr emit_digit
        pla
final   jsr emit_digit
finish  lda LBUFF-1,x
        ora #$80
        sta LBUFF-1,x
        rts

digits  cpy FRX
        bne print
        lda #'.'
        jsr emit
print   jsr get_float_digit
        jsr emit_digit
        iny
        cpy FRX
        bcc print
        cpy DIGRT
        bcc digits
        beq digits
        rts

emit_digit
        ora #'0'
emit    sta LBUFF,x
        inx
        rts
.endp

; BASIC calls some of these helpers, so they keep the addresses that they have in an XL.
        org $DA51
.proc use_line_buffer
        mwa #LBUFF INBUFF
        rts
.endp

        org $DB94
; As peek_digit, and steps over a digit.
.proc read_digit
        jsr peek_digit
        bcs done
        inc CIX
done    rts
.endp

        org $DBA1
.proc skip_blanks
        ldy CIX
        dey
        lda #' '
next    iny
        cmp (INBUFF),y
        beq next
        sty CIX
        rts
.endp

        org $DBAF
; Returns the character at CIX, less '0', in A. The carry is clear for a digit.
.proc peek_digit
        ldy CIX
        lda (INBUFF),y
        sec
        sbc #'0'
        cmp #10
        rts
.endp

; Steps over a sign, and returns $FF in A for a minus or else 0.
.proc read_sign
        ldy CIX
        lda (INBUFF),y
        ldx #$FF
        cmp #'-'
        beq signed
        inx
        cmp #'+'
        bne done
signed  inc CIX
done    txa
        rts
.endp

; Adds ten times X to A.
.proc add_tens
        clc
more    dex
        bmi done
        adc #10
        bcc more
done    rts
.endp

; Returns digit Y of FR0 in A, with Z set for 0. Preserves X and Y.
.proc get_float_digit
        sty ZTEMP4
        tya
        lsr @
        tay
        lda FR0+1,y
        bcs low
        :4 lsr @
low     ldy ZTEMP4
        and #$0F
        rts
.endp

; Shifts the digits of FR0 right by one, for AFP.
        org $DB84
.proc shift_digits_right
        ldx #4
bits    lsr FR0+1
        :4 ror FR0+2+#
        dex
        bne bits
        rts
.endp
