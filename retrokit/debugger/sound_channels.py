"""Decodes the pitch and volume of POKEY's four channels from its registers."""

import math
from typing import NamedTuple

from retrokit.machine.core import Core
from retrokit.machine.state import CYCLES_PER_LINE

_NOTE_NAMES = ("C", "C#", "D", "D#", "E", "F", "F#", "G", "G#", "A", "A#", "B")
_C0_HERTZ = 440 * 2 ** (-57 / 12)
_AUDIBLE_HERTZ = 20_000
_CYCLES_PER_TICK = (28, CYCLES_PER_LINE)  # by bit 0 of AUDCTL
_FAST_CLOCK_BITS, _JOIN_BITS = (0x40, 0x20), (0x10, 0x08)  # of AUDCTL, for each pair of channels
_PURE_TONE_MASK, _PURE_TONE = 0xB0, 0xA0


class SoundChannel(NamedTuple):
    """One channel. `frequency` is that of its pure tone in Hz, or 0 if it is the low byte of a joined pair."""

    divisor: int
    control: int
    frequency: float

    @property
    def volume(self) -> int:
        return self.control & 15

    @property
    def note(self) -> str:
        """The nearest note of an audible pure tone, such as "A4", or ""."""
        if self.control & _PURE_TONE_MASK != _PURE_TONE or not _C0_HERTZ <= self.frequency <= _AUDIBLE_HERTZ:
            return ""
        octave, semitone = divmod(round(12 * math.log2(self.frequency / _C0_HERTZ)), 12)
        return f"{_NOTE_NAMES[semitone]}{octave}"


def read_sound_channels(core: Core) -> list[SoundChannel]:
    """Return the four channels of `core`."""
    pokey, channels = core.chip_registers()["pokey"], []
    audctl, tick_cycles = pokey["audctl"], _CYCLES_PER_TICK[pokey["audctl"] & 1]
    for pair in range(2):
        numbers, is_fast = (2 * pair + 1, 2 * pair + 2), audctl & _FAST_CLOCK_BITS[pair]
        low, high = (pokey[f"audf{number}"] for number in numbers)
        if audctl & _JOIN_BITS[pair]:
            divisor = high << 8 | low
            periods = 0, divisor + 7 if is_fast else (divisor + 1) * tick_cycles
        else:
            periods = low + 4 if is_fast else (low + 1) * tick_cycles, (high + 1) * tick_cycles
        channels += [
            SoundChannel(pokey[f"audf{number}"], pokey[f"audc{number}"], period and core.cycles_per_second / period / 2)
            for number, period in zip(numbers, periods, strict=True)
        ]
    return channels
