"""The second POKEY: its detection by programs, its audio channel, and its state."""

import wave

import numpy as np
import pytest

from retrokit import Atari
from retrokit.capture.audio_source import subscribe_to_audio
from retrokit.errors import InputError
from retrokit.machine.audio.synthesizer import SAMPLE_RATE
from tests.support.cli import invoke_cli

TWO_TONES = """
        mva #3 $D20F
        sta $D21F
        mva #100 $D200
        mva #$A8 $D201
        mva #40 $D210
loop    mva #$A8 $D211
        jmp loop
"""
TONE_FREQUENCIES = [pytest.approx(1_773_447 / 28 / 2 / (audf + 1), abs=2) for audf in (100, 40)]
# Each routine leaves 0 in A only if the second POKEY mirrors the first.
DETECTION_ROUTINES = {
    "timer": " mva #0 $D20E\n mva #3 $D210\n mva #1 $D21E\n sta $D219\n ldx #0\n dex:rne\n lda $D20E\n and #1",
    "first-random": " mva #0 $D21F\n nop:nop:nop:nop\n lda $D20A\n and $D20A\n and $D20A\n eor #$FF",
    "second-random": " mva #0 $D20F\n mva #3 $D21F\n mva #0 $D20F\n :16 nop\n lda $D21A\n and $D21A\n eor #$FF",
}


def find_frequencies(samples):
    """Return the strongest frequency of each channel in the last second of `samples`."""
    return np.abs(np.fft.rfft(samples[-SAMPLE_RATE:], axis=0)).argmax(axis=0).tolist()


def record_audio(atari, frame_count=55):
    chunks = []
    with subscribe_to_audio(atari, chunks.append):
        atari.run(frame_count)
    return np.concatenate(chunks)


@pytest.mark.parametrize("stereo", [False, True])
@pytest.mark.parametrize("method", DETECTION_ROUTINES)
def test_program_detects_second_pokey(assemble, method, stereo):
    atari = Atari(assemble(f" sei\n{DETECTION_ROUTINES[method]}\ndone jmp *"), stereo=stereo)
    atari.run_until("done")
    assert bool(atari.cpu.a) == stereo


def test_wav_file_has_one_channel_per_pokey(tmp_path):
    (tmp_path / "tones.asm").write_text(f" org $2000\n{TWO_TONES}")
    result = invoke_cli("run", tmp_path / "tones.asm", "--stereo", "--frames", 60, "--wav", tmp_path / "tones.wav")
    assert result.exit_code == 0, result.output
    with wave.open(str(tmp_path / "tones.wav")) as file:
        samples = np.frombuffer(file.readframes(file.getnframes()), np.int16).reshape(-1, file.getnchannels())
    assert find_frequencies(samples) == TONE_FREQUENCIES


def test_console_speaker_plays_on_both_channels(assemble):
    samples = record_audio(Atari(assemble("loop mva VCOUNT CONSOL\n jmp loop"), stereo=True), 5)
    assert samples.any()
    assert np.array_equal(samples[:, 0], samples[:, 1])


def test_saved_state_keeps_second_pokey_playing(assemble, tmp_path):
    atari = Atari(assemble(TWO_TONES), stereo=True)
    atari.run(2)
    atari.save_state(tmp_path / "state")
    other = Atari(atari.program, stereo=True)
    other.load_state(tmp_path / "state")
    assert find_frequencies(record_audio(other)) == TONE_FREQUENCIES


@pytest.mark.parametrize(("stereo", "advice"), [(True, "start with --stereo"), (False, "omit --stereo")])
def test_load_state_names_stereo_mismatch(assemble, tmp_path, stereo, advice):
    program = assemble(" jmp *")
    Atari(program, stereo=stereo).save_state(tmp_path / "state")
    with pytest.raises(InputError, match=advice):
        Atari(program, stereo=not stereo).load_state(tmp_path / "state")


def test_replay_restores_stereo_option(assemble, tmp_path):
    program = assemble(" jmp *")
    Atari(program, stereo=True).save_input(tmp_path / "recording")
    assert Atari(program, replay=tmp_path / "recording").stereo


@pytest.mark.parametrize(
    ("source", "stereo", "notice_count"),
    [(TWO_TONES, False, 1), (TWO_TONES, True, 0), (DETECTION_ROUTINES["timer"] + "\n jmp *", False, 0)],
    ids=["stereo-music", "installed", "detection"],
)
def test_mono_machine_suggests_stereo_only_for_stereo_music(assemble, source, stereo, notice_count):
    atari = Atari(assemble(source), stereo=stereo, notify=lambda _: None)
    record_audio(atari, 3)
    assert sum("--stereo" in notice for notice in atari.notices) == notice_count
