"""Checks assignments. The same rules apply to arguments and to the results of commands."""

from typing import NamedTuple

from retrokit.quick.parser import ast
from retrokit.quick.parser.expressions import get_start_location
from retrokit.quick.semantic import aggregates, expressions
from retrokit.quick.semantic.array_views import ArrayView, create_static_view, create_view
from retrokit.quick.semantic.constant_folding import add_constant, fold_binary
from retrokit.quick.semantic.context import CheckContext
from retrokit.quick.semantic.scopes import TypedValue
from retrokit.quick.semantic.symbols import BYTE_MAX, Value, Variable
from retrokit.quick.semantic.typed_tree import Address, Assign, Const, MemoryAccess, VariableAccess
from retrokit.source.diagnostics import SourceError


class AssignmentTarget(NamedTuple):
    variable: Variable
    lvalue: VariableAccess | MemoryAccess | None  # None for a whole array or a row
    view: ArrayView | None = None  # that array or row, or else the array of the element


class TextSource(NamedTuple):
    """The source of a text copy: `array`, or else `literal`, which includes its terminator."""

    array: ArrayView | None
    literal: bytes = b""


def check_target(context: CheckContext, expression: ast.Expression) -> AssignmentTarget:
    """Return `expression` as an assignment target, and record the write."""
    if view := expressions.find_array(context, expression):
        target = AssignmentTarget(view.array, None, view)
    elif isinstance(expression, ast.IndexOrCall):
        array, element = expressions.check_element(context, expression)
        variable = context.resolve_symbol(expression.name, expression.location)
        assert isinstance(variable, Variable)
        target = AssignmentTarget(array, element, create_view(context, variable, expression.location))
    elif isinstance(expression, ast.HighByte):
        target = AssignmentTarget(*expressions.check_high_byte(context, expression))
    elif isinstance(expression, ast.Name):
        symbol = context.resolve_symbol(expression.name, expression.location)
        if isinstance(symbol, TypedValue):
            raise SourceError.from_location(
                expression.location, f"{expression.name} is a constant, so it cannot be changed"
            )
        target = make_variable_target(symbol)
    else:
        raise SourceError.from_location(
            get_start_location(expression), "this argument receives a result, so it must be a variable"
        )
    context.references.written[target.variable] = expression.location
    return target


def check_scalar_target(
    context: CheckContext, expression: ast.Expression
) -> tuple[Variable, VariableAccess | MemoryAccess]:
    """Return the variable and lvalue of the target `expression`. Raises SourceError if it is a whole array."""
    variable, lvalue, _ = check_target(context, expression)
    if lvalue is None:
        raise SourceError.from_location(
            expression.location, f"{variable.name} is an array; name one element, as in {variable.name}(0)"
        )
    return variable, lvalue


def check_updated_target(
    context: CheckContext, expression: ast.Expression
) -> tuple[Variable, VariableAccess | MemoryAccess]:
    """Return the variable and lvalue of `expression`, the target of a read-modify-write."""
    variable, lvalue = check_scalar_target(context, expression)
    if isinstance(lvalue, MemoryAccess):
        lvalue.is_updated = True
    return variable, lvalue


def make_variable_target(variable: Variable) -> AssignmentTarget:
    """Return the whole of `variable` as an assignment target."""
    if variable.is_array:
        return AssignmentTarget(variable, None, create_static_view(variable))
    return AssignmentTarget(variable, VariableAccess(variable))


def check_assignment(context: CheckContext, statement: ast.Assignment) -> None:
    """Check the plain or compound assignment `statement`, and emit it."""
    if statement.operator:
        variable, lvalue = check_updated_target(context, statement.target)
        operand = expressions.require_word_range(
            expressions.check_expression(context, statement.value), statement.value
        )
        result = expressions.apply_operator(
            statement.operator, expressions.read_lvalue(context, variable, lvalue), operand, context.location
        )
        context.block.append(Assign(context.location, lvalue, result.value))
        return
    if record := aggregates.find_record(context, statement.target):
        _copy_record(context, statement, record.type_name)
        return
    try:
        destination = check_target(context, statement.target)
    except SourceError:
        with context.diagnostics:
            expressions.check_expression(context, statement.value)  # report the errors of the right side too
        raise
    emit_assignment(context, destination, statement.value)


def _copy_record(context: CheckContext, statement: ast.Assignment, type_name: str) -> None:
    targets, sources = (
        aggregates.split_record(context, side, type_name) for side in (statement.target, statement.value)
    )
    for target, source in zip(targets, sources, strict=True):
        destination = check_target(context, target)
        if destination.view and (view := expressions.find_array(context, source)):
            context.call_runtime(
                "move",
                reads=view.address,
                source=view.address,
                target=destination.view.address,
                count=destination.view.size,
            )
        else:
            emit_assignment(context, destination, source)


