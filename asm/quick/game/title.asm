; The title screen. It alternates with the high scores while there is no input.

TITLE_SECONDS  = 12
SCORES_SECONDS = 6

title_page      dta a(0)
scores_page     dta a(0)
title_timer     dta a(0)

.proc open_title (.word title_page, scores_page) .var
        mwa #TITLE_SECONDS*TICK_RATE title_timer
        show_page title_page
        rts
.endp

; Waits one tick. Returns the result of is_continue_pressed.
.proc title_tick
        jsr page_tick
        bne done
        lda key
        eor #KEY_NONE
        ora pressed
        bne touched
        dew title_timer
        lda title_timer
        ora title_timer+1
        bne stay

        cpw page_shown title_page
        bne title
        mwa #SCORES_SECONDS*TICK_RATE title_timer
        show_page scores_page
        jmp stay

touched mwa #TITLE_SECONDS*TICK_RATE title_timer
        cpw page_shown title_page
        beq stay
title   jsr open_title
stay    lda #0
done    rts
.endp
