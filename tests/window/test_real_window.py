"""`retrokit run` on a private X server, with keys sent and pixels read from outside the process."""

import signal
import subprocess
import sys
import time

import numpy as np
import pytest
from PIL import Image, ImageGrab

from retrokit import Atari
from retrokit.harness.video.palette import compute_palette
from tests.support.x_server import create_environment, requires_x_server, start_x_server

pytestmark = requires_x_server

SOURCE = """
        icl "atari.asm"
        org $2000
start   mva #{color} COLOR2
wait    lda STRIG0
        bne wait
        mva #$C8 COLOR2
        jmp *
"""


@pytest.fixture
def display():
    with start_x_server("800x600") as name:
        yield name


def test_watch_rebuilds_through_error_in_real_window(display, tmp_path):
    environment = create_environment(display)
    source = tmp_path / "game.asm"
    source.write_text(SOURCE.format(color="$34"))
    command = [sys.executable, "-m", "retrokit", "run", "game.asm", "--watch", "--folder", "."]
    command += ["--save-input", "run.input", "--screenshot", "last.png"]

    def wait_for_color(color, has_error=False):
        deadline = time.monotonic() + 120  # the first start compiles
        while process.poll() is None and time.monotonic() < deadline:
            screen = np.asarray(ImageGrab.grab(xdisplay=display))
            is_uniform = (screen[280:320, 300:500] == compute_palette("pal")[color]).all()
            if (screen[180, 400] == compute_palette("pal")[color]).all() and is_uniform != has_error:
                return
            time.sleep(0.1)
        process.kill()
        pytest.fail(f"the window never showed colour ${color:02X}\n{process.stderr.read()}")

    def press_fire():
        subprocess.run(["xdotool", "mousemove", "400", "400", "key", "space"], env=environment, check=True)
        wait_for_color(0xC8)

    with subprocess.Popen(command, cwd=tmp_path, env=environment, stderr=subprocess.PIPE, text=True) as process:
        try:
            wait_for_color(0x34)
            press_fire()
            source.write_text(SOURCE.format(color="UNKNOWN"))
            wait_for_color(0xC8, has_error=True)
            source.write_text(SOURCE.format(color="$56"))
            wait_for_color(0x56)
            subprocess.run(["xdotool", "key", "shift+F8"], env=environment, check=True)  # replays the first press
            wait_for_color(0xC8)
        finally:
            process.send_signal(signal.SIGINT)
        errors = process.stderr.read()
    assert process.returncode == 130
    assert "game.asm:4:" in errors
    assert "Traceback" not in errors
    replay = Atari(source, replay=tmp_path / "run.input")
    replay.history.seek(replay.history.end)
    assert np.array_equal(replay.screen.pixels, Image.open(tmp_path / "last.png"))
