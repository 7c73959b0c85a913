"""ANTIC's line buffer, and the playfield signal that it generates for GTIA.

Both are evaluated lazily: at the end of a line, or before one of their inputs changes. The signal has one code per
color clock: 0 for background, or 4 to 7 for a playfield color or, in high resolution, a pair of pixels.

Not modelled: with a disturbed DMA clock, overlapping bytes replace one another instead of merging.
"""

import numpy as np

from retrokit.jit.decorators import inline, noinline
from retrokit.jit.intrinsics import copy_bytes, load_int64, store_int64, to_int64
from retrokit.jit.simd import (
    LANE_COUNT,
    broadcast_byte,
    join_words,
    load_vector,
    look_up_lanes,
    shift_lanes,
    store_interleaved,
    store_vector,
)
from retrokit.machine.antic.dma import BITMAP_LAG_CYCLES, CYCLES_PER_FETCH, GLYPH_LAG_CYCLES, SCROLLED
from retrokit.machine.mmu import read_antic_byte, translate_antic_address
from retrokit.machine.state import (
    CYCLES_PER_LINE,
    DMACTL_WIDTH_MASK,
    FIRST_VISIBLE_COLOR_CLOCK,
    LINE_BUFFER_SIZE,
    PAGE_FONT,
    PAGE_SCREEN,
    Machine,
    Optimization,
)
from retrokit.machine.timing import get_dma_schedule, invalidate_line_batch

HBLANK_END_COLOR_CLOCK, HBLANK_START_COLOR_CLOCK = 34, 222

_FETCH_DELAY_COLOR_CLOCKS = 12  # from the character name fetch to its output
_LEFT_EDGES = np.array([HBLANK_START_COLOR_CLOCK, 0x40, 0x30, 0x2C], np.uint8)  # indexed by playfield width
_RIGHT_EDGES = np.array([HBLANK_START_COLOR_CLOCK, 0xC0, 0xD0, HBLANK_START_COLOR_CLOCK], np.uint8)


