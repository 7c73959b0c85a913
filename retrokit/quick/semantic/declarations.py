"""Evaluates declarations: the value of a constant, or the length, address and initializer of a variable."""

from math import prod

from retrokit.quick.parser import ast
from retrokit.quick.parser.expressions import FILE_FUNCTIONS, get_start_location
from retrokit.quick.semantic import expressions
from retrokit.quick.semantic.address_warnings import warn_of_value_as_address
from retrokit.quick.semantic.context import CheckContext
from retrokit.quick.semantic.initializers import ElementKind, InitializerEvaluator
from retrokit.quick.semantic.scopes import ScopeEntry, TypedValue
from retrokit.quick.semantic.symbols import WORD_MAX, Variable
from retrokit.quick.semantic.typed_tree import Const, VariableAccess
from retrokit.source.diagnostics import SourceError

_PAGE_SIZE = 0x100
_RAM_END = 0xC000
_MIN_PAGE_ALIGNED_SIZE = 1024  # page alignment saves an addition in each access to a large array


def evaluate_declaration(context: CheckContext, entry: ScopeEntry) -> None:
    """Evaluate the declaration of `entry`, and store the result in `entry.symbol`."""
    declaration = entry.declaration
    if isinstance(declaration, ast.ConstantDeclaration):
        entry.symbol = _evaluate_constant_declaration(context, declaration)
    elif isinstance(declaration, ast.VariableDeclaration) and isinstance(entry.symbol, Variable):
        # If the declaration has an error, the maximum length remains and prevents follow-up index warnings.
        entry.symbol.length = WORD_MAX // entry.symbol.width if entry.symbol.is_array else 1
        _evaluate_variable_declaration(context, declaration, entry.symbol)


def _evaluate_constant_declaration(context: CheckContext, declaration: ast.ConstantDeclaration) -> TypedValue:
    result = expressions.check_expression(context, declaration.value)
    if not result.value.is_link_constant:
        raise SourceError.from_location(
            get_start_location(declaration.value), "a constant can be made only of numbers, constants and addresses"
        )
    return result


def _evaluate_variable_declaration(
    context: CheckContext, declaration: ast.VariableDeclaration, variable: Variable
) -> None:
    location, name, length = declaration.location, declaration.name, declaration.length
    right_side, alignment, boundary = declaration.right_side, declaration.alignment, declaration.boundary
    _set_dimensions(context, declaration, variable.referent or variable)
    if right_side is not None and _is_initializer(context, right_side):
        _set_initializer(context, variable, right_side, has_declared_length=length is not None or not variable.is_array)
    elif variable.is_array and length is None:
        raise SourceError.from_location(
            location, f"{name} needs a length, as in {name}(10), or starting values, as in {name}=[1,2,3]"
        )
    elif right_side is not None:
        assert not isinstance(right_side, ast.ItemList | ast.RepeatedItem | ast.Comprehension | ast.FieldValue)
        if (number := _set_fixed_address(context, variable, right_side)) is not None:
            warn_of_value_as_address(context, declaration, number)
    if declaration.load_address is not None:
        _set_load_address(context, variable, declaration.load_address)
    for constraint in (alignment, boundary):
        if constraint is not None and variable.fixed_address:
            raise SourceError.from_location(get_start_location(constraint), f"{name} already has an address")
    if boundary is not None:
        variable.boundary = _evaluate_power_of_two(context, boundary, "WITHIN")
        if variable.size > variable.boundary:
            raise SourceError.from_location(
                get_start_location(boundary),
                f"{name} has {variable.size} bytes, which exceeds WITHIN {variable.boundary}",
            )
    if alignment is not None:
        variable.alignment = max(variable.alignment, _evaluate_power_of_two(context, alignment, "ALIGN"))
    if variable.size >= _MIN_PAGE_ALIGNED_SIZE and not variable.fixed_address:
        variable.alignment = max(variable.alignment, _PAGE_SIZE)


