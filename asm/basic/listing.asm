; LIST: converting tokens to text.

last_listed_line = target_capacity
list_index       = target_has_end
list_end         = has_subscript2   ; the offset of the next statement

.proc execute_list
        ldx #0
        stx iocb_offset
        stx target_start
        stx target_start+1
        dex
        stx last_listed_line
        mva #DIRECT_LINE_HIGH-1 last_listed_line+1
        jsr has_operand
        bcc list
        jsr evaluate
        ldx FR0
        inx                     ; STRING_MARK
        bne range
        lda #OPEN_WRITE
        jsr open_named_file
        jsr has_operand
        bcc list
        jsr evaluate
range   jsr convert_to_index
        sta target_start
        stx target_start+1
        jsr has_operand
        bcc single
        jsr evaluate_integer
        bpl single
        mwa #$7FFF line_number
single  mwa line_number last_listed_line

list    mwa target_start line_number
        jsr search_line
line    ldy #0
        lda last_listed_line
        cmp (line_pointer),y
        iny
        lda last_listed_line+1
        sbc (line_pointer),y
        bcc done
        jsr list_line
        jsr advance_line_pointer
        lda BRKKEY
        bne line
done    lda iocb_offset
        jne close_file_channel
        rts
.endp

; Prints the line at line_pointer on the channel in use.
.proc list_line
        mva #1 DSPFLG
        tay
        lda (line_pointer),y
        bmi statements
        tax
        dey
        lda (line_pointer),y
        jsr print_integer
        jsr print_space
statements
        mva #LINE_HEADER_SIZE list_index
statement
        jsr read_list_byte
        sta list_end
        jsr read_list_byte
        cmp #STATEMENT_IMPLIED_LET
        beq operand
        pha
        ldx #<statement_names
        ldy #>statement_names
        jsr print_name
        jsr print_space
        pla
        cmp #STATEMENT_DATA+1
        bcc text
        cmp #STATEMENT_ERROR
        bcs text

operand jsr list_token
        ldy #LINE_LENGTH_OFFSET
        lda list_index
        cmp (line_pointer),y
        bcs done
        cmp list_end
        bcc operand
        bcs statement

character
        jsr print_character
text    jsr read_list_byte
        cmp #ATASCII_EOL
        bne character
done    mva #0 DSPFLG
        jmp print_eol
.endp

.proc list_token
        jsr read_list_byte
        bmi variable
        cmp #TOKEN_STRING
        bcc number
        beq string
        cmp #TOKEN_EOL
        beq done
        cmp #TOKEN_OPEN_ARRAY   ; an array's name includes the parenthesis
        beq done
        cmp #TOKEN_OPEN_DIM_ARRAY
        beq done
        cmp #TOKEN_AND+1
        bcs symbol
        cmp #TOKEN_NOT
        bcs word
        cmp #TOKEN_THEN+1
        bcs symbol
        cmp #TOKEN_GOTO
        bcc symbol
word    pha
        jsr print_space
        pla
        jsr symbol
        jmp print_space

symbol  sub #TOKEN_COMMA
        ldx #<operator_names
        ldy #>operator_names
        bne print_name

variable
        and #$7F
        ldx VNTP
        ldy VNTP+1
        bne print_name

number  ldx #<-FLOAT_SIZE
digits  jsr read_list_byte
        sta FR0+FLOAT_SIZE,x
        inx
        bne digits
        jmp print_number

string  jsr read_list_byte
        sta byte_count
        lda #'"'
character
        jsr print_character
        lda byte_count
        beq quote
        dec byte_count
        jsr read_list_byte
        jmp character
quote   lda #'"'
        jmp print_character
done    rts
.endp

.proc read_list_byte
        ldy list_index
        inc list_index
        lda (line_pointer),y
        rts
.endp

; Prints name A of the table at X (low) and Y (high).
.proc print_name
        stx source
        sty source+1
        tax
        beq next
skip    ldy #0
        jsr skip_name
        dex
        bne skip
next    ldy #0
        lda (source),y
        pha
        and #$7F
        jsr print_character
        inw source
        pla
        bpl next
        rts
.endp
