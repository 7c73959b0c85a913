; K:, which turns the key code in CH into ATASCII.

NO_KEY        = $FF
KEY_SHIFT     = $40             ; bits of a key code, and values of SHFLOK
KEY_CONTROL   = $80

; Entries of the key table that are not characters
KEY_UNUSED       = $80
KEY_INVERSE      = $81
KEY_CAPS         = $82
KEY_CAPS_LOCK    = $83
KEY_CONTROL_LOCK = $84
KEY_END_OF_FILE  = $85
KEY_CLICK        = $89
KEY_F1           = $8A          ; to F4, the 1200XL's cursor keys
KEY_HOME         = $8E          ; then bottom, left margin and right margin
KEY_LAST_SPECIAL = $91

discard_key
        mva #NO_KEY CH

; Waits for a key. Returns it in A and ATACHR, and a status in Y.
.proc keyboard_get
        mva #0 SUPERF
        lda ICAX1Z              ; the editor's forced-read mode simulates Return
        lsr @
        bcs line_end
wait    jsr check_break
        bmi no_character
        lda CH
        cmp #NO_KEY
        beq wait

        sta HOLDCH
        mva #NO_KEY CH
        lda NOCLIK
        bne decode
        jsr click
decode  ldy HOLDCH
        cpy #KEY_SHIFT|KEY_CONTROL
        bcs wait
        lda (KEYDEF),y
        cmp #KEY_F1
        bcc classify
        cmp #KEY_HOME
        bcs classify
        sbc #KEY_F1-1           ; F1 to F4 have a table of their own
        bit HOLDCH
        bvc function
        ora #4
function
        tay
        lda (FKDEF),y
        ldy #KEY_SHIFT          ; no lock applies
classify
        cmp #KEY_UNUSED
        bcc character
        cmp #KEY_LAST_SPECIAL+1
        bcs character
        cmp #KEY_HOME
        bcs cursor_jump
        cmp #KEY_END_OF_FILE
        beq end_of_file
        jsr change_typing_mode
        jmp wait

character
        cpy #KEY_SHIFT
        bcs invert
        cmp #'a'
        bcc invert
        cmp #'z'+1
        bcs invert
        tya                     ; the lock affects only letters
        ora SHFLOK
        tay
        lda (KEYDEF),y
invert  jsr find_control
        bpl typed
        eor INVFLG
        jmp typed

cursor_jump
        inc SUPERF
        sbc #KEY_HOME
        ora #ATASCII_UP
        bne typed

end_of_file
        ldy #ERROR_END_OF_FILE
no_character
        lda #ATASCII_EOL
        bne done
line_end
        lda #ATASCII_EOL
typed   ldy #STATUS_OK
done    sta ATACHR
        sty DSTAT
        cpy #0
        rts
.endp

.proc change_typing_mode
        cmp #KEY_INVERSE
        beq inverse
        cmp #KEY_CLICK
        beq sound
        ldx #KEY_CONTROL
        cmp #KEY_CONTROL_LOCK
        beq lock
        ldx #KEY_SHIFT
        cmp #KEY_CAPS_LOCK
        beq lock
        cmp #KEY_CAPS
        bne done
        lda SHFLOK
        beq lock
        ldx #0
lock    stx SHFLOK
done    rts

inverse lda INVFLG
        eor #$80
        sta INVFLG
        rts

sound   lda NOCLIK
        eor #$FF
        sta NOCLIK
        rts
.endp

.proc init_keyboard
        lda #NO_KEY
        sta CH
        sta BRKKEY
        mva #KEY_SHIFT SHFLOK
        mwa #key_table KEYDEF
        mwa #function_key_table FKDEF
        ldx PALNTS
        mva delays,x KRPDEL
        mva rates,x KEYREP
        rts
delays  .byte 48, 40            ; 0.8 s on NTSC and on PAL
rates   .byte 6, 5
.endp
