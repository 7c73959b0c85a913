import random

import pytest

from retrokit import Atari
from retrokit.harness.devices import host_directory

OPEN, GET_RECORD, GET, PUT_RECORD, PUT, CLOSE, RENAME, DELETE, POINT, NOTE = 3, 5, 7, 9, 11, 12, 32, 33, 37, 38
IOCB, BUFFER = 0x350, 0x3000


@pytest.fixture
def directory(tmp_path):
    (tmp_path / "host").mkdir()
    return tmp_path / "host"


@pytest.fixture
def atari(assemble, directory):
    return Atari(assemble(" jmp *"), folder=directory)


def call_ciov(atari, command, data=b"", length=None, mode=None):
    """Call CIOV once on channel 1, and return the status."""
    atari.memory[BUFFER] = data
    atari.memory[IOCB + 2] = command
    atari.memory.set_word(IOCB + 4, BUFFER)
    atari.memory.set_word(IOCB + 8, len(data) if length is None else length)
    if mode is not None:
        atari.memory[IOCB + 10] = mode
    result = atari.call("CIOV", x=0x10)
    assert (result.x, result.y, result.p & 0x80) == (0x10, atari.memory[IOCB + 3], result.y & 0x80)
    return result.y


def open_file(atari, name, mode):
    return call_ciov(atari, OPEN, name.encode() + b"\x9b", mode=mode)


def read_channel(atari, length, command=GET):
    status = call_ciov(atari, command, length=length)
    return status, atari.memory[BUFFER : BUFFER + atari.memory.word(IOCB + 8)]


def save_file(atari, name, data, mode=8):
    """Return the first error status of OPEN, PUT and CLOSE, or 1."""
    statuses = [open_file(atari, name, mode), call_ciov(atari, PUT, data), call_ciov(atari, CLOSE)]
    return next((status for status in statuses if status != 1), 1)


@pytest.mark.parametrize(
    "name", ["D:SCORES.DAT", "D1:SCORES.DAT", "H:scores.dat", "D:SCORES.DATA", "D:SCORES.DAT.DAT", "D:SCORES..DAT"]
)
def test_cio_file_round_trip_preserves_bytes(atari, directory, name):
    assert save_file(atari, name, b"\0\x9b\xff") == 1
    assert (directory / "SCORES.DAT").read_bytes() == b"\0\x9b\xff"
    assert open_file(atari, name, 4) == 1
    assert [read_channel(atari, 2), read_channel(atari, 5), read_channel(atari, 5)] == [
        (1, b"\0\x9b"),
        (136, b"\xff"),
        (136, b""),
    ]


def test_host_directory_is_temporary_by_default(assemble):
    atari = Atari(assemble(" jmp *"))
    save_file(atari, "D:A", b"x")
    path = atari.folder / "A"
    assert path.read_bytes() == b"x"
    del atari
    assert not path.parent.exists()


def test_cio_records_end_at_eol(atari):
    open_file(atari, "D:TEXT", 8)
    for record in (b"ONE\x9bIGNORED", b"A LONG LINE", b"LAST"):
        call_ciov(atari, PUT_RECORD, record)
    call_ciov(atari, CLOSE)
    open_file(atari, "D:TEXT", 4)
    records = [read_channel(atari, 6, GET_RECORD) for _ in range(4)]
    assert records == [(1, b"ONE\x9b"), (137, b"A LON\x9b"), (1, b"LAST\x9b"), (136, b"")]


def test_cio_transfers_single_bytes_in_accumulator(atari, directory):
    open_file(atari, "D:BYTE", 8)
    atari.call(atari.memory.word(IOCB + 6) + 1, a=65, x=0x10)
    call_ciov(atari, CLOSE)
    open_file(atari, "D:BYTE", 4)
    atari.memory[IOCB + 2] = GET
    atari.memory.set_word(IOCB + 8, 0)
    assert atari.call("CIOV", x=0x10).a == 65


