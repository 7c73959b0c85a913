; A butterfly crosses the garden after every eighth apple. Catching it scores, and adds no segment.

BUTTERFLY_SPRITE = 3            ; player 3
BUTTERFLY_HEIGHT = 10
BUTTERFLY_POINTS = 200
BUTTERFLY_START  = 36
BUTTERFLY_END    = 216

        .zpvar butterfly_x .byte        ; 0 when there is none
        .zpvar butterfly_y, butterfly_lane, butterfly_tick .byte

wing_shapes
        .sprites 'art/butterfly.txt'
wave_offsets
        dta sin(16, 16, 64)

.proc maybe_spawn_butterfly
        lda length
        sub #START_LENGTH
        and #7
        ora butterfly_x
        seq:rts
        lda RANDOM
        and #%1110000
        add #LAWN_TOP+2
.endp                           ; falls through to spawn_butterfly

; Starts the butterfly. A is the top scanline of its lane.
.proc spawn_butterfly
        sta butterfly_lane
        mva #BUTTERFLY_START butterfly_x
        game.play_effect #EXTRA_VOICE #butterfly_sound
        rts
.endp

.proc hide_butterfly
        mva #0 butterfly_x
        game.hide_sprite #BUTTERFLY_SPRITE
        rts
.endp

.proc move_butterfly
        lda butterfly_x
        beq done
        lda game.ticks
        cmp butterfly_tick
        beq done
        sta butterfly_tick
        and #3
        beq draw                ; skip every fourth tick, so that the slowest snake can catch it
        inc butterfly_x
        lda butterfly_x
        cmp #BUTTERFLY_END
        beq hide_butterfly

draw    lda game.ticks
        lsr
        and #63
        tax
        lda wave_offsets,x
        add butterfly_lane
        sta butterfly_y
        game.move_sprite #BUTTERFLY_SPRITE butterfly_x butterfly_y
        lda game.ticks
        :2 lsr
        and #3
        tay
        mva colours,y PCOLR0+BUTTERFLY_SPRITE
        lda offsets,y
        add #<wing_shapes
        sta game.source
        lda #>wing_shapes
        adc #0
        sta game.source+1
        game.set_shape #BUTTERFLY_SPRITE #BUTTERFLY_HEIGHT
done    rts

offsets :4 dta #*BUTTERFLY_HEIGHT
colours dta $9E, $7C, $5C, $7C
.endp

.proc check_butterfly_catch
        lda butterfly_x
        beq done
        sub head_x
        add #CELL_WIDTH-1
        cmp #2*CELL_WIDTH-1
        bcs done
        lda butterfly_y
        sub head_y
        add #BUTTERFLY_HEIGHT
        cmp #BUTTERFLY_HEIGHT+CELL_HEIGHT
        bcs done
        game.add_score #BUTTERFLY_POINTS
        game.play_effect #EXTRA_VOICE #catch_sound
        show_message #caught_text
        jmp hide_butterfly
done    rts
.endp
