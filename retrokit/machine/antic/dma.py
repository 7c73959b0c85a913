"""Computes which cycles of a line ANTIC takes from the CPU, and when it fetches the playfield.

A schedule depends only on its key and on the mid-line changes of width and scroll, so schedules are cached. As in the
chip, a ring of bits clocks the playfield fetches: the start position sets a bit and the stop position clears one. A
stop position that moves in mid-line can miss the bit, and the fetches then continue into the next line.

Not modelled: colliding fetches put the AND of their addresses on the bus.
"""

import numpy as np

from retrokit.jit.decorators import inline, noinline
from retrokit.jit.intrinsics import to_int64
from retrokit.machine.state import (
    CYCLES_PER_LINE,
    DMA_CACHE_CAPACITY,
    LINE_BUFFER_SIZE,
    NO_DEADLINE,
    DmaSchedule,
    Machine,
    Optimization,
)
from retrokit.machine.timing import get_dma_schedule

# A DMA key holds the mode in bits 0 to 3, followed by these flags and fields.
FIRST_ROW, SCROLLED, MISSILES, PLAYERS, INSTRUCTION, ADDRESS, NO_DMA, _VALID = (1 << bit for bit in range(4, 12))
SETTING_SHIFT = 12  # five bits: the width in bits 0 and 1, and HSCROL / 2 above them
RING_SHIFT = 17  # the previous line's final ring, and above it that line's cycles per fetch

CYCLES_PER_FETCH = np.array([0, 0, 2, 2, 2, 2, 4, 4, 8, 8, 4, 4, 4, 2, 2, 2], np.uint8)
BITMAP_LAG_CYCLES, GLYPH_LAG_CYCLES = 2, 3  # delay after the character name fetch

_LAST_FETCH_CYCLE = 105
_FIRST_BUFFERED_CYCLE = 6
MAX_CACHED_CHANGE_COUNT = 5
_UNCACHEABLE = -1


@inline
def _rotate_ring(ring: int, key: int, setting: int, cycle: int) -> int:
    width = setting & 3
    if width and key & SCROLLED:
        width = min(width + 1, 3)
    position = cycle - (setting >> 2)
    # The ring keeps its previous length until the new instruction is decoded.
    length = key >> RING_SHIFT + 8 if cycle < 2 else to_int64(CYCLES_PER_FETCH[key & 15])
    bit = ring << 1 >> length & 1
    if width and position == 34 - 8 * width:
        bit = 1
    if position == 106 or (width and position == 82 + 8 * width):
        bit = 0
    return (ring << 1 | bit) & 0xFF


@inline
def _is_playfield_fetch(ring: int, key: int) -> bool:
    if key & 15 < 8:
        return bool(ring >> GLYPH_LAG_CYCLES & 1 or (key & FIRST_ROW and ring & 1))
    return bool(key & FIRST_ROW and ring >> BITMAP_LAG_CYCLES & 1)


@inline
def _is_list_or_pmg_fetch(key: int, cycle: int) -> bool:
    return cycle < 8 and bool(
        key & (MISSILES if cycle == 0 else INSTRUCTION if cycle == 1 else PLAYERS if cycle < 6 else ADDRESS)
    )


@inline
def _count_regular_fetches(schedule: DmaSchedule, key: int, fetch_count: int) -> int:
    max_count = 0 if schedule.early_fetch_count else min(fetch_count, LINE_BUFFER_SIZE)
    for fetch in range(max_count):
        cycle = to_int64(schedule.fetch_cycles[fetch])
        if (
            cycle != schedule.fetch_cycles[0] + fetch * CYCLES_PER_FETCH[key & 15]
            or cycle + GLYPH_LAG_CYCLES >= schedule.bus_sample_cycle
        ):
            return fetch
    return max_count