def emit_assignment(context: CheckContext, destination: AssignmentTarget, source: ast.Expression) -> None:
    """Check the expression `source`, and emit its assignment to `destination`."""
    variable, lvalue, _ = destination
    if variable.is_array and (variable.width == 1 or lvalue is None):
        text = check_text_source(context, source)
        if text and variable.width == 1:
            emit_text_copy(context, destination, text)
            return
    if lvalue is None:
        requirement = "takes text or another array" if variable.width == 1 else "cannot be assigned as a whole"
        raise SourceError.from_location(
            get_start_location(source), f"the array {variable.name} {requirement}; for one element, give an index"
        )
    if variable.is_untyped and isinstance(lvalue, MemoryAccess) and _is_word_source(context, source):
        lvalue = MemoryAccess(lvalue.address, 2)
    context.block.append(Assign(context.location, lvalue, check_scalar_source(context, lvalue, source)))


def check_scalar_source(context: CheckContext, lvalue: VariableAccess | MemoryAccess, source: ast.Expression) -> Value:
    """Return the value that an assignment of `source` stores in `lvalue`."""
    if lvalue.width == 1 and expressions.evaluate_text(context, source):
        raise SourceError.from_location(
            get_start_location(source), "text does not fit in a BYTE; one character is written 'A'"
        )
    if lvalue.width == 2 and isinstance(lvalue, VariableAccess) and isinstance(source, ast.IndexOrCall):
        entry = context.scope.find_entry(source.name)
        if entry and isinstance(entry.symbol, Variable) and entry.symbol.is_untyped:
            return MemoryAccess(expressions.check_element(context, source)[1].address, 2)
    return expressions.check_value(context, source)


def _is_word_source(context: CheckContext, source: ast.Expression) -> bool:
    """Return whether assigning `source` to an element of an untyped ARRAY writes two bytes."""
    if isinstance(source, ast.Name) and isinstance(
        symbol := context.resolve_symbol(source.name, source.location), Variable
    ):
        return symbol.width == 2
    with context.capture_block():
        last_result, context.last_result = context.last_result, None
        result = expressions.check_expression(context, source)
        context.last_result = last_result
    return result.exact is not None and (result.is_address or not -0x80 <= result.exact <= BYTE_MAX)


def check_text_source(context: CheckContext, source: ast.Expression) -> TextSource | None:
    """Return `source` as a TextSource, or None if it is neither a text literal nor a byte array."""
    if text := expressions.evaluate_text(context, source):
        return TextSource(None, expressions.add_terminator(text))
    view = expressions.find_array(context, source)
    return TextSource(view) if view and view.array.width == 1 else None


def emit_text_copy(context: CheckContext, destination: AssignmentTarget, source: TextSource) -> None:
    """Emit a copy of the text `source` to `destination`, truncated to fit the array with its terminator."""
    _, lvalue, view = destination
    assert view
    start, size = lvalue.address if isinstance(lvalue, MemoryAccess) else view.address, view.size
    offset = _compute_offset(view.address, start)
    if isinstance(offset, Const) and isinstance(size, Const) and not source.array:
        if (capacity := size.number - offset.number) > 0:
            text = source.literal[:-1][: capacity - 1] + source.literal[-1:]
            emit_data_copy(context, tuple(text), start)
        return
    source_address = source.array.address if source.array else context.intern_data(tuple(source.literal))
    terminator = Const(source.literal[-1] if source.literal else 0)
    last_address = fold_binary("+", view.address, add_constant(size, -1))
    max_length = source.array.size if source.array else Const(len(source.literal))
    context.call_runtime(
        "copy_text",
        terminator,
        reads=source_address,
        source=source_address,
        target=start,
        count=last_address,
        right=max_length,
    )


def _compute_offset(base: Value, address: Value) -> Value | None:
    if isinstance(base, Address) and isinstance(address, Address):
        return Const(address.offset - base.offset)
    return fold_binary("-", address, base) if isinstance(base, Const) else None


def emit_data_copy(context: CheckContext, content: tuple[int | Value, ...], destination: Value) -> None:
    """Emit a copy of the constant bytes `content` to the address `destination`."""
    if len(content) > BYTE_MAX:
        context.call_runtime("move", source=context.intern_data(content), target=destination, count=Const(len(content)))
    elif content:
        context.emit_primitive("copy", context.intern_data(content), destination, Const(len(content)))
