; Drawing the snake. The body is static tiles. The head is three players that move ahead of them, and the tail is one
; tile whose image shrinks, so the whole snake appears to move pixel by pixel.

PUPILS_SPRITE = 0               ; in priority order, front to back
WHITES_SPRITE = 1
HEAD_SPRITE   = 2
TONGUE_SPRITE = 4

CELL_WIDTH  = 8                 ; colour clocks
CELL_HEIGHT = 16
HEAD_SIZE   = 3*CELL_HEIGHT
TAIL_SIZE   = 2*CELL_HEIGHT

CALM   = 0                      ; head poses; add the heading
BITING = 4
DAZED  = 8

FIFTH_PLAYER = $10              ; GPRIOR bit: missiles take playfield 3's colour, red

        .zpvar head_x, head_y, drawn_tail_cell, tail_heading .byte

heads   .sprites 'art/heads.txt'
tails   .bitmap 'art/tails.txt'

.proc init_sprites
        mva #SHADOW_COLOUR PCOLR0+PUPILS_SPRITE
        mva #$0E PCOLR0+WHITES_SPRITE
        mva #SKIN_COLOUR PCOLR0+HEAD_SPRITE
        mva #FIFTH_PLAYER+1 GPRIOR
        lda #0
        :4 sta SIZEP0+#
        rts
.endp

.proc draw_snake
        jsr update_tail_shape
        jsr compute_head_position
        lda #CALM
        ldx is_growing
        seq:lda #BITING
        ldx outcome
        cpx #CRASHED
        sne:lda #DAZED
.endp                           ; falls through to draw_head

; Draws the head in pose A at head_x, head_y.
.proc draw_head
        sta pose
        ora heading
        tax
        mva head_low,x game.source
        mva head_high,x game.source+1
        ldx #HEAD_SPRITE
        jsr draw_layer
        ldx #PUPILS_SPRITE
        jsr draw_layer
        ldx #WHITES_SPRITE
        jsr draw_layer

        lda game.ticks
        and #%101100            ; shows the tongue twice in every 64 ticks
        ora pose
        beq draw_tongue
        game.hide_sprite #TONGUE_SPRITE
        rts

draw_layer
        game.set_shape , #CELL_HEIGHT
        game.move_sprite , head_x head_y
        adw game.source #CELL_HEIGHT
        rts

pose            dta 0
head_low        :12 dta l(heads+#*HEAD_SIZE)
head_high       :12 dta h(heads+#*HEAD_SIZE)
.endp

.proc draw_tongue
        ldy heading
        mva widths,y SIZEM
        mwa #shape game.source
        lda heights,y
        game.set_shape #TONGUE_SPRITE
        lda head_x
        add dx,y
        pha
        lda head_y
        add dy,y
        tay
        pla
        jmp game.move_sprite

dx      dta 3, 3, -4, 8
dy      dta -6, 16, 7, 7
widths  dta 0, 0, 1, 1
heights dta 6, 6, 2, 2
shape   dta %11, %11, %10, %10, %01, %01
.endp

.proc compute_head_position
        ldx neck
        lda cell_column,x
        :3 asl
        adc #LAWN_LEFT
        sta head_x
        lda cell_row,x
        :4 asl
        adc #LAWN_TOP
        sta head_y

        lda progress+1
        :4 lsr                  ; scanlines
        ldx heading
        cpx #LEFT
        scc:lsr                 ; colour clocks
        ldy is_negative,x
        beq move
        eor #$FF
        add #1
move    cpx #LEFT
        bcs add_x
        add head_y
        sta head_y
        rts
add_x   add head_x
        sta head_x
        rts

is_negative dta 1, 0, 1, 0
.endp

; Draws a body tile in the cell that the head has left, joining the entry direction to the exit direction.
.proc draw_neck
        ldx neck
        lda board,x
        and #DIRECTION_BITS
        sta pointer
        lda heading
        :2 asl
        ora pointer
        tay
        lda #BODY_TILE
        ldx is_growing
        seq:lda #BULGE_TILE
        add tile_offsets,y
        tax
        lda neck
        jmp draw_tile

;       out:    up  down  left  right
tile_offsets
        dta     4,  0,    16,   20      ; in: up
        dta     0,  4,    8,    12      ; down
        dta     12, 20,   0,    0       ; left
        dta     8,  16,   0,    0       ; right
.endp

.proc move_tail_tile
        lda drawn_tail_cell
        jsr draw_grass
        ldx tail
        stx drawn_tail_cell
        lda board,x
        and #DIRECTION_BITS
        sta tail_heading
        txa
        ldx #TAIL_TILE
        jmp draw_tile
.endp

; Copies the current tail image into the font. Each heading has eight images, which fill one page.
.proc update_tail_shape
        lda progress+1
        and #$100-TAIL_SIZE
        ldx is_growing
        seq:lda #0
        ldx outcome
        cpx #CRASHED
        sne:lda #$100-TAIL_SIZE
        add #<tails
        sta pointer
        lda tail_heading
        adc #>tails
        sta pointer+1

        ldy #TAIL_SIZE-1
next    ldx font_offsets,y
        mva (pointer),y tiles+TAIL_TILE*8,x
        dey
        bpl next
        rts

; Maps a bitmap offset (row by row) to a font offset (character by character).
font_offsets
        :TAIL_SIZE dta [#/16]*16+[#%2]*8+[#/2]%8
.endp
