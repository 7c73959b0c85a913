; Key auto-repeat, which the VBI calls. Programs that copy the OS to RAM keep only what an XL's VBI uses, so this must
; be below $C290.

.proc repeat_key
        lda SKSTAT
        and #SKSTAT_NO_KEY
        beq held
        mva #0 SRTIMR
        lda KEYDEL
        beq done
        dec KEYDEL
done    rts

held    lda SRTIMR
        beq done
        dec SRTIMR
        bne done
        lda KEYDIS
        bne done
        mva KEYREP SRTIMR
        lda KBCODE
        cmp #KEY_CODE_HOLD
        beq done
        and #$FF^[KEY_SHIFT|KEY_CONTROL]
        cmp #KEY_CODE_HELP
        beq done
        mva KBCODE CH
        rts
.endp
