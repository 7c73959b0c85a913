"""SIN and COS: computed by the compiler for a constant angle, and otherwise read from a table that it generates."""

import math
from collections.abc import Callable

from retrokit.quick.parser import ast
from retrokit.quick.parser.expressions import get_start_location
from retrokit.quick.semantic import expressions
from retrokit.quick.semantic.constant_folding import extend_sign, extract_low_byte, fold_binary
from retrokit.quick.semantic.context import CheckContext
from retrokit.quick.semantic.scopes import TypedValue, make_constant
from retrokit.quick.semantic.symbols import BYTE_MAX, Value
from retrokit.quick.semantic.typed_tree import Const, MemoryAccess
from retrokit.source.diagnostics import SourceError

_DEFAULT_PERIOD = 256
_SIGNED_BYTE_MAX = 0x7F


def check_wave(
    function: Callable[[float], float],
    context: CheckContext,
    angle_node: ast.Expression,
    amplitude_node: ast.Expression,
    period_node: ast.Expression | None = None,
) -> TypedValue:
    """Return the amplitude times `function` of the angle, of which a full turn has `period_node` steps."""
    angle = expressions.check_expression(context, angle_node)
    amplitude = expressions.evaluate_constant(context, amplitude_node, "the amplitude", -0x7FFF, 0x7FFF)
    period = expressions.evaluate_constant(context, period_node, "the period", 1) if period_node else _DEFAULT_PERIOD

    def compute_sample(step: int) -> int:
        # The first rounding removes the floating-point error, so that exact halves round away from 0 symmetrically.
        exact = round(amplitude * function(math.tau * (step % period) / period), 8)
        return int(exact + math.copysign(0.5, exact))

    if angle.exact is not None:
        return make_constant(compute_sample(angle.exact))._replace(is_signed=True)
    if period > _DEFAULT_PERIOD or period.bit_count() != 1:
        raise SourceError.from_location(
            get_start_location(period_node or angle_node),
            f"for an angle that is not constant, the period must be a power of two up to 256, not {period}",
        )
    index = extract_low_byte(fold_binary("&", angle.value, Const(period - 1)))
    samples = [compute_sample(step) for step in range(period)]

    def read_table(table_index: Value, shift: int) -> Value:
        table = context.intern_data(tuple(sample >> shift & BYTE_MAX for sample in samples))
        return MemoryAccess(fold_binary("+", table_index, table), 1)

    if abs(amplitude) <= _SIGNED_BYTE_MAX:
        return TypedValue(extend_sign(read_table(index, 0)), is_signed=True)
    index = context.evaluate_once(index)
    high_part = fold_binary("<<", read_table(index, 8), Const(8))
    return TypedValue(fold_binary("|", high_part, read_table(index, 0)), is_signed=True)
