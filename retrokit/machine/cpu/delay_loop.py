"""Skips iterations of the usual delay loop: DEX or DEY, and a BNE back to it."""

from retrokit.isa import OPCODE_BY_INSTRUCTION, Mode
from retrokit.jit.decorators import inline
from retrokit.jit.intrinsics import unlikely
from retrokit.machine.cpu.alu import Operation
from retrokit.machine.state import Machine, Registers

DELAY_LOOP_LENGTH = 2  # instructions

_DEX, _DEY = (OPCODE_BY_INSTRUCTION[mnemonic, Mode.IMPLIED] for mnemonic in ("dex", "dey"))
_ITERATION_CYCLES = 5  # within one page


@inline
def is_in_delay_loop(registers: Registers, operation: int, instruction_address: int) -> bool:
    """Return whether `operation`, just executed at `instruction_address`, is a BNE that went back by one byte."""
    return bool(operation == Operation.BNE) and unlikely(registers.pc == instruction_address - 1)


@inline
def skip_delay_iterations(machine: Machine, registers: Registers) -> int:
    """Skip the iterations that end before the deadline, except the loop's last one. Return their number."""
    pc = registers.pc & 0xFFFF
    opcode, is_flagged = machine.memory[pc], machine.code_flags[pc] | machine.code_flags[pc + 1 & 0xFFFF]
    if (opcode != _DEX and opcode != _DEY) or is_flagged or pc & 0xFF > 0xFC or not machine.derived.can_skip_idle_loops:
        return 0
    counter = registers.x if opcode == _DEX else registers.y
    iteration_count = min(counter - 1, (registers.deadline - registers.cpu_cycle - 1) // _ITERATION_CYCLES)
    if iteration_count <= 0:
        return 0
    registers.nz = counter - iteration_count
    registers.x, registers.y = (registers.nz, registers.y) if opcode == _DEX else (registers.x, registers.nz)
    registers.cpu_cycle += iteration_count * _ITERATION_CYCLES
    machine.cpu.last_poll += iteration_count * _ITERATION_CYCLES << 2
    return iteration_count
