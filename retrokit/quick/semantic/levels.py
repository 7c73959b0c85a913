"""Reads level files, whose characters a LEGEND maps to bytes."""

import re
from pathlib import Path
from typing import NamedTuple

from retrokit.errors import Location
from retrokit.quick.parser.includes import resolve_source_file
from retrokit.source.diagnostics import DiagnosticCollector, SourceError
from retrokit.source.manager import SourceManager

# Bytes that are not valid UTF-8 are read as surrogate escapes. A level interprets them as Latin-1.
_ESCAPES = {0xDC00 + code: code for code in range(0x80, 0x100)}
_MAX_ERRORS_PER_CHARACTER = 5


class CountConstraint(NamedTuple):
    """The `allowed` numbers of occurrences of `characters` in one level."""

    characters: str
    allowed: list[range]


class Legend(NamedTuple):
    """The byte value of each character, and the COUNT constraints."""

    values: dict[str, int]
    counts: list[CountConstraint]


def decode_escapes(text: str) -> str:
    """Return `text` with its surrogate escapes replaced by Latin-1 characters."""
    return text.translate(_ESCAPES)


def find_level_files(name: str, location: Location, sources: SourceManager) -> list[Path]:
    """Return the files that match `name`, in which a run of # is a level number from 1 up.

    The search starts in the directory of `location` and continues in `sources`. Raises SourceError if a number is
    missing or occurs twice.
    """
    digits = re.search(r"#+(?!.*[#/\\])", name)
    if not digits:
        return [resolve_source_file(name, location, sources)]

    def format_name(number: int) -> str:
        return f"{name[: digits.start()]}{number:0{len(digits[0])}}{name[digits.end() :]}"

    directory = resolve_source_file(format_name(1), location, sources).parent
    prefix = re.split(r"[/\\]", name[: digits.start()])[-1]
    pattern = re.compile(rf"{re.escape(prefix)}([0-9]+){re.escape(name[digits.end() :])}", re.IGNORECASE)
    paths: dict[int, Path] = {}
    for path in sorted(directory.iterdir()):
        # Windows hides the .txt that Notepad appends.
        if path.suffix.lower() == ".txt" and pattern.fullmatch(path.stem):
            raise SourceError.from_location(location, f"{path.name} is named like a level; rename it to {path.stem}")
        if (match := pattern.fullmatch(path.name)) and (number := int(match[1])):
            if number in paths:
                raise SourceError.from_location(
                    location, f"{paths[number].name} and {path.name} are both level {number}"
                )
            paths[number] = path
    if missing_number := next((number for number in range(1, len(paths) + 1) if number not in paths), None):
        raise SourceError.from_location(
            location, f"there is a {paths[max(paths)].name}, but no {format_name(missing_number)}"
        )
    return [paths[number] for number in sorted(paths)]


def read_level(
    path: Path, legend: Legend, width: int, height: int, diagnostics: DiagnosticCollector, *, has_fixed_size: bool
) -> bytes:
    """Return the cells of the level at `path` in row order, mapped by `legend`.

    With `has_fixed_size`, the level is padded to `width` by `height`. Otherwise these are maximums, and the level's own
    width and height precede the cells.
    """
    rows = [decode_escapes(line).rstrip(" \t\x1a") for line in diagnostics.sources.read_lines(path)]
    while rows and not rows[-1]:
        rows.pop()
    start = Location(str(path), 1)
    if not rows:
        diagnostics.add_error(start, "this level is empty")
    if len(rows) > height:
        diagnostics.add_error(
            start._replace(line=height + 1), f"this level has {len(rows)} rows, but the maximum is {height}"
        )
    for line_number, row in enumerate(rows[:height], 1):
        if len(row) > width:
            diagnostics.add_error(
                Location(str(path), line_number, width + 1),
                f"this row has {len(row)} cells, but the maximum is {width}",
            )
    rows = [row[:width] for row in rows[:height]]
    if not has_fixed_size:
        width, height = max(map(len, rows), default=0), len(rows)
    locations: dict[str, list[Location]] = {}
    cells = bytearray() if has_fixed_size else bytearray((width, height))
    for line_number, row in enumerate([*rows, *[""] * (height - len(rows))], 1):
        for column, character in enumerate(row.ljust(width), 1):
            locations.setdefault(character, []).append(Location(str(path), line_number, column))
            cells.append(legend.values.get(character, 0))
    if rows:
        _check_characters(locations, legend, start, diagnostics)
    return bytes(cells)


def _check_characters(
    locations: dict[str, list[Location]], legend: Legend, start: Location, diagnostics: DiagnosticCollector
) -> None:
    for character, occurrences in locations.items():
        if character not in legend.values:
            name = {"\t": "a tab", " ": "a space, or the end of a short row,"}.get(character, repr(character))
            for location in occurrences[:_MAX_ERRORS_PER_CHARACTER]:
                diagnostics.add_error(
                    location, f"{name} is not in the legend, which has {' '.join(legend.values).strip()}"
                )
    for characters, allowed in legend.counts:
        occurrences = sorted(location for character in characters for location in locations.get(character, ()))
        if not any(len(occurrences) in counts for counts in allowed):
            max_count = max(counts[-1] for counts in allowed if counts) if any(allowed) else 0
            location = occurrences[min(max_count, len(occurrences) - 1)] if occurrences else start
            expected = " or ".join(
                f"{span.start}" if len(span) == 1 else f"{span.start} to {span.stop - 1}" for span in allowed
            )
            name = " or ".join(map(repr, characters))
            diagnostics.add_error(location, f"this level has {len(occurrences) or 'no'} {name}, and needs {expected}")
