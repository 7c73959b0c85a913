"""Checks the commands for arithmetic, memory and machine code."""

from collections.abc import Callable

from retrokit.quick.parser import ast
from retrokit.quick.parser.ast import Expression
from retrokit.quick.semantic import assignments, builtin_functions, expressions
from retrokit.quick.semantic.constant_folding import (
    CONST_ZERO,
    add_constant,
    extend_sign,
    extract_low_byte,
    fold_binary,
    get_constant,
    split_link_constant,
)
from retrokit.quick.semantic.context import CheckContext
from retrokit.quick.semantic.initializers import InitializerEvaluator
from retrokit.quick.semantic.symbols import BYTE_MAX, Routine, Value, Variable
from retrokit.quick.semantic.typed_tree import Address, Assign, Const, MemoryAccess, get_address, iterate_symbols
from retrokit.source.diagnostics import SourceError

type CommandChecker = Callable[..., None]

_PAGE = Const(0x100)
_ADDRESS_RESULT = Const(208)  # the word that VADR and PADR set


def _emit_result(context: CheckContext, result: Expression, value: Value) -> None:
    context.block.append(Assign(context.location, assignments.check_scalar_target(context, result)[1], value))


def check_byte_value(context: CheckContext, expression: Expression) -> Value:
    """Return the low byte of the value of `expression`."""
    return extract_low_byte(expressions.check_value(context, expression))


def _make_arithmetic_checker(operator: str) -> CommandChecker:
    def check_arithmetic(context: CheckContext, first: Expression, second: Expression, result: Expression) -> None:
        left, right = (
            expressions.require_word_range(expressions.check_expression(context, side), side)
            for side in (first, second)
        )
        # These commands wrap at 16 bits, even with constant operands.
        left, right = (
            side._replace(exact=None, is_signed=side.is_signed or context.is_sign_mode) for side in (left, right)
        )
        _emit_result(context, result, expressions.apply_operator(operator, left, right, context.location).value)

    return check_arithmetic


def _make_shift_checker(operator: str, width: int) -> CommandChecker:
    def check_shift(context: CheckContext, subject: Expression) -> None:
        variable, lvalue = assignments.check_updated_target(context, subject)
        if lvalue.width != width:
            raise SourceError.from_location(
                subject.location, f"this shifts a {'BYTE' if width == 1 else 'WORD'}, and {variable.name} is not"
            )
        operand = extend_sign(lvalue) if operator == "s>>" and width == 1 else lvalue
        context.block.append(Assign(context.location, lvalue, fold_binary(operator, operand, Const(1))))

    return check_shift


def _make_poke_checker(width: int) -> CommandChecker:
    def check_poke(context: CheckContext, address: Expression, source: Expression) -> None:
        lvalue = expressions.make_raw_access(context, expressions.check_unsigned_value(context, address), width)
        context.record_absolute_write(lvalue.address, Const(width))
        value = assignments.check_scalar_source(context, lvalue, source)
        context.block.append(Assign(context.location, lvalue, value))

    return check_poke


def _make_peek_checker(width: int) -> CommandChecker:
    def check_peek(context: CheckContext, address: Expression, result: Expression) -> None:
        _emit_result(
            context,
            result,
            expressions.make_raw_access(context, expressions.check_unsigned_value(context, address), width),
        )

    return check_peek


def _check_clr(context: CheckContext, page: Expression, page_count: Expression) -> None:
    address, size = (fold_binary("*", check_byte_value(context, side), _PAGE) for side in (page, page_count))
    context.record_absolute_write(address, size)
    context.emit_primitive("fill", address, size, CONST_ZERO)


def _check_fill(context: CheckContext, address_node: Expression, count: Expression, fill_byte: Expression) -> None:
    address, size = (
        expressions.check_unsigned_value(context, address_node),
        expressions.check_unsigned_value(context, count),
    )
    context.record_absolute_write(address, size)
    context.emit_primitive("fill", address, size, check_byte_value(context, fill_byte))


def _check_move(context: CheckContext, origin: Expression, destination: Expression, count: Expression) -> None:
    source, target, size = (expressions.check_unsigned_value(context, side) for side in (origin, destination, count))
    _record_copy(context, source, target, size, is_unknown=False)
    if size.max_value <= BYTE_MAX and _are_disjoint(source, target, size.max_value):
        context.emit_primitive("copy", source, target, size)
    else:
        context.call_runtime("move", reads=source, source=source, target=target, count=size)


def _are_disjoint(source: Value, target: Value, size: int) -> bool:
    if isinstance(source, Const) and isinstance(target, Const):
        return abs(source.number - target.number) >= size
    first, second = (split_link_constant(side)[1] for side in (source, target))
    if isinstance(first, Address) and isinstance(target, Const) and target.number + size <= _PAGE.number:
        return isinstance(first.symbol, Variable) and first.symbol.is_array and not first.symbol.fixed_address
    if not (isinstance(first, Address) and isinstance(second, Address)) or first.symbol is second.symbol:
        return False
    return all(isinstance(side.symbol, Variable) and not side.symbol.fixed_address for side in (first, second))


