"""Reads the file format of the original editor: a header, the text, and a marker at each end."""

import re
from typing import NamedTuple

# The bytes $FE and $FF, undecoded or converted as Latin-1.
_START_MARKERS = ("\udcfe", "\xfe")
_END_MARKERS = ("\udcff", "\xff")
_HEADER_LINE = re.compile(
    r"(?P<signature>Quick-Source(?:text|code)|(?:Length|Free) *: *\$\w+)|[A-Z]\d?:\S*|-*|\*.*", re.IGNORECASE
)


class EditorFile(NamedTuple):
    lines: list[str]  # the lines of the header are empty, so that line numbers stay
    has_header: bool


def strip_editor_header(lines: list[str]) -> EditorFile:
    """Return `lines` without the header and markers that the editor saves and prints."""
    header_length, has_header = 0, False
    for line in lines:
        match = _HEADER_LINE.fullmatch(line.strip())
        if not match and line not in _START_MARKERS:
            break
        has_header |= bool(match and match["signature"])
        header_length += 1
    text = lines[header_length:]
    end = next((index for index, line in enumerate(text) if has_header and line.startswith(_END_MARKERS)), len(text))
    return EditorFile([""] * header_length + text[:end], has_header)
