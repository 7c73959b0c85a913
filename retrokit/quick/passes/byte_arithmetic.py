"""Builds word arithmetic from byte operations and carries, and folds what the ranges of the bytes decide."""

from functools import cache
from typing import Any

from retrokit.quick.ir.instructions import (
    ONE,
    ZERO,
    Instruction,
    Origin,
    evaluate_carry_op,
    evaluate_word_op,
    make_const,
)
from retrokit.quick.semantic.symbols import BYTE_MAX, WORD_MAX

type Word = tuple[Instruction, Instruction]  # the low and the high byte

ALL_BITS = make_const(BYTE_MAX)
SIGN_MASK = make_const(0x80)


@cache
def plan_product(factor: int) -> tuple[int, tuple[tuple[int, str], ...]]:
    """Return the cost and the steps of a multiplication by `factor`.

    A step shifts the running product left, and then adds ("+") or subtracts ("-") the multiplicand, or neither ("").
    """
    if factor == 1:
        return 0, ()
    shift = (factor & -factor).bit_length() - 1
    if shift:
        cost, steps = plan_product(factor >> shift)
        return cost + shift % 8, (*steps, (shift, ""))
    options = [("+", factor - 1), *([("-", factor + 1)] if factor > 3 and factor < WORD_MAX else [])]
    cost, steps, operator = min((*plan_product(even), operator) for operator, even in options)
    return cost + 2, (*steps[:-1], (steps[-1][0], operator))


