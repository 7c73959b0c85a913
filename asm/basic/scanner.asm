; The tokenizer's input and output. It reads LBUFF at CIX, and writes to (LOMEM) at output_index.

; Steps over spaces. Returns the next character in A, and its offset in X.
.proc peek_character
        ldx CIX
        dex
next    inx
        lda LBUFF,x
        cmp #' '
        beq next
        stx CIX
        rts
.endp

; Returns in A the token of the operator or function at CIX, or 0 if there is none. Does not consume it.
.proc peek_token
        jsr peek_character
        stx match_end
        cmp #ATASCII_EOL
        beq eol
        lda #<operator_names
        ldy #>operator_names
        jsr find_keyword
        bcs none
        adc #TOKEN_COMMA
        rts
eol     lda #TOKEN_EOL
        skip_word
none    lda #0
        rts
.endp

; Consumes the next token if it is A, and returns with Z set if so.
.proc accept_token
        pha
        jsr peek_token
        sta scratch
        pla
        cmp scratch
        beq consume_token
        rts
.endp

expect_comma
        lda #TOKEN_COMMA
        skip_word
expect_close
        lda #TOKEN_CLOSE
; Consumes the next token, which must be A.
.proc expect_token
        jsr accept_token
        jne reject_line
        rts
.endp

; Consumes a comma, if one is next, as TOKEN_INNER_COMMA. Returns with Z set if so.
.proc accept_inner_comma
        jsr peek_token
        cmp #TOKEN_COMMA
        bne emit_byte.done
        lda #TOKEN_INNER_COMMA
.endp

; Consumes the name that was last matched, and emits A as its token.
.proc consume_token
        mvx match_end CIX
.endp

; Appends A to the tokenized line. Preserves A and X, and sets Z.
.proc emit_byte
        ldy output_index
        sta (LOMEM),y
        inc output_index
        jeq raise_line_too_long
        ldy #0
done    rts
.endp

; Replaces the last byte emitted with A.
.proc replace_token
        dec output_index
        jmp emit_byte
.endp

; Finds the first name in the table at A (low) and Y (high) that the text at CIX starts with.
.proc find_keyword
        mvx #0 name_end
.endp

; As find_keyword, but the name must extend to name_end, unless that is 0. Returns its index in A and sets match_end,
; or sets the carry.
.proc find_name
        sta source
        sty source+1
        mva #0 name_index
entry   ldy #0
        ldx CIX
        lda (source),y
        beq missing
compare lda (source),y
        and #$7F
        cmp LBUFF,x
        bne differs
        inx
        lda (source),y
        bmi complete
        iny
        bne compare

complete
        lda name_end
        beq found
        cpx name_end
        bne next
found   stx match_end
        lda name_index
        clc
        rts

differs lda LBUFF,x
        inx
        cmp #'.'
        bne next
        cpw source #operator_names ; only statements have abbreviations
        bcs next
        lda name_end
        beq found
next    jsr skip_name
        inc name_index
        bpl entry
missing sec
        rts
.endp

; Advances `source` past the end of the name that includes the byte at offset Y.
.proc skip_name
        dey
next    iny
        lda (source),y
        bpl next
        tya
        sec
        adc:sta source
        scc
        inc source+1
        rts
.endp

; Clears the carry if A is a capital letter or a digit.
.proc check_alphanumeric
        cmp #'0'
        bcc check_letter
        cmp #'9'+1
        bcc check_letter.done
.endp

; Clears the carry if A is a capital letter.
.proc check_letter
        cmp #'Z'+1
        bcs done
        cmp #'A'
        rol @
        eor #1
        ror @
done    rts
.endp

; Consumes a variable's name and emits its token, creating the variable if it is new. Returns its type in A, with N set
; for a string and Z for a scalar.
.proc parse_variable_name
        jsr peek_character
        jsr check_letter
        jcs reject_line
next    inx
        lda LBUFF,x
        jsr check_alphanumeric
        bcc next
        ldy #TYPE_STRING
        cmp #'$'
        beq suffix
        ldy #TYPE_ARRAY
        cmp #'('
        beq suffix
        ldy #0
        dex
suffix  inx
        stx name_end
        tya
        pha
        lda VNTP
        ldy VNTP+1
        jsr find_name
        bcc emit

        sbw STMTAB VVTP byte_count
        lda byte_count
        ldx #3
divide  lsr byte_count+1
        ror @
        dex
        bne divide
        sta name_index
        tax
        jmi raise_too_many_variables
        pla
        pha
        jsr create_variable
        lda name_index
emit    ora #$80
        jsr emit_byte
        mva name_end CIX
        pla
        rts
.endp

; Appends a variable of type A with the index name_index, and the name from CIX to name_end.
.proc create_variable
        pha
        ldx #STMTAB
        lda #VARIABLE_SIZE
        jsr grow_variable_table
        lda name_index
        jsr locate_variable
        jsr clear_value
        mva name_index (variable_pointer),y
        dey
        pla
        sta (variable_pointer),y
        inc new_variable_count

        mwa VNTD line_pointer
        lda name_end
        sub CIX
        ldx #VNTD
        jsr grow_variable_table
        ldx CIX
        ldy #$FF
copy    iny
        mva LBUFF,x (line_pointer),y
        inx
        cpx name_end
        bne copy
        ora #$80
        sta (line_pointer),y
        rts
.endp
