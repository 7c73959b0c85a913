; The resident disk handler: fills in the rest of the device control block for one command.

SECTOR_SIZE    = 128
SECTOR_TIMEOUT = 7
FORMAT_TIMEOUT = 160            ; until the drive reports its own timeout

.proc init_disk
        mva #FORMAT_TIMEOUT DSKTIM
        mva #<SECTOR_SIZE DSCTLN
        mva #>SECTOR_SIZE DSCTLN+1
        rts
.endp

; DSKINV: the caller sets DUNIT, DCOMND, the buffer and the sector. Returns the status in Y and the command in A.
.proc run_disk_command
        mva #SIO_DISK DDEVIC
        mva #SECTOR_TIMEOUT DTIMLO
        mwa DSCTLN DBYTLO
        mva #SIO_RECEIVE DSTATS
        lda DCOMND
        cmp #SIO_STATUS
        beq get_status
        cmp #SIO_FORMAT
        beq format
        cmp #SIO_PUT
        beq write
        cmp #SIO_WRITE
        bne transfer
write   mva #SIO_SEND DSTATS
transfer
        jsr SIOV
        jmp done

get_status
        jsr expect_status_frame
        jsr SIOV
        bmi done
        mva DVSTAT+2 DSKTIM
done    lda DCOMND
        ldy DSTATS
        rts

; The drive returns its bad sectors, terminated by $FFFF. Stores the length of that list in DBYTLO.
format  mva DSKTIM DTIMLO
        jsr SIOV
        bmi done
        mwa DBUFLO BUFADR
        ldy #0
        sty DBYTHI
count   sty DBYTLO
        lda (BUFADR),y
        iny
        and (BUFADR),y
        cmp #$FF
        beq done
        iny
        bpl count
        bmi done
.endp

; Points the device control block at DVSTAT.
.proc expect_status_frame
        mwa #DVSTAT DBUFLO
        mwa #4 DBYTLO
        mva #SIO_RECEIVE DSTATS
        rts
.endp
