"""Proposes register states for the header of a loop. The generator tries each one."""

from collections import Counter
from collections.abc import Iterator
from itertools import permutations
from typing import NamedTuple

from retrokit.quick.codegen.coalescing import CellMap
from retrokit.quick.codegen.edges import IncomingEdge
from retrokit.quick.codegen.live_ranges import LiveRanges, get_step
from retrokit.quick.codegen.machine_code import A, Cell, X, Y
from retrokit.quick.codegen.registers import RegisterState
from retrokit.quick.ir.cfg import Loop
from retrokit.quick.ir.instructions import BARRIERS, ONE, ZERO, Instruction

_MAX_CANDIDATE_COUNTS = (3, 2)  # of values that compete for X and Y, in an innermost loop and in the loop around it
_MAX_INSTRUCTION_COUNT = 400  # a longer loop gets only the plan that keeps everything in memory


class LoopPlan(NamedTuple):
    """The `state` at a loop's header, and the cells for which the loop reserves each register."""

    state: RegisterState
    reservations: tuple[Cell | None, ...] = (None, None, None)


class LoopPlanner:
    """Proposes plans for `loop`."""

    def __init__(self, loop: Loop, ranges: LiveRanges, cells: CellMap) -> None:
        self._loop = loop
        self._ranges = ranges
        self._cells = cells
        self._live_in = ranges.uses[loop.header].live_in
        instructions = list(loop.iterate_instructions())
        has_calls = any(
            item.op in BARRIERS and not getattr(item.attribute, "preserves_y", False) for item in instructions
        )
        self._is_short = len(instructions) <= _MAX_INSTRUCTION_COUNT
        self._may_reserve = self._is_short and not has_calls and loop.height <= len(_MAX_CANDIDATE_COUNTS)

    def list_assignments(self) -> list[LoopPlan]:
        """Return plans that give X and Y to the values that the loop uses most as indexes and counters."""
        header = self._loop.header
        values = {self._cells.get_cell(value): value for value in (*self._live_in, *header.phis)}
        candidates = self._rank_cells(values) if self._may_reserve else []
        pairs = list(dict.fromkeys(permutations([*candidates, None, None], 2)))
        if self._loop.is_innermost and len(candidates) > 1:
            pairs.remove((None, None))
        plans = []
        for pair in pairs:
            registers = [None, *(values[cell] if cell else None for cell in pair)]
            plans.append(LoopPlan(RegisterState(registers, set(header.phis).intersection(registers)), (None, *pair)))
        return plans

    def _rank_cells(self, header_values: dict[Cell, Instruction]) -> list[Cell]:
        weights: Counter[Cell] = Counter()
        for block in self._loop.blocks:
            counters = (instruction for instruction in block.instructions if get_step(instruction))
            for value in (*self._ranges.uses[block].index_modes, *counters):
                base = value.operands[0] if value.op == "offset" else value
                if not base.is_constant and (cell := self._cells.get_cell(base)) in header_values:
                    weights[cell] += int(block.frequency / self._loop.header.frequency * 16)
        return [cell for cell, _ in weights.most_common(_MAX_CANDIDATE_COUNTS[self._loop.height - 1])]

    def iterate_refinements(self, plan: LoopPlan, entry: IncomingEdge, latch: IncomingEdge) -> Iterator[LoopPlan]:
        """Yield variants of `plan` that also keep what its `entry` edge or its `latch` edge has in registers."""
        if not self._is_short:
            return
        header, state = self._loop.header, self._add_latch_state(plan.state, latch)
        if (state.registers, state.dirty, state.flags) != (plan.state.registers, plan.state.dirty, plan.state.flags):
            yield plan._replace(state=state)
        if not (self._loop.is_innermost and self._may_reserve):
            return
        for register in (X, Y):  # a value of an outer loop can stay in a register that this loop leaves alone
            value = entry.state.registers[register]
            if (
                value
                and value in self._live_in
                and value not in state.registers
                and not latch.state.registers[register]
            ):
                state = state.copy_state()
                state.registers[register] = value
                state.dirty |= entry.state.dirty & {value}
                yield plan._replace(state=state)
        if latch.state.carry in (ZERO, ONE):
            yield plan._replace(state=RegisterState(state.registers, state.dirty, latch.state.carry, state.flags))
        for phi in header.phis:  # an accumulator may be better in A
            if phi not in state.registers and not self._cells.get_cell(phi).pointer and self._is_used(phi, 2):
                dirty = state.dirty - {state.registers[A]} | {phi}
                yield plan._replace(state=RegisterState((phi, *state.registers[1:]), dirty))

    def _add_latch_state(self, planned: RegisterState, latch: IncomingEdge) -> RegisterState:
        header, state = self._loop.header, planned.copy_state()
        successors = {source: phi for phi, source in (latch.stored | latch.sources).items() if not source.is_constant}
        for register in (X, Y, A):
            if (content := latch.state.registers[register]) and not state.registers[register]:
                is_reused = (content in self._live_in or content.is_constant) and self._is_used(content)
                value = successors.get(content) or (content if is_reused else None)
                state.registers[register] = None if value in state.registers else value
        for phi, source in latch.sources.items():
            is_dirty = source in latch.state.dirty or not self._cells.is_same_cell(phi, source)
            (state.dirty.add if is_dirty and phi in state.registers else state.dirty.discard)(phi)
        tested = successors.get(latch.state.flags) if latch.state.flags else None
        if tested in header.phis and tested in state.registers and header.terminator.operands[:1] == [tested]:
            state.flags = tested
        return state

    def _is_used(self, value: Instruction, block_count: int | None = None) -> bool:
        """Return whether `value` is used in the loop, or in its first `block_count` blocks."""
        return any(value in self._ranges.uses[block].positions for block in self._loop.blocks[:block_count])
