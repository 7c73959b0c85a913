"""The graphical debugger's event routing and frame loop. Its owner polls it, and executes the commands it returns."""

import time
from collections.abc import Callable, Iterable

import pygame
from click import style, unstyle
from imgui_bundle import imgui

from retrokit.debugger.console.interpreter import CommandGroup, Console, SessionBuilder
from retrokit.debugger.gui import actions, bars, theme, widgets
from retrokit.debugger.gui.help_window import draw_help_window
from retrokit.debugger.gui.host import GuiHost
from retrokit.debugger.gui.layout import PaneLayout
from retrokit.debugger.gui.panes.source import toggle_line_breakpoint
from retrokit.debugger.gui.state import GuiState
from retrokit.debugger.session import Session
from retrokit.debugger.source_map import sanitize_line
from retrokit.debugger.views.messages import format_stop_events
from retrokit.debugger.window_protocol import DebugWindow
from retrokit.errors import RetrokitError

_RUN_DELAY_SECONDS = 0.12  # a shorter command is not shown as a run, so that a step does not flicker
_REPEAT_DELAY_SECONDS, _REPEAT_INTERVAL_SECONDS = 0.4, 0.06
_ZOOM_STEPS = {"Ctrl+=": 10, "Ctrl++": 10, "Ctrl+Shift+=": 10, "Ctrl+-": -10}
_TERMINAL_COLORS = {"\x1b[31m": theme.ERROR, "\x1b[33m": theme.ACCENT, "\x1b[1m": theme.KEYWORD, "\x1b[2m": theme.DIM}
_RUN_COMMANDS = ("continue", "run", "until")  # any command pauses these; only Pause ends a long step or search
_MODIFIER_KEYS = range(pygame.K_LCTRL, pygame.K_RGUI + 1)


