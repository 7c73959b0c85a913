"""Binary files: `ins`, and the buffer of `.get`, `.put` and `.sav`."""

import re
from collections.abc import Callable
from functools import partial

from retrokit.assembler.context import AssemblyContext, Statement
from retrokit.assembler.directives.data_values import parse_values
from retrokit.assembler.statement import (
    Directive,
    create_action,
    create_data_statement,
    create_dynamic_fragment,
    create_literal,
)
from retrokit.assembler.syntax import charsets, expressions
from retrokit.assembler.syntax.evaluation import Expression
from retrokit.assembler.syntax.lexer import STRING, find_closing_bracket, split_fields, unquote_string
from retrokit.source.diagnostics import SourceError

_FILE_OPERAND = re.compile(rf"({STRING})\s*(\*?)\s*([-+].*)?", re.S)


def _parse_file_range(operand: str, keeps_zeros: bool = False) -> Callable[[AssemblyContext], bytes]:
    """Parse `'name'[*][+addend][,offset[,length]]`, and return a function that reads those bytes."""
    file_field, *fields = split_fields(operand, ",")
    match = _FILE_OPERAND.fullmatch(file_field)
    if match is None or len(fields) > 2:
        raise SourceError("expected a quoted file name, optionally followed by an offset and a length", operand)
    name, addend = unquote_string(match[1]), expressions.parse_expression(match[3] or "0")
    bounds = [expressions.parse_expression(field) for field in fields]

    def read_range(context: AssemblyContext) -> bytes:
        content = context.read_binary(name)
        start = bounds[0](context) if bounds else 0
        start += len(content) if start < 0 else 0
        end = start + bounds[1](context) if len(bounds) == 2 else len(content)
        if not 0 <= start <= end <= len(content):
            raise SourceError(f"the range {start} to {end} is outside the {len(content)} bytes of '{name}'", name)
        context.expansion.consume_budget((end - start) >> 10)
        table = charsets.add_offset(bytes(range(256)), addend(context))
        table = charsets.invert_characters(table) if match[2] else table
        return content[start:end].translate(b"\0" + table[1:] if keeps_zeros else table)

    return read_range


def _parse_insert(_: str, operand: str) -> Statement:
    read = _parse_file_range(operand)

    def encode_content(context: AssemblyContext) -> bytes:
        content = read(context)
        context.counter.pc += len(content)
        return content

    return create_data_statement(create_dynamic_fragment(encode_content))


def _parse_buffer_index(operand: str) -> tuple[Expression, str]:
    end = find_closing_bracket(operand, 0) if operand[:1] == "[" else -1
    return expressions.parse_expression(operand[: end + 1] or "0"), operand[end + 1 :].lstrip(" \t,")


def _store_in_buffer(context: AssemblyContext, index: int, content: bytes) -> None:
    if not 0 <= index <= len(context.binary_buffer) - len(content):
        raise SourceError(f"{len(content)} byte(s) at index {index} do not fit in the buffer of 65,536")
    context.binary_buffer[index : index + len(content)] = content


def _parse_get(keeps_zeros: bool, _: str, operand: str) -> Statement:
    index, rest = _parse_buffer_index(operand)
    read = _parse_file_range(rest, keeps_zeros)
    return create_action(lambda context: _store_in_buffer(context, index(context), read(context)))


def _parse_put(_: str, operand: str) -> Statement:
    index, rest = _parse_buffer_index(operand)
    values = parse_values(rest.removeprefix("=").strip())

    def store_values(context: AssemblyContext) -> None:
        content = context.encode_fragment(values)
        _store_in_buffer(context, index(context), content)

    return create_action(store_values)


def _parse_save(_: str, operand: str) -> Statement:
    index, rest = _parse_buffer_index(operand)
    if rest[:1] in ("'", '"'):
        raise SourceError(".sav to a file is not supported: a build writes only the files that its options name", rest)
    length = expressions.parse_expression(rest)

    def emit_buffer_range(context: AssemblyContext) -> None:
        start, size = index(context), length(context)
        if not 0 <= start <= start + size <= len(context.binary_buffer):
            raise SourceError(f"{size} byte(s) at index {start} are outside the buffer of 65,536")
        context.emit_fragment(create_literal(bytes(context.binary_buffer[start : start + size])))

    return create_action(emit_buffer_range)


DIRECTIVES: dict[str, Directive] = {
    "ins": _parse_insert,
    ".get": partial(_parse_get, False),
    ".xget": partial(_parse_get, True),
    ".put": _parse_put,
    ".sav": _parse_save,
}
