"""The source pane: breakpoints in the gutter, cycles for each line, and values under the mouse."""

import re
from collections import defaultdict
from functools import lru_cache
from pathlib import PurePath

from imgui_bundle import imgui

from retrokit.debugger.breakpoints import Breakpoint
from retrokit.debugger.errors import DebuggerError
from retrokit.debugger.gui import theme, widgets
from retrokit.debugger.gui.panes.disassembly import DisassemblyPane
from retrokit.debugger.gui.state import GuiState
from retrokit.debugger.source_map import SourceLine
from retrokit.debugger.views.disassembly import count_line_cycles
from retrokit.isa import OPCODES

_NUMBER_COLUMN, _CYCLES_COLUMN, _TEXT_COLUMN = 3, 8, 13
_MAX_COLUMN_COUNT = 300
_HANDLER_TOGGLES = (
    ("VBI", "vbi", "Stop at the first line of the program's vertical blank handler"),
    ("DLI", "dli", "Stop at the first line of each display list interrupt handler"),
    ("Faults", "check", "Stop at each interrupt bug that `retrokit check` finds, such as a clobbered register"),
)
_STATEMENT_WORDS = """
    main endmain proc endproc inter endvbi enddli begin if then else endif repeat until while wend for next do byte word
    array const in out local include mva mwa mvx mvy org icl dta equ return void int char
"""
_KEYWORDS = {*(opcode.mnemonic for opcode in OPCODES), *_STATEMENT_WORDS.split()}
_ASSEMBLY_COMMENT = r"^\*.*|;.*|//.*|/\*.*?(?:\*/|$)"
_C_SUFFIXES = (".c", ".cpp")
_COMMENTS_BY_SUFFIX = {
    **dict.fromkeys((".qik", ".lib"), r"(?<!\S)\*\s.*|^\s*\*.*|;\s*\S.*"),
    **dict.fromkeys(_C_SUFFIXES, r"//.*|/\*.*?(?:\*/|$)"),
    ".pas": r"//.*|\{.*?(?:\}|$)|\(\*.*?(?:\*\)|$)",
    ".bas": r"'.*|(?i:\brem\b).*",
}
_CODE_TOKENS = r"""(?P<string>"[^"]*"|'[^']*')|(?P<number>[$%][\dA-Fa-f]+|\d\w*)|(?P<name>[.@?]?[A-Za-z_][\w.@?]*)"""
_TOKEN_COLORS = {"comment": theme.DIM, "string": theme.STRING, "number": theme.NUMBER}


def _get_token_pattern(state: GuiState, path: str) -> str:
    """Return the regular expression for the tokens of the file `path` of the program in `state`."""
    suffix = PurePath(path).suffix.lower()
    # Assembly programs also have include files with the suffix .h.
    if suffix == ".h" and any(name.lower().endswith(_C_SUFFIXES) for name in state.session.source_map.display_names):
        suffix = ".c"
    return f"(?P<comment>{_COMMENTS_BY_SUFFIX.get(suffix, _ASSEMBLY_COMMENT)})|{_CODE_TOKENS}"


@lru_cache(maxsize=1024)
def _highlight_line(token_pattern: str, text: str) -> list[tuple[int, str, int]]:
    """Return the start column, text and colour of each part of the line `text`, split by `token_pattern`."""
    parts, column = [], 0
    for token in re.finditer(token_pattern, text):
        is_keyword = token[0].lower() in _KEYWORDS or token[0].startswith(".")
        if color := _TOKEN_COLORS.get(token.lastgroup or "", is_keyword and theme.KEYWORD):
            parts += [(column, text[column : token.start()], theme.TEXT), (token.start(), token[0], color)]
            column = token.end()
    return [*parts, (column, text[column:], theme.TEXT)]


def _find_name(token_pattern: str, text: str, column: int) -> str:
    """Return the name at `column` of the line `text`, split by `token_pattern`, or ""."""
    tokens = (token for token in re.finditer(token_pattern, text) if token.start() <= column < token.end())
    return next((token[0].removeprefix(".") for token in tokens if token.lastgroup == "name"), "")


def list_line_breakpoints(state: GuiState) -> dict[SourceLine, list[Breakpoint]]:
    """Return the breakpoints of the session in `state` by source line."""
    breakpoints_by_line = defaultdict(list)
    for item in state.session.breakpoints:
        stacks = (state.session.inspector.get_macro_stack(address) for address in item.code_addresses)
        for line in {item.line} if item.line else {stack[-1] for stack in stacks if stack}:
            breakpoints_by_line[line].append(item)
    return breakpoints_by_line


