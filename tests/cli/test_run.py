"""`retrokit run` without a window."""

import subprocess
import sys
import wave
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner
from PIL import Image, ImageSequence

from retrokit import Atari, build
from retrokit.cli import main
from tests.support.cli import invoke_cli

HELLO = """
        icl "atari.asm"
        org $2000
start   ldy #4
letter  mva text,y (SAVMSC),y
        dey
        bpl letter
        mva #72 AUDF1
        mva #$AF AUDC1
count   lda RTCLOK+2
        ldy #80
        sta (SAVMSC),y
        jmp count
text    dta d"HELLO"
"""


@pytest.fixture(autouse=True)
def working_directory(tmp_path, monkeypatch):
    for name in ("DISPLAY", "WAYLAND_DISPLAY", "SDL_VIDEODRIVER"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.chdir(tmp_path)
    Path("héllo world.asm").write_text(HELLO)


def invoke_run(*arguments, program="héllo world.asm"):
    return invoke_cli("run", program, *arguments)


def test_run_without_display_falls_back_to_headless(monkeypatch):
    monkeypatch.setenv("SDL_VIDEODRIVER", "none that exists")
    result = invoke_run()
    assert result.exit_code == 0
    assert "no display" in result.stderr
    assert result.stdout.startswith("HELLO\n")


def test_headless_prints_ascii_art_for_screen_without_text():
    Path("white.asm").write_text(" org $2000\n mva #0 559\n mva #14 712\n jmp *\n")
    assert set(invoke_run("--headless", program="white.asm").stdout) == {"@", "\n"}


@pytest.mark.parametrize(("tv", "frame_rate", "clock_hertz"), [("pal", 49.86, 1_773_447), ("ntsc", 59.92, 1_789_772)])
def test_outputs_match_emulated_run(tv, frame_rate, clock_hertz):
    files = ["--screenshot", "é 1.png", "--record", "é 1.GIF", "--wav", "é 1.wav"]
    result = invoke_run("--headless", "--frames", "100", "--tv", tv, *files)
    assert (result.exit_code, result.stdout) == (0, "")
    atari = Atari("héllo world.asm", tv=tv)
    frames = [atari.run() or atari.screen.rgb().tobytes() for _ in range(100)]
    assert Image.open("é 1.png").convert("RGB").tobytes() == frames[-1]

    images = [(image.convert("RGB").tobytes(), image.info["duration"]) for image in read_gif_frames("é 1.GIF")]
    frame_indices = [frames.index(pixels) for pixels, _ in images]
    assert frame_indices == sorted(frame_indices)
    assert len(frame_indices) >= (100 if tv == "pal" else 60)
    assert frame_indices[-1] == 99
    assert min(duration for _, duration in images) >= 20
    assert sum(duration for _, duration in images) == pytest.approx(100_000 / frame_rate, abs=20)

    with wave.open("é 1.wav") as sound:
        assert sound.getnframes() / sound.getframerate() == pytest.approx(100 / frame_rate, abs=1 / frame_rate)
        last_second = np.frombuffer(sound.readframes(sound.getnframes()), "<i2")[-sound.getframerate() :]
    assert abs(np.fft.rfft(last_second)).argmax() == pytest.approx(clock_hertz / 28 / 73 / 2, abs=1)


def test_wav_of_silent_program_is_all_zeros():
    Path("quiet.asm").write_text(HELLO.replace("#$AF", "#$A0"))
    invoke_run("--headless", "--frames", "20", "--wav", "a.wav", program="quiet.asm")
    with wave.open("a.wav") as sound:
        assert set(sound.readframes(sound.getnframes())) == {0}


def test_run_ignores_invalid_label_file():
    Path("game.xex").write_bytes(build("héllo world.asm").xex)
    Path("game.lab").write_text("notes from the lab")
    assert invoke_run("--headless", program="game.xex").stdout.startswith("HELLO")


def read_gif_frames(name):
    with Image.open(name) as gif:
        yield from ImageSequence.Iterator(gif)


@pytest.mark.parametrize("frames", [1, 37, 38])
def test_replay_runs_to_end_of_recording(frames):
    invoke_run(
        "--headless", "--frames", str(frames), "--tv", "ntsc", "--save-input", "a.input", "--screenshot", "a.png"
    )
    invoke_run("--headless", "--replay", "a.input", "--screenshot", "b.png")
    assert Path("a.png").read_bytes() == Path("b.png").read_bytes()


def test_replay_rejects_conflicting_machine_options():
    invoke_run("--headless", "--frames", "1", "--tv", "ntsc", "--save-input", "a.input")
    assert "recorded with --tv ntsc" in invoke_run("--headless", "--replay", "a.input", "--tv", "pal").stderr
    assert "recorded with --memory 64" in invoke_run("--headless", "--replay", "a.input", "--memory", "128").stderr


def test_state_option_resumes_saved_state():
    atari = Atari("héllo world.asm")
    atari.run(30)
    atari.save_state("a.state")
    atari.run(3)
    invoke_run("--headless", "--frames", "3", "--state", "a.state", "--screenshot", "a.png")
    assert np.array_equal(Image.open("a.png"), atari.screen.pixels)


def test_jam_reports_address_and_source_line():
    Path("jam.asm").write_text(" org $2000\n nop\n dta 2\n")
    result = invoke_run("--headless", "--frames", "1000000000", program="jam.asm")
    assert result.exit_code == 1
    assert "$2001" in result.stderr
    assert "jam.asm:3" in result.stderr


def test_interrupt_saves_partial_recordings(monkeypatch):
    def run_until_interrupted(atari, frames, run=Atari.run):
        if atari.cycles - atari.history.start > 10 * atari.core.frame_cycles:
            raise KeyboardInterrupt
        run(atari, frames)

    monkeypatch.setattr(Atari, "run", run_until_interrupted)
    assert invoke_run("--headless", "--record", "a.gif", "--wav", "a.wav").exit_code == 130
    assert len(list(read_gif_frames("a.gif"))) >= 9
    assert Path("a.wav").stat().st_size > 9 * 1920


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--screenshot", "héllo world.asm"], "must end in .png"),
        (["--record", "a.mp4"], "must end in .gif"),
        (["--save-input", "héllo world.asm"], "nothing was written"),
        (["--wav", "missing/a.wav"], "cannot write it"),
        (["--screenshot", "a.gif", "--record", "a.gif"], "same file"),
        (["--replay", "missing.input"], "cannot read it"),
        (["--replay", "héllo world.asm"], "recording"),
        (["--state", "héllo world.asm"], "saved state"),
        (["--os", "héllo world.asm"], "16,384 bytes"),
        (["--watch", "--replay", "a.input"], "only one"),
        (["--frames", "-1"], "range"),
    ],
)
def test_invalid_options_fail_before_any_write(arguments, cause):
    result = invoke_run("--headless", *arguments)
    assert result.exit_code == 2
    assert cause in result.stderr
    assert [path.read_text() for path in Path().iterdir()] == [HELLO]


