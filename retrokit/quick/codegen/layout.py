"""Orders the machine blocks so that the most frequent edges fall through, and adds the branches between them."""

from retrokit.quick.codegen.machine_code import (
    DEBUG_MNEMONICS,
    OPPOSITE_BRANCHES,
    MachineBlock,
    MachineInstruction,
    Operand,
)

_JUMP_WEIGHT = 3  # falling through saves three cycles of a jump, but only one of a branch
_MAX_SHORT_JUMP_DISTANCE = 30  # in instructions; a branch that is too long grows from 2 to 5 bytes


def lay_out_blocks(blocks: list[MachineBlock]) -> list[tuple[MachineInstruction, float]]:
    """Return the code of `blocks` in order, with `label` pseudo-instructions, and the frequency of each instruction."""
    real_code = {block: [item for item in block.code if item.mnemonic not in DEBUG_MNEMONICS] for block in blocks}

    def skip_empty_blocks(block: MachineBlock) -> MachineBlock:
        seen = set()
        while not (real_code[block] or block.branch or block.entry_label or block in seen):
            seen.add(block)
            block = block.successors[0]
        return block

    successors = {block: [skip_empty_blocks(other) for other in block.successors] for block in blocks}
    targets = {other for block in blocks for other in successors[block]}
    entry = skip_empty_blocks(blocks[0])
    kept = [
        block
        for block in blocks
        if block in targets or block is entry or (block.is_entry and skip_empty_blocks(block) is block)
    ]
    order = _chain_blocks(entry, kept, successors)
    positions, position = {}, 0
    for block in order:
        positions[block] = position
        position += sum(_MAX_SHORT_JUMP_DISTANCE if item.mnemonic == "foreign" else 1 for item in real_code[block]) + 2
    output = []
    for block, following in zip(order, [*order[1:], None], strict=True):
        code = [MachineInstruction("label", Operand("code", block), block.origin), *real_code[block]]
        for mnemonic, target in _choose_jumps(block, successors[block], following):
            is_far = abs(positions[target] - positions[block] - len(code)) > _MAX_SHORT_JUMP_DISTANCE
            jump = MachineInstruction(mnemonic, Operand("code", target), block.origin)
            if mnemonic == "jmp" and [item.mnemonic for item in real_code[target]] == ["leave"]:
                jump = real_code[target][0]._replace()  # a copy, because the debug information uses identities
            elif mnemonic == "jmp" and not is_far:
                sure_branch = OPPOSITE_BRANCHES[block.jumps[0].mnemonic] if block.jumps else block.sure_branch
                jump = jump._replace(mnemonic=sure_branch or "jmp")
            block.jumps.append(jump)
        output += [(instruction, block.frequency) for instruction in code + block.jumps]
    return output


def _choose_jumps(
    block: MachineBlock, successors: list[MachineBlock], following: MachineBlock | None
) -> list[tuple[str, MachineBlock]]:
    """Return the mnemonics and targets that take `block` to its `successors`, if it falls through to `following`."""
    jumps = [("jmp", target) for target in successors[-1:]]
    if block.branch and successors[0] is not successors[1]:
        taken, default = successors
        if taken is following or (default is not following and block.frequencies[0] < block.frequencies[1]):
            jumps = [(OPPOSITE_BRANCHES[block.branch], default), ("jmp", taken)]
        else:
            jumps = [(block.branch, taken), ("jmp", default)]
    return jumps[:-1] if jumps and jumps[-1][1] is following else jumps


def _chain_blocks(
    entry: MachineBlock, blocks: list[MachineBlock], successors: dict[MachineBlock, list[MachineBlock]]
) -> list[MachineBlock]:
    """Return `blocks` in chains, which are joined greedily along the edges that gain most from falling through."""
    edges = [
        (frequency * (1 if block.branch else _JUMP_WEIGHT), block, target)
        for block in blocks
        for target, frequency in zip(successors[block], block.frequencies, strict=True)
        if target is not entry
        and not (block.branch and target.position < block.position)  # a loop ends with its branch
    ]
    chains = {block: [block] for block in blocks}
    for _, block, target in sorted(
        edges,
        key=lambda edge: (-round(edge[0], 6), edge[2].position < edge[1].position, edge[2].position - edge[1].position),
    ):
        first, second = chains[block], chains[target]
        if first is not second and first[-1] is block and second[0] is target:
            first += second
            chains |= dict.fromkeys(second, first)
    heads = [block for block in blocks if chains[block][0] is block]
    return [
        block for head in sorted(heads, key=lambda head: (head is not entry, head.position)) for block in chains[head]
    ]
