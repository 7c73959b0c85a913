"""User-facing errors. Each prints as a complete message that needs no traceback."""

from collections.abc import Iterable
from itertools import islice
from typing import Literal, NamedTuple

_MAX_CANDIDATE_COUNT = 3000


class Location(NamedTuple):
    """A position in a source file. Lines and columns are numbered from 1."""

    path: str
    line: int
    column: int = 1

    def __str__(self) -> str:
        return f"{self.path}:{self.line}"


class Diagnostic(NamedTuple):
    """One error, warning or note about a line of source."""

    location: Location
    message: str
    source_line: str = ""
    severity: Literal["error", "warning", "note"] = "error"

    def __str__(self) -> str:
        heading = f"{self.location}:{self.location.column}: {self.severity}: {sanitize_text(self.message)}"
        if not self.source_line:
            return heading
        source_text = sanitize_text(self.source_line)
        indent = "".join(
            character if character == "\t" else " " for character in source_text[: self.location.column - 1]
        )
        return f"{heading}\n{source_text}\n{indent}^"


def sanitize_text(text: str, allowed_controls: str = "\t\n") -> str:
    """Return `text` with "?" for each unprintable character that is not in `allowed_controls`.

    A terminal would interpret ATASCII graphics characters as control codes.
    """
    if text.isprintable():
        return text
    return "".join(character if character.isprintable() or character in allowed_controls else "?" for character in text)


def format_suggestion(word: str, known_names: Iterable[str]) -> str:
    """Return "; did you mean NAME?" for the name in `known_names` closest to `word`, or "" if none is close."""
    from difflib import get_close_matches

    # Limit the candidates: comparing all names would be slow for a large source with many errors.
    candidates = (name for name in known_names if abs(len(name) - len(word)) <= 2 and name != word)
    spellings = {name.upper(): name for name in islice(candidates, _MAX_CANDIDATE_COUNT)}
    matches = get_close_matches(word.upper(), spellings, n=1, cutoff=0.66)
    return f"; did you mean {spellings[matches[0]]}?" if matches else ""


class RetrokitError(Exception):
    """The base class of errors whose message is shown to the user without a traceback."""


class BuildError(RetrokitError):
    """A failed build. `diagnostics` contains all of its errors and warnings."""

    def __init__(self, diagnostics: Iterable[Diagnostic]) -> None:
        self.diagnostics = tuple(diagnostics)
        super().__init__(self.diagnostics)

    def __str__(self) -> str:
        return "\n".join(map(str, self.diagnostics))


class InputError(RetrokitError):
    """A file is missing, corrupt, over a size limit or of an unsupported format."""
