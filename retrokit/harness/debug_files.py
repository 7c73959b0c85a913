"""Adds another toolchain's debug information to a `Medium`. The importers are loaded only if there is some."""

from dataclasses import replace
from pathlib import Path

from retrokit.formats import labels
from retrokit.harness.medium import Medium
from retrokit.program import Program

_LINE_INFO_SUFFIXES = (".dbg", ".dbj", ".lst")
_MAD_PASCAL_SUFFIX = ".a65"


def add_debug_info(medium: Medium, binary_path: Path, info_path: Path | None) -> Medium:
    """Return `medium`, read from `binary_path`, with the debug information in `info_path` or else beside the binary.

    Raises `InputError` if `info_path` cannot be used. A file that was only found causes a notice instead.
    """
    paths = [info_path] if info_path else [*_list_sibling_files(binary_path)]
    if label_path := labels.find_label_file(info_path or binary_path):
        paths += [label_path] * (label_path not in paths)
    binary = Program(medium.data, medium.segments, files=(binary_path,))
    if not paths:
        return _replace_program(medium, binary, ())
    from retrokit.debug_info.importers.discovery import import_debug_info

    return _replace_program(medium, *import_debug_info(binary, paths, is_required=info_path is not None))


def add_pascal_source(medium: Medium) -> Medium:
    """Return the built `medium` with its Pascal lines if its source is Mad-Pascal's output."""
    if not (medium.path and medium.path.suffix.lower() == _MAD_PASCAL_SUFFIX):
        return medium
    from retrokit.debug_info.importers.discovery import import_pascal_source

    return _replace_program(medium, *import_pascal_source(medium.program))


def _list_sibling_files(binary_path: Path) -> list[Path]:
    """Return the files with line information that are named after `binary_path`, with or without its suffix."""
    paths = []
    for suffix in _LINE_INFO_SUFFIXES:
        names = (binary_path.stem + suffix, binary_path.stem + suffix.upper(), binary_path.name + suffix)
        paths += [path for path in map(binary_path.with_name, names) if path.is_file()][:1]
    return paths


def _replace_program(medium: Medium, program: Program, notices: tuple[str, ...]) -> Medium:
    return replace(
        medium, load_program=lambda: program, interpreter=program.interpreter, notices=(*medium.notices, *notices)
    )
