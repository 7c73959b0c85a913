"""Several drives, disk changes, protected disks and tapes, as the guest's SIO calls see them."""

import struct

import pytest

from retrokit import Atari, InputError
from retrokit.formats import atr
from tests.support.tapes import build_tape

IDLE_BOOT_SECTOR = bytes([0, 1, 0x00, 0x07, 0xC0, 0xE4, 0x4C, 0x06, 0x07]).ljust(128, b"\0")
BUFFER = 0x4000


@pytest.fixture
def write_disk(write):
    def write_marked_disk(name):
        """Write a boot disk whose sector 2 holds the first letter of `name`."""
        return write(name, atr.serialize_atr(atr.Disk.from_bytes(IDLE_BOOT_SECTOR + name[0].encode() * 128)))

    return write_marked_disk


def call_sio(atari, command, sector=2, drive=1, data=b"", size=128):
    """Return the status and the buffer after an SIOV call."""
    atari.memory[BUFFER] = data or bytes(128)
    atari.memory[0x300] = struct.pack(
        "<BBBBHHHH", 0x31, drive, command, 0x80 if data else 0x40, BUFFER, 7, size, sector
    )
    atari.memory[0x600] = bytes.fromhex("2059E4 4C0306")
    atari.cpu.pc = 0x600
    atari.run_until(0x603, max_frames=2000)
    return atari.cpu.y, atari.memory[BUFFER : BUFFER + size]


def read_letter(atari, drive=1):
    status, data = call_sio(atari, ord("R"), drive=drive)
    return data[:1] if status == 1 else status


@pytest.mark.parametrize("fast_disk", [False, True])
def test_disks_option_mounts_drives_from_2(write_disk, fast_disk):
    atari = Atari(write_disk("a.atr"), disks=[write_disk("b.atr"), write_disk("c.atr")], fast_disk=fast_disk)
    assert [read_letter(atari, drive) for drive in (1, 2, 3, 4)] == [b"a", b"b", b"c", 138]


def test_reinserted_disk_keeps_its_writes(write_disk):
    first, second = write_disk("a.atr"), write_disk("b.atr")
    atari = Atari(first)
    call_sio(atari, ord("P"), data=b"x" * 128)
    atari.insert_disk(second)
    assert (read_letter(atari), atari.disk_names) == (b"b", {1: "b.atr"})
    atari.insert_disk(first)
    assert read_letter(atari) == b"x"


@pytest.mark.parametrize("is_written_in_place", [False, True])
def test_inserted_disk_continues_from_saves(write_disk, tmp_path, is_written_in_place):
    first, second = write_disk("a.atr"), write_disk("b.atr")
    atari = Atari(first, disks=[second], folder=tmp_path, write_disk=is_written_in_place)
    call_sio(atari, ord("P"), drive=2, data=b"x" * 128)
    later = Atari(first, folder=tmp_path)
    later.insert_disk(second, drive=3)
    assert (read_letter(later), read_letter(later, 3)) == (b"a", b"x")
    assert (b"x" in second.read_bytes()) == is_written_in_place


def test_rewind_state_and_recording_cover_disk_change(write_disk, tmp_path):
    first, second = write_disk("a.atr"), write_disk("b.atr")
    atari = Atari(first)
    atari.run(2)
    atari.insert_disk(second)
    call_sio(atari, ord("P"), data=b"x" * 128)
    atari.save_state(tmp_path / "state")
    atari.save_input(tmp_path / "input")
    second.unlink()
    atari.history.seek(atari.history.start)
    assert atari.disk_names == {1: "a.atr"}
    atari.load_state(tmp_path / "state")
    replay = Atari(first, replay=tmp_path / "input")
    replay.history.seek(replay.history.end)
    assert (replay.history.divergence_frame, read_letter(replay), read_letter(atari)) == (None, b"x", b"x")


def test_insert_disk_rejects_executable(write_disk):
    with pytest.raises(InputError, match="worm: not a disk image"):
        Atari(write_disk("a.atr")).insert_disk("worm")


