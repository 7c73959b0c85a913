"""Compare the bundled BASIC with another BASIC ROM, both running on retrokit.

Run as `python -m tools.compare_basic programs ROM PATH...` for screens, listings and saved files, or as
`python -m tools.compare_basic speed ROM PATH...` for run times. A directory stands for every file in it.
"""

import itertools
import random
import re
import tempfile
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from pathlib import Path
from statistics import geometric_mean
from typing import Literal, NamedTuple

import click

from retrokit import Atari, build
from retrokit.cli.exit_status import exit_on_error
from retrokit.errors import InputError
from retrokit.file_io import MAX_SOURCE_SIZE, read_bytes
from retrokit.formats.atascii import EOL
from retrokit.formats.basic import is_saved_program, parse_basic_program
from retrokit.harness.basic import open_basic_input
from retrokit.harness.config import BUILTIN_BASIC
from retrokit.harness.input.key_codes import CHARACTER_KEY_CODES
from retrokit.program import Program
from retrokit.tables import format_table
from tools.build_roms import OS_SOURCE_DIRECTORY
from tools.options import EXISTING_FILE, EXISTING_PATH

_ANSWERS = "1\n2\n3\n4\n5\n" * 3
_MAX_EVENT_COUNT = 2000
_IDLE_TIMEOUT_FRAMES = 1500
_MAX_FRAME_COUNT = 5000
_SETTLE_FRAMES = 137
_BENCHMARK_TIMEOUT_FRAMES = 100_000
_PUT_OFFSET = 6  # in a handler table
_RANDOM_ROUTINE, _IDLE_LOOP = 0x0104, 0x0108  # the bottom of the stack
_STACK_CODE = bytes.fromhex("68 68 68 60 4C 08 01")  # a USR routine with one argument; JMP to itself
_RANDOM_CALL = re.compile(rb'("[^"]*")|\bRND\(')
_SEEDED_RANDOM_CALL = b"1.5258789E-5*USR(%d," % _RANDOM_ROUTINE
_MESSAGE = re.compile(rb"ready|error-|stopped| at line", re.IGNORECASE)
_ERROR_LINE = re.compile(r"ERROR- +\d+")


class Screen(NamedTuple):
    pixels: bytes
    text: list[str]


class RunResult(NamedTuple):
    """The `screens` at each wait for a key and at the end. Unless `is_settled`, the last one depends on the speed."""

    screens: list[Screen]
    is_settled: bool


def convert_program(rom: Path | str, data: bytes, command: Literal["SAVE", "LIST"]) -> bytes:
    """Return the file that `command` writes for the program `data` under the BASIC `rom`."""
    program = parse_basic_program(data, "the program")
    load_command = b'LOAD "E:"' + EOL if program.is_tokenized else b""
    keys = load_command + program.content + f'{command} "D:OUTPUT"'.encode() + EOL + b"REM" + EOL
    atari = Atari(open_basic_input(keys), basic=rom, notify=lambda _: None)
    return read_bytes(atari.folder / "OUTPUT", MAX_SOURCE_SIZE)


def run_program(rom: Path | str, data: bytes) -> RunResult:
    """Run the program `data` under the BASIC `rom`, with scripted answers and seeded random numbers.

    The run ends after a number of events, and not of frames, so that the BASIC's speed has no effect.
    """
    atari = Atari(data, basic=rom, notify=lambda _: None)
    atari.memory[_RANDOM_ROUTINE] = _STACK_CODE
    key_wait = _build_os().symbols["keyboard_get.wait"]
    put_routines = [atari.memory.word(atari.memory.address(table) + _PUT_OFFSET) + 1 for table in ("EDITRV", "SCRENV")]
    rng, answers, screens = random.Random(0), iter(_ANSWERS), []
    for _ in range(_MAX_EVENT_COUNT):
        atari.run_to(atari.core.frame_end(_IDLE_TIMEOUT_FRAMES), (*put_routines, _RANDOM_ROUTINE, key_wait))
        if atari.cpu.pc == _RANDOM_ROUTINE:
            atari.memory.set_word("FR0", rng.getrandbits(16))
        elif atari.cpu.pc == key_wait:
            screens.append(_capture_screen(atari))
            if _is_prompt(screens[-1].text) or not (answer := next(answers, "")):
                return RunResult(screens, is_settled=True)
            atari.memory["CH"] = CHARACTER_KEY_CODES[answer]
        elif atari.cpu.pc not in put_routines or atari.frame > _MAX_FRAME_COUNT:
            screens.append(_capture_screen(atari))
            atari.run(_SETTLE_FRAMES)
            return RunResult(
                screens, is_settled=atari.frame < _MAX_FRAME_COUNT and _capture_screen(atari) == screens[-1]
            )
    return RunResult([*screens, _capture_screen(atari)], is_settled=True)


