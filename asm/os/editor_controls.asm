; The editor's control characters.

control_characters
        .byte ATASCII_UP, ATASCII_DOWN, ATASCII_LEFT, ATASCII_RIGHT
        .byte ATASCII_ESCAPE, ATASCII_CLEAR, ATASCII_BACKSPACE, ATASCII_TAB
        .byte ATASCII_DELETE_LINE, ATASCII_INSERT_LINE, ATASCII_CLEAR_TAB, ATASCII_SET_TAB
        .byte ATASCII_BELL, ATASCII_DELETE, ATASCII_INSERT, ATASCII_EOL
CONTROL_COUNT = *-control_characters

control_routines
        .word move_cursor_up-1, move_cursor_down-1, move_cursor_left-1, move_cursor_right-1
        .word set_escape_flag-1, clear_screen-1, erase_previous_character-1, move_to_next_tab-1
        .word delete_line-1, insert_line-1, clear_tab-1, set_tab-1
        .word bell-1, delete_character-1, insert_character-1, start_new_line-1
        .word home_cursor-1, to_bottom-1, move_to_left_margin-1, move_to_right_margin-1 ; the first four, with SUPERF

; Returns the index of control character A in X, or sets N. Preserves A.
.proc find_control
        ldx #CONTROL_COUNT-1
        cmp #' '
        bcc search
        cmp #ATASCII_CLEAR
        bcs search
        ldx #$FF                ; most text needs no search
        rts
search  cmp control_characters,x
        beq done
        dex
        bpl search
done    rts
.endp

.proc execute_control
        txa
        cmp #4
        bcs call
        lsr SUPERF
        bcc call
        ora #CONTROL_COUNT
call    asl @
        tax
        lda control_routines+1,x
        pha
        lda control_routines,x
        pha
        rts
.endp

.proc set_escape_flag
        mva #$80 ESCFLG
        rts
.endp

; The cursor keys wrap around the screen's edges.
.proc move_cursor_up
        dec ROWCRS
        bmi move_to_last_row
        rts
.endp

to_bottom
        jsr move_to_left_margin
.proc move_to_last_row
        ldx BOTSCR
        dex
        stx ROWCRS
        rts
.endp

.proc move_cursor_down
        inc ROWCRS
        lda ROWCRS
        cmp BOTSCR
        bcc done
        mva #0 ROWCRS
done    rts
.endp

.proc move_cursor_left
        lda LMARGN
        cmp COLCRS
        bcs move_to_right_margin
        dec COLCRS
        rts
.endp

.proc move_to_right_margin
        mva RMARGN COLCRS
        rts
.endp

.proc move_cursor_right
        lda COLCRS
        cmp RMARGN
        bcs move_to_left_margin
        inc COLCRS
        rts
.endp

; Graphics modes have no margin.
.proc home_cursor
        lda #0
        sta ROWCRS
        sta COLCRS
        sta COLCRS+1
        lda DINDEX
        beq move_to_left_margin
        rts
.endp

.proc move_to_left_margin
        mva LMARGN COLCRS
        rts
.endp

.proc start_new_line
        jsr move_to_left_margin
        inc ROWCRS
        lda ROWCRS
        cmp BOTSCR
        bcc done
        jmp scroll_screen
done    rts
.endp

; Stops at the start of the logical line.
.proc erase_previous_character
        lda LMARGN
        cmp COLCRS
        bcc erase
        jsr find_first_row
        cmp ROWCRS
        beq done
        dec ROWCRS
erase   jsr move_cursor_left
        jsr find_cursor_address
        mva #0 (ADRESS),y
done    rts
.endp

.proc move_to_next_tab
        jsr step_in_line
        bcs start_new_line
        jsr find_logical_column
        jsr read_map_bit
        bcc move_to_next_tab
        rts
.endp

.proc set_tab
        jsr find_logical_column
        sec
        jmp write_map_bit
.endp

.proc clear_tab
        jsr find_logical_column
        clc
        jmp write_map_bit
.endp

.proc insert_line
        lda ROWCRS
        jsr insert_row
        jsr move_to_left_margin
        jmp restart_input
.endp

.proc delete_line
        jsr find_first_row
        sta ROWCRS
row     lda ROWCRS
        jsr remove_row
        lda ROWCRS
        jsr row_starts_line
        bcc row
        jsr move_to_left_margin
        jmp restart_input
.endp

; Shifts the rest of the logical line to the right, adding a row if necessary.
.proc insert_character
        jsr save_cursor
        mva #0 INSDAT
shift   jsr find_cursor_address
        lda (ADRESS),y
        tax
        mva INSDAT (ADRESS),y
        stx INSDAT
        jsr step_in_line
        bcc shift
        lda INSDAT
        beq restore_cursor
        jsr extend_line
        jsr step_in_line
        bcc shift
        bcs restore_cursor
.endp

; Shifts the rest of the logical line to the left, and removes its last row if that becomes empty.
.proc delete_character
        jsr save_cursor
shift   jsr find_cursor_address
        mwa ADRESS SAVADR
        sty INSDAT
        jsr step_in_line
        bcs last
        jsr find_cursor_address
        lda (ADRESS),y
        ldy INSDAT
        sta (SAVADR),y
        jmp shift

last    ldy INSDAT
        mva #0 (SAVADR),y
        lda ROWCRS
        cmp HOLD4
        beq restore_cursor
        ldy #TEXT_COLUMNS-1
empty   lda (SAVADR),y
        bne restore_cursor
        dey
        bpl empty
        lda ROWCRS
        jsr remove_row
.endp

; Restores the saved cursor position, adjusted for any scrolling since.
.proc restore_cursor
        lda HOLD4
        sec
        sbc SCRFLG
        sta ROWCRS
        mva TMPCOL COLCRS
        rts
.endp

.proc save_cursor
        mva ROWCRS HOLD4
        mva COLCRS TMPCOL
        rts
.endp
