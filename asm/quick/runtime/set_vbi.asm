; Like `set_vbi_at_once`, but first waits out an imminent vertical blank, which would otherwise skip its deferred VBI.
VCOUNT_AT_VBI = 124
wait    lda VCOUNT
        sub #VCOUNT_AT_VBI-1
        cmp #2
        bcc wait
        jmp .set_vbi_at_once
