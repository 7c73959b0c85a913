"""Records video as GIF and audio as WAV."""

import mmap
import tempfile
import wave
from pathlib import Path
from typing import cast

import numpy as np

from retrokit.capture.audio_source import Samples, subscribe_to_audio
from retrokit.errors import InputError
from retrokit.file_io import create_numbered_file, write_atomically
from retrokit.harness.atari import Atari
from retrokit.machine.audio.synthesizer import SAMPLE_RATE

_MIN_DELAY_CENTISECONDS = 2  # browsers replace a shorter delay with 10 centiseconds
_MAX_DELAY_CENTISECONDS = 60_000
_GIF_TRAILER = b";"
_MAX_COLOR_COUNT = 256
_MAX_MONO_HOURS = 12  # WAV size fields have 32 bits


def get_frame_seconds(atari: Atari) -> float:
    """Return the real-time duration of one frame of `atari`."""
    return atari.core.frame_cycles / atari.core.cycles_per_second


def create_capture_file(atari: Atari, suffix: str) -> Path:
    """Create an empty file with `suffix` in the current directory, named after the program in `atari`."""
    return create_numbered_file(Path.cwd(), Path(atari.medium.name).stem or "atari", suffix)


class _Recorder:
    """Spools to a temporary file, so that memory use is constant, and replaces `path` only on `close`."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._spool = tempfile.TemporaryFile()  # noqa: SIM115

    def close(self) -> None:
        """Write the recording to `path` atomically."""
        with self._spool:
            self._spool.flush()
            with mmap.mmap(self._spool.fileno(), 0, access=mmap.ACCESS_READ) as content:
                write_atomically(self.path, cast(bytes, content))


class GifRecorder(_Recorder):
    """Records a GIF from the current frame on. Each later image holds only the rectangle that changed."""

    def __init__(self, path: Path, atari: Atari) -> None:
        from PIL import GifImagePlugin, Image

        super().__init__(path)
        header_image = Image.fromarray(atari.screen.pixels)
        header_image.putpalette(atari.screen.palette.tobytes())
        self._spool.writelines(GifImagePlugin.getheader(header_image, info={"loop": 0})[0])
        self._previous_pixels: np.ndarray | None = None
        self._pending_pixels, self._palette = atari.screen.apply_artifacts(atari.screen.pixels)
        self._pending_centiseconds = 0.0  # display time of the pending frame so far

    def add_frame(self, atari: Atari) -> None:
        """Append the current frame of `atari`. Identical frames merge, and one that is too short is dropped."""
        pixels, _ = atari.screen.apply_artifacts(atari.screen.pixels)
        if self._pending_centiseconds >= _MAX_DELAY_CENTISECONDS or (
            self._pending_centiseconds > _MIN_DELAY_CENTISECONDS - 0.5 and (pixels != self._pending_pixels).any()
        ):
            self._write_pending_frame()
        self._pending_pixels = pixels
        self._pending_centiseconds += 100 * get_frame_seconds(atari)

    def close(self) -> None:
        """Write the pending frame and the trailer, and save the file."""
        self._write_pending_frame()
        self._spool.write(_GIF_TRAILER)
        super().close()

    def _write_pending_frame(self) -> None:
        from PIL import GifImagePlugin, Image

        pixels, delay_centiseconds = (
            self._pending_pixels,
            max(round(self._pending_centiseconds), _MIN_DELAY_CENTISECONDS),
        )
        changed_mask = np.ones(pixels.shape, bool) if self._previous_pixels is None else pixels != self._previous_pixels
        left, top, right, bottom = Image.fromarray(changed_mask).getbbox() or (0, 0, 1, 1)
        pixels_in_box, has_local_palette = pixels[top:bottom, left:right], len(self._palette) > _MAX_COLOR_COUNT
        image = (
            Image.fromarray(self._palette.take(pixels_in_box, axis=0)).quantize()
            if has_local_palette
            else Image.fromarray(pixels_in_box)
        )
        self._spool.writelines(
            GifImagePlugin.getdata(
                image, (left, top), duration=10 * delay_centiseconds, disposal=1, include_color_table=has_local_palette
            )
        )
        self._previous_pixels = pixels
        self._pending_centiseconds -= delay_centiseconds


class WavRecorder(_Recorder):
    """Records the audio of a machine as a 16-bit WAV file, with one channel for each POKEY."""

    def __init__(self, path: Path, atari: Atari) -> None:
        super().__init__(path)
        self._wave = wave.open(self._spool, "wb")  # noqa: SIM115
        self._wave.setparams((1 + atari.stereo, 2, SAMPLE_RATE, 0, "NONE", ""))
        self._audio_subscription = subscribe_to_audio(atari, self._write_samples)

    def switch_to(self, atari: Atari) -> None:
        """Continue the recording with the audio of `atari`."""
        self._audio_subscription.close()
        self._audio_subscription = subscribe_to_audio(atari, self._write_samples)

    def close(self) -> None:
        """Stop recording and save the file."""
        self._audio_subscription.close()
        self._wave.close()
        super().close()

    def _write_samples(self, samples: Samples) -> None:
        hours = _MAX_MONO_HOURS // self._wave.getnchannels()
        if self._wave.tell() > hours * 3600 * SAMPLE_RATE:
            raise InputError(f"{self.path}: a WAV file is limited to {hours} hours; the first {hours} hours were saved")
        self._wave.writeframesraw(samples.tobytes())
