"""Finds and parses the files of a program: the main file and all that it includes."""

import re
from pathlib import Path
from typing import NamedTuple

from retrokit.errors import InputError, Location, format_suggestion
from retrokit.quick.parser import ast
from retrokit.quick.parser.declarations import parse_file
from retrokit.resources import ASM_DIRECTORY
from retrokit.source.diagnostics import DiagnosticCollector, SourceError
from retrokit.source.inspection import record_result
from retrokit.source.manager import SourceManager

BUNDLED_LIBRARY_DIRECTORY = ASM_DIRECTORY / "quick"
_SYSTEM_LIBRARY = "ATARI.LIB"
_ASSEMBLY_SUFFIXES = (".asm", ".a65", ".asx", ".m65", ".s")
_DEVICE_PREFIX = re.compile(r"^[DH]\d?:(?![\\/])", re.IGNORECASE)
_FACTOR = r"(?:[A-Z_]\w*|\d+|\$[\dA-F]+)"
_PRODUCT = re.compile(rf"[(\s]*{_FACTOR}(?:[)\s]*[-+/&|<>=,(]+[(\s]*{_FACTOR})*[)\]\s]*(?:\*.*)?|\(*{_FACTOR}\b.*")


class ParsedSources(NamedTuple):
    modules: list[ast.Module]  # the main file first
    has_system_names: bool
    assembly_files: dict[Path, Location]  # each assembly module, with the location of its INCLUDE


def load_sources(path: Path, diagnostics: DiagnosticCollector) -> ParsedSources:
    """Parse the file at `path` and its includes, adding syntax errors to `diagnostics`."""
    modules = [parse_file(path, diagnostics)]
    parsed_paths = {path.resolve()}
    has_system_names = False
    assembly_files = {}
    for module in modules:
        for location, include_name in module.includes:
            name = _DEVICE_PREFIX.sub("", include_name)
            if name.upper() == _SYSTEM_LIBRARY:
                has_system_names = module.uses_extensions = True
                continue
            with diagnostics:
                include_path = resolve_source_file(name, location, diagnostics.sources)
                if include_path.resolve() not in parsed_paths:
                    parsed_paths.add(include_path.resolve())
                    if include_path.suffix.lower() in _ASSEMBLY_SUFFIXES:
                        assembly_files[include_path] = location
                        module.uses_extensions = True
                        continue
                    try:
                        modules.append(parse_file(include_path, diagnostics))
                    except InputError as error:
                        raise SourceError.from_location(location, str(error)) from error
    _check_trailing_comments(modules, diagnostics)
    return record_result(ParsedSources(modules, has_system_names, assembly_files))


def find_bundled_library(routine_name: str) -> str | None:
    """Return the file name of the bundled library that defines the PROC `routine_name`, or None."""
    heading = re.compile(rf"^PROC {routine_name}\b", re.MULTILINE)
    return next(
        (
            path.name
            for path in sorted(BUNDLED_LIBRARY_DIRECTORY.glob("*.LIB"))
            if heading.search(path.read_text("utf-8"))
        ),
        None,
    )


def resolve_source_file(name: str, location: Location, sources: SourceManager) -> Path:
    """Return the path of the file `name`, from the directory of `location` or a search directory of `sources`.

    Raises SourceError if there is no match, or if several files differ from `name` only in letter case.
    """
    try:
        if path := sources.resolve_file(name, location):
            return path
    except InputError as error:
        raise SourceError.from_location(location, str(error)) from error
    directories = (Path(location.path).parent, *sources.search_directories)
    file_names = [entry.name.upper() for directory in directories for entry in directory.glob("*")]
    hint = format_suggestion(name.upper(), [*file_names, _SYSTEM_LIBRARY])
    raise SourceError.from_location(location, f"cannot find the file {name}{hint}")


def _check_trailing_comments(modules: list[ast.Module], diagnostics: DiagnosticCollector) -> None:
    """Report comments that look like multiplications: `X=Y*40` means `X=Y`, as it did in 1989."""
    names = set().union(*(module.declared_names for module in modules))
    for module in modules:
        for location, comment in module.trailing_comments:
            code_text = diagnostics.sources.get_line(location)[: location.column - 1]
            if code_text.endswith(("  ", "\t")) or not _PRODUCT.fullmatch(comment.upper()):
                continue
            words = re.findall(r"(?<![\w$])[A-Z_]\w*", comment.upper().partition("*")[0])
            if comment[0].isspace() or code_text[-1].isspace():
                is_product = names.issuperset(words)
            else:
                is_product = not comment[0].isalpha() or words[0] in names or module.uses_extensions
            if is_product:
                report_problem = diagnostics.add_error if module.uses_extensions else diagnostics.add_warning
                report_problem(
                    location, "this * starts a comment; to multiply, use round brackets, as in X=(Y*40), or MULT"
                )
