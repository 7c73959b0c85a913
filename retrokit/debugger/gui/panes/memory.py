"""The memory pane: bytes or words, with the changes of the last move marked."""

from imgui_bundle import imgui

from retrokit.assembler.syntax.charsets import convert_to_screen_codes
from retrokit.debugger.errors import DebuggerError
from retrokit.debugger.gui import theme, widgets
from retrokit.debugger.gui.state import GuiState
from retrokit.debugger.inspector import format_number
from retrokit.machine.banks import format_bank

_WIDE_ROW_COLUMN_COUNT = 67  # of 16 bytes and their characters
_PRINTABLE_CODES = bytes(range(32, 127))
_ATASCII_CHARACTERS = bytes(code if code in _PRINTABLE_CODES else ord(".") for code in range(128)) * 2
_SCREEN_CHARACTERS = bytes(sorted(range(256), key=convert_to_screen_codes(bytes(range(256))).__getitem__)).translate(
    _ATASCII_CHARACTERS
)


def _format_address(address: int, bank: int | None) -> str:
    return f"${address:04X}" if bank is None else f"{format_bank(bank)}:${address:04X}"


class MemoryPane:
    """The CPU's 64 KB in one scrolling list. After a request for an address in a bank, that bank fills its window."""

    def __init__(self) -> None:
        self._selected_address = 0
        self._bank: int | None = None
        self._bank_end_address = 0
        self._shows_words = self._shows_screen_codes = False

    def __call__(self, state: GuiState) -> None:
        self._draw_controls(state)
        location, state.requested_memory_location = state.requested_memory_location, None
        if location:
            self._selected_address, self._bank = location
            self._bank_end_address = state.session.inspector.banks.get_bank_end(self._selected_address)
        data_column = len(_format_address(0, self._bank)) + 2
        row_size = 16 if widgets.get_column_count() >= data_column + _WIDE_ROW_COLUMN_COUNT else 8
        revealed_row = self._selected_address // row_size if location else None
        with widgets.RowView("memory", 0x10000 // row_size, 0, revealed_row) as view:
            for row in view.visible_rows:
                self._draw_row(state, view, row, row_size, data_column)
            if imgui.begin_popup("menu"):
                bank = self._get_bank(state, self._selected_address)
                widgets.draw_location_menu(state, _format_address(self._selected_address, bank))
                imgui.end_popup()

    def _get_bank(self, state: GuiState, address: int) -> int | None:
        """Return the requested bank if `address` is in its window, and otherwise None for the mapped one."""
        return self._bank if state.session.inspector.banks.get_bank_end(address) == self._bank_end_address else None

    def _draw_controls(self, state: GuiState) -> None:
        inspector = state.session.inspector
        if text := widgets.draw_input("Go to SCORE, $600, 2:$4000, DPEEK(SAVMSC)", 44):
            try:
                state.show_memory(inspector.evaluate_address(text), inspector.evaluate_bank(text))
            except DebuggerError as error:
                state.report_error(error)
        imgui.same_line()
        self._shows_words = imgui.checkbox("Words", self._shows_words)[1]
        imgui.same_line()
        self._shows_screen_codes = imgui.checkbox("Screen codes", self._shows_screen_codes)[1]

    def _draw_row(self, state: GuiState, view: widgets.RowView, row: int, row_size: int, data_column: int) -> None:
        start = row * row_size
        width = 2 if self._shows_words else 1
        first_address = start + self._selected_address % width  # words are aligned with the selection
        bank = self._get_bank(state, first_address)
        data = state.session.inspector.read_memory(first_address, row_size, bank)
        view.draw_text(row, 0, _format_address(first_address, bank), theme.DIM)
        has_changes = state.has_changed(first_address, row_size, bank)
        for offset in range(0, len(data), width):
            address, column, digit_count = first_address + offset, data_column + 3 * offset, 2 * width
            value = int.from_bytes(data[offset : offset + width], "little")
            if address == self._selected_address:
                view.fill_cells(row, theme.CURRENT_ROW, column - 0.5, digit_count + 1)
            if has_changes and state.has_changed(address, width, bank):
                view.fill_cells(row, theme.CHANGED_FILL, column - 0.5, digit_count + 1)
            view.draw_text(row, column, f"{value:0{digit_count}X}", theme.TEXT if value else theme.DIM)
            if row == view.hovered_row and column <= view.hovered_column < column + 3 * width:
                self._handle_mouse(state, address, bank, value)
        characters = data.translate(_SCREEN_CHARACTERS if self._shows_screen_codes else _ATASCII_CHARACTERS)
        view.draw_text(row, data_column + 3 * row_size + 1, characters.decode(), theme.STRING)

    def _handle_mouse(self, state: GuiState, address: int, bank: int | None, value: int) -> None:
        inspector, location = state.session.inspector, _format_address(address, bank)
        # The symbolizer names only what is mapped.
        name = inspector.symbolizer.find_variable_name(address) if state.is_mapped(address, bank) else ""
        widgets.show_tooltip(f"{location}{f' ({name})' * bool(name)} = {format_number(value)}")
        if imgui.is_mouse_double_clicked(0):
            state.requested_assignment = f"DPEEK({location})" if self._shows_words else f"[{location}]"
        elif imgui.is_mouse_clicked(0):
            self._selected_address = address
        elif imgui.is_mouse_clicked(imgui.MouseButton_.right.value):
            self._selected_address = address
            imgui.open_popup("menu")
