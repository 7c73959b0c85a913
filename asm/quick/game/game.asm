; The game library for assembly programs. game.lib exposes the same routines to QUICK; docs/games.md describes both.
; It requires atari.asm and constants.asm, and defines all its symbols in the scope `game`.

        .local +game
        icl 'names.asm'
        icl 'system.asm'
        icl 'frames.asm'
        icl 'controls.asm'
        icl 'display.asm'
        icl 'sprites.asm'
        icl 'sound.asm'
        icl 'music.asm'
        icl 'text.asm'
        icl 'score.asm'
        icl 'pages.asm'
        icl 'page_animation.asm'
        icl 'title.asm'
        icl 'pause.asm'
        icl 'high_scores.asm'
        icl 'name_entry.asm'
        icl 'score_file.asm'
        .endl