def _build_signal_table(codes: tuple[int, ...], clocks_per_pixel: int, first_color_clock: int = 0) -> list[int]:
    """Return eight color clocks of signal for each byte value. `codes` maps pixel values to signal codes."""
    bits_per_pixel = len(codes) // 2

    def get_code(byte: int, color_clock: int) -> int:
        pixel = (byte << 8 + color_clock // clocks_per_pixel * bits_per_pixel & 0xFFFF) >> 16 - bits_per_pixel
        return codes[pixel]

    return [
        sum(get_code(byte, first_color_clock + color_clock) << 8 * color_clock for color_clock in range(8))
        for byte in range(256)
    ]


# The codes of a pair of bits: in high resolution; in four colors; and the same for a character name with bit 7 set.
_PAIR_CODES = ((4, 5, 6, 7), (0, 4, 5, 6), (0, 4, 5, 7))
_PAIR_CODE_LANES = np.pad(np.array(_PAIR_CODES, np.uint8).ravel(), (0, LANE_COUNT))
_SIGNALS = np.array(
    [
        *(signal for codes in _PAIR_CODES for signal in _build_signal_table(codes, 1)),  # 0 to 2
        *(signal for color in range(4, 8) for signal in _build_signal_table((0, color), 1)),  # 3 to 6: one color
        *_build_signal_table((0, 4, 5, 6), 2),  # 7: mode A
        *_build_signal_table((0, 4, 5, 6), 4),  # 8 and 9: the halves of mode 8
        *_build_signal_table((0, 4, 5, 6), 4, 8),
        *_build_signal_table((0, 4), 2),  # 10 and 11: the halves of mode 9
        *_build_signal_table((0, 4), 2, 8),
    ],
    np.int64,
)
_SIGNAL_TABLE_BY_MODE = np.array([0, 0, 0, 0, 1, 1, 3, 3, 8, 10, 7, 3, 3, 1, 1, 0], np.uint8)


@inline
def is_hires_mode(mode: int) -> bool:
    """Return whether ANTIC `mode` has two pixels per color clock."""
    return bool(0x800C >> mode & 1)


@inline
def is_text_mode(mode: int) -> bool:
    """Return whether ANTIC `mode` is a character mode."""
    return 2 <= mode < 8


@inline
def _add_within_4k(address: int, step: int) -> int:
    return address & 0xF000 | address + step & 0xFFF


@inline
def _load_contiguous(machine: Machine, end_fetch: int) -> None:
    """Perform the fetches before `end_fetch` that read one contiguous block of memory."""
    playfield, scan_address = machine.playfield, machine.antic.scan_address
    fetch_count = min(
        min(end_fetch, get_dma_schedule(machine).regular_fetch_count) - playfield.fetch_count,
        0x1000 - (scan_address & 0xFFF),
    )
    if fetch_count > 0:
        copy_bytes(
            playfield.line_buffer,
            playfield.fetch_count,
            machine.memory,
            translate_antic_address(machine, scan_address),
            fetch_count,
        )
        machine.antic.scan_address, playfield.fetch_count = (
            _add_within_4k(scan_address, fetch_count),
            playfield.fetch_count + fetch_count,
        )


@noinline
def _load_individually(machine: Machine, end_fetch: int) -> None:
    playfield, schedule = machine.playfield, get_dma_schedule(machine)
    lag_cycles = 0 if machine.antic.mode < 8 else BITMAP_LAG_CYCLES
    while playfield.fetch_count < end_fetch:
        cycle = schedule.fetch_cycles[playfield.fetch_count & 127] + lag_cycles & 127
        # The line buffer's address counter has 63 states, of which the last 15 address no storage.
        index = (playfield.fetch_count - schedule.early_fetch_count) % 63
        if index < LINE_BUFFER_SIZE:
            playfield.line_buffer[index] = (
                to_int64(machine.beam.bus_values[cycle])
                if schedule.is_undriven[cycle]
                else read_antic_byte(machine, machine.antic.scan_address)
            )
        machine.antic.scan_address = _add_within_4k(machine.antic.scan_address, 1)
        playfield.fetch_count += 1


@inline
def _load_line_buffer(machine: Machine, end_cycle: int) -> None:
    end_fetch = to_int64(get_dma_schedule(machine).fetches_before[max(end_cycle, 0) & 127])
    _load_contiguous(machine, end_fetch)
    if machine.playfield.fetch_count < end_fetch:
        _load_individually(machine, end_fetch)


@inline
def finish_loading(machine: Machine) -> None:
    """Perform the remaining line buffer fetches of the current line."""
    if machine.playfield.is_loading:
        _load_line_buffer(machine, CYCLES_PER_LINE)
        machine.playfield.is_loading = False


@inline
def _get_glyph_row(machine: Machine) -> int:
    row = machine.antic.row >> 1 if machine.antic.mode == 5 or machine.antic.mode == 7 else machine.antic.row
    return (~row if machine.playfield.settings & 0x400 else row) & 7


@inline
def _get_glyph_masks(machine: Machine) -> tuple[int, int]:
    """Return the AND and XOR masks for glyph data, with one byte per value of the character name's top three bits."""
    mode, row, chactl = machine.antic.mode, machine.antic.row, machine.playfield.settings >> 8
    descenders, high_names = -0x100000000000000 | 0xFF000000, -0x100000000
    and_mask = descenders if row >> 1 == 4 else ~descenders if mode == 3 and row < 2 else -1
    return and_mask & ~high_names if chactl & 1 else and_mask, high_names if chactl & 2 else 0


@inline
def _get_signal_offset(machine: Machine) -> int:
    """Return the color clock of a cell's signal, less twice the cycle of its fetch."""
    return _FETCH_DELAY_COLOR_CLOCKS + (machine.playfield.settings >> 16 & 1 if machine.antic.dma_key & SCROLLED else 0)


@inline
def _get_font_offset(machine: Machine, page_mask: int) -> int:
    return translate_antic_address(machine, (machine.playfield.settings & page_mask) << 8) + _get_glyph_row(machine)


@inline
def _read_glyph_bytes(machine: Machine, font_offset: int, first_cell: int) -> int:
    """Return the glyph bytes of the eight cells from `first_cell`, the first in the low byte."""
    names, glyph_bytes = load_int64(machine.playfield.line_buffer, first_cell), 0
    for shift in range(0, 64, 8):
        glyph_bytes |= to_int64(machine.memory[np.uint64(font_offset + (names >> shift & 0x7F) * 8)]) << shift
    return glyph_bytes


@inline
def _emit_vectors(machine: Machine, cell_count: int) -> None:
    """Do what `_emit_cells` does for the first `cell_count` regular cells, at least 16, of four color clocks each."""
    playfield, mode = machine.playfield, machine.antic.mode & 15
    first_color_clock = 2 * to_int64(get_dma_schedule(machine).fetch_cycles[0]) + _get_signal_offset(machine)
    font_offset, (and_mask, xor_mask) = _get_font_offset(machine, 0xFC), _get_glyph_masks(machine)
    codes, pair_mask = load_vector(_PAIR_CODE_LANES, 4 * to_int64(_SIGNAL_TABLE_BY_MODE[mode])), broadcast_byte(3)
    for group in range(0, cell_count, LANE_COUNT):
        cell = min(group, cell_count - LANE_COUNT)  # the last group overlaps the one before it
        data, table_offsets = load_vector(playfield.line_buffer, cell), broadcast_byte(0)
        if mode < 8:
            name_classes, masks = shift_lanes(data, -5), join_words(and_mask, xor_mask)
            data = join_words(
                _read_glyph_bytes(machine, font_offset, cell), _read_glyph_bytes(machine, font_offset, cell + 8)
            )
            if mode < 4:
                data = data & look_up_lanes(masks, name_classes) ^ look_up_lanes(
                    masks, name_classes | broadcast_byte(8)
                )
            else:
                table_offsets = name_classes & broadcast_byte(4)
        signals = (
            look_up_lanes(codes, shift_lanes(data, -6) | table_offsets),
            look_up_lanes(codes, shift_lanes(data, -4) & pair_mask | table_offsets),
            look_up_lanes(codes, shift_lanes(data, -2) & pair_mask | table_offsets),
            look_up_lanes(codes, data & pair_mask | table_offsets),
        )
        store_interleaved(playfield.signal, first_color_clock + 4 * cell, signals)


@inline
def _emit_cells(machine: Machine, first_fetch: int, end_fetch: int, is_regular: bool) -> None:
    """Generate the signal for the fetches from `first_fetch` up to `end_fetch`.

    `is_regular` is a compile-time constant: the fetches are evenly spaced and all read memory.
    """
    playfield, schedule, mode = machine.playfield, get_dma_schedule(machine), machine.antic.mode & 15
    offset = _get_signal_offset(machine)
    table, early_fetch_count = to_int64(_SIGNAL_TABLE_BY_MODE[mode]) << 8, schedule.early_fetch_count
    stride = to_int64(CYCLES_PER_FETCH[mode])
    cycle = to_int64(schedule.fetch_cycles[first_fetch & 127])
    if mode >= 8:
        for cell in range(first_fetch, end_fetch):
            cycle = cycle if is_regular else to_int64(schedule.fetch_cycles[cell & 127])
            signal_index = table + to_int64(
                playfield.line_buffer[np.uint64(cell if is_regular else cell - early_fetch_count & 63)]
            )
            store_int64(playfield.signal, 2 * cycle + offset, _SIGNALS[signal_index])
            if mode < 10:
                store_int64(playfield.signal, 2 * cycle + offset + 8, _SIGNALS[signal_index + 256])
            cycle += stride
        return
    page_mask, name_mask = (0xFC, 0x7F) if mode < 6 else (0xFE, 0x3F)
    font_offset = _get_font_offset(machine, page_mask)
    color_shift = 7 if mode < 6 else 6
    and_mask, xor_mask = _get_glyph_masks(machine)
    for cell in range(first_fetch, end_fetch):
        cycle = cycle if is_regular else to_int64(schedule.fetch_cycles[cell & 127])
        name = to_int64(playfield.line_buffer[np.uint64(cell if is_regular else cell - early_fetch_count & 63)])
        glyph = to_int64(machine.memory[np.uint64(font_offset + (name & name_mask) * 8)])
        if not is_regular and schedule.is_undriven[cycle + GLYPH_LAG_CYCLES & 127]:
            glyph = to_int64(machine.beam.bus_values[cycle + GLYPH_LAG_CYCLES & 127])
        if mode < 4:
            signal_index = (glyph & and_mask >> (name >> 2 & 56) ^ xor_mask >> (name >> 2 & 56)) & 0xFF
        else:
            signal_index = table + (name >> color_shift << 8) + glyph
        store_int64(playfield.signal, 2 * cycle + offset, _SIGNALS[signal_index])
        cycle += stride


@noinline
def _emit_irregular_cells(machine: Machine, first_fetch: int, end_fetch: int) -> None:
    _emit_cells(machine, first_fetch, end_fetch, False)


@inline
def _clear_signal(machine: Machine, start: int, end: int) -> None:
    signal = machine.playfield.signal
    while start + 8 <= end:
        store_int64(signal, start, 0)
        start += 8
    if start < end:
        store_int64(signal, start, load_int64(signal, start) & -1 << 8 * (end - start))


@noinline
def emit_signal(machine: Machine, end_color_clock: int) -> None:
    """Generate the current line's signal up to `end_color_clock`."""
    playfield, schedule, mode = machine.playfield, get_dma_schedule(machine), machine.antic.mode
    start, end_color_clock = playfield.emitted_color_clock & 0xFF, min(end_color_clock, 232)
    if end_color_clock <= start:
        return
    playfield.emitted_color_clock = end_color_clock
    if not start:
        # In high resolution an empty shift register still outputs playfield.
        for color_clock in range(0, 240, LANE_COUNT):
            store_vector(playfield.signal, color_clock, broadcast_byte(4 * is_hires_mode(mode)))
    if mode < 2:
        return
    end_cycle = end_color_clock - _FETCH_DELAY_COLOR_CLOCKS + 1 >> 1
    if playfield.is_loading:
        _load_line_buffer(machine, end_cycle)
    first_fetch, end_fetch = (
        max(playfield.emitted_cell_count, schedule.early_fetch_count),
        to_int64(schedule.fetches_before[max(end_cycle, 0) & 127]),
    )
    playfield.emitted_cell_count, regular_end_fetch = (
        end_fetch,
        max(min(end_fetch, schedule.regular_fetch_count), first_fetch),
    )
    is_vectorizable = not first_fetch and regular_end_fetch >= LANE_COUNT and CYCLES_PER_FETCH[mode & 15] == 2
    if is_vectorizable and machine.control.optimizations & Optimization.VECTOR_SIGNAL.value:
        _emit_vectors(machine, regular_end_fetch)
    else:
        _emit_cells(machine, first_fetch, regular_end_fetch, True)
    if regular_end_fetch < end_fetch:
        _emit_irregular_cells(machine, regular_end_fetch, end_fetch)
    width = playfield.settings >> 24 & 3
    _clear_signal(machine, start, min(end_color_clock, to_int64(_LEFT_EDGES[width])))
    _clear_signal(machine, max(start, to_int64(_RIGHT_EDGES[width])), end_color_clock)


@inline
def mark_fetched_pages(machine: Machine) -> None:
    """Flag the pages that this line reads, so that writes to them call `synchronize_before_write`."""
    page_flags, chbase = machine.derived.page_flags, machine.playfield.settings & 0xFC
    if machine.playfield.is_loading:
        page_flags[machine.antic.scan_address >> 8 & 0xFF] |= PAGE_SCREEN
        page_flags[_add_within_4k(machine.antic.scan_address, 127) >> 8] |= PAGE_SCREEN
    if is_text_mode(machine.antic.mode) and not page_flags[chbase] & PAGE_FONT:
        for page in range(4):
            page_flags[chbase | page] |= PAGE_FONT


@inline
def _latch_settings(machine: Machine) -> None:
    antic = machine.antic
    machine.playfield.settings = (
        antic.chbase | antic.chactl << 8 | (antic.hscrol & 1) << 16 | (antic.dmactl & DMACTL_WIDTH_MASK) << 24
    )
    mark_fetched_pages(machine)


@inline
def begin_line(machine: Machine) -> None:
    """Reset the fetch and signal positions, and latch the settings for a new line."""
    playfield = machine.playfield
    playfield.fetch_count = playfield.emitted_cell_count = playfield.emitted_color_clock = 0
    if machine.antic.mode >= 2:
        playfield.is_loading = machine.antic.is_first_row
        _latch_settings(machine)


@noinline
def apply_settings(machine: Machine, color_clock: int) -> None:
    """Apply the current CHBASE, CHACTL, HSCROL and DMACTL from `color_clock` of this line."""
    if machine.antic.mode >= 2 and color_clock < HBLANK_START_COLOR_CLOCK:
        if color_clock > FIRST_VISIBLE_COLOR_CLOCK:
            emit_signal(machine, color_clock)
        _latch_settings(machine)


@inline
def _load_before_write(machine: Machine, cycle: int) -> None:
    _load_line_buffer(machine, cycle if machine.antic.mode < 8 else cycle - BITMAP_LAG_CYCLES)


@inline
def _emit_before_write(machine: Machine, cycle: int) -> None:
    emit_signal(machine, 2 * (cycle - GLYPH_LAG_CYCLES + 1) + _FETCH_DELAY_COLOR_CLOCKS)


@inline
def synchronize_before_write(machine: Machine, address: int, cycle: int) -> None:
    """Complete the fetches of `address` that precede a write on `cycle`. Unflag its page if it is no longer in use."""
    page_flags, page, scan_address = machine.derived.page_flags, address >> 8 & 0xFF, machine.antic.scan_address
    if page_flags[page] & PAGE_SCREEN:
        if not machine.playfield.is_loading or (address ^ scan_address) & 0xF000 or page - (scan_address >> 8) & 15 > 1:
            page_flags[page] &= ~PAGE_SCREEN
        elif address - scan_address & 0xFFF < 128:
            _load_before_write(machine, cycle)
    if page_flags[page] & PAGE_FONT:
        machine.derived.font_versions[page >> 2] += 1
        if not is_text_mode(machine.antic.mode) or (page ^ machine.playfield.settings) & 0xFC:
            for page_index in range(4):
                page_flags[page & 0xFC | page_index] &= ~PAGE_FONT
        else:
            invalidate_line_batch(machine)
            if address & 7 == _get_glyph_row(machine):
                _emit_before_write(machine, cycle)


@noinline
def synchronize_before_remap(machine: Machine, cycle: int) -> None:
    """Complete the fetches from banked memory that precede a bank switch on `cycle`."""
    if machine.playfield.is_loading and machine.antic.scan_address >= 0x4000:
        _load_before_write(machine, cycle)
    if is_text_mode(machine.antic.mode) and machine.playfield.settings & 0xFF >= 0x40:
        invalidate_line_batch(machine)
        _emit_before_write(machine, cycle)
