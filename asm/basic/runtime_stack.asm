; The runtime stack: FOR, NEXT, RETURN and POP.
;
; A frame ends with a variable token (0 for GOSUB), a line number and the offset of the statement to resume at. A FOR
; frame has the limit and the step before those. Line numbers keep the frames valid when the program is edited.
; frame_pointer is FRAME_END bytes before the end of the top frame, so that the limit has the offset of a variable's
; value.

GOSUB_FRAME_SIZE = 4
FRAME_LIMIT      = VALUE_OFFSET
FRAME_STEP       = FRAME_LIMIT+FLOAT_SIZE
FRAME_VARIABLE   = FRAME_STEP+FLOAT_SIZE
FRAME_END        = FRAME_VARIABLE+GOSUB_FRAME_SIZE
FOR_FRAME_SIZE   = FRAME_END-FRAME_LIMIT

loop_variable    = target_has_end

; Raises error 2 unless a frame fits below the screen.
.proc check_frame_fits
        ldx TOPSTK+1
        inx
        cpx MEMTOP+1
        bcs near_screen
        rts
near_screen
        lda TOPSTK
        adc #FOR_FRAME_SIZE-1
        tay
        lda TOPSTK+1
        adc #0
        jmp check_free_memory
.endp

push_gosub_frame
        jsr check_frame_fits
        lda #0
        tay
; Completes a frame of which Y bytes have been written above the stack. A is its variable token.
.proc push_frame
        sta (TOPSTK),y
        ldx #0
        lda (STMCUR,x)
        iny
        sta (TOPSTK),y
        sty scratch
        ldy #1
        lda (STMCUR),y
        ldy scratch
        iny
        sta (TOPSTK),y
        iny
        mva next_statement (TOPSTK),y
        tya
        sec
        adc:sta TOPSTK
        sta APPMHI
        scc
        inc TOPSTK+1
        mva TOPSTK+1 APPMHI+1
        rts
.endp

; Sets frame_pointer. Returns the top frame's variable token in A with the carry clear, or sets the carry if there is
; no frame.
.proc peek_frame
        lda TOPSTK
        ldx TOPSTK+1
        cmp RUNSTK
        bne present
        cpx RUNSTK+1
        beq done
present sub #FRAME_END
        sta frame_pointer
        scs
        dex
        stx frame_pointer+1
        ldy #FRAME_VARIABLE
        lda (frame_pointer),y
        clc
done    rts
.endp

.proc execute_pop
        jsr peek_frame
        bcs peek_frame.done
.endp

; Removes the frame that peek_frame has just returned, whose flags tell its kind.
.proc pop_frame
        beq gosub
loop    lda #FRAME_LIMIT
        skip_word
gosub   lda #FRAME_VARIABLE
        add frame_pointer
        sta TOPSTK
        lda frame_pointer+1
        adc #0
        sta TOPSTK+1
        rts
.endp

; Pops frames until the top one is the loop of loop_variable. Sets the carry at a GOSUB frame or an empty stack.
.proc find_loop
        jsr peek_frame
        bcs done
        beq missing
        eor loop_variable
        beq done
        jsr pop_frame.loop
        jmp find_loop
missing sec
done    rts
.endp

.proc execute_for
        iny
        mva (STMCUR),y loop_variable
        dey
        jsr execute_let
        mwa TOPSTK source       ; a loop of the same variable ends, and so do those inside it
        jsr find_loop
        bcs new
        jsr pop_frame.loop
        jmp limit
new     mwa source TOPSTK
        jsr check_frame_fits

limit   mwa TOPSTK target_variable
        jsr evaluate
        ldy #0
        jsr store_fr0.at_offset
        cpx #TOKEN_STEP
        beq step
        jsr return_true
        bcc push
step    jsr evaluate
push    ldy #FLOAT_SIZE
        jsr store_fr0.at_offset
        iny
        lda loop_variable
        jmp push_frame
.endp

.proc execute_return
        jsr peek_frame
        jcs raise_return_without_gosub
        beq found
        jsr pop_frame.loop
        jmp execute_return
found   jsr pop_frame.gosub
.endp

; Continues at the statement that the frame at frame_pointer records.
.proc resume_frame
        ldy #FRAME_END-1
        mva (frame_pointer),y next_statement
        dey
        mva (frame_pointer),y line_number+1
        dey
        mva (frame_pointer),y line_number
        ldx #ERROR_LINE_DELETED
        jmp select_line_number
.endp

; With a step from 1 to 99 and a variable of at least 1, NEXT adds and compares in place.
.proc execute_next
        iny
        mva (STMCUR),y loop_variable
        jsr locate_variable
        lda TOPSTK              ; as find_loop, for the usual case of the top frame
        cmp RUNSTK
        beq search
        sub #FRAME_END
        sta frame_pointer
        lda TOPSTK+1
        sbc #0
        sta frame_pointer+1
        ldy #FRAME_VARIABLE
        lda (frame_pointer),y
        cmp loop_variable
        beq found
search  jsr find_loop
        jcs raise_next_without_for

found   ldy #FRAME_STEP+FLOAT_SIZE-1
        lda (frame_pointer),y
        .rept 3
        dey
        ora (frame_pointer),y
        .endr
        bne general
        dey
        lda (frame_pointer),y
        tax
        dey
        lda (frame_pointer),y
        cmp #EXPONENT_BIAS
        bne general
        ldy #VALUE_OFFSET
        lda (variable_pointer),y
        sbc #EXPONENT_BIAS
        cmp #FLOAT_SIZE-1
        bcs general
        adc #VALUE_OFFSET+1
        sta scratch             ; the offset of the units
        iny
        txa
        sed
        adc (variable_pointer),y
        bcs general             ; the exponent might change
        ldy scratch
        txa
add     adc (variable_pointer),y
        sta (variable_pointer),y
        dey
        lda #0
        bcs add
        cld

        ldy #FRAME_LIMIT
        lda (frame_pointer),y
        bmi finished
compare cmp (variable_pointer),y
        bne compared
        iny
        lda (frame_pointer),y
        cpy #FRAME_STEP
        bne compare
compared
        jcs resume_frame
finished
        jmp pop_frame.loop

general cld
        jsr load_fr0
        mwa variable_pointer target_variable
        mwa frame_pointer variable_pointer
        ldy #FRAME_STEP
        jsr load_fr1.at_offset
        jsr FADD
        jcs raise_float_overflow
        jsr store_fr0
        jsr load_fr1
        jsr compare_numbers
        beq repeat
        ror @
        ldy #FRAME_STEP
        eor (frame_pointer),y
        bmi finished
repeat  jmp resume_frame
.endp
