; DIGI: plays the 4-bit samples of the pages X to Y, high nibble first. Shift stops it at the end of a page.
; At speed A, a sample takes 22+5*A cycles, with the screen and interrupts off. At speed 0 it takes two scanlines.
SPEED = COUNT
LAST_PAGE = COUNT+1
VOLUME_ONLY = $10
SHIFT_KEY = $08
VBI_ONLY = $40
        sta SPEED
        stx SOURCE+1
        sty LAST_PAGE
        ldy #0
        sty SOURCE
        tax
        beq synchronized
        sty DMACTL
        sty NMIEN
        sty IRQEN
timed   lda (SOURCE),y
        :4 lsr @
        ora #VOLUME_ONLY
        ldx SPEED
        dex:rne
        sta AUDC1
        lda (SOURCE),y
        and #$0F
        ora #VOLUME_ONLY
        ldx SPEED
        dex:rne
        sta AUDC1
        nop
        iny
        bne timed
        jsr next_page
        bcc timed
        mva SDMCTL DMACTL
        mva #VBI_ONLY NMIEN
        mva POKMSK IRQEN
        rts

synchronized
        lda (SOURCE),y
        :4 lsr @
        jsr play_on_scanline
        lda (SOURCE),y
        and #$0F
        jsr play_on_scanline
        iny
        bne synchronized
        jsr next_page
        bcc synchronized
        rts

play_on_scanline
        ora #VOLUME_ONLY
        sta WSYNC
        sta WSYNC
        sta AUDC1
        rts

; Advances SOURCE, and returns the carry set if playing is over.
next_page
        sec
        lda SKSTAT
        and #SHIFT_KEY
        beq stop
        lda SOURCE+1
        inc SOURCE+1
        cmp LAST_PAGE
stop    rts
