; Writes an EOL to the IOCB at offset Y.
        lda #<text
        ldx #>text
        jmp .print_text
text    dta ATASCII_EOL, 0
