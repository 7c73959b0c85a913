"""What happens on each cycle of the current frame: the kind of code that runs, register writes and DMA."""

from collections import Counter
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from retrokit.analysis.profiler.timeline import UNTRACED, classify_cycles, classify_writes
from retrokit.debugger.session import Session
from retrokit.debugger.source_map import SourceLine
from retrokit.harness.observers import StructArray
from retrokit.harness.video.frame_trace import FrameTrace, RegisterWrites
from retrokit.machine.state import CYCLES_PER_LINE, TRACE_CAPACITY, VISIBLE_LINE_COUNT
from retrokit.system_symbols import load_system_symbols


class LineUsage(NamedTuple):
    """How often one source line ran in a frame, and the CPU cycles of its own instructions."""

    run_count: int
    cycle_count: int


class FrameEvents:
    """The events of the frame in which `session` is stopped, from the start of vertical blank.

    The part after the current cycle is a prediction by a clone of the machine, which has no host devices.
    `categories` and `is_dma` have one item for each cycle from `start_cycle`, and `write_categories` one for each of
    `writes`. A category is an index into the timeline's palette.
    """

    def __init__(self, session: Session) -> None:
        self._source_map = session.source_map
        trace = _record_frame(session)
        self.start_cycle, self.is_dma = trace.start_cycle, trace.is_dma
        entries = trace.get_entries()[-TRACE_CAPACITY:]
        self.categories = classify_cycles(entries, trace.end_cycle, len(trace.is_dma))
        self.categories[: max(session.atari.history.start - self.start_cycle, 0)] = UNTRACED
        self.writes: RegisterWrites = trace.list_register_writes()
        self.write_categories = classify_writes(self.writes.entries["address"])
        self._entries = entries[np.searchsorted(entries["cycle"], self.start_cycle) :]

    def find_entry(self, cycle: int) -> StructArray | None:
        """Return the trace entry of the instruction or interrupt that is executing on `cycle`, or None."""
        index = np.searchsorted(self._entries["cycle"], cycle, side="right")
        return self._entries[index - 1] if index else None

    def get_register_by_line(self, name: str, current_value: int) -> NDArray[np.uint8]:
        """Return the value of the register `name` in the middle of each visible scanline.

        Before its first write the register has the value of its last, and without writes it has `current_value`.
        """
        is_match = self.writes.entries["address"] == load_system_symbols()[name].address
        values = self.writes.entries["value"][is_match] if is_match.any() else np.array([current_value], np.uint8)
        line_offsets = np.arange(-VISIBLE_LINE_COUNT, 0) * CYCLES_PER_LINE + CYCLES_PER_LINE // 2
        cycles = self.start_cycle + len(self.is_dma) + line_offsets
        return values.take(np.searchsorted(self.writes.cycles[is_match], cycles) - 1)

    def measure_lines(self) -> dict[SourceLine, LineUsage]:
        """Return the usage of each source line that runs in the frame. A macro invocation includes its body."""
        instructions = self._entries[self._entries["event"] == 0]
        run_counts: NDArray[np.int64] = np.bincount(instructions["pc"])
        cycle_counts = np.bincount(instructions["pc"], instructions["cycles"])
        line_run_counts, line_cycle_counts = Counter[SourceLine](), Counter[SourceLine]()
        for address in np.flatnonzero(run_counts).tolist():
            for line in self._source_map.get_macro_stack(address):
                line_run_counts[line] = line_run_counts[line] or int(run_counts[address])
                line_cycle_counts[line] += int(cycle_counts[address])
        return {line: LineUsage(run_count, line_cycle_counts[line]) for line, run_count in line_run_counts.items()}


def _record_frame(session: Session) -> FrameTrace:
    atari, core = session.atari, session.atari.core
    trace, current_cycle = FrameTrace(core.frame_end(0), core.frame_cycles), core.cycles
    with session.time_travel.preserve_position():
        # The preceding frame shows which handler is running, and which loops wait, at the start of this one.
        atari.history.seek(trace.start_cycle - core.frame_cycles)
        with atari.observe.silence(), atari.observe.trace(trace.add_entries):
            trace.record_lines(core, atari.run_to, current_cycle)
    trace.record_clone(atari.screen.clone_core())
    return trace
