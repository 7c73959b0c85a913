; Strings: literals, substrings, comparison and assignment. A string value is its address and length, never a copy.

.proc load_string_literal
        iny
        mva (STMCUR),y string_length
        tya
        sec
        adc STMCUR
        sta string_address
        lda #0
        sta string_length+1
        adc STMCUR+1
        sta string_address+1
        tya
        sec
        adc string_length
        sta token_index
        bcc mark_string
.endp

; A is the variable's type.
load_string_variable
        ldy #SIZE1_OFFSET
        jsr locate_substring
mark_string
        mva #STRING_MARK FR0
; If a comparison of strings follows, evaluates it with the string in FR0 as its left operand.
.proc compare_if_string
        ldy token_index
        lda (STMCUR),y
        sub #TOKEN_STRING_LESS_EQUAL
        cmp #COMPARISON_COUNT
        bcc compare
        rts

compare adc #TOKEN_LESS_EQUAL
        pha
        .rept 4
        lda string_address+#
        pha
        .endr
        jsr load_operand
        .rept 4
        pla
        sta compare_strings.left_address+3-#
        .endr
        pla
        sta operator
        jsr compare_strings
        jmp return_comparison
.endp

; Sets Z and C as a CMP of the string in FR1 with that in FR0 would.
.proc compare_strings
left_address = FR1+2
left_length  = FR1+4
        ldx #0                  ; X and Y count the characters compared
        ldy #0
next    cpy left_length
        bne right
        cpx left_length+1
        beq lengths
right   cpy string_length
        bne characters
        cpx string_length+1
        beq lengths
characters
        lda (left_address),y
        cmp (string_address),y
        bne done
        iny
        bne next
        inc left_address+1
        inc string_address+1
        inx
        bne next
lengths cpw left_length string_length
done    rts
.endp

; Sets string_address and string_length to the part of the string at variable_pointer that the subscripts at
; token_index select, and subscript1 to its offset. A is the variable's type, and Y the offset in its entry of the
; greatest index: the length or the capacity.
.proc locate_substring
        lsr @
        jcc raise_bad_dimension
        tya
        pha
        ldy token_index
        lda (STMCUR),y
        cmp #TOKEN_OPEN_SUBSTRING
        beq subscripts
        lda #0
        sta subscript1
        sta subscript1+1
        sta has_subscript2
        pla
        tay
        mwa (variable_pointer),y string_length
        jmp address

subscripts
        jsr evaluate_subscripts
        pla
        tay
        bit has_subscript2
        bmi end
        mwa (variable_pointer),y subscript2
        dey
end     lda (variable_pointer),y
        cmp subscript2
        iny
        lda (variable_pointer),y
        sbc subscript2+1
        bcc invalid
        dew subscript1          ; 0 becomes $FFFF, which fails the next test
        sbw subscript2 subscript1 string_length
        bcc invalid
        ora string_length
        beq invalid

address ldy #VALUE_OFFSET
        lda (variable_pointer),y
        add subscript1
        tax
        iny
        lda (variable_pointer),y
        adc subscript1+1
        tay
        txa
        add STARP
        sta string_address
        tya
        adc STARP+1
        sta string_address+1
        rts
invalid jmp raise_bad_substring
.endp

; Makes the string at variable_pointer, whose type is A, the target of store_string.
.proc locate_string_target
        ldy #SIZE2_OFFSET
        jsr locate_substring
        mwa variable_pointer target_variable
        mwa string_address destination
        mwa string_length target_capacity
        mwa subscript1 target_start
        mva has_subscript2 target_has_end
        rts
.endp

assign_string
        jsr locate_string_target
        jsr load_operand
; Copies as much of the string in FR0 as the target holds. The variable then ends there, unless the target has a
; second subscript and the variable was longer.
.proc store_string
        lda string_length
        ldx string_length+1
        cpx target_capacity+1
        bne compared
        cmp target_capacity
compared
        bcc count
        lda target_capacity
        ldx target_capacity+1
count   sta byte_count
        stx byte_count+1
        mwa string_address source
        jsr copy_ascending

        lda target_start
        add byte_count
        sta target_start
        ldy #SIZE1_OFFSET
        tax
        lda target_start+1
        adc byte_count+1
        sta target_start+1
        bit target_has_end
        bpl length
        txa
        cmp (target_variable),y
        iny
        lda target_start+1
        sbc (target_variable),y
        bcc done
        dey
length  mwa target_start (target_variable),y
done    rts
.endp

; Points INBUFF at the string in FR0, and replaces the byte after it with an EOL until restore_string_end.
.proc terminate_string
        mwa string_address INBUFF
        adw string_address string_length source
        ldy #0
        sty CIX
        mva (source),y saved_character
        mva #ATASCII_EOL (source),y
        rts
.endp

; Preserves Y and the carry.
.proc restore_string_end
        ldx #0
        mva saved_character (source,x)
        rts
.endp
