"""POKEY's four timers as the CPU observes them: interrupts and serial clocks. `audio.timers` models them for sound.

Each timer stores the cycle of its next underflow. Timers are updated lazily: on an access to POKEY, or when an
observable underflow is due.
"""

from retrokit.jit.decorators import inline, noinline
from retrokit.jit.intrinsics import to_int64
from retrokit.machine.pokey import irq, serial
from retrokit.machine.pokey.clocks import (
    FORCE_BREAK,
    PIPELINE_CYCLES,
    RESYNC_CYCLES,
    RUNNING_MASK,
    TWO_TONE,
    get_first_tick_delay,
    get_slow_tick_cycles,
    has_fast_clock,
    is_joined,
)
from retrokit.machine.state import NO_DEADLINE, Machine, Optimization

ALL_TIMERS = 15  # a timer mask has one bit per timer

# In SKCTL: unless these bits are clear, a timer clocks the serial port; timer 4 clocks its input.
_SERIAL_CLOCK_MASK, _INPUT_CLOCK_MASK = 0x70, 0x30


@inline
def _get_clock_cycles(machine: Machine, timer: int) -> int:
    """Return the period of the clock that is selected for `timer`, or 0 if that clock is stopped."""
    if not timer & 1 and has_fast_clock(machine.pokey.audctl, timer):
        return 1
    return get_slow_tick_cycles(machine.pokey.audctl) if machine.pokey.skctl & RUNNING_MASK else 0


@inline
def _get_tick_cycles(machine: Machine, timer: int) -> int:
    """Return the clock period of `timer`, or 0 if it is stopped or clocked by another timer."""
    if (timer & 1 and is_joined(machine.pokey.audctl, timer)) or (timer & 2 and serial.is_awaiting_start_bit(machine)):
        return 0
    return _get_clock_cycles(machine, timer)


@inline
def _get_period_cycles(machine: Machine, timer: int) -> int:
    """Return the period of `timer` while it runs. For the low timer of a joined pair, return the pair's period."""
    audf_values, tick_cycles = machine.pokey.written_values, _get_clock_cycles(machine, timer)
    tick_count, delay_cycles = to_int64(audf_values[2 * timer & 7]) + 1, PIPELINE_CYCLES
    if is_joined(machine.pokey.audctl, timer):
        tick_count, delay_cycles = tick_count + 256 * to_int64(audf_values[2 * timer + 2 & 7]), 2 * PIPELINE_CYCLES
    return tick_count + delay_cycles if tick_cycles == 1 else tick_count * tick_cycles


@noinline
def _load_counter(machine: Machine, timer: int, absolute_cycle: int, tick_count: int) -> None:
    pokey, tick_cycles = machine.pokey, _get_tick_cycles(machine, timer)
    if not tick_cycles:
        pokey.underflow_cycles[timer & 3], pokey.remaining_ticks[timer & 3] = NO_DEADLINE, tick_count
        return
    phase = pokey.init_change_cycle + get_first_tick_delay(tick_cycles)
    first_tick_cycle = absolute_cycle + 1 + (0 if tick_cycles == 1 else (phase - absolute_cycle - 1) % tick_cycles)
    pokey.underflow_cycles[timer & 3], pokey.remaining_ticks[timer & 3] = (
        first_tick_cycle + (tick_count - 1) * tick_cycles + PIPELINE_CYCLES,
        0,
    )


@inline
def _reload_counter(machine: Machine, timer: int, absolute_cycle: int) -> None:
    _load_counter(machine, timer, absolute_cycle, to_int64(machine.pokey.written_values[2 * timer & 7]) + 1)


@inline
def _get_irq_bit(timer: int) -> int:
    return 0 if timer == 2 else 4 if timer == 3 else 1 << timer


@inline
def get_pair_mask(timer: int) -> int:
    """Return the mask of `timer` and the timer that it can be joined to."""
    return 3 << (timer & 2)


