; The worst case for emulator optimizations: the CPU never idles, and every scanline changes in each frame.

        icl 'atari.asm'

SCREEN  = $4010                 ; so that a line, and not part of one, ends at the 4 KB boundary
PAGES   = 30

        org $2000
start   mwa #display SDLSTL
frame   mva #>SCREEN load+2
        sta store+2
        ldy #PAGES
page    ldx #0
load    lda SCREEN,x            ; only every 16th byte, so that a pass takes less than a frame
        adc #77
store   sta SCREEN,x
        txa
        clc
        adc #16
        tax
        bne load
        inc load+2
        inc store+2
        dey
        bne page
        jmp frame

display :3 dta $70
        dta $4E, a(SCREEN)
        :101 dta $0E
        dta $4E, a(SCREEN + 102 * 40)
        :89 dta $0E
        dta $41, a(display)

        run start
