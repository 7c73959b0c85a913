"""Atari BASIC's program files: tokenized by SAVE, or text as LIST writes it."""

import codecs
import itertools
import re
import struct
from typing import NamedTuple

from retrokit.errors import InputError
from retrokit.formats.atascii import CHARACTERS, EOL

SUFFIXES = (".bas", ".lst")

_HEADER = struct.Struct("<7H")  # LOMEM, VNTP, VNTD, VVTP, STMTAB, STMCUR and STARP, each less LOMEM
_TOKEN_BUFFER_SIZE = 0x100
_MAX_PROGRAM_SIZE = 0x9C1F - 0x0700  # from MEMLO without a DOS to the text screen
_LINE_HEADER = struct.Struct("<HB")  # number, length
_MAX_LINE_NUMBER = 32767
_MAX_STATEMENT_TOKEN = 0x37
_MAX_LINE_LENGTH = 254  # BASIC's input buffer, less the EOL
_MAX_LISTING_SIZE = 1 << 20

_LISTING_START = re.compile(rb"(\xef\xbb\xbf)?\s*\d+[ \t]*[A-Za-z?.]")
_ATASCII_LINE_END, _HOST_LINE_END = re.compile(rb"\x9b(?= *\d|\s*\Z)"), re.compile(rb"[\r\n](?= *\d|\Z)")
# Splits a line into code, which comes first, and the strings and REM or DATA text that must stay as they are.
_LITERAL_TEXT = re.compile(rb'("[^"]*"?)|((?:^\d+|:|THEN)[ \t]*(?:REM|DATA|(?:RE?|D|DAT?)?\.))(.*)', re.I | re.S)
_IMPLIED_COMMANDS = (b"", b"NEW", b"RUN")
_ATASCII_BY_CHARACTER = {character: code for code, character in enumerate(CHARACTERS)} | {"\xa0": ord(" ")}


class BasicProgram(NamedTuple):
    """A program as BASIC reads it. `content` is a saved file if `is_tokenized`, and otherwise ATASCII lines."""

    content: bytes
    is_tokenized: bool
    notices: tuple[str, ...]


def is_saved_program(data: bytes) -> bool:
    """Return whether `data` starts with the header that SAVE writes."""
    if len(data) < _HEADER.size:
        return False
    lomem, names, names_end, values, lines, _, end = _HEADER.unpack_from(data)
    return not lomem and _TOKEN_BUFFER_SIZE <= names <= names_end < values <= lines < end and not (lines - values) % 8


def is_basic_program(data: bytes) -> bool:
    """Return whether `data` starts like a saved or a listed program."""
    return is_saved_program(data) or bool(_LISTING_START.match(data))


def parse_basic_program(data: bytes, file_name: str) -> BasicProgram:
    """Return the saved or listed program `data`. Raises `InputError`, naming `file_name`, if it is unusable."""
    if is_saved_program(data):
        return _parse_saved_program(data, file_name)
    if data.startswith(b"\0\0"):
        raise InputError(f"{file_name}: damaged saved BASIC program: its header is incomplete or out of order")
    return _parse_listing(data, file_name)


def _parse_saved_program(data: bytes, file_name: str) -> BasicProgram:
    _, names, _, _, lines, _, end = _HEADER.unpack_from(data)
    size = _HEADER.size + end - names
    if len(data) < size:
        raise InputError(f"{file_name}: truncated saved BASIC program: it has {len(data):,} of {size:,} bytes")
    if end >= _MAX_PROGRAM_SIZE:
        raise InputError(f"{file_name}: the BASIC program needs {end:,} bytes, and {_MAX_PROGRAM_SIZE:,} are free")
    notices: tuple[str, ...] = ()
    if (number := _find_extended_line(data[_HEADER.size + lines - names : size])) is not None:
        notices = (
            f"{file_name}: line {number} has a statement that Atari BASIC lacks, and will stop with error 17. "
            "The program probably needs Turbo-BASIC XL or BASIC XL.",
        )
    return BasicProgram(data[:size], is_tokenized=True, notices=notices)


def _find_extended_line(lines: bytes) -> int | None:
    """Return the number of the first line with an unknown statement. Protected programs may have invalid lengths."""
    start = 0
    while start + _LINE_HEADER.size < len(lines):
        number, length = _LINE_HEADER.unpack_from(lines, start)
        if number > _MAX_LINE_NUMBER or length <= _LINE_HEADER.size:
            break
        line, offset = lines[start : start + length], _LINE_HEADER.size
        while offset + 1 < len(line) and line[offset] > offset:
            if line[offset + 1] > _MAX_STATEMENT_TOKEN:
                return int(number)
            offset = line[offset]
        start += length
    return None


def _parse_listing(data: bytes, file_name: str) -> BasicProgram:
    if len(data) > _MAX_LISTING_SIZE:
        raise InputError(f"{file_name}: a BASIC listing can have at most {_MAX_LISTING_SIZE:,} bytes")
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        raise InputError(f"{file_name}: saved as UTF-16; save it as UTF-8")
    lines, skipped_numbers = [], []
    for number, line in enumerate(_split_lines(data.rstrip(b"\x1a\0"), file_name), 1):
        line = _normalize_code(line.lstrip(b" \t"))
        if not line[:1].isdigit():
            skipped_numbers += [number] * (line.strip() not in _IMPLIED_COMMANDS)
        elif len(line) > _MAX_LINE_LENGTH:
            raise InputError(f"{file_name}:{number}: the line has {len(line)} characters; at most {_MAX_LINE_LENGTH}")
        else:
            lines.append(line + EOL)
    if not lines:
        raise InputError(f"{file_name}: not an Atari BASIC program: it is not tokenized, and no line has a number")
    notices: tuple[str, ...] = ()
    if skipped_numbers:
        notices = (f"{file_name}:{skipped_numbers[0]}: skipped {len(skipped_numbers)} line(s) without a line number",)
    return BasicProgram(b"".join(lines), is_tokenized=False, notices=notices)


def _split_lines(data: bytes, file_name: str) -> list[bytes]:
    """Return the lines of `data` in ATASCII.

    ATASCII strings can contain CR and LF, and UTF-8 can contain $9B, so a line ending counts only before a number.
    """
    if len(_ATASCII_LINE_END.findall(data)) >= max(len(_HOST_LINE_END.findall(data)), 1):
        return data.split(EOL)
    lines = data.removeprefix(codecs.BOM_UTF8).splitlines()
    try:
        texts = [line.decode() for line in lines]
    except UnicodeDecodeError:  # ATASCII of which only the line endings were converted
        return lines
    return [_encode_line(text, f"{file_name}:{number}") for number, text in enumerate(texts, 1)]


def _encode_line(text: str, location: str) -> bytes:
    try:
        return bytes(ord(character) if character.isascii() else _ATASCII_BY_CHARACTER[character] for character in text)
    except KeyError as error:
        raise InputError(f"{location}: the character {error} is not in ATASCII") from None


def _normalize_code(line: bytes) -> bytes:
    """Return `line` with capitals and spaces for lower case and tabs, except in strings and REM and DATA text."""
    parts = (part or b"" for part in [*_LITERAL_TEXT.split(line), b"", b"", b""])
    return b"".join(
        code.upper().replace(b"\t", b" ") + string + keyword.upper().replace(b"\t", b" ") + text
        for code, string, keyword, text in itertools.batched(parts, 4, strict=True)
    )
