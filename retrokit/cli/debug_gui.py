"""The adapters between the graphical debugger and the window, which keeps its audio, pacing and Atari input."""

from collections.abc import Callable

from retrokit.analysis.profiler.profiler import COMPILED_MODULE
from retrokit.cli.debug_window import WindowViewer
from retrokit.debugger.console.commands import COMMAND_GROUPS
from retrokit.debugger.console.interpreter import Console, SessionBuilder
from retrokit.debugger.gui.app import DebuggerGui, GuiConsole
from retrokit.debugger.session import Session
from retrokit.harness.video.screen import ColorIndices
from retrokit.jit import loader
from retrokit.window.display import Pixels, draw_icon
from retrokit.window.osd import OnScreenDisplay, sanitize_text
from retrokit.window.window import Window

_IDLE_POLL_SECONDS = 0.015


class GuiDisplay:
    """Implements the window's `DisplayBackend` with a new `DebuggerGui`, which draws from its session."""

    def __init__(self) -> None:
        loader.preload_modules([COMPILED_MODULE])  # for the event pane; compiling would freeze the new window
        self.gui = DebuggerGui()
        self.gui.host.window.set_icon(draw_icon())

    def set_title(self, title: str) -> None:
        """Set the window title to `title`."""
        self.gui.host.window.title = sanitize_text(title)

    def toggle_full_screen(self) -> None:
        """Maximize the window. F11 is a step here, so no key reaches this."""
        self.gui.host.window.maximize()

    def invalidate(self) -> None:
        """Schedule a redraw."""
        self.gui.host.request_redraw()

    def normalize_position(self, x: int, y: int) -> tuple[float, float]:
        """Convert the window coordinates `x` and `y` to fractions of the screen pane's image, clamped to 0..1."""
        left, top, width, height = self.gui.state.screen_rectangle
        return min(max((x - left) / width, 0), 1), min(max((y - top) / height, 0), 1)

    def draw(self, pixels: ColorIndices, palette: Pixels, osd: OnScreenDisplay, overlay: Pixels | None) -> None:
        """Draw the debugger, with the notice of `osd`. The panes replace `pixels`, `palette` and `overlay`."""
        if osd.notice != self.gui.notice:
            self.gui.notice = osd.notice
            self.invalidate()
        self.gui.draw_if_due()

    def close(self) -> None:
        """Save the layout and destroy the window."""
        self.gui.host.close()


class GuiViewer(WindowViewer):
    """Implements the debugger's window protocol on `window`, whose display shows `gui`."""

    has_console = True

    def __init__(self, window: Window, session: Session, gui: DebuggerGui) -> None:
        super().__init__(window, session)
        self._gui, window.event_filter = gui, gui.handle_event

    def attach_session(self, session: Session) -> None:
        """Attach the window to `session`, and keep it responsive during that session's searches."""
        super().attach_session(session)
        session.time_travel.on_replay_progress = self._poll_during_search

    def create_console(self, write_line: Callable[[str], object], rebuild_session: SessionBuilder | None) -> Console:
        """Return the console of the session, with output to `write_line` and to the console pane."""
        return GuiConsole(self._gui, self._session, COMMAND_GROUPS, write_line, self, rebuild_session)

    def poll_events(self) -> str | None:
        """Redraw if necessary, process window events, and return the user's next command, if any."""
        if self.shows_timeline:  # the event pane takes the place of the overlay
            self.shows_timeline, self._gui.state.requested_pane = False, "Events"
        if command := self._gui.take_command():
            return command
        self._was_replaying = self._session.atari.history.replaying
        seconds = 0 if self._gui.host.pending_frame_count else _IDLE_POLL_SECONDS
        return self._translate_request(self._window.poll_events(seconds=seconds, partial=False)) or (
            self._gui.take_command()
        )

    def _poll_during_search(self) -> None:
        if self._gui.is_frame_due and self._translate_request(self._window.poll_events(seconds=0, partial=False)):
            self._session.pause()
