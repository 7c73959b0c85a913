"""The CPU loop, compiled three times from the same instruction definitions.

The fast copy has a specialized case for each opcode. The traced copy adds the trace to that. The instrumented copy
exposes every access to the chips that sample the bus, and can execute code located in chip registers.
"""

import numpy as np

from retrokit.isa import OPCODE_BY_INSTRUCTION, OPCODES, Mode
from retrokit.jit.decorators import inline, noinline
from retrokit.jit.intrinsics import make_jump_table, make_stack_allocator, select, to_int64
from retrokit.machine.cpu import alu
from retrokit.machine.cpu.alu import Operation
from retrokit.machine.cpu.bus_cycles import fetch_byte, read_memory_byte
from retrokit.machine.cpu.delay_loop import DELAY_LOOP_LENGTH, is_in_delay_loop, skip_delay_iterations
from retrokit.machine.cpu.instructions import (
    execute_instruction,
    execute_interrupt_sequence,
    load_registers,
    store_registers,
)
from retrokit.machine.scanlines import extend_cpu_deadline
from retrokit.machine.state import TRACE_CAPACITY, TRACE_DRAIN_THRESHOLD, Machine, Registers, TraceEntry, TraceEvent
from retrokit.machine.timing import get_line_cycle

DECODE_TABLE = np.array(
    [(opcode.mode, opcode.access, Operation[opcode.mnemonic.upper()]) for opcode in OPCODES], np.uint8
)
allocate_registers = make_stack_allocator(Registers)


_DEADLINE_CASE = 256
_NOP = OPCODE_BY_INSTRUCTION["nop", Mode.IMPLIED]


@inline
def _select_case(machine: Machine, registers: Registers) -> int:
    """Branch-free, so that LLVM can duplicate this code and the indirect jump at the end of each case."""
    can_continue = (registers.cpu_cycle < registers.deadline) & (machine.code_flags[np.uint64(registers.pc)] == 0)
    return select(can_continue, to_int64(machine.memory[np.uint64(registers.pc)]), _DEADLINE_CASE)


@inline
def _execute_case(machine: Machine, registers: Registers, mode: int, access: int, operation: int) -> bool:
    """Execute one instruction or, if `operation` is 0, try to extend the deadline. Return True to exit the loop."""
    if operation:
        fetch_byte(machine, registers, False)
        execute_instruction(machine, registers, False, mode, access, operation)
    elif machine.code_flags[registers.pc & 0xFFFF] or not extend_cpu_deadline(machine, registers.cpu_cycle):
        return True
    else:
        registers.deadline = machine.derived.deadline
    return False


@inline
def _execute_fast_case(machine: Machine, registers: Registers, mode: int, access: int, operation: int) -> bool:
    pc = registers.pc
    should_exit = _execute_case(machine, registers, mode, access, operation)
    if is_in_delay_loop(registers, operation, pc):
        skip_delay_iterations(machine, registers)
    return should_exit


@inline
def _leave_cpu_loop(machine: Machine, registers: Registers) -> None:
    store_registers(machine, registers)
    if registers.has_side_effects:
        machine.derived.loop_iteration_count = 0


_dispatch_case = make_jump_table(_execute_fast_case, [*DECODE_TABLE.tolist(), (0, 0, 0)])


@noinline
def run_fast_cpu(machine: Machine) -> None:
    """Execute at least one instruction, and continue until an event is due or PC reaches a flagged address."""
    registers = allocate_registers()
    load_registers(machine, registers)
    case = to_int64(machine.memory[registers.pc & 0xFFFF])
    while not _dispatch_case(case, machine, registers):
        case = _select_case(machine, registers)
    _leave_cpu_loop(machine, registers)


@inline
def begin_trace_entry(machine: Machine, registers: Registers, index: int) -> TraceEntry:
    """Store the current cycle and `registers` in entry `index` of the trace, and return that entry."""
    registers.operand = registers.address = registers.value = registers.previous_value = 0
    cycle = machine.beam.line_start_cycle + get_line_cycle(machine, registers.cpu_cycle)
    entry = machine.trace_log[index & TRACE_CAPACITY - 1]
    entry.cycle, entry.pc, entry.p = cycle, registers.pc, alu.pack_status(registers)
    entry.a, entry.x, entry.y, entry.s = registers.a, registers.x, registers.y, registers.s
    return entry


@inline
def _finish_trace_entry(entry: TraceEntry, registers: Registers, opcode: int, event: int, cycle_count: int) -> None:
    """Store `opcode`, `event`, `cycle_count` and the access that `registers` describes in `entry`."""
    entry.opcode, entry.event, entry.cycles = opcode, event, cycle_count
    entry.operand, entry.address = registers.operand, registers.address
    entry.value, entry.previous_value = registers.value, registers.previous_value


