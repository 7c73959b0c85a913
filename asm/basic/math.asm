; The numeric functions and the power operator. EXP, LOG and CLOG are the OS's routines.

; Two variables in page 5 that the OS's routines leave alone
temporary1 = FPSCR1
temporary2 = FPSCR1+FLOAT_SIZE

; The OS's unofficial entry point and tables for the arc tangent
reduce_range            = $DE95 ; FR0 = (FR0 - c) / (FR0 + c), for the number c at X (low) and Y (high)
arctangent_coefficients = $DFAE
quarter_pi              = $DFF0

execute_deg
        lda #FLOAT_SIZE
        skip_word
.proc execute_rad
        lda #0
        sta RADFLG
        rts
.endp

.proc compute_abs
        asl FR0
        lsr FR0
        rts
.endp

.proc compute_sgn
        lda FR0
        beq compute_abs
        and #$80
        ora #EXPONENT_BIAS
        ldy #1
        jmp return_short_number
.endp

.proc compute_rnd
        mva RANDOM FR0
        :2 nop                  ; RANDOM shifts by one bit in each cycle
        mva RANDOM FR0+1
        jsr IFP
        ldx #<constants.random_scale
.endp

; The routines that take a constant take the low byte of its address in X.
.proc multiply_by_constant
        jsr load_constant
        jmp FMUL
.endp

.proc load_constant
        ldy #>constants
        jmp FLD1R
.endp

.proc compute_int
        lda FR0
        pha
        jsr truncate_fr0
        tax
        pla
        bpl done
        txa
        beq done
        ldx #<constants.one
        jsr load_constant
        jmp FSUB
done    clc
        rts
.endp

; Clears the fraction of FR0. Returns a non-zero A, and Z clear, if there was one.
.proc truncate_fr0
        lda FR0
        and #$7F
        sub #EXPONENT_BIAS-1
        beq fraction
        bcc fraction
        tax
        inx
        skip_word
fraction
        ldx #0
        lda #0
        tay
next    cpx #FLOAT_SIZE
        bcs done
        ora FR0,x
        sty FR0,x
        inx
        bne next
done    tay
        rts
.endp

store_temporary1
        ldx #<temporary1
        skip_word
.proc store_temporary2
        ldx #<temporary2
        ldy #>temporary2
        jmp FST0R
.endp

multiply_by_temporary1
        jsr load_temporary1
        jmp FMUL

; Loads FR1.
load_temporary1
        ldx #<temporary1
        skip_word
.proc load_temporary2
        ldx #<temporary2
        ldy #>temporary2
        jmp FLD1R
.endp

.proc square_fr0
        jsr FMOVE
        jmp FMUL
.endp

; An integer power is a product, so it is exact and the base may be negative. Any other uses logarithms.
.proc apply_power
        jsr store_temporary1
        jsr copy_fr1_to_fr0
        lda FR0
        jeq return_true
        jsr store_temporary2
        jsr compute_abs
        jsr truncate_fr0
        bne logarithm
        jsr FPI
        bcs logarithm
        mwa FR0 factor
        jsr load_temporary1
        jsr copy_fr1_to_fr0
        mva #16 byte_count
leading dec byte_count
        asl factor
        rol factor+1
        bcc leading

next    dec byte_count
        bmi product
        jsr square_fr0
        bcs done
        asl factor
        rol factor+1
        bcc next
        jsr multiply_by_temporary1
        bcc next
done    rts

product clc
        bit temporary2
        bpl done
        jsr FMOVE
        jsr return_true
        jmp FDIV

logarithm
        jsr load_temporary1
        jsr copy_fr1_to_fr0
        lda temporary2
        asl @
        lda FR0
        beq done                ; 0, or an overflow for a negative power
        jsr LOG10
        jcs raise_bad_value
        jsr load_temporary2
        jsr FMUL
        bcs done
        jmp EXP10
.endp

; Finds one digit at a time, so the root is exact up to its truncation. With the root so far in FR0 and a digit's
; weight in `unit`, a further 1 in that digit costs the remainder twice the root plus the unit: the subtrahend.
.proc compute_sqr
remainder  = FRE
subtrahend = FR1
unit       = scratch            ; $10 or $01, in byte Y
        lda FR0
        cmp #$80
        bcs done
        tay
        beq done
        ldx #FLOAT_SIZE-1
