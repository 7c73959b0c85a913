"""The synthesizer's structs. Times are absolute machine cycles."""

from collections.abc import Sequence
from typing import Annotated

import numpy as np
from numpy.typing import NDArray

from retrokit.machine.state import SoundLogEntry

# Limits of one call into the compiled code.
MAX_BATCH_WRITES = 2048
MAX_BATCH_CYCLES = 140_000
MAX_BATCH_SAMPLES = 4096

# A level change becomes a band-limited step of TAP_COUNT samples, at one of PHASE_COUNT sub-sample positions.
TAP_COUNT = 16
PHASE_BITS = 8
PHASE_COUNT = 1 << PHASE_BITS
STEP_HEIGHT = 1 << 17
FRACTION_BITS = 32
VOLUME_STEP = 32  # level units per volume step: enough resolution for the average of an ultrasonic wave


class AudioTimer:
    """A timer's underflows, grouped in reload periods.

    A free-running timer underflows once per period. One that another timer restarts can underflow any number of times.
    """

    underflow_cycle: int  # later than `reload_cycle` if this period has no underflow left
    reload_cycle: int
    first_delay_cycles: int  # from a reload to the first underflow
    interval_cycles: int  # between the underflows of one period
    period_cycles: int
    clock_config: int  # the settings whose change forces a reload


class AudioChannel:
    """One of POKEY's four audio channels."""

    timer: AudioTimer
    filter_timer: AudioTimer  # a copy of the timer of channel `index + 2`, so that each channel advances independently
    index: int
    audf: int
    audc: int
    output: int
    is_filtered: int
    filter_latch: int
    level: int  # VOLUME_STEP units per volume step


class SynthesizerState:
    """The root struct of the compiled synthesizer."""

    channels: Annotated[Sequence[AudioChannel], (AudioChannel, 4)]
    register_base: int  # the sound log's number for register 0 of this POKEY
    audctl: int
    skctl: int
    clock_start_cycle: int
    speaker_level: int

    cycle: int  # end of the generated samples
    sample_fraction: int  # sub-sample position of `cycle`
    samples_per_cycle: int  # fixed point, with FRACTION_BITS fractional bits
    has_steps: int  # nonzero if `slopes` may contain a nonzero value
    amplitude: int

    writes: Annotated[Sequence[SoundLogEntry], (SoundLogEntry, MAX_BATCH_WRITES)]
    step_shapes: Annotated[NDArray[np.int32], (np.int32, PHASE_COUNT * TAP_COUNT)]
    slopes: Annotated[NDArray[np.int32], (np.int32, MAX_BATCH_SAMPLES + TAP_COUNT)]
    samples: Annotated[NDArray[np.int16], (np.int16, MAX_BATCH_SAMPLES)]
