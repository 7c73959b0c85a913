"""`Profiler`: measures the cycles of a running program, and returns them as a `Profile`."""

from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from retrokit.analysis.address_flags import compute_address_flags, is_os_rom_mapped
from retrokit.analysis.locations import AddressResolver, get_address_resolver
from retrokit.analysis.memory_map import ADDRESS_SPACE_SIZE, DMACTL_DISPLAY_LIST_BIT, DMACTL_WIDTH_MASK
from retrokit.analysis.overlay_trace import OverlayFollower, SegmentRows
from retrokit.analysis.profiler.state import (
    ALL_FRAMES,
    CATEGORY_COUNT,
    CHECKED_FRAMES,
    MAX_OVERRUN_COUNT,
    START_UP_WAITING_FRAMES,
    BusyInterval,
    ProfilerState,
)
from retrokit.debug_info.overlays import ProgramSegment
from retrokit.harness.atari import Atari
from retrokit.harness.observers import StructArray
from retrokit.jit import loader
from retrokit.jit.structs import Int64Array, allocate_struct
from retrokit.machine.state_view import TRACED_RUN_MODULE
from retrokit.program import Program

COMPILED_MODULE = "retrokit.analysis.profiler.compiled.main_loop"


class Load(NamedTuple):
    """The share of a frame that one kind of code, or waiting, takes. *Time* includes DMA and WSYNC stalls."""

    mean_cycles: float
    worst_cycles: int
    mean_time: float
    worst_time: int


class Cost(NamedTuple):
    """The CPU cycles of the routine or line at `address` in a `kind` of code. All but `own_cycles` include callees."""

    kind: int
    address: int
    total_cycles: int
    own_cycles: int
    worst_frame_cycles: int
    call_count: int
    longest_call_cycles: int
    waiting_cycles: int  # of a line, in wait loops; the other fields exclude them
    resolver: AddressResolver  # names `address`, for the overlay that was there


class Period(NamedTuple):
    """A call, a frame or a busy interval."""

    start_cycle: int
    duration_cycles: int


class Profile(NamedTuple):
    """The result of a `Profiler`. `loads` and `worst` omit frames that are exempt from the budget, unless all are."""

    frame_count: int
    checked_frame_count: int  # frames that are not exempt
    budget_cycles: int
    loads: list[Load]  # indexed by kind of code; the last one is waiting
    worst: Period  # the busiest frame, or the longest busy interval if that is longer
    frames_over: int
    overruns: list[Period]  # the first MAX_OVERRUN_COUNT
    longest_exempt_period: Period
    routines: list[Cost]  # most expensive first, like `lines`
    lines: list[Cost]


