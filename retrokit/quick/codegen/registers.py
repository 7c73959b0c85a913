"""Tracks what the registers and flags hold while a block is generated, and loads and spills values on demand."""

from bisect import bisect_left
from collections.abc import Iterable
from typing import Any

from retrokit.quick.codegen.coalescing import CellMap
from retrokit.quick.codegen.live_ranges import BlockUses, LiveRanges
from retrokit.quick.codegen.machine_code import IMPLIED, REGISTER_NAMES, A, Cell, MachineInstruction, Operand, X, Y
from retrokit.quick.ir.instructions import ONE, ZERO, Instruction, Origin, split_index
from retrokit.quick.passes.addressing import MAX_INDEX_OFFSET

# How much the content of a register is worth keeping.
_CACHED, _RESERVED_BUT_EMPTY, _LIVE_OUT, _LIVE_AND_RESERVED, _USED_NEXT = 1, 2, 3, 60, 100
_MIN_USED_PRIORITY = 10


class RegisterState:
    """The values in A, X and Y, in the carry flag, and in the N and Z `flags`. `dirty` values are in no cell yet."""

    __slots__ = ("carry", "dirty", "flags", "registers")

    def __init__(
        self,
        registers: Iterable[Instruction | None] = (None, None, None),
        dirty: Iterable[Instruction] = (),
        carry: Instruction | None = None,
        flags: Instruction | None = None,
    ) -> None:
        self.registers = list(registers)
        self.dirty = set(dirty)
        self.carry = carry
        self.flags = flags

    def copy_state(self) -> RegisterState:
        """Return an independent copy."""
        return RegisterState(self.registers, self.dirty, self.carry, self.flags)


