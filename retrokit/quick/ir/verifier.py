"""Checks the invariants of the IR. Tests run it after each pass."""

from retrokit.quick.ir.cfg import BasicBlock, Function
from retrokit.quick.ir.instructions import CARRY_OPS, TERMINATORS, WORD_OPS, Instruction
from retrokit.quick.semantic.symbols import BYTE_MAX

_WORD_ONLY_OPS = (WORD_OPS - {"&", "|", "^"}) | {"pointer", "within"}
_BYTE_ONLY_OPS = CARRY_OPS | {"carry", "sign", "inc_if_zero", "offset", "copy", "result"}
_SUCCESSOR_COUNTS = {"jump": 1, "branch": 2, "return": 0, "exit": 0}


class VerificationError(Exception):
    """A pass has broken an invariant of the IR."""


def verify_function(function: Function) -> None:
    """Raise VerificationError unless the edges, definitions and widths of `function` are consistent."""
    positions = {
        instruction: (block, position)
        for block in function.blocks
        for position, instruction in enumerate(block.phis + block.instructions)
    }
    for block in function.blocks:
        _verify_edges(block)
        for instruction in block.phis + block.instructions:
            _verify_width(function, block, instruction)
            for index, operand in enumerate(instruction.operands if instruction.op != "bind" else ()):
                if operand.is_constant:
                    continue
                user = block.predecessors[index].terminator if instruction.op == "phi" else instruction
                _require_invariant(
                    operand in positions, block, f"the {operand.op} operand of {instruction.op} is in no block"
                )
                (definition_block, definition_position), (use_block, use_position) = positions[operand], positions[user]
                is_dominated = (
                    definition_position < use_position
                    if definition_block is use_block
                    else definition_block.dominates(use_block)
                )
                _require_invariant(is_dominated, block, f"{operand.op} does not dominate its use in {instruction.op}")


def _verify_edges(block: BasicBlock) -> None:
    terminators = [instruction for instruction in block.instructions if instruction.op in TERMINATORS]
    _require_invariant(terminators == block.instructions[-1:] != [], block, "there must be one terminator, at the end")
    terminator, successors = block.terminator, block.successors
    expected_count = _SUCCESSOR_COUNTS.get(terminator.op, len(successors)) + (terminator.attribute == "<=>")
    _require_invariant(
        len(set(successors)) == len(successors) == expected_count, block, f"expected {expected_count} successors"
    )
    _require_invariant(all(block in other.predecessors for other in successors), block, "a successor lacks the edge")
    _require_invariant(
        all(block in other.successors for other in block.predecessors), block, "a predecessor lacks the edge"
    )
    is_parallel = all(len(phi.operands) == len(block.predecessors) for phi in block.phis)
    _require_invariant(is_parallel, block, "a phi must have one operand for each predecessor")


def _verify_width(function: Function, block: BasicBlock, instruction: Instruction) -> None:
    op = instruction.op
    _require_invariant(
        op not in (_WORD_ONLY_OPS if function.is_split else _BYTE_ONLY_OPS), block, f"{op} has the wrong width"
    )
    if function.is_split:
        are_bytes = all(operand.maximum <= BYTE_MAX for operand in instruction.operands)
        _require_invariant(
            are_bytes and (op not in ("load", "store") or instruction.attribute.width == 1), block, f"{op} has a word"
        )


def _require_invariant(condition: bool, block: BasicBlock, message: str) -> None:
    if not condition:
        raise VerificationError(f"block {block.index}: {message}")
