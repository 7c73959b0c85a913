"""The D: handler of asm/dos/, driven through CIO and checked with the host's reader of the format."""

import random
from functools import cache
from pathlib import Path

import pytest

from retrokit import Atari
from retrokit.formats import dos2, xex
from retrokit.packager import DiskOptions, package_program
from retrokit.program import Program, Segment
from tests.support import dos_client as cio
from tests.support.dos_client import END_OF_FILE, OK, DosClient

START = 0x2000
SEGMENTS = (Segment(START, b"\x4c\x00\x20"),)  # jmp *
LEVEL = random.Random(1).randbytes(1000)
DISK_FULL, BAD_NAME, BAD_POSITION, LOCKED, DIRECTORY_FULL, NOT_FOUND, NAME_TAKEN = 162, 165, 166, 167, 169, 170, 172


@cache
def build_image(density):
    options = DiskOptions([("LEVEL1.DAT", LEVEL)], density)
    return package_program(Program(xex.serialize_xex(SEGMENTS), SEGMENTS), Path("game.atr"), options)


def boot_dos(density="single", **options):
    atari = Atari(build_image(density), notify=lambda _: None, **options)
    atari.run_until(START)
    return DosClient(atari)


def read_user_files(dos):
    """Return the files on the disk by name, after checking that its free sector count and bitmap account for them."""
    file_system = dos2.FileSystem(dos.atari.disk, "disk")
    entries = file_system.list_files()
    free_count = file_system.free_sector_count
    assert free_count + sum(entry.sector_count for entry in entries) in (707, 1010)
    files = {entry.name: file_system.read_file(entry) for entry in entries[2:]}
    file_system.delete_file(entries[1])  # validates each chain, and recounts the bitmap
    assert file_system.free_sector_count == free_count + entries[1].sector_count
    return files


@pytest.fixture
def dos():
    return boot_dos()


@pytest.mark.parametrize("density", dos2.DENSITIES)
def test_dos_matches_model_after_random_operations(density):
    dos, model, rng = boot_dos(density), {"LEVEL1.DAT": LEVEL}, random.Random(density)
    for _ in range(120):
        name, channel = f"F{rng.randrange(12)}.DAT", rng.randrange(1, 8)
        data = rng.randbytes(rng.choice([0, 1, 124, 125, 126, 250, 253, 254, rng.randrange(3000)]))
        expected_status = OK if name in model else NOT_FOUND
        match rng.choice(["write", "write", "append", "delete", "read"]):
            case "write":
                assert dos.write_file(f"D:{name}", data, channel=channel) == OK
                model[name] = data
            case "append":
                assert dos.write_file(f"D1:{name}", data, cio.APPEND, channel) == expected_status
                model |= {name: model[name] + data} if name in model else {}
            case "delete":
                assert dos.run_command(cio.DELETE, f"D:{name}", channel) == expected_status
                model.pop(name, None)
            case "read" if name in model:
                assert dos.read_file(f"D:{name.lower()}", channel=channel) == model[name]
    assert read_user_files(dos) == model


def test_dos_uses_extended_sectors_of_enhanced_disk():
    dos, data = boot_dos("enhanced"), random.Random(2).randbytes(100_000)
    assert (dos.write_file("D:BIG", data), dos.write_file("D:BIG", b"end", cio.APPEND)) == (OK, OK)
    assert read_user_files(dos)["BIG"] == dos.read_file("D:BIG") == data + b"end"
    assert dos2.FileSystem(dos.atari.disk, "disk").find_file("BIG").flags == 0x03  # hidden from DOS 2.0
    assert dos.run_command(cio.DELETE, "D:BIG") == OK
    assert read_user_files(dos) == {"LEVEL1.DAT": LEVEL}


@pytest.mark.parametrize("size", [1, 2, 124, 125, 126, 256, 999])
def test_get_bytes_returns_consecutive_blocks(dos, size):
    dos.open_file("D:LEVEL1.DAT", cio.READ)
    assert dos.get_bytes(size) == (OK, LEVEL[:size])
    assert dos.get_bytes(1000) == (END_OF_FILE, LEVEL[size:])


def test_get_record_stops_at_line_end(dos):
    dos.write_file("D:TEXT", b"ONE\x9bTWO\x9b")
    dos.open_file("D:TEXT", cio.READ)
    assert [dos.get_bytes(40, command=cio.GET_RECORD) for _ in range(2)] == [(OK, b"ONE\x9b"), (OK, b"TWO\x9b")]


def test_dos_interleaves_open_channels(dos):
    for channel in (2, 3, 7):
        assert dos.open_file(f"D:OUT{channel}", cio.WRITE, channel) == OK
    dos.open_file("D:LEVEL1.DAT", cio.READ)
    for _ in range(10):
        _, data = dos.get_bytes(100)
        assert [dos.put_bytes(data, channel) for channel in (2, 3, 7)] == [OK] * 3
    assert [dos.close_file(channel) for channel in (7, 2, 3)] == [OK] * 3
    assert read_user_files(dos) == dict.fromkeys(["LEVEL1.DAT", "OUT2", "OUT3", "OUT7"], LEVEL)


