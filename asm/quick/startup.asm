; Prepares the machine while a QUICK program loads. It runs at the bottom of the stack page, which no program occupies.
; The linker defines NEEDS_BASIC_OFF and RANGE_COUNT, and appends the table of ranges, each under 32 KB.
BASIC_OFF = $02                 ; in PORTB
TOP_PAGE = $C0
EDITOR_OPEN = EDITRV

        jmp start               ; tools recognize this code, and find its table, by the header that follows
        dta c'QUICK', RANGE_COUNT
start
.if NEEDS_BASIC_OFF
        lda PORTB
        ora #BASIC_OFF
        cmp PORTB
        beq clear
        sta PORTB
        sta BASICF              ; keeps it off after Reset
        lda TRIG3
        lsr @
        bcs clear               ; a cartridge is there, so the screen must stay below it
        mva #TOP_PAGE RAMTOP
        sta RAMSIZ
        jsr open_editor         ; moves the screen out of the program's memory
.endif

; Sets each range of the table to zero. An entry is an address and a length.
clear
.if RANGE_COUNT
        ldx #4*[RANGE_COUNT-1]
range   mwa ranges,x store+1
        ldy ranges+2,x          ; the odd bytes are in the last page, which is cleared first
        lda ranges+3,x
        sta page_count
        add:sta store+2
        lda #0
        cpy #0
        beq page
next    dey
store   sta $FFFF,y
        bne next
page    dec store+2
        dec page_count
        bpl next
        :4 dex
        bpl range
.endif
        rts

.if NEEDS_BASIC_OFF
open_editor
        lda EDITOR_OPEN+1
        pha
        lda EDITOR_OPEN
        pha
        rts
.endif
page_count
        dta 0
ranges
