"""Reads character sets from raw font files and from the projects of Atari FontMaker."""

import json
from pathlib import Path

from retrokit.errors import InputError
from retrokit.formats import xex

FONT_SIZE = 1024
FONT_SUFFIXES = (".fnt", ".fn2", ".atrview")
_CHARACTER_SIZE = 8
_XEX_HEADER_SIZE = 6


def parse_fonts(data: bytes, path: Path) -> list[bytes]:
    """Return the fonts in `data`, the content of the file at `path`. The last one may have fewer than 128 characters.

    Raises InputError if it holds none.
    """
    if path.suffix.lower() == ".atrview":
        try:
            data = bytes.fromhex(json.loads(data)["Data"])
        except (ValueError, LookupError, TypeError, RecursionError) as error:
            raise InputError(f"{path.name} is not a FontMaker project: it has no hexadecimal Data field") from error
    elif len(data) % _CHARACTER_SIZE == _XEX_HEADER_SIZE and data.startswith(xex.MAGIC):
        data = data[_XEX_HEADER_SIZE:]
    if not data or len(data) % _CHARACTER_SIZE:
        raise InputError(
            f"{path.name} has {len(data):,} bytes, but a font has {_CHARACTER_SIZE} for each character; "
            'FILE("name",offset,length) reads a part of a file'
        )
    return [data[start : start + FONT_SIZE] for start in range(0, len(data), FONT_SIZE)]
