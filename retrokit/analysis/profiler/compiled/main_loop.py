"""The entry points of the compiled profiler, and the frame budget check.

A busy interval that is longer than a frame is an overrun. It is exempt where the program has no frame rate to
maintain: during start-up, while the screen is off, and for work that the main program starts after a long wait.
"""

from retrokit.analysis.memory_map import DMACTL, DMACTL_DISPLAY_LIST_BIT, DMACTL_WIDTH_MASK, PORTB
from retrokit.analysis.profiler.compiled.accounting import (
    attribute_interrupt,
    attribute_run,
    flush_activations,
    pop_activations,
    push_activation,
)
from retrokit.analysis.profiler.compiled.classification import classify_entries
from retrokit.analysis.profiler.state import (
    ALL_FRAMES,
    CATEGORY_COUNT,
    CHECKED_FRAMES,
    CURRENT_FRAME,
    MAX_OVERRUN_COUNT,
    OS_ROUTINE,
    PENDING_FRAMES,
    START_UP_WAITING_FRAMES,
    WAITING,
    BusyInterval,
    ClassifierState,
    FrameTotals,
    ProfilerState,
)
from retrokit.jit.decorators import entry_point, inline, noinline, to_int64
from retrokit.machine.state import CYCLES_PER_LINE, TRACE_CAPACITY, TraceEntry
from retrokit.trace.buffer import MAIN, REPEAT, TraceBuffer
from retrokit.trace.opcode_tables import IS_WRITE, make_mnemonic_table

_LONG_WAIT_FRAMES = 8
_IS_JAM = make_mnemonic_table("jam")


@inline
def _keep_longer_interval(longest: BusyInterval, candidate: BusyInterval) -> None:
    if candidate.duration > longest.duration:
        longest.start_cycle, longest.duration = candidate.start_cycle, candidate.duration


@noinline
def _add_totals(totals: FrameTotals, addend: FrameTotals) -> None:
    totals.frame_count += addend.frame_count
    for category in range(CATEGORY_COUNT):
        totals.cycles[category] += addend.cycles[category]
        totals.times[category] += addend.times[category]
        totals.worst_cycles[category] = max(totals.worst_cycles[category], addend.worst_cycles[category])
        totals.worst_times[category] = max(totals.worst_times[category], addend.worst_times[category])
    _keep_longer_interval(totals.busiest_frame, addend.busiest_frame)


@noinline
def _clear_totals(totals: FrameTotals) -> None:
    totals.frame_count = totals.busiest_frame.duration = 0
    for category in range(CATEGORY_COUNT):
        totals.cycles[category] = totals.times[category] = 0
        totals.worst_cycles[category] = totals.worst_times[category] = 0


@noinline
def _check_busy_interval(state: ProfilerState) -> None:
    """Check the current interval against the budget. Checking it again after it has grown counts nothing twice."""
    interval = state.current_interval
    if not state.has_waited:  # a main loop that never waits has no frame rate to maintain
        return
    if state.frame_totals[PENDING_FRAMES].frame_count:
        if not interval.is_exempt:
            _add_totals(state.frame_totals[CHECKED_FRAMES], state.frame_totals[PENDING_FRAMES])
        _clear_totals(state.frame_totals[PENDING_FRAMES])
    if interval.is_exempt:
        _keep_longer_interval(state.longest_exempt_interval, interval)
    if interval.is_exempt or interval.duration <= state.frame_cycles:
        return
    if state.overrun_count == 0 or state.last_overrun_start_cycle != interval.start_cycle:
        state.overrun_count += 1
        state.last_overrun_start_cycle, interval.missed_frame_count = interval.start_cycle, 0
    state.missed_frame_count += interval.duration // state.frame_cycles - interval.missed_frame_count
    interval.missed_frame_count = interval.duration // state.frame_cycles
    if state.overrun_count <= MAX_OVERRUN_COUNT:
        overrun = state.overruns[state.overrun_count - 1 & MAX_OVERRUN_COUNT - 1]
        overrun.start_cycle, overrun.duration = interval.start_cycle, interval.duration
    _keep_longer_interval(state.longest_overrun, interval)


@inline
def _update_busy_interval(state: ProfilerState, category: int, start_cycle: int, time: int) -> None:
    interval = state.current_interval
    if category != WAITING:
        if not interval.duration:
            interval.start_cycle = start_cycle
            interval.is_exempt = state.waiting_frame_count < START_UP_WAITING_FRAMES
        if category == MAIN:
            interval.is_exempt |= start_cycle - state.last_main_work_cycle > _LONG_WAIT_FRAMES * state.frame_cycles
            interval.waiting_time, state.last_main_work_cycle = 0, start_cycle + time
        interval.duration = start_cycle + time - interval.start_cycle
        interval.is_exempt |= state.is_screen_off
        state.is_frame_exempt |= interval.is_exempt
    elif interval.duration:
        interval.waiting_time += time
        if interval.waiting_time >= CYCLES_PER_LINE:  # a shorter wait is only the iteration that exits the loop
            state.has_waited = True
            _check_busy_interval(state)
            interval.duration = interval.waiting_time = 0


