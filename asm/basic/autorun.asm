; Starts a BASIC program under any BASIC ROM. This is the head of an executable, whose remaining bytes are keyboard
; input: it replaces the GET routine of E: until they run out.

        icl '../include/atari.asm'
        icl '../include/constants.asm'

FILE_IOCB   = $10               ; an INITAD routine reads the rest of its file from channel 1
HANDLER_GET = 4
HANDLER_PUT = 6
HANDLER_TABLE_SIZE = 12
BUFFER_SIZE = 24

handler_table = PRNBUF+BUFFER_SIZE
buffer_index  = handler_table+HANDLER_TABLE_SIZE
byte_count    = buffer_index+1

        org CASBUF

; First, because the host treats this address as the start of the BASIC program.
.proc restore_editor
        ldx ICHID
        mwa #EDITRV HATABS+1,x
        rts
.endp

.proc get_byte
        lda byte_count
        bne buffered
        jsr clear_screen        ; the first call removes BASIC's greeting
        jsr fill_buffer
buffered
        ldy buffer_index
        lda PRNBUF,y
        pha
        iny
        sty buffer_index
        cpy byte_count
        sne
        jsr fill_buffer
        pla
        ldy #STATUS_OK
        rts
.endp

; Reads the next part of the file into the printer's buffer, or restores E: if there is none.
.proc fill_buffer
        ldx #FILE_IOCB
        mva #CIO_GET_BYTES ICCOM,x
        mwa #PRNBUF ICBAL,x
        mva #BUFFER_SIZE ICBLL,x
        jsr CIOV
        mva #0 buffer_index
        mva ICBLL,x byte_count
        beq restore_editor
        rts
.endp

.proc clear_screen
        lda EDITRV+HANDLER_PUT+1
        pha
        lda EDITRV+HANDLER_PUT
        pha
        lda #ATASCII_CLEAR
        rts
.endp

        ert * > $0480

        org LBUFF               ; BASIC's input then overwrites this
.proc start
        ldx #HANDLER_TABLE_SIZE-1
copy    mva EDITRV,x handler_table,x
        dex
        bpl copy
        mva #0 byte_count
        mwa #get_byte-1 handler_table+HANDLER_GET
        ldx ICHID
        mwa #handler_table HATABS+1,x
        jmp (CARTCS)
.endp

        ini start
