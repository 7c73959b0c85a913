"""Data directives: `dta`, `.byte` to `.dword`, and the MAE assembler's `.by`, `.sb`, `.wo`, `.he`, `.bi` and others."""

import re
from collections.abc import Callable
from functools import partial

from retrokit.assembler.context import AssemblyContext, Fragment, Statement
from retrokit.assembler.directives import structures
from retrokit.assembler.directives.data_values import (
    NumberFormat,
    encode_number,
    encode_offset_text,
    merge_items,
    parse_values,
)
from retrokit.assembler.statement import Directive, create_action, create_data_statement, create_literal
from retrokit.assembler.syntax import charsets, expressions, floats
from retrokit.assembler.syntax.lexer import NAME, STRING, split_words
from retrokit.source.diagnostics import SourceError

_TYPED_DATA = re.compile(rf"({NAME})\s*(\[[^,]*\]\s*(?:\(.*)?)?", re.S)
_MAE_TEXT = re.compile(rf"({STRING})(\*?)([-+].+)?")
_INVERTED_BITS = str.maketrans("01", "10")
_HEX_PAIRS = re.compile(r"(?:[0-9A-Fa-f]{2}(?:[ \t]+|$))+")


def _parse_dta(label: str, operand: str) -> Statement:
    type_match = _TYPED_DATA.fullmatch(operand)
    if type_match is None or not (label or type_match[2]):
        return create_data_statement(parse_values(operand))

    def emit_structure_or_values(context: AssemblyContext) -> None:
        if data_type := structures.find_data_type(context, type_match[1]):
            structures.emit_typed_data(data_type, context, label, type_match[2] or "")
        else:
            context.emit_fragment(parse_values(operand))

    return create_action(emit_structure_or_values)


def _parse_values(width: int, _: str, operand: str) -> Statement:
    return create_data_statement(parse_values(operand or "0", width))


def _parse_spaced_numbers(number_format: NumberFormat, _: str, operand: str) -> Statement:
    return create_data_statement(
        merge_items(
            [encode_number(expressions.parse_value(word), number_format, word) for word in split_words(operand)]
        )
    )


def _parse_spaced_bytes(
    convert_text: Callable[[bytes], bytes], convert_number: Callable[[bytes], bytes], _: str, operand: str
) -> Statement:
    """Parse values separated by spaces or commas. A first value that starts with + is added to all others."""
    words = split_words(operand)
    offset = expressions.parse_expression(words.pop(0) if words and words[0][0] == "+" else "0")
    fragments: list[tuple[Fragment, Callable[[bytes], bytes]]] = []
    for word in words:
        if text := _MAE_TEXT.fullmatch(word):
            codes = convert_text(charsets.get_string_bytes(text[1]))
            fragments.append(
                (
                    merge_items([encode_offset_text(charsets.invert_characters(codes) if text[2] else codes, text[3])]),
                    bytes,
                )
            )
        else:
            fragments.append(
                (merge_items([encode_number(expressions.parse_value(word), NumberFormat(1), word)]), convert_number)
            )

    def encode_values(context: AssemblyContext) -> bytes:
        offset_value = offset(context)
        return charsets.add_offset(
            b"".join([convert(fragment.encode(context)) for fragment, convert in fragments]), offset_value
        )

    return create_data_statement(
        Fragment(encode_values, tuple(step for fragment, _ in fragments for step in fragment.layout))
    )


def _parse_hexadecimal(_: str, operand: str) -> Statement:
    if _HEX_PAIRS.fullmatch(operand):
        return create_data_statement(create_literal(bytes.fromhex(operand)))
    return _parse_spaced_numbers(NumberFormat(1), "", " ".join(f"${word}" for word in split_words(operand)))


def _parse_bits(_: str, operand: str) -> Statement:
    """Parse a bit stream, zero-padded to a whole byte. A * inverts the preceding group."""
    groups = split_words(operand)
    if not groups or any(group.removesuffix("*").strip("01") for group in groups):
        raise SourceError("expected groups of the digits 0 and 1", operand)
    bits = "".join(group[:-1].translate(_INVERTED_BITS) if group[-1] == "*" else group for group in groups)
    return create_data_statement(
        create_literal(bytes(int(bits[start : start + 8].ljust(8, "0"), 2) for start in range(0, len(bits), 8)))
    )


def _parse_floats(_: str, operand: str) -> Statement:
    if not operand:
        raise SourceError("a number is missing")
    return create_data_statement(create_literal(b"".join(map(floats.encode_float, split_words(operand)))))


DIRECTIVES: dict[str, Directive] = {
    "dta": _parse_dta,
    **{word: partial(_parse_values, width) for word, width in expressions.TYPE_SIZES.items()},
    ".db": partial(_parse_values, 1),
    ".dw": partial(_parse_values, 2),
    ".by": partial(_parse_spaced_bytes, bytes, bytes),
    ".sb": partial(_parse_spaced_bytes, charsets.convert_to_screen_codes, charsets.convert_to_screen_codes),
    ".cb": partial(_parse_spaced_bytes, charsets.invert_last_character, bytes),
    ".cbm": partial(_parse_spaced_bytes, charsets.convert_to_commodore_codes, bytes),
    ".wo": partial(_parse_spaced_numbers, NumberFormat(2)),
    ".dbyte": partial(_parse_spaced_numbers, NumberFormat(2, is_big_endian=True)),
    ".he": _parse_hexadecimal,
    ".bi": _parse_bits,
    ".fl": _parse_floats,
}
