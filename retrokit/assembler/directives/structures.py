"""`.struct` and `.enum`, and data of those types."""

import re
from functools import partial

from retrokit.assembler import limits
from retrokit.assembler.context import AssemblyContext, BlockParser, Statement
from retrokit.assembler.directives.data_values import encode_integer
from retrokit.assembler.directives.macros import split_definition_name
from retrokit.assembler.statement import create_action, create_literal
from retrokit.assembler.symbols import CALLABLE_SUFFIX, DataType, StructField, Symbol
from retrokit.assembler.syntax import charsets, expressions
from retrokit.assembler.syntax.lexer import NAME, STRING, Line, find_closing_bracket, split_fields, split_words
from retrokit.assembler.syntax.symbol_references import find_callable
from retrokit.program import VariableInfo
from retrokit.source.diagnostics import SourceError

_BUILT_IN_TYPES = {name: DataType(size) for name, size in expressions.TYPE_SIZES.items()}
_MEMBER = re.compile(rf"({NAME})(?:=(.+))?", re.S)
_STRING = re.compile(STRING)
_SPACED_OPERATOR = re.compile(r"\s*([-+*/%&|^=<>]+)\s*")
_ARRAY_WORD = re.compile(r"\.array", re.I)
_DIMENSION = re.compile(r"\[(.*?)\]")


def find_data_type(context: AssemblyContext, name: str) -> DataType | None:
    """Return the built-in type, structure or enumeration `name` in `context`, or None."""
    if not name or name[0] == ".":
        return _BUILT_IN_TYPES.get(name.lower())
    symbol = find_callable(context, name.upper())
    return symbol.data_type if symbol else None


def assign_data_type(context: AssemblyContext, symbol: Symbol, data_type: DataType, length: int | None) -> None:
    """Make `symbol` a variable of `data_type`, or an array if `length` is given, and define its fields in `context`."""
    symbol.size = data_type.size * (1 if length is None else length)
    symbol.data_type = data_type
    symbol.dimensions = ((1 if length is None else length, data_type.size),)
    for field in data_type.fields:
        member = context.define_symbol(
            f"{symbol.name}.{field.name}", symbol.value + field.offset, context.symbol_table.root
        )
        member.size = field.width * field.length
        _record_variable(context, member, field.width, field.length if field.length != 1 else None, field.is_structure)
    _record_variable(context, symbol, data_type.size, length, bool(data_type.fields))


def _record_variable(
    context: AssemblyContext, symbol: Symbol, width: int, length: int | None, is_structure: bool
) -> None:
    if context.is_final_pass:
        as_bytes = VariableInfo(symbol.value, 1, symbol.size)
        context.metadata.variables[symbol.name] = (
            as_bytes if is_structure else VariableInfo(symbol.value, width, length)
        )


def _declare_type(context: AssemblyContext, name: str, data_type: DataType, value: int) -> None:
    context.define_symbol(name, value).size = data_type.size
    entry = context.scope.declare(name + CALLABLE_SUFFIX)
    entry.data_type, entry.size = data_type, data_type.size
    entry.invoke = partial(emit_typed_data, data_type, context)


class _StructureBuilder:
    """Accumulates the fields as the lines of the body run."""

    def __init__(self) -> None:
        self.fields: list[StructField] = []
        self.size = 0

    def parse_line(self, code: str) -> tuple[Statement, ...]:
        """Return the statement that adds the fields declared by the body line `code`."""
        words = split_words(_DIMENSION.sub(r" :[\1] ", _ARRAY_WORD.sub("", code)))
        counts = [expressions.parse_expression(word[1:]) for word in words if word[0] == ":"]
        names = [word.upper().rstrip(":") for word in words if word[0] != ":"]
        if names in ([".ENDA"], [".AEND"]):
            return ()
        if not names:
            raise SourceError("expected a field's name and its type")
        if len(names) == 1 and ".array" in code.lower():
            names.append(".BYTE")

        def add_fields(context: AssemblyContext) -> None:
            is_type_first = names[0][0] == "." or (names[-1][0] != "." and not find_data_type(context, names[-1]))
            data_type = find_data_type(context, names[0 if is_type_first else -1])
            if data_type is None or len(names) < 2:
                raise SourceError("expected a field's name and its type")
            length = 1
            for count in counts:
                length *= count(context)
            for name in names[1:] if is_type_first else names[:-1]:
                self.fields.append(StructField(name, self.size, data_type.size, length, bool(data_type.fields)))
                self.fields += [
                    field._replace(name=f"{name}.{field.name}", offset=self.size + field.offset)
                    for field in data_type.fields
                ]
                self.size += data_type.size * length
                context.expansion.consume_budget(limits.EXPANSION_COST * len(data_type.fields))

        return (create_action(add_fields),)


