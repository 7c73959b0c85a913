; Calling CIO, and the statements that map to its commands. The routines work on the channel at iocb_offset.

CIO_POINT = $25
CIO_NOTE  = $26

; Evaluates "#" and a channel number into iocb_offset, which it returns in A and X. Only the low four bits count, so
; #16 is channel 0.
.proc evaluate_channel
        inc token_index
        jsr evaluate_integer
        :4 asl @
        sta iocb_offset
        tax
        bmi invalid
        rts
invalid jmp raise_bad_channel
.endp

; As evaluate_channel, but #0 is an error.
.proc evaluate_user_channel
        jsr evaluate_channel
        lda FR0
        beq evaluate_channel.invalid
        rts
.endp

; As evaluate_channel if "#" is next. Otherwise selects channel 0, and clears FR0's first byte.
.proc evaluate_optional_channel
        iny
        lda (STMCUR),y
        cmp #TOKEN_HASH
        beq evaluate_channel
        lda #0
        sta FR0
        sta iocb_offset
        rts
.endp

execute_xio
        jsr evaluate_integer
        skip_word
.proc execute_open
        lda #CIO_OPEN
        pha
        jsr evaluate_user_channel
        jsr evaluate_integer
        pha
        jsr evaluate_integer
        pha
        jsr load_operand
        ldx iocb_offset
        pla
        sta ICAX2,x
        pla
        sta ICAX1,x
        pla
.endp

; Runs the command A with the string in FR0 as the file name.
.proc run_named_command
        pha
        jsr terminate_string
        ldx iocb_offset
        mwa INBUFF ICBAL,x
        jsr set_record_length
        pla
        jsr call_cio
        jsr restore_string_end
        jmp check_status
.endp

; Opens channel 7 in the mode A, with the string in FR0 as the file name.
.proc open_named_file
        pha
        jsr close_file_channel
        pla
        sta ICAX1,x
        mva #0 ICAX2,x
        lda #CIO_OPEN
        bne run_named_command
.endp

; Opens the channel in the mode A. Y is the low byte of the address of one of the device_names.
open_device
        ldx #0
; X is the second auxiliary byte.
.proc open_device_with_option
        stx scratch
        ldx iocb_offset
        sta ICAX1,x
        mva scratch ICAX2,x
        tya
        sta ICBAL,x
        mva #>device_names ICBAH,x
        lda #CIO_OPEN
.endp

; Runs the command A, and raises its error.
run_command
        jsr call_cio
; Raises the error in Y, if any, after closing channel 7 if that is in use.
.proc check_status
        tya
        bmi failed
        rts
failed  pha
        lda iocb_offset
        cmp #FILE_IOCB
        sne
        jsr close_file_channel
        pla
        cmp #ERROR_BREAK
        jeq handle_break
        jmp raise_error
.endp

.proc execute_close
        jsr evaluate_user_channel
        lda #CIO_CLOSE
        bne run_command
.endp

; Closes channel 7, which ends any ENTER, and makes it the channel in use.
close_file_channel
        mva #0 ENTDTD
        lda #FILE_IOCB
close_channel_at
        sta iocb_offset
close_channel
        lda #CIO_CLOSE
; Runs the command A. Returns its status in Y and the flags, and iocb_offset in X.
.proc call_cio
        ldx iocb_offset
        sta ICCOM,x
        jmp CIOV
.endp

; Silences the sound, and closes channels 1 to 7.
.proc close_all_channels
        lda #0
        ldx #7
silence sta AUDF1,x
        dex
        bpl silence
        jsr close_file_channel
next    lda iocb_offset
        sub #$10
        beq done
        jsr close_channel_at
        jmp next
done    rts
.endp

.proc execute_status
        jsr evaluate_user_channel
        lda #CIO_STATUS
        jsr call_cio
        tya
        jmp assign_byte
.endp

.proc execute_note
        jsr evaluate_user_channel
        lda #CIO_NOTE
        jsr run_command
        lda ICAX5,x
        pha
        lda ICAX3,x
        ldy ICAX4,x
        sty scratch
        ldx scratch
        jsr assign_integer
        pla
        jmp assign_byte
.endp

.proc execute_point
        jsr evaluate_user_channel
        jsr evaluate_integer
        ldx iocb_offset
        mwa FR0 ICAX3,x
        jsr evaluate_integer
        ldx iocb_offset
        sta ICAX5,x
        lda #CIO_POINT
        jmp run_command
.endp

execute_get
        jsr evaluate_user_channel
; Reads a byte into the next variable.
.proc get_into_variable
        ldx iocb_offset
        lda #0
        sta ICBLL,x
        sta ICBLH,x
        lda #CIO_GET_BYTES
        jsr call_cio
        pha
        jsr check_status
        pla
        jmp assign_byte
.endp

; Reads a line into LBUFF, which INBUFF and CIX then select. Returns the status in Y and the flags.
.proc read_record
        jsr use_line_buffer
        ldx iocb_offset
        mwa #LBUFF ICBAL,x
        jsr set_record_length
        lda #CIO_GET_RECORD
        jmp call_cio
.endp

.proc set_record_length
        mwa #255 ICBLL,x
        rts
.endp

execute_put
        jsr evaluate_user_channel
        jsr evaluate_integer
        jmp print_character

print_space
        lda #' '
        skip_word
print_eol
        lda #ATASCII_EOL
; Writes A through the channel's put-byte vector, which is faster than CIO.
.proc print_character
        jsr call
        dec tab_countdown
        bne status
        mva PTABW tab_countdown
status  jmp check_status

call    tay
        ldx iocb_offset
        mwa ICAX1,x ICAX1Z
        lda ICPTH,x
        pha
        lda ICPTL,x
        pha
        tya
        ldy #ERROR_UNSUPPORTED
        rts
.endp

device_names
editor_name
        dta c'E:', ATASCII_EOL
screen_name
        dta c'S:', ATASCII_EOL
printer_name
        dta c'P:', ATASCII_EOL
tape_name
        dta c'C:', ATASCII_EOL
        ert >device_names <> >tape_name
