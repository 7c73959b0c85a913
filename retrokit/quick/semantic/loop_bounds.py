"""Checks the bounds of FOR loops, whose arithmetic is exact and does not wrap at 16 bits."""

from retrokit.quick.parser import ast
from retrokit.quick.semantic import expressions
from retrokit.quick.semantic.constant_folding import CONST_ZERO, SIGN_BIT, add_constant, fold_binary, to_signed_word
from retrokit.quick.semantic.context import CheckContext
from retrokit.quick.semantic.scopes import TypedValue
from retrokit.quick.semantic.symbols import WORD_MAX
from retrokit.quick.semantic.typed_tree import Bound, Const, SignExtend, Term


def check_bound(context: CheckContext, expression: ast.Expression, *, is_signed: bool) -> tuple[TypedValue, Bound]:
    """Return the 16-bit value of `expression` and its exact Bound. `is_signed` is the counter's signedness."""
    is_arithmetic = isinstance(expression, ast.OperatorExpression) and expression.operator in ("+", "-", "*")
    if not is_arithmetic or expressions.evaluate_text(context, expression):
        result = expressions.check_expression(context, expression)
        return result, _make_single_term_bound(result, is_signed=is_signed)
    assert isinstance(expression, ast.OperatorExpression) and expression.left is not None
    (left, first), (right, second) = (
        check_bound(context, side, is_signed=is_signed) for side in (expression.left, expression.right)
    )
    result = expressions.apply_source_operator(expression, left, right)
    if result.exact is not None:
        return result, Bound(result.exact)
    if expression.operator == "*":
        extreme_products = [
            factor * other_factor for factor in first.value_limits for other_factor in second.value_limits
        ]
        if max(extreme_products) - min(extreme_products) > WORD_MAX:
            return result, _make_single_term_bound(result, is_signed=is_signed)
        return result, Bound(0, (Term(result.value, min(extreme_products), max(extreme_products)),))
    return result, _add_bounds(first, second.negated if expression.operator == "-" else second)


def _make_single_term_bound(operand: TypedValue, *, is_signed: bool) -> Bound:
    value = operand.value
    if operand.exact is not None:
        return Bound(operand.exact)
    if isinstance(value, SignExtend):
        return Bound(0, (Term(value, -0x80, 0x7F),))
    may_be_negative = (is_signed or operand.is_signed) and value.max_value >= SIGN_BIT
    if isinstance(value, Const):
        return Bound(to_signed_word(value.number) if may_be_negative else value.number)
    return Bound(0, (Term(value, -0x8000, 0x7FFF) if may_be_negative else Term(value, 0, value.max_value),))


def _add_bounds(first: Bound, second: Bound) -> Bound:
    constant, terms = first.constant + second.constant, (*first.terms, *second.terms)
    minimum, maximum = Bound(0, terms).value_limits
    if not terms or maximum - minimum > WORD_MAX:
        return Bound(constant, terms)
    value = fold_binary("-", CONST_ZERO, terms[0].value) if terms[0].is_subtracted else terms[0].value
    for term in terms[1:]:
        value = fold_binary("-" if term.is_subtracted else "+", value, term.value)
    # An address in an array never wraps.
    if value.is_link_constant and (minimum, maximum) == (0, WORD_MAX) and constant > 0:
        value, constant = add_constant(value, constant), 0
    return Bound(constant, (Term(value, minimum, maximum),))
