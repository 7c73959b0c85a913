; SIO: one command on the serial bus, from the device control block.
;
; The computer sends a command frame and the device acknowledges it. Then come the data to write, if any, the
; device's "complete" or "error", and the data to read, if any. Interrupts move the bytes; frame timer 1 limits
; every wait.

BUS_DIVISOR     = $0028         ; 19,200 baud from channels 3 and 4
SKCTL_KEYBOARD  = $03
SKCTL_TWO_TONE  = $08
SKCTL_RECEIVE   = $10
SKCTL_SEND      = $20
SKSTAT_OVERRUN  = $20
ACKNOWLEDGE_FRAMES = 2
FRAME_RETRIES   = 13
COMMAND_RETRIES = 1

; SIOV: returns the status in Y and DSTATS.
.proc sio
        tsx
        stx STACKP
        mva #1 CRITIC
        ldx #0
        stx CASFLG
        lda DDEVIC
        cmp #SIO_TAPE
        bne bus
        jsr transfer_tape_record
        jmp finish_sio

bus     mva #COMMAND_RETRIES DRETRY
command mva #FRAME_RETRIES CRETRY
frame   jsr send_command_frame
        beq accepted
        dec CRETRY
        bpl frame
        bmi failed
accepted
        jsr transfer_command_data
        beq finish_sio
failed  dec DRETRY
        bpl command
.endp

.proc finish_sio
        lda #PIA_LINE_HIGH
        sta PBCTL
        lda #0
        jsr enable_serial_interrupts
        ldx #0
        ldy #0
        jsr start_timeout
        lda #0
        sta AUDC1
        sta AUDC2
        sta AUDC3
        sta AUDC4
        sta CRITIC
        ldy STATUS
        sty DSTATS
        cpy #0                  ; N indicates an error; programs expect the carry set
        rts
.endp

; Sets Z if the device acknowledged.
.proc send_command_frame
        mva #<BUS_DIVISOR AUDF3
        mva #>BUS_DIVISOR AUDF4
        clc
        lda DDEVIC
        adc DUNIT
        sec
        sbc #1
        sta CDEVIC
        mva DCOMND CCOMND
        mwa DAUX1 CAUX1
        mwa #CDEVIC BUFRLO
        mwa #CAUX2+1 BFENLO
        mva #PIA_LINE_LOW PBCTL
        ldx #8                  ; devices get 0.75 to 1.6 ms to notice the command line
        jsr wait_for_vcount
        jsr send_frame
        ldx #6                  ; and it stays low for 0.65 to 0.95 ms more
        jsr wait_for_vcount
.endp

.proc await_acknowledgement
        jsr prepare_to_receive
        ldx #0
        ldy #ACKNOWLEDGE_FRAMES
.endp

; Waits X (high) and Y (low) frames for a one-byte response. Sets Z if it was "acknowledge" or "complete".
.proc await_response
        jsr start_timeout
        mwa #TEMP BUFRLO
        mwa #TEMP+1 BFENLO
        lda #$FF
        jsr expect_frame
        mva #PIA_LINE_HIGH PBCTL ; only now, because the response may follow immediately
        jsr await_frame
        bne done
        lda TEMP
        cmp #'A'
        beq done
        cmp #'C'
        beq done
        ldy #ERROR_DEVICE
        cmp #'E'
        beq failed
        ldy #ERROR_REFUSED
failed  sty STATUS
        tya
done    rts
.endp

; Everything after the command frame. Sets Z on success.
.proc transfer_command_data
        bit DSTATS
        bpl work
        ldx #10                 ; 1 to 1.8 ms between the acknowledgement and the data
        jsr wait_for_vcount
        jsr use_callers_buffer
        jsr send_frame
        jsr await_acknowledgement
        bne done

work    mva #0 ERRFLG
        jsr get_command_timeout
        jsr await_response
        beq read
        cpy #ERROR_DEVICE       ; the data come even after "error"
        bne done
        sty ERRFLG
read    bit DSTATS
        bvc verdict
        jsr receive_data
verdict lda ERRFLG
        beq result
        sta STATUS
result  ldy STATUS
        cpy #STATUS_OK
done    rts
.endp

; Returns DTIMLO times 64 in X (high) and Y (low).
.proc get_command_timeout
        lda DTIMLO
        lsr @
        lsr @
        tax
        lda DTIMLO
        :3 ror @
        and #$C0
        tay
        rts
.endp

.proc use_callers_buffer
        mwa DBUFLO BUFRLO
        adw DBUFLO DBYTLO BFENLO
        rts
.endp

; Clears TIMFLG after X (high) and Y (low) frames.
.proc start_timeout
        mwa #expire CDTMA1
        lda #1
        jsr SETVBV
        mva #1 TIMFLG
        rts
expire  mva #0 TIMFLG
        rts
.endp

; Waits for X changes of VCOUNT, 0.13 ms each, independent of how many cycles DMA takes.
.proc wait_for_vcount
        lda VCOUNT
wait    cmp VCOUNT
        beq wait
        dex
        bne wait_for_vcount
        rts
.endp

; Aborts the command if Break has been pressed.
.proc abort_on_break
        jsr check_break
        bmi abandon
        rts
abandon sty STATUS
        jsr stop_motor
        ldx STACKP
        txs
        jmp finish_sio
.endp

.proc init_sio
        lda #PIA_LINE_HIGH
        sta PACTL
        sta PBCTL
        lda #SKCTL_KEYBOARD
        sta SSKCTL
        sta SKCTL
        sta SOUNDR
        rts
.endp
