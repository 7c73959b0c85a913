"""Converts ANTIC's signal and the PMG to pixels and collisions, over a span in which no register changes.

It processes 16 color clocks at once and may write past the end of a span. The next span overwrites those pixels, or
they fall in the row's margin.
"""

import numpy as np

from retrokit.jit.decorators import inline, noinline
from retrokit.jit.intrinsics import count_trailing_zeros, to_int64
from retrokit.jit.simd import (
    LANE_COUNT,
    Vector16,
    broadcast_byte,
    load_vector,
    look_up_lanes,
    mask_nonzero,
    reduce_or,
    shift_lanes,
    store_interleaved,
    store_vector,
)
from retrokit.machine.gtia import priority
from retrokit.machine.gtia.pmg import run_pmg_shifters
from retrokit.machine.gtia.priority import (
    COLOR_ENABLE_MASKS,
    DECODE_TABLES,
    HIGH_RESOLUTION,
    NINE_COLORS,
    PRIORITY_TABLES,
)
from retrokit.machine.state import (
    BACK_BUFFER_STRIDE,
    COLORS,
    FIRST_VISIBLE_COLOR_CLOCK,
    FIRST_VISIBLE_LINE,
    MODES,
    SHAPES,
    VISIBLE_COLOR_CLOCK_COUNT,
    VISIBLE_LINE_COUNT,
    Machine,
)

_FIFTH_PLAYER = 0x10
_ODD_LANES = np.array([0, 0xFF] * LANE_COUNT, np.uint8)


@inline
def _decode_codes(decode_mode: int, table_offset: int, codes: Vector16) -> Vector16:
    return look_up_lanes(load_vector(DECODE_TABLES, decode_mode * priority.DECODE_STRIDE + table_offset), codes)


@inline
def _get_visible_mask(prior: int, table_offset: int, present_mask: Vector16) -> Vector16:
    return look_up_lanes(
        load_vector(PRIORITY_TABLES, (prior & 15 | prior >> 1 & 16) * priority.PRIORITY_STRIDE + table_offset),
        present_mask,
    )


@inline
def _build_color_table(machine: Machine, first_register: int) -> Vector16:
    """Return the OR of the colors of each subset of the four registers from `first_register`."""
    colors = broadcast_byte(0)
    for register in range(first_register, first_register + 4):
        colors = colors | broadcast_byte(machine.gtia.register_groups[COLORS] >> 8 * register) & load_vector(
            COLOR_ENABLE_MASKS, LANE_COUNT * register
        )
    return colors


@inline
def _compute_pixels(
    machine: Machine, decode_mode: int, codes: Vector16, pmg_pixels: Vector16
) -> tuple[Vector16, Vector16]:
    """Return the left and right pixels of each color clock."""
    modes = to_int64(machine.gtia.register_groups[MODES])
    prior = modes >> 8
    missiles, fifth_player_mask = shift_lanes(pmg_pixels, -4), broadcast_byte(-(prior & _FIFTH_PLAYER != 0))
    playfields = _decode_codes(decode_mode, priority.PLAYFIELDS, codes) | mask_nonzero(
        missiles
    ) & fifth_player_mask & broadcast_byte(8)
    players = (
        _decode_codes(decode_mode, priority.PLAYERS, codes)
        | pmg_pixels & broadcast_byte(15)
        | missiles & ~fifth_player_mask
    )
    visible_players = _get_visible_mask(prior, priority.PLAYERS_BY_PLAYERS, players) & _get_visible_mask(
        prior, priority.PLAYERS_BY_PLAYFIELDS, playfields
    )
    colors = look_up_lanes(_build_color_table(machine, 0), visible_players) | broadcast_byte(modes) & ~mask_nonzero(
        players | playfields
    )
    colors = colors | look_up_lanes(
        _build_color_table(machine, 4), playfields & _get_visible_mask(prior, priority.PLAYFIELDS_BY_PLAYERS, players)
    )

    is_hires = decode_mode == HIGH_RESOLUTION
    player_mask = mask_nonzero(players) & broadcast_byte(is_hires - 1)  # players have priority over a GTIA mode pixel
    or_bits = broadcast_byte(machine.gtia.register_groups[COLORS] >> 40 if is_hires else -1) & ~player_mask
    return (
        colors & (_decode_codes(decode_mode, priority.LEFT_AND_MASK, codes) | player_mask)
        | _decode_codes(decode_mode, priority.LEFT_OR_MASK, codes) & or_bits,
        colors & (_decode_codes(decode_mode, priority.RIGHT_AND_MASK, codes) | player_mask)
        | _decode_codes(decode_mode, priority.RIGHT_OR_MASK, codes) & or_bits,
    )


