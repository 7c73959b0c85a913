"""Drawing code that several panes use."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from imgui_bundle import imgui

from retrokit.debugger.breakpoints import Breakpoint
from retrokit.debugger.errors import DebuggerError
from retrokit.debugger.gui import theme
from retrokit.debugger.gui.state import GuiState
from retrokit.debugger.source_map import sanitize_line

ENTER_RETURNS_TRUE = imgui.InputTextFlags_.enter_returns_true.value
_TOOLTIP_COLUMN_COUNT = 64


def get_character_width() -> float:
    """Return the width of one character of the monospaced font."""
    return imgui.calc_text_size("0" * 100).x / 100


def get_column_count() -> int:
    """Return the number of characters that fit between the cursor and the right edge of the pane."""
    return int(imgui.get_content_region_avail().x / get_character_width())


def draw_text(text: str, color: int = theme.TEXT, is_wrapped: bool = False) -> None:
    """Draw `text` in `color`, wrapped at the edge of the pane if `is_wrapped`."""
    imgui.push_style_color(imgui.Col_.text.value, color)
    imgui.push_text_wrap_pos(0 if is_wrapped else -1)
    imgui.text_unformatted(text)
    imgui.pop_text_wrap_pos()
    imgui.pop_style_color()


def draw_hint(text: str) -> None:
    """Draw the explanatory `text`, dimmed and wrapped."""
    draw_text(text, theme.DIM, is_wrapped=True)


def show_tooltip(text: str) -> None:
    """Show `text` next to the mouse."""
    if imgui.begin_tooltip():
        imgui.push_text_wrap_pos(_TOOLTIP_COLUMN_COUNT * get_character_width())
        imgui.text_unformatted(text)
        imgui.pop_text_wrap_pos()
        imgui.end_tooltip()


def add_tooltip(text: str) -> None:
    """Show `text` while the mouse is over the last item."""
    if imgui.is_item_hovered(imgui.HoveredFlags_.allow_when_disabled.value):
        show_tooltip(text)


def draw_input(hint: str, column_count: int = 0) -> str:
    """Draw a text field with `hint`, `column_count` characters or the whole pane wide. Return the text on Enter."""
    imgui.set_next_item_width(column_count * get_character_width() or -1)
    flags = ENTER_RETURNS_TRUE | imgui.InputTextFlags_.auto_select_all.value
    is_entered, text = imgui.input_text_with_hint(f"##{hint}", hint, "", flags)
    return text.strip() if is_entered else ""


@contextmanager
def open_table(name: str, columns: Sequence[str]) -> Iterator[None]:
    """Return a context for the rows of the table `name`, whose headers are `columns`. The last column stretches."""
    if not imgui.begin_table(name, len(columns), imgui.TableFlags_.row_bg.value):
        imgui.begin_group()  # the table is clipped, and ImGui ignores the cells of a missing table
        yield
        imgui.end_group()
        return
    for index, column in enumerate(columns, 1):
        flags = imgui.TableColumnFlags_.width_stretch if index == len(columns) else imgui.TableColumnFlags_.width_fixed
        imgui.table_setup_column(column, flags.value)
    if any(columns):
        imgui.table_headers_row()
    yield
    imgui.end_table()


def draw_cells(*texts: str, color: int = theme.TEXT) -> None:
    """Draw `texts` in `color` in the next cells of the table."""
    for text in texts:
        imgui.table_next_column()
        draw_text(text, color)


def draw_row_selector(row_id: object, is_selected: bool = False) -> bool:
    """Start a table row that acts as one item with `row_id`, and return whether it was clicked.

    The caller continues in the row's first cell.
    """
    imgui.table_next_column()
    flags = imgui.SelectableFlags_.span_all_columns.value | imgui.SelectableFlags_.allow_overlap.value
    is_clicked = imgui.selectable(f"##{row_id}", is_selected, flags)[0]
    imgui.same_line(0, 0)
    return is_clicked


class RowView:
    """A scrolling child window `name` with `row_count` rows of text, `column_count` characters wide, drawn directly.

    Use it as a context manager. `hovered_row` and `hovered_column` locate the mouse; the row is None outside the rows.
    """

    def __init__(self, name: str, row_count: int, column_count: int = 0, revealed_row: int | None = None) -> None:
        self.character_width, self.row_height = get_character_width(), imgui.get_text_line_height() + 1
        imgui.set_next_window_content_size((column_count * self.character_width, row_count * self.row_height))
        imgui.begin_child(name, window_flags=imgui.WindowFlags_.horizontal_scrollbar.value)
        origin, mouse = imgui.get_cursor_screen_pos(), imgui.get_mouse_pos()
        self._left, self._top, self.draw_list = origin.x, origin.y, imgui.get_window_draw_list()
        self._right = imgui.get_window_pos().x + imgui.get_window_width()
        scroll, height = imgui.get_scroll_y(), imgui.get_window_height()
        if (
            revealed_row is not None
            and not 2 <= revealed_row - scroll / self.row_height <= height / self.row_height - 4
        ):
            imgui.set_scroll_y(max(revealed_row - height // self.row_height // 3, 0) * self.row_height)
        first_row = int(scroll / self.row_height)
        self.visible_rows = range(first_row, min(int((scroll + height) / self.row_height) + 1, row_count))
        row, is_on_scrollbar = (mouse.y - origin.y) // self.row_height, imgui.is_any_item_hovered()
        is_hovered = imgui.is_window_hovered() and not is_on_scrollbar and 0 <= row < row_count
        self.hovered_row = int(row) if is_hovered else None
        self.hovered_column = int((mouse.x - origin.x) / self.character_width) if is_hovered else -1

    def __enter__(self) -> RowView:
        return self

    def __exit__(self, *_: object) -> None:
        imgui.end_child()

    def get_point(self, row: float, column: float) -> tuple[float, float]:
        """Return the window position of the character at `row` and `column`."""
        return self._left + column * self.character_width, self._top + row * self.row_height

    def draw_text(self, row: int, column: int, text: str, color: int = theme.TEXT) -> None:
        """Draw `text` in `color` from `row` and `column`."""
        self.draw_list.add_text(self.get_point(row, column), color, text)

    def fill_cells(self, row: int, color: int, column: float = 0, column_count: float | None = None) -> None:
        """Fill `column_count` characters of `row` from `column` with `color`; by default, the whole row."""
        right, bottom = self.get_point(row + 1, column + (column_count or 0))
        self.draw_list.add_rect_filled(
            self.get_point(row, column), (right if column_count else self._right, bottom), color
        )

    def draw_gutter(self, row: int, breakpoints: list[Breakpoint], is_current: bool, can_break: bool) -> None:
        """Draw the markers in the first three columns of `row`: its `breakpoints`, and an arrow if `is_current`.

        With `can_break`, the row shows a faint marker while the mouse is over it.
        """
        center, radius = self.get_point(row + 0.5, 1), 0.3 * self.row_height
        if any(item.is_enabled for item in breakpoints):
            is_plain = any(not (item.spec.condition or item.spec.log_message) for item in breakpoints)
            self.draw_list.add_circle_filled(center, radius, theme.ERROR if is_plain else theme.NUMBER)
        elif breakpoints or (can_break and row == self.hovered_row):
            self.draw_list.add_circle(center, radius, theme.ERROR)
        if is_current:
            self.fill_cells(row, theme.CURRENT_ROW)
            top, tip, bottom = (self.get_point(row + y, x) for y, x in ((0.2, 2), (0.5, 3), (0.8, 2)))
            self.draw_list.add_triangle_filled(top, tip, bottom, theme.ACCENT)


def draw_location_menu(state: GuiState, text: str) -> None:
    """Draw the menu items for the memory location `text`: a variable, an array element or an address."""
    try:
        memory_range = state.session.inspector.parse_memory_range(text)
    except DebuggerError:
        return
    expression = f"[{text}]" if text.rpartition(":")[2].startswith("$") else text
    imgui.separator_text(sanitize_line(text))
    for label, command in (
        ("Who wrote it last?", f"who {text}"),
        ("Stop at writes", f"watch {text}"),
        ("Stop at reads", f"rwatch {text}"),
        ("Add to the watches", f"display {expression}"),
    ):
        if imgui.menu_item_simple(label):
            state.queue_command(command)
            state.requested_pane = "Console"
    if imgui.menu_item_simple("Show in memory"):
        state.show_memory(memory_range.address, memory_range.term.bank)
    if imgui.menu_item_simple("Change its value..."):
        state.requested_assignment = expression


def draw_code_menu(state: GuiState, target: str) -> None:
    """Draw the menu items for the code location `target`, which is written as for `break`."""
    if imgui.menu_item_simple("Run to here"):
        state.queue_command(f"until {target}")
    for hint, template in (("Stop here if...", "break {} if {}"), ("Log here: x is {X}", 'trace {} "{}"')):
        if text := draw_input(hint, 26):
            state.queue_command(template.format(target, text))
            imgui.close_current_popup()
