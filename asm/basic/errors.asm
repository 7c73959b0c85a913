; Errors, TRAP and STOP. Each raise_ label loads its error number and skips the others.

ERROR_LINE_NOT_FOUND = 12
ERROR_LINE_DELETED   = 15

.macro load_error_number number
        lda #:number
        skip_word
.endm

raise_out_of_memory         load_error_number 2
raise_bad_value             load_error_number 3
raise_too_many_variables    load_error_number 4
raise_bad_substring         load_error_number 5
raise_out_of_data           load_error_number 6
raise_number_too_large      load_error_number 7
raise_bad_input             load_error_number 8
raise_bad_dimension         load_error_number 9
raise_stack_overflow        load_error_number 10
raise_float_overflow        load_error_number 11
raise_next_without_for      load_error_number 13
raise_line_too_long         load_error_number 14
raise_return_without_gosub  load_error_number 16
raise_bad_statement         load_error_number 17
raise_bad_number_text       load_error_number 18
raise_program_too_long      load_error_number 19
raise_bad_channel           load_error_number 20
raise_bad_program_file      lda #21

; Continues at the TRAP line, or else reports error A and returns to the prompt.
.proc raise_error
        sta ERRSAV
        ldx #$FF
        txs
        inx
        stx DSPFLG
        jsr record_stop_line
        lda TRAPLN+1
        bmi report
        ldx LOADFLG
        bne report
        sta line_number+1
        mva TRAPLN line_number
        mva #DIRECT_LINE_HIGH TRAPLN+1
        jsr clear_line_cache    ; the tokenizer may have overwritten it
        jsr go_to_line
        jmp run_statements

report  ldx #messages.error-messages
        jsr print_message
        lda ERRSAV
        ldx #0
        jsr print_integer
.endp

.proc print_stop_line
        jsr record_stop_line
        bmi direct
        ldx #messages.at_line-messages
        jsr print_message
        lda STOPLN
        ldx STOPLN+1
        jsr print_integer
direct  jsr print_eol
        lda ENTDTD
        seq
        jsr close_file_channel
        jmp read_command
.endp

.proc handle_break
        mva #$80 BRKKEY
        asl @
        sta DSPFLG
.endp

.proc execute_stop
        ldx #messages.stopped-messages
        jsr print_message
        jmp print_stop_line
.endp

; Sets STOPLN to the current line. In the direct line, leaves it and returns with N set.
.proc record_stop_line
        ldy #1
        lda (STMCUR),y
        bmi done
        sta STOPLN+1
        dey
        mva (STMCUR),y STOPLN
        tya
done    rts
.endp

.proc execute_trap
        jsr evaluate_integer
        sta TRAPLN
        stx TRAPLN+1
        rts
.endp

; Prints the message at offset X on the screen, which becomes the channel in use.
.proc print_message
        mva #0 iocb_offset
next    txa
        pha
        lda messages,x
        jsr print_character
        pla
        tax
        inx
        lda messages,x
        bne next
        rts
.endp

.local messages
ready   dta ATASCII_EOL, c'READY', ATASCII_EOL, 0
error   dta ATASCII_EOL, c'ERROR-   ', 0
stopped dta ATASCII_EOL, c'STOPPED', 0
at_line dta c' AT LINE ', 0
.endl
