; The functions other than those of math.asm, and POKE. A function receives its argument in FR0 and returns its result
; there. It sets the carry for error 3.

CHR_BUFFER = LBUFF+$40

.proc compute_str
        jsr FASC
        ldy #$FF
last    iny
        lda (INBUFF),y
        bpl last
        and #$7F
        sta (INBUFF),y
        iny
        lda INBUFF
        ldx INBUFF+1
.endp

; Sets FR0 to the string of Y characters at A (low) and X (high).
.proc return_string
        sta string_address
        stx string_address+1
        sty string_length
        ldy #0
        sty string_length+1
        dey
        sty FR0                 ; STRING_MARK
        clc
        rts
.endp

.proc compute_chr
        jsr convert_to_integer
        sta CHR_BUFFER
        lda #<CHR_BUFFER
        ldx #>CHR_BUFFER
        ldy #1
        bne return_string
.endp

.proc compute_val
        jsr terminate_string
        jsr AFP
        jsr restore_string_end
        jcs raise_bad_number_text
        rts
.endp

.proc compute_len
        lda string_length
        ldx string_length+1
        jmp return_integer
.endp

.proc compute_adr
        lda string_address
        ldx string_address+1
        jmp return_integer
.endp

.proc compute_fre
        sbw MEMTOP TOPSTK FR0
        jmp return_fr0_integer
.endp

; Sets FR0 to the integer in A (low) and X (high).
.proc return_integer
        cpx #0
        beq return_byte
        sta FR0
        stx FR0+1
.endp

.proc return_fr0_integer
        jsr IFP
        clc
        rts
.endp

compute_paddle
        lda #PADDL0-PADDL0
        skip_word
compute_stick
        lda #STICK0-PADDL0
        skip_word
compute_ptrig
        lda #PTRIG0-PADDL0
        skip_word
.proc compute_strig
        lda #STRIG0-PADDL0
        pha
        jsr convert_to_integer
        pla
        add FR0
        tax
        lda PADDL0,x
        jmp return_byte
.endp

.proc compute_asc
        ldy #0
        lda (string_address),y
        jmp return_byte
.endp

compute_peek
        jsr convert_to_integer
        ldy #0
        lda (FR0),y
; Sets FR0 to A, as the decimal sum of its two hexadecimal digits.
.proc return_byte
        tay
        jeq return_short_number
        :4 lsr @
        tax
        tya
        and #$0F
        sed
        add #0
        adc sixteens,x
        cld
        tay
        lda #0
        adc #0
        cpx #7                  ; the entries from 112, and from 208, omit their hundreds
        adc #0
        cpx #13
        adc #0
        bne hundreds
        lda #EXPONENT_BIAS
        jmp return_short_number
hundreds
        sty scratch
        tay
        lda #EXPONENT_BIAS+1
        jsr return_short_number
        mva scratch FR0+2
        rts

sixteens
        :16 .byte [[16*#]%100]/10*16+[16*#]%10
.endp

.proc execute_poke
        jsr evaluate_integer
        sta POKADR
        stx POKADR+1
        jsr evaluate_byte
        sta (POKADR,x)
        rts
.endp

; The routine receives the argument count on top of the stack, and then each argument, high byte first. The arguments
; are evaluated in the opposite order, so they are pushed twice.
.proc compute_usr
        lda #0
argument
        pha
        jsr convert_to_integer
        pla
        tax
        lda FR0
        pha
        lda FR0+1
        pha
        ldy token_index
        dey
        lda (STMCUR),y
        cmp #TOKEN_INNER_COMMA
        bne evaluated
        sty token_index
        inx
        txa
        pha
        jsr check_stack
        jsr evaluate
        inc token_index
        pla
        bne argument

evaluated
        stx byte_count
        txa
        tay
        tsx
        stx scratch
        sec
        rol @
        sec
        adc scratch
        pha                     ; the stack pointer without the arguments
        jsr call
        cld
        pla
        tax
        txs
        jsr install_dispatcher
        jmp return_fr0_integer

copy    lda FR0
        pha
        lda FR0+1
        pha
        :2 inx
call    mva $102,x FR0
        mva $101,x FR0+1
        dey
        bpl copy
        lda byte_count
        pha
        jmp (FR0)
.endp
