; HATABS, the device table, and the linked list of loaded handlers that Reset reinitializes.

HATABS_LAST = 33                ; offset of the last of its entries, three bytes each

LINK_CHECKSUM = 15              ; a linked handler's table continues after HANDLER_INIT with these fields
LINK_SIZE     = 16
LINK_NEXT     = 18

; Returns in X the offset of the newest entry for the letter in A, or sets N. Preserves A and Y.
.proc find_handler
        ldx #HATABS_LAST
search  cmp HATABS,x
        beq done
        :3 dex
        bpl search
done    rts
.endp

; PHENTV: adds device X with its table at A (high) and Y (low), and clears the carry. The carry is set if it is
; there already (X is then the offset of its address), and N too if there is no room.
.proc add_handler
        pha
        txa
        jsr find_handler
        bmi new
        pla
        inx
        sec
        rts

new     pha
        ldx #0
search  lda HATABS,x
        beq free
        :3 inx
        cpx #HATABS_LAST+1
        bcc search
        pla
        pla
        ldy #$FF
        rts

free    pla
        sta HATABS,x
        pla
        sta HATABS+2,x
        tya
        sta HATABS+1,x
        inx
        clc
        rts
.endp

; PHINIV: links the table at A (high) and Y (low) and initializes its handler. Sets the carry on failure.
.proc link_handler
        pha
        tya
        pha
        lda #0
        tay
        jsr find_link
        ldy #LINK_NEXT
        pla
        sta (ZCHAIN),y
        iny
        pla
        sta (ZCHAIN),y
        jsr follow_link
        lda #0
        sta (ZCHAIN),y
        iny
        sta (ZCHAIN),y
        jsr start_linked_handler
        bcs failed
        jsr compute_link_checksum
        eor #$FF
        ldy #LINK_CHECKSUM
        sta (ZCHAIN),y
        clc
        rts

failed  lda ZCHAIN+1
        ldy ZCHAIN
        jsr unlink_handler
        sec
        rts
.endp

; PHUNLV: unlinks the table at A (high) and Y (low). Sets the carry if it was not in the list.
.proc unlink_handler
        jsr find_link
        bcs done
        ldy #LINK_NEXT
        mva (LTEMP),y (ZCHAIN),y
        iny
        mva (LTEMP),y (ZCHAIN),y
done    rts
.endp

; After Reset, initializes each linked handler, up to the first table with a wrong checksum.
.proc relink_handlers
        mwa #CHLINK-LINK_NEXT ZCHAIN
next    jsr follow_link
        beq done
        jsr compute_link_checksum
        ldy #LINK_CHECKSUM
        eor (ZCHAIN),y
        cmp #$FF
        bne done
        jsr start_linked_handler
        bcc next
done    rts
.endp

; Initializes the handler at ZCHAIN. If that clears the carry, raises MEMLO by the handler's size.
.proc start_linked_handler
        jsr call
        bcs done
        ldy #LINK_SIZE
        lda MEMLO
        adc (ZCHAIN),y
        sta MEMLO
        iny
        lda MEMLO+1
        adc (ZCHAIN),y
        sta MEMLO+1
        clc
done    rts
call    adw ZCHAIN #HANDLER_INIT LTEMP
        jmp (LTEMP)
.endp

; Points ZCHAIN at the table whose link is A (high) and Y (low), kept in LTEMP. The carry is set if there is none.
.proc find_link
        sta LTEMP+1
        sty LTEMP
        mwa #CHLINK-LINK_NEXT ZCHAIN
compare ldy #LINK_NEXT
        lda (ZCHAIN),y
        cmp LTEMP
        bne next
        iny
        lda (ZCHAIN),y
        cmp LTEMP+1
        bne next
        clc
        rts
next    jsr follow_link
        bne compare
        sec
        rts
.endp

; Moves ZCHAIN to the next table, leaving LINK_NEXT in Y. Sets Z at the end of the chain.
.proc follow_link
        ldy #LINK_NEXT+1
        lda (ZCHAIN),y
        tax
        dey
        mva (ZCHAIN),y ZCHAIN
        stx ZCHAIN+1
        ora ZCHAIN+1
        rts
.endp

; Sums the table at ZCHAIN, without its checksum and its link.
.proc compute_link_checksum
        mva #0 CHKSUM
        ldy #LINK_NEXT-1
sum     cpy #LINK_CHECKSUM
        beq skip
        lda (ZCHAIN),y
        jsr add_to_checksum
skip    dey
        bpl sum
        rts
.endp
