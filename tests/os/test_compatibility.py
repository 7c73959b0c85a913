"""Layouts and undocumented addresses of the XL's ROM that programs rely on."""

from retrokit import Atari

COPY_OS_TO_RAM = """
        icl 'atari.asm'
page    = $80
        org $2000
        sei
        mva #0 NMIEN
        mwa #$C000 page
        ldy #0
copy    mva #$FF PORTB
        lda (page),y
        ldx page+1
        cpx #$C3
        bcc store
        cpx #$E4
        beq store
        cpx #$FF
        seq:lda #2              ; a jam opcode in $C300 to $E3FF and $E500 to $FEFF
store   dec PORTB
        sta (page),y
        iny
        bne copy
        inc page+1
        beq done
        cpb page+1 #$D0
        sne:mva #$D8 page+1
        jmp copy
done    mva #$40 NMIEN
        cli
        jmp *
"""


def test_vbi_runs_without_upper_rom(write):
    atari = Atari(write("game.asm", COPY_OS_TO_RAM))
    atari.run_until("done")
    atari.run(2)
    clock = atari.memory[20]
    atari.run(10)
    assert (atari.status, atari.memory[20]) == ("running", clock + 10)


def test_f3f6_opens_the_screen_below_ramtop():
    atari = Atari()
    atari.memory["RAMTOP"], atari.memory["ICAX2Z"] = 0x90, 0
    atari.call(0xF3F6)
    assert atari.memory[0x58:0x5A] == (0x8C40).to_bytes(2, "little")


def test_c42c_returns_with_carry_clear():
    assert Atari().call(0xC42C, p=1).p & 1 == 0


def test_jam_after_call_into_rom_names_os_option(write):
    atari = Atari(write("game.asm", " org $2000\n jsr $E010\n dta 2"))
    atari.run(20)
    assert "--os" in atari.notices[0]


def test_jam_in_program_does_not_name_os_option(write):
    atari = Atari(write("game.asm", " org $2000\n jsr $E45C\n dta 2"))
    atari.run(2)
    assert "jammed" in atari.notices[0] and "--os" not in atari.notices[0]
