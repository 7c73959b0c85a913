; Multiplication and division. Short operands are the usual case, and these routines exploit them.

; FMUL is faster for fewer digits in FR0, so the operand with the smaller last bytes goes there.
.proc apply_multiply
        ldx #FLOAT_SIZE-1
compare lda FR1,x
        cmp FR0,x
        bne compared
        dex
        bne compare
compared
        bcs multiply
        ldx #FLOAT_SIZE-1
swap    lda FR0,x
        ldy FR1,x
        sta FR1,x
        sty FR0,x
        dex
        bpl swap
multiply
        jmp FMUL
.endp

; Divides in place by an integer from 1 to 99, a byte at a time, with the same result as FDIV.
.proc apply_divide
divisor   = FR1+1
ten_times = FR1+2               ; high byte first
remainder = scratch
        lda FR1
        eor #EXPONENT_BIAS
        :4 ora FR1+2+#
        bne general
        lda FR0
        and #$70
        beq general             ; 0, or close to underflow
        lda divisor
        bne short
general jmp FDIV

short   :4 asl @
        sta ten_times+1
        lda divisor
        :4 lsr @
        sta ten_times
        ldy #0
        lda FR0+1
        cmp divisor
        bcs start
        :4 mvx FR0+2+# FR0+1+#  ; the quotient's first byte would be 0
        sty FR0+5
        dec FR0
        tay
start   sty remainder
        ldx #<-[FLOAT_SIZE-1]
        sed

byte    lda FR0+FLOAT_SIZE,x
        ora remainder
        beq next
        ldy #$FF
        sec
tens    lda FR0+FLOAT_SIZE,x
        sbc ten_times+1
        sta FR0+FLOAT_SIZE,x
        lda remainder
        sbc ten_times
        sta remainder
        iny
        bcs tens

        tya
        :4 asl @
        ora #10
        tay
        lda FR0+FLOAT_SIZE,x
units   dey                     ; adds the divisor until the remainder is no longer negative
        adc divisor
        bcc units
        pha
        lda remainder
        adc #0
        sta remainder
        pla
        bcc units
        sta remainder
        sty FR0+FLOAT_SIZE,x
next    inx
        bne byte
        cld
        clc
        rts
.endp
