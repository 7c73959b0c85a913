; Joystick input. Up to two turns are queued, so that a quick U-turn within one step is not lost.

NO_TURN = $FF
HORIZONTAL_BIT = 2              ; set in LEFT and RIGHT, clear in UP and DOWN

        .zpvar next_turn, second_turn .byte

.proc clear_turn_queue
        mva #NO_TURN next_turn
        sta second_turn
        rts
.endp

.proc read_stick
        lda next_turn
        bpl second
        lda heading
        ldy game.pressed
        jsr find_perpendicular_turn
        stx next_turn
        rts

second  bit second_turn
        bpl done
        ldy game.pressed
        jsr find_perpendicular_turn
        stx second_turn
done    rts
.endp

; Returns the direction of the next step in A.
.proc dequeue_turn
        ldx next_turn
        bpl turn
        ldy game.held           ; the queue is empty, but the stick may be held to one side
        ldx heading
        tya
        and stick_bits,x
        bne straight            ; a diagonal that includes the heading must not zigzag
        txa
        jsr find_perpendicular_turn
        txa
        bpl done
straight
        lda heading
done    rts

turn    mva second_turn next_turn
        mva #NO_TURN second_turn
        txa
        rts
.endp

; Returns in X the direction perpendicular to direction A that the stick bits in Y select, or NO_TURN.
; The snake therefore cannot reverse into itself.
.proc find_perpendicular_turn
        and #HORIZONTAL_BIT
        eor #HORIZONTAL_BIT
        tax
        tya
        and stick_bits,x
        bne done
        inx
        tya
        and stick_bits,x
        sne:ldx #NO_TURN
done    rts
.endp

stick_bits dta game.JOY_UP, game.JOY_DOWN, game.JOY_LEFT, game.JOY_RIGHT