def _set_dimensions(context: CheckContext, declaration: ast.VariableDeclaration, array: Variable) -> None:
    def evaluate_length(node: ast.Expression) -> int:
        return expressions.evaluate_constant(context, node, "the length of an array", 1, WORD_MAX // array.width)

    array.row_shape = tuple(map(evaluate_length, declaration.row_lengths))
    element_count = prod(array.row_shape) * (1 if declaration.length is None else evaluate_length(declaration.length))
    if element_count * array.width > WORD_MAX:
        raise SourceError.from_location(
            array.location, f"{array.name} has {element_count * array.width:,} bytes, more than the Atari's memory"
        )
    if declaration.length is not None:
        array.length = element_count


def _is_initializer(context: CheckContext, right_side: ast.Item) -> bool:
    if isinstance(right_side, ast.IndexOrCall):
        return right_side.name in FILE_FUNCTIONS
    is_list = isinstance(right_side, ast.ItemList | ast.RepeatedItem | ast.Comprehension | ast.FieldValue)
    return is_list or bool(expressions.evaluate_text(context, right_side))


def _set_initializer(
    context: CheckContext, variable: Variable, right_side: ast.Item, *, has_declared_length: bool
) -> None:
    element_kind: ElementKind = "untyped" if variable.is_untyped else "word" if variable.width == 2 else "byte"
    text = expressions.evaluate_text(context, right_side) if variable.width == 1 else None
    error_count = context.diagnostics.error_count
    content = (
        tuple(expressions.add_terminator(text))
        if text
        else InitializerEvaluator(context, element_kind, variable).evaluate_item(right_side)
    )
    if error_count != context.diagnostics.error_count:
        raise SourceError.from_location(right_side.location)
    element_count = len(content) // variable.width
    if has_declared_length and element_count > variable.length:
        raise SourceError.from_location(
            right_side.location,
            f"{variable.name} has length {variable.length}, but its initializer has {element_count} elements",
        )
    if not element_count and not has_declared_length:
        raise SourceError.from_location(right_side.location, f"the initializer of {variable.name} is empty")
    variable.initializer = content
    if not has_declared_length:
        variable.length = element_count + -element_count % prod(variable.row_shape)


def _set_fixed_address(context: CheckContext, variable: Variable, right_side: ast.Expression) -> int | None:
    """Place `variable` at the address `right_side`, and return that if it is a number."""
    result = expressions.require_word_range(expressions.check_expression(context, right_side), right_side)
    address = result.value
    if isinstance(address, VariableAccess) and isinstance(right_side, ast.Name):
        raise SourceError.from_location(
            right_side.location, f"this gives an address; to share {right_side.name}'s, write ADR({right_side.name})"
        )
    if not address.is_link_constant:
        raise SourceError.from_location(
            get_start_location(right_side), f"an address must be a constant; a starting value is {variable.name}=[...]"
        )
    if isinstance(address, Const) and address.number + variable.size > WORD_MAX + 1:
        raise SourceError.from_location(get_start_location(right_side), f"{variable.name} runs past the end of memory")
    variable.fixed_address, variable.is_volatile = address, True
    return result.exact


def _set_load_address(context: CheckContext, variable: Variable, node: ast.Expression) -> None:
    name, location = variable.name, get_start_location(node)
    if variable.fixed_address or variable.referent:
        raise SourceError.from_location(location, f"{name} already has an address")
    address = expressions.evaluate_constant(context, node, "the address after AT", 0)
    if address + variable.size > _RAM_END:
        raise SourceError.from_location(location, f"{name} runs past the end of RAM at ${_RAM_END - 1:04X}")
    if address % variable.alignment:
        raise SourceError.from_location(location, f"{name} must start on a multiple of {variable.alignment}")
    variable.fixed_address, variable.is_volatile, variable.is_loaded = Const(address), True, True


def _evaluate_power_of_two(context: CheckContext, expression: ast.Expression, keyword: str) -> int:
    number = expressions.evaluate_constant(context, expression, keyword, 1, 0x8000)
    if number.bit_count() != 1:
        raise SourceError.from_location(get_start_location(expression), f"{keyword} takes a power of two, not {number}")
    return number
