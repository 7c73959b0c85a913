"""`retrokit disasm`: print the disassembly of a binary."""

import re
from pathlib import Path

import click

from retrokit.builder import build, is_source
from retrokit.disassembler import MAX_INPUT_SIZE, disassemble
from retrokit.errors import InputError
from retrokit.file_io import read_bytes
from retrokit.formats import labels
from retrokit.harness.bundled_games import find_game
from retrokit.program import CaseInsensitiveMap

_ADDRESS_PATTERN = re.compile(r"(?:\$|0[xX])?([0-9A-Fa-f]{1,4})")


def _parse_address(text: str) -> int:
    match = _ADDRESS_PATTERN.fullmatch(text)
    if not match:
        raise ValueError(f"{text!r} is not a hexadecimal address, such as 2000 or $A000")
    return int(match[1], 16)


@click.command("disasm")
@click.argument("file", type=click.Path(path_type=Path))
@click.option(
    "--entry", "entries", type=_parse_address, multiple=True, metavar="HEX", help="An additional code entry point."
)
@click.option("--origin", type=_parse_address, metavar="HEX", help="Treat FILE as raw bytes loaded at this address.")
def command(file: Path, entries: tuple[int, ...], origin: int | None) -> None:
    """Print source that builds to the same bytes as FILE: an executable, a disk, a cartridge or a bundled game."""
    if is_source(file):
        raise InputError(f"{file}: this is a source; to see its code, build it with --listing")
    if not file.exists() and (game := find_game(str(file))):
        data, symbols = game.binary_path.read_bytes(), build(game.source_path).symbols
    else:
        data, label_file = read_bytes(file, MAX_INPUT_SIZE), labels.find_label_file(file)
        symbols = labels.read_labels(label_file) if label_file else CaseInsensitiveMap()
    click.echo(disassemble(data, str(file), labels=symbols, entry_points=entries, origin=origin), nl=False)
