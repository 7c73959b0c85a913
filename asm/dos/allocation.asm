; Sector allocation. While a file is open for writing, the VTOC of its drive stays in memory.
;
; In enhanced density the `vtoc` buffer holds the extended VTOC as well, at COPIED_BITMAP, so that there is one bitmap.
; `bitmap_limit` is the offset at which that bitmap ends.

extended_free_count = vtoc+BITMAP_END

.proc load_vtoc
        ldx #0
        jsr find_writer
        bcc read
        ldy #ERROR_TOO_MANY_FILES
        lda channel_states+unit-channel_state,x
        cmp unit
        jne leave_handler
        rts

read    mva #EXTENDED_BITMAP bitmap_limit
        ldx #SIO_READ
        jsr transfer_vtoc
        ldy #ERROR_BAD_FORMAT
        lda vtoc
        cmp #FORMAT_CODE
        jne leave_handler
        mwa #0 extended_free_count
        cpw vtoc+VTOC_USABLE_COUNT #ENHANCED_USABLE
        bcc done

        mva #BITMAP_END bitmap_limit
        ldx #SIO_READ
        jsr transfer_extended_vtoc
        ldx #EXTENDED_BITMAP    ; DOS 2.0 does not update the copied part
copy    mva scratch-COPIED_BITMAP,x vtoc,x
        inx
        cpx #COPIED_BITMAP+128
        bne copy
done    rts
.endp

.proc store_vtoc
        lda bitmap_limit
        cmp #BITMAP_END
        beq enhanced
        ldx #SIO_PUT
        bne transfer_vtoc

enhanced
        ldx #127
extended
        mva vtoc+COPIED_BITMAP,x scratch,x-
        bpl extended
        ldx #SIO_PUT
        jsr transfer_extended_vtoc
        ldx #127
basic   lda #0
        cpx #EXTENDED_BITMAP
        scs:lda vtoc,x
        sta scratch,x-
        bpl basic
        ldx #SIO_PUT
        ldy #>scratch
        bne transfer_vtoc_page
.endp

transfer_vtoc
        ldy #>vtoc
transfer_vtoc_page
        mwa #VTOC_SECTOR DAUX1
        jmp transfer_page

.proc transfer_extended_vtoc
        jsr invalidate_directory
        mwa #EXTENDED_VTOC_SECTOR DAUX1
        ldy #>scratch
        jmp transfer_page
.endp

; Marks the lowest free sector as used, and returns it in `next_sector`.
.proc allocate_sector
        ldx #VTOC_BITMAP
search  lda vtoc,x
        bne found
        inx
        cpx bitmap_limit
        bne search
        ldy #ERROR_DISK_FULL
        jmp leave_handler

found   ldy #$FF
next_bit
        iny
        asl @
        bcc next_bit
        lda vtoc,x
        eor bit_masks,y
        sta vtoc,x
        sty next_sector
        mva #0 next_sector+1
        txa
        sub #VTOC_BITMAP
        .rept 3
        asl @
        rol next_sector+1
        .endr
        ora next_sector
        sta next_sector
        jsr select_free_count
        lda vtoc,x
        sne:dec vtoc+1,x
        dec vtoc,x
        rts
.endp

; Frees the chain that starts at `next_sector`, if there is one, and stores the VTOC.
.proc free_chain
        jsr test_next_sector
        sne:rts
next    jsr read_next_sector
        lda sector
        and #7
        tay
        mva sector+1 high_byte
        lda sector
        .rept 3
        lsr high_byte
        ror @
        .endr
        add #VTOC_BITMAP
        tax
        cpx bitmap_limit
        bcs done
        lda vtoc,x
        and bit_masks,y
        bne done                ; already free: the chain is damaged, and may be a loop
        lda vtoc,x
        ora bit_masks,y
        sta vtoc,x
        jsr select_free_count
        inc vtoc,x
        sne:inc vtoc+1,x
        jsr test_next_sector
        bne next
done    jmp store_vtoc
high_byte dta 0
.endp

; Converts the bitmap offset in X to the offset of the count that covers it.
.proc select_free_count
        cpx #EXTENDED_BITMAP
        ldx #VTOC_FREE_COUNT
        scc:ldx #BITMAP_END
        rts
.endp

bit_masks
        dta $80, $40, $20, $10, $08, $04, $02, $01
