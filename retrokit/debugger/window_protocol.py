"""The interface that the debugger's front ends require of the emulator window."""

from enum import StrEnum, auto
from typing import Protocol

from retrokit.debugger.session import Session


class WindowCommand(StrEnum):
    """A console command that any window can give."""

    CONTINUE = auto()
    QUIT = auto()


class DebugWindow(Protocol):
    """A window that displays a session's frames and forwards input to it."""

    is_closed: bool
    shows_timeline: bool

    def attach_session(self, session: Session) -> None:
        """Display the frames of `session` from now on, and forward the user's input to it."""

    def poll_events(self) -> str | None:
        """Process window events briefly while the session is stopped, and return the user's console command, if any."""
