"""Scaling of the image to the window."""

from types import SimpleNamespace

import numpy as np
import pygame

from retrokit.window.display import Display
from retrokit.window.osd import OnScreenDisplay

GRAYS = np.arange(256, dtype=np.uint8).repeat(3).reshape(256, 3)


def draw_frames(size, frames):
    """Return the gray levels of a window of `size` after each of `frames` was drawn in turn."""
    surface = pygame.Surface(size, 0, 32)
    display = Display(SimpleNamespace(get_surface=lambda: surface, flip=lambda: None))
    for pixels in frames:
        display.draw(pixels, GRAYS, OnScreenDisplay(), None)
    return pygame.surfarray.array_red(surface).T.astype(int)


def test_fractional_scale_fills_window_and_blends_only_edges():
    pixels = np.random.default_rng(1).integers(0, 256, (240, 384), np.uint8)
    drawn = draw_frames((1000, 700), [pixels])
    # 700 / 240 is 35 / 12: the exact image is a 35-fold enlargement, averaged over squares of 12.
    expected = pixels[:, 24:360].repeat(35, 1).reshape(240, 980, 12).mean(2).repeat(35, 0).reshape(700, 12, 980).mean(1)
    assert np.abs(drawn[:, 10:990] - expected).max() < 4


def test_partial_redraw_equals_full_redraw():
    first = np.random.default_rng(2).integers(0, 256, (240, 384), np.uint8)
    second = first.copy()
    second[[0, 7, 9, 10, 100, 239]] ^= 0xFF
    assert np.array_equal(draw_frames((1000, 700), [first, second]), draw_frames((1000, 700), [second]))


def test_mouse_position_is_scaled_to_pixels():
    host_window = SimpleNamespace(size=(336, 240), get_surface=lambda: pygame.Surface((672, 480)))
    assert Display(host_window).normalize_position(168, 180) == (0.5, 0.75)
