; Copies D:IN to D:OUT and to the screen, a byte for each press of fire.

        icl 'atari.asm'
        icl 'constants.asm'

SCREEN = $00
INPUT  = $10
OUTPUT = $20

.macro open channel, name, mode
        ldx #:channel
        mwa #:name ICBAL,x
        mva #:mode ICAX1,x
        mva #CIO_OPEN ICCOM,x
        jsr CIOV
.endm

.macro command channel, code
        ldx #:channel
        mva #:code ICCOM,x
        mwa #byte ICBAL,x
        mwa #1 ICBLL,x
        jsr CIOV
.endm

        org $2000
        inc CRSINH
        open INPUT, input_name, OPEN_READ
        open OUTPUT, output_name, OPEN_WRITE
pressed lda TRIG0
        bne pressed
        command INPUT, CIO_GET_BYTES
        bmi done
        command OUTPUT, CIO_PUT_BYTES
        command SCREEN, CIO_PUT_BYTES
let_go  lda TRIG0
        beq let_go
        bne pressed
done    command OUTPUT, CIO_CLOSE
        rts

input_name  dta c'D:IN', ATASCII_EOL
output_name dta c'D:OUT', ATASCII_EOL
byte        dta 0
