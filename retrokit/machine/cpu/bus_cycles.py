"""The 6502's bus cycles. CPU time advances here, and dummy accesses are performed like real ones.

`is_instrumented` is a compile-time constant in each copy of the CPU. If it is false, accesses that cannot reach a chip
skip the address check, and the program counter does not wrap: see `CODE_INSTRUMENTED`.
"""

import numpy as np

from retrokit.jit.decorators import inline
from retrokit.jit.intrinsics import to_int64, unlikely
from retrokit.machine import bus
from retrokit.machine.state import Machine, Registers


@inline
def read_byte(machine: Machine, registers: Registers, is_instrumented: bool, address: int) -> int:
    """Return the byte at `address`, in one cycle."""
    is_chip = address >> 11 == 0xD000 >> 11
    if unlikely(is_chip or (is_instrumented and machine.derived.is_sampling_bus != 0)):
        value = (
            bus.read_bus(machine, address, registers.cpu_cycle)
            if is_chip
            else bus.read_sampled_memory(machine, address, registers.cpu_cycle)
        )
        registers.has_side_effects |= value & bus.VOLATILE_READ
        registers.deadline = min(registers.deadline, machine.derived.deadline)
    else:
        value = to_int64(machine.memory[address & 0xFFFF])
    registers.cpu_cycle += 1
    return value & 0xFF


@inline
def read_memory_byte(machine: Machine, registers: Registers, is_instrumented: bool, address: int) -> int:
    """Return the byte at `address`, which is in zero page, the stack or the instruction stream, in one cycle."""
    if is_instrumented:
        return read_byte(machine, registers, is_instrumented, address)
    registers.cpu_cycle += 1
    return to_int64(machine.memory[address & 0xFFFF])


@inline
def write_byte(machine: Machine, registers: Registers, is_instrumented: bool, address: int, value: int) -> None:
    """Write `value` to `address`, in one cycle."""
    old_value = to_int64(machine.memory[address & 0xFFFF])
    # Past the deadline a line may have ended, and ANTIC must fetch the old value before it is overwritten.
    if unlikely(registers.cpu_cycle >= registers.deadline) or unlikely(
        machine.derived.page_flags[address >> 8 & 0xFF] | is_instrumented * machine.derived.is_sampling_bus
    ):
        registers.has_side_effects |= bus.write_bus(machine, address, value, registers.cpu_cycle)
        registers.deadline = min(registers.deadline, machine.derived.deadline)
    else:
        registers.has_side_effects |= old_value ^ value
        machine.memory[address & 0xFFFF] = value
    registers.value, registers.previous_value = value, old_value
    registers.cpu_cycle += 1


@inline
def fetch_byte(machine: Machine, registers: Registers, is_instrumented: bool) -> int:
    """Return the byte at PC and increment PC, in one cycle."""
    if is_instrumented:
        value, registers.pc = read_byte(machine, registers, is_instrumented, registers.pc), registers.pc + 1 & 0xFFFF
    else:
        value, registers.pc, registers.cpu_cycle = (
            to_int64(machine.memory[np.uint64(registers.pc)]),
            registers.pc + 1,
            registers.cpu_cycle + 1,
        )
    return value


@inline
def push_byte(machine: Machine, registers: Registers, is_instrumented: bool, value: int) -> None:
    """Push `value` on the stack, in one cycle."""
    write_byte(machine, registers, is_instrumented, 0x100 | registers.s & 0xFF, value)
    registers.s = registers.s - 1 & 0xFF


@inline
def pull_byte(machine: Machine, registers: Registers, is_instrumented: bool) -> int:
    """Pull a byte from the stack and return it, in one cycle."""
    registers.s = registers.s + 1 & 0xFF
    registers.value = read_memory_byte(machine, registers, is_instrumented, 0x100 | registers.s)
    return registers.value


@inline
def read_stack_dummy(machine: Machine, registers: Registers, is_instrumented: bool) -> None:
    """Perform a dummy read at the stack pointer, in one cycle."""
    read_memory_byte(machine, registers, is_instrumented, 0x100 | registers.s & 0xFF)
