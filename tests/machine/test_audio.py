"""Compares the synthesizer with POKEY's formulas, mostly in the frequency domain."""

import numpy as np
import pytest

from retrokit.jit.structs import get_struct_dtype
from retrokit.machine.audio.synthesizer import SAMPLE_RATE, Synthesizer
from retrokit.machine.state import SPEAKER_REGISTER, SoundLogEntry

AUDCTL, STIMER, SKCTL = 8, 9, 15
PAL, NTSC = 1_773_447, 1_789_772.5
AUDF1, AUDC1, AUDF2, AUDC2, AUDF3, AUDC3, AUDF4, AUDC4 = range(8)
MAX_AMPLITUDE = 15 * 512 / 2
# On the slow clocks the synthesizer omits part of the counter pipeline: a constant lead, well below one sample.
SLOW_CLOCK_LEAD_CYCLES, JOINED_SLOW_CLOCK_LEAD_CYCLES = 2, 5


def make_sound_log(writes):
    return np.array(list(writes), get_struct_dtype(SoundLogEntry))


def synthesize_second(registers, cycles_per_second=PAL, later_writes=()):
    """Return one second of steady-state sound for `registers`, so that its spectrum has one bin per hertz."""
    writes = [(0, register, value) for register, value in registers.items()]
    return Synthesizer(cycles_per_second).render_samples(
        make_sound_log([*writes, (0, STIMER, 0), *later_writes]), round(cycles_per_second * 1.1)
    )[-SAMPLE_RATE:]


def compute_spectrum(samples):
    window = np.blackman(len(samples))
    return abs(np.fft.rfft(samples * window)) * 2 / window.sum()


def find_peak_frequency(samples):
    return compute_spectrum(samples).argmax()


def measure_amplitude(samples, frequency_hz):
    """Return the amplitude of the partial of `samples` at `frequency_hz`."""
    nearby_bins = compute_spectrum(samples)[round(frequency_hz) - 3 : round(frequency_hz) + 4]
    return np.sqrt((nearby_bins**2).sum() / 1.727)  # the Blackman window's noise bandwidth in bins


def measure_harmonic_fraction(samples, frequency_hz):
    power = compute_spectrum(samples) ** 2
    distance = (np.arange(len(power)) + frequency_hz / 2) % frequency_hz - frequency_hz / 2
    return power[abs(distance) <= 3.5].sum() / power.sum()


@pytest.mark.parametrize("cycles_per_second", [PAL, NTSC])
@pytest.mark.parametrize(
    ("registers", "period"),
    [
        *(({2 * channel: 72, 2 * channel + 1: 0xAF}, 73 * 28) for channel in range(4)),
        ({AUDF1: 255, AUDC1: 0xEF}, 256 * 28),
        ({AUDCTL: 0x01, AUDF2: 9, AUDC2: 0xAF}, 10 * 114),
        ({AUDCTL: 0x40, AUDF1: 200, AUDC1: 0xAF}, 204),
        ({AUDCTL: 0x20, AUDF3: 100, AUDC3: 0xAF}, 104),
        ({AUDCTL: 0x60, AUDF2: 50, AUDC2: 0xAF}, 51 * 28),
        ({AUDCTL: 0x10, AUDF1: 4, AUDF2: 1, AUDC2: 0xAF}, 261 * 28),
        ({AUDCTL: 0x50, AUDF1: 0x40, AUDF2: 1, AUDC2: 0xAF}, 0x140 + 7),
        ({AUDCTL: 0x28, AUDF3: 0xEB, AUDF4: 7, AUDC4: 0xAF}, 0x7EB + 7),
        ({SKCTL: 0x0B, AUDCTL: 0x40, AUDF1: 200, AUDF2: 99, AUDC1: 0xAF}, 206),
        ({SKCTL: 0x0B, AUDF1: 99, AUDF2: 20, AUDC2: 0xAF}, 21 * 28),
        ({SKCTL: 0x8B, AUDF1: 59, AUDF2: 99, AUDC1: 0xAF}, 100 * 28),
        ({SKCTL: 0x00, AUDCTL: 0x40, AUDF1: 200, AUDC1: 0xAF}, 204),
    ],
)
def test_pure_tone_has_half_timer_rate(registers, period, cycles_per_second):
    assert find_peak_frequency(synthesize_second(registers, cycles_per_second)) == pytest.approx(
        cycles_per_second / period / 2, abs=1
    )


