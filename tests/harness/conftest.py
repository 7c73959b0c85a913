import itertools

import pytest

from retrokit import Atari, build
from retrokit.formats import atr

PRELUDE = " icl 'atari.asm'\n icl 'constants.asm'\n"


@pytest.fixture
def assemble(tmp_path):
    """Return a function that builds assembly text at $2000, with the system symbols defined."""
    numbers = itertools.count()

    def assemble_text(text, origin=0x2000):
        path = tmp_path / f"source{next(numbers)}.asm"
        path.write_text(f"{PRELUDE} org {origin}\n{text}\n")
        return build(path)

    return assemble_text


@pytest.fixture
def write_boot_disk(assemble, tmp_path):
    """Return a function that writes a boot disk for assembly text. Sectors 4 and up are filled with their number."""

    def write_disk_image(text, sector_size=128, name="game.atr", sector_count=720):
        program = assemble(f" dta 0, 3, a($2000), a($E4C0)\n{text}")
        disk = atr.Disk.from_bytes(program.segments[0].data, sector_size)
        data_sectors = (bytes([number % 256]) * sector_size for number in range(4, sector_count + 1))
        disk = disk._replace(sectors=(*disk.sectors[:3], *data_sectors))
        path = tmp_path / name
        path.write_bytes(atr.serialize_xfd(disk) if name.endswith(".xfd") else atr.serialize_atr(disk))
        path.with_suffix(".lab").write_text(
            "".join(f"{address:04X} {label}\n" for label, address in program.symbols.items())
        )
        return path

    return write_disk_image


@pytest.fixture
def idle_atari(assemble):
    """A machine whose program is an infinite loop."""
    return Atari(assemble(" jmp *"))


@pytest.fixture
def input_dependent_program(assemble):
    """A program whose state depends on the joystick, the keys, RANDOM and the exact cycle of each input."""
    return assemble("""
start   ldx #0
loop    lda PORTA
        eor RANDOM
        adc KBCODE
        adc TRIG0
        adc CONSOL
        adc $3000,x
        sta $3000,x
        sta COLBK
        inx
        bne loop
lap     inc $80
        jmp loop
""")
