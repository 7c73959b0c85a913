"""An image of one frame: the kind of code that ran at each beam position, and the writes to hardware registers."""

import io
import os
from pathlib import Path
from typing import TYPE_CHECKING, Self

import numpy as np
from numpy.typing import NDArray

from retrokit.analysis.profiler.profiler import COMPILED_MODULE
from retrokit.analysis.profiler.state import WAITING, ClassifierState
from retrokit.errors import InputError
from retrokit.file_io import write_atomically
from retrokit.harness.atari import Atari
from retrokit.harness.observers import StructArray
from retrokit.isa import OPCODES, Access
from retrokit.jit import loader
from retrokit.jit.structs import allocate_struct
from retrokit.machine.state import (
    CYCLES_PER_LINE,
    FIRST_VISIBLE_COLOR_CLOCK,
    FIRST_VISIBLE_LINE,
    TRACE_CAPACITY,
    VBLANK_LINE,
    VISIBLE_COLOR_CLOCK_COUNT,
)

if TYPE_CHECKING:
    from PIL.Image import Image

CATEGORY_COLORS = {
    "main program": (70, 130, 235),
    "IRQ": (190, 90, 230),
    "DLI": (245, 140, 30),
    "VBI": (50, 185, 100),
    "waiting": (40, 42, 52),
}
WRITE_COLORS = {
    "colour": (255, 245, 90),
    "other GTIA": (255, 110, 180),
    "WSYNC": (255, 255, 255),
    "other ANTIC": (90, 245, 255),
    "sound and I/O": (255, 60, 50),
}
# The categories come first, so a category is its own palette index. The last entry is for cycles before the trace.
PALETTE = np.array([*CATEGORY_COLORS.values(), *WRITE_COLORS.values(), (0, 0, 0)], np.uint8)
_COLOR_WRITE, _GTIA_WRITE, _WSYNC_WRITE, _ANTIC_WRITE, _IO_WRITE, UNTRACED = range(WAITING + 1, len(PALETTE))
_IS_WRITE = np.array([opcode.access in (Access.WRITE, Access.MODIFY) for opcode in OPCODES])
_GTIA_PAGE, _ANTIC_PAGE = 0xD0, 0xD4

_PIXELS_PER_CYCLE = 4
_SCREEN_LEFT = 2 * FIRST_VISIBLE_COLOR_CLOCK
_OVERLAY_OPACITY, _IMAGE_OPACITY = 120, 190
_SCALE, _MARGIN, _LEGEND_WIDTH = 2, 36, 150
_BACKGROUND_COLOR, _TEXT_COLOR = (18, 18, 22), (215, 215, 220)


