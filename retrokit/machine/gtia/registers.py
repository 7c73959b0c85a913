"""GTIA's registers, $D000 to $D01F.

A write that affects the display is logged with the color clock at which it takes effect. The line is rendered from that
log when it ends, or earlier if the program accesses the collision registers.

Not modelled: the one color clock of artifacts at a change of GTIA mode.
"""

import numpy as np

from retrokit.jit.decorators import inline, noinline
from retrokit.jit.intrinsics import to_int64
from retrokit.machine.antic.playfield import HBLANK_END_COLOR_CLOCK, emit_signal, is_hires_mode
from retrokit.machine.gtia.renderer import render_span
from retrokit.machine.mmu import get_cartridge_offset
from retrokit.machine.pokey.write_log import log_sound_write
from retrokit.machine.state import (
    COLBK,
    COLOR_CLOCKS_PER_LINE,
    COLORS,
    COLPM0,
    CONSOL,
    GRACTL,
    GRAFM,
    GRAFP0,
    HITCLR,
    MODES,
    POSITIONS,
    PRIOR,
    SHAPES,
    SIZES,
    SPEAKER_REGISTER,
    Machine,
)
from retrokit.machine.timing import invalidate_line_batch

_TRIG0, _TRIG3, _PAL = 16, 19, 20
_GTIA_MODE = 28  # pseudo-register in the write log: PRIOR's top two bits, which have a longer delay

# In register order: the index in `Gtia.register_groups`, the register count, and the write delay in color clocks.
_GROUPS = (
    (POSITIONS, 8, 5),
    (SIZES, 5, 4),
    (SHAPES, 5, 3),
    (COLORS, 8, 1),
    (MODES, 1, 1),
    (MODES, 1, 2),
    (MODES, 4, 4),
)
_GROUP_INDICES = np.array([word for word, count, _ in _GROUPS for _ in range(count)], np.uint8)
_BIT_OFFSETS = np.array(
    [8 * list(_GROUP_INDICES[:register]).count(word) for register, word in enumerate(_GROUP_INDICES)], np.uint8
)
_DELAY_COLOR_CLOCKS = np.array([delay for _, count, delay in _GROUPS for _ in range(count)], np.uint8)


@inline
def _set_effective_value(machine: Machine, register: int, value: int) -> None:
    group_index, bit_offset = to_int64(_GROUP_INDICES[register & 31]), to_int64(_BIT_OFFSETS[register & 31])
    machine.gtia.register_groups[group_index] = (
        machine.gtia.register_groups[group_index] & ~(0xFF << bit_offset) | value << bit_offset
    )


@inline
def apply_logged_writes(machine: Machine, end_color_clock: int) -> None:
    """Apply the logged writes that take effect at or before `end_color_clock`."""
    gtia = machine.gtia
    while gtia.applied_count < gtia.log_count and gtia.write_log[gtia.applied_count & 127] >> 16 <= end_color_clock:
        entry = gtia.write_log[gtia.applied_count & 127]
        _set_effective_value(machine, entry >> 8 & 0xFF, entry & 0xFF)
        if entry >> 8 & 0xFF == _GTIA_MODE:
            # A GTIA mode disables high resolution, and only horizontal blank enables it again.
            gtia.is_hires = not entry & 0xFF and (
                is_hires_mode(machine.antic.mode) if entry >> 16 <= HBLANK_END_COLOR_CLOCK else gtia.is_hires != 0
            )
        gtia.applied_count += 1


@noinline
def render_line_until(machine: Machine, end_color_clock: int) -> None:
    """Render the current line up to `end_color_clock`, in spans between logged writes."""
    gtia = machine.gtia
    emit_signal(machine, end_color_clock + 1)  # a GTIA mode pixel needs its second color clock
    while gtia.rendered_color_clock < end_color_clock:
        apply_logged_writes(machine, gtia.rendered_color_clock)
        span_end = end_color_clock
        if gtia.applied_count < gtia.log_count:
            span_end = min(span_end, gtia.write_log[gtia.applied_count & 127] >> 16)
        render_span(machine, gtia.rendered_color_clock, span_end)
        gtia.rendered_color_clock = span_end


