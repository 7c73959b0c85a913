"""`.array`: initialized arrays, reserved arrays and arrays at a fixed address."""

import re
from math import prod
from typing import NamedTuple

from retrokit.assembler.context import AssemblyContext, BlockParser, Statement
from retrokit.assembler.directives.data_values import encode_integer, parse_values
from retrokit.assembler.directives.macros import split_definition_name
from retrokit.assembler.directives.repeats import Repeat, parse_repeat_count
from retrokit.assembler.statement import create_action, create_literal
from retrokit.assembler.symbols import Symbol
from retrokit.assembler.syntax import expressions
from retrokit.assembler.syntax.evaluation import Expression
from retrokit.assembler.syntax.lexer import Line, find_closing_bracket
from retrokit.program import VariableInfo
from retrokit.source.diagnostics import SourceError

_TYPE_AND_DEFAULT = re.compile(r"(\.byte|\.word|\.long|\.dword)?\s*(?:=\s*(.+))?", re.I | re.S)
_KEYWORD = re.compile(r"\.array", re.I)


class _ArrayShape(NamedTuple):
    lengths: list[Expression]
    width: int
    default: Expression

    def evaluate_dimensions(self, context: AssemblyContext) -> tuple[tuple[int, int], ...]:
        """Return the element count and the stride of each dimension, evaluated in `context`."""
        lengths = [length(context) for length in self.lengths]
        if min(lengths, default=0) < 0 or prod(lengths) * self.width > 0x10000:
            raise SourceError(f"an array with dimensions {lengths} does not fit in memory")
        return tuple((length, prod(lengths[index + 1 :]) * self.width) for index, length in enumerate(lengths))


def _parse_indices(text: str) -> tuple[list[Expression], str]:
    """Return the bracketed expressions at the start of `text`, and the remaining text."""
    indices = []
    while text.startswith("[") and (end := find_closing_bracket(text, 0)) > 0:
        indices.append(expressions.parse_expression(text[1:end].strip()))
        text = text[end + 1 :].lstrip()
    return indices, text


def _parse_shape(text: str) -> _ArrayShape:
    lengths, rest = _parse_indices(text.strip())
    match = _TYPE_AND_DEFAULT.fullmatch(rest)
    if match is None:
        raise SourceError("expected [length] .type = default, each of which is optional", rest)
    return _ArrayShape(
        lengths, expressions.TYPE_SIZES[(match[1] or ".byte").lower()], expressions.parse_expression(match[2] or "0")
    )


def _set_array_attributes(
    context: AssemblyContext, symbol: Symbol, dimensions: tuple[tuple[int, int], ...], width: int
) -> None:
    symbol.dimensions = dimensions
    symbol.size = dimensions[0][0] * dimensions[0][1] if dimensions else 0
    if context.is_final_pass:
        context.metadata.variables[symbol.name] = VariableInfo(symbol.value, width, symbol.size // width)


class _ArrayBuilder:
    """Accumulates the array's content as the lines of its body run."""

    def __init__(self, parser: BlockParser, shape: _ArrayShape) -> None:
        self._parser = parser
        self._shape = shape
        self._content = bytearray()
        self._dimensions: tuple[tuple[int, int], ...] = ()
        self._default_element = b""
        self._offset = 0

    def parse_line(self, code: str) -> tuple[Statement, ...]:
        """Return the statements for the body line `code`: values, `[index] = values`, or either after `:count`."""
        code = code.strip()
        if code.startswith(":"):
            count, row = parse_repeat_count(code[1:])

            def run_repeat(context: AssemblyContext) -> None:
                body = [(row, context.location)]
                Repeat(lambda lines: self._parser.parse_block(lines, self.parse_line), count, [], body).run(context)

            return (create_action(run_repeat),)
        index_lists = []
        rest = code
        while rest.startswith("["):
            indices, rest = _parse_indices(rest)
            index_lists.append(indices)
            if not (indices and rest.startswith(":")):
                break
            rest = rest[1:].lstrip()
        if not (index_lists and rest.startswith("=")):
            index_lists, rest = [], f"={code}"
        values = parse_values(rest[1:].strip(), self._shape.width, widens_text=True)

        def store_values(context: AssemblyContext) -> None:
            data = context.encode_fragment(values)
            for offset in [self._evaluate_offset(context, indices) for indices in index_lists] or [self._offset]:
                self._store_bytes(offset, data)

        return (create_action(store_values),)

    def _evaluate_offset(self, context: AssemblyContext, indices: list[Expression]) -> int:
        strides = [stride for _, stride in self._dimensions] or [self._shape.width]
        if len(indices) > len(strides):
            raise SourceError(f"the array has only {len(strides)} dimension(s)")
        return sum(index(context) * stride for index, stride in zip(indices, strides, strict=False))

    def _store_bytes(self, offset: int, data: bytes) -> None:
        end = offset + len(data)
        if offset < 0 or end > (len(self._content) if self._dimensions else 0x10000):
            raise SourceError("these values exceed the bounds of the array")
        self._content += self._default_element * ((end - len(self._content)) // self._shape.width)
        self._content[offset:end] = data
        self._offset = end

    def begin(self, context: AssemblyContext) -> None:
        """Evaluate the shape in `context`, and fill the array with its default value."""
        self._dimensions = self._shape.evaluate_dimensions(context)
        self._default_element = encode_integer(context, self._shape.default(context), self._shape.width)
        length = prod(length for length, _ in self._dimensions) if self._dimensions else 0
        self._content, self._offset = bytearray(self._default_element * length), 0

    def finish(self, context: AssemblyContext, symbol: Symbol) -> None:
        """Record the dimensions in `symbol`, and emit the content in `context`."""
        width = self._shape.width
        _set_array_attributes(context, symbol, self._dimensions or ((len(self._content) // width, width),), width)
        context.emit_fragment(create_literal(bytes(self._content)))


def parse_array(parser: BlockParser, label: str, operand: str, body: list[Line]) -> Statement:
    """Return the statement for an `.array` with `label` and `operand`, whose `body` is parsed by `parser`."""
    name, rest = split_definition_name(".array", label, operand)
    array = _ArrayBuilder(parser, _parse_shape(rest))
    block = parser.parse_block(body, array.parse_line)

    def emit_array(context: AssemblyContext) -> None:
        symbol = context.define_label(name)
        array.begin(context)
        context.run_nested_block(block)
        array.finish(context, symbol)

    return create_action(emit_array)


def parse_reserved_array(label: str, operand: str) -> Statement:
    """Return the statement for `label .ds operand`, where `operand` is `.array [length] .type`."""
    shape = _parse_shape(_KEYWORD.sub("", operand))

    def reserve_array(context: AssemblyContext) -> None:
        symbol = context.scope.declare(label) if label else Symbol("")
        _set_array_attributes(context, symbol, shape.evaluate_dimensions(context), shape.width)
        context.emitter.reserve_bytes(symbol.size)

    return create_action(reserve_array)


def parse_array_at(label: str, operand: str) -> Statement:
    """Return the statement for `label = operand`, where `operand` is `address .array [length] .type`."""
    address_text, shape_text = (*_KEYWORD.split(operand, 1), "")[:2]
    address, shape = expressions.parse_expression(address_text.strip()), _parse_shape(shape_text)

    def define_array(context: AssemblyContext) -> None:
        _set_array_attributes(
            context, context.define_symbol(label, address(context)), shape.evaluate_dimensions(context), shape.width
        )

    return create_action(define_array)
