; Reading and writing the chain of sectors that holds a file's data.

; Positions the channel before the first byte of the current directory entry's file.
.proc rewind_file
        ldx entry_offset
        mwa directory+ENTRY_FIRST_SECTOR,x next_sector
        rts
.endp

; Makes `position` the index of an unread byte, or fails at the end of the file.
.proc fill_buffer
        lda position
        cmp byte_count
        scs:rts
        lda mode
        and #OPEN_DIRECTORY
        jne format_next_line
        jsr flush_sector
        ldy #ERROR_END_OF_FILE
        jsr test_next_sector
        jeq leave_handler
        jsr read_next_sector
        jmp fill_buffer
.endp

; Sets Z if the chain has ended. Preserves Y.
.proc test_next_sector
        lda next_sector
        ora next_sector+1
        rts
.endp

; Reads `next_sector` into the buffer, and decodes its link.
.proc read_next_sector
        mva #0 position
        sta byte_count
        mwa next_sector sector
        ldx #SIO_READ
        jsr transfer_buffer
        ldy capacity
        lda (buffer),y
        :2 lsr @
        cmp file_number
        bne foreign
        lda (buffer),y
        and #3
        sta next_sector+1
        iny
        mva (buffer),y next_sector
        iny
        lda (buffer),y
        bit capacity
        smi:and #$7F            ; some DOSes mark a short sector with bit 7
        sta byte_count
        rts
foreign ldy #ERROR_FILE_NUMBER
        jmp leave_handler
.endp

; Writes the buffer to `sector`, with a link to `next_sector`.
.proc write_linked_sector
        ldy capacity
        lda file_number
        :2 asl @
        ora next_sector+1
        sta (buffer),y+
        mva next_sector (buffer),y+
        mva byte_count (buffer),y
        ldx #SIO_PUT
.endp

; Sends command X for the channel's sector and buffer.
.proc transfer_buffer
        mwa sector DAUX1
        ldy buffer+1
.endp

; Sends command X for sector DAUX1 and the buffer at page Y.
.proc transfer_page
        lda #0
        jsr call_drive
        jmi leave_handler
        rts
.endp

; Writes the buffer if update mode has changed it.
.proc flush_sector
        lsr is_dirty
        bcs write_linked_sector
        rts
.endp

.proc open_for_write
        jsr reject_wildcards
        jsr load_vtoc
        jsr find_first_file
        bcs create
        jsr reject_locked
        jsr reject_open_file
        ldx entry_offset
        mwa directory+ENTRY_FIRST_SECTOR,x old_chain
        jmp start_chain
create  jsr reserve_entry
        jmp start_chain
.endp

; The new chain starts with a copy of the last sector, and replaces only that one.
.proc open_for_append
        jsr load_vtoc
        jsr require_unlocked_file
        jsr reject_open_file
        jsr rewind_file
next    mwa sector last_kept
        jsr read_next_sector
        jsr test_next_sector
        beq last
        inw sector_count
        jsr track_extended_sector
        jmp next
last    mwa sector old_chain
        mva byte_count position
.endp

.proc start_chain
        jsr allocate_sector
        mwa next_sector new_chain
.endp

; Makes the allocated `next_sector` the current one.
.proc enter_next_sector
        mwa next_sector sector
        inw sector_count
.endp

; Records in `file_flags` if `sector` is invisible to DOS 2.0.
.proc track_extended_sector
        cpw sector #FIRST_EXTENDED
        bcc done
        mva #FLAGS_EXTENDED_FILE file_flags
done    rts
.endp

; Writes the full buffer, and continues in a new sector.
.proc extend_chain
        jsr allocate_sector
        mva position byte_count
        jsr write_linked_sector
        mva #0 position
        jmp enter_next_sector
.endp

; Completes a written file. The order of the writes keeps the old or the new content intact if power fails.
.proc commit_file
        mva position byte_count
        mwa #0 next_sector
        jsr write_linked_sector
        lda failure
        bmi discard
        jsr store_vtoc

        jsr read_entry
        ldx entry_offset
        lda file_flags
        sne:lda #FLAGS_BASIC_FILE
        sta directory,x
        mwa sector_count directory+ENTRY_SECTOR_COUNT,x
        lda last_kept
        ora last_kept+1
        bne relink
        mwa new_chain directory+ENTRY_FIRST_SECTOR,x
        jmp store

relink  mwa last_kept next_sector
        jsr read_next_sector
        mwa new_chain next_sector
        jsr write_linked_sector
store   jsr write_entry
        mwa old_chain next_sector
        jsr free_chain
        jmp succeed

discard mwa new_chain next_sector
        jsr free_chain
        ldy failure
        jmp leave_handler
.endp

.proc note_position
        lda mode
        cmp #OPEN_WRITE
        beq known
        lda position            ; at a sector's end, report the start of the next
        cmp byte_count
        bcc known
        jsr test_next_sector
        seq:jsr fill_buffer
known   ldx iocb
        mwa sector ICAX3,x
        mva position ICAX5,x
        jmp succeed
.endp

.proc point_to_position
        lda mode
        and #OPEN_READ|OPEN_DIRECTORY
        cmp #OPEN_READ
        bne invalid
        jsr flush_sector
        ldx iocb
        mwa ICAX3,x next_sector
        jsr read_next_sector
        ldx iocb
        lda byte_count
        cmp ICAX5,x
        bcc invalid
        mva ICAX5,x position
        jmp succeed
invalid ldy #ERROR_BAD_POSITION
        jmp leave_handler
.endp
