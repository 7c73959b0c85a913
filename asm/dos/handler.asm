; The entry points that CIO calls, with the channel times 16 in X.
;
; Each starts with `enter_handler` and ends at `succeed` or `leave_handler`. Any routine reports an error by jumping to
; `leave_handler`, which discards the nested return addresses.

FAILURE_POSSIBLE = 1            ; in `failure`: an error now makes the written file incomplete

handler_table
        dta a(open_channel-1, close_channel-1, get_byte-1, put_byte-1, get_status-1, run_special_command-1)

; Loads the state of channel X, and stores A in `data_byte`.
.proc enter_handler
        sta data_byte
        stx iocb
        txa
        :4 lsr @
        add #>[channel_buffers-$100]
        sta buffer+1
        mva #0 buffer
        tsx
        :2 inx
        stx entry_stack
        lda iocb
        cmp loaded_iocb
        bne switch
        rts

switch  lda loaded_iocb
        asl @
        tax
        ldy #0
store   mva channel_state,y+ channel_states,x+
        cpy #CHANNEL_STATE_SIZE
        bne store
        mva iocb loaded_iocb
        asl @
        tax
        ldy #0
load    mva channel_states,x+ channel_state,y+
        cpy #CHANNEL_STATE_SIZE
        bne load
        rts
.endp

succeed ldy #STATUS_OK

; Returns to the handler's caller with the status in Y and `data_byte` in A.
.proc leave_handler
        ldx entry_stack
        txs
        lda failure
        cmp #FAILURE_POSSIBLE
        sne:sty failure
        ldx iocb
        lda data_byte
        cpy #0
        rts
.endp

.proc open_channel
        jsr enter_handler
        jsr start_named_command
        lda ICAX1Z
        cmp #OPEN_READ
        beq read
        cmp #OPEN_READ|OPEN_WRITE
        beq update
        cmp #OPEN_WRITE
        beq write
        cmp #OPEN_WRITE|OPEN_APPEND
        beq append
        and #$FF^OPEN_APPEND
        cmp #OPEN_READ|OPEN_DIRECTORY
        jne reject_request
        jsr open_listing
        lda #OPEN_READ|OPEN_DIRECTORY
        bne opened

read    jsr require_file
        jsr rewind_file
        lda #OPEN_READ
        bne opened
update  jsr require_unlocked_file
        jsr rewind_file
        lda #OPEN_READ|OPEN_WRITE
        bne opened
append  jsr open_for_append
        jmp writing
write   jsr open_for_write
writing lda #OPEN_WRITE
opened  sta mode
        jmp succeed
.endp

.proc close_channel
        jsr enter_handler
        lda mode
        mvx #0 mode
        cmp #OPEN_WRITE
        jeq commit_file
        jsr flush_sector
        jmp succeed
.endp

.proc get_byte
        jsr enter_handler
        lda mode
        and #OPEN_READ
        beq reject_closed
        jsr fill_buffer
        lda ICCOMZ
        cmp #CIO_GET_BYTES
        sne:jsr copy_block
        ldy position
        inc position
        mva (buffer),y data_byte
        jmp succeed
.endp

reject_closed
        ldy #ERROR_NOT_OPEN
        jmp leave_handler

; Does CIO's work for as many bytes of the buffer as it can, leaving one for `get_byte` to return.
.proc copy_block
        lda byte_count
        clc
        sbc position
        ldx ICBLHZ
        bne copy
        ldx ICBLLZ
        beq done
        cmp ICBLLZ
        bcc copy
        dex
        txa
copy    sta size
        tay
        beq done
        mva position buffer
        add size
        sta position
next    dey
        mva (buffer),y (ICBALZ),y
        tya
        bne next
        sta buffer
        lda ICBALZ
        add size
        sta ICBALZ
        scc:inc ICBAHZ
        lda ICBLLZ
        sub size
        sta ICBLLZ
        scs:dec ICBLHZ
done    rts
size    dta 0
.endp

; BASIC calls this without CIO, so it must not use the IOCB's copy in page zero.
.proc put_byte
        jsr enter_handler
        ldy failure
        jmi leave_handler
        lda mode
        cmp #OPEN_WRITE
        beq extend
        ldy #ERROR_READ_ONLY
        cmp #OPEN_READ|OPEN_WRITE
        jne leave_handler
        jsr fill_buffer
        mva #1 is_dirty
        bne store

extend  lda position
        cmp capacity
        bne store
        mva #FAILURE_POSSIBLE failure
        jsr extend_chain
        mva #0 failure
store   ldy position
        inc position
        mva data_byte (buffer),y
        jmp succeed
.endp

.proc get_status
        jsr enter_handler
        lda mode
        bne done
        jsr start_named_command
        jsr require_unlocked_file
done    jmp succeed
.endp

.proc run_special_command
        jsr enter_handler
        lda mode
        beq named
        lda ICCOMZ
        cmp #CIO_NOTE
        jeq note_position
        cmp #CIO_POINT
        jeq point_to_position
        bne reject_request

named   jsr start_named_command
        lda ICCOMZ
        cmp #CIO_RENAME
        jeq rename_file
        cmp #CIO_DELETE
        jeq delete_files
        ldx #FLAG_LOCKED
        cmp #CIO_LOCK
        jeq set_locks
        ldx #0
        cmp #CIO_UNLOCK
        jeq set_locks
.endp

reject_request
        ldy #ERROR_BAD_REQUEST
        jmp leave_handler

; Resets the channel, selects the drive and its density, and parses the file name into `pattern`.
.proc start_named_command
        lda #0
        ldx #CHANNEL_STATE_SIZE-1
clear   sta channel_state,x-
        bpl clear
        ldy #ERROR_TOO_MANY_FILES
        lda iocb
        jeq leave_handler       ; channel 0 is the editor's, and has no buffer
        mva ICDNOZ unit
        lda #<DVSTAT
        ldy #>DVSTAT
        ldx #SIO_STATUS
        jsr call_drive
        jmi leave_handler
        ldx #128-LINK_SIZE
        lda DVSTAT
        and #DRIVE_DOUBLE_DENSITY
        seq:ldx #256-LINK_SIZE
        stx capacity

        ldy #1
        lda (ICBALZ),y
        cmp #':'
        seq:iny
        lda (ICBALZ),y
        cmp #':'
        jne reject_name
        jmp parse_name
.endp
