"""Finds the references to a name in every program that shares it, and verifies a rename by rebuilding them."""

import re
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

from retrokit.assembler.line_parser import is_reserved
from retrokit.errors import Location, RetrokitError
from retrokit.lsp.analysis import Analysis, is_quick_file
from retrokit.lsp.symbol_index import Definition, Occurrence
from retrokit.lsp.workspace import Workspace
from retrokit.resources import is_library_source

_QUICK_NAME = re.compile(r"[A-Za-z_][\w?]*", re.ASCII)
_ASSEMBLY_NAME = re.compile(r"[A-Za-z_?@][\w?@]*", re.ASCII)


class RenameError(RetrokitError):
    """A rename that would change a program, or damage a file."""


class Reference(NamedTuple):
    """An occurrence, and the analysis of a program that contains it."""

    analysis: Analysis
    occurrence: Occurrence


class ReferenceSet(NamedTuple):
    """The references to a name, and all programs that contain one."""

    by_file: dict[Path, dict[tuple[int, int], Reference]]  # by resolved path, then by line and column
    analyses: list[Analysis]


def find_references(workspace: Workspace, analysis: Analysis, location: Location) -> ReferenceSet:
    """Return the references to the name at `location` in `analysis`.

    If another program of `workspace` shares a file that has a reference, the result includes that program's
    references, except through a bundled library.
    """
    by_file: dict[Path, dict[tuple[int, int], Reference]] = defaultdict(dict)
    definitions_by_program: dict[Analysis, set[Definition]] = defaultdict(set)
    worklist = [(analysis, {occurrence.definition for occurrence in analysis.find_occurrences(location)})]
    while worklist:
        program, definitions = worklist.pop()
        definitions -= definitions_by_program[program]
        if not definitions:
            continue
        definitions_by_program[program] |= definitions
        for path, source_name in program.source_names.items():
            references = {
                occurrence.location[1:]: Reference(program, occurrence)
                for occurrence in program.list_occurrences(source_name)
                if occurrence.definition in definitions
            }
            by_file[path] = references | by_file[path]
            if references and not is_library_source(str(path)):
                for other in workspace.iterate_analyses(path, needs_code=True):
                    occurrences = other.list_occurrences(other.source_names.get(path, ""))
                    worklist.append(
                        (other, {item.definition for item in occurrences if item.location[1:] in references})
                    )
    return ReferenceSet(
        {path: dict(sorted(references.items())) for path, references in by_file.items() if references},
        [program for program, definitions in definitions_by_program.items() if definitions],
    )


def find_renamable_occurrence(analysis: Analysis, location: Location) -> Occurrence:
    """Return the occurrence at `location` in `analysis`. Raises `RenameError` if there is none that can be renamed."""
    occurrences = analysis.find_occurrences(location)
    if not occurrences or occurrences[0].definition.type_description == "MAIN":
        raise RenameError("there is no name that can be renamed at this position")
    definition = occurrences[0].definition
    if is_library_source(definition.location.path):
        raise RenameError(f"{definition.name} is defined in a library of retrokit")
    return occurrences[0]


def plan_rename(workspace: Workspace, analysis: Analysis, location: Location, new_name: str) -> list[Reference]:
    """Return the references to replace with `new_name` to rename the name at `location` in `analysis`.

    Raises `RenameError` unless each affected program of `workspace` builds to the same bytes afterwards. For a
    program that has errors, the rename must add none and must not capture another name.
    """
    definition = find_renamable_occurrence(analysis, location).definition
    if analysis.is_assembly(definition.location):
        is_valid = bool(_ASSEMBLY_NAME.fullmatch(new_name)) and not is_reserved(new_name)
    else:
        is_valid = bool(_QUICK_NAME.fullmatch(new_name))
    if not is_valid:
        language = "QUICK" if is_quick_file(Path(definition.location.path)) else "assembly"
        raise RenameError(f"{new_name!r} is not a valid name in {language}")
    references = find_references(workspace, analysis, location)
    for path in references.by_file.keys() - workspace.buffers.keys():
        _check_encoding(path)
    edited_buffers = {
        path: _replace_names(path, list(by_position.values()), new_name)
        for path, by_position in references.by_file.items()
    }
    for original in references.analyses:
        _verify_rename(original, workspace.analyze_edited_program(original.main_path, edited_buffers), new_name)
    return [reference for by_position in references.by_file.values() for reference in by_position.values()]


def _check_encoding(path: Path) -> None:
    """The editor would load the closed file `path` as UTF-8, and save each undecodable byte as U+FFFD."""
    try:
        path.read_text("utf-8")
    except UnicodeDecodeError:
        raise RenameError(f"{path.name} is not UTF-8; open it in its own encoding first") from None


def _replace_names(path: Path, references: list[Reference], new_name: str) -> list[str]:
    """Return the lines of the file `path` with `new_name` in place of `references`, which are in source order."""
    analysis, (location, definition, _, _) = references[0]
    if is_library_source(str(path)):
        raise RenameError(f"{definition.name} is used in {path.name}, a library of retrokit")
    lines = analysis.lines_by_path[location.path].copy()
    for _, ((_, line_number, column), definition, _, _) in reversed(references):
        line = lines[line_number - 1]
        lines[line_number - 1] = line[: column - 1] + new_name + line[column - 1 + len(definition.name) :]
    return lines


def _verify_rename(original: Analysis, renamed: Analysis, new_name: str) -> None:
    problem = ""
    if renamed.error_count > original.error_count:
        old_lines = {diagnostic.location[:2] for diagnostic in original.diagnostics if diagnostic.severity == "error"}
        errors = [diagnostic for diagnostic in renamed.diagnostics if diagnostic.severity == "error"]
        error = min(errors, key=lambda diagnostic: diagnostic.location[:2] in old_lines)
        problem = f"cause an error at {Path(error.location.path).name}:{error.location.line}: {error.message}"
    elif _summarize_bindings(original) != _summarize_bindings(renamed):
        problem = "make a name refer to a different definition"
    elif original.program and renamed.program and original.program.xex != renamed.program.xex:
        problem = f"change the bytes of {original.main_path.name}"
    if problem:
        raise RenameError(f"renaming to {new_name} would {problem}")


def _summarize_bindings(analysis: Analysis) -> list[tuple[object, ...]]:
    """Return the line of each occurrence in `analysis`, with the line of its definition."""
    return [
        (*occurrence.location[:2], *occurrence.definition.location[:2])
        for source_name in analysis.lines_by_path
        for occurrence in analysis.list_occurrences(source_name)
    ]
