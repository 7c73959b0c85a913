"""Decoding one frame of the display list, using the current values of ANTIC's registers."""

from collections.abc import Iterator
from typing import NamedTuple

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
from retrokit.machine.core import Core
from retrokit.machine.state import FIRST_VISIBLE_LINE, VBLANK_LINE

_DISPLAY_LIST_DMA_BIT = 0x20


class DisplayListInstruction(NamedTuple):
    """One decoded instruction, with the scanlines that it covers and the screen data that it displays."""

    address: int
    opcode: int
    operand: int | None  # the target of a jump, or the LMS address of a mode line
    scanline: int
    scanline_count: int
    data_address: int
    data_size: int

    @property
    def mode(self) -> int:
        return self.opcode & 15


def decode_display_list(core: Core) -> Iterator[DisplayListInstruction]:
    """Yield the instructions of `core`'s current frame, or between frames, of the next. Yields none if DMA is off."""
    antic = core.chip_registers()["antic"]
    if not antic["dmactl"] & _DISPLAY_LIST_DMA_BIT:
        return
    playfield_width, list_address = antic["dmactl"] & 3, antic["dlist"]
    # one frame cannot use more than a block
    list_bytes = read_wrapping(core, list_address, DISPLAY_LIST_BLOCK_SIZE, DISPLAY_LIST_BLOCK_SIZE)
    sizes, scrolled_sizes = DATA_SIZES[playfield_width], DATA_SIZES[playfield_width and min(3, playfield_width + 1)]
    offset = data_address = 0
    scanline, was_scrolling = FIRST_VISIBLE_LINE, False
    while scanline < VBLANK_LINE:
        address, opcode, operand = (
            list_address & -DISPLAY_LIST_BLOCK_SIZE | (list_address + offset) % DISPLAY_LIST_BLOCK_SIZE,
            list_bytes[offset],
            None,
        )
        mode = opcode & 15
        offset += 1
        if mode == JUMP_MODE or (mode and opcode & LMS_BIT):
            operand = list_bytes[offset] | list_bytes[offset + 1] << 8
            offset += 2
            if mode == JUMP_MODE:
                list_address, offset, list_bytes = (
                    operand,
                    0,
                    read_wrapping(core, operand, DISPLAY_LIST_BLOCK_SIZE, DISPLAY_LIST_BLOCK_SIZE),
                )
            else:
                data_address = operand
        is_scrolling = mode > JUMP_MODE and bool(opcode & VERTICAL_SCROLL_BIT)
        scanline_count = SCANLINE_COUNTS[mode] if mode else (opcode >> 4 & 7) + 1
        if mode == JUMP_MODE and opcode & LMS_BIT:  # JVB waits for the next frame
            scanline_count = VBLANK_LINE - scanline
        elif is_scrolling != was_scrolling:
            scanline_count = (scanline_count - 1 - antic["vscrol"] if is_scrolling else antic["vscrol"]) % 16 + 1
        size = scrolled_sizes[mode] if opcode & HORIZONTAL_SCROLL_BIT else sizes[mode]
        # `tuple.__new__` takes half the time of the NamedTuple constructor, and a list can have 240 instructions.
        yield tuple.__new__(
            DisplayListInstruction, (address, opcode, operand, scanline, scanline_count, data_address, size)
        )
        scanline, was_scrolling = scanline + scanline_count, is_scrolling
        data_address = data_address & -SCREEN_BLOCK_SIZE | (data_address + size) % SCREEN_BLOCK_SIZE


def read_wrapping(core: Core, address: int, size: int, block_size: int) -> bytes:
    """Read `size` bytes of ANTIC's memory at `address`, wrapping within the aligned block of `block_size` bytes."""
    bytes_to_block_end = block_size - address % block_size
    data = core.read_antic_memory(address, min(size, bytes_to_block_end))
    return (
        data
        if size <= bytes_to_block_end
        else data + core.read_antic_memory(address - address % block_size, size - bytes_to_block_end)
    )
