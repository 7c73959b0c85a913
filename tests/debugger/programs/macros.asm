; Macros for sample.asm.
.macro bump cell
        inc :cell
        lda :cell
.endm

.macro bump_twice cell
        bump :cell
        bump :cell
.endm
