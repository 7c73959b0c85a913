"""Parses the rows of a MADS, xasm or ATasm listing, and finds their bytes in the binary."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise

from retrokit.debug_info.importers.context import MismatchError
from retrokit.errors import Location
from retrokit.formats import xex

_TEXT_COLUMN = 32
_PREFIX = re.compile(
    r" *(?P<number>\d+) +(?P<equals>= *-?)?(?:(?:[0-9A-F]{2,4},)?(?P<address>[0-9A-F]{4,16}) )?(?:FFFF> )?"
    r"(?:(?:[0-9A-F]{2},)?(?P<first>[0-9A-F]{4})-(?P<last>[0-9A-F]{4})> )?(?P<bytes>(?:[0-9A-F]{2} )*)(?P<more>\+)? *"
)
_NUMBERED = re.compile(r" +(\d+) ")
_ATASM_ROW = re.compile(r"(\d+) ([0-9A-F]{4})  ((?:[0-9A-F]{2} ){1,4}) *(.*)")
_HEADING = re.compile(r"(Source|Macro): (.*)")


@dataclass(slots=True)
class Row:
    """One numbered row. `address` is the value of an equate if `is_equate`."""

    line_number: int
    text: str
    address: int | None = None
    data: bytes = b""
    is_equate: bool = False
    is_truncated: bool = False  # `data` is only the start of the row's bytes
    header: bytes = b""  # of the executable's segment that starts at this row
    location: Location | None = None
    is_in_macro: bool = False


@dataclass(slots=True)
class Heading:
    """A row that announces a source file or, if `is_macro`, a macro expansion."""

    name: str
    is_macro: bool


def parse_rows(lines: Iterable[str], is_atasm: bool) -> Iterator[Row | Heading]:
    """Yield the rows of the listing `lines`, which have ATasm's layout if `is_atasm`."""
    for line in lines:
        if line.startswith(("Source: ", "Macro: ")) and (heading := _HEADING.match(line)):
            yield Heading(heading[2].strip(), heading[1] == "Macro")
        elif is_atasm:
            if match := _ATASM_ROW.match(line):
                yield Row(int(match[1]), match[4], int(match[2], 16), bytes.fromhex(match[3]))
        elif row := _parse_row(line.expandtabs()):
            yield row


def _parse_row(line: str) -> Row | None:
    match = _PREFIX.fullmatch(line[:_TEXT_COLUMN] + " ")
    if match is None:  # MADS garbles the addresses of a macro call that is joined to an instruction
        numbered = _NUMBERED.match(line)
        return Row(int(numbered[1]), line[_TEXT_COLUMN:]) if numbered else None
    number, equals, address, first, last, data, more = match.groups()
    row = Row(int(number), line[_TEXT_COLUMN:], None, bytes.fromhex(data), bool(equals), bool(more))
    if first or address:
        row.address = int(first or address, 16)
    if first and int(first, 16) <= int(last, 16):
        row.header = xex.pack_segment_header(int(first, 16), int(last, 16) + 1 - int(first, 16))
    return row


def complete_bytes(rows: list[Row], binary: bytes) -> None:
    """Find `rows` in `binary`, in order, and give the truncated ones all their bytes.

    Addresses cannot locate a row, because code may be loaded elsewhere than it runs, or into a cartridge bank. Raises
    `MismatchError` if a row is not in `binary`.
    """
    cursor = 0
    previous_row, previous_offset, size_limit = None, 0, 0
    for row in rows:
        if row.address is None or (row.is_equate and not row.data):
            continue
        if previous_row and previous_row.address is not None and not size_limit:
            size_limit = max(row.address - previous_row.address, 0)
        expected = row.header + row.data
        if not expected:
            continue
        offset = previous_offset + size_limit
        if not (previous_row and offset >= cursor and not row.header and binary.startswith(expected, offset)):
            offset = binary.find(expected, cursor)
        if offset < 0:
            raise MismatchError(f"the binary has other bytes at ${row.address:04X}")
        if previous_row and previous_row.is_truncated:
            previous_row.data = binary[previous_offset:offset][
                : max(size_limit, len(previous_row.data)) if size_limit else None
            ]
        previous_row, previous_offset, size_limit = row, offset + len(row.header), 0
        cursor = offset + len(expected)
    if previous_row and previous_row.is_truncated:
        previous_row.data = binary[previous_offset:][: size_limit or None]
    _restore_run_addresses(rows)


def _restore_run_addresses(rows: list[Row]) -> None:
    """MADS shows only the load address on the first row of a segment. The next row shows where that code runs."""
    for row, next_row in pairwise(row for row in rows if row.address is not None and not row.is_equate):
        if row.header and row.data and next_row.address and not next_row.header and next_row.data:
            row.address = max(next_row.address - len(row.data), 0)
