"""The compiled functions that Python calls. Each acts at the cycle on which the last run stopped.

`state_view.MachineEntryPoints` declares their signatures for callers. `fast_run` and `traced_run` run the machine.
"""

from retrokit.jit.decorators import entry_point, inline
from retrokit.machine import bus, mmu, pia, scanlines, scheduler
from retrokit.machine.antic import dma, playfield
from retrokit.machine.antic import registers as antic
from retrokit.machine.cpu.instructions import select_vector
from retrokit.machine.gtia import registers as gtia
from retrokit.machine.pokey import irq, serial, stereo, timers
from retrokit.machine.pokey import registers as pokey
from retrokit.machine.pokey.clocks import AUDCTL, KEYBOARD_SCAN, SKCTL
from retrokit.machine.pokey.write_log import log_sound_write
from retrokit.machine.state import (
    COLOR_CLOCKS_PER_LINE,
    CONSOL,
    CYCLES_PER_LINE,
    NO_DEADLINE,
    OS_ROM,
    PAGE_HARDWARE,
    PAGE_ROM,
    SERIAL_QUEUE_CAPACITY,
    SPEAKER_REGISTER,
    VISIBLE_LINE_COUNT,
    Machine,
)
from retrokit.machine.timing import PIA_IRQ, drive_irq, get_cpu_cycle

# All that the CPU loops call. Each loop is a separate object, which is compiled in parallel and only if it is used.
EXPORTS = (
    scheduler.process_events,
    scanlines.extend_cpu_deadline,
    bus.read_bus,
    bus.read_sampled_memory,
    bus.write_bus,
    select_vector,
)

_GTIA_LOG_FLUSH_THRESHOLD = 48


@inline
def _get_current_line_cycle(machine: Machine) -> int:
    return min(max(machine.beam.current_cycle - machine.beam.line_start_cycle, 0), CYCLES_PER_LINE - 1)


@entry_point
def peek_byte(machine: Machine, address: int) -> int:
    """Return the value of a CPU read of `address`, without side effects."""
    return bus.peek_bus(machine, address, _get_current_line_cycle(machine))


@entry_point
def poke_byte(machine: Machine, address: int, value: int) -> None:
    """Write `value` to `address` as the CPU would, without advancing time."""
    stall = machine.beam.stall_cpu_cycle, machine.beam.stall_end_cycle
    bus.write_bus(machine, address & 0xFFFF, value & 0xFF, machine.cpu.cpu_cycle)
    machine.beam.stall_cpu_cycle, machine.beam.stall_end_cycle = stall  # a host write to WSYNC must not stall the CPU
    if machine.gtia.log_count > _GTIA_LOG_FLUSH_THRESHOLD:  # the host can write any number of times within one line
        gtia.render_line_until(machine, 2 * _get_current_line_cycle(machine))
        gtia.apply_logged_writes(machine, COLOR_CLOCKS_PER_LINE)
        machine.gtia.log_count = machine.gtia.applied_count = 0


@entry_point
def write_block(machine: Machine, address: int, size: int) -> None:
    """Write the first `size` bytes of `machine.transfer_buffer` to consecutive addresses from `address`."""
    for index in range(size):
        poke_byte(machine, address + index, machine.transfer_buffer[index & 0xFFFF])


@entry_point
def log_sound_registers(machine: Machine) -> None:
    """Log the current value of each sound register, for a consumer that has not seen the earlier writes."""
    for register in range(AUDCTL + 1):
        log_sound_write(machine, machine.beam.current_cycle, register, machine.pokey.written_values[register])
    log_sound_write(machine, machine.beam.current_cycle, SKCTL, machine.pokey.skctl)
    log_sound_write(machine, machine.beam.current_cycle, SPEAKER_REGISTER, machine.gtia.written_values[CONSOL] >> 3 & 1)
    stereo.log_registers(machine)


@entry_point
def rebuild_derived_state(machine: Machine) -> None:
    """Recompute `machine.derived` and clear the logs."""
    derived = machine.derived
    derived.cache_generation = derived.cache_generation + 1 & 0xFFFFFF
    for page in range(256):
        derived.page_flags[page] = PAGE_ROM if machine.banking.source_offsets[page >> 3] >= OS_ROM else 0
    for page in range(0xD0, 0xD0 if machine.control.has_flat_memory else 0xD8):
        derived.page_flags[page] = PAGE_HARDWARE
    for row in range(VISIBLE_LINE_COUNT):
        derived.dirty_rows[row] = True
    derived.batch_line_count = 0
    dma.reschedule_line(machine)
    playfield.mark_fetched_pages(machine)
    machine.control.stop_reason = machine.log_counts.trace = machine.log_counts.sound = 0
    log_sound_registers(machine)


