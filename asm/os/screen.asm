; S:, the screen as a device: a byte is the pixel or the character at the cursor.

.proc init_screen
        mva RAMSIZ RAMTOP
        mva #2 LMARGN
        mva #TEXT_COLUMNS-1 RMARGN
        rts
.endp

.proc screen_put
        sta ATACHR
        jsr wait_while_suspended
        lda ATACHR
        cmp #ATASCII_CLEAR
        beq clear
        jsr require_cursor
        bmi leave_screen
        jsr save_start_point
        jsr has_text_cursor
        beq text

        lda ATACHR
        cmp #ATASCII_EOL
        beq line
        jsr plot
        jsr advance_cursor
        jmp finish_screen
line    jsr advance_cursor.next_row
        jmp finish_screen

text    jsr hide_cursor
        lda ATACHR
        cmp #ATASCII_EOL
        beq text_line
        jsr print_glyph
        jmp finish_screen
text_line
        jsr start_new_line
        jmp finish_screen

clear   jsr clear_screen
.endp

.proc finish_screen
        jsr has_text_cursor
        bne done
        jsr show_cursor
done    jsr check_break
.endp

.proc leave_screen
        sty DSTAT
        lda ATACHR
        cpy #0
        rts
.endp

.proc screen_get
        jsr require_cursor
        bmi leave_screen
        jsr has_text_cursor
        bne read
        jsr hide_cursor
read    jsr read_pixel
        cpx #0
        bne color
        jsr to_atascii
color   sta ATACHR
        jsr advance_cursor
        jsr has_text_cursor
        bne finish_screen
        jsr require_cursor      ; the visible cursor cannot leave the screen
        jmp finish_screen
.endp

.proc screen_special
        lda ICCOMZ
        sec
        sbc #CIO_DRAW
        ldy #ERROR_BAD_COMMAND
        cmp #CIO_FILL-CIO_DRAW+1
        bcs leave_screen
        sta FILFLG
        jsr has_text_cursor
        bne draw
        jsr hide_cursor
draw    jsr draw_line
        bmi leave_screen
        bpl finish_screen
.endp
