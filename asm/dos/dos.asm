; A small DOS for the disks that `retrokit build` writes. It provides D1: to D8: in the format of DOS 2.0 and 2.5,
; and runs AUTORUN.SYS. docs/disks.md describes its commands and the format.
;
; The first three sectors of the output are the boot record, and the rest is the file DOS.SYS. The build defines
; LOADER, the page-aligned load address; MEMORY_SIZE, the bytes reserved there; the boot disk's SECTOR_SIZE; and
; KEEPS_BASIC, which is 0 unless the program needs the BASIC ROM.

        icl 'atari.asm'
        icl 'constants.asm'
        icl 'format.asm'

buffer  = FMSZPG                ; points to the current channel's sector buffer

        opt h-f+
        org LOADER

        icl 'boot.asm'
        icl 'autorun.asm'
        icl 'handler.asm'
        icl 'files.asm'
        icl 'names.asm'
        icl 'directory.asm'
        icl 'allocation.asm'
        icl 'variables.asm'
