; P:, which sends the printer one padded line at a time.

PRINTER_TIMEOUT = 30            ; until the printer reports its own timeout

.proc init_printer
        mva #PRINTER_TIMEOUT PTIMOT
        rts
.endp

.proc printer_open
        mva #0 PBPNT
.endp

.proc printer_status
        jsr expect_status_frame
        lda #SIO_STATUS
        jsr run_printer_command
        bmi done
        mva DVSTAT+2 PTIMOT
done    cpy #0
        rts
.endp

; BASIC calls this without CIO, so the channel's settings come from the IOCB at X.
.proc printer_put
        ldy PBPNT
        sta PRNBUF,y
        inc PBPNT
        pha
        jsr choose_print_mode
        pla
        cmp #ATASCII_EOL
        beq print_buffer
        lda PBPNT
        cmp PBUFSZ
        bcs print_buffer
        jmp succeed
.endp

.proc printer_close
        lda PBPNT
        beq done
        lda #ATASCII_EOL
        bne printer_put
done    jmp succeed
.endp

; ICAX2 asks for sideways or double-width print, which have shorter lines.
.proc choose_print_mode
        mva ICDNO,x ICDNOZ
        lda ICAX2,x
        ldy #2
search  cmp modes,y
        beq found
        dey
        bne search
found   mva modes,y DAUX1
        mva widths,y PBUFSZ
        rts
modes   dta c'NSD'
widths  .byte 40, 29, 20
.endp

.proc print_buffer
        ldy PBPNT
        lda #' '
pad     cpy PBUFSZ
        bcs full
        sta PRNBUF,y
        iny
        bne pad
full    mwa #PRNBUF DBUFLO
        mva PBUFSZ DBYTLO
        lda #0
        sta DBYTHI
        sta PBPNT
        mva #SIO_SEND DSTATS
        lda #SIO_WRITE
.endp

.proc run_printer_command
        sta DCOMND
        mva #SIO_PRINTER DDEVIC
        mva ICDNOZ DUNIT
        mva PTIMOT DTIMLO
        jmp SIOV
.endp
