; Drawing the garden. A cell is a tile of four characters, defined in art/tiles.txt.

TILE_SIZE  = 4
GRASS_TILE = 0
TUFT_TILE  = 4
TAIL_TILE  = 8
APPLE_TILE = 12                 ; two animation frames
BODY_TILE  = 20                 ; horizontal, vertical, then corners: up-left, up-right, down-left, down-right
BULGE_TILE = 44                 ; the same with an apple inside
WALL_TOP   = 68                 ; two characters
WALL_SIDE  = 70
TREES      = 72                 ; two rows of eight
RED        = $80

.proc draw_garden
        ldx #ROW_BYTES-1
column  txa
        and #7
        add #TREES+RED
        sta tree_rows,x
        adc #8
        sta tree_rows+ROW_BYTES,x
        txa
        and #1
        ora #WALL_TOP+RED
        sta top_wall,x
        sta bottom_wall,x
        dex
        bpl column

        mwa #lawn pointer
        ldx #ROWS*2
sides   lda #WALL_SIDE+RED
        ldy #0
        sta (pointer),y
        ldy #ROW_BYTES-1
        sta (pointer),y
        adw pointer #ROW_BYTES
        dex
        bne sides

        mva #TOP_LEFT cell
next    ldx cell
        lda board,x
        cmp #WALL
        beq skip
        txa
        bcs body
        jsr draw_grass
        jmp skip
body    cmp head
        beq no_tile
        ldx #BODY_TILE
        jsr draw_tile
        jmp skip
no_tile jsr draw_grass
skip    inc cell
        lda cell
        cmp #BOARD_SIZE
        bne next

        mva tail drawn_tail_cell
        jsr move_tail_tile
        jmp set_time_of_day

cell    dta 0
.endp

; Draws grass in cell A. A fixed pseudo-random set of cells has a tuft.
.proc draw_grass
        tay
        ldx grass_tiles,y
.endp                           ; falls through to draw_tile

; Draws tile X in cell A.
.proc draw_tile
        tay
        mva address_low,y game.target
        mva address_high,y game.target+1
        txa
        ldy #ROW_BYTES
        jmp game.draw_square_tile
.endp

; Indexed by cell
cell_column     :BOARD_SIZE dta [#%STRIDE-1]&$FF
cell_row        :BOARD_SIZE dta [#/STRIDE-1]&$FF
address_low     :BOARD_SIZE dta l(lawn+1+[#/STRIDE-1]*2*ROW_BYTES+[#%STRIDE-1]*2)
address_high    :BOARD_SIZE dta h(lawn+1+[#/STRIDE-1]*2*ROW_BYTES+[#%STRIDE-1]*2)
grass_tiles     :BOARD_SIZE dta [[#*#*7+#*3]%23<3]*TUFT_TILE

; The time of day advances with every 16 segments. It selects the sky and lawn colours, and the music gets faster.
        .zpvar hour .byte

.proc set_time_of_day
        lda length
        :4 lsr
        pha
        cmp #.len tempos
        scc:lda #.len tempos-1
        tax
        mva tempos,x game.tempo
        pla
        and #3
        tax
        stx hour
        lda sky_colours,x
        .rept 3
        sta colours+#*game.BAND_SIZE
        add #2
        .endr
        lda #0
        jmp set_lawn_colours

        .local tempos
        dta 9, 8, 7, 6, 5
        .endl
sky_colours
        dta $84, $74, $44, $60
.endp

; Sets the lawn's bands to two alternating shades, with A added to their luminance.
.proc set_lawn_colours
        and #%1110
        ldx hour
        add grass_colours,x
        jsr game.correct_ntsc_hue
        ldx #[ROWS+1]*game.BAND_SIZE
next    sta lawn_colours,x
        eor #2
        pha
        lda #BRICK_COLOUR
        jsr game.correct_ntsc_hue
        sta lawn_colours+game.BAND_PF3,x
        txa
        sub #game.BAND_SIZE
        tax
        pla
        bcs next
        rts

grass_colours
        dta $B4, $C4, $C2, $A2
.endp
