from contextlib import ExitStack

import pygame
import pytest

from retrokit.cli.debug import open_viewer
from retrokit.debugger.window_protocol import WindowCommand


@pytest.fixture
def window(debugger, monkeypatch):
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    monkeypatch.setenv("SDL_AUDIODRIVER", "dummy")
    with ExitStack() as stack:
        debugger.console.window = open_viewer(debugger.session, False, stack, pytest.fail)
        yield debugger.console.window


def post_key_press(key, scancode):
    pygame.event.post(pygame.event.Event(pygame.KEYDOWN, key=key, scancode=scancode, mod=0, unicode=""))


def test_f8_toggles_execution(debugger, window):
    post_key_press(pygame.K_F8, pygame.KSCAN_F8)
    assert debugger("continue").startswith("Paused.")
    post_key_press(pygame.K_F8, pygame.KSCAN_F8)
    assert window.poll_events() is WindowCommand.CONTINUE


def test_window_joystick_input_is_recorded(debugger, window):
    post_key_press(pygame.K_LEFT, pygame.KSCAN_LEFT)
    assert "moves = 11" in debugger("watch moves", "continue")
    assert "moves = 11" in debugger("goto start", "continue")


def test_poll_events_with_timeline_does_not_move_machine(debugger, window):
    before = debugger("run 2", "until scanline 100", "timeline", "regs")
    assert window.poll_events() is None
    assert debugger("regs") == before


def test_closing_window_ends_run(debugger, window):
    pygame.event.post(pygame.event.Event(pygame.QUIT))
    assert debugger("continue") == ""
    assert window.is_closed
