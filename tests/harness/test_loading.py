import random
import subprocess
import sys

import pytest

from retrokit import Atari, InputError
from retrokit.formats import atr, car, xex
from retrokit.program import Segment
from retrokit.resources import ROM_DIRECTORY

INFINITE_LOOP_XEX = bytes.fromhex("FF FF 00 20 02 20 4C 00 20")


def make_initad_segment(address):
    return Segment(xex.INITAD, address.to_bytes(2, "little"))


def make_runad_segment(address):
    return Segment(xex.RUNAD, address.to_bytes(2, "little"))


def encode_increment(address):
    """Return the machine code for INC `address`, RTS."""
    return bytes([0xE6, address, 0x60])


def make_cartridge_rom(size):
    """Return a ROM of `size` bytes. Its init routine increments $80; its run routine increments $81 and loops."""
    start = 0xC000 - size
    code = encode_increment(0x80) + b"\xe6\x81\x4c" + (start + 5).to_bytes(2, "little")
    return code.ljust(size - 6, b"\xff") + (start + 3).to_bytes(2, "little") + b"\0\4" + start.to_bytes(2, "little")


def test_build_import_does_not_load_emulator():
    script = "import sys; from retrokit import build, BuildError; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0


def test_os_shows_empty_screen_without_program():
    atari = Atari()
    assert atari.screen.text() == [" " * 40] * 24
    assert atari.memory["RAMTOP"] == 0xC0


def test_boot_stops_before_first_instruction():
    atari = Atari(xex.serialize_xex([Segment(0x2000, b"\0" + encode_increment(0x80)), make_runad_segment(0x2001)]))
    assert (atari.cpu.pc, atari.memory[0x80]) == (0x2001, 0)
    atari.step()
    assert atari.memory[0x80] == 1


def test_loader_runs_first_segment_without_runad():
    assert Atari(xex.serialize_xex([Segment(0x3000, b"\x60"), Segment(0x2000, b"\x60")])).cpu.pc == 0x3000


@pytest.mark.parametrize(
    ("data", "notice"),
    [
        (bytes.fromhex("FF FF 00 20 0F 20 4C 00 20"), "truncated"),
        (INFINITE_LOOP_XEX + b"\1", "extra"),
        (INFINITE_LOOP_XEX + b"\1\2\3", "extra"),
    ],
)
def test_loader_runs_xex_with_corrupt_tail_after_notice(data, notice, capsys):
    atari = Atari(data)
    atari.run(2)
    assert (atari.cpu.pc, atari.status) == (0x2000, "running")
    assert notice in atari.notices[0]
    assert notice in capsys.readouterr().err


@pytest.mark.parametrize(
    "final_segments", [[], [Segment(0x2000, b"\x4c\0\x20"), make_runad_segment(0x2000)]], ids=["alone", "then RUNAD"]
)
def test_loader_runs_each_initad_once_before_next_segment(final_segments):
    segments = [
        Segment(0x600, encode_increment(0x80)),
        make_initad_segment(0x600),
        Segment(0x600, encode_increment(0x81)),
        make_initad_segment(0x600),
    ]
    atari = Atari(xex.serialize_xex(segments + final_segments))
    assert (atari.cpu.pc, atari.memory[0x601]) == (0x600, 0x80)
    atari.run(2)
    assert atari.memory[0x80:0x82] == b"\1\1"


@pytest.mark.parametrize("data", [b"NOTE", b"\0\x30\1\x30"], ids=["no header", "like a header"])
def test_initad_routine_reads_executable_through_channel_1(assemble, data):
    reader = assemble("""
read    ldx #$10
        mva #7 ICCOM,x
        mwa #$0600 ICBAL,x
        mwa #4 ICBLL,x
        jsr CIOV
        sty $80
        rts
        ini read
""")
    rest = xex.serialize_xex([Segment(0x4000, b"\x4c\0\x40"), make_runad_segment(0x4000)])
    atari = Atari(reader.xex + data + rest)
    atari.run_until(0x4000, max_frames=5)
    assert (atari.memory[0x0600:0x0604], atari.memory[0x80]) == (data, 1)
    assert atari.call("CIOV", x=0x10).y == 133


def test_loader_uses_no_program_ram():
    filler = Segment(0x0400, b"\xaa" * 0x1C00)
    segments = [
        Segment(0x2000, b"\x60\x4c\1\x20"),
        filler,
        make_initad_segment(0x2000),
        Segment(0x3000, b"last"),
        make_runad_segment(0x2001),
    ]
    atari = Atari(xex.serialize_xex(segments))
    atari.run(2)
    assert atari.memory[0x0400:0x2000] == filler.data
    assert atari.memory[0x3000:0x3004] == b"last"
    assert atari.cpu.pc == 0x2001


def test_loader_writes_ram_under_disabled_os_rom(assemble):
    atari = Atari(
        assemble("""
os_off  sei
        mva #0 NMIEN
        mva #$FE PORTB
        rts
        ini os_off
        org $E456
hidden  inc $80
        jmp *
        run hidden
""")
    )
    atari.run(2)
    assert atari.memory[0x80] == 1


@pytest.mark.parametrize("exit_instruction", ["rts", "jmp (DOSVEC)"])
def test_return_to_dos_ends_program_with_screen_intact(assemble, exit_instruction):
    atari = Atari(assemble(f" ldy #2\n lda #'H'-32\n sta (SAVMSC),y\n {exit_instruction}"))
    atari.run(20)
    assert (atari.status, atari.screen.text()[0].strip()) == ("ended", "H")
    assert atari.notices == ["The program has ended."]


