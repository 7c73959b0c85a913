"""The graphical debugger on a private X server: keys and clicks go in, and its pixels and transcript come out."""

import ctypes.util
import subprocess
import sys
import time

import numpy as np
import pytest
from PIL import ImageGrab

from retrokit.harness.video.palette import compute_palette
from retrokit.resources import ASM_DIRECTORY
from tests.support.x_server import create_environment, requires_x_server, start_x_server

pytestmark = [requires_x_server, pytest.mark.skipif(not ctypes.util.find_library("GL"), reason="needs OpenGL")]

TIMEOUT_SECONDS = 120  # the first start compiles
HIGHLIGHT_COLOR, BREAKPOINT_COLOR, VBI_COLOR = (255, 70, 255), (255, 105, 97), (50, 185, 100)
# Positions in the default layout at 1280 by 720. An area is its left, top, right and bottom.
SCREEN_AREA, PREVIEW_AREA, EVENTS_AREA = (586, 47, 922, 287), (937, 47, 1273, 287), (868, 360, 1160, 670)
GUTTER_AREA, VIEWER_AREA = (0, 70, 24, 436), (840, 345, 1280, 695)
VBI_CHECKBOX, FAULTS_CHECKBOX, SLIDER_START, GUTTER_ROW = (71, 58), (173, 58), (845, 11), (12, 240)
VIEWER_TABS = [(x, 329) for x in (916, 960, 1014, 1088, 1160, 1217)]
OTHER_TABS = [(104, 32), *((x, 453) for x in (92, 166, 260, 335))]
FIRE_SOURCE = """
        icl "atari.asm"
        org $2000
start   mva #$34 COLOR2
wait    lda STRIG0
        bne wait
        mva #{color} COLOR2
done    jmp done
"""


class GuiDriver:
    """Runs retrokit with `arguments` and operates its window. `transcript` is its output since the last match."""

    def __init__(self, display, directory, *arguments):
        self._display, self._output_path, self._offset = display, directory / "transcript.txt", 0
        self._environment = create_environment(display) | {"XDG_STATE_HOME": str(directory), "LP_NUM_THREADS": "0"}
        with self._output_path.open("w") as output:
            self.process = subprocess.Popen(
                [sys.executable, "-m", "retrokit", *map(str, arguments)],
                env=self._environment,
                stdin=subprocess.PIPE,
                stdout=output,
                stderr=subprocess.STDOUT,
                text=True,
            )

    @property
    def transcript(self):
        return self._output_path.read_text()[self._offset :]

    def wait_until(self, condition, description):
        deadline = time.monotonic() + TIMEOUT_SECONDS
        while not (result := condition()):
            if self.process.poll() is not None or time.monotonic() > deadline:
                pytest.fail(f"timeout or exit while waiting for {description}\n{self.transcript}")
            time.sleep(0.05)
        return result

    def wait_for_output(self, text):
        self.wait_until(lambda: text in self.transcript, repr(text))
        self._offset += self.transcript.index(text) + len(text)

    def wait_for_color(self, area, color):
        """Return the window position of a pixel of `color` in `area`, once there is one."""
        x, y = self.wait_until(lambda: self.find_color(area, color), f"the colour {color} in {area}")[0]
        return area[0] + x, area[1] + y

    def find_color(self, area, color):
        return np.argwhere((self.read_pixels(area) == color).all(axis=2))[:, ::-1].tolist()

    def read_pixels(self, area):
        return np.asarray(ImageGrab.grab(area, xdisplay=self._display).convert("RGB"))

    def send_input(self, *arguments):
        subprocess.run(["xdotool", *map(str, arguments)], env=self._environment, check=True)

    def click(self, position):
        self.send_input("mousemove", *position, "click", 1)

    def send_command(self, line, expected_output):
        self.process.stdin.write(f"{line}\n")
        self.process.stdin.flush()
        self.wait_for_output(expected_output)

    def wait_for_panes(self):
        self.wait_for_color(GUTTER_AREA, (255, 205, 80))
        self.send_input("mousemove", 300, 300)

    def quit(self):
        self.process.communicate("quit\n", timeout=TIMEOUT_SECONDS)
        assert self.process.returncode == 0, self.transcript


@pytest.fixture(scope="module")
def display():
    with start_x_server("1280x720") as name:
        yield name


@pytest.fixture
def start_retrokit(display, tmp_path):
    drivers = []

    def start_driver(*arguments, display=display):
        drivers.append(GuiDriver(display, tmp_path, *arguments))
        return drivers[-1]

    yield start_driver
    for driver in drivers:
        driver.process.kill()
        driver.process.communicate()


