; File names and the text of a directory listing.

; Parses the name after index Y of the IOCB's buffer into `pattern`, and stores the index of its end in `name_end`.
; As in DOS 2, excess characters are ignored, and any character that a name cannot contain ends it.
.proc parse_name
        lda #' '
        ldx #NAME_SIZE-1
clear   sta pattern,x-
        bpl clear
        inx
        mva #STEM_SIZE field_end

next    iny
        lda (ICBALZ),y
        cmp #'*'
        beq star
        cmp #'.'
        beq period
        jsr normalize_character
        bcs done
        cpx field_end
        bcs next
        sta pattern,x+
        bcc next

star    cpx field_end
        bcs next
        mva #'?' pattern,x+
        bne star

period  lda #NAME_SIZE
        cmp field_end
        beq done
        sta field_end
        ldx #STEM_SIZE
        bne next

done    sty name_end
        rts
field_end dta 0
.endp

; Converts A to upper case. Clears the carry if it is a letter, a digit, @, _ or ?.
.proc normalize_character
        cmp #'a'
        bcc upper
        cmp #'z'+1
        bcs done
        sbc #'a'-'A'-1
upper   cmp #'_'
        beq valid
        cmp #'Z'+1
        bcs done
        cmp #'?'
        bcs valid
        cmp #'9'+1
        bcs done
        cmp #'0'
        bcs valid
        sec
        rts
valid   clc
done    rts
.endp

; Fails unless `pattern` is the name of a single file.
.proc reject_wildcards
        ldx #NAME_SIZE-1
next    lda pattern,x
        cmp #'?'
        beq reject_name
        dex
        bpl next
.endp

.proc reject_empty_name
        lda pattern
        cmp #' '
        beq reject_name
        rts
.endp

reject_name
        ldy #ERROR_BAD_NAME
        jmp leave_handler

; An empty pattern lists every file. `file_number` is that of the last entry listed.
.proc open_listing
        dec file_number
        lda pattern
        cmp #' '
        bne done
        lda #'?'
        ldx #NAME_SIZE-1
fill    sta pattern,x-
        bpl fill
done    rts
.endp

; Fills the buffer with the next line of a listing, such as "* NAME    EXT 012" or "707 FREE SECTORS".
.proc format_next_line
        ldy #ERROR_END_OF_FILE
        lda file_number
        cmp #FILE_COUNT
        jeq leave_handler
        jsr invalidate_directory
        jsr find_next_file
        bcs summary

        ldx entry_offset
        mwa directory+ENTRY_SECTOR_COUNT,x number
        ldy #0
        lda directory,x
        and #FLAG_LOCKED
        seq:lda #'*'^' '
        eor #' '
        sta (buffer),y+
        mva #' ' (buffer),y+
name    mva directory+ENTRY_NAME,x+ (buffer),y+
        cpy #2+NAME_SIZE
        bne name
        mva #' ' (buffer),y+
        jsr format_number
        jmp end_line

summary mva #FILE_COUNT file_number
        jsr load_vtoc
        adw vtoc+VTOC_FREE_COUNT extended_free_count number
        ldy #0
        jsr format_number
        ldx #0
text    mva free_text,x+ (buffer),y+
        cpx #FREE_TEXT_SIZE
        bne text
end_line
        mva #ATASCII_EOL (buffer),y+
        sty byte_count
        mva #0 position
        rts
.endp

free_text dta c' FREE SECTORS'
FREE_TEXT_SIZE = *-free_text

; Writes `number`, limited to 999, as three digits at index Y of the buffer, and advances Y.
.proc format_number
        cpw number #1000
        bcc convert
        mwa #999 number
convert lda #100
        jsr format_digit
        lda #10
        jsr format_digit
        lda #1
format_digit
        sta weight
        ldx #'0'
subtract
        lda number
        sub weight
        bcs store
        dec number+1
        bmi negative
store   sta number
        inx
        bne subtract
negative
        inc number+1
        txa
        sta (buffer),y+
        rts
weight  dta 0
.endp
