"""The panes for the variables and watches, the call stack, and the breakpoints."""

from imgui_bundle import imgui

from retrokit.debugger.errors import DebuggerError
from retrokit.debugger.expression.scope import ExpressionScope
from retrokit.debugger.gui import theme, widgets
from retrokit.debugger.gui.state import GuiState
from retrokit.debugger.views.messages import format_beam_position
from retrokit.debugger.views.stop_view import list_relevant_variables

_MAX_ELEMENT_COUNT = 16
_MIN_NAME_LENGTH, _MAX_ALIGNED_NAME_LENGTH = 10, 16


class VariablesPane:
    """The watches, the variables of the current lines, and the globals. Changed values are marked."""

    def __init__(self) -> None:
        self._menu_expression = ""

    def __call__(self, state: GuiState) -> None:
        session, watches = state.session, state.console.stop_view.display_expressions
        if text := widgets.draw_input("Add a watch"):
            state.queue_command(f"display {text}")
        sections = {
            "Watches": watches,
            "Here": state.query_at_stop("relevant", lambda: list_relevant_variables(session, has_labels=True)) or [],
            "Globals": state.query_at_stop("globals", lambda: session.inspector.get_scope().list_globals()) or [],
        }
        frame_title = f"Locals of {state.selected_frame.name}" if state.selected_frame else ""
        frame_scope = state.selected_frame and session.inspector.get_frame_scope(state.selected_frame.depth)
        sections = {frame_title: frame_scope.list_locals() if frame_scope else []} | sections
        rows = [
            (title, expression)
            for title, expressions in sections.items()
            for expression in (["", *expressions] if expressions else [])
        ]
        with widgets.RowView("variables", len(rows)) as view:
            name_length = max((len(rows[row][1]) for row in view.visible_rows), default=0)
            value_column = min(max(name_length, _MIN_NAME_LENGTH), _MAX_ALIGNED_NAME_LENGTH) + 2
            for row in view.visible_rows:
                title, expression = rows[row]
                if expression:
                    scope = frame_scope if title == frame_title else None
                    self._draw_variable(state, view, row, value_column, expression, scope)
                else:
                    view.draw_text(row, 0, title, theme.KEYWORD)
            if imgui.begin_popup("menu"):
                if self._menu_expression in watches and imgui.menu_item_simple("Remove the watch"):
                    state.queue_command(f"undisplay {self._menu_expression}")
                widgets.draw_location_menu(state, self._menu_expression)
                imgui.end_popup()

    def _draw_variable(
        self,
        state: GuiState,
        view: widgets.RowView,
        row: int,
        value_column: int,
        expression: str,
        scope: ExpressionScope | None,
    ) -> None:
        """Draw `expression`. In the `scope` of an outer frame it is read-only, because commands cannot name it."""
        key = "value", expression, scope and state.selected_frame
        value, color = state.query(key, lambda: _format_variable(state, expression, scope))
        if row == view.hovered_row:
            view.fill_cells(row, theme.SELECTED_ROW)
            widgets.show_tooltip(f"{expression} = {value}")
            if imgui.is_mouse_double_clicked(0) and not scope:
                state.requested_assignment = expression
            elif imgui.is_mouse_clicked(imgui.MouseButton_.right.value) and not scope:
                self._menu_expression = expression
                imgui.open_popup("menu")
        view.draw_text(row, 1, expression)
        view.draw_text(row, max(len(expression) + 2, value_column), value, color)


def _format_variable(state: GuiState, expression: str, scope: ExpressionScope | None) -> tuple[str, int]:
    """Return the value of `expression` in `scope`, by default the current one, as text, and its colour."""
    inspector = state.session.inspector
    try:
        term = inspector.parse_term(expression, scope or state.query("scope", inspector.get_scope))
        has_changed = term.storage and state.has_changed(inspector.get_storage_address(term), term.size, term.bank)
        return inspector.format_value(term, _MAX_ELEMENT_COUNT), theme.CHANGED if has_changed else theme.NUMBER
    except DebuggerError as error:
        return str(error), theme.DIM


def draw_call_stack(state: GuiState) -> None:
    """Draw the call stack of `state`, with the interrupts between its frames. A click selects a frame."""
    session, column_count = state.session, widgets.get_column_count()
    for number, frame in enumerate(state.get_call_stack()):
        if imgui.selectable(f"##{number}", frame == state.selected_frame)[0]:
            state.selected_frame = frame if number else None
            if frame.line:
                state.show_line(frame.line)
            else:
                state.show_code(frame.pc)
        location = session.source_map.format_location(frame.line) if frame.line else f"${frame.pc:04X}"
        name = _shorten_name(frame.name, column_count - len(location) - 1)
        if name != frame.name:
            widgets.add_tooltip(f"{frame.name} at {location}")
        imgui.same_line(imgui.get_style().window_padding.x)
        widgets.draw_text(name, theme.TEXT if number else theme.ACCENT)
        imgui.same_line()
        widgets.draw_text(location, theme.DIM)
        if frame.interrupt:
            beam = format_beam_position(session.atari, frame.interrupt.cycle)
            widgets.draw_text(f"{frame.interrupt.name} at {beam}", theme.KEYWORD)


def _shorten_name(name: str, max_length: int) -> str:
    """Return `name` with its middle elided to fit `max_length`, but at least `_MIN_NAME_LENGTH`, characters."""
    max_length = max(max_length, _MIN_NAME_LENGTH)
    return name if len(name) <= max_length else f"{name[: (max_length - 1) // 2]}…{name[-(max_length // 2) :]}"


def draw_breakpoints(state: GuiState) -> None:
    """Draw the breakpoints of `state`, each with controls to disable and to delete it."""
    if text := widgets.draw_input("Stop at MOVE, game.qik:40, $2010, scanline 100, MOVE if LIVES = 0"):
        state.queue_command(f"break {text}")
    for item in state.session.breakpoints:
        if imgui.checkbox(f"##enabled{item.number}", item.is_enabled)[0]:
            state.queue_command(f"{'disable' if item.is_enabled else 'enable'} {item.number}")
        imgui.same_line()
        if imgui.button(f"Delete##{item.number}"):
            state.queue_command(f"delete {item.number}")
        imgui.same_line()
        hits = f"; hits: {item.hit_count:,}" * bool(item.hit_count)
        widgets.draw_text(f"{item}{hits}", theme.TEXT if item.is_enabled else theme.DIM, is_wrapped=True)
        if item.line and imgui.is_item_clicked():
            state.show_line(item.line)
