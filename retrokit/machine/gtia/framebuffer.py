"""Completes each line and frame, and skips the rendering of lines whose inputs have not changed."""

from retrokit.jit.decorators import inline, noinline
from retrokit.jit.simd import LANE_COUNT, load_vector, store_vector
from retrokit.machine.gtia.registers import apply_logged_writes, has_pmg_data, render_line_until
from retrokit.machine.gtia.scanline_cache import is_line_cacheable, update_cache_entry
from retrokit.machine.state import (
    BACK_BUFFER_STRIDE,
    COLOR_CLOCKS_PER_LINE,
    FIRST_VISIBLE_LINE,
    FRAMEBUFFER_STRIDE,
    VISIBLE_LINE_COUNT,
    Machine,
)


@inline
def _render_or_reuse_line(machine: Machine) -> None:
    gtia, row = machine.gtia, machine.beam.line - FIRST_VISIBLE_LINE
    if not 0 <= row < VISIBLE_LINE_COUNT:
        render_line_until(machine, COLOR_CLOCKS_PER_LINE)
        return
    cache_entry = machine.scanline_cache[row]
    is_cacheable = is_line_cacheable(machine)
    if not (
        is_cacheable
        and update_cache_entry(machine, cache_entry)
        and cache_entry.has_pixels >= machine.control.is_rendering
    ):
        earlier_collision_bits, gtia.collision_bits = gtia.collision_bits, 0
        render_line_until(machine, COLOR_CLOCKS_PER_LINE)
        cache_entry.has_pixels, cache_entry.collision_bits, gtia.collision_bits = (
            machine.control.is_rendering,
            gtia.collision_bits,
            earlier_collision_bits,
        )
        if not is_cacheable or gtia.shifters:
            cache_entry.inputs[0] = 0
    gtia.collision_bits |= cache_entry.collision_bits


@inline
def _needs_rendering(machine: Machine) -> bool:
    return bool(machine.gtia.is_active and (machine.control.is_rendering or has_pmg_data(machine)))


@inline
def finish_line(machine: Machine) -> None:
    """Render the rest of the current line if necessary, and apply its remaining register writes."""
    gtia = machine.gtia
    if _needs_rendering(machine):
        _render_or_reuse_line(machine)
    if gtia.log_count:
        apply_logged_writes(machine, COLOR_CLOCKS_PER_LINE)
        gtia.log_count = gtia.applied_count = gtia.has_logged_shape = 0
    gtia.rendered_color_clock = 0


@inline
def count_unchanged_lines(machine: Machine, max_line_count: int) -> int:
    """Return how many of the next `max_line_count` batched lines, all without PMG data, need no rendering."""
    if not _needs_rendering(machine):
        return max_line_count
    row, line_count, playfield_version = (
        machine.beam.line - FIRST_VISIBLE_LINE + 1,
        0,
        machine.derived.playfield_version,
    )
    while line_count < max_line_count and playfield_version and not has_pmg_data(machine):
        cache_entry = machine.scanline_cache[row + line_count]
        if cache_entry.inputs[0] != -playfield_version or cache_entry.inputs[1] or not cache_entry.has_pixels:
            break
        line_count += 1
    return line_count


@noinline
def finish_frame(machine: Machine) -> None:
    """Copy the dirty rows of the back buffer to the framebuffer."""
    if machine.control.is_rendering:
        for row in range(VISIBLE_LINE_COUNT):
            if machine.derived.dirty_rows[row]:
                machine.derived.dirty_rows[row] = False
                for column in range(0, FRAMEBUFFER_STRIDE, LANE_COUNT):
                    store_vector(
                        machine.framebuffer,
                        row * FRAMEBUFFER_STRIDE + column,
                        load_vector(machine.back_buffer, row * BACK_BUFFER_STRIDE + column),
                    )
