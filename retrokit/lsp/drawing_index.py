"""Resolves the names in the `@` lines of drawings, which give the screen codes of a font's characters."""

import re
from collections.abc import Iterator

from retrokit.errors import Location
from retrokit.lsp.symbol_index import Occurrence, SymbolIndex

_SCREEN_CODE_LINE = re.compile(r"\s*@(.*?)(?:\s\*.*)?")
_TOKEN = re.compile(r"""'.'|".*?"|[$%\d]\w*|(?P<name>[A-Za-z_]\w*)""")


def iterate_drawing_occurrences(path: str, lines: list[str], index: SymbolIndex) -> Iterator[Occurrence]:
    """Yield the occurrences of the global names of `index` in `lines`, the content of the drawing `path`."""
    names = [
        (token["name"].upper(), Location(path, line_number, token.start() + 1))
        for line_number, line in enumerate(lines, 1)
        if (match := _SCREEN_CODE_LINE.fullmatch(line))
        for token in _TOKEN.finditer(line, *match.span(1))
        if token["name"]
    ]
    if names:
        definitions = {item.name: item for item in reversed(list(index.iterate_global_definitions()))}
        yield from (Occurrence(location, definitions[name]) for name, location in names if name in definitions)
