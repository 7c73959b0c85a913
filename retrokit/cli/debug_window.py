"""The adapter between a debugger session and the window."""

from collections.abc import Callable

import numpy as np

from retrokit.analysis.profiler.timeline import Timeline
from retrokit.debugger.console.commands import COMMAND_GROUPS
from retrokit.debugger.console.interpreter import Console, SessionBuilder
from retrokit.debugger.session import Session
from retrokit.debugger.views.messages import format_timestamp
from retrokit.debugger.window_protocol import WindowCommand
from retrokit.harness.observers import StructArray
from retrokit.machine.core import Core
from retrokit.machine.state import (
    FIRST_VISIBLE_COLOR_CLOCK,
    FIRST_VISIBLE_LINE,
    VISIBLE_COLOR_CLOCK_COUNT,
    VISIBLE_LINE_COUNT,
)
from retrokit.window.display import Pixels
from retrokit.window.window import Window, WindowRequest

_STALE_ROW_COLOR, _BEAM_COLOR = (0, 0, 0, 150), (255, 255, 255, 170)
_COMMANDS_BY_REQUEST = {
    WindowRequest.BREAK: WindowCommand.CONTINUE,
    WindowRequest.CLOSE: WindowCommand.QUIT,
    None: None,
}


class WindowViewer:
    """Implements the debugger's window protocol on a `Window`, with the beam and timeline overlays."""

    has_console = False  # whether the user can type commands in the window

    def __init__(self, window: Window, session: Session) -> None:
        self._window = window
        self._trace_batches: list[StructArray] = []
        self._overlay_key: object = None  # identifies the stop for which the overlay was drawn
        self.is_closed = self.shows_timeline = self._was_replaying = False
        self.attach_session(session)

    def attach_session(self, session: Session) -> None:
        """Attach the window to `session`."""
        self._session, session.on_frame = session, self._present_frame
        session.time_travel.trace_listeners.append(self._collect_trace)
        self._window.switch_to(session.atari)

    def create_console(self, write_line: Callable[[str], object], rebuild_session: SessionBuilder | None) -> Console:
        """Return a console for the session and this window, with `write_line` and `rebuild_session`."""
        return Console(self._session, COMMAND_GROUPS, write_line, self, rebuild_session)

    def poll_events(self) -> str | None:
        """Redraw the stopped machine, process window events, and return the user's command, if any."""
        session, window = self._session, self._window
        if self._overlay_key != (overlay_key := (session.atari.cycles, session.stop, self.shows_timeline)):
            self._overlay_key = overlay_key
            self._trace_batches.clear()
            atari = session.atari
            window.overlay = _draw_beam(
                Timeline.from_last_frame(atari).render_overlay() if self.shows_timeline else None, atari.core
            )
        window.status, self._was_replaying = "", session.atari.history.replaying
        return self._translate_request(window.poll_events(f"Stopped at {format_timestamp(session.atari)}"))

    def _present_frame(self) -> None:
        atari, window = self._session.atari, self._window
        trace_batches, self._trace_batches = self._trace_batches, []
        window.overlay = Timeline(atari, np.concatenate(trace_batches)).render_overlay() if trace_batches else None
        window.status = "Replay" if atari.history.replaying else ""
        if self._was_replaying and not atari.history.replaying:
            window.inputs.resync_controls(atari)
        self._was_replaying = atari.history.replaying
        if self._translate_request(window.present_frame()):
            self._session.pause()

    def _translate_request(self, request: WindowRequest | None) -> WindowCommand | None:
        self.is_closed |= request is WindowRequest.CLOSE
        return _COMMANDS_BY_REQUEST[request]

    def _collect_trace(self, entries: StructArray) -> None:
        if self.shows_timeline:
            self._trace_batches.append(entries.copy())


def _draw_beam(overlay: Pixels | None, core: Core) -> Pixels | None:
    """Return `overlay` with the beam position marked and the previous frame's remaining rows darkened."""
    row, column = core.scanline - FIRST_VISIBLE_LINE, 4 * core.beam_cycle - 2 * FIRST_VISIBLE_COLOR_CLOCK
    if not 0 <= row < VISIBLE_LINE_COUNT:
        return overlay
    overlay = np.zeros((VISIBLE_LINE_COUNT, 2 * VISIBLE_COLOR_CLOCK_COUNT, 4), np.uint8) if overlay is None else overlay
    stale_rows = overlay[row + 1 :]
    stale_rows[stale_rows[..., 3] == 0] = _STALE_ROW_COLOR
    overlay[row, max(column, 0) :] = _BEAM_COLOR
    return overlay
