"""Constant folding and algebraic identities on words."""

from retrokit.quick.ir.cfg import Function
from retrokit.quick.ir.instructions import COMMUTATIVE_OPS, ONE, ZERO, Instruction, evaluate_word_op, make_const
from retrokit.quick.semantic.symbols import WORD_MAX

_ZERO_IS_NEUTRAL = frozenset(("+", "|", "^", "<<", ">>", "s>>"))
_ASSOCIATED_OPS = {"+": "+", "&": "&", "|": "|", "^": "^", "*": "*", "<<": "+", ">>": "+"}  # combine two constants


def simplify_instruction(function: Function, instruction: Instruction) -> Instruction:
    """Return a simpler value that equals `instruction`, one of WORD_OPS, or else put it in canonical form."""
    op, operands = instruction.op, instruction.operands
    left, right = operands[0], operands[-1]
    if left.op == "const" and right.op == "const":
        return make_const(evaluate_word_op(op, left.attribute, right.attribute))
    if op == "extend":
        return instruction
    if op in COMMUTATIVE_OPS and (left.op == "const" or (left.op == "link" and not right.is_constant)):
        operands.reverse()
        left, right = right, left
    if right.op == "const":
        return _simplify_constant_operand(function, instruction, left, right.attribute)
    if left.leader is right.leader:
        if op == "+":
            return _rewrite_instruction(function, instruction, "<<", left, ONE)
        return ZERO if op in ("-", "^") else left if op in ("&", "|") else instruction
    return instruction


def _simplify_constant_operand(
    function: Function, instruction: Instruction, left: Instruction, number: int
) -> Instruction:
    op = instruction.op
    if op == "-":
        return _rewrite_instruction(function, instruction, "+", left, make_const(-number & WORD_MAX))
    if number == 0 and op in _ZERO_IS_NEUTRAL:
        return left
    if (number == 0 and op in ("*", "&")) or (number >= 16 and op in ("<<", ">>")):
        return ZERO
    if op == "&" and ((1 << left.maximum.bit_length()) - 1) & ~number == 0:
        return left
    if number.bit_count() == 1 and op in ("*", "/", "%"):
        new_op, operand = ("&", number - 1) if op == "%" else ("<<" if op == "*" else ">>", number.bit_length() - 1)
        return _rewrite_instruction(function, instruction, new_op, left, make_const(operand))
    if op == "+" and left.op == "link":
        return function.make_link(left.attribute[0].add_offset(number))
    # Across statements, this would keep a variable's old value live beside its new one.
    if left.op == op and op in _ASSOCIATED_OPS and left.operands[1].op == "const" and left.origin is instruction.origin:
        combined = evaluate_word_op(_ASSOCIATED_OPS[op], left.operands[1].attribute, number)
        return _rewrite_instruction(function, instruction, op, left.operands[0], make_const(combined))
    return instruction


def _rewrite_instruction(function: Function, instruction: Instruction, op: str, *operands: Instruction) -> Instruction:
    instruction.op, instruction.operands = op, list(operands)
    return simplify_instruction(function, instruction)
