"""Running BASIC files, and switching BASIC on for the programs that need it."""

import pytest

from retrokit import Atari, InputError, build
from retrokit.formats import atr, dos2
from tests.support.cli import invoke_cli
from tests.support.tapes import build_tape

LISTING = '10 REM x\n20 FOR I=1 TO 2:PRINT "a:rem ";I:NEXT I\n'
OUTPUT = ["a:rem 1", "a:rem 2"]


@pytest.fixture(scope="module")
def saved_program(start_basic):
    atari = start_basic(*LISTING.splitlines(), 'SAVE "D:A"')
    return (atari.folder / "A").read_bytes()


@pytest.fixture
def run_file(write, read_output):
    def run_program_file(content, name="game.bas"):
        atari = Atari(write(name, content))
        atari.run(20)
        return read_output(atari)

    return run_program_file


@pytest.mark.parametrize(
    "content",
    [
        LISTING.encode(),
        LISTING.strip().encode(),
        LISTING.replace("\n", "\r").encode(),
        LISTING.replace("\n", "\r\n\r\n").encode("utf-8-sig") + b"\x1a",
        LISTING.replace("\n", "\x9b").encode("latin-1"),
        LISTING.lower().replace("0 ", "0\t").encode(),
        f"NEW\n{LISTING}RUN\n".encode(),
    ],
)
def test_listing_runs_however_it_was_saved(run_file, content):
    assert run_file(content) == OUTPUT


def test_atascii_listing_keeps_line_feeds_in_strings(run_file):
    assert run_file(b'10 ?LEN("\n\r\n\n")\x9b', "game.lst") == ["4"]


def test_utf8_listing_maps_graphics_characters(run_file):
    assert run_file('10 ?ASC("╱");"♥"'.encode()) == ["6♥"]  # noqa: RUF001


@pytest.mark.parametrize(("name", "padding"), [("game.bas", b""), ("MENU", b"\x1a" * 50)])
def test_saved_program_runs(run_file, saved_program, name, padding):
    assert run_file(saved_program + padding, name) == OUTPUT


def test_program_reads_the_keyboard_after_loading(write, read_output):
    atari = Atari(write("game.bas", b"10 INPUT A:?A*2"))
    atari.keyboard.type("21\n")
    atari.run(5)
    assert read_output(atari) == ["?21", "42"]


def test_saved_state_restores_a_basic_program(write, tmp_path):
    path = write("game.bas", b"10 N=N+1:POKE 1536,INT(N/99):GOTO 10")
    atari, other_atari = Atari(path), Atari(path)
    atari.run(20)
    atari.save_state(tmp_path / "state")
    other_atari.load_state(tmp_path / "state")
    atari.run(20)
    other_atari.run(20)
    assert other_atari.memory[1536] == atari.memory[1536] > 0


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"PRINT 1", "no line has a number"),
        ('10 REM\n20 ?"€"'.encode(), "game.bas:2: the character '€' is not in ATASCII"),
        (LISTING.encode("utf-16"), "UTF-16"),
        (b"10 REM" + b"X" * 300, "game.bas:1: the line has 306 characters"),
        (b"\0\0\0\1\0", "damaged saved BASIC program"),
    ],
)
def test_unusable_file_is_rejected(run_file, content, message):
    with pytest.raises(InputError, match=message):
        run_file(content)


def test_truncated_saved_program_is_rejected(run_file, saved_program):
    with pytest.raises(InputError, match="truncated saved BASIC program"):
        run_file(saved_program[:-9])


def test_unknown_statement_gets_a_notice(saved_program):
    atari = Atari(saved_program.replace(b"\x00x\x9b", b"\x40x\x9b"), notify=lambda _: None)
    assert "line 10 has a statement that Atari BASIC lacks" in atari.notices[0]


def test_basic_program_rejects_basic_off(write):
    with pytest.raises(InputError, match="cannot run with --basic off"):
        Atari(write("game.bas", LISTING), basic="off")


def test_run_command_accepts_builtin():
    result = invoke_cli("run", "--basic", "builtin", "--headless", "--frames", 5)
    assert (result.exit_code, result.stderr) == (0, "")


