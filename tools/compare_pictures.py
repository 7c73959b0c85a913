"""Compares retrokit's frames with atari800's, with the same OS ROM and input on both.

    python -m tools.compare_pictures libatari800.so programs/ --differences pictures/

Each program first runs without input, then receives Start, fire, joystick moves and keys. Each sampled frame is matched
against nearby atari800 frames, because the emulators load at different speeds. The verdict is that of the worst sample:

    same     every pixel is equal
    random   the difference is about as large as that between two atari800 runs with different RANDOM seeds
    differs  see the PNG, which shows retrokit's frame, atari800's, and the difference

"input" names the emulators whose frames the input changed. The exit status is 1 if a program differs or fails, or if
there are no programs.
"""

import sys
from collections import Counter
from collections.abc import Container
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from pathlib import Path
from typing import NamedTuple

import click
import numpy as np
from numpy.typing import NDArray
from PIL import Image

from retrokit import Atari
from retrokit.cli.exit_status import exit_on_error
from retrokit.errors import RetrokitError
from retrokit.harness.config import VideoStandard
from retrokit.harness.video.palette import compute_palette
from retrokit.machine.state import CYCLES_PER_LINE, VBLANK_LINE
from tools.atari800 import DRAWN_COLUMNS, Atari800
from tools.corpus import BUILTIN_OS_ROM, CorpusProgram, find_programs, hold_controls
from tools.options import EXISTING_FILE, EXISTING_PATH, os_option, tv_option

type Pixels = NDArray[np.uint8]
type CapturedFrames = dict[int, Pixels]  # by frame number since power-on
type InputScript = dict[int, tuple[str, ...]]  # the controls held from each frame number on

INPUT_SCRIPT: InputScript = {
    700: ("start",),
    715: (),
    760: ("fire",),
    775: (),
    800: ("right",),
    830: ("up", "left", "fire"),
    850: (" ",),
    860: (),
    870: ("a",),
    880: (),
    890: ("\n",),
    900: (),
}
SAMPLE_FRAMES = (200, 400, 600, 790, 845, 1000)
SEARCH_RADIUS_FRAMES = 99
VERDICTS = ("same", "random", "differs")


class Difference(NamedTuple):
    """A candidate match. Tuples order from best to worst."""

    pixel_count: int
    distance: int  # in frames; of two equal matches the nearer wins
    frame: int


class ComparisonResult(NamedTuple):
    """The result for one program."""

    verdict: str
    detail: str
    responds_to_input: bool = False


def capture_frames(machine: Atari | Atari800, script: InputScript, frame_numbers: Container[int]) -> CapturedFrames:
    """Run `machine` with the input `script`, and return the frames whose numbers are in `frame_numbers`."""
    frames: CapturedFrames = {}
    while machine.frame < SAMPLE_FRAMES[-1] + SEARCH_RADIUS_FRAMES:
        if machine.frame in script:
            if isinstance(machine, Atari):  # atari800 takes input at the top of the frame, after the VBI
                machine.run_to(machine.core.frame_end() - VBLANK_LINE * CYCLES_PER_LINE)
            hold_controls(machine, script[machine.frame])
        machine.run()
        if isinstance(machine, Atari) and machine.status == "ended" and frames:
            break  # atari800 continues into BASIC or reboots
        if machine.frame in frame_numbers:
            frames[machine.frame] = (machine.screen if isinstance(machine, Atari) else machine).pixels[:, DRAWN_COLUMNS]
    return frames


def find_best_match(image: Pixels, frames: CapturedFrames, sample_frame: int) -> Difference:
    """Return the best match for `image` among the `frames` near `sample_frame`."""
    candidate_frames = range(sample_frame - SEARCH_RADIUS_FRAMES, sample_frame + SEARCH_RADIUS_FRAMES + 1)
    return min(
        Difference(int(np.count_nonzero(image != frames[frame_number])), abs(frame_number - sample_frame), frame_number)
        for frame_number in candidate_frames
    )


def save_difference(actual: Pixels, expected: Pixels, tv: VideoStandard, path: Path) -> None:
    """Write `actual`, `expected` and their difference side by side to `path`, in the palette of `tv`."""
    marked = np.where(actual != expected, 0x0F, actual & 0x02).astype(np.uint8)
    Image.fromarray(compute_palette(tv)[np.hstack([actual, expected, marked])]).save(path)


