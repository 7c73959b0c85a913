"""Finds the names in lines of assembly, with the columns that the assembler's own lexer discards."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from retrokit.assembler.encoding.mnemonics import is_instruction
from retrokit.assembler.line_parser import LineFields, is_reserved, split_line
from retrokit.assembler.syntax.lexer import NAME

_STRING_OR_COMMENT = re.compile(r"""'[^']*'?|"[^"]*"?|(?:;|//).*|/\*.*?(?:\*/|(?P<unclosed>$))""")
_TOKEN = re.compile(rf"\{{[^}}]*\}}|[$0-9]\w*|(?P<directive>(?<!\])\.\w+)|(?P<name>{NAME})")
_INDEX_REGISTER = re.compile(r"(?<=,)\s*[xy](?=[-+]?\s*(?:$|[\s)\]]))", re.IGNORECASE)
_DATA_TYPE = re.compile(r"(?<![\w.?@$])[a-hlmrtv](?=\s*[('])", re.IGNORECASE)
_NAMELESS_DIRECTIVES = ("opt", ".he")
_DATA_DIRECTIVES = ("dta", "org")


class NameToken(NamedTuple):
    """A possibly dotted name in upper case."""

    column: int
    text: str
    role: str  # "label", "call" for the statement's keyword, or "operand"
    previous_character: str
    enumeration: str  # the name before the last opening parenthesis, as in `colors(red|blue)`


class ScannedStatement(NamedTuple):
    """The fields of one statement, as the assembler splits them, and its names."""

    fields: LineFields
    names: list[NameToken]


def strip_comments(lines: Iterable[str]) -> Iterator[str]:
    """Yield `lines` with spaces in place of comments and of the content of strings."""
    is_comment_open = False

    def replace_with_spaces(match: re.Match[str]) -> str:
        nonlocal is_comment_open
        is_comment_open = match["unclosed"] is not None
        return ("'" if match[0][0] in "'\"" else " ").ljust(len(match[0]))

    for line in lines:
        if is_comment_open:
            end = line.find("*/")
            is_comment_open = end < 0
            line = "" if is_comment_open else " " * (end + 2) + line[end + 2 :]
        elif line.lstrip()[:1] in "*|":
            line = ""
        yield _STRING_OR_COMMENT.sub(replace_with_spaces, line.replace("\x7f", " "))


def scan_statements(code: str) -> Iterator[ScannedStatement]:
    """Yield the statements of the line `code`, which `strip_comments` has processed."""
    offset = 0
    for text in code.split("\\"):
        if statement := text.rstrip():
            fields = split_line(statement)
            yield ScannedStatement(fields, list(_scan_names(statement, fields, offset)))
        offset += len(text) + 1


def _scan_names(code: str, fields: LineFields, offset: int) -> Iterator[NameToken]:
    operand_start = len(code) - len(fields.operand)
    if fields.word == ":":  # a repeat count, followed by a statement
        keywords = (match for match in _TOKEN.finditer(code, operand_start) if is_reserved(match[0]))
        if keyword := next(keywords, None):
            code = code[: keyword.start()] + " " * len(keyword[0]) + code[keyword.end() :]
            fields = fields._replace(word=keyword[0].lower())
    if fields.word in _NAMELESS_DIRECTIVES:
        code = code[:operand_start]
    elif fields.word in _DATA_DIRECTIVES:
        code = code[:operand_start] + _DATA_TYPE.sub(" ", code[operand_start:])
    elif is_instruction(fields.word):
        code = _INDEX_REGISTER.sub(lambda match: " " * len(match[0]), code)
    labels = (fields.label.lstrip(":"), fields.outer_label.lstrip(":"))
    enumeration = ""
    for match in _TOKEN.finditer(code):
        if not match["name"]:
            continue
        name, start = match[0].upper(), match.start()
        role = "operand" if start >= operand_start else "label" if name in labels else "call"
        if role != "call" or not (is_reserved(name) or is_instruction(name.lower())):
            yield NameToken(offset + start + 1, name, role, code[start - 1 : start], enumeration)
            if code.startswith("(", match.end()):
                enumeration = name
