"""The host's audio device, fed from a short queue that the machine fills once per frame."""

import threading
from contextlib import suppress

import numpy as np
import pygame
from numpy.typing import NDArray
from pygame._sdl2 import audio, mixer, sdl2  # type: ignore[attr-defined]

from retrokit.machine.audio.synthesizer import SAMPLE_RATE

_CHANNEL_COUNT = 2
_BYTES_PER_MILLISECOND = 2 * _CHANNEL_COUNT * SAMPLE_RATE // 1000
_SIGNED_16_BITS = -16
_DEVICE_BUFFER_SAMPLES = 1024  # 512 causes underruns on a loaded host
_TARGET_QUEUE_BYTES = 55 * _BYTES_PER_MILLISECOND  # one frame, one device buffer, and a margin for a late frame
_MAX_QUEUE_BYTES = 120 * _BYTES_PER_MILLISECOND
_MAX_RATE_ADJUSTMENT = 0.01


class AudioOutput:
    """Plays samples on the default audio device, or discards them if there is none."""

    def __init__(self) -> None:
        self._frame_bytes = bytearray()
        self._queue = bytearray()
        self._lock = threading.Lock()
        self._is_buffering = True
        self.gain = 1.0
        self.has_device = False
        with suppress(pygame.error, sdl2.error):
            sdl2.init_subsystem(sdl2.INIT_AUDIO)
            if audio.get_audio_device_names(False):  # opening a missing device floods the terminal with errors
                pygame.mixer.quit()  # `mixer.init` opens no device while SDL's audio subsystem is initialized
                # audio.AudioDevice deadlocks on close: it holds the GIL while it waits for the callback.
                pygame.mixer.init(
                    SAMPLE_RATE, _SIGNED_16_BITS, _CHANNEL_COUNT, _DEVICE_BUFFER_SAMPLES, allowedchanges=0
                )
                mixer.set_post_mix(self._fill_device_buffer)
                self.has_device = True

    def add_samples(self, samples: NDArray[np.int16]) -> None:
        """Buffer the mono or stereo `samples` until `submit_frame` queues or discards them."""
        samples = (samples * self.gain).astype(np.int16)
        self._frame_bytes += (samples.repeat(_CHANNEL_COUNT) if samples.ndim == 1 else samples).tobytes()
        del self._frame_bytes[:-_MAX_QUEUE_BYTES]

    def submit_frame(self, is_muted: bool) -> float:
        """Queue the buffered samples unless `is_muted`, and return a scale factor for the next frame's duration.

        The device clock drifts against the host clock. Pacing frames by the queue length prevents both underruns and
        growing latency.
        """
        frame_bytes, self._frame_bytes = self._frame_bytes, bytearray()
        if is_muted or not self.has_device:
            return 1.0
        with self._lock:
            self._queue += frame_bytes
            if len(self._queue) > _MAX_QUEUE_BYTES:
                del self._queue[:-_TARGET_QUEUE_BYTES]
            excess_ratio = len(self._queue) / _TARGET_QUEUE_BYTES - 1
            self._is_buffering &= excess_ratio < 0
        return 1 + _MAX_RATE_ADJUSTMENT * min(excess_ratio, 1.0)

    def close(self) -> None:
        """Close the audio device, if it is open."""
        if self.has_device:
            self.has_device = False
            pygame.mixer.quit()
            mixer.set_post_mix(None)

    def _fill_device_buffer(self, _: object, buffer: memoryview) -> None:
        with self._lock:
            samples = b"" if self._is_buffering else bytes(self._queue[: len(buffer)])
            del self._queue[: len(samples)]
            self._is_buffering = len(samples) < len(buffer)  # one long gap is less audible than many short ones
        buffer[:] = samples.ljust(len(buffer), b"\0")
