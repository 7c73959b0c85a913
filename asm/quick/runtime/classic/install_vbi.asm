; Installs the deferred VBI handler at X (high) and Y (low).
        lda #VBI_DEFERRED
        jmp SETVBV
