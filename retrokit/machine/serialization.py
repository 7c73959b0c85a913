"""Converts the machine state to and from the keys of a saved file, independently of the struct layout.

The keys are a file format and must not change; the tables map them to struct fields. An integer field that is added
after format version 1 needs a `default`, so that older files still load. Derived values and stale data in unused parts
of the struct are omitted, so two machines in the same state export the same values.
"""

from collections.abc import Callable, Mapping
from typing import NamedTuple

import numpy as np

from retrokit.jit.structs import ByteArray, Int64Array
from retrokit.machine.state import (
    COLOR_CLOCKS_PER_LINE,
    CYCLES_PER_LINE,
    FRAMEBUFFER_STRIDE,
    LINE_BUFFER_SIZE,
    NO_DEADLINE,
    OS_ROM,
    SHADOW_RAM,
    VBLANK_LINE,
    VISIBLE_LINE_COUNT,
    FlashState,
    Machine,
)
from retrokit.machine.state_view import INDEX, MachineView

type SavedValues = Mapping[str, int | bytes]


class SavedInteger(NamedTuple):
    """An integer field: its index in `MachineView.words`, its valid range, and its value if a file lacks the key."""

    word_index: int
    valid_values: range
    default: int | None = None


class SavedList(NamedTuple):
    """A variable-length list, saved as little-endian 64-bit entries. All members are indices in `MachineView.words`."""

    entry_indices: Int64Array
    end_index: int  # of the field that counts the entries appended
    start_index: int | None = None  # of the field that counts the entries removed from a ring buffer


def _map_elements(
    key: str, word_indices: Int64Array, valid_values: range, default: int | None = None
) -> dict[str, SavedInteger]:
    return {
        f"{key}.{index}": SavedInteger(word_index, valid_values, default)
        for index, word_index in enumerate(word_indices)
    }


_BOOLEAN, _BYTE, _ADDRESS = range(2), range(256), range(1 << 16)
_TIMESTAMP, _INT64 = range(-(1 << 20), NO_DEADLINE + 1), range(-(1 << 63), 1 << 63)

