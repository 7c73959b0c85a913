"""The audio queue, against a device whose clock drifts from the host's."""

import os
import subprocess
import sys

import numpy as np
import pytest

from retrokit.machine.audio.synthesizer import SAMPLE_RATE
from retrokit.window.audio_output import AudioOutput


class FakeAudioDevice:
    def open(self, _rate, _size, _channels, samples, **_):
        self.samples = samples

    def connect(self, callback):
        self.callback = callback

    def pull_samples(self):
        buffer = bytearray(4 * self.samples)
        self.callback(self, memoryview(buffer))
        return np.frombuffer(buffer, np.int16).reshape(-1, 2)


@pytest.fixture
def device(monkeypatch):
    monkeypatch.setenv("SDL_AUDIODRIVER", "dummy")
    device = FakeAudioDevice()
    monkeypatch.setattr("pygame.mixer.init", device.open)
    monkeypatch.setattr("pygame._sdl2.mixer.set_post_mix", device.connect)
    return device


@pytest.mark.parametrize(("sample", "expected"), [(5, [5, 5]), ([5, 7], [5, 7])], ids=["mono", "stereo"])
def test_device_receives_left_and_right_channel(device, sample, expected):
    audio_output = AudioOutput()
    audio_output.add_samples(np.array([sample] * 4000, np.int16))
    audio_output.submit_frame(is_muted=False)
    assert device.pull_samples().tolist() == [expected] * device.samples


@pytest.mark.parametrize("drift", [0.998, 1, 1.002])
@pytest.mark.parametrize("frame_samples", [963, 801])
def test_queue_bounds_latency_without_gaps_under_clock_drift(device, drift, frame_samples):
    audio_output, delays = AudioOutput(), np.random.default_rng(0).uniform(0, 0.010 * SAMPLE_RATE, 3000)
    played, due_sample, next_pull_sample = [], 0, 0
    for frame, delay in enumerate(delays, 1):
        while next_pull_sample < due_sample + delay:
            played.append(device.pull_samples())
            next_pull_sample += device.samples * drift
        audio_output.add_samples(np.full(frame_samples, frame, np.int16))
        due_sample += frame_samples * audio_output.submit_frame(is_muted=False)
    sound = np.trim_zeros(np.concatenate(played)[:, 0], "f")
    assert np.array_equal(sound, np.arange(len(sound)) // frame_samples + 1)
    assert (len(delays) * frame_samples - len(sound)) / SAMPLE_RATE < 0.09


def test_sdl_device_plays_both_channels(tmp_path):
    """SDL's disk driver writes the device's output to a file."""
    script = """
import os, time
import numpy as np
from retrokit.window.audio_output import AudioOutput
audio_output, path, deadline = AudioOutput(), os.environ["SDL_DISKAUDIOFILE"], time.monotonic() + 20
while not (os.path.exists(path) and np.fromfile(path, np.int16).any()) and time.monotonic() < deadline:
    audio_output.add_samples(np.full((960, 2), [5, 7], np.int16))
    time.sleep(0.02 * audio_output.submit_frame(is_muted=False))
audio_output.close()
"""
    environment = os.environ | {"SDL_AUDIODRIVER": "disk", "SDL_DISKAUDIOFILE": str(tmp_path / "audio.raw")}
    subprocess.run([sys.executable, "-c", script], env=environment, check=True, timeout=60)
    samples = np.fromfile(tmp_path / "audio.raw", np.int16).reshape(-1, 2)
    assert np.unique(samples[samples.any(axis=1)], axis=0).tolist() == [[5, 7]]


def test_close_does_not_deadlock_with_device_callback():
    script = """
import sys, time
from retrokit.window.audio_output import AudioOutput
audio_output = AudioOutput()
assert audio_output.has_device
sys.setswitchinterval(10)
end = time.monotonic() + 0.1
while time.monotonic() < end:
    pass
audio_output.close()
"""
    subprocess.run(
        [sys.executable, "-c", script], env=os.environ | {"SDL_AUDIODRIVER": "dummy"}, check=True, timeout=60
    )
