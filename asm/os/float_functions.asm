; Floating point: polynomials, powers and logarithms.
; The coefficients are fitted at Chebyshev nodes over the ranges named, highest power first.
;
; BASICs read the tables and constants, and call reduce_range, at their unofficial addresses. Each therefore has
; the same address, length and meaning as in an XL.

; PLYEVL: Horner's rule, for the A coefficients at X (low) and Y (high).
        org PLYEVL
.proc evaluate_polynomial
        stx FPTR2
        sty FPTR2+1
        sta ESIGN
        ldx #<PLYARG
        ldy #>PLYARG
        jsr FST0R
        ldx FPTR2
        ldy FPTR2+1
        jsr FLD0R
        clc

term    dec ESIGN
        beq done
        ldx #<PLYARG
        ldy #>PLYARG
        jsr multiply_by
        bcs done
        adw FPTR2 #FLOAT_SIZE
        ldx FPTR2
        ldy FPTR2+1
        jsr FLD1R
        jsr FADD
        bcc term
done    rts
.endp

; FR0 times the number at X (low) and Y (high).
.proc multiply_by
        jsr FLD1R
        jmp FMUL
.endp

        org EXP
.proc compute_exp
        ldx #<log10_of_e
        ldy #>log10_of_e
        jsr multiply_by
        bcc EXP10
        rts
.endp

; EXP10: splits the power into the nearest integer, which only moves the decimal point, and a fraction.
        org EXP10
.proc compute_exp10
        ldx #<FPSCR
        ldy #>FPSCR
        jsr FST0R
        asl FR0
        lsr FR0
        jsr FPI
        bcs extreme
        lda FR0+1
        bne extreme
        lda FR0
        cmp #120
        bcs extreme
        sta DIGRT

        jsr IFP
        lda FPSCR
        bpl subtract
        lda #0
        sec
        sbc DIGRT
        sta DIGRT
        asl FR0
        sec
        ror FR0
subtract
        jsr FMOVE
        ldx #<FPSCR
        ldy #>FPSCR
        jsr FLD0R
        jsr FSUB
        ldx #<power_coefficients
        ldy #>power_coefficients
        lda #10
        jsr PLYEVL
        jsr FMOVE
        jsr FMUL
        lda DIGRT
        jmp move_point

extreme bit FPSCR
        sec
        bpl done
        jmp clear_result
done    rts
.endp

; FR0 times ten to the power A, which is signed.
.proc move_point
        pha
        ldx #FR1
        jsr ZF1
        pla
        eor #$80
        lsr @
        sta FR1
        lda #$01
        bcc even
        lda #$10
even    sta FR1+1
        jmp FMUL
.endp

        org $DE4D
power_coefficients              ; the square root of 10^x, from -0.5 to 1
        .byte $3D, $12, $74, $62, $17, $93 ; 0.00001274621793
        .byte $3D, $75, $57, $28, $15, $68 ; 0.00007557281568
        .byte $3E, $05, $30, $16, $34, $90 ; 0.00053016349
        .byte $3E, $32, $35, $15, $00, $73 ; 0.003235150073
        .byte $3F, $01, $68, $56, $17, $27 ; 0.0168561727
        .byte $3F, $07, $32, $03, $26, $88 ; 0.0732032688
        .byte $3F, $25, $43, $34, $76, $10 ; 0.254334761
        .byte $3F, $66, $27, $37, $27, $48 ; 0.6627372748
        .byte $40, $01, $15, $12, $92, $55 ; 1.15129255
        .byte $40, $01, $00, $00, $00, $00 ; 1

        org $DE89
log10_of_e
        .byte $3F, $43, $42, $94, $48, $19
one     .byte $40, $01, $00, $00, $00, $00

; FR0 = (FR0 - c) / (FR0 + c), for the number c at X (low) and Y (high).
        org $DE95
.proc reduce_range
        stx FPTR2
        sty FPTR2+1
        ldx #<PLYARG
        ldy #>PLYARG
        jsr FST0R
        jsr load_constant
        jsr FADD
        ldx #<FPSCR
        ldy #>FPSCR
        jsr FST0R
        ldx #<PLYARG
        ldy #>PLYARG
        jsr FLD0R
        jsr load_constant
        jsr FSUB
        ldx #<FPSCR
        ldy #>FPSCR
