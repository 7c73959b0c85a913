"""The console pane: the output of commands, and a prompt with history and completion."""

import os
import re
import textwrap
from functools import lru_cache

from imgui_bundle import imgui

from retrokit.debugger.console.completion import complete_command
from retrokit.debugger.gui import theme, widgets
from retrokit.debugger.gui.state import GuiState

_MAX_LISTED_CANDIDATE_COUNT = 40
_COMMAND_LINK_PATTERN = re.compile(r"`(goto \w+)`")
_INPUT_FLAGS = (
    widgets.ENTER_RETURNS_TRUE
    | imgui.InputTextFlags_.callback_history.value
    | imgui.InputTextFlags_.callback_completion.value
)


@lru_cache(maxsize=4096)
def _wrap_line(text: str, column_count: int) -> list[str]:
    return [text] if len(text) <= column_count else textwrap.wrap(text, column_count, subsequent_indent="  ")


class ConsolePane:
    """Takes the keyboard when the debugger opens, and again after a run that started while it had the keyboard."""

    def __init__(self) -> None:
        self._text = ""
        self._history: list[str] = []
        self._history_index = 0
        self._needs_focus = True
        self._log_key = (-1, 0)  # the log version and column count of `_rows`
        self._rows: list[tuple[str, int]] = []

    def __call__(self, state: GuiState) -> None:
        imgui.begin_child("log", (0, -imgui.get_frame_height_with_spacing()))
        self._draw_log(state)
        imgui.end_child()
        if state.is_running:
            widgets.draw_hint("The keyboard plays the game. F8 pauses.")
            return
        imgui.set_next_item_width(-1)
        if self._needs_focus:
            imgui.set_keyboard_focus_here()
        is_entered, self._text = imgui.input_text_with_hint(
            "##command",
            "Type a command, or help. Tab completes.",
            self._text,
            _INPUT_FLAGS,
            lambda data: self._edit_text(state, data),
        )
        self._needs_focus = False
        if is_entered:
            self._submit(state)

    def restore_focus(self) -> None:
        """Take the keyboard in the next frame that shows the prompt."""
        self._needs_focus = True

    def _submit(self, state: GuiState) -> None:
        if line := self._text.strip() or state.console.repeat_command:
            state.queue_command(line)
            self._history += [line] * (self._history[-1:] != [line])
        self._text, self._needs_focus, self._history_index = "", True, len(self._history)

    def _draw_log(self, state: GuiState) -> None:
        column_count = max(widgets.get_column_count() - 2, 20)
        has_changed = self._log_key != (state.log_version, column_count)
        if has_changed:
            self._log_key = state.log_version, column_count
            self._rows = [(part, color) for text, color in state.log for part in _wrap_line(text, column_count)]
            imgui.set_next_window_scroll((0, len(self._rows) * (imgui.get_text_line_height() + 1)))
        with widgets.RowView("rows", len(self._rows)) as view:
            for row in view.visible_rows:
                text, color = self._rows[row]
                link = _COMMAND_LINK_PATTERN.search(text)
                view.draw_text(row, 0, text, theme.KEYWORD if link else color)
                if link:
                    start, end = (view.get_point(row + 0.9, column) for column in link.span(1))
                    view.draw_list.add_line(start, end, theme.KEYWORD, view.character_width / 7)
                if link and row == view.hovered_row:
                    imgui.set_mouse_cursor(imgui.MouseCursor_.hand.value)
                    if imgui.is_mouse_clicked(0):
                        state.queue_command(link[1])
            if imgui.begin_popup_context_window():
                if imgui.menu_item_simple("Copy all"):
                    imgui.set_clipboard_text("\n".join(text for text, _ in state.log))
                imgui.end_popup()

    def _edit_text(self, state: GuiState, data: imgui.InputTextCallbackData) -> int:
        """Handle Up, Down and Tab in the prompt."""
        text = old_text = str(data.buf)
        if data.event_flag == imgui.InputTextFlags_.callback_history.value:
            step = -1 if data.event_key == imgui.Key.up_arrow else 1
            self._history_index = min(max(self._history_index + step, 0), len(self._history))
            text = [*self._history, ""][self._history_index]
        elif data.event_flag == imgui.InputTextFlags_.callback_completion.value:
            prefix, candidates = complete_command(state.console, text)
            if len(candidates) > 1:
                state.append_log("  ".join(list(candidates)[:_MAX_LISTED_CANDIDATE_COUNT]), theme.DIM)
            text = text.removesuffix(prefix) + (os.path.commonprefix(list(candidates)) or prefix)
        if text != old_text:
            data.delete_chars(0, data.buf_text_len)
            data.insert_chars(0, text)
        return 0
