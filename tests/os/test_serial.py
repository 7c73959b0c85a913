"""SIO over POKEY's serial port, and the handlers above it: the disk, the printer and the tape."""

import random

import pytest

from retrokit.formats import atr
from retrokit.harness.runner import Halt

BUFFER = 0x4000
READ, WRITE, PUT, STATUS, FORMAT = b"RWPS!"
BUS_CYCLES_A_BIT, TAPE_CYCLES_A_BIT = 94, 2982
IDLE_BOOT = b"\0\1\0\x20\xc0\xe4\x4c\x06\x20"


def append_checksum(data):
    return data + bytes([(sum(data) - 1) % 255 + 1 if any(data) else 0])


def emulate_device(system, answer, step=900):
    """Act as the device until the call returns. `answer` maps each frame to a response, or to None to wait."""
    frames, pending = [], b""
    for _ in range(20_000):
        halt = system.run_to(system.cycles + step, [system.names["returned"]])
        pending += bytes(byte for byte, _ in system.core.drain_serial_output())
        if pending and not system.core.is_command_line_asserted and (parts := answer(pending)) is not None:
            frames.append(pending)
            pending = b""
            for part in parts:
                system.core.queue_serial_input(part, 2000, BUS_CYCLES_A_BIT)
        if halt is Halt.ADDRESS:
            return system.finish().y, frames
    pytest.fail("the call did not return")


def start_sio(system, direction=0x40):
    system.set(DDEVIC=0x50, DUNIT=2, DCOMND=0x41, DSTATS=direction, DTIMLO=1, DAUX1=0xF0, DAUX2=0xF1)
    system.memory.set_word("DBUFLO", BUFFER)
    system.memory.set_word("DBYTLO", 3)
    system.start("SIOV")


def run_disk_command(system, command, sector=0):
    system.set(DUNIT=1, DCOMND=command)
    system.memory.set_word("DBUFLO", BUFFER)
    system.memory.set_word("DAUX1", sector)
    return system.call_routine("DSKINV").y


@pytest.fixture
def system(make_system):
    system = make_system(None, fast_disk=False)
    system.run(100)
    system.core.drain_serial_output()
    system.core.set_serial_monitoring(True)
    return system


@pytest.fixture
def with_disk(make_system, tmp_path):
    def make_disk_system(sector_size=128, **options):
        disk = atr.Disk.from_bytes(IDLE_BOOT + random.Random(1).randbytes(300 * sector_size), sector_size)
        return make_system(atr.serialize_atr(disk), fast_disk=False, folder=tmp_path, **options)

    return make_disk_system


@pytest.mark.parametrize("tv", ["pal", "ntsc"])
@pytest.mark.parametrize("size", [128, 256])
def test_sectors_are_read_and_written(with_disk, size, tv):
    system = with_disk(size, tv=tv)
    system.set(DSCTLN=size)
    assert (run_disk_command(system, READ, 260), system.read_bytes(BUFFER, size)) == (1, system.disk.sectors[259])
    for command, sector in ((WRITE, 720), (PUT, 5)):
        system.memory[BUFFER] = data = random.Random(sector).randbytes(size)
        assert (run_disk_command(system, command, sector), system.disk.sectors[sector - 1]) == (1, data)
    assert system.get("DSTATS", "CRITIC", "POKMSK") == [1, 0, 0xC0]


def test_sector_read_succeeds_under_maximum_dma(with_disk):
    system = with_disk()
    system.set(SDMCTL=0x3F)
    system.run(2)
    for sector in range(1, 9):
        assert (run_disk_command(system, READ, sector), system.read_bytes(BUFFER, 128)) == (
            1,
            system.disk.sectors[sector - 1],
        )


def test_disk_commands_return_expected_status(with_disk):
    system = with_disk()
    assert (run_disk_command(system, STATUS), system["DVSTAT"], system["DSKTIM"]) == (1, b"\x10\xff\xe0\0", 224)
    assert run_disk_command(system, READ, 721) == 139
    assert (run_disk_command(system, FORMAT), system.memory.word("DBYTLO"), system.memory.word(BUFFER)) == (
        1,
        0,
        0xFFFF,
    )
    assert not any(system.disk.sectors[4])


def test_diskiv_and_sioinv_restore_their_settings(system):
    system.set(DSKTIM=1, DSCTLN=256, SOUNDR=0, SSKCTL=0)
    system.call_routine("DISKIV")
    system.call_routine("SIOINV")
    assert system.get("DSKTIM", "DSCTLN", "SOUNDR", "SSKCTL") == [160, 128, 3, 3]


def test_sendev_prepares_pokey(system):
    system.set(VSEROR=system["VTIMR1"])
    system.call_routine("SENDEV")
    assert (system.get("SSKCTL", "POKMSK"), system.core.chip_registers()["pokey"]["audctl"]) == ([0x23, 0xD0], 0x28)


