"""Advances the beam to a given CPU cycle, and processes the line ends, WSYNC stalls and timer events before it."""

from retrokit.jit.decorators import inline, noinline
from retrokit.jit.intrinsics import to_int64
from retrokit.machine.antic import display_list, playfield, pmg_dma
from retrokit.machine.gtia import framebuffer
from retrokit.machine.pokey import timers
from retrokit.machine.state import CYCLES_PER_LINE, NO_DEADLINE, VBLANK_LINE, Machine
from retrokit.machine.timing import get_dma_schedule, get_line_cycle


@inline
def _start_next_line(machine: Machine) -> None:
    beam = machine.beam
    playfield.finish_loading(machine)
    framebuffer.finish_line(machine)
    beam.line = beam.line + 1 if beam.line + 1 < machine.control.lines_per_frame else 0
    beam.line_start_cycle += CYCLES_PER_LINE
    beam.first_cpu_cycle = beam.end_cpu_cycle
    if beam.line == VBLANK_LINE:
        beam.frame += 1
        framebuffer.finish_frame(machine)
    display_list.begin_line(machine)


@inline
def _skip_batched_lines(machine: Machine, repeat_count: int) -> None:
    beam, slot_count = machine.beam, get_dma_schedule(machine).slot_count
    beam.line += repeat_count
    beam.line_start_cycle += repeat_count * CYCLES_PER_LINE
    beam.end_cpu_cycle += repeat_count * slot_count
    beam.first_cpu_cycle = beam.end_cpu_cycle - slot_count
    display_list.begin_batched_line(machine, repeat_count)


@noinline
def _process_line_batch(machine: Machine, line_count: int) -> None:
    machine.derived.batch_line_count -= line_count
    while line_count > 0:
        framebuffer.finish_line(machine)
        repeat_count = 1 + framebuffer.count_unchanged_lines(
            machine, pmg_dma.count_empty_pmg_lines(machine, line_count - 1)
        )
        _skip_batched_lines(machine, repeat_count)
        line_count -= repeat_count


@noinline
def advance_lines(machine: Machine, max_line_count: int) -> None:
    """Advance to the start of the next line or, within a scanline batch, by up to `max_line_count` lines."""
    if machine.derived.batch_line_count > 1:
        _process_line_batch(machine, min(machine.derived.batch_line_count - 1, max_line_count))
    else:
        _start_next_line(machine)


@noinline
def _advance_through_events(machine: Machine, cpu_cycle: int) -> int:
    beam = machine.beam
    while True:
        is_stalled = cpu_cycle >= beam.stall_cpu_cycle
        if is_stalled:
            cycle = min(beam.stall_end_cycle - beam.line_start_cycle, CYCLES_PER_LINE)
        elif cpu_cycle < beam.end_cpu_cycle:
            cycle = get_line_cycle(machine, cpu_cycle)
        else:
            cycle = CYCLES_PER_LINE
        if machine.pokey.next_event_cycle < beam.line_start_cycle + cycle:
            timers.advance_timers(machine, beam.line_start_cycle + cycle - 1, timers.get_scheduled_timer_mask(machine))
        if machine.antic.phantom_cycle and cycle >= pmg_dma.PHANTOM_DONE_CYCLE:
            pmg_dma.apply_phantom_fetches(machine)
        if cycle == CYCLES_PER_LINE:
            advance_lines(machine, 1)
        elif is_stalled:
            beam.first_cpu_cycle = beam.stall_cpu_cycle - to_int64(get_dma_schedule(machine).slots_before[cycle & 127])
            beam.end_cpu_cycle = beam.first_cpu_cycle + get_dma_schedule(machine).slot_count
            beam.stall_cpu_cycle = NO_DEADLINE
        else:
            machine.derived.deadline = 0
            return cycle


@inline
def advance_beam(machine: Machine, cpu_cycle: int) -> int:
    """Advance the beam to `cpu_cycle`, and return the corresponding line cycle."""
    beam = machine.beam
    if cpu_cycle < min(beam.end_cpu_cycle, beam.stall_cpu_cycle) and not machine.antic.phantom_cycle:
        cycle = get_line_cycle(machine, cpu_cycle)
        if machine.pokey.next_event_cycle >= beam.line_start_cycle + cycle:
            return cycle
    return _advance_through_events(machine, cpu_cycle)


@inline
def count_event_free_lines(machine: Machine, end_cycle: int) -> int:
    """Return the number of complete lines from the current one to `end_cycle`; 0 if an NMI or bus sample is pending."""
    if min(machine.cpu.nmi_cpu_cycle, machine.beam.bus_sample_cycle) != NO_DEADLINE or machine.antic.phantom_cycle:
        return 0
    return max(end_cycle - machine.beam.line_start_cycle, 0) // CYCLES_PER_LINE


@noinline
def extend_cpu_deadline(machine: Machine, cpu_cycle: int) -> bool:
    """Move the CPU loop's deadline past `cpu_cycle`. Return False if an event requires the scheduler instead."""
    beam, derived = machine.beam, machine.derived
    if derived.loop_period_cycles or not count_event_free_lines(machine, derived.next_event_cycle):
        return False
    if cpu_cycle >= beam.stall_cpu_cycle:
        _advance_through_events(machine, cpu_cycle)
    elif cpu_cycle >= beam.end_cpu_cycle:
        advance_lines(
            machine,
            derived.batch_line_count and (cpu_cycle - beam.first_cpu_cycle) // get_dma_schedule(machine).slot_count,
        )
    line_count = count_event_free_lines(machine, derived.next_event_cycle)
    # Beam updates can be deferred over lines that read only font memory, because writes to font pages are trapped.
    # The trace needs the beam position of every instruction.
    can_defer = not (pmg_dma.has_pmg_dma(machine) or machine.control.trace_mode)
    deferred_line_count = max(min(line_count, derived.batch_line_count) - 1, 0) if can_defer else 0
    derived.deadline = min(
        beam.end_cpu_cycle + deferred_line_count * get_dma_schedule(machine).slot_count, beam.stall_cpu_cycle
    )
    return line_count > 0 and cpu_cycle < min(beam.end_cpu_cycle, beam.stall_cpu_cycle)