def test_builtin_option_starts_the_prompt():
    atari = Atari(basic="builtin")
    assert "READY" in atari.screen.text()[1]


def test_executable_can_enable_and_enter_basic(write, read_output):
    atari = Atari(build(write("enter.asm", " org $2000\n mva #$FD $D301\n jmp ($BFFA)")))
    atari.run(10)
    atari.keyboard.type("?6*7\n")
    atari.run(5)
    assert read_output(atari) == ["?6*7", "42"]


def test_jam_after_entering_disabled_basic_names_the_option(write):
    source = " org $2000\n mva #2 0\n jmp ($BFFA)"
    atari = Atari(build(write("enter.asm", source)), notify=lambda _: None)
    atari.run(5)
    assert "--basic builtin" in atari.notices[0]


@pytest.fixture
def boot_disk(saved_program):
    """A function that boots a disk with a saved program and `files`. Its boot record is an endless loop."""

    def boot_with_files(files, **options):
        file_system = dos2.FileSystem.create("single", "disk", bytes.fromhex("0001 0007 0607 4c0607"))
        for name, content in {"DOS.SYS": b"", "MENU": saved_program, **files}.items():
            file_system.write_file(name, content)
        return Atari(atr.serialize_atr(file_system.disk), notify=lambda _: None, **options)

    return boot_with_files


@pytest.mark.parametrize(
    "files", [{}, {"AUTORUN.SYS": b'RUN "D:MENU"', "DUP.SYS": b""}, {"AUTORUN.SYS": b'UNEM:D"NUR'}]
)
def test_disk_that_needs_basic_boots_with_it(boot_disk, files):
    atari = boot_disk(files)
    assert (atari.memory["RAMTOP"], atari.notices) == (0xA0, [])


@pytest.mark.parametrize(("files", "options"), [({"DUP.SYS": b""}, {}), ({}, {"basic": "off"})])
def test_disk_with_basic_programs_names_the_option(boot_disk, files, options):
    atari = boot_disk(files, **options)
    assert atari.memory["RAMTOP"] == 0xC0
    assert "--basic builtin" in atari.notices[0]


def test_disk_that_starts_another_language_keeps_basic_off(boot_disk):
    atari = boot_disk({"AUTORUN.SYS": b'RUN "D:AUTORUN.BAS"' + bytes(9000)})
    assert (atari.memory["RAMTOP"], atari.notices) == (0xC0, [])


def test_disk_with_only_a_deleted_program_keeps_basic_off(saved_program):
    file_system = dos2.FileSystem.create("single", "disk", bytes.fromhex("0001 0007 0607 4c0607"))
    file_system.write_file("DOS.SYS", b"")
    file_system.write_file("MENU", saved_program)
    file_system.delete_file(file_system.find_file("MENU"))
    assert Atari(atr.serialize_atr(file_system.disk), notify=lambda _: None).memory["RAMTOP"] == 0xC0


@pytest.mark.parametrize(
    "statements",
    [b'RUN "C:"', b"POKE 1536,169:POKE 1537,4:POKE 1538,32:POKE 1539,182:POKE 1540,187:X=USR(1536)"],
    ids=["run", "call_bbb6"],
)
def test_basic_tape_runs_its_next_file(write, read_output, saved_program, statements):
    atari = Atari(write("game.cas", build_tape(b"10 POKE 764,32:" + statements + b"\x9b", saved_program)))
    atari.run(700)
    assert read_output(atari) == OUTPUT


def test_tape_open_passes_the_end_of_a_partly_read_file(write, read_output):
    listing = b'10 FOR I=1 TO 2:POKE 764,32:OPEN #1,4,128,"C:":GET #1,A:PRINT A:CLOSE #1:NEXT I\x9b'
    noise = b"data\1\0\0\0*"
    atari = Atari(write("game.cas", build_tape(listing, b"\7" * 200) + noise + build_tape(b"\x09")))
    atari.run(1200)
    assert read_output(atari) == ["7", "9"]
