import time

import pytest

from retrokit import Atari
from retrokit.window.audio_output import AudioOutput
from retrokit.window.display import Display, start_video
from retrokit.window.frontend import PlaybackController
from retrokit.window.window import Window

import pygame  # isort: skip

EDITOR_SOURCE = """
        icl "atari.asm"
        icl "constants.asm"
        org $2000
start   ldx #0
        mva #CIO_GET_BYTES ICCOM
        mwa #0 ICBLL
        jsr CIOV
        jmp start
"""


class SpyDisplay(Display):
    """A display that remembers the last on-screen text that it drew."""

    osd = None

    def draw(self, pixels, palette, osd, overlay):
        self.osd = osd
        super().draw(pixels, palette, osd, overlay)


class WindowDriver:
    """Drives playback in an invisible window by posting SDL events."""

    def __init__(self, atari):
        start_video()
        self._host_window = pygame.Window(size=(672, 480))
        self._display = SpyDisplay(self._host_window)
        self.audio_output = AudioOutput()
        self.window = Window(atari, display=self._display, audio_output=self.audio_output)
        self.playback = PlaybackController(self.window, Atari, lambda _: None)

    @property
    def osd(self):
        return self._display.osd

    @property
    def atari(self):
        return self.window.atari

    def run_frames(self, frame_count=1):
        return [request for _ in range(frame_count) if (request := self.playback.tick())]

    def post_event(self, event_type, **fields):
        pygame.event.post(pygame.event.Event(getattr(pygame, event_type), fields))

    def post_key(self, event_type, name, modifiers="NONE", text=""):
        key = getattr(pygame, f"K_{name}", None) or getattr(pygame, f"K_{name.lower()}")
        scancode = getattr(pygame, f"KSCAN_{name}")
        mod = sum(getattr(pygame, f"KMOD_{modifier}") for modifier in modifiers.split())
        self.post_event(event_type, key=key, scancode=scancode, mod=mod, unicode=text)
        if event_type == "KEYDOWN" and (text or name == "SPACE"):
            self.post_event("TEXTINPUT", text=text or " ")

    def press_key(self, *key):
        self.post_key("KEYDOWN", *key)

    def release_key(self, name):
        self.post_key("KEYUP", name)

    def tap_key(self, name, modifiers="NONE", text="", frame_count=2):
        self.press_key(name, modifiers, text)
        self.release_key(name)
        return self.run_frames(frame_count)

    def read_pixels(self):
        """Return the window's contents as rows of RGB pixels."""
        return pygame.surfarray.array3d(self._host_window.get_surface()).swapaxes(0, 1)


@pytest.fixture(scope="session")
def editor(tmp_path_factory):
    """A program that lets the user type on the screen."""
    path = tmp_path_factory.mktemp("programs") / "editor.asm"
    path.write_text(EDITOR_SOURCE)
    return path


@pytest.fixture
def driver(editor, monkeypatch, tmp_path):
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    monkeypatch.setenv("SDL_AUDIODRIVER", "dummy")
    monkeypatch.setattr("platformdirs.user_data_path", lambda *_, **__: tmp_path / "data")
    monkeypatch.setattr(time, "sleep", lambda _: None)
    monkeypatch.chdir(tmp_path)
    driver = WindowDriver(Atari(editor))
    with driver.window:
        driver.run_frames(5)
        yield driver
