"""The state that the panes share."""

from collections import deque
from collections.abc import Callable, Hashable
from typing import Any, NamedTuple, cast

from retrokit.debugger.breakpoints import Breakpoint
from retrokit.debugger.call_stack import StackFrame
from retrokit.debugger.console.interpreter import Console
from retrokit.debugger.expression.scope import BankReference, get_bank_number
from retrokit.debugger.frame_events import FrameEvents
from retrokit.debugger.gui import theme
from retrokit.debugger.gui.images import PackedPixels, TextureCache, pack_colors
from retrokit.debugger.pixel_inspection import PixelInfo
from retrokit.debugger.session import Session
from retrokit.debugger.source_map import SourceLine, sanitize_line

_MAX_LOG_LINE_COUNT = 2000


class PixelSelection(NamedTuple):
    """A pixel that the user clicked, its origin, and the text that describes each of its bytes' last write."""

    x: int
    y: int
    is_preview: bool
    info: PixelInfo
    write_texts: list[str]


class GuiState:
    """Panes read the session through this object, and change it only by queueing commands.

    `is_running` is set while a command takes long enough to be shown as a run. `stop_count` increases with each move
    of the machine.
    """

    console: Console

    def __init__(self, textures: TextureCache) -> None:
        self.textures = textures
        self.commands: deque[str] = deque()
        self.deferred_calls: list[Callable[[], object]] = []  # slow queries, which must run between two frames
        self.log: deque[tuple[str, int]] = deque(maxlen=_MAX_LOG_LINE_COUNT)  # the console's lines and colours
        self.log_version = self.stop_count = 0
        self.is_running = False
        self.pixel: PixelSelection | None = None
        self.selected_line: SourceLine | None = None
        self.selected_frame: StackFrame | None = None
        self.screen_rectangle = (0.0, 0.0, 1.0, 1.0)  # left, top, width and height in the window
        # Requests from one pane to another, which clears them.
        self.requested_pane = self.requested_assignment = ""
        self.requested_line: SourceLine | None = None
        self.requested_code_address: int | None = None
        self.requested_memory_location: tuple[int, int | None] | None = None  # address and bank
        self._results: dict[Hashable, Any] = {}
        self._replay_results: dict[Hashable, Any] = {}

    @property
    def session(self) -> Session:
        return self.console.session

    def queue_command(self, line: str) -> None:
        """Execute the console command `line` after this frame."""
        self.commands.append(line)

    def record_stop(self) -> None:
        """Note that the machine has moved, and clear the selections that belonged to the previous stop."""
        self.stop_count += 1
        self.selected_line = self.selected_frame = None

    def append_log(self, text: str, color: int) -> None:
        """Add `text` in `color` to the console pane."""
        self.log.append((text, color))
        self.log_version += 1

    def report_error(self, error: object) -> None:
        """Show `error` in the console pane."""
        self.append_log(sanitize_line(f"error: {error}"), theme.ERROR)
        self.requested_pane = "Console"

    def invalidate_results(self) -> None:
        """Discard the cached query results. During a run, those of `query_at_stop` stay."""
        self._results.clear()
        if not self.is_running:
            self._replay_results.clear()

    def query[Result](self, key: Hashable, compute: Callable[[], Result]) -> Result:
        """Return the result of `compute`, which is cached under `key` until the machine changes."""
        if key not in self._results:
            self._results[key] = compute()
        return cast(Result, self._results[key])

    def query_at_stop[Result](self, key: Hashable, compute: Callable[[], Result]) -> Result | None:
        """Like `query`, for a `compute` that replays the history. During a run, return the last result or None."""
        if key not in self._replay_results and not self.is_running:
            self._replay_results[key] = compute()
        return cast(Result | None, self._replay_results.get(key))

    def get_call_stack(self) -> list[StackFrame]:
        """Return the call stack, which is empty during a run."""
        return [] if self.is_running else self.query("call stack", self.session.get_call_stack)

    def get_frame_events(self) -> FrameEvents | None:
        """Return the events of the frame of the last stop."""
        return self.query_at_stop("events", lambda: FrameEvents(self.session))

    def get_palette(self) -> PackedPixels:
        """Return the packed colour of each GTIA colour code."""
        return self.query("palette", lambda: pack_colors(self.session.atari.screen.palette))

    def is_mapped(self, address: int, bank: BankReference) -> bool:
        """Return whether the CPU accesses `bank` at `address`."""
        bank_number = get_bank_number(bank)
        return bank_number is None or bank_number == self.session.inspector.banks.get_bank(address)

    def has_changed(self, address: int, size: int, bank: BankReference) -> bool:
        """Return whether to mark the `size` bytes at `address` in `bank` as changed. Only mapped memory is compared."""
        return not self.is_running and self.is_mapped(address, bank) and self.session.has_changed(address, size)

    def toggle_breakpoints(self, existing: list[Breakpoint], target: str) -> None:
        """Delete the `existing` breakpoints or, if there are none, set one at `target`."""
        numbers = " ".join(str(item.number) for item in existing)
        self.queue_command(f"delete {numbers}" if existing else f"break {target}")

    def show_line(self, line: SourceLine) -> None:
        """Select `line`, and bring it into view in the source pane."""
        self.requested_pane, self.requested_line, self.selected_line = "Source", line, line

    def show_code(self, address: int) -> None:
        """Bring `address` into view in the disassembly pane."""
        self.requested_pane, self.requested_code_address = "Disassembly", address

    def show_memory(self, address: int, bank: BankReference = None) -> None:
        """Bring `address` in `bank`, by default the mapped one, into view in the memory pane."""
        self.requested_pane, self.requested_memory_location = "Memory", (address, get_bank_number(bank))
