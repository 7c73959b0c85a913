; Starting, and the loop that reads lines.

.proc start_basic
        ldx #$FF
        txs
        cld
        lda #>start_basic
        cmp RAMTOP
        bcs visible
        sta RAMTOP              ; a program has enabled the ROM over the screen, which therefore has to move
        sta RAMSIZ
        inx
        stx BASICF
        stx APPMHI+1
        stx iocb_offset
        jsr close_channel
        lda #OPEN_READ|OPEN_WRITE
        ldy #<editor_name
        jsr open_device
        jmp execute_new

visible lda LOMEM+1
        beq execute_new
        lda WARMST
        bne stop_program
.endp

.proc execute_new
        ldx #LOMEM
        ldy MEMLO+1
        lda MEMLO
        sta LOMEM
        sty LOMEM+1
        iny
pointer sta 2,x
        sty 3,x
        :2 inx
        cpx #TOPSTK
        bne pointer
        ldx #VVTP               ; the names' terminator
        lda #1
        jsr grow_at_pointer
        ldx #STARP              ; an empty direct line
        lda #LINE_HEADER_SIZE
        jsr grow_at_pointer
        ldy #3
empty   mva empty_program,y (VNTP),y
        dey
        bpl empty
        mva #10 PTABW
        mva #'?' PROMPT
        mva #0 LOADFLG
        jsr reset_run_state
.endp

.proc stop_program
        jsr close_all_channels
.endp

.proc print_ready
        lda LOADFLG
        bne execute_new
        ldx #messages.ready-messages
        jsr print_message
.endp

; Reads a line from ENTDTD, and stores or executes it.
.proc read_command
        ldx #$FF
        txs
        lda LOADFLG
        bne execute_new
        jsr install_dispatcher
        mva ENTDTD iocb_offset
        jsr read_record
        bpl enter
        cpy #ERROR_END_OF_FILE
        beq end_of_file
        cpy #ERROR_BREAK
        jne check_status
        sty BRKKEY
        lda ENTDTD
        beq read_command
end_of_file
        jsr close_file_channel
        jmp print_ready
enter   jmp enter_line
.endp

; Writes the instruction at call_handler.
.proc install_dispatcher
        mva #{jmp ($FFFF)} call_handler
        mva #>handlers call_handler+2
        rts
.endp

empty_program
        .byte 0, 0, DIRECT_LINE_HIGH, LINE_HEADER_SIZE

.proc execute_bye
        jsr close_all_channels
        jmp BLKBDV
.endp

.proc execute_dos
        jsr close_all_channels
        jmp (DOSVEC)
.endp