@pytest.mark.parametrize("coldst", [0, 1], ids=["warm", "cold"])
def test_reset_restarts_program(assemble, coldst):
    atari = Atari(assemble(f"start mva #{coldst} COLDST\n jmp *"))
    atari.run(2)
    atari.keyboard.hold("reset")
    atari.run_until("start")
    assert atari.status == "running"


def test_cpu_jam_is_reported_without_stopping_frames(assemble):
    atari = Atari(assemble(" nop\nbad dta $02"))
    frame = atari.frame
    atari.run(3)
    assert (atari.status, atari.frame) == ("jammed", frame + 3)
    (notice,) = atari.notices
    assert "$2001" in notice and "source0.asm:5" in notice
    with pytest.raises(TimeoutError, match=r"jammed at \$2001"):
        atari.run_until(0x3000)


@pytest.mark.parametrize(
    ("name", "data", "start"),
    [
        ("game.bin", car.serialize_car(1, make_cartridge_rom(0x2000)), 0xA000),
        ("GAME.ROM", make_cartridge_rom(0x4000), 0x8000),
        ("game.xex", car.serialize_car(2, make_cartridge_rom(0x4000)), 0x8000),
    ],
    ids=["CART named .bin", "bare 16 KB", "CART named .xex"],
)
def test_cartridge_boots_regardless_of_suffix(write, name, data, start):
    atari = Atari(write(name, data))
    assert atari.cpu.pc == start
    atari.run(20)
    assert atari.memory[0x80:0x82] == b"\1\1"


def test_cartridge_dump_starting_with_ff_is_not_xex(write):
    rom = b"\xff" * 0x2000 + make_cartridge_rom(0x2000)
    assert Atari(write("game.rom", rom)).cpu.pc == 0xA000


def test_xex_is_detected_regardless_of_suffix(write):
    assert Atari(write("spin é.atr", INFINITE_LOOP_XEX)).cpu.pc == 0x2000


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("tape.xex", b"FUJI\0\0\0\0", "no standard records"),
        ("empty.xex", b"", "empty"),
        ("notes.txt", b"hello", "not an Atari program"),
        ("five.car", car.serialize_car(4, bytes(0x8000)), r"type 4 \(Atari 5200\)"),
        ("short.car", car.serialize_car(2, bytes(0x1000)), "16,384 bytes, and this has 4,096"),
        ("big.rom", bytes(0x8000), "--cartridge-type N"),
        ("xl.rom", (ROM_DIRECTORY / "os.rom").read_bytes(), "an OS ROM and not a cartridge; give it with --os"),
        ("blank.rom", bytes(0x2000), "blank or not a cartridge"),
        ("blank.atr", atr.serialize_atr(atr.Disk.from_bytes()), "not a boot disk"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_unrunnable_file_error_names_cause(write, name, data, cause):
    with pytest.raises(InputError, match=f"{name}: .*{cause}"):
        Atari(write(name, data))


def test_unknown_game_error_differs_from_missing_file_error():
    with pytest.raises(InputError, match="no such bundled game"):
        Atari("wrom")
    with pytest.raises(InputError, match="cannot read it"):
        Atari("wrom.xex")


def test_corrupt_files_run_or_raise_input_error(write, write_boot_disk):
    rng = random.Random(1)
    originals = {"a.xex": INFINITE_LOOP_XEX * 3, "a.car": car.serialize_car(1, make_cartridge_rom(0x2000))}
    originals["a.atr"] = write_boot_disk(" jmp *").read_bytes()[:600]
    outcomes = set()
    for name, original in list(originals.items()) * 15:
        data = bytearray(original[: rng.choice([len(original), rng.randrange(1, 30)])])
        data[rng.randrange(min(len(data), 20))] = rng.randrange(256)
        try:
            Atari(write(name, data), notify=len).run(2)
            outcomes.add("ran")
        except InputError as error:
            assert name in str(error)
            outcomes.add("rejected")
    assert outcomes == {"ran", "rejected"}


def test_label_file_next_to_binary_is_loaded(write):
    write("spin.lbl", b"al 002000 .spin\r\n")
    assert Atari(write("spin.xex", INFINITE_LOOP_XEX)).memory["SPIN"] == 0x4C


def test_user_roms_replace_bundled_roms(write):
    os_rom = bytearray((ROM_DIRECTORY / "os.rom").read_bytes())
    os_rom[0x2000] = 0x55
    atari = Atari(os=write("os.rom", os_rom), basic=write("basic.rom", make_cartridge_rom(0x2000)))
    assert (atari.memory[0xE000], atari.memory[0x81]) == (0x55, 1)


def test_boot_timeout_error_names_user_rom(write):
    with pytest.raises(InputError, match="never started it; check the BASIC ROM"):
        Atari(INFINITE_LOOP_XEX, basic=write("stuck.rom", b"\1" + bytes(0x1FFF)))


@pytest.mark.parametrize(("slot", "size"), [("os", 0x4000), ("basic", 0x2000)])
def test_blank_rom_is_rejected(write, slot, size):
    with pytest.raises(InputError, match=r"blank\.rom: blank"):
        Atari(**{slot: write("blank.rom", bytes(size))})


def test_rom_of_wrong_size_is_rejected(write):
    with pytest.raises(InputError, match="16,384 bytes, and this has 10,240"):
        Atari(os=write("osb.rom", bytes(10240)))
