"""Resolves the operands that V2.0 accepts: a number, a variable, an array, one of its elements, or text."""

from typing import NamedTuple

from retrokit.quick.parser import ast
from retrokit.quick.semantic.constant_folding import add_constant
from retrokit.quick.semantic.context import CheckContext
from retrokit.quick.semantic.scopes import TypedValue
from retrokit.quick.semantic.symbols import BYTE_MAX, WORD_MAX, Value, Variable
from retrokit.quick.semantic.typed_tree import get_address

_MIN_NEGATIVE_BYTE = 0xFF80


class ExtensionSyntaxError(Exception):
    """The statement is not one that V2.0 accepts, so the default rules apply to it."""


class Number(NamedTuple):
    """An unsigned 16-bit `value`. Its `width` is 1 from -128 to 255, unless it is written with `!`."""

    value: int
    width: int


class Scalar(NamedTuple):
    """The `width` bytes at `address`."""

    address: Value
    width: int


class Element(NamedTuple):
    """The bytes of the array at `address`, from the low byte of `offset` on. The other operand sets the width."""

    address: Value
    offset: Number | Scalar


class WholeArray(NamedTuple):
    address: Value
    size: int


class Text(NamedTuple):
    characters: bytes


type Operand = Number | Scalar | Element | WholeArray | Text


def resolve_operand(context: CheckContext, expression: ast.Item) -> Operand:
    """Return `expression` as an operand. Raises ExtensionSyntaxError if V2.0 has no such operand."""
    match expression:
        case ast.NumberLiteral(value=value, is_wide=is_wide):
            return make_number(value, is_wide=is_wide)
        case ast.OperatorExpression(
            location, "-", ast.NumberLiteral(zero_location), ast.NumberLiteral(value=value, is_wide=is_wide)
        ) if zero_location == location:  # a negation, which is parsed as 0-x
            return make_number(-value, is_wide=is_wide)
        case ast.TextLiteral(characters=text, in_screen_codes=False) if len(text) < BYTE_MAX and 0 not in text:
            return Text(text)
        case ast.Name(location, name):
            symbol = context.resolve_symbol(name, location)
            if not isinstance(symbol, TypedValue):
                return make_variable_operand(symbol)
            if symbol.exact is not None and -0x8000 <= symbol.exact <= WORD_MAX:
                return make_number(symbol.exact)
        case ast.HighByte(variable=name):
            return Scalar(add_constant(resolve_as(context, name, Scalar).address, 1), 1)
        case ast.IndexOrCall(location, name, (offset,)) if context.scope.find_entry(name):
            array = resolve_as(context, ast.Name(location, name), WholeArray)
            return Element(array.address, resolve_value(context, offset))
    raise ExtensionSyntaxError


def resolve_as[T](context: CheckContext, expression: ast.Item, kind: type[T]) -> T:
    """Return `expression` as an operand of the class `kind`, or raise ExtensionSyntaxError."""
    operand = resolve_operand(context, expression)
    if not isinstance(operand, kind):
        raise ExtensionSyntaxError
    return operand


def resolve_value(context: CheckContext, expression: ast.Item) -> Number | Scalar:
    """Return `expression` as a number or a scalar variable, or raise ExtensionSyntaxError."""
    operand = resolve_operand(context, expression)
    if not isinstance(operand, Number | Scalar):
        raise ExtensionSyntaxError
    return operand


def resolve_target(context: CheckContext, expression: ast.Expression) -> Scalar | Element | WholeArray:
    """Return `expression` as an operand that is written to, and record the write."""
    operand = resolve_operand(context, expression)
    if isinstance(operand, Number | Text):
        raise ExtensionSyntaxError
    name = expression.variable if isinstance(expression, ast.HighByte) else expression
    assert isinstance(name, ast.Name | ast.IndexOrCall)
    variable = context.resolve_symbol(name.name, name.location)
    assert isinstance(variable, Variable)
    context.references.written[variable] = name.location
    return operand


def resolve_scalar_target(context: CheckContext, expression: ast.Expression) -> Scalar:
    """Return `expression` as a scalar variable that is written to, and record the write."""
    resolve_target(context, expression)
    return resolve_as(context, expression, Scalar)


def make_number(value: int, *, is_wide: bool = False) -> Number:
    """Return the operand for the constant `value`, which is a WORD if `is_wide`."""
    value &= WORD_MAX
    return Number(value, 2 if is_wide or BYTE_MAX < value < _MIN_NEGATIVE_BYTE else 1)


def make_variable_operand(variable: Variable) -> Scalar | WholeArray:
    """Return the whole of `variable` as an operand. Raises ExtensionSyntaxError if V2.0 has no such type."""
    if not has_original_type(variable):
        raise ExtensionSyntaxError
    address = get_address(variable)
    return WholeArray(address, variable.size) if variable.is_array else Scalar(address, variable.width)


def has_original_type(variable: Variable) -> bool:
    """Return whether `variable` is an unsigned BYTE or WORD, or a plain ARRAY of at most 255 bytes."""
    if variable.referent:
        return False
    return variable.is_untyped and variable.size <= BYTE_MAX if variable.is_array else not variable.is_signed