SAVED_INTEGERS = {
    "cpu.jammed": SavedInteger(INDEX.cpu.jammed, _BOOLEAN),
    "cpu.resetting": SavedInteger(INDEX.cpu.is_reset_pending, _BOOLEAN),
    "cpu.nmi_event": SavedInteger(INDEX.cpu.nmi_event, range(4)),
    "cpu.irq_sources": SavedInteger(INDEX.cpu.irq_sources, range(4)),
    "cpu.a": SavedInteger(INDEX.cpu.a, _BYTE),
    "cpu.x": SavedInteger(INDEX.cpu.x, _BYTE),
    "cpu.y": SavedInteger(INDEX.cpu.y, _BYTE),
    "cpu.s": SavedInteger(INDEX.cpu.s, _BYTE),
    "cpu.p": SavedInteger(INDEX.cpu.p, _BYTE),
    "cpu.pc": SavedInteger(INDEX.cpu.pc, _ADDRESS),
    "cpu.count": SavedInteger(INDEX.cpu.cpu_cycle, range(1 << 56)),
    "cpu.last_poll": SavedInteger(INDEX.cpu.last_poll, range(1 << 56)),
    "cpu.nmi_due": SavedInteger(INDEX.cpu.nmi_cpu_cycle, _TIMESTAMP),
    "cpu.irq_due": SavedInteger(INDEX.cpu.irq_start_cpu_cycle, _TIMESTAMP),
    "cpu.irq_over": SavedInteger(INDEX.cpu.irq_end_cpu_cycle, _TIMESTAMP),
    "beam.now": SavedInteger(INDEX.beam.current_cycle, range(1 << 56)),
    "beam.first_count": SavedInteger(INDEX.beam.first_cpu_cycle, range(1 << 56)),
    "beam.stall_count": SavedInteger(INDEX.beam.stall_cpu_cycle, _TIMESTAMP),
    "beam.stall_until": SavedInteger(INDEX.beam.stall_end_cycle, _TIMESTAMP),
    "beam.watch_from": SavedInteger(INDEX.beam.bus_sample_cycle, _TIMESTAMP),
    "antic.status_waits": SavedInteger(INDEX.antic.is_status_pending, _BOOLEAN),
    "antic.nmi_raised": SavedInteger(INDEX.antic.is_nmi_raised, _BOOLEAN),
    "antic.first_row": SavedInteger(INDEX.antic.is_first_row, _BOOLEAN),
    "antic.ended": SavedInteger(INDEX.antic.has_mode_line_ended, _BOOLEAN),
    "antic.scrolling": SavedInteger(INDEX.antic.is_scrolling, _BOOLEAN),
    "antic.entering_scroll": SavedInteger(INDEX.antic.is_entering_scroll, _BOOLEAN),
    "antic.leaving_scroll": SavedInteger(INDEX.antic.is_leaving_scroll, _BOOLEAN),
    "antic.phantom_cycle": SavedInteger(INDEX.antic.phantom_cycle, range(4)),
    "antic.chactl": SavedInteger(INDEX.antic.chactl, range(16)),
    "antic.hscrol": SavedInteger(INDEX.antic.hscrol, range(16)),
    "antic.vscrol": SavedInteger(INDEX.antic.vscrol, range(16)),
    "antic.row": SavedInteger(INDEX.antic.row, range(16)),
    "antic.last_row": SavedInteger(INDEX.antic.last_row, range(16)),
    "antic.mode": SavedInteger(INDEX.antic.mode, range(16)),
    "antic.dmactl": SavedInteger(INDEX.antic.dmactl, _BYTE),
    "antic.pmbase": SavedInteger(INDEX.antic.pmbase, _BYTE),
    "antic.chbase": SavedInteger(INDEX.antic.chbase, _BYTE),
    "antic.nmien": SavedInteger(INDEX.antic.nmien, _BYTE),
    "antic.nmist": SavedInteger(INDEX.antic.nmist, _BYTE),
    "antic.line_status": SavedInteger(INDEX.antic.line_status, _BYTE),
    "antic.instruction": SavedInteger(INDEX.antic.instruction, _BYTE),
    "antic.waiting": SavedInteger(INDEX.antic.is_waiting_for_vblank, _BYTE),
    "antic.dlist": SavedInteger(INDEX.antic.dlist, _ADDRESS),
    "antic.frame_dlist": SavedInteger(INDEX.antic.frame_dlist, _ADDRESS),
    "antic.scan": SavedInteger(INDEX.antic.scan_address, _ADDRESS),
    "antic.plan_key": SavedInteger(INDEX.antic.dma_key, range(1 << 29)),
    "playfield.loading": SavedInteger(INDEX.playfield.is_loading, _BOOLEAN),
    "playfield.loaded": SavedInteger(INDEX.playfield.fetch_count, range(128)),
    "playfield.cells": SavedInteger(INDEX.playfield.emitted_cell_count, range(128)),
    "playfield.emitted": SavedInteger(INDEX.playfield.emitted_color_clock, range(COLOR_CLOCKS_PER_LINE + 5)),
    "playfield.settings": SavedInteger(INDEX.playfield.settings, range(1 << 29)),
    "gtia.active": SavedInteger(INDEX.gtia.is_active, _BOOLEAN),
    "gtia.hires": SavedInteger(INDEX.gtia.is_hires, _BOOLEAN),
    "gtia.shape_logged": SavedInteger(INDEX.gtia.has_logged_shape, _BOOLEAN),
    "gtia.latched_triggers": SavedInteger(INDEX.gtia.latched_triggers, range(16)),
    "gtia.applied": SavedInteger(INDEX.gtia.applied_count, range(128)),
    "gtia.drawn": SavedInteger(INDEX.gtia.rendered_color_clock, range(COLOR_CLOCKS_PER_LINE + 5)),
    "gtia.shifters": SavedInteger(INDEX.gtia.shifters, _INT64),
    "gtia.phases": SavedInteger(INDEX.gtia.phases, _INT64),
    "gtia.hits": SavedInteger(INDEX.gtia.collision_bits, _INT64),
    **_map_elements("gtia.live", INDEX.gtia.register_groups, _INT64),
    "pokey.audctl": SavedInteger(INDEX.pokey.audctl, _BYTE),
    "pokey.skctl": SavedInteger(INDEX.pokey.skctl, _BYTE),
    "pokey.irqen": SavedInteger(INDEX.pokey.irqen, _BYTE),
    "pokey.irq_latches": SavedInteger(INDEX.pokey.irq_latches, _BYTE),
    "pokey.errors": SavedInteger(INDEX.pokey.error_bits, _BYTE),
    "pokey.kbcode": SavedInteger(INDEX.pokey.kbcode, _BYTE),
    **_map_elements("pokey.ticks_left", INDEX.pokey.remaining_ticks, range(-1, 512)),
    "pokey.started": SavedInteger(INDEX.pokey.init_change_cycle, _TIMESTAMP),
    "pokey.noise_origin": SavedInteger(INDEX.pokey.noise_start_cycle, _TIMESTAMP),
    "pokey.pots_started": SavedInteger(INDEX.pokey.pot_scan_start_cycle, _TIMESTAMP),
    **_map_elements("pokey.fires", INDEX.pokey.underflow_cycles, _TIMESTAMP),
    **_map_elements("pokey.restarts", INDEX.pokey.restart_cycles, _TIMESTAMP),
    "serial.serout_full": SavedInteger(INDEX.serial.is_serout_full, _BOOLEAN),
    "serial.out_level": SavedInteger(INDEX.serial.out_level, _BOOLEAN),
    "serial.out_phase": SavedInteger(INDEX.serial.out_phase, _BOOLEAN),
    "serial.in_phase": SavedInteger(INDEX.serial.in_phase, _BOOLEAN),
    "serial.in_active": SavedInteger(INDEX.serial.is_input_active, _BOOLEAN),
    "serial.out_bits": SavedInteger(INDEX.serial.out_bit_count, range(16)),
    "serial.in_bits": SavedInteger(INDEX.serial.in_bit_count, range(16)),
    "serial.serout": SavedInteger(INDEX.serial.serout, _BYTE),
    "serial.out_shifter": SavedInteger(INDEX.serial.out_shifter, _BYTE),
    "serial.serin": SavedInteger(INDEX.serial.serin, _BYTE),
    "serial.in_shifter": SavedInteger(INDEX.serial.in_shifter, range(-1, 512)),
    "serial.out_due": SavedInteger(INDEX.serial.out_shift_cycle, _TIMESTAMP),
    "serial.out_started": SavedInteger(INDEX.serial.out_start_cycle, _TIMESTAMP),
    "serial.in_idle_since": SavedInteger(INDEX.serial.in_idle_cycle, _TIMESTAMP),
    **_map_elements("pia.edges", INDEX.pia.edges, range(4)),
    **_map_elements("pia.outputs", INDEX.pia.outputs, _BYTE),
    **_map_elements("pia.directions", INDEX.pia.directions, _BYTE),
    **_map_elements("pia.controls", INDEX.pia.controls, _BYTE),
    "inputs.shift": SavedInteger(INDEX.inputs.shift, _BOOLEAN),
    "inputs.break_key": SavedInteger(INDEX.inputs.break_key, _BOOLEAN),
    "inputs.triggers": SavedInteger(INDEX.inputs.triggers, range(16)),
    "inputs.console": SavedInteger(INDEX.inputs.console, range(16)),
    "inputs.sticks": SavedInteger(INDEX.inputs.sticks, _BYTE),
    "inputs.key": SavedInteger(INDEX.inputs.key, range(-1, 256)),
    "banking.cartridge_setting": SavedInteger(INDEX.banking.cartridge_setting, _BYTE),
    **_map_elements("flash.states", INDEX.flash.states, range(len(FlashState)), default=0),
    **_map_elements("flash.is_identifying", INDEX.flash.is_identifying, _BOOLEAN, default=0),
    "flash.last_write_cycle": SavedInteger(INDEX.flash.last_write_cycle, _TIMESTAMP, default=0),
    **_map_elements("second_pokey.written", INDEX.second_pokey.written_values, _BYTE, default=0),
    "second_pokey.init_change_cycle": SavedInteger(INDEX.second_pokey.init_change_cycle, _TIMESTAMP, default=0),
    "second_pokey.noise_start_cycle": SavedInteger(INDEX.second_pokey.noise_start_cycle, _TIMESTAMP, default=0),
}
_SAVED_ARRAYS: dict[str, Callable[[Machine], ByteArray]] = {
    "beam.bus_values": lambda state: state.beam.bus_values[:128],
    "playfield.buffer": lambda state: state.playfield.line_buffer[:LINE_BUFFER_SIZE],
    "playfield.signal": lambda state: state.playfield.signal[:240],
    "gtia.written": lambda state: state.gtia.written_values[:32],
    "pokey.written": lambda state: state.pokey.written_values[:16],
    "inputs.paddles": lambda state: state.inputs.paddles[:8],
}
_SAVED_LISTS = {
    "antic.changes": SavedList(INDEX.antic.changes, INDEX.antic.change_count),
    "gtia.log": SavedList(INDEX.gtia.write_log, INDEX.gtia.log_count),
    "serial.sent": SavedList(INDEX.serial.sent_bytes, INDEX.serial.sent_count),
    "serial.queue": SavedList(INDEX.serial.queue, INDEX.serial.queue_tail, INDEX.serial.queue_head),
    "serial.queue_starts": SavedList(INDEX.serial.queue_start_cycles, INDEX.serial.queue_tail, INDEX.serial.queue_head),
}


