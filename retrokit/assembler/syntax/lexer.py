"""Splits source text into logical lines and fields, handling comments, continuations, quotes and brackets."""

import re
from collections.abc import Iterable

from retrokit.assembler import limits
from retrokit.errors import Location

type Line = tuple[str, Location]

NAME = r"[A-Za-z_?@][A-Za-z0-9_?@.]*"
STRING = r"""'(?:[^']|'')*+'|"(?:[^"]|"")*+\""""

_PLAIN_CODE = re.compile(r"""[^;'"/\\]*""")
_STRING_OR_DELIMITER = re.compile(r"""'[^']*'|"[^"]*"|;|//|/\*|\\""")
_GROUPING = re.compile(r"""'[^']*'|"[^"]*"|[][(){}]|[^][(){}'"]""")
_HAS_GROUPING = re.compile(r"""['"[({]""")
_STRING_OR_WHITESPACE = re.compile(r"""('[^']*'|"[^"]*")|\s+""")
_LONG_LINE_LENGTH = 1000  # whitespace in longer lines is collapsed, because a leading \s* takes quadratic time
_WHITESPACE = " \t\x7f\x1a\f"  # includes the ATASCII tab and the DOS end-of-file mark


def split_logical_lines(lines: Iterable[Line]) -> list[Line]:
    """Return one line per statement of `lines`, without comments.

    A backslash separates statements; at the end of a line it continues the statement.
    """
    result: list[Line] = []
    match_plain_code = _PLAIN_CODE.match
    comment_location: Location | None = None
    continued_line: Line | None = None
    for text, location in lines:
        if comment_location:
            if "*/" not in text:
                continue
            text = " " + text.partition("*/")[2]
            comment_location = None
        if len(text) > _LONG_LINE_LENGTH:
            text = _STRING_OR_WHITESPACE.sub(lambda match: match[1] or " ", text)
        if len(text) + len(continued_line[0] if continued_line else "") > limits.MAX_LINE_LENGTH:
            text, continued_line = (
                f" .error 'this line is longer than the limit of {limits.MAX_LINE_LENGTH:,} characters'",
                None,
            )
        text = text.rstrip(_WHITESPACE).replace("\x7f", "\t") if "\x7f" in text and "'" not in text else text
        if not continued_line:
            if text.lstrip(_WHITESPACE)[:1] in ";*|":
                continue
            end = match_plain_code(text).end()  # type: ignore[union-attr]
            if end == len(text) or text[end] == ";":
                result.append((text[:end].rstrip(_WHITESPACE), location))
                continue
        parts, is_comment_open = _split_statements(text)
        if continued_line:
            parts[0], location = continued_line[0] + parts[0], continued_line[1]
            continued_line = None
        if is_comment_open:
            comment_location = location
        elif len(parts) > 1 and not parts[-1].strip():
            parts.pop()
            continued_line = parts.pop(), location
        result += [(part.rstrip(_WHITESPACE), location) for part in parts if part.strip(_WHITESPACE)]
    if continued_line:
        result.append(continued_line)
    if comment_location:
        result.append((" .error 'this comment has no closing */'", comment_location))
    return result


def _split_statements(text: str) -> tuple[list[str], bool]:
    """Return the statements of `text`, and whether it ends inside a block comment."""
    parts = [""]
    start = position = 0
    while match := _STRING_OR_DELIMITER.search(text, position):
        position = match.end()
        token = match[0]
        if token[0] in "'\"":
            continue
        parts[-1] += text[start : match.start()]
        if token == "\\":
            parts.append("")
        elif token == "/*" and (comment_end := text.find("*/", position)) >= 0:
            position = comment_end + 2
        else:
            return parts, token == "/*"
        start = position
    parts[-1] += text[start:]
    return parts, False


def split_fields(text: str, separators: str) -> list[str]:
    """Split `text` at each of `separators` outside quotes and brackets. Fields are stripped, and may be empty."""
    if len(separators) == 1 and not _HAS_GROUPING.search(text):
        return [field.strip() for field in text.split(separators)]
    fields = []
    start = depth = 0
    for match in _GROUPING.finditer(text):
        token = match[0]
        if token in "([{":
            depth += 1
        elif token in ")]}":
            depth -= 1
        elif depth <= 0 and token in separators:
            fields.append(text[start : match.start()].strip())
            start = match.end()
    fields.append(text[start:].strip())
    return fields


def split_words(text: str, separators: str = " \t,") -> list[str]:
    """Split `text` at `separators` like `split_fields`, and drop the empty fields."""
    if _HAS_GROUPING.search(text):
        return [field for field in split_fields(text, separators) if field]
    for separator in separators[1:]:
        text = text.replace(separator, separators[0])
    return [word for field in text.split(separators[0]) if (word := field.strip())]


def find_closing_bracket(text: str, opening_index: int) -> int:
    """Return the index in `text` of the bracket that matches the one at `opening_index`, or -1."""
    depth = 0
    for match in _GROUPING.finditer(text, opening_index):
        depth += (match[0] in "([{") - (match[0] in ")]}")
        if depth == 0:
            return match.start()
    return -1


def unquote_string(string: str) -> str:
    """Return the content of the quoted `string`, with doubled quotes unescaped."""
    return string[1:-1].replace(string[0] * 2, string[0])
