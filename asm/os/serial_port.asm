; Transfers one frame, from BUFRLO up to BFENLO and then its checksum, through POKEY's serial port.

AUDCTL_SERIAL = $28             ; channels 3 and 4 linked, on the 1.79 MHz clock
SILENT_TONE   = $A0
AUDIBLE_TONE  = $A8

; SENDEV
.proc prepare_to_send
        lda #SKCTL_SEND
        ldx CASFLG
        beq mode
        mva #5 AUDF1            ; the tape's two tones
        mva #7 AUDF2
        lda #SKCTL_SEND|SKCTL_TWO_TONE
mode    jsr set_serial_mode
        lda #IRQ_SERIAL_OUT
        bne enable_serial_interrupts
.endp

.proc prepare_to_receive
        mva #$FF RECVDN         ; bytes are dropped until a frame is expected
        lda #SKCTL_RECEIVE
        jsr set_serial_mode
        lda #IRQ_SERIAL_IN
.endp

; Enables the serial interrupts in A, and disables the others.
.proc enable_serial_interrupts
        eor POKMSK
        and #IRQ_SERIAL_IN|IRQ_SERIAL_OUT|IRQ_SERIAL_DONE
        eor POKMSK
        sta POKMSK
        sta IRQEN
        rts
.endp

; A holds the serial bits of SKCTL.
.proc set_serial_mode
        eor SSKCTL
        and #$F8
        eor SSKCTL
        sta SSKCTL
        sta SKCTL
        sta SKRES
        mva #AUDCTL_SERIAL AUDCTL
        lda #SILENT_TONE
        sta AUDC1
        sta AUDC2
        sta AUDC3
        ldx SOUNDR
        beq volume
        lda #AUDIBLE_TONE
volume  sta AUDC4
        rts
.endp

.proc send_frame
        jsr prepare_to_send
        ldy #0
        sty CHKSNT
        sty XMTDON
        lda (BUFRLO),y
        sta CHKSUM
        sta SEROUT
wait    jsr abort_on_break
        lda XMTDON
        beq wait
        rts
.endp

; A is non-zero for a frame without a checksum.
.proc expect_frame
        sta NOCKSM
        mva #STATUS_OK STATUS
        lda #0
        sta CHKSUM
        sta BUFRFL
        sta RECVDN
        rts
.endp

receive_data
        jsr use_callers_buffer
        lda #0
        jsr expect_frame

; Returns the status in Y, with Z set on success.
.proc await_frame
        lda RECVDN
        bne done
        jsr abort_on_break
        lda TIMFLG
        bne await_frame
        dec RECVDN
        mva #ERROR_TIMEOUT STATUS
done    ldy STATUS
        cpy #STATUS_OK
        rts
.endp

; Increments BUFRLO, and sets the carry at the end of the buffer.
.proc advance_serial_buffer
        inw BUFRLO
        lda BUFRLO
        cmp BFENLO
        lda BUFRHI
        sbc BFENHI
        rts
.endp

.proc add_to_checksum
        clc
        adc CHKSUM
        adc #0
        sta CHKSUM
        rts
.endp

; VSEROR
.proc handle_serial_output
        lda CHKSNT
        bne drain
        jsr advance_serial_buffer
        bcs checksum
        tya
        pha
        ldy #0
        lda (BUFRLO),y
        sta SEROUT
        jsr add_to_checksum
        pla
        tay
        pla
        rti

checksum
        mva CHKSUM SEROUT
        dec CHKSNT
        pla
        rti

drain   lda #IRQ_SERIAL_DONE
        jsr enable_serial_interrupts
        pla
        rti
.endp

; VSEROC
.proc handle_serial_output_done
        mva CHKSNT XMTDON
        lda #0
        jsr enable_serial_interrupts
        pla
        rti
.endp

; VSERIN
.proc handle_serial_input
        lda RECVDN
        bne leave
        lda SKSTAT
        sta SKRES
        bmi framed
        mva #ERROR_FRAMING STATUS
        bne accept
framed  and #SKSTAT_OVERRUN
        bne accept
        mva #ERROR_OVERRUN STATUS

accept  lda BUFRFL
        bne checksum
        tya
        pha
        ldy #0
        lda SERIN
        sta (BUFRLO),y
        jsr add_to_checksum
        pla
        tay
        jsr advance_serial_buffer
        bcc leave
        dec BUFRFL
        lda NOCKSM
        bne whole
leave   pla
        rti

checksum
        lda SERIN
        cmp CHKSUM
        beq whole
        mva #ERROR_CHECKSUM STATUS
whole   dec RECVDN
        pla
        rti
.endp
