; Sound effects and music. docs/games.md has both notations.

EVENT_VOICE = 3
EXTRA_VOICE = 2

;                   ticks  tone  pitch slide fade
bite_sound      dta 2,     $8A,  12,   4,    0
                dta 2,     $00,  0,    0,    0
                dta 3,     $88,  20,   6,    24
                dta 7,     $AA,  110,  -11,  14,   0
crash_sound     dta 3,     $8F,  10,   20,   0
                dta 30,    $0E,  40,   3,    8,    0
crumble_sound   dta 4,     $A8,  90,   30,   32,   0
butterfly_sound dta 4,     $A4,  30,   -2,   0
                dta 4,     $A4,  26,   -2,   0
                dta 8,     $A4,  22,   -1,   8,    0
catch_sound     dta 4,     $AA,  60,   0,    16
                dta 4,     $AA,  47,   0,    16
                dta 4,     $AA,  40,   0,    16
                dta 16,    $AA,  29,   0,    10,   0

title_tune      dta a(8, charmer, charmer_bass, charmer_echo, hand_drums)
charmer         dta 'f E4 - F G# A - G# F | G# - - - E - . . | E - F G# B - C5 B4 | A G# A B G# - . . |'
                dta '  C5 - B4 A B - A G# | A - G# F G# - E . | F G# F E D - F - | E - - - - - . . |'
                dta 'l B4 . B C5 D - C B4 | C5 B4 A B - - . . | A . A B C5 - B4 A | B A G# A - - . . |'
                dta '  G# A B C5 D E D C | B4 C5 B4 A G# A G# F | E F G# F E D F D | E - - - . . . . ', 0
charmer_bass    dta 'p E2 . . B E . B . | E . . B E . B . | E . . B E . B . | F . . A E . B . |'
                dta '  A . . E A . E . | D . . A E . B . | F . . A D . A . | E . . B E . B . ', 0
charmer_echo    dta 'e . . B3 . . G# . B | . . B . . G# . B | . . B . . G# . B | . . A . . G# . B |'
                dta '  . . C4 . . A3 . C4 | . . A3 . . G# . B | . . A . . F . A | . . B . . G# . B ', 0
hand_drums      dta 'k . h k . h s h', 0

garden_tune     dta a(9, garden_air, garden_bass, 0, garden_drums)
garden_air      dta 'p A4 . C5 E . D C B4 | A . E . A . . . | G# . B D5 . C B4 A | G# . E . B . . . |'
                dta '  A . C5 E . F E D | C . A4 . F5 . . . | E D C B4 . G# A B | A . E . A . . . |'
                dta 'e C5 - - - E - - - | D - C - B4 - A - | B - - - D5 - - - | C - B4 - G# - E - |'
                dta '  C5 - - - A4 - - - | D5 - - - F - - - | E - - - G#4 - B - | A - - - . . . . ', 0
garden_bass     dta 'p A2 . E . A . E . | A . E . A . E . | E . B . E . B . | E . B . E . G# . |'
                dta '  A . E . A . E . | D . A . D . A . | E . B . E . B . | A . E . A . . . ', 0
garden_drums    dta '. . h . . . h h', 0

ready_tune      dta a(6, ready_air, 0, 0, 0)
ready_air       dta 'l E4 F G# A B C5 D E - -', 0

lost_tune       dta a(11, lost_air, lost_bass, 0, 0)
lost_air        dta 'f B4 - A G# A - G# F G# F E D# E - - - .', 0
lost_bass       dta 'l E3 - - - D - - - C - B2 - E - - - .', 0

win_tune        dta a(6, win_air, win_second, win_bass, hand_drums)
win_air         dta 'l E4 G# B E5 - B4 E5 - | F# - D# B4 F#5 - A - | G# F# E G# F# E D# F# | E - - - - - - - .', 0
win_second      dta 'l B3 E4 G# B - G# B - | D#5 - B4 F# D#5 - F# - | E D# B4 E5 D# B4 A A | G# - - - - - - - .', 0
win_bass        dta 'p E2 . B . E . B . | B . F# . B . F# . | E . G# . B . B . | E - - - - - - - .', 0
