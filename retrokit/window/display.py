"""Draws the framebuffer as large as the host window allows.

At a fractional scale, only the host pixels that straddle two Atari pixels are blended, so the image stays sharp.
"""

import os
import sys
from functools import lru_cache
from typing import Protocol

import numpy as np
import pygame
from numpy.typing import NDArray

from retrokit.errors import RetrokitError
from retrokit.harness.video import VISIBLE_COLUMNS
from retrokit.harness.video.screen import ColorIndices
from retrokit.window.osd import OnScreenDisplay, render_osd, sanitize_text

_VISIBLE_RECT = pygame.Rect(VISIBLE_COLUMNS.start, 0, VISIBLE_COLUMNS.stop - VISIBLE_COLUMNS.start, 240)
_DESKTOP_VARIABLES = ("DISPLAY", "WAYLAND_DISPLAY", "SDL_VIDEODRIVER")

type Pixels = NDArray[np.uint8]


class NoDisplayError(RetrokitError):
    """No desktop is available to open a window on."""


def start_video() -> None:
    """Initialize SDL's video, which `Display` requires. Raise NoDisplayError if there is no desktop."""
    if sys.platform not in ("win32", "darwin") and not any(map(os.environ.get, _DESKTOP_VARIABLES)):
        raise NoDisplayError("there is no display")  # initializing SDL would print its libraries' errors
    try:
        pygame.display.init()
    except pygame.error as error:
        raise NoDisplayError(f"there is no display: {error}") from error
    driver = pygame.display.get_driver()
    # Without a desktop SDL falls back to an invisible driver. Accept one only if the user selected it.
    if driver in ("offscreen", "dummy", "evdev") and not os.environ.get("SDL_VIDEODRIVER"):
        pygame.display.quit()
        raise NoDisplayError("there is no display")
    if driver in ("x11", "offscreen"):
        os.environ.setdefault("SDL_FRAMEBUFFER_ACCELERATION", "0")  # otherwise SDL copies each frame through OpenGL
    pygame.font.init()


class DisplayBackend(Protocol):
    """What `Window` needs of a `Display`, which documents the methods. The graphical debugger also implements it."""

    def set_title(self, title: str) -> None: ...
    def toggle_full_screen(self) -> None: ...
    def invalidate(self) -> None: ...
    def normalize_position(self, x: int, y: int) -> tuple[float, float]: ...
    def draw(self, pixels: ColorIndices, palette: Pixels, osd: OnScreenDisplay, overlay: Pixels | None) -> None: ...
    def close(self) -> None: ...


