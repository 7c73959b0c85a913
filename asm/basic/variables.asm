; Variables and arrays: LET, DIM and CLR.

; Points variable_pointer at the entry of the variable whose token or index is A.
.proc locate_variable
        ldx VVTP+1
        :2 asl @
        bcc low_half
        :2 inx
low_half
        asl @
        bcc offset
        inx
        clc
offset  adc VVTP
        sta variable_pointer
        scc
        inx
        stx variable_pointer+1
        rts
.endp

; Locates the variable after token_index, and leaves token_index after it. Returns its type in A and the flags.
.proc locate_next_variable
        ldy token_index
        iny
        lda (STMCUR),y
        iny
        sty token_index
        jsr locate_variable
        ldy #0
        lda (variable_pointer),y
        rts
.endp

.proc execute_let
        iny
        lda (STMCUR),y
        iny
        sty token_index
        cmp #FIRST_FAR_VARIABLE
        bcs far
        :3 asl @
        tay
        lda (VVTP),y
        bne other
        sty target_start
        jsr evaluate
        ldy target_start
        iny
        .rept FLOAT_SIZE
        iny
        mva FR0+# (VVTP),y
        .endr
        rts

other   tya
        :3 lsr @
far     jsr locate_variable
        ldy #0
        lda (variable_pointer),y
        beq number
        jmi assign_string
        jsr locate_element
number  mwa variable_pointer target_variable
        jsr evaluate
.endp

; Stores FR0 at target_variable.
.proc store_fr0
        ldy #VALUE_OFFSET
at_offset
        mva FR0 (target_variable),y
        .rept FLOAT_SIZE-1
        iny
        mva FR0+1+# (target_variable),y
        .endr
        rts
.endp

; Assigns the byte A to the next variable in the statement.
assign_byte
        ldx #0
; Assigns the integer in A (low) and X (high) to the next variable in the statement.
.proc assign_integer
        jsr return_integer
        jsr locate_next_variable
.endp

.proc assign_fr0
        mwa variable_pointer target_variable
        jmp store_fr0
.endp

; Evaluates the subscripts in parentheses at token_index into subscript1 and subscript2, which is 0 if it is absent.
; Sets has_subscript2, and preserves variable_pointer.
.proc evaluate_subscripts
        lda variable_pointer
        pha
        lda variable_pointer+1
        pha
        tsx
        cpx #MIN_STACK_POINTER
        bcc overflow
        jsr evaluate
        cpx #TOKEN_INNER_COMMA
        beq two
        jsr FPI
        bcs invalid
        mwa FR0 subscript1
        bmi too_large
        lda #0
        tax
        tay
        beq store

overflow
        jmp raise_stack_overflow
invalid jmp raise_bad_value
too_large
        jmp raise_number_too_large

two     jsr convert_to_index
        pha
        txa
        pha
        jsr evaluate_index
        tay
        pla
        sta subscript1+1
        pla
        sta subscript1
        tya
        ldy #$80
store   sta subscript2
        stx subscript2+1
        sty has_subscript2
        inc token_index
        pla
        sta variable_pointer+1
        pla
        sta variable_pointer
        rts
.endp

; Evaluates the subscripts of the array at variable_pointer, and points variable_pointer at the element.
; A is the array's type.
.proc locate_element
        lsr @
        bcc invalid
        jsr evaluate_subscripts
        ldy #SIZE1_OFFSET
        lda subscript1
        cmp (variable_pointer),y
        iny
        lda subscript1+1
        sbc (variable_pointer),y
        bcs invalid
        iny
        lda (variable_pointer),y
        sta factor
        clc
        sbc subscript2
        iny
        lda (variable_pointer),y
        sta factor+1
        sbc subscript2+1
        bcc invalid
        lda factor
        lsr @
        ora factor+1
        beq index               ; one column
        jsr multiply_subscripts
        mwa subscript2 subscript1

index   lda subscript1          ; times FLOAT_SIZE; DIM has ruled out a carry
        ldx subscript1+1
        asl @
        rol subscript1+1
        adc subscript1
        tay
        txa
        adc subscript1+1
        sta subscript1+1
        tya
        asl @
        rol subscript1+1
        adc STARP
        tax
        lda subscript1+1
        adc STARP+1
        sta subscript1+1
        txa
        ldy #VALUE_OFFSET
        adc (variable_pointer),y
        tax
        iny
        lda subscript1+1
        adc (variable_pointer),y
        tay
        txa
        sub #VALUE_OFFSET
        sta variable_pointer
        scs
        dey
        sty variable_pointer+1
        rts
invalid jmp raise_bad_dimension
.endp

; Adds subscript1 times `factor` to subscript2, and raises error 9 on overflow.
.proc multiply_subscripts
        lsr factor+1
        ror factor
        bcc next
        adw subscript2 subscript1
        bcs locate_element.invalid
next    lda factor
        ora factor+1
        beq done
        asl subscript1
        rol subscript1+1
        bcc multiply_subscripts
        bcs locate_element.invalid
done    rts
.endp

; The entry's three words are prepared in FR0, and stored once the memory has been allocated.
.proc execute_dim
        jsr locate_next_variable
        lsr @
        bcs locate_element.invalid
        pha
        jsr evaluate_subscripts
        jsr ZFR0
        pla
        asl @
        bpl array
        lda subscript1
        ora subscript1+1
        beq locate_element.invalid
        mwa subscript1 FR0+4
        mwa subscript1 subscript2
        jmp allocate

array   inw subscript1
        inw subscript2
        mwa subscript1 FR0+2
        mwa subscript2 FR0+4
        jsr multiply_sizes
        mwa #FLOAT_SIZE subscript1
        jsr multiply_sizes

allocate
        sbw RUNSTK STARP FR0
        lda subscript2
        ldy subscript2+1
        jmi raise_bad_dimension
        ldx #RUNSTK
        jsr resize_at_pointer
        jsr assign_fr0
        ldy #0
        lda (variable_pointer),y
        ora #TYPE_DIMENSIONED
        sta (variable_pointer),y
        jsr has_operand
        jcs execute_dim
        rts

; subscript2 = subscript1 times subscript2.
multiply_sizes
        mwa subscript2 factor
        mwa #0 subscript2
        jmp multiply_subscripts
.endp

.proc execute_clr
        mwa VVTP variable_pointer
variable
        cpw variable_pointer STMTAB
        bcs cleared
        jsr clear_value
        dey
        lda (variable_pointer),y
        and #TYPE_ARRAY|TYPE_STRING
        sta (variable_pointer),y
        adw variable_pointer #VARIABLE_SIZE
        jmp variable
cleared lda STARP
        ldx STARP+1
        sta RUNSTK
        stx RUNSTK+1
        sta TOPSTK
        stx TOPSTK+1
        sta APPMHI
        stx APPMHI+1
        jmp rewind_data
.endp

; Clears the value of the entry at variable_pointer. Returns 1 in Y.
.proc clear_value
        lda #0
        ldy #VARIABLE_SIZE-1
next    sta (variable_pointer),y
        dey
        cpy #VALUE_OFFSET-1
        bne next
        rts
.endp
