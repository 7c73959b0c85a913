; PRINT, INPUT and READ.

field_delimiter = factor        ; ends a string, besides EOL: a comma for READ

.proc execute_lprint
        jsr close_file_channel
        lda #OPEN_WRITE
        ldy #<printer_name
        jsr open_device
        jsr print_items
        jmp close_file_channel
.endp

.proc execute_print
        jsr evaluate_optional_channel
.endp

; token_index is at the statement's token, or at the separator after the channel.
.proc print_items
        mva PTABW tab_countdown
        ldy token_index
        iny
        cpy next_statement
        beq eol                 ; PRINT #n
        dey
        lda (STMCUR),y
        cmp #TOKEN_COMMA
        beq separator
        cmp #TOKEN_SEMICOLON
        beq separator
        jsr has_operand
        bcc eol

item    ldy token_index
        iny
        lda (STMCUR),y
        cmp #TOKEN_COMMA
        beq skip
        cmp #TOKEN_SEMICOLON
        beq skip
        jsr evaluate
        jsr print_value
        dec token_index
skip    inc token_index
        ldy token_index
        lda (STMCUR),y
separator
        cmp #TOKEN_SEMICOLON
        beq next
        cmp #TOKEN_COMMA
        bne eol
        jsr print_space         ; at least two spaces
tab     jsr print_space
        lda tab_countdown
        cmp PTABW
        bne tab
next    jsr has_operand
        bcs item
        rts
eol     jmp print_eol
.endp

; Prints the integer in A (low) and X (high).
print_integer
        jsr return_integer
print_value
        ldx FR0
        inx                     ; STRING_MARK
        beq print_string
print_number
        jsr compute_str
.proc print_string
        lda string_length
        bne character
        dec string_length+1
        bmi done
character
        dec string_length
        ldy #0
        lda (string_address),y
        jsr print_character
        inw string_address
        jmp print_string
done    rts
.endp

.proc execute_input
        jsr evaluate_optional_channel
        mva FR0 factor+1        ; only channel number 0 prompts, which #16 is not
line    lda factor+1
        bne read
        lda PROMPT
        jsr print_character
read    jsr read_record
        jsr check_status
field   lda #ATASCII_EOL
        jsr assign_field
        jsr has_operand
        bcc print_string.done
        jsr skip_field
        bcc field
        bcs line
.endp

; Assigns the text at INBUFF and CIX to the next variable. A string ends at an EOL or at the character A.
.proc assign_field
        sta field_delimiter
        jsr locate_next_variable
        bmi string
        jsr AFP
        jcs raise_bad_input
        jmp assign_fr0

string  jsr locate_string_target
        ldy CIX
        dey
scan    iny
        lda (INBUFF),y
        cmp #ATASCII_EOL
        beq end
        cmp field_delimiter
        bne scan
end     tya
        sub CIX
        pha
        lda CIX
        sty CIX
        add INBUFF
        ldx INBUFF+1
        scc
        inx
        sta scratch
        pla
        tay
        lda scratch
        jsr return_string
        jmp store_string
.endp

; Advances CIX past the next comma, or sets the carry at the end of the line.
.proc skip_field
        ldy CIX
next    lda (INBUFF),y
        cmp #ATASCII_EOL
        beq done
        iny
        eor #','
        bne next
        sty CIX
        clc
done    rts
.endp

.proc execute_read
        mwa DATALN line_number
        jsr find_line
line    ldy #1
        lda (line_pointer),y
        jmi raise_out_of_data
        sta DATALN+1
        dey
        mva (line_pointer),y DATALN
        lda #LINE_HEADER_SIZE
statement
        tay
        lda (line_pointer),y
        tax
        iny
        lda (line_pointer),y
        cmp #STATEMENT_DATA
        beq data
        txa
        ldy #LINE_LENGTH_OFFSET
        cmp (line_pointer),y
        bcc statement
next    mva #0 DATAD
        jsr advance_line_pointer
        jmp line

data    iny
        sty CIX
        mwa line_pointer INBUFF
        ldx DATAD
        beq item
skip    jsr skip_field
        bcs next
        dex
        bne skip
item    inc DATAD
        lda #','
        jsr assign_field
        jsr has_operand
        bcs execute_read
        rts
.endp

.proc execute_restore
        jsr has_operand
        bcc rewind_data
        jsr evaluate
        jsr convert_to_index
        jmp rewind_data.line
.endp

.proc rewind_data
        lda #0
        tax
line    sta DATALN
        stx DATALN+1
        mva #0 DATAD
        rts
.endp