divide  jsr FLD1R
        jmp FDIV

load_constant
        ldx FPTR2
        ldy FPTR2+1
        jmp FLD1R
.endp

        org LOG
        jmp compute_log

; LOG10: scales the number by powers of ten into the range 0.3 to 3.2; DIGRT is the exponent removed.
; There, the logarithm is z times a polynomial in z squared, with z = (x - 1) / (x + 1).
        org LOG10
.proc compute_log10
        lda FR0
        beq failed
        bmi failed
        sec
        sbc #EXPONENT_BIAS
        asl @
        tay
        mva #EXPONENT_BIAS FR0
        lda FR0+1
        cmp #$03
        bcc reduced
        iny
        ldx #<-1
        cmp #$32
        bcc move
        iny
        dex
move    sty DIGRT
        txa
        jsr move_point
        ldy DIGRT
reduced sty DIGRT

        ldx #<one
        ldy #>one
        jsr reduce_range
        ldx #<FPSCR
        ldy #>FPSCR
        jsr FST0R
        jsr FMOVE
        jsr FMUL
        ldx #<logarithm_coefficients
        ldy #>logarithm_coefficients
        lda #10
        jsr PLYEVL
        ldx #<FPSCR
        ldy #>FPSCR
        jsr multiply_by
        jsr FMOVE

        lda DIGRT
        bpl places
        eor #$FF
        clc
        adc #1
places  sta FR0
        mva #0 FR0+1
        jsr IFP
        lda DIGRT
        and #$80
        ora FR0
        sta FR0
        jmp FADD
failed  sec
done    rts
.endp

.proc compute_log
        jsr LOG10
        bcs compute_log10.done
        ldx #<log10_of_e
        ldy #>log10_of_e
        jmp reduce_range.divide
.endp

        org $DF66
        .byte $40, $03, $16, $22, $77, $66 ; the square root of 10
        .byte $3F, $50, $00, $00, $00, $00 ; 0.5

logarithm_coefficients          ; for z squared from 0 to 0.29
        .byte $3F, $20, $60, $59, $72, $19 ; 0.2060597219
        .byte $BF, $07, $80, $26, $98, $72 ; -0.0780269872
        .byte $3F, $10, $89, $52, $83, $56 ; 0.1089528356
        .byte $3F, $05, $51, $15, $68, $06 ; 0.0551156806
        .byte $3F, $08, $05, $97, $85, $06 ; 0.0805978506
        .byte $3F, $09, $63, $70, $62, $20 ; 0.096370622
        .byte $3F, $12, $40, $91, $06, $33 ; 0.1240910633
        .byte $3F, $17, $37, $17, $61, $01 ; 0.1737176101
        .byte $3F, $28, $95, $29, $65, $67 ; 0.2895296567
        .byte $3F, $86, $85, $88, $96, $38 ; 0.8685889638

        org $DFAE               ; arctan(x) / x in x squared, from 0 to 1
        .byte $3E, $14, $88, $69, $18, $69 ; 0.001488691869
        .byte $BE, $91, $44, $62, $94, $19 ; -0.009144629419
        .byte $3F, $02, $63, $05, $00, $04 ; 0.0263050004
        .byte $BF, $04, $89, $60, $51, $32 ; -0.0489605132
        .byte $3F, $07, $03, $19, $14, $19 ; 0.0703191419
        .byte $BF, $08, $93, $18, $26, $75 ; -0.0893182675
        .byte $3F, $11, $08, $82, $61, $62 ; 0.1108826162
        .byte $BF, $14, $28, $40, $03, $79 ; -0.1428400379
        .byte $3F, $19, $99, $99, $49, $32 ; 0.1999994932
        .byte $BF, $33, $33, $33, $33, $08 ; -0.3333333308
        .byte $40, $01, $00, $00, $00, $00 ; 1
        .byte $3F, $78, $53, $98, $16, $34 ; pi / 4
