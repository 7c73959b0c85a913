"""Attributes cycles to routines and to source lines.

Each call stack frame has two activations: the routine that was called, and one that it has jumped or fallen into.
"""

from retrokit.analysis.memory_map import OS_CODE, PORTB, RUNTIME_CODE
from retrokit.analysis.profiler.state import (
    KEY_COUNT,
    OS_ROUTINE,
    WAITING,
    Activation,
    CycleCounter,
    ProfilerState,
    RoutineCounter,
)
from retrokit.jit.decorators import inline, noinline, to_int64
from retrokit.jit.intrinsics import select
from retrokit.machine.state import TRACE_CAPACITY, TraceEntry
from retrokit.trace.buffer import KIND_COUNT, MAIN, TraceBuffer
from retrokit.trace.call_stack import MAX_CALL_DEPTH, SUBROUTINE
from retrokit.trace.call_tracker import JSR, update_call_stack
from retrokit.trace.opcode_tables import make_mnemonic_table

_NO_KEY = -1
_ENDS_RUN = make_mnemonic_table("jsr", "rts", "rti", "jmp", "brk", "jam")


@inline
def _get_counter(state: ProfilerState, key: int) -> RoutineCounter:
    counter = state.routines[key & KEY_COUNT - 1]
    if not counter.is_used:
        state.used_keys[state.used_key_count & KEY_COUNT - 1], counter.is_used = key, True
        state.used_key_count += 1
    return counter


@inline
def _get_activation(state: ProfilerState, depth: int, is_jump_target: bool) -> Activation:
    return state.activations[2 * (depth & MAX_CALL_DEPTH) + is_jump_target]


@inline
def _add_cycles(counter: CycleCounter, cycles: int, frame_number: int) -> None:
    frame_cycles = select(counter.last_frame_number == frame_number, counter.last_frame_cycles, 0) + cycles
    counter.last_frame_cycles, counter.last_frame_number = frame_cycles, frame_number
    counter.total_cycles += cycles
    counter.worst_frame_cycles = max(counter.worst_frame_cycles, frame_cycles)


@inline
def _flush_activation(state: ProfilerState, activation: Activation) -> None:
    counter, kind = _get_counter(state, activation.key), activation.key >> 16 & KIND_COUNT - 1
    kind_cycles = to_int64(state.kind_cycles[kind])
    if activation.is_outermost:
        _add_cycles(counter.cycles, kind_cycles - activation.kind_cycles_at_flush, state.frame_number)
    activation.kind_cycles_at_flush = kind_cycles
    call_cycles = kind_cycles - activation.kind_cycles_at_start
    if call_cycles > counter.longest_call_cycles:
        counter.longest_call_cycles, counter.longest_call_start_cycle = call_cycles, activation.start_cycle
        longest_handler = state.longest_handlers[kind]
        if counter.is_handler and call_cycles > longest_handler.duration:
            longest_handler.start_cycle, longest_handler.duration = activation.start_cycle, call_cycles


@noinline
def _end_activation(state: ProfilerState, activation: Activation) -> None:
    if activation.key != _NO_KEY:
        _flush_activation(state, activation)
        _get_counter(state, activation.key).active_call_count -= 1
    activation.key = _NO_KEY


@noinline
def _start_activation(state: ProfilerState, activation: Activation, key: int, cycle: int) -> None:
    counter = _get_counter(state, key)
    activation.key, activation.start_cycle, activation.is_outermost = key, cycle, counter.active_call_count == 0
    activation.kind_cycles_at_start = activation.kind_cycles_at_flush = state.kind_cycles[key >> 16 & KIND_COUNT - 1]
    counter.call_count += 1
    counter.active_call_count += 1


@noinline
def pop_activations(state: ProfilerState, depth: int) -> None:
    """End the activations at `depth` and deeper."""
    while state.activation_depth >= depth:
        _end_activation(state, _get_activation(state, state.activation_depth, True))
        _end_activation(state, _get_activation(state, state.activation_depth, False))
        state.activation_depth -= 1


@noinline
def push_activation(state: ProfilerState, key: int, cycle: int) -> None:
    """Add a level of activations, and start the routine of `key` in it at `cycle` unless `key` is -1."""
    state.activation_depth += 1
    callee = _get_activation(state, state.activation_depth, False)
    _get_activation(state, state.activation_depth, True).key = callee.key = _NO_KEY
    if key != _NO_KEY:
        _start_activation(state, callee, key, cycle)


@inline
def _is_in_os(state: ProfilerState, address: int) -> bool:
    return state.is_os_mapped != 0 and state.address_flags[address & 0xFFFF] & OS_CODE != 0


@inline
def _get_innermost_key(state: ProfilerState, kind: int) -> int:
    for depth in range(state.activation_depth, -1, -1):
        for is_jump_target in (True, False):
            if _get_activation(state, depth, is_jump_target).key != _NO_KEY:
                return _get_activation(state, depth, is_jump_target).key
    return kind << 16


