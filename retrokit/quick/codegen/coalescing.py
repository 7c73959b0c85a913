"""Gives each value a cell. Values share one where that saves a copy and their live ranges are disjoint."""

from retrokit.quick.codegen.live_ranges import LiveRanges, get_step, is_carry_step
from retrokit.quick.codegen.machine_code import Cell, Pointer
from retrokit.quick.ir.cfg import BasicBlock, Function
from retrokit.quick.ir.instructions import CARRY_OPS, ZERO, Instruction


class CellMap:
    """The cell of each value of `function`."""

    def __init__(self, function: Function, ranges: LiveRanges) -> None:
        self._function = function
        self._ranges = ranges
        self._cells: dict[Instruction, Cell] = {}
        self._conflicts: dict[Instruction, set[Instruction]] = {}
        self._find_conflicts()
        pairs: list[tuple[float, Instruction, Instruction]] = []
        home_stores: list[tuple[BasicBlock, Instruction]] = []
        pointers: dict[Instruction, Instruction] = {}  # the low half, by the high half
        for block in function.blocks:
            for phi in block.phis:
                edges = zip(block.predecessors, phi.operands, strict=True)
                pairs += ((other.compute_edge_frequency(block), phi, source) for other, source in edges)
            for instruction in block.instructions:
                op = instruction.op
                if op in ("rol", "ror") or get_step(instruction) or is_carry_step(instruction):
                    pairs.append((block.frequency / 8, instruction, instruction.operands[0]))
                elif op == "parameter" or instruction in ranges.residents:
                    cell = self._assign_cell(instruction, Cell(instruction.attribute.address))
                    cell.is_closed = op == "load"
                elif op in ("load", "store"):
                    if len(address := instruction.address_operands) > 1 and address[1] not in ranges.folded:
                        pointers[address[1]] = address[0]
                    if instruction.attribute.is_home:
                        home_stores.append((block, instruction))
        pairs = [pair for pair in pairs if self._has_cell(pair[1]) and self._has_cell(pair[2])]
        for block, store in home_stores:
            self._assign_counter_cell(block, store)
        for _, first, second in sorted(pairs, key=lambda pair: -pair[0]):
            if self._may_merge(self.get_cell(first), self.get_cell(second)):
                self._merge_cells(self.get_cell(first), self.get_cell(second))
        for high, low in pointers.items():
            self._assign_pointer_cells(low, high)
        for block, store in home_stores:
            if not block.loop and block.terminator.op == "return":
                self._assign_output_cell(store)

    def get_cell(self, value: Instruction) -> Cell:
        """Return the cell of `value`, which must not be a constant or folded."""
        return self._cells.get(value) or self._assign_cell(value, Cell())

    def is_same_cell(self, first: Instruction, second: Instruction) -> bool:
        """Return whether the values `first` and `second` share a cell."""
        return first in self._cells and self._cells[first] is self._cells.get(second)

    def _has_cell(self, value: Instruction) -> bool:
        return not (value.is_constant or value in self._ranges.folded or value in self._ranges.updates)

    def _assign_cell(self, value: Instruction, cell: Cell) -> Cell:
        self._cells[value] = cell
        cell.values.add(value)
        cell.conflicts |= self._conflicts.get(value, set())
        return cell

    def _find_conflicts(self) -> None:
        """Record, for each value, those that are live where it is defined."""
        for block in self._function.blocks:
            uses = self._ranges.uses[block]
            live, first_reads = set(uses.live_out), sorted(uses.last_use, key=uses.last_use.__getitem__)
            for position in reversed(range(len(block.instructions))):
                instruction = block.instructions[position]
                if instruction in live or instruction.op in CARRY_OPS:  # also written if only its carry is used
                    live.discard(instruction)
                    self._conflicts[instruction] = (
                        live - set(instruction.operands) if instruction.op == "copy" else set(live)
                    )
                while first_reads and uses.last_use[first_reads[-1]] == position:
                    live.add(first_reads.pop())
            for phi in block.phis:
                self._conflicts[phi] = live.union(block.phis) - {phi}

    def _may_merge(self, first: Cell, second: Cell) -> bool:
        if first is second or first.is_closed or second.is_closed:
            return False
        if (first.address or first.pointer) and (second.address or second.pointer):
            return False
        return first.conflicts.isdisjoint(second.values) and second.conflicts.isdisjoint(first.values)

    def _has_conflict(self, value: Instruction, cell: Cell) -> bool:
        return value in cell.conflicts or not cell.values.isdisjoint(self._conflicts.get(value, ()))

    def _merge_cells(self, first: Cell, second: Cell) -> None:
        merged, kept = sorted((first, second), key=lambda cell: (bool(cell.address or cell.pointer), len(cell.values)))
        for value in merged.values:
            self._assign_cell(value, kept)

    def _assign_counter_cell(self, block: BasicBlock, store: Instruction) -> None:
        """Keep a FOR counter in its variable, if the variable then changes only at the end of an iteration."""
        counter = store.operands[-1]
        loop = block.loop
        while loop and counter not in loop.header.phis:
            loop = loop.parent
        if not loop or len(loop.latches) != 1 or counter in self._cells:
            return
        latch = loop.latches[0]
        following = counter.operands[loop.header.predecessors.index(latch)]
        if following not in latch.instructions or following.origin is not latch.terminator.origin:
            return
        is_live_after = any(
            not self._ranges.uses[other].live_in.isdisjoint((counter, following)) or other.phis for other in loop.exits
        )
        if not (is_live_after or counter in self._conflicts[following] or following in self._cells):
            cell = self._assign_cell(following, self._assign_cell(counter, Cell(store.attribute.address)))
            cell.is_closed = True

    def _assign_pointer_cells(self, low: Instruction, high: Instruction) -> None:
        """Give the copies `low` and `high` a pointer: that of their sources if possible, or else a new one."""
        copies = [(half, copy) for half, copy in enumerate((low, high)) if copy is not ZERO]
        sources = {
            half: self.get_cell(copy.operands[0])
            for half, copy in copies
            if self._has_cell(copy.operands[0]) and self._function.shares_pointers
        }
        pointer = self._find_source_pointer(sources, is_page=low is ZERO)
        if not pointer or not all(self._may_hold_copy(pointer.cells[half], copy) for half, copy in copies):
            pointer = Pointer(Cell(), Cell(), is_page=low is ZERO)
        for half, copy in copies:
            self._assign_cell(copy, pointer.cells[half])
        for half, copy in copies:
            if half in sources and self._may_merge(source := self.get_cell(copy.operands[0]), pointer.cells[half]):
                self._merge_cells(source, pointer.cells[half])

    def _may_hold_copy(self, cell: Cell, copy: Instruction) -> bool:
        if cell.is_closed:
            return copy.operands[0] in self._ranges.residents.intersection(
                cell.values
            ) and self._ranges.is_unchanged_while_live(copy.operands[0], copy)
        return not self._has_conflict(copy, cell)

    @staticmethod
    def _find_source_pointer(sources: dict[int, Cell], *, is_page: bool) -> Pointer | None:
        """Return the pointer that the cells `sources` form already, by the index of their half."""
        if len(sources) == 2 and not sources[0].pointer and not sources[1].pointer:
            low, high = sources[0], sources[1]
            accesses = (value.attribute for value in low.values if value.op in ("parameter", "load"))
            is_zero_page = any(access.is_zero_page and access.address == low.address for access in accesses)
            if is_zero_page and low.address and low.address.add_offset(1) == high.address:
                return Pointer(low, high)
        pointers = (cell.pointer for half, cell in sources.items() if cell.pointer and cell.pointer.cells[half] is cell)
        return next((pointer for pointer in pointers if pointer.is_page == is_page), None)

    def _assign_output_cell(self, store: Instruction) -> None:
        """Keep the final value of an OUT variable in that variable."""
        if self._has_cell(value := store.operands[-1]):
            cell = self.get_cell(value)
            if not (cell.address or cell.pointer):
                cell.address, cell.is_variable = store.attribute.address, True
