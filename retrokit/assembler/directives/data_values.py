"""Parses the value lists of data directives: numbers, strings, typed groups and generated tables."""

import math
import re
from collections.abc import Callable
from random import Random
from typing import NamedTuple

from retrokit.assembler import limits
from retrokit.assembler.context import AssemblyContext, Fragment
from retrokit.assembler.encoding.encoder import report_out_of_range
from retrokit.assembler.statement import create_dynamic_fragment, create_literal, join_fragments
from retrokit.assembler.syntax import charsets, expressions
from retrokit.assembler.syntax.expressions import Value
from retrokit.assembler.syntax.lexer import STRING, find_closing_bracket, split_fields
from retrokit.source.diagnostics import SourceError


class NumberFormat(NamedTuple):
    """The encoding of a number as bytes."""

    width: int
    shift: int | None = None  # if set, the result is the single byte at this bit offset
    is_big_endian: bool = False


_FORMATS = {
    "b": NumberFormat(1),
    "a": NumberFormat(2),
    "v": NumberFormat(2),
    "t": NumberFormat(3),
    "e": NumberFormat(3),
    "f": NumberFormat(4),
    "r": NumberFormat(4, is_big_endian=True),
    "l": NumberFormat(1, 0),
    "h": NumberFormat(1, 8),
    "m": NumberFormat(1, 16),
    "g": NumberFormat(1, 24),
}
_GROUP = re.compile(r"([abvteflhmgr]|sin|cos|rnd)\s*\(", re.I)
_TEXT = re.compile(rf"(?:([cd])\s*)?({STRING})\s*([*^]?)\s*([-+].*?)?\s*([*^]?)", re.I | re.S)

type _DataItem = bytes | Fragment


def encode_integer(context: AssemblyContext, value: int, width: int, text: str = "") -> bytes:
    """Return `value` as `width` little-endian bytes. An overflow is reported in `context`, at `text`."""
    limit = 1 << 8 * width
    if not -limit < value < limit:
        report_out_of_range(context, value, width, text)
    return (value % limit).to_bytes(width, "little")


def _encode_formatted(context: AssemblyContext, value: int, number_format: NumberFormat, text: str) -> bytes:
    if number_format.shift is not None:
        return bytes((value >> number_format.shift & 0xFF,))
    data = encode_integer(context, value, number_format.width, text)
    return data[::-1] if number_format.is_big_endian else data


def parse_values(text: str, width: int = 1, widens_text: bool = False) -> Fragment:
    """Return the fragment for the comma-separated values in `text`, each `width` bytes by default.

    If `widens_text`, each character of a string also occupies `width` bytes.
    """
    return merge_items(_parse_items(text, NumberFormat(width), widens_text))


def merge_items(items: list[_DataItem]) -> Fragment:
    """Return one fragment for `items`, in which consecutive constant items are merged."""
    fragments = []
    constant = b""
    for item in items:
        if isinstance(item, bytes):
            constant += item
            continue
        fragments += [create_literal(constant), item] if constant else [item]
        constant = b""
    return (
        join_fragments(*fragments, create_literal(constant))
        if constant or not fragments
        else join_fragments(*fragments)
    )


def _parse_items(text: str, number_format: NumberFormat, widens_text: bool = False, depth: int = 0) -> list[_DataItem]:
    if depth > limits.MAX_BRACKET_DEPTH:
        raise SourceError(f"brackets nest deeper than the limit of {limits.MAX_BRACKET_DEPTH}")
    items: list[_DataItem] = []
    for field in split_fields(text, ","):
        if (
            field[-1:] == ")"
            and (group := _GROUP.match(field))
            and find_closing_bracket(field, group.end() - 1) == len(field) - 1
        ):
            kind, inner = group[1].lower(), field[group.end() : -1]
            if kind in _FORMATS:
                items += _parse_items(inner, _FORMATS[kind], depth=depth + 1)
            else:
                items.append(_parse_generated_table(kind, inner, number_format))
        elif ("'" in field or '"' in field) and (string := _TEXT.fullmatch(field)):
            items.append(_parse_text(string, number_format.width if widens_text else 1))
        else:
            items.append(encode_number(expressions.parse_value(field), number_format, field))
    return items


