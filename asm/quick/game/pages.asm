; Title, help and ending pages. Converts a list of items to a display list, colour bands and centred text.

PICTURE_MODE = $0D
WHITE = $0E
MAX_BAND_COUNT = 42
MAX_ITEM_SIZE = 40                      ; most display list bytes per item, with the final jump

list_size       dta 0
bands_size      dta 0
current_band    :BAND_SIZE dta 0        ; the colour band of the next row
default_band    dta $00, WHITE, WHITE, $1C, 0, $46

; For PAGE_SMALL, PAGE_TILES, PAGE_WIDE and PAGE_BIG
row_modes       dta 2, 4, 6, 7
row_widths      dta 40, 40, 20, 20
row_style       dta 0
rows_left       dta 0

.proc show_page (.word ya) .reg
        sta page_cursor
        sty page_cursor+1
        pha
        tya:pha
        jsr blank_screen
        jsr start_page
        tsx
        stx old_s
next    jsr read_page
        cmp #PAGE_END
        beq finish
        jsr add_item
        jmp next

finish  ldx old_s:#0            ; a full page jumps here from inside an item's routine
        txs
        emit #DL_REPEAT
        emit #<page_list
        emit #>page_list
        show_screen #page_list #page_bands
        pla
        sta page_shown+1
        pla
        sta page_shown
        rts
.endp

.proc start_page
        lda #0
        sta list_size
        sta bands_size
        sta blink_ink
        sta logo_end
        ldx #PAGE_ROWS*ROW_SIZE/4
clear   :4 sta page_text-1+#*[PAGE_ROWS*ROW_SIZE/4],x
        dex
        bne clear
        mwa #page_text page_row
        mva #PAGE_ROWS rows_left
        ldx #BAND_SIZE-1
inks    mva default_band,x current_band,x
        dex
        bpl inks
        mva page_font_high current_band+BAND_FONT
        emit #DL_BLANK_8
        emit #DL_BLANK_8
        rts
.endp

; Jumps to the routine for item A, by pushing its address for RTS.
.proc add_item
        sub #PAGE_SMALL
        bcc done
        tax
        lda high,x
        pha
        lda low,x
        pha
done    rts

low     :4 dta l(add_text-1)
        dta l(add_more-1, add_gap-1, add_picture-1, add_logo-1, add_scores-1)
        dta l(blink_next_row-1, set_paper-1, set_inks-1, set_font-1)
high    :4 dta h(add_text-1)
        dta h(add_more-1, add_gap-1, add_picture-1, add_logo-1, add_scores-1)
        dta h(blink_next_row-1, set_paper-1, set_inks-1, set_font-1)
.endp

.proc set_paper
        jsr read_page
        sta current_band+BAND_BK
        rts
.endp

.proc set_inks
        jsr read_page
        sta current_band+BAND_PF1
        jsr read_page
        sta current_band+BAND_PF2
        jsr read_page
        sta current_band+BAND_PF3
        rts
.endp

.proc set_font
        jsr read_page
        sta current_band+BAND_FONT
        rts
.endp

; X is the row style: an index into `row_modes`.
.proc add_text
        jsr read_page
        jsr start_text_row
.endp                           ; and on into add_more

.proc add_more
        jsr require_row
        ldy #$FF
measure iny
        lda (page_cursor),y
        cmp #PAGE_SMALL
        bcc measure
        sty length
        ldx row_style
        lda row_widths,x
        sub length
        scs:lda #0
        lsr
        tay
copy    dec length
        bmi emit_row
        jsr read_page
        cpy #ROW_SIZE
        bcs copy
        sta (page_row),y+
        bne copy

length  dta 0
.endp

; Adds the row at `page_row` to the display list, and advances `page_row`.
.proc emit_row
        ldx row_style
        lda row_modes,x
        ora #DL_LOAD
        jsr emit
        emit page_row
        emit page_row+1
        adw page_row #ROW_SIZE
        dec rows_left
        rts
.endp

; Each require_ routine ends the page early if its buffer is full.
.proc require_row
        lda rows_left
        bne require_list_space
full    jmp show_page.finish
.endp

.proc require_band
        lda bands_size
        cmp #MAX_BAND_COUNT*BAND_SIZE
        bcs require_row.full
.endp                           ; and on into require_list_space

.proc require_list_space
        lda list_size
        cmp #256-MAX_ITEM_SIZE
        bcs require_row.full
        rts
.endp

; X is the style and A the colour.
.proc start_text_row
        stx row_style
        sta current_band+BAND_PF0
        jsr require_row
        jsr start_band
        lda row_style
        bne done
        ldx bands_size          ; small text is the brightness of playfield 1 on playfield 2
        mva current_band+BAND_PF0 page_bands-BAND_SIZE+BAND_PF1,x
        mva current_band+BAND_BK page_bands-BAND_SIZE+BAND_PF2,x
done    rts
.endp

.proc add_gap
        jsr start_band
        jsr read_page
        sub #2                  ; start_band has emitted two blank lines
more    cmp #8+1
        bcc last
        sbc #8
        tay
        emit #DL_BLANK_8
        tya
        bne more
last    sub #1
        bcc done
        :4 asl
        jsr emit
done    rts
.endp

.proc add_logo
        mva bands_size logo_start
        jsr add_picture
        mva bands_size logo_end
        rts
.endp

; The item's operands are the bitmap address, the row count, then one colour per two rows.
.proc add_picture
        jsr read_page
        sta source
        jsr read_page
        sta source+1
        jsr read_page
        lsr
        sta pairs
        jsr read_page
        sta current_band+BAND_PF0
        jsr start_band
        emit #PICTURE_MODE|DL_LOAD
        emit source
        emit source+1

next    dec pairs
        beq last
        jsr require_band
        emit #PICTURE_MODE|DL_DLI
        jsr read_page
        sta current_band+BAND_PF0
        jsr emit_band
        emit #PICTURE_MODE
        jmp next
last    emit #PICTURE_MODE
        rts

pairs   dta 0
.endp

; Emits two blank lines whose DLI loads `current_band`. The first band needs no DLI: the VBI sets it.
.proc start_band
        jsr require_band
        lda bands_size
        seq:lda #DL_DLI
        jsr emit
        emit #0
.endp                           ; and on into emit_band

.proc emit_band
        ldx bands_size
        ldy #0
next    mva current_band,y+ page_bands,x+
        cpy #BAND_SIZE
        bne next
        stx bands_size
        rts
.endp

.proc emit (.byte a) .reg
        ldx list_size
        sta page_list,x
        inc list_size
        rts
.endp

; Returns the page's next byte in A. Preserves X and Y.
.proc read_page
        sty old_y
        ldy #0
        lda (page_cursor),y
        inw page_cursor
        ldy old_y:#0
        rts
.endp
