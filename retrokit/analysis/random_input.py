"""Seeded random input for any program: joystick directions, fire, and the keys that usually start a game."""

import random
from collections.abc import Iterator

from retrokit.harness.atari import Atari

_DIRECTIONS = [
    (*vertical, *horizontal) for vertical in ((), ("up",), ("down",)) for horizontal in ((), ("left",), ("right",))
]
_JOYSTICK_HOLD_FRAMES = (2, 3, 5, 8, 13, 21, 34)
_KEY_SEQUENCE = ("start", "start", " ", "start", "return")
_KEY_HOLD_FRAMES = 6
_MIN_KEY_INTERVAL_FRAMES, _MAX_KEY_INTERVAL_FRAMES = 50, 3000


def generate_random_input(atari: Atari, seed: int) -> Iterator[None]:
    """Set the controls of `atari` for one frame per iteration, as determined by `seed`. The caller runs the frame.

    The interval between key presses grows, because Start restarts many games.
    """
    rng = random.Random(seed)
    frame, next_key_frame, key_press_count = 0, _MIN_KEY_INTERVAL_FRAMES, 0
    while True:
        atari.joystick.set(*rng.choice(_DIRECTIONS), *["fire"] * rng.randrange(2))
        hold_frames = rng.choice(_JOYSTICK_HOLD_FRAMES)
        if frame >= next_key_frame:
            atari.keyboard.hold(_KEY_SEQUENCE[key_press_count % len(_KEY_SEQUENCE)])
            key_press_count += 1
            hold_frames = _KEY_HOLD_FRAMES
            next_key_frame = frame + min(_MIN_KEY_INTERVAL_FRAMES + frame // 3, _MAX_KEY_INTERVAL_FRAMES)
        yield from [None] * hold_frames
        atari.keyboard.release()
        frame += hold_frames