def test_gui_shows_effect_of_step_in_worm_vbi(start_retrokit):
    gui = start_retrokit("debug", "worm")
    gui.wait_for_panes()
    gui.send_command("goto frame 60", "frame 60")
    gui.click(VBI_CHECKBOX)
    gui.wait_for_output("at the program's VBI handler")
    gui.send_input("key", "F5")
    gui.wait_for_output("in the VBI, frame 60")
    lines = (ASM_DIRECTORY / "games/worm/worm.qik").read_text().splitlines()
    poke_line = next(number for number, text in enumerate(lines, 1) if "POKE(HEAD,84)" in text)
    gui.send_command(f"delete\nuntil {poke_line - 1}", f"at worm.qik:{poke_line - 1}, in the VBI")
    gui.wait_for_color(PREVIEW_AREA, HIGHLIGHT_COLOR)
    gui.send_input("key", "F10")
    gui.wait_for_output(f"at worm.qik:{poke_line}, in the VBI")
    gui.wait_until(lambda: not gui.find_color(PREVIEW_AREA, HIGHLIGHT_COLOR), "a preview without changes")
    gui.send_input("key", "F10")
    gui.wait_for_output("(retrokit) next")
    left, top = gui.wait_for_color(PREVIEW_AREA, HIGHLIGHT_COLOR)
    gui.click((left + 8, top + 7))
    gui.wait_until(lambda: not gui.find_color(EVENTS_AREA, VBI_COLOR), "the pixel pane")
    gui.wait_until(lambda: find_first_button(gui), "a button in the pixel pane")
    gui.click(find_first_button(gui))
    gui.wait_for_output("(retrokit) goto")
    gui.wait_for_output(f"at worm.qik:{poke_line}, in the VBI")
    gui.quit()


def find_first_button(gui):
    """Return a position on the first button of the pixel pane: the first tall area of button colour."""
    rows = [y for _, y in gui.find_color((922, 400, 923, 695), (42, 48, 64))]
    return next(((922, 400 + y + 5) for y in rows if y + 10 in rows), None)


def test_gui_stops_at_zero_page_bug(start_retrokit):
    gui = start_retrokit("debug", ASM_DIRECTORY / "examples/zero_page_bug.qik", "--classic")
    gui.wait_for_panes()
    gui.click(FAULTS_CHECKBOX)
    gui.wait_for_output("on each finding of check")
    gui.send_input("key", "F5")
    gui.wait_for_output("[scratch]")
    gui.wait_for_output("in the VBI")
    gui.send_input("key", "shift+F11")
    gui.wait_for_output("The VBI took")
    gui.wait_for_output("MAIN at")
    x, y = gui.wait_for_color(EVENTS_AREA, VBI_COLOR)
    gui.click((x + 200, y + 3))
    gui.wait_for_output("(retrokit) goto")
    gui.wait_for_output("in the VBI")
    gui.click(GUTTER_ROW)
    gui.wait_for_output("Breakpoint 2 at zero_page_bug.qik")
    gui.wait_for_color(GUTTER_AREA, BREAKPOINT_COLOR)
    gui.send_command("delete\nrun 10", "(retrokit) run")
    gui.wait_for_output("MAIN at")
    gui.click(SLIDER_START)
    gui.wait_for_output("frames ago")
    gui.quit()


def test_gui_draws_every_pane_and_remembers_layout(start_retrokit):
    gui = start_retrokit("debug", "worm", "--at", "frame:60")
    gui.wait_for_color(EVENTS_AREA, VBI_COLOR)
    for tab, area in [*((tab, VIEWER_AREA) for tab in VIEWER_TABS), *((tab, (0, 72, 570, 670)) for tab in OTHER_TABS)]:
        before = gui.read_pixels(area)
        gui.click(tab)
        gui.wait_until(lambda: (gui.read_pixels(area) != before).mean() > 0.02, f"the pane at {tab}")  # noqa: B023
    expected = gui.read_pixels(VIEWER_AREA)
    gui.quit()
    gui = start_retrokit("debug", "worm", "--at", "frame:60")
    gui.wait_until(lambda: np.array_equal(gui.read_pixels(VIEWER_AREA), expected), "the saved layout")


def test_f8_opens_gui_that_replays_input_on_new_build(start_retrokit, write):
    palette, source = compute_palette("pal"), write("game.asm", FIRE_SOURCE.format(color="$C8"))
    gui = start_retrokit("run", source)
    gui.wait_for_color((600, 300, 601, 301), palette[0x34])
    gui.send_input("mousemove", 600, 400, "key", "space")
    gui.wait_for_color((600, 300, 601, 301), palette[0xC8])
    gui.send_input("key", "F8")
    gui.wait_for_panes()
    source.write_text(FIRE_SOURCE.format(color="$56"))
    gui.send_input("key", "shift+F8")
    gui.wait_for_color(SCREEN_AREA, palette[0x56])
    gui.send_input("key", "q", "Return")
    assert gui.process.wait(TIMEOUT_SECONDS) == 0


def test_debug_falls_back_to_prompt_without_opengl(start_retrokit):
    with start_x_server("800x600", "-extension", "GLX") as display:
        gui = start_retrokit("debug", "worm", display=display)
        gui.wait_for_output("Cannot open the graphical debugger")
        gui.send_command("print 6 * 7", "= 42")
        gui.quit()
