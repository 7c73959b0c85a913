"""Generates the machine blocks of a function.

A block starts with the registers that its predecessors leave. A loop header has predecessors that come later, so the
loop is generated with several assignments of X and Y, and the cheapest is kept.
"""

from collections.abc import Iterable
from typing import NamedTuple

from retrokit.quick.codegen import edges
from retrokit.quick.codegen.coalescing import CellMap
from retrokit.quick.codegen.edges import IncomingEdge
from retrokit.quick.codegen.live_ranges import LiveRanges
from retrokit.quick.codegen.loop_plans import LoopPlan, LoopPlanner
from retrokit.quick.codegen.machine_code import (
    MachineBlock,
    MachineInstruction,
    Operand,
    estimate_cost,
)
from retrokit.quick.codegen.registers import RegisterState
from retrokit.quick.codegen.selection import Exit, InstructionSelector
from retrokit.quick.ir.cfg import BasicBlock, Function, Loop
from retrokit.quick.ir.instructions import ONE, ZERO, Instruction

_CARRY_IF_TAKEN = {"bcc": ZERO, "bcs": ONE}


class _GeneratedBlock(NamedTuple):
    code: list[MachineInstruction]
    exits: list[Exit]
    state: RegisterState


def generate_code(
    function: Function, recursive_calls: Iterable[Instruction], *, spares_registers: bool
) -> list[MachineBlock]:
    """Return the machine blocks of `function`, the entry first.

    Values that are live across `recursive_calls` are saved on the stack. If `spares_registers`, X and Y are used only
    where they are needed.
    """
    generator = _Generator(function, spares_registers=spares_registers)
    generator.selector.recursive_calls = frozenset(recursive_calls)
    generator.generate_region(function.blocks, None)
    return generator.build_machine_blocks()


def _find_sure_branch(state: RegisterState) -> str | None:
    """Return a branch that is always taken in `state`, and so can replace a longer jump, or None."""
    if state.carry in (ZERO, ONE):
        return "bcc" if state.carry is ZERO else "bcs"
    return ("beq" if state.flags is ZERO else "bne") if state.flags and state.flags.op == "const" else None


def _is_inspectable(load: Instruction) -> bool:
    """Return whether the debugger can find the result of `load` in its memory, as only this routine changes that."""
    access = load.attribute
    return not load.operands and (
        not access.is_volatile or bool(access.variable and access.variable.origin == "scratch")
    )


