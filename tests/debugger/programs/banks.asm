; Two banks of extended RAM hold different variables, and code with the same bytes, at the same addresses.
        icl 'atari.asm'
        org $600
select0 mva #$E3 PORTB
        rts
select1 mva #$E7 PORTB
        rts
select_main
        mva #$FF PORTB
        rts

        ini select0
        org $4000
count0  dta 10, 1, 1, 1
step0   inc count0
        rts

        ini select1
        org $4000
count1  dta 20, 2, 2, 2
step1   inc count1
        rts

        ini select_main
        org $2000
start   jsr select0
        jsr step0
        jsr select1
        jsr step1
        jsr step1
        jsr select0
        jsr step0
        jsr select_main
        mva #7 $4000
done    jmp done
        run start