class Profiler:
    """Profiles `atari` from construction until `close`. It excludes `Atari.call`, which returns its own cycle count."""

    def __init__(self, atari: Atari) -> None:
        self._atari = atari
        loader.preload_modules([TRACED_RUN_MODULE, COMPILED_MODULE])
        self._profile_trace = loader.load_function(COMPILED_MODULE, "profile_trace", 4)
        self._flush_counters = loader.load_function(COMPILED_MODULE, "flush_counters", 2)
        state, self._state_address = allocate_struct(ProfilerState)
        state.frame_cycles, state.activation_depth = atari.core.frame_cycles, -1
        state.address_flags[:] = compute_address_flags(atari.medium.program)
        state.routine_starts[:], state.line_starts[:] = _compute_start_tables(atari.medium.program)
        state.waiting_frame_count = START_UP_WAITING_FRAMES * (atari.cycles > atari.history.start)
        self._state = state
        follower = self._follower = OverlayFollower(atari)
        self._routine_rows = SegmentRows(follower, np.asarray(state.routines))
        self._line_rows = SegmentRows(follower, np.asarray(state.lines))
        self._waiting_rows = SegmentRows(follower, state.waiting_cycles)
        self._overlay_starts: dict[ProgramSegment, list[NDArray[np.uint16]]] = {}
        follower.swap_listeners.append(self._swap_start_tables)
        self._resynchronize()
        self._subscriptions = (
            atari.observe.trace(self._process_trace, is_compact=True),
            atari.observe.jumps(self._resynchronize),
            *follower.subscribe(),
        )

    def close(self) -> None:
        """Stop profiling. The results remain available."""
        for subscription in self._subscriptions:
            subscription.close()

    def add_routine(self, address: int) -> None:
        """Count the code from `address` on as a routine, even if it is entered by a jump."""
        starts = self._state.routine_starts
        if starts[address] != address:
            other_offsets = np.flatnonzero(starts[address:] != starts[address])
            size = other_offsets[0] if starts[address] and len(other_offsets) else 1
            starts[address : address + size] = address

    def get_longest_call(self, address: int) -> Period:
        """Return the longest call of the routine at `address`, in CPU cycles without waiting and interrupts."""
        self._flush_counters(self._state_address, False)
        counters = self._state.routines[address::ADDRESS_SPACE_SIZE]
        counter = max(counters, key=lambda counter: counter.longest_call_cycles)
        return Period(int(counter.longest_call_start_cycle), int(counter.longest_call_cycles))

    def get_longest_handler(self, kind: int) -> Period:
        """Return the longest invocation of the program's handlers of `kind`, measured as `get_longest_call` does."""
        self._flush_counters(self._state_address, False)
        return _to_period(self._state.longest_handlers[kind])

    def get_worst_frame(self) -> Period:
        """Return the busiest frame that is not exempt, or the longest overrun if that is longer."""
        self._flush_counters(self._state_address, False)
        return max(
            _to_period(self._state.frame_totals[CHECKED_FRAMES].busiest_frame),
            _to_period(self._state.longest_overrun),
            key=lambda period: period.duration_cycles,
        )

    def result(self) -> Profile:
        """Return the profile of everything that has run so far."""
        state = self._state
        self._flush_counters(self._state_address, True)
        worst = self.get_worst_frame()
        all_totals, checked_totals = state.frame_totals[ALL_FRAMES], state.frame_totals[CHECKED_FRAMES]
        totals = checked_totals if checked_totals.frame_count else all_totals
        frame_count = max(int(totals.frame_count), 1)
        return Profile(
            frame_count=int(all_totals.frame_count),
            checked_frame_count=int(checked_totals.frame_count),
            budget_cycles=int(state.frame_cycles),
            loads=[
                Load(
                    mean_cycles=int(totals.cycles[category]) / frame_count,
                    worst_cycles=int(totals.worst_cycles[category]),
                    mean_time=int(totals.times[category]) / frame_count,
                    worst_time=int(totals.worst_times[category]),
                )
                for category in range(CATEGORY_COUNT)
            ],
            worst=worst if worst.duration_cycles else _to_period(totals.busiest_frame),
            frames_over=int(state.missed_frame_count),
            overruns=[_to_period(overrun) for overrun in state.overruns[: min(state.overrun_count, MAX_OVERRUN_COUNT)]],
            longest_exempt_period=_to_period(state.longest_exempt_interval),
            routines=self._collect_costs(self._list_routine_costs),
            lines=self._collect_costs(self._list_line_costs),
        )

    def _collect_costs(self, list_costs: Callable[[ProgramSegment | None, AddressResolver], list[Cost]]) -> list[Cost]:
        resolver, follower = get_address_resolver(self._atari.medium), self._follower
        costs = list_costs(None, resolver)
        for segment in follower.overlays:
            costs += list_costs(segment, resolver.select_overlays(follower.table, [segment]))
        return sorted(costs, key=lambda cost: -cost.total_cycles)

    def _list_routine_costs(self, segment: ProgramSegment | None, resolver: AddressResolver) -> list[Cost]:
        routines = self._routine_rows.get_table(segment)
        keys = np.unique(self._state.used_keys[: self._state.used_key_count])
        keys = keys[routines["is_used"][keys] != 0]
        fields = {name: routines[name][keys] for name in ("own_cycles", "call_count", "longest_call_cycles")}
        return _build_costs(keys, routines["cycles"][keys], fields, resolver)

    def _list_line_costs(self, segment: ProgramSegment | None, resolver: AddressResolver) -> list[Cost]:
        lines = self._line_rows.get_table(segment)
        waiting_cycles = np.pad(self._waiting_rows.get_table(segment), (0, len(lines) - ADDRESS_SPACE_SIZE))
        keys = np.flatnonzero(lines["total_cycles"] | waiting_cycles)
        return _build_costs(keys, lines[keys], {"waiting_cycles": waiting_cycles[keys]}, resolver)

    def _process_trace(self, entries: StructArray) -> None:
        core = self._atari.core
        if core.is_isolated:
            self._resynchronize()
        else:
            for part, end_cycle, _ in self._follower.split_trace(entries):
                self._profile_trace(self._state_address, part.ctypes.data, len(part), end_cycle)

    def _swap_start_tables(self, segment: ProgramSegment, is_loaded: bool) -> None:
        if segment not in self._overlay_starts:
            routines = (routine for routine in self._atari.medium.program.routines if routine.start in segment)
            find_segment = self._follower.table.find_label_segment
            own_routines = tuple(item for item in routines if find_segment(item.name, item.start) is segment)
            tables = _compute_start_tables(replace(segment.program, routines=own_routines))
            self._overlay_starts[segment] = [table[segment.address_slice] for table in tables]
        if is_loaded:
            state, addresses = self._state, segment.address_slice
            state.routine_starts[addresses], state.line_starts[addresses] = self._overlay_starts[segment]

    def _resynchronize(self) -> None:
        core = self._atari.core
        loader.load_function(COMPILED_MODULE, "reset_contexts", 2)(self._state_address, core.frame_end())
        chip_registers = core.chip_registers()
        dmactl = chip_registers["antic"]["dmactl"]
        self._state.is_os_mapped = is_os_rom_mapped(chip_registers)
        self._state.is_screen_off = not (dmactl & DMACTL_DISPLAY_LIST_BIT and dmactl & DMACTL_WIDTH_MASK)


