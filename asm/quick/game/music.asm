; Plays music from text such as "l C4 - E G | C5 - . .". A tune is a tempo and one track per voice.

        icl 'instruments.asm'

STEP_NOW = 1

step_timer      dta 0
tune_repeats    dta 0
track_start     :VOICES dta a(0)
track_low       :VOICES dta 0   ; the next character
track_high      :VOICES dta 0   ; 0 when the voice has no track
instrument      :VOICES dta 0   ; offset of its envelope in `envelopes`
octave          :VOICES dta 0   ; in semitones above C1
note_pitch      :VOICES dta 0
note_tone       :VOICES dta 0   ; AUDC bits that select the buzz distortion for bass notes
envelope_index  :VOICES dta SILENCE ; current index into `envelopes`

.proc play_music (.word ya) .reg
        ldx #1
        bne start_tune
.endp

.proc play_jingle (.word ya) .reg
        ldx #0
.endp                           ; and on into start_tune

.proc start_tune
        sta source
        sty source+1
        mva #0 music_playing    ; the VBI ignores the tune until it is initialized
        stx tune_repeats
        ldy #VOICES*2+1
        ldx #VOICES-1
next    mva (source),y track_start-2,y
        sta track_high,x
        dey
        mva (source),y track_start-2,y
        sta track_low,x
        dey
        mva #0 instrument,x
        mva #3*12 octave,x
        mva #SILENCE envelope_index,x
        dex
        bpl next
        dey
        mva (source),y tempo
        mva #STEP_NOW step_timer
        sta music_playing
        rts
.endp

.proc stop_music
        mva #0 music_playing
        rts
.endp

; Runs in the VBI. Returns the AUDC value of voice X's note, and advances its envelope.
.proc advance_envelope
        lda music_playing
        beq done
        ldy envelope_index,x
        tya
        and #ENVELOPE_SIZE-1
        cmp #ENVELOPE_SIZE-1
        seq:inc envelope_index,x
        lda envelopes,y
        eor note_tone,x
done    rts
.endp

; Runs in the VBI. Plays the next step of every track when the step timer expires.
.proc update_music
        lda music_playing
        beq done
        dec step_timer
        bne done
        mva tempo step_timer
        ldx #VOICES-1
next    lda track_high,x
        beq skip
        sta sound_cursor+1
        mva track_low,x sound_cursor
        jsr play_step
        mva sound_cursor track_low,x
        mva sound_cursor+1 track_high,x
skip    dex
        bpl next
done    rts
.endp

; Reads voice X's track up to the next note, drum, hold or rest.
.proc play_step
        mva tune_repeats may_repeat
next    ldy #0
        lda (sound_cursor),y
        beq track_end
        inw sound_cursor
        cmp #'-'
        beq done
        cmp #'.'
        beq rest
        cmp #'A'
        bcc next
        cmp #'G'+1
        bcc play_note

        ldy #.len instrument_letters
find    dey
        bmi next
        cmp instrument_letters,y
        bne find
        lda drum_pitches,y
        bne drum
        mva envelope_starts,y instrument,x
        jmp next

drum    sta note_pitch,x
        mva #0 note_tone,x
        mva envelope_starts,y envelope_index,x
done    rts

track_end
        lsr may_repeat          ; at most once, or an empty track would hang the VBI
        bcc over
        txa
        asl
        tay
        mwa track_start,y sound_cursor
        jmp next
over    txa
        ora tune_repeats
        sne:sta music_playing   ; a jingle ends with its first track
rest    mva #SILENCE envelope_index,x
        rts

may_repeat dta 0
.endp

; A is the note's letter. A sharp and an octave may follow it.
.proc play_note
        tay
        mva semitones-'A',y semitone
        ldy #0
        lda (sound_cursor),y
        cmp #'#'
        bne digit
        inc semitone
        inw sound_cursor
        lda (sound_cursor),y
digit   sub #'1'
        cmp #OCTAVES
        bcs sound
        tay
        mva octave_starts,y octave,x

sound   lda semitone
        add octave,x
        tay
        mva pitches,y note_pitch,x
        lda #0
        cpy #LOWEST_PURE_NOTE
        scs:lda #PURE^BUZZ
        sta note_tone,x
        mva instrument,x envelope_index,x
        rts

semitone        dta 0
semitones       dta 9, 11, 0, 2, 4, 5, 7
octave_starts   :OCTAVES dta #*12
.endp
