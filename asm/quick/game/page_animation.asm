; Page animations: colour cycling on the logo, and one pulsing row.

logo_start      dta 0           ; offsets in page_bands
logo_end        dta 0           ; 0 for no logo
blink_ink       dta 0           ; 0 if no row pulses

.proc blink_next_row
        ldy #0
        lda (page_cursor),y
        ldx #BAND_PF0
        cmp #PAGE_SMALL
        sne:ldx #BAND_PF1
        txa
        add bands_size
        sta blink_ink
        rts
.endp

.proc animate_page
        lda page_shown+1
        beq done
        bit is_tick
        bpl done
        jsr pulse_row
        lda ticks
        and #3
        beq cycle_logo_colours
done    rts
.endp

.proc cycle_logo_colours
        lda logo_end
        beq done
        tax
        ldy page_bands-BAND_SIZE+BAND_PF0,x
        ldx logo_start
next    lda page_bands+BAND_PF0,x
        pha
        tya
        sta page_bands+BAND_PF0,x
        pla:tay
        txa
        add #BAND_SIZE
        tax
        cpx logo_end
        bne next
done    rts
.endp

.proc pulse_row
        ldx blink_ink
        beq done
        lda ticks
        :2 lsr
        and #7
        tay
        lda page_bands,x
        and #$F0
        ora brightness,y
        sta page_bands,x
done    rts

brightness dta 14, 14, 12, 8, 6, 8, 12, 14
.endp
