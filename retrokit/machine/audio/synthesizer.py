"""The Python interface of the audio synthesizer."""

from functools import cache
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from retrokit.jit import loader
from retrokit.jit.structs import allocate_struct
from retrokit.machine.audio.state import (
    FRACTION_BITS,
    MAX_BATCH_CYCLES,
    MAX_BATCH_WRITES,
    PHASE_COUNT,
    STEP_HEIGHT,
    TAP_COUNT,
    SynthesizerState,
)
from retrokit.machine.state import SECOND_POKEY_REGISTER_BASE

SAMPLE_RATE = 48_000
SYNTHESIZER_MODULE = "retrokit.machine.audio.channels"

_CUTOFF_HZ = 20_000
_KAISER_BETA = 6.0


class _ChannelEntryPoints(Protocol):
    def initialize_state(self, state: int, cycle: int) -> int: ...
    def seek_to_cycle(self, state: int, cycle: int) -> int: ...
    def render_batch(self, state: int, write_count: int, end_cycle: int) -> int: ...


@cache
def _build_step_shapes() -> NDArray[np.int32]:
    """Return, for each phase, the per-sample increments of a band-limited step. Each phase sums to STEP_HEIGHT."""
    time = (np.arange((TAP_COUNT - 1) * PHASE_COUNT) + 0.5) / PHASE_COUNT - (TAP_COUNT - 1) / 2
    rise = np.cumsum(np.sinc(2 * _CUTOFF_HZ / SAMPLE_RATE * time) * np.kaiser(len(time), _KAISER_BETA))
    step = np.pad(np.rint(rise / rise[-1] * STEP_HEIGHT), (0, PHASE_COUNT), "edge").astype(np.int32)
    return np.diff(step.reshape(TAP_COUNT, PHASE_COUNT).T[::-1], prepend=0).ravel()


class Synthesizer:
    """Generates 16-bit samples at SAMPLE_RATE from `cycle` on, for the POKEY at `pokey_index`.

    The samples do not depend on how the log is split into calls.
    """

    def __init__(self, cycles_per_second: float, cycle: int = 0, pokey_index: int = 0) -> None:
        self.state, self._address = allocate_struct(SynthesizerState)
        self.state.register_base = pokey_index * SECOND_POKEY_REGISTER_BASE
        self.state.samples_per_cycle = round(SAMPLE_RATE / cycles_per_second * (1 << FRACTION_BITS))
        self.state.step_shapes[:] = _build_step_shapes()
        self._writes = np.asarray(self.state.writes).view(np.uint8).data
        self._samples = self.state.samples
        self._native: _ChannelEntryPoints = loader.load_module(SYNTHESIZER_MODULE, _ChannelEntryPoints)
        self._cycle = cycle
        self._native.initialize_state(self._address, cycle)

    def seek_to_cycle(self, cycle: int) -> None:
        """Continue from `cycle`, after the machine state has been replaced."""
        self._cycle = cycle
        self._native.seek_to_cycle(self._address, cycle)

    def render_samples(self, writes: NDArray[Any], end_cycle: int) -> NDArray[np.int16]:
        """Return the samples from the end of the previous call to `end_cycle`, given the sound log entries `writes`."""
        if len(writes) <= MAX_BATCH_WRITES and end_cycle - self._cycle <= MAX_BATCH_CYCLES:
            return self._render_batch(writes, end_cycle)
        batches = []
        while len(writes) or self._cycle < end_cycle:
            batch_end_cycle = min(end_cycle, self._cycle + MAX_BATCH_CYCLES)
            cycles = writes["cycle"][: MAX_BATCH_WRITES + 1]
            write_count = len(cycles) if batch_end_cycle == end_cycle else int(np.searchsorted(cycles, batch_end_cycle))
            if write_count > MAX_BATCH_WRITES:
                write_count, batch_end_cycle = MAX_BATCH_WRITES, min(batch_end_cycle, int(cycles[MAX_BATCH_WRITES]))
            batches.append(self._render_batch(writes[:write_count], batch_end_cycle))
            writes = writes[write_count:]
        return np.concatenate(batches)

    def _render_batch(self, writes: NDArray[Any], end_cycle: int) -> NDArray[np.int16]:
        self._writes[: writes.nbytes] = writes.tobytes()  # ten times faster than assigning structured arrays
        self._cycle = max(end_cycle, self._cycle)
        return self._samples[: self._native.render_batch(self._address, len(writes), self._cycle)].copy()
