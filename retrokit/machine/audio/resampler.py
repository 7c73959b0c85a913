"""Compiled conversion of level changes to samples.

Each change adds the derivative of a band-limited step to a buffer, whose running sum gives the samples. The sum is
leaky, like POKEY's output coupling capacitor, so a constant level decays to exactly 0 within a few frames.
"""

import numpy as np

from retrokit.jit.decorators import inline, noinline
from retrokit.jit.intrinsics import to_int64
from retrokit.machine.audio.state import (
    FRACTION_BITS,
    MAX_BATCH_SAMPLES,
    PHASE_BITS,
    PHASE_COUNT,
    TAP_COUNT,
    SynthesizerState,
)

_LEAK_SHIFT = 7  # a time constant of 128 samples; the hardware's is 2.6 ms
_SAMPLE_SHIFT = 13  # one volume step is 512 in a sample


@inline
def _get_sample_position(state: SynthesizerState, cycle: int) -> int:
    return (cycle - state.cycle) * state.samples_per_cycle + state.sample_fraction


@inline
def add_step(state: SynthesizerState, cycle: int, height: int) -> None:
    """Add a band-limited level change of `height` at `cycle`."""
    phase_position = _get_sample_position(state, cycle) >> FRACTION_BITS - PHASE_BITS
    first_sample = phase_position >> PHASE_BITS & MAX_BATCH_SAMPLES - 1
    shape_offset = (phase_position & PHASE_COUNT - 1) * TAP_COUNT
    for tap in range(TAP_COUNT):
        state.slopes[first_sample + tap] += np.int32(height) * state.step_shapes[shape_offset + tap]
    state.has_steps = 1


@noinline
def generate_samples(state: SynthesizerState, end_cycle: int) -> int:
    """Fill `state.samples` up to `end_cycle`, and return the sample count."""
    position = _get_sample_position(state, end_cycle)
    sample_count = position >> FRACTION_BITS & MAX_BATCH_SAMPLES - 1
    state.cycle, state.sample_fraction = end_cycle, position & (1 << FRACTION_BITS) - 1
    amplitude = state.amplitude
    if not state.has_steps and amplitude >> _LEAK_SHIFT == 0:
        for index in range(sample_count):
            state.samples[index] = 0
        return sample_count

    # Two loops: only the first has a loop-carried dependency, so the second can be vectorized.
    for index in range(sample_count):
        amplitude = amplitude + to_int64(state.slopes[index]) - (amplitude >> _LEAK_SHIFT)
        state.slopes[index] = amplitude >> _SAMPLE_SHIFT
    for index in range(sample_count):
        state.samples[index] = min(max(state.slopes[index], np.int32(-32768)), np.int32(32767))
        state.slopes[index] = 0
    state.amplitude = amplitude

    state.has_steps = 0
    for tap in range(TAP_COUNT):
        slope = state.slopes[sample_count + tap]
        state.slopes[sample_count + tap] = 0
        state.slopes[tap] = slope
        state.has_steps |= to_int64(slope)
    return sample_count
