"""ANTIC's work at the start of each line: display list processing, PMG fetches and DMA scheduling.

Not modelled: a write in the first six cycles of a line to DMACTL, PMBASE, DLIST or the bytes being fetched takes effect
only from the next line.
"""

import numpy as np

from retrokit.jit.decorators import inline
from retrokit.jit.intrinsics import to_int64
from retrokit.machine.antic import dma, nmi, playfield
from retrokit.machine.antic.modes import HORIZONTAL_SCROLL_BIT, JUMP_MODE, LMS_BIT, SCANLINE_COUNTS, VERTICAL_SCROLL_BIT
from retrokit.machine.antic.nmi import DLI, VBI
from retrokit.machine.antic.pmg_dma import fetch_pmg_data, has_pmg_dma, schedule_phantom_fetches
from retrokit.machine.mmu import read_antic_byte
from retrokit.machine.state import (
    CYCLES_PER_LINE,
    DMACTL_DISPLAY_LIST,
    DMACTL_PMG_MASK,
    DMACTL_WIDTH_MASK,
    FIRST_VISIBLE_LINE,
    GRACTL,
    MODES,
    NO_DEADLINE,
    VBLANK_LINE,
    Machine,
    Optimization,
)
from retrokit.machine.timing import get_dma_schedule, is_visible_line

_MODE_HEIGHTS = np.array(SCANLINE_COUNTS, np.uint8)


@inline
def _fetch_list_byte(machine: Machine) -> int:
    address = machine.antic.dlist
    machine.antic.dlist = address & 0xFC00 | address + 1 & 0x3FF
    return read_antic_byte(machine, address)


@inline
def _get_final_row(machine: Machine) -> int:
    return machine.antic.vscrol if machine.antic.is_leaving_scroll else machine.antic.last_row


@inline
def is_last_row(machine: Machine) -> bool:
    """Return whether the current scanline is the last of its mode line."""
    return machine.antic.row == _get_final_row(machine)


@inline
def _start_instruction(machine: Machine) -> None:
    antic = machine.antic
    mode = antic.instruction & 15
    is_scrolling = mode > JUMP_MODE and antic.instruction & VERTICAL_SCROLL_BIT != 0
    antic.is_entering_scroll = is_scrolling and not antic.is_scrolling
    antic.is_leaving_scroll = antic.is_scrolling != 0 and not is_scrolling
    antic.is_scrolling = is_scrolling
    antic.row = antic.vscrol if antic.is_entering_scroll else 0
    antic.last_row = to_int64(_MODE_HEIGHTS[mode]) - 1 if mode else antic.instruction >> 4 & 7


@inline
def _step_display_list(machine: Machine) -> int:
    """Advance to the next row or instruction. Return the resulting fetches as DMA key bits."""
    antic = machine.antic
    is_fetching = antic.dmactl & DMACTL_DISPLAY_LIST != 0 and not antic.is_waiting_for_vblank
    fetch_bits = 0
    antic.is_first_row = antic.has_mode_line_ended
    if antic.has_mode_line_ended:
        if is_fetching:
            antic.instruction = _fetch_list_byte(machine)
            fetch_bits = dma.INSTRUCTION
        _start_instruction(machine)
    else:
        antic.row = antic.row + 1 & 15
    antic.mode = mode = antic.instruction & 15
    if is_fetching and (mode == JUMP_MODE or (mode and antic.is_first_row and antic.instruction & LMS_BIT)):
        address = _fetch_list_byte(machine)
        address |= _fetch_list_byte(machine) << 8
        fetch_bits |= dma.ADDRESS
        if mode == JUMP_MODE:
            antic.dlist, antic.is_waiting_for_vblank = address, antic.instruction & LMS_BIT
        else:
            antic.scan_address = address
    antic.has_mode_line_ended = is_last_row(machine)
    return fetch_bits


@inline
def get_fetch_setting(machine: Machine, dma_key: int) -> int:
    """Return the five-bit width and scroll setting; HSCROL applies only if `dma_key` has SCROLLED."""
    return machine.antic.dmactl & DMACTL_WIDTH_MASK | (machine.antic.hscrol >> 1 << 2 if dma_key & dma.SCROLLED else 0)


