; For a routine whose call is followed by a length and data: returns their address in SOURCE and the length in COUNT,
; and makes that routine return past the data.
RETURN_ADDRESS = $103
        tsx
        lda RETURN_ADDRESS,x
        sta SOURCE
        lda RETURN_ADDRESS+1,x
        sta SOURCE+1
        ldy #2
        mva (SOURCE),y COUNT+1
        dey
        mva (SOURCE),y COUNT
        lda SOURCE
        add #2                  ; the last byte of the length: RTS adds 1
        sta SOURCE
        scc:inc SOURCE+1
        add COUNT
        sta RETURN_ADDRESS,x
        lda SOURCE+1
        adc COUNT+1
        sta RETURN_ADDRESS+1,x
        inw SOURCE
        rts
