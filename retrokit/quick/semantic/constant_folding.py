"""Constructs values and conditions in simplified form, and computes the upper bound of each value."""

import operator as operators
from collections.abc import Callable

from retrokit.quick.semantic.symbols import BYTE_MAX, WORD_MAX, Value, Variable
from retrokit.quick.semantic.typed_tree import (
    AbsoluteValue,
    Address,
    BinaryOp,
    BoolToInt,
    Compare,
    Condition,
    ConditionWithCalls,
    Const,
    LogicalOp,
    MemoryAccess,
    SignExtend,
    VariableAccess,
    iterate_condition_parts,
)

SIGN_BIT = 0x8000
CONST_ZERO = Const(0)
_COMMUTATIVE = ("+", "*", "&", "|", "^")
_NEGATED_COMPARISONS = {"=": "<>", "<>": "=", "<": ">=", ">=": "<"}
_SWAPPED_COMPARISONS = {"=": "=", "<>": "<>", "<": ">", ">": "<", "<=": ">=", ">=": "<="}


def _divide_toward_zero(left: int, right: int) -> int:
    return -1 if right == 0 else abs(left) // abs(right) * (1 if (left < 0) == (right < 0) else -1)


ARITHMETIC_OPERATORS: dict[str, Callable[[int, int], int]] = {
    "+": operators.add,
    "-": operators.sub,
    "*": operators.mul,
    "/": _divide_toward_zero,
    "%": lambda left, right: left - _divide_toward_zero(left, right) * right,
    "<<": lambda left, right: left << min(right & WORD_MAX, 32),
    ">>": lambda left, right: left >> (right & WORD_MAX),
    "&": operators.and_,
    "|": operators.or_,
    "^": operators.xor,
}
COMPARISON_OPERATORS: dict[str, Callable[[int, int], bool]] = {
    "=": operators.eq,
    "<>": operators.ne,
    "<": operators.lt,
    ">": operators.gt,
    "<=": operators.le,
    ">=": operators.ge,
}


def to_signed_word(number: int) -> int:
    """Return the low 16 bits of `number` as a two's complement integer."""
    return (number & WORD_MAX ^ SIGN_BIT) - SIGN_BIT


def get_constant(value: Value) -> int | None:
    """Return the number of `value` if it is a Const, else None."""
    return value.number if isinstance(value, Const) else None


def has_placed_read(value: Value) -> bool:
    """Return whether `value` reads a placed variable or uses PEEK. Such a read may have an effect, so it must stay."""
    if isinstance(value, VariableAccess):
        return value.variable.fixed_address is not None
    if isinstance(value, MemoryAccess) and (value.is_raw or isinstance(split_link_constant(value.address)[1], Const)):
        return True
    return any(map(has_placed_read, value.operands))


def split_link_constant(value: Value) -> tuple[Value, Value]:
    """Return `value` as two addends: the part that is computed at run time, and the link-time constant."""
    if value.is_link_constant:
        return CONST_ZERO, value
    if isinstance(value, BinaryOp) and value.operator == "+" and value.right.is_link_constant:
        return value.left, value.right
    return value, CONST_ZERO


def match_byte_difference(value: Value) -> tuple[Value, Value] | None:
    """Return the minuend and subtrahend if `value` is the difference of two bytes, else None."""
    if isinstance(value, BinaryOp) and value.left.max_value <= BYTE_MAX:
        if value.operator == "-" and value.right.max_value <= BYTE_MAX:
            return value.left, value.right
        if value.operator == "+" and isinstance(value.right, Const) and value.right.number > WORD_MAX - BYTE_MAX:
            return value.left, Const(-value.right.number)
    return None


