"""Finds the main files that may include a file, from the text of the include directives alone.

A match is only a candidate, because the directive can be in a comment or a false conditional branch.
"""

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path, PurePosixPath

from retrokit.assembler.directives.includes import list_candidate_names
from retrokit.builder import SOURCE_SUFFIXES, is_source
from retrokit.errors import InputError
from retrokit.file_io import read_display_lines
from retrokit.lsp.analysis import QUICK_SUFFIXES, Buffers, get_version
from retrokit.source.manager import find_file

INCLUDABLE_SUFFIXES = (*SOURCE_SUFFIXES, *QUICK_SUFFIXES, ".inc", ".mac", ".hea", ".icl", ".equ")

_MAX_SCANNED_FILE_COUNT = 50_000  # of any type; bounds the scan of a workspace such as a home directory
_ASSEMBLY_INCLUDE = re.compile(r"""icl[ \t]*['"]([^'"\n]+)""")
_QUICK_INCLUDE_LIST = re.compile(r"include\s*(?:[*;].*\s*)*+\[((?:[*;].*|[^]])*+)")
_QUICK_FILE_NAME = re.compile(r'[*;].*|"([^"]*)"|([^\s,*;]+)')
_DEVICE_PREFIX = re.compile(r"^[dh]\d?:(?!/)")


def list_include_names(lines: list[str]) -> list[str]:
    """Return the file names in the `icl` and INCLUDE directives of `lines`, in lower case with forward slashes."""
    text = "\n".join(lines).lower().replace("\\", "/")
    names: list[str] = _ASSEMBLY_INCLUDE.findall(text)
    for name_list in _QUICK_INCLUDE_LIST.findall(text):
        names += filter(None, map("".join, _QUICK_FILE_NAME.findall(name_list)))
    return [_DEVICE_PREFIX.sub("", name) for name in names]


def may_include(includer: Path, name: str, path: Path) -> bool:
    """Return whether the include name `name` in the file `includer` can denote the resolved `path`."""
    for file_name in list_candidate_names(name):
        parts = tuple(part for part in PurePosixPath(file_name).parts if part != "..")
        if parts and parts == tuple(part.lower() for part in path.parts[-len(parts) :]):
            with suppress(InputError):
                if neighbor := find_file(file_name, [includer.parent]):
                    return neighbor.resolve() == path
            return True  # the search path decides
    return False


class IncludeGraph:
    """The include directives of the files in some directories. `invalidate` makes it rescan them."""

    def __init__(self) -> None:
        self._names_by_directory: dict[tuple[Path, bool], dict[Path, list[str]]] = {}
        self._names_by_file: dict[Path, tuple[object, list[str]]] = {}  # with the version that was read

    def invalidate(self) -> None:
        """Discard the directory listings, after files have changed on disk."""
        self._names_by_directory.clear()

    def find_main_files(self, path: Path, roots: Iterable[Path], buffers: Buffers) -> list[Path]:
        """Return the sources that may include `path`, directly or not, and that nothing includes; the nearest first.

        The search covers `buffers` and the one of `roots` that contains `path`. For a file outside `roots`, it covers
        the file's directory and that directory's parent.
        """
        names_by_file: dict[Path, list[str]] = {}
        if root := next((root for root in roots if path.is_relative_to(root)), None):
            names_by_file |= self._scan_directory(root, is_recursive=True)
        else:
            for directory in path.parents[:2]:
                names_by_file |= self._scan_directory(directory, is_recursive=False)
        names_by_file |= {buffer_path: self._read_include_names(buffer_path, buffers) for buffer_path in buffers}
        includes_by_stem = defaultdict(list)
        for includer, names in names_by_file.items():
            for name in names:
                includes_by_stem[_get_stem(name)].append((includer, name))
        main_files, worklist = [], [path]
        for included in worklist:
            includes = includes_by_stem[_get_stem(included.name.lower())]
            includers = {
                file: None for file, name in includes if file != included and may_include(file, name, included)
            }
            worklist += (includer for includer in includers if includer not in worklist)
            if not includers and included != path and is_source(included):
                main_files.append(included)
        return sorted(main_files, key=lambda main_file: (_get_distance(main_file, path), main_file))

    def _scan_directory(self, directory: Path, is_recursive: bool) -> dict[Path, list[str]]:
        if (directory, is_recursive) not in self._names_by_directory:
            names_by_file = self._names_by_directory[directory, is_recursive] = {}
            for parent, file_name in islice(_iterate_files(directory, is_recursive), _MAX_SCANNED_FILE_COUNT):
                if file_name.lower().endswith(INCLUDABLE_SUFFIXES) and (path := parent / file_name).is_file():
                    names_by_file[path] = self._read_include_names(path, {})
        return self._names_by_directory[directory, is_recursive]

    def _read_include_names(self, path: Path, buffers: Buffers) -> list[str]:
        version = get_version(path, buffers)
        if path not in self._names_by_file or self._names_by_file[path][0] != version:
            self._names_by_file[path] = version, list_include_names(buffers.get(path) or read_display_lines(path))
        return self._names_by_file[path][1]


def _iterate_files(directory: Path, is_recursive: bool) -> Iterator[tuple[Path, str]]:
    for parent, directory_names, file_names in directory.walk():
        directory_names[:] = [
            name for name in directory_names if is_recursive and name[0] != "." and name != "node_modules"
        ]
        yield from ((parent, file_name) for file_name in file_names)


def _get_stem(name: str) -> str:
    return name.rpartition("/")[2].partition(".")[0]


def _get_distance(first: Path, second: Path) -> int:
    """Return the number of directory levels between the files `first` and `second`."""
    return len(first.parts) + len(second.parts) - 2 * len(os.path.commonprefix([first.parts, second.parts]))