@inline
def is_gtia_active(machine: Machine) -> bool:
    """Return whether GTIA processes this line. High resolution on the last visible line keeps it active in vblank."""
    if is_visible_line(machine.beam.line):
        return True
    return playfield.is_hires_mode(machine.antic.instruction & 15) and machine.antic.dmactl & DMACTL_WIDTH_MASK != 0


@inline
def _count_batch_lines(machine: Machine, dma_key: int) -> int:
    """Count the lines from this one that share `dma_key`, fetch no instruction or screen data, and raise no NMI."""
    antic, line = machine.antic, machine.beam.line
    if (
        dma_key & (dma.FIRST_ROW | dma.INSTRUCTION | dma.ADDRESS)
        or dma_key >> dma.RING_SHIFT
        or get_dma_schedule(machine).ring
    ):
        return 0
    if antic.line_status | antic.phantom_cycle or machine.beam.bus_sample_cycle != NO_DEADLINE:
        return 0
    if not machine.control.optimizations & Optimization.SCANLINE_BATCHING.value:
        return 0
    if not is_visible_line(line):
        return (FIRST_VISIBLE_LINE if line < FIRST_VISIBLE_LINE else machine.control.lines_per_frame) - line
    if antic.mode == JUMP_MODE:
        return 0 if antic.is_leaving_scroll or not antic.is_first_row else VBLANK_LINE - line
    row_count = (_get_final_row(machine) - antic.row & 15) + 1
    is_last_row_different = antic.instruction & DLI != 0 or (
        machine.gtia.written_values[GRACTL] & 2 != 0 and not dma_key & dma.PLAYERS
    )
    return min(row_count - is_last_row_different, VBLANK_LINE - line)


@inline
def begin_batched_line(machine: Machine, repeat_count: int) -> None:
    """Do the part of `begin_line` that a scanline batch needs, after advancing by `repeat_count` lines."""
    antic = machine.antic
    if is_visible_line(machine.beam.line) and antic.mode != JUMP_MODE:
        antic.row, antic.is_first_row = antic.row + repeat_count & 15, False
        antic.has_mode_line_ended = is_last_row(machine)
    if has_pmg_dma(machine):
        fetch_pmg_data(machine)
    machine.playfield.emitted_cell_count = machine.playfield.emitted_color_clock = 0


@inline
def begin_line(machine: Machine) -> None:
    """Process the display list, schedule DMA and raise any NMI for the line that has just started."""
    antic, line = machine.antic, machine.beam.line
    if antic.line_status:
        antic.nmist = nmi.get_nmi_status(machine, CYCLES_PER_LINE)
        antic.line_status = antic.is_status_pending = antic.is_nmi_raised = 0
    dma_key = dma.NO_DMA if machine.control.is_isolated else 0
    is_visible = is_visible_line(line)
    if is_visible:
        if line == FIRST_VISIBLE_LINE:
            antic.is_waiting_for_vblank, antic.has_mode_line_ended, antic.frame_dlist = False, True, antic.dlist
            antic.instruction &= ~LMS_BIT
        dma_key |= _step_display_list(machine)
        if antic.dmactl & DMACTL_PMG_MASK:
            dma_key |= fetch_pmg_data(machine)
        if antic.mode >= 2:
            dma_key |= (
                antic.mode | antic.is_first_row * dma.FIRST_ROW | get_dma_schedule(machine).ring << dma.RING_SHIFT
            )
            dma_key |= dma.SCROLLED if antic.instruction & HORIZONTAL_SCROLL_BIT else 0
            dma_key |= get_fetch_setting(machine, dma_key) << dma.SETTING_SHIFT
    else:
        antic.mode = 0
    dma.schedule_line(machine, dma_key)
    playfield.begin_line(machine)
    machine.beam.bus_sample_cycle = get_dma_schedule(machine).bus_sample_cycle
    machine.gtia.is_active = is_gtia_active(machine)
    machine.gtia.is_hires = playfield.is_hires_mode(antic.mode) and not machine.gtia.register_groups[MODES] >> 22
    if is_visible and machine.gtia.written_values[GRACTL] & 3 and not dma_key & dma.PLAYERS:
        schedule_phantom_fetches(machine, dma_key)
    if line == VBLANK_LINE or (is_visible and antic.instruction & DLI and antic.has_mode_line_ended):
        nmi.set_line_interrupt(machine, DLI if is_visible else VBI)
    machine.derived.batch_line_count, machine.derived.playfield_version = _count_batch_lines(machine, dma_key), 0