@inline
def has_pmg_data(machine: Machine) -> bool:
    """Return whether any player or missile can be visible on the current line."""
    return bool(machine.gtia.register_groups[SHAPES] | machine.gtia.shifters | machine.gtia.has_logged_shape)


@inline
def _update_collisions(machine: Machine, cycle: int) -> None:
    if machine.gtia.is_active and has_pmg_data(machine):
        render_line_until(machine, min(2 * cycle + 2, COLOR_CLOCKS_PER_LINE))


@inline
def _log_write(machine: Machine, register: int, value: int, cycle: int) -> None:
    gtia = machine.gtia
    if not gtia.is_active:
        _set_effective_value(machine, register, value)
        return
    color_clock = min(2 * cycle + to_int64(_DELAY_COLOR_CLOCKS[register]), COLOR_CLOCKS_PER_LINE)
    gtia.write_log[gtia.log_count & 127] = color_clock << 16 | register << 8 | value
    gtia.log_count += 1
    invalidate_line_batch(machine)
    gtia.has_logged_shape |= GRAFP0 <= register <= GRAFM


@inline
def _get_pressed_triggers(machine: Machine) -> int:
    """Return one active-high bit per trigger. TRIG3 is the cartridge sense line."""
    return machine.inputs.triggers | (8 if get_cartridge_offset(machine, 0xA000) < 0 else 0)


@noinline
def latch_triggers(machine: Machine) -> None:
    """Latch the pressed triggers if GRACTL enables latching, or else clear the latches."""
    machine.gtia.latched_triggers = (
        machine.gtia.latched_triggers | _get_pressed_triggers(machine) if machine.gtia.written_values[GRACTL] & 4 else 0
    )


@inline
def read_register(machine: Machine, register: int, cycle: int) -> int:
    """Return the value of `register` on `cycle` of the current line."""
    if register < _TRIG0:
        _update_collisions(machine, cycle)
        pmg_index = register & 7 ^ 4  # the missile registers precede the player registers
        collision_bits = machine.gtia.collision_bits >> 8 * pmg_index
        return collision_bits & 15 if register < 8 else collision_bits >> 4 & 15 & ~(1 << pmg_index)
    if register <= _TRIG3:
        return ~(_get_pressed_triggers(machine) | machine.gtia.latched_triggers) >> register - _TRIG0 & 1
    if register == _PAL and machine.control.lines_per_frame == 312:
        return 1
    if register == CONSOL:
        return ~(machine.inputs.console | to_int64(machine.gtia.written_values[CONSOL])) & 15
    return 15


@inline
def write_register(machine: Machine, register: int, value: int, cycle: int) -> bool:
    """Write `value` to `register` on `cycle`. Return whether the write may have changed any state."""
    gtia = machine.gtia
    if COLPM0 <= register <= COLBK:
        value &= 0xFE
    old_value = to_int64(gtia.written_values[register])
    if register == HITCLR:
        _update_collisions(machine, cycle)
        gtia.collision_bits = 0
    elif old_value == value and not GRAFP0 <= register <= GRAFM:  # DMA also changes the shape registers
        return False
    gtia.written_values[register] = value
    if register < PRIOR:
        _log_write(machine, register, value, cycle)
    elif register == PRIOR:
        _log_write(machine, PRIOR, value & 0x3F, cycle)
        _log_write(machine, _GTIA_MODE, value & 0xC0, cycle)
    elif register == GRACTL:
        invalidate_line_batch(machine)
        latch_triggers(machine)
    elif register == CONSOL and (old_value ^ value) & 8:
        log_sound_write(machine, machine.beam.line_start_cycle + cycle, SPEAKER_REGISTER, value >> 3 & 1)
    return True