start   mva FR0,x remainder,x
        lda #0
        sta FR0,x
        sta subtrahend,x
        dex
        bpl start
        sta remainder
        tya
        ldy #1
        sty unit
        adc #EXPONENT_BIAS
        lsr @
        sta FR0
        sed
        bcc digit
        dey

byte    iny
        lda #$10
shift   sta unit
        ldx #4
bits    asl remainder+5
        :5 rol remainder+4-#
        dex
        bne bits
digit   lda unit
        bne advance

fits    lda FR0,y
        add unit
        sta FR0,y
        lda unit
        asl @
advance jsr add_to_subtrahend
        sec
subtract
        lda remainder,x
        sbc subtrahend,x
        sta remainder,x
        dex
        bpl subtract
        bcs fits

        tya
        tax
restore lda remainder,x
        adc subtrahend,x
        sta remainder,x
        dex
        bpl restore
        lda subtrahend,y
        sbc unit
        sta subtrahend,y
        lda #1
        cmp unit
        bne shift
        cpy #FLOAT_SIZE-1
        bne byte
        cld
        clc
done    rts

; Adds A to byte Y, and returns Y in X.
add_to_subtrahend
        sty byte_count
        ldx byte_count
        clc
carry   adc:sta subtrahend,x
        dex
        lda #0
        bcs carry
        ldx byte_count
        rts
.endp

compute_cos
        lda #1
        bne compute_sin.quadrant
; Reduces the angle to a number of right angles, whose fraction is the argument of a polynomial.
.proc compute_sin
        lda FR0
        and #$80
        asl @
        rol @
        asl @                   ; a negative angle adds two quadrants
quadrant
        sta factor
        jsr compute_abs
        ldx #<constants.two_over_pi
        lda RADFLG
        bne degrees
        jsr multiply_by_constant
        jmp split
degrees ldx #<constants.ninety
        jsr load_constant
        jsr FDIV

split   jsr store_temporary1
        jsr truncate_fr0
        lda FR0
        sub #EXPONENT_BIAS
        cmp #FLOAT_SIZE-1
        bcs fraction
        tax
        lda FR0+1,x             ; modulo 4, ten is 2
        and #$10
        :3 lsr @
        adc FR0+1,x
        adc:sta factor
fraction
        jsr negate_fr0
        jsr load_temporary1
        jsr FADD
        lsr factor
        bcc polynomial
        jsr FMOVE
        jsr return_true
        jsr FSUB

polynomial
        ldx #<sine_coefficients
        ldy #>sine_coefficients
        lda #6
        jsr evaluate_odd_polynomial
        lsr factor
.endp

; Negates FR0 if the carry is set, and clears the carry.
.proc negate_if_carry
        scc
        jsr negate_fr0
        clc
        rts
.endp

; FR0 times a polynomial in its square, with the A coefficients at X (low) and Y (high).
.proc evaluate_odd_polynomial
        sta byte_count
        stx source
        sty source+1
        jsr store_temporary1
        jsr square_fr0
        lda byte_count
        ldx source
        ldy source+1
        jsr PLYEVL
        jmp multiply_by_temporary1
.endp

; From 1 up, the arc tangent is that of (x - 1) / (x + 1), plus pi / 4.
.proc compute_atn
        lda FR0
        pha
        jsr compute_abs
        lda FR0
        cmp #EXPONENT_BIAS
        php
        bcc reduced
        ldx #<constants.one
        ldy #>constants
        jsr reduce_range
reduced ldx #<arctangent_coefficients
        ldy #>arctangent_coefficients
        lda #11
        jsr evaluate_odd_polynomial
        plp
        bcc radians
        ldx #<quarter_pi
        ldy #>quarter_pi
        jsr FLD1R
        jsr FADD
radians lda RADFLG
        beq sign
        ldx #<constants.degrees_per_radian
        jsr multiply_by_constant
sign    pla
        asl @
        jmp negate_if_carry
.endp

sine_coefficients               ; sin(x * pi / 2) / x in x squared, from 0 to 1; adjusted so that their sum is 1
        .byte $BD, $03, $43, $18, $00, $00 ; -0.0000034318
        .byte $3E, $01, $60, $25, $47, $00 ; 0.0001602547
        .byte $BE, $46, $81, $65, $78, $00 ; -0.0046816578
        .byte $3F, $07, $96, $92, $60, $37 ; 0.0796926037
        .byte $BF, $64, $59, $64, $09, $88 ; -0.6459640988
        .byte $40, $01, $57, $07, $96, $33 ; 1.57079633
