; The boot record, which loads DOS.SYS, and the sector transfers.

        dta 0, BOOT_SECTORS, a(LOADER), a(install_dos)

; DOS.SYS is the first file on the disk. Each sector is read over the link of the previous one.
.proc load_dos
        mwa #resident_start buffer
        mwa #BOOT_SECTORS+1 DAUX1
next    lda buffer
        ldy buffer+1
        ldx #SIO_READ
        jsr call_drive
        bmi failed
        adw buffer #SECTOR_SIZE-LINK_SIZE
        ldy #0
        lda (buffer),y
        and #3
        sta DAUX2
        iny
        mva (buffer),y DAUX1
        ora DAUX2
        bne next
    .if !KEEPS_BASIC
        jsr claim_all_memory
    .endif
        clc
        rts
failed  sec
        rts
.endp

        icl '../loader/claim_memory.asm'

; Sends command X for sector DAUX1 to the current drive, with the buffer at A (low) and Y (high).
; Returns the status in Y, with N set for an error.
.proc call_drive
        sta DBUFLO
        sty DBUFHI
        stx DCOMND
        lda #SIO_RECEIVE
        cpx #SIO_PUT
        sne:lda #SIO_SEND
        sta DSTATS
        lda capacity
        add #LINK_SIZE
        cpx #SIO_STATUS
        sne:lda #4
        sta DBYTLO
        ldy #0
        cmp #0
        sne:iny
        sty DBYTHI
        mva #SIO_DISK DDEVIC
        mva unit DUNIT
        mva #7 DTIMLO
        jmp SIOV
.endp

; The state of the current channel. The handler copies it from and to `channel_states`.
channel_state
mode            dta 0           ; ICAX1 of the OPEN; 0 if the channel is closed
unit            dta 1
capacity        dta SECTOR_SIZE-LINK_SIZE ; data bytes per sector
file_number     dta 0
position        dta 0           ; of the next byte in the buffer
byte_count      dta 0
is_dirty        dta 0           ; in update mode, the buffer differs from the sector
failure         dta 0           ; the status of a failed write
sector          dta a(0)        ; the one in the buffer
next_sector     dta a(0)
; A written file is a new chain of sectors. CLOSE links it in, and only then frees the chain that it replaces.
new_chain       dta a(0)
old_chain       dta a(0)
last_kept       dta a(0)        ; the sector that will link to `new_chain`; 0 for the directory entry
sector_count    dta a(0)
file_flags      dta 0
pattern         :NAME_SIZE dta 0 ; a file name padded with spaces, in which ? matches any character
CHANNEL_STATE_SIZE = *-channel_state

        org LOADER+BOOT_SECTORS*128
resident_start