@inline
def finish_repeat_entry(entry: TraceEntry, entry_count: int, iteration_count: int, is_delay_loop: bool) -> None:
    """Make `entry` a REPEAT entry for `iteration_count` iterations of the previous `entry_count` entries."""
    entry.opcode, entry.event, entry.cycles, entry.previous_value = _NOP, TraceEvent.REPEAT.value, 0, 0
    entry.operand, entry.address, entry.value = entry_count, iteration_count, is_delay_loop


@inline
def _trace_delay_loop(machine: Machine, registers: Registers) -> None:
    """The debugger can ignore a breakpoint on the first entry of a run, so that one must not be repeated."""
    index = registers.trace_count
    decrement = machine.trace_log[index - DELAY_LOOP_LENGTH & TRACE_CAPACITY - 1]
    if index > DELAY_LOOP_LENGTH and decrement.pc == registers.pc and not decrement.event:
        entry = begin_trace_entry(machine, registers, index)
        iteration_count = skip_delay_iterations(machine, registers)
        finish_repeat_entry(entry, DELAY_LOOP_LENGTH, iteration_count, True)
        registers.trace_count += iteration_count > 0


@inline
def _get_instruction_event(machine: Machine, opcode: int) -> int:
    """An NMI can hijack BRK."""
    return TraceEvent.INSTRUCTION.value if opcode else machine.derived.taken_event


@inline
def _execute_traced_case(
    machine: Machine, registers: Registers, opcode: int, mode: int, access: int, operation: int
) -> bool:
    if not operation:
        return registers.trace_count >= TRACE_DRAIN_THRESHOLD or _execute_case(machine, registers, 0, 0, 0)
    start_cpu_cycle, entry = registers.cpu_cycle, begin_trace_entry(machine, registers, registers.trace_count)
    pc = registers.pc
    _execute_case(machine, registers, mode, access, operation)
    event = _get_instruction_event(machine, opcode)
    _finish_trace_entry(entry, registers, opcode, event, registers.cpu_cycle - start_cpu_cycle)
    registers.trace_count += 1
    if is_in_delay_loop(registers, operation, pc):
        _trace_delay_loop(machine, registers)
    return False


_dispatch_traced_case = make_jump_table(
    _execute_traced_case, [*((opcode, *fields) for opcode, fields in enumerate(DECODE_TABLE)), (0, 0, 0, 0)]
)


@noinline
def run_traced_cpu(machine: Machine) -> None:
    """Do what `run_fast_cpu` does, and append an entry for each instruction to the trace."""
    registers = allocate_registers()
    load_registers(machine, registers)
    registers.trace_count = machine.log_counts.trace
    case = to_int64(machine.memory[registers.pc & 0xFFFF])
    while not _dispatch_traced_case(case, machine, registers):
        case = _select_case(machine, registers)
    machine.log_counts.trace = registers.trace_count
    _leave_cpu_loop(machine, registers)


@noinline
def run_instrumented_cpu(machine: Machine) -> None:
    """Execute at least one instruction with tracing and bus sampling, until the deadline or a flagged address."""
    registers = allocate_registers()
    load_registers(machine, registers)
    while True:
        start_cpu_cycle, entry = registers.cpu_cycle, begin_trace_entry(machine, registers, machine.log_counts.trace)
        opcode = fetch_byte(machine, registers, True)
        execute_instruction(
            machine,
            registers,
            True,
            to_int64(DECODE_TABLE[opcode, 0]),
            to_int64(DECODE_TABLE[opcode, 1]),
            to_int64(DECODE_TABLE[opcode, 2]),
        )
        event = _get_instruction_event(machine, opcode)
        _finish_trace_entry(entry, registers, opcode, event, registers.cpu_cycle - start_cpu_cycle)
        machine.log_counts.trace += machine.control.trace_mode != 0
        if registers.cpu_cycle >= registers.deadline or machine.code_flags[registers.pc & 0xFFFF]:
            break
    store_registers(machine, registers)
    machine.derived.loop_iteration_count = 0


@noinline
def enter_interrupt(machine: Machine, event: int) -> None:
    """Execute the seven-cycle sequence of the interrupt `event`."""
    registers = allocate_registers()
    load_registers(machine, registers)
    entry = begin_trace_entry(machine, registers, machine.log_counts.trace)
    read_memory_byte(machine, registers, True, registers.pc)
    read_memory_byte(machine, registers, True, registers.pc)
    execute_interrupt_sequence(machine, registers, True, event)
    _finish_trace_entry(entry, registers, 0, machine.derived.taken_event, 7)
    machine.log_counts.trace += machine.control.trace_mode != 0
    store_registers(machine, registers)
    machine.derived.loop_iteration_count = 0
