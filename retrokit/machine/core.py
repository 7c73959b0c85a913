"""The Python interface of the compiled machine."""

from collections import Counter
from collections.abc import Callable
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

from retrokit.machine import serialization
from retrokit.machine.cartridge_types import Cartridge
from retrokit.machine.register_dump import dump_chip_registers
from retrokit.machine.state import (
    BACK_BUFFER_STRIDE,
    CODE_GUARDED,
    CODE_OS_TRAP,
    CODE_TRAP,
    CYCLES_PER_LINE,
    FIRST_VISIBLE_LINE,
    PIA_LINE_LOW,
    PIA_LINE_MODE_MASK,
    POLY17_PERIOD,
    SECOND_POKEY_ADDRESS_BIT,
    VBLANK_LINE,
    VISIBLE_LINE_COUNT,
    Optimization,
    StopReason,
    TraceEvent,
    TraceMode,
)
from retrokit.machine.state_view import (
    HARDWARE_ADDRESSES,
    INDEX,
    CpuView,
    MachineView,
    VideoStandard,
    load_run_function,
)

__all__ = ["Core", "Optimization", "StopReason", "TraceEvent", "TraceMode"]

_STOP_REASONS: tuple[Any, ...] = (None, *StopReason)  # indexing is faster than calling the enum
# Word indices of the fields on hot paths.
_CURRENT_CYCLE, _LINE_START_CYCLE = INDEX.beam.current_cycle, INDEX.beam.line_start_cycle
_FRAME, _LINE = INDEX.beam.frame, INDEX.beam.line
_TRACE_COUNT, _SOUND_COUNT = INDEX.log_counts.trace, INDEX.log_counts.sound
_TRACE_MODE, _IS_LOGGING_SOUND = INDEX.control.trace_mode, INDEX.control.is_logging_sound
_PORT_B_CONTROL: int = INDEX.pia.controls[1]

_SNAPSHOT_OFFSET = 8 * INDEX.cpu.a  # the first field of `Machine.cpu`
_FIRST_FRAME_END_CYCLE = VBLANK_LINE * CYCLES_PER_LINE
_MAX_SKIPPED_FRAME_COUNT = 128
_MAX_DETECTION_VOLUME_COUNT = 64  # a routine that only detects the second POKEY writes fewer volumes