@noinline
def _end_frame(state: ProfilerState) -> None:
    flush_activations(state)
    state.frame_number += 1
    frame = state.frame_totals[CURRENT_FRAME]
    frame.frame_count, frame.busiest_frame.start_cycle = 1, state.frame_end_cycle - state.frame_cycles
    for category in range(CATEGORY_COUNT):
        frame.worst_cycles[category], frame.worst_times[category] = frame.cycles[category], frame.times[category]
        frame.busiest_frame.duration += frame.times[category] if category != WAITING else 0
    state.waiting_frame_count += frame.times[WAITING] >= CYCLES_PER_LINE
    _add_totals(state.frame_totals[ALL_FRAMES], frame)
    if not state.is_frame_exempt:
        _add_totals(state.frame_totals[PENDING_FRAMES if state.current_interval.duration else CHECKED_FRAMES], frame)
    _clear_totals(frame)
    state.frame_end_cycle += state.frame_cycles
    state.is_frame_exempt = False


@inline
def _track_control_writes(state: ProfilerState, entry: TraceEntry) -> None:
    if IS_WRITE[entry.opcode]:
        if entry.address & 0xFF0F == DMACTL:
            state.is_screen_off = not (entry.value & DMACTL_DISPLAY_LIST_BIT and entry.value & DMACTL_WIDTH_MASK)
        elif entry.address & 0xFF03 == PORTB:
            state.is_os_mapped = entry.value & 1


@inline
def _attribute_repeated_iterations(state: ProfilerState, trace: TraceBuffer, end_index: int, category: int) -> int:
    """Attribute the iterations of the REPEAT entry at `end_index` to `category`, and return their cycles."""
    entry = trace.entries[end_index & TRACE_CAPACITY - 1]
    index, total_cycles = end_index - to_int64(entry.operand), 0
    while index < end_index:
        index, cycles = attribute_run(state, trace, index, end_index, category, to_int64(entry.address))
        total_cycles += cycles
    return total_cycles


@entry_point
def classify_trace(state: ClassifierState, trace: TraceBuffer, entry_count: int) -> None:
    """Fill `state.categories` for the first `entry_count` entries of `trace`, without profiling them."""
    classify_entries(state, trace, entry_count)


@entry_point
def profile_trace(state: ProfilerState, trace: TraceBuffer, entry_count: int, end_cycle: int) -> None:
    """Add the first `entry_count` entries of `trace` to `state`. `end_cycle` is the cycle after the last entry."""
    classify_entries(state.classifier, trace, entry_count)
    index = 0
    while index < entry_count:
        entry = trace.entries[index & TRACE_CAPACITY - 1]
        category = to_int64(state.classifier.categories[index & TRACE_CAPACITY - 1])
        if entry.event == REPEAT:
            index, cycles = index + 1, _attribute_repeated_iterations(state, trace, index, category)
        elif entry.event:
            attribute_interrupt(state, entry, MAIN if category == WAITING else category)
            index, cycles = index + 1, to_int64(entry.cycles)
        else:
            index, cycles = attribute_run(state, trace, index, entry_count, category, 1)
        last_entry = trace.entries[index - 1 & TRACE_CAPACITY - 1]
        next_cycle = trace.entries[index & TRACE_CAPACITY - 1].cycle if index < entry_count else end_cycle
        # After a jam, time advances without further entries.
        time = (last_entry.cycle if _IS_JAM[last_entry.opcode] else next_cycle) - entry.cycle
        _update_busy_interval(state, category, entry.cycle, time)
        _track_control_writes(state, last_entry)
        state.frame_totals[CURRENT_FRAME].cycles[category % CATEGORY_COUNT] += cycles
        state.frame_totals[CURRENT_FRAME].times[category % CATEGORY_COUNT] += time
        while next_cycle >= state.frame_end_cycle:
            _end_frame(state)


@entry_point
def flush_counters(state: ProfilerState, is_final: int) -> None:
    """Include the running routines in the counters of `state`, and check the current busy interval.

    Unless `is_final`, the interval is checked only after two frames: SDMCTL turns the screen off at the next VBI, and
    that makes the interval exempt.
    """
    flush_activations(state)
    if is_final or state.current_interval.duration > 2 * state.frame_cycles:
        _check_busy_interval(state)


@entry_point
def reset_contexts(state: ProfilerState, frame_end_cycle: int) -> None:
    """Prepare `state` for a trace that resumes in the main program, in the frame that ends at `frame_end_cycle`."""
    _check_busy_interval(state)
    pop_activations(state, 0)
    state.frame_number += 1
    push_activation(state, MAIN << 16 | OS_ROUTINE, frame_end_cycle - state.frame_cycles)
    state.call_stack.depth = state.call_stack.interrupt_depth = 0
    state.classifier.call_stack.depth = state.classifier.call_stack.interrupt_depth = 0
    state.classifier.kind, state.current_interval.duration = MAIN, 0
    state.frame_end_cycle = state.last_main_work_cycle = frame_end_cycle
    _clear_totals(state.frame_totals[CURRENT_FRAME])
