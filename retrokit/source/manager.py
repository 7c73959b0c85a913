"""Resolves file names and caches the files that one build reads."""

import os
from collections.abc import Iterable
from itertools import product, starmap
from pathlib import Path

from retrokit.errors import InputError, Location
from retrokit.file_io import read_bytes, read_lines
from retrokit.source.inspection import find_buffer, record_result


class SourceManager:
    """The input files of one build. Each file is read once."""

    def __init__(self, search_directories: Iterable[Path] = ()) -> None:
        self.search_directories = tuple(search_directories)
        self.lines_by_path: dict[str, list[str]] = {}  # in the order of the first read
        self._binary_contents: dict[Path, bytes] = {}
        self._resolved_paths: dict[tuple[str, str], Path | None] = {}
        record_result(self)

    @property
    def files(self) -> tuple[Path, ...]:
        """The text files that were read, followed by the binary files."""
        return (*map(Path, self.lines_by_path), *self.binaries)

    @property
    def binaries(self) -> tuple[Path, ...]:
        """The files that were read only as binary data."""
        return tuple(path for path in self._binary_contents if str(path) not in self.lines_by_path)

    def resolve_file(self, name: str, location: Location) -> Path | None:
        """Return the file `name` from the directory of `location` or else from the search directories, or None.

        Raises `InputError` if `name` is ambiguous.
        """
        key = (name, location.path)
        if key not in self._resolved_paths:
            self._resolved_paths[key] = find_file(name, (Path(location.path).parent, *self.search_directories))
        return self._resolved_paths[key]

    def read_lines(self, path: Path) -> list[str]:
        """Return the lines of the text file at `path`. Raises `InputError` if it is unreadable or not text."""
        key = str(path)
        if key not in self.lines_by_path:
            self.lines_by_path[key] = find_buffer(path) or read_lines(path)
        return self.lines_by_path[key]

    def read_binary(self, path: Path, max_size: int) -> bytes:
        """Return the content of `path`. Raises `InputError` if it is unreadable or exceeds `max_size` bytes."""
        if path not in self._binary_contents:
            self._binary_contents[path] = read_bytes(path, max_size)
        return self._binary_contents[path]

    def get_line(self, location: Location) -> str:
        """Return the text of the line at `location`, or "" if this manager has not read that line."""
        lines = self.lines_by_path.get(location.path, ())
        return lines[location.line - 1] if 0 < location.line <= len(lines) else ""


def find_file(name: str, directories: Iterable[Path]) -> Path | None:
    """Return the file `name` from the first of `directories` that contains it, or None.

    As on Windows, `name` may use either slash and any letter case. An exact match takes precedence. Raises
    `InputError` if there is none and several entries differ from `name` only in letter case. As in MADS, an absolute
    `name` that does not exist is relative to `directories`.
    """
    candidates = product(dict.fromkeys((name, name.lstrip("/\\"))), directories)
    return next(filter(None, starmap(_find_in_directory, candidates)), None)


def _find_in_directory(name: str, directory: Path) -> Path | None:
    path = directory
    name = name.replace("\\", "/")
    try:
        for component in Path(name).parts:
            exact_path = path / component
            if exact_path.exists():
                path = exact_path
                continue
            matches = sorted(entry for entry in path.iterdir() if entry.name.casefold() == component.casefold())
            if not matches:
                return None
            if len(matches) > 1:
                raise InputError(f"'{name}' is ambiguous: it matches {' and '.join(entry.name for entry in matches)}")
            path = matches[0]
        if not path.is_file():
            return None
        # Normalization changes the target if ".." follows a symbolic link.
        normalized_path = Path(os.path.normpath(path))
        return normalized_path if normalized_path.exists() and normalized_path.samefile(path) else path
    except OSError, ValueError:
        return None
