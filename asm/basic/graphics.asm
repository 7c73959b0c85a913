; The graphics and sound statements. Drawing uses S: on channel 6.

.proc execute_graphics
        jsr evaluate_integer
        pha
        lda #SCREEN_IOCB
        jsr close_channel_at
        pla
        tax
        and #$F0
        eor #OPEN_TEXT_WINDOW|OPEN_READ|OPEN_WRITE
        ldy #<screen_name
        jmp open_device_with_option
.endp

.proc execute_color
        jsr evaluate_integer
        sta COLOR
        rts
.endp

.proc execute_position
        jsr evaluate_integer
        sta COLCRS
        stx COLCRS+1
        jsr evaluate_byte
        sta ROWCRS
        mva #SCREEN_IOCB iocb_offset
        rts
.endp

.proc execute_plot
        jsr execute_position
        lda COLOR
        jmp print_character
.endp

.proc execute_drawto
        jsr execute_position
        mva COLOR ATACHR
        mwa #OPEN_READ|OPEN_WRITE ICAX1+SCREEN_IOCB
        lda #CIO_DRAW
        jmp run_command
.endp

.proc execute_locate
        jsr execute_position
        jmp get_into_variable
.endp

.proc execute_setcolor
        jsr evaluate_byte
        cmp #5
        bcs invalid
        pha
        jsr evaluate_nibbles
        sta scratch
        pla
        tax
        mva scratch COLOR0,x
        rts
invalid jmp raise_bad_value
.endp

.proc execute_sound
        jsr evaluate_byte
        cmp #4
        bcs execute_setcolor.invalid
        asl @
        pha
        jsr evaluate_integer
        pha
        jsr evaluate_nibbles
        tay
        mva #0 AUDCTL
        mva #3 SKCTL            ; serial transfers leave POKEY in another mode
        pla
        sta scratch
        pla
        tax
        mva scratch AUDF1,x
        tya
        sta AUDC1,x
        rts
.endp

; Evaluates two numbers, and returns in A sixteen times the first plus the second.
.proc evaluate_nibbles
        jsr evaluate_integer
        :4 asl @
        pha
        jsr evaluate_integer
        pla
        add FR0
        rts
.endp