@pytest.mark.parametrize("volume", [1, 8, 15])
def test_pure_tone_is_square_wave_scaled_by_volume(volume):
    samples, frequency_hz = synthesize_second({AUDF1: 30, AUDC1: 0xA0 + volume}), PAL / 31 / 56
    for harmonic in (1, 3, 5, 9):
        expected = MAX_AMPLITUDE * volume / 15 * 4 / np.pi / harmonic
        assert measure_amplitude(samples, harmonic * frequency_hz) == pytest.approx(expected, rel=0.02)
    assert measure_amplitude(samples, 2 * frequency_hz) < 1


def test_high_tone_has_no_audible_aliases():
    audible = compute_spectrum(synthesize_second({AUDF1: 3, AUDC1: 0xAF}))[:18_000]
    frequency_hz = round(PAL / 4 / 56)
    assert np.delete(audible, range(frequency_hz - 50, frequency_hz + 50)).max() < audible.max() / 1000


@pytest.mark.parametrize(
    ("audctl", "audc", "pulses"),
    [(0x40, 0xCF, 15), (0x40, 0x2F, 31), (0x40, 0x6F, 31), (0x40, 0x4F, 465), (0xC0, 0x8F, 511)],
)
def test_distortion_repeats_with_lfsr_period(audctl, audc, pulses):
    period = 23 if pulses > 100 else 101
    samples = synthesize_second({AUDCTL: audctl, AUDF1: period - 4, AUDC1: audc})
    assert measure_harmonic_fraction(samples, PAL / period / pulses) > 0.999
    assert measure_harmonic_fraction(samples, PAL / period / pulses * 2) < 0.7


@pytest.mark.parametrize("audc", [0x0F, 0x8F])
def test_poly17_produces_noise(audc):
    power = compute_spectrum(synthesize_second({AUDF1: 8, AUDC1: audc})) ** 2
    assert 0 < power.max() < power.sum() / 100


