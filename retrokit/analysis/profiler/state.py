"""The structs of the compiled profiler, and of the classifier that it shares with the timeline.

*Cycles* are CPU cycles. *Time* is elapsed machine cycles, including those lost to ANTIC's DMA and to WSYNC.
A *category* is a kind of code, or WAITING. The *key* of a routine or a line is `kind << 16 | address`.
A *run* is a sequence of entries of one category, routine and frame, in which only the last can transfer control.
"""

from typing import Annotated

import numpy as np
from numpy.typing import NDArray

from retrokit.analysis.memory_map import ADDRESS_SPACE_SIZE
from retrokit.jit.structs import ByteArray, Int64Array
from retrokit.machine.state import TRACE_CAPACITY
from retrokit.trace.buffer import KIND_COUNT
from retrokit.trace.call_stack import MAX_CALL_DEPTH, CallStack

WAITING = KIND_COUNT
CATEGORY_COUNT = KIND_COUNT + 1

OS_ROUTINE = 0  # the pseudo-address of the OS's part of an interrupt, and of the main program outside any routine
KEY_COUNT = KIND_COUNT << 16

# Indices of `ProfilerState.frame_totals`. Pending frames are in a busy interval that may still become exempt.
ALL_FRAMES, CHECKED_FRAMES, PENDING_FRAMES, CURRENT_FRAME = range(4)

# Start-up ends once this many frames contained waiting: it has short waits itself, as for a new screen to appear.
START_UP_WAITING_FRAMES = 4

# Powers of two: compiled code masks its indices with them.
MAX_OVERRUN_COUNT = 16
LOOP_SLOT_COUNT = 64


class MainProgress:
    """Running totals over the instructions of the main program. A *step* is a value of `step_count`."""

    step_count: int
    memory_hash: int  # a weighted sum of all bytes, which returns to its old value when they do
    indexed_store_count: int
    poll_step: int  # of the last poll
    changed_poll_step: int  # of the last poll that read a new value
    work_step: int  # of the last call, indexed or indirect access, or store other than INC and DEC


class LoopSnapshot:
    """The state of the main program at a backward jump. Entry indices count from the start of the whole trace."""

    pc: int
    entry_index: int
    step_count: int
    memory_hash: int
    indexed_store_count: int
    registers: int
    idle_step_count: int  # the length of the iteration that ended here if it was idle, and otherwise 0
    idle_start_index: int  # the entry at which that iteration began


class ClassifierState:
    """The state of the pass that assigns a category to each trace entry."""

    kind: int
    chunk_start_index: int  # the number of entries in earlier chunks of the trace
    wait_end_index: int  # the entry at which the last iteration of a wait loop ended
    wait_end_step: int  # at which the next such iteration would end
    progress: MainProgress
    call_stack: CallStack
    loops: Annotated[list[LoopSnapshot], (LoopSnapshot, LOOP_SLOT_COUNT)]  # direct-mapped by the jump's address
    categories: Annotated[ByteArray, (np.uint8, TRACE_CAPACITY)]
    is_written_by_handler: Annotated[ByteArray, (np.uint8, ADDRESS_SPACE_SIZE)]
    polled_values: Annotated[ByteArray, (np.uint8, ADDRESS_SPACE_SIZE)]


class CycleCounter:
    """The cycles of one routine, including its callees, or of one line, in one kind of code."""

    total_cycles: int
    worst_frame_cycles: int
    last_frame_cycles: int
    last_frame_number: int  # of the last frame in which it ran


class RoutineCounter:
    """The cycles and the calls of one routine in one kind of code."""

    cycles: CycleCounter
    own_cycles: int
    call_count: int
    longest_call_cycles: int
    longest_call_start_cycle: int
    active_call_count: int
    is_handler: int
    is_used: int


class Activation:
    """One invocation of a routine that has not ended."""

    key: int  # -1 if the slot is empty
    start_cycle: int
    kind_cycles_at_start: int  # values of `ProfilerState.kind_cycles`
    kind_cycles_at_flush: int
    is_outermost: int  # among the recursive invocations of its routine


class BusyInterval:
    """A span of time without significant waiting."""

    start_cycle: int
    duration: int
    waiting_time: int  # since the main program last worked
    is_exempt: int
    missed_frame_count: int


class FrameTotals:
    """The cycles and the time of each category over a set of frames."""

    frame_count: int
    cycles: Annotated[Int64Array, (int, CATEGORY_COUNT)]
    times: Annotated[Int64Array, (int, CATEGORY_COUNT)]
    worst_cycles: Annotated[Int64Array, (int, CATEGORY_COUNT)]
    worst_times: Annotated[Int64Array, (int, CATEGORY_COUNT)]
    busiest_frame: BusyInterval


class ProfilerState:
    """All data of the compiled profiler."""

    frame_cycles: int
    frame_number: int  # also incremented by a state restore
    frame_end_cycle: int
    is_frame_exempt: int
    is_screen_off: int
    is_os_mapped: int
    waiting_frame_count: int  # frames that contained waiting
    has_waited: int  # since the profiler started
    last_main_work_cycle: int
    user_pcs: Annotated[Int64Array, (int, KIND_COUNT)]  # the latest instruction outside the OS and QUICK's runtime
    kind_cycles: Annotated[Int64Array, (int, KIND_COUNT)]  # running totals
    frame_totals: Annotated[list[FrameTotals], (FrameTotals, 4)]
    longest_overrun: BusyInterval
    longest_exempt_interval: BusyInterval
    longest_handlers: Annotated[list[BusyInterval], (BusyInterval, KIND_COUNT)]  # durations in CPU cycles
    current_interval: BusyInterval
    missed_frame_count: int
    overrun_count: int
    last_overrun_start_cycle: int
    overruns: Annotated[list[BusyInterval], (BusyInterval, MAX_OVERRUN_COUNT)]
    used_key_count: int
    activation_depth: int
    classifier: ClassifierState
    call_stack: CallStack
    activations: Annotated[list[Activation], (Activation, 2 * (MAX_CALL_DEPTH + 1))]
    used_keys: Annotated[Int64Array, (int, KEY_COUNT)]  # of all routines in use
    address_flags: Annotated[ByteArray, (np.uint8, ADDRESS_SPACE_SIZE)]
    routine_starts: Annotated[NDArray[np.uint16], (np.uint16, ADDRESS_SPACE_SIZE)]  # by address; 0 outside routines
    line_starts: Annotated[NDArray[np.uint16], (np.uint16, ADDRESS_SPACE_SIZE)]  # by address: its line's first one
    routines: Annotated[list[RoutineCounter], (RoutineCounter, KEY_COUNT)]
    lines: Annotated[list[CycleCounter], (CycleCounter, KEY_COUNT)]
    waiting_cycles: Annotated[Int64Array, (int, ADDRESS_SPACE_SIZE)]  # by line of the main program
