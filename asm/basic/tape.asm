; CSAVE and CLOAD.

SHORT_TAPE_GAPS = $80

; Opens the tape on channel 7 in the mode A.
.proc open_tape
        pha
        jsr close_file_channel
        pla
        ldx #SHORT_TAPE_GAPS
        ldy #<tape_name
        jmp open_device_with_option
.endp

.proc execute_csave
        lda #OPEN_WRITE
        jsr open_tape
        jmp save_program
.endp

.proc execute_cload
        lda #OPEN_READ
        jsr open_tape
        jsr load_program
        jmp stop_program
.endp

; A title program on Atari's tapes starts the next file with USR code that calls three routines of Atari BASIC: open,
; load and run. The first is at this address, with the mode in A, and here it does the work of all three.
        org $BBB6
.proc run_next_tape_file
        ldx #$FF
        txs
        jsr open_tape
        jsr load_program
        jsr install_dispatcher
        jsr execute_run.start
        jmp run_statements
.endp
