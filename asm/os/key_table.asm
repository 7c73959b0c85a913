; Maps key codes to ATASCII, eight per line. KEYDEF points here. $80 to $91 are the KEY_ values of keyboard.asm.

key_table
        ; alone
        .byte 'l', 'j', ';', $8A, $8B, 'k', '+', '*'
        .byte 'o', $80, 'p', 'u', $9B, 'i', '-', '='
        .byte 'v', $80, 'c', $8C, $8D, 'b', 'x', 'z'
        .byte '4', $80, '3', '6', $1B, '5', '2', '1'
        .byte ',', ' ', '.', 'n', $80, 'm', '/', $81
        .byte 'r', $80, 'e', 'y', $7F, 't', 'w', 'q'
        .byte '9', $80, '0', '7', $7E, '8', '<', '>'
        .byte 'f', 'h', 'd', $80, $82, 'g', 's', 'a'
        ; with Shift
        .byte 'L', 'J', ':', $8A, $8B, 'K', $5C, '^'
        .byte 'O', $80, 'P', 'U', $9B, 'I', '_', '|'
        .byte 'V', $80, 'C', $8C, $8D, 'B', 'X', 'Z'
        .byte '$', $80, '#', '&', $1B, '%', '"', '!'
        .byte '[', ' ', ']', 'N', $80, 'M', '?', $81
        .byte 'R', $80, 'E', 'Y', $9F, 'T', 'W', 'Q'
        .byte '(', $80, ')', $27, $9C, '@', $7D, $9D
        .byte 'F', 'H', 'D', $80, $83, 'G', 'S', 'A'
        ; with Control
        .byte $0C, $0A, $7B, $80, $80, $0B, $1E, $1F
        .byte $0F, $80, $10, $15, $9B, $09, $1C, $1D
        .byte $16, $80, $03, $89, $80, $02, $18, $1A
        .byte $80, $80, $85, $80, $1B, $80, $FD, $80
        .byte $00, ' ', $60, $0E, $80, $0D, $80, $81
        .byte $12, $80, $05, $19, $9E, $14, $17, $11
        .byte $80, $80, $80, $80, $FE, $80, $7D, $FF
        .byte $06, $08, $04, $80, $84, $07, $13, $01

; F1 to F4, alone and with Shift. FKDEF points here.
function_key_table
        .byte ATASCII_UP, ATASCII_DOWN, ATASCII_LEFT, ATASCII_RIGHT
        .byte KEY_HOME, KEY_HOME+1, KEY_HOME+2, KEY_HOME+3
