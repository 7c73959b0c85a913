"""Listings in MADS's layout: every source line with its address and bytes, followed by the label table.

Altirra interprets a non-consecutive line number as the end of an include, and may then choose the wrong file. Each file
is therefore listed completely before the next, and only a line's first byte range carries its line number.
"""

from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from retrokit.errors import Location
from retrokit.file_io import read_source_lines
from retrokit.formats import labels
from retrokit.program import Program, SourceSpan

_MAX_SHOWN_BYTE_COUNT = 5
_TEXT_COLUMN = 32  # a multiple of the tab width


def serialize_listing(program: Program) -> bytes:
    """Return the listing of `program`. Raises `InputError` if one of its sources can no longer be read."""
    spans_by_line: dict[tuple[Path, int], list[SourceSpan]] = defaultdict(list)
    to_path = cache(Path)
    for span in program.spans:
        outermost = span.callers[0] if span.callers else span.location
        spans_by_line[to_path(outermost.path), outermost.line].append(span)
    formatter = _ListingFormatter()
    rows = [labels.MADS_SIGNATURE]
    sources = [path for path in program.files if path not in program.binary_files]
    for path in dict.fromkeys([*sources, *(path for path, _ in spans_by_line)]):
        rows.append(f"Source: {path}")
        for line_number, text in enumerate(formatter.read_lines(path), 1):
            rows += formatter.format_rows(
                Location(str(path), line_number), text, spans_by_line.get((path, line_number), [])
            )
    rows += labels.format_mads_table(program.symbols)
    return "".join(f"{row}\n" for row in rows).encode("utf-8", "surrogateescape")


class _ListingFormatter:
    def __init__(self) -> None:
        self.read_lines = cache(read_source_lines)

    def format_rows(self, location: Location, text: str, spans: list[SourceSpan]) -> Iterator[str]:
        """Yield the rows for the source line `text` at `location`, which generated `spans`."""
        line_number = f"{location.line:6}"
        if not spans:
            # Without the dash, Altirra could parse a line such as "dec ab" as an address and a byte.
            yield _format_row(line_number if text.lstrip()[:1] in ";" else f"{line_number} -", text)
            return
        first_range, *other_ranges = _format_byte_ranges(spans)
        yield _format_row(f"{line_number} {first_range}", text)
        yield from (f"     + {byte_range}" for byte_range in other_ranges)
        if expansion := [span for span in spans if span.callers]:
            yield f"Macro: [Source: {expansion[0].location.path}]"
            for span in expansion:
                line = self.read_lines(Path(span.location.path))[span.location.line - 1]
                yield _format_row(f"{span.location.line:6} {_format_byte_range(span.address, span.data)}", line)
            yield f"Source: {location.path}"


def _format_byte_ranges(spans: list[SourceSpan]) -> list[str]:
    """Merge `spans` that are contiguous in memory, and format each resulting range."""
    byte_ranges: list[tuple[int, bytearray]] = []
    for span in spans:
        if not byte_ranges or byte_ranges[-1][0] + len(byte_ranges[-1][1]) != span.address:
            byte_ranges.append((span.address, bytearray()))
        byte_ranges[-1][1].extend(span.data)
    return [_format_byte_range(address, data) for address, data in byte_ranges]


def _format_byte_range(address: int, data: bytes | bytearray) -> str:
    continuation = " +" if len(data) > _MAX_SHOWN_BYTE_COUNT else ""
    return f"{address:04X} {data[:_MAX_SHOWN_BYTE_COUNT].hex(' ').upper()}{continuation}"


def _format_row(prefix: str, text: str) -> str:
    return f"{prefix:{_TEXT_COLUMN - 1}} {text}" if text else prefix
