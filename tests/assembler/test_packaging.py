"""Disks and cartridges, boot_packaged_program on the machine."""

from pathlib import Path

import pytest

from retrokit import Atari
from retrokit.errors import RetrokitError
from retrokit.formats import atr, car
from retrokit.packager import package_program

# Two routines load at the same address, so each must run before the next loads.
PROGRAM = """
        org $600
        mva #1 $90
        rts
        ini $600
        org $600
        adb $90 #2
        rts
        ini $600
        org $700
        :300 dta #&$FF
        org $2000
start   mva $90 $91
done    jmp done
"""
CARTRIDGE_SOURCE = " org $A000\nstart mva #3 $91\ndone jmp done\nset_up rts\n org $BFFA\n dta a(start),0,4,a(set_up)"


def boot_packaged_program(program, path):
    path.write_bytes(package_program(program, path))
    atari = Atari(path)
    atari.run_until(program.symbols["done"], max_frames=3000)
    return atari


@pytest.mark.parametrize("name", ["game.atr", "game.xfd", "game.CAR", "game.rom"])
def test_loader_runs_segments_in_dos_order(assemble_source, tmp_path, name):
    atari = boot_packaged_program(assemble_source(PROGRAM + " run start"), tmp_path / name)
    atari.run(frames=5)
    assert atari.memory[0x91] == 3
    assert atari.memory[0x700 : 0x700 + 300] == bytes(index & 0xFF for index in range(300))


@pytest.mark.parametrize("name", ["game.atr", "game.car"])
def test_loader_enables_ram_under_cartridge(assemble_source, tmp_path, name):
    source = " org $9000\n:$2400 dta #/64\n org $B400\nstart mva #5 $BB00\ndone jmp done\n run start"
    program = assemble_source(source)
    atari = boot_packaged_program(program, tmp_path / name)
    atari.run(frames=2)
    clock = atari.memory[0x14]
    atari.run(frames=5)
    assert atari.memory[0x9000:0xB400] == program.segments[0].data[:0x2400]
    assert (atari.memory[0xBB00], atari.memory.word("SAVMSC"), atari.memory[0x14]) == (5, 0xBC40, (clock + 5) & 0xFF)
    assert atari.memory["GINTLK"] == 0


def test_loader_starts_first_segment_without_run_address(assemble_source, tmp_path):
    assert (
        boot_packaged_program(assemble_source(" org $3000\n mva #3 $91\ndone jmp done"), tmp_path / "game.rom").memory[
            0x91
        ]
        == 3
    )


@pytest.mark.parametrize("options", ["", " opt h-f+\n"])
def test_packager_preserves_cartridge_image(assemble_source, tmp_path, options):
    program = assemble_source(options + CARTRIDGE_SOURCE)
    image = car.parse_car(package_program(program, Path("game.car")))
    assert (image.type_id, image.rom[:2], image.rom) == (1, b"\xa9\3", package_program(program, Path("game.rom")))
    assert boot_packaged_program(program, tmp_path / "game.car").memory[0x91] == 3


def test_packager_preserves_boot_sectors(assemble_source):
    program = assemble_source(" opt h-\n org $700\n dta 0,1,a($700),a($E4C0)\n jmp *")
    disk = atr.parse_atr(package_program(program, Path("game.atr"))).disk
    assert (len(disk.sectors), disk.sectors[0].rstrip(b"\0")) == (720, program.xex)


@pytest.mark.parametrize(
    ("source", "name", "message"),
    [
        (" org $A000\n nop", "game.rom", "which the cartridge would hide"),
        (" org $2000\n :$4000 dta 0", "game.rom", "too large"),
        (" org $700\n :$8000 dta 0", "game.atr", "the loader needs"),
        (" opt h-\n org $2000\n nop", "game.car", "not a standard cartridge"),
        (" opt h-\n org $2000\n nop", "game.atr", "boot record"),
    ],
)
def test_packager_rejects_program_incompatible_with_format(assemble_source, source, name, message):
    with pytest.raises(RetrokitError, match=message):
        package_program(assemble_source(source), Path(name))


def test_packager_rejects_program_filling_all_memory(assemble_source):
    with pytest.raises(RetrokitError, match="fills all memory"):
        package_program(assemble_source(" org 0\n :65536 dta 1"), Path("game.rom"))
