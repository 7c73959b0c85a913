"""Checks calls of the built-in functions. `FUNCTIONS` maps each name to its checker."""

import math
from collections.abc import Callable
from functools import partial

from retrokit.quick.parser import ast
from retrokit.quick.parser.expressions import get_start_location
from retrokit.quick.semantic import aggregates, expressions, trigonometry
from retrokit.quick.semantic.array_views import ArrayView
from retrokit.quick.semantic.constant_folding import (
    extend_sign,
    extract_high_byte,
    extract_low_byte,
    fold_absolute,
    fold_binary,
    to_signed_word,
)
from retrokit.quick.semantic.context import CheckContext, get_system_address
from retrokit.quick.semantic.scopes import TypedValue, make_constant
from retrokit.quick.semantic.symbols import BYTE_MAX, Value, Variable
from retrokit.quick.semantic.typed_tree import Address, Const, MemoryAccess, MinMax, get_address
from retrokit.source.diagnostics import SourceError

_IOCB_SIZE = 16
# The accepted argument counts and their description, for the functions that do not take one argument.
_ARGUMENT_COUNTS = {
    **dict.fromkeys(("MIN", "MAX"), ((2,), "two")),
    **dict.fromkeys(("SIN", "COS"), ((2, 3), "an angle, an amplitude and optionally a period")),
}


def check_function_call(context: CheckContext, call: ast.IndexOrCall) -> TypedValue:
    """Return the value of `call`, a call of a built-in function."""
    function = FUNCTIONS[call.name]
    argument_counts, description = _ARGUMENT_COUNTS.get(call.name, ((1,), "one argument"))
    if len(call.arguments) not in argument_counts:
        raise SourceError.from_location(call.location, f"as a function, {call.name} takes {description}")
    return function(context, *call.arguments)


def check_address_operand(context: CheckContext, target: ast.Expression) -> Value:
    """Return the address of `target`: a variable, an array element, a text literal or a routine."""
    if isinstance(target, ast.IndexOrCall):
        row = expressions.find_array(context, target)
        return row.address if row else expressions.check_element(context, target)[1].address
    if isinstance(target, ast.ProcedureCall) and not target.arguments:
        routine = context.program.resolve_routine(target.name, target.location)
        context.references.addressed[routine] = target.location
        return Address(routine)
    if isinstance(target, ast.Name) and isinstance(
        variable := context.resolve_symbol(target.name, target.location), Variable
    ):
        if variable.referent:
            return expressions.check_value(context, target)
        variable.is_volatile = True
        return get_address(variable)
    if text := expressions.evaluate_text(context, target):
        return expressions.check_value(context, text)
    raise SourceError.from_location(
        get_start_location(target), "only a variable, an element of an array, text or a routine has an address"
    )


def check_channel(context: CheckContext, channel: ast.Expression) -> Value:
    """Return the IOCB offset of the channel number `channel`."""
    result = expressions.check_expression(context, channel)
    if result.exact is not None:
        expressions.evaluate_constant(context, channel, "a channel", 0, 7)
    return extract_low_byte(fold_binary("*", result.value, Const(_IOCB_SIZE)))


def _check_len(context: CheckContext, subject: ast.Expression) -> TypedValue:
    if text := expressions.evaluate_text(context, subject):
        return make_constant(len(text.characters))
    if (record := aggregates.find_record(context, subject)) and isinstance(subject, ast.Name | ast.IndexOrCall):
        index_count = len(subject.arguments) if isinstance(subject, ast.IndexOrCall) else 0
        if index_count < record.dimension_count:
            subject = subject._replace(name=record.name + record.field_suffixes[0])
    return _make_count(_check_measured_array(context, subject, "LEN takes the name of an array, or text").length)


def _check_sizeof(context: CheckContext, subject: ast.Expression) -> TypedValue:
    return _make_count(_check_measured_array(context, subject, "SIZEOF takes the name of an array").size)


def _check_measured_array(context: CheckContext, subject: ast.Expression, error_message: str) -> ArrayView:
    if isinstance(subject, ast.Name | ast.IndexOrCall):
        context.program.evaluate_entry(context.lookup_entry(subject.name, subject.location), subject.location)
    if view := expressions.find_array(context, subject):
        return view
    raise SourceError.from_location(get_start_location(subject), error_message)


def _make_count(value: Value) -> TypedValue:
    return make_constant(value.number) if isinstance(value, Const) else TypedValue(value)


def _make_unary_checker(
    evaluate: Callable[[int], int], build_value: Callable[[Value], Value], *, keeps_sign: bool = False
) -> Callable[..., TypedValue]:
    def check_function(context: CheckContext, argument: ast.Expression) -> TypedValue:
        operand = expressions.check_expression(context, argument)
        if operand.exact is not None:
            return make_constant(evaluate(operand.exact))
        return TypedValue(build_value(operand.value), keeps_sign and operand.is_signed)

    return check_function


def _check_signed(context: CheckContext, argument: ast.Expression) -> TypedValue:
    operand = expressions.check_expression(context, argument)
    if operand.exact is not None:
        return make_constant(to_signed_word(operand.exact))._replace(is_signed=True)
    is_stored_value = isinstance(argument, ast.Name | ast.ProcedureCall) or (
        isinstance(argument, ast.IndexOrCall)
        and (argument.name in ("PEEK", "LO", "HI") or argument.name not in FUNCTIONS)
    )
    return TypedValue(
        extend_sign(operand.value) if is_stored_value and operand.value.max_value <= BYTE_MAX else operand.value, True
    )


def _make_min_max_checker(operator: str, evaluate: Callable[[int, int], int]) -> Callable[..., TypedValue]:
    def check_function(context: CheckContext, first: ast.Expression, second: ast.Expression) -> TypedValue:
        left, right = (
            expressions.require_word_range(expressions.check_expression(context, side), side)
            for side in (first, second)
        )
        if left.exact is not None and right.exact is not None:
            return make_constant(evaluate(left.exact, right.exact))
        is_signed = left.is_signed or right.is_signed
        return TypedValue(MinMax(operator, left.value, right.value, is_signed=is_signed), is_signed)

    return check_function


def _make_peek_checker(width: int) -> Callable[..., TypedValue]:
    return lambda context, address: TypedValue(
        expressions.make_raw_access(context, expressions.check_unsigned_value(context, address), width)
    )


def _check_status(context: CheckContext, channel: ast.Expression) -> TypedValue:
    return TypedValue(MemoryAccess(fold_binary("+", check_channel(context, channel), get_system_address("ICSTA")), 1))


FUNCTIONS: dict[str, Callable[..., TypedValue]] = {
    "PEEK": _make_peek_checker(1),
    "DPEEK": _make_peek_checker(2),
    "LO": _make_unary_checker(lambda number: number & BYTE_MAX, extract_low_byte),
    "HI": _make_unary_checker(lambda number: number >> 8 & BYTE_MAX, extract_high_byte),
    "ABS": _make_unary_checker(lambda number: abs(to_signed_word(number)), fold_absolute, keeps_sign=True),
    "ADR": lambda context, target: TypedValue(check_address_operand(context, target), is_address=True),
    "LEN": _check_len,
    "SIZEOF": _check_sizeof,
    "SIN": partial(trigonometry.check_wave, math.sin),
    "COS": partial(trigonometry.check_wave, math.cos),
    "MIN": _make_min_max_checker("<", min),
    "MAX": _make_min_max_checker(">=", max),
    "SIGNED": _check_signed,
    "STATUS": _check_status,
}
