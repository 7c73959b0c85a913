"""Draws the panes of the graphical debugger without a window, and records their texts."""

from typing import NamedTuple

from imgui_bundle import imgui

from retrokit.debugger.gui import theme, widgets
from retrokit.debugger.gui.images import TextureCache
from retrokit.debugger.gui.layout import PaneLayout
from retrokit.debugger.gui.state import GuiState

_DOCK_SPACE_SIZE = (1280, 678)  # a window of 1280 by 720, without its two bars
_SETTLING_FRAME_COUNT = 3


class DrawnText(NamedTuple):
    """`x` and `y` are inside the first character. `is_visible` is false if the pane clips any part of the text."""

    x: float
    y: float
    text: str
    color: int
    is_visible: bool


class _NullTextureCache(TextureCache):
    def __init__(self):
        self._texture_ids, self._contents = {}, {}

    def _upload_pixels(self, name, pixels):
        self._texture_ids[name] = 1


class PaneDriver:
    """Operates the panes of `console` in a new ImGui context. `texts` are those of the last frame."""

    def __init__(self, monkeypatch, console, pane_name, layout):
        self.context = imgui.create_context()
        imgui.set_current_context(self.context)
        self._io = io = imgui.get_io()
        io.set_ini_filename("")
        io.display_size = imgui.ImVec2(*_DOCK_SPACE_SIZE)
        io.config_flags |= imgui.ConfigFlags_.docking_enable.value
        io.backend_flags |= imgui.BackendFlags_.renderer_has_textures.value
        imgui.load_ini_settings_from_memory(layout)
        theme.load_fonts()
        theme.apply_style(1)
        self.state, self.layout = GuiState(_NullTextureCache()), PaneLayout(bool(layout))
        self.state.console, self.texts = console, []
        self._record_texts(monkeypatch)
        self.draw_frames()
        if pane_name:
            self.state.requested_pane = pane_name
            self.draw_frames()

    def _record_texts(self, monkeypatch):
        def record_text(position, text, color):
            draw_list, size = imgui.get_window_draw_list(), imgui.calc_text_size(text)
            (left, top), (right, bottom) = draw_list.get_clip_rect_min(), draw_list.get_clip_rect_max()
            x, y = position
            is_visible = left <= x <= right - size.x and top <= y <= bottom - size.y
            self.texts.append(DrawnText(x + 3, y + 6, text, color, is_visible))

        def wrap_function(function):
            def record_call(text, *arguments):
                record_text(imgui.get_cursor_screen_pos(), text, imgui.get_color_u32(imgui.Col_.text.value))
                return function(text, *arguments)

            return record_call

        for name in ("text_unformatted", "button", "menu_item_simple", "table_setup_column"):
            monkeypatch.setattr(imgui, name, wrap_function(getattr(imgui, name)))
        monkeypatch.setattr(
            widgets.RowView,
            "draw_text",
            lambda view, row, column, text, color=theme.TEXT: record_text(view.get_point(row, column), text, color),
        )

    def draw_frames(self):
        for _ in range(_SETTLING_FRAME_COUNT):
            self.texts.clear()
            imgui.new_frame()
            self.layout.draw_panes(self.state)
            self.character_width = widgets.get_character_width()
            imgui.render()
            while self.state.deferred_calls:
                self.state.deferred_calls.pop(0)()

    def save_layout(self):
        return imgui.save_ini_settings_to_memory()

    def find_text(self, text):
        """Return the last drawn text that equals `text`, apart from surrounding spaces."""
        matches = [item for item in self.texts if item.text.strip() == text]
        assert matches, f"{text!r} is not in {[item.text for item in self.texts]}"
        return matches[-1]

    def move_mouse(self, position):
        self._io.add_mouse_pos_event(*position[:2])
        self.draw_frames()

    def click(self, position, button=0):
        self.move_mouse(position)
        for is_down in (True, False):
            self._io.add_mouse_button_event(button, is_down)
            self.draw_frames()

    def enter_text(self, position, text):
        """Type `text` and Enter into the field at `position`."""
        self.click(position)
        self._io.add_input_characters_utf8(text)
        for is_down in (True, False):
            self._io.add_key_event(imgui.Key.enter, is_down)
            self.draw_frames()
