"""Python's access to the `Machine` struct: allocation, fast typed views, and the compiled entry points."""

from collections.abc import Callable
from functools import cache
from typing import Any, Literal, Protocol, cast

import numpy as np

from retrokit.jit import loader
from retrokit.jit.structs import ByteArray, Int64Array, allocate_struct, get_word_indices
from retrokit.machine.cartridge_types import CARTRIDGE_TYPES, UNMAPPED, Cartridge
from retrokit.machine.flash_image import FlashImage
from retrokit.machine.state import (
    BACK_BUFFER_STRIDE,
    BASIC_ROM,
    CARTRIDGE_ROM,
    CODE_INSTRUMENTED,
    EXTENDED_RAM,
    FIRST_VISIBLE_COLOR_CLOCK,
    FIRST_VISIBLE_LINE,
    FLASH_IDENTITY,
    FRAMEBUFFER_STRIDE,
    LINE_BUFFER_SIZE,
    MEMORY_END,
    NO_DEADLINE,
    OS_ROM,
    SHADOW_RAM,
    VISIBLE_LINE_COUNT,
    Machine,
    Optimization,
)

type VideoStandard = Literal["pal", "ntsc"]

LINES_PER_FRAME = {"pal": 312, "ntsc": 262}
EXTENDED_BANK_COUNTS = {64: 0, 128: 4, 320: 16, 576: 32, 1088: 64}  # by RAM size in KB
HARDWARE_ADDRESSES = range(0xD000, 0xD800)

# The compiled modules of a machine, in load order, and the one that tracing adds.
_CHIPS_MODULE, _FAST_RUN_MODULE = "retrokit.machine.entry_points", "retrokit.machine.fast_run"
DRIVE_MODULE = "retrokit.machine.drive.entry_points"
CORE_MODULES = _CHIPS_MODULE, _FAST_RUN_MODULE, DRIVE_MODULE
TRACED_RUN_MODULE = "retrokit.machine.traced_run"

INDEX = get_word_indices(Machine)  # `view.words[INDEX.cpu.pc]` is a fast form of `view.state.cpu.pc`


class MachineEntryPoints(Protocol):
    """The functions of `entry_points`, which documents them. `machine` is `MachineView.address`."""

    def peek_byte(self, machine: int, address: int) -> int: ...
    def poke_byte(self, machine: int, address: int, value: int) -> int: ...
    def write_block(self, machine: int, address: int, size: int) -> int: ...
    def log_sound_registers(self, machine: int) -> int: ...
    def rebuild_derived_state(self, machine: int) -> int: ...
    def remap_memory(self, machine: int) -> int: ...
    def assert_reset(self, machine: int) -> int: ...
    def set_isolated(self, machine: int, is_isolated: bool) -> int: ...
    def set_triggers(self, machine: int, triggers: int) -> int: ...
    def set_key(self, machine: int, key_code: int) -> int: ...
    def set_break_key(self, machine: int, is_pressed: bool) -> int: ...
    def queue_serial_byte(self, machine: int, byte: int, delay_cycles: int, cycles_per_bit: int) -> int: ...
    def synchronize_chips(self, machine: int) -> int: ...


def load_run_function(is_tracing: bool) -> Callable[[int, int, bool], int]:
    """Return `run_until` of `traced_run` if `is_tracing`, or else of `fast_run`. A `MachineView` must exist."""
    return loader.load_function(TRACED_RUN_MODULE if is_tracing else _FAST_RUN_MODULE, "run_until", 3)


@cache
def _build_bank_table(type_id: int) -> Int64Array:
    cartridge_type = CARTRIDGE_TYPES[type_id]
    return np.array([cartridge_type.map_banks(setting, cartridge_type.size >> 13) for setting in range(256)])


