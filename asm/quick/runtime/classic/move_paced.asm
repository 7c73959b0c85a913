; Like `move`, at V2.0's 80 cycles for each byte. Both directions advance byte by byte, because the copy can be seen.
        ldy #0
        cpw SOURCE TARGET
        bcc downward
        sne:rts
up      jsr count_byte
        mva (SOURCE),y (TARGET),y
        iny
        bne up
        inc SOURCE+1
        inc TARGET+1
        jmp up

downward
        adw SOURCE COUNT
        adw TARGET COUNT
previous_page
        dec SOURCE+1
        dec TARGET+1
down    jsr count_byte
        dey
        mva (SOURCE),y (TARGET),y
        tya
        bne down
        beq previous_page

; Decrements COUNT, or returns from the whole routine if it is 0.
count_byte
        lda COUNT
        bne wait
        lda COUNT+1
        beq done
        dec COUNT+1
wait    dec COUNT
        ldx #6
        nop
        lda COUNT+1
        seq:dex                 ; V2.0 is faster until the last page
        dex:rne
        rts
done    pla
        pla
        rts
