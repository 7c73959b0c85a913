; Saves the registers for REGA, REGX, REGY and REGP. It preserves them, as more machine code may follow.
        php
        php
        sta REGISTERS
        stx REGISTERS+1
        sty REGISTERS+2
        pla
        sta REGISTERS+3
        lda REGISTERS
        plp
        rts
