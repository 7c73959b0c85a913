"""Draws NumPy arrays as ImGui images with sharp pixels."""

import math
from typing import NamedTuple

import numpy as np
from imgui_bundle import imgui
from numpy.typing import NDArray

from retrokit.debugger.gui import theme

type PackedPixels = NDArray[np.uint32]

_MAX_TEXTURE_LENGTH = 2048
_MIN_SCALE, _SNAP_FRACTION = 0.1, 0.85


def pack_colors(rgb: NDArray[np.uint8]) -> PackedPixels:
    """Return the colours in the last axis of `rgb` packed as opaque ImGui colours."""
    return (rgb.astype(np.uint32) @ np.array([1, 1 << 8, 1 << 16], np.uint32)) | np.uint32(0xFF << 24)


def snap_scale(max_scale: float) -> float:
    """Return the whole number below `max_scale`, which gives equal pixels, or `max_scale` if that wastes much space."""
    return max(int(max_scale) if int(max_scale) >= _SNAP_FRACTION * max_scale else max_scale, _MIN_SCALE)


class ImageArea(NamedTuple):
    """The window position of a drawn image, and the size of one of its pixels."""

    left: float
    top: float
    x_scale: float
    y_scale: float

    def get_point(self, x: float, y: float) -> tuple[float, float]:
        """Return the window position of the image coordinates `x` and `y`."""
        return self.left + x * self.x_scale, self.top + y * self.y_scale

    def get_mouse_position(self) -> tuple[int, int]:
        """Return the image coordinates of the mouse."""
        mouse = imgui.get_mouse_pos()
        return math.floor((mouse.x - self.left) / self.x_scale), math.floor((mouse.y - self.top) / self.y_scale)

    def draw_shade(self, left: float, top: float, right: float, bottom: float) -> None:
        """Darken the image from `left` and `top` to `right` and `bottom`, to mark it as out of date."""
        imgui.get_window_draw_list().add_rect_filled(
            self.get_point(left, top), self.get_point(right, bottom), theme.SHADE
        )

    def draw_outline(self, x: float, y: float, width: float, height: float, color: int, margin: float = 2) -> None:
        """Draw a frame of `color` at `margin` around the image rectangle at `x`, `y` of `width` and `height`."""
        (left, top), (right, bottom) = self.get_point(x, y), self.get_point(x + width, y + height)
        thickness = max(round(imgui.get_font_size() / 15), 1)
        corners = (left - margin, top - margin), (right + margin, bottom + margin)
        imgui.get_window_draw_list().add_rect(*corners, theme.BLACK, thickness=4 * thickness)
        imgui.get_window_draw_list().add_rect(*corners, color, thickness=2 * thickness)


class TextureCache:
    """One texture of the current OpenGL context for each image name. It uploads an array only once."""

    def __init__(self) -> None:
        from OpenGL import GL  # the import fails in obscure ways on a computer that has no OpenGL context

        self._gl = GL
        self._texture_ids: dict[str, int] = {}
        self._contents: dict[str, tuple[PackedPixels, int, int]] = {}

    def draw_image(self, name: str, pixels: PackedPixels, x_scale: float, y_scale: float) -> ImageArea:
        """Draw `pixels`, magnified by `x_scale` and `y_scale`, as an item called `name`, and return its area."""
        # ImGui filters linearly, so magnify by a whole factor first.
        pixel_ratio, (height, width) = imgui.get_io().display_framebuffer_scale.x, pixels.shape
        x_factor, y_factor = (
            max(min(round(scale * pixel_ratio), _MAX_TEXTURE_LENGTH // length), 1)
            for scale, length in ((x_scale, width), (y_scale, height))
        )
        old_pixels, *old_factors = self._contents.get(name, (None, 0, 0))
        if old_pixels is not pixels or old_factors != [x_factor, y_factor]:
            self._contents[name] = pixels, x_factor, y_factor
            self._upload_pixels(name, pixels.repeat(x_factor, axis=1).repeat(y_factor, axis=0))
        origin, texture = imgui.get_cursor_screen_pos(), imgui.ImTextureRef(self._texture_ids[name])
        area = ImageArea(round(origin.x), round(origin.y), x_scale, y_scale)
        imgui.invisible_button(name, (width * x_scale, height * y_scale))
        imgui.get_window_draw_list().add_image(texture, area.get_point(0, 0), area.get_point(width, height))
        return area

    def _upload_pixels(self, name: str, pixels: PackedPixels) -> None:
        gl, (height, width) = self._gl, pixels.shape
        if name not in self._texture_ids:
            self._texture_ids[name] = int(gl.glGenTextures(1))
        gl.glBindTexture(gl.GL_TEXTURE_2D, self._texture_ids[name])
        gl.glTexParameteri(gl.GL_TEXTURE_2D, gl.GL_TEXTURE_MIN_FILTER, gl.GL_LINEAR)
        for axis in (gl.GL_TEXTURE_WRAP_S, gl.GL_TEXTURE_WRAP_T):
            gl.glTexParameteri(gl.GL_TEXTURE_2D, axis, gl.GL_CLAMP_TO_EDGE)
        data = pixels.view(np.uint8)
        gl.glTexImage2D(gl.GL_TEXTURE_2D, 0, gl.GL_RGBA, width, height, 0, gl.GL_RGBA, gl.GL_UNSIGNED_BYTE, data)