def _check_player(
    context: CheckContext, page: Expression, row: Expression, count: Expression, origin: Expression
) -> None:
    start = fold_binary("*", check_byte_value(context, page), _PAGE)
    target = fold_binary("+", start, check_byte_value(context, row))
    size, source = check_byte_value(context, count), expressions.check_unsigned_value(context, origin)
    is_legacy_source = context.program.dialect.is_original or not context.program.uses_extensions
    is_unknown = get_constant(start) == 0 or (is_legacy_source and not start.is_link_constant)
    _record_copy(context, source, target, size, is_unknown=is_unknown)
    if is_unknown and not (target.is_link_constant and source.is_link_constant and size.is_link_constant):
        context.call_runtime("copy_without_pointers", size, reads=source, source=source, target=target)
    else:
        context.emit_primitive("copy", source, target, size)


def _record_copy(context: CheckContext, source: Value, target: Value, size: Value, *, is_unknown: bool) -> None:
    if not source.is_link_constant or source.max_value <= BYTE_MAX:
        context.record_feature("zero page save")
    if is_unknown or (isinstance(target, Const) and target.number <= BYTE_MAX):
        context.record_feature("zero page copy")
        context.record_absolute_write(target, Const(size.max_value) if size.max_value <= BYTE_MAX else size)
    else:
        context.record_absolute_write(target, size)


def _check_vadr(context: CheckContext, name: Expression, result: Expression | None = None) -> None:
    if isinstance(name, ast.HighByte):
        address = expressions.check_high_byte(context, name)[1].address
    else:
        address = builtin_functions.check_address_operand(context, name)
    if result is None:
        context.record_absolute_write(_ADDRESS_RESULT, Const(2))
        context.block.append(Assign(context.location, MemoryAccess(_ADDRESS_RESULT, 2), address))
    else:
        _emit_result(context, result, address)


def _check_padr(context: CheckContext, name: Expression) -> None:
    if not isinstance(name, ast.Name):
        raise SourceError.from_location(context.location, "PADR takes the name of a routine, without a dot")
    _check_vadr(context, ast.ProcedureCall(name.location, name.name, ()))


def _check_data(context: CheckContext, statement: ast.Command) -> None:
    assert statement.items
    if len(statement.arguments) != 1:
        raise SourceError.from_location(
            context.location, "DATA is written DATA(target), and then a list in square brackets"
        )
    view = expressions.find_array(context, statement.arguments[0])
    array = view.array if view else None
    if array and not array.is_untyped:
        content = InitializerEvaluator(context, "word" if array.width == 2 else "byte").evaluate_item(statement.items)
    else:
        content = InitializerEvaluator(context, "untyped").evaluate_item(statement.items)
    if view and len(content) > (size := view.size.max_value):
        raise SourceError.from_location(
            context.location, f"{view.array.name} has {size} bytes, but this list has {len(content)}"
        )
    target = view.address if view else expressions.check_unsigned_value(context, statement.arguments[0])
    if array:
        context.references.written[array] = context.location
    else:
        context.record_absolute_write(target, Const(len(content)))
    assignments.emit_data_copy(context, content, target)


def _check_inline(context: CheckContext, statement: ast.Command) -> None:
    assert statement.items
    context.record_feature("foreign code")
    content = InitializerEvaluator(context, "code").evaluate_item(statement.items)
    context.emit_primitive("inline", *(Const(item) if isinstance(item, int) else item for item in content))


def _check_machine_call(
    context: CheckContext, a: Expression, x: Expression, y: Expression, address_node: Expression
) -> None:
    registers = [check_byte_value(context, register) for register in (a, x, y)]
    address = expressions.check_unsigned_value(context, address_node)
    context.record_feature("foreign code")
    if not address.is_link_constant or any(isinstance(symbol, Routine) for symbol in iterate_symbols(address)):
        context.record_feature("indirect call")
    context.emit_primitive("call", *registers, address)


def _make_register_checker(offset: int) -> CommandChecker:
    def check_register(context: CheckContext, result: Expression) -> None:
        context.record_feature("registers")
        _emit_result(
            context,
            result,
            MemoryAccess(add_constant(get_address(context.program.runtime.get_variable("REGISTERS")), offset), 1),
        )

    return check_register


_OPERATORS = {"ADD": "+", "SUB": "-", "MULT": "*", "DIV": "/", "AND": "&", "OR": "|", "EOR": "^"}
_SHIFTS = {"ASL": "<<", "LSR": ">>", "ASR": "s>>"}
COMMANDS: dict[str, tuple[str, CommandChecker]] = {
    **{name: ("a,b,result", _make_arithmetic_checker(operator)) for name, operator in _OPERATORS.items()},
    **{f"{name}B": ("variable", _make_shift_checker(operator, 1)) for name, operator in _SHIFTS.items()},
    **{f"{name}W": ("variable", _make_shift_checker(operator, 2)) for name, operator in _SHIFTS.items()},
    **{f"REG{name}": ("result", _make_register_checker(offset)) for offset, name in enumerate("AXYP")},
    "POKE": ("address,value", _make_poke_checker(1)),
    "DPOKE": ("address,value", _make_poke_checker(2)),
    "PEEK": ("address,result", _make_peek_checker(1)),
    "DPEEK": ("address,result", _make_peek_checker(2)),
    "CLR": ("page,pages", _check_clr),
    "FILL": ("address,count,value", _check_fill),
    "BMOVE": ("from,to,count", _check_move),
    "FMOVE": ("from,to,count", _check_move),
    "PLAYER": ("page,y,count,from", _check_player),
    "VADR": ("variable|variable,result", _check_vadr),
    "PADR": ("routine", _check_padr),
    "DATA": ("...", _check_data),
    "INLINE": ("...", _check_inline),
    "CALL": ("a,x,y,address", _check_machine_call),
}
