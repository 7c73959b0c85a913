; The sixteen GRAPHICS modes, and writing the display list of one.

;                 mode  0   1   2   3   4   5   6   7   8   9  10  11  12  13  14  15
antic_modes       dta   2,  6,  7,  8,  9, 10, 11, 13, 15, 15, 15, 15,  4,  5, 12, 14
mode_rows         dta  24, 24, 12, 24, 48, 48, 96, 96,192,192,192,192, 24, 12,192,192
rows_above_window dta   0, 20, 10, 20, 40, 40, 80, 80,160,  0,  0,  0, 20, 10,160,160
mode_columns_low  dta  40, 20, 20, 40, 80, 80,160,160, 64, 80, 80, 80, 40, 40,160,160
mode_columns_high dta   0,  0,  0,  0,  0,  0,  0,  0,  1,  0,  0,  0,  0,  0,  0,  0
row_shifts        dta   3,  2,  2,  1,  1,  2,  2,  3,  3,  3,  3,  3,  3,  3,  2,  3 ; bytes in a row = 5 << this
pixel_shifts      dta   0,  0,  0,  2,  3,  2,  3,  2,  3,  1,  1,  1,  0,  0,  3,  2 ; pixels in a byte = 1 << this

; The offset of each screen below RAMTOP. Programs rely on these values, including the unused gaps.
screen_sizes_low  dta l(960,640,400,400,640,1120,2080,4000,7856,7856,7856,7856,1120,640,4000,7856)
screen_sizes_high dta h(960,640,400,400,640,1120,2080,4000,7856,7856,7856,7856,1120,640,4000,7856)

; Writes at ADRESS the list for HOLD1 rows of mode DINDEX, and for the text window if BOTSCR has one.
.proc write_display_list
        ldy #0
        lda #BLANK_8_LINES
        :3 jsr emit
        ldx DINDEX
        jsr get_fine_scroll_bit
        ora antic_modes,x
        sta HOLD2
        mwa SAVMSC MLTTMP
        lda screen_sizes_high,x
        ldx HOLD1
        cmp #$10
        bcc rest

        ldx #ROWS_BEFORE_4K
        jsr emit_rows
        adw MLTTMP #ROWS_BEFORE_4K*TEXT_COLUMNS
        lda HOLD1
        sec
        sbc #ROWS_BEFORE_4K
        tax
rest    jsr emit_rows

        lda HOLD2
        ldx #ANTIC_TEXT
        stx HOLD2
        and #FINE_SCROLLED
        beq window
        mwa #empty_row MLTTMP   ; the extra row that fine scrolling reveals
        ldx #1
        jsr emit_rows

window  ldx BOTSCR
        cpx #WINDOW_ROWS
        bne finish
        mwa TXTMSC MLTTMP
        jsr emit_rows

finish  mwa ADRESS MLTTMP
        lda #JUMP_AND_WAIT
with_address
        jsr emit
        lda MLTTMP
        jsr emit
        lda MLTTMP+1
emit    sta (ADRESS),y
        iny
        rts

; X rows of the instruction in HOLD2, showing the memory at MLTTMP.
emit_rows
        lda HOLD2
        ora #LOAD_ADDRESS
        jsr with_address
        lda HOLD2
        bne count
row     jsr emit
count   dex
        bne row
        rts

empty_row
        :TEXT_COLUMNS dta 0
.endp
