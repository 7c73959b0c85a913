"""Finds the origin of a pixel: its display list instruction, screen byte, character, players and missiles."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from retrokit.debugger.errors import DebuggerError
from retrokit.debugger.inspector import MemoryRange
from retrokit.debugger.memory_history import LastCpuWrite, LastHostWrite
from retrokit.debugger.session import Session
from retrokit.harness.video.display_list import DisplayListInstruction, decode_display_list
from retrokit.harness.video.preview import run_preview
from retrokit.harness.video.sprites import Sprite, read_sprites
from retrokit.machine.antic.modes import HORIZONTAL_SCROLL_BIT, SCREEN_BLOCK_SIZE
from retrokit.machine.core import Core
from retrokit.machine.state import (
    CYCLES_PER_LINE,
    DMACTL_WIDTH_MASK,
    FIRST_VISIBLE_COLOR_CLOCK,
    FIRST_VISIBLE_LINE,
    FRAMEBUFFER_STRIDE,
    VISIBLE_LINE_COUNT,
)

_CENTER_COLOR_CLOCK = 128
_PLAYFIELD_HALF_WIDTHS = (0, 64, 80, 96)  # in color clocks, by DMACTL's width
_CHARACTER_MODES = range(2, 8)
_MAX_GAP_PIXELS = 8


class PixelSource(NamedTuple):
    """A byte that a pixel was drawn from, and the last write to it."""

    owner: str  # "screen", "colour", or the name of a player or missile
    memory_range: MemoryRange
    value: int
    last_write: LastCpuWrite | LastHostWrite | None


class PixelInfo(NamedTuple):
    """The origin of one pixel. `character` and `glyph_address` are set in a character mode."""

    scanline: int
    color_clock: int
    color: int
    instruction: DisplayListInstruction | None
    character: int | None
    glyph_address: int | None
    sprites: list[Sprite]
    sources: list[PixelSource]


def inspect_pixel(session: Session, x: int, y: int, is_preview: bool = False) -> PixelInfo:
    """Return the origin of the pixel at column `x` and row `y` of the screen or, if `is_preview`, of the preview.

    A pixel of the screen is inspected at the cycle on which the beam last drew it. The machine does not move.
    """
    if not (0 <= x < FRAMEBUFFER_STRIDE and 0 <= y < VISIBLE_LINE_COUNT):
        raise DebuggerError(
            f"X must be between 0 and {FRAMEBUFFER_STRIDE - 1} and Y between 0 and {VISIBLE_LINE_COUNT - 1},"
            f" got {x} and {y}"
        )
    atari, scanline, color_clock = session.atari, y + FIRST_VISIBLE_LINE, x // 2 + FIRST_VISIBLE_COLOR_CLOCK
    frame_offset = scanline * CYCLES_PER_LINE + color_clock // 2
    if is_preview:
        color, clone = int(atari.screen.render_preview()[y, x]), atari.screen.clone_core()
        run_preview(clone, frame_offset)
        return _describe_pixel(session, clone, scanline, color_clock, color)
    color = int(atari.core.picture(partial=True)[y, x])
    with session.time_travel.preserve_position():
        draw_cycle = atari.cycles - (atari.cycles - frame_offset) % atari.core.frame_cycles
        session.time_travel.seek(max(draw_cycle, atari.history.start))
        pixel = _describe_pixel(session, atari.core, scanline, color_clock, color)
        return pixel._replace(sources=pixel.sources + _list_color_sources(session, color))


def _list_color_sources(session: Session, color: int) -> list[PixelSource]:
    """Return the colour registers that now hold `color`. GTIA ignores bit 0 of their values."""
    sources = []
    for name, value in session.atari.core.chip_registers()["gtia"].items():
        if name.startswith("col") and value & 0xFE == color:
            register = session.inspector.parse_memory_range(name.upper())
            sources.append(PixelSource("colour", register, value, session.memory_history.find_last_write(register)))
    return sources


def _describe_pixel(session: Session, core: Core, scanline: int, color_clock: int, color: int) -> PixelInfo:
    """Return the origin of a pixel from `core`, whose beam is at that pixel."""
    antic = core.chip_registers()["antic"]
    instruction = next(
        (line for line in decode_display_list(core) if 0 <= scanline - line.scanline < line.scanline_count), None
    )
    sprites = [sprite for sprite in read_sprites(core) if sprite.covers_pixel(color_clock, scanline)]
    addresses = {
        sprite.name: sprite.address + sprite.get_row_index(scanline) for sprite in sprites if sprite.address is not None
    }
    character = glyph_address = None
    if instruction and (screen_address := _find_screen_address(instruction, antic, color_clock)) is not None:
        addresses["screen"] = screen_address
        if instruction.mode in _CHARACTER_MODES:
            character = core.read_antic_memory(screen_address, 1)[0]
            font_size = 0x400 if instruction.mode < 6 else 0x200
            glyph_address = (antic["chbase"] << 8 & -font_size) + 8 * character % font_size
    sources = []
    for owner, address in addresses.items():
        memory_range = session.inspector.parse_memory_range(f"${address:04X}")
        value = core.read_antic_memory(address, 1)[0]
        sources.append(PixelSource(owner, memory_range, value, session.memory_history.find_last_write(memory_range)))
    return PixelInfo(scanline, color_clock, color, instruction, character, glyph_address, sprites, sources)


def _find_screen_address(instruction: DisplayListInstruction, antic: dict[str, int], color_clock: int) -> int | None:
    """Return the address of the byte that `instruction` displays at `color_clock`, or None in the border."""
    width, distance = antic["dmactl"] & DMACTL_WIDTH_MASK, color_clock - _CENTER_COLOR_CLOCK
    half_width = _PLAYFIELD_HALF_WIDTHS[width]
    if not (instruction.data_size and -half_width <= distance < half_width):
        return None
    if instruction.opcode & HORIZONTAL_SCROLL_BIT:  # ANTIC fetches the next wider playfield
        half_width, distance = _PLAYFIELD_HALF_WIDTHS[min(width + 1, 3)], distance - antic["hscrol"]
    index, address = (distance + half_width) * instruction.data_size // (2 * half_width), instruction.data_address
    return None if index < 0 else address & -SCREEN_BLOCK_SIZE | (address + index) % SCREEN_BLOCK_SIZE


def list_changed_areas(is_changed: NDArray[np.bool_]) -> list[tuple[int, int, int, int]]:
    """Return the x, y, width and height of rectangles that cover the true pixels of `is_changed`.

    Pixels that are less than a character apart share a rectangle.
    """
    areas = []
    for top, bottom in _list_runs(is_changed.max(axis=1)):
        for left, right in _list_runs(is_changed[top:bottom].max(axis=0)):
            rows = top + np.flatnonzero(is_changed[top:bottom, left:right].any(axis=1))
            areas.append((left, int(rows[0]), right - left, int(rows[-1] + 1 - rows[0])))
    return areas


def _list_runs(flags: NDArray[np.bool_]) -> list[tuple[int, int]]:
    indices = np.flatnonzero(flags)
    runs = np.split(indices, np.flatnonzero(np.diff(indices) > _MAX_GAP_PIXELS) + 1)
    return [(int(run[0]), int(run[-1]) + 1) for run in runs if len(run)]
