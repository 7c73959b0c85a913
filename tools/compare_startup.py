"""Starts each file on retrokit, with default options, and on atari800 with its own OS and BASIC, and compares them.

    python -m tools.compare_startup libatari800.so files/ --pictures pictures/

The two have different fonts and loading speeds, so pictures are compared by the colours in each character cell.
"""

import tempfile
from collections import Counter
from functools import cache
from pathlib import Path
from typing import NamedTuple

import click
import numpy as np
from numpy.typing import NDArray
from PIL import Image

from retrokit import Atari
from retrokit.cli.exit_status import exit_on_error
from retrokit.errors import InputError
from retrokit.formats import basic, cas
from retrokit.harness.basic import needs_basic
from retrokit.harness.media import open_program
from retrokit.packager import package_program
from retrokit.program import Program
from tools.atari800 import DRAWN_COLUMNS, Atari800
from tools.corpus import hold_controls
from tools.options import EXISTING_FILE

type Picture = NDArray[np.uint8]

# The control to press, and the number of frames from its release to the next picture.
_STEPS = (((), 300), ((), 500), (("start",), 150), (("fire",), 100), ((" ",), 100))
_PRESS_FRAMES = 8
_PROMPT_FRAMES, _TAPE_LEADER_FRAMES = 200, 1500
_SLOW_LOAD_FRAMES = 5000
_SAVMSC = 0x58
_BOOT_ERROR = bytes(code - 0x20 for code in b"BOOT ERROR")  # in screen codes
_CELL_SIZE = 8
_MIN_SIMILARITY = 0.7
_BASIC_OPTION = "--basic builtin"


class Outcome(NamedTuple):
    """The picture after each step of a run, whether the file was refused, jammed or did not boot, and the messages."""

    pictures: list[Picture]
    has_failed: bool
    message: str = ""


def capture_pictures(machine: Atari | Atari800) -> list[Picture]:
    """Run `machine` through the input steps, and return the picture after each."""
    pictures = []
    for controls, frame_count in _STEPS:
        hold_controls(machine, controls)
        machine.run(_PRESS_FRAMES)
        hold_controls(machine, ())
        machine.run(frame_count)
        pixels = machine.pixels if isinstance(machine, Atari800) else machine.screen.pixels
        pictures.append(pixels[:, DRAWN_COLUMNS].copy())
    return pictures


def run_retrokit(path: Path, basic_option: str | None = None) -> Outcome:
    """Return the outcome of the file at `path` on retrokit, with `basic_option` for --basic."""
    notices: list[str] = []
    try:
        atari = Atari(path, basic=basic_option, notify=notices.append)
    except InputError as error:
        return Outcome([], True, str(error))
    if atari.medium.tape or atari.medium.protected_disk:  # tape leaders and protected disks take their real time
        atari.run(_SLOW_LOAD_FRAMES)
    return Outcome(capture_pictures(atari), atari.cpu.jammed, " ".join(notices))


def run_atari800(library: Path, path: Path | None, has_basic: bool) -> Outcome:
    """Return the outcome of the file at `path` on the atari800 in `library`, with BASIC on if `has_basic`."""
    try:
        with tempfile.TemporaryDirectory() as directory:
            path = path and _convert_for_atari800(path, Path(directory))
            # atari800's patches do not work with its own OS's tape handler, so a tape loads at its real speed.
            tape_size = path.stat().st_size if path and path.suffix.lower() == ".cas" else 0
            emulator = Atari800(library, path, basic=has_basic, patches=not tape_size)
    except InputError as error:
        return Outcome([], True, str(error))
    if tape_size:
        _play_tape(emulator, tape_size, has_basic)
    pictures = capture_pictures(emulator)
    memory = emulator.memory
    screen_address = int.from_bytes(memory[_SAVMSC : _SAVMSC + 2], "little")
    return Outcome(pictures, emulator.jammed or _BOOT_ERROR in memory[screen_address : screen_address + 40])


def _play_tape(emulator: Atari800, tape_size: int, has_basic: bool) -> None:
    emulator.run(_PROMPT_FRAMES)
    if has_basic:
        emulator.type("CLOAD\n")
        emulator.run(_PROMPT_FRAMES)
    emulator.type("\n")
    emulator.run(_TAPE_LEADER_FRAMES + tape_size)  # about one byte per frame
    if has_basic:
        emulator.type("RUN\n")


