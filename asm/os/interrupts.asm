; Dispatches the CPU's NMI and IRQ through the vectors in page two.

IRQ_BREAK_KEY   = $80           ; bits of IRQEN, IRQST and POKMSK
IRQ_KEY         = $40
IRQ_SERIAL_IN   = $20
IRQ_SERIAL_OUT  = $10
IRQ_SERIAL_DONE = $08
NMI_VBI         = $40           ; of NMIEN
FLAG_BREAK      = $10           ; of the processor's status
FLAG_INTERRUPT  = $04
STACK           = $0100

.proc init_interrupts
        mva #NMI_VBI NMIEN
        mva TRIG3 GINTLK
        rts
.endp

; Display kernels depend on this latency: 11 cycles to a DLI handler, 31 to an immediate VBI handler.
.proc nmi
        bit NMIST
        bpl vbi
        jmp (VDSLST)
vbi     cld
        pha
        txa
        pha
        tya
        pha
        sta NMIRES
        jmp (VVBLKI)
.endp

.proc irq
        cld
        jmp (VIMIRQ)
.endp

; Finds the source, acknowledges it, and enters its handler with A on the stack.
.proc dispatch_irq
        pha
        lda IRQST               ; serial input is time-critical, so it is tested first
        and #IRQ_SERIAL_IN
        bne other
        mva #$FF^IRQ_SERIAL_IN IRQEN
        mva POKMSK IRQEN
        jmp (VSERIN)

other   txa
        pha
        lda POKMSK              ; "output finished" shows in IRQST even while it is disabled
        and #IRQ_SERIAL_DONE
        eor #IRQ_SERIAL_DONE
        ora IRQST
        sta JVECK
        ldx #vectors-sources-1
search  lda sources,x
        bit JVECK
        beq found
        dex
        bpl search

        bit PACTL
        bmi proceed
        bit PBCTL
        bmi interrupt
        tsx
        lda STACK+3,x
        ldx #<VBREAK
        and #FLAG_BREAK
        bne enter
        pla
        tax
        pla
        rti

proceed lda PORTA               ; reading a port acknowledges its line
        ldx #<VPRCED
        bne enter
interrupt
        lda PORTB
        ldx #<VINTER
        bne enter

found   eor #$FF
        sta IRQEN
        mva POKMSK IRQEN
        lda vectors,x
        tax
enter   mva VDSLST,x JVECK
        mva VDSLST+1,x JVECK+1
        pla
        tax
        jmp (JVECK)

; In order of ascending priority.
sources .byte IRQ_BREAK_KEY, IRQ_KEY, $04, $02, $01, IRQ_SERIAL_DONE, IRQ_SERIAL_OUT
vectors .byte <BRKKY, <VKEYBD, <VTIMR4, <VTIMR2, <VTIMR1, <VSEROC, <VSEROR
.endp

        org $C0CD
leave_irq
        pla
leave_dli
        rti
