; Jumps to the machine code at TARGET.
        jmp (TARGET)
