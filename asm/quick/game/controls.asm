; Samples the joystick, console keys and keyboard once per tick, so that the input is constant during the tick.

KEY_CODE_MASK      = $3F

.proc read_controls
        lda TRIG0
        lsr
        lda CONSOL
        rol                     ; Option, Select, Start, fire
        :4 asl
        sta buttons
        lda PORTA
        and #$0F
        ora buttons
        eor #$FF                ; the hardware reports a pressed control as 0
        tax
        eor held
        stx held
        and held
        sta pressed

        ldx #KEY_NONE
        stx key
        lda CH
        cmp #KEY_NONE
        bne typed
        lda HELPFG              ; the OS reports Help in HELPFG, not in CH
        beq done
typed   and #KEY_CODE_MASK
        sta key
        stx CH
        mva #0 HELPFG
        sta SRTIMR              ; a held key must not repeat
done    rts

buttons dta 0
.endp

; Waits one tick on a screen where M switches the music. Returns the result of is_continue_pressed.
.proc page_tick
        jsr wait_tick
        jsr check_mute
.endp                           ; and on into is_continue_pressed

; Returns A = 1 and Z clear if fire, Start or Escape has just been pressed, otherwise A = 0.
.proc is_continue_pressed
        lda key
        cmp #KEY_ESCAPE
        beq yes
        lda pressed
        and #JOY_FIRE|BUTTON_START
        seq
yes     lda #1
        rts
.endp

; Ignores input for half a second first, because the player may still be firing.
.proc wait_for_fire
        wait_ticks #TICK_RATE/2
        lda key
        cmp #KEY_ESCAPE
        beq done
again   jsr page_tick
        beq again
done    rts
.endp
