; Floating point: the four operations. The entry points are close together, so the longer routines continue in the
; unused ranges of the package.

        org FSUB
        lda FR1
        eor #$80
        sta FR1

; FADD: X is FR1's exponent less FR0's, from -4 to 0. FR1,x wraps in page zero, and so aligns the digits.
        org FADD
.proc add_floats
        lda FR0
        and #$7F
        sta EEXP
        lda FR1
        and #$7F
        sec
        sbc EEXP
        tax
        beq aligned
        bcs swap
        cpx #<-[MANTISSA_SIZE-1]
        bcc done                ; FR1 is below FR0's precision

aligned lda FR1
        ldy #0
        :4 sty FR1-#            ; the leading zeros of the aligned digits
        sed
        eor FR0
        bmi subtract
        clc
        .rept MANTISSA_SIZE
        lda FR0+5-#
        adc FR1+5-#,x
        sta FR0+5-#
        .endr
        cld
        bcc done

        ldx #MANTISSA_SIZE-1
carry   mva FR0,x FR0+1,x
        dex
        bne carry
        inx
        stx FR0+1
        inc FR0
        lda EEXP
        cmp #LARGEST_EXPONENT
done    rts

subtract
        jmp subtract_aligned

swap    ldx #FLOAT_SIZE-1
exchange
        lda FR0,x
        ldy FR1,x
        sta FR1,x
        sty FR0,x
        dex
        bpl exchange
        bmi add_floats
.endp

; Continues FADD for operands of opposite signs.
        org $D8C0
.proc subtract_aligned
        ldy #MANTISSA_SIZE
        sec
subtract
        lda FR0,y
        sbc FR1+5,x
        sta FR0,y
        dex
        dey
        bne subtract
        bcs done

        ldx #MANTISSA_SIZE      ; FR1 was the greater: take the ten's complement, and invert the sign
        sec
negate  tya
        sbc FR0,x
        sta FR0,x
        dex
        bne negate
        lda #$80
        eor:sta FR0
done    jmp normalize
.endp

; FMUL: converts the significant bytes of FR0 to binary, in FR2. The product accumulates in FR0 and FRE.
multiplier_size = ZTEMP1
multiplier_bits = ZTEMP1+1      ; the OR of the multiplier's bytes

        org FMUL
.proc multiply_floats
        lda FR1
        beq zero
        asl @
        lsr @                   ; clears the sign and the carry
        adc #<[1-EXPONENT_BIAS]
        jsr combine_exponents
        sta multiplier_bits
        :MANTISSA_SIZE sta FRE+#
        ldx #FLOAT_SIZE
trim    dex
        beq zero
        lda FR0,x
        beq trim
        stx multiplier_size

convert lda FR0,x
        :4 lsr @
        tay
        lda FR0,x
        add bcd_corrections,y
        sta FR2,x
        ora:sta multiplier_bits
        mva #0 FR0,x
        dex
        bne convert
        sed
        jmp accumulate_product
zero    jmp clear_result
.endp

; FDIV: non-restoring division, two digits at a time. FR0 is the remainder, FR2 ten times the divisor, and FRE the
; quotient. The two vectors enter the unrolled loops after the divisor's trailing zero bytes.
subtract_vector = ZTEMP1
add_vector      = ZTEMP4
quotient_size   = ZTEMP3
UNROLLED_STEP_SIZE = 6

        org FDIV
.proc divide_floats
        lda FR1+1
        sec
        beq failed
        lda FR1
        and #$7F
        eor #$7F
        sbc #$7F-EXPONENT_BIAS
        jsr combine_exponents
        sta quotient_size
        ldx #FLOAT_SIZE-1
copy    sta FRE,x
        ldy FR1,x
        sty FR2,x
        dex
        bpl copy
        ldy #4
shift   asl FR2+5
        :5 rol FR2+4-#
        dey
        bne shift

        lda #<compute_quotient.subtract
        ldx #MANTISSA_SIZE
trim    ldy FR1,x
        bne vectors
        adc #UNROLLED_STEP_SIZE
        dex
        bne trim
