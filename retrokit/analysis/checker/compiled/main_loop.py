"""The entry points of the compiled checker."""

from retrokit.analysis.checker.compiled.accesses import MAX_FLAG_TEST_STEPS, record_accesses, track_control_writes
from retrokit.analysis.checker.compiled.bounds import check_bounds
from retrokit.analysis.checker.compiled.control_flow import (
    INTERRUPT_FRAME_SIZE,
    check_control_flow,
    clear_push_sites,
    record_push,
)
from retrokit.analysis.checker.compiled.crossings import scan_display_list
from retrokit.analysis.checker.compiled.handlers import (
    check_handler_instruction,
    enter_handler,
    leave_handlers,
    reset_to_main,
    track_handler_instruction,
)
from retrokit.analysis.checker.compiled.jitter import check_register_write, track_register_writes
from retrokit.analysis.checker.compiled.scratch import update_interrupt_masks
from retrokit.analysis.checker.compiled.torn_access import infer_words, update_torn_read
from retrokit.analysis.checker.compiled.uninitialized import clear_register_shadows, track_undefined_values
from retrokit.analysis.checker.compiled.violations import get_context, get_step, pack_site
from retrokit.analysis.checker.state import CheckerState, CrossingList, ExecutionContext
from retrokit.isa import Mode
from retrokit.jit.decorators import entry_point, inline, noinline, to_int64
from retrokit.jit.intrinsics import make_jump_table, select, unlikely
from retrokit.machine.state import TRACE_CAPACITY, Machine, TraceEntry, TraceEvent
from retrokit.trace.buffer import KIND_COUNT, MAIN, REPEAT, VBI, TraceBuffer
from retrokit.trace.call_tracker import JMP_INDIRECT, RTI, may_transfer_control, update_call_stack
from retrokit.trace.opcode_tables import MODES, SED, is_backward_jump

_RESTORE_TIMESTAMP_GAP = 1 << 24  # larger than any window in which the rules relate two accesses


@inline
def _record_jump(state: CheckerState, context: ExecutionContext, entry: TraceEntry, opcode: int) -> None:
    step, is_branch = get_step(state, context), MODES[opcode] == Mode.RELATIVE
    if is_branch:
        context.branch_step = step
    if (is_branch or opcode == JMP_INDIRECT) and step - context.flag_read_step <= MAX_FLAG_TEST_STEPS:
        context.ordered_after = max(context.ordered_after, context.flag_changed_at)
    context.backward_jump_step = select(is_backward_jump(entry, opcode), step, context.backward_jump_step)


@inline
def _check_opcode(state: CheckerState, context: ExecutionContext, entry: TraceEntry, opcode: int) -> bool:
    """Apply the rules to the instruction in `entry`. Return whether it has ended `context`.

    There is a copy of this function for each `opcode`, in which the lookups in opcode tables are constants.
    """
    track_control_writes(state, entry, opcode)
    infer_words(state, context, entry, opcode)
    record_accesses(state, context, entry, opcode)
    _record_jump(state, context, entry, opcode)
    check_bounds(state, context, entry, opcode)
    check_control_flow(state, context, entry, opcode)
    track_undefined_values(state, context, entry, opcode)
    track_register_writes(state, context, entry, opcode)
    if opcode == SED:
        context.decimal_site = pack_site(context, entry)
    if unlikely(context.torn_read_step != 0):
        update_torn_read(state, context, entry)
    if context.kind != MAIN:
        check_handler_instruction(state, context, entry, opcode)
    return may_transfer_control(opcode) and _apply_transfer(state, entry)


