"""Disks and cartridges in archives, lists and formats without a header."""

import gzip
import io
import random
import zipfile

import pytest

from retrokit import Atari, InputError
from retrokit.formats import archives, atr
from retrokit.harness.media import open_program

BOOT_SECTOR = bytes([0, 1, 0x00, 0x07, 0xC0, 0xE4, 0x4C, 0x06, 0x07]).ljust(128, b"\0")
DISK = atr.Disk.from_bytes(BOOT_SECTOR)
ATR = atr.serialize_atr(DISK)
# Sectors 1 to 5 use each kind of block, then sector 720 repeats sector 5.
DCM = (
    b"\xfa\x81\x01\x00" + b"\xc7" + BOOT_SECTOR + b"\xc3\x02ab\x80c" + b"\xc1\x01YX" + b"\xc4\x7e12"
    + b"\x42fwxyz\xd0\x02" + b"\xc6" + b"\x45"
)  # fmt: skip


def pack_zip(**members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in members.items():
            archive.writestr(name.replace("_", "."), data)
    return buffer.getvalue()


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("game.atr", atr.serialize_xfd(DISK)),
        ("game.ATR.GZ", gzip.compress(ATR)),
        ("game.xfd.gz", gzip.compress(atr.serialize_xfd(DISK))),
        ("game.zip", pack_zip(GAME_XFD=atr.serialize_xfd(DISK), readme_txt=b"text", _game_atr=b"resource fork")),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_disk_boots_and_is_saved_in_state(write, tmp_path, name, data):
    atari = Atari(write(name, data))
    atari.save_state(tmp_path / "state")
    atari.load_state(tmp_path / "state")
    assert atari.disk == DISK


def test_dcm_decodes_each_block_type(write):
    sectors = open_program(write("game.dcm", DCM)).disk.sectors
    assert sectors[0] == BOOT_SECTOR
    assert sectors[1:6] == (
        b"ab" + b"c" * 126, b"XY" + b"c" * 126, b"XY" + b"c" * 124 + b"12", b"f" * 124 + b"wxyz", bytes(128)
    )  # fmt: skip
    assert sectors[719] == sectors[4]


def test_zip_of_disks_is_set_in_natural_order(write):
    medium = open_program(write("game.zip", pack_zip(disk10_atr=ATR, disk2_atr=ATR, disk1_atr=ATR)))
    assert [disk.name for disk in (medium, *medium.other_disks)] == ["disk1.atr", "disk2.atr", "disk10.atr"]


def test_playlist_accepts_windows_text(write):
    write("Disks/side a.atr", ATR)
    write("Disks/side b.dcm", DCM)
    medium = open_program(write("game.m3u", "\ufeff#EXTM3U\r\ndisks\\Side A.atr\r\n\r\nDisks/side b.dcm|Side B\r\n"))
    assert [disk.name for disk in (medium, *medium.other_disks)] == ["side a.atr", "side b.dcm"]


def test_write_disk_never_targets_archive(write):
    assert open_program(write("game.zip", pack_zip(game_atr=ATR))).disk_image_path is None


def test_cartridge_type_maps_dump_without_header(write):
    last_bank = b"\x4c\x00\xa0".ljust(0x1FFA, b"\0") + bytes([0, 0xA0, 0, 4, 0, 0xA0])
    atari = Atari(write("game.rom", b"\xff" * 0x2000 + b"b" * 0x4000 + last_bank), cartridge_type=12)
    atari.memory[0xD500] = 1
    assert atari.memory[0x8000] == ord("b")


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("a.dcm", DCM[:100], "truncated DCM"),
        ("a.dcm", DCM.replace(b"\xc3", b"\xc9"), r"block type is \$49"),
        ("a.atx", b"AT8X" + bytes(10), "damaged ATX"),
        ("a.cas", b"FUJI\0\0\0\0data\x84\0\0\0abc", "lacks 129 bytes"),
        ("a.zip", pack_zip(a_atr=ATR)[:-30], "damaged or unsupported ZIP"),
        ("a.zip", pack_zip(a_txt=b"x"), "has no file whose name ends in"),
        ("a.zip", pack_zip(a_xex=b"x", b_xex=b"x"), r"2 programs \(a.xex, b.xex\)"),
        ("a.atr.gz", gzip.compress(ATR)[:-9], "damaged gzip"),
        ("a.m3u", b"# list\nmissing.atr\n", "a.m3u:2: there is no file missing.atr"),
        ("a.m3u", b"a.m3u\n", "a.m3u:1: a.m3u is not a disk image"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_damaged_file_error_names_cause(write, name, data, cause):
    with pytest.raises(InputError, match=cause):
        open_program(write(name, data))


@pytest.mark.parametrize(
    ("name", "data"), [("a.zip", pack_zip(a_atr=ATR)), ("a.atr.gz", gzip.compress(ATR))], ids=["zip", "gz"]
)
def test_archive_over_size_limit_is_rejected(write, monkeypatch, name, data):
    monkeypatch.setattr(archives, "MAX_UNPACKED_SIZE", 1000)
    with pytest.raises(InputError, match="more than the limit of 1,000 bytes"):
        open_program(write(name, data))


@pytest.mark.parametrize(("name", "data"), [("a.dcm", DCM), ("a.zip", pack_zip(a_atr=ATR))], ids=["dcm", "zip"])
def test_corrupted_file_opens_or_raises_input_error(write, name, data):
    rng, error_count = random.Random(1), 0
    for _ in range(200):
        corrupted = bytearray(data)
        corrupted[rng.randrange(len(data))] = rng.randrange(256)
        try:
            open_program(write(name, bytes(corrupted)))
        except InputError:
            error_count += 1
    assert error_count
