"""Loop-invariant code motion."""

from retrokit.quick.ir.cfg import BasicBlock, Function, Loop
from retrokit.quick.ir.instructions import BARRIERS, WORD_OPS, Instruction
from retrokit.quick.passes.value_numbering import is_direct_pointer
from retrokit.quick.semantic.symbols import BYTE_MAX

_EXPENSIVE_OPS = frozenset(("*", "/", "%", "s/", "s%"))


def hoist_invariants(function: Function) -> None:
    """Move the invariant computations of each loop of `function` to its preheader, from the innermost loop outwards."""
    for loop in reversed(function.loops):
        if loop.preheader:
            _hoist_from_loop(function, loop, loop.preheader)


def _hoist_from_loop(function: Function, loop: Loop, preheader: BasicBlock) -> None:
    written, variant = loop.find_written_variables(), set(loop.iterate_instructions())
    has_calls = any(instruction.op in BARRIERS for instruction in variant)
    invariants: list[Instruction] = []
    roots: list[Instruction] = []
    for block in loop.blocks:
        if block.loop is not loop or block.frequency <= preheader.frequency:
            continue
        for instruction in block.instructions:
            op = instruction.op
            if op == "load":
                access = instruction.attribute
                is_movable = written is not None and access.kind == "plain" and access.variable not in written
            else:
                is_movable = op in WORD_OPS or (op == "pointer" and function.shares_pointers and not has_calls)
            if is_movable and variant.isdisjoint(instruction.operands):
                variant.remove(instruction)
                invariants.append(instruction)
                # Beside a call, only a multiplication or division saves enough to be worth a spill slot.
                if op in _EXPENSIVE_OPS or not (has_calls or _is_free(instruction)):
                    roots.append(instruction)
    hoisted = set(roots)
    for instruction in reversed(invariants):
        if instruction in hoisted:
            hoisted.update(instruction.operands)
    moved = [instruction for instruction in invariants if instruction in hoisted]
    if moved:
        for block in loop.blocks:
            block.instructions = [instruction for instruction in block.instructions if instruction not in hoisted]
        for instruction in moved:
            # It takes the loop's line, because its own line may never run.
            instruction.origin, instruction.is_hoisted = preheader.terminator.origin, True
            instruction.leader = instruction
        preheader.instructions[-1:-1] = moved


def _is_free(instruction: Instruction) -> bool:
    """Return whether `instruction` costs no more than reading its result from a spill slot."""
    op, operands = instruction.op, instruction.operands
    if op == "load":
        return not operands
    if op == "pointer":
        return is_direct_pointer(instruction)
    return operands[-1].op == "const" and (op, operands[-1].attribute) in (("&", BYTE_MAX), (">>", 8), ("<<", 8))
