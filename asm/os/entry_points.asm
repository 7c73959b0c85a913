; The OS's entry points: the handler tables, the jump table, and the unofficial addresses that programs use.

; A handler table: open, close, get, put, status and special, each minus 1 for RTS dispatch, then initialization.
.macro handler_table
        .word :1-1, :2-1, :3-1, :4-1, :5-1, :6-1
        jmp :7
        .byte 0
.endm

.macro jump_at
        org :1
        jmp :2
.endm

        org EDITRV
        handler_table editor_open, succeed, editor_get, editor_put, succeed, return, init_screen
        handler_table screen_open, succeed, screen_get, screen_put, succeed, screen_special, init_screen
        handler_table succeed, succeed, keyboard_get, return, succeed, return, init_keyboard
        handler_table printer_open, printer_close, return, printer_put, printer_status, return, init_printer
        handler_table tape_open, tape_close, tape_get, tape_put, succeed, return, init_tape

        jump_at DISKIV, init_disk
        jump_at DSKINV, run_disk_command
        jump_at CIOV, cio
        jump_at SIOV, sio
        jump_at SETVBV, set_timer_or_vector
        jump_at SYSVBV, vertical_blank
        jump_at XITVBV, leave_vertical_blank
        jump_at SIOINV, init_sio
        jump_at SENDEV, prepare_to_send
        jump_at INTINV, init_interrupts
        jump_at CIOINV, init_cio
        jump_at BLKBDV, idle_loop
        jump_at WARMSV, warm_start
        jump_at COLDSV, cold_start
        jump_at RBLOKV, read_tape_record
        jump_at CSOPIV, open_tape_for_reading
        jump_at PUPDIV, idle_loop
        jump_at SLFTSV, enter_self_test
        jump_at PHENTV, add_handler
        jump_at PHUNLV, unlink_handler
        jump_at PHINIV, link_handler

        org GPDVV               ; no parallel bus device is present
        handler_table no_device, no_device, no_device, no_device, no_device, no_device, return

; Unofficial entry points. The origins in os.asm determine the others; docs/os.md lists them all.
        jump_at $C272, set_timer_or_vector
        jump_at $C290, warm_start
        jump_at $C2AA, reset
        jump_at $C2C8, cold_start
        jump_at $C642, print_line
        jump_at $F180, screen_get
        jump_at $F18F, read_pixel
        jump_at $F1A4, screen_put
        jump_at $F1D8, plot
        jump_at $F24A, editor_get
        jump_at $F2B0, editor_put
        jump_at $F3F6, screen_open ; as on a 400 or an 800
        jump_at $F420, clear_screen
        jump_at $F556, bell
        jump_at $F5AC, find_pixel
        jump_at $F665, start_new_line
        jump_at $F9AF, screen_special
        jump_at $FCD8, click    ; programs also read this byte: $A2 would mean a 400 or an 800
        jump_at $FDFC, prompt_for_tape

        org $F9C2               ; draws to the cursor; two bytes on, to the row in A
        lda ROWCRS
        sta ROWCRS
        jmp draw_line

        org $C42C               ; returns with the carry clear
        clc
        rts

        org $E4C0               ; a known RTS, which programs point unused vectors at
return  rts

        org $F21E
succeed ldy #STATUS_OK
        rts

; The target of DOSVEC without a DOS: an idle loop that keeps the screen visible and interrupts enabled.
        org $F223
idle_loop
        cli
idle    jmp idle

        org $FFF1
        .byte 2                 ; the family of machines: XL/XE
        org $FFF7
        .byte 2                 ; the OS revision whose addresses this one matches

        org NMIVEC
        .word nmi, reset, irq
