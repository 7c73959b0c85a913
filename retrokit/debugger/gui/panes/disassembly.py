"""The disassembly pane: the instructions around an address, with labels, source lines and cycle counts."""

from itertools import islice
from typing import NamedTuple

from imgui_bundle import imgui

from retrokit.debugger.errors import DebuggerError
from retrokit.debugger.gui import theme, widgets
from retrokit.debugger.gui.state import GuiState
from retrokit.debugger.views import disassembly
from retrokit.debugger.views.disassembly import RawInstruction
from retrokit.disassembler.cycles import count_cycles

_PRECEDING_COUNT, _FOLLOWING_COUNT = 40, 160
_ADDRESS_COLUMN, _BYTES_COLUMN, _CYCLES_COLUMN, _TEXT_COLUMN, _NOTE_COLUMN = 4, 10, 19, 23, 46


class _Row(NamedTuple):
    """An instruction or, if `caption` is set, the label or source line above it."""

    instruction: RawInstruction
    caption: str = ""
    color: int = theme.TEXT


class DisassemblyPane:
    """Follows the program counter at each stop."""

    def __init__(self) -> None:
        self._center_address, self._stop_count, self._menu_address = 0, -1, 0

    def __call__(self, state: GuiState) -> None:
        if text := widgets.draw_input("Go to a name or an address"):
            try:
                state.requested_code_address = state.session.breakpoints.resolve_entry_addresses(text)[0]
            except DebuggerError as error:
                state.report_error(error)
        address, state.requested_code_address = state.requested_code_address, None
        if self._stop_count != state.stop_count:
            self._stop_count, address = state.stop_count, state.session.atari.cpu.pc if address is None else address
        rows, revealed_row = self._get_rows(state), None
        if address is not None:
            if not any(row.instruction.address == address for row in rows[10:-40]):
                self._center_address = address
                rows = self._get_rows(state)
            revealed_row = max(index for index, row in enumerate(rows) if row.instruction.address == address)
        with widgets.RowView("instructions", len(rows), 0, revealed_row) as view:
            for index in view.visible_rows:
                if rows[index].caption:
                    view.draw_text(index, _ADDRESS_COLUMN, rows[index].caption, rows[index].color)
                else:
                    self._draw_instruction(state, view, index, rows[index].instruction)
            if imgui.begin_popup("menu"):
                widgets.draw_code_menu(state, f"${self._menu_address:04X}")
                imgui.end_popup()

    def _get_rows(self, state: GuiState) -> list[_Row]:
        address = self._center_address
        return state.query_at_stop(("disassembly", address), lambda: _build_rows(state, address)) or []

    def _draw_instruction(self, state: GuiState, view: widgets.RowView, row: int, instruction: RawInstruction) -> None:
        inspector, address = state.session.inspector, instruction.address
        is_current = address == inspector.atari.cpu.pc and not state.is_running
        breakpoints = [item for item in state.session.breakpoints if address in item.code_addresses]
        view.draw_gutter(row, breakpoints, is_current, can_break=True)
        text = state.query(instruction, lambda: disassembly.format_instruction(inspector, instruction))
        view.draw_text(row, _ADDRESS_COLUMN, f"${address:04X} {instruction.data.hex(' ').upper()}", theme.DIM)
        view.draw_text(row, _CYCLES_COLUMN, f"{count_cycles(*instruction)[0]:2}c", theme.DIM)
        view.draw_text(row, _TEXT_COLUMN, text[:3], theme.KEYWORD)
        view.draw_text(row, _TEXT_COLUMN + 3, text[3:])
        if is_current or row == view.hovered_row:
            note = disassembly.format_effective_address(inspector, instruction)
            view.draw_text(row, max(_NOTE_COLUMN, _TEXT_COLUMN + len(text) + 2), note, theme.ACCENT)
        if row == view.hovered_row and imgui.is_mouse_clicked(0) and view.hovered_column < _BYTES_COLUMN:
            state.toggle_breakpoints(breakpoints, f"${address:04X}")
        elif row == view.hovered_row and imgui.is_mouse_clicked(imgui.MouseButton_.right.value):
            self._menu_address = address
            imgui.open_popup("menu")


def _build_rows(state: GuiState, address: int) -> list[_Row]:
    inspector, source_map = state.session.inspector, state.session.source_map
    instructions = [
        *disassembly.read_preceding_instructions(inspector, address, _PRECEDING_COUNT),
        *islice(disassembly.iter_instructions(inspector, address), _FOLLOWING_COUNT),
    ]
    rows = []
    for instruction, label, line in disassembly.annotate_instructions(inspector, instructions):
        if label:
            rows.append(_Row(instruction, f"{label}:", theme.ACCENT))
        if line:
            caption = f"{source_map.format_location(line)}  {source_map.get_line_text(line).strip()}"
            rows.append(_Row(instruction, caption, theme.STRING))
        rows.append(_Row(instruction))
    return rows
