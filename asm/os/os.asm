; retrokit's operating system for the Atari XL/XE: 16 KB at $C000. This file defines its memory layout.
;
; Programs call some routines of the XL's OS at undocumented addresses, so the modules are arranged around those
; addresses (see entry_points.asm). tools/build_roms.py rejects overlapping modules, and adds the fonts.

        icl '../include/atari.asm'
        icl '../include/constants.asm'

        icl 'entry_points.asm'

        org $C00C
        icl 'interrupts.asm'
        org $C0E2
        icl 'vertical_blank.asm'
        org $C234
        icl 'key_repeat.asm'

        org $C31F               ; atari800 overwrites the two bytes before this
        icl 'hardware_reset.asm'
        org $C42E
        icl 'startup.asm'

        org $C6A3
        icl 'disk.asm'
        icl 'boot.asm'
        org $C933
        icl 'sio.asm'

        org $5000,$D000         ; stored at the I/O addresses, and mapped to $5000 through PORTB
        icl 'self_test.asm'

        icl 'float_text.asm'
        icl 'float_integers.asm'
        icl 'float_arithmetic.asm'
        icl 'float_moves.asm'
        icl 'float_functions.asm'

        org $E4C1
        icl 'cio.asm'
        icl 'handlers.asm'
        icl 'serial_port.asm'
        icl 'editor.asm'
        icl 'editor_controls.asm'
        icl 'editor_rows.asm'
        icl 'tape.asm'

        org $EF8E
        icl 'screen_open.asm'
        org $F2F8
        icl 'keyboard.asm'
        org $F423
        icl 'pixels.asm'
        org $F5AF
        icl 'screen.asm'
        org $F668
        icl 'cursor.asm'
        icl 'lines.asm'
        icl 'display_list.asm'
        org $F983
        icl 'speaker.asm'
        org $F9C9
        icl 'printer.asm'
        org $FB51
        icl 'key_table.asm'
        org $FC19
        icl 'key_interrupts.asm'
