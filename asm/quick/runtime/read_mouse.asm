; MOUSE: follows an ST mouse on port 2 until the next vertical blank, and updates the position at 178 and 179.
; Each axis has two signals in quadrature, and one step is an edge of the first. As in V2.0, this resets RTCLOK+2.
POSITION = 178
CURRENT = LEFT
CHANGED = LEFT+1
        mva #0 RTCLOK+2
poll    lda RTCLOK+2
        bne done
        lda PORTA
        tay
        eor MOUSE_LINES
        and #$50
        beq poll
        sta CHANGED
        sty MOUSE_LINES
        tya
        lsr @
        eor MOUSE_LINES         ; bits 4 and 6 are set if the two signals of their axis differ
        sta CURRENT
        ldx #0
        lda #$10
        jsr update_axis
        inx
        lda #$40
        jsr update_axis
        jmp poll

; Moves axis X, whose first signal is the bit in A. The position stops at 0 and at its limit.
update_axis
        bit CHANGED
        beq done
        bit CURRENT
        bne decrease
        lda POSITION,x
        cmp limits,x
        beq done
        inc POSITION,x
        rts
decrease
        lda POSITION,x
        beq done
        dec POSITION,x
done    rts

limits  dta 159, 191
