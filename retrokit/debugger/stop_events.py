"""The result of a run or a step: why it stopped, and the events that a front end should report."""

from collections.abc import Sequence
from enum import Enum, auto
from typing import TYPE_CHECKING, NamedTuple

from retrokit.debugger.breakpoints import Breakpoint
from retrokit.debugger.memory_history import WatchedAccess

if TYPE_CHECKING:
    from retrokit.analysis.checker.findings import Finding


class StopCause(Enum):
    """Why execution stopped."""

    ENTRY = auto()  # at the start of the history
    STEP = auto()
    BREAKPOINT = auto()
    WATCHPOINT = auto()
    FINDING = auto()
    PAUSE = auto()
    FRAME_LIMIT = auto()
    JAM = auto()
    EXIT = auto()
    SEEK = auto()


class StatusEvent(Enum):
    """An event that carries no data."""

    PAUSED = auto()
    JAMMED = auto()
    EXITED = auto()
    REACHED_START = auto()
    SEARCH_INTERRUPTED = auto()


class BreakpointHit(NamedTuple):
    """A hit of `breakpoint`. `access` is set if that is a watchpoint."""

    breakpoint: Breakpoint
    access: WatchedAccess | None = None


class FindingHit(NamedTuple):
    """A finding of the interrupt checker, under `break check`."""

    finding: Finding


class SkippedBreakpoints(NamedTuple):
    """Breakpoints that matched during a step, but in another context than that of the step."""

    breakpoints: Sequence[Breakpoint]


class InterruptTiming(NamedTuple):
    """The duration of the interrupt that a step returned from."""

    event: int
    total_cycles: int
    program_cycles: int
    os_cycles: int


class StepTimeout(NamedTuple):
    """A step ended because its line was still looping after `frame_count` frames."""

    frame_count: int


class RunTimeout(NamedTuple):
    """A run reached the session's timeout of `frame_count` frames."""

    frame_count: int


type StopEvent = (
    StatusEvent | BreakpointHit | FindingHit | SkippedBreakpoints | InterruptTiming | StepTimeout | RunTimeout
)


class Stop(NamedTuple):
    """The cause of a stop, its events in reporting order, and the breakpoints that it hit."""

    cause: StopCause
    events: Sequence[StopEvent] = ()
    breakpoints: Sequence[Breakpoint] = ()
