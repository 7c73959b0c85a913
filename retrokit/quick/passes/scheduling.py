"""Orders byte instructions so that values are short-lived, and so stay in registers."""

from retrokit.quick.ir.cfg import BasicBlock, Function
from retrokit.quick.ir.instructions import BARRIERS, CARRY_OPS, Instruction, may_alias

_SINKABLE_OPS = CARRY_OPS | {"&", "|", "^", "sign", "load", "offset"}
_ATTACHED_OPS = ("carry", "result")  # these directly follow the instruction that produces them


def schedule_instructions(function: Function) -> None:
    """Sink computations into the only branch that uses them, and move each store up to its value."""
    users: dict[Instruction, list[Instruction]] = {}
    blocks: dict[Instruction, BasicBlock] = {}
    for block in function.blocks:
        for instruction in block.phis + block.instructions:
            blocks[instruction] = block
            if instruction.op != "bind":
                for operand in instruction.operands:
                    users.setdefault(operand, []).append(instruction)
    for block in function.blocks:
        if block.terminator.op == "branch":
            _sink_instructions(block, users, blocks)
        _hoist_stores(block)


def _sink_instructions(
    block: BasicBlock, users: dict[Instruction, list[Instruction]], blocks: dict[Instruction, BasicBlock]
) -> None:
    branch = block.terminator
    targets = [successor for successor in block.successors if len(successor.predecessors) == 1]
    kept = [branch]
    has_passed_store = False
    for instruction in reversed(block.instructions[:-1]):
        op = instruction.op
        has_passed_store |= op == "store" or op in BARRIERS
        if op == "load":
            access = instruction.attribute
            is_in_order = access.kind == "plain" or (access.kind == "volatile" and instruction.origin is branch.origin)
            is_movable = is_in_order and not has_passed_store
        else:  # in another statement, it would only make its operands live longer
            is_movable = op in _SINKABLE_OPS and instruction.origin is branch.origin
        if is_movable and not any(operand.op == "carry" for operand in instruction.operands):
            for target in targets:
                if all(
                    user.op != "phi" and target.dominates(blocks[user]) for user in users.get(instruction, [branch])
                ):
                    instruction.origin = target.instructions[0].origin
                    target.instructions.insert(0, instruction)
                    blocks[instruction] = target
                    break
        if blocks[instruction] is block:
            kept.append(instruction)
    block.instructions = kept[::-1]


def _hoist_stores(block: BasicBlock) -> None:
    """Move each store, and each half of a pointer, up to the definition of its operands within its statement."""
    output: list[Instruction] = []
    for instruction in block.instructions:
        position = len(output)
        if instruction.op == "store" or instruction.op == "copy":
            candidate = position
            while candidate and _may_move_above(instruction, output[candidate - 1]):
                candidate -= 1
            if candidate and _defines_operand(output[candidate - 1], instruction):
                while candidate < position and output[candidate].op in _ATTACHED_OPS:
                    candidate += 1
                position = candidate
            elif instruction.op == "store":
                position = _find_equal_store(instruction, output)
        output.insert(position, instruction)
    block.instructions = output


def _find_equal_store(store: Instruction, output: list[Instruction]) -> int:
    """Return the position in `output` for `store`: after one of the same constant that it may pass, or else the end."""
    for position in reversed(range(len(output)) if _is_unordered_store(store) else ()):
        earlier = output[position]
        if not _is_unordered_store(earlier) or earlier.origin is not store.origin or may_alias(store, earlier):
            break
        if earlier.operands == store.operands:
            return position + 1
    return len(output)


def _is_unordered_store(instruction: Instruction) -> bool:
    """Return whether `instruction` stores a constant in a variable that no other context accesses, as a call does."""
    if instruction.op != "store" or not instruction.operands[0].is_constant or len(instruction.operands) > 1:
        return False
    variable = instruction.attribute.variable
    return bool(variable and (variable.origin == "scratch" or (variable.owner and not variable.is_static)))


def _defines_operand(earlier: Instruction, instruction: Instruction) -> bool:
    return earlier in instruction.operands and (earlier.op != "load" or earlier is not instruction.operands[-1])


def _may_move_above(instruction: Instruction, earlier: Instruction) -> bool:
    if earlier.origin is not instruction.origin or earlier in instruction.operands or earlier.op in BARRIERS:
        return False
    if instruction.op == "copy":
        return earlier.op != "copy"
    return earlier.op != "store" and not (earlier.op == "load" and may_alias(instruction, earlier))
