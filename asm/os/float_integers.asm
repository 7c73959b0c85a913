; Floating point: to and from the 16-bit integer in FR0's first two bytes.

; IFP: doubles a decimal number once for each bit of the integer, which is shifted in as the carry.
        org IFP
.proc integer_to_float
        lda FR0
        pha
        lda FR0+1
        pha
        jsr ZFR0
        sed
        pla
        beq low
        jsr shift_in_byte
low     pla
        jsr shift_in_byte
        ldy #EXPONENT_BIAS+2
        txa
        jmp pack_float
.endp

; Shifts the bits of A into the five digits at FR0+1, in decimal mode. Returns 0 in X.
        org $D992
.proc shift_in_byte
        sta ZTEMP4
        ldx #8
double  asl ZTEMP4
        lda FR0+3
        adc:sta FR0+3
        lda FR0+2
        adc:sta FR0+2
        rol FR0+1               ; at most 6, so binary is decimal
        dex
        bne double
        rts
.endp

; FPI: rounds to the nearest. Negative numbers, and those from 65535.5, are errors.
        org FPI
.proc float_to_integer
high_byte = ZTEMP4
        lda FR0
        cmp #EXPONENT_BIAS+3
        bcs done
        ldy #0
        sty FR0
        sty high_byte
        sbc #EXPONENT_BIAS-2    ; with the carry clear, this leaves the number of bytes before the point
        bcc result
        tax

        lda FR0,x
        :4 lsr @
        tay
        lda FR0+1,x
        cmp #$50                ; the carry rounds up
        lda FR0,x
        adc bcd_corrections,y
        sta FR0
        cpx #2
        bcc result

        lda FR0-1,x
        and #$0F
        tay
        lda FR0
        add hundreds_low,y
        sta FR0
        lda hundreds_high,y
        adc #0
        sta high_byte
        lda FR0-1,x
        :4 lsr @
        tay
        lda FR0
        add thousands_low,y
        sta FR0
        lda high_byte
        adc thousands_high,y
        cpx #3
        bcc store

        clc
ten_thousands
        tay
        lda FR0
        adc #<10000
        sta FR0
        tya
        adc #>10000
        bcs done
        dec FR0+1
        bne ten_thousands
        beq store
result  lda #0
store   sta FR0+1
done    rts
.endp

; Tables by decimal digit, in unused ranges of the package.
        org $DB1E
bcd_corrections                 ; by a byte's first digit: converts the byte to binary
        :10 dta l(-6*#)
        org $DE3E
hundreds_low
        :10 dta l(100*#)
        org $DFF6
hundreds_high
        :10 dta h(100*#)
        org $DF52
thousands_low
        :10 dta l(1000*#)
thousands_high
        :10 dta h(1000*#)
