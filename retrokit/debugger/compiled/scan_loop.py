"""Compiled: iterates over the trace, updates the execution position, and finds the entry before which to stop.

Whether an entry is a stop depends only on earlier entries, so forward and reverse execution find the same stops.
"""

from retrokit.debugger.compiled import breakpoint_match
from retrokit.debugger.compiled.expression_vm import run_bytecode
from retrokit.debugger.structs import (
    HIDDEN_LINE,
    NO_SOURCE_LINE,
    AccessMap,
    FrameProgress,
    ScanState,
    StepMode,
    Trigger,
    VmState,
)
from retrokit.jit.decorators import entry_point, inline, noinline, to_int64
from retrokit.jit.intrinsics import select
from retrokit.machine.state import TRACE_CAPACITY, TraceEntry
from retrokit.trace.buffer import REPEAT, TraceBuffer
from retrokit.trace.call_stack import BREAK, MAX_CALL_DEPTH
from retrokit.trace.call_tracker import BRK, RTS, may_transfer_control, update_call_stack


@inline
def _is_statement_start(scan: ScanState, entry: TraceEntry, line_id: int, progress: FrameProgress) -> bool:
    """Return whether `entry` starts a statement. A loop within a line does not, unless it is a jump to itself."""
    if line_id <= HIDDEN_LINE:
        return line_id == NO_SOURCE_LINE
    statement_id = to_int64(scan.statement_ids[line_id & 0x1FFFF])
    return entry.pc == progress.pc or statement_id != to_int64(scan.statement_ids[max(progress.line_id, 0) & 0x1FFFF])


@inline
def _is_step_complete(scan: ScanState, entry: TraceEntry, line_id: int, progress: FrameProgress) -> bool:
    step_target, call_stack = scan.step_target, scan.position.call_stack
    if step_target.is_reverse:
        interrupt_cycle = to_int64(step_target.frame_entry_cycles[step_target.interrupt_depth & MAX_CALL_DEPTH])
        if step_target.interrupt_depth and entry.cycle <= interrupt_cycle:
            return entry.cycle == interrupt_cycle
    elif call_stack.interrupt_depth < step_target.interrupt_depth:
        return True
    if (
        call_stack.interrupt_depth != step_target.interrupt_depth
        or entry.event
        or not (step_target.has_moved or step_target.is_reverse)
    ):
        return False
    if step_target.mode == StepMode.INSTRUCTION:
        return True
    depth = call_stack.depth & MAX_CALL_DEPTH
    is_original_frame = (
        depth <= step_target.call_depth
        and call_stack.frames[depth].entry_cycle == step_target.frame_entry_cycles[depth]
    )
    if step_target.mode == StepMode.OUT:
        return is_original_frame and depth < step_target.call_depth and line_id != HIDDEN_LINE
    if (
        is_original_frame
        and entry.cycle > step_target.step_timeout_cycle
        and line_id > HIDDEN_LINE
        and entry.pc < progress.pc
    ):
        return True
    return (is_original_frame or step_target.mode == StepMode.INTO) and _is_statement_start(
        scan, entry, line_id, progress
    )


@inline
def _match_handler_probes(scan: ScanState, entry: TraceEntry, line_id: int) -> None:
    interrupt_depth = scan.position.call_stack.interrupt_depth & MAX_CALL_DEPTH
    event = scan.position.call_stack.frames[interrupt_depth].event
    if (
        interrupt_depth
        and line_id != HIDDEN_LINE
        and scan.position.progress[interrupt_depth].is_entering_handler
        and event != BREAK
    ):
        breakpoint_match.match_probes(scan, entry, Trigger.HANDLER.value, event)
    if entry.opcode == BRK:
        breakpoint_match.match_probes(scan, entry, Trigger.HANDLER.value, BREAK)


@inline
def _track_interrupt(scan: ScanState, entry: TraceEntry, line_id: int, is_in_os: bool) -> None:
    """Count the cycles of the current interrupt, and detect its transition from the OS to a handler's first line."""
    interrupt = scan.position.progress[scan.position.call_stack.interrupt_depth & MAX_CALL_DEPTH]
    if is_in_os:
        interrupt.os_cycles += entry.cycles
        interrupt.is_entering_handler = entry.opcode != RTS  # a return into the program does not enter a new handler
    else:
        interrupt.program_cycles += entry.cycles
        if line_id != HIDDEN_LINE and interrupt.is_entering_handler:
            interrupt.is_entering_handler, interrupt.handler_address = False, entry.pc


@inline
def _advance_position(scan: ScanState, access_map: AccessMap, entry: TraceEntry, line_id: int) -> None:
    position, call_stack = scan.position, scan.position.call_stack
    position.last_cycle = entry.cycle
    if not entry.event:
        access_map.flags[entry.pc] |= Trigger.EXECUTE.value
        scan.step_target.has_moved |= call_stack.interrupt_depth == scan.step_target.interrupt_depth
        progress = position.progress[call_stack.depth & MAX_CALL_DEPTH]
        progress.pc = entry.pc
        if line_id != HIDDEN_LINE:
            progress.line_id = line_id
    breakpoint_match.track_memory_accesses(scan, access_map, entry)
    if update_call_stack(call_stack, entry) > 0:
        callee_progress = position.progress[call_stack.depth & MAX_CALL_DEPTH]
        callee_progress.line_id, callee_progress.pc = HIDDEN_LINE, -1
        callee_progress.handler_address, callee_progress.is_entering_handler = -1, True
        callee_progress.program_cycles, callee_progress.os_cycles = 0, entry.cycles


