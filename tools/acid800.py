"""Runs Avery Lee's Acid800 hardware tests and prints each result. The exit status is 1 if any fails or none passes.

    python -m tools.acid800 acid800.atr

The arguments are the suite's disk image, or any number of its stand-alone tests.
"""

import re
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import click

from retrokit import Atari
from retrokit.cli.exit_status import exit_on_error
from retrokit.harness.config import VideoStandard
from tools.options import EXISTING_FILE, memory_option, os_option, tv_option

EDITOR_PUT_VECTOR = 0xE406
END_OF_LINE = 0x9B
ERASE_CHARACTERS = (0x7D, 0x9C)  # ATASCII clear screen and delete line
OUTPUT_TIMEOUT_FRAMES = 3000  # three times the longest interval without output
RESULT_PATTERN = re.compile(r"\.\.\.(Pass|FAIL|Skipped)")


def read_editor_lines(atari: Atari) -> Iterator[str]:
    """Yield each line that `atari` writes to the screen editor. The screen scrolls too fast to be read back."""
    put_byte_address = atari.memory.word(EDITOR_PUT_VECTOR) + 1
    line = ""
    while not line.startswith("Press a key"):
        try:
            atari.run_until(put_byte_address, max_frames=OUTPUT_TIMEOUT_FRAMES)
        except TimeoutError as error:
            if line:
                yield f"{line}FAIL. Timed out: {error}"
            return
        if atari.cpu.a == END_OF_LINE:
            yield line
            line = ""
        elif atari.cpu.a in ERASE_CHARACTERS:
            line = ""
        elif chr(atari.cpu.a).isascii():
            line += chr(atari.cpu.a)


@click.command()
@click.argument("programs", type=EXISTING_FILE, nargs=-1, required=True)
@os_option
@tv_option
@memory_option
@exit_on_error()
def main(programs: tuple[Path, ...], os_rom: Path | None, tv: VideoStandard, memory: int) -> None:
    """Run the Acid800 tests in PROGRAMS."""
    result_counts: Counter[str] = Counter()
    for program in programs:
        for line in read_editor_lines(Atari(program, os=os_rom, tv=tv, memory=memory)):
            click.echo(line)
            result_counts.update(RESULT_PATTERN.findall(line))
    click.echo(f"{result_counts['Pass']} passed, {result_counts['FAIL']} failed, {result_counts['Skipped']} skipped")
    sys.exit(1 if result_counts["FAIL"] or not result_counts["Pass"] else 0)


if __name__ == "__main__":
    main()
