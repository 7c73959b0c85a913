; Opens the IOCB at offset Y, with the name at SOURCE and the two auxiliary bytes in COUNT.
        tya
        and #$70
        tay
        lda ICHID,y
        cmp #$FF
        bne in_use              ; CIO then returns an error, and the open file keeps its mode
        mwa COUNT ICAX1,y
in_use  lda #CIO_OPEN
        jmp .cio