def _read_all_ram(view: MachineView) -> bytes:
    """Return the main 64 KB, followed by each extended bank."""
    memory = np.array(view.memory[: view.ram_end])
    for block, source in enumerate(view.state.banking.source_offsets):
        if SHADOW_RAM <= source < OS_ROM and block != 0xD000 >> 11:
            memory[source : source + 0x800] = memory[block << 11 : block + 1 << 11]
    return memory[:0x4000].tobytes() + memory[SHADOW_RAM : view.ram_end].tobytes()


def export_state(view: MachineView) -> dict[str, int | bytes]:
    """Return the state of `view`, by saved-file key."""
    view.native.synchronize_chips(view.address)
    words = view.words
    arrays = {key: get_array(view.state).tobytes() for key, get_array in _SAVED_ARRAYS.items()}
    if not words[INDEX.playfield.emitted_color_clock]:  # the signal is left over from an earlier line
        arrays["playfield.signal"] = bytes(len(arrays["playfield.signal"]))
    for key, field in _SAVED_LISTS.items():
        start, capacity = 0 if field.start_index is None else words[field.start_index], len(field.entry_indices)
        entries = [words[field.entry_indices[index % capacity]] for index in range(start, words[field.end_index])]
        arrays[key] = np.array(entries[-capacity:], "<i8").tobytes()
    if view.flash_image:
        arrays["flash.modified_blocks"] = view.state.flash.modified_blocks.tobytes()
        arrays["flash.changes"] = view.flash_image.get_changes()
    return {
        **{key: words[field.word_index] for key, field in SAVED_INTEGERS.items()},
        **arrays,
        "ram": _read_all_ram(view),
        "picture": view.framebuffer.tobytes(),
        "picture_so_far": view.render_partial_frame().tobytes(),
    }