class Core:
    """An 800XL or 130XE, created in its power-on state. Between runs it is stopped at an instruction boundary."""

    def __init__(
        self,
        os_rom: bytes,
        basic_rom: bytes,
        video_standard: VideoStandard,
        memory_kb: int = 64,
        cartridge: Cartridge | None = None,
        is_stereo: bool = False,
    ) -> None:
        view = self._view = MachineView(video_standard, memory_kb)
        state = view.state
        self._native, self._address, self._words, self._memory = view.native, view.address, view.words, view.memory
        self._run_until = load_run_function(is_tracing=False)
        self.state, self.address = state, view.address  # the `Machine` struct, for other compiled modules
        self._trap_counts: Counter[int] = Counter()
        self._uninterrupted_frame_count = 0  # frames run with frame skip since the last early stop
        self._sound_log, self._trace = np.asarray(state.sound_log), np.asarray(state.trace_log)
        self._slots_before = np.asarray(state.dma_schedules)["slots_before"]
        self._transfer_buffer = state.transfer_buffer.data
        self._chips_and_ram = view.bytes[_SNAPSHOT_OFFSET : view.get_byte_offset(state.memory) + view.ram_end]
        self._pixel_buffers = view.bytes[
            view.get_byte_offset(state.framebuffer) : view.get_byte_offset(state.code_flags)
        ]
        self.frame_cycles = self._words[INDEX.control.lines_per_frame] * CYCLES_PER_LINE
        self.cycles_per_second = 1_773_447 if video_standard == "pal" else 1_789_772.5
        self.cpu = CpuView(view)
        view.install_roms(os_rom, basic_rom)
        if cartridge:
            view.insert_cartridge(cartridge)
        self.flash_image = view.flash_image
        self._words[INDEX.control.second_pokey_mask] = SECOND_POKEY_ADDRESS_BIT * is_stereo
        self._words[INDEX.cpu.is_reset_pending] = True
        self._native.remap_memory(self._address)
        self._native.rebuild_derived_state(self._address)

    # Time and execution

    @property
    def cycles(self) -> int:
        """The cycle on which the next instruction starts, counted from power-on."""
        return self._words[_CURRENT_CYCLE]

    @property
    def frame(self) -> int:
        """The number of completed frames. A frame ends when vertical blank starts, on line 248."""
        return self._words[_FRAME]

    @property
    def scanline(self) -> int:
        """The beam's current line."""
        return self._words[_LINE]

    @property
    def beam_cycle(self) -> int:
        """The beam's cycle within the current line, 0 to 113."""
        return self._words[_CURRENT_CYCLE] - self._words[_LINE_START_CYCLE]

    def frame_end(self, frames: int = 1) -> int:
        """Return the cycle at which `frames` more frames will have ended."""
        return _FIRST_FRAME_END_CYCLE + (self._words[_FRAME] + frames - 1) * self.frame_cycles

    def run_until(self, end_cycle: int, drain_trace: Callable[[], object] | None = None) -> StopReason:
        """Run to the first instruction boundary at or after `end_cycle`, or to an earlier stop. Return the reason.

        A trap stops the run once, before its instruction; the next run executes that instruction. A run with a compact
        trace can skip rendering if it can call `drain_trace`, instead of stopping with LOG_FULL.
        """
        words = self._words
        while end_cycle - words[_CURRENT_CYCLE] > 3 * self.frame_cycles and self._can_skip_frames(bool(drain_trace)):
            frame_count = min((end_cycle - self.frame_end(0)) // self.frame_cycles, 1 + self._uninterrupted_frame_count)
            stop_reason = self._run_with_frame_skip(min(frame_count, _MAX_SKIPPED_FRAME_COUNT), drain_trace)
            if stop_reason != StopReason.DEADLINE:
                self._uninterrupted_frame_count = 0
                return stop_reason
            self._uninterrupted_frame_count += frame_count
            if drain_trace:  # which may have requested a pause
                return StopReason.LOG_FULL
        return cast(StopReason, _STOP_REASONS[self._run_until(self._address, end_cycle, True)])

    def _can_skip_frames(self, can_drain_trace: bool) -> bool:
        max_trace_mode = TraceMode.COMPACT if can_drain_trace else TraceMode.OFF
        is_logging = self._words[_TRACE_MODE] > max_trace_mode or self._words[_IS_LOGGING_SOUND]
        return not is_logging and bool(self._words[INDEX.control.optimizations] & Optimization.FRAME_SKIP.value)

    def _run_with_frame_skip(self, frame_count: int, drain_trace: Callable[[], object] | None) -> StopReason:
        """Run `frame_count` frames and render only the last."""
        initial_state, stop_reason = self._copy_chips_and_memory(), StopReason.LOG_FULL.value
        unrendered_frames = range(self.frame, self.frame + frame_count - 1)
        try:
            for end_cycle, is_rendering in (
                (self.frame_end(frame_count - 1), False),
                (self.frame_end(frame_count), True),
            ):
                while (stop_reason := self._run_until(self._address, end_cycle, is_rendering)) == StopReason.LOG_FULL:
                    assert drain_trace
                    drain_trace()
                if stop_reason != StopReason.DEADLINE:
                    break
                if drain_trace:
                    drain_trace()
        finally:  # also after an exception in `drain_trace`
            if unrendered_frames and self.frame <= unrendered_frames.stop:
                self._rerun_with_rendering(initial_state)
        return StopReason(stop_reason)

    def _rerun_with_rendering(self, initial_state: bytes) -> None:
        """Run from `initial_state` to the current cycle again, without a trace, and render the last two frames."""
        words, address, run_until = self._words, self._address, load_run_function(is_tracing=False)
        trace_mode, trace_count, reported_trap = words[_TRACE_MODE], words[_TRACE_COUNT], words[INDEX.cpu.reported_trap]
        render_start_cycle, end_cycle = self.frame_end(-1), self.cycles
        self._load_chips_and_memory(memoryview(initial_state))
        words[_TRACE_MODE] = TraceMode.OFF
        self._native.rebuild_derived_state(address)
        words[_TRACE_COUNT] = trace_count
        run_until(address, render_start_cycle, False)
        run_until(address, end_cycle, True)
        words[_TRACE_MODE], words[INDEX.cpu.reported_trap] = trace_mode, reported_trap

    def set_trap(self, address: int) -> None:
        """Stop runs before the instruction at `address`. Traps are reference-counted, and not part of a snapshot."""
        self._trap_counts[address] += 1
        self._view.code_flags[address] |= CODE_TRAP

    def clear_trap(self, address: int) -> None:
        """Undo one `set_trap` call for `address`."""
        self._trap_counts[address] -= 1
        if not self._trap_counts[address]:
            self._view.code_flags[address] &= ~CODE_TRAP

    def set_os_call_trap(self, address: int, guard: tuple[int, int] | None = None) -> None:
        """Set a permanent trap on the OS jump at `address`. It is active only while the ROM's three bytes are there.

        At most one such trap may have a `guard` of (table_address, minimum). That trap also requires the byte at
        table_address + X to be at least minimum.
        """
        self._view.code_flags[address] |= CODE_OS_TRAP | (CODE_GUARDED if guard else 0)
        if guard:
            self._words[INDEX.control.guard_table_address], self._words[INDEX.control.guard_minimum] = guard

    @property
    def is_isolated(self) -> bool:
        """Whether DMA and interrupts are disabled."""
        return bool(self._words[INDEX.control.is_isolated])

    def set_isolated(self, is_isolated: bool) -> None:
        """Give the CPU every cycle and no interrupts if `is_isolated`, or else restore normal operation."""
        self._native.set_isolated(self._address, is_isolated)

    @property
    def optimizations(self) -> Optimization:
        """The enabled optimizations; all by default."""
        return Optimization(self._words[INDEX.control.optimizations])

    @optimizations.setter
    def optimizations(self, optimizations: Optimization) -> None:
        self._words[INDEX.control.optimizations] = optimizations

    # Memory

    def peek(self, address: int) -> int:
        """Return the value of a CPU read of `address`, without side effects."""
        return self._native.peek_byte(self._address, address) if 0xD000 <= address < 0xD800 else self._memory[address]

    def read_memory(self, address: int, size: int) -> bytes:
        """Return `size` bytes from `address` as the CPU sees them, without side effects, truncated at $FFFF."""
        end = min(address + size, 0x10000)
        data = bytearray(self._memory[address:end])
        for register in range(max(address, HARDWARE_ADDRESSES.start), min(end, HARDWARE_ADDRESSES.stop)):
            data[register - address] = self.peek(register)
        return bytes(data)

    def poke(self, address: int, value: int) -> None:
        """Write the byte `value` to `address`, as `write_memory` does."""
        self._native.poke_byte(self._address, address, value)

    def write_memory(self, address: int, data: bytes) -> None:
        """Write `data` from `address` as the CPU would, in zero cycles: ROM is unchanged and chips react."""
        data = data[: 0x10000 - address]
        self._transfer_buffer[: len(data)] = data
        self._native.write_block(self._address, address, len(data))

    def read_antic_memory(self, address: int, size: int) -> bytes:
        """Return `size` bytes from `address` in ANTIC's bank. The range must not cross a 16 KB boundary."""
        start = address + self._words[INDEX.banking.antic_offsets[0] + (address >> 14)]
        return bytes(self._memory[start : start + size])

    def chip_registers(self) -> dict[str, dict[str, int]]:
        """Return the last value written to each register, by chip and by lower-case register name."""
        return dump_chip_registers(self._view)

    def get_dma_cycles(self) -> NDArray[np.bool_]:
        """Return, for each cycle of the current scanline, whether ANTIC takes it from the CPU."""
        slots_before = self._slots_before[self._words[INDEX.derived.dma_schedule_index]]
        return cast(NDArray[np.bool_], slots_before[1 : CYCLES_PER_LINE + 1] == slots_before[:CYCLES_PER_LINE])

    # Input

    def set_joystick(self, port: int, directions: int, is_fire_pressed: bool) -> None:
        """Set the joystick in `port`. `directions` is active high: up 1, down 2, left 4, right 8."""
        words, inputs = self._words, INDEX.inputs
        words[inputs.sticks] = words[inputs.sticks] & ~(15 << 4 * port) | directions << 4 * port
        self._native.set_triggers(self._address, words[inputs.triggers] & ~(1 << port) | is_fire_pressed << port)

    def set_paddle(self, paddle_index: int, position: int) -> None:
        """Set paddle `paddle_index` to `position`, 0 to 228."""
        self._view.paddles[paddle_index] = position

    def set_console_keys(self, key_mask: int) -> None:
        """Set the pressed console keys from `key_mask`: Start 1, Select 2, Option 4."""
        self._words[INDEX.inputs.console] = key_mask

    def set_key(self, key_code: int | None) -> None:
        """Press the key `key_code`, or release the current key if it is None."""
        self._native.set_key(self._address, -1 if key_code is None else key_code)

    def set_shift_key(self, is_pressed: bool) -> None:
        """Set the Shift key to `is_pressed`."""
        self._words[INDEX.inputs.shift] = is_pressed

    def set_break_key(self, is_pressed: bool) -> None:
        """Set the Break key to `is_pressed`."""
        self._native.set_break_key(self._address, is_pressed)

    def reset(self) -> None:
        """Assert the reset line, as the Reset key does."""
        self._native.assert_reset(self._address)

    def seed_noise(self, seed: int) -> None:
        """Set the phase of the RANDOM register's LFSR from `seed`. Consecutive seeds give distant phases."""
        self._words[INDEX.pokey.noise_start_cycle] = self.cycles - seed * 81_001 % POLY17_PERIOD - POLY17_PERIOD

    # Serial bus

    @property
    def is_command_line_asserted(self) -> bool:
        """Whether the PIA drives the serial command line low."""
        return self._words[_PORT_B_CONTROL] & PIA_LINE_MODE_MASK == PIA_LINE_LOW

    def set_serial_monitoring(self, is_enabled: bool) -> None:
        """If `is_enabled`, stop runs when a byte has been sent or the command line has changed."""
        self._words[INDEX.control.is_monitoring_serial] = is_enabled

    def drain_serial_output(self) -> list[tuple[int, int]]:
        """Return (byte, cycles_per_bit) for each byte sent since the previous call."""
        words, serial = self._words, INDEX.serial
        byte_count, words[serial.sent_count] = words[serial.sent_count], 0
        return [(words[index] & 0xFF, words[index] >> 8) for index in serial.sent_bytes[:byte_count]]

    @property
    def last_serial_input_cycle(self) -> int:
        """The start cycle of the last byte given to `queue_serial_input`, which may be in the future, or 0 if none."""
        cycle_indexes, tail = INDEX.serial.queue_start_cycles, self._words[INDEX.serial.queue_tail]
        return int(self._words[cycle_indexes[(tail - 1) % len(cycle_indexes)]]) if tail else 0

    def queue_serial_input(self, data: bytes, delay_cycles: int, cycles_per_bit: int) -> None:
        """Queue `data` from a device at `cycles_per_bit`, starting `delay_cycles` after now or the end of the queue."""
        for index, byte in enumerate(data):
            self._native.queue_serial_byte(self._address, byte, 0 if index else delay_cycles, cycles_per_bit)

    # Output

    def picture(self, partial: bool = False) -> NDArray[np.uint8]:
        """Return the last complete frame's color codes. If `partial`, overlay the current frame up to the beam."""
        return self._view.render_partial_frame() if partial else self._view.framebuffer.copy()

    def set_sound_logging(self, is_enabled: bool) -> None:
        """Clear the sound log, and log writes if `is_enabled`. It starts with all registers, as after a restore."""
        self._words[_IS_LOGGING_SOUND], self._words[_SOUND_COUNT] = is_enabled, 0
        self._native.log_sound_registers(self._address)

    @property
    def lacks_second_pokey(self) -> bool:
        """Whether the machine is mono, and the program plays sound at the addresses of a second POKEY."""
        return self._words[INDEX.second_pokey.mirrored_volume_count] > _MAX_DETECTION_VOLUME_COUNT

    def drain_sound_log(self) -> NDArray[Any]:
        """Return the `SoundLogEntry` array since the previous call. The next run overwrites it."""
        entry_count, self._words[_SOUND_COUNT] = self._words[_SOUND_COUNT], 0
        return self._sound_log[:entry_count]

    def set_trace_mode(self, mode: TraceMode) -> None:
        """Record the trace in `mode` from now on. TraceMode.OFF also clears it."""
        self._run_until, self._words[_TRACE_MODE] = load_run_function(mode != TraceMode.OFF), mode
        if mode == TraceMode.OFF:
            self._words[_TRACE_COUNT] = 0

    def drain_trace(self) -> NDArray[Any]:
        """Return the `TraceEntry` array since the previous call. The next run overwrites it."""
        entry_count, self._words[_TRACE_COUNT] = self._words[_TRACE_COUNT], 0
        return self._trace[:entry_count]

    # Snapshots and saved states

    def take_snapshot(self) -> bytes:
        """Return a snapshot that `restore_snapshot` accepts on an identically configured machine in this process."""
        row_count = self._words[_LINE] - FIRST_VISIBLE_LINE + 1
        back_buffer_size = row_count * BACK_BUFFER_STRIDE if 0 < row_count <= VISIBLE_LINE_COUNT else 0
        return self._copy_chips_and_memory(self._pixel_buffers[: self._view.framebuffer.size + back_buffer_size])

    def restore_snapshot(self, snapshot: bytes) -> None:
        """Replace the machine state with `snapshot`, a result of `take_snapshot`."""
        pixel_data = self._load_chips_and_memory(memoryview(snapshot))
        self._pixel_buffers[: len(pixel_data)] = pixel_data
        self._native.rebuild_derived_state(self._address)

    def _copy_chips_and_memory(self, suffix: bytes | memoryview = b"") -> bytes:
        return b"".join((self._chips_and_ram, self.flash_image.get_changes() if self.flash_image else b"", suffix))

    def _load_chips_and_memory(self, data: memoryview) -> memoryview:
        """Load `data`, a result of `_copy_chips_and_memory`, and return its suffix."""
        size = len(self._chips_and_ram)
        self._chips_and_ram[:], data = data[:size], data[size:]
        if not self.flash_image:
            return data
        size = self.flash_image.changes_size
        self.flash_image.load_changes(data[:size])
        return data[size:]

    def export_state(self) -> dict[str, int | bytes]:
        """Return the machine state by saved-file key."""
        return serialization.export_state(self._view)

    def import_state(self, values: serialization.SavedValues) -> None:
        """Replace the machine state with `values`. Raise ValueError if a value is missing or invalid."""
        serialization.import_state(self._view, values)
