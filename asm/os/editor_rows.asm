; The editor's rows, and the logical lines of up to three rows that they form.
; LOGMAP has a bit set for each row that starts a logical line.

MAX_LINE_ROWS     = 3
LOGMAP_FIRST_BIT  = [LOGMAP-TABMAP]*8

; Points ADRESS at the cursor's row, and returns its column in Y.
find_cursor_address
        ldy COLCRS
        lda ROWCRS

; Points ADRESS at row A. Preserves Y.
.proc find_text_row
        ldx #3
        jmp find_row
.endp

; Advances to the next character of the logical line. At the end of the line, sets the carry instead.
.proc step_in_line
        lda COLCRS
        cmp RMARGN
        bcs wrap
        inc COLCRS
        rts
wrap    jsr find_last_row
        cmp ROWCRS
        beq done
        inc ROWCRS
        jsr move_to_left_margin
        clc
done    rts
.endp

; Sets LOGCOL, and returns it in A.
.proc find_logical_column
        jsr find_first_row
        lda COLCRS
row     cpy ROWCRS
        bcs done
        adc #TEXT_COLUMNS
        iny
        bne row
done    sta LOGCOL
        rts
.endp

; find_first_row and find_last_row return a row of the cursor's logical line in A and Y.
.proc find_first_row
        ldy ROWCRS
from_y  tya
        beq done
        jsr row_starts_line
        bcs done
        dey
        bpl from_y
done    tya
        rts
.endp

.proc find_last_row
        ldy ROWCRS
next    iny
        cpy BOTSCR
        bcs done
        tya
        jsr row_starts_line
        bcc next
done    dey
        tya
        rts
.endp

; Adds a row to the cursor's logical line, unless it already has three.
.proc extend_line
        jsr find_first_row
        sta HOLD2
        jsr find_last_row
        sec
        sbc HOLD2
        cmp #MAX_LINE_ROWS-1
        bcs done
        iny
        cpy BOTSCR
        bcc insert
        jsr scroll_screen
        jmp join
insert  tya
        jsr insert_row
join    jsr find_last_row
        iny
        tya
        clc
        jmp mark_row
done    rts
.endp

; Scrolls the top logical line off the screen. The cursor and the start of the input move with the text.
.proc scroll_screen
        lda FINE
        beq move
        mva #8 VSFLAG           ; the VBI fine-scrolls the screen up by one row
glide   lda VSFLAG
        bne glide

move    lda #0
        jsr remove_row
        inc SCRFLG
        lda ROWCRS
        beq input
        dec ROWCRS
input   lda BUFSTR
        beq more
        dec BUFSTR
more    lda #0
        jsr row_starts_line
        bcc scroll_screen
        rts
.endp

; Removes row A. Those below it move up.
.proc remove_row
        sta TMPROW
next    ldx TMPROW
        inx
        cpx BOTSCR
        bcs blank_row
        txa
        jsr copy_row
        inc TMPROW
        bne next
.endp

; Makes row A an empty logical line. It and those below move down.
.proc insert_row
        sta HOLD1
        mva BOTSCR TMPROW
next    dec TMPROW
        lda HOLD1
        cmp TMPROW
        bcs blank_row
        ldx TMPROW
        dex
        txa
        jsr copy_row
        jmp next
.endp

; Makes row TMPROW an empty logical line.
.proc blank_row
        lda TMPROW
        jsr find_text_row
        lda #0
        ldy #TEXT_COLUMNS-1
clear   sta (ADRESS),y
        dey
        bpl clear
        lda TMPROW
        sec
        bcs mark_row
.endp

; Copies row A to row TMPROW.
.proc copy_row
        pha
        jsr find_text_row
        mwa ADRESS MLTTMP
        lda TMPROW
        jsr find_text_row
        ldy #TEXT_COLUMNS-1
copy    .rept 4
        mva (MLTTMP),y (ADRESS),y
        dey
        .endr
        bpl copy
        pla
        jsr row_starts_line
        lda TMPROW
.endp

; Row A starts a logical line if the carry is set.
mark_row
        php
        clc
        adc #LOGMAP_FIRST_BIT
        plp

; Copies the carry to bit A of TABMAP, which LOGMAP follows.
.proc write_map_bit
        php
        jsr find_map_bit
        ora TABMAP,x
        plp
        bcs store
        eor BITMSK
store   sta TABMAP,x
        rts
.endp

; Sets the carry if row A starts a logical line. Preserves Y.
row_starts_line
        clc
        adc #LOGMAP_FIRST_BIT

.proc read_map_bit
        jsr find_map_bit
        and TABMAP,x
        cmp #1
        rts
.endp

; Returns the byte of bit A in X, and its mask in A and BITMSK.
.proc find_map_bit
        pha
        and #7
        tax
        mva single_bits,x BITMSK
        pla
        :3 lsr @
        tax
        lda BITMSK
        rts
.endp
