; The library's constants and memory map: $F0-$FF and $B000-$BBFF. game.lib declares the public ones for QUICK.

; Bits of `held` and `pressed`
JOY_UP        = $01
JOY_DOWN      = $02
JOY_LEFT      = $04
JOY_RIGHT     = $08
JOY_FIRE      = $10
BUTTON_START  = $20
BUTTON_SELECT = $40
BUTTON_OPTION = $80

; Values of `key`
KEY_NONE   = $FF
KEY_ESCAPE = $1C
KEY_RETURN = $0C
KEY_SPACE  = $21
KEY_HELP   = $11
KEY_H      = $39
KEY_M      = $25
KEY_P      = $0A

; The bytes of a colour band
BAND_BK   = 0
BAND_PF0  = 1
BAND_PF1  = 2
BAND_PF2  = 3
BAND_FONT = 4
BAND_PF3  = 5
BAND_SIZE = 6

; The items of a page. They lie above every character, so each one also ends the text before it.
PAGE_SMALL   = $F2
PAGE_TILES   = $F3
PAGE_WIDE    = $F4
PAGE_BIG     = $F5
PAGE_MORE    = $F6
PAGE_GAP     = $F7
PAGE_PICTURE = $F8
PAGE_LOGO    = $F9
PAGE_SCORES  = $FA
PAGE_BLINK   = $FB
PAGE_PAPER   = $FC
PAGE_INKS    = $FD
PAGE_FONT    = $FE
PAGE_END     = $FF
TEXT_END     = $FF

TICK_RATE    = 50
SCORE_DIGITS = 6
NAME_LENGTH  = 8
ENTRY_SIZE   = NAME_LENGTH+SCORE_DIGITS
ENTRY_COUNT  = 7
TABLE_SIZE   = ENTRY_COUNT*ENTRY_SIZE
ROW_SIZE     = 40
PAGE_ROWS    = 24

; Pointers of the main program
source      = $F0
target      = $F2
number      = $F4
page_cursor = $F6
page_row    = $F8

; Pointers of the interrupts
sound_cursor = $FA
bands        = $FC
band_offset  = $FE

; Public variables
variables     = $B200
held          = $B200
pressed       = $B201
key           = $B202
frame_rate    = $B203
ticks         = $B204
late_frames   = $B205
ink           = $B206
tempo         = $B207
music_playing = $B208
page_shown    = $B20A ; word
score         = $B210 ; a digit a byte, the highest first
high_scores   = $B220 ; each entry is a name, then a score
page_text     = $B800

; With single-line resolution, ANTIC does not read the first three pages of the sprites' area.
sprite_area    = $B000
page_list      = $B000
page_bands     = $B100
buffer         = $B290 ; a score file, or what a pause covers
missile_memory = $B300
player_memory  = $B400
