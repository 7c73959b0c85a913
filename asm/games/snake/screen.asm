; The game screen: a status line, trees and sky, the walled lawn, and a message line.

ROW_BYTES = 40                  ; bytes in a row of mode 4
LAWN_LEFT = 52                  ; the colour clock and the scanline of the top left cell
LAWN_TOP  = 58

DLI = $80

display_list
        dta $70, $70
        dta $46+DLI, a(status_row)
        dta $10
        dta $44+DLI, a(tree_rows)
        dta 4+DLI
        dta 4+DLI
        :ROWS dta 4, 4+DLI
        dta 4+DLI
        dta $10
        dta $46, a(message_row)
        dta $41, a(display_list)

SHADOW_COLOUR = $10
SKIN_COLOUR   = $1C
MARKS_COLOUR  = $26
BRICK_COLOUR  = $36

;               sky  playfields 0 to 2     font     playfield 3
colours dta     $84, $0E, $1C, $CC,        >letters, BRICK_COLOUR
        dta     $86, $C2, $C6, $C6,        >tiles,   BRICK_COLOUR
        dta     $88, $C2, $C6, $C6,        >tiles,   BRICK_COLOUR
lawn_colours
        :ROWS+2 dta $C4, SHADOW_COLOUR, SKIN_COLOUR, MARKS_COLOUR, >tiles, BRICK_COLOUR
        dta     $00, $0E, $1C, $CC,        >letters, BRICK_COLOUR

status_row  :20 dta 0
message_row :20 dta 0
tree_rows   :2*ROW_BYTES dta 0
top_wall    :ROW_BYTES dta 0
lawn        :ROWS*2*ROW_BYTES dta 0
bottom_wall :ROW_BYTES dta 0

        ert [tree_rows^*]&$F000 ; ANTIC cannot cross a 4 KB boundary in screen memory, or 1 KB in a display list
        ert [display_list^colours]&$FC00
