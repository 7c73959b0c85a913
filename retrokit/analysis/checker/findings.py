"""`Finding`: a fault that the checker reports, and its text form."""

import textwrap
from collections.abc import Iterator
from itertools import groupby
from typing import Literal, NamedTuple

from retrokit.analysis.code_location import CodeLocation
from retrokit.errors import Diagnostic

RULES = (
    "scratch",
    "registers",
    "stack",
    "decimal",
    "vbi-overrun",
    "dli-reentry",
    "half-written",
    "list-boundary",
    "screen-boundary",
    "array-bounds",
    "uninitialized-read",
    "stack-overflow",
    "undocumented-os-entry",
    "dli-jitter",
)

_WRAP_WIDTH = 100
_TITLE_WIDTH = 7


class Note(NamedTuple):
    """A message about one location."""

    location: CodeLocation
    message: str


class Explanation(NamedTuple):
    """The part of a finding that does not depend on when the fault occurred."""

    rule: str
    suggested_fix: str
    error: Note
    notes: tuple[Note, ...]
    is_warning: bool = False


class Finding(NamedTuple):
    """A violation of `rule`. A debugger that seeks to `cycle` stops before the faulty instruction."""

    rule: str
    error: Note
    notes: tuple[Note, ...]
    suggested_fix: str
    cycle: int
    frame: int
    scanline: int
    program_name: str
    other_variables: tuple[str, ...] = ()  # variables that the same code clobbers in the same way
    is_warning: bool = False  # a correct program can do this on purpose

    @property
    def places(self) -> tuple[CodeLocation, ...]:
        """The distinct locations of the error and of the notes, in that order."""
        return tuple(dict.fromkeys(note.location for note in (self.error, *self.notes)))

    def __str__(self) -> str:
        location, message = self.error
        return "\n".join(
            [
                self._format_diagnostic(location, f"{message} [{self.rule}]", is_note=False),
                *(self._format_diagnostic(*note, is_note=True) for note in self._merge_notes_by_line()),
                *([_format_paragraph("Also:", ", ".join(self.other_variables))] if self.other_variables else []),
                f"When:  frame {self.frame}, scanline {self.scanline}",
                _format_paragraph("Cure:", self.suggested_fix),
            ]
        )

    def _merge_notes_by_line(self) -> Iterator[Note]:
        for _, group in groupby(self.notes, key=lambda note: str(note.location)):
            notes = list(group)
            yield Note(notes[0].location, " ".join(note.message for note in notes))

    def _format_diagnostic(self, code: CodeLocation, message: str, is_note: bool) -> str:
        severity: Literal["note", "warning", "error"] = "note" if is_note else "warning" if self.is_warning else "error"
        if code.location:
            indent_width = len(code.text) - len(code.text.lstrip())
            location = code.location._replace(column=max(code.location.column, indent_width + 1))
            return str(Diagnostic(location, message, code.text, severity))
        return f"{self.program_name}: {severity}: at {code.name}, {message}"


def _format_paragraph(title: str, text: str) -> str:
    return textwrap.fill(
        text, _WRAP_WIDTH, initial_indent=title.ljust(_TITLE_WIDTH), subsequent_indent=" " * _TITLE_WIDTH
    )
