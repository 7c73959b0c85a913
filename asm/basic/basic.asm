; retrokit's BASIC: 8 KB at $A000, compatible with Atari BASIC. docs/basic.md describes it.

        icl '../include/atari.asm'
        icl '../include/constants.asm'
        icl 'definitions.asm'

        org $A000
        icl 'prompt.asm'        ; first, because programs restart BASIC by calling $A000
        icl 'errors.asm'
        icl 'memory.asm'

        icl 'keywords.asm'
        icl 'scanner.asm'
        icl 'expression_syntax.asm'
        icl 'statement_syntax.asm'
        icl 'line_entry.asm'
        icl 'listing.asm'

        icl 'control_flow.asm'
        icl 'runtime_stack.asm'
        icl 'expressions.asm'
        icl 'products.asm'
        icl 'variables.asm'
        icl 'strings.asm'
        icl 'functions.asm'
        icl 'math.asm'

        icl 'channels.asm'
        icl 'tape.asm'          ; here, because it ends with a routine at a fixed address
        icl 'text_io.asm'
        icl 'program_files.asm'
        icl 'graphics.asm'

        org $BF00
        icl 'handlers.asm'

        org CARTCS
        .word start_basic
        .byte 0                 ; CART
        .byte %101              ; CARTFG: boot a disk, then start BASIC
        .word ignore_statement  ; CARTAD: there is nothing to initialize
