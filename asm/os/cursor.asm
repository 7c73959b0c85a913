; The cursor of S:, in any mode, and clearing the screen.

; Sets Z if the editor shares this screen, in which case its cursor is visible.
.proc has_text_cursor
        lda DINDEX
        bne done
        lda BOTSCR
        cmp #TEXT_ROWS
done    rts
.endp

; Returns STATUS_OK in Y, or ERROR_CURSOR for an off-screen cursor, which is homed so that the error can be printed.
.proc require_cursor
        jsr check_column
        bcs outside
        lda ROWCRS
        cmp mode_rows,x
        bcs outside
        ldy #STATUS_OK
        rts
outside jsr home_cursor
        ldy #ERROR_CURSOR
        rts
.endp

; Sets the carry if the cursor is beyond the right edge. Returns the mode in X.
.proc check_column
        lda DINDEX
        and #$0F
        tax
        lda COLCRS
        cmp mode_columns_low,x
        lda COLCRS+1
        sbc mode_columns_high,x
        rts
.endp

.proc advance_cursor
        inw COLCRS
        jsr check_column
        bcc done
next_row
        mwa #0 COLCRS
        inc ROWCRS
done    rts
.endp

; Stores the cursor position as the start point of the next DRAW.
.proc save_start_point
        mva ROWCRS OLDROW
        mwa COLCRS OLDCOL
        rts
.endp

; Clears from SAVMSC up to RAMTOP, as on an XL: programs move the two to clear other memory.
.proc clear_screen
        ldy SAVMSC
        ldx SAVMSC+1
        lda #0
        sta ADRESS
        sta OLDCHR
        sta TXTOLD+OLDCHR-OLDROW
page    stx ADRESS+1
clear   sta (ADRESS),y
        iny
        bne clear
        inx
        cpx RAMTOP
        bcc page
        jsr reset_logical_lines
        jsr home_cursor
        jmp restart_input
.endp

; Every row becomes a logical line of its own.
.proc reset_logical_lines
        lda #$FF
        ldx #3
mark    sta LOGMAP,x
        dex
        bpl mark
        rts
.endp
