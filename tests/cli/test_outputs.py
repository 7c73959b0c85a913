"""Outputs replace only earlier outputs, and are written when a signal ends the process."""

import signal
import subprocess
import sys

import pytest
from PIL import Image

from tests.support.cli import invoke_cli

SOURCE = " org $2000\n lda #{}\n jmp *\n"
RUN = ("run", "game.asm", "--headless", "--frames", "2")
OUTPUTS = [
    ("build", "game.asm", "-o", "game.atr"),
    ("build", "game.asm", "-o", "game.xex"),
    ("build", "game.asm", "-o", "AUTORUN.SYS"),
    ("build", "game.asm", "--listing", "README.md"),
    ("build", "game.asm", "--labels", "game.lab"),
    (*RUN, "--screenshot", "ship.png"),
    (*RUN, "--record", "film.gif"),
    (*RUN, "--wav", "tune.wav"),
    (*RUN, "--save-input", "game.input"),
    ("profile", "game.asm", "--frames", "2", "--timeline", "frame.png"),
]


@pytest.fixture(autouse=True)
def project(write, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write("game.asm", SOURCE.format(1))


@pytest.mark.parametrize("arguments", OUTPUTS, ids=lambda arguments: arguments[-1])
def test_output_replaces_only_earlier_output(write, arguments):
    path = write(arguments[-1], "the user's work")
    result = invoke_cli(*arguments)
    assert (result.exit_code, "--force" in result.stderr, path.read_text()) == (2, True, "the user's work")
    assert invoke_cli(*arguments, "--force").exit_code == 0
    write("game.asm", SOURCE.format(2))
    assert invoke_cli(*arguments).exit_code == 0


def test_build_keeps_its_disk_once_that_has_saves(tmp_path):
    invoke_cli("build", "game.asm", "-o", "game.atr")
    saved = (tmp_path / "game.atr").read_bytes()[:-1] + b"\1"
    (tmp_path / "game.atr").write_bytes(saved)
    assert invoke_cli("build", "game.asm", "-o", "game.atr").exit_code == 2
    assert (tmp_path / "game.atr").read_bytes() == saved


def test_screenshot_never_replaces_input_of_build(write, tmp_path):
    Image.new("1", (8, 8)).save(tmp_path / "ship.png")
    write("game.asm", SOURCE.format(1) + " .sprites 'ship.png'\n")
    result = invoke_cli(*RUN, "--screenshot", "ship.png", "--force")
    assert (result.exit_code, "the build reads this file" in result.stderr) == (2, True)


@pytest.mark.parametrize("name", ["game.cas", "game.exe", "my.lib"])
def test_build_rejects_name_of_other_format(tmp_path, name):
    assert "does not write" in invoke_cli("build", "game.asm", "-o", name).stderr
    assert not (tmp_path / name).exists()


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
@pytest.mark.parametrize("signal_name", ["SIGTERM", "SIGHUP"])
def test_termination_signal_saves_outputs(write, tmp_path, signal_name):
    write("game.asm", " org $2000\n rts\n")
    outputs = ["--record", "a.gif", "--wav", "a.wav", "--save-input", "a.input"]
    command = [sys.executable, "-m", "retrokit", *RUN[:-1], "100000000", *outputs]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        assert any("The program has ended" in line for line in process.stderr)
        process.send_signal(getattr(signal, signal_name))
        assert process.wait(60) == 128 + getattr(signal, signal_name)
    assert all((tmp_path / name).stat().st_size for name in outputs[1::2])


@pytest.mark.skipif(sys.platform == "win32", reason="needs a POSIX shell")
def test_closed_standard_output_causes_no_traceback():
    result = subprocess.run(["sh", "-c", '"$0" -m retrokit games >&-', sys.executable], capture_output=True)
    assert (result.returncode, result.stderr) == (0, b"")


def test_interrupt_during_startup_causes_no_traceback(write):
    write("click.py", "raise KeyboardInterrupt")
    result = subprocess.run([sys.executable, "-m", "retrokit", "games"], capture_output=True)
    assert (result.returncode, result.stderr) == (130, b"")
