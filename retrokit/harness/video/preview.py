"""The preview: the frame that memory and the chip registers would give now, drawn by a clone with a halted CPU.

Without a CPU, the clone would lose the program's raster effects: the register writes of its DLIs and kernels. So the
clone first runs one frame ahead to record those writes, and then repeats them while it draws from the current memory.
"""

from operator import itemgetter

import numpy as np
from numpy.typing import NDArray

from retrokit.harness.video.frame_trace import FrameTrace
from retrokit.machine.core import Core
from retrokit.machine.state import CYCLES_PER_LINE, FIRST_VISIBLE_LINE, GRACTL, VBLANK_LINE, VISIBLE_LINE_COUNT

_GTIA, _ANTIC = 0xD000, 0xD400
_DLISTL, _WSYNC = 0xD402, 0xD40A
_DISPLAY_REGISTERS = (*range(_GTIA, _GTIA + GRACTL + 1), *range(_ANTIC, _WSYNC))
_INTERRUPT_DISABLE = 4


def run_preview(clone: Core, frame_offset: int | None = None) -> None:
    """Make `clone` draw its preview, which is then `clone.picture()`.

    With `frame_offset`, stop that many cycles after the start of scanline 0 instead.
    """
    # The first frame whose visible lines have not started yet.
    end_cycle = clone.frame_end(2 if FIRST_VISIBLE_LINE <= clone.scanline < VBLANK_LINE else 1)
    stop_cycle = end_cycle if frame_offset is None else end_cycle - VBLANK_LINE * CYCLES_PER_LINE + frame_offset
    snapshot, list_address = clone.take_snapshot(), clone.chip_registers()["antic"]["dlist"]
    raster_writes = _record_raster_writes(clone, end_cycle)
    clone.restore_snapshot(snapshot)
    clone.cpu.jammed = True
    # A display list without a final jump relies on the VBI to restart it.
    restart_cycle = end_cycle - clone.frame_cycles
    restart_writes = [(restart_cycle, _DLISTL, list_address & 0xFF), (restart_cycle, _DLISTL + 1, list_address >> 8)]
    for cycle, address, value in sorted(restart_writes + raster_writes, key=itemgetter(0)):
        if cycle < stop_cycle:
            clone.run_until(cycle)
            clone.poke(address, value)
    clone.run_until(stop_cycle)


def _record_raster_writes(clone: Core, end_cycle: int) -> list[tuple[int, int, int]]:
    """Run `clone` past `end_cycle`, and return the cycle, address and value of each write to a raster register.

    A raster register is written during the visible lines before `end_cycle`, either with interrupts masked, as in a
    DLI, or as one of several writes to it in that frame and the following vertical blank.
    """
    start_cycle, visible_cycles = clone.cycles - clone.beam_cycle, VISIBLE_LINE_COUNT * CYCLES_PER_LINE
    trace = FrameTrace(start_cycle, end_cycle + clone.frame_cycles - visible_cycles - start_cycle)
    trace.record_clone(clone)
    entries, cycles = trace.list_register_writes()
    addresses = _remove_mirroring(entries["address"])
    is_visible = (cycles >= end_cycle - visible_cycles) & (cycles < end_cycle)
    is_repeated = np.bincount(addresses, cycles >= end_cycle - clone.frame_cycles)[addresses] > 1
    raster_addresses = addresses[is_visible & (is_repeated | (entries["p"] & _INTERRUPT_DISABLE != 0))]
    is_raster = np.isin(addresses, np.intersect1d(raster_addresses, _DISPLAY_REGISTERS))
    return list(zip(*(column[is_raster].tolist() for column in (cycles, addresses, entries["value"])), strict=True))


def _remove_mirroring(addresses: NDArray[np.uint16]) -> NDArray[np.uint16]:
    return np.where(addresses & 0xFF00 == _GTIA, addresses & 0xFF1F, addresses & 0xFF0F)
