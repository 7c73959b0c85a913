; Installs the D: handler, and runs AUTORUN.SYS after power-on and after each Reset.

PROGRAM_CHANNEL = $10           ; as in DOS 2, an INITAD routine can read the rest of the file from this channel

; The OS calls this through DOSINI.
.proc install_dos
        lda #0
        tax
clear   sta channel_states,x+
        bne clear
        sta mode
        sta has_started
        mwa #run_program DOSVEC
        mwa #dos_end MEMLO
        mva #0 TRAMSZ           ; otherwise the OS would start BASIC instead

search  lda HATABS,x
        beq add_device
        :3 inx
        bne search
add_device
        mva #'D' HATABS,x
        mwa #handler_table HATABS+1,x
        rts
.endp

; The OS jumps here through DOSVEC, and so does a program that ends.
.proc run_program
        lda has_started
        bne idle
        inc has_started
        mwa #0 RUNAD
        mwa #file_name ICBAL+PROGRAM_CHANNEL
        mva #OPEN_READ ICAX1+PROGRAM_CHANNEL
        lda #CIO_OPEN
        jsr call_cio
        bmi failed

segment mwa #return INITAD
        jsr read_word
        bmi loaded
        lda word
        and word+1
        cmp #$FF
        beq segment
        mwa word first_address
        jsr read_word
        bmi loaded
        jsr read_segment
        bmi loaded
        jsr initialize
        jmp segment

loaded  cpy #ERROR_END_OF_FILE
        bne failed
        lda #CIO_CLOSE
        jsr call_cio
        lda RUNAD
        ora RUNAD+1
        beq idle
        jsr start
idle    jmp idle

failed  mwa #message ICBAL
        mwa #$FF ICBLL
        mva #CIO_PUT_RECORD ICCOM
        ldx #0
        jsr CIOV
        jmp idle

initialize
        jmp (INITAD)
start   jmp (RUNAD)

read_word
        mwa #word ICBAL+PROGRAM_CHANNEL
        mwa #2 ICBLL+PROGRAM_CHANNEL
        jmp read
read_segment
        mwa first_address ICBAL+PROGRAM_CHANNEL
        sbw word first_address ICBLL+PROGRAM_CHANNEL
        inw ICBLL+PROGRAM_CHANNEL
read    lda #CIO_GET_BYTES
call_cio
        ldx #PROGRAM_CHANNEL
        sta ICCOM,x
        jmp CIOV
return  rts

word            dta a(0)
first_address   dta a(0)
message         dta c'CANNOT LOAD '
file_name       dta c'D:AUTORUN.SYS', ATASCII_EOL
.endp

has_started     dta 0
