; The boot sectors of a disk that stores one program, starting at sector 3.

        icl 'atari.asm'
        icl 'constants.asm'

BOOT_SECTORS = 2

        opt h-
        org LOADER
        dta 0, BOOT_SECTORS, a(LOADER), a(load_program.return)
        jsr claim_all_memory

        icl 'loader.asm'
        icl 'claim_memory.asm'

.proc read_block
        inw sector
again   mva #1 DUNIT
        mva #SIO_READ DCOMND
        mwa #block DBUFLO
        mwa sector DAUX1
        jsr DSKINV
        bmi again
        rts
sector  dta a(BOOT_SECTORS)
.endp

reboot  = COLDSV

        ert *>block
        .align $100, 0
