"""Converts string literals to ATASCII, screen codes and inverse video."""

from retrokit.assembler.syntax.lexer import unquote_string

_SCREEN_CODES = bytes((code & 0x80) | (0x40, 0x00, 0x20, 0x60)[code >> 5 & 3] | (code & 0x1F) for code in range(256))
_COMMODORE_CODES = bytes(
    code & 0x1F if chr(code) in "@[\\]^_" or "a" <= chr(code) <= "z" else code for code in range(256)
)
_INVERSE = bytes(code ^ 0x80 for code in range(256))


def get_string_bytes(string: str) -> bytes:
    """Return the bytes that the source file has between the quotes of `string`."""
    return unquote_string(string).encode("utf-8", "surrogateescape")


def convert_to_screen_codes(atascii: bytes) -> bytes:
    """Return the screen codes for `atascii`."""
    return atascii.translate(_SCREEN_CODES)


def convert_to_commodore_codes(text: bytes) -> bytes:
    """Return the Commodore screen codes for `text`."""
    return text.translate(_COMMODORE_CODES)


def encode_string(string: str) -> bytes:
    """Return `string` as ATASCII if it is single-quoted, or as screen codes if it is double-quoted."""
    return convert_to_screen_codes(get_string_bytes(string)) if string[0] == '"' else get_string_bytes(string)


def invert_characters(data: bytes) -> bytes:
    """Return `data` with bit 7 (inverse video) toggled in every byte."""
    return data.translate(_INVERSE)


def invert_last_character(data: bytes) -> bytes:
    """Return `data` with bit 7 toggled in the last byte."""
    return data[:-1] + invert_characters(data[-1:])


def add_offset(data: bytes, offset: int) -> bytes:
    """Return `data` with `offset` added to every byte, modulo 256."""
    return bytes([(byte + offset) & 0xFF for byte in data]) if offset else data