def import_state(view: MachineView, values: SavedValues) -> None:
    """Replace the state of `view` with `values`. Raise ValueError, leaving `view` unusable, if a value is invalid."""
    words = view.words
    for key, integer in SAVED_INTEGERS.items():
        value = values.get(key, integer.default)
        _require_valid(key, isinstance(value, int) and value in integer.valid_values)
        words[integer.word_index] = int(value or 0)
    for key, get_array in _SAVED_ARRAYS.items():
        array = get_array(view.state)
        array.data[:] = _get_bytes(values, key, range(len(array), len(array) + 1))
    for key, field in _SAVED_LISTS.items():
        entries = np.frombuffer(_get_bytes(values, key, range(0, 8 * len(field.entry_indices) + 1, 8)), "<i8")
        np.asarray(words)[field.entry_indices[0] :][: len(entries)] = entries
        words[field.end_index] = len(entries)
    words[INDEX.serial.queue_head] = 0
    words[INDEX.cpu.reported_trap] = -1
    _derive_beam_position(view)
    _validate_timestamps(view)
    # The renderer indexes its buffers by the mode, at the positions of the fetches that the DMA key schedules.
    _require_valid("antic.mode", words[INDEX.antic.dma_key] & 15 in (0, words[INDEX.antic.mode]))

    size = VISIBLE_LINE_COUNT * FRAMEBUFFER_STRIDE
    for key, pixels in (("picture", view.framebuffer), ("picture_so_far", view.back_buffer)):
        pixels[:] = np.frombuffer(_get_bytes(values, key, range(size, size + 1)), np.uint8).reshape(pixels.shape)
    size = 0x4000 + view.ram_end - SHADOW_RAM
    ram = _get_bytes(values, "ram", range(size, size + 1))
    view.memory[:0x4000], view.memory[SHADOW_RAM : view.ram_end] = ram[:0x4000], ram[0x4000:]
    _import_flash(view, values)
    view.state.banking.source_offsets[:] = 0
    view.native.remap_memory(view.address)
    view.native.rebuild_derived_state(view.address)
    view.native.synchronize_chips(view.address)


