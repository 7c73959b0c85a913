"""GTIA's shift registers for the four players and four missiles."""

import numpy as np

from retrokit.jit.decorators import inline
from retrokit.jit.intrinsics import count_trailing_zeros, load_int64, store_int64, to_int64
from retrokit.machine.antic.playfield import HBLANK_END_COLOR_CLOCK, HBLANK_START_COLOR_CLOCK
from retrokit.machine.state import POSITIONS, SHAPES, SIZES, Machine

_LOW_BIT_OF_EACH_BYTE = 0x0101010101010101
_WIDTH_SHIFTS = 0x02000100  # one byte per size value: log2 of the color clocks per bit
_LOCKING_SIZE = 2  # normal width, but a shifter that is between two bits when this size is set stops shifting

# Indexed by width shift and shape: one bit per color clock, least significant first.
_IMAGES = np.array(
    [
        sum((shape >> 7 - (clock >> doublings) & 1) << clock for clock in range(8 << doublings))
        for doublings in range(3)
        for shape in range(256)
    ],
    np.uint32,
)
_BYTE_MASKS = np.array([[-(bits >> bit & 1) for bit in range(8)] for bits in range(256)], np.int8).view("<i8").ravel()


@inline
def _plot_image(machine: Machine, pmg_index: int, image: int, start: int, end: int, origin: int) -> int:
    """Plot `image` from color clock `start` to `end`. Return one bit per affected 16-clock group, counted from
    `origin`.
    """
    first, last = max(start, HBLANK_END_COLOR_CLOCK), min(end, HBLANK_START_COLOR_CLOCK)
    group_mask = 0
    image >>= first - start
    while image and first < last:
        bits = image & (1 << min(last - first, 8)) - 1
        store_int64(
            machine.derived.pmg_pixels,
            first,
            load_int64(machine.derived.pmg_pixels, first)
            | _BYTE_MASKS[bits & 0xFF] & _LOW_BIT_OF_EACH_BYTE << pmg_index,
        )
        group_mask |= 1 << (first - origin >> 4) | 1 << (min(first + 7, last - 1) - origin >> 4)
        image >>= 8
        first += 8
    return group_mask


@inline
def _shift_out(bits: int, phase: int, size: int, color_clock_count: int) -> tuple[int, int, int]:
    """Run a shifter holding `bits` at `phase` for `color_clock_count`. Return its image, new bits and new phase."""
    if size == _LOCKING_SIZE and phase & 2:
        return -(bits >> 7), bits, 3
    width_shift = _WIDTH_SHIFTS >> 8 * size & 3
    last_phase = (1 << width_shift) - 1
    phase = phase and (phase - 1 & last_phase) + 1
    elapsed = phase + color_clock_count - 1
    image = to_int64(_IMAGES[width_shift << 8 | bits & 0xFF]) >> phase
    return image, bits << min(elapsed >> width_shift, 8) & 0xFF, (elapsed & last_phase) + 1


@inline
def _unpack_missiles(players_and_missiles: int, missile_shift: int) -> int:
    missiles = players_and_missiles >> 32 & 0xFF
    missile_bytes = (missiles | missiles << 6 | missiles << 12 | missiles << 18) & 0x03030303
    return players_and_missiles & 0xFFFFFFFF | missile_bytes << 32 + missile_shift


@inline
def run_pmg_shifters(machine: Machine, start: int, end: int, origin: int) -> int:
    """Plot players and missiles in `derived.pmg_pixels` from color clock `start` to `end`.

    Return one bit per affected group of 16 color clocks, counted from `origin`.
    """
    gtia = machine.gtia
    shapes, sizes = _unpack_missiles(gtia.register_groups[SHAPES], 6), _unpack_missiles(gtia.register_groups[SIZES], 0)
    remaining = shapes | gtia.shifters
    group_mask = shifters = phases = 0
    while remaining:
        bit_offset = count_trailing_zeros(remaining) & 56
        remaining &= ~(0xFF << bit_offset)
        size, position = sizes >> bit_offset & 3, to_int64(gtia.register_groups[POSITIONS]) >> bit_offset & 0xFF
        bits, phase = gtia.shifters >> bit_offset & 0xFF, gtia.phases >> bit_offset & 7
        trigger_clock = position if start <= position < end else end
        if bits and start < trigger_clock:
            image, bits, phase = _shift_out(bits, phase, size, trigger_clock - start)
            group_mask |= _plot_image(machine, bit_offset >> 3, image, start, trigger_clock, origin)
        if trigger_clock < end:
            image, bits, phase = _shift_out((bits << 1 | shapes >> bit_offset) & 0xFF, 0, size, end - trigger_clock)
            group_mask |= _plot_image(machine, bit_offset >> 3, image, trigger_clock, end, origin)
        shifters |= bits << bit_offset
        phases |= (phase if bits else 0) << bit_offset
    gtia.shifters, gtia.phases = shifters, phases
    return group_mask
