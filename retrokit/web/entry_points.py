"""The compiled functions that a page's JavaScript calls."""

from retrokit.harness.video.artifact_filter import filter_frame
from retrokit.harness.video.artifact_frame import PIXEL_COUNT
from retrokit.jit.decorators import entry_point, inline
from retrokit.jit.intrinsics import copy_bytes
from retrokit.machine import mmu
from retrokit.machine.audio.channels import render_batch
from retrokit.machine.audio.state import MAX_BATCH_WRITES
from retrokit.machine.drive.entry_points import execute_siov, get_device_id
from retrokit.machine.drive.state import DRIVE_DEVICE_ID, SIOV
from retrokit.machine.entry_points import assert_reset, poke_byte, set_break_key, set_key, set_triggers
from retrokit.machine.fast_run import run_until
from retrokit.machine.state import BASIC_ROM, CYCLES_PER_LINE, OS_ROM, VBLANK_LINE, StopReason
from retrokit.web.state import FRAME_ENDED, OS_ROM_START, SAMPLE_CAPACITY, Console

IS_WEBASSEMBLY = True

_SAMPLE_SCALE = 1 / 32768


@inline
def _apply_drive_stores(console: Console) -> None:
    drive = console.drive
    for store_index in range(drive.store_count):
        store = drive.stores[store_index]
        for index in range(store.size):
            poke_byte(console.machine, store.address + index, drive.buffer[store.offset + index])
    drive.store_count = 0


@inline
def _render_channel(console: Console, channel: int) -> int:
    """Store the samples of `channel` up to the current cycle after the existing ones, and return their count."""
    machine, synthesizer = console.machine, console.synthesizers[channel]
    entry_count, sample_count = machine.log_counts.sound, 0
    for first_index in range(0, max(entry_count, 1), MAX_BATCH_WRITES):
        write_count = min(entry_count - first_index, MAX_BATCH_WRITES)
        for index in range(write_count):
            entry, write = machine.sound_log[first_index + index], synthesizer.writes[index]
            write.cycle, write.register, write.value = entry.cycle, entry.register, entry.value
        end_cycle = machine.beam.current_cycle
        if first_index + write_count < entry_count:
            end_cycle = min(end_cycle, machine.sound_log[first_index + write_count].cycle)
        for index in range(render_batch(synthesizer, write_count, max(end_cycle, synthesizer.cycle))):
            position = console.sample_count + sample_count * console.channel_count + channel
            console.samples[position & SAMPLE_CAPACITY - 1] = synthesizer.samples[index] * _SAMPLE_SCALE
            sample_count += 1
    return sample_count


@inline
def _drain_sound_log(console: Console) -> None:
    """Append the samples up to the current cycle to `console.samples`."""
    sample_count = 0
    for channel in range(console.channel_count):
        sample_count += _render_channel(console, channel)
    console.sample_count += sample_count
    console.machine.log_counts.sound = 0


@entry_point
def unpack_memory(console: Console) -> None:
    """Undo the XOR with the OS ROM, with which `boot_image` stores the top of the CPU's memory in `console`."""
    memory = console.machine.memory
    for index in range(BASIC_ROM - OS_ROM):
        memory[OS_ROM_START + index] ^= memory[OS_ROM + index]


@entry_point
def begin_frame(console: Console) -> None:
    """Prepare `console` for `continue_frame`."""
    machine = console.machine
    console.end_cycle = (machine.beam.frame * machine.control.lines_per_frame + VBLANK_LINE) * CYCLES_PER_LINE
    console.sample_count = 0


@entry_point
def continue_frame(console: Console) -> int:
    """Run `console`. Return FRAME_ENDED, or after an SIOV call the DiskAccess to perform before the next call."""
    machine, drive = console.machine, console.drive
    _apply_drive_stores(console)
    while True:
        stop_reason = run_until(machine, console.end_cycle, True)
        _drain_sound_log(console)
        if stop_reason == StopReason.DEADLINE.value:
            return FRAME_ENDED
        if stop_reason == StopReason.TRAP.value and machine.cpu.pc == SIOV:
            is_selected = drive.geometry.sector_count > 0 and get_device_id(machine) == DRIVE_DEVICE_ID
            return execute_siov(machine, drive, is_selected, console.rts_address)


@entry_point
def set_joysticks(console: Console, directions: int, triggers: int) -> None:
    """Set both joysticks of `console`. `directions` has four active-high bits per port, and `triggers` one."""
    console.machine.inputs.sticks = directions
    if triggers != console.machine.inputs.triggers:
        set_triggers(console.machine, triggers)


@entry_point
def set_keyboard(console: Console, key_code: int, console_keys: int, is_shift_pressed: int, is_break: int) -> None:
    """Set the keyboard of `console` to `key_code` (or -1), `console_keys`, `is_shift_pressed` and `is_break`."""
    machine = console.machine
    machine.inputs.console, machine.inputs.shift = console_keys, is_shift_pressed
    set_break_key(machine, is_break)
    if key_code != machine.inputs.key:
        set_key(machine, key_code)


@entry_point
def press_reset(console: Console) -> None:
    """Press the Reset key of `console`."""
    assert_reset(console.machine)


@entry_point
def reload_cartridge(console: Console) -> None:
    """Map the cartridge of `console` again, after its saves have been copied to its image."""
    mmu.reload_cartridge(console.machine)


@entry_point
def advance_noise(console: Console, cycle_count: int) -> None:
    """Advance the RANDOM register of `console` by `cycle_count` cycles."""
    console.machine.pokey.noise_start_cycle -= cycle_count


@entry_point
def convert_pixels(console: Console) -> int:
    """Update `console.pixels` from the last complete frame, and return whether any has changed."""
    has_changed, frame, framebuffer = False, console.artifact_frame, console.machine.framebuffer
    if console.has_artifacts:
        copy_bytes(frame.codes, 0, framebuffer, 0, PIXEL_COUNT)
        filter_frame(frame, console.is_ntsc)
    for index in range(PIXEL_COUNT):
        pixel = console.palette[frame.indices[index] if console.has_artifacts else framebuffer[index]]
        has_changed |= pixel != console.pixels[index]
        console.pixels[index] = pixel
    return has_changed
