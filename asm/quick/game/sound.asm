; The four voices. Each plays its music track unless a sound effect overrides it.

VOICES = 4
POKEY_RUNNING = 3

SOUND_ON     = 0
SOUND_PAUSED = 1
SOUND_SUSPENDED = $80           ; disk I/O uses POKEY's channels as its baud clock

sound_state     dta SOUND_ON
music_muted     dta 0

effect_ticks    :VOICES dta 0   ; remaining in this part; 0 if no effect is playing
effect_low      :VOICES dta 0   ; the next part
effect_high     :VOICES dta 0
effect_tone     :VOICES dta 0
effect_volume   :VOICES dta 0   ; in sixteenths
effect_pitch    :VOICES dta 0
effect_slide    :VOICES dta 0
effect_fade     :VOICES dta 0

; Plays the effect at YA on voice X. It uses no scratch variables, so interrupt handlers may call it.
.proc play_effect (.byte x .word ya) .reg
        pha
        mva #0 effect_ticks,x   ; the VBI must not read a half-written address
        pla
        sta effect_low,x
        tya
        sta effect_high,x
        mva #1 effect_ticks,x
        rts
.endp

.proc stop_sound
        lda #0
        ldx #VOICES-1
next    sta effect_ticks,x
        dex
        bpl next
        jmp stop_music
.endp

; Restores POKEY's audio setup, which disk I/O changes.
.proc reset_sound
        mva #0 AUDCTL
        mva #POKEY_RUNNING SSKCTL
        sta SKCTL
        mva #SOUND_ON sound_state
        rts
.endp

; M switches the music off and on.
.proc check_mute
        lda key
        cmp #KEY_M
        bne done
        lda music_muted
        eor #1
        sta music_muted
done    rts
.endp

; Runs in the VBI. Updates the audio registers of all voices.
.proc update_sound
        lda sound_state
        ora CRITIC
        bne quiet
        bit is_tick
        bpl done
        jsr update_music
        ldx #VOICES-1
next    jsr update_voice
        dex
        bpl next
done    rts

quiet   cmp #SOUND_PAUSED
        bne done
        lda #0
        :VOICES sta AUDC1+#*2
        rts
.endp

.proc update_voice
        lda effect_ticks,x
        beq music
        jsr update_effect
        ldy register,x
        lda effect_ticks,x
        beq music
        mva effect_pitch,x AUDF1,y
        lda effect_volume,x
        :4 lsr
        ora effect_tone,x
        sta AUDC1,y
        rts

music   jsr advance_envelope
        ldy music_muted
        seq:lda #0
        ldy register,x
        sta AUDC1,y
        mva note_pitch,x AUDF1,y
        rts

register dta 0, 2, 4, 6
.endp

.proc update_effect
        dec effect_ticks,x
        beq next_part
        adb effect_pitch,x effect_slide,x
        lda effect_volume,x
        sub effect_fade,x
        scs:lda #0
        sta effect_volume,x
        rts

; A part is five bytes: ticks, distortion and volume, pitch, slide, fade. A tick count of 0 ends the effect.
next_part
        mva effect_low,x sound_cursor
        add #5
        sta effect_low,x
        mva effect_high,x sound_cursor+1
        scc:inc effect_high,x
        ldy #0
        mva (sound_cursor),y+ effect_ticks,x
        lda (sound_cursor),y
        and #$F0
        sta effect_tone,x
        lda (sound_cursor),y+
        :4 asl
        sta effect_volume,x
        mva (sound_cursor),y+ effect_pitch,x
        mva (sound_cursor),y+ effect_slide,x
        mva (sound_cursor),y effect_fade,x
        rts
.endp