class ByteBuilder:
    """Appends byte instructions to `output`, and reuses equal ones within the block."""

    def __init__(self, origin: Origin) -> None:
        self.output: list[Instruction] = []
        self.origin = origin
        self.is_hoisted = False
        self._computations: dict[object, Instruction] = {}

    def start_block(self, output: list[Instruction]) -> None:
        """Continue at the end of `output`."""
        self.output, self._computations = output, {}

    def emit(self, op: str, *operands: Instruction, attribute: Any = None, maximum: int = BYTE_MAX) -> Instruction:
        """Append and return the instruction `op` with `operands` and `attribute`, whose result is at most `maximum`."""
        self.output.append(instruction := Instruction(op, list(operands), attribute, self.origin, maximum))
        instruction.is_hoisted = self.is_hoisted
        return instruction

    def emit_pure(self, op: str, *operands: Instruction, attribute: Any = None, maximum: int = BYTE_MAX) -> Instruction:
        """Like `emit`, but return an equal earlier instruction if there is one."""
        key = (op, attribute, self.is_hoisted, *operands)
        if key not in self._computations:
            self._computations[key] = self.emit(op, *operands, attribute=attribute, maximum=maximum)
        return self._computations[key]

    def emit_bitwise(self, op: str, left: Instruction, right: Instruction) -> Instruction:
        """Return `left op right`, where `op` is &, | or ^."""
        if left.op == "const":
            left, right = right, left
        if left.op == "const":
            return make_const(evaluate_word_op(op, left.attribute, right.attribute))
        possible_bits = (1 << left.maximum.bit_length()) - 1
        if right.op == "const":
            if op == "&" and possible_bits & right.attribute in (0, possible_bits):
                return left if possible_bits & right.attribute else ZERO
            if right is ZERO or (op == "|" and right is ALL_BITS):
                return left if right is ZERO else right
        maximum = (
            min(left.maximum, right.maximum) if op == "&" else possible_bits | (1 << right.maximum.bit_length()) - 1
        )
        return self.emit_pure(op, left, right, maximum=maximum)

    def emit_carry_op(self, op: str, *operands: Instruction) -> Word:
        """Return the result and the carry out of `op`, one of CARRY_OPS, on `operands`."""
        if op == "adc" and operands[0].is_constant:
            operands = (operands[1], operands[0], operands[2])
        first, second, carry_in = operands[0], operands[1], operands[-1]
        if all(operand.op == "const" for operand in operands):
            result, carry = evaluate_carry_op(op, *(operand.attribute for operand in operands))
            return make_const(result), make_const(carry)
        if second is ZERO and (op, carry_in) in (("adc", ZERO), ("sbc", ONE)):
            return first, carry_in
        if op == "rol" and first is ZERO:
            return carry_in, ZERO
        if op == "adc" and first is ZERO and second is ZERO:
            return carry_in, ZERO
        if op == "ror":
            maximum, known_carry = first.maximum >> 1 | carry_in.maximum << 7, 0 if first is ZERO else None
        else:
            # The carry out increases with the first operand and the carry in, and for `sbc` decreases with the second.
            smallest, largest = [value.minimum for value in operands], [value.maximum for value in operands]
            if op == "sbc":
                smallest[1], largest[1] = largest[1], smallest[1]
            (_, least_carry), (maximum, known_carry) = evaluate_carry_op(op, *smallest), evaluate_carry_op(op, *largest)
            if least_carry != known_carry:
                maximum, known_carry = BYTE_MAX, None
        attribute = None if self.is_hoisted else known_carry
        if known_carry is not None:
            return self.emit_pure(op, *operands, attribute=attribute, maximum=maximum), make_const(known_carry)
        # Not reused, because the carry would then have to be saved.
        result_value = self.emit(op, *operands, maximum=maximum)
        return result_value, self.emit("carry", result_value, maximum=1)

    def emit_sign(self, byte: Instruction) -> Instruction:
        """Return $FF if bit 7 of `byte` is set, and otherwise 0."""
        if byte.maximum < 0x80 or byte.minimum >= 0x80:
            return ZERO if byte.maximum < 0x80 else ALL_BITS
        return byte if byte.op == "sign" else self.emit_pure("sign", byte)

    def add_words(self, op: str, left: Word, right: Word, *, needs_high: bool = True) -> Word:
        """Return `left op right`, where `op` is + or -. Unless `needs_high`, the high byte is undefined."""
        mnemonic = "adc" if op == "+" else "sbc"
        low, carry = self.emit_carry_op(mnemonic, left[0], right[0], ZERO if op == "+" else ONE)
        return low, self.emit_carry_op(mnemonic, left[1], right[1], carry)[0] if needs_high else ZERO

    def increment_word(self, word: Word) -> Word:
        """Return `word` plus 1, in the form that is best if the result replaces it: INC, BNE, INC."""
        if word[0].is_constant or word[0].maximum < BYTE_MAX or word[1].is_constant:
            return self.add_words("+", word, (ONE, ZERO))
        low = self.emit("adc", word[0], ONE, ZERO)
        return low, self.emit("inc_if_zero", word[1], low)

    def shift_left(self, word: Word, count: int, *, needs_high: bool = True) -> Word:
        """Return `word` shifted left by `count` bits. Unless `needs_high`, the high byte is undefined."""
        low, high = word
        if count >= 8:
            return ZERO, self._rotate_bytes("rol", [low], count - 8)[0] if needs_high else ZERO
        if not needs_high:
            return self._rotate_bytes("rol", [low], count)[0], ZERO
        carry_step_count = count - (8 - low.maximum.bit_length() if high is ZERO else 0)
        if high is ZERO and count == carry_step_count == 4:  # eight shifts of A are faster than four of a word
            high, low = self._rotate_bytes("ror", [low], 4)[0], self._rotate_bytes("rol", [low], 4)[0]
        elif (8 - count) * (2 if high is ZERO else 3) < carry_step_count * 2:
            _, high, low = self._rotate_bytes("ror", [high, low, ZERO], 8 - count)
        else:
            low, high = self._rotate_bytes("rol", [low, high], count)
        return low, high

    def shift_right(self, word: Word, count: int, *, is_signed: bool) -> Word:
        """Return `word` shifted right by `count` bits, arithmetically if `is_signed`."""
        low, high = word
        if is_signed:
            is_byte = count >= 8 or (high.op == "sign" and high.operands[0] is low)
            parts = [high if count >= 8 else low] if is_byte else [high, low]
            if count >= 8 and high.op == "sign":
                return high, high
            for _ in range(min(count - 8 * (count >= 8), 7)):
                sign_bit = self.emit_carry_op("sbc", parts[0], SIGN_MASK, ONE)[1]
                parts = self._rotate_bytes("ror", parts, 1, sign_bit)
            return parts[-1], self.emit_sign(parts[0]) if is_byte else parts[0]
        if count >= 8:
            return self.shift_right((high, ZERO), count - 8, is_signed=False)
        if count >= 6:
            _, low, high = self._rotate_bytes("rol", [low, high, ZERO], 8 - count)
        else:
            high, low = self._rotate_bytes("ror", [high, low], count)
        return low, high

    def multiply_by_constant(self, word: Word, factor: int, *, needs_high: bool) -> Word:
        """Return `word` times `factor`, by shifts and additions. Unless `needs_high`, the high byte is undefined."""
        product = word
        for shift, operator in plan_product(factor)[1]:
            product = self.shift_left(product, shift, needs_high=needs_high)
            if operator:
                product = self.add_words(operator, product, word, needs_high=needs_high)
        return product

    def _rotate_bytes(
        self, op: str, parts: list[Instruction], count: int, carry_in: Instruction = ZERO
    ) -> list[Instruction]:
        """Return `parts` after `count` shifts by `op`, each of which passes the carry from one part to the next."""
        parts = list(parts)
        for _ in range(count):
            carry = carry_in
            for index, part in enumerate(parts):
                parts[index], carry = self.emit_carry_op(op, part, carry)
        return parts
