"""Converts between line cycles and CPU cycles, and drives the CPU's interrupt lines."""

from retrokit.jit.decorators import inline, noinline
from retrokit.jit.intrinsics import to_int64, unlikely
from retrokit.machine.state import FIRST_VISIBLE_LINE, NO_DEADLINE, VBLANK_LINE, DmaSchedule, Machine

POKEY_IRQ, PIA_IRQ = 1, 2

# The CPU polls its interrupt lines on the second-to-last cycle of an instruction.
POLL_LEAD_CPU_CYCLES = 2


@inline
def is_visible_line(line: int) -> bool:
    """Return whether scanline `line` is outside vertical blank."""
    return FIRST_VISIBLE_LINE <= line < VBLANK_LINE


@inline
def get_dma_schedule(machine: Machine) -> DmaSchedule:
    """Return the current line's DMA schedule."""
    return machine.dma_schedules[machine.derived.dma_schedule_index & 0x7FF]


@inline
def get_cpu_cycle(machine: Machine, cycle: int) -> int:
    """Return the first CPU cycle at or after `cycle` of the current line."""
    return machine.beam.first_cpu_cycle + int(get_dma_schedule(machine).slots_before[min(max(cycle, 0), 127)])


@inline
def get_line_cycle(machine: Machine, cpu_cycle: int) -> int:
    """Return the line cycle of `cpu_cycle`. It can be slightly negative after idle iterations were skipped."""
    slot = cpu_cycle - machine.beam.first_cpu_cycle
    return slot if unlikely(slot < 0) else to_int64(get_dma_schedule(machine).cycle_of_slot[slot & 127])


@inline
def get_interrupt_poll_cycle(machine: Machine, cycle: int) -> int:
    """Return the first instruction boundary, as a CPU cycle, that sees an interrupt line change on `cycle`."""
    return min(get_cpu_cycle(machine, cycle) + POLL_LEAD_CPU_CYCLES, machine.beam.stall_cpu_cycle + 1)


@inline
def request_reschedule(machine: Machine) -> None:
    """Exit the CPU loop after the current instruction, because the next event has changed."""
    machine.derived.deadline = machine.derived.next_event_cycle = 0


@inline
def invalidate_line_batch(machine: Machine) -> None:
    """End the scanline batch, because the following lines may now differ from the current one."""
    machine.derived.batch_line_count = 0
    machine.derived.deadline = min(machine.derived.deadline, machine.beam.end_cpu_cycle)


@inline
def request_stop(machine: Machine, reason: int) -> None:
    """End the run after the current instruction, with the StopReason `reason`."""
    machine.control.stop_reason = reason
    request_reschedule(machine)


@noinline
def drive_irq(machine: Machine, source: int, is_asserted: bool, absolute_cycle: int) -> None:
    """Set the IRQ output of `source` to `is_asserted` at `absolute_cycle`."""
    cpu = machine.cpu
    sources = cpu.irq_sources | source if is_asserted else cpu.irq_sources & ~source
    if sources and not cpu.irq_sources:
        cpu.irq_start_cpu_cycle = get_interrupt_poll_cycle(machine, absolute_cycle - machine.beam.line_start_cycle)
        cpu.irq_end_cpu_cycle = NO_DEADLINE
        # A loop that clears the I flag is no longer idle.
        machine.derived.loop_iteration_count = machine.derived.loop_period_cycles = 0
        request_reschedule(machine)
    elif cpu.irq_sources and not sources:
        cpu.irq_end_cpu_cycle = get_interrupt_poll_cycle(machine, absolute_cycle - machine.beam.line_start_cycle)
    cpu.irq_sources = sources
