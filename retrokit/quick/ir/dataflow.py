"""The liveness solver. It serves local variables, SSA values and the memory cells of machine code."""

from collections.abc import Callable, Iterable, Mapping, Sequence


def solve_liveness[Block, Item](
    blocks: Sequence[Block],
    get_successors: Callable[[Block], Iterable[Block]],
    used: Mapping[Block, set[Item]],
    defined: Mapping[Block, set[Item]],
) -> dict[Block, set[Item]]:
    """Return the items that are live on entry to each of `blocks`.

    `used` holds the items that a block reads before it defines them, and `defined` those that it defines.
    """
    predecessors: dict[Block, list[Block]] = {block: [] for block in blocks}
    for block in blocks:
        for successor in get_successors(block):
            predecessors[successor].append(block)
    live_in = {block: set(used[block]) for block in blocks}
    worklist = dict.fromkeys(blocks)
    while worklist:
        block, _ = worklist.popitem()
        for predecessor in predecessors[block]:
            if added := live_in[block] - defined[predecessor] - live_in[predecessor]:
                live_in[predecessor] |= added
                worklist[predecessor] = None
    return live_in