class _Generator:
    def __init__(self, function: Function, *, spares_registers: bool) -> None:
        self._function = function
        self._ranges = LiveRanges(function)
        self._cells = CellMap(function, self._ranges)
        origin = function.blocks[0].terminator.origin
        self.selector = InstructionSelector(self._ranges, self._cells, origin, spares_registers=spares_registers)
        self._entry_states: dict[BasicBlock, RegisterState] = {}
        self._generated: dict[BasicBlock, _GeneratedBlock] = {}
        self._moves: dict[tuple[BasicBlock, BasicBlock], list[MachineInstruction]] = {}
        self._sure_branches: dict[tuple[BasicBlock, BasicBlock], str | None] = {}  # after those moves
        self._plans: dict[Loop, LoopPlan] = {}

    def generate_region(self, blocks: list[BasicBlock], loop: Loop | None) -> None:
        """Generate `blocks`: those of `loop`, whose header has its state already, or else of the whole function."""
        for block in blocks:
            if block.loop is loop:
                if not (loop and block is loop.header):
                    self._entry_states[block] = self._enter_block(block)
                self._generate_block(block)
            elif block.loop and block.loop.header is block and block.loop.parent is loop:
                self._generate_loop(block.loop)

    def _get_edge(self, predecessor: BasicBlock, block: BasicBlock) -> IncomingEdge:
        _, exits, state = self._generated[predecessor]
        index, carry, carries = predecessor.successors.index(block), state.carry, set()
        for mnemonic, successor_index in exits:
            if successor_index == index:
                carries.add(_CARRY_IF_TAKEN.get(mnemonic or "", carry))
            carry = ONE if mnemonic == "bcc" else carry
        state = state.copy_state()
        state.carry = carries.pop() if len(carries) == 1 else None
        stored = (
            self._ranges.find_stored_values(predecessor, block) if block.loop and block.loop.header is block else {}
        )
        sources = edges.get_phi_sources(predecessor, block)
        return IncomingEdge(state, sources, stored, predecessor.compute_edge_frequency(block))

    def _generate_moves(self, predecessor: BasicBlock, block: BasicBlock, target: RegisterState) -> IncomingEdge:
        """Generate the edge from `predecessor` to the `target` state of `block`, and return it with its final state."""
        edge, self.selector.origin = self._get_edge(predecessor, block), predecessor.terminator.origin
        self._moves[predecessor, block] = edges.generate_moves(self.selector, edge, block, target)
        self._sure_branches[predecessor, block] = _find_sure_branch(self.selector.state)
        return edge._replace(state=self.selector.state)

    def _enter_block(self, block: BasicBlock) -> RegisterState:
        """Choose the entry state of `block`, which is not a loop header, and generate its edges from earlier blocks."""
        earlier = [other for other in block.predecessors if other.index < block.index]
        if len(block.predecessors) == 1 and not block.phis:
            return self._get_edge(earlier[0], block).state
        is_acyclic = len(earlier) == len(block.predecessors) > 0
        state = RegisterState()
        if is_acyclic:
            state = edges.choose_merge_state(self.selector, block, [self._get_edge(other, block) for other in earlier])
        completed = [self._generate_moves(other, block, state) for other in earlier]
        if is_acyclic:
            edges.add_common_facts(state, completed)
        return state

    def _generate_block(self, block: BasicBlock) -> None:
        selector, folded = self.selector, self._ranges.folded
        code = selector.start_block(self._entry_states[block], self._ranges.uses[block])
        selector.origin = block.instructions[0].origin
        for phi in block.phis:
            if phi not in selector.state.dirty:
                selector.emit("define", Operand("memory", self._cells.get_cell(phi)), phi)
            if (register := selector.find_register(phi)) is not None:
                selector.emit("define", Operand("", register), phi)
        for selector.position, instruction in enumerate(block.instructions[:-1]):
            selector.origin = instruction.origin
            if instruction not in folded:
                selector.select_instruction(instruction)
            elif instruction.op == "load" and _is_inspectable(instruction):
                selector.emit("define", Operand("memory", instruction.attribute.address), instruction.leader)
        terminator = block.terminator
        selector.position, selector.origin = len(block.instructions) - 1, terminator.origin
        exits: list[Exit] = [(None, 0)] if block.successors else []
        if terminator.op == "branch":
            exits = selector.select_branch(terminator)
        elif terminator.op == "return":
            selector.emit("leave")
        elif terminator.op == "exit":
            selector.emit("jmp", Operand("code", terminator.attribute))
        self._generated[block] = _GeneratedBlock(code, exits, selector.state)
        for successor in block.successors:
            if successor.index <= block.index:
                is_header = successor.loop and successor.loop.header is successor
                self._generate_moves(block, successor, self._entry_states[successor] if is_header else RegisterState())

    def _generate_loop(self, loop: Loop) -> None:
        outer_reservations = self.selector.reservations
        if loop in self._plans:
            self._apply_plan(loop, self._plans[loop])
        else:
            self._plans[loop] = self._search_plans(loop)
        self.selector.reservations = outer_reservations

    def _search_plans(self, loop: Loop) -> LoopPlan:
        """Generate `loop` with its cheapest plan, and return that plan."""
        planner, header = LoopPlanner(loop, self._ranges, self._cells), loop.header
        plans = planner.list_assignments()
        costs = [self._apply_plan(loop, plan) for plan in plans]
        best, best_cost = plans[costs.index(min(costs))], min(costs)
        applied = plans[-1]
        if best is not applied:
            self._apply_plan(loop, applied := best)
        entry = self._get_edge(min(header.predecessors, key=lambda other: other.index), header)
        latch = self._get_edge(max(loop.latches, key=lambda other: other.compute_edge_frequency(header)), header)
        for plan in planner.iterate_refinements(best, entry, latch):
            if (cost := self._apply_plan(loop, applied := plan)) <= best_cost:
                best, best_cost = plan, cost
        if best is not applied:
            self._apply_plan(loop, best)
        return best

    def _apply_plan(self, loop: Loop, plan: LoopPlan) -> float:
        """Generate `loop` with `plan`, and return its cost."""
        header, state = loop.header, plan.state
        entries = [other for other in header.predecessors if other not in loop.members]
        if any(other.index > header.index for other in entries):  # a JUMP from later code, which expects memory
            plan = LoopPlan(state := RegisterState())
        self.selector.reservations, self._entry_states[header] = plan.reservations, state
        for other in entries:
            if other.index < header.index:
                self._generate_moves(other, header, state)
        self.generate_region(loop.blocks, loop)
        cost = 0.0
        for block in loop.blocks:
            cost += estimate_cost(self._generated[block].code, block.frequency)
            for other in block.predecessors:
                if moves := self._moves.get((other, block)):
                    frequency = other.compute_edge_frequency(block)
                    cost += estimate_cost(moves, frequency) + frequency * (len(other.successors) > 1)
        return cost

    def build_machine_blocks(self) -> list[MachineBlock]:
        """Return a machine block for each generated block, for each edge with moves, and for each further branch."""
        blocks = {}
        for block in self._function.blocks:
            machine = blocks[block] = MachineBlock(self._generated[block].code, block.terminator.origin, block.position)
            machine.frequency, machine.entry_label = block.frequency, block.entry_label
        result = list(blocks.values())
        for block, machine in blocks.items():
            _, exits, state = self._generated[block]
            machine.sure_branch = _find_sure_branch(state)
            targets = []
            for successor in block.successors:
                target, frequency = blocks[successor], block.compute_edge_frequency(successor)
                target.is_entry = block.terminator.op == "entries"
                if moves := self._moves.get((block, successor)):
                    middle = MachineBlock(moves, machine.origin, block.position)
                    middle.successors, middle.frequencies, middle.frequency = [target], [frequency], frequency
                    middle.sure_branch = self._sure_branches[block, successor]
                    result.append(target := middle)
                targets.append((target, frequency))
            for mnemonic, index in exits:
                if mnemonic and machine.branch:
                    following = MachineBlock([], machine.origin, block.position)
                    following.frequency = max(machine.frequency - machine.frequencies[0], machine.frequency / 4)
                    machine.successors.append(following)
                    machine.frequencies.append(following.frequency)
                    result.append(machine := following)
                machine.branch = mnemonic or machine.branch
                machine.successors.append(targets[index][0])
                machine.frequencies.append(targets[index][1])
        result[0].is_entry = True
        return result
