"""Removes instructions whose results are unused."""

from retrokit.quick.ir.cfg import Function


def remove_dead_code(function: Function) -> None:
    """Remove the instructions of `function` that no effect depends on. A bind does not keep its value alive."""
    worklist = [
        instruction for block in function.blocks for instruction in block.instructions if instruction.has_effect
    ]
    live = set(worklist)
    while worklist:
        for operand in worklist.pop().operands:
            if operand not in live:
                live.add(operand)
                worklist.append(operand)
    for block in function.blocks:
        block.phis = [phi for phi in block.phis if phi in live]
        block.instructions = [
            instruction for instruction in block.instructions if instruction in live or instruction.op == "bind"
        ]


def remove_assertions(function: Function) -> None:
    """Remove the `within` instructions of `function`, whose ranges have been applied, and then its dead code."""
    for block in function.blocks:
        block.instructions = [instruction for instruction in block.instructions if instruction.op != "within"]
    remove_dead_code(function)