def _convert_for_atari800(path: Path, directory: Path) -> Path:
    """Return `path`, or an equivalent in `directory`: atari800 reads no ZIP, and no BASIC file with its own BASIC."""
    if path.suffix.lower() not in (".zip", *basic.SUFFIXES):
        return path
    content = open_program(path).data
    converted_path = directory / ("member.cas" if content.startswith(cas.MAGIC) else "member.atr")
    if basic.is_basic_program(content):
        content = package_program(Program(content), converted_path)
    converted_path.write_bytes(content)
    return converted_path


def measure_similarity(first: Picture, second: Picture) -> float:
    """Return the fraction of non-uniform cells whose lowest and highest colours are equal in `first` and `second`."""
    cells = np.stack([first, second]).reshape(2, len(first) // _CELL_SIZE, _CELL_SIZE, -1, _CELL_SIZE)
    lowest, highest = cells.min(axis=(2, 4)), cells.max(axis=(2, 4))
    is_equal = (lowest[0] == lowest[1]) & (highest[0] == highest[1])
    is_detailed = (lowest != highest).any(axis=0)
    return float(is_equal[is_detailed].mean() if is_detailed.any() else is_equal.mean())


def is_matching(outcome: Outcome, reference: Outcome) -> bool:
    """Return whether `outcome` did not fail, and one of its pictures is similar to the last of `reference`."""
    return not outcome.has_failed and any(
        measure_similarity(picture, reference.pictures[-1]) >= _MIN_SIMILARITY for picture in outcome.pictures
    )


@cache
def _capture_idle_pictures(library: Path) -> list[Picture]:
    return [run_atari800(library, None, has_basic).pictures[-1] for has_basic in (False, True)]


def _find_reference(library: Path, path: Path, prefers_basic: bool) -> Outcome | None:
    """Return the first run on atari800, with or without BASIC, that shows more than a machine without a program."""
    is_tape = path.suffix.lower() == ".cas"  # the error message of a failed CLOAD would count as a picture
    for has_basic in (prefers_basic,) if is_tape else (prefers_basic, not prefers_basic):
        outcome = run_atari800(library, path, has_basic)
        if outcome.has_failed or not np.ptp(outcome.pictures[-1]):
            continue
        idle_pictures = _capture_idle_pictures(library)
        if all(measure_similarity(outcome.pictures[-1], picture) < _MIN_SIMILARITY for picture in idle_pictures):
            return outcome
    return None


def compare_file(library: Path, path: Path) -> tuple[str, Outcome, Outcome | None]:
    """Return the verdict on the file at `path`, and its outcomes on retrokit and on the atari800 in `library`."""
    outcome = run_retrokit(path)
    reference = _find_reference(library, path, prefers_basic=bool(outcome.pictures) and needs_basic(open_program(path)))
    if not reference:
        return "no-reference", outcome, None
    if is_matching(outcome, reference):
        return "same", outcome, reference
    if _BASIC_OPTION in outcome.message and is_matching(retry := run_retrokit(path, "builtin"), reference):
        return "same-with-option", retry, reference
    return "fails" if outcome.has_failed else "differs", outcome, reference


def save_pictures(path: Path, outcome: Outcome, reference: Outcome) -> None:
    """Write the pictures of `outcome` above those of `reference` to `path`."""
    rows = [np.hstack(run.pictures) for run in (outcome, reference) if run.pictures]
    image = Image.fromarray(np.vstack(rows))
    image.putpalette(Atari().screen.palette.tobytes())
    image.save(path)


@click.command()
@click.argument("library", type=EXISTING_FILE)
@click.argument("paths", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
@click.option(
    "--pictures",
    "output_directory",
    type=click.Path(file_okay=False, path_type=Path),
    help="Save both machines' pictures of each mismatch here.",
)
@exit_on_error()
def main(library: Path, paths: tuple[Path, ...], output_directory: Path | None) -> None:
    """Compare the files in PATHS on retrokit and on the atari800 in LIBRARY."""
    verdict_counts: Counter[str] = Counter()
    for file in (file for path in paths for file in (sorted(path.iterdir()) if path.is_dir() else [path])):
        verdict, outcome, reference = compare_file(library, file)
        verdict_counts[verdict] += 1
        click.echo(f"{verdict:17}{file.name}  {outcome.message}".rstrip())
        if output_directory and reference and not verdict.startswith("same"):
            output_directory.mkdir(parents=True, exist_ok=True)
            save_pictures(output_directory / f"{file.name}.png", outcome, reference)
    click.echo(", ".join(f"{count} {verdict}" for verdict, count in verdict_counts.most_common()))
    raise SystemExit(bool(verdict_counts["fails"]))


if __name__ == "__main__":
    main()
