"""Maps the cells of a routine to scratch variables, which all routines of an execution context share.

A cell that is live across a call avoids the slots that the callee uses, so callees are allocated first.
"""

from collections.abc import Callable, Iterator, Set
from itertools import count
from typing import Literal

from retrokit.quick.codegen.machine_code import DEBUG_MNEMONICS, STORES, Cell, MachineBlock, MachineInstruction, Pointer
from retrokit.quick.ir.dataflow import solve_liveness
from retrokit.quick.ir.instructions import Instruction, LinkConstant
from retrokit.quick.semantic.symbols import Variable

# A byte, a pointer, or a pointer whose low byte is always 0.
type SlotKind = Literal["TEMP", "POINTER", "PAGE"]


def allocate_slots(
    blocks: list[MachineBlock],
    find_clobbered_slots: Callable[[Instruction], Set[Variable]],
    get_slot: Callable[[SlotKind, int], Variable],
) -> set[Variable]:
    """Give each cell in `blocks` an address, delete the stores that nothing reads, and return the slots in use.

    `find_clobbered_slots` returns the slots that a call or foreign code changes, and `get_slot` the nth slot of a kind.
    """
    used: dict[MachineBlock, set[Cell]] = {block: set() for block in blocks}
    defined: dict[MachineBlock, set[Cell]] = {block: set() for block in blocks}
    conflicts: dict[Cell | Pointer, set[Cell | Pointer]] = {}
    for block in blocks:
        for instruction in block.code:
            for cell in _iterate_cells(instruction):
                conflicts.setdefault(cell.pointer or cell, set())
                if instruction.mnemonic in STORES and instruction.operand.mode == "memory":
                    defined[block].add(cell)
                elif cell not in defined[block]:
                    used[block].add(cell)
    if not conflicts:
        return set()
    live_in = solve_liveness(blocks, lambda block: block.successors, used, defined)
    forbidden: dict[Cell | Pointer, set[Variable]] = {}
    needed: set[Cell | Pointer] = set()
    for block in blocks:
        live = set[Cell]().union(*(live_in[successor] for successor in block.successors))
        code = []
        for instruction in reversed(block.code):
            if instruction.mnemonic in ("jsr", "foreign") and live:
                clobbered = find_clobbered_slots(instruction.value[0])
                for cell in live:
                    forbidden.setdefault(cell.pointer or cell, set()).update(clobbered)
            cells = list(_iterate_cells(instruction))
            if cells and instruction.mnemonic in STORES and instruction.operand.mode == "memory":
                if cells[0] not in live:
                    continue
                live.remove(cells[0])
                unit = cells[0].pointer or cells[0]
                for other in live:
                    conflicts[unit].add(other.pointer or other)
                    conflicts[other.pointer or other].add(unit)
            else:
                live.update(cells)
                needed.update(cell.pointer or cell for cell in cells)
            code.append(instruction)
        block.code = code[::-1]
    slots: dict[Cell | Pointer, Variable] = {}
    for unit in (unit for unit in conflicts if unit in needed):
        taken = forbidden.get(unit, set()).union(slots[other] for other in conflicts[unit] if other in slots)
        kind: SlotKind = "TEMP" if isinstance(unit, Cell) else "PAGE" if unit.is_page else "POINTER"
        slots[unit] = next(slot for number in count() if (slot := get_slot(kind, number)) not in taken)
        for offset, cell in enumerate([unit] if isinstance(unit, Cell) else unit.cells):
            cell.address = LinkConstant(slots[unit], offset)
    return set(slots.values())


def _iterate_cells(instruction: MachineInstruction) -> Iterator[Cell]:
    """Yield the cells that `instruction` accesses, except those that belong to variables."""
    mode, cell = instruction.operand
    if isinstance(cell, Cell) and not cell.is_variable and instruction.mnemonic not in DEBUG_MNEMONICS:
        if mode == "(y)" and cell.pointer:
            yield from cell.pointer.cells[cell.pointer.is_page :]
        else:
            yield cell
