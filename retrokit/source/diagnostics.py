"""Collects the errors and warnings of one build, so that one run reports all of them."""

from collections.abc import Iterable, Sequence
from itertools import groupby
from types import TracebackType
from typing import Literal, NamedTuple, Self

from retrokit.errors import BuildError, Diagnostic, Location
from retrokit.source.inspection import record_result
from retrokit.source.manager import SourceManager

type Severity = Literal["error", "warning", "note"]

_MAX_NOTE_COUNT = 8
_MAX_QUOTED_LINE_LENGTH = 240


class SourceError(Exception):
    """Abandons one statement or declaration. An empty `message` means that the error was already reported.

    `error_token` is the text that the caret points at. If `location` is None, the handler supplies the location.
    """

    def __init__(self, message: str, error_token: str = "", location: Location | None = None) -> None:
        super().__init__(message)
        self.message = message
        self.error_token = error_token
        self.location = location

    @classmethod
    def from_location(cls, location: Location, message: str = "") -> Self:
        """Return an error with `message` at the line and column of `location`."""
        return cls(message, location=location)


class ExpansionFrame(NamedTuple):
    """A macro call, include or repeat through which a line was reached."""

    location: Location
    description: str


class DiagnosticCollector:
    """The diagnostics of one build, without duplicates.

    As a context manager, it records and suppresses a `SourceError` that has a location. With `sort_by_location`,
    diagnostics are ordered by file, line and column; otherwise they stay in the order of reporting.
    """

    def __init__(self, sources: SourceManager, max_error_count: int, *, sort_by_location: bool = False) -> None:
        self.sources = sources
        self.error_count = 0
        self._max_error_count = max_error_count
        self._sort_by_location = sort_by_location
        self._diagnostics: list[Diagnostic] = []
        self._reported_keys: set[tuple[Location, str]] = set()
        record_result(self)

    def add_error(
        self, location: Location, message: str, error_token: str | None = None, frames: Sequence[ExpansionFrame] = ()
    ) -> None:
        """Record an error at `location`, with a note for each of `frames`. Raises `BuildError` at the error limit.

        The column is that of `error_token` in the source line, or of the statement if the token is empty or absent
        from the line. If `error_token` is None, the column of `location` is kept.
        """
        if not self._add_diagnostic("error", location, message, error_token):
            return
        self._diagnostics += self._create_notes(frames)
        self.error_count += 1
        if self.error_count == self._max_error_count:
            note = Diagnostic(location, f"stopped after {self._max_error_count} errors", severity="note")
            raise BuildError([*self.get_diagnostics(), note])

    def add_warning(self, location: Location, message: str, error_token: str | None = None) -> None:
        """Record a warning with `message` at `location`. `error_token` selects the column as in `add_error`."""
        self._add_diagnostic("warning", location, message, error_token)

    def merge_diagnostics(self, diagnostics: Iterable[Diagnostic]) -> None:
        """Record the errors and warnings among `diagnostics`, which a later build stage reported.

        A diagnostic without a source line refers to generated code, so it points at the start of the statement.
        """
        for location, message, source_line, severity in diagnostics:
            if severity != "note":
                add = self.add_error if severity == "error" else self.add_warning
                add(location, message, None if source_line else "")

    def get_diagnostics(self) -> tuple[Diagnostic, ...]:
        """Return the recorded errors, warnings and notes."""
        if not self._sort_by_location:
            return tuple(self._diagnostics)
        file_indices = {path: index for index, path in enumerate(self.sources.lines_by_path)}
        return tuple(
            sorted(self._diagnostics, key=lambda item: (file_indices.get(item.location.path, 0), item.location[1:]))
        )

    def raise_on_errors(self) -> None:
        """Raise `BuildError` with all diagnostics if an error was recorded."""
        if self.error_count:
            raise BuildError(self.get_diagnostics())

    def __enter__(self) -> None:
        pass

    def __exit__(self, error_type: object, error: BaseException | None, traceback: TracebackType | None) -> bool:
        if not isinstance(error, SourceError) or error.location is None:
            return False
        if error.message:
            self.add_error(error.location, error.message, error.error_token or None)
        return True

    def _add_diagnostic(self, severity: Severity, location: Location, message: str, error_token: str | None) -> bool:
        """Return False if the diagnostic is a duplicate."""
        if (location, message) in self._reported_keys:
            return False
        self._reported_keys.add((location, message))
        self._diagnostics.append(self._create_diagnostic(severity, location, message, error_token))
        return True

    def _create_diagnostic(
        self, severity: Severity, location: Location, message: str, error_token: str | None
    ) -> Diagnostic:
        line = self.sources.get_line(location)
        if line and error_token is not None:
            location = location._replace(column=_find_column(line, error_token))
        return Diagnostic(location, message, line if len(line) <= _MAX_QUOTED_LINE_LENGTH else "", severity)

    def _create_notes(self, frames: Sequence[ExpansionFrame]) -> list[Diagnostic]:
        """Return one note per run of equal frames, innermost first. The middle of a long list is elided."""
        notes = []
        for (location, description), equal_frames in groupby(reversed(frames)):
            repeat_count = len(list(equal_frames))
            suffix = f" ({repeat_count} times)" if repeat_count > 1 else ""
            notes.append(self._create_diagnostic("note", location, description + suffix, ""))
        if len(notes) > _MAX_NOTE_COUNT:
            half = _MAX_NOTE_COUNT // 2
            message = f"and {len(notes) - 2 * half} more steps"
            notes[half:-half] = [Diagnostic(notes[half].location, message, severity="note")]
        return notes


def _find_column(line: str, error_token: str) -> int:
    """Return the column of `error_token` as a whole word, else as a substring, else the column of the statement."""
    lowered_line, token = line.lower(), error_token.lower()
    first_index = index = lowered_line.find(token) if token else -1
    while index >= 0:
        before, after = lowered_line[index - 1 : index], lowered_line[index + len(token) :][:1]
        if not (before.isalnum() or after.isalnum() or "_" in (before, after)):
            return index + 1
        index = lowered_line.find(token, index + 1)
    return first_index + 1 if first_index >= 0 else len(line) - len(line.lstrip()) + 1