def fold_binary(operator: str, left: Value, right: Value) -> Value:
    """Return the simplified value of `left operator right`."""
    if operator[0] == "s" and left.max_value < SIGN_BIT and (operator == "s>>" or right.max_value < SIGN_BIT):
        operator = operator[1:]
    if isinstance(left, Const) and isinstance(right, Const):
        if operator[0] == "s":
            return Const(ARITHMETIC_OPERATORS[operator[1:]](to_signed_word(left.number), to_signed_word(right.number)))
        return Const(ARITHMETIC_OPERATORS[operator](left.number, right.number))
    if operator == "-" and isinstance(left, Address) and isinstance(right, Address) and left.symbol is right.symbol:
        return Const(left.offset - right.offset)
    if operator in _COMMUTATIVE and left.is_link_constant and (not right.is_link_constant or isinstance(left, Const)):
        left, right = right, left
    if isinstance(right, Const) and (simplified := _simplify_constant_operand(operator, left, right.number)):
        if not (isinstance(simplified, Const) and has_placed_read(left)):
            return simplified
        return BinaryOp("&", left, CONST_ZERO, 0)
    if operator == "+" and not left.is_link_constant:
        # Move link-time constants to the right, where they can become the base of an indexed access.
        (first, first_constant), (second, second_constant) = split_link_constant(left), split_link_constant(right)
        if first_constant is not CONST_ZERO or (second_constant is not CONST_ZERO and second is not CONST_ZERO):
            return fold_binary("+", fold_binary("+", first, second), fold_binary("+", first_constant, second_constant))
    return BinaryOp(operator, left, right, _compute_max_value(operator, left, right))


def _simplify_constant_operand(operator: str, left: Value, number: int) -> Value | None:
    power = number.bit_length() - 1 if number.bit_count() == 1 else None
    if operator == "-":
        return fold_binary("+", left, Const(-number))
    if number == 0 and operator in ("+", "|", "^", "<<", ">>", "s>>"):
        return left
    if power is not None and operator in ("*", "/", "%"):
        shift = {"*": "<<", "/": ">>"}.get(operator)
        return fold_binary(shift, left, Const(power)) if shift else fold_binary("&", left, Const(number - 1))
    if operator == "+" and isinstance(left, Address):
        return Address(left.symbol, left.offset + number)
    if operator == "<<" and isinstance(left, BinaryOp) and not left.is_link_constant and number < 16:
        runtime_part, constant_part = split_link_constant(left)
        if constant_part is not CONST_ZERO:  # keep the constant separate, for the base of an indexed access
            return fold_binary(
                "+", fold_binary("<<", runtime_part, Const(number)), fold_binary("<<", constant_part, Const(number))
            )
    if operator == "&":
        return _simplify_mask(left, number)
    is_zero = (operator == "*" and number == 0) or (operator == ">>" and left.max_value >> number == 0)
    return CONST_ZERO if is_zero or (operator == "<<" and number >= 16) else None


def _simplify_mask(left: Value, mask: int) -> Value | None:
    possible_bits = (1 << left.max_value.bit_length()) - 1
    if possible_bits & mask == possible_bits:
        return left
    if possible_bits & mask == 0:
        return CONST_ZERO
    if isinstance(left, SignExtend) and mask <= BYTE_MAX:
        return fold_binary("&", left.byte, Const(mask))
    if isinstance(left, Address) and isinstance(left.symbol, Variable) and mask < left.symbol.alignment:
        return Const(left.offset & mask)
    return None


def _compute_max_value(operator: str, left: Value, right: Value) -> int:
    number = get_constant(right)
    match operator:
        case "+" | "*":
            return min(ARITHMETIC_OPERATORS[operator](left.max_value, right.max_value), WORD_MAX)
        case "-" if isinstance(left, Const) and left.number >= right.max_value:
            return left.number
        case "&":
            return min(left.max_value, right.max_value)
        case "|" | "^":
            return (1 << max(left.max_value, right.max_value).bit_length()) - 1
        case "<<":
            return min(left.max_value << min(right.max_value, 16), WORD_MAX)
        case ">>":
            return left.max_value >> (number or 0)
        case "/" if number:
            return left.max_value // number
        case "%":
            return min(left.max_value, number - 1) if number else left.max_value
    return WORD_MAX


def add_constant(value: Value, number: int) -> Value:
    """Return `value` plus `number`."""
    return fold_binary("+", value, Const(number))


def extract_low_byte(value: Value) -> Value:
    """Return bits 0 to 7 of `value`."""
    return fold_binary("&", value, Const(BYTE_MAX))


def extract_high_byte(value: Value) -> Value:
    """Return bits 8 to 15 of `value`."""
    return fold_binary(">>", value, Const(8))


def extend_sign(byte: Value) -> Value:
    """Return `byte`, sign-extended to 16 bits."""
    if isinstance(byte, Const):
        return Const((byte.number & BYTE_MAX ^ 0x80) - 0x80)
    return byte if byte.max_value < 0x80 else SignExtend(byte)


def fold_absolute(value: Value) -> Value:
    """Return the absolute value of the signed `value`."""
    if isinstance(value, Const):
        return Const(abs(to_signed_word(value.number)))
    if value.max_value < SIGN_BIT:
        return value
    return AbsoluteValue(value, BYTE_MAX if isinstance(value, SignExtend) or match_byte_difference(value) else SIGN_BIT)


