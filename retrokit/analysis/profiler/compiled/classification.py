"""Assigns a category to each trace entry: its kind of code, or WAITING.

The main program is waiting while a short loop runs two iterations of the same length that poll a value which only
hardware or a handler can change, and do no work.
"""

import numpy as np

from retrokit.analysis.memory_map import RANDOM
from retrokit.analysis.profiler.state import LOOP_SLOT_COUNT, WAITING, ClassifierState, LoopSnapshot, MainProgress
from retrokit.isa import Mode
from retrokit.jit.decorators import inline, noinline, to_int64
from retrokit.jit.intrinsics import make_stack_allocator, select, unlikely
from retrokit.machine.state import TRACE_CAPACITY, TraceEntry
from retrokit.trace.buffer import MAIN, REPEAT, TraceBuffer
from retrokit.trace.call_stack import BREAK, MAX_CALL_DEPTH, CallStack
from retrokit.trace.call_tracker import JSR, may_transfer_control, update_call_stack
from retrokit.trace.opcode_tables import (
    IS_DIRECT,
    IS_READ,
    IS_WRITE,
    MODES,
    is_backward_jump,
    is_hardware_address,
    make_mnemonic_table,
    pack_registers,
)

# The longest iteration, in instructions, of a wait loop:
_MAX_POLLING_STEPS = 256
_MAX_COUNTING_STEPS = 8  # if it counts its iterations
_MAX_SPINNING_STEPS = 4  # if it polls nothing

_OS_VARIABLE_PAGE = 2  # holds the values that the OS's handlers update for the program
_MAX_INDEXED_STORE_COUNT = 16  # in an iteration that leaves memory unchanged, as pushes on a C compiler's stack do

_IS_WORK = (np.arange(256) == JSR) | (MODES > Mode.ZERO_PAGE) & (IS_DIRECT == 0)
_IS_WORK_IN_MEMORY = _IS_WORK | (make_mnemonic_table("inc", "dec") < IS_WRITE)
# One lookup for each instruction yields these flags.
_WRITES, _WRITES_INDEXED, _READS, _WORKS, _WORKS_IN_MEMORY = 1, 2, 4, 8, 16
_OPCODE_FLAGS = (
    IS_WRITE * _WRITES
    | (IS_WRITE > IS_DIRECT) * _WRITES_INDEXED
    | (IS_READ > IS_WRITE) * _READS
    | _IS_WORK * _WORKS
    | _IS_WORK_IN_MEMORY * _WORKS_IN_MEMORY
).astype(np.uint8)

_allocate_progress = make_stack_allocator(MainProgress)


@inline
def _get_running_kind(stack: CallStack) -> int:
    """BRK counts as a call, so it continues in the same kind of code."""
    depth = stack.interrupt_depth
    while depth and stack.frames[depth & MAX_CALL_DEPTH].event == BREAK:
        depth = stack.frames[depth & MAX_CALL_DEPTH].outer_interrupt_depth
    return stack.frames[depth & MAX_CALL_DEPTH].event if depth else MAIN


@inline
def _hash_address(address: int) -> int:
    """Return the weight of `address` in `MainProgress.memory_hash`."""
    mixed = (address + 1) * 0x9E3779B1 & 0xFFFFFFFF
    return mixed ^ mixed >> 15 | 1


@inline
def _count_instruction(state: ClassifierState, progress: MainProgress, entry: TraceEntry) -> None:
    """Avoids branches on the opcode, which the host would often mispredict."""
    flags, address = to_int64(_OPCODE_FLAGS[entry.opcode]), to_int64(entry.address)
    is_hardware = is_hardware_address(address)
    memory_flags = select(is_hardware, flags & _WORKS, flags)
    progress.step_count += 1
    progress.work_step = select(
        memory_flags & (_WORKS | _WORKS_IN_MEMORY) != 0, progress.step_count, progress.work_step
    )
    progress.indexed_store_count += memory_flags & _WRITES_INDEXED != 0
    change = select(memory_flags & _WRITES != 0, to_int64(entry.value) - to_int64(entry.previous_value), 0)
    progress.memory_hash += change * _hash_address(address)
    is_volatile = is_hardware | (state.is_written_by_handler[entry.address] != 0) | (address >> 8 == _OS_VARIABLE_PAGE)
    if unlikely(is_volatile & (flags & _READS != 0)) and address & 0xFF0F != RANDOM:
        progress.poll_step = progress.step_count
        if state.polled_values[entry.address] != entry.value:
            progress.changed_poll_step, state.polled_values[entry.address] = progress.step_count, entry.value


@inline
def _is_idle_iteration(progress: MainProgress, previous: LoopSnapshot, registers: int) -> bool:
    step_count, changed_bits = progress.step_count - previous.step_count, registers ^ previous.registers
    if progress.poll_step <= previous.step_count:
        return step_count <= _MAX_SPINNING_STEPS and not changed_bits and progress.memory_hash == previous.memory_hash
    has_computed_a = changed_bits & 0xFF != 0 and progress.changed_poll_step <= previous.step_count
    if has_computed_a or step_count > _MAX_POLLING_STEPS:
        return False
    if progress.memory_hash == previous.memory_hash and changed_bits < 0x100:  # X and Y are unchanged too
        return progress.indexed_store_count - previous.indexed_store_count <= _MAX_INDEXED_STORE_COUNT
    return step_count <= _MAX_COUNTING_STEPS and progress.work_step <= previous.step_count


