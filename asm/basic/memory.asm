; Resizing the tables of the memory map, and copying.

; Inserts A bytes before the address in the pointer at X.
.proc grow_at_pointer
        ldy #0
.endp

; Moves everything from the address in the pointer at X by the signed distance in A (low) and Y (high).
.proc resize_at_pointer
        sta size_change
        sty size_change+1
        mwa 0,x source
.endp

; Moves everything from `source` by size_change, and adjusts the pointers from X to TOPSTK. Raises error 2 if the tables
; would reach the screen.
.proc resize_memory
        sbw TOPSTK source byte_count
        adw source size_change destination
        bit size_change+1
        bmi adjust
        lda TOPSTK
        add size_change
        tay
        lda TOPSTK+1
        adc size_change+1
        jsr check_free_memory

adjust  adw 0,x size_change 0,x
        :2 inx
        cpx #TOPSTK+2
        bne adjust
        mwa TOPSTK APPMHI
        bit size_change+1
        bmi copy_ascending

        ldx byte_count+1
        txa
        add:sta source+1
        txa
        add:sta destination+1
        inx
        ldy byte_count
        beq page
byte    dey
        mva (source),y (destination),y
        tya
        bne byte
page    dec source+1
        dec destination+1
        dex
        bne byte
        rts
.endp

; Raises error 2 if the address in Y (low) and A (high) is above MEMTOP.
.proc check_free_memory
        cmp MEMTOP+1
        bne compared
        cpy MEMTOP
compared
        jcs raise_out_of_memory
        rts
.endp

; Copies byte_count bytes from `source` to `destination`, lowest address first. A$(2)=A$ relies on that order.
.proc copy_ascending
        ldy #0
        ldx byte_count+1
        beq remainder
page    mva (source),y (destination),y
        iny
        bne page
        inc source+1
        inc destination+1
        dex
        bne page
remainder
        ldx byte_count
        beq done
byte    mva (source),y (destination),y
        iny
        dex
        bne byte
done    rts
.endp