def _import_flash(view: MachineView, values: SavedValues) -> None:
    if not view.flash_image:
        return
    flags = view.state.flash.modified_blocks
    values = {"flash.modified_blocks": bytes(len(flags)), "flash.changes": b"", **values}  # for format version 1
    flags.data[:] = _get_bytes(values, "flash.modified_blocks", range(len(flags), len(flags) + 1))
    size = view.flash_image.changes_size
    view.flash_image.load_changes(_get_bytes(values, "flash.changes", range(size, size + 1)))


def _derive_beam_position(view: MachineView) -> None:
    words = view.words
    elapsed_line_count, lines_per_frame = (
        words[INDEX.beam.current_cycle] // CYCLES_PER_LINE,
        words[INDEX.control.lines_per_frame],
    )
    words[INDEX.beam.line_start_cycle] = elapsed_line_count * CYCLES_PER_LINE
    words[INDEX.beam.line] = elapsed_line_count % lines_per_frame
    words[INDEX.beam.frame] = (elapsed_line_count - VBLANK_LINE) // lines_per_frame + 1


def _validate_timestamps(view: MachineView) -> None:
    """Reject timestamps so inconsistent that advancing the chips to the beam would not finish in practical time."""
    words = view.words
    current_cycle, cpu_cycle = words[INDEX.beam.current_cycle], words[INDEX.cpu.cpu_cycle]
    _require_valid("beam.first_count", 0 <= cpu_cycle - words[INDEX.beam.first_cpu_cycle] < CYCLES_PER_LINE)
    _require_valid("beam.stall_count", words[INDEX.beam.stall_cpu_cycle] >= cpu_cycle)
    if words[INDEX.beam.stall_cpu_cycle] != NO_DEADLINE:
        _require_valid(
            "beam.stall_until", 0 <= words[INDEX.beam.stall_end_cycle] - current_cycle <= 2 * CYCLES_PER_LINE
        )
    for key, field in SAVED_INTEGERS.items():
        if key.startswith(("pokey.fires", "pokey.restarts", "serial.out_due")):
            _require_valid(key, words[field.word_index] >= current_cycle)
    _require_valid("serial.queue_starts", bool((view.state.serial.queue_start_cycles >= 0).all()))


def _get_bytes(values: SavedValues, key: str, valid_sizes: range) -> bytes:
    value = values.get(key)
    _require_valid(key, isinstance(value, bytes) and len(value) in valid_sizes)
    return bytes(value or b"")


def _require_valid(key: str, is_valid: bool) -> None:
    if not is_valid:
        raise ValueError(f"the field {key} is missing or has an impossible value")
