; Like `print_text`, but writes at most COUNT bytes.
        sta SOURCE
        sta TARGET
        stx SOURCE+1
        stx TARGET+1
        ldx #0
scan    lda (TARGET,x)
        beq write
        inw TARGET
        dew COUNT
        lda COUNT
        ora COUNT+1
        bne scan
write   sbw TARGET SOURCE COUNT
        lda #CIO_PUT_BYTES
        jmp .transfer