class MachineView:
    """Allocates a `Machine` in its power-off state, and provides views of its memory."""

    def __init__(self, video_standard: VideoStandard, memory_kb: int) -> None:
        loader.preload_modules(CORE_MODULES)
        self.native: MachineEntryPoints = loader.load_module(_CHIPS_MODULE, MachineEntryPoints)
        self.state, self.address = allocate_struct(Machine)
        state = self.state
        self.bytes = memoryview(cast(Any, state).base.view(np.uint8))
        self.words = words = self.bytes.cast("q")
        self.memory, self.code_flags = state.memory.data, state.code_flags.data
        self.ram_end = EXTENDED_RAM + EXTENDED_BANK_COUNTS[memory_kb] * 0x4000  # offset in `memory`
        self.framebuffer = state.framebuffer.reshape(VISIBLE_LINE_COUNT, FRAMEBUFFER_STRIDE)
        self.back_buffer = state.back_buffer.reshape(VISIBLE_LINE_COUNT, BACK_BUFFER_STRIDE)[:, :FRAMEBUFFER_STRIDE]
        self.gtia_registers = state.gtia.written_values.data
        self.pokey_registers = state.pokey.written_values.data
        self.flash_image: FlashImage | None = None
        self.paddles = state.inputs.paddles.data
        words[INDEX.control.lines_per_frame] = LINES_PER_FRAME[video_standard]
        words[INDEX.control.extended_bank_count] = EXTENDED_BANK_COUNTS[memory_kb]
        words[INDEX.control.optimizations] = ~Optimization(0)
        words[INDEX.inputs.key] = -1
        for index in (
            INDEX.cpu.nmi_cpu_cycle,
            INDEX.beam.stall_cpu_cycle,
            INDEX.beam.bus_sample_cycle,
            INDEX.pokey.next_event_cycle,
            INDEX.serial.out_shift_cycle,
            *INDEX.pokey.underflow_cycles,
            *INDEX.pokey.restart_cycles,
        ):
            words[index] = NO_DEADLINE
        self.code_flags[-3:] = bytes([CODE_INSTRUMENTED]) * 3
        self.paddles[:] = bytes([228]) * len(self.paddles)
        state.playfield.line_buffer[LINE_BUFFER_SIZE:] = 0xFF  # line buffer addresses without storage
        state.cartridge.bank_offsets[:] = UNMAPPED
        state.banking.source_offsets[8:] = range(SHADOW_RAM, SHADOW_RAM + 0xC000, 0x800)

    def get_byte_offset(self, field: ByteArray) -> int:
        """Return the offset in `self.bytes` of `field`, an array of `self.state`."""
        return field.ctypes.data - self.address

    def render_partial_frame(self) -> ByteArray:
        """Return the current frame up to the beam position, overlaid on the previous frame."""
        pixels, row = self.framebuffer.copy(), self.words[INDEX.beam.line] - FIRST_VISIBLE_LINE
        if 0 <= row < VISIBLE_LINE_COUNT:
            self.native.synchronize_chips(self.address)
            column = 2 * max(self.words[INDEX.gtia.rendered_color_clock] - FIRST_VISIBLE_COLOR_CLOCK, 0)
            pixels[:row], pixels[row, :column] = self.back_buffer[:row], self.back_buffer[row, :column]
        return pixels

    def install_roms(self, os_rom: bytes, basic_rom: bytes) -> None:
        """Store `os_rom` (16 KB) and `basic_rom` (8 KB), and reserve the chips' address range."""
        self.memory[OS_ROM:BASIC_ROM] = os_rom
        self.memory[BASIC_ROM:CARTRIDGE_ROM] = basic_rom
        start, end = HARDWARE_ADDRESSES.start, HARDWARE_ADDRESSES.stop
        self.memory[start:end] = b"\xff" * (end - start)
        start -= 3  # an instruction that starts here can extend into the chip registers
        self.code_flags[start:end] = bytes([CODE_INSTRUMENTED]) * (end - start)

    def insert_cartridge(self, cartridge: Cartridge) -> None:
        """Store the image and the bank switching tables of `cartridge`."""
        cartridge_type, port = CARTRIDGE_TYPES[cartridge.type_id], self.state.cartridge
        self.memory[CARTRIDGE_ROM : CARTRIDGE_ROM + cartridge_type.size] = cartridge.image
        port.selects_by_value, port.is_readable = cartridge_type.selects_by_value, cartridge_type.is_readable
        port.has_rom_window, port.lock_mask = cartridge_type.has_rom_window, cartridge_type.lock_mask
        if chip := cartridge_type.flash_chip:
            port.write_enable_mask, port.flash_chip.size = cartridge_type.write_enable_mask, chip.size
            port.flash_chip.sector_size = chip.sector_size
            port.flash_chip.command_address_mask = chip.command_address_mask
            # The third byte reports that the sector is unprotected.
            self.memory[FLASH_IDENTITY:MEMORY_END] = (chip.identity + bytes(2)) * ((MEMORY_END - FLASH_IDENTITY) // 4)
            self.flash_image = FlashImage(self.state, self.words, cartridge.image)
        port.decoded_addresses[:] = [low_byte in cartridge_type.decoded_addresses for low_byte in range(256)]
        port.bank_offsets[:] = _build_bank_table(cartridge.type_id)
        self.words[INDEX.banking.cartridge_setting] = cartridge_type.initial_setting


class _RegisterDescriptor:
    def __init__(self, word_index: int, mask: int) -> None:
        self._word_index, self._mask = word_index, mask

    def __get__(self, cpu: CpuView, _: type) -> int:
        return cpu.words[self._word_index]

    def __set__(self, cpu: CpuView, value: int) -> None:
        cpu.words[self._word_index] = value & self._mask


class CpuView:
    """Read and write access to the CPU registers between instructions."""

    a = _RegisterDescriptor(INDEX.cpu.a, 0xFF)
    x = _RegisterDescriptor(INDEX.cpu.x, 0xFF)
    y = _RegisterDescriptor(INDEX.cpu.y, 0xFF)
    s = _RegisterDescriptor(INDEX.cpu.s, 0xFF)
    p = _RegisterDescriptor(INDEX.cpu.p, 0xFF)
    pc = _RegisterDescriptor(INDEX.cpu.pc, 0xFFFF)
    jammed = _RegisterDescriptor(INDEX.cpu.jammed, 1)

    def __init__(self, view: MachineView) -> None:
        self.words = view.words
