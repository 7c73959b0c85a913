"""Describes the name or number at a position, and the code that its line generates, in Markdown."""

import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import accumulate, groupby
from pathlib import Path

from retrokit.disassembler.cycles import count_cycles
from retrokit.disassembler.formatter import format_instruction, format_number
from retrokit.errors import Location, sanitize_text
from retrokit.isa import OPCODES, Opcode
from retrokit.lsp.analysis import Analysis, is_quick_file
from retrokit.lsp.symbol_index import Definition
from retrokit.program import SourceSpan
from retrokit.source.literals import parse_integer_literal
from retrokit.system_symbols import load_system_symbols

_MAX_ROW_COUNT = 12
_DATA_BYTES_PER_ROW = 8
_HARDWARE_ADDRESSES = range(0xD000, 0xD800)
_FIRST_UNAMBIGUOUS_ADDRESS = 0x200  # a smaller number is more often a count than an OS variable
_NUMBER = re.compile(r"\$?\w+")
_MARKDOWN_SYNTAX = re.compile(r"[\\`*_\[\]<>&#|~]")
# In QUICK, an asterisk inside parentheses is an operator.
_QUICK_COMMENT = re.compile(r"""(?:"[^"]*"|'.'|\((?:[^()]|\([^()]*\))*+\)|[^*;])*+[*;]+(.*)""")
_ASSEMBLY_COMMENT = re.compile(r"""(?:'[^']*'|"[^"]*"|[^;/]|/(?!/))*+[;/]+(.*)""")


def format_hover(analysis: Analysis, location: Location) -> str:
    """Return the description of `location` in `analysis`, or "" if there is nothing to describe."""
    occurrences = analysis.find_occurrences(location)
    sections = [format_definition(analysis, occurrence.definition) for occurrence in occurrences[:1]]
    sections = sections or [_format_number(analysis.get_line(location), location.column)]
    sections.append(_format_spans(analysis.list_spans(location)))
    return "\n\n---\n\n".join(filter(None, sections))


def format_definition(analysis: Analysis, definition: Definition) -> str:
    """Return the type, address, size, meaning and comment of `definition` in `analysis`."""
    heading = f"`{definition.qualified_name}`: {_escape_markdown(definition.type_description)}"
    meanings: list[str] = []
    if (value := definition.value) is not None:
        relation = "=" if definition.kind in ("constant", "field") else "at"
        heading += f" {relation} `${value:04X}` ({value})" if value >= 0 else f" {relation} {value}"
        system_symbol = load_system_symbols().get(definition.name)
        if system_symbol and system_symbol.address == value:
            meanings = [_escape_markdown(system_symbol.description)]
        elif value in _HARDWARE_ADDRESSES or (definition.kind == "variable" and value >= _FIRST_UNAMBIGUOUS_ADDRESS):
            meanings = _list_system_meanings(value)
    elif analysis.program and definition.kind in ("variable", "array", "routine"):
        heading += ", without a fixed address"
    if definition.size:
        heading += f", {_format_count(definition.size, 'byte')}"
    comment = _escape_markdown(_find_comment(analysis, definition.location))
    return "\n\n".join(dict.fromkeys(filter(None, [heading, *meanings, comment])))


def _format_number(line: str, column: int) -> str:
    """Return the meaning of the address literal at `column` of `line`, or ""."""
    for match in _NUMBER.finditer(line):
        if match.start() < column <= match.end() + 1:
            with suppress(ValueError, OverflowError):
                if (value := parse_integer_literal(match[0])) >= _FIRST_UNAMBIGUOUS_ADDRESS:
                    return "\n\n".join(_list_system_meanings(value))
    return ""


def _list_system_meanings(address: int) -> list[str]:
    """A hardware address can be one register for reads and another for writes."""
    return [
        f"`{name}` (`${address:04X}`): {_escape_markdown(symbol.description)}"
        for name, symbol in load_system_symbols().items()
        if symbol.address == address
    ]


def _find_comment(analysis: Analysis, location: Location) -> str:
    """Return the comment that ends the line at `location`, or else the comment lines that precede it."""
    is_quick = is_quick_file(Path(location.path)) and not analysis.is_assembly(location)
    pattern, markers = (_QUICK_COMMENT, "*;") if is_quick else (_ASSEMBLY_COMMENT, ";*/")
    if match := pattern.match(analysis.get_line(location)):
        return match[1].strip()
    comments: list[str] = []
    for line_number in range(location.line - 1, 0, -1):
        line = analysis.get_line(location._replace(line=line_number)).strip()
        if not line or line[0] not in markers or len(comments) == _MAX_ROW_COUNT:
            break
        comments.insert(0, line.strip(markers + "-= \t"))
    return " ".join(filter(None, comments))


def _format_spans(spans: list[SourceSpan]) -> str:
    """Return the size, cycle count and listing of `spans`, or "" if there are none."""
    if not spans:
        return ""
    rows: list[str] = []
    min_total = max_total = 0
    for span in _merge_data_spans(spans):
        for address, code in _split_span(span):
            row = f"{address:04X}  {code.hex(' ').upper():8}"
            if span.is_code:
                min_cycles, max_cycles = count_cycles(address, code)
                min_total, max_total = min_total + min_cycles, max_total + max_cycles
                instruction = format_instruction(address, code, _format_program_address)
                row += f"  {instruction:16}  ; {_format_range(min_cycles, max_cycles)}"
            rows.append(row.rstrip())
    summary = _format_count(sum(span.size for span in spans), "byte")
    if max_total:
        summary += f", {_format_range(min_total, max_total)} cycles"
    if len(rows) > _MAX_ROW_COUNT:
        rows[_MAX_ROW_COUNT - 1 :] = ["..."]
    return f"This line: {summary}\n\n```\n" + "\n".join(rows) + "\n```"


def _format_program_address(opcode: Opcode, address: int) -> str | None:
    """The upper half of page zero holds the program's variables, so the floating-point names would mislead."""
    return format_number(opcode, address) if address in range(0x80, 0x100) else None


def _merge_data_spans(spans: list[SourceSpan]) -> Iterator[SourceSpan]:
    """Yield `spans`, with one span for each contiguous run of data, such as that of a repeat."""
    for (is_code, _), group in groupby(
        zip(spans, accumulate((span.size for span in spans), initial=0), strict=False),
        lambda item: (item[0].is_code, item[0].address - item[1]),
    ):
        run = [span for span, _ in group]
        yield from run if is_code else [run[0]._replace(data=b"".join(span.data for span in run))]


def _split_span(span: SourceSpan) -> Iterator[tuple[int, bytes]]:
    """Yield the address and bytes of each instruction of `span`, or of each row of its data."""
    offset = 0
    while offset < len(span.data):
        size = OPCODES[span.data[offset]].mode.size if span.is_code else _DATA_BYTES_PER_ROW
        yield span.address + offset, span.data[offset : offset + size]
        offset += size


def _format_range(minimum: int, maximum: int) -> str:
    return str(minimum) if minimum == maximum else f"{minimum}-{maximum}"


def _format_count(count: int, unit: str) -> str:
    return f"{count:,} {unit}" + "s" * (count != 1)


def _escape_markdown(text: str) -> str:
    return _MARKDOWN_SYNTAX.sub(r"\\\g<0>", sanitize_text(text))
