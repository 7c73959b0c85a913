        .export _count_call

.macro  increment address
        inc address
        bne :+
        inc address+1
:
.endmacro

        .bss
counter:
        .res 2

        .rodata
table:  .word 1000, 2000

        .code
.proc   _count_call
        increment counter
        rts
.endproc
