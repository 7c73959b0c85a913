"""Compiled computation of the four timers' underflow cycles from AUDF, AUDCTL and SKCTL.

A change of clock, joining or two-tone mode reloads the affected timers; the chip would keep their counts.
"""

from retrokit.jit.decorators import inline, noinline
from retrokit.machine.audio.state import AudioTimer, SynthesizerState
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
from retrokit.machine.state import NO_DEADLINE


@inline
def is_in_init_mode(state: SynthesizerState) -> bool:
    """Return whether SKCTL selects initialization mode, which stops the slow clocks and the LFSRs."""
    return state.skctl & RUNNING_MASK == 0


@inline
def find_next_underflow(timer: AudioTimer, end_cycle: int) -> int:
    """Return the next underflow cycle of `timer`, or a cycle at or after `end_cycle`. A new AUDF applies on reload."""
    while timer.underflow_cycle > timer.reload_cycle and timer.reload_cycle < end_cycle:
        timer.underflow_cycle = timer.reload_cycle + timer.first_delay_cycles
        timer.reload_cycle += timer.period_cycles
    return timer.underflow_cycle


@inline
def _skip_within_period(timer: AudioTimer, end_cycle: int) -> int:
    last_cycle = min(end_cycle - 1, timer.reload_cycle)
    underflow_count = (
        (last_cycle - timer.underflow_cycle) // timer.interval_cycles + 1 if timer.underflow_cycle <= last_cycle else 0
    )
    timer.underflow_cycle += underflow_count * timer.interval_cycles
    return underflow_count


@noinline
def skip_underflows(timer: AudioTimer, end_cycle: int) -> int:
    """Skip all underflows of `timer` before `end_cycle` in constant time, and return their count."""
    underflow_count = _skip_within_period(timer, end_cycle)
    if timer.reload_cycle < end_cycle:
        period_count = (end_cycle - 1 - timer.reload_cycle) // timer.period_cycles
        timer.reload_cycle += period_count * timer.period_cycles
        timer.underflow_cycle = timer.reload_cycle + timer.first_delay_cycles
        timer.reload_cycle += timer.period_cycles
        underflow_count += period_count * max(
            (timer.period_cycles - timer.first_delay_cycles) // timer.interval_cycles + 1, 0
        ) + _skip_within_period(timer, end_cycle)
    return underflow_count


@inline
def _get_tick_cycles(state: SynthesizerState, timer_index: int) -> int:
    if has_fast_clock(state.audctl, timer_index) and (timer_index & 1 == 0 or is_joined(state.audctl, timer_index)):
        return 1
    return get_slow_tick_cycles(state.audctl)


@noinline
def _set_periods(state: SynthesizerState, timer_index: int) -> None:
    timer, tick_cycles = state.channels[timer_index].timer, _get_tick_cycles(state, timer_index)
    delay_cycles = PIPELINE_CYCLES if tick_cycles == 1 else 0  # a slow clock's period absorbs the pipeline delay
    timer.first_delay_cycles = timer.interval_cycles = timer.period_cycles = (
        state.channels[timer_index].audf + 1
    ) * tick_cycles + delay_cycles
    if is_joined(state.audctl, timer_index):
        divisor = state.channels[timer_index | 1].audf << 8 | state.channels[timer_index & 2].audf
        timer.period_cycles = (divisor + 1) * tick_cycles + 2 * delay_cycles
        if timer_index & 1:
            timer.first_delay_cycles = timer.interval_cycles = timer.period_cycles
        else:
            timer.interval_cycles = 256 * tick_cycles


@inline
def _apply_two_tone_mode(state: SynthesizerState) -> None:
    """Shorten the periods: timer 2 restarts timers 1 and 2, as does timer 1 unless FORCE_BREAK is set."""
    restarting_index = int(
        state.skctl & FORCE_BREAK != 0
        or state.channels[1].timer.first_delay_cycles < state.channels[0].timer.first_delay_cycles
    )
    for timer_index in range(2):
        if _get_tick_cycles(state, timer_index) == 1:
            state.channels[timer_index].timer.first_delay_cycles += RESYNC_CYCLES
    state.channels[0].timer.period_cycles = state.channels[1].timer.period_cycles = state.channels[
        restarting_index
    ].timer.first_delay_cycles


@noinline
def _reload_timer(state: SynthesizerState, timer_index: int, cycle: int) -> None:
    timer, tick_cycles = state.channels[timer_index].timer, _get_tick_cycles(state, timer_index)
    start_cycle = cycle + PIPELINE_CYCLES
    if tick_cycles > 1:
        first_tick_cycle = state.clock_start_cycle + get_first_tick_delay(tick_cycles) + 1
        start_cycle = (
            NO_DEADLINE if is_in_init_mode(state) else start_cycle - (start_cycle - first_tick_cycle) % tick_cycles
        )
    timer.underflow_cycle = start_cycle + timer.first_delay_cycles
    timer.reload_cycle = start_cycle + timer.period_cycles


@inline
def _copy_timer(target: AudioTimer, source: AudioTimer) -> None:
    target.underflow_cycle, target.reload_cycle = source.underflow_cycle, source.reload_cycle
    target.first_delay_cycles, target.interval_cycles, target.period_cycles = (
        source.first_delay_cycles,
        source.interval_cycles,
        source.period_cycles,
    )


@noinline
def configure_timers(state: SynthesizerState, cycle: int, reload_all: bool) -> None:
    """Recompute the periods at `cycle`. Reload the timers whose clock changed, or all of them if `reload_all`."""
    for timer_index in range(4):
        _set_periods(state, timer_index)
    if state.skctl & TWO_TONE:
        _apply_two_tone_mode(state)
    for timer_index in range(4):
        timer, tick_cycles = state.channels[timer_index].timer, _get_tick_cycles(state, timer_index)
        clock_config = (
            tick_cycles << 8
            | int(is_joined(state.audctl, timer_index))
            | int(tick_cycles > 1 and is_in_init_mode(state)) << 1
        )
        clock_config |= state.skctl & TWO_TONE if timer_index < 2 else 0
        if reload_all or clock_config != timer.clock_config:
            timer.clock_config = clock_config
            _reload_timer(state, timer_index, cycle)
    for timer_index in range(2):
        _copy_timer(state.channels[timer_index].filter_timer, state.channels[timer_index + 2].timer)
