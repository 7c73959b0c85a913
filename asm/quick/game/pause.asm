; P pauses the game. P, fire, Start or Escape resumes it.

; Call once per tick. During a pause, the text at `source` blinks over the screen memory at `target`.
.proc check_pause (.word target, source) .var
        jsr check_mute
        lda key
        cmp #KEY_P
        seq:rts

        mwa target screen_address
        mwa source text
        ldy #0
save    lda (source),y
        cmp #TEXT_END
        beq saved
        mva (target),y buffer,y
        iny
        cpy #ROW_SIZE
        bne save
saved   sty length
        mva #SOUND_PAUSED sound_state
        mva ticks old_ticks
        mva #0 ticks

next    lda ticks
        and #32
        bne hide
        put_text screen_address text
        jmp wait
hide    jsr uncover
wait    jsr page_tick
        bne resume
        lda key
        cmp #KEY_P
        bne next

resume  mva old_ticks ticks
        mva #SOUND_ON sound_state
        mva #0 pressed          ; the game must not see the press that resumed it

uncover mwa screen_address target
        ldy length
restore dey
        bmi done
        mva buffer,y (target),y
        jmp restore
done    rts

screen_address  dta a(0)
text            dta a(0)
length          dta 0
old_ticks       dta 0
.endp
