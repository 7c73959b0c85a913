"""Simplifies control flow: folds constant branches, threads jumps, merges blocks and removes trivial phis."""

from collections import Counter

from retrokit.quick.ir.cfg import BasicBlock, Function
from retrokit.quick.ir.instructions import Instruction, select_successor


def simplify_cfg(function: Function) -> None:
    """Simplify the control-flow graph of `function`."""
    if any([_fold_branch(block) for block in function.blocks]):  # noqa: C419 - every block is folded
        function.analyze_control_flow()
    _remove_trivial_phis(function)
    has_changed = _merge_blocks(function)
    if candidates := [block for block in function.blocks if _is_phi_test(block)]:
        use_counts = function.count_uses()
        for block in candidates:
            has_changed |= _thread_jumps(block, use_counts)
    if has_changed:
        function.analyze_control_flow()
        _remove_trivial_phis(function)


def _fold_branch(block: BasicBlock) -> bool:
    branch = block.terminator
    if branch.op != "branch" or any(operand.op != "const" for operand in branch.operands):
        return False
    taken = block.successors[select_successor(branch.attribute, *(operand.attribute for operand in branch.operands))]
    for successor in [other for other in block.successors if other is not taken]:
        block.remove_successor(successor)
    block.instructions[-1] = Instruction("jump", [], None, branch.origin)
    return True


def _remove_trivial_phis(function: Function) -> None:
    phis = [phi for block in function.blocks for phi in block.phis]
    remaining = phis
    while True:
        for phi in remaining:
            sources = {operand.resolve_replacement() for operand in phi.operands} - {phi}
            if len(sources) == 1:
                phi.replacement = sources.pop()
        previous, remaining = remaining, [phi for phi in remaining if not phi.replacement]
        if len(previous) == len(remaining):
            break
    if len(remaining) < len(phis):
        function.apply_replacements()


def _merge_blocks(function: Function) -> bool:
    """Append to each block its only successor, if that has no other predecessor. Return whether there was one."""
    merged: set[BasicBlock] = set()
    for block in function.blocks:
        while block not in merged and block.terminator.op == "jump" and len(block.successors[0].predecessors) == 1:
            merged.add(successor := block.successors[0])
            block.instructions[-1:] = successor.instructions
            block.successors = successor.successors
            for target in block.successors:
                target.predecessors[target.predecessors.index(successor)] = block
    function.blocks = [block for block in function.blocks if block not in merged]
    return bool(merged)


def _is_phi_test(block: BasicBlock) -> bool:
    """Return whether `block` only compares its one phi with a constant, as the test of a boolean value does."""
    branch = block.terminator
    return (
        branch.op == "branch"
        and block.phis == branch.operands[:1]
        and branch.operands[1].op == "const"
        and all(instruction.op == "bind" for instruction in block.instructions[:-1])
        and all(other.index < block.index for other in block.predecessors)
    )


def _thread_jumps(block: BasicBlock, use_counts: Counter[Instruction]) -> bool:
    """Send each predecessor that gives the phi of `block` a constant to the successor that the constant selects."""
    phi, limit = block.terminator.operands
    sources = [pair for pair in zip(block.predecessors, phi.operands, strict=True) if pair[1].op == "const"]
    if use_counts[phi] > 1 or not sources:
        return False
    targets = [block.split_edge(successor) for successor in list(block.successors)]
    for predecessor, constant in sources:
        edge = predecessor.split_edge(block)
        edge.remove_successor(block)
        edge.add_successors(targets[select_successor(block.terminator.attribute, constant.attribute, limit.attribute)])
        edge.instructions[:0] = [
            Instruction("bind", [constant] if bind.operands == [phi] else bind.operands[:], bind.attribute, bind.origin)
            for bind in block.instructions[:-1]
        ]
    return True
