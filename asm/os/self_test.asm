; The self test, which SLFTSV banks in at $5000: it checks the RAM and shows the font.

SELF_TEST_PAGES = 8

.proc self_test
        cli
        jsr editor_open
        ldx #<title
        ldy #>title
        jsr print_line
        jsr show_font

        jsr test_ram
        ldx #<ram_good
        ldy #>ram_good
        bcc report
        ldx #<ram_bad
        ldy #>ram_bad
report  jsr print_line
        jmp idle_loop

title    dta c'RETROKIT SELF TEST', ATASCII_EOL
ram_good dta c'RAM IS GOOD', ATASCII_EOL
ram_bad  dta c'RAM IS FAULTY', ATASCII_EOL
.endp

.proc show_font
        mva #0 ATACHR
glyph   jsr hide_cursor
        jsr print_glyph
        jsr show_cursor
        inc ATACHR
        bpl glyph
        lda #ATASCII_EOL
        jmp editor_put
.endp

; Inverts and restores each byte above the OS's own pages. Sets the carry at the first byte that fails.
.proc test_ram
        mwa #FIRST_FREE_BYTE RAMLO
        ldy #0
cell    ldx #2
invert  lda (RAMLO),y
        eor #$FF
        sta (RAMLO),y
        cmp (RAMLO),y
        bne faulty
        dex
        bne invert
        iny
        bne cell

        ldx RAMLO+1
        inx
        cpx #>self_test
        bne page
        ldx #[>self_test]+SELF_TEST_PAGES
page    stx RAMLO+1
        cpx RAMSIZ
        bcc cell
        clc
        rts
faulty  sec
        rts
.endp
