; The rules. Each body cell stores the direction to the next one, so the tail can follow without a list of segments, and
; the snake can fill the board.

COLUMNS = 19
ROWS    = 10
CELLS   = COLUMNS*ROWS
STRIDE  = COLUMNS+1             ; one wall column bounds both the end of a row and the start of the next
BOARD_SIZE = STRIDE*[ROWS+2]
TOP_LEFT   = STRIDE+1

; Directions, in the order of the stick's bits. Opposites differ only in bit 0.
UP    = 0
DOWN  = 1
LEFT  = 2
RIGHT = 3
DIRECTION_BITS = 3

; Cell values
FREE  = 0
APPLE = 1
WALL  = $40
BODY  = $80                     ; plus the direction in which the snake left it

PLAYING = 0
CRASHED = 1
WON     = 2

START_LENGTH = 5
WIN_POINTS   = 5000
READY_TICKS  = 70

        .zpvar head, neck, tail, heading, length, outcome .byte
        .zpvar is_growing .byte         ; not 0 during the step that eats an apple
        .zpvar speed, top_speed .word   ; in 1/65536 cell per frame
        .zpvar progress .word           ; the head's position between the neck's cell and its own, in 1/65536 cell

board   :BOARD_SIZE dta 0
cell_offsets
        dta -STRIDE, STRIDE, -1, 1

.proc init_snake
        ldx #0
fill    mva #WALL board,x+
        cpx #BOARD_SIZE
        bne fill
        ldx #TOP_LEFT
row     ldy #COLUMNS
cell    mva #FREE board,x+
        dey
        bne cell
        inx
        cpx #TOP_LEFT+ROWS*STRIDE
        bne row

        lda #BODY+RIGHT
        :START_LENGTH sta board+TOP_LEFT+#
        mva #TOP_LEFT tail
        mva #TOP_LEFT+START_LENGTH-1 head
        sta neck
        mva #START_LENGTH length
        mva #RIGHT heading
        jsr clear_turn_queue
        mwa #0 progress
        sta is_growing
        mva #PLAYING outcome

        lda game.frame_rate     ; 4 cells per second, rising towards 11, on both PAL and NTSC
        cmp #50
        bne ntsc
        mwa #4*$10000/50 speed
        mwa #11*$10000/50 top_speed
        rts
ntsc    mwa #4*$10000/60 speed
        mwa #11*$10000/60 top_speed
        rts
.endp

; Advances the head's progress by one frame, and runs step_snake when the head reaches its cell.
.proc advance_snake
        lda neck
        cmp head
        beq step_snake          ; the first step of a game
        adw progress speed
        bcs step_snake
        rts
.endp

.proc step_snake
        jsr dequeue_turn        ; the new heading, in A
        ldx head
        stx neck
        ora #BODY
        sta board,x
        and #DIRECTION_BITS
        tay
        txa
        add cell_offsets,y
        tax
        cpx tail                ; the tail vacates its cell in this step
        beq move
        lda board,x
        cmp #WALL
        bcc move

        sty heading
        mva #CRASHED outcome
        mwa #0 progress
        rts

move    stx head
        jsr draw_neck           ; needs the old values of heading and is_growing
        ldx neck
        lda board,x
        and #DIRECTION_BITS
        sta heading
        jsr move_tail_tile

        ldx head
        lda board,x
        and #BODY|APPLE
        cmp #APPLE
        beq grow
        mva #0 is_growing
        jsr free_tail
        ldx head
        mva #BODY board,x
        rts

grow    sta is_growing
        mva #BODY board,x
        jsr update_tail_shape   ; first, ahead of the beam, because spawn_apple is slow
        inc length
        jsr increase_speed
        jsr eat_apple
        lda length
        cmp #CELLS
        jne spawn_apple
        mva #WON outcome
        mva #$FF progress+1
        rts
.endp

.proc free_tail
        ldx tail
        lda board,x
        and #DIRECTION_BITS
        tay
        mva #FREE board,x
        txa
        add cell_offsets,y
        sta tail
        rts
.endp

; Adds (top_speed-speed)/64 to speed, so every apple adds speed and the early ones add the most.
.proc increase_speed
        sbw top_speed speed pointer
        lda pointer+1
        asl pointer
        rol
        asl pointer
        rol
        add speed
        sta speed
        scc:inc speed+1
        rts
.endp