@inline
def _mark_waiting(state: ClassifierState, start_index: int, end_index: int) -> None:
    for index in range(max(start_index - state.chunk_start_index, 0), end_index - state.chunk_start_index):
        if state.categories[index & TRACE_CAPACITY - 1] == MAIN:
            state.categories[index & TRACE_CAPACITY - 1] = WAITING


@inline
def _end_iteration(state: ClassifierState, progress: MainProgress, entry: TraceEntry, index: int) -> None:
    previous, registers = state.loops[entry.pc & LOOP_SLOT_COUNT - 1], pack_registers(entry)
    is_idle = previous.pc == entry.pc and _is_idle_iteration(progress, previous, registers)
    idle_step_count, start_index = progress.step_count - previous.step_count if is_idle else 0, previous.entry_index + 1
    if is_idle and idle_step_count == previous.idle_step_count:
        _mark_waiting(state, min(start_index, previous.idle_start_index), index + 1)
        start_index = state.wait_end_index = index
        state.wait_end_step = progress.step_count + idle_step_count
    previous.pc, previous.entry_index, previous.registers = entry.pc, index, registers
    previous.step_count, previous.memory_hash = progress.step_count, progress.memory_hash
    previous.indexed_store_count = progress.indexed_store_count
    previous.idle_step_count, previous.idle_start_index = idle_step_count, start_index


@inline
def _copy_progress(target: MainProgress, source: MainProgress) -> None:
    target.step_count, target.memory_hash = source.step_count, source.memory_hash
    target.indexed_store_count, target.work_step = source.indexed_store_count, source.work_step
    target.poll_step, target.changed_poll_step = source.poll_step, source.changed_poll_step


@noinline
def _classify_main(state: ClassifierState, trace: TraceBuffer, index: int, end_index: int, min_index: int) -> int:
    """Classify the main program's entries from `index` up to `end_index` or an event. Return the next index.

    An entry before `min_index` is being repeated, and counts as the entry at that index.
    """
    progress = _allocate_progress()  # in host registers
    _copy_progress(progress, state.progress)
    while index < end_index:
        entry = trace.entries[index & TRACE_CAPACITY - 1]
        if entry.event:
            break
        _count_instruction(state, progress, entry)
        if is_backward_jump(entry, to_int64(entry.opcode)):
            _end_iteration(state, progress, entry, state.chunk_start_index + max(index, min_index))
        update_call_stack(state.call_stack, entry)
        index += 1
    _copy_progress(state.progress, progress)
    return index


@inline
def _classify_repeated_iterations(state: ClassifierState, trace: TraceBuffer, index: int) -> None:
    """Classify the REPEAT entry at `index`. After two iterations, the others only lengthen the enclosing loops."""
    entry, jump = trace.entries[index & TRACE_CAPACITY - 1], trace.entries[index - 1 & TRACE_CAPACITY - 1]
    entry_count, iteration_count = to_int64(entry.operand), to_int64(entry.address)
    replay_count = 0 if entry.value else min(iteration_count, 2)  # a delay loop would look idle without its counter
    for _ in range(replay_count):
        _classify_main(state, trace, index - entry_count, index, index)
    step_count = (iteration_count - replay_count) * entry_count
    state.wait_end_step += step_count if replay_count and state.wait_end_step > state.progress.step_count else 0
    state.progress.step_count += step_count
    state.loops[jump.pc & LOOP_SLOT_COUNT - 1].step_count += step_count


@inline
def _classify_handler_entry(state: ClassifierState, entry: TraceEntry, index: int) -> None:
    kind = state.kind
    if may_transfer_control(to_int64(entry.opcode)) and update_call_stack(state.call_stack, entry):
        state.kind = _get_running_kind(state.call_stack)
    state.categories[index & TRACE_CAPACITY - 1] = state.kind if entry.event else kind
    state.is_written_by_handler[entry.address] |= IS_WRITE[entry.opcode]


@noinline
def classify_entries(state: ClassifierState, trace: TraceBuffer, entry_count: int) -> None:
    """Fill `state.categories` for the first `entry_count` entries of `trace`.

    The entry of an interrupt and its RTI both belong to the handler.
    """
    for index in range(entry_count):
        state.categories[index] = MAIN
    index = 0
    while index < entry_count:
        entry = trace.entries[index & TRACE_CAPACITY - 1]
        if state.kind == MAIN and not entry.event:
            index = _classify_main(state, trace, index, entry_count, 0)
            continue
        if state.kind == MAIN and entry.event == REPEAT:
            _classify_repeated_iterations(state, trace, index)
        else:
            _classify_handler_entry(state, entry, index)
        index += 1
    if state.progress.step_count < state.wait_end_step:  # the chunk ends inside an iteration of a wait loop
        _mark_waiting(state, state.wait_end_index, state.chunk_start_index + entry_count)
    state.chunk_start_index += entry_count
