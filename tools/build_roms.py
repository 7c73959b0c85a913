"""Build everything in roms/ from asm/: the OS, BASIC and its launcher, and each game.

Run as `python -m tools.build_roms [NAME...]`, where a name such as `os` or `worm` selects a file to build.
"""

from collections.abc import Callable, Iterable
from functools import partial
from itertools import batched
from pathlib import Path

import click

from retrokit.builder import build
from retrokit.errors import InputError, RetrokitError
from retrokit.file_io import read_lines, write_atomically
from retrokit.harness.bundled_games import find_game_sources
from retrokit.program import Segment

ROOT = Path(__file__).resolve().parent.parent
ROM_DIRECTORY = ROOT / "roms"
OS_SOURCE_DIRECTORY = ROOT / "asm" / "os"
BASIC_SOURCE_DIRECTORY = ROOT / "asm" / "basic"
GAME_DIRECTORY = ROOT / "asm" / "games"

OS_RANGE = range(0xC000, 0x10000)
BASIC_RANGE = range(0xA000, 0xC000)
UNUSED_BYTE = 0xFF
GLYPH_ROW_COUNT = 8
PIXEL_BITS = str.maketrans(".#", "01")


def get_rom_builders() -> dict[str, Callable[[], bytes]]:
    """Return, for each file name in roms/, the function that builds its contents."""

    return {
        "os.rom": build_os_rom,
        "basic.rom": build_basic_rom,
        "basic_autorun.xex": partial(build_executable, BASIC_SOURCE_DIRECTORY / "autorun.asm"),
        **{
            f"{name}.xex": partial(build_executable, source)
            for name, source in find_game_sources(GAME_DIRECTORY).items()
        },
    }


def build_os_rom() -> bytes:
    """Return the OS ROM image, with both character sets."""
    program = build(OS_SOURCE_DIRECTORY / "os.asm")
    standard = read_glyphs(OS_SOURCE_DIRECTORY / "font.txt")
    international = standard | read_glyphs(OS_SOURCE_DIRECTORY / "font_international.txt")
    fonts = [
        Segment(program.symbols[name] + code * GLYPH_ROW_COUNT, rows)
        for name, glyphs in (("DCSORG", standard), ("ICSORG", international))
        for code, rows in glyphs.items()
    ]
    return build_rom_image([*program.segments, *fonts], OS_RANGE)


def build_basic_rom() -> bytes:
    """Return the BASIC ROM image."""
    return build_rom_image(build(BASIC_SOURCE_DIRECTORY / "basic.asm").segments, BASIC_RANGE)


def build_executable(source: Path) -> bytes:
    """Return the XEX built from `source`."""
    return build(source).xex


def read_glyphs(path: Path) -> dict[int, bytes]:
    """Return the glyphs of the font file `path` by screen code. It draws them side by side, each under its code."""
    lines = [line.split() for line in read_lines(path) if line.strip() and not line.startswith(";")]
    return {
        int(code, 16): bytes(int(row.translate(PIXEL_BITS), 2) for row in rows)
        for block in batched(lines, 1 + GLYPH_ROW_COUNT, strict=True)
        for code, *rows in zip(*block, strict=True)
    }


def build_rom_image(segments: Iterable[Segment], addresses: range) -> bytes:
    """Return a ROM image of `segments`. Raise InputError if they overlap or exceed `addresses`."""
    image = bytearray([UNUSED_BYTE]) * len(addresses)
    first_free_address = addresses.start
    for start, data in sorted(segments):
        if start < first_free_address:
            raise InputError(f"what comes before ${start:04X} runs on to ${first_free_address - 1:04X}")
        first_free_address = start + len(data)
        if first_free_address > addresses.stop:
            raise InputError(f"the part at ${start:04X} ends outside the ROM")
        image[start - addresses.start : first_free_address - addresses.start] = data
    return bytes(image)


@click.command(help=__doc__)
@click.argument("names", nargs=-1)
def main(names: tuple[str, ...]) -> None:
    targets = {Path(file).stem: (ROM_DIRECTORY / file, builder) for file, builder in get_rom_builders().items()}
    for name in names or targets:
        if name not in targets:
            raise click.BadParameter(f"{name} is not one of {', '.join(targets)}")
        path, builder = targets[name]
        try:
            contents = builder()
        except RetrokitError as error:
            raise click.ClickException(f"{path.name}: {error}") from None
        if not path.exists() or path.read_bytes() != contents:
            write_atomically(path, contents)
            click.echo(f"wrote {path.relative_to(ROOT)}")


if __name__ == "__main__":
    main()
