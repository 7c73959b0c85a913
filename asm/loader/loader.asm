; Loads a program from a disk or a cartridge as DOS loads an executable, calling INITAD after each segment.
;
; disk.asm and cartridge.asm include this file and define read_block. Each segment of the program follows its
; address and length; a length of 0 ends the program. The build sets LOADER to 384 bytes that no segment overlaps.

BLOCK_SIZE = 128
block      = LOADER+$100

.proc load_program
        mwa #leave DOSVEC
        mwa #return RUNAD
segment mwa #return INITAD
        jsr read_byte
        sta target
        jsr read_byte
        sta target+1
        jsr read_byte
        sta length
        jsr read_byte
        sta length+1
        ora length
        beq loaded

copy    jsr read_byte
        sta target:$FFFF
        inw target
        dew length
        lda length
        ora length+1
        bne copy
        jsr initialise
        jmp segment

loaded  jsr start
idle    jmp idle

; The program has ended, or Reset has been pressed.
leave   lda WARMST
        beq idle
        jmp reboot

initialise
        jmp (INITAD)
start   jmp (RUNAD)

read_byte
        ldx position:#BLOCK_SIZE
        bpl in_block
        jsr read_block
        ldx #0
in_block
        lda block,x+
        stx position
return  rts

length  dta a(0)
.endp
