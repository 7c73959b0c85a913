; Music tables: the pitch of each note, and the volume envelope of each instrument and drum.

PURE  = $A0
BUZZ  = $C0

OCTAVES = 6
LOWEST_PURE_NOTE = 24           ; a pure tone cannot go below C3, so octaves 1 and 2 use the buzz distortion

;               C    C#   D    D#   E    F    F#   G    G#   A    A#   B
pitches dta     130, 121, 115, 108, 102, 96,  91,  85,  245, 230, 218, 206
        dta     191, 182, 173, 161, 152, 146, 137, 128, 122, 116, 107, 101
        dta     242, 229, 216, 204, 192, 181, 171, 161, 152, 144, 135, 128
        dta     121, 114, 107, 101, 96,  90,  85,  80,  76,  71,  67,  63
        dta     60,  56,  53,  50,  47,  45,  42,  40,  37,  35,  33,  31
        dta     29,  28,  26,  25,  23,  22,  21,  19,  18,  17,  16,  15
        dta     14              ; B#6

ENVELOPE_SIZE = 16              ; one value per tick; the last value is sustained
SILENCE = ENVELOPE_SIZE-1       ; the end of the first envelope

        .local instrument_letters
        dta 'plfreksh'
        .endl
drum_pitches    dta 0, 0, 0, 0, 0, 240, 9, 1
envelope_starts :8 dta #*ENVELOPE_SIZE

envelopes
        dta $A7,$A6,$A5,$A4,$A3,$A3,$A2,$A2,$A2,$A1,$A1,$A1,$A1,$A1,$A0,$A0     ; p: pluck
        dta $A7,$A7,$A6,$A6,$A5,$A5,$A5,$A4,$A4,$A4,$A4,$A4,$A4,$A3,$A3,$A3     ; l: lead
        dta $A2,$A3,$A4,$A5,$A5,$A5,$A5,$A5,$A4,$A4,$A4,$A4,$A4,$A4,$A4,$A4     ; f: flute
        dta $A8,$A5,$A3,$A2,$A5,$A4,$A2,$A1,$A3,$A2,$A1,$A1,$A2,$A1,$A1,$A0     ; r: ringing
        dta $A3,$A3,$A2,$A2,$A2,$A1,$A1,$A1,$A1,$A1,$A1,$A1,$A1,$A1,$A1,$A1     ; e: echo
        dta $88,$A9,$A6,$A3,$A1,$00,$00,$00,$00,$00,$00,$00,$00,$00,$00,$00     ; k: kick
        dta $87,$85,$84,$83,$82,$81,$81,$00,$00,$00,$00,$00,$00,$00,$00,$00     ; s: snare
        dta $83,$81,$00,$00,$00,$00,$00,$00,$00,$00,$00,$00,$00,$00,$00,$00     ; h: hi-hat
