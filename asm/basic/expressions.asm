; Evaluating expressions, by precedence climbing. The result is in FR0, and pending operands are on the CPU's stack.
;
; Evaluation starts after the token at token_index, and leaves token_index at the token that ends the expression. The
; next evaluation therefore skips that separator.

PRECEDENCE_OR         = 1
PRECEDENCE_AND        = 2
PRECEDENCE_COMPARISON = 3
PRECEDENCE_SUM        = 4
PRECEDENCE_PRODUCT    = 5
PRECEDENCE_POWER      = 6
PRECEDENCE_OPERAND    = 7       ; the token continues the operand before it

precedences = *-TOKEN_COMMA
        :TOKEN_LESS_EQUAL-TOKEN_COMMA .byte 0
        :COMPARISON_COUNT .byte PRECEDENCE_COMPARISON
        .byte PRECEDENCE_POWER, PRECEDENCE_PRODUCT, PRECEDENCE_SUM, PRECEDENCE_SUM, PRECEDENCE_PRODUCT
        .byte 0, PRECEDENCE_OR, PRECEDENCE_AND
        :TOKEN_STRING_LESS_EQUAL-TOKEN_OPEN .byte 0
        :TOKEN_OPEN_ARRAY+1-TOKEN_STRING_LESS_EQUAL .byte PRECEDENCE_OPERAND
        :TOKEN_STR-TOKEN_OPEN_DIM_ARRAY .byte 0

; Copies the six bytes after (pointer),y to `register`, and leaves Y at the last.
.macro load_number pointer, register
        .rept FLOAT_SIZE
        iny
        mva (:pointer),y :register+#
        .endr
.endm

; Evaluates only an operand, including its unary operators and any comparison of strings.
load_operand
        lda #PRECEDENCE_OPERAND
        bne evaluate_from_precedence

; The slower cases of evaluate_from_precedence. Y is the offset of the operand.
.proc evaluate_compound
        sty token_index
        tax
        lda min_precedence
        pha
        txa
        bmi variable
        cmp #TOKEN_STRING
        bne other
        jsr load_string_literal
        jmp loaded
other   jsr load_compound_operand
        jmp loaded
variable
        inc token_index
        jsr locate_variable
        ldy #0
        lda (variable_pointer),y
        beq number
        bpl array
        jsr load_string_variable
        jmp loaded
array   jsr locate_element
number  jsr load_fr0
loaded  pla
        sta min_precedence
        jmp apply_operators
.endp

.proc evaluate_constant
        cmp #TOKEN_NUMBER
        bne evaluate_compound
        load_number STMCUR, FR0
        iny
        sty token_index
        bne apply_operators.peek
not_scalar
        ldy token_index
        dey
        lda (STMCUR),y
        bne evaluate_compound
.endp

; Returns the token that ends the expression in X, and its offset in Y.
evaluate
        lda #PRECEDENCE_OR
; Evaluates an operand and the operators that follow, while their precedence is at least A.
.proc evaluate_from_precedence
        sta min_precedence
        ldy token_index
        iny
        lda (STMCUR),y
        bpl evaluate_constant
        iny
        sty token_index
        cmp #FIRST_FAR_VARIABLE
        bcs evaluate_constant.not_scalar
        :3 asl @
        tay
        lda (VVTP),y
        bne evaluate_constant.not_scalar
        iny
        load_number VVTP, FR0
.endp

.proc apply_operators
        ldy token_index
peek    lda (STMCUR),y
        tax
        lda precedences,x
        cmp min_precedence
        bcs binary
        rts

        ; A constant or a scalar that no following operator binds more tightly goes directly to FR1.
binary  sta operator_precedence
        stx operator
        iny
        lda (STMCUR),y
        bmi variable
        cmp #TOKEN_NUMBER
        bne nested
        load_number STMCUR, FR1
        iny
        lda (STMCUR),y
        tax
        lda operator_precedence
        cmp precedences,x
        bcc nested
        sty token_index
apply   lda operator
        asl @
        ora #OPERATOR_HANDLERS
        sta call_handler+1
        jsr call_handler
        bcc apply_operators
        jmp raise_float_overflow

nested  jmp evaluate_nested

variable
        sta scratch
        iny
        lda (STMCUR),y
        tax
        lda operator_precedence
        cmp precedences,x
        bcc nested
        sty token_index
        lda scratch
        cmp #FIRST_FAR_VARIABLE
        bcs far
        :3 asl @
        tay
        iny
        load_number VVTP, FR1
        jmp apply
far     jsr locate_variable
        jsr load_fr1
        jmp apply
.endp