@pytest.mark.parametrize("name", ["D:LEVEL1.DAT", "D:NEW"])
def test_open_rejects_second_writer_of_file(dos, name):
    assert [dos.open_file(name, cio.WRITE, channel) for channel in (1, 2)] == [OK, LOCKED]


def test_full_disk_keeps_old_content(dos):
    assert dos.write_file("D:LEVEL1.DAT", bytes(90_000)) == DISK_FULL
    assert read_user_files(dos) == {"LEVEL1.DAT": LEVEL}


@pytest.mark.parametrize(("name", "mode"), [("LEVEL1.DAT", cio.WRITE), ("LEVEL1.DAT", cio.APPEND), ("NEW", cio.WRITE)])
def test_unclosed_file_leaves_disk_consistent(dos, name, mode):
    assert (dos.open_file(f"D:{name}", mode), dos.put_bytes(bytes(700))) == (OK, OK)
    assert read_user_files(dos) == {"LEVEL1.DAT": LEVEL}


def test_open_reports_full_directory(dos):
    assert [dos.write_file(f"D:F{index}", b"") for index in range(62)] == [OK] * 61 + [DIRECTORY_FULL]


@pytest.mark.parametrize(
    ("name", "mode", "expected_status"),
    [
        ("D:MISSING", cio.READ, NOT_FOUND),
        ("D:", cio.READ, BAD_NAME),
        ("D:A*.DAT", cio.WRITE, BAD_NAME),
        ("D:DOS.SYS", cio.WRITE, LOCKED),
        ("D:L?VEL*.*", cio.READ, OK),
        ("D:LEVEL1.DAT.DAT", cio.READ, OK),
        ("D2:LEVEL1.DAT", cio.READ, 138),
        ("D:LEVEL1.DAT", 0, 168),
    ],
)
def test_open_returns_status(dos, name, mode, expected_status):
    assert dos.open_file(name, mode) == expected_status


def test_directory_mode_lists_files_and_free_sectors(dos):
    dos.run_command(cio.LOCK, "D:LEVEL1.DAT")
    dos.write_file("D:SAVE.DAT", b"1")
    free_count = dos2.FileSystem(dos.atari.disk, "disk").free_sector_count
    expected_lines = [b"* LEVEL1  DAT 008", b"  SAVE    DAT 001", b"%d FREE SECTORS" % free_count, b""]
    assert dos.read_file("D:*.DAT", cio.DIRECTORY).split(b"\x9b") == expected_lines


def test_lock_protects_file_until_unlock(dos):
    commands = (cio.LOCK, cio.STATUS, cio.DELETE, cio.UNLOCK, cio.DELETE)
    assert [dos.run_command(command, "D:LEVEL1.DAT") for command in commands] == [OK, LOCKED, LOCKED, OK, OK]


def test_rename_rejects_existing_name(dos):
    assert dos.run_command(cio.RENAME, "D:LEVEL1.DAT,AUTORUN.SYS") == NAME_TAKEN
    assert dos.run_command(cio.RENAME, "D:LEVEL1.DAT,MAP") == OK
    assert read_user_files(dos) == {"MAP": LEVEL}


@pytest.mark.parametrize("offset", [0, 125, 240])
def test_update_mode_writes_at_noted_position(dos, offset):
    dos.open_file("D:LEVEL1.DAT", cio.UPDATE)
    if offset:
        dos.get_bytes(offset)
    assert dos.run_command(cio.NOTE) == OK
    dos.get_bytes(500)
    assert (dos.run_command(cio.POINT), dos.put_bytes(b"x" * 20), dos.close_file()) == (OK, OK, OK)
    assert read_user_files(dos) == {"LEVEL1.DAT": LEVEL[:offset] + b"x" * 20 + LEVEL[offset + 20 :]}


def test_rejected_point_keeps_written_file(dos):
    dos.open_file("D:NEW", cio.WRITE)
    assert (dos.put_bytes(b"abc"), dos.run_command(cio.POINT), dos.close_file()) == (OK, BAD_POSITION, OK)
    assert read_user_files(dos)["NEW"] == b"abc"


def test_dos_boots_over_serial_port():
    assert boot_dos("double", fast_disk=False).atari.memory.word("MEMLO") == 0x1D00


def test_reset_restarts_program_with_dos(dos):
    dos.atari.keyboard.press("reset")
    dos.atari.run(frames=1)
    dos.atari.run_until(START)
    assert dos.read_file("D:LEVEL1.DAT") == LEVEL
