; The console speaker.

; The sound of a key: 8 ms at about 1 kHz.
click   ldy #16
        bne toggle_speaker

bell    ldy #0
        :3 jsr toggle_speaker

; Toggles the speaker Y times, and returns with Y = 0.
.proc toggle_speaker
        tya
        :3 asl @
        and #SPEAKER_IDLE       ; the last toggle, with Y = 1, leaves it in its idle position
        sta CONSOL
        ldx #4
        jsr wait_for_vcount
        dey
        bne toggle_speaker
        rts
.endp
