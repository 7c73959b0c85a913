; SAVE, LOAD and ENTER. A saved program is the pointers from LOMEM to STARP, each less LOMEM, and then the memory from
; VNTP to STARP.

HEADER_SIZE     = STARP+2-LOMEM
header          = LBUFF

.proc execute_enter
        jsr load_operand
        lda #OPEN_READ
        jsr open_named_file
        mva #FILE_IOCB ENTDTD
        jmp read_command
.endp

execute_save
        jsr load_operand
        lda #OPEN_WRITE
        jsr open_named_file
.proc save_program
        ldx #HEADER_SIZE-2
pointer sbw LOMEM,x LOMEM header,x
        :2 dex
        bpl pointer
        lda #CIO_PUT_BYTES
        jsr transfer_header
.endp

; Repeats the channel's last command for the memory from VNTP to STARP, and closes the channel.
.proc transfer_tables
        mwa VNTP ICBAL+FILE_IOCB
        sbw STARP VNTP ICBLL+FILE_IOCB
        lda ICCOM+FILE_IOCB
        jsr run_command
        jsr close_file_channel
        jmp check_status
.endp

; Runs the command A on the header.
.proc transfer_header
        mwx #header ICBAL+FILE_IOCB
        mwx #HEADER_SIZE ICBLL+FILE_IOCB
        jmp run_command
.endp

.proc execute_load
        jsr load_named_program
        jmp stop_program
.endp

load_named_program
        jsr load_operand
        lda #OPEN_READ
        jsr open_named_file
.proc load_program
        lda #CIO_GET_BYTES
        jsr transfer_header
        lda header
        ora header+1
        beq valid
        jsr close_file_channel
        jmp raise_bad_program_file
valid   lda header+HEADER_SIZE-2
        add MEMLO
        tay
        lda header+HEADER_SIZE-1
        adc MEMLO+1
        bcs too_long
        cpy MEMTOP
        sbc MEMTOP+1
        bcs too_long

        inc LOADFLG
        ldx #HEADER_SIZE-2
pointer adw header,x MEMLO LOMEM,x
        :2 dex
        bpl pointer
        jsr locate_direct_line
        jsr transfer_tables
        dec LOADFLG
        jmp reset_run_state

too_long
        jsr close_file_channel
        jmp raise_program_too_long
.endp
