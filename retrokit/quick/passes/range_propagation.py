"""Computes the range of each word, from its operands, the branches that dominate it and the bounds of FOR loops.

Ranges start at the full width and only shrink, so one traversal is sound, and a second refines the loops.
"""

from retrokit.quick.ir.cfg import BasicBlock, Function
from retrokit.quick.ir.instructions import WORD_OPS, Instruction, make_const
from retrokit.quick.semantic.constant_folding import SIGN_BIT
from retrokit.quick.semantic.symbols import BYTE_MAX, WORD_MAX

type _Range = tuple[int, int]
# The range of a leader, or of the difference of a pair of leaders, where a branch has narrowed it.
type _Facts = dict[Instruction | tuple[Instruction, Instruction], _Range]

_FULL_RANGE = (0, WORD_MAX)
_MAX_FACT_COUNT = 32  # keeps the pass linear
_NARROWED_USERS = WORD_OPS | {"branch"}


def propagate_ranges(function: Function) -> None:
    """Narrow the ranges in `function`, and fold the values and comparisons that they decide."""
    block_facts: dict[BasicBlock, _Facts] = {}
    for block in function.blocks:
        for phi in block.phis:
            ranges = [
                _get_range(operand.resolve_replacement(), _add_edge_facts(block_facts.get(other, {}), other, block))
                for operand, other in zip(phi.operands, block.predecessors, strict=True)
            ]
            _narrow_value(phi, min(low for low, _ in ranges), max(high for _, high in ranges))
        facts = block_facts.get(block.dominator, {})
        if len(block.predecessors) == 1:
            facts = _add_edge_facts(facts, block.predecessors[0], block)
        block_facts[block] = facts
        instructions: list[Instruction] = []
        for instruction in block.instructions:
            op = instruction.op
            if op in _NARROWED_USERS:
                instruction.operands = [
                    _narrow_operand(instruction, operand.resolve_replacement(), facts, instructions)
                    for operand in instruction.operands
                ]
                (_simplify_branch if op == "branch" else _visit_operation)(instruction, facts)
            elif op == "load" and instruction.leader is not instruction:
                _narrow_value(instruction, *_get_range(instruction.leader.resolve_replacement(), facts))
            elif op == "within":
                counter, lower, upper = (operand.resolve_replacement() for operand in instruction.operands)
                if counter.op == "phi":
                    counter.attribute = "counter"
                    _narrow_value(counter, _get_range(lower, facts)[0], _get_range(upper, facts)[1])
            instructions.append(instruction)
        block.instructions = instructions
    function.apply_replacements()


def _get_range(value: Instruction, facts: _Facts) -> _Range:
    if known := facts.get(value.leader):
        low, high = max(known[0], value.minimum), min(known[1], value.maximum)
        if low <= high:  # otherwise the code is unreachable
            return low, high
    return value.minimum, value.maximum


def _narrow_value(value: Instruction, low: int, high: int) -> None:
    low, high = max(low, value.minimum), min(high, value.maximum)
    if low <= high:
        value.minimum, value.maximum = low, high
        if low == high:
            value.replacement = make_const(low)


def _narrow_operand(user: Instruction, operand: Instruction, facts: _Facts, output: list[Instruction]) -> Instruction:
    """Return `operand`, or a constant or a mask in its place if `facts` narrow it to one value or to a byte."""
    if operand.leader not in facts:
        return operand
    low, high = _get_range(operand, facts)
    if low == high and user.op == "branch":
        return make_const(low)
    if high > BYTE_MAX or operand.maximum <= BYTE_MAX or user.op == "&":
        return operand
    output.append(byte := Instruction("&", [operand, make_const(BYTE_MAX)], None, user.origin, high))
    byte.minimum = low
    return byte


