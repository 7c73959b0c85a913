import pytest

from retrokit import Atari, InputError
from retrokit.disassembler import disassemble
from retrokit.formats import atr, labels

WITH_BOTH_TRANSPORTS = pytest.mark.parametrize("fast_disk", [True, False], ids=["immediate", "serial port"])
BUFFER = 0x3000
SIO_SERVER_SOURCE = """
wait    lda $80
        beq wait
        jsr SIOV
        sty $81
        dec $80
done    jmp wait
"""


def call_siov(atari, command, sector=0, receive=0, send=b"", unit=1):
    """Make the program call SIOV once, and return the status and the received bytes."""
    atari.memory[BUFFER] = send or bytes(receive)
    length = (receive or len(send)).to_bytes(2, "little")
    direction = 0x80 if send else 0x40
    atari.memory["DDEVIC"] = (
        bytes([0x31, unit, ord(command), direction, 0, BUFFER >> 8, 7, 0]) + length + sector.to_bytes(2, "little")
    )
    atari.memory[0x80] = 1
    atari.run_until("done")
    return atari.memory[0x81], atari.memory[BUFFER : BUFFER + receive]


@WITH_BOTH_TRANSPORTS
@pytest.mark.parametrize(("name", "size"), [("a.atr", 128), ("a.atr", 256), ("a.xfd", 128), ("a.xfd", 256)])
def test_drive_transfers_sectors_of_booted_disk(write_boot_disk, name, size, fast_disk):
    atari = Atari(write_boot_disk(SIO_SERVER_SOURCE, size, name), fast_disk=fast_disk)
    assert atari.cpu.pc == 0x2006
    assert call_siov(atari, "R", 300, receive=size) == (1, bytes([300 % 256]) * size)
    assert call_siov(atari, "W", 5, send=b"\xfe" * size)[0] == 1
    assert call_siov(atari, "R", 5, receive=size) == (1, b"\xfe" * size)
    assert call_siov(atari, "S", receive=4)[1][0] & 0x20 == (0x20 if size == 256 else 0)


@WITH_BOTH_TRANSPORTS
@pytest.mark.parametrize("suffix", [".atr", ".xfd"])
@pytest.mark.parametrize(
    ("size", "count", "density"),
    [(128, 720, 0), (128, 1040, 0x80), (256, 720, 0x20), (256, 1440, 0x20), (256, 2880, 0x20)],
)
def test_drive_accesses_last_sector_of_every_density(write_boot_disk, size, count, density, suffix, fast_disk):
    path = write_boot_disk(SIO_SERVER_SOURCE, size, f"a{suffix}", count)
    before = path.read_bytes()
    atari = Atari(path, fast_disk=fast_disk, write_disk=True)
    assert call_siov(atari, "S", receive=4)[1][0] & 0xA0 == density
    assert call_siov(atari, "R", count, receive=size) == (1, bytes([count % 256]) * size)
    assert call_siov(atari, "R", count + 1, receive=size)[0] == 139
    assert call_siov(atari, "W", count, send=b"\xfe" * size)[0] == 1
    assert path.read_bytes() == before[:-size] + b"\xfe" * size


@WITH_BOTH_TRANSPORTS
def test_drive_returns_hardware_error_statuses(write_boot_disk, fast_disk):
    atari = Atari(write_boot_disk(SIO_SERVER_SOURCE), fast_disk=fast_disk)
    assert call_siov(atari, "R", 721, receive=128)[0] == 139
    assert call_siov(atari, "?", receive=1)[0] == 139
    assert call_siov(atari, "R", 4, receive=128, unit=2)[0] == 138
    assert call_siov(atari, "R", 4, receive=100)[0] == 143