@inline
def _load_codes(machine: Machine, gtia_mode: int, color_clock: int) -> Vector16:
    """Return the signal from `color_clock`. In a GTIA mode, two color clocks of signal form the code of one pixel."""
    signal = machine.playfield.signal
    if not gtia_mode:
        return load_vector(signal, color_clock)
    has_delay = gtia_mode == NINE_COLORS
    color_clock -= has_delay
    current, is_odd = load_vector(signal, color_clock), load_vector(_ODD_LANES, color_clock & 1)
    first_half = current & ~is_odd | load_vector(signal, color_clock - 1) & is_odd
    second_half = current & is_odd | load_vector(signal, color_clock + 1) & ~is_odd
    # Background in the second half blanks the pixel.
    background_mask = mask_nonzero(first_half & broadcast_byte(has_delay)) & ~mask_nonzero(second_half)
    return (
        shift_lanes(first_half & broadcast_byte(3), 2) | second_half & broadcast_byte(3)
    ) & ~background_mask | background_mask & broadcast_byte(8)


@inline
def _record_collisions(machine: Machine, decode_mode: int, codes: Vector16, pmg_pixels: Vector16) -> None:
    collision_targets = _decode_codes(decode_mode, priority.COLLIDING_PLAYFIELDS, codes) | shift_lanes(pmg_pixels, 4)
    present_mask = reduce_or(pmg_pixels)
    while present_mask:
        machine.gtia.collision_bits |= reduce_or(
            collision_targets & mask_nonzero(pmg_pixels & broadcast_byte(present_mask & -present_mask))
        ) << 8 * count_trailing_zeros(present_mask)
        present_mask &= present_mask - 1


@noinline
def render_span(machine: Machine, start: int, end: int) -> None:
    """Render pixels and record collisions from color clock `start` up to `end` of the current line."""
    row, gtia_mode = machine.beam.line - FIRST_VISIBLE_LINE, machine.gtia.register_groups[MODES] >> 22 & 3
    decode_mode = HIGH_RESOLUTION if machine.gtia.is_hires else gtia_mode
    is_rendering = machine.control.is_rendering != 0 and 0 <= row < VISIBLE_LINE_COUNT
    left, right = max(start, FIRST_VISIBLE_COLOR_CLOCK), min(end, FIRST_VISIBLE_COLOR_CLOCK + VISIBLE_COLOR_CLOCK_COUNT)
    row_offset = row * BACK_BUFFER_STRIDE - 2 * FIRST_VISIBLE_COLOR_CLOCK
    if is_rendering:
        machine.derived.dirty_rows[row] = True
        left_pixels, right_pixels = _compute_pixels(
            machine, decode_mode, load_vector(DECODE_TABLES, priority.CODES), broadcast_byte(0)
        )
        for color_clock in range(left, right, LANE_COUNT):
            codes = _load_codes(machine, gtia_mode, color_clock)
            store_interleaved(
                machine.back_buffer,
                row_offset + 2 * color_clock,
                (look_up_lanes(left_pixels, codes), look_up_lanes(right_pixels, codes)),
            )
    group_mask = (
        run_pmg_shifters(machine, start, end, left)
        if machine.gtia.register_groups[SHAPES] | machine.gtia.shifters
        else 0
    )
    while group_mask:
        color_clock = left + LANE_COUNT * count_trailing_zeros(group_mask)
        group_mask &= group_mask - 1
        codes, pmg_pixels = (
            _load_codes(machine, gtia_mode, color_clock),
            load_vector(machine.derived.pmg_pixels, color_clock),
        )
        store_vector(machine.derived.pmg_pixels, color_clock, broadcast_byte(0))
        _record_collisions(machine, decode_mode, codes, pmg_pixels)
        if is_rendering:
            left_pixels, right_pixels = _compute_pixels(machine, decode_mode, codes, pmg_pixels)
            store_interleaved(machine.back_buffer, row_offset + 2 * color_clock, (left_pixels, right_pixels))
