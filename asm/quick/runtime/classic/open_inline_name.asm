; Like `open_channel`, for the name that follows the call.
        stx CHANNEL
        jsr .locate_inline_data
        ldx CHANNEL
        jmp .open_channel
