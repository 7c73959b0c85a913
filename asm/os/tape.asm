; C:, the tape, at a fixed 600 baud.
;
; A record is two bytes of $55, a byte for its kind, 128 bytes of data and SIO's checksum.

TAPE_DIVISOR   = $05CC
TAPE_DATA      = CASBUF+3
TAPE_KIND      = CASBUF+2
RECORD_SIZE    = 128
RECORD_FULL    = $FC
RECORD_PARTIAL = $FA            ; its last byte is its length
RECORD_END     = $FE
SHORT_GAPS     = $80            ; in ICAX2 and FTYPE: the motor keeps running between records
TAPE_TIMEOUT   = 35

LEADER_READ_FRAMES  = 500
LEADER_WRITE_FRAMES = 1100

.proc init_tape
        mwa #TAPE_DIVISOR CBAUDL
        rts
.endp

.proc tape_open
        mva ICAX2Z FTYPE
        lda ICAX1Z
        and #OPEN_READ|OPEN_WRITE
        cmp #OPEN_READ
        beq open_tape_for_reading
        cmp #OPEN_WRITE
        beq write
        ldy #ERROR_BAD_COMMAND
        rts

write   mva #$80 WMODE
        lda #2
        jsr prompt_for_tape
        bmi done
        jsr start_tape_port
        jsr prepare_to_send     ; the leader is the port's idle tone
        ldx #>LEADER_WRITE_FRAMES
        ldy #<LEADER_WRITE_FRAMES
        jmp run_tape
done    rts
.endp

; CSOPIV
.proc open_tape_for_reading
        mva #0 WMODE
        lda #1
        jsr prompt_for_tape
        bmi done
        ldx #>LEADER_READ_FRAMES
        ldy #<LEADER_READ_FRAMES
        jmp run_tape
done    rts
.endp

; Beeps A times, for Play or for Play and Record, and waits for a key. Returns a status in Y.
.proc prompt_for_tape
        sta FREQ
        lda #0
        sta FEOF
        sta BPTR
        sta BLIM
beep    jsr bell
        :4 jsr wait_for_vcount  ; X is 0, the longest
        dec FREQ
        bne beep
        jmp keyboard_get
.endp

; Runs the motor for X (high) and Y (low) frames, and leaves it on. Returns a status in Y.
.proc run_tape
        mva #PIA_LINE_LOW PACTL
        jsr start_timeout
wait    jsr check_break
        bmi stop_motor
        lda TIMFLG
        bne wait
        rts
.endp

; Preserves Y, and sets N from it.
.proc stop_motor
        mva #PIA_LINE_HIGH PACTL
        tya
        rts
.endp

.proc tape_get
        ldx BPTR
        cpx BLIM
        bcc take
        jsr read_tape_record
        bpl tape_get
        rts
take    lda TAPE_DATA,x
        inc BPTR
        jmp succeed
.endp

; RBLOKV: returns a status in Y.
.proc read_tape_record
        lda FEOF
        bne at_end
        lda #SIO_READ
        ldx #SIO_RECEIVE
        jsr run_tape_command
        bmi done
        mva #0 BPTR
        ldx #RECORD_SIZE
        lda TAPE_KIND
        cmp #RECORD_PARTIAL
        bne length
        ldx TAPE_DATA+RECORD_SIZE-1
length  stx BLIM
        cmp #RECORD_END
        beq last
        jmp succeed
last    dec FEOF
        stx BPTR
at_end  ldy #ERROR_END_OF_FILE
done    rts
.endp

.proc tape_put
        ldx BPTR
        sta TAPE_DATA,x
        inc BPTR
        lda #RECORD_FULL
        cpx #RECORD_SIZE-1
        beq write_tape_record
        jmp succeed
.endp

.proc tape_close
        ldy #STATUS_OK
        bit WMODE
        bpl stop
        lda BPTR
        beq finish
        sta TAPE_DATA+RECORD_SIZE-1
        lda #RECORD_PARTIAL
        jsr write_tape_record
        bmi stop
finish  lda #0
        ldx #RECORD_SIZE-1
clear   sta TAPE_DATA,x
        dex
        bpl clear
        lda #RECORD_END
        jsr write_tape_record
stop    jmp stop_motor
.endp

; A is the record's kind.
.proc write_tape_record
        sta TAPE_KIND
        lda #$55
        sta CASBUF
        sta CASBUF+1
        mva #0 BPTR
        lda #SIO_WRITE
        ldx #SIO_SEND
.endp

.proc run_tape_command
        sta DCOMND
        stx DSTATS
        mva #SIO_TAPE DDEVIC
        mva #0 DUNIT
        mwa #CASBUF DBUFLO
        mwa #RECORD_SIZE+3 DBYTLO
        mva #TAPE_TIMEOUT DTIMLO
        mva FTYPE DAUX2
        jmp SIOV
.endp

.proc start_tape_port
        mva #1 CASFLG
        mva CBAUDL AUDF3
        mva CBAUDH AUDF4
        rts
.endp

; The SIO transfer. A tape has no command frames or responses, only the gap and the record.
.proc transfer_tape_record
        jsr start_tape_port
        bit DSTATS
        bmi write

        ldx #0
        jsr gap
        bmi done
        jsr prepare_to_receive
        jsr get_command_timeout
        jsr start_timeout
        jsr receive_data
        jmp done

write   jsr prepare_to_send
        ldx #2
        jsr gap
        bmi done
        jsr use_callers_buffer
        jsr send_frame
        ldy #STATUS_OK

done    sty STATUS
        bit DAUX2
        bmi running
        jmp stop_motor
running rts

gap     bit DAUX2
        bpl long
        inx
long    ldy gap_frames,x
        ldx #0
        jsr run_tape
        cpy #0
        rts

gap_frames                      ; long and short, before reading and before writing
        .byte 100, 8, 170, 15
.endp