class Display:
    """Draws into `host_window`, by default a new window sized for the desktop.

    It draws in software and only the rows that changed, which is fast even without a GPU.
    """

    def __init__(self, host_window: pygame.Window | None = None) -> None:
        self._host_window = host_window or _create_host_window()
        self._is_full_screen = False
        self._pixels = np.zeros((_VISIBLE_RECT.height, 384), np.uint16)
        self._colors = np.zeros(0, np.uint32)  # the palette, in the pixel format of `_wide_surface`
        self._wide_surface = pygame.Surface((1, 1))  # the visible pixels, scaled horizontally only
        self._scene_key: object = None  # every input of the last `draw` except the pixels
        self._osd_boxes: list[tuple[pygame.Surface, pygame.Rect]] = []

    def set_title(self, title: str) -> None:
        """Set the window title to `title`."""
        self._host_window.title = sanitize_text(title)

    def toggle_full_screen(self) -> None:
        """Switch between windowed and full-screen mode. Full-screen mode hides the mouse pointer."""
        self._is_full_screen = not self._is_full_screen
        if self._is_full_screen:
            self._host_window.set_fullscreen(desktop=True)
        else:
            self._host_window.set_windowed()
        pygame.mouse.set_visible(not self._is_full_screen)

    def invalidate(self) -> None:
        """Force the next `draw` to redraw the whole window."""
        self._scene_key = None

    def normalize_position(self, x: int, y: int) -> tuple[float, float]:
        """Convert the window coordinates `x` and `y` to fractions of the image size, clamped to 0..1."""
        surface = self._host_window.get_surface()
        area, density = _compute_image_area(surface), surface.width / self._host_window.size[0]  # 2 on a Retina screen
        return min(max((x * density - area.left) / area.width, 0), 1), min(
            max((y * density - area.top) / area.height, 0), 1
        )

    def draw(self, pixels: ColorIndices, palette: Pixels, osd: OnScreenDisplay, overlay: Pixels | None) -> None:
        """Draw the colour indices `pixels` with `palette`, then the RGBA `overlay` and the text of `osd`."""
        surface = self._host_window.get_surface()
        area = _compute_image_area(surface)
        overlay_bytes = b"" if overlay is None else overlay.tobytes()
        scene_key = (palette.tobytes(), overlay_bytes, osd, surface.size)
        if scene_key == self._scene_key:
            changed_rows = (pixels != self._pixels).any(axis=1)
        else:
            changed_rows = np.ones(_VISIBLE_RECT.height, bool)
            self._scene_key = scene_key
            self._osd_boxes = render_osd(area, osd)
            self._wide_surface = pygame.Surface((area.width, _VISIBLE_RECT.height), 0, 32)
            self._colors = pygame.surfarray.map_array(self._wide_surface, palette[None])[0].astype(np.uint32)
            surface.fill("black")
        row_ranges = np.flatnonzero(np.diff(changed_rows, prepend=False, append=False)).reshape(-1, 2).tolist()
        if row_ranges:
            self._pixels[:] = pixels
            for top, bottom in row_ranges:
                self._widen_rows(top, bottom, overlay_bytes)
                self._draw_rows(surface, area, top, bottom)
            self._host_window.flip()

    def close(self) -> None:
        """Destroy the window."""
        self._host_window.destroy()

    def _widen_rows(self, top: int, bottom: int, overlay_bytes: bytes) -> None:
        rows = pygame.Rect(_VISIBLE_RECT.x, top, _VISIBLE_RECT.width, bottom - top)
        strip = pygame.Surface(rows.size, 0, self._wide_surface)
        pygame.surfarray.pixels2d(strip).T[:] = self._colors.take(self._pixels[top:bottom, VISIBLE_COLUMNS])
        if overlay_bytes:
            strip.blit(pygame.image.frombuffer(overlay_bytes, self._pixels.shape[::-1], "RGBA"), area=rows)
        colors = pygame.surfarray.pixels2d(strip).T
        indices, weights = _map_pixels(strip.width, self._wide_surface.width)
        wide_colors = colors.take(indices, axis=1)
        edges = np.flatnonzero(weights)
        left, right = (colors.take(indices[edges] + offset, axis=1).view(np.uint8) for offset in (0, 1))
        edge_weights = weights[edges].repeat(4).astype(np.uint16)
        blended = (left * (256 - edge_weights) + right * edge_weights) >> 8
        wide_colors[:, edges] = blended.astype(np.uint8).view(np.uint32)
        pygame.surfarray.pixels2d(self._wide_surface).T[top:bottom] = wide_colors

    def _draw_rows(self, surface: pygame.Surface, area: pygame.Rect, top: int, bottom: int) -> None:
        wide_surface = self._wide_surface
        indices, weights = _map_pixels(wide_surface.height, area.height)
        first_y, end_y = top * area.height // wide_surface.height, -(-bottom * area.height // wide_surface.height)
        surface.set_clip((area.x, area.y + first_y, area.width, end_y - first_y))
        for y in range(first_y, end_y):
            surface.blit(wide_surface, (area.x, area.y + y), (0, indices[y], area.width, 1))
            if weights[y]:
                wide_surface.set_alpha(int(weights[y]))
                surface.blit(wide_surface, (area.x, area.y + y), (0, indices[y] + 1, area.width, 1))
                wide_surface.set_alpha(None)
        surface.blits(self._osd_boxes)
        surface.set_clip(None)


@lru_cache(maxsize=2)
def _map_pixels(source_size: int, size: int) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """Return, for each of `size` output pixels, the source pixel at its start and the next one's weight in 256ths."""
    starts = np.arange(size) * source_size
    indices = starts // size
    return indices, np.maximum(starts + source_size - (indices + 1) * size, 0) * 256 // source_size


def _create_host_window() -> pygame.Window:
    desktop_width, desktop_height = pygame.display.get_desktop_sizes()[0]
    scale = max(1, min(desktop_width // _VISIBLE_RECT.width, desktop_height * 4 // 5 // _VISIBLE_RECT.height))
    host_window = pygame.Window(
        "retrokit", (_VISIBLE_RECT.width * scale, _VISIBLE_RECT.height * scale), resizable=True, allow_high_dpi=True
    )
    host_window.minimum_size = _VISIBLE_RECT.size
    host_window.set_icon(draw_icon())
    return host_window


def _compute_image_area(surface: pygame.Surface) -> pygame.Rect:
    # A tiling window manager ignores the minimum size.
    scale = max(1, min(surface.width / _VISIBLE_RECT.width, surface.height / _VISIBLE_RECT.height))
    area = pygame.Rect(0, 0, round(_VISIBLE_RECT.width * scale), round(_VISIBLE_RECT.height * scale))
    area.center = surface.get_rect().center
    return area


def draw_icon() -> pygame.Surface:
    """Return the window icon, a joystick."""
    icon = pygame.Surface((64, 64), pygame.SRCALPHA)
    pygame.draw.rect(icon, (230, 60, 40), (10, 34, 12, 10), border_radius=3)
    pygame.draw.rect(icon, (70, 75, 95), (29, 4, 10, 44), border_radius=5)
    pygame.draw.rect(icon, (70, 75, 95), (4, 42, 56, 18), border_radius=5)
    return icon
