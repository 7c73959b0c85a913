"""The OpenGL window, and the translation of its events to ImGui's input."""

import ctypes
import sys
import time
from collections.abc import Callable
from functools import cache

import numpy as np
import pygame
from imgui_bundle import imgui

from retrokit.debugger.errors import GuiUnavailableError
from retrokit.debugger.gui import theme
from retrokit.debugger.gui.images import TextureCache
from retrokit.debugger.gui.settings import ZOOM_PERCENTAGES, GuiSettings, load_settings, save_settings

_DESKTOP_HEIGHT_AT_UNIT_SCALE = 1050
_PREFERRED_SIZE, _MIN_SIZE = (1600, 900), (800, 480)
_SETTLING_FRAME_COUNT = 3  # ImGui needs several frames to lay out new content
_EDITING_KEYS = {
    pygame.K_LEFT: imgui.Key.left_arrow,
    pygame.K_RIGHT: imgui.Key.right_arrow,
    pygame.K_UP: imgui.Key.up_arrow,
    pygame.K_DOWN: imgui.Key.down_arrow,
    pygame.K_RETURN: imgui.Key.enter,
    pygame.K_KP_ENTER: imgui.Key.keypad_enter,
    **{getattr(pygame, f"K_{name.upper()}"): imgui.Key[name] for name in ("home", "end", "delete", "backspace")},
    **{getattr(pygame, f"K_{name.upper()}"): imgui.Key[name] for name in ("escape", "tab")},
    **{ord(letter): imgui.Key[letter] for letter in "acvxyz"},
}
_MODIFIER_KEYS = {
    pygame.KMOD_CTRL: imgui.Key.mod_ctrl,
    pygame.KMOD_SHIFT: imgui.Key.mod_shift,
    pygame.KMOD_ALT: imgui.Key.mod_alt,
    pygame.KMOD_GUI: imgui.Key.mod_super,
}
_MOUSE_BUTTONS = {pygame.BUTTON_LEFT: 0, pygame.BUTTON_RIGHT: 1, pygame.BUTTON_MIDDLE: 2}
_CURSORS = {
    imgui.MouseCursor_.text_input.value: pygame.SYSTEM_CURSOR_IBEAM,
    imgui.MouseCursor_.resize_ew.value: pygame.SYSTEM_CURSOR_SIZEWE,
    imgui.MouseCursor_.resize_ns.value: pygame.SYSTEM_CURSOR_SIZENS,
    imgui.MouseCursor_.hand.value: pygame.SYSTEM_CURSOR_HAND,
}
_REDRAW_EVENTS = (pygame.WINDOWEXPOSED, pygame.WINDOWSIZECHANGED, pygame.WINDOWFOCUSGAINED)


