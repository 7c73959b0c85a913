"""Runs the machine forwards and backwards, and keeps the scanner's execution position synchronized with it.

The machine runs one slice ahead with tracing enabled, the scanner finds the stop in that trace, and the history seeks
back to it. The past is divided into one-second segments. Each stores the execution position at its start and the
addresses that it accessed, so a search replays only the segments that can match. Everything older than the retained
keyframes is merged into the first segment.
"""

from bisect import bisect_right
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

import numpy as np

from retrokit.debugger.structs import Trigger
from retrokit.debugger.trace_scanner import TraceScanner
from retrokit.harness.atari import Atari
from retrokit.harness.devices.cio import CIOV
from retrokit.harness.devices.guest_access import HostTrap
from retrokit.harness.devices.sio import SIOV
from retrokit.harness.observers import StructArray
from retrokit.harness.runner import KEYFRAME_INTERVAL_CYCLES, Halt
from retrokit.jit.structs import ByteArray
from retrokit.machine.banks import BankSelection

_KEYFRAME_RETENTION_SECONDS = 62

# Run-ahead stops at each host trap, so that no host file is written before a breakpoint is reported.
_HOST_TRAP_ADDRESSES = frozenset((CIOV, SIOV, *HostTrap))
_FIRST_SLICE_CYCLES, _SLICE_GROWTH_FACTOR, _MAX_SLICE_CYCLES = 2048, 32, 1_000_000
MAX_SOURCE_LINE_CYCLES = 1000
_MAX_HOST_WRITE_COUNT = 10_000


class Checkpoint(NamedTuple):
    """A cycle and the scanner's saved execution position at that cycle."""

    cycle: int
    position: bytes


class _HistorySegment(NamedTuple):
    start: Checkpoint
    access_map: ByteArray


class HostWrite(NamedTuple):
    """A memory write by the host instead of the CPU. `writer` names its origin, such as the loader or the user."""

    cycle: int
    address: int
    size: int
    selection: BankSelection  # after the write
    writer: str


