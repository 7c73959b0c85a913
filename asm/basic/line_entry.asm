; Entering a line: tokenizing it, and storing it in the program.

; Tokenizes the text in LBUFF. Stores it if it has a number, and otherwise executes it.
.proc enter_line
        jsr locate_direct_line
        mwa VNTD original_vntd
        jsr use_line_buffer
        sta output_index
        sta new_variable_count
        jsr peek_character
        cmp #ATASCII_EOL
        beq next
        sub #'0'
        cmp #10
        lda #0
        ldx #DIRECT_LINE_HIGH
        bcs header
        jsr AFP
        jcs raise_bad_value
        jsr convert_to_index
header  jsr emit_byte
        txa
        :2 jsr emit_byte        ; the second reserves the length
        jsr peek_character
        stx text_start
        cmp #ATASCII_EOL
        bne statements
        mva #0 output_index     ; a number alone deletes its line
        beq store
statements
        jsr parse_statements
store   jsr store_line
        bpl next
        jsr start_line
        jmp run_statements
next    jmp read_command
.endp

; Handles a syntax error at CIX. The line becomes an ERROR statement that holds its text, with that character inverted.
.proc reject_line
        ldx #$FF
        txs
        jsr remove_new_variables
        jsr peek_character
        cmp #ATASCII_EOL
        bne mark
        sta LBUFF+1,x
        lda #' '
mark    ora #$80
        sta LBUFF,x
        mva #LINE_HEADER_SIZE+1 output_index
        lda #STATEMENT_ERROR
        jsr emit_byte
        ldx text_start
        jsr emit_remaining_text
        lda output_index
        ldy #LINE_HEADER_SIZE
        sta (LOMEM),y
        jsr store_line
        mva #0 iocb_offset
        jsr list_line
        jmp read_command
.endp

.proc remove_new_variables
        lda original_vntd
        sub VNTD
        beq done
        ldx #VNTD
shrink  ldy #$FF
        jsr resize_variable_table
        ldx #STMTAB
        lda #<-VARIABLE_SIZE
        dec new_variable_count
        bpl shrink
done    rts
.endp

; Replaces or inserts the line at (LOMEM), whose length is output_index, and points line_pointer at it.
; Returns with N set for the direct line.
.proc store_line
        ldy #LINE_LENGTH_OFFSET
        mva output_index (LOMEM),y
        dey
        mva (LOMEM),y line_number+1
        dey
        mva (LOMEM),y line_number
        jsr search_line
        lda #0
        bcs resize
        ldy #LINE_LENGTH_OFFSET
        lda (line_pointer),y
resize  sta scratch
        add line_pointer
        sta source
        lda line_pointer+1
        adc #0
        sta source+1
        lda output_index
        sub scratch
        sta size_change
        lda #0
        sbc #0
        sta size_change+1
        ldx #STARP
        jsr resize_memory

        ldy output_index
        beq stored
copy    dey
        mva (LOMEM),y (line_pointer),y
        tya
        bne copy
stored  jsr clear_line_cache
        lda line_number+1
        rts
.endp

; As grow_at_pointer and resize_at_pointer, which also move STMCUR.
grow_variable_table
        ldy #0
resize_variable_table
        jsr resize_at_pointer
; Points STMCUR at a line number that marks direct mode, for the messages of errors between lines.
.proc locate_direct_line
        mwa #empty_program+1 STMCUR
        rts
.endp

; Points INBUFF at LBUFF, and clears CIX and A.
.proc use_line_buffer
        mwa #LBUFF INBUFF
        mva #0 CIX
        rts
.endp