@entry_point
def remap_memory(machine: Machine) -> None:
    """Map the banks that PORTB and the cartridge select."""
    mmu.remap_memory(machine)


@entry_point
def assert_reset(machine: Machine) -> None:
    """Assert the reset line, which is connected to the CPU, ANTIC and the PIA."""
    for register in (antic.DMACTL, antic.NMIEN):
        poke_byte(machine, antic.BASE_ADDRESS + register, 0)
    for register in (3, 2, 1, 0):
        pia.write_register(machine, register, 0, _get_current_line_cycle(machine))
    for port in range(2):
        machine.pia.outputs[port] = machine.pia.controls[port] = machine.pia.edges[port] = 0
    drive_irq(machine, PIA_IRQ, False, machine.beam.current_cycle)
    machine.cpu.is_reset_pending, machine.cpu.nmi_cpu_cycle = True, NO_DEADLINE


@entry_point
def set_isolated(machine: Machine, is_isolated: int) -> None:
    """Disable DMA and interrupts if `is_isolated`, or else enable them again."""
    machine.control.is_isolated, machine.derived.batch_line_count = is_isolated, 0
    machine.antic.dma_key = machine.antic.dma_key & ~dma.NO_DMA | dma.NO_DMA * is_isolated
    dma.reschedule_line(machine)
    cpu_cycle_offset = machine.cpu.cpu_cycle - get_cpu_cycle(machine, _get_current_line_cycle(machine))
    machine.beam.first_cpu_cycle += cpu_cycle_offset
    machine.beam.end_cpu_cycle += cpu_cycle_offset


@entry_point
def set_triggers(machine: Machine, triggers: int) -> None:
    """Set the joystick triggers from `triggers`, one active-high bit per port."""
    machine.inputs.triggers = triggers
    gtia.latch_triggers(machine)


@entry_point
def set_key(machine: Machine, key_code: int) -> None:
    """Press the key `key_code`, or release the current key if it is -1."""
    is_new = machine.inputs.key < 0 or (key_code ^ machine.inputs.key) & 0x3F != 0
    machine.inputs.key = key_code
    if is_new:
        pokey.scan_keyboard(machine, machine.beam.current_cycle)


@entry_point
def set_break_key(machine: Machine, is_pressed: int) -> None:
    """Set the Break key to `is_pressed`; a new press latches its IRQ."""
    if is_pressed and not machine.inputs.break_key and machine.pokey.skctl & KEYBOARD_SCAN:
        irq.latch_interrupt(machine, irq.BREAK_KEY, machine.beam.current_cycle)
    machine.inputs.break_key = is_pressed


@entry_point
def queue_serial_byte(machine: Machine, byte: int, delay_cycles: int, cycles_per_bit: int) -> None:
    """Queue `byte` from a device at `cycles_per_bit`, starting `delay_cycles` after now or the end of the queue."""
    port = machine.serial
    timers.advance_timers(machine, machine.beam.current_cycle - 1, timers.ALL_TIMERS)
    start_cycle = machine.beam.current_cycle
    if port.queue_head < port.queue_tail:
        last_index = port.queue_tail - 1 & SERIAL_QUEUE_CAPACITY - 1
        start_cycle = max(
            start_cycle, port.queue_start_cycles[last_index] + serial.FRAME_BITS * (port.queue[last_index] >> 8)
        )
    if port.queue_tail - port.queue_head < SERIAL_QUEUE_CAPACITY:
        port.queue[port.queue_tail & SERIAL_QUEUE_CAPACITY - 1] = (cycles_per_bit & 0xFFFF) << 8 | byte
        port.queue_start_cycles[port.queue_tail & SERIAL_QUEUE_CAPACITY - 1] = start_cycle + delay_cycles
        port.queue_tail += 1
    timers.schedule_next_event(machine)


@entry_point
def synchronize_chips(machine: Machine) -> None:
    """Update the lazily evaluated POKEY timers and GTIA output to the beam position."""
    timers.advance_timers(machine, machine.beam.current_cycle - 1, timers.ALL_TIMERS)
    if machine.gtia.is_active:
        gtia.render_line_until(machine, min(2 * _get_current_line_cycle(machine), COLOR_CLOCKS_PER_LINE))