def compare_program(reference_rom: Path, data: bytes) -> str:
    """Return the outcome of comparing the bundled BASIC with `reference_rom` on the program `data`."""
    try:
        listing = convert_program(reference_rom, data, "LIST")
        # RND depends on timing, so a call to the host replaces it.
        seeded_listing = _RANDOM_CALL.sub(lambda match: match[1] or _SEEDED_RANDOM_CALL, listing)
        reference_file = convert_program(reference_rom, seeded_listing, "SAVE")
    except InputError:
        return "skipped: the reference cannot list it"
    if is_saved_program(data) and (own_listing := convert_program(BUILTIN_BASIC, data, "LIST")) != listing:
        return _describe_difference("listings", listing.split(EOL), own_listing.split(EOL))

    # Each BASIC lists and runs the file that the other saved.
    own_file = convert_program(BUILTIN_BASIC, seeded_listing, "SAVE")
    listings = convert_program(reference_rom, own_file, "LIST"), convert_program(BUILTIN_BASIC, reference_file, "LIST")
    if listings[1].count(EOL) < listing.count(EOL) == listings[0].count(EOL):
        return "skipped: the reference rejects its own listing"
    if listings[0] != listings[1]:
        return _describe_difference("saved files", *(listing.split(EOL) for listing in listings))
    expected, actual = run_program(reference_rom, own_file), run_program(BUILTIN_BASIC, reference_file)
    if not (expected.is_settled and actual.is_settled):
        return "skipped: its screen changes with time"
    for expected_screen, actual_screen in zip(expected.screens, actual.screens, strict=False):
        if expected_screen != actual_screen:
            return _describe_difference("screens", expected_screen.text, actual_screen.text)
    return "same, ending in an error" if _ERROR_LINE.search("".join(actual.screens[-1].text)) else "same"


def measure_seconds(rom: Path | str, os_rom: Path | None, data: bytes) -> float:
    """Return the emulated NTSC seconds until the program `data` prints READY under the BASIC `rom`."""
    atari = Atari(data, basic=rom, os=os_rom, tv="ntsc")
    atari.run()
    start_frame = atari.frame
    atari.run_until(lambda: _is_prompt(atari.screen.text()), _BENCHMARK_TIMEOUT_FRAMES)
    return (atari.frame - start_frame + 1) / 60


def _describe_difference(subject: str, expected_rows: Sequence[object], actual_rows: Sequence[object]) -> str:
    row_pairs = itertools.zip_longest(expected_rows, actual_rows)
    rows = [f"{expected!r} | {actual!r}" for expected, actual in row_pairs if expected != actual]
    return "\n    ".join([f"DIFFERENT: {subject}", *rows[:2]])


def _is_prompt(text: list[str]) -> bool:
    """Return whether the last row of `text` is BASIC's prompt or an error message."""
    last_row = next((row.strip().upper() for row in reversed(text) if row.strip()), "")
    return last_row.startswith(("READY", "STOPPED")) or bool(_ERROR_LINE.match(last_row))


def _capture_screen(atari: Atari) -> Screen:
    """Return the screen that `atari` would settle on if BASIC halted now."""
    state = atari.snapshot()
    atari.cpu.pc = _IDLE_LOOP
    atari.memory["ATRACT"] = 0
    atari.run(3)
    screen = Screen(atari.screen.pixels.tobytes(), atari.screen.text())
    atari.restore(state)
    return screen


@cache
def _build_os() -> Program:
    return build(OS_SOURCE_DIRECTORY / "os.asm")


def _list_files(paths: Iterable[Path]) -> Iterator[Path]:
    return itertools.chain.from_iterable(sorted(path.iterdir()) if path.is_dir() else [path] for path in paths)


@click.group(help=__doc__)
def main() -> None:
    pass


@main.command("programs")
@click.argument("rom", type=EXISTING_FILE)
@click.argument("paths", type=EXISTING_PATH, nargs=-1)
@exit_on_error()
def compare_programs(rom: Path, paths: tuple[Path, ...]) -> None:
    """Compare the programs at PATHS. The letter case of ROM's messages is ignored."""
    counts: Counter[str] = Counter()
    with tempfile.TemporaryDirectory() as directory:
        reference_rom = Path(directory, "reference.rom")
        reference_rom.write_bytes(_MESSAGE.sub(lambda match: match[0].upper(), rom.read_bytes()))
        for path in _list_files(paths):
            try:
                outcome = compare_program(reference_rom, path.read_bytes())
            except InputError as error:
                outcome = f"DIFFERENT: not converted\n    {error}"
            click.echo(f"{path.name}: {outcome}")
            counts[outcome.splitlines()[0]] += 1
    rows = [(str(count), outcome) for outcome, count in counts.most_common()]
    click.echo("\n".join(format_table(["programs", "outcome"], rows)))


@main.command("speed")
@click.argument("rom", type=EXISTING_FILE)
@click.argument("paths", type=EXISTING_PATH, nargs=-1)
@click.option("--os", "os_rom", type=EXISTING_FILE, help="The OS ROM under ROM, instead of the built-in one.")
@exit_on_error()
def compare_speed(rom: Path, paths: tuple[Path, ...], os_rom: Path | None) -> None:
    """Time the programs at PATHS, in emulated seconds."""
    rows: list[tuple[str, ...]] = []
    ratios = []
    for path in _list_files(paths):
        data = path.read_bytes()
        reference_seconds, own_seconds = measure_seconds(rom, os_rom, data), measure_seconds(BUILTIN_BASIC, None, data)
        ratios.append(reference_seconds / own_seconds)
        rows.append((path.name, f"{reference_seconds:.2f}", f"{own_seconds:.2f}", f"{ratios[-1]:.2f}"))
    rows.append(("geometric mean", "", "", f"{geometric_mean(ratios):.2f}"))
    header = ["program", rom.name, "retrokit", "ratio"]
    click.echo("\n".join(format_table(header, rows, right_aligned_columns=(1, 2, 3))))


if __name__ == "__main__":
    main()