def toggle_line_breakpoint(state: GuiState, line: SourceLine) -> None:
    """Set or delete a breakpoint at `line` of the session in `state`."""
    target = state.session.source_map.format_location(line)
    state.toggle_breakpoints(list_line_breakpoints(state).get(line, []), target)


class SourcePane:
    """Follows each stop. For a program without source, it shows the disassembly."""

    def __init__(self) -> None:
        self._path, self._stop_count = "", -1
        self._search_text = self._menu_name = ""
        self._disassembly = DisassemblyPane()

    def __call__(self, state: GuiState) -> None:
        source_map, frames = state.session.source_map, state.get_call_stack()
        _draw_handler_toggles(state)
        if not source_map.display_names:
            self._disassembly(state)
            return
        current_line = next((frame.line for frame in frames if frame.line), None)
        if self._stop_count != state.stop_count:
            self._stop_count = state.stop_count
            state.requested_line = state.requested_line or current_line
        if state.requested_line:
            self._path = state.requested_line.path
        if self._path not in source_map.display_names:
            self._path = next(iter(source_map.display_names))
        revealed_row, state.requested_line = state.requested_line and state.requested_line.number - 1, None
        self._draw_file_controls(state)
        texts = source_map.get_file_lines(self._path)
        column_count = state.query(("width", self._path), lambda: max(map(len, map(str.expandtabs, texts)), default=0))
        column_count = _get_text_column(state) + min(column_count, _MAX_COLUMN_COUNT)
        with widgets.RowView("lines", len(texts), column_count, revealed_row) as view:
            self._draw_lines(state, view, current_line)
            if view.hovered_row is not None:
                self._handle_mouse(state, view.hovered_column, SourceLine(self._path, view.hovered_row + 1))
            if state.selected_line and imgui.begin_popup("menu"):
                widgets.draw_code_menu(state, source_map.format_location(state.selected_line))
                if state.session.inspector.is_data_location(self._menu_name):
                    widgets.draw_location_menu(state, self._menu_name)
                imgui.end_popup()

    def _draw_file_controls(self, state: GuiState) -> None:
        names = state.session.source_map.display_names
        imgui.set_next_item_width(22 * widgets.get_character_width())
        if imgui.begin_combo("##file", names[self._path], imgui.ComboFlags_.height_large.value):
            for path, name in sorted(names.items(), key=lambda item: item[1].lower()):
                if imgui.selectable(name, path == self._path)[0]:
                    state.show_line(SourceLine(path, 1))
            imgui.end_combo()
        imgui.same_line()
        imgui.set_next_item_width(-1)
        is_entered, self._search_text = imgui.input_text_with_hint(
            "##search", "Find a name or text", self._search_text, widgets.ENTER_RETURNS_TRUE
        )
        if is_entered and self._search_text.strip():
            self._search(state, self._search_text.strip())
            imgui.set_keyboard_focus_here(-1)  # Enter finds the next match

    def _search(self, state: GuiState, text: str) -> None:
        """Show the line or routine that `text` denotes or, if that is already selected, the next line with `text`."""
        start_line = state.selected_line or SourceLine(self._path, 0)
        is_repeated = text.lower() in state.session.source_map.get_line_text(start_line).lower()
        line = None if is_repeated else _find_definition(state, text)
        if line := line or state.session.source_map.find_text(text, start_line):
            state.show_line(line)
        else:
            state.report_error(f"the source does not contain {text}")

    def _draw_lines(self, state: GuiState, view: widgets.RowView, current_line: SourceLine | None) -> None:
        session, events = state.session, state.get_frame_events()
        breakpoints = state.query("line breakpoints", lambda: list_line_breakpoints(state))
        cycle_counts = count_line_cycles(session.inspector.program)
        usages = (events and state.query_at_stop("line usages", events.measure_lines)) or {}
        token_pattern, text_column = _get_token_pattern(state, self._path), _get_text_column(state)
        for row in view.visible_rows:
            line = SourceLine(self._path, row + 1)
            if line == state.selected_line:
                view.fill_cells(row, theme.SELECTED_ROW)
            view.draw_gutter(
                row, breakpoints.get(line, []), line == current_line, line in cycle_counts or not cycle_counts
            )
            view.draw_text(row, _NUMBER_COLUMN, f"{line.number:4}", theme.DIM)
            if line in cycle_counts:
                color = theme.SUCCESS if line in usages else theme.DIM
                view.draw_text(row, _CYCLES_COLUMN, f"{cycle_counts[line]:3}c", color)
            text = session.source_map.get_line_text(line)[:_MAX_COLUMN_COUNT]
            for column, part, color in _highlight_line(token_pattern, text):
                view.draw_text(row, text_column + column, part, color)

    def _handle_mouse(self, state: GuiState, column: int, line: SourceLine) -> None:
        text, text_column = state.session.source_map.get_line_text(line), _get_text_column(state)
        name = _find_name(_get_token_pattern(state, line.path), text, column - text_column)
        if imgui.is_mouse_clicked(imgui.MouseButton_.right.value):
            state.selected_line, self._menu_name = line, name
            imgui.open_popup("menu")
        elif imgui.is_mouse_clicked(0) and column < _CYCLES_COLUMN:
            toggle_line_breakpoint(state, line)
        elif imgui.is_mouse_double_clicked(0) and name and (definition := _find_definition(state, name)):
            state.show_line(definition)
        elif imgui.is_mouse_clicked(0):
            state.selected_line = line
        elif _CYCLES_COLUMN <= column < text_column:
            _show_cycles(state, line)
        elif name and name.lower() not in _KEYWORDS:
            _show_value(state, line, name)


