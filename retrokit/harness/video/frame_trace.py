"""A trace together with the DMA cycles of its scanlines, which gives the exact cycle of each register write."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from retrokit.harness.observers import StructArray
from retrokit.jit.structs import get_struct_dtype
from retrokit.machine.core import Core, TraceMode
from retrokit.machine.state import CYCLES_PER_LINE, TraceEntry
from retrokit.machine.state_view import HARDWARE_ADDRESSES
from retrokit.trace.opcode_tables import IS_WRITE

_WSYNC_MASK, _WSYNC = 0xFF0F, 0xD40A


class RegisterWrites(NamedTuple):
    """The trace entries that write to hardware registers, and the absolute cycle on which each write happens."""

    entries: StructArray
    cycles: NDArray[np.int64]


class FrameTrace:
    """Records the whole scanlines in the `cycle_count` cycles from `start_cycle`, about one frame.

    `is_dma` has one item for each of those cycles.
    """

    def __init__(self, start_cycle: int, cycle_count: int) -> None:
        self.start_cycle, self.end_cycle = start_cycle, start_cycle + cycle_count
        self.is_dma = np.zeros(cycle_count, bool)
        self._chunks = [np.zeros(0, get_struct_dtype(TraceEntry)).tobytes()]

    def add_entries(self, entries: StructArray) -> None:
        """Append a copy of the trace `entries`. Entries before `start_cycle` are allowed, as context."""
        self._chunks.append(entries.tobytes())

    def record_lines(self, core: Core, run_to: Callable[[int], object], end_cycle: int) -> None:
        """Advance `core` to `end_cycle` by calls of `run_to`, one scanline at a time, and record its DMA cycles."""
        while (cycle := core.cycles) < end_cycle:
            line_start = max(cycle - cycle % CYCLES_PER_LINE, self.start_cycle - CYCLES_PER_LINE)
            if (offset := line_start - self.start_cycle) >= 0:
                self.is_dma[offset : offset + CYCLES_PER_LINE] = core.get_dma_cycles()
            run_to(min(line_start + CYCLES_PER_LINE, end_cycle))

    def record_clone(self, clone: Core) -> None:
        """Run `clone`, a result of `Screen.clone_core`, to `end_cycle`, and record its trace."""

        def run_to(cycle: int) -> None:
            clone.run_until(cycle)
            self.add_entries(clone.drain_trace())

        clone.set_trace_mode(TraceMode.FULL)
        self.record_lines(clone, run_to, self.end_cycle)
        clone.set_trace_mode(TraceMode.OFF)

    def get_entries(self) -> StructArray:
        """Return all recorded trace entries."""
        return np.frombuffer(b"".join(self._chunks), get_struct_dtype(TraceEntry))

    def list_register_writes(self) -> RegisterWrites:
        """Return the writes to hardware registers from `start_cycle` on."""
        entries = self.get_entries()
        entries = entries[np.searchsorted(entries["cycle"], self.start_cycle) :]
        addresses = entries["address"]
        is_register = (addresses >= HARDWARE_ADDRESSES.start) & (addresses < HARDWARE_ADDRESSES.stop)
        indices = np.flatnonzero(is_register & (IS_WRITE[entries["opcode"]] != 0) & (entries["event"] == 0))
        writes, next_cycles = entries[indices], np.append(entries["cycle"][1:], self.end_cycle)[indices]
        # A write is the last CPU cycle before the next instruction, unless it starts a WSYNC stall.
        cpu_cycles = self.start_cycle + np.flatnonzero(~self.is_dma)
        slots = np.where(
            writes["address"] & _WSYNC_MASK == _WSYNC,
            np.searchsorted(cpu_cycles, writes["cycle"]) + writes["cycles"],
            np.searchsorted(cpu_cycles, next_cycles),
        )
        return RegisterWrites(writes, cpu_cycles.take(slots - 1, mode="clip"))
