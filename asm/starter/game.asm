; Catch the falling stars. The main program draws the text, and a VBI moves everything.

        icl "atari.asm"
        icl "constants.asm"

FIRST_LIVES = 3
LEFT_EDGE   = 48                ; in colour clocks
RIGHT_EDGE  = 192
SKY         = 40                ; in scanlines
BASKET_Y    = 200
GROUND      = 216
SHAPE_ROWS  = 7

; A player is a column of 256 bytes, one for each scanline.
players = $3000
basket  = players+$400
star    = players+$500

        org $2000

; Two lines of large text. The players need no playfield under them.
display :2 dta $70
        dta $46,a(status_line)
        :9 dta $70
        dta $46,a(message)
        dta $41,a(display)
status_line  dta d" SCORE 000  LIVES 0 "
message      dta d"                    "
press_fire   dta d"     PRESS FIRE     "
basket_shape dta %10000001,%10000001,%11000011,%01111110,%01011010,%00111100,%00000000
star_shape   dta %00010000,%00111000,%11111110,%01111100,%00111000,%01101100,%01000100

score    dta 0
lives    dta 0
basket_x dta 0
star_x   dta 0
star_y   dta 0
beep     dta 0

.proc main
        jsr set_up_screen
        jsr new_game
        ldy #<frame
        ldx #>frame
        lda #VBI_DEFERRED
        jsr SETVBV
forever jsr show_status
        lda lives
        ora STRIG0              ; 0 while fire is pressed
        bne forever
        jsr new_game
        jmp forever
.endp

.proc set_up_screen
        lda #0
        tax
clear   sta basket,x
        sta star,x
        inx
        bne clear
        ldx #SHAPE_ROWS-1
draw    mva basket_shape,x basket+BASKET_Y,x
        dex
        bpl draw
        mwa #display SDLSTL
        mva #$0E COLOR0         ; the text
        mva #$80 COLOR4         ; the sky
        mva #$28 PCOLR0         ; the basket
        mva #$1E PCOLR1         ; the star
        mva #>players PMBASE
        mva #$3E SDMCTL         ; fetch the playfield, and the players on every scanline
        mva #3 GRACTL
        mva #1 SIZEP0           ; double width
        mva #0 AUDCTL
        mva #40 AUDF1
        rts
.endp

.proc new_game
        mva #0 score
        mva #120 basket_x
        jsr new_star
        mva #FIRST_LIVES lives  ; set last, because the VBI runs the game while lives > 0
        rts
.endp

.proc show_status
ZERO = $10                      ; the screen code of "0"
        lda score
        ldx #ZERO-1
        sec
hundreds inx
        sbc #100
        bcs hundreds
        adc #100
        stx status_line+7
        ldx #ZERO-1
tens    inx
        sbc #10
        bcs tens
        adc #10+ZERO
        stx status_line+8
        sta status_line+9
        lda lives
        ora #ZERO
        sta status_line+18

        ldx #19
letter  lda press_fire,x
        ldy lives
        beq show
        lda #0
show    sta message,x
        dex
        bpl letter
        rts
.endp

; The VBI handler. It runs once per frame, during the vertical blank. The OS has saved the registers.
.proc frame
        cld
        mva #0 ATRACT           ; disables the OS's screen saver
        lda lives
        beq sound
        jsr move_basket
        jsr move_star
sound   sta HITCLR
        lda beep
        beq volume
        dec beep
volume  ora #$A0                ; a pure tone
        sta AUDC1
        jmp XITVBV
.endp

.proc move_basket
        ldx basket_x
        lda STICK0              ; a direction's bit is 0 while the stick is pushed that way
        and #4
        bne right
        cpx #LEFT_EDGE
        beq right
        :2 dex
right   lda STICK0
        and #8
        bne done
        cpx #RIGHT_EDGE
        beq done
        :2 inx
done    stx basket_x
        stx HPOSP0
        rts
.endp

.proc move_star
        ldy star_y
        ldx #SHAPE_ROWS
        lda #0
erase   sta star,y
        iny
        dex
        bne erase

        lda score               ; the speed increases by 1 per 32 points
        :5 lsr @
        clc
        adc #2
        adc star_y
        sta star_y
        tay
        lda P1PL                ; bit 0: the star collided with the basket in the last frame
        and #1
        bne caught
        cpy #GROUND
        bcs missed

draw    mva star_shape,x star,y
        iny
        inx
        cpx #SHAPE_ROWS
        bne draw
        mva star_x HPOSP1
        rts

caught  mva #12 beep
        inc score
        bne new_star
        dec score               ; saturates at 255
        jmp new_star
missed  dec lives
        jmp new_star
.endp

.proc new_star
        lda RANDOM
        and #127
        clc
        adc #60
        sta star_x
        mva #SKY star_y
        rts
.endp

        run main