def test_save_input_overwrites_only_recordings():
    Atari("héllo world.asm").save_state("a.state")
    state = Path("a.state").read_bytes()
    names = ("a.input", "a.input", "a.state")
    assert [invoke_run("--headless", "--frames", "1", "--save-input", name).exit_code for name in names] == [0, 0, 2]
    assert Path("a.state").read_bytes() == state


def test_read_only_output_is_not_replaced():
    for name in ("a.png", "a.xex"):
        Path(name).write_text("old")
        Path(name).chmod(0o444)
    assert "read-only" in invoke_run("--headless", "--screenshot", "a.png").stderr
    assert "read-only" in CliRunner().invoke(main, ["build", "héllo world.asm", "-o", "a.xex"]).stderr
    assert Path("a.png").read_text() == Path("a.xex").read_text() == "old"


@pytest.mark.parametrize(
    "arguments", [["build", "héllo world.asm", "-o", "żółw.xex"], ["new", "żółw"], ["run", "worm", "--headless"]]
)
def test_stdout_replaces_characters_missing_from_code_page(arguments):
    result = CliRunner(charset="cp1252").invoke(main, arguments, catch_exceptions=False)
    assert (result.exit_code, "?" in result.stdout) == (0, True)


def test_build_error_preserves_existing_output():
    Path("bad.asm").write_text(" org $2000\n lda missing\n")
    Path("a.png").write_text("old")
    result = invoke_run("--screenshot", "a.png", program="bad.asm")
    assert (result.exit_code, Path("a.png").read_text()) == (1, "old")
    assert result.stderr.startswith("bad.asm:2:6: error: ")


@pytest.mark.parametrize("arguments", [["--help"], ["run", "--help"], ["games"], ["new", "--help"]])
def test_help_imports_no_large_library(arguments):
    result = subprocess.run([sys.executable, "-X", "importtime", "-m", "retrokit", *arguments], capture_output=True)
    loaded = {line.split()[-1] for line in result.stderr.decode().splitlines()}
    assert result.returncode == 0
    assert "click" in loaded
    assert not loaded & {"numpy", "pygame", "llvmlite", "rich"}
