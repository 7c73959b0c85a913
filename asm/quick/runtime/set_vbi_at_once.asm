; Installs the deferred VBI handler at X (high) and Y (low).
        php
        sei                     ; the OS runs no deferred VBI while this flag is set
retry   sty VVBLKD
        stx VVBLKD+1
        cpy VVBLKD              ; a DLI may have installed another in between
        bne retry
        plp
        rts
