"""Exchanges files with Atari DOS 2.5. The tests run only if DOS25_DISK is the path of an image that contains it."""

import os
import random
from pathlib import Path

import pytest

from retrokit import Atari
from retrokit.formats import atr, dos2, xex
from retrokit.program import Segment
from tests.support import dos_client as cio

pytestmark = pytest.mark.skipif("DOS25_DISK" not in os.environ, reason="DOS25_DISK is not set")

START = 0x2800
SIZES = {"single": 30_000, "enhanced": 52_000}  # two such files reach the extended sectors


def create_bootable_file_system(density):
    original_disk = atr.parse_atr(Path(os.environ["DOS25_DISK"]).read_bytes()).disk
    original = dos2.FileSystem(original_disk, "original")
    boot_record = bytearray(b"".join(original_disk.sectors[:3]))
    boot_record[15:17] = b"\4\0"  # the first sector of DOS.SYS
    file_system = dos2.FileSystem.create(density, "disk", bytes(boot_record))
    file_system.write_file("DOS.SYS", original.read_file(original.find_file("DOS.SYS")))
    segments = [Segment(START, b"\x4c\x00\x28"), Segment(xex.RUNAD, b"\x00\x28")]
    file_system.write_file("AUTORUN.SYS", xex.serialize_xex(segments))
    return file_system


def boot_dos(file_system):
    atari = Atari(atr.serialize_atr(file_system.disk), notify=lambda _: None)
    atari.run_until(START)
    return cio.DosClient(atari)


@pytest.mark.parametrize("density", SIZES)
def test_original_dos_and_host_store_same_tables(density):
    file_system, rng = create_bootable_file_system(density), random.Random(1)
    files = {"A.DAT": rng.randbytes(SIZES[density]), "B.DAT": rng.randbytes(SIZES[density]), "C": b"c"}
    dos = boot_dos(file_system)
    for name, content in files.items():
        assert dos.write_file(f"D:{name}", content) == cio.OK
        file_system.write_file(name, content)

    written = dos2.FileSystem(dos.atari.disk, "disk")
    assert {name: written.read_file(written.find_file(name)) for name in files} == files
    assert (written.list_files(), written.free_sector_count) == (
        file_system.list_files(),
        file_system.free_sector_count,
    )
    dos = boot_dos(file_system)
    assert {name: dos.read_file(f"D:{name}") for name in files} == files
