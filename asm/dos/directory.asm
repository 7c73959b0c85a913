; The directory. The current entry is that of `file_number`, at `entry_offset` in the `directory` buffer.

; Forces the next `load_entry` to read its sector, because the disk may have been changed.
.proc invalidate_directory
        mva #$FF directory_index
        rts
.endp

; Reads the entry of `file_number`, and returns its flags in A.
.proc read_entry
        jsr invalidate_directory
.endp

; Like `read_entry`, but uses the buffer if it has the entry's sector. Also returns `entry_offset` in X.
.proc load_entry
        lda file_number
        :3 lsr @
        cmp directory_index
        beq loaded
        sta directory_index
        ldx #SIO_READ
        jsr transfer_directory
loaded  lda file_number
        and #7
        :4 asl @
        sta entry_offset
        tax
        lda directory,x
        rts
.endp

.proc write_entry
        ldx #SIO_PUT
.endp

.proc transfer_directory
        lda directory_index
        add #<DIRECTORY_SECTOR
        sta DAUX1
        mva #>DIRECTORY_SECTOR DAUX2
        ldy #>directory
        jmp transfer_page
.endp

.proc find_first_file
        jsr invalidate_directory
        sta file_number
.endp

; Advances to the next closed file that matches `pattern`. Sets the carry if there is none.
.proc find_next_file
        inc file_number
        lda file_number
        cmp #FILE_COUNT
        bcs done
        jsr load_entry
        beq none
        and #FLAGS_FILE_TYPE
        cmp #FLAGS_BASIC_FILE&FLAGS_FILE_TYPE
        beq compare
        cmp #FLAGS_EXTENDED_FILE&FLAGS_FILE_TYPE
        bne find_next_file

compare ldy #0
next    lda pattern,y
        cmp #'?'
        beq matches
        cmp directory+ENTRY_NAME,x
        bne find_next_file
matches inx
        iny
        cpy #NAME_SIZE
        bne next
        clc
done    rts
none    sec
        rts
.endp

.proc require_file
        jsr reject_empty_name
        jsr find_first_file
        ldy #ERROR_NOT_FOUND
        jcs leave_handler
        rts
.endp

.proc require_unlocked_file
        jsr require_file
.endp

.proc reject_locked
        ldx entry_offset
        lda directory,x
        and #FLAG_LOCKED
        bne report_locked
        rts
.endp

; A file that another channel is writing counts as locked.
.proc reject_open_file
        jsr test_entry_in_use
        bcs report_locked
        rts
.endp

report_locked
        ldy #ERROR_LOCKED
        jmp leave_handler

; Sets the carry if another channel is writing to `file_number`.
.proc test_entry_in_use
        ldx #0
next    jsr find_writer
        bcc done
        lda channel_states+file_number-channel_state,x
        cmp file_number
        beq done
        inx
        bne next
done    rts
.endp

; Finds the first other channel that is open for writing, at or after offset X of `channel_states`.
; Sets the carry and returns its offset in X if there is one.
.proc find_writer
        txa
        and #CHANNEL_STATE_STRIDE-1
        bne next
        txa
        lsr @
        cmp iocb
        beq next
        lda channel_states+mode-channel_state,x
        cmp #OPEN_WRITE
        beq done
next    txa
        ora #CHANNEL_STATE_STRIDE-1
        tax
        inx
        bne find_writer
        clc
done    rts
.endp

; Gives `pattern` an unused entry. It is marked as deleted until CLOSE, so an incomplete file leaves no trace.
.proc reserve_entry
        mva #0 file_number
next    jsr load_entry
        beq unused
        bpl skip
        jsr test_entry_in_use
        bcc unused
        jsr compare_writer_name
skip    inc file_number
        lda file_number
        cmp #FILE_COUNT
        bne next
        ldy #ERROR_DIRECTORY_FULL
        jmp leave_handler
unused  ldx entry_offset
        mva #FLAG_DELETED directory,x
.endp

; Writes the current entry with the name in `pattern`.
.proc write_entry_name
        ldx entry_offset
        ldy #0
copy    mva pattern,y+ directory+ENTRY_NAME,x+
        cpy #NAME_SIZE
        bne copy
        jmp write_entry
.endp

; Fails if the channel at offset X of `channel_states` is creating a file with the name in `pattern`.
.proc compare_writer_name
        ldy #0
next    lda channel_states+pattern-channel_state,x+
        cmp pattern,y
        seq:rts
        iny
        cpy #NAME_SIZE
        bne next
        jmp report_locked
.endp

.proc delete_files
        jsr load_vtoc
        jsr require_file
next    jsr reject_locked
        jsr reject_open_file
        jsr rewind_file
        mva #FLAG_DELETED directory,x
        jsr write_entry
        jsr free_chain
        jsr find_next_file
        bcc next
        jmp succeed
.endp

; The IOCB's buffer has the form "D:OLD,NEW".
.proc rename_file
        jsr require_unlocked_file
        mva file_number old_number
        ldy name_end
        jsr parse_name
        jsr reject_wildcards
        jsr find_first_file
        ldy #ERROR_NAME_TAKEN
        jcc leave_handler
        mva old_number file_number
        jsr load_entry
        jsr write_entry_name
        jmp succeed
old_number dta 0
.endp

; Sets the lock flag of each matching file to X.
.proc set_locks
        stx lock_flag
        jsr require_file
next    ldx entry_offset
        lda directory,x
        and #$FF^FLAG_LOCKED
        ora lock_flag:#0
        sta directory,x
        jsr write_entry
        jsr find_next_file
        bcc next
        jmp succeed
.endp
