; PASTE: draws the rectangle that `cut` stored at SOURCE, from column COUNT of row Y, at V2.0's speed.
; If A is 0 it replaces the screen's pixels, and otherwise it adds to them.
KEEP_MASK = DIGITS              ; $FF if the screen's pixels stay
SHIFT_COUNT = DIGITS+1
ROW_SIZE = DIGITS+2
ROW_COUNT = DIGITS+3
LAST_INDEX = DIGITS+4           ; of the last screen byte in a row
FIRST_MASK = DIGITS+5           ; the rectangle's bits in the first screen byte of a row, and in the last
LAST_MASK = DIGITS+6
MASK = RIGHT
PREVIOUS = RIGHT+1              ; the source byte whose low bits go to this screen byte
PIXELS = REMAINDER
        cmp #0
        seq:lda #$FF
        sta KEEP_MASK
        jsr .locate_pixel
        sta SHIFT_COUNT
        tax
        mva masks,x FIRST_MASK
        ldy #0
        txa
        add (SOURCE),y
        sta LEFT
        iny
        lda (SOURCE),y
        adc #0
        sta LEFT+1
        dew LEFT                ; the position of the last pixel
        lda LEFT
        and #7
        tax
        lda masks+1,x
        eor #$FF
        sta LAST_MASK
        lda LEFT+1
        lsr @
        lda LEFT
        ror @
        :2 lsr @
        sta LAST_INDEX
        iny
        mva (SOURCE),y ROW_SIZE
        iny
        mva (SOURCE),y ROW_COUNT
        adw SOURCE #4
        ldx #55
        dex:rne

row     ldy #0
        mva FIRST_MASK MASK
next_byte
        cpy LAST_INDEX
        bne fetch
        lda MASK
        and LAST_MASK
        sta MASK
fetch   lda (SOURCE),y
        ldx SHIFT_COUNT
        beq merge
        pha
shift   lsr PREVIOUS
        ror @
        dex
        bne shift
        tax
        pla
        sta PREVIOUS
        txa
        ldx #16
        dex:rne
merge   and MASK
        sta PIXELS
        lda MASK
        eor #$FF
        ora KEEP_MASK
        and (TARGET),y
        ora PIXELS
        sta (TARGET),y
        mva #$FF MASK
        ldx #9
        dex:rne
        cpy LAST_INDEX
        iny
        bcc next_byte

        adw TARGET #40
        lda SOURCE
        add ROW_SIZE
        sta SOURCE
        scc:inc SOURCE+1
        ldx #5
        dex:rne
        dec ROW_COUNT
        jne row
        rts

masks   dta $FF, $7F, $3F, $1F, $0F, $07, $03, $01, $00
