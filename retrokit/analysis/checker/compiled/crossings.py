"""Finds where ANTIC's display list counter wraps at a multiple of 1 KB, or its screen memory counter at one of 4 KB.

This runs every few frames. `decode_display_list`, which is Python, would take longer than emulating them.
"""

import numpy as np

from retrokit.analysis.checker.state import CrossingList
from retrokit.jit.decorators import inline, to_int64
from retrokit.machine.antic.modes import (
    DATA_SIZES,
    DISPLAY_LIST_BLOCK_SIZE,
    HORIZONTAL_SCROLL_BIT,
    JUMP_MODE,
    LMS_BIT,
    SCANLINE_COUNTS,
    SCREEN_BLOCK_SIZE,
    VERTICAL_SCROLL_BIT,
)
from retrokit.machine.mmu import read_antic_byte
from retrokit.machine.state import DMACTL_DISPLAY_LIST, DMACTL_WIDTH_MASK, FIRST_VISIBLE_LINE, VBLANK_LINE, Machine

_SCANLINE_COUNTS, _DATA_SIZES = np.array(SCANLINE_COUNTS, np.uint8), np.array(DATA_SIZES, np.uint8)
_NO_ORIGIN = -1


@inline
def _get_next_boundary(address: int, block_size: int) -> int:
    return (address | block_size - 1) + 1


@inline
def _count_scanlines(machine: Machine, opcode: int, is_scrolling: bool, was_scrolling: bool) -> int:
    mode = opcode & 15
    if mode == JUMP_MODE and opcode & LMS_BIT:  # JVB waits for the next frame
        return VBLANK_LINE
    scanline_count = to_int64(_SCANLINE_COUNTS[mode]) if mode else (opcode >> 4 & 7) + 1
    if is_scrolling == was_scrolling:
        return scanline_count
    return ((scanline_count - 1 - machine.antic.vscrol if is_scrolling else machine.antic.vscrol) & 15) + 1


@inline
def _get_data_sizes(machine: Machine, opcode: int) -> tuple[int, int]:
    """Return the fetched and the visible size. A scrolling line never displays its right margin, of 4 bytes in 48."""
    width = machine.antic.dmactl & DMACTL_WIDTH_MASK
    is_widened = width != 0 and opcode & HORIZONTAL_SCROLL_BIT != 0
    size = to_int64(_DATA_SIZES[min(width + is_widened, 3), opcode & 15])
    return size, size - size // 12 if is_widened else size


@inline
def _store_crossing(
    crossings: CrossingList,
    index: int,
    block_size: int,
    boundary: int,
    address: int,
    scanline: int,
    origin: int,
    start: int,
) -> None:
    crossing = crossings.items[index & 0xFF]
    crossing.block_size, crossing.boundary, crossing.address, crossing.scanline = (
        block_size,
        boundary,
        address,
        scanline,
    )
    crossing.origin_address, crossing.start_address = origin, start


@inline
def scan_display_list(crossings: CrossingList, machine: Machine) -> int:
    """Fill `crossings` from the list of `machine`, up to the first crossing of the list itself. Return their number."""
    list_address = address = machine.antic.frame_dlist
    scanline = FIRST_VISIBLE_LINE if machine.antic.dmactl & DMACTL_DISPLAY_LIST else VBLANK_LINE
    crossing_count, origin, data_start, data_address, was_scrolling = 0, _NO_ORIGIN, 0, 0, False
    while scanline < VBLANK_LINE:
        opcode = read_antic_byte(machine, address)
        mode, boundary = opcode & 15, _get_next_boundary(address, DISPLAY_LIST_BLOCK_SIZE)
        has_operand = mode == JUMP_MODE or (mode != 0 and opcode & LMS_BIT != 0)
        is_scrolling = mode > JUMP_MODE and opcode & VERTICAL_SCROLL_BIT != 0
        next_scanline = scanline + _count_scanlines(machine, opcode, is_scrolling, was_scrolling)
        next_address = address + (3 if has_operand else 1)
        if next_address > boundary or (next_address == boundary and mode != JUMP_MODE and next_scanline < VBLANK_LINE):
            _store_crossing(
                crossings,
                crossing_count,
                DISPLAY_LIST_BLOCK_SIZE,
                boundary,
                address,
                scanline,
                list_address,
                list_address,
            )
            return crossing_count + 1
        if has_operand:
            operand = read_antic_byte(machine, address + 1) | read_antic_byte(machine, address + 2) << 8
            if mode == JUMP_MODE:
                next_address = operand
            else:
                origin, data_start, data_address = address, operand, operand
        size, visible_size = _get_data_sizes(machine, opcode)
        boundary = _get_next_boundary(data_start, SCREEN_BLOCK_SIZE)
        if size and origin != _NO_ORIGIN and data_address + visible_size > boundary:
            _store_crossing(
                crossings, crossing_count, SCREEN_BLOCK_SIZE, boundary, address, scanline, origin, data_start
            )
            crossing_count, origin = crossing_count + 1, _NO_ORIGIN
        address, scanline, data_address, was_scrolling = next_address, next_scanline, data_address + size, is_scrolling
    return crossing_count
