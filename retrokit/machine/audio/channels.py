"""Compiled replay of the write log through POKEY's four channels and the console speaker.

The cost is per underflow, not per cycle, and an inaudible channel skips all its underflows in one step. Channels are
summed linearly: the chip's slight compression of loud sums is not modelled.
"""

from retrokit.jit.decorators import entry_point, inline, noinline
from retrokit.jit.intrinsics import to_int64
from retrokit.machine.audio.resampler import add_step, generate_samples
from retrokit.machine.audio.state import MAX_BATCH_WRITES, VOLUME_STEP, AudioChannel, AudioTimer, SynthesizerState
from retrokit.machine.audio.timers import configure_timers, find_next_underflow, is_in_init_mode, skip_underflows
from retrokit.machine.pokey.clocks import AUDCTL, SKCTL, STIMER
from retrokit.machine.pokey.lfsr import POLY4_BITS, POLY5_BITS, POLY9_BITS, POLY17_BITS
from retrokit.machine.state import NO_DEADLINE, POLY9_PERIOD, POLY17_PERIOD, SPEAKER_REGISTER

# AUDC bits
_VOLUME, _VOLUME_ONLY, _SQUARE, _POLY4, _NO_POLY5 = 0x0F, 0x10, 0x20, 0x40, 0x80
_PURE = _SQUARE | _NO_POLY5
# AUDCTL bits
_POLY9 = 0x80

_ULTRASONIC_CYCLES = 36  # at this period or less a pure tone is above 24 kHz, and only its average is output
_SPEAKER_LEVEL = 8 * VOLUME_STEP
_UNKNOWN_LEVEL = -1

# The channels receive the inverted LFSR output.


@inline
def _has_regular_period(timer: AudioTimer, period_cycles: int) -> bool:
    return timer.first_delay_cycles == timer.period_cycles == period_cycles and timer.underflow_cycle < NO_DEADLINE


@inline
def _is_ultrasonic(channel: AudioChannel) -> bool:
    period_cycles = channel.timer.period_cycles
    if (
        period_cycles > _ULTRASONIC_CYCLES
        or channel.audc & _PURE != _PURE
        or not _has_regular_period(channel.timer, period_cycles)
    ):
        return False
    return not channel.is_filtered or _has_regular_period(channel.filter_timer, period_cycles)


@inline
def _get_average_level(channel: AudioChannel, height: int) -> int:
    """Return an ultrasonic wave's mean level. A filter at the same rate sets the duty cycle, which plays samples."""
    if not channel.is_filtered:
        return height // 2
    period_cycles = channel.timer.period_cycles
    return height * ((channel.filter_timer.reload_cycle - channel.timer.reload_cycle) % period_cycles) // period_cycles


@inline
def _set_level(state: SynthesizerState, channel: AudioChannel, cycle: int, level: int) -> None:
    if level != channel.level:
        add_step(state, cycle, level - channel.level)
        channel.level = level


@inline
def _get_wave_level(channel: AudioChannel) -> int:
    return (channel.output ^ channel.filter_latch) * VOLUME_STEP * (channel.audc & _VOLUME)


@inline
def _update_level(state: SynthesizerState, channel: AudioChannel, cycle: int) -> None:
    """Recompute the level of `channel` after a register write at `cycle`."""
    level = VOLUME_STEP * (channel.audc & _VOLUME)
    if not channel.audc & _VOLUME_ONLY:
        level = _get_average_level(channel, level) if _is_ultrasonic(channel) else _get_wave_level(channel)
    _set_level(state, channel, cycle, level)


@inline
def _update_output(state: SynthesizerState, channel: AudioChannel, cycle: int) -> None:
    # Each channel receives the LFSR bits one cycle later than the previous channel.
    lfsr_cycles = 0 if is_in_init_mode(state) else (cycle - state.clock_start_cycle - channel.index) & NO_DEADLINE - 1
    if not channel.audc & _NO_POLY5:
        bit_index = lfsr_cycles % 31
        if not to_int64(POLY5_BITS[bit_index >> 3]) >> (bit_index & 7) & 1:
            return
    if channel.audc & _SQUARE:
        channel.output ^= 1
        return
    if channel.audc & _POLY4:
        bit_index = lfsr_cycles % 15
        bits = POLY4_BITS[bit_index >> 3]
    elif state.audctl & _POLY9:
        bit_index = lfsr_cycles % POLY9_PERIOD
        bits = POLY9_BITS[bit_index >> 3]
    else:
        bit_index = lfsr_cycles % POLY17_PERIOD
        bits = POLY17_BITS[bit_index >> 3]
    channel.output = ~to_int64(bits) >> (bit_index & 7) & 1


