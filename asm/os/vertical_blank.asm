; The vertical blank interrupt: clock, timers, shadow registers and controllers.

VCOUNT_AT_VBI = 124
SPEAKER_IDLE    = 8

; The first stage runs every frame.
.proc vertical_blank
        inc RTCLOK+2
        bne attract
        inc ATRACT
        inc RTCLOK+1
        bne attract
        inc RTCLOK

attract lda #$FE
        ldx #0
        bit ATRACT
        bpl tint
        sta ATRACT              ; saturate until a key is pressed
        lda #$F6
        ldx RTCLOK+1
tint    sta DRKMSK
        stx COLRSH
        txa                     ; an XL refreshes this one colour even when the second stage is skipped
        eor COLOR1
        and DRKMSK
        sta COLPF1

        ldx #0
        jsr decrement_timer
        bne critical
        jsr call_timer_1

critical
        lda CRITIC
        bne leave
        tsx
        lda STACK+4,x           ; the flags of the interrupted code, under Y, X and A
        and #FLAG_INTERRUPT
        beq run_second_stage
leave   jmp leave_vertical_blank
.endp

; The second stage is skipped while CRITIC is set or the interrupted code had IRQs masked.
.proc run_second_stage
        lda TRIG3               ; an XL halts until Reset if the cartridge state differs from GINTLK
        cmp GINTLK
halt    bne halt

        mva PENV LPENV
        mva PENH LPENH
        mwa SDLSTL DLISTL
        mva SDMCTL DMACTL
        mva GPRIOR PRIOR
        mva CHBAS CHBASE
        mva CHACT CHACTL
        mva #SPEAKER_IDLE CONSOL
        cli

        ldx #COLOR4-PCOLR0
colors  lda PCOLR0,x
        eor COLRSH
        and DRKMSK
        sta COLPM0,x
        dex
        bpl colors

        lda VSFLAG
        beq timers
        dec VSFLAG
        eor #$FF                ; 8 down to 2 give 1 up to 7, and 1 gives 0
        clc
        adc #2
        and #7
        sta VSCROL

timers  ldx #CDTMV2-CDTMV1
        jsr decrement_timer
        bne flags
        jsr call_timer_2
flags   ldx #CDTMV5-CDTMV1
flag    lda CDTMV1,x
        ora CDTMV1+1,x
        beq next
        jsr decrement_timer
        sta CDTMF3-[CDTMV3-CDTMV1],x
next    dex
        dex
        cpx #CDTMV3-CDTMV1
        bcs flag

        jsr repeat_key
        jsr read_controllers
        jmp (VVBLKD)
.endp

call_timer_1
        jmp (CDTMA1)
call_timer_2
        jmp (CDTMA2)

; Decrements the timer at CDTMV1+X, if running. Returns A = 0 and Z set when it expires, otherwise A = $FF.
.proc decrement_timer
        lda CDTMV1,x
        bne low
        lda CDTMV1+1,x
        beq not_now
        dec CDTMV1+1,x
low     dec CDTMV1,x
        lda CDTMV1,x
        ora CDTMV1+1,x
        beq done
not_now lda #$FF
done    rts
.endp

; An XL has two joystick ports. The variables of the 800's ports 3 and 4 mirror them.
.proc read_controllers
        ldx #3
paddle  lda POT0,x
        sta PADDL0,x
        sta PADDL4,x
        dex
        bpl paddle
        sta POTGO

        lda PORTA
        :4 lsr @
        ldx #1
        ldy #2
        jsr port
        lda PORTA
        and #$0F
        ldx #0
        ldy #0

port    sta STICK0,x
        sta STICK2,x
        lsr @                   ; the paddles' buttons are the stick's left and right
        lsr @
        lsr @
        sta PTRIG1,y
        sta PTRIG5,y
        lda #0
        rol @
        sta PTRIG0,y
        sta PTRIG4,y
        lda TRIG0,x
        sta STRIG0,x
        sta STRIG2,x
        rts
.endp

; SETVBV: stores X (high) and Y (low) in timer A (1 to 5) or a VBI vector (6, 7), never with a VBI in between.
.proc set_timer_or_vector
        pha
wait    lda VCOUNT
        sec
        sbc #VCOUNT_AT_VBI-1
        cmp #2
        bcc wait
        pla
        asl @
        sta INTEMP
        txa
        ldx INTEMP
        sta CDTMV1-1,x
        tya
        sta CDTMV1-2,x
        rts
.endp

        org $C28A
.proc leave_vertical_blank
        pla
        tay
        pla
        tax
        pla
        rti
.endp