def encode_number(value: Value, number_format: NumberFormat, text: str) -> _DataItem:
    """Return `value` in `number_format`: bytes if it is constant, or else a fragment. Errors point at `text`."""
    width = number_format.width
    if isinstance(value, int) and 0 <= value < 1 << 8 * width and not number_format.shift:
        return value.to_bytes(width, "big" if number_format.is_big_endian else "little")
    evaluate = expressions.to_expression(value)

    def encode_bytes(context: AssemblyContext) -> bytes:
        data = _encode_formatted(context, evaluate(context), number_format, text)
        context.counter.pc += width
        return data

    return Fragment(encode_bytes, (width,))


def _parse_text(match: re.Match[str], width: int) -> _DataItem:
    kind, string, mark_before_offset, offset, mark_after_offset = match.groups("")
    codes = charsets.get_string_bytes(string)
    if kind.lower() == "d" or (not kind and string[0] == '"'):
        codes = charsets.convert_to_screen_codes(codes)
    marks: dict[str, Callable[[bytes], bytes]] = {
        "*": charsets.invert_characters,
        "^": charsets.invert_last_character,
        "": bytes,
    }

    def postprocess_text(shifted_codes: bytes) -> bytes:
        data = marks[mark_after_offset](shifted_codes)
        return data if width == 1 else b"".join(code.to_bytes(width, "little") for code in data)

    return encode_offset_text(marks[mark_before_offset](codes), offset, postprocess_text)


def encode_offset_text(codes: bytes, offset: str | None, postprocess: Callable[[bytes], bytes] = bytes) -> _DataItem:
    """Return `codes` with the expression `offset` added to each byte, and then passed through `postprocess`."""
    offset_value = expressions.parse_value(offset) if offset else 0
    if isinstance(offset_value, int):
        return postprocess(charsets.add_offset(codes, offset_value))
    size = len(postprocess(codes))

    def encode_bytes(context: AssemblyContext) -> bytes:
        data = postprocess(charsets.add_offset(codes, offset_value(context)))
        context.counter.pc += size
        return data

    return Fragment(encode_bytes, (size,))


def _parse_generated_table(kind: str, text: str, number_format: NumberFormat) -> Fragment:
    """Parse `sin(center, amplitude, period[, first, last])`, the same for `cos`, or `rnd(minimum, maximum, count)`."""
    arguments = [expressions.parse_expression(field) for field in split_fields(text, ",")]
    if len(arguments) not in ((3,) if kind == "rnd" else (3, 5)):
        raise SourceError(f"{kind} takes 3 values{'' if kind == 'rnd' else ', or 5'}", kind)

    def encode_bytes(context: AssemblyContext) -> bytes:
        base, span, count, *bounds = (argument(context) for argument in arguments)
        first, last = bounds or (0, count - 1)
        if count <= 0 or last - first > 0xFFFF or (kind == "rnd" and span < base):
            raise SourceError(f"{kind} needs a positive count, at most 65,536 entries and a valid range", kind)
        indices = range(first, last + 1)
        context.expansion.consume_budget(len(indices))
        if not context.is_final_pass:
            values = [0] * len(indices)
        elif kind == "rnd":
            generator = Random(context.counter.pc)  # a fixed seed keeps builds reproducible
            values = [generator.randint(base, span) for _ in indices]
        else:
            wave = math.sin if kind == "sin" else math.cos
            values = [base + round(span * wave(index * 2 * math.pi / count)) for index in indices]
        context.counter.pc += len(values) * number_format.width
        return b"".join([_encode_formatted(context, value, number_format, kind) for value in values])

    return create_dynamic_fragment(encode_bytes)