@noinline
def _advance_channel(state: SynthesizerState, channel: AudioChannel, end_cycle: int) -> None:
    timer, filter_timer = channel.timer, channel.filter_timer
    if not channel.audc & _VOLUME or channel.audc & _VOLUME_ONLY or _is_ultrasonic(channel):
        channel.output ^= skip_underflows(timer, end_cycle) & 1
        if channel.is_filtered:
            skip_underflows(filter_timer, end_cycle)
        return
    while True:
        cycle = find_next_underflow(timer, end_cycle)
        if channel.is_filtered and find_next_underflow(filter_timer, end_cycle) < min(cycle, end_cycle):
            cycle = filter_timer.underflow_cycle
            filter_timer.underflow_cycle += filter_timer.interval_cycles
            channel.filter_latch = channel.output
        elif cycle < end_cycle:
            timer.underflow_cycle += timer.interval_cycles
            _update_output(state, channel, cycle)
        else:
            return
        _set_level(state, channel, cycle, _get_wave_level(channel))


@noinline
def _write_timer_register(state: SynthesizerState, cycle: int, register: int, value: int) -> None:
    """Apply a write to AUDF, AUDCTL, SKCTL or STIMER, which can affect any timer."""
    for channel_index in range(4):
        _advance_channel(state, state.channels[channel_index], cycle)
    if register == AUDCTL:
        state.audctl = value
    elif register == SKCTL:
        if is_in_init_mode(state):
            state.clock_start_cycle = cycle
        state.skctl = value
    elif register != STIMER:
        state.channels[register >> 1 & 3].audf = value
    configure_timers(state, cycle, register == STIMER)
    for channel_index in range(4):
        channel = state.channels[channel_index]
        channel.is_filtered = state.audctl & (4 >> channel_index & 6)
        if not channel.is_filtered:
            channel.filter_latch = int(channel_index < 2)  # inverts channels 1 and 2
        if register == STIMER:
            channel.output = 1
        _update_level(state, channel, cycle)


@inline
def _write_register(state: SynthesizerState, cycle: int, register: int, value: int) -> None:
    channel = state.channels[register >> 1 & 3]
    if register < AUDCTL and register & 1:
        if value != channel.audc:
            _advance_channel(state, channel, cycle)
            channel.audc = value
            _update_level(state, channel, cycle)
    elif register == SPEAKER_REGISTER:
        level = _SPEAKER_LEVEL if value else 0
        if state.speaker_level != _UNKNOWN_LEVEL and level != state.speaker_level:
            add_step(state, cycle, level - state.speaker_level)
        state.speaker_level = level
    elif (
        (register < AUDCTL and value != channel.audf)
        or (register == AUDCTL and value != state.audctl)
        or (register == SKCTL and value != state.skctl)
        or register == STIMER
    ):
        _write_timer_register(state, cycle, register, value)


@entry_point
def render_batch(state: SynthesizerState, write_count: int, end_cycle: int) -> int:
    """Replay `write_count` entries of `state.writes` and run to `end_cycle`. Return the count of `state.samples`."""
    cycle = state.cycle
    for index in range(write_count):
        write = state.writes[index & MAX_BATCH_WRITES - 1]
        cycle = min(max(to_int64(write.cycle), cycle), end_cycle)
        # Both channels of a stereo machine play the speaker.
        register = to_int64(write.register) - (0 if write.register == SPEAKER_REGISTER else state.register_base)
        if register >= 0:
            _write_register(state, cycle, register, to_int64(write.value) & 0xFF)
    for channel_index in range(4):
        _advance_channel(state, state.channels[channel_index], end_cycle)
    return generate_samples(state, end_cycle)


@entry_point
def seek_to_cycle(state: SynthesizerState, cycle: int) -> None:
    """Continue from `cycle`. The next speaker write sets the speaker level without a click."""
    state.cycle = state.clock_start_cycle = cycle
    state.speaker_level = _UNKNOWN_LEVEL
    configure_timers(state, cycle, True)


@entry_point
def initialize_state(state: SynthesizerState, cycle: int) -> None:
    """Initialize a zeroed `state` at `cycle`."""
    for channel_index in range(4):
        state.channels[channel_index].index = channel_index
    state.skctl = 3
    seek_to_cycle(state, cycle)
    _write_timer_register(state, cycle, STIMER, 0)
