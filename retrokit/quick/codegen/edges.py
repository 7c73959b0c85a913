"""Chooses the register state at the start of a block, and generates the moves that each incoming edge needs."""

from collections.abc import Sequence
from typing import NamedTuple

from retrokit.quick.codegen.live_ranges import BlockUses
from retrokit.quick.codegen.machine_code import REGISTER_NAMES, A, Cell, MachineInstruction, Operand, X, Y
from retrokit.quick.codegen.registers import RegisterFile, RegisterState
from retrokit.quick.ir.cfg import BasicBlock
from retrokit.quick.ir.instructions import ONE, ZERO, Instruction


class IncomingEdge(NamedTuple):
    """The `state` on an edge, and the `sources` of the target's phis on it.

    `stored` maps a load at the start of a loop to the value that the predecessor has just stored in its variable.
    """

    state: RegisterState
    sources: dict[Instruction, Instruction]
    stored: dict[Instruction, Instruction]
    frequency: float


def get_phi_sources(predecessor: BasicBlock, block: BasicBlock) -> dict[Instruction, Instruction]:
    """Return the operand of each phi of `block` on the edge from `predecessor`."""
    index = block.predecessors.index(predecessor)
    return {phi: phi.operands[index] for phi in block.phis}


def choose_merge_state(registers: RegisterFile, block: BasicBlock, edges: Sequence[IncomingEdge]) -> RegisterState:
    """Return the state in which `block` should start: a value stays in a register if no edge pays extra for that."""
    live_in, cells, state = registers.ranges.uses[block].live_in, registers.cells, RegisterState()
    by_frequency = sorted(edges, key=lambda edge: -edge.frequency)

    def is_cheap(value: Instruction, register: int, edge: IncomingEdge) -> bool:
        source = edge.sources.get(value, value)
        if edge.state.registers[register] is source or registers.find_reserved_register(value) == register:
            return True
        return source is not value and (source in edge.state.dirty or not cells.is_same_cell(value, source))

    for register in (X, Y, A):
        candidates: list[Instruction] = []
        for edge in by_frequency:
            content = edge.state.registers[register]
            candidates += (phi for phi, source in edge.sources.items() if source is content)
            candidates += [content] if content in live_in else []
        candidates += block.phis[:1] if register == A else []
        for value in candidates:
            if value not in state.registers and all(is_cheap(value, register, edge) for edge in edges):
                state.registers[register] = value
                if any(_is_dirty_on_edge(registers, value, edge) for edge in edges):
                    state.dirty.add(value)
                break
    return state


def _is_dirty_on_edge(registers: RegisterFile, value: Instruction, edge: IncomingEdge) -> bool:
    source = edge.sources.get(value, value)
    return source in edge.state.dirty or not (source is value or registers.cells.is_same_cell(value, source))


def add_common_facts(state: RegisterState, edges: Sequence[IncomingEdge]) -> None:
    """Add to `state` the cached values and the flags on which all `edges` agree after their moves."""
    first = edges[0].state
    for register, value in enumerate(first.registers):
        if state.registers[register] is None and all(edge.state.registers[register] is value for edge in edges):
            state.registers[register] = value
    if first.carry in (ZERO, ONE) and all(edge.state.carry is first.carry for edge in edges):
        state.carry = first.carry
    for value in filter(None, state.registers):
        if all(edge.state.flags is edge.sources.get(value, value) for edge in edges):
            state.flags = value


def generate_moves(
    registers: RegisterFile, edge: IncomingEdge, block: BasicBlock, target: RegisterState
) -> list[MachineInstruction]:
    """Return the code that takes `edge` to the `target` state of `block`. `registers.state` is the state after it."""
    cells, sources, uses = registers.cells, edge.sources, BlockUses()
    live_in = registers.ranges.uses[block].live_in
    contents = {register: value for register, value in enumerate(target.registers) if value}
    reloads = {register: value for register, value in contents.items() if value in registers.ranges.folded}
    loads = {register: sources.get(value, value) for register, value in contents.items() if register not in reloads}
    stores = {phi: source for phi, source in sources.items() if phi not in target.dirty}
    uses.live_out = {*live_in, *loads.values(), *stores.values()}
    uses.positions = {source: [0] for source in loads.values()}
    uses.index_modes = {source: "xy"[register - X] for register, source in loads.items() if register != A}
    code = registers.start_block(edge.state, uses)
    state = registers.state

    flushed = {source for phi, source in stores.items() if cells.is_same_cell(phi, source)}
    flushed |= live_in - target.dirty
    for value in filter(None, state.registers):
        if value in flushed:
            registers.flush_value(value)
    copies = [(phi, source) for phi, source in stores.items() if not cells.is_same_cell(phi, source)]
    for source in dict.fromkeys((*(source for _, source in copies), *loads.values())):
        if any(cells.is_same_cell(phi, source) for phi, _ in copies):  # a copy overwrites its cell
            spare = Operand("memory", Cell())
            if source not in state.dirty:
                registers.store_value(source, spare)
            registers.relocations[source] = spare
    while copies:
        phi, source = next((copy for copy in copies if registers.find_register(copy[1]) is not None), copies[0])
        copies.remove((phi, source))
        registers.store_value(source, Operand("memory", cells.get_cell(phi)))
        uses.live_out = {*live_in, *loads.values(), *(source for _, source in copies)}

    is_a_first = A in loads and registers.find_register(loads[A]) is not None and registers.is_accumulator_free()
    for register in (A, X, Y) if is_a_first else (X, Y, A):
        if register in loads:
            registers.load_register(register, loads[register], keeps_a=is_a_first)
    for register, load in reloads.items():
        if load not in edge.stored or state.registers[register] is not edge.stored[load]:
            registers.emit("ld" + REGISTER_NAMES[register], Operand("memory", load.attribute.address), load)
            state.flags = None
        state.registers[register] = load
    if target.flags:
        registers.load_flags(sources.get(target.flags, target.flags))
    if target.carry:
        registers.load_carry(target.carry)
    return code
