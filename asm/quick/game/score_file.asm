; The high-score file: "RKHS", a version byte, the table as it is in memory, and a two-byte checksum.
; An I/O error never stops the game, which continues with the table in memory.

SCORE_CHANNEL = 3*16
DOS_RENAME    = 32
FILE_VERSION  = 1
MAGIC_SIZE    = 4
HEADER_SIZE   = MAGIC_SIZE+1
SUMMED_SIZE   = HEADER_SIZE+TABLE_SIZE
FILE_SIZE     = SUMMED_SIZE+2

file_header     dta 'RKHS', FILE_VERSION
file_name       dta a(0)
file_is_read    dta 0
file_is_newer   dta 0           ; a later format version, which must not be overwritten
file_is_damaged dta 0           ; the file exists, but has no valid table
checksum        dta 0, 0

.proc read_score_file
        lda #0
        sta file_is_read
        sta file_is_newer
        ldx #FILE_SIZE-1
clear   sta buffer,x-
        bpl clear
        lda #OPEN_READ
        ldy #CIO_GET_BYTES
        jsr transfer_file
        mva transfer_file.is_open file_is_damaged

        ldx #MAGIC_SIZE-1
magic   lda buffer,x
        cmp file_header,x
        bne done
        dex
        bpl magic
        lda #FILE_VERSION
        cmp buffer+MAGIC_SIZE
        scs:inc file_is_newer
        bne done
        jsr compute_checksum
        cpw checksum buffer+SUMMED_SIZE
        bne done

        ldx #TABLE_SIZE-1
copy    mva buffer+HEADER_SIZE,x high_scores,x
        dex
        bpl copy
        inc file_is_read
        mva #0 file_is_damaged
done    rts
.endp

.proc write_score_file
        lda file_is_newer
        seq:rts
        lda file_is_damaged
        seq:jsr rename_damaged_file
        ldx #HEADER_SIZE-1
header  mva file_header,x buffer,x
        dex
        bpl header
        ldx #TABLE_SIZE-1
entries mva high_scores,x buffer+HEADER_SIZE,x
        dex
        bpl entries
        jsr compute_checksum
        mwa checksum buffer+SUMMED_SIZE
        lda #OPEN_WRITE
        ldy #CIO_PUT_BYTES
.endp                           ; and on into transfer_file

; Opens the file in mode A, transfers the buffer with CIO command Y, and closes the file.
.proc transfer_file
        sta mode
        sty command
        mva #SOUND_PAUSED sound_state
        jsr await_vbi
        mva #SOUND_SUSPENDED sound_state
        lda SOUNDR
        pha
        mva #0 SOUNDR           ; silences the OS's disk I/O sound

        run_command #CIO_CLOSE
        mwa file_name ICBAL,x
        mva mode ICAX1,x
        mva #0 ICAX2,x
        mva #0 is_open
        run_command #CIO_OPEN
        bmi finish
        inc is_open
        mwa #buffer ICBAL,x
        mwa #FILE_SIZE ICBLL,x
        run_command command
finish  run_command #CIO_CLOSE

        pla
        sta SOUNDR
        jmp reset_sound

mode    dta 0
command dta 0
is_open dta 0
.endp

; Renames D:NAME.HI to NAME.BAD, so that the new file does not replace it. CIO's argument is "D:NAME.HI,NAME.BAD".
.proc rename_damaged_file
        mwa file_name source
        ldy #0
        ldx #0
old     lda (source),y
        cmp #'.'
        bcc new                 ; the terminator is 0
        cmp #ATASCII_EOL        ; or EOL
        beq new
        sta buffer,x+
        iny
        cmp #':'
        sne:sty stem_offset
        jmp old
new     mva #',' buffer,x+
        ldy stem_offset:#0
stem    lda (source),y
        cmp #'0'
        bcc suffix
        cmp #ATASCII_EOL
        beq suffix
        sta buffer,x+
        iny
        bne stem
suffix  ldy #0
copy    mva bad,y+ buffer,x+
        cmp #ATASCII_EOL
        bne copy
        mwa #buffer ICBAL+SCORE_CHANNEL
        lda #DOS_RENAME
        bne run_command

bad     dta '.BAD', ATASCII_EOL
.endp

.proc run_command (.byte a) .reg
        ldx #SCORE_CHANNEL
        sta ICCOM,x
        jmp CIOV
.endp

; Fletcher checksum: the sum of the bytes and the sum of the running sums, which also detects transposed bytes.
.proc compute_checksum
        mwa #0 checksum
        ldx #0
next    adb checksum buffer,x
        add checksum+1
        sta checksum+1
        inx
        cpx #SUMMED_SIZE
        bne next
        rts
.endp