class RegisterFile:
    """Appends to `code` and updates `state`. The instruction at `position` of a block with `uses` is being generated.

    `reservations` holds the cells whose values should stay in X and Y in the current loop. If `spares_registers`, an
    index register is used only as an index, because an interrupt handler must save it.
    """

    def __init__(self, ranges: LiveRanges, cells: CellMap, origin: Origin, *, spares_registers: bool) -> None:
        self.ranges = ranges
        self.cells = cells
        self.origin = origin
        self.spares_registers = spares_registers
        self.code: list[MachineInstruction] = []
        self.state = RegisterState()
        self.uses = BlockUses()
        self.position = 0
        self.reservations: tuple[Cell | None, ...] = (None, None, None)
        self.relocations: dict[Instruction, Operand] = {}  # values that are elsewhere than in their cells
        self._folded = ranges.folded

    def start_block(self, state: RegisterState, uses: BlockUses) -> list[MachineInstruction]:
        """Start a new list of instructions in a copy of `state`, for code with `uses`, and return that list."""
        self.code, self.state, self.uses, self.position, self.relocations = [], state.copy_state(), uses, 0, {}
        return self.code

    def emit(self, mnemonic: str, operand: Operand = IMPLIED, value: Any = None) -> None:
        """Append `mnemonic` with `operand`. Its destination then holds `value`."""
        self.code.append(MachineInstruction(mnemonic, operand, self.origin, value))

    def is_live(self, value: Instruction) -> bool:
        """Return whether the current instruction or a later one uses `value`."""
        return self.uses.last_use.get(value, -1) >= self.position or value in self.uses.live_out

    def is_live_after(self, value: Instruction) -> bool:
        """Return whether an instruction after the current one uses `value`."""
        return self.uses.last_use.get(value, -1) > self.position or value in self.uses.live_out

    def find_register(self, value: Instruction) -> int | None:
        """Return the first register that holds `value`, or None."""
        label, registers = value.leader if value in self._folded else value, self.state.registers
        return registers.index(label) if label in registers else None

    def is_in_register(self, value: Instruction, register: int) -> bool:
        """Return whether `register` holds `value`."""
        return self.state.registers[register] is (value.leader if value in self._folded else value)

    def find_reserved_register(self, value: Instruction) -> int | None:
        """Return the register that is reserved for the cell of `value`, or None."""
        for register in (X, Y):
            if (cell := self.reservations[register]) and value in cell.values:
                return register
        return None

    def get_priority(self, register: int) -> int:
        """Return how much the content of `register` is worth keeping, from 0 for nothing."""
        registers = self.state.registers
        value, reserved = registers[register], self.reservations[register]
        if value is not None and (register != A or registers.count(value) == 1):
            positions = self.uses.positions.get(value)
            is_reserved = reserved is not None and value in reserved.values
            if positions and positions[-1] >= self.position:
                distance = positions[bisect_left(positions, self.position)] - self.position
                if not distance or not value.is_constant:
                    return max(_USED_NEXT - distance, _LIVE_AND_RESERVED if is_reserved else _MIN_USED_PRIORITY)
            if value in self.uses.live_out:
                return _LIVE_AND_RESERVED if is_reserved else _LIVE_OUT
        if reserved:
            return _RESERVED_BUT_EMPTY
        return _CACHED if register != A and value in self.ranges.variable_loads else 0

    def is_accumulator_free(self) -> bool:
        """Return whether A can be overwritten at no cost."""
        return self.get_priority(A) == 0

    def find_free_index_register(self) -> int | None:
        """Return an index register whose content is worth nothing, or None."""
        if self.spares_registers:
            return None
        return next((register for register in (X, Y) if self.get_priority(register) == 0), None)

    def choose_index_register(self, value: Instruction) -> int:
        """Return the better of X and Y for the index `value`."""
        label, modes = self.ranges.get_label(value), self.uses.index_modes
        mode = modes.get(label)
        for register in (Y, X) if mode == "y" else (X, Y):
            if self.state.registers[register] is label:
                return register
        if register := self.find_reserved_register(value) or 0:
            return register
        if mode:
            return REGISTER_NAMES.index(mode)
        x_priority, y_priority = self.get_priority(X), self.get_priority(Y)
        if x_priority == y_priority and "x" in modes.values() and "y" not in modes.values():
            return Y
        return X if x_priority <= y_priority else Y

    def define_value(self, register: int, value: Instruction) -> None:
        """Record that `register` holds the new `value`, and that N and Z describe it."""
        state = self.state
        state.registers[register] = state.flags = value
        state.dirty.add(value)

    def flush_value(self, value: Instruction) -> None:
        """Store `value` in its cell if it is only in a register."""
        state = self.state
        if value in state.dirty:
            state.dirty.remove(value)
            self.emit("st" + REGISTER_NAMES[state.registers.index(value)], self._get_cell_operand(value), value)

    def evict_register(self, register: int, *, is_consumed: bool = False) -> None:
        """Save the content of `register` if it is still needed, before the caller overwrites it.

        If `is_consumed`, the current instruction has no further use for it.
        """
        state = self.state
        value = state.registers[register]
        if value in state.dirty and state.registers.count(value) == 1:
            if not (self.is_live_after(value) if is_consumed else self.is_live(value)):
                state.dirty.remove(value)
            elif register == A and (target := self._choose_eviction_target(value)):
                self.evict_register(target)
                self.emit("ta" + REGISTER_NAMES[target], IMPLIED, value)
                state.registers[target] = state.flags = value
            else:
                self.flush_value(value)
        state.registers[register] = None

    def _choose_eviction_target(self, value: Instruction) -> int | None:
        """Return the index register to which `value` should move from A, if that is better than its cell."""
        if value in self.uses.index_modes or self.find_reserved_register(value):
            register = self.choose_index_register(value)
            return register if self.get_priority(register) <= _RESERVED_BUT_EMPTY else None
        is_used_later = value in self.uses.live_out and value not in self.uses.last_use
        if value in self.ranges.memory_operands or is_used_later or self.cells.get_cell(value).address:
            return None
        return self.find_free_index_register()

    def _get_cell_operand(self, value: Instruction) -> Operand:
        return self.relocations.get(value) or Operand("memory", self.cells.get_cell(value))

    def prepare_operand(self, value: Instruction, *, keeps_a: bool = True) -> Operand:
        """Return an operand that reads `value` from memory or as an immediate, after the code that this needs."""
        op = value.op
        if op == "const":
            return Operand("#", value.attribute)
        if op == "link":
            return Operand(value.attribute[1], value.attribute[0])
        if value in self._folded:
            return self.prepare_address(value, keeps_a=keeps_a)
        if value in self.ranges.updates and value not in self.state.dirty:
            return self.prepare_address(self.ranges.updates[value], keeps_a=keeps_a)
        self.flush_value(value)
        return self._get_cell_operand(value)

    def prepare_address(self, access: Instruction, *, keeps_a: bool = True, register: int | None = None) -> Operand:
        """Return the operand of the load or store `access`, after loading its index, in `register` if given."""
        operands, address = access.address_operands, access.attribute.address
        if not operands:
            return Operand("memory", address)
        index = operands[-1]
        if len(operands) == 1:
            register = register or self.choose_index_register(index)
            self.load_register(register, index, keeps_a=keeps_a)
            return Operand("x" if register == X else "y", address)
        self.load_register(Y, index, keeps_a=keeps_a)
        if operands[1] in self._folded:
            return Operand("(y)", operands[0].operands[0].attribute.address)
        pointer = self.cells.get_cell(operands[1]).pointer
        assert pointer
        return Operand("(y)", pointer.cells[0])

    def is_indexed(self, value: Instruction) -> bool:
        """Return whether the operand that reads `value` from memory has an index."""
        if value in self.ranges.updates:
            return len(self.ranges.updates[value].operands) > 1 and value not in self.state.dirty
        return value in self._folded and bool(value.operands)

    def load_register(self, register: int, value: Instruction, *, keeps_a: bool = True) -> None:
        """Put `value` in `register`. Unless `keeps_a`, A is about to be overwritten anyway."""
        state, label = self.state, value.leader if value in self._folded else value
        if state.registers[register] is label:
            return
        source, name = self.find_register(value), REGISTER_NAMES[register]
        if source is not None and A in (source, register):
            self.evict_register(register)
            if state.registers[source] is label:
                self.emit(f"t{REGISTER_NAMES[source]}{name}", IMPLIED, label)
                state.registers[register] = state.flags = label
                return
        if register != A:
            if self._try_step_index(register, value):
                return
            if value.op == "offset" and value in self._folded:
                self.load_register(register, value.operands[0], keeps_a=keeps_a)
                self._try_step_index(register, value)
                return
            if source is not None and value in state.dirty and not keeps_a and self.is_accumulator_free():
                self.load_register(A, value)
                self.load_register(register, value)
                return
        if register == A and self.is_indexed(value):
            self.prepare_operand(value, keeps_a=False)  # its index may be in A
        self.evict_register(register)
        self.emit("ld" + name, self.prepare_operand(value, keeps_a=False), label)
        state.registers[register] = state.flags = label

    def _try_step_index(self, register: int, value: Instruction) -> bool:
        """Turn the content of the index `register` into `value` if they differ by a small constant."""
        current = self.state.registers[register]
        if current is None:
            return False
        (base, offset), (current_base, current_offset) = split_index(value), split_index(current)
        distance = offset - current_offset
        max_distance = 1 if base is ZERO else MAX_INDEX_OFFSET + 1
        if self.ranges.get_label(base) is not self.ranges.get_label(current_base) or abs(distance) > max_distance:
            return False
        label = self.ranges.get_label(value)
        self.evict_register(register)
        self.emit_steps(register, distance, label)
        self.state.registers[register], self.state.flags = label, label if distance else None
        return True

    def emit_steps(self, register: int, step: int, result: Instruction) -> None:
        """Add `step` to the index `register`, which then holds `result`."""
        for remaining in reversed(range(abs(step))):
            self.emit(("in" if step > 0 else "de") + REGISTER_NAMES[register], IMPLIED, None if remaining else result)

    def load_anywhere(self, value: Instruction) -> int:
        """Put `value` in the register where that costs least, and return that register."""
        register = self.find_register(value)
        if register is None:
            register = A
            if not self.is_indexed(value):
                if self.ranges.get_label(value) in self.uses.index_modes and not value.is_constant:
                    preferred = self.choose_index_register(value)
                    register = preferred if self.get_priority(preferred) <= _RESERVED_BUT_EMPTY else A
                if register == A and self.state.registers[A] in self.state.dirty and not self.is_accumulator_free():
                    register = self.find_free_index_register() or A
            self.load_register(register, value, keeps_a=False)
        return register

    def load_flags(self, value: Instruction) -> None:
        """Make N and Z describe `value`. This may change the carry."""
        label = self.ranges.get_label(value)
        if self.state.flags is not label:
            register = self.load_anywhere(value)
            if self.state.flags is not label:
                self.emit(("cmp", "cpx", "cpy")[register], Operand("#", 0))
                self.state.flags, self.state.carry = label, ONE

    def load_carry(self, carry: Instruction) -> None:
        """Put `carry` in the carry flag. It is a constant, or it is there already."""
        if self.state.carry is not carry:
            assert carry.op == "const"
            self.emit("clc" if carry is ZERO else "sec")
            self.state.carry = carry

    def store_value(self, value: Instruction, destination: Operand, stored: Instruction | None = None) -> None:
        """Store `value` at the unindexed `destination`, which then holds `stored`, or else `value`."""
        register = self.load_anywhere(value)
        self.emit("st" + REGISTER_NAMES[register], destination, stored or self.ranges.get_label(value))