class DebuggerGui:
    """Opens the window. Raises `GuiUnavailableError` without OpenGL. Set `state.console` before the first frame."""

    def __init__(self) -> None:
        self.host = GuiHost()
        self.state = GuiState(self.host.textures)
        self.notice = ""
        self._layout = PaneLayout(self.host.has_layout)
        self._status_bar, self._history_slider = bars.StatusBar(), bars.HistorySlider()
        self._is_showing_help = self._had_keyboard = False
        self._assignment_target = ""
        self._command_name = ""  # of the command that is executing
        self._next_draw_seconds = 0.0
        self._atari_keys: set[int] = set()  # the held keys that went to the Atari
        self._held_action: tuple[int, actions.Action, float] | None = None  # key, action and the time of its repeat

    # Commands

    def take_command(self) -> str | None:
        """Run the deferred queries, and return the next command that the user has given, if any."""
        state = self.state
        while state.deferred_calls:
            self.begin_command("")
            try:
                state.deferred_calls.pop(0)()
            except RetrokitError as error:
                state.report_error(error)
            state.session.cancel_pause()
            self.end_command()
        if self._held_action and not state.commands and time.monotonic() > self._held_action[2]:
            key, action, _ = self._held_action
            self._held_action = key, action, time.monotonic() + _REPEAT_INTERVAL_SECONDS
            return action.command
        return state.commands.popleft() if state.commands else None

    def begin_command(self, name: str) -> None:
        """Note that the command `name` starts to execute."""
        self._command_name, self._next_draw_seconds = name or "query", time.monotonic() + _RUN_DELAY_SECONDS
        self._had_keyboard = imgui.get_io().want_text_input

    def end_command(self) -> None:
        """Note that the command has ended, and redraw with the session's new state."""
        if self.state.is_running and self._had_keyboard:
            self._layout.console_pane.restore_focus()
        self._command_name, self.state.is_running = "", False
        self.state.invalidate_results()
        self.host.request_redraw()

    def write_line(self, text: str) -> None:
        """Add the console output `text`, which can have terminal colours, to the console pane."""
        color = next((color for code, color in _TERMINAL_COLORS.items() if text.startswith(code)), theme.TEXT)
        if "error: " in text:
            self.state.requested_pane = "Console"
        for line in unstyle(text).split("\n"):
            self.state.append_log(sanitize_line(line), color)

    def _interrupt_run(self) -> None:
        """Pause for the queued commands. An edit, such as a new breakpoint, lets `continue` go on afterwards."""
        state = self.state
        if actions.CONTINUE.command in state.commands:
            state.commands.remove(actions.CONTINUE.command)
        elif self._command_name == actions.CONTINUE.command and not any(
            state.console.find_command(line.split()[0]).moves_machine for line in state.commands
        ):
            state.queue_command(actions.CONTINUE.command)
        self._command_name = "pause"
        state.session.pause()

    # Events

    def handle_event(self, event: pygame.event.Event) -> bool:
        """Process `event`, and return whether it is consumed; otherwise the Atari's window should also get it."""
        if event.type == pygame.KEYDOWN:
            return self._handle_key_down(event)
        self.host.feed_event(event)
        if event.type == pygame.TEXTINPUT:
            return not self.state.is_running
        if event.type == pygame.KEYUP:
            if self._held_action and self._held_action[0] == event.key:
                self._held_action = None
            was_atari_key = event.key in self._atari_keys
            self._atari_keys.discard(event.key)
            return not was_atari_key
        return event.type == pygame.MOUSEBUTTONDOWN and not self.state.is_running

    def _handle_key_down(self, event: pygame.event.Event) -> bool:
        state = self.state
        modifiers = "Ctrl+" * bool(event.mod & (pygame.KMOD_CTRL | pygame.KMOD_GUI))
        name = modifiers + "Shift+" * bool(event.mod & pygame.KMOD_SHIFT) + pygame.key.name(event.key).upper()
        if action := actions.ACTIONS_BY_KEY.get(name):
            self._is_showing_help = False
            state.queue_command(action.command)
            if action is not actions.CONTINUE and action not in actions.BUILD_ACTIONS:
                self._held_action = event.key, action, time.monotonic() + _REPEAT_DELAY_SECONDS
        elif name == "F1" or (name == "ESCAPE" and self._is_showing_help):
            self._is_showing_help = not self._is_showing_help
        elif name == "F9":
            if line := state.selected_line or next(
                (frame.line for frame in state.get_call_stack() if frame.line), None
            ):
                toggle_line_breakpoint(state, line)
        elif name in _ZOOM_STEPS:
            self.host.set_zoom(self.host.zoom_percent + _ZOOM_STEPS[name])
        else:
            self.host.feed_event(event)
            # Shift or Ctrl for a debugger key must not become an input, which would discard the later history.
            is_modifier = event.key in _MODIFIER_KEYS and (
                not state.is_running or state.session.atari.history.replaying
            )
            is_typing = imgui.get_io().want_text_input and not pygame.K_F1 <= event.key <= pygame.K_F12
            if not (is_modifier or is_typing):
                self._atari_keys.add(event.key)
                return False
        self.host.request_redraw()
        return True

    # Drawing

    @property
    def is_frame_due(self) -> bool:
        """Whether the window is out of date. During a run, drawing gets at most half of the time."""
        return time.monotonic() >= self._next_draw_seconds if self._command_name else self.host.pending_frame_count > 0

    def draw_if_due(self) -> None:
        """Draw a frame if `is_frame_due`."""
        state, start_seconds = self.state, time.monotonic()
        if self.is_frame_due and not self._command_name:
            self.host.draw_frame(self._draw_content)
        elif self.is_frame_due:
            state.is_running = True
            state.invalidate_results()
            self.host.draw_frame(self._draw_content)
            self._next_draw_seconds = 2 * time.monotonic() - start_seconds
            if actions.CONTINUE.command in state.commands or (state.commands and self._command_name in _RUN_COMMANDS):
                self._interrupt_run()

    def _draw_content(self) -> None:
        if imgui.begin_main_menu_bar():
            self._draw_menus()
            bars.draw_buttons(self.state)
            self._history_slider(self.state)
            imgui.end_main_menu_bar()
        self._status_bar(self.state, self.notice)
        self._layout.draw_panes(self.state)
        self._draw_assignment_popup()
        if imgui.is_key_pressed(imgui.Key.escape):
            imgui.internal.close_popups_except_modals()
        if self._is_showing_help:
            self._is_showing_help = draw_help_window()

    def _draw_menus(self) -> None:
        if imgui.begin_menu("Run"):
            bars.draw_run_menu(self.state)
            imgui.end_menu()
        if imgui.begin_menu("View"):
            for name in self._layout.panes:
                if imgui.menu_item_simple(name):
                    self.state.requested_pane = name
            imgui.separator()
            for label, key in (("Larger text", "Ctrl++"), ("Smaller text", "Ctrl+-")):
                if imgui.menu_item_simple(label, key):
                    self.host.set_zoom(self.host.zoom_percent + _ZOOM_STEPS[key])
            self._layout.needs_reset |= imgui.menu_item_simple("Reset the layout")
            imgui.end_menu()
        self._is_showing_help |= imgui.menu_item_simple("Help")

    def _draw_assignment_popup(self) -> None:
        if self.state.requested_assignment:
            self._assignment_target, self.state.requested_assignment = self.state.requested_assignment, ""
            imgui.open_popup("assignment")
        if imgui.begin_popup("assignment"):
            if imgui.is_window_appearing():
                imgui.set_keyboard_focus_here()
            if text := widgets.draw_input(f"New value of {self._assignment_target}", 36):
                self.state.queue_command(f"set {self._assignment_target} = {text}")
                imgui.close_current_popup()
            imgui.end_popup()


class GuiConsole(Console):
    """A console whose commands and output also appear in `gui`. The other parameters are those of `Console`."""

    def __init__(
        self,
        gui: DebuggerGui,
        session: Session,
        groups: Iterable[CommandGroup],
        write_line: Callable[[str], object],
        window: DebugWindow,
        rebuild_session: SessionBuilder | None,
    ) -> None:
        def write_to_both(text: str) -> None:
            write_line(text)
            if not self._is_showing_stop:
                gui.write_line(text)

        super().__init__(session, groups, write_to_both, window, rebuild_session)
        self._gui, gui.state.console, self._is_showing_stop = gui, self, False
        gui.state.append_log("F5 runs and pauses. F10 and F11 step. F1 shows how to find a bug.", theme.KEYWORD)

    def execute_and_report_errors(self, line: str) -> None:
        """Echo `line` in the console pane and execute it."""
        state, session = self._gui.state, self.session
        state.append_log(sanitize_line(f"> {line}"), theme.DIM)
        name = line.split()[0].lower()
        self._gui.begin_command(self.commands[name].name if name in self.commands else name)
        try:
            super().execute_and_report_errors(line)
        finally:
            self._gui.end_command()
        if self.session is not session:
            state.pixel = None

    def show_stop(self) -> None:
        """Write the whole stop to the terminal, but only its events to the console pane; other panes show the rest."""
        self._gui.state.record_stop()
        self._is_showing_stop = True
        super().show_stop()
        self._is_showing_stop = False
        for message in format_stop_events(self.session):
            self._gui.write_line(style(message, fg="yellow"))