class Timeline:
    """The last frame of `entries`, a trace that must end at the current cycle of `atari`.

    Earlier entries determine which code is running at the start of the frame.
    """

    def __init__(self, atari: Atari, entries: StructArray) -> None:
        core = atari.core
        self._screen_rgb = atari.screen.palette[core.picture(partial=True)]
        self._title = f"{atari.medium.name}: up to frame {core.frame}, scanline {core.scanline}"
        entries = np.ascontiguousarray(entries[-TRACE_CAPACITY:])
        self.palette_indices = _compute_palette_indices(entries, core.cycles, core.frame_cycles)

    @classmethod
    def from_last_frame(cls, atari: Atari) -> Self:
        """Return the timeline of the last frame of `atari`. This replays two frames, and restores the position."""
        return cls(atari, atari.history.recent_trace(2 * atari.core.frame_cycles))

    def render_overlay(self) -> NDArray[np.uint8]:
        """Return an RGBA array of 240 rows and 384 columns to blend over the screen."""
        layer = self._render_layer(_OVERLAY_OPACITY)
        visible_layer = layer[FIRST_VISIBLE_LINE:VBLANK_LINE, _SCREEN_LEFT:][:, : 2 * VISIBLE_COLOR_CLOCK_COUNT]
        return np.ascontiguousarray(visible_layer)

    def render_image(self) -> Image:
        """Return the whole frame, including blanking, drawn over the screen with axes and a legend."""
        from PIL import Image, ImageDraw

        layer = Image.fromarray(self._render_layer(_IMAGE_OPACITY))
        frame = Image.new("RGBA", layer.size, CATEGORY_COLORS["waiting"])
        frame.paste(Image.fromarray(self._screen_rgb // 2), (_SCREEN_LEFT, FIRST_VISIBLE_LINE))
        frame.alpha_composite(layer)
        width, height = _SCALE * frame.width, _SCALE * frame.height
        image = Image.new("RGB", (_MARGIN + width + _LEGEND_WIDTH, height + 2 * _MARGIN), _BACKGROUND_COLOR)
        image.paste(frame.resize((width, height), Image.Resampling.NEAREST), (_MARGIN, _MARGIN))
        draw = ImageDraw.Draw(image)
        draw.text((_MARGIN, _MARGIN // 2), self._title, _TEXT_COLOR, anchor="lm", font_size=14)
        for scanline in (*range(0, frame.height, 32), VBLANK_LINE):
            draw.text((_MARGIN - 5, _MARGIN + _SCALE * scanline), str(scanline), _TEXT_COLOR, anchor="rm", font_size=12)
        for cycle in range(0, CYCLES_PER_LINE, 10):
            left = _MARGIN + _SCALE * _PIXELS_PER_CYCLE * cycle
            draw.text((left, _MARGIN + height + 5), str(cycle), _TEXT_COLOR, anchor="mt", font_size=12)
        left, top = _MARGIN + width + 16, _MARGIN
        for title, colors in (("Running", CATEGORY_COLORS), ("Writes", WRITE_COLORS)):
            draw.text((left, top), title, _TEXT_COLOR, font_size=14)
            for name, color in colors.items():
                top += 22
                draw.rectangle((left, top, left + 14, top + 14), color, _TEXT_COLOR)
                draw.text((left + 22, top + 7), name, _TEXT_COLOR, anchor="lm", font_size=13)
            top += 44
        return image

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the image to `path`. Raises InputError if that is not a writable .png file."""
        validate_timeline_path(Path(path))
        buffer = io.BytesIO()
        self.render_image().save(buffer, "PNG")
        write_atomically(Path(path), buffer.getvalue())

    def _render_layer(self, code_opacity: int) -> NDArray[np.uint8]:
        opacities = np.full(len(PALETTE), 255, np.uint8)
        opacities[:WAITING], opacities[[WAITING, UNTRACED]] = code_opacity, 0
        return np.column_stack([PALETTE, opacities])[self.palette_indices].repeat(_PIXELS_PER_CYCLE, axis=1)


def validate_timeline_path(path: Path) -> None:
    """Raise InputError unless `path` ends in .png."""
    if path.suffix.lower() != ".png":
        raise InputError(f"{path}: the file name of a timeline must end in .png")


def classify_cycles(entries: StructArray, end_cycle: int, cycle_count: int) -> NDArray[np.uint8]:
    """Return the PALETTE index of the code in `entries` on each of the `cycle_count` cycles before `end_cycle`."""
    state, state_address = allocate_struct(ClassifierState)
    loader.load_function(COMPILED_MODULE, "classify_trace", 3)(state_address, entries.ctypes.data, len(entries))
    categories = np.concatenate([[UNTRACED], state.categories[: len(entries)]]).astype(np.uint8)
    return categories[np.searchsorted(entries["cycle"], np.arange(end_cycle - cycle_count, end_cycle), side="right")]


def classify_writes(addresses: NDArray[np.uint16]) -> NDArray[np.uint8]:
    """Return the PALETTE index of a write to each of the hardware `addresses`."""
    pages, registers = addresses >> 8, addresses & 0x1F
    is_gtia, is_antic = pages == _GTIA_PAGE, pages == _ANTIC_PAGE
    is_wsync = is_antic & (registers & 0x0F == 0x0A)
    is_color = is_gtia & (registers >= 0x12) & (registers <= 0x1A)  # COLPM0 to COLBK
    return np.select(
        [is_wsync, is_antic, is_color, is_gtia], [_WSYNC_WRITE, _ANTIC_WRITE, _COLOR_WRITE, _GTIA_WRITE], _IO_WRITE
    ).astype(np.uint8)


def _compute_palette_indices(entries: StructArray, end_cycle: int, frame_cycles: int) -> NDArray[np.uint8]:
    """Return a palette index for each scanline and cycle of the frame before `end_cycle`."""
    indices = np.roll(classify_cycles(entries, end_cycle, frame_cycles), end_cycle)

    # An instruction writes on its last cycle, which directly precedes the next instruction unless WSYNC delays that.
    next_cycles, write_indices = np.append(entries["cycle"][1:], end_cycle), classify_writes(entries["address"])
    write_cycles = np.where(write_indices == _WSYNC_WRITE, entries["cycle"] + entries["cycles"], next_cycles) - 1
    is_hardware_write = _IS_WRITE[entries["opcode"]] & (entries["address"] >> 11 == _GTIA_PAGE >> 3)
    is_shown = is_hardware_write & (write_cycles >= end_cycle - frame_cycles)
    indices[write_cycles[is_shown] % frame_cycles] = write_indices[is_shown]
    return indices.reshape(-1, CYCLES_PER_LINE)
