; E:, the screen editor: printing, and reading a line that the user may edit anywhere on the screen.
;
; Under a graphics mode the editor works in the text window. The window's cursor and address are then swapped
; into page zero for the length of each call.

TEXT_COLUMNS = 40
TEXT_ROWS    = 24
WINDOW_ROWS  = 4
WARNING_COLUMN = 113            ; typing here rings the bell: the logical line is nearly full

.proc editor_put
        sta ATACHR
        jsr enter_editor
        bmi leave_editor
        jsr wait_while_suspended
        jsr hide_cursor
        jsr process_character
.endp

.proc finish_editing
        jsr show_cursor
        jsr check_break
.endp

; Returns the status in Y, and ATACHR in A.
.proc leave_editor
        sty DSTAT
        lda SWPFLG
        beq done
        jsr swap_cursors
done    lda ATACHR
        ldy DSTAT
        rts
.endp

; Selects the editor's screen, opening a new one if a graphics mode has no text window. Returns a status in Y.
.proc enter_editor
        lda BOTSCR
        cmp #WINDOW_ROWS
        beq window
        lda DINDEX
        beq check
        jsr editor_open
        jmp check
window  lda SWPFLG
        bne check
        jsr swap_cursors

check   lda RMARGN
        cmp #TEXT_COLUMNS
        bcc row
        mva #TEXT_COLUMNS-1 RMARGN
row     lda ROWCRS
        cmp BOTSCR
        jcs require_cursor.outside
        jmp require_cursor
.endp

.proc swap_cursors
        ldx #OLDADR+1-ROWCRS
swap    lda ROWCRS,x
        ldy TXTROW,x
        sta TXTROW,x
        sty ROWCRS,x
        dex
        bpl swap
        lda SWPFLG
        eor #$FF
        sta SWPFLG
        rts
.endp

; The first call accepts typing until Return. It and the following calls return that line from screen memory.
.proc editor_get
        jsr enter_editor
        bmi leave_editor
        jsr hide_cursor
        lda BUFCNT
        bne deliver
        jsr type_line
        bmi leave_editor
        jsr measure_line

deliver dec BUFCNT
        beq line_end
        jsr find_cursor_address
        lda (ADRESS),y
        jsr to_atascii
        sta ATACHR
        jsr step_in_line
        jmp finish_editing

line_end
        jsr find_last_row
        sta ROWCRS
        jsr start_new_line
        mva #ATASCII_EOL ATACHR
        jmp finish_editing
.endp

; Echoes keys until Return. BUFSTR keeps where the input starts: after the prompt, or at the start of whichever
; other logical line the cursor is moved to. Returns a status in Y.
.proc type_line
        mva ROWCRS BUFSTR
        mva COLCRS BUFSTR+1
key     jsr show_cursor
        jsr keyboard_get
        bmi done
        jsr hide_cursor
        lda ATACHR
        cmp #ATASCII_EOL
        beq entered
        jsr process_character
        jsr find_logical_column
        cmp #WARNING_COLUMN
        bne moved
        jsr bell

moved   ldy BUFSTR
        jsr find_first_row.from_y
        sta HOLD3
        jsr find_first_row
        cmp HOLD3
        beq key
        jsr restart_input
        jmp key

entered ldy #STATUS_OK
done    rts
.endp

.proc restart_input
        jsr find_first_row
        sta BUFSTR
        mva LMARGN BUFSTR+1
        rts
.endp

; Sets BUFCNT to the length of the input, without trailing blanks but with its end of line, and moves to its start.
.proc measure_line
        jsr rewind
        lda #1
        sta BUFCNT
        sta HOLD3
cell    inc HOLD3
        jsr find_cursor_address
        lda (ADRESS),y
        beq blank
        mva HOLD3 BUFCNT
blank   jsr step_in_line
        bcc cell
rewind  mva BUFSTR ROWCRS
        mva BUFSTR+1 COLCRS
        rts
.endp

; Prints ATACHR, or executes it if it is a control character.
.proc process_character
        mva #0 SCRFLG
        lda ATACHR
        cmp #ATASCII_EOL
        beq control             ; even after Esc
        lda ESCFLG
        ora DSPFLG
        bne glyph
control lda ATACHR
        jsr find_control
        bmi glyph
        asl ESCFLG
        jmp execute_control
glyph   mva #0 ESCFLG
.endp

; Prints ATACHR and advances the cursor. Passing the right margin extends the logical line, up to its limit.
.proc print_glyph
        lda ATACHR
        jsr to_screen_code
        sta CHAR
        jsr find_cursor_address
        mva CHAR (ADRESS),y
        jsr step_in_line
        bcc done
        jsr extend_line
        jmp start_new_line
done    rts
.endp

.proc hide_cursor
        ldy #0
        mva OLDCHR (OLDADR),y
        rts
.endp

; Saves the character at the cursor and, unless CRSINH is set, inverts it.
.proc show_cursor
        jsr find_logical_column
        jsr find_cursor_address
        tya
        clc
        adc ADRESS
        sta OLDADR
        lda ADRESS+1
        adc #0
        sta OLDADR+1
        mva (ADRESS),y OLDCHR
        ldx CRSINH
        bne done
        eor #$80
        sta (ADRESS),y
done    rts
.endp

; Control-1 suspends output.
.proc wait_while_suspended
        lda SSFLAG
        bne wait_while_suspended
        rts
.endp
