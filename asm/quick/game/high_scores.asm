; The table of seven high scores: default entries, insertion and display on a page.

NAME_COLUMN  = 3
SCORE_COLUMN = 13
SECOND_INK   = $40
NEXT_HUE     = $10

score_rows      dta a(0)        ; where the page shows the first entry
score_bands     dta 0

; Loads the table from `file_name`. Without a valid file, the scores descend to 0 in steps of `step`.
.proc load_scores (.word file_name, step) .var
        jsr clear_score
        mwa #names source
        ldy #TABLE_SIZE-ENTRY_SIZE
next    jsr write_entry
        sty offset
        add_score step
        adw source #NAME_LENGTH
        lda offset
        sub #ENTRY_SIZE
        tay
        bcs next
        jsr clear_score
        jmp read_score_file

step    dta a(0)
offset  dta 0
names   dta "CANDY   ", "COLLEEN ", "FREDDIE ", "GTIA    ", "POKEY   ", "ANTIC   ", "SALLY   "
.endp

; If the score qualifies, prompts for a name on `page` and saves the table. Returns the rank in A, or 0.
.proc record_score (.word page) .var
        ldx #SCORE_DIGITS-1
        lda #0
digit   ora score,x
        dex
        bpl digit
        tax
        beq done                ; a score of 0 would tie with the last default entry
        jsr read_score_file
        jsr insert_entry
        beq done
        show_page page
        enter_name rank
        jsr write_named_entry
        jsr read_score_file     ; another machine may have saved a score during the name entry
        lda file_is_read
        seq:jsr insert_entry
        jsr write_score_file
        lda rank
done    rts

; Inserts the score at its rank, and returns that rank in A and Z.
insert_entry
        mva #0 rank
        sta offset
find    inc rank
        ldy offset
        jsr compare_score
        bcs found
        adb offset #ENTRY_SIZE
        cmp #TABLE_SIZE
        bne find
        mva #0 rank
        rts

found   ldy #TABLE_SIZE-ENTRY_SIZE
shift   cpy offset
        beq insert
        dey
        mva high_scores,y high_scores+ENTRY_SIZE,y
        jmp shift
insert  jsr write_named_entry
        lda rank
        rts

write_named_entry
        mwa #player_name source
        ldy offset
        jmp write_entry

page    dta a(0)
rank    dta 0
offset  dta 0
.endp

; Writes the name at `source` and the score to the entry at offset Y. Preserves Y.
.proc write_entry
        tya:pha
        tax
        ldy #0
name    mva (source),y+ high_scores,x+
        cpy #NAME_LENGTH
        bne name
points  mva score-NAME_LENGTH,y+ high_scores,x+
        cpy #ENTRY_SIZE
        bne points
        pla:tay
        rts
.endp

; Handles PAGE_SCORES: adds a row per entry, each in the next hue, and an empty row for the name entry hint.
.proc add_scores
        mwa page_row score_rows
        mva bands_size score_bands
        jsr read_page
        sta colour
        mva #0 offset
        mva #"1"+SECOND_INK rank

row     ldx #PAGE_WIDE-PAGE_SMALL
        lda colour
        jsr start_text_row
        ldy #NAME_COLUMN-2
        mva rank (page_row),y
        ldx offset
        ldy #NAME_COLUMN
name    mva high_scores,x+ (page_row),y+
        cpy #NAME_COLUMN+NAME_LENGTH
        bne name
        ldy #SCORE_COLUMN
points  lda high_scores,x+
        ora #"0"+SECOND_INK
        sta (page_row),y+
        cpy #SCORE_COLUMN+SCORE_DIGITS
        bne points
        stx offset
        jsr emit_row
        inc rank
        adb colour #NEXT_HUE
        lda offset
        cmp #TABLE_SIZE
        bne row

        emit #DL_BLANK_4
        ldx #0
        lda #WHITE-4
        jsr start_text_row
        jmp emit_row

colour  dta 0
offset  dta 0
rank    dta 0
.endp
