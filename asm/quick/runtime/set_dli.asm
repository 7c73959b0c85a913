; Installs the DLI handler at A (low) and X (high), and enables DLIs.
; All DLIs are entered in one page, so the high byte changes only the first time.
VBI_ONLY = $40
VBI_AND_DLI = $C0
        cpx VDSLST+1
        bne first
        sta VDSLST
enable  mva #VBI_AND_DLI NMIEN
        rts
first   ldy #VBI_ONLY
        sty NMIEN
        sta VDSLST
        stx VDSLST+1
        jmp enable
