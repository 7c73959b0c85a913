; The score is stored as decimal digits, so displaying it needs no conversion. It saturates at 999999.

.proc clear_score
        lda #0
.endp                           ; and on into fill_score

.proc fill_score
        ldx #SCORE_DIGITS-1
next    sta score,x
        dex
        bpl next
        rts
.endp

.proc add_score (.word number) .var
        jsr convert_number
        clc
        ldx #SCORE_DIGITS-1
next    lda score,x
        adc digits,x
        cmp #10
        scc:sbc #10
        sta score,x
        dex
        bpl next
        lda #9
        bcs fill_score
        rts
.endp

.proc put_score (.word target) .var
        mwa #score source
        ldy #SCORE_DIGITS
        jmp put_digits
.endp

; Writes the greater of the current score and the top entry to `target`.
.proc put_best (.word target) .var
        ldy #0
        jsr compare_score
        bcs put_score
        mwa #high_scores+NAME_LENGTH source
        ldy #SCORE_DIGITS
        jmp put_digits
.endp

; Sets the carry if the score equals or beats the entry at offset Y of the high scores.
.proc compare_score
        ldx #0
next    lda score,x
        cmp high_scores+NAME_LENGTH,y
        bne done
        iny
        inx
        cpx #SCORE_DIGITS
        bne next
done    rts
.endp