def sample_lfsr_transitions(audctl, audc, length):
    """Return the output transitions of an LFSR whose period is `length`.

    A timer period of one more than a multiple of `length` steps through the LFSR one bit at a time.
    """
    period = length * (3000 // length) + 1
    registers = {AUDCTL: audctl | 0x28, AUDF3: (period - 7) & 255, AUDF4: (period - 7) >> 8, AUDC4: audc, STIMER: 0}
    samples = Synthesizer(PAL).render_samples(
        make_sound_log((0, *write) for write in registers.items()), period * (2 * length + 3)
    )
    level = samples + np.cumsum(samples) / 128  # invert the coupling capacitor's high-pass filter
    middles = ((np.arange(1, 2 * length + 2) + 0.5) * period * SAMPLE_RATE / PAL).astype(int)
    rises = np.diff(level[middles])
    return "".join("+" if rise > MAX_AMPLITUDE else "-" if rise < -MAX_AMPLITUDE else "=" for rise in rises)


def test_poly4_and_poly5_match_chip_sequences():
    poly4 = "000011101100101"
    rises = "".join("=+-"[int(after) - int(before)] for before, after in zip(poly4, poly4[1:] + poly4, strict=False))
    assert rises in sample_lfsr_transitions(0, 0xCF, 15)
    toggles = sample_lfsr_transitions(0, 0x2F, 31).translate(str.maketrans("+-=", "001"))
    assert "0000011100100010101111011010011" in toggles


@pytest.mark.parametrize(
    "registers",
    [
        {},
        {AUDF1: 50, AUDC1: 0xA0, AUDF2: 3, AUDC2: 0x80, AUDC3: 0x10, AUDC4: 0xC0, AUDCTL: 0xFF, SPEAKER_REGISTER: 8},
    ],
)
def test_zero_volume_produces_zero_samples(registers):
    samples = Synthesizer(PAL).render_samples(make_sound_log((0, *write) for write in registers.items()), PAL)
    assert len(samples) == pytest.approx(SAMPLE_RATE, abs=1)
    assert not samples.any()


@pytest.mark.parametrize(
    ("registers", "later_writes"),
    [
        pytest.param({AUDF1: 50, AUDC1: 0xAF}, [(50_000, AUDC1, 0xA0)], id="a note that has ended"),
        pytest.param({AUDC1: 0x1F}, [], id="a steady volume"),
        pytest.param({AUDF1: 0, AUDC1: 0xAF}, [], id="an ultrasonic tone"),
        pytest.param({AUDF1: 14, AUDC1: 0xCF}, [], id="a period that the 4-bit counter divides"),
        pytest.param({AUDCTL: 0x80, AUDF1: 0x48, AUDC1: 0x8F}, [], id="a period that the 9-bit counter divides"),
        pytest.param({SKCTL: 0, AUDF1: 50, AUDC1: 0xAF}, [], id="initialization mode"),
        pytest.param({SKCTL: 0x0B, AUDF1: 99, AUDF2: 20, AUDC1: 0xAF}, [], id="the slower of two tones"),
        pytest.param({AUDF1: 50, AUDC1: 0xAF, AUDF3: 50, AUDC3: 0xAF}, [], id="channels 1 and 3 in phase"),
    ],
)
def test_constant_level_decays_to_exact_silence(registers, later_writes):
    assert not synthesize_second(registers, later_writes=later_writes).any()


def test_channels_1_and_2_in_phase_add():
    one = synthesize_second({AUDF1: 50, AUDC1: 0xAF})
    both = synthesize_second({AUDF1: 50, AUDC1: 0xAF, AUDF2: 50, AUDC2: 0xAF})
    assert compute_spectrum(both).max() == pytest.approx(2 * compute_spectrum(one).max(), rel=0.001)


def test_joined_low_timer_underflows_every_256_ticks():
    samples = synthesize_second({AUDCTL: 0x50, AUDF1: 0xF9, AUDF2: 3, AUDC1: 0xAF})
    assert find_peak_frequency(samples) == pytest.approx(PAL / 256 / 2, abs=1)


@pytest.mark.parametrize(
    ("registers", "periods"),
    [
        ({AUDCTL: 0x64, AUDF1: 0x3B, AUDF3: 0x3C, AUDC1: 0xAF}, (63, 64)),
        ({AUDCTL: 0x02, AUDF2: 9, AUDF4: 10, AUDC2: 0xAF}, (280, 308)),
    ],
)
def test_high_pass_filter_produces_beat_frequency(registers, periods):
    """One timer starts each pulse and the other ends it, so the pulse width is a sawtooth."""
    beat = NTSC / periods[0] - NTSC / periods[1]
    assert measure_amplitude(synthesize_second(registers, NTSC), beat) == pytest.approx(
        2 * MAX_AMPLITUDE / np.pi, rel=0.03
    )


@pytest.mark.parametrize("lag", [0, 1, 3, 6])
def test_high_pass_filter_at_same_rate_scales_by_lag(lag):
    """Pulses of `lag` cycles in 7 are ultrasonic, so only their average is output."""
    volume_writes = [(cycle, AUDC1, 0xA0 | 15 * (cycle // 1000 & 1)) for cycle in range(1000, 1_950_000, 1000)]
    samples = synthesize_second({AUDCTL: 0x64, AUDF1: 3, AUDF3: 3 + lag}, later_writes=[(4, AUDF3, 3), *volume_writes])
    assert measure_amplitude(samples, PAL / 2000) == pytest.approx(4 / np.pi * MAX_AMPLITUDE * lag / 7, rel=0.01, abs=1)


def test_volume_only_mode_plays_samples():
    wave = [
        (cycle, AUDC1, 0x10 + round(7.5 + 7.5 * np.sin(2 * np.pi * 1000 * cycle / PAL)))
        for cycle in range(0, 2 * PAL, 114)
    ]
    samples = synthesize_second({}, later_writes=[write for write in wave if write[0] < 1.1 * PAL])
    assert measure_amplitude(samples, 1000) == pytest.approx(MAX_AMPLITUDE, rel=0.03)
    image = PAL / 114 - 1000  # the image from holding each value for one scanline
    assert measure_amplitude(samples, image) == pytest.approx(MAX_AMPLITUDE * 1000 / image, rel=0.1)


def test_console_speaker_produces_tone():
    clicks = [(2000 * number, SPEAKER_REGISTER, number & 1) for number in range(975)]
    assert find_peak_frequency(synthesize_second({}, later_writes=clicks)) == pytest.approx(PAL / 4000, abs=1)


def test_stimer_restarts_wave():
    restarts = [(cycle, STIMER, 0) for cycle in range(0, round(1.1 * PAL), 28 * 150)]
    assert find_peak_frequency(synthesize_second({AUDF1: 99, AUDC1: 0xAF}, later_writes=restarts)) == pytest.approx(
        PAL / 28 / 150, abs=1
    )


def test_audf_write_applies_at_next_reload():
    writes = [(0, AUDF3, 255), (0, AUDC3, 0xAF), (0, STIMER, 0), (1000, AUDF3, 20)]
    samples = Synthesizer(PAL).render_samples(make_sound_log(writes), 20_000)
    slopes = np.diff(samples[:210])
    assert slopes.argmin() - slopes[:20].argmax() == pytest.approx(256 * 28 * SAMPLE_RATE / PAL, abs=1)


@pytest.mark.parametrize("seed", range(8))
def test_render_samples_is_independent_of_batching(seed):
    rng = np.random.default_rng(seed)
    count, end = (100, 6000)[seed % 2], 400_000
    cycles = np.sort(rng.integers(0, end // (1 + seed % 4), count))
    writes = make_sound_log(zip(cycles, rng.integers(0, 17, count), rng.integers(0, 256, count), strict=True))
    synthesizer, chunks, start = Synthesizer(PAL), [], 0
    for end_cycle in [*np.sort(rng.integers(0, end, 300)).tolist(), end]:
        chunks.append(synthesizer.render_samples(writes[(start <= cycles) & (cycles < end_cycle)], end_cycle))
        start = end_cycle
    unsplit_samples = Synthesizer(PAL).render_samples(writes, end)
    assert unsplit_samples.any()
    assert np.array_equal(np.concatenate(chunks), unsplit_samples)


def test_seek_to_cycle_preserves_tone():
    synthesizer = Synthesizer(PAL, 10**12)
    synthesizer.render_samples(make_sound_log([(10**12, AUDF1, 72), (10**12, AUDC1, 0xAF)]), 10**12 + 50_000)
    synthesizer.seek_to_cycle(1000)
    assert find_peak_frequency(synthesizer.render_samples(make_sound_log([]), 1000 + PAL)) == pytest.approx(
        PAL / 73 / 56, abs=1
    )


@pytest.mark.parametrize(
    ("audctl", "timer_index", "lead_cycles"),
    [
        (0x40, 0, 0),
        (0x20, 2, 0),
        (0x50, 0, 0),
        (0x50, 1, 0),
        (0x28, 3, 0),
        *((audctl, timer_index, SLOW_CLOCK_LEAD_CYCLES) for audctl in (0x00, 0x01) for timer_index in range(4)),
        (0x10, 1, JOINED_SLOW_CLOCK_LEAD_CYCLES),
    ],
)
def test_synthesizer_timer_underflows_with_core_timer(chips, audctl, timer_index, lead_cycles):
    core = chips.run_to_beam(20, 60).core
    synthesizer = Synthesizer(PAL, core.cycles)
    core.set_sound_logging(True)
    chips.write_registers(SKCTL=3, AUDCTL=audctl, AUDF1=9, AUDF2=1, AUDF3=5, AUDF4=2).run_cycles(7)
    start_cycle = chips.write_registers(STIMER=0).core.cycles
    writes = core.drain_sound_log().copy()

    core_cycles = []
    chips.run_cycles(4)  # STIMER reloads the timers after three cycles
    while len(core_cycles) < 5:
        # Stop at every underflow of the pair, because in a joined pair each timer reschedules the other.
        values = core.export_state()
        next_cycle = min(values[f"pokey.fires.{index}"] for index in (timer_index, timer_index ^ 1))
        chips.run_cycles(next_cycle + 1 - core.cycles)
        if values[f"pokey.fires.{timer_index}"] == next_cycle:
            core_cycles.append(next_cycle)

    # A silent channel's output flip-flop toggles on every underflow; samples are too coarse to show the cycle.
    channel, synthesizer_cycles = synthesizer.state.channels[timer_index], []
    synthesizer.render_samples(writes, start_cycle + 1)
    for cycle in range(start_cycle + 1, core_cycles[-1] + 1):
        output = channel.output
        synthesizer.render_samples(writes[:0], cycle + 1)
        if channel.output != output:
            synthesizer_cycles.append(cycle + lead_cycles)
    assert synthesizer_cycles == core_cycles
