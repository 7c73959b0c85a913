; Returns the colour of the pixel at the cursor in LEFT.
GET = 4
        ldx #GET
        jsr .screen
        sta LEFT
        rts