@inline
def _track_routine_jumps(state: ProfilerState, entry: TraceEntry, kind: int) -> None:
    """Handle routines that are entered without JSR. The OS enters a handler with a jump, and is reentered by one."""
    pc, depth = to_int64(entry.pc), state.activation_depth
    callee, jump_target = _get_activation(state, depth, False), _get_activation(state, depth, True)
    if kind != MAIN and state.call_stack.frames[depth & MAX_CALL_DEPTH].event != SUBROUTINE:
        is_in_os = _is_in_os(state, pc)
        if callee.key == _NO_KEY or is_in_os != (callee.key & 0xFFFF == OS_ROUTINE):
            _end_activation(state, jump_target)
            _end_activation(state, callee)
            _start_activation(state, callee, kind << 16 | (OS_ROUTINE if is_in_os else pc), entry.cycle)
            _get_counter(state, callee.key).is_handler = not is_in_os
    routine_start = to_int64(state.routine_starts[pc])
    if routine_start and jump_target.key != kind << 16 | routine_start:
        is_in_callee = callee.key != _NO_KEY and state.routine_starts[callee.key & 0xFFFF] == routine_start
        if jump_target.key != _NO_KEY:
            _end_activation(state, jump_target)
        if not is_in_callee:
            _start_activation(state, jump_target, kind << 16 | routine_start, entry.cycle)


@inline
def attribute_interrupt(state: ProfilerState, entry: TraceEntry, kind: int) -> None:
    """Start the handler of `kind` that `entry` enters, and add the cycles of `entry` to the OS."""
    depth_change, key, cycles = (
        update_call_stack(state.call_stack, entry),
        kind << 16 | OS_ROUTINE,
        to_int64(entry.cycles),
    )
    pop_activations(state, state.call_stack.depth + (depth_change <= 0))
    if depth_change > 0:
        push_activation(state, _NO_KEY, entry.cycle)
    state.user_pcs[kind & KIND_COUNT - 1] = OS_ROUTINE
    _add_cycles(state.lines[key & KEY_COUNT - 1], cycles, state.frame_number)
    _add_cycles(_get_counter(state, key).cycles, cycles, state.frame_number)
    _get_counter(state, key).own_cycles += cycles


@inline
def _get_code_region(state: ProfilerState, pc: int) -> int:
    system_flags = to_int64(state.address_flags[pc & 0xFFFF]) & (OS_CODE | RUNTIME_CODE)
    return to_int64(state.routine_starts[pc & 0xFFFF]) << 8 | system_flags


@inline
def _may_write_control_register(entry: TraceEntry) -> bool:
    """Match PORTB and DMACTL with their mirrors, but not WSYNC, which is frequent."""
    return to_int64(entry.address) - (PORTB & 0xFF00) & ~0x1FD == 0


@inline
def _apply_transfer(state: ProfilerState, entry: TraceEntry, kind: int) -> None:
    depth_change = update_call_stack(state.call_stack, entry)
    if depth_change:
        pop_activations(state, state.call_stack.depth + (depth_change < 0))
    if depth_change > 0:
        is_os_internal = entry.opcode != JSR or (_is_in_os(state, entry.pc) and _is_in_os(state, entry.address))
        push_activation(state, _NO_KEY if is_os_internal else kind << 16 | to_int64(entry.address), entry.cycle)


@noinline
def attribute_run(
    state: ProfilerState, trace: TraceBuffer, index: int, end_index: int, category: int, repeat_count: int
) -> tuple[int, int]:
    """Add `repeat_count` times the cycles of the run from `index` to its routine and lines, as code of `category`.

    Return the index after the run, which is at most `end_index`, and those cycles. System code counts for the line
    that called it.
    """
    entry, kind = trace.entries[index & TRACE_CAPACITY - 1], MAIN if category == WAITING else category & KIND_COUNT - 1
    _track_routine_jumps(state, entry, kind)
    routine_key, region = _get_innermost_key(state, kind), _get_code_region(state, to_int64(entry.pc))
    is_system_code = _is_in_os(state, to_int64(entry.pc)) or region & RUNTIME_CODE != 0
    is_os_handler = is_system_code and routine_key & 0xFFFF == OS_ROUTINE and kind != MAIN
    user_pc, run_cycles = OS_ROUTINE if is_os_handler else to_int64(state.user_pcs[kind]), 0
    frame_number, frame_end_cycle = state.frame_number, state.frame_end_cycle
    entry_category = state.classifier.categories[index & TRACE_CAPACITY - 1]
    while True:
        user_pc, cycles = user_pc if is_system_code else to_int64(entry.pc), to_int64(entry.cycles) * repeat_count
        line_start = to_int64(state.line_starts[user_pc & 0xFFFF])
        if category == WAITING:
            state.waiting_cycles[line_start] += cycles
        else:
            _add_cycles(state.lines[kind << 16 | line_start], cycles, frame_number)
        run_cycles, index = run_cycles + cycles, index + 1
        if (index >= end_index) | (_ENDS_RUN[entry.opcode] != 0) | _may_write_control_register(entry):
            break
        next_entry = trace.entries[index & TRACE_CAPACITY - 1]
        differences = _get_code_region(state, to_int64(next_entry.pc)) ^ region | next_entry.event
        differences |= state.classifier.categories[index & TRACE_CAPACITY - 1] ^ entry_category
        if (differences != 0) | (next_entry.cycle >= frame_end_cycle):
            break
        entry = next_entry
    work_cycles, state.user_pcs[kind] = 0 if category == WAITING else run_cycles, user_pc
    _get_counter(state, routine_key).own_cycles += work_cycles
    state.kind_cycles[kind] += work_cycles
    _apply_transfer(state, entry, kind)
    return index, run_cycles


@noinline
def flush_activations(state: ProfilerState) -> None:
    """Add the cycles that the running routines of `state` have used so far to their counters."""
    for depth in range(state.activation_depth + 1):
        for is_jump_target in (False, True):
            if _get_activation(state, depth, is_jump_target).key != _NO_KEY:
                _flush_activation(state, _get_activation(state, depth, is_jump_target))
