"""`.var` and `.zpvar`: variable allocation."""

import re
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from retrokit.assembler.context import AssemblyContext, Statement
from retrokit.assembler.directives.data_values import encode_integer
from retrokit.assembler.directives.structures import assign_data_type, find_data_type
from retrokit.assembler.statement import Directive, create_action, create_literal
from retrokit.assembler.symbols import DataType, Scope
from retrokit.assembler.syntax import expressions
from retrokit.assembler.syntax.evaluation import Expression
from retrokit.assembler.syntax.lexer import NAME, split_words
from retrokit.errors import Location
from retrokit.source.diagnostics import SourceError

_VARIABLE = re.compile(rf"({NAME})(?:=(.+))?", re.S)
_SPACED_EQUALS = re.compile(r"\s*=\s*")
_TRAILING_ADDRESS = re.compile(r"(.*?\.(?:byte|word|long|dword)|)\s*=(.+)", re.I | re.S)


class _VariableDeclaration(NamedTuple):
    name: str
    initializer: Expression | None
    length: Expression | None
    data_type: DataType


def _parse_declarations(context: AssemblyContext, words: list[str]) -> tuple[list[_VariableDeclaration], str]:
    """Return the declarations in `words`, and the address text if any.

    A type applies to the names before it, or if there are none to the names after it.
    """
    declarations: list[_VariableDeclaration] = []
    untyped_variables: list[tuple[str, Expression | None]] = []
    length = leading_type = None
    address = ""
    for word in words:
        name, _, value = word.partition("=")
        if word[0] == ":":
            length = expressions.parse_expression(word[1:])
        elif data_type := find_data_type(context, name):
            if leading_type is None and untyped_variables:
                declarations += [_VariableDeclaration(*variable, length, data_type) for variable in untyped_variables]
                untyped_variables, length, address = [], None, value
            else:
                leading_type = data_type
        elif match := _VARIABLE.fullmatch(word):
            variable = match[1].upper(), expressions.parse_expression(match[2]) if match[2] else None
            if leading_type:
                declarations.append(_VariableDeclaration(*variable, length, leading_type))
            else:
                untyped_variables.append(variable)
        else:
            raise SourceError(f"expected a variable's name or a type, not '{word}'", word)
    if untyped_variables:
        raise SourceError(f"{untyped_variables[0][0]} needs a type, such as .byte", untyped_variables[0][0])
    return declarations, address


def _define_variable(context: AssemblyContext, variable: _VariableDeclaration, address: int, scope: Scope) -> int:
    """Define `variable` at `address` in `scope`, and return its size."""
    length = variable.length(context) if variable.length else None
    symbol = context.define_symbol(variable.name, address, scope)
    assign_data_type(context, symbol, variable.data_type, length)
    return symbol.size


def _allocate_in_code(variable: _VariableDeclaration, context: AssemblyContext) -> None:
    size = _define_variable(context, variable, context.counter.pc, context.scope)
    if not 0 <= size <= 0x10000:
        raise SourceError(f"{variable.name} does not fit in memory", variable.name)
    if variable.data_type.fields:
        context.emitter.reserve_bytes(size)
        return
    width = variable.data_type.size
    element = encode_integer(context, variable.initializer(context), width) if variable.initializer else bytes(width)
    context.emit_fragment(create_literal(element * (size // width if width else 0)))


def _allocate_in_zero_page(variable: _VariableDeclaration, context: AssemblyContext) -> None:
    context.counter.zero_page_address += _define_variable(
        context, variable, context.counter.zero_page_address, context.scope
    )
    if context.counter.zero_page_address > 0x100:
        raise SourceError(f"{variable.name} does not fit in the zero page", variable.name)
    if variable.initializer:
        context.report_warning(f"{variable.name} is in the zero page, so its initializer is ignored", variable.name)


def _allocate_at_declaration(
    location: Location, scope: Scope, allocate: Callable[[AssemblyContext], None], context: AssemblyContext
) -> None:
    """Call `allocate` with the `location` and `scope` of the variable's declaration."""
    saved_position = context.location, context.scope
    context.location, context.scope = location, scope
    try:
        allocate(context)
    except SourceError as error:
        context.report_error(error.message, error.error_token)
    context.location, context.scope = saved_position


def allocate_pending_variables(context: AssemblyContext) -> None:
    """Allocate the pending `.var` variables of `context` at the current address."""
    for allocate in context.state.pending_variables:
        allocate()
    context.state.pending_variables.clear()


def allocate_after_include(context: AssemblyContext) -> None:
    """Allocate the pending variables of `context` after an included file, except in a `.local` inside a `.proc`."""
    kinds = [open_block.kind for open_block in context.state.open_blocks if open_block.kind in (".proc", ".local")]
    if ".proc" not in kinds[:-1] or kinds[-1] == ".proc":
        allocate_pending_variables(context)


def allocate_at_segment_end(context: AssemblyContext) -> None:
    """Allocate the pending variables of `context` at the end of a segment, unless a block is open."""
    if not context.state.open_blocks:
        allocate_pending_variables(context)


def _parse_variables(is_zero_page: bool, _: str, operand: str) -> Statement:
    trailing = _TRAILING_ADDRESS.fullmatch(operand)
    words = split_words(_SPACED_EQUALS.sub("=", trailing[1] if trailing else operand))
    return create_action(partial(_declare_variables, is_zero_page, words, trailing[2].strip() if trailing else ""))


def _declare_variables(is_zero_page: bool, words: list[str], address_text: str, context: AssemblyContext) -> None:
    declarations, typed_address = _parse_declarations(context, words)
    address_text = address_text or typed_address
    address = expressions.parse_expression(address_text)(context) if address_text else None
    if is_zero_page and address is not None:
        context.counter.zero_page_address = address
    for variable in declarations:
        if is_zero_page:
            _allocate_in_zero_page(variable, context)
        elif address is not None:
            address += _define_variable(context, variable, address, context.scope)
        elif not context.state.is_excluded:
            allocate = partial(_allocate_in_code, variable)
            context.state.pending_variables.append(
                partial(_allocate_at_declaration, context.location, context.scope, allocate, context)
            )


DIRECTIVES: dict[str, Directive] = {".var": partial(_parse_variables, False), ".zpvar": partial(_parse_variables, True)}