vectors sta subtract_vector
        adc #compute_quotient.restore-compute_quotient.subtract
        sta add_vector
        lda #>compute_quotient.subtract
        sta subtract_vector+1
        sta add_vector+1
        sed
        jmp compute_quotient
failed  rts
.endp

.proc pack_quotient
        ldx #<-FLOAT_SIZE
move    mva FRE+FLOAT_SIZE,x FR0+1+FLOAT_SIZE,x
        inx
        bne move
        jmp pack_result
.endp

; EEXP = A plus FR0's exponent, and NSIGN = the sign of a product. Clears both exponent bytes, and A.
        org $DBE8
.proc combine_exponents
        sta EEXP
        lda FR0
        eor FR1
        sta NSIGN
        lda FR0
        and #$7F
        add:sta EEXP
        lda #0
        sta FR0
        sta FR1
        rts
.endp

; BASIC calls this at its unofficial address.
        org $DC00
normalize
        lda FR0
        and #$7F
        tay
        lda FR0

; Normalizes the digits in FR0 to a number with the exponent in Y and the sign in bit 7 of A.
; Exponents from $C0 are negative. An underflow returns 0; an overflow sets the carry.
.proc pack_float
        ldx #0
        stx FRE
with_spare_digits
        cld
        and #$80
        sta FR0
        ldx #FLOAT_SIZE
leading lda FR0+1
        bne range
        .rept MANTISSA_SIZE
        mva FR0+2+# FR0+1+#
        .endr
        mva #0 FRE
        dey
        dex
        bne leading
        beq clear_result

range   cpy #SMALLEST_EXPONENT
        bcc clear_result
        cpy #$C0
        bcs clear_result
        tya
        ora:sta FR0
        cpy #LARGEST_EXPONENT+1
        rts
.endp

.proc clear_result
        clc
        jmp ZFR0
.endp

; Each pass subtracts ten times the divisor until the remainder is negative, which gives the first digit in X, and
; adds the divisor until it is not, which gives the second in Y. A remainder of 0 ends the division early.
.proc compute_quotient
        ldx #$FF
        ldy #10
        sec
tens    jmp (subtract_vector)
subtract
        .rept FLOAT_SIZE
        lda FR0+5-#
        sbc FR2+5-#
        sta FR0+5-#
        .endr
        inx
        bcs tens
units   jmp (add_vector)
restore
        .rept FLOAT_SIZE
        lda FR0+5-#
        adc FR1+5-#
        sta FR0+5-#
        .endr
        ert >subtract <> >*
        dey
        bcc units

        txa
        :4 asl @
        ldx quotient_size
        sty FRE,x
        ora:sta FRE,x
        inc quotient_size
        lda FRE                 ; a leading zero byte requires a sixth byte
        seq
        inx
        cpx #MANTISSA_SIZE
        bcs done

        ldx #<-MANTISSA_SIZE
        lda #0
shift   ldy FR0+FLOAT_SIZE,x
        sty FR0+FLOAT_SIZE-1,x
        ora FR0+FLOAT_SIZE,x
        inx
        bne shift
        stx FR0+5
        tax
        jne compute_quotient
done    jmp pack_quotient
.endp

; Each pass takes one bit from every byte of the multiplier, adds FR1 at that byte's offset, and then doubles FR1.
.proc accumulate_product
        ldx multiplier_size
test    lsr FR2,x
        bcc next
        clc
        .rept FLOAT_SIZE
        lda FR0+5-#,x
        adc FR1+5-#
        sta FR0+5-#,x
        .endr
        bcc next
        stx ZTEMP4
carry   dex
        lda #0
        adc:sta FR0,x
        bcs carry
        ldx ZTEMP4
next    dex
        bne test

        lsr multiplier_bits
        beq pack_result
        clc
        .rept FLOAT_SIZE
        lda FR1+5-#
        adc:sta FR1+5-#
        .endr
        bcc accumulate_product  ; always: 64 times the multiplicand fits
.endp

.proc pack_result
        ldy EEXP
        lda NSIGN
        jmp pack_float.with_spare_digits
.endp
