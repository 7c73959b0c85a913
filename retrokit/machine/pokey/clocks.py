"""The timer clock configuration in AUDCTL and SKCTL, shared by the core's timers and the synthesizer's."""

from retrokit.jit.decorators import inline

AUDCTL, STIMER, SKCTL = 8, 9, 15
TWO_TONE, FORCE_BREAK = 0x08, 0x80  # SKCTL bits
KEYBOARD_SCAN = 0x02
RUNNING_MASK = 0x03  # both of these SKCTL bits are clear in initialization mode

PIPELINE_CYCLES = 3  # from the tick that empties a counter to its underflow and reload
RESYNC_CYCLES = 2  # from an underflow to the restart of timers 1 and 2 in two-tone mode


@inline
def is_joined(audctl: int, timer: int) -> bool:
    """Return whether `audctl` joins `timer` (0 to 3) into a 16-bit pair."""
    return bool(audctl & (0x08 if timer & 2 else 0x10))


@inline
def has_fast_clock(audctl: int, timer: int) -> bool:
    """Return whether `audctl` clocks the low timer of the pair that contains `timer` on every cycle."""
    return bool(audctl & (0x20 if timer & 2 else 0x40))


@inline
def get_slow_tick_cycles(audctl: int) -> int:
    """Return the period of the base clock that `audctl` selects: 15 kHz or 64 kHz."""
    return 114 if audctl & 1 else 28


@inline
def get_first_tick_delay(tick_cycles: int) -> int:
    """Return the cycles from the end of initialization mode to the first tick of the clock of `tick_cycles`."""
    return 80 if tick_cycles == 114 else 21