@WITH_BOTH_TRANSPORTS
def test_drive_formats_with_selected_density(write_boot_disk, fast_disk):
    atari = Atari(write_boot_disk(SIO_SERVER_SOURCE), fast_disk=fast_disk)
    assert call_siov(atari, '"', receive=128) == (1, b"\xff" * 128)
    assert atari.disk == atr.Disk.from_bytes(min_sector_count=1040)
    double_density_percom = bytes([40, 1, 0, 18, 0, 4, 1, 0, 0xFF, 0, 0, 0])
    call_siov(atari, "O", send=double_density_percom)
    call_siov(atari, "!", receive=256)
    assert atari.disk == atr.Disk.from_bytes(sector_size=256)
    assert call_siov(atari, "N", receive=12) == (1, double_density_percom)


def test_next_run_continues_from_saved_sectors(write_boot_disk, tmp_path):
    path = write_boot_disk(SIO_SERVER_SOURCE)
    original = path.read_bytes()
    for expected in (9, 10, 11):
        atari = Atari(path, folder=tmp_path)
        assert call_siov(atari, "R", 9, receive=128)[1] == bytes([expected]) * 128
        call_siov(atari, "P", 9, send=bytes([expected + 1]) * 128)
    (copy,) = tmp_path.glob("game-saved-*")
    assert str(copy) in atari.notices[-1]
    assert path.read_bytes() == original


def test_rebuilt_image_does_not_get_saves_of_old_one(write_boot_disk, tmp_path):
    call_siov(Atari(write_boot_disk(SIO_SERVER_SOURCE), folder=tmp_path), "P", 9, send=b"x" * 128)
    rebuilt = Atari(write_boot_disk(SIO_SERVER_SOURCE + "\n nop"), folder=tmp_path)
    assert rebuilt.disk.sectors[8] == b"\x09" * 128


@pytest.mark.parametrize("write_disk", [False, True])
@pytest.mark.parametrize("is_rewind", [False, True], ids=["second instance", "rewind"])
def test_stale_machine_destroys_no_saved_sector(write_boot_disk, tmp_path, write_disk, is_rewind):
    path = write_boot_disk(SIO_SERVER_SOURCE)
    first, second = (Atari(path, folder=tmp_path, write_disk=write_disk) for _ in range(2))
    snapshot = first.snapshot()
    call_siov(first, "P", 7, send=b"a" * 128)
    call_siov(first, "P", 8, send=b"b" * 128)
    if is_rewind:
        first.restore(snapshot)
    stale = first if is_rewind else second
    call_siov(stale, "P", 9, send=b"c" * 128)
    assert not list(tmp_path.glob("*backup*"))
    call_siov(stale, "P", 8, send=b"d" * 128)
    stored = Atari(path, folder=tmp_path).disk
    assert [sector[:1] for sector in stored.sectors[6:9]] == [b"a", b"d", b"c"]
    (backup,) = tmp_path.glob("*backup*")
    assert atr.parse_atr(backup.read_bytes()).disk.sectors[7] == b"b" * 128


def test_state_opens_after_write_disk_changed_image(write_boot_disk, tmp_path):
    path = write_boot_disk(SIO_SERVER_SOURCE)
    atari = Atari(path, write_disk=True)
    atari.save_state(tmp_path / "state")
    call_siov(atari, "P", 9, send=b"x" * 128)
    later = Atari(path, write_disk=True)
    later.load_state(tmp_path / "state")
    assert later.disk.sectors[8] == b"\x09" * 128


def test_recording_replays_with_disk_it_started_from(write_boot_disk, tmp_path):
    path = write_boot_disk(SIO_SERVER_SOURCE)
    call_siov(Atari(path, folder=tmp_path), "P", 9, send=b"x" * 128)
    atari = Atari(path, folder=tmp_path)
    call_siov(atari, "R", 9, receive=128)
    call_siov(atari, "P", 9, send=b"y" * 128)
    atari.save_input(tmp_path / "input")
    call_siov(atari, "P", 9, send=b"z" * 128)
    replay = Atari(path, folder=tmp_path, replay=tmp_path / "input")
    assert replay.disk.sectors[8] == b"x" * 128
    replay.history.seek(replay.history.end)
    assert (replay.history.divergence_frame, Atari(path, folder=tmp_path).disk.sectors[8]) == (None, b"z" * 128)