def _build_costs(
    keys: Int64Array, counters: StructArray, other_fields: dict[str, Int64Array], resolver: AddressResolver
) -> list[Cost]:
    """Return a `Cost` for each of `keys` and `counters`. Fields that are not given are 0."""
    fields = other_fields | {name: counters[name] for name in ("total_cycles", "worst_frame_cycles")}
    fields["kind"], fields["address"] = np.divmod(keys, ADDRESS_SPACE_SIZE)
    rows = np.column_stack([fields.get(name, np.zeros_like(keys)) for name in Cost._fields[:-1]])
    return [Cost._make((*row, resolver)) for row in rows.tolist()]


def _to_period(interval: BusyInterval) -> Period:
    return Period(int(interval.start_cycle), int(interval.duration))


@lru_cache(maxsize=8)
def _compute_start_tables(program: Program) -> tuple[NDArray[np.uint16], NDArray[np.uint16]]:
    """Return, by address, the start of the innermost routine and the first address of the source line."""
    routine_starts = np.zeros(ADDRESS_SPACE_SIZE, np.uint16)
    for routine in sorted(program.routines, key=lambda routine: routine.start - routine.end):
        routine_starts[routine.start : routine.end] = routine.start % ADDRESS_SPACE_SIZE
    line_starts = np.arange(ADDRESS_SPACE_SIZE, dtype=np.uint16)
    first_addresses: dict[tuple[str, int], int] = {}
    starts_by_name = {routine.name: routine.start for routine in program.routines}
    for span in program.spans:
        if span.inlined_routines:
            routine_starts[span.address : span.address + span.size] = starts_by_name[span.inlined_routines[-1]]
        if span.is_code:
            path, line_number, _ = span.reported_location
            first_address = first_addresses.setdefault((path, line_number), span.address)
            line_starts[span.address : span.address + span.size] = first_address
    return routine_starts, line_starts