class TimeTravelController:
    """Moves the machine to any cycle of its history, or to the next or previous stop of the scanner."""

    def __init__(self, atari: Atari, scanner: TraceScanner) -> None:
        self._atari, self._history, self._scanner = atari, atari.history, scanner
        self._backlog: deque[StructArray | HostWrite] = deque()  # not scanned yet: from a candidate stop on
        self._trap_registers: dict[str, int] = {}
        self._is_in_slice = self._is_running_forward = False
        self.is_pause_requested = False
        # Each listener receives the full trace of `run_forward`, including those after its stop.
        self.trace_listeners: list[Callable[[StructArray], object]] = []
        self.on_replay_progress: Callable[[], object] = lambda: None  # called between the slices of a search or seek
        self.host_writes: dict[HostWrite, None] = {}  # an ordered set, least recently recorded first
        self._segments: list[_HistorySegment] = []
        self._last_host_write_cycle = 0
        self._history.keep(_KEYFRAME_RETENTION_SECONDS)
        self._write_subscription = atari.observe.stores(self._on_host_write)
        self._scan_existing_history()

    def _scan_existing_history(self) -> None:
        """Derive the execution position from the history of a machine that ran before the debugger was attached."""
        history, current_cycle = self._history, self._atari.cycles
        history.seek(history.start)
        self._scanner.reset_position(infer_calls=False)
        self._append_segment()
        oldest_cycle = current_cycle - _KEYFRAME_RETENTION_SECONDS * KEYFRAME_INTERVAL_CYCLES
        if oldest_cycle > history.start:
            self._segments[0].access_map[:] = 0xFF
            history.seek(
                next((cycle for cycle in history.keyframes if oldest_cycle <= cycle <= current_cycle), oldest_cycle)
            )
            self._scanner.reset_position(infer_calls=True)
            self._append_segment()
        self._replay_muted(current_cycle)

    def close(self) -> None:
        """Stop observing the machine."""
        self._write_subscription.close()

    def create_checkpoint(self) -> Checkpoint:
        """Return a checkpoint of the current cycle."""
        return Checkpoint(self._atari.cycles, self._scanner.save_position())

    def restore_checkpoint(self, checkpoint: Checkpoint) -> None:
        """Move the machine and the scanner to `checkpoint`."""
        self._discard_truncated_history()
        self._history.seek(checkpoint.cycle)
        self._scanner.restore_position(checkpoint.position)

    @contextmanager
    def preserve_position(self) -> Iterator[None]:
        """Return a context manager that moves back to the current cycle on exit."""
        checkpoint = self.create_checkpoint()
        try:
            yield
        finally:
            self.restore_checkpoint(checkpoint)

    def seek(self, cycle: int) -> None:
        """Move to the first instruction boundary at or after `cycle`, unless paused. Clears the stop conditions."""
        self._scanner.set_stop_conditions()
        self._seek_known_position(cycle)
        self._replay_muted(cycle)

    def _seek_known_position(self, cycle: int) -> None:
        """Move to the latest cycle, at or before `cycle`, whose execution position is known."""
        self._discard_truncated_history()
        start = self._segments[self._find_segment_index(cycle)].start
        if not start.cycle <= self._atari.cycles <= cycle:
            self.restore_checkpoint(start)

    def run_forward(self, end_cycle: int, on_frame: Callable[[], object] | None = None) -> Halt:
        """Run to `end_cycle`, calling `on_frame` after each frame. A scanner stop returns `Halt.ADDRESS`."""
        self._is_running_forward = True
        halt = self._run_slices(end_cycle, on_frame)
        while halt is Halt.DEADLINE and self._scanner.has_pending_watchpoint and not self._atari.cpu.jammed:
            halt = self._run_slices(self._atari.cycles + 1)
        self._is_running_forward = False
        return halt

    def replay_to_stop(self, cycle: int) -> Halt:
        """Replay to the stop at `cycle`, a result of `find_last_stop`, so that the scanner reports its hits."""
        self._seek_known_position(cycle - MAX_SOURCE_LINE_CYCLES)
        self._scanner.reset_results(ignore_before_cycle=cycle)
        return self._replay_muted(cycle + 1)

    def find_last_stop(self, earliest_cycle: int = 0) -> int | None:
        """Return the cycle of the scanner's last stop before the current cycle, or None. The machine does not move.

        Segments that end before `earliest_cycle` are not searched.
        """
        self._discard_truncated_history()
        current_cycle = self._atari.cycles
        with self.preserve_position():
            end_cycle = current_cycle
            for start, access_map in self._segments[self._find_segment_index(current_cycle) :: -1]:
                if end_cycle < earliest_cycle:
                    break
                if start.cycle < current_cycle and self._scanner.can_stop_in(access_map):
                    self.restore_checkpoint(start)
                    self._scanner.reset_results(0)
                    # A watchpoint stops after its access, so the stop can be in the next segment.
                    if self._replay_muted(min(end_cycle + MAX_SOURCE_LINE_CYCLES, current_cycle)) is Halt.PAUSED:
                        break
                    if self._scanner.last_stop_cycle is not None:
                        return self._scanner.last_stop_cycle
                end_cycle = start.cycle
        return None

    def _replay_muted(self, end_cycle: int) -> Halt:
        with self._atari.observe.silence():
            return self._run_slices(end_cycle)

    def _run_slices(self, end_cycle: int, on_frame: Callable[[], object] | None = None) -> Halt:
        atari, slice_cycles = self._atari, _FIRST_SLICE_CYCLES
        while (current_cycle := atari.cycles) < end_cycle:
            if self.is_pause_requested and not self._scanner.has_pending_watchpoint:
                return Halt.PAUSED
            frame_end = atari.core.frame_end() if on_frame else end_cycle
            halt = self._run_slice(min(end_cycle, current_cycle + slice_cycles, frame_end))
            slice_cycles = min(_SLICE_GROWTH_FACTOR * slice_cycles, _MAX_SLICE_CYCLES)
            if halt is Halt.ADDRESS or (self._is_running_forward and halt in (Halt.JAMMED, Halt.ENDED)):
                return halt
            if on_frame and atari.cycles >= frame_end:
                on_frame()
            elif not self._is_running_forward:
                self.on_replay_progress()
        return Halt.DEADLINE

    def _run_slice(self, deadline: int) -> Halt:
        self._discard_truncated_history()
        atari, segments, history_end = self._atari, self._segments, self._history.end
        index = self._find_segment_index(atari.cycles)
        self._access_map = segments[index].access_map
        if index + 1 < len(segments):
            deadline = min(deadline, segments[index + 1].start.cycle)
        if atari.cycles < history_end:  # Run-ahead past a stop must not extend the history.
            deadline = min(deadline, history_end)
        cpu = atari.core.cpu
        self._trap_registers = (
            {name: getattr(cpu, name) for name in ("pc", "a", "x", "y", "p")} if cpu.pc in _HOST_TRAP_ADDRESSES else {}
        )
        self._scanner.copy_memory()
        self._is_in_slice = True
        is_compact = self._is_running_forward and not self.trace_listeners and self._scanner.accepts_compact_trace
        with atari.observe.trace(self._on_trace, is_compact=is_compact):
            halt = atari.run_to(deadline, _HOST_TRAP_ADDRESSES)
        self._is_in_slice = False
        if self._backlog and self._find_stop_in_backlog():
            if atari.cycles >= history_end:
                self._history.forget_future()
            return Halt.ADDRESS
        if index + 1 == len(segments):
            self._start_next_segment()
        return Halt.DEADLINE if halt is Halt.ADDRESS else halt

    def _on_trace(self, entries: StructArray) -> None:
        for listener in self.trace_listeners if self._is_running_forward else ():
            listener(entries)
        if self._trap_registers:
            # The host trap has changed the registers; restore the values that the CPU arrived with.
            entries = entries.copy()
            for name, value in self._trap_registers.items():
                entries[name][0] = value
            self._trap_registers = {}
        scanned_count = 0 if self._backlog else self._scanner.scan_entries(entries, self._access_map)
        if scanned_count < len(entries):
            self._backlog.append(entries[scanned_count:].copy())

    def _on_host_write(self, address: int, data: bytes, writer: str) -> None:
        if not self._is_in_slice:
            self._discard_truncated_history()
        selection = self._scanner.banks.get_selection().apply_store(address, data)
        host_write = HostWrite(self._atari.cycles, address, len(data), selection, writer)
        self._last_host_write_cycle = max(self._last_host_write_cycle, host_write.cycle)
        self.host_writes.pop(host_write, None)
        self.host_writes[host_write] = None
        if len(self.host_writes) > _MAX_HOST_WRITE_COUNT:  # a search that replays an evicted write records it again
            del self.host_writes[next(iter(self.host_writes))]
        self._segments[self._find_segment_index(host_write.cycle)].access_map[address : address + len(data)] |= (
            Trigger.WRITE.value
        )
        if self._backlog:
            self._backlog.append(host_write)
        elif self._is_in_slice:
            self._scanner.track_host_write(*host_write[:4])

    def _find_stop_in_backlog(self) -> bool:
        """Seek to each candidate stop in the backlog, and return whether one was confirmed."""
        scanner, end_cycle = self._scanner, self._atari.cycles
        entries = self._backlog.popleft()
        assert not isinstance(entries, HostWrite)
        while len(entries):
            self._history.seek(int(entries["cycle"][0]))
            if scanner.verify_stop():
                self._backlog.clear()
                return True
            entries = entries[scanner.scan_entries(entries, self._access_map) :]
            while self._backlog and not len(entries):
                if isinstance(item := self._backlog.popleft(), HostWrite):
                    scanner.track_host_write(*item[:4])
                else:
                    entries = item[scanner.scan_entries(item, self._access_map) :]
        self._history.seek(end_cycle)
        return False

    def _find_segment_index(self, cycle: int) -> int:
        return max(bisect_right(self._segments, cycle, key=lambda segment: segment.start.cycle) - 1, 0)

    def _append_segment(self) -> None:
        self._segments.append(_HistorySegment(self.create_checkpoint(), np.zeros(0x10000, np.uint8)))

    def _start_next_segment(self) -> None:
        """Start a segment soon after each keyframe, so that seeking to its start is fast, and merge expired ones."""
        segments, keyframes = self._segments, self._history.keyframes
        if bisect_right(keyframes, self._atari.cycles) > bisect_right(keyframes, segments[-1].start.cycle):
            self._append_segment()
            while len(segments) > 2 and segments[2].start.cycle <= keyframes[0]:
                segments[0].access_map[:] |= segments.pop(1).access_map

    def _discard_truncated_history(self) -> None:
        """Discard the segments and host writes after the end of the history, which an input in the past truncates."""
        end_cycle = self._history.end
        del self._segments[self._find_segment_index(end_cycle) + 1 :]
        if end_cycle < self._last_host_write_cycle:
            self.host_writes = {host_write: None for host_write in self.host_writes if host_write.cycle <= end_cycle}
            self._last_host_write_cycle = end_cycle