def _add_edge_facts(facts: _Facts, block: BasicBlock, successor: BasicBlock) -> _Facts:
    """Return `facts` with those that the edge from `block` to `successor` implies."""
    branch = block.terminator
    if branch.op != "branch":
        return facts
    left, right = (operand.resolve_replacement() for operand in branch.operands)
    (left_low, left_high), (right_low, right_high) = _get_range(left, facts), _get_range(right, facts)
    is_taken = successor is block.successors[0]
    added: _Facts = {}
    if branch.attribute == "s<":
        if not is_taken and right_high < SIGN_BIT:
            added[left.leader] = (max(left_low, right_low), min(left_high, SIGN_BIT - 1))
    elif branch.attribute == "<":
        smaller, larger = (left, right) if is_taken else (right, left)
        (small_low, small_high), (large_low, large_high) = _get_range(smaller, facts), _get_range(larger, facts)
        added[smaller.leader] = (small_low, min(small_high, large_high - is_taken))
        added[larger.leader] = (max(large_low, small_low + is_taken), large_high)
        added[larger.leader, smaller.leader] = (int(is_taken), large_high - small_low)
    elif is_taken:
        added[left.leader] = added[right.leader] = (max(left_low, right_low), min(left_high, right_high))
    elif right_low == right_high:
        added[left.leader] = (left_low + (left_low == right_low), left_high - (left_high == right_low))
    facts = facts | added
    return facts if len(facts) <= _MAX_FACT_COUNT else dict(list(facts.items())[-_MAX_FACT_COUNT // 2 :])


def _visit_operation(instruction: Instruction, facts: _Facts) -> None:
    left, right = instruction.operands[0], instruction.operands[-1]
    left_range, right_range = _get_range(left, facts), _get_range(right, facts)
    op = instruction.op
    if op == "extend" and left.maximum < 0x80:
        instruction.replacement = left
        return
    if op[0] == "s" and left_range[1] < SIGN_BIT and (op == "s>>" or right_range[1] < SIGN_BIT):
        op = instruction.op = op[1:]
    if op == "&" and right.op == "const" and ((1 << left.maximum.bit_length()) - 1) & ~right.attribute == 0:
        instruction.replacement = left
        return
    difference = facts.get((left.leader, right.leader)) if op == "-" else None
    _narrow_value(instruction, *(difference or _compute_range(op, left_range, right_range)))


def _compute_range(op: str, left: _Range, right: _Range) -> _Range:
    (left_low, left_high), (right_low, right_high) = left, right
    match op:
        case "+":
            low, high = left_low + right_low, left_high + right_high
        case "-":
            low, high = left_low - right_high, left_high - right_low
        case "*":
            low, high = left_low * right_low, left_high * right_high
        case "<<" if right_high < 16:
            low, high = left_low << right_low, left_high << right_high
        case ">>":
            return left_low >> right_high, left_high >> right_low
        case "&" if right_low == right_high == BYTE_MAX and left_low >> 8 == left_high >> 8:
            return left_low & BYTE_MAX, left_high & BYTE_MAX
        case "&":
            return 0, min(left_high, right_high)
        case "|" | "^":
            return max(left_low, right_low) * (op == "|"), (1 << max(left_high, right_high).bit_length()) - 1
        case "/" if right_low:
            return left_low // right_high, left_high // right_low
        case "%":
            return 0, min(left_high, right_high - 1) if right_low else left_high
        case _:
            return _FULL_RANGE
    return (low & WORD_MAX, high & WORD_MAX) if low >> 16 == high >> 16 else _FULL_RANGE


def _simplify_branch(branch: Instruction, facts: _Facts) -> None:
    """Give `branch` constant operands if the ranges decide it, for `simplify_cfg` to remove."""
    left, right = branch.operands
    (left_low, left_high), (right_low, right_high) = _get_range(left, facts), _get_range(right, facts)
    if branch.attribute == "s<" and max(left_high, right_high) < SIGN_BIT:
        branch.attribute = "<"
    if branch.attribute != "s<":
        if left_high < right_low:
            branch.operands = [make_const(0), make_const(1)]
        elif left_low >= right_high + (branch.attribute == "="):
            branch.operands = [make_const(1), make_const(0)]
