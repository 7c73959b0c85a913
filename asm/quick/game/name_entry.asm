; Name entry for a high score, by joystick or keyboard. The previous name is the default.

FIRST_REPEAT = 15               ; ticks until a held joystick starts to auto-repeat
NEXT_REPEAT  = 4

player_name     dta "PLAYER  "
name_address    dta a(0)
name_cursor     dta 0
name_is_default dta 0           ; the default is unedited, so typing replaces it
repeat_timer    dta 0

        .local alphabet
        dta " ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789.-"
        .endl

; A is the rank.
.proc enter_name (.byte a) .reg
        jsr find_row
        mva #0 name_cursor
        mva #1 name_is_default
        mva #FIRST_REPEAT repeat_timer

next    jsr draw_name
        jsr wait_tick
        jsr move_cursor
        jsr cycle_letter
        jsr type_letter
        lda key
        cmp #KEY_RETURN
        beq done
        jsr is_continue_pressed
        beq next

done    mva #NAME_LENGTH name_cursor
        jmp draw_name
.endp

; Finds the row of rank A, makes it pulse, and writes the hint.
.proc find_row
        tax
        adw score_rows #NAME_COLUMN name_address
        lda score_bands
        add #BAND_PF0
        sta blink_ink
next    dex
        beq hint
        adw name_address #ROW_SIZE
        adb blink_ink #BAND_SIZE
        jmp next

hint    adw score_rows #ENTRY_COUNT*ROW_SIZE target
        ldy #ROW_SIZE-1
copy    mva words,y (target),y
        dey
        bpl copy
        rts

words   dta " SIGN WITH STICK OR KEYS, THEN HIT FIRE "
.endp

.proc draw_name
        mwa name_address target
        ldy #NAME_LENGTH-1
next    lda player_name,y
        cpy name_cursor
        bne put
        lda ticks
        and #8
        seq:lda #"_"
        sne:lda player_name,y
        ora #SECOND_INK
put     sta (target),y
        dey
        bpl next
        rts
.endp

.proc move_cursor
        lda pressed
        and #JOY_LEFT
        bne move_cursor_left
        lda pressed
        and #JOY_RIGHT
        bne move_cursor_right
        rts
.endp

.proc move_cursor_left
        mva #0 name_is_default
        lda name_cursor
        seq:dec name_cursor
        rts
.endp

.proc move_cursor_right
        mva #0 name_is_default
        lda name_cursor
        cmp #NAME_LENGTH-1
        scs:inc name_cursor
        rts
.endp

.proc cycle_letter
        ldx #FIRST_REPEAT
        lda pressed
        and #JOY_UP|JOY_DOWN
        bne roll
        lda held
        and #JOY_UP|JOY_DOWN
        beq done
        dec repeat_timer
        bne done
        ldx #NEXT_REPEAT

roll    stx repeat_timer
        ldy name_cursor
        lda player_name,y
        jsr find_letter
        lda held
        and #JOY_UP
        beq down
        inx
        cpx #.len alphabet
        sne:ldx #0
        jmp change
down    dex
        spl:ldx #.len alphabet-1
change  mva alphabet,x player_name,y
        mva #0 name_is_default
done    rts
.endp

.proc type_letter
        ldy key
        bmi done
        lda (KEYDEF),y
        cmp #ATASCII_BACKSPACE
        beq erase
        cmp #'a'
        scc:sbc #'a'-'A'
        sub #' '                ; to a screen code
        jsr find_letter
        bmi done

        lda name_is_default
        beq put
        lda #" "
        ldy #NAME_LENGTH-1
clear   sta player_name,y-
        bpl clear
put     ldy name_cursor
        mva alphabet,x player_name,y
        jmp move_cursor_right

erase   ldy name_cursor
        lda player_name,y
        sne:jsr move_cursor_left
        ldy name_cursor
        mva #" " player_name,y
done    rts
.endp

; Returns the index of character A in `alphabet` in X. Sets N if it is absent.
.proc find_letter
        ldx #.len alphabet-1
next    cmp alphabet,x
        beq done
        dex
        bpl next
done    rts
.endp
