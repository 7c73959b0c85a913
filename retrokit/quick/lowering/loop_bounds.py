"""Starts a FOR loop: clamps its exact bounds to the counter's range, and skips the loop if no value is left."""

from typing import NamedTuple

from retrokit.quick.lowering.builder import FunctionBuilder
from retrokit.quick.semantic.constant_folding import (
    CONST_ZERO,
    SIGN_BIT,
    add_constant,
    convert_to_int,
    extend_sign,
    extract_low_byte,
    fold_binary,
    fold_comparison,
    fold_logical,
    negate_condition,
)
from retrokit.quick.semantic.symbols import WORD_MAX, Value
from retrokit.quick.semantic.typed_tree import Bound, Condition, Const, For, Term


class _EvaluatedBound(NamedTuple):
    """The low 16 bits of a bound, and whether the bound is outside the counter's range."""

    value: Value
    is_below: Condition
    is_above: Condition


def emit_loop_entry(builder: FunctionBuilder, loop: For) -> tuple[Value, Value]:
    """Jump past `loop` if it is empty, and return its first and last value, truncated to the counter's width."""
    span, stride = loop.counter_range, abs(loop.step)
    first, last = (
        bound._replace(terms=tuple(term._replace(value=builder.evaluate_once(term.value)) for term in bound.terms))
        for bound in (loop.first, loop.last)
    )
    lower, upper = (
        _evaluate_bound(builder, bound, span) for bound in ((first, last) if loop.step > 0 else (last, first))
    )
    count = _match_count_minus_one(last if loop.step > 0 else first, span)
    end = builder.get_label_block(loop.labels.break_label)
    builder.emit_jump_if(fold_logical(lower.is_above, not count and upper.is_below, short_circuit_value=True), end)

    # A first value that is out of range advances by whole steps.
    lowest: Value = Const(span.start)
    highest: Value = Const(span[-1])
    if loop.step > 1 and lower.is_below is not False:
        lowest = add_constant(_compute_remainder(builder, first, span.start, stride), span.start)
    elif loop.step < -1 and upper.is_above is not False:
        highest = fold_binary("-", highest, _compute_remainder(builder, first.negated, -span[-1], stride))

    def clamp_bound(value: Value, is_outside: Condition, limit: Value) -> Value:
        mask = Const(len(span) - 1)
        return builder.select_value(
            is_outside, fold_binary("&", limit, mask), fold_binary("&", value, mask), mask.number
        )

    low = clamp_bound(lower.value, lower.is_below, lowest)
    if count:
        builder.emit_jump_if(fold_comparison(">=", low, count), end)
    high = clamp_bound(upper.value, upper.is_above, highest)
    if not count:
        sides = (extend_sign(side) if span.start < 0 and loop.variable.width == 1 else side for side in (high, low))
        builder.emit_jump_if(fold_comparison("<", *sides, is_signed=span.start < 0), end)
    return (low, high) if loop.step > 0 else (high, low)


def _match_count_minus_one(upper: Bound, span: range) -> Value | None:
    """Return N if `upper` is N-1 and one comparison with N decides whether the loop runs."""
    if upper.constant == -1 and len(upper.terms) == 1 and span.start == 0:
        (term,) = upper.terms
        return term.value if term.minimum >= 0 and term.maximum in span and not term.is_subtracted else None
    return None


def _evaluate_bound(builder: FunctionBuilder, bound: Bound, span: range) -> _EvaluatedBound:
    if not bound.terms:
        return _EvaluatedBound(Const(bound.constant), bound.constant < span.start, bound.constant >= span.stop)
    if len(bound.terms) > 1:
        return _evaluate_wide_sum(builder, bound, span)
    (term,) = bound.terms
    is_below, is_within = (_compare_term(term, limit - bound.constant) for limit in (span.start, span.stop))
    return _EvaluatedBound(add_constant(term.value, bound.constant), is_below, negate_condition(is_within))


def _compare_term(term: Term, number: int) -> Condition:
    """Return the condition that `term` is less than `number`."""
    if not term.minimum < number <= term.maximum:
        return number > term.maximum
    is_signed = -SIGN_BIT <= term.minimum < 0 and term.maximum < SIGN_BIT
    bias = 0 if is_signed else _compute_bias(term)
    return fold_comparison("<", add_constant(term.value, bias), Const(number + bias), is_signed=is_signed)


def _compute_bias(term: Term) -> int:
    """Return the number to add to `term` so that the sum is an unsigned word."""
    return 0 if term.minimum >= 0 and term.maximum <= WORD_MAX else -term.minimum


def _evaluate_wide_sum(builder: FunctionBuilder, bound: Bound, span: range) -> _EvaluatedBound:
    """Evaluate the distance of `bound` from the start of `span` in three bytes: a word and a count of carries."""
    bias_total = sum(-_compute_bias(term) if term.is_subtracted else _compute_bias(term) for term in bound.terms)
    start = bound.constant - span.start - bias_total
    distance: Value = Const(start)
    carries: Value = Const(start >> 16)
    for term in bound.terms:
        operator, previous = "-" if term.is_subtracted else "+", distance
        distance = builder.evaluate_once(fold_binary(operator, previous, add_constant(term.value, _compute_bias(term))))
        has_wrapped = fold_comparison(">" if term.is_subtracted else "<", distance, previous)
        carries = builder.evaluate_once(extract_low_byte(fold_binary(operator, carries, convert_to_int(has_wrapped))))
    value, (minimum, maximum) = add_constant(distance, span.start), bound.value_limits
    if maximum < span.start or minimum >= span.stop:  # the distance may need more than three bytes
        return _EvaluatedBound(value, maximum < span.start, minimum >= span.stop)
    is_below = minimum < span.start and fold_comparison(">=", extract_low_byte(carries), Const(0x80))
    is_outside = fold_logical(
        fold_comparison("<>", extract_low_byte(carries), CONST_ZERO),
        fold_comparison(">", distance, Const(len(span) - 1)),
        short_circuit_value=True,
    )
    is_above = fold_logical(negate_condition(is_below), is_outside, short_circuit_value=False)
    return _EvaluatedBound(value, is_below, maximum >= span.stop and is_above)


def _compute_remainder(builder: FunctionBuilder, bound: Bound, origin: int, stride: int) -> Value:
    """Return the exact `bound` minus `origin`, modulo `stride`, which is computed one term at a time."""
    result: Value = Const((bound.value_limits[1] - origin) % stride)
    for term in bound.terms:
        if term.is_subtracted:
            shortfall = add_constant(term.value, -term.minimum)
        else:
            shortfall = fold_binary("-", Const(term.maximum), term.value)
        subtrahend = builder.evaluate_once(fold_binary("%", shortfall, Const(stride)))
        difference = fold_binary("-", result, subtrahend)
        needs_borrow = fold_comparison("<", result, subtrahend)
        result = builder.select_value(needs_borrow, add_constant(difference, stride), difference, stride - 1)
    return result
