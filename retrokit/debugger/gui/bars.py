"""The toolbar with the history slider, and the status bar with the registers."""

from functools import partial

from imgui_bundle import imgui

from retrokit.debugger.call_stack import CONTEXT_NAMES
from retrokit.debugger.expression.scope import FLAG_BITS, REGISTER_NAMES
from retrokit.debugger.gui import actions, theme, widgets
from retrokit.debugger.gui.state import GuiState
from retrokit.debugger.source_map import sanitize_line
from retrokit.debugger.views.messages import format_stop_events, format_timestamp

_HISTORY_SECONDS = 60
_REGISTERS_COLUMN_COUNT = 52


def draw_run_menu(state: GuiState) -> None:
    """Draw a menu item for each action on `state`."""
    for group in actions.ACTION_GROUPS:
        for action in group:
            if imgui.menu_item_simple(action.description, action.key):
                state.queue_command(action.command)
        imgui.separator()
    if imgui.menu_item_simple("Press the Atari's Reset key"):
        state.queue_command("press reset")


def draw_buttons(state: GuiState) -> None:
    """Draw the toolbar button of each action on `state`."""
    for group in actions.ACTION_GROUPS:
        imgui.separator()
        for action in (action for action in group if action.button):
            label = actions.PAUSE_BUTTON if action is actions.CONTINUE and state.is_running else action.button
            width = imgui.calc_text_size(action.button).x + 2 * imgui.get_style().frame_padding.x
            if imgui.button(f"{label}###{action.command}", (width, 0)):
                state.queue_command(action.command)
            widgets.add_tooltip(f"{action.description}: {action.key}")
    imgui.separator()


class HistorySlider:
    """Scrubs through the last minute by whole frames, so that the beam position stays the same."""

    def __init__(self) -> None:
        self._cycle = 0  # the cycle that the user has dragged to

    def __call__(self, state: GuiState) -> None:
        core, history = state.session.atari.core, state.session.atari.history
        is_dragged = imgui.internal.get_active_id() == imgui.get_id("##history")
        cycle, is_disabled = self._cycle if is_dragged else core.cycles, state.is_running and not is_dragged
        start_cycle = max(history.start, min(history.end - int(_HISTORY_SECONDS * core.cycles_per_second), cycle))
        first_frame = -((cycle - start_cycle) // core.frame_cycles)
        last_frame = (history.end - cycle) // core.frame_cycles
        age_seconds = (history.end - cycle) / core.cycles_per_second
        label = f"{age_seconds:.2f} s ago" if last_frame and not is_disabled else "History: drag to rewind"
        imgui.set_next_item_width(-1)
        imgui.begin_disabled(is_disabled)
        flags = imgui.SliderFlags_.no_input.value | imgui.SliderFlags_.no_round_to_format.value
        has_moved, position = imgui.slider_float("##history", 0, min(first_frame, -0.01), last_frame, label, flags)
        imgui.end_disabled()
        self._cycle = cycle + round(position) * core.frame_cycles
        if imgui.is_item_deactivated_after_edit():
            state.queue_command(f"goto {self._cycle}")
        elif has_moved:
            state.deferred_calls.append(partial(_seek_cycle, state, self._cycle))


def _seek_cycle(state: GuiState, cycle: int) -> None:
    state.session.seek(cycle)
    state.record_stop()


class StatusBar:
    """The run status, the time, and the CPU registers. A click on a register or flag changes it."""

    def __init__(self) -> None:
        self._stop_count = -1
        self._values: dict[str, int] = {}
        self._previous_values: dict[str, int] = {}

    def __call__(self, state: GuiState, notice: str) -> None:
        flags = imgui.WindowFlags_.no_scrollbar.value | imgui.WindowFlags_.menu_bar.value
        viewport, height = imgui.get_main_viewport(), imgui.get_frame_height()
        if imgui.internal.begin_viewport_side_bar("##status", viewport, imgui.Dir.down, height, flags):
            imgui.begin_menu_bar()
            registers_left = imgui.get_window_width() - _REGISTERS_COLUMN_COUNT * widgets.get_character_width()
            imgui.push_clip_rect((0, 0), (registers_left - height, viewport.size.y), True)
            _draw_run_status(state, notice)
            imgui.pop_clip_rect()
            if not state.is_running:
                imgui.set_cursor_pos_x(registers_left)
                self._draw_registers(state)
            imgui.end_menu_bar()
        imgui.end()

    def _draw_registers(self, state: GuiState) -> None:
        cpu = state.session.atari.cpu
        values = {name: cpu.get_register(name) for name in REGISTER_NAMES}
        values |= {name: cpu.p >> bit & 1 for name, bit in reversed(FLAG_BITS.items())}
        if self._stop_count != state.stop_count:
            self._stop_count, self._previous_values = state.stop_count, self._values or values
        self._values = values
        for name, value in values.items():
            color = theme.CHANGED if value != self._previous_values[name] and name != "pc" else theme.TEXT
            if name in FLAG_BITS:
                widgets.draw_text(name.upper() if value else name, color if value or color != theme.TEXT else theme.DIM)
            else:
                widgets.draw_text(f"{name.upper()}=${value:0{2 * len(name)}X}", color)
            widgets.add_tooltip(f"{name.upper()} = {value}. Click to change it.")
            if imgui.is_item_clicked():
                state.requested_assignment = f"@{name}"


def _draw_run_status(state: GuiState, notice: str) -> None:
    session = state.session
    if state.is_running:
        widgets.draw_text("Replaying" if session.atari.history.replaying else "Running", theme.SUCCESS)
        widgets.draw_text(f"frame {session.atari.frame}", theme.DIM)
    else:
        widgets.draw_text(f"Stopped in {CONTEXT_NAMES[session.scanner.context_event]}", theme.ACCENT)
        imgui.separator()
        widgets.draw_text(format_timestamp(session.atari))
    imgui.separator()
    messages = [] if state.is_running else state.query("stop events", lambda: format_stop_events(session))
    notice = notice or sanitize_line("".join(messages[-1:]).partition("\n")[0])
    widgets.draw_text(notice or "F1 explains the debugger", theme.KEYWORD if notice else theme.DIM)