def _narrow_signed_byte(value: Value) -> Value | None:
    """Return the byte whose sign extension is `value`, or None."""
    if isinstance(value, SignExtend):
        return value.byte
    fits = value.max_value < 0x80 or (isinstance(value, Const) and value.number >= WORD_MAX - 0x7F)
    return extract_low_byte(value) if fits else None


def fold_comparison(operator: str, left: Value, right: Value, *, is_signed: bool = False) -> Condition:
    """Return the simplified condition `left operator right`, in signed order if `is_signed`."""
    if isinstance(left, Const):
        if isinstance(right, Const):
            convert = to_signed_word if is_signed else int
            return COMPARISON_OPERATORS[operator](convert(left.number), convert(right.number))
        operator, left, right = _SWAPPED_COMPARISONS[operator], right, left
    is_signed = is_signed and operator not in ("=", "<>") and max(left.max_value, right.max_value) >= SIGN_BIT
    tests_sign = is_signed and operator in ("<", ">=") and get_constant(right) == 0
    if SignExtend in (type(left), type(right)) and not tests_sign:
        left_byte, right_byte = _narrow_signed_byte(left), _narrow_signed_byte(right)
        if left_byte and right_byte:
            bias = Const(0x80 if is_signed else 0)  # maps signed order to unsigned order
            return fold_comparison(operator, fold_binary("^", left_byte, bias), fold_binary("^", right_byte, bias))
    if isinstance(right, Const) and not is_signed and not has_placed_read(left):
        result_at_zero, result_at_max = (
            COMPARISON_OPERATORS[operator](0, right.number),
            COMPARISON_OPERATORS[operator](left.max_value, right.number),
        )
        if right.number > left.max_value or (operator not in ("=", "<>") and result_at_zero == result_at_max):
            return result_at_zero
        runtime_part, constant_part = split_link_constant(left)
        if isinstance(constant_part, Const) and 0 < constant_part.number <= right.number and left.max_value < WORD_MAX:
            return fold_comparison(operator, runtime_part, Const(right.number - constant_part.number))
    if operator in (">", "<="):
        if isinstance(right, Const) and right.number != (SIGN_BIT - 1 if is_signed else WORD_MAX):
            return fold_comparison(">=" if operator == ">" else "<", left, Const(right.number + 1), is_signed=is_signed)
        return Compare(operator=_SWAPPED_COMPARISONS[operator], left=right, right=left, is_signed=is_signed)
    if operator in ("<", ">=") and not is_signed and get_constant(right) == 1:
        return Compare("=" if operator == "<" else "<>", left, CONST_ZERO)
    return Compare(operator=operator, left=left, right=right, is_signed=is_signed)


def negate_condition(condition: Condition) -> Condition:
    """Return the logical negation of `condition`."""
    if isinstance(condition, bool):
        return not condition
    if isinstance(condition, Compare):
        return condition._replace(operator=_NEGATED_COMPARISONS[condition.operator])
    if isinstance(condition, ConditionWithCalls):
        return ConditionWithCalls(condition.statements, negate_condition(condition.condition))
    return LogicalOp(
        not condition.short_circuit_value, negate_condition(condition.left), negate_condition(condition.right)
    )


def has_calls(condition: Condition) -> bool:
    """Return whether evaluating `condition` can call a routine."""
    return any(isinstance(part, ConditionWithCalls) for part in iterate_condition_parts(condition))


def _has_effects(condition: Condition) -> bool:
    parts = iterate_condition_parts(condition)
    return any(
        not isinstance(part, Compare) or has_placed_read(part.left) or has_placed_read(part.right) for part in parts
    )


def fold_logical(left: Condition, right: Condition, *, short_circuit_value: bool) -> Condition:
    """Return the simplified OR of `left` and `right` if `short_circuit_value` is True, else their AND."""
    if isinstance(left, bool):
        return left if left == short_circuit_value else right
    if isinstance(right, bool) and (right != short_circuit_value or not _has_effects(left)):
        return right if right == short_circuit_value else left
    return LogicalOp(short_circuit_value, left, right)


def convert_to_int(condition: Condition) -> Value:
    """Return `condition` as the value 1 or 0."""
    return Const(condition) if isinstance(condition, bool) else BoolToInt(condition)
