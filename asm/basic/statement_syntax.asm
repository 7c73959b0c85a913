; Tokenizing statements. Each syntax_ routine parses what follows a statement's name; several fall through.

; Tokenizes the statements from CIX to the end of the line.
.proc parse_statements
        mva output_index statement_start
        jsr emit_byte
        jsr peek_character
        lda #<statement_names
        ldy #>statement_names
        jsr find_keyword
        bcc named
        mva CIX match_end
        lda #STATEMENT_IMPLIED_LET
named   jsr consume_token
        jsr call_syntax
        jsr peek_statement_end
        jne reject_line
        jsr consume_token
        tax
finish  lda output_index
        ldy statement_start
        sta (LOMEM),y
        cpx #TOKEN_EOL
        bne parse_statements
        rts

call_syntax
        tax
        lda syntax_offsets,x
        add #<[syntax_base-1]
        tay
        lda #>[syntax_base-1]
        adc #0
        pha
        tya
        pha
        rts
.endp

; Returns the next token in A, with Z set if it ends the statement.
.proc peek_statement_end
        jsr peek_token
        cmp #TOKEN_COLON
        seq
        cmp #TOKEN_EOL
        rts
.endp

; Parses "#", a number, and a comma or a semicolon, if they are next. Returns with Z set at the end of the statement.
.proc parse_optional_channel
        lda #TOKEN_HASH
        jsr accept_token
        bne peek_statement_end
        jsr parse_numeric
        jsr peek_statement_end
        beq done
        lda #TOKEN_SEMICOLON
        jsr accept_token
        seq
        jsr expect_comma
        lda #1
done    rts
.endp

; Consumes a comma, if one is next. Returns with Z clear if another item follows; a list may end with a comma.
.proc accept_list_comma
        jsr accept_comma
        beq peek_statement_end
        lda #0
        rts
.endp

.proc parse_channel_and_comma
        jsr syntax_channel
        jmp expect_comma
.endp

.proc parse_equals_sign
        pha
        lda #TOKEN_EQUAL
        jsr expect_token
        pla
        jmp replace_token
.endp

; Copies the text from offset X to the end of the line, including the EOL.
.proc emit_remaining_text
        lda LBUFF,x
        inx
        jsr emit_byte
        cmp #ATASCII_EOL
        bne emit_remaining_text
        rts
.endp

.proc parse_dimension
        jsr parse_variable_name
        jeq reject_line
        bmi string
        lda #TOKEN_OPEN_DIM_ARRAY
        jmp parse_subscripts
string  lda #TOKEN_OPEN
        jsr expect_token
        lda #TOKEN_OPEN_DIM_STRING
        jsr replace_token
        jmp parse_last_subscript
.endp

.proc parse_for
        jsr syntax_scalar
        lda #TOKEN_ASSIGN
        jsr parse_equals_sign
        jsr parse_numeric
        lda #TOKEN_TO
        jsr expect_token
        jsr parse_numeric
        lda #TOKEN_STEP
        jsr accept_token
        jeq parse_numeric
        rts
.endp

; The routines from here start within 256 bytes, so that syntax_offsets needs one byte for each.
syntax_base

syntax_text
        jsr peek_character
        jsr emit_remaining_text
        ldx #TOKEN_EOL
; Ends the statement as if the token X followed it.
end_without_separator
        :2 pla
        jmp parse_statements.finish

.proc syntax_if
        jsr parse_numeric
        lda #TOKEN_THEN
        jsr expect_token
        jsr peek_character
        ldx #TOKEN_EOL
        cmp #ATASCII_EOL
        beq end_without_separator
        sub #'0'
        ldx #TOKEN_THEN
        cmp #10
        bcs end_without_separator
        jmp parse_operand
.endp

syntax_for
        jmp parse_for

.proc syntax_let
        jsr parse_variable
        lda #TOKEN_ASSIGN
        adc #0
        pha
        jsr parse_equals_sign
        pla
        cmp #TOKEN_ASSIGN
        beq syntax_number
        bne syntax_string
.endp

syntax_xio
        jsr parse_number_and_comma
syntax_open
        jsr parse_channel_and_comma
        :2 jsr parse_number_and_comma
syntax_string
        jmp parse_string

.proc syntax_run
        jsr peek_statement_end
        bne syntax_string
        rts
.endp

syntax_put
        jsr parse_channel_and_comma
        beq syntax_number
syntax_channel
        lda #TOKEN_HASH
        jsr expect_token
        beq syntax_number

