; The addresses that call_handler jumps through, in one page. The offset of an entry is twice its token, plus
; OPERATOR_HANDLERS for an operator.

OPERATOR_HANDLERS = $80

handlers
        .word ignore_statement  ; REM
        .word ignore_statement  ; DATA
        .word execute_input
        .word execute_color
        .word execute_list
        .word execute_enter
        .word execute_let
        .word execute_if
        .word execute_for
        .word execute_next
        .word execute_goto
        .word execute_goto      ; GO TO
        .word execute_gosub
        .word execute_trap
        .word execute_bye
        .word execute_cont
        .word execute_dim       ; COM
        .word execute_close
        .word execute_clr
        .word execute_deg
        .word execute_dim
        .word execute_end
        .word execute_new
        .word execute_open
        .word execute_load
        .word execute_save
        .word execute_status
        .word execute_note
        .word execute_point
        .word execute_xio
        .word execute_on
        .word execute_poke
        .word execute_print
        .word execute_rad
        .word execute_read
        .word execute_restore
        .word execute_return
        .word execute_run
        .word execute_stop
        .word execute_pop
        .word execute_print     ; ?
        .word execute_get
        .word execute_put
        .word execute_graphics
        .word execute_plot
        .word execute_position
        .word execute_dos
        .word execute_drawto
        .word execute_setcolor
        .word execute_locate
        .word execute_sound
        .word execute_lprint
        .word execute_csave
        .word execute_cload
        .word execute_let       ; implied LET
        .word raise_bad_statement

        org handlers+2*TOKEN_STR
        .word compute_str
        .word compute_chr
        .word compute_usr
        .word compute_asc
        .word compute_val
        .word compute_len
        .word compute_adr
        .word compute_atn
        .word compute_cos
        .word compute_peek
        .word compute_sin
        .word compute_rnd
        .word compute_fre
        .word EXP, LOG, LOG10
        .word compute_sqr
        .word compute_sgn
        .word compute_abs
        .word compute_int
        .word compute_paddle
        .word compute_stick
        .word compute_ptrig
        .word compute_strig

        org handlers+OPERATOR_HANDLERS+2*TOKEN_LESS_EQUAL
        :COMPARISON_COUNT .word apply_comparison
        .word apply_power, apply_multiply, FADD, FSUB, apply_divide
        .word raise_bad_statement ; NOT is not a binary operator
        .word apply_or, apply_and

; The constants of math.asm, which share a page
.local constants
one     .byte $40, $01, $00, $00, $00, $00
ninety  .byte $40, $90, $00, $00, $00, $00
two_over_pi
        .byte $3F, $63, $66, $19, $77, $24
degrees_per_radian              ; rounded up, so that ATN(1) is 45
        .byte $40, $57, $29, $57, $79, $52
random_scale                    ; 1 / 65536
        .byte $3D, $15, $25, $87, $89, $06
.endl
