"""Queries on the history of a memory range: the access that hit a watchpoint, and the last write."""

from contextlib import ExitStack
from typing import NamedTuple

from retrokit.debugger.call_stack import StackFrame, build_call_stack
from retrokit.debugger.errors import DebuggerError
from retrokit.debugger.inspector import Inspector, MemoryRange
from retrokit.debugger.structs import Trigger
from retrokit.debugger.time_travel import MAX_SOURCE_LINE_CYCLES, HostWrite, TimeTravelController
from retrokit.debugger.trace_scanner import HOST_PC, ProbeHit, StopCondition, TraceScanner
from retrokit.harness.system import USER_WRITER
from retrokit.machine.state_view import HARDWARE_ADDRESSES


class WatchedAccess(NamedTuple):
    """The access that hit a watchpoint. The value lists have one item for each element of the watched range."""

    is_write: bool
    accessor: int | str  # the address of the instruction, or the `HostWrite.writer`
    values: list[int]
    old_values: list[int] | None = None  # None for a read, and for a CPU write to a hardware register


class LastHostWrite(NamedTuple):
    """A write by the host, with the frame number and the cycle at which it happened."""

    writer: str
    frame: int
    cycle: int


class LastCpuWrite(NamedTuple):
    """A write by the CPU, with the state of the program at the writing instruction."""

    code_location: str  # resolved at `cycle`, because an overlay can have replaced the code since
    context_event: int
    call_stack: list[StackFrame]
    frame: int
    cycle: int
    values: list[int]
    old_values: list[int]


class MemoryHistory:
    """Answers queries by replaying the history. Each query leaves the machine at its current cycle."""

    def __init__(self, inspector: Inspector, scanner: TraceScanner, time_travel: TimeTravelController) -> None:
        self._atari, self._inspector = inspector.atari, inspector
        self._scanner, self._time_travel = scanner, time_travel

    def resolve_access(self, memory_range: MemoryRange, hit: ProbeHit) -> WatchedAccess:
        """Return the access behind `hit`, which is a hit at the current stop of a watchpoint on `memory_range`."""
        is_host_write = hit.access_pc == HOST_PC
        accessor = self._find_host_writer(hit.access_cycle) if is_host_write else hit.access_pc
        if memory_range.address in HARDWARE_ADDRESSES and memory_range.size == 1 and not is_host_write:
            return WatchedAccess(hit.is_write, accessor, [hit.access_value])
        values = self._read_values(memory_range)
        old_values = self._read_values_at(memory_range, hit.access_cycle) if hit.is_write else None
        return WatchedAccess(hit.is_write, accessor, values, old_values)

    def find_last_write(self, memory_range: MemoryRange) -> LastCpuWrite | LastHostWrite | None:
        """Return the last write to `memory_range`, or None. Raise `DebuggerError` if the search is interrupted."""
        atari, time_travel = self._atari, self._time_travel
        stop_condition = StopCondition(
            Trigger.LAST_WRITE, memory_range.address, memory_range.last_address, bank=memory_range.term.bank
        )
        self._scanner.set_stop_conditions([stop_condition], is_reverse=True)
        cpu_write_cycle = time_travel.find_last_stop()
        if time_travel.is_pause_requested:
            time_travel.is_pause_requested = False
            raise DebuggerError("the search was interrupted")
        host_write = max(
            (
                write
                for write in time_travel.host_writes
                if _has_written(write, memory_range, atari.cycles)
                and self._scanner.is_mapped(stop_condition, write.selection)
            ),
            default=None,
        )
        if host_write and (cpu_write_cycle is None or host_write.cycle > cpu_write_cycle):
            with time_travel.preserve_position():
                atari.history.seek(host_write.cycle)
                return LastHostWrite(self._find_host_writer(host_write.cycle), atari.frame, atari.cycles)
        return None if cpu_write_cycle is None else self._inspect_cpu_write(memory_range, cpu_write_cycle)

    def _inspect_cpu_write(self, memory_range: MemoryRange, cycle: int) -> LastCpuWrite:
        inspector, values = self._inspector, self._read_values(memory_range)
        with ExitStack() as stack:
            stack.callback(inspector.source_map.update_overlays, inspector.banks)
            stack.enter_context(self._time_travel.preserve_position())
            self._time_travel.seek(cycle)
            inspector.source_map.update_overlays(inspector.banks)
            first_write_cycle = self._find_line_start_cycle() if memory_range.is_multibyte else cycle
            old_values = self._read_values_at(memory_range, first_write_cycle)
            pc = self._atari.cpu.pc
            return LastCpuWrite(
                code_location=inspector.format_code_address(pc),
                context_event=self._scanner.context_event,
                call_stack=build_call_stack(inspector, self._scanner.position, len(inspector.get_macro_stack(pc))),
                frame=self._atari.frame,
                cycle=cycle,
                values=values,
                old_values=old_values,
            )

    def _find_line_start_cycle(self) -> int:
        """Return when the current line started, or last looped or called: before it wrote any byte of a number."""
        line_ids, pc, cycle = self._inspector.source_map.line_ids, self._atari.cpu.pc, self._atari.cycles
        for entry in self._atari.history.recent_trace(MAX_SOURCE_LINE_CYCLES)[::-1]:
            if entry["event"] or entry["pc"] >= pc or not 0 < line_ids[entry["pc"]] == line_ids[pc]:
                break
            pc, cycle = int(entry["pc"]), int(entry["cycle"])
        return cycle

    def _read_values(self, memory_range: MemoryRange) -> list[int]:
        term = memory_range.term
        if memory_range.address in HARDWARE_ADDRESSES:
            term = term._replace(is_write_only=True)
        return self._inspector.read_elements(term) if term.is_array else [self._inspector.evaluate_term(term)]

    def _read_values_at(self, memory_range: MemoryRange, cycle: int) -> list[int]:
        with self._time_travel.preserve_position():
            self._atari.history.seek(cycle)
            return self._read_values(memory_range)

    def _find_host_writer(self, cycle: int) -> str:
        host_writes = reversed(self._time_travel.host_writes)
        return next((write.writer for write in host_writes if write.cycle == cycle), "the host")


def _has_written(write: HostWrite, memory_range: MemoryRange, cycle: int) -> bool:
    """Return whether `write` has changed `memory_range` by `cycle`.

    A host trap takes effect with the next instruction, but a write by the user takes effect immediately.
    """
    is_complete = write.cycle < cycle or (write.cycle == cycle and write.writer == USER_WRITER)
    overlaps = write.address <= memory_range.last_address and memory_range.address < write.address + write.size
    return is_complete and overlaps