class GuiHost:
    """Opens a window with an ImGui context. Raises `GuiUnavailableError` without OpenGL 3.2.

    `pending_frame_count` is the number of frames to draw before the window is up to date.
    """

    def __init__(self) -> None:
        settings, desktop_size = load_settings(), pygame.display.get_desktop_sizes()[0]
        # SDL 2 has no portable DPI query. macOS reports points, so its Retina displays get a scale of 1 here.
        self._desktop_scale = max(round(4 * desktop_size[1] / _DESKTOP_HEIGHT_AT_UNIT_SCALE) / 4, 1)
        size = settings[:2] if settings.width else [round(length * self._desktop_scale) for length in _PREFERRED_SIZE]
        self.window = _create_window(*np.clip(size, _MIN_SIZE, desktop_size).tolist())
        self.has_layout = bool(settings.layout)
        self.pending_frame_count = _SETTLING_FRAME_COUNT
        self._context = imgui.create_context()
        self.textures = TextureCache()
        self._io = io = imgui.get_io()
        io.set_ini_filename("")
        io.config_flags |= imgui.ConfigFlags_.docking_enable.value
        io.config_input_text_cursor_blink = False  # blinking would need redraws while idle
        io.config_windows_move_from_title_bar_only = True
        imgui.get_platform_io().platform_get_clipboard_text_fn = lambda _: pygame.scrap.get_text()
        imgui.get_platform_io().platform_set_clipboard_text_fn = lambda _, text: pygame.scrap.put_text(text)
        imgui.load_ini_settings_from_memory(settings.layout)
        imgui.backends.opengl3_init("#version 150")
        theme.load_fonts()
        self._frame_seconds, self._cursor = time.monotonic() - 1, pygame.SYSTEM_CURSOR_ARROW
        self.set_zoom(settings.zoom_percent)
        pygame.key.start_text_input()

    def close(self) -> None:
        """Save the settings, and destroy the context and the window."""
        save_settings(GuiSettings(*self.window.size, self.zoom_percent, imgui.save_ini_settings_to_memory()))
        imgui.backends.opengl3_shutdown()
        imgui.destroy_context(self._context)
        self.window.destroy()

    def set_zoom(self, percent: int) -> None:
        """Scale the text and spacing to `percent`, within the supported range, from the next frame on."""
        self.zoom_percent = min(max(percent, ZOOM_PERCENTAGES[0]), ZOOM_PERCENTAGES[-1])
        self._is_style_stale = True
        self.request_redraw()

    def request_redraw(self) -> None:
        """Schedule the frames that a change of content needs."""
        self.pending_frame_count = max(self.pending_frame_count, _SETTLING_FRAME_COUNT)

    def feed_event(self, event: pygame.event.Event) -> None:
        """Pass `event` to ImGui, and schedule a redraw if it concerns the window."""
        io = self._io
        if event.type == pygame.MOUSEMOTION:
            io.add_mouse_pos_event(*event.pos)
        elif event.type in (pygame.MOUSEBUTTONDOWN, pygame.MOUSEBUTTONUP) and event.button in _MOUSE_BUTTONS:
            # A tab takes a click only after a frame of hovering, which ImGui inserts for a touch screen.
            io.add_mouse_source_event(imgui.MouseSource.touch_screen)
            io.add_mouse_button_event(_MOUSE_BUTTONS[event.button], event.type == pygame.MOUSEBUTTONDOWN)
            io.add_mouse_source_event(imgui.MouseSource.mouse)
        elif event.type == pygame.MOUSEWHEEL:
            io.add_mouse_wheel_event(-event.precise_x, event.precise_y)
        elif event.type == pygame.WINDOWLEAVE and not imgui.is_any_mouse_down():
            io.add_mouse_pos_event(-imgui.FLT_MAX, -imgui.FLT_MAX)
        elif event.type == pygame.TEXTINPUT:
            io.add_input_characters_utf8(event.text)
        elif event.type in (pygame.KEYDOWN, pygame.KEYUP):
            for mask, modifier in _MODIFIER_KEYS.items():
                io.add_key_event(modifier, bool(event.mod & mask))
            if event.key in _EDITING_KEYS:
                io.add_key_event(_EDITING_KEYS[event.key], event.type == pygame.KEYDOWN)
        elif event.type not in _REDRAW_EVENTS:
            return
        self.request_redraw()

    def draw_frame(self, draw_content: Callable[[], object]) -> None:
        """Call `draw_content` inside an ImGui frame, and present the result."""
        io, now = self._io, time.monotonic()
        io.delta_time, self._frame_seconds = max(now - self._frame_seconds, 1e-4), now
        io.display_size = imgui.ImVec2(*self.window.size)
        pixel_ratio = _get_drawable_width(self.window) / max(self.window.size[0], 1)
        io.display_framebuffer_scale = imgui.ImVec2(pixel_ratio, pixel_ratio)
        if self._is_style_stale:
            self._is_style_stale = False
            theme.apply_style(self._desktop_scale * self.zoom_percent / 100)
        self.pending_frame_count = max(self.pending_frame_count - 1, 0)
        imgui.backends.opengl3_new_frame()
        imgui.new_frame()
        draw_content()
        imgui.render()
        self._present_frame()
        # ImGui takes one transition of a key or button from its queue in each frame.
        if len(self._context.input_events_queue) or imgui.is_any_mouse_down():
            self.request_redraw()

    def _present_frame(self) -> None:
        imgui.backends.opengl3_render_draw_data(imgui.get_draw_data())
        self.window.flip()
        if (cursor := _CURSORS.get(imgui.get_mouse_cursor(), pygame.SYSTEM_CURSOR_ARROW)) != self._cursor:
            self._cursor = cursor
            pygame.mouse.set_cursor(cursor)


def _create_window(width: int, height: int) -> pygame.Window:
    try:
        pygame.display.gl_set_attribute(pygame.GL_CONTEXT_MAJOR_VERSION, 3)
        pygame.display.gl_set_attribute(pygame.GL_CONTEXT_MINOR_VERSION, 2)
        pygame.display.gl_set_attribute(pygame.GL_CONTEXT_PROFILE_MASK, pygame.GL_CONTEXT_PROFILE_CORE)
        pygame.display.gl_set_attribute(pygame.GL_CONTEXT_FLAGS, pygame.GL_CONTEXT_FORWARD_COMPATIBLE_FLAG)
        window = pygame.Window("retrokit", (width, height), opengl=True, resizable=True, allow_high_dpi=True)
    except pygame.error as error:
        raise GuiUnavailableError(f"OpenGL 3.2 is not available: {error}") from error
    window.minimum_size = _MIN_SIZE
    return window


@cache
def _load_sdl() -> ctypes.CDLL:
    """Return the SDL library that pygame has loaded; a symbol lookup in its module also searches its dependencies."""
    library = ctypes.CDLL(pygame.base.__file__)
    library.SDL_GL_GetCurrentWindow.restype = ctypes.c_void_p
    return library


def _get_drawable_width(window: pygame.Window) -> int:
    """Return the width of `window` in pixels, which pygame does not expose. On macOS and Wayland it exceeds `size`."""
    if sys.platform == "win32":
        return window.size[0]
    library, width = _load_sdl(), ctypes.c_int()
    library.SDL_GL_GetDrawableSize(ctypes.c_void_p(library.SDL_GL_GetCurrentWindow()), ctypes.byref(width), None)
    return width.value
