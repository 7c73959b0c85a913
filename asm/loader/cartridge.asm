; The last two pages of a cartridge that stores one program, starting at the address PROGRAM.
;
; If BANKED is set, the cartridge is an Atarimax MaxFlash with the program in banks 1 and up. That type can be
; disabled by software, so the loader enables it only while it reads a block.

        icl 'atari.asm'

SELECT_BANK = $D500
SELECT_NONE = $D510
START_FLAG  = %100

        opt h-f+
        org $BE00

start   ldx #0
copy    mva .adr(in_ram),x LOADER,x+
        bne copy
        jmp LOADER

.local in_ram, LOADER
    .if BANKED
        jsr switch_off
        jsr claim_all_memory
    .endif

        icl 'loader.asm'

.proc read_block
    .if BANKED
        sei                     ; the VBI halts if it detects that the cartridge has changed
        sta bank:SELECT_BANK+1
    .endif
        ldx #BLOCK_SIZE-1
copy    lda source:PROGRAM,x
        sta block,x-
        bpl copy
        adw source #BLOCK_SIZE
    .if BANKED
        cpb source+1 #$C0
        bne switch_off
        mva #>PROGRAM source+1
        inc bank
    .else
        rts
    .endif
.endp

    .if BANKED
switch_off
        sei
        sta SELECT_NONE
        mva TRIG3 GINTLK
        cli
        rts

        icl 'claim_memory.asm'
    .endif

reboot  sei
        sta SELECT_BANK
        jmp COLDSV
        ert *>block
.endl

set_up  rts

        org CARTCS
        dta a(start), 0, START_FLAG, a(set_up)
