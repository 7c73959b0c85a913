; DRAW and FILL.

; Draws in colour ATACHR from the previous point, exclusive, to the cursor. If FILFLG is set, each point also
; fills to its right. Returns a status in Y.
;
; The major axis advances for each point. ROWAC and COLAC accumulate the height and the width, and each advances
; its axis whenever it reaches the length in ENDPT.
.proc draw_line
        jsr require_cursor
        bmi done
        jsr measure_sides
        mva OLDROW ROWCRS
        mwa OLDCOL COLCRS
        jsr require_cursor
        bpl count
done    rts

point   dew COUNTR
        ldx #0
        lda DELTAR
        ldy #0
        jsr gather
        bcc across
        lda ROWCRS
        clc
        adc ROWINC
        sta ROWCRS

across  ldx #COLAC-ROWAC
        lda DELTAC
        ldy DELTAC+1
        jsr gather
        bcc mark
        bit COLINC
        bmi left
        inw COLCRS
        jmp mark
left    dew COLCRS

mark    jsr plot
        lda FILFLG
        beq count
        jsr fill_to_the_right
count   lda COUNTR
        ora COUNTR+1
        bne point
        jsr save_start_point
        jmp succeed

; Adds Y (high) and A (low) to the sum at ROWAC+X. Sets the carry if it is time to step.
gather  clc
        adc ROWAC,x
        sta ROWAC,x
        tya
        adc ROWAC+1,x
        sta ROWAC+1,x
        lda ROWAC,x
        sec
        sbc ENDPT
        tay
        lda ROWAC+1,x
        sbc ENDPT+1
        bcc gathered
        sta ROWAC+1,x
        sty ROWAC,x
gathered
        rts
.endp

.proc measure_sides
        mva ROWCRS NEWROW
        mwa COLCRS NEWCOL

        ldx #1
        lda ROWCRS
        sec
        sbc OLDROW
        bcs height
        ldx #$FF
        eor #$FF
        adc #1
height  sta DELTAR
        stx ROWINC

        ldx #1
        sbw COLCRS OLDCOL DELTAC
        bcs width
        ldx #$FF
        sbw OLDCOL COLCRS DELTAC
width   stx COLINC

        lda DELTAC
        ldx DELTAC+1
        bne length
        cmp DELTAR
        bcs length
        lda DELTAR
length  sta ENDPT
        stx ENDPT+1
        sta COUNTR
        stx COUNTR+1

        cpx #1                  ; both sums start half way, which rounds to the nearest pixel
        ror @
        sta ROWAC
        sta COLAC
        lda #0
        sta ROWAC+1
        sta COLAC+1
        rts
.endp

; Paints the background with FILDAT up to the next pixel that is set, wrapping around at the right edge.
.proc fill_to_the_right
        mwa COLCRS TMPCOL
next    inw COLCRS
        jsr check_column
        bcc inside
        mwa #0 COLCRS
inside  cpw COLCRS TMPCOL
        beq done
        jsr read_pixel
        bne done
        lda FILDAT
        jsr plot_color
        jmp next
done    mwa TMPCOL COLCRS
        rts
.endp
