"""Skips the iterations of a polling loop. The CPU detects such a loop at its backward jump."""

from retrokit.isa import OPCODE_BY_INSTRUCTION, Mode
from retrokit.jit.decorators import inline, noinline
from retrokit.jit.intrinsics import load_int64, to_int64
from retrokit.machine.antic import registers as antic
from retrokit.machine.cpu import alu
from retrokit.machine.cpu.alu import Operation
from retrokit.machine.cpu.instructions import load_registers
from retrokit.machine.cpu.interpreter import DECODE_TABLE, allocate_registers, begin_trace_entry, finish_repeat_entry
from retrokit.machine.scanlines import advance_lines, count_event_free_lines
from retrokit.machine.state import (
    CYCLES_PER_LINE,
    MAX_REPEATED_ENTRY_COUNT,
    NO_DEADLINE,
    TRACE_CAPACITY,
    Machine,
    TraceEntry,
)

_VCOUNT_ADDRESS = antic.BASE_ADDRESS + antic.VCOUNT
_LOOK_AHEAD_CYCLES = 32 * CYCLES_PER_LINE
_JSR = OPCODE_BY_INSTRUCTION["jsr", Mode.ABSOLUTE]


@inline
def _is_comparison(operation: int) -> bool:
    return bool(operation == Operation.CMP or operation == Operation.CPX or operation == Operation.CPY)


@noinline
def _predict_vcount_loop_end(machine: Machine, change_cycle: int) -> int:
    """Return the absolute cycle up to which a loop that reads VCOUNT, optionally compares it, and branches, repeats.

    `change_cycle` is when VCOUNT next changes. Return 0 if the code at PC does not match that pattern.
    """
    code = load_int64(machine.memory, machine.cpu.pc & 0xFFFF)
    read_operation, compare_operation = (
        to_int64(DECODE_TABLE[code & 0xFF, 2]),
        to_int64(DECODE_TABLE[code >> 24 & 0xFF, 2]),
    )
    compare_mode, operand = to_int64(DECODE_TABLE[code >> 24 & 0xFF, 0]), code >> 32 & 0xFF
    is_load = read_operation == Operation.LDA or read_operation == Operation.LDX or read_operation == Operation.LDY
    has_comparison = (
        is_load
        and _is_comparison(compare_operation)
        and (compare_mode == Mode.IMMEDIATE or compare_mode == Mode.ZERO_PAGE)
    )
    loop_size = 7 if has_comparison else 5
    branch_opcode = code >> 8 * (loop_size - 2) & 0xFF
    if DECODE_TABLE[code & 0xFF, 0] != Mode.ABSOLUTE or code >> 8 & 0xFFFF != _VCOUNT_ADDRESS:
        return 0
    if DECODE_TABLE[branch_opcode, 0] != Mode.RELATIVE or code >> 8 * (loop_size - 1) & 0xFF != 256 - loop_size:
        return 0
    if not (is_load or _is_comparison(read_operation) or read_operation == Operation.BIT):
        return 0
    registers = allocate_registers()
    load_registers(machine, registers)
    # Start with the current VCOUNT, because the measured iteration may have left this loop and re-entered it.
    line = machine.beam.line + (change_cycle - machine.beam.line_start_cycle) // CYCLES_PER_LINE - 1
    stable_cycle = change_cycle - 2 * CYCLES_PER_LINE
    while line < machine.control.lines_per_frame and stable_cycle < change_cycle + _LOOK_AHEAD_CYCLES:
        alu.apply_operand(registers, read_operation, line >> 1)
        if has_comparison:
            alu.apply_operand(
                registers,
                compare_operation,
                to_int64(machine.memory[operand]) if compare_mode == Mode.ZERO_PAGE else operand,
            )
        if not alu.is_branch_taken(registers, to_int64(DECODE_TABLE[branch_opcode, 2])):
            break
        line, stable_cycle = line + 2, stable_cycle + 2 * CYCLES_PER_LINE
    return stable_cycle


@inline
def skip_idle_lines(machine: Machine) -> tuple[int, int]:
    """Advance the beam to the first line on which the idle loop could exit.

    Return the absolute cycle up to which the loop repeats, and the number of iterations that the CPU must still execute
    before it stops, so that its registers hold the new VCOUNT.
    """
    stable_cycle, required_iteration_count = machine.derived.loop_stable_cycle, 0
    if machine.beam.current_cycle < stable_cycle < NO_DEADLINE:
        predicted_cycle = _predict_vcount_loop_end(machine, stable_cycle)
        stable_cycle, required_iteration_count = (
            max(stable_cycle, predicted_cycle),
            to_int64(predicted_cycle > stable_cycle),
        )
    end_cycle = min(stable_cycle, machine.derived.next_event_cycle)
    while count_event_free_lines(machine, end_cycle):
        advance_lines(machine, count_event_free_lines(machine, end_cycle))
    return stable_cycle, required_iteration_count


@inline
def count_iteration_entries(machine: Machine, period_cycles: int) -> int:
    """Return the number of trace entries in the last `period_cycles`, or 0 if a REPEAT entry cannot refer to them."""
    for entry_count in range(1, MAX_REPEATED_ENTRY_COUNT + 1):
        entry = machine.trace_log[machine.log_counts.trace - entry_count & TRACE_CAPACITY - 1]
        period_cycles -= to_int64(entry.cycles)
        if entry.opcode == _JSR or entry.event:  # readers identify a call by its exact cycle, and do not nest repeats
            break
        if not period_cycles:
            return entry_count
    return 0


@inline
def append_repeat_entry(machine: Machine, entry_count: int) -> TraceEntry:
    """Append a REPEAT entry for the last `entry_count` entries and return it. The caller sets its iteration count."""
    registers = allocate_registers()
    load_registers(machine, registers)
    entry = begin_trace_entry(machine, registers, machine.log_counts.trace)
    finish_repeat_entry(entry, entry_count, 0, False)
    machine.log_counts.trace += machine.control.trace_mode != 0
    return entry
