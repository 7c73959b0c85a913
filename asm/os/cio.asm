; CIO: executes the command in an IOCB by calling the device's handler for each byte.
;
; The IOCB's first twelve bytes are copied to page zero for the duration of the call. A DOS may advance ICBALZ
; and ICBLLZ itself, to transfer whole sectors at once.

CHANNEL_CLOSED = $FF
IOCB_SIZE      = 16
IOCB_COPIED    = 12

HANDLER_OPEN    = 0             ; offsets in a handler's table
HANDLER_CLOSE   = 2
HANDLER_GET     = 4
HANDLER_PUT     = 6
HANDLER_STATUS  = 8
HANDLER_SPECIAL = 10
HANDLER_INIT    = 12

.proc init_cio
        ldx #7*IOCB_SIZE
channel mva #CHANNEL_CLOSED ICHID,x
        mva #<[not_open-1] ICPTL,x
        mva #>[not_open-1] ICPTH,x
        txa
        sec
        sbc #IOCB_SIZE
        tax
        bpl channel
        rts
.endp

not_open
        ldy #ERROR_NOT_OPEN
        rts

; CIOV: X is the channel times 16. Returns the status in Y, with N set for an error, and the last byte in A.
.proc cio
        sta CIOCHR
        stx ICIDNO
        txa
        and #$8F
        beq valid
        lda CIOCHR
        ldy #ERROR_BAD_CHANNEL
        rts

valid   ldy #0
fetch   lda ICHID,x
        sta ICHIDZ,y
        inx
        iny
        cpy #IOCB_COPIED
        bne fetch

        jsr run_command
        sty ICSTAZ

        ldx ICIDNO
        mva ICBAL,x ICBALZ      ; preserve the caller's buffer address
        mva ICBAH,x ICBAHZ
        ldy #0
store   lda ICHIDZ,y
        sta ICHID,x
        inx
        iny
        cpy #IOCB_COPIED
        bne store

        ldx ICIDNO
        lda CIOCHR
        ldy ICSTAZ
        cpy #0
        rts
.endp

; Dispatches the command. It and the command routines return a status in Y.
.proc run_command
        lda ICCOMZ
        sta ICCOMT
        ldy #ERROR_BAD_COMMAND
        cmp #CIO_OPEN
        bcc done
        beq open_channel
        cmp #CIO_CLOSE
        beq close_channel
        bcs run_special_command
        jmp transfer_bytes
done    rts
.endp

; As on an XL, a channel must be closed even if its handler failed to open it.
.proc open_channel
        ldy #ERROR_IN_USE
        lda ICHIDZ
        cmp #CHANNEL_CLOSED
        bne done
        jsr find_device
        bmi done
        ldy #HANDLER_PUT
        jsr find_routine
        sta ICPTHZ
        stx ICPTLZ
        ldy #HANDLER_OPEN
        jmp call_handler
done    rts
.endp

.proc close_channel
        ldy #STATUS_OK
        bit ICHIDZ
        bmi closed
        ldy #HANDLER_CLOSE
        jsr call_handler
closed  mva #CHANNEL_CLOSED ICHIDZ
        mwa #not_open-1 ICPTLZ
        rts
.endp

; Status and the special commands. On a closed channel they go to the device that the buffer names.
.proc run_special_command
        bit ICHIDZ
        bpl ask
        jsr find_device
        bmi done
        jsr ask
        mva #CHANNEL_CLOSED ICHIDZ
done    rts

ask     ldy #HANDLER_STATUS
        lda ICCOMZ
        cmp #CIO_STATUS
        beq call_handler
        ldy #HANDLER_SPECIAL
.endp

; Calls the routine at offset Y of the handler's table, with the byte in A and the channel in X.
.proc call_handler
        jsr find_routine
        pha
        txa
        pha
        lda CIOCHR
        ldx ICIDNO
        ldy #ERROR_UNSUPPORTED  ; the status that a handler returns with a bare RTS
        rts
.endp

; Returns the word at offset Y of the handler's table in A (high) and X (low).
.proc find_routine
        ldx ICHIDZ
        mva HATABS+1,x ICSPRZ
        mva HATABS+2,x ICSPRZ+1
        lda (ICSPRZ),y
        tax
        iny
        lda (ICSPRZ),y
        rts
.endp

; Sets ICHIDZ and ICDNOZ from a name such as "D2:".
.proc find_device
        ldy #0
        lda (ICBALZ),y
        beq no_device
        jsr find_handler
        bmi no_device
        stx ICHIDZ
        iny
        lda (ICBALZ),y
        sec
        sbc #'1'
        cmp #9
        bcc unit
        lda #0
unit    tax
        inx
        stx ICDNOZ
        ldy #STATUS_OK
        rts
.endp

no_device
        ldy #ERROR_NO_DEVICE
        rts

; Commands 4 to 7 read and 8 to 11 write, so a command contains the permission bit that ICAX1 must have.
; Bit 1 is clear in the commands that stop at the end of a line.
.proc transfer_bytes
        ldy #ERROR_NOT_OPEN
        bit ICHIDZ
        bmi done
        lda ICCOMZ
        and #OPEN_WRITE
        bne write

        ldy #ERROR_WRITE_ONLY
        lda ICAX1Z
        and #OPEN_READ
        beq done
        lda ICBLLZ
        ora ICBLHZ
        beq get_byte            ; a length of 0 moves one byte, in A
        jsr get_buffer
        jmp count

write   ldy #ERROR_READ_ONLY
        and ICAX1Z
        beq done
        lda ICBLLZ
        ora ICBLHZ
        beq put_byte
        jsr put_buffer

count   ldx ICIDNO              ; convert the remaining count to the transferred count
        sec
        lda ICBLL,x
        sbc ICBLLZ
        sta ICBLLZ
        lda ICBLH,x
        sbc ICBLHZ
        sta ICBLHZ
done    rts
.endp

.proc get_byte
        ldy #HANDLER_GET
        jsr call_handler
        sta CIOCHR
        cpy #0
        rts
.endp

.proc put_byte
        ldy #HANDLER_PUT
        jsr call_handler
        cpy #0
        rts
.endp

.proc get_buffer
        jsr get_byte
        bmi done
        ldx #0
        sta (ICBALZ,x)
        jsr advance_buffer
        bcs done
        bne get_buffer
        lda ICCOMZ
        and #2
        bne done

discard jsr get_byte            ; the line is longer than the buffer
        bmi done
        cmp #ATASCII_EOL
        bne discard
        dew ICBALZ
        ldx #0
        mva #ATASCII_EOL (ICBALZ,x)
        ldy #ERROR_TRUNCATED
done    rts
.endp

.proc put_buffer
        ldx #0
        mva (ICBALZ,x) CIOCHR
        jsr put_byte
        php
        jsr advance_buffer
        pla
        bmi done
        bcs done
        lda ICBLLZ
        ora ICBLHZ
        bne put_buffer
        lda ICCOMZ
        and #2
        bne done
        mva #ATASCII_EOL CIOCHR ; a record always ends its line
        bne put_byte
done    rts
.endp

; Advances the buffer by one byte. Sets the carry at the end of a record, and Z at the end of the buffer. Preserves Y.
.proc advance_buffer
        inw ICBALZ
        dew ICBLLZ
        lda ICCOMZ
        and #2
        bne more
        lda CIOCHR
        cmp #ATASCII_EOL
        beq left
more    clc
left    lda ICBLLZ
        ora ICBLHZ
        rts
.endp
