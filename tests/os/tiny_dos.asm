; A DOS of one file, which leans on the OS as DOS 2 does: it boots from three sectors, adds D: to HATABS on every
; start, raises MEMLO, and reads whole sectors straight into the caller's buffer behind CIO's back.
; The file is whole sectors from FIRST_SECTOR on. Reset counts itself in `starts`.

        icl '../../asm/include/atari.asm'
        icl '../../asm/include/constants.asm'

FIRST_SECTOR = 4
SECTOR_SIZE  = 128
buffer       = $0880
starts       = $80

        org $0700
        dta 0, 3, a($0700), a(start_up)
        mwa #prompt DOSVEC
        clc
        rts

start_up
        inc starts
        mwa #buffer+SECTOR_SIZE MEMLO
        ldx #'D'
        lda #>table
        ldy #<table
        jmp PHENTV

prompt  jmp prompt

table   .word open-1, ok-1, get-1, put-1, ok-1, ok-1

open    mva #FIRST_SECTOR sector
        mva #0 position
ok      ldy #STATUS_OK
        rts

put     ldx position
        sta buffer,x
        inc position
        bpl ok
        mva #0 position
        mwa #buffer DBUFLO
        lda #SIO_WRITE
        bne transfer

; CIO stores and counts the sector's last byte itself.
get     mwa ICBALZ DBUFLO
        adw ICBALZ #SECTOR_SIZE-1
        sbw ICBLLZ #SECTOR_SIZE-1
        lda #SIO_READ
        jsr transfer
        ldx #0
        lda (ICBALZ,x)
        rts

transfer
        sta DCOMND
        mva #1 DUNIT
        mva sector DAUX1
        mva #0 DAUX2
        inc sector
        jmp DSKINV

sector   dta 0
position dta 0
