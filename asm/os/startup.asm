; Cold and warm start, up to the jump into a cartridge or a booted program.

CARTFG_BOOT  = $01
CARTFG_START = $04
FIRST_FREE_BYTE = $0700

; atari800 looks for this table at $C42E, to add its own devices.
resident_handlers
        dta c'P', a(PRINTV)
        dta c'C', a(CASETV)
        dta c'E', a(EDITRV)
        dta c'S', a(SCRENV)
        dta c'K', a(KEYBDV)
RESIDENT_HANDLERS_SIZE = *-resident_handlers

default_vectors                 ; VDSLST to VVBLKD
        .word leave_dli, leave_irq, leave_irq, leave_irq, handle_key_interrupt
        .word handle_serial_input, handle_serial_output, handle_serial_output_done
        .word leave_irq, leave_irq, leave_irq, dispatch_irq
        .word 0, 0, 0, 0, 0
        .word vertical_blank, leave_vertical_blank
DEFAULT_VECTORS_SIZE = *-default_vectors

power_up_signature
        .byte $5C, $93, $25

; Power-on and the Reset key both enter here. Only the signature in RAM distinguishes them.
.proc reset
        ldx #2
compare lda PUPBT1,x
        cmp power_up_signature,x
        bne cold_start
        dex
        bpl compare
.endp

.proc warm_start
        sei
        lda COLDST
        bne cold_start
        lda TRIG3
        cmp GINTLK
        bne cold_start
        lsr @
        bcc warm
        jsr compute_cartridge_checksum
        cmp CARTCK
        bne cold_start
warm    lda #$FF
        bne start
.endp

cold_start
        lda #0

.proc start
        sei
        cld
        sta WARMST
        ldx #$FF
        txs

        lda TRIG3               ; a diagnostic cartridge runs before any initialization
        beq ordinary
        lda CART
        bne ordinary
        bit CARTFG
        bpl ordinary
        jmp (CARTAD)

ordinary
        jsr reset_chips
        jsr choose_basic
        jsr measure_ram
        lda WARMST
        bne warm
        jsr clear_all_ram
        mwa #idle_loop DOSVEC
        dec COLDST              ; until the boot completes, Reset causes a cold start
        bne cleared
warm    jsr clear_os_ram
cleared stx RAMSIZ
        jsr init_variables
        jsr init_devices
        cli

        jsr init_cartridge
        jsr open_editor
        jsr relink_handlers
        jsr boot_tape
        lda TRAMSZ
        beq disk
        lda CARTFG
        and #CARTFG_BOOT
        beq booted
disk    jsr boot_disk
booted  mva #0 COLDST

        lda TRAMSZ
        beq dos
        lda CARTFG
        and #CARTFG_START
        beq dos
        jmp (CARTCS)
dos     jmp (DOSVEC)
.endp

.proc init_variables
        ldx #DEFAULT_VECTORS_SIZE-1
vector  mva default_vectors,x VDSLST,x
        dex
        bpl vector
        mwa #handle_break_interrupt BRKKY

        ldx #RESIDENT_HANDLERS_SIZE-1
handler mva resident_handlers,x HATABS,x
        dex
        bpl handler

        ldx #2
mark    mva power_up_signature,x PUPBT1,x
        dex
        bpl mark

        mva #1 NGFLAG
        mwa #FIRST_FREE_BYTE MEMLO
        mva RAMSIZ MEMTOP+1
        lda PORTB
        and #PORTB_BASIC_OFF
        lsr @
        sta BASICF
        lda PAL
        and #$0E
        bne keys
        inc PALNTS
keys    lda CONSOL
        and #CONSOL_START
        eor #CONSOL_START
        sta CKEY
        rts
.endp

; Calls through the handler tables, which an emulator may have patched.
.proc init_devices
        jsr EDITRV+HANDLER_INIT
        jsr KEYBDV+HANDLER_INIT
        jsr PRINTV+HANDLER_INIT
        jsr CASETV+HANDLER_INIT
        jsr CIOINV
        jsr SIOINV
        jsr DISKIV
        jmp INTINV
.endp

; Sets TRAMSZ, and calls the initialization routine of a cartridge or BASIC.
.proc init_cartridge
        jsr compute_cartridge_checksum
        sta CARTCK
        mva #0 TRAMSZ
        lda RAMSIZ
        cmp #>CART
        bcs none
        lda CART
        bne none
        inc TRAMSZ
        jmp (CARTAD)
none    rts
.endp

.proc compute_cartridge_checksum
        lda #0
        ldx #$0F
        clc
sum     adc $BFF0,x
        dex
        bpl sum
        rts
.endp

; Opens channel 0, and waits for a VBI to enable the screen and sample the joysticks.
.proc open_editor
        ldx #0
        mva #CIO_OPEN ICCOM
        mwa #name ICBAL
        mva #OPEN_READ|OPEN_WRITE ICAX1
        jsr CIOV
        lda RTCLOK+2
wait    cmp RTCLOK+2
        beq wait
        rts
name    dta c'E:', ATASCII_EOL
.endp

.proc enter_self_test
        lda PORTB
        and #$7F
        sta PORTB
        jmp self_test
.endp
