; A main loop, a deferred VBI and a DLI that fires while the VBI is still running.
        icl "atari.asm"
        icl "macros.asm"

turns   = $80
ticks   = $81
bands   = $82
moves   = $83
twice   = $84
pointer = $86

        org $2000
start   mwa #dli VDSLST
        mwa #list SDLSTL
        mwa #text pointer
        lda #7
        ldx #>vbi
        ldy #<vbi
        jsr SETVBV
        mva #$C0 NMIEN
loop    inc turns
        jsr work
        bump_twice twice
        jmp loop

.proc work
        ldy #0
        lda (pointer),y
        jsr leaf
        rts
.endp

.proc leaf
        nop
        rts
.endp

vbi     inc ticks
        jsr steer
        ldx #100
        lda:cmp:req VCOUNT
slow    sta WSYNC
        dex
        bne slow
        lda #0
        jmp XITVBV

.proc steer
        lda STICK0
        cmp #15
        beq still
        sta moves
still   rts
.endp

dli     pha
        inc bands
        lda bands
        sta COLBK
        pla
        rti

list    .byte $F0, $70, $70, $42
        .word text
        .byte $02, $02, $41
        .word list
text    dta d"HELLO"
        :115 .byte 0
        run start
