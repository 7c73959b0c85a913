; Opening S: and E:, which lays out a screen and its display list below RAMTOP.

BLANK_8_LINES  = $70            ; display list instructions
LOAD_ADDRESS   = $40
FINE_SCROLLED  = $20
JUMP_AND_WAIT  = $41
ANTIC_TEXT     = $02
NORMAL_PLAYFIELD = $22          ; for SDMCTL
PLAYFIELD_WIDTH  = $03
ROWS_BEFORE_4K = 94             ; in the 8 KB modes; ANTIC needs a new address there
FIRST_GTIA_MODE = 9
LAST_GTIA_MODE  = 11

; The mode is in ICAX2Z; ICAX1Z may have OPEN_TEXT_WINDOW and OPEN_KEEP_SCREEN.
screen_open
        lda ICAX2Z
        and #$0F
        bpl open_mode

editor_open
        lda #0
        beq open_mode

        org $EF9C
; Opens mode A. Returns a status in Y.
.proc open_mode
        and #$0F
        sta DINDEX
        jsr compute_screen_layout
        lda APPMHI
        cmp ADRESS
        lda APPMHI+1
        sbc ADRESS+1
        bcc fits
        lda DINDEX
        beq fits                ; fall back to mode 0, where the error can be displayed
        jsr editor_open
        ldy #ERROR_NO_MEMORY
        sty DERRF
        rts

fits    jsr reset_screen_variables
        jsr write_display_list
        mwa ADRESS SDLSTL
        sbw ADRESS #1 MEMTOP

        lda DINDEX
        beq clear
        lda ICAX1Z
        and #OPEN_KEEP_SCREEN
        bne window
clear   jsr clear_screen
window  jsr swap_cursors
        jsr place_cursor
        jsr swap_cursors
        jsr place_cursor
        lda SDMCTL
        and #$FF^PLAYFIELD_WIDTH
        ora #NORMAL_PLAYFIELD
        sta SDMCTL
        jmp succeed

place_cursor
        jsr home_cursor
        jsr find_pixel
        mwa ADRESS OLDADR
        ldy #0
        sty OLDROW
        sty OLDCOL
        sty OLDCOL+1
        mva (ADRESS),y OLDCHR
        lda DINDEX
        bne done
        lda SWPFLG              ; the window's cursor shows only if there is a window
        beq show
        lda BOTSCR
        cmp #WINDOW_ROWS
        bne done
show    jmp show_cursor
done    rts
.endp

; Sets SAVMSC, TXTMSC and BOTSCR; HOLD1 to the mode's row count, and ADRESS to the display list's address.
.proc compute_screen_layout
        ldx DINDEX
        lda #0
        sec
        sbc screen_sizes_low,x
        sta SAVMSC
        lda RAMTOP
        sbc screen_sizes_high,x
        sta SAVMSC+1
        mva #<[-WINDOW_ROWS*TEXT_COLUMNS] TXTMSC
        ldy RAMTOP
        dey
        sty TXTMSC+1

        mva #TEXT_ROWS BOTSCR
        mva mode_rows,x HOLD1
        ldy #8                  ; Y counts the display list's bytes, beyond one for each row
        lda ICAX1Z
        and #OPEN_TEXT_WINDOW
        beq extras
        lda rows_above_window,x
        beq extras
        sta HOLD1
        mva #WINDOW_ROWS BOTSCR
        ldy #8+2+WINDOW_ROWS
extras  lda screen_sizes_high,x
        cmp #$10
        bcc fine_scrolling
        iny
        iny
fine_scrolling
        jsr get_fine_scroll_bit
        beq place
        :3 iny

place   tya
        clc
        adc HOLD1
        sta HOLD2
        ldy SAVMSC+1
        lda SAVMSC
        cmp mode_rows,x
        beq earlier
        bcs ending
earlier dey                     ; the mode's longest list would cross a page, so each ends with the page before
        lda #0
ending  sec
        sbc HOLD2
        sta ADRESS
        sty ADRESS+1
        rts
.endp

; Returns FINE_SCROLLED if mode X is to scroll finely, or else 0.
.proc get_fine_scroll_bit
        txa
        bne coarse
        lda FINE
        beq coarse
        lda #FINE_SCROLLED
        rts
coarse  lda #0
        rts
.endp

.proc reset_screen_variables
        ldx #COLOR4-COLOR0
color   mva default_colors,x COLOR0,x
        dex
        bpl color

        ldx #LOGMAP-TABMAP-1
        lda #$01                ; a tab stop every eight columns
tabs    sta TABMAP,x
        dex
        bpl tabs
        jsr reset_logical_lines

        lda GPRIOR
        and #$3F
        sta GPRIOR
        lda DINDEX
        sec
        sbc #FIRST_GTIA_MODE-1
        cmp #LAST_GTIA_MODE-FIRST_GTIA_MODE+2
        bcs rest
        cmp #LAST_GTIA_MODE-FIRST_GTIA_MODE+1
        bne gtia
        ldx #6                  ; the sixteen hues take their brightness from the background
        stx COLOR4
gtia    lsr @
        ror @
        ror @
        ora GPRIOR
        sta GPRIOR

rest    mva #>DCSORG CHBAS
        mva #>ICSORG CHSALT
        mva #2 CHACT
        mva #NMI_VBI NMIEN
        lda #0
        sta TINDEX
        sta SWPFLG
        sta CRSINH
        sta BUFCNT
        sta VSFLAG
        lda POKMSK
        ora #IRQ_BREAK_KEY|IRQ_KEY
        sta POKMSK
        sta IRQEN
        rts

default_colors
        .byte $28, $CA, $94, $46, $00
.endp
