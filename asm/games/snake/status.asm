; The two text lines. The lower one shows the current message, or else the apple's value.

YELLOW = $40
GREEN  = $80
MESSAGE_FRAMES = 75

        .zpvar message_timer .byte

ready_text      dta "GET READY!", game.TEXT_END
paused_text     dta "       PAUSED       ", game.TEXT_END
caught_text     dta "BUTTERFLY! 200", game.TEXT_END
crash_text      dta "OUCH!!", game.TEXT_END
win_text        dta "THE GARDEN IS FULL", game.TEXT_END
worth_text      dta "   ", "%"+$C0, " IS WORTH      "+GREEN, game.TEXT_END

.proc show_message (.word game.source) .var
        mva #MESSAGE_FRAMES message_timer
        mva #0 game.ink
        game.put_centred_text #message_row, , #20
        rts
.endp

.proc draw_status
        mva #0 game.ink
        game.put_score #status_row
        mva #GREEN game.ink
        game.put_best #status_row+14
        mva #YELLOW game.ink
        mva #"%"+YELLOW status_row+8
        sbb length #START_LENGTH game.number
        mva #0 game.number+1
        game.put_number #status_row+9, , #3

        lda message_timer
        beq worth
        dec message_timer
        rts

worth   sta game.ink
        sta game.number+1
        game.put_text #message_row #worth_text
        mva apple_points game.number
        game.put_number #message_row+14, , #2
        rts
.endp
