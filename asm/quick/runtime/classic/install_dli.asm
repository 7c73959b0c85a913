; Installs the DLI handler at X (high) and Y (low), and enables DLIs.
VBI_ONLY = $40
VBI_AND_DLI = $C0
        mva #VBI_ONLY NMIEN
        sty VDSLST
        stx VDSLST+1
        mva #VBI_AND_DLI NMIEN
        rts
