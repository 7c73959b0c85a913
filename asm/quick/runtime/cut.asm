; CUT: copies the columns COUNT to TARGET of the rows Y to X to the address SOURCE, at V2.0's speed.
; The format is the width in pixels (a word), the bytes per row, the row count, the rows, and a 0. Each row starts with
; the first pixel in bit 7, and includes one more byte of the screen than the rectangle touches.
ROW_SIZE = RIGHT
ROW_COUNT = RIGHT+1
SHIFT_COUNT = REMAINDER
SHIFTS_LEFT = REMAINDER+1
        sty ROW_COUNT
        txa
        sub ROW_COUNT
        add #1
        pha
        sbw TARGET COUNT LEFT   ; the width, less 1
        ldy #0
        lda LEFT
        add #1
        sta (SOURCE),y
        iny
        lda LEFT+1
        adc #0
        sta (SOURCE),y
        lda COUNT
        and #7
        add LEFT
        sta ROW_SIZE
        lda LEFT+1
        adc #0
        lsr @
        lda ROW_SIZE
        ror @
        :2 lsr @
        add #2
        sta ROW_SIZE
        iny
        sta (SOURCE),y
        ldy ROW_COUNT
        jsr .locate_pixel
        sta SHIFT_COUNT
        pla
        sta ROW_COUNT
        ldy #3
        sta (SOURCE),y
        adw SOURCE #4
        ldx #80
        dex:rne

row     ldy ROW_SIZE
copy    dey
        mva (TARGET),y (SOURCE),y
        nop
        tya
        bne copy
        mva SHIFT_COUNT SHIFTS_LEFT
        beq next_row
shift   ldy ROW_SIZE
        dey
        ldx #2
        dex:rne
        clc
shift_byte
        lda (SOURCE),y
        rol @
        sta (SOURCE),y
        php
        plp
        dey
        bpl shift_byte
        dec SHIFTS_LEFT
        bne shift
next_row
        adw TARGET #40
        lda SOURCE
        add ROW_SIZE
        sta SOURCE
        scc:inc SOURCE+1
        ldx #13
        dex:rne
        dec ROW_COUNT
        bne row
        txa
        tay
        sta (SOURCE),y
        rts
