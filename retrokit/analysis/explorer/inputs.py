"""Sequences of input: their generation, and playing them on a machine."""

import random
from collections.abc import Iterable
from typing import NamedTuple

from retrokit.harness.atari import Atari
from retrokit.harness.input.controls import STICK_BITS
from retrokit.harness.input.key_codes import CHARACTER_KEY_CODES, CONSOLE_KEY_BITS, NAMED_KEY_CODES
from retrokit.harness.system import NO_KEY, STICK_NAMES

_UP, _DOWN, _LEFT, _RIGHT, _FIRE = (STICK_BITS[name] for name in ("up", "down", "left", "right", "fire"))
_DIRECTIONS = (0, *(_UP, _DOWN, _LEFT, _RIGHT) * 2, _UP | _LEFT, _UP | _RIGHT, _DOWN | _LEFT, _DOWN | _RIGHT)
_HOLD_FRAME_COUNTS = (2, 3, 5, 8, 13, 21, 34, 55)
_KEY_FRAME_COUNT = 6
_COMMON_KEY_CODES = (CHARACTER_KEY_CODES[" "], NAMED_KEY_CODES["return"], NAMED_KEY_CODES["escape"])
_UNSHIFTED_KEY_CODES = sorted(
    {code for code in (*CHARACTER_KEY_CODES.values(), *NAMED_KEY_CODES.values()) if code < 64}
)
_CONSOLE_KEYS = (CONSOLE_KEY_BITS["start"], *CONSOLE_KEY_BITS.values())


class InputStep(NamedTuple):
    """The state of the controls for `frame_count` frames. `stick` applies to both joysticks."""

    frame_count: int
    stick: int = 0
    key_code: int = NO_KEY
    console_keys: int = 0


type InputSequence = tuple[InputStep, ...]


def generate_steps(rng: random.Random, frame_count: int, key_probability: float) -> InputSequence:
    """Return steps from `rng` that last at least `frame_count` frames. Each presses a key with `key_probability`."""
    steps: list[InputStep] = []
    fire_probability = rng.choice((0.1, 0.5, 0.5, 0.9))
    while frame_count > 0:
        stick = rng.choice(_DIRECTIONS) | _FIRE * (rng.random() < fire_probability)
        if rng.random() >= key_probability:
            steps.append(InputStep(min(rng.choice(_HOLD_FRAME_COUNTS), frame_count), stick))
        elif rng.randrange(4):
            key_code = rng.choice(_UNSHIFTED_KEY_CODES if rng.randrange(4) else _COMMON_KEY_CODES)
            steps.append(InputStep(_KEY_FRAME_COUNT, stick, key_code))
        else:
            steps.append(InputStep(_KEY_FRAME_COUNT, console_keys=rng.choice(_CONSOLE_KEYS)))
        frame_count -= steps[-1].frame_count
    return tuple(steps)


def play_steps(atari: Atari, steps: Iterable[InputStep]) -> None:
    """Run `atari` through `steps`."""
    controls = atari.controls
    for step in steps:
        controls["key"], controls["console"] = step.key_code, step.console_keys
        for name in STICK_NAMES:
            controls[name] = step.stick
        atari.run(step.frame_count)
