; Sprites 0 to 3 are the players and 4 to 7 the missiles. The game sets their positions; the next wait draws them.

SPRITE_COUNT  = 8
FIRST_MISSILE = 4
FIFTH_PLAYER  = $10

sprite_x        :SPRITE_COUNT dta 0
sprite_y        :SPRITE_COUNT dta 0
sprite_height   :SPRITE_COUNT dta 0
shape_low       :SPRITE_COUNT dta 0
shape_high      :SPRITE_COUNT dta 0
needs_drawing   :SPRITE_COUNT dta 0
drawn_y         :SPRITE_COUNT dta 0
drawn_height    :SPRITE_COUNT dta 0

sprite_page     dta h(player_memory, player_memory+$100, player_memory+$200, player_memory+$300)
                :4 dta h(missile_memory)
missile_bits    dta $03, $0C, $30, $C0
first_missile_sprite dta FIRST_MISSILE

; Combines the four missiles into a fifth player, sprite 4.
.proc join_missiles
        lda GPRIOR
        ora #FIFTH_PLAYER
        sta GPRIOR
        mva #FIRST_MISSILE+1 first_missile_sprite
        rts
.endp

; Sets the shape of sprite X to the A rows at `source`.
.proc set_shape (.byte x, a) .reg
        sta sprite_height,x
        mva source shape_low,x
        mva source+1 shape_high,x
        mva #1 needs_drawing,x
        rts
.endp

; Moves sprite X to colour clock A, with its top row on scanline Y.
.proc move_sprite (.byte x, a, y) .reg
        sta sprite_x,x
        tya
        cmp sprite_y,x
        beq done
        sta sprite_y,x
        mva #1 needs_drawing,x
done    rts
.endp

.proc hide_sprite (.byte x) .reg
        mva #0 sprite_x,x
        sta sprite_y,x
        mva #1 needs_drawing,x
        rts
.endp

.proc hide_sprites
        ldx #SPRITE_COUNT-1
next    jsr hide_sprite
        dex
        bpl next
        rts
.endp

.proc draw_sprites
        ldx #SPRITE_COUNT-1
        lda first_missile_sprite
        cmp #FIRST_MISSILE
        beq next

        lda sprite_x+FIRST_MISSILE      ; missile 3 is the fifth player's left end
        clc
        .rept 4
        sta HPOSM3-#
        adc #2
        .endr
        ldx #FIRST_MISSILE
        bne draw

next    mva sprite_x,x HPOSP0,x
draw    lda needs_drawing,x
        seq:jsr redraw_sprite
        dex
        bpl next
        rts
.endp

.proc redraw_sprite
        mva #0 needs_drawing,x
        mva sprite_page,x target+1
        jsr find_stale_rows
        seq:jsr erase_sprite

        mva shape_low,x source
        mva shape_high,x source+1
        mva sprite_y,x target
        sta drawn_y,x
        eor #$FF                ; clip to the end of the page: the next sprite follows it
        add #1
        cmp sprite_height,x
        scc:lda sprite_height,x
        sta drawn_height,x
        tay
        bne copy_sprite
        rts
.endp

; Returns the number of rows to erase at `target` in Y, with Z set for none. After a short move, the new shape
; overwrites most rows of the old one.
.proc find_stale_rows
        mva drawn_y,x target
        cpx first_missile_sprite
        bcs all
        lda drawn_height,x
        cmp sprite_height,x
        bne all
        lda sprite_y,x
        beq all                 ; hidden
        sbc drawn_y,x
        bcc upwards
        cmp drawn_height,x
        bcs all
        tay
        rts

upwards eor #$FF
        adc #1
        cmp drawn_height,x
        bcs all
        tay
        lda sprite_y,x
        adc drawn_height,x
        sta target
        tya
        rts

all     ldy drawn_height,x
        rts
.endp

; copy_sprite and erase_sprite process Y rows at `target`.
.proc copy_sprite
        cpx first_missile_sprite
        bcs missile
        dey
        beq top
player  mva (source),y (target),y
        dey
        bne player
top     mva (source),y (target),y
        rts

missile dey                     ; the four missiles share each byte
        lda (source),y
        and missile_bits-FIRST_MISSILE,x
        ora (target),y
        sta (target),y
        tya
        bne missile
        rts
.endp

.proc erase_sprite
        cpx first_missile_sprite
        bcs missile
        lda #0
player  dey
        sta (target),y
        bne player
        rts

missile dey
        lda missile_bits-FIRST_MISSILE,x
        eor #$FF
        and (target),y
        sta (target),y
        tya
        bne missile
        rts
.endp
