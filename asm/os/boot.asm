; Booting from a disk or a tape.
;
; The first record starts with a flag byte, the number of records, their load address and an address to call
; now and after every Reset. The program's loader follows at offset 6, and returns with the carry set if it failed.

BOOT_BUFFER = CASBUF+3
BOOTED_DISK = $01               ; bits of BOOTQ
BOOTED_TAPE = $02

.proc boot_disk
        lda WARMST
        beq cold
        lda BOOTQ
        and #BOOTED_DISK
        bne call_dosini
none    rts

cold    mva #1 DUNIT
        mva #SIO_STATUS DCOMND
        jsr DSKINV
        bmi none

again   mwa #0 DAUX1
        mwa #BOOT_BUFFER DBUFLO
        jsr load_boot_records
        bcc loaded
        jsr report_boot_error
        jmp again

loaded  jsr call_dosini
        lda BOOTQ
        ora #BOOTED_DISK
        sta BOOTQ
        rts
.endp

call_dosini
        jmp (DOSINI)

; A cold start with Start held boots the tape.
.proc boot_tape
        lda WARMST
        beq cold
        lda BOOTQ
        and #BOOTED_TAPE
        beq none
        jmp (CASINI)

cold    lda CKEY
        beq none
        mva #SHORT_GAPS FTYPE
        inc CASSBT
        jsr CSOPIV
        jsr load_boot_records
        dec CASSBT
        bcs failed
        mwa DOSINI CASINI
        mva #BOOTED_TAPE BOOTQ
        jmp (CASINI)

failed  jsr stop_motor
        jmp report_boot_error
none    rts
.endp

; Loads the records and runs the loader in them. The carry is set on failure.
.proc load_boot_records
        jsr read_record
        bmi failed
        ldx #3
header  mva BOOT_BUFFER,x DFLAGS,x
        dex
        bpl header
        mwa BOOT_BUFFER+4 DOSINI
        mwa BOOTAD RAMLO

record  ldy #SECTOR_SIZE-1
copy    lda BOOT_BUFFER,y
        sta (RAMLO),y
        dey
        bpl copy
        adw RAMLO #SECTOR_SIZE
        dec DBSECT
        beq loaded
        jsr read_record
        bpl record
failed  sec
        rts

loaded  lda CASSBT
        beq enter
        jsr read_record         ; the tape's end-of-file record
enter   adw BOOTAD #6 RAMLO
        jmp (RAMLO)

read_record
        lda CASSBT
        beq sector
        jmp RBLOKV
sector  inw DAUX1
        mva #SIO_READ DCOMND
        mva #1 DUNIT
        jmp DSKINV
.endp

boot_error_text
        dta c'BOOT ERROR', ATASCII_EOL

report_boot_error
        ldx #<boot_error_text
        ldy #>boot_error_text

; Prints the line at X (low) and Y (high) on channel 0.
.proc print_line
        stx ICBAL
        sty ICBAH
        mva #CIO_PUT_RECORD ICCOM
        mwa #$FF ICBLL
        ldx #0
        jmp CIOV
.endp