@inline
def get_observable_timer_mask(machine: Machine, interrupt_mask: int) -> int:
    """Return the mask of the timers whose underflows affect the serial port or the IRQs in `interrupt_mask`."""
    if not machine.control.optimizations & Optimization.LAZY_TIMERS.value:
        return ALL_TIMERS
    timer_mask = (
        interrupt_mask & 3 | interrupt_mask << 1 & 8 | (get_pair_mask(3) if serial.is_receiving(machine) else 0)
    )
    if serial.is_sending(machine):
        timer_mask |= ALL_TIMERS if machine.pokey.skctl & TWO_TONE else get_pair_mask(serial.get_output_timer(machine))
    if timer_mask & 3 and (is_joined(machine.pokey.audctl, 0) or machine.pokey.skctl & TWO_TONE):
        timer_mask |= 3
    return timer_mask | 4 if timer_mask & 8 and is_joined(machine.pokey.audctl, 2) else timer_mask


@inline
def get_scheduled_timer_mask(machine: Machine) -> int:
    """Return the mask of the timers whose next underflow can change what the CPU observes."""
    return get_observable_timer_mask(machine, machine.pokey.irqen & ~machine.pokey.irq_latches)


@inline
def _get_input_timer(machine: Machine) -> int:
    """Return the timer whose period is that of the serial input clock."""
    return 2 if is_joined(machine.pokey.audctl, 2) else 3


@inline
def _is_only_receiving(machine: Machine) -> bool:
    """Return whether timers 3 and 4 are observable only as the clock of a byte that is being received."""
    pokey = machine.pokey
    is_lazy = machine.control.optimizations & Optimization.LAZY_TIMERS.value
    has_other_use = serial.is_sending(machine) or pokey.irqen & ~pokey.irq_latches & _get_irq_bit(3) != 0
    is_clocked = pokey.skctl & _INPUT_CLOCK_MASK and pokey.skctl & RUNNING_MASK
    return bool(machine.serial.is_input_active and is_lazy and is_clocked and not has_other_use)


@inline
def _skip_whole_periods(machine: Machine, timer: int, absolute_cycle: int, end_cycle: int) -> None:
    """Advance `timer` (the low one, if joined) from its underflow on `absolute_cycle` by an even number of periods.

    That preserves the phases of the serial clocks.
    """
    pokey = machine.pokey
    is_restarting = pokey.restart_cycles[timer] != NO_DEADLINE or (timer < 2 and pokey.skctl & TWO_TONE != 0)
    if pokey.underflow_cycles[timer] > end_cycle or is_restarting:
        return
    period_cycles = _get_period_cycles(machine, timer)
    pair_count = (end_cycle - pokey.underflow_cycles[timer]) // (2 * period_cycles)
    if get_scheduled_timer_mask(machine) >> timer & 1:
        if timer < 2 or not _is_only_receiving(machine) or pokey.restart_cycles[3] != NO_DEADLINE:
            return
        if timer == _get_input_timer(machine):
            pair_count = serial.receive_data_bits(machine, absolute_cycle, period_cycles, pair_count)
    elif not is_joined(pokey.audctl, timer) and not pokey.skctl & _SERIAL_CLOCK_MASK:  # then there is no phase either
        pokey.underflow_cycles[timer] += (
            (end_cycle - pokey.underflow_cycles[timer]) // period_cycles + 1
        ) * period_cycles
        return
    pokey.underflow_cycles[timer] += 2 * period_cycles * pair_count


@noinline
def _handle_underflow(machine: Machine, timer: int, absolute_cycle: int, end_cycle: int) -> None:
    pokey = machine.pokey
    irq.latch_interrupt(machine, _get_irq_bit(timer), absolute_cycle)
    if timer == serial.get_output_timer(machine):
        serial.toggle_output_clock(machine, absolute_cycle)
    if timer == 3 and pokey.skctl & _INPUT_CLOCK_MASK:
        serial.toggle_input_clock(machine, absolute_cycle)
    is_sending_mark = machine.serial.out_level != 0 and not pokey.skctl & FORCE_BREAK
    if pokey.skctl & TWO_TONE and (timer == 1 or (timer == 0 and is_sending_mark)):
        pokey.restart_cycles[0] = pokey.restart_cycles[1] = absolute_cycle + RESYNC_CYCLES

    if not is_joined(machine.pokey.audctl, timer):
        _reload_counter(machine, timer, absolute_cycle)
        _skip_whole_periods(machine, timer & 3, absolute_cycle, end_cycle)
    elif timer & 1:
        _reload_counter(machine, timer, absolute_cycle)
        _reload_counter(machine, timer & 2, absolute_cycle)
        _skip_whole_periods(machine, timer & 2, absolute_cycle, end_cycle)
    else:
        _load_counter(machine, timer, absolute_cycle - PIPELINE_CYCLES, 256)
        high_timer = timer & 2 | 1
        pokey.remaining_ticks[high_timer] -= 1
        if pokey.remaining_ticks[high_timer] == 0:
            pokey.underflow_cycles[high_timer] = absolute_cycle + PIPELINE_CYCLES


