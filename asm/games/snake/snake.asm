; Snake, entirely in assembly: the entry point and the main loop. The rules are in rules.asm.

        icl 'atari.asm'
        icl 'constants.asm'

        .zpvar = $80
        .zpvar pointer .word

        org $2000
letters .font 'game/letters.txt', 'art/letters.txt'
tiles   .font 'art/tiles.txt'
        icl 'screen.asm'
        .align $1000            ; ANTIC cannot read across a multiple of 4096
logo    .bitmap 'art/logo.txt'

        icl 'game/game.asm'
        icl 'rules.asm'
        icl 'steering.asm'
        icl 'apples.asm'
        icl 'garden.asm'
        icl 'snake_graphics.asm'
        icl 'butterfly.asm'
        icl 'status.asm'
        icl 'pages.asm'
        icl 'sounds.asm'

score_file dta 'D:SNAKE.HI', ATASCII_EOL

        .macro jump_if_escape
        lda game.key
        cmp #game.KEY_ESCAPE
        jeq :1
        .endm

.proc main
        game.open #>letters
        game.load_scores #score_file #250
        jsr init_sprites
        lda #0                  ; a DOS or a menu leaves zero page in any state
        sta is_growing
        sta last_tick
        sta butterfly_tick
        sta message_timer

title   jsr show_title
        jump_if_escape quit
        jsr play_game
        jump_if_escape record
        jsr show_ending
record  jsr record_high_score
        jmp title

quit    jmp game.close          ; restores the interrupt vectors; its RTS returns to DOS
.endp

.proc play_game
        jsr game.blank_screen
        jsr game.clear_score
        jsr init_snake
        jsr draw_garden
        jsr spawn_apple
        jsr hide_butterfly
        jsr draw_status
        jsr draw_snake
        show_message #ready_text
        game.show_screen #display_list #colours
        game.play_jingle #ready_tune
        game.wait_ticks #READY_TICKS
        jump_if_escape done
        mva #0 message_timer
        game.play_music #garden_tune

frame   jsr game.wait_frame
        game.check_pause #message_row #paused_text
        jump_if_escape done
        jsr read_stick
        jsr advance_snake
        jsr draw_snake
        jsr update_apple
        jsr move_butterfly
        jsr check_butterfly_catch
        jsr draw_status
        lda outcome
        beq frame

        jsr hide_butterfly
        lda outcome
        cmp #WON
        jeq animate_win
        jmp animate_crash
done    rts
.endp

; Flashes the lawn, then erases the snake from tail to head.
.proc animate_crash
        jsr game.stop_sound
        game.play_effect #EVENT_VOICE #crash_sound
        show_message #crash_text
        mva #FLASH_TICKS timer
flash   lda timer
        jsr set_lawn_colours
        game.wait_ticks #2
        jump_if_escape done
        dec timer
        bpl flash

        lda drawn_tail_cell
        jsr draw_grass
segment lda tail
        jsr draw_grass
        lda tail
        cmp head
        beq pause
        jsr free_tail
        game.play_effect #EVENT_VOICE #crumble_sound
        lda length
        cmp #LONG_SNAKE         ; erase a long snake faster, to limit the delay
        lda #1
        scs:lda #4
        jsr game.wait_ticks
        jump_if_escape done
        jmp segment
pause   game.wait_ticks #game.TICK_RATE/2
done    rts

FLASH_TICKS = 8
LONG_SNAKE  = 30
timer   dta 0
.endp

.proc animate_win
        game.add_score #WIN_POINTS
        jsr draw_status
        show_message #win_text
        game.play_jingle #win_tune
flash   lda game.ticks
        and #7
        jsr set_lawn_colours
        jsr game.page_tick
        jump_if_escape done
        lda game.music_playing
        bne flash
done    rts
.endp

.proc record_high_score
        game.play_music #title_tune
        game.record_score #scores_page
        tax
        seq:jsr game.wait_for_fire
        rts
.endp

        run main
