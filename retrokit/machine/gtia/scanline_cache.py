"""Compares a scanline's inputs with those of its last rendering, so that unchanged lines are not rendered again."""

from retrokit.jit.decorators import inline
from retrokit.jit.intrinsics import load_int64
from retrokit.machine.antic.dma import MAX_CACHED_CHANGE_COUNT
from retrokit.machine.gtia.registers import has_pmg_data
from retrokit.machine.state import (
    COLORS,
    CYCLES_PER_LINE,
    LINE_BUFFER_SIZE,
    MODES,
    POSITIONS,
    SHAPES,
    SIZES,
    Machine,
    Optimization,
    ScanlineCacheEntry,
)
from retrokit.machine.timing import get_dma_schedule

_FIRST_LOG_INPUT_INDEX = 14
_MAX_CACHED_WRITE_COUNT = 32


@inline
def _update_input(cache_entry: ScanlineCacheEntry, index: int, value: int) -> int:
    """Store `value` as input `index` of `cache_entry`. Return nonzero if it changed."""
    difference: int = cache_entry.inputs[index] ^ value
    cache_entry.inputs[index] = value
    return difference


@inline
def _update_playfield_inputs(machine: Machine, cache_entry: ScanlineCacheEntry) -> int:
    """Store the line's inputs other than PMG in `cache_entry`. Return nonzero if any changed."""
    gtia, playfield, derived, mode = machine.gtia, machine.playfield, machine.derived, machine.antic.mode
    if derived.batch_line_count and derived.playfield_version:
        return _update_input(cache_entry, 0, -derived.playfield_version)
    difference = _update_input(
        cache_entry, 0, gtia.register_groups[MODES] | mode << 24 | gtia.log_count << 28 | derived.cache_generation << 36
    )
    difference |= _update_input(cache_entry, 4, gtia.register_groups[COLORS])
    if mode >= 2:
        font_key = derived.font_versions[playfield.settings >> 2 & 63] << 4 | machine.antic.row if mode < 8 else 0
        difference |= _update_input(cache_entry, 5, playfield.settings | font_key << 26)
        difference |= _update_input(cache_entry, 6, machine.antic.dma_key) | _update_input(
            cache_entry, 7, get_dma_schedule(machine).changes
        )
        for word_index in range(LINE_BUFFER_SIZE // 8):
            difference |= _update_input(cache_entry, 8 + word_index, load_int64(playfield.line_buffer, 8 * word_index))
    for index in range(gtia.log_count):
        difference |= _update_input(cache_entry, _FIRST_LOG_INPUT_INDEX + index, gtia.write_log[index])
    if difference:
        cache_entry.playfield_version = derived.last_playfield_version = derived.last_playfield_version + 1
    derived.playfield_version = cache_entry.playfield_version
    return difference


@inline
def update_cache_entry(machine: Machine, cache_entry: ScanlineCacheEntry) -> bool:
    """Store all inputs of the current line in `cache_entry`. Return whether they were unchanged."""
    register_groups = machine.gtia.register_groups
    difference = _update_playfield_inputs(machine, cache_entry) | _update_input(cache_entry, 1, register_groups[SHAPES])
    if has_pmg_data(machine):
        difference |= _update_input(cache_entry, 2, register_groups[POSITIONS]) | _update_input(
            cache_entry, 3, register_groups[SIZES]
        )
    return not difference


@inline
def is_line_cacheable(machine: Machine) -> bool:
    """Return whether the current line depends only on the inputs that `update_cache_entry` compares."""
    if machine.playfield.emitted_color_clock | machine.gtia.shifters:
        return False
    if machine.derived.batch_line_count and machine.derived.playfield_version:
        return True
    if machine.gtia.log_count > _MAX_CACHED_WRITE_COUNT or machine.antic.change_count > MAX_CACHED_CHANGE_COUNT:
        return False
    return machine.beam.bus_sample_cycle >= CYCLES_PER_LINE and bool(
        machine.control.optimizations & Optimization.SCANLINE_CACHE.value
    )