syntax_4_numbers
        jsr parse_number_and_comma
syntax_3_numbers
        jsr parse_number_and_comma
syntax_2_numbers
        jsr parse_number_and_comma
syntax_number
        jmp parse_numeric

syntax_restore
        jsr peek_statement_end
        bne syntax_number
syntax_none
        rts

.proc syntax_list
        jsr peek_statement_end
        beq syntax_none
        jsr parse_expression
        bcc last
        jsr accept_comma
        bne syntax_none
        jsr parse_numeric
last    jsr accept_comma
        beq syntax_number
        rts
.endp

syntax_point
        jsr parse_channel_and_comma
        beq syntax_2_numbers
syntax_locate
        :2 jsr parse_number_and_comma
        beq syntax_scalar
syntax_note
        jsr syntax_get
        jsr expect_comma
        beq syntax_scalar
syntax_get
        jsr parse_channel_and_comma
.proc syntax_scalar
        jsr parse_variable_name
        beq syntax_none
reject  jmp reject_line
.endp

syntax_input
        jsr parse_optional_channel
.proc syntax_read
        jsr parse_variable_name
        cmp #TYPE_ARRAY
        beq syntax_scalar.reject
        jsr accept_list_comma
        bne syntax_read
        rts
.endp

.proc syntax_dim
        jsr parse_dimension
        jsr accept_list_comma
        bne syntax_dim
        rts
.endp

.proc syntax_on
        jsr parse_numeric
        lda #TOKEN_GOTO
        jsr accept_token
        beq next
        lda #TOKEN_GOSUB
        jsr expect_token
next    jsr parse_numeric
        jsr accept_comma
        beq next
done    rts
.endp

syntax_print
        jsr parse_optional_channel
.proc syntax_lprint
        jsr accept_separator
        beq syntax_lprint
        jsr peek_statement_end
        beq syntax_on.done
        jsr parse_expression
        jsr accept_separator
        beq syntax_lprint
        rts
.endp

.proc accept_separator
        lda #TOKEN_SEMICOLON
        jsr accept_token
        beq syntax_on.done
.endp

.proc accept_comma
        lda #TOKEN_COMMA
        jmp accept_token
.endp

.macro define_syntax name
        ert syntax_:name-syntax_base > $FF
        .byte syntax_:name-syntax_base
.endm

syntax_offsets
        define_syntax text      ; REM
        define_syntax text      ; DATA
        define_syntax input     ; INPUT
        define_syntax number    ; COLOR
        define_syntax list      ; LIST
        define_syntax string    ; ENTER
        define_syntax let       ; LET
        define_syntax if        ; IF
        define_syntax for       ; FOR
        define_syntax scalar    ; NEXT
        define_syntax number    ; GOTO
        define_syntax number    ; GO TO
        define_syntax number    ; GOSUB
        define_syntax number    ; TRAP
        define_syntax none      ; BYE
        define_syntax none      ; CONT
        define_syntax dim       ; COM
        define_syntax channel   ; CLOSE
        define_syntax none      ; CLR
        define_syntax none      ; DEG
        define_syntax dim       ; DIM
        define_syntax none      ; END
        define_syntax none      ; NEW
        define_syntax open      ; OPEN
        define_syntax string    ; LOAD
        define_syntax string    ; SAVE
        define_syntax get       ; STATUS
        define_syntax note      ; NOTE
        define_syntax point     ; POINT
        define_syntax xio       ; XIO
        define_syntax on        ; ON
        define_syntax 2_numbers ; POKE
        define_syntax print     ; PRINT
        define_syntax none      ; RAD
        define_syntax read      ; READ
        define_syntax restore   ; RESTORE
        define_syntax none      ; RETURN
        define_syntax run       ; RUN
        define_syntax none      ; STOP
        define_syntax none      ; POP
        define_syntax print     ; ?
        define_syntax get       ; GET
        define_syntax put       ; PUT
        define_syntax number    ; GRAPHICS
        define_syntax 2_numbers ; PLOT
        define_syntax 2_numbers ; POSITION
        define_syntax none      ; DOS
        define_syntax 2_numbers ; DRAWTO
        define_syntax 3_numbers ; SETCOLOR
        define_syntax locate    ; LOCATE
        define_syntax 4_numbers ; SOUND
        define_syntax lprint    ; LPRINT
        define_syntax none      ; CSAVE
        define_syntax none      ; CLOAD
        define_syntax let       ; implied LET
