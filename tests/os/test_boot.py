"""Starting disks, cartridges and a BASIC."""

import random
from pathlib import Path

import pytest

from retrokit import build
from retrokit.formats import atr, car

TINY_DOS = build(Path(__file__).with_name("tiny_dos.asm"))
DOS_DISK = atr.serialize_atr(atr.Disk.from_bytes(TINY_DOS.segments[0].data))
PROMPT = TINY_DOS.symbols["prompt"]
BOOTS_DISK, STARTS, DIAGNOSTIC = 1, 4, 0x80


@pytest.fixture
def cartridge(assemble):
    """A factory for a ROM that counts initializations in $90, records whether E: was open, and counts starts in $92."""

    def make_rom(flags, size=0x2000):
        source = "init inc $90\n mva ICHID $91\n rts\nstart inc $92\nstay jmp stay"
        program = assemble(source, 0xC000 - size)
        start, init = (program.symbols[name].to_bytes(2, "little") for name in ("start", "init"))
        return program.segments[0].data.ljust(size - 6, b"\0") + start + bytes([0, flags]) + init

    return make_rom


@pytest.mark.parametrize("fast_disk", [True, False])
def test_dos_file_round_trip_survives_reset(make_system, tmp_path, fast_disk):
    system = make_system(DOS_DISK, fast_disk=fast_disk, folder=tmp_path)
    assert (system.cpu.pc, system["BOOTAD"]) == (0x706, 0x700)
    system.run_until(PROMPT)
    assert system.get("BOOTQ", "COLDST", "MEMLO", "DOSINI", 0x80) == [1, 0, 0x900, TINY_DOS.symbols["start_up"], 1]

    content = random.Random(1).randbytes(256)
    assert [system.open(1, b"D:FILE", 8), system.run_cio(1, "PUT_BYTES", content)] == [1, 1]
    assert b"".join(system.disk.sectors[3:5]) == content

    system.reset()
    system.run_until(PROMPT)
    assert system.get("WARMST", "MEMLO", 0x80) == [0xFF, 0x900, 2]
    assert [system.open(1, b"D:FILE", 4), system.run_cio(1, "GET_BYTES", bytes(256))] == [1, 1]
    assert system.read_received(1) == content


@pytest.mark.parametrize("sector_size", [128, 256])
def test_boot_sectors_load_at_header_address(make_system, sector_size):
    record = b"\0\3\x10\x20\xc0\xe4" + random.Random(2).randbytes(378)
    system = make_system(atr.serialize_atr(atr.Disk.from_bytes(record, sector_size)), fast_disk=False)
    assert (system.cpu.pc, system.read_bytes(0x2010, 385)) == (0x2016, record + b"\0")


def test_boot_retries_after_loader_error(make_system):
    system = make_system(atr.serialize_atr(atr.Disk.from_bytes(b"\0\1\0\x20\xc0\xe4\x38\x60")))
    assert system.read_text_rows()[:2] == ["  BOOT ERROR"] * 2


@pytest.mark.parametrize(("size", "top"), [(0x2000, 0xA0), (0x4000, 0x80)])
def test_cartridge_is_initialized_then_started_on_reset(make_system, cartridge, size, top):
    system = make_system(car.serialize_car(car.STANDARD_TYPE_BY_SIZE[size], cartridge(STARTS, size)))
    system.run(5)
    assert system.get(0x90, 0x91, 0x92, "RAMTOP", "TRAMSZ", "GINTLK") == [1, 0xFF, 1, top, 1, 1]
    assert system["SAVMSC"] == (top << 8) - 960
    system.reset()
    system.run(5)
    assert system.get(0x90, 0x92, "WARMST") == [2, 2, 0xFF]


def test_cartridge_without_start_flag_is_only_initialized(make_system, cartridge):
    system = make_system(cartridge(0))
    system.run(5)
    assert system.get(0x90, 0x92) == [1, 0]


def test_diagnostic_cartridge_runs_before_initialization(make_system, cartridge):
    assert make_system(cartridge(DIAGNOSTIC)).cycles < 200


@pytest.fixture
def with_basic(make_system, cartridge, tmp_path):
    (tmp_path / "basic.rom").write_bytes(cartridge(STARTS | BOOTS_DISK))
    system = make_system(DOS_DISK, basic=tmp_path / "basic.rom")
    system.run(5)
    return system


def test_basic_starts_after_the_disk_has_booted(with_basic):
    assert with_basic.get(0x80, 0x92, "BASICF", "RAMTOP") == [1, 1, 0, 0xA0]


def test_option_keeps_basic_off(with_basic):
    with_basic.keyboard.hold("option")
    with_basic.start("COLDSV")
    with_basic.run_until(PROMPT)
    assert with_basic.get(0x90, "BASICF", "RAMTOP") == [0, 1, 0xC0]


def test_basicf_switches_basic_off_at_the_next_reset(with_basic):
    with_basic.set(BASICF=1)
    with_basic.reset()
    with_basic.run_until(PROMPT)
    assert with_basic.get("WARMST", "RAMTOP") == [0xFF, 0xC0]