@pytest.mark.parametrize(
    ("reply", "status", "attempt_count"),
    [
        ([b"A", b"C", append_checksum(b"abc")], 1, 1),
        ([b"A", b"C" + append_checksum(b"abc")], 1, 1),
        ([], 138, 28),
        ([b"N"], 139, 28),
        ([b"A"], 138, 2),
        ([b"A", b"C", b"ab"], 138, 2),
        ([b"A", b"C", b"abc\0"], 143, 2),
        ([b"A", b"E", append_checksum(b"abc")], 144, 2),
    ],
)
def test_sio_response_determines_status_and_retry_count(system, reply, status, attempt_count):
    start_sio(system)
    assert emulate_device(system, lambda frame: reply) == (
        status,
        [append_checksum(b"\x51\x41\xf0\xf1")] * attempt_count,
    )
    assert (system.get("DSTATS", "CRITIC"), system.core.is_command_line_asserted) == ([status, 0], False)
    assert status not in (1, 144) or system.read_bytes(BUFFER, 3) == b"abc"


def test_sio_resends_rejected_data_frame(system):
    system.memory[BUFFER] = b"\xff\xff\x03"
    replies = iter([[b"A"], [b"N"], [b"A"], [b"A", b"C"]])
    start_sio(system, direction=0x80)
    status, frames = emulate_device(system, lambda frame: next(replies) if len(frame) >= 4 else None)
    assert (status, frames[1::2]) == (1, [b"\xff\xff\x03\x03"] * 2)


def test_break_aborts_sio_command(system):
    start_sio(system)
    system.run(5)
    system.keyboard.hold("break")
    assert (system.finish(max_frames=2).y, system["CRITIC"], system.core.is_command_line_asserted) == (128, 0, False)


def test_cold_start_without_drive_times_out_within_two_seconds(system):
    system.start("COLDSV")
    system.run(1)
    system.run_until(lambda: system["PUPBT1"] and not system["COLDST"], max_frames=100)
    assert system["BOOTQ"] == 0


def respond_as_printer(frame):
    if frame[:2] == b"\x40S":
        return [b"A", b"C", append_checksum(b"\0\0\x14\0")]
    if frame[:2] == b"\x40W":
        return [b"A"]
    return [b"A", b"C"] if len(frame) == 41 else None


def test_printer_gets_padded_lines(system):
    system.start_cio(1, "OPEN", b"P:\x9b", aux=[8, 0])
    assert (emulate_device(system, respond_as_printer)[0], system["PTIMOT"]) == (1, 0x14)
    system.start_cio(1, "PUT_RECORD", b"-" * 40 + b"END")
    status, frames = emulate_device(system, respond_as_printer)
    assert (status, frames[1::2]) == (1, [append_checksum(b"-" * 40), append_checksum(b"END\x9b".ljust(40))])
    assert frames[0][:3] == b"\x40WN"


def test_missing_printer_times_out(make_system):
    assert make_system().open(1, b"P:", 8) == 138


def make_tape_record(kind, data):
    return append_checksum(b"UU" + bytes([kind]) + data)


def send_tape_records(system, *records):
    """Send each record once the OS is listening for it."""
    for record in records:
        system.run_until(lambda: system["POKMSK"] & 0x20, max_frames=700)
        system.core.queue_serial_input(record, 10_000, TAPE_CYCLES_A_BIT)
        system.run_until(lambda: not system["POKMSK"] & 0x20)


def test_tape_is_written_in_records(system):
    system.set(CH=0x0C)
    system.start_cio(1, "OPEN", b"C:\x9b", aux=[8, 0x80])
    assert system.finish(max_frames=1400).y == 1
    system.run_cio(1, "PUT_BYTES", b"ABC")
    system.start_cio(1, "CLOSE")
    status, pieces = emulate_device(system, lambda frame: [], step=100_000)
    partial = make_tape_record(0xFA, b"ABC".ljust(127, b"\0") + b"\3")
    assert (status, b"".join(pieces)) == (1, partial + make_tape_record(0xFE, bytes(128)))


def test_tape_is_read_in_records(system):
    system.set(CH=0x0C)
    system.start_cio(1, "OPEN", b"C:\x9b", aux=[4, 0x80])
    assert system.finish(max_frames=700).y == 1
    system.start_cio(1, "GET_BYTES", length=500)
    full = bytes(range(128))
    send_tape_records(
        system,
        make_tape_record(0xFC, full),
        make_tape_record(0xFA, b"END".ljust(127) + b"\3"),
        make_tape_record(0xFE, bytes(128)),
    )
    assert (system.memory[0x353], system.read_received(1)) == (136, full + b"END")


def test_start_held_at_power_on_boots_the_tape(system):
    system.keyboard.hold("start")
    system.start("COLDSV")
    system.run(40)
    system.keyboard.release()
    system.keyboard.press("return")
    loader = b"\0\1\0\x20\x08\x20" + b"\x18\x60" + b"\xe6\x80\x4c\x0a\x20"  # clc, rts; inc $80, and stay
    send_tape_records(system, make_tape_record(0xFC, loader.ljust(128, b"\0")), make_tape_record(0xFE, bytes(128)))
    assert system.get(0x80, "BOOTQ", "CASINI") == [1, 2, 0x2008]
