"""Compiled: applies a palette to a frame, 30 times as fast as NumPy. Only the JIT compiler process imports it."""

from typing import Annotated

import numpy as np

from retrokit.jit.decorators import entry_point, inline, to_int64
from retrokit.jit.intrinsics import load_int64, make_stack_allocator, store_int64
from retrokit.jit.structs import ByteArray, Int64Array
from retrokit.machine.state import FRAMEBUFFER_STRIDE, VISIBLE_LINE_COUNT

_PIXEL_COUNT = VISIBLE_LINE_COUNT * FRAMEBUFFER_STRIDE


class _Pixels:
    codes: Annotated[ByteArray, (np.uint8, _PIXEL_COUNT)]


class _Palette:
    channels: Annotated[ByteArray, (np.uint8, 3 * 256)]


class _PackedPalette:
    colors: Annotated[Int64Array, (int, 256)]  # red in the low byte


class _Image:
    channels: Annotated[ByteArray, (np.uint8, 3 * _PIXEL_COUNT)]


_allocate_packed_palette = make_stack_allocator(_PackedPalette)


@inline
def _get_color(palette: _PackedPalette, codes: int, pixel_index: int) -> int:
    return to_int64(palette.colors[codes >> 8 * pixel_index & 0xFF])


@entry_point
def convert_to_rgb(pixels: _Pixels, palette: _Palette, image: _Image) -> None:
    """Store the color in `palette` of each of `pixels` in `image`. Eight pixels become three words."""
    packed = _allocate_packed_palette()
    for code in range(256):
        red, green, blue = palette.channels[3 * code], palette.channels[3 * code + 1], palette.channels[3 * code + 2]
        packed.colors[code] = to_int64(red) | to_int64(green) << 8 | to_int64(blue) << 16
    for index in range(0, _PIXEL_COUNT, 8):
        codes = load_int64(pixels.codes, index)
        third, sixth = _get_color(packed, codes, 2), _get_color(packed, codes, 5)
        first_word = _get_color(packed, codes, 0) | _get_color(packed, codes, 1) << 24 | third << 48
        second_word = third >> 16 | _get_color(packed, codes, 3) << 8 | _get_color(packed, codes, 4) << 32 | sixth << 56
        third_word = sixth >> 8 | _get_color(packed, codes, 6) << 16 | _get_color(packed, codes, 7) << 40
        store_int64(image.channels, 3 * index, first_word)
        store_int64(image.channels, 3 * index + 8, second_word)
        store_int64(image.channels, 3 * index + 16, third_word)