@inline
def _count_repeated_cycles(scan: ScanState, trace_buffer: TraceBuffer, end_index: int) -> None:
    """Add the iterations of the REPEAT entry at `end_index` to the cycles of the current interrupt."""
    repeat_entry = trace_buffer.entries[end_index & TRACE_CAPACITY - 1]
    interrupt = scan.position.progress[scan.position.call_stack.interrupt_depth & MAX_CALL_DEPTH]
    if not scan.position.call_stack.interrupt_depth:
        return
    for index in range(end_index - to_int64(repeat_entry.operand), end_index):
        entry = trace_buffer.entries[index & TRACE_CAPACITY - 1]
        cycles = to_int64(entry.cycles) * to_int64(repeat_entry.address)
        interrupt.os_cycles += cycles if entry.pc >= scan.position.os_start else 0
        interrupt.program_cycles += 0 if entry.pc >= scan.position.os_start else cycles


@noinline
def _scan_plain_entries(
    scan: ScanState, access_map: AccessMap, trace_buffer: TraceBuffer, index: int, end_index: int
) -> int:
    """Advance the position from `index` over instructions that match no probe and leave the stack unchanged.

    Return the next index, at most `end_index`. This fast path requires that only address probes can cause a stop.
    """
    position, call_stack, first_index = scan.position, scan.position.call_stack, index
    progress = position.progress[call_stack.depth & MAX_CALL_DEPTH]
    interrupt = position.progress[call_stack.interrupt_depth & MAX_CALL_DEPTH]
    os_start, last_line_id, cycles = position.os_start, progress.line_id, 0
    is_in_os = trace_buffer.entries[index & TRACE_CAPACITY - 1].pc >= os_start
    if call_stack.interrupt_depth and is_in_os != (interrupt.is_entering_handler != 0):
        return index
    while index < end_index:
        entry = trace_buffer.entries[index & TRACE_CAPACITY - 1]
        pc = to_int64(entry.pc)
        is_plain = (entry.event | scan.address_triggers[pc] & Trigger.EXECUTE.value == 0) & (
            (pc >= os_start) == is_in_os
        )
        if not is_plain & (not may_transfer_control(to_int64(entry.opcode))):
            break
        if not breakpoint_match.track_unwatched_accesses(scan, access_map, entry):
            break
        access_map.flags[pc] |= Trigger.EXECUTE.value
        line_id = to_int64(scan.line_ids[pc])
        last_line_id = select(line_id == HIDDEN_LINE, last_line_id, line_id)
        index, cycles = index + 1, cycles + to_int64(entry.cycles)
    if index > first_index:
        entry = trace_buffer.entries[index - 1 & TRACE_CAPACITY - 1]
        position.last_cycle, progress.pc = entry.cycle, entry.pc
        progress.line_id = progress.line_id if is_in_os else last_line_id
        if call_stack.interrupt_depth:
            interrupt.os_cycles += cycles * is_in_os
            interrupt.program_cycles += cycles * (not is_in_os)
    return index


@entry_point
def scan_trace(scan: ScanState, access_map: AccessMap, trace_buffer: TraceBuffer, entry_count: int) -> int:
    """Scan `entry_count` entries of `trace_buffer`; return the index of the first candidate stop, or `entry_count`."""
    position, call_stack = scan.position, scan.position.call_stack
    has_only_address_probes = not (scan.step_target.mode or scan.has_conditions or scan.trigger_mask >= Trigger.HANDLER)
    index = 0
    while index < entry_count:
        if has_only_address_probes and not scan.has_pending_probe and scan.stop_cycle < 0:
            index = _scan_plain_entries(scan, access_map, trace_buffer, index, entry_count)
            if index == entry_count:
                break
        entry = trace_buffer.entries[index & TRACE_CAPACITY - 1]
        if entry.event == REPEAT:
            _count_repeated_cycles(scan, trace_buffer, index)
            index += 1
            continue
        is_in_os = entry.pc >= position.os_start
        line_id = HIDDEN_LINE if is_in_os else to_int64(scan.line_ids[entry.pc])
        if scan.trigger_mask:
            if scan.has_pending_probe:
                breakpoint_match.match_pending_probes(scan, entry)
            if scan.address_triggers[entry.pc] & Trigger.EXECUTE.value and not entry.event:
                breakpoint_match.match_probes(scan, entry, Trigger.EXECUTE.value, to_int64(entry.pc))
            if scan.trigger_mask & Trigger.SCANLINE.value:
                breakpoint_match.match_scanline_probes(scan, entry)
            if scan.trigger_mask & Trigger.HANDLER.value and not entry.event:
                _match_handler_probes(scan, entry, line_id)
        if scan.step_target.mode and _is_step_complete(
            scan, entry, line_id, position.progress[call_stack.depth & MAX_CALL_DEPTH]
        ):
            scan.stop_cycle, scan.is_stop_confirmed, scan.is_step_complete = entry.cycle, True, True
        if scan.stop_cycle >= 0:
            if not (scan.finds_last_stop and scan.is_stop_confirmed):
                return index
            scan.last_stop_cycle, scan.stop_cycle, scan.is_stop_confirmed = entry.cycle, -1, False
        if call_stack.interrupt_depth and not entry.event:
            _track_interrupt(scan, entry, line_id, is_in_os)
        _advance_position(scan, access_map, entry, line_id)
        index += 1
    return entry_count


@entry_point
def evaluate_expression(vm: VmState) -> int:
    """Run the bytecode of `vm` from its start and return a `VmStatus`."""
    return run_bytecode(vm, 0)
