"""Flash cartridge images, and a program that saves to one."""

from retrokit import build
from retrokit.formats import car
from retrokit.machine.cartridge_types import CARTRIDGE_TYPES

FILL_BYTE = 0xF7
# Runs in RAM. Fire programs the next unused byte of bank 3 with the frame counter. $80 counts those bytes.
SAVING_GAME = """
        icl 'atari.asm'
        org $A001
        ldx #0
copy    mva code,x $600,x+
        bne copy
        jmp $600
code
        .local main, $600
        sta $D503
        ldy #-1
search  iny
        lda $B000,y
        cmp #$F7
        bne search
        sty $80
wait    lda TRIG0
        bne wait
        sta $D502
        mva #$AA $B555
        sta $D501
        mva #$55 $AAAA
        sta $D502
        mva #$A0 $B555
        sta $D503
        lda RTCLOK+2
        and #$73
        sta $B000,y
release lda TRIG0
        beq release
        jmp $600
        .endl
"""


def create_rom(type_id, code=b"\x4c\x01\xa0"):
    """Return an image of `type_id` in which each 8 KB bank starts `code` at $A001."""
    bank = (b"\x60" + code).ljust(0x1FFA, bytes([FILL_BYTE])) + b"\x01\xa0\0\4\0\xa0"
    return bank * (CARTRIDGE_TYPES[type_id].size >> 13)


def write_saving_game(directory):
    """Write `SAVING_GAME` as a MaxFlash cartridge in `directory`, and return its path."""
    source_path, path = directory / "source.asm", directory / "game.car"
    source_path.write_text(SAVING_GAME)
    path.write_bytes(car.serialize_car(41, create_rom(41, build(source_path).segments[0].data)))
    return path
