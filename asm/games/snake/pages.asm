; The title, high score and ending pages.

        .macro logo_rows
        dta game.PAGE_INKS, $EE, $C0, BRICK_COLOUR
        dta game.PAGE_LOGO, a(logo), 26, $C6, $C8, $D8, $DA, $EA, $1C, $1A, $28, $1A, $EA, $DA, $D8, $C8
        .endm

; Half of a tile: its upper characters when `half` is 0, and its lower ones when it is 2
        .macro half_tiles count, tile, half
        .rept :count
        dta :tile+:half, :tile+:half+1
        .endr
        .endm

        .macro page_snake half
        half_tiles 1 TUFT_TILE :half
        half_tiles 1 GRASS_TILE :half
        half_tiles 1 TAIL_TILE :half
        half_tiles 3 BODY_TILE :half
        half_tiles 1 BULGE_TILE :half
        half_tiles 4 BODY_TILE :half
        half_tiles 3 GRASS_TILE :half
        half_tiles 1 APPLE_TILE+RED :half
        half_tiles 1 GRASS_TILE :half
        half_tiles 1 TUFT_TILE :half
        .endm

        .macro lawn_rows
        dta game.PAGE_PAPER, $C2, game.PAGE_GAP, 4, game.PAGE_PAPER, $C4, game.PAGE_GAP, 4
        dta game.PAGE_FONT, >tiles, game.PAGE_INKS, SKIN_COLOUR, MARKS_COLOUR, BRICK_COLOUR
        dta game.PAGE_TILES, SHADOW_COLOUR
        page_snake 0
        dta game.PAGE_MORE
        page_snake 2
        dta game.PAGE_FONT, >letters, game.PAGE_INKS, $0E, $1C, BRICK_COLOUR, game.PAGE_GAP, 6
        dta game.PAGE_PAPER, $C2, game.PAGE_GAP, 4, game.PAGE_PAPER, 0
        .endm

PAGE_HEAD_X = 148               ; every page has its lawn at the same height
PAGE_HEAD_Y = 102

title_page
        dta game.PAGE_GAP, 6
        logo_rows
        dta game.PAGE_GAP, 8
        lawn_rows
        dta game.PAGE_GAP, 8
        dta game.PAGE_WIDE, $C8, "STEER ", "WITH THE STICK"+$40
        dta game.PAGE_GAP, 4
        dta game.PAGE_SMALL, 10, "Fresh apples score the most. Each one"
        dta game.PAGE_SMALL, 10, "makes you longer and faster. Mind the"
        dta game.PAGE_SMALL, 10, "walls, and never bite yourself!"
        dta game.PAGE_GAP, 10
        dta game.PAGE_BLINK, game.PAGE_BIG, $2C, "PRESS FIRE"
        dta game.PAGE_GAP, 10
        dta game.PAGE_PAPER, $C0, game.PAGE_GAP, 4, game.PAGE_SMALL, 10, "P pause     M music     ESC quit"
        dta game.PAGE_END

scores_page
        dta game.PAGE_GAP, 6
        logo_rows
        dta game.PAGE_INKS, $0E, $1C, BRICK_COLOUR, game.PAGE_GAP, 8
        dta game.PAGE_BIG, $1C, "TOP SERPENTS"
        dta game.PAGE_GAP, 6
        dta game.PAGE_SCORES, $AA
        dta game.PAGE_GAP, 6
        dta game.PAGE_BLINK, game.PAGE_WIDE, $2C, "PRESS FIRE"
        dta game.PAGE_END

; Both endings have the same rows, which show_ending fills in.
        .macro ending_rows
        dta game.PAGE_GAP, 8
        lawn_rows
        dta game.PAGE_GAP, 12
        dta game.PAGE_WIDE, $C8, "SCORE         "
        dta game.PAGE_WIDE, $C8, "LENGTH        "
        dta game.PAGE_GAP, 10
        dta game.PAGE_SMALL, 10, "The gardener takes you for"
        dta game.PAGE_GAP, 4
        dta game.PAGE_BIG, $1C
        dta game.PAGE_GAP, 12
        dta game.PAGE_BLINK, game.PAGE_WIDE, $2C, "PRESS FIRE"
        dta game.PAGE_END
        .endm

SCORE_ROW  = game.page_text+4*ROW_BYTES
LENGTH_ROW = game.page_text+5*ROW_BYTES
RANK_ROW   = game.page_text+7*ROW_BYTES

lost_page
        dta game.PAGE_GAP, 28, game.PAGE_BIG, $38, "GAME OVER", game.PAGE_GAP, 4
        dta game.PAGE_SMALL, 10, "That will leave a bruise."
        ending_rows
won_page
        dta game.PAGE_GAP, 28, game.PAGE_BIG, $1E, "YOU WIN!", game.PAGE_GAP, 4
        dta game.PAGE_SMALL, 10, "No room is left for another apple."
        ending_rows

RANK_SIZE = 21
rank_lengths    dta 0, 12, 25, 45, 75, 120, CELLS
rank_names      dta "    AN EARTHWORM    ", game.TEXT_END
                dta "    A SLOW-WORM     ", game.TEXT_END
                dta "   A GRASS SNAKE    ", game.TEXT_END
                dta "    A KING COBRA    ", game.TEXT_END
                dta "      A PYTHON      ", game.TEXT_END
                dta "    AN ANACONDA     ", game.TEXT_END
                dta " THE WORLD SERPENT  ", game.TEXT_END

.proc show_title
        game.play_music #title_tune
        jsr init_page_snake
        jsr hide_butterfly
        game.open_title #title_page #scores_page
next    cpw game.page_shown #title_page
        bne wait
        lda #CALM
        jsr draw_head
        lda butterfly_x
        ora game.ticks
        bne fly
        mva #BUTTERFLY_START butterfly_x
        mva #PAGE_HEAD_Y-44 butterfly_lane
fly     jsr move_butterfly
wait    jsr game.title_tick
        beq next
        jmp game.stop_sound
.endp

.proc show_ending
        lda outcome
        cmp #WON
        beq winner
        game.play_jingle #lost_tune
        game.show_page #lost_page
        lda #DAZED
        bne pose
winner  game.play_music #title_tune
        game.show_page #won_page
        lda #BITING
pose    pha
        jsr init_page_snake
        pla
        jsr draw_head

        mva #$40 game.ink
        game.put_score #SCORE_ROW+11
        mva length game.number
        mva #0 game.number+1
        game.put_number #LENGTH_ROW+14, , #3
        mva #0 game.ink
        jsr find_rank
        game.put_text #RANK_ROW
        jmp game.wait_for_fire
.endp

; Sets game.source to the rank name for the snake's length.
.proc find_rank
        mwa #rank_names game.source
        ldx #1
next    lda length
        cmp rank_lengths,x
        bcc done
        adw game.source #RANK_SIZE
        inx
        cpx #rank_names-rank_lengths
        bne next
done    rts
.endp

.proc init_page_snake
        mva #PAGE_HEAD_X head_x
        mva #PAGE_HEAD_Y head_y
        mva #RIGHT heading
        sta tail_heading
        mva #PLAYING outcome
        sta progress+1
        jmp update_tail_shape
.endp