@noinline
def suspend_timers(machine: Machine, absolute_cycle: int) -> None:
    """Convert underflow cycles to remaining ticks, before a clock change at `absolute_cycle`."""
    pokey = machine.pokey
    for timer in range(4):
        tick_cycles, remaining_cycles = (
            _get_tick_cycles(machine, timer),
            pokey.underflow_cycles[timer] - PIPELINE_CYCLES - absolute_cycle,
        )
        if pokey.underflow_cycles[timer] != NO_DEADLINE and tick_cycles and remaining_cycles > 0:
            pokey.underflow_cycles[timer], pokey.remaining_ticks[timer] = (
                NO_DEADLINE,
                (remaining_cycles + tick_cycles - 1) // tick_cycles,
            )


@noinline
def resume_timers(machine: Machine, absolute_cycle: int) -> None:
    """Convert remaining ticks to underflow cycles, after a clock change at `absolute_cycle`."""
    for timer in range(4):
        if timer & 2 and serial.is_awaiting_start_bit(machine):
            _reload_counter(machine, timer, absolute_cycle)
        elif machine.pokey.underflow_cycles[timer] == NO_DEADLINE:
            _load_counter(machine, timer, absolute_cycle, max(machine.pokey.remaining_ticks[timer], 1))


@inline
def _find_next_timer_cycle(machine: Machine, timer_mask: int) -> int:
    earliest_cycle = NO_DEADLINE
    for timer in range(4):
        if timer_mask >> timer & 1:
            earliest_cycle = min(
                earliest_cycle, machine.pokey.underflow_cycles[timer], machine.pokey.restart_cycles[timer]
            )
    return earliest_cycle


@inline
def _find_next_event_cycle(machine: Machine, timer_mask: int) -> int:
    start_bit_cycle = serial.get_next_start_bit_cycle(machine) if serial.is_receiving(machine) else NO_DEADLINE
    return min(start_bit_cycle, machine.serial.out_shift_cycle, _find_next_timer_cycle(machine, timer_mask))


@noinline
def schedule_next_event(machine: Machine) -> None:
    """Update `pokey.next_event_cycle`. Of a received byte, only the last bit is an event."""
    timer_mask, input_cycle = get_scheduled_timer_mask(machine), NO_DEADLINE
    if _is_only_receiving(machine):
        delay_cycles = (serial.count_remaining_toggles(machine) - 1) * _get_period_cycles(
            machine, _get_input_timer(machine)
        )
        input_cycle = _find_next_timer_cycle(machine, timer_mask & get_pair_mask(3)) + delay_cycles
        timer_mask &= ~get_pair_mask(3)
    machine.pokey.next_event_cycle = min(_find_next_event_cycle(machine, timer_mask), input_cycle)


@noinline
def advance_timers(machine: Machine, end_cycle: int, timer_mask: int) -> None:
    """Process all events up to and including `end_cycle`. `timer_mask` must include the scheduled timers."""
    pokey, port = machine.pokey, machine.serial
    absolute_cycle = _find_next_event_cycle(machine, timer_mask)
    while absolute_cycle <= end_cycle:
        if serial.is_receiving(machine) and absolute_cycle == serial.get_next_start_bit_cycle(machine):
            port.is_input_active, port.in_phase = True, 1
            pokey.restart_cycles[2] = pokey.restart_cycles[3] = absolute_cycle
        if absolute_cycle == port.out_shift_cycle:
            serial.shift_output(machine, absolute_cycle)
        for timer in range(4):
            if timer_mask >> timer & 1 and pokey.restart_cycles[timer] == absolute_cycle:
                pokey.restart_cycles[timer] = NO_DEADLINE
                _reload_counter(machine, timer, absolute_cycle)
        for timer in range(4):
            if timer_mask >> timer & 1 and pokey.underflow_cycles[timer] == absolute_cycle:
                _handle_underflow(machine, timer, absolute_cycle, end_cycle)
        absolute_cycle = _find_next_event_cycle(machine, timer_mask)
    if serial.is_receiving(machine):
        serial.sample_input_line(machine, end_cycle)
    schedule_next_event(machine)