def test_cio_modifies_existing_file_in_append_and_update_modes(atari, directory):
    (directory / "log.txt").write_bytes(b"abc")
    save_file(atari, "D:LOG.TXT", b"def", mode=9)
    open_file(atari, "D:LOG.TXT", 12)
    read_channel(atari, 2)
    call_ciov(atari, NOTE)
    read_channel(atari, 4)
    call_ciov(atari, POINT)
    call_ciov(atari, PUT, b"X")
    call_ciov(atari, CLOSE)
    assert {path.name: path.read_bytes() for path in directory.iterdir()} == {"log.txt": b"abXdef"}


def test_cio_random_access_matches_reference_model(atari, directory):
    rng = random.Random(1)
    model = bytearray(b"x" * 8192)
    (directory / "LONG").write_bytes(model)
    open_file(atari, "D:LONG", 12)
    before = atari.snapshot()

    def seek_random_position():
        position = min(len(model), max(0, 4096 * rng.randrange(6) + rng.randint(-2, 2)))
        atari.memory.set_word(IOCB + 12, position // 125)
        atari.memory[IOCB + 14] = position % 125
        assert call_ciov(atari, POINT) == 1
        return position, rng.choice([1, 2, 3, 4095, 4096, 9000])

    for number in range(60):
        start, size = seek_random_position()
        model[start : start + size] = data = bytes([number]) * (size - 1) + b"\x9b"
        assert call_ciov(atari, PUT, data) == 1
        start, size = seek_random_position()
        assert read_channel(atari, size)[1] == model[start : start + size]
        start, _ = seek_random_position()
        assert read_channel(atari, 0x8000, GET_RECORD)[1] == b"".join(model[start:].partition(b"\x9b")[:2])
    call_ciov(atari, CLOSE)
    assert (directory / "LONG").read_bytes() == model
    atari.restore(before)
    assert read_channel(atari, 9000) == (136, b"x" * 8192)


def test_cio_listing_reflects_rename_and_delete(atari, directory):
    for name in ("a.dat", "B", "too long a name.txt"):
        (directory / name).write_bytes(bytes(200))
    assert call_ciov(atari, RENAME, b"D:A.DAT,B\x9b") == 172
    assert call_ciov(atari, RENAME, b"D:A.DAT,C.DAT\x9b") == call_ciov(atari, DELETE, b"D:B\x9b") == 1
    assert call_ciov(atari, DELETE, b"D:*.*\x9b") == 165
    open_file(atari, "D:*.*", 6)
    assert read_channel(atari, 99) == (136, b"  C       DAT 002\x9b999 FREE SECTORS\x9b")


def test_cio_returns_dos_error_statuses(atari):
    assert open_file(atari, "D:MISSING", 4) == 170
    assert open_file(atari, "D:NEW", 8) == 1
    assert open_file(atari, "D:NEW", 8) == 129
    assert read_channel(atari, 1)[0] == 131


def test_cio_keeps_old_content_after_failed_write(atari, directory):
    (directory / "KEEP").write_bytes(b"old")
    open_file(atari, "D:KEEP", 8)
    call_ciov(atari, PUT, b"new")
    assert (directory / "KEEP").read_bytes() == b"old"
    statuses = {call_ciov(atari, PUT, length=0x8000) for _ in range(host_directory.MAX_HOST_FILE_SIZE // 0x8000)}
    assert (statuses, call_ciov(atari, CLOSE)) == ({1, 162}, 162)
    assert (directory / "KEEP").read_bytes() == b"old"


def test_host_directory_enforces_quotas(atari, directory):
    with (directory / "BIG").open("wb") as file:
        file.truncate(host_directory.MAX_TOTAL_SIZE - 1)
    assert [save_file(atari, "D:ONE", b"x"), save_file(atari, "D:TWO", b"x")] == [1, 162]
    for number in range(host_directory.MAX_FILE_COUNT - 2):
        (directory / f"F{number}").touch()
    assert save_file(atari, "D:MORE", b"x") == 169


@pytest.mark.parametrize(
    "name", ["D:../OUT", "D:..\\OUT", "D:/OUT", "H:C:OUT", "D:SUB/OUT", "D:SUB>OUT", "D:..", "D:", "D:NUL", "D:*"]
)
def test_cio_rejects_names_that_escape_directory(atari, directory, name):
    (directory / "SUB").mkdir()
    before = sorted(directory.parent.rglob("*"))
    assert save_file(atari, name, b"x") == 165
    assert sorted(directory.parent.rglob("*")) == before


def test_host_directory_does_not_follow_symlinks(atari, directory):
    outside = directory.parent / "outside"
    outside.write_bytes(b"private")
    try:
        (directory / "LINK").symlink_to(outside)
    except OSError:
        pytest.skip("creating symbolic links is not permitted")
    assert open_file(atari, "D:LINK", 4) == 170
    assert save_file(atari, "D:LINK", b"x") == 167
    assert outside.read_bytes() == b"private"


def test_cio_reports_host_failure_as_device_error(assemble, directory):
    (directory / "file").touch()
    atari = Atari(assemble(" jmp *"), folder=directory / "file")
    assert save_file(atari, "D:A", b"x") == 144
    assert "could not access the host directory" in atari.notices[0]


def test_cio_serves_only_h_when_disk_is_mounted(write_boot_disk, directory):
    atari = Atari(write_boot_disk(" jmp *"), folder=directory)
    assert [save_file(atari, "D:A", b"x"), save_file(atari, "H:A", b"x")] == [130, 1]


def test_restored_states_include_open_files(atari, directory, tmp_path):
    open_file(atari, "D:OUT", 8)
    call_ciov(atari, PUT, b"kept")
    snapshot = atari.snapshot()
    atari.save_state(tmp_path / "state")
    for suffix, restore_state in [
        (b"!", lambda: atari.restore(snapshot)),
        (b"?", lambda: atari.load_state(tmp_path / "state")),
    ]:
        call_ciov(atari, PUT, b" lost")
        restore_state()
        call_ciov(atari, PUT, suffix)
        call_ciov(atari, CLOSE)
        assert (directory / "OUT").read_bytes() == b"kept" + suffix


def test_state_saved_at_ciov_trap_dispatches_call_after_load(assemble, directory, tmp_path):
    program = assemble(" ldx #$10\n jsr CIOV\n rts")
    atari, other = Atari(program), Atari(program, folder=directory)
    (directory / "OLD").touch()
    atari.memory[BUFFER] = b"D:OLD\x9b"
    atari.memory[IOCB + 2] = [DELETE, 0, 0, BUFFER >> 8]
    atari.run_until("CIOV")
    atari.save_state(tmp_path / "state")
    other.load_state(tmp_path / "state")
    other.run()
    assert not (directory / "OLD").exists()


def test_replay_uses_logged_responses_without_host_write(atari, directory, tmp_path):
    def copy_in_to_out():
        open_file(atari, "D:IN", 4)
        _, data = read_channel(atari, 5)
        call_ciov(atari, CLOSE)
        save_file(atari, "D:OUT", data)

    (directory / "IN").write_bytes(b"first")
    copy_in_to_out()
    memory = atari.memory[:]
    atari.save_input(tmp_path / "run")
    (directory / "IN").write_bytes(b"later")
    (directory / "OUT").unlink()

    atari.history.seek(0)
    replayed = Atari(atari.program, folder=directory, replay=tmp_path / "run")
    for machine in (atari, replayed):
        machine.run_to(machine.history.end)
    assert atari.memory[:] == replayed.memory[:] == memory
    assert not (directory / "OUT").exists()


def test_restore_hides_guest_writes_but_not_external_changes(atari, directory):
    def read_and_overwrite():
        open_file(atari, "D:LEVEL", 4)
        _, data = read_channel(atari, 9)
        call_ciov(atari, CLOSE)
        save_file(atari, "D:LEVEL", b"played")
        atari.restore(start)
        return data

    start = atari.snapshot()
    for content in (b"one", b"three"):
        (directory / "LEVEL").write_bytes(content)
        assert read_and_overwrite() == read_and_overwrite() == content


def test_restore_lets_each_branch_write_its_own_content(atari, directory):
    start = atari.snapshot()
    for content in (b"a", b"b", b"a"):
        atari.restore(start)
        save_file(atari, "D:OUT", content)
        assert (directory / "OUT").read_bytes() == content
