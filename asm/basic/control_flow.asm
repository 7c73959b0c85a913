; The statement loop, line lookup, and the statements that jump.
;
; A handler starts with token_index and Y at its statement's token, and returns with RTS. To jump, it sets
; STMCUR, line_length and next_statement.

.proc run_next_line
        ldy #1
        lda (STMCUR),y
        bmi finished
        lda STMCUR
        add line_length
        sta STMCUR
        scc
        inc STMCUR+1
        lda (STMCUR),y
        bmi last
        iny
        mva (STMCUR),y line_length
        iny
        bne run_statements.statement
finished
        jmp print_ready
last    jmp stop_program
.endp

.proc run_statements
        ldy next_statement
        cpy line_length
        bcs run_next_line
statement
        lda BRKKEY
        beq break
        mva (STMCUR),y next_statement
        iny
        sty token_index
        lda (STMCUR),y
        cmp #STATEMENT_ERROR
        bcs invalid
        asl @
        sta call_handler+1
        jsr call_handler
        ldy next_statement
        cpy line_length
        bcc statement
        bcs run_next_line
break   jmp handle_break
invalid jmp raise_bad_statement
.endp

; Sets the carry if an operand follows the token at token_index within the statement.
.proc has_operand
        ldy next_statement
        :3 dey
        cpy token_index
        rts
.endp

.proc execute_if
        jsr evaluate
        lda FR0
        beq false
        :2 iny
        cpy next_statement
        bcc execute_goto
        rts
false   mva line_length next_statement
        rts
.endp

.proc execute_on
        jsr evaluate_byte
        sta byte_count
        ldy token_index
        mva (STMCUR),y byte_count+1
        lda byte_count
        beq done
next    dec byte_count
        beq selected
        jsr evaluate
        cpx #TOKEN_COMMA
        beq next
done    rts
selected
        lda byte_count+1
        cmp #TOKEN_GOTO
        beq execute_goto
.endp

execute_gosub
        jsr push_gosub_frame
.proc execute_goto
        lda token_index         ; a constant that ends the statement needs no evaluation
        tay
        add #FLOAT_SIZE+3
        cmp next_statement
        bne computed
        iny
        lda (STMCUR),y
        cmp #TOKEN_NUMBER
        bne computed
        .rept FLOAT_SIZE-1      ; FPI ignores the last byte
        iny
        mva (STMCUR),y FR0+#
        .endr
convert jsr FPI
        bcs bad_value
        lda line_number+1
        bpl go_to_line
        jmp raise_number_too_large
bad_value
        jmp raise_bad_value
computed
        jsr evaluate
        jmp convert
.endp

go_to_line
        mva #LINE_HEADER_SIZE next_statement
        lda line_number
        ldx #ERROR_LINE_NOT_FOUND
; Makes line_number, whose low byte is also in A, the current line. Raises error X if there is no such line.
.proc select_line_number
        eor line_number+1       ; as find_line, for a hit in the cache
        asl @
        tay
        mva (LOMEM),y line_pointer
        iny
        lda (LOMEM),y
        beq search
        sta line_pointer+1
        ldy #0
        lda (line_pointer),y
        cmp line_number
        bne search
        iny
        lda (line_pointer),y
        cmp line_number+1
        beq select_line
search  stx scratch
        jsr find_line
        bcc select_line
        lda scratch
        jmp raise_error
.endp

; Makes the line at line_pointer the current one, from its first statement.
start_line
        mva #LINE_HEADER_SIZE next_statement
.proc select_line
        mwa line_pointer STMCUR
        ldy #LINE_LENGTH_OFFSET
        mva (STMCUR),y line_length
.endp
ignore_statement
        rts

; As search_line, through a direct-mapped cache of 128 line addresses at (LOMEM).
.proc find_line
        lda line_number
        eor line_number+1
        asl @
        tax
        tay
        mva (LOMEM),y line_pointer
        iny
        lda (LOMEM),y
        beq replace
        sta line_pointer+1
        ldy #0
        lda (line_pointer),y
        cmp line_number
        bne replace
        iny
        lda (line_pointer),y
        eor line_number+1
        bne replace
        clc
        rts

replace jsr search_line
        txa
        tay
        mva line_pointer (LOMEM),y
        iny
        mva line_pointer+1 (LOMEM),y
        rts
.endp

.proc clear_line_cache
        lda #0
        tay
next    iny
        sta (LOMEM),y
        iny
        bne next
        rts
.endp

; Points line_pointer at the first line whose number is at least line_number, and clears the carry if they are equal.
; Preserves X.
.proc search_line
        mwa STMTAB line_pointer
compare ldy #1
        lda (line_pointer),y
        cmp line_number+1
        bne compared
        dey
        lda (line_pointer),y
        cmp line_number
        beq found
compared
        bcs done
        jsr advance_line_pointer
        jmp compare
found   clc
done    rts
.endp

.proc advance_line_pointer
        ldy #LINE_LENGTH_OFFSET
        lda (line_pointer),y
        add:sta line_pointer
        scc
        inc line_pointer+1
        rts
.endp

.proc execute_run
        jsr has_operand
        bcc start
        jsr load_named_program
start   jsr reset_run_state
        jsr close_all_channels
        mwa STMTAB line_pointer
.endp

; Continues at line_pointer, or ends the program if that is the direct line.
.proc continue_at_line
        ldy #1
        lda (line_pointer),y
        jpl start_line
        jmp stop_program
.endp

.proc execute_cont
        mwa STOPLN line_number
        jsr search_line
        bcs continue_at_line
        jsr advance_line_pointer
        jmp continue_at_line
.endp

.proc execute_end
        jsr record_stop_line
        jmp stop_program
.endp

.proc reset_run_state
        lda #0
        sta STOPLN
        sta STOPLN+1
        sta RADFLG
        mva #DIRECT_LINE_HIGH TRAPLN+1
        jsr clear_line_cache
        jmp execute_clr
.endp
