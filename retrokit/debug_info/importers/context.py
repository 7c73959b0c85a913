"""The inputs of one import, the lookup of its source files, and its notices."""

import os
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cache
from itertools import islice
from pathlib import Path, PureWindowsPath

from retrokit.errors import InputError
from retrokit.file_io import is_older_than, read_display_lines
from retrokit.program import CaseInsensitiveMap, Segment
from retrokit.source.manager import find_file

MAX_FILE_SIZE = 64 << 20
_MAX_SEARCHED_DIRECTORY_COUNT = 500


class MismatchError(InputError):
    """The debug information describes another build than the binary."""


@dataclass
class ImportContext:
    """The debug information file `info_path`, and the binary that the toolchain wrote with it."""

    info_path: Path
    data: bytes
    segments: tuple[Segment, ...] = ()  # empty unless the binary is an executable
    labels: CaseInsensitiveMap[int] = field(default_factory=CaseInsensitiveMap)  # from a separate label file
    notices: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.read_source = cache(read_display_lines)
        self._project_directory = self.info_path.parent
        self._index_files = cache(_index_files)

    def find_source(self, name: str, first_directories: Iterable[Path] = ()) -> Path | None:
        """Return the file that the toolchain recorded as `name`, or None.

        A relative name is relative to one of `first_directories`, or to the toolchain's working directory, which is
        not recorded. An absolute name is shortened from the left, because the project may have moved.
        """
        directory = self.info_path.parent
        parent = Path(os.path.normpath(directory / ".."))
        directories = (*first_directories, directory, parent, directory / "src", parent / "src", Path())
        recorded_path = PureWindowsPath(name)
        parts = recorded_path.parts if recorded_path.anchor else ()
        for candidate in (name, *("/".join(parts[index:]) for index in range(1, len(parts)))):
            if path := find_file(candidate, directories):
                return path
        return None

    def set_main_source(self, path: Path) -> None:
        """Make the directory of `path` the root of `search_project`."""
        self._project_directory = path.parent

    def search_project(self, name: str) -> Path | None:
        """Return the only file under the project's directory that has the base name of `name`, or None."""
        paths = self._index_files(self._project_directory).get(PureWindowsPath(name).name.casefold(), [])
        if len(paths) > 1 and paths[0].parent != self._project_directory:
            self.add_notice(f"{name} may be {paths[0]} or {paths[1]}, so its lines were not loaded")
            return None
        return paths[0] if paths else None

    def reject_edited_source(self, path: Path | None) -> Path | None:
        """Return `path`, or None with a notice if it was written after the debug information."""
        if path and is_older_than(self.info_path, path):
            self.report_edited_source(path)
            return None
        return path

    def report_edited_source(self, path: Path) -> None:
        """Add the notice that the source `path` no longer matches the debug information."""
        self.add_notice(f"{path} has changed since {self.info_path.name} was written, so its lines were not loaded")

    def report_missing_source(self, name: str) -> None:
        """Add the notice that the source `name` was not found."""
        self.add_notice(f"{self.info_path}: cannot find the source {name}, so its lines were not loaded")

    def add_notice(self, notice: str) -> None:
        """Add `notice` unless it is a duplicate."""
        if notice not in self.notices:
            self.notices.append(notice)


def _index_files(root: Path) -> dict[str, list[Path]]:
    """Return the files under `root` by case-folded name, those in `root` itself first."""
    paths_by_name: dict[str, list[Path]] = {}
    for directory, subdirectories, names in islice(root.walk(), _MAX_SEARCHED_DIRECTORY_COUNT):
        subdirectories[:] = sorted(name for name in subdirectories if not name.startswith("."))
        for name in names:
            paths_by_name.setdefault(name.casefold(), []).append(directory / name)
    return paths_by_name