def test_high_speed_command_is_served(write_disk):
    assert call_sio(Atari(write_disk("a.atr")), 0xD2) == (1, b"a" * 128)


def encode_atx(sectors, weak_index):
    """Return an image whose track 0 has `sectors`, each a number, a status, an angle and data."""
    data_offset = 32 + 8 + 8 * len(sectors) + 8
    headers = [struct.pack("<BBHI", *sector[:3], data_offset + 128 * index) for index, sector in enumerate(sectors)]
    chunks = struct.pack("<IBBH", 8 + 8 * len(sectors), 1, 0, 0) + b"".join(headers)
    chunks += struct.pack("<IBBH", 8 + 128 * len(sectors), 0, 0, 0) + b"".join(sector[3] for sector in sectors)
    chunks += struct.pack("<IBBH", 8, 0x10, weak_index, 64) + bytes(8)
    track = struct.pack("<IH2xBxH8xI8x", 32 + len(chunks), 0, 0, len(sectors), 32) + chunks
    return b"AT8X".ljust(28, b"\0") + struct.pack("<I16x", 48) + track


@pytest.fixture
def protected(write):
    sectors = [(1, 0, 0, IDLE_BOOT_SECTOR), (2, 0, 3000, b"a" * 128), (2, 0, 16000, b"b" * 128)]
    return Atari(write("game.atx", encode_atx([*sectors, (3, 0x48, 6000, b"w" * 128)], weak_index=3)))


def test_duplicate_sectors_are_read_in_turn(protected):
    assert {read_letter(protected) for _ in range(4)} == {b"a", b"b"}


def test_weak_sector_has_error_and_changing_data(protected):
    (status, first), (_, second) = (call_sio(protected, ord("R"), sector=3) for _ in range(2))
    assert (status, first[:64], first[64:] == second[64:]) == (144, b"w" * 64, False)
    assert call_sio(protected, ord("S"), size=4)[1][1] == 0xF7


def test_missing_sector_is_reported_in_drive_status(protected):
    assert call_sio(protected, ord("R"), sector=4)[0] == 144
    assert call_sio(protected, ord("S"), size=4)[1][1] == 0xEF


def test_read_succeeds_after_a_reply_that_was_not_received(protected):
    call_sio(protected, ord("R"), sector=4)
    protected.memory["DSTATS"] = 0
    protected.cpu.pc = 0x600  # the same call, without receiving the data frame
    protected.run_until(0x603, max_frames=2000)
    assert protected.cpu.y == 144
    assert call_sio(protected, ord("R"), sector=1) == (1, IDLE_BOOT_SECTOR.ljust(128, b"\0"))


def test_protected_sector_reads_back_after_write(protected):
    call_sio(protected, ord("P"), sector=3, data=b"x" * 128)
    assert call_sio(protected, ord("R"), sector=3) == (1, b"x" * 128)


@pytest.mark.parametrize("encode", [build_tape, bytes], ids=["chunks", "raw"])
def test_boot_tape_loads_its_records(write, encode):
    program = bytes([0, 2, 0x00, 0x20, 0xC0, 0xE4, 0x4C, 0x06, 0x20]).ljust(128, b"\0") + b"t" * 128
    atari = Atari(write("game.cas", encode(program)))
    assert (atari.cpu.pc, atari.memory[0x2000:0x2100]) == (0x2006, program)


def test_tape_read_advances_the_clock_by_the_load_time(write):
    def get_clock_after_boot(record_count):
        program = bytes([0, record_count, 0x00, 0x20, 0xC0, 0xE4, 0x4C, 0x06, 0x20]).ljust(128 * record_count, b"\0")
        return int.from_bytes(Atari(write("game.cas", build_tape(program))).memory[0x12:0x15])

    assert get_clock_after_boot(11) - get_clock_after_boot(1) == pytest.approx(10 * 132, abs=3)
