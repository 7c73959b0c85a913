; Tokenizing expressions, by recursive descent. Tokens stay in source order, so precedence does not matter here.
; A routine that accepts either type returns with the carry set for a string.

.proc parse_number_and_comma
        jsr parse_numeric
        jmp expect_comma
.endp

.proc parse_numeric
        jsr parse_expression
require_number
        jcs reject_line
        rts
.endp

.proc parse_string
        jsr parse_operand
        jcc reject_line
done    rts
.endp

.proc parse_expression
        jsr parse_term
        bcs parse_string.done
next    jsr peek_token
        cmp #TOKEN_NOT
        beq done
        cmp #TOKEN_AND+1
        bcs done
        cmp #TOKEN_LESS_EQUAL
        bcc done
        jsr consume_token
        jsr parse_numeric_term
        bcc next
done    clc
        rts
.endp

.proc parse_numeric_term
        jsr parse_term
        jmp parse_numeric.require_number
.endp

; An operand, or a comparison of two strings.
.proc parse_term
        jsr parse_operand
        bcc done
        jsr peek_token
        sub #TOKEN_LESS_EQUAL
        cmp #COMPARISON_COUNT
        bcs done
        adc #TOKEN_STRING_LESS_EQUAL
        jsr consume_token
        jsr parse_string
        clc
done    rts
.endp

.proc parse_operand
        jsr check_stack
        jsr peek_token
        cmp #TOKEN_STR
        bcs function
        cmp #TOKEN_OPEN
        beq group
        cmp #TOKEN_NOT
        beq unary
        cmp #TOKEN_PLUS
        beq sign
        cmp #TOKEN_MINUS
        bne literal
sign    adc #TOKEN_UNARY_PLUS-TOKEN_PLUS-1
unary   jsr consume_token
        jmp parse_numeric_term

group   jsr consume_token
        jmp parse_last_subscript

function
        ldx match_end
        dex
space   inx
        ldy LBUFF,x
        cpy #' '
        beq space
        cpy #'('
        bne parse_variable      ; such as SINE
        inx
        stx match_end
        jmp parse_function

literal jsr peek_character
        cmp #'"'
        beq parse_string_literal
        jsr check_letter
        bcc parse_variable
        jsr AFP
        jcs reject_line
        lda #TOKEN_NUMBER
        ldx #<-FLOAT_SIZE
digits  jsr emit_byte
        lda FR0+FLOAT_SIZE,x
        inx
        bne digits
        clc
        jmp emit_byte
.endp

; A variable, with its subscripts.
.proc parse_variable
        jsr parse_variable_name
        clc
        beq done
        bpl array
        lda #TOKEN_OPEN
        jsr accept_token
        bne string
        dec output_index
        lda #TOKEN_OPEN_SUBSTRING
        jsr parse_subscripts
string  sec
done    rts
array   lda #TOKEN_OPEN_ARRAY
.endp

; Emits A for the opening parenthesis, which has been consumed, and parses one or two numbers and the closing one.
.proc parse_subscripts
        jsr emit_byte
        jsr parse_numeric
        jsr accept_inner_comma
        bne parse_close
.endp

parse_last_subscript
        jsr parse_numeric
.proc parse_close
        jsr expect_close
        clc
        rts
.endp

; The closing quote is optional at the end of the line. X is the offset of the opening one.
.proc parse_string_literal
        lda #TOKEN_STRING
        jsr emit_byte
        mva output_index scratch
next    jsr emit_byte           ; the first reserves the length
        inx
        lda LBUFF,x
        cmp #ATASCII_EOL
        beq length
        cmp #'"'
        bne next
        inx
length  stx CIX
        lda output_index
        clc
        sbc scratch
        ldy scratch
        sta (LOMEM),y
        sec
        rts
.endp

; The function A and its arguments. match_end is after the opening parenthesis.
.proc parse_function
        pha
        jsr consume_token
        tax
        lda #TOKEN_OPEN_FUNCTION
        jsr emit_byte
        cpx #TOKEN_USR
        beq list
        bcc number
        cpx #TOKEN_ADR+1
        bcs number
        jsr parse_string
        bcs close
list    jsr parse_numeric
        jsr accept_inner_comma
        beq list
        bne close
number  jsr parse_numeric
close   jsr expect_close
        pla
        eor #$FF
        cmp #$100-TOKEN_USR     ; STR$ and CHR$ precede USR
        rts
.endp