def has_changed_frames(with_input: CapturedFrames, without_input: CapturedFrames) -> bool:
    """Return whether any frame of `without_input` is different in or missing from `with_input`."""
    return any(
        frame_number not in with_input or not np.array_equal(with_input[frame_number], image)
        for frame_number, image in without_input.items()
    )


def compare_program(program: CorpusProgram, library: Path, difference_directory: Path | None) -> ComparisonResult:
    """Compare `program` on retrokit and on `library`, and save its worst mismatch in `difference_directory`."""
    atari = program.boot_retrokit()
    retrokit_frames = capture_frames(atari, INPUT_SCRIPT, SAMPLE_FRAMES)
    atari800_frames = capture_frames(program.boot_atari800(library), INPUT_SCRIPT, range(sys.maxsize))
    reseeded_frames = capture_frames(program.boot_atari800(library, seed=54_321), INPUT_SCRIPT, SAMPLE_FRAMES)
    retrokit_responds = has_changed_frames(retrokit_frames, capture_frames(program.boot_retrokit(), {}, SAMPLE_FRAMES))
    atari800_responds = has_changed_frames(
        atari800_frames, capture_frames(program.boot_atari800(library), {}, SAMPLE_FRAMES)
    )

    worst_rank, detail = 0, ""
    for sample_frame, image in retrokit_frames.items():
        match = find_best_match(image, atari800_frames, sample_frame)
        noise_pixel_count = np.count_nonzero(reseeded_frames[sample_frame] != atari800_frames[sample_frame])
        rank = 0 if not match.pixel_count else 1 if match.pixel_count <= 2 * noise_pixel_count else 2
        if rank > worst_rank:
            worst_rank, detail = rank, f"frame {sample_frame} against {match.frame}: {match.pixel_count:,} pixels"
            if difference_directory:
                save_difference(
                    image, atari800_frames[match.frame], program.tv, difference_directory / f"{program.path.name}.png"
                )
    if atari.status != "running":
        detail += f" ({atari.status})"
    responders = ("neither", "retrokit", "ATARI800", "both")[retrokit_responds + 2 * atari800_responds]
    ignores_input = atari800_responds and not retrokit_responds
    return ComparisonResult(
        VERDICTS[2 if ignores_input else worst_rank], f"input: {responders:9}{detail}", retrokit_responds
    )


def compare_in_subprocess(program: CorpusProgram, library: Path, difference_directory: Path | None) -> ComparisonResult:
    """Call `compare_program` in a child process, because some programs crash atari800."""
    try:
        with ProcessPoolExecutor(1) as executor:
            return executor.submit(compare_program, program, library, difference_directory).result()
    except (BrokenProcessPool, RetrokitError) as failure:
        return ComparisonResult("fails", str(failure))


@click.command()
@click.argument("library", type=EXISTING_FILE)
@click.argument("programs", type=EXISTING_PATH, nargs=-1, required=True)
@click.option(
    "--differences",
    "difference_directory",
    type=click.Path(file_okay=False, path_type=Path),
    help="Output directory for the PNGs.",
)
@os_option
@tv_option
@exit_on_error()
def main(
    library: Path, programs: tuple[Path, ...], difference_directory: Path | None, os_rom: Path | None, tv: VideoStandard
) -> None:
    """Compare PROGRAMS, files or directories, with the atari800 in LIBRARY."""
    if difference_directory:
        difference_directory.mkdir(parents=True, exist_ok=True)
    results = []
    for path in find_programs(programs):
        results.append(
            result := compare_in_subprocess(
                CorpusProgram(path, os_rom or BUILTIN_OS_ROM, tv), library, difference_directory
            )
        )
        click.echo(f"{path.name:44}{result.verdict:9}{result.detail}".rstrip())
    verdict_counts = Counter(result.verdict for result in results)
    counts = ", ".join(f"{verdict}: {count}" for verdict, count in verdict_counts.most_common())
    click.echo(f"{len(results)} programs. {counts}. {sum(result.responds_to_input for result in results)} took input.")
    sys.exit(1 if verdict_counts["differs"] or verdict_counts["fails"] or not results else 0)


if __name__ == "__main__":
    main()
