"""The control-flow graph of a function: basic blocks, dominators, natural loops and estimated frequencies."""

from collections import Counter
from collections.abc import Iterator

from retrokit.quick.ir.instructions import BARRIERS, Instruction, LinkConstant, make_const
from retrokit.quick.semantic.symbols import BYTE_MAX, WORD_MAX, Label, Routine, Value, Variable

LOOP_ITERATION_ESTIMATE = 8


class BasicBlock:
    """A list of `instructions` that ends with a terminator. The operands of `phis` are parallel to `predecessors`."""

    def __init__(self) -> None:
        self.phis: list[Instruction] = []
        self.instructions: list[Instruction] = []
        self.predecessors: list[BasicBlock] = []
        self.successors: list[BasicBlock] = []  # of a branch: the target if true, then the target if false
        self.position = 0  # orders the blocks as in the source
        self.is_counted = False  # it is the header of a loop that cannot be waiting for a change in memory
        self.entry_label: Label | None = None  # set if another routine jumps here
        # Set by Function.analyze_control_flow:
        self.index = 0
        self.dominator = self
        self.loop: Loop | None = None  # the innermost loop that contains it
        self.frequency = 1.0  # executions for each call of the function
        self.dominator_interval = range(0)

    @property
    def terminator(self) -> Instruction:
        return self.instructions[-1]

    def dominates(self, other: BasicBlock) -> bool:
        """Return whether every path to `other` goes through this block."""
        return other.dominator_interval.start in self.dominator_interval

    def add_successors(self, *successors: BasicBlock) -> None:
        """Add an edge to each of `successors`. The caller extends their phis."""
        self.successors += successors
        for successor in successors:
            successor.predecessors.append(self)

    def remove_successor(self, successor: BasicBlock) -> None:
        """Remove the edge to `successor`, and its operands from the phis there."""
        self.successors.remove(successor)
        index = successor.predecessors.index(self)
        del successor.predecessors[index]
        for phi in successor.phis:
            del phi.operands[index]

    def split_edge(self, successor: BasicBlock) -> BasicBlock:
        """Insert an empty block on the edge to `successor`, and return it."""
        middle = BasicBlock()
        middle.instructions.append(Instruction("jump", [], None, self.terminator.origin))
        middle.position = self.position
        middle.predecessors, middle.successors = [self], [successor]
        self.successors[self.successors.index(successor)] = middle
        successor.predecessors[successor.predecessors.index(self)] = middle
        return middle

    def compute_edge_frequency(self, successor: BasicBlock) -> float:
        """Return how often the edge to `successor` is taken for each call of the function."""
        loop = self.loop
        if len(self.successors) == 1 or not loop:
            return self.frequency / len(self.successors)
        if successor in loop.members:
            return self.frequency / sum(other in loop.members for other in self.successors)
        return loop.header.frequency / LOOP_ITERATION_ESTIMATE / len(loop.exits)


class Loop:
    """A natural loop. `blocks` starts with the header and includes the blocks of nested loops."""

    def __init__(self, header: BasicBlock, latches: list[BasicBlock]) -> None:
        self.header = header
        self.latches = latches
        self.members = {header, *latches}
        worklist = [latch for latch in latches if latch is not header]
        while worklist:
            worklist += (new_blocks := [block for block in worklist.pop().predecessors if block not in self.members])
            self.members.update(new_blocks)
        self.blocks = sorted(self.members, key=lambda block: block.index)
        self.exits = [
            successor for block in self.blocks for successor in block.successors if successor not in self.members
        ]
        self.parent = header.loop
        self.depth: int = self.parent.depth + 1 if self.parent else 1
        self.height = 1  # the number of levels of loops in it, itself included
        entries = [block for block in header.predecessors if block not in self.members]
        self.preheader = entries[0] if len(entries) == 1 and len(entries[0].successors) == 1 else None

    @property
    def is_innermost(self) -> bool:
        return self.height == 1

    def iterate_instructions(self) -> Iterator[Instruction]:
        """Yield the phis and instructions of the loop."""
        for block in self.blocks:
            yield from block.phis
            yield from block.instructions

    def find_written_variables(self) -> set[Variable] | None:
        """Return the variables that the loop stores to, or None if any may change: it has a call, or it may wait."""
        written = set()
        for block in self.blocks:
            if not block.is_counted and any(other.index >= block.index for other in block.predecessors):
                return None
            for instruction in block.instructions:
                if instruction.op == "store":
                    written.add(instruction.attribute.variable)
                elif instruction.op in BARRIERS:
                    return None
        return written