def parse_structure(parser: BlockParser, label: str, operand: str, body: list[Line]) -> Statement:
    """Return the statement for a `.struct` with `label` and `operand`, whose `body` is parsed by `parser`."""
    name, _ = split_definition_name(".struct", label, operand)
    structure = _StructureBuilder()
    block = parser.parse_block(body, structure.parse_line)

    def declare_type(context: AssemblyContext) -> None:
        structure.fields, structure.size = [], 0
        context.run_nested_block(block)
        scope = context.scope.get_child_scope(name)
        for field in structure.fields:
            context.define_symbol(field.name, field.offset, scope).size = field.width * field.length
        _declare_type(context, name, DataType(structure.size, tuple(structure.fields)), structure.size)

    return create_action(declare_type)


class _EnumerationBuilder:
    """Numbers the members as the lines of the body run."""

    def __init__(self) -> None:
        self.next_value = 0
        self.max_value = 0

    def parse_line(self, code: str) -> tuple[Statement, ...]:
        """Return one statement for each member in the body line `code`."""
        return tuple(self._parse_member(word) for word in split_words(_SPACED_OPERATOR.sub(r"\1", code)))

    def _parse_member(self, word: str) -> Statement:
        match = _MEMBER.fullmatch(word.removesuffix(":"))
        if match is None:
            raise SourceError(f"expected a name, optionally with = and its value, not '{word}'", word)
        name, explicit_value = match[1].upper(), expressions.parse_expression(match[2]) if match[2] else None

        def define_member(context: AssemblyContext) -> None:
            value = explicit_value(context) if explicit_value else self.next_value
            context.define_symbol(name, value)
            self.next_value, self.max_value = value + 1, max(self.max_value, value)

        return create_action(define_member)


def parse_enumeration(parser: BlockParser, label: str, operand: str, body: list[Line]) -> Statement:
    """Return the statement for an `.enum` with `label` and `operand`, whose `body` is parsed by `parser`."""
    name, _ = split_definition_name(".enum", label, operand)
    enumeration = _EnumerationBuilder()
    block = parser.parse_block(body, enumeration.parse_line)

    def declare_type(context: AssemblyContext) -> None:
        enumeration.next_value = enumeration.max_value = 0
        outer_scope, context.scope = context.scope, context.scope.get_child_scope(name)
        context.run_nested_block(block)
        context.scope = outer_scope
        size = max(1, (enumeration.max_value.bit_length() + 7) // 8)
        _declare_type(context, name, DataType(size), size)

    return create_action(declare_type)


def emit_typed_data(data_type: DataType, context: AssemblyContext, label: str, operand: str) -> None:
    """Emit or reserve data of `data_type` in `context`, named `label`.

    `operand` is empty or `[last index] (values) (values)`; the last group of values fills the remaining elements.
    """
    groups = []
    while operand:
        end = find_closing_bracket(operand, 0) if operand[0] in "([" else -1
        if end < 0:
            raise SourceError("expected [last index], and then values in round brackets", operand)
        groups.append(operand[: end + 1])
        operand = operand[end + 1 :].lstrip(" \t,")
    length = expressions.parse_expression(groups.pop(0))(context) + 1 if groups and groups[0][0] == "[" else None
    count = 1 if length is None else length
    if not 0 <= count * data_type.size <= 0x10000 or len(groups) > count:
        raise SourceError(f"{count} element(s) must fit in memory and hold {len(groups)} group(s) of values")
    if label:
        assign_data_type(context, context.scope.declare(label), data_type, length)
    if not data_type.fields and not groups:
        context.emit_fragment(create_literal(bytes(count * data_type.size)))
    elif not groups:
        context.emitter.reserve_bytes(count * data_type.size)
    else:
        elements = [_encode_element(context, data_type, split_fields(group[1:-1], ",")) for group in groups]
        context.emit_fragment(create_literal(b"".join(elements) + elements[-1] * (count - len(elements))))


def _encode_element(context: AssemblyContext, data_type: DataType, values: list[str]) -> bytes:
    fields = [field for field in data_type.fields if not field.is_structure] or [StructField("", 0, data_type.size, 1)]
    element = bytearray(data_type.size)
    if len(values) != len(fields):
        context.report_error(f"expected {len(fields)} values, one for each field, not {len(values)}")
    for field, text in zip(fields, values, strict=False):
        field_size = field.width * field.length
        if _STRING.fullmatch(text):
            content = charsets.encode_string(text)
        else:
            content = encode_integer(context, expressions.parse_expression(text)(context), field.width, text)
        if len(content) > field_size:
            context.report_error(f"this is longer than the {field_size} byte(s) of {field.name}", text)
        element[field.offset : field.offset + min(field_size, len(content))] = content[:field_size]
    return bytes(element)