@noinline
def _compute_schedule(machine: Machine, schedule: DmaSchedule) -> None:
    antic = machine.antic
    key = antic.dma_key
    setting, ring = key >> SETTING_SHIFT & 31, key >> RING_SHIFT & 0xFF
    schedule.slot_count = schedule.early_fetch_count = fetch_count = change_index = 0
    schedule.bus_sample_cycle = NO_DEADLINE
    is_refresh_pending = False
    for cycle in range(128):
        schedule.slots_before[cycle] = schedule.slot_count + max(cycle - CYCLES_PER_LINE, 0)
        schedule.is_undriven[cycle], schedule.fetches_before[cycle] = 0, fetch_count
        if cycle >= CYCLES_PER_LINE:
            continue
        if change_index < antic.change_count and antic.changes[change_index & 63] >> 5 == cycle:
            setting = antic.changes[change_index & 63] & 31
            change_index += 1
        if key & 15 >= 2:
            ring = _rotate_ring(ring, key, setting, cycle)
        if ring & 1:
            schedule.fetch_cycles[fetch_count] = cycle
            fetch_count += 1
            schedule.early_fetch_count += cycle < _FIRST_BUFFERED_CYCLE
        is_dma_cycle = _is_list_or_pmg_fetch(key, cycle)
        if _is_playfield_fetch(ring, key):
            if setting & 3 and 0 < cycle <= _LAST_FETCH_CYCLE:
                is_dma_cycle = True
            elif cycle > 8 and (cycle <= _LAST_FETCH_CYCLE or (setting & 3 == 3 and cycle < 108)):
                # Other late fetches also latch the bus, but their data is outside the visible area.
                schedule.is_undriven[cycle] = 1
                schedule.bus_sample_cycle = min(schedule.bus_sample_cycle, cycle)
        is_refresh_pending |= 25 <= cycle <= 57 and cycle & 3 == 1
        if is_refresh_pending and not is_dma_cycle:
            is_refresh_pending, is_dma_cycle = False, True
        if not is_dma_cycle or key & NO_DMA:
            schedule.cycle_of_slot[schedule.slot_count] = cycle
            schedule.slot_count += 1
    schedule.regular_fetch_count = _count_regular_fetches(schedule, key, fetch_count)
    schedule.ring = ring and ring | to_int64(CYCLES_PER_FETCH[key & 15]) << 8


@noinline
def _find_or_compute_schedule(machine: Machine, key: int, changes: int) -> int:
    if changes == _UNCACHEABLE or not machine.control.optimizations & Optimization.DMA_SCHEDULE_CACHE.value:
        schedule = machine.dma_schedules[DMA_CACHE_CAPACITY]
        _compute_schedule(machine, schedule)
        return DMA_CACHE_CAPACITY
    index = (key + changes * 0x3C6EF372FE94F82B) * 0x1E3779B97F4A7C15 >> 40 & DMA_CACHE_CAPACITY - 1
    while machine.dma_schedules[index].key:
        if machine.dma_schedules[index].key == key and machine.dma_schedules[index].changes == changes:
            return index
        index = index + 1 & DMA_CACHE_CAPACITY - 1
    machine.derived.dma_schedule_count += 1
    if machine.derived.dma_schedule_count > DMA_CACHE_CAPACITY // 2:
        machine.derived.dma_schedule_count = 0
        for evicted_index in range(DMA_CACHE_CAPACITY):
            machine.dma_schedules[evicted_index].key = 0
    schedule = machine.dma_schedules[index]
    schedule.key, schedule.changes = key, changes
    _compute_schedule(machine, schedule)
    return index


@inline
def _select_schedule(machine: Machine, changes: int) -> None:
    key = machine.antic.dma_key | _VALID
    if get_dma_schedule(machine).key != key or get_dma_schedule(machine).changes != changes:
        machine.derived.dma_schedule_index = _find_or_compute_schedule(machine, key, changes)
    machine.beam.end_cpu_cycle = machine.beam.first_cpu_cycle + get_dma_schedule(machine).slot_count


@inline
def schedule_line(machine: Machine, key: int) -> None:
    """Select the DMA schedule for `key` at the start of a line."""
    machine.antic.dma_key = key
    machine.antic.change_count = 0
    _select_schedule(machine, 0)


@noinline
def reschedule_line(machine: Machine) -> None:
    """Select the DMA schedule that includes this line's mid-line changes. It is identical for the elapsed cycles."""
    changes = 0
    for index in range(machine.antic.change_count):
        changes = changes << 12 | machine.antic.changes[index & 63]
    _select_schedule(machine, changes if machine.antic.change_count <= MAX_CACHED_CHANGE_COUNT else _UNCACHEABLE)
    machine.beam.bus_sample_cycle = min(machine.beam.bus_sample_cycle, get_dma_schedule(machine).bus_sample_cycle)