class Function:
    """The IR of `routine`. `blocks` is in reverse postorder, and `loops` has each loop before those inside it."""

    def __init__(self, routine: Routine) -> None:
        self.routine = routine
        self.blocks = [BasicBlock()]
        self.loops: list[Loop] = []
        self.promoted_variables: list[Variable] = []
        self.is_split = False  # its values are bytes
        self.shares_pointers = True  # a pointer may stay in zero page for several accesses
        self._links: dict[tuple[LinkConstant, str], Instruction] = {}

    def make_link(self, constant: LinkConstant, part: str = "") -> Instruction:
        """Return the one instruction for `constant`, or for its low ("<") or high (">") `part`."""
        if constant.base is None:
            return make_const(constant.offset >> 8 * (part == ">") & (BYTE_MAX if part else WORD_MAX))
        if (constant, part) not in self._links:
            maximum = constant.base.max_value + constant.offset if isinstance(constant.base, Value) else WORD_MAX
            self._links[constant, part] = Instruction(
                "link", [], (constant, part), maximum=min(maximum, BYTE_MAX if part else WORD_MAX)
            )
        return self._links[constant, part]

    def iterate_instructions(self) -> Iterator[Instruction]:
        """Yield all phis and instructions."""
        for block in self.blocks:
            yield from block.phis
            yield from block.instructions

    def count_uses(self) -> Counter[Instruction]:
        """Return the number of operands that refer to each value. A bind is not a use."""
        return Counter(
            [operand for user in self.iterate_instructions() if user.op != "bind" for operand in user.operands]
        )

    def apply_replacements(self) -> None:
        """Delete each instruction that has a replacement, and make its users refer to that."""
        for block in self.blocks:
            block.phis = [phi for phi in block.phis if not phi.replacement]
            block.instructions = [instruction for instruction in block.instructions if not instruction.replacement]
            for instruction in block.phis + block.instructions:
                if instruction.leader.replacement:
                    instruction.leader = instruction.leader.resolve_replacement().leader
                for operand in instruction.operands:
                    if operand.replacement:
                        instruction.operands = [value.resolve_replacement() for value in instruction.operands]
                        break

    def analyze_control_flow(self) -> None:
        """Delete unreachable blocks, and recompute the block order, dominators, loops and frequencies."""
        reachable: set[BasicBlock] = set()
        self.blocks = order_blocks(self.blocks[0], reachable)
        for index, block in enumerate(self.blocks):
            block.index, block.loop = index, None
            for predecessor in [other for other in block.predecessors if other not in reachable]:
                predecessor.remove_successor(block)
        self._find_dominators()
        self.loops = []
        for block in self.blocks:
            latches = [other for other in block.predecessors if block.dominates(other)]
            entries = [other for other in block.predecessors if other.index < block.index]
            block.frequency = sum(other.compute_edge_frequency(block) for other in entries) if entries else 1.0
            if latches:
                block.frequency *= LOOP_ITERATION_ESTIMATE
                self.loops.append(loop := Loop(block, latches))
                for member in loop.blocks:
                    member.loop = loop
        for loop in reversed(self.loops):
            if loop.parent:
                loop.parent.height = max(loop.parent.height, loop.height + 1)

    def _find_dominators(self) -> None:
        """Set the immediate dominators, by the iterative algorithm of Cooper, Harvey and Kennedy."""
        entry, *others = self.blocks
        dominators = {entry: entry}
        has_back_edges = any(other.index >= block.index for block in others for other in block.predecessors)
        while True:
            previous = dict(dominators)
            for block in others:
                common, *rest = [other for other in block.predecessors if other in dominators]
                for other in rest:
                    while common is not other:
                        if common.index < other.index:
                            common, other = other, common
                        common = dominators[common]
                dominators[block] = common
            if not has_back_edges or dominators == previous:
                break
        sizes = dict.fromkeys(self.blocks, 1)
        for block in reversed(others):
            sizes[dominators[block]] += sizes[block]
        entry.dominator_interval, next_starts = range(sizes[entry]), {entry: 1}
        for block in others:
            block.dominator = dominators[block]
            start = next_starts[block.dominator]
            block.dominator_interval = range(start, start + sizes[block])
            next_starts[block.dominator], next_starts[block] = start + sizes[block], start + 1


def order_blocks(entry: BasicBlock, seen: set[BasicBlock]) -> list[BasicBlock]:
    """Add to `seen` the other blocks that `entry` reaches, and return them in reverse postorder."""
    postorder, stack = [], [(entry, reversed(entry.successors))]
    seen.add(entry)
    while stack:
        for successor in stack[-1][1]:
            if successor not in seen:
                seen.add(successor)
                stack.append((successor, reversed(successor.successors)))
                break
        else:
            postorder.append(stack.pop()[0])
    return postorder[::-1]