@noinline
def _apply_transfer(state: CheckerState, entry: TraceEntry) -> bool:
    """Apply the call, jump, return or interrupt in `entry`. Return whether the running context has changed."""
    depth_change = update_call_stack(state.call_stack, entry)
    remaining_depth = state.call_stack.depth - max(depth_change, 0)  # a JSR can pop frames before it pushes
    if entry.event == TraceEvent.RESET:
        reset_to_main(state)
    elif entry.event and depth_change > 0:
        interrupted = get_context(state, state.level)
        enter_handler(state, entry)
        handler = get_context(state, state.level)
        record_push(state, interrupted, entry, handler.interrupted_site, INTERRUPT_FRAME_SIZE)
        clear_register_shadows(handler)
    elif state.level and get_context(state, state.level).call_depth > remaining_depth:
        leave_handlers(state, remaining_depth, entry.opcode == RTI)
    else:
        return False
    return True


_dispatch_opcode = make_jump_table(_check_opcode, [(opcode,) for opcode in range(256)])


@noinline
def _check_instructions(state: CheckerState, trace: TraceBuffer, index: int, end_index: int) -> int:
    """Check entries from `index` up to `end_index`, an event or a change of context. Return the next index."""
    context = get_context(state, state.level)
    context.overlay_set = state.overlay_set
    while index < end_index:
        entry = trace.entries[index & TRACE_CAPACITY - 1]
        if entry.event:
            break
        index += 1
        state.timestamp += 1
        state.step_counts[context.kind & KIND_COUNT - 1] += 1
        if not state.address_flags[entry.pc] & state.system_code_mask:
            context.user_pc = entry.pc
            if state.call_stack.depth == context.call_depth:
                context.top_level_pc = entry.pc
        if context.kind != MAIN:
            track_handler_instruction(context, entry)
            if unlikely(state.register_write.site != 0):
                check_register_write(state, entry)
        if _dispatch_opcode(to_int64(entry.opcode), state, context, entry):
            break
    return index


@noinline
def _check_repeated_iterations(state: CheckerState, trace: TraceBuffer, index: int) -> None:
    """Check the iterations that the REPEAT entry at `index` represents.

    They are identical, so once one has changed no count, the others can change only timestamps. The last one does that.
    """
    entry = trace.entries[index & TRACE_CAPACITY - 1]
    entry_count, remaining_count, state.has_counted = to_int64(entry.operand), to_int64(entry.address), True
    while remaining_count:
        if not (state.has_counted or get_context(state, state.level).pending_timeout_steps):
            state.timestamp += (remaining_count - 1) * entry_count
            remaining_count = 1
        state.has_counted, remaining_count = False, remaining_count - 1
        _check_instructions(state, trace, index - entry_count, index)


@entry_point
def check_trace(state: CheckerState, trace: TraceBuffer, entry_count: int) -> int:
    """Check the first `entry_count` entries of `trace`, and return the number of new `state.violations`."""
    state.violation_count = index = 0
    while index < entry_count:
        entry = trace.entries[index & TRACE_CAPACITY - 1]
        state.is_context_unknown &= entry.event != VBI
        if state.is_context_unknown:
            track_control_writes(state, entry, to_int64(entry.opcode))
            state.shadows[entry.address] = 0
        elif entry.event == REPEAT:
            _check_repeated_iterations(state, trace, index)
        elif entry.event:
            state.timestamp += 1
            if state.register_write.site:
                check_register_write(state, entry)
            _apply_transfer(state, entry)
        else:
            index = _check_instructions(state, trace, index, entry_count)
            continue
        index += 1
    return state.violation_count


@entry_point
def find_crossings(crossings: CrossingList, machine: Machine) -> int:
    """Store the boundary crossings of the display list of `machine` in `crossings`, and return their number."""
    return scan_display_list(crossings, machine)


@entry_point
def reset_contexts(state: CheckerState, is_context_unknown: int) -> None:
    """Prepare `state` for a discontinuity in the trace. Inferred words and shared bytes remain valid.

    If `is_context_unknown` is set, checking resumes at the next VBI.
    """
    state.timestamp += _RESTORE_TIMESTAMP_GAP
    state.call_stack.depth = state.call_stack.interrupt_depth = 0
    state.is_context_unknown = is_context_unknown
    state.register_write.site = 0
    clear_push_sites(state, 256)
    clear_register_shadows(get_context(state, 0))
    update_interrupt_masks(state)
    reset_to_main(state)
