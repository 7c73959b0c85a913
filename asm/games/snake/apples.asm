; The apple. Its value decays with time, which rewards risky short cuts.

FRESH_POINTS = 50
STALE_POINTS = 10
DECAY_POINTS = 5
DECAY_TICKS  = 32               ; between two decrements

        .zpvar apple_cell, apple_points, apple_timer, last_tick .byte

; Puts the apple in the Nth free cell, for a random N. Unlike retrying random cells, this takes no longer when the board
; is nearly full.
.proc spawn_apple
        lda #CELLS
        sub length
        sta free_count
        lda RANDOM
reduce  sub free_count
        bcs reduce
        adc free_count
        tay

        ldx RANDOM              ; a random start cell evens out the modulo bias
next    inx
        cpx #BOARD_SIZE
        scc:ldx #0
        lda board,x
        bne next
        dey
        cpy #$FF
        bne next

        stx apple_cell
        mva #APPLE board,x
        mva #FRESH_POINTS apple_points
        mva #DECAY_TICKS apple_timer
        txa
        ldx #APPLE_TILE+RED
        jmp draw_tile

free_count dta 0
.endp

.proc eat_apple
        mva apple_points game.number
        mva #0 game.number+1
        jsr game.add_score
        game.play_effect #EVENT_VOICE #bite_sound
        jsr maybe_spawn_butterfly
        jsr set_time_of_day
        rts
.endp

; Animates the apple and decays its value, at most once per tick.
.proc update_apple
        lda outcome
        bne done
        lda game.ticks
        cmp last_tick
        beq done
        sta last_tick
        :2 lsr
        and #TILE_SIZE          ; selects the second image half of the time
        add #APPLE_TILE+RED
        tax
        lda apple_cell
        jsr draw_tile

        dec apple_timer
        bne done
        mva #DECAY_TICKS apple_timer
        lda apple_points
        cmp #STALE_POINTS
        seq:sbc #DECAY_POINTS
        sta apple_points
done    rts
.endp