def _get_text_column(state: GuiState) -> int:
    """Return the first column of the source text. The program in `state` has no cycles column if it is bytecode."""
    return _CYCLES_COLUMN if state.session.inspector.program.interpreter else _TEXT_COLUMN


def _draw_handler_toggles(state: GuiState) -> None:
    imgui.align_text_to_frame_padding()
    widgets.draw_text("Stop at", theme.DIM)
    for label, target, description in _HANDLER_TOGGLES:
        existing = [item for item in state.session.breakpoints if item.spec.target.lower() == target]
        imgui.same_line()
        if imgui.checkbox(label, bool(existing))[0]:
            state.toggle_breakpoints(existing, target)
        widgets.add_tooltip(description)
    imgui.same_line(0, 2 * widgets.get_character_width())


def _find_definition(state: GuiState, text: str) -> SourceLine | None:
    """Return the line that `text` denotes: a line number, FILE:LINE, a routine or a code label."""
    session = state.session
    try:
        if line := session.inspector.parse_source_line(text):
            return line
        return next(iter(session.inspector.get_macro_stack(session.breakpoints.resolve_entry_addresses(text)[0])), None)
    except DebuggerError:
        return None


def _show_cycles(state: GuiState, line: SourceLine) -> None:
    events, cycle_counts = state.get_frame_events(), count_line_cycles(state.session.inspector.program)
    if events and line in cycle_counts:
        usage = (state.query_at_stop("line usages", events.measure_lines) or {}).get(line)
        measurement = f"Runs {usage.run_count:,} x in this frame, for {usage.cycle_count:,} cycles." if usage else ""
        widgets.show_tooltip(
            f"Its instructions total {cycle_counts[line]} cycles, without called routines, taken branches and"
            f" page crossings.\n{measurement or 'It does not run in this frame.'}"
        )


def _show_value(state: GuiState, line: SourceLine, name: str) -> None:
    inspector = state.session.inspector
    try:
        # QUICK has a copy of a routine for each context, so prefer the copy and the frame that are executing.
        addresses = state.query(("addresses", line), lambda: state.session.source_map.find_next_code_line(line)[1])
        routines = state.query(("routines", line), lambda: {*map(inspector.symbolizer.find_routine, addresses[:4])})
        scopes = state.query(
            "scopes", lambda: [inspector.get_frame_scope(frame.depth) for frame in state.get_call_stack()]
        )
        scope = next((scope for scope in scopes if scope.routine in routines), None)
        term = inspector.parse_term(name, scope or inspector.get_scope(addresses[0])._replace(stack_locals={}))
        address = f"   at ${inspector.get_storage_address(term):04X}" if term.storage else ""
        widgets.show_tooltip(f"{name} = {inspector.format_value(term)}{address}")
    except DebuggerError:
        return  # the name is not a symbol