; Evaluates the right operand of `operator` recursively.
.proc evaluate_nested
        .rept FLOAT_SIZE
        lda FR0+#
        pha
        .endr
        lda min_precedence
        pha
        lda operator
        pha
        jsr check_stack
        ldx operator_precedence
        inx
        txa
        jsr evaluate_from_precedence
        pla
        sta operator
        pla
        sta min_precedence
        .rept FLOAT_SIZE
        mva FR0+5-# FR1+5-#
        pla
        sta FR0+5-#
        .endr
        jmp apply_operators.apply
.endp

.proc check_stack
        tsx
        cpx #MIN_STACK_POINTER
        jcc raise_stack_overflow
        rts
.endp

; Loads FR0 with the number at variable_pointer.
.proc load_fr0
        ldy #VALUE_OFFSET
        mva (variable_pointer),y FR0
        .rept FLOAT_SIZE-1
        iny
        mva (variable_pointer),y FR0+1+#
        .endr
        rts
.endp

.proc load_fr1
        ldy #VALUE_OFFSET
at_offset
        mva (variable_pointer),y FR1
        .rept FLOAT_SIZE-1
        iny
        mva (variable_pointer),y FR1+1+#
        .endr
        rts
.endp

; Loads the operand that starts with the token A, which is neither a variable nor a literal.
.proc load_compound_operand
        jsr check_stack
        cmp #TOKEN_STR
        bcs function
        cmp #TOKEN_OPEN
        bne unary
        jsr evaluate
        inc token_index
        rts

function
        cmp #TOKEN_COUNT
        jcs raise_bad_statement
        asl @
        pha
        inc token_index
        jsr evaluate
        inc token_index
        pla
        sta call_handler+1
        jsr call_handler
        jcc compare_if_string
        jmp raise_bad_value

not     lda #PRECEDENCE_COMPARISON
        jsr evaluate_from_precedence
        lda FR0
        beq return_true
        bne return_false

unary   cmp #TOKEN_UNARY_PLUS
        bcc not
        jeq load_operand
        jsr load_operand
.endp

.proc negate_fr0
        lda FR0
        beq done
        eor #$80
        sta FR0
done    rts
.endp

.proc apply_or
        lda FR0
        ora FR1
        bne return_true
.endp

.proc apply_and
        lda FR0
        beq return_false
        lda FR1
        bne return_true
        beq return_false
.endp

apply_comparison
        jsr compare_numbers
; Sets FR0 to whether the comparison `operator` holds for the flags, which are as after CMP.
.proc return_comparison
        beq equal
        lda #IS_LESS
        scc
        lda #IS_GREATER
        skip_word
equal   lda #IS_EQUAL
        ldx operator
        and outcomes-TOKEN_LESS_EQUAL,x
        beq return_false
.endp

return_true
        lda #EXPONENT_BIAS
        ldy #1
        bne return_short_number
return_false
        lda #0
        tay
; Sets FR0 to the exponent A and the two digits Y, and clears the carry.
.proc return_short_number
        sta FR0
        sty FR0+1
        lda #0
        :4 sta FR0+2+#
        clc
        rts
.endp

IS_LESS    = 1
IS_EQUAL   = 2
IS_GREATER = 4
outcomes                        ; those that satisfy <=, <>, >=, <, > and =
        .byte IS_LESS|IS_EQUAL, IS_LESS|IS_GREATER, IS_GREATER|IS_EQUAL, IS_LESS, IS_GREATER, IS_EQUAL

; Sets Z and C as a CMP of FR0 with FR1 would.
.proc compare_numbers
        lda FR0
        eor FR1
        bmi signs
        .rept FLOAT_SIZE
        lda FR0+#
        cmp FR1+#
        bne differ
        .endr
        rts
differ  ror @
        eor FR0
        skip_word
signs   lda FR1
        ora #1
        asl @
        rts
.endp

; These evaluate an expression as an integer, which they return in A (low) and X (high), and in FR0.
evaluate_integer
        jsr evaluate
; Raises error 3 unless FR0 is from 0 to 65535. The flags reflect X.
.proc convert_to_integer
        jsr FPI
        bcs invalid
        lda FR0
        ldx FR0+1
        rts
invalid jmp raise_bad_value
.endp

.proc evaluate_byte
        jsr evaluate_integer
        bne convert_to_integer.invalid
        rts
.endp

evaluate_index
        jsr evaluate
; As convert_to_integer, and raises error 7 from 32768.
.proc convert_to_index
        jsr FPI
        bcs convert_to_integer.invalid
        lda FR0
        ldx FR0+1
        jmi raise_number_too_large
        rts
.endp

.proc copy_fr1_to_fr0
        ldx #FLOAT_SIZE-1
next    mva FR1,x FR0,x
        dex
        bpl next
        rts
.endp
