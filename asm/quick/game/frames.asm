; Frame pacing. A frame is 1/50 s on PAL and 1/60 s on NTSC. A tick is 1/50 s on both: NTSC skips every sixth frame.

frame_count = RTCLOK+2

tick_phase      dta 0
is_tick         dta 0           ; bit 7
last_frame      dta 0

.proc detect_frame_rate
        ldx #50
        lda PAL
        and #$0E
        seq:ldx #60
        stx frame_rate
        rts
.endp

; Runs in the VBI. Sets `is_tick` if this frame is a tick.
.proc update_tick_phase
        lda tick_phase
        add #TICK_RATE
        cmp frame_rate
        scc:sbc frame_rate
        sta tick_phase
        ror is_tick
        rts
.endp

.proc await_vbi
        lda frame_count
same    cmp frame_count
        beq same
        mva frame_count last_frame
        rts
.endp

; The work after the wait finishes while the beam is above the picture, which prevents tearing.
.proc begin_frame
        lda frame_count
        cmp last_frame
        seq:inc late_frames
        jsr await_vbi
        jsr animate_page
        jmp draw_sprites
.endp

.proc wait_frame
        jsr begin_frame
        bit is_tick
        spl:inc ticks
        jmp read_controls
.endp

.proc wait_tick
again   jsr begin_frame
        bit is_tick
        bpl again
        inc ticks
        jmp read_controls
.endp

; Waits A ticks. Escape ends the wait early and remains in `key`.
.proc wait_ticks (.byte a) .reg
        sta left
        tax
        beq done
again   jsr page_tick
        lda key
        cmp #KEY_ESCAPE
        beq done
        dec left
        bne again
done    rts

left    dta 0
.endp
