; The AUTORUN.SYS of a disk that holds a BASIC program. It starts BASIC, and supplies the first line of input from E:.
;
; The build defines IS_TOKENIZED. A listed program ends with a line that runs it.

        icl 'atari.asm'
        icl 'constants.asm'

HANDLER_GET        = 4
HANDLER_TABLE_SIZE = 12

        org $0600

.proc start
        lda RAMTOP
        cmp #$A1
        scc:rts                 ; BASIC is off
        ldx #HANDLER_TABLE_SIZE-1
copy    mva EDITRV,x handler_table,x-
        bpl copy
        mwa #get_byte-1 handler_table+HANDLER_GET
        ldx ICHID
        mwa #handler_table HATABS+1,x
        jmp (CARTCS)
.endp

.proc get_byte
        ldy index:#0
        inc index
        lda command,y
        cmp #ATASCII_EOL
        bne done
        ldx ICHID
        mwa #EDITRV HATABS+1,x
        lda #ATASCII_EOL
done    ldy #STATUS_OK
        rts
.endp

    .if IS_TOKENIZED
command dta c'?"', ATASCII_CLEAR, c'";:RUN "D:MAIN.BAS"', ATASCII_EOL
    .else
command dta c'?"', ATASCII_CLEAR, c'";:ENTER "D:MAIN.LST"', ATASCII_EOL
    .endif

handler_table .ds HANDLER_TABLE_SIZE

        run start
