; Makes the RAM up to $BFFF available, and reopens the screen at its top.
.proc claim_all_memory
        lda PORTB
        ora #%10                ; BASIC off
        sta PORTB
        lda #$C0
        sta BASICF
        sta RAMTOP
        sta RAMSIZ
        lda EDITRV+1
        pha
        lda EDITRV
        pha
        ldx #0
        rts
.endp
