"""Converts a running machine's sound register writes to audio samples."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from retrokit.harness.atari import Atari
from retrokit.harness.observers import StructArray, Subscription
from retrokit.machine.audio.synthesizer import Synthesizer

type Samples = NDArray[np.int16]


def subscribe_to_audio(atari: Atari, on_samples: Callable[[Samples], object]) -> Subscription:
    """Pass all further audio of `atari` to `on_samples`, and return the subscription.

    The samples have 16 bits at SAMPLE_RATE. Those of a stereo machine are rows of a left and a right value.
    """
    synthesizers = [Synthesizer(atari.core.cycles_per_second, atari.cycles, index) for index in range(1 + atari.stereo)]

    def render_samples(writes: StructArray, end_cycle: int) -> None:
        channels = [synthesizer.render_samples(writes, end_cycle) for synthesizer in synthesizers]
        on_samples(channels[0] if len(channels) == 1 else np.column_stack(channels))

    def seek_synthesizers() -> None:
        for synthesizer in synthesizers:
            synthesizer.seek_to_cycle(atari.cycles)

    write_subscription = atari.observe.sound(render_samples)
    restore_subscription = atari.observe.jumps(seek_synthesizers)

    def close_subscriptions() -> None:
        write_subscription.close()
        restore_subscription.close()

    return Subscription(close_subscriptions)