@pytest.mark.parametrize("fast_disk", [False, True])
def test_os_disk_calls_return_documented_accumulator(write_boot_disk, fast_disk):
    atari = Atari(write_boot_disk(SIO_SERVER_SOURCE), fast_disk=fast_disk)
    atari.memory["DUNIT"], atari.memory["DCOMND"] = 1, ord("R")
    atari.memory.set_word("DBUFLO", 0x6000)
    atari.memory.set_word("DAUX1", 9)
    atari.memory[0x600] = bytes.fromhex("2053E4 8580 A940 8D0303 2059E4 8581 4C0F06")  # DSKINV, then SIOV
    atari.cpu.pc = 0x600
    atari.run_until(0x60F)
    assert atari.memory[0x80:0x82] == b"R\0"


@pytest.mark.parametrize("name", ["a.atr", "a.xfd"])
def test_write_disk_modifies_original_image(write_boot_disk, name):
    path = write_boot_disk(SIO_SERVER_SOURCE, name=name)
    size = path.stat().st_size
    call_siov(Atari(path, write_disk=True), "P", 9, send=b"x" * 128)
    assert call_siov(Atari(path), "R", 9, receive=128) == (1, b"x" * 128)
    assert path.stat().st_size == size


def test_write_disk_rereads_image_of_reused_medium(write_boot_disk):
    path = write_boot_disk(SIO_SERVER_SOURCE)
    first = Atari(path, write_disk=True)
    call_siov(first, "P", 8, send=b"x" * 128)
    call_siov(Atari(first.medium, write_disk=True), "P", 9, send=b"y" * 128)
    assert Atari(path).disk.sectors[7:9] == (b"x" * 128, b"y" * 128)


def test_write_disk_never_modifies_source_file(write_boot_disk, tmp_path):
    image, source = write_boot_disk(SIO_SERVER_SOURCE), tmp_path / "disk.asm"
    text = disassemble(image.read_bytes(), labels=labels.read_labels(image.with_suffix(".lab")))
    source.write_text(text)
    assert call_siov(Atari(source, write_disk=True), "P", 9, send=b"x" * 128)[0] == 1
    assert source.read_text() == text


def test_disk_save_failure_is_reported(write_boot_disk):
    path = write_boot_disk(SIO_SERVER_SOURCE)
    atari = Atari(path, folder=path / "inside a file")
    with pytest.raises(InputError, match="could not be saved"):
        call_siov(atari, "P", 9, send=bytes(128))


def test_restored_states_include_disk_content(write_boot_disk, tmp_path):
    path = write_boot_disk(SIO_SERVER_SOURCE)
    atari = Atari(path)
    before = atari.snapshot()
    call_siov(atari, "P", 9, send=b"x" * 128)
    atari.save_state(tmp_path / "state")
    atari.restore(before)
    assert call_siov(atari, "R", 9, receive=128)[1] == b"\x09" * 128
    atari.load_state(tmp_path / "state")
    assert call_siov(atari, "R", 9, receive=128)[1] == b"x" * 128


def test_seek_into_serial_transfer_replays_without_host_write(write_boot_disk, tmp_path):
    atari = Atari(write_boot_disk(SIO_SERVER_SOURCE), folder=tmp_path, fast_disk=False)
    start = atari.cycles
    call_siov(atari, "P", 9, send=b"x" * 128)
    end, memory = atari.cycles, atari.memory[:]
    next(tmp_path.glob("game-saved-*")).unlink()
    for cycle in range(start, end, 9001):
        atari.history.seek(cycle)
        atari.run_to(end)
        assert atari.memory[:] == memory
    assert not list(tmp_path.glob("game-saved-*"))
