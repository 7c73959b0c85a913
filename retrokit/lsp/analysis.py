"""One build of the editor's text, with everything that it produced before any error."""

import logging
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from retrokit.assembler.context import AssemblyContext
from retrokit.assembler.directives.includes import list_candidate_names
from retrokit.builder import QUICK_SUFFIXES as PROGRAM_SUFFIXES
from retrokit.builder import is_source
from retrokit.errors import BuildError, Diagnostic, InputError, Location
from retrokit.file_io import track_reads
from retrokit.lsp.assembly_index import AssemblyIndex
from retrokit.lsp.drawing_index import iterate_drawing_occurrences
from retrokit.lsp.quick_index import QuickIndex
from retrokit.lsp.symbol_index import Occurrence, SymbolIndex
from retrokit.program import Program, SourceSpan
from retrokit.quick.parser.includes import ParsedSources
from retrokit.quick.semantic.analyzer import CheckedProgram
from retrokit.source.diagnostics import DiagnosticCollector
from retrokit.source.inspection import BuildStopped, inspect_build
from retrokit.source.manager import SourceManager

type Builder = Callable[[Path], Program]
type Buffers = Mapping[Path, list[str]]  # the lines of the open documents, by resolved path

QUICK_SUFFIXES = (*PROGRAM_SUFFIXES, ".lib")
INTERNAL_ERROR_PREFIX = "internal error in retrokit: "

_INCLUDE = re.compile(r"""[^;*/'"]*\bicl\s*['"]([^'"]+)""", re.IGNORECASE)


def is_quick_file(path: Path) -> bool:
    """Return whether the suffix of `path` denotes QUICK."""
    return path.suffix.lower() in QUICK_SUFFIXES


class Analysis:
    """The result of calling `build` for the main file `main_path`, with `buffers` in place of files.

    Unless `needs_code`, a QUICK build stops before code generation, and `is_partial` is true if it has no error.
    Locations spell a path as the build did; `source_names` maps resolved paths to those spellings.
    """

    def __init__(self, main_path: Path, build: Builder, buffers: Buffers, *, needs_code: bool) -> None:
        self.main_path = main_path
        self.is_partial = False
        self.program: Program | None = None
        entry_path, entry_buffers = (main_path, {}) if is_source(main_path) else _create_including_source(main_path)
        final_type = None if needs_code else CheckedProgram
        with track_reads() as read_paths, inspect_build({**buffers, **entry_buffers}, final_type) as self._inspection:
            try:
                self.program = build(entry_path)
                self.diagnostics = self.program.warnings
            except BuildStopped:
                self.is_partial = True
                self.diagnostics = self._inspection.get_results(DiagnosticCollector)[0].get_diagnostics()
            except BuildError as error:
                self.diagnostics = error.diagnostics
            except InputError as error:
                self.diagnostics = (Diagnostic(Location(str(main_path), 1), str(error)),)
            except Exception as error:  # a defect in the compiler must not stop the diagnostics of later edits
                logging.exception("the build of %s raised an exception", main_path)
                self.diagnostics = (Diagnostic(Location(str(main_path), 1), f"{INTERNAL_ERROR_PREFIX}{error!r}"),)
            built_files = self._collect_files()
            self._included_names = set(self._read_includes(built_files))
        self.lines_by_path = self._collect_files()
        if entry_buffers:
            del self.lines_by_path[str(entry_path)]
            self.diagnostics = tuple(item for item in self.diagnostics if item.location.path != str(entry_path))
        self.source_names = {Path(name).resolve(): name for name in self.lines_by_path}
        # The files that only a false conditional branch includes.
        self.inactive_paths = {path for path, name in self.source_names.items() if name not in built_files}
        input_paths = {*self.source_names, *(path.resolve() for path in read_paths)}
        self._input_versions = {path: get_version(path, buffers) for path in input_paths}

    @property
    def error_count(self) -> int:
        return sum(diagnostic.severity == "error" for diagnostic in self.diagnostics)

    def is_current(self, buffers: Buffers) -> bool:
        """Return whether every file that the build read is unchanged, in `buffers` or else on disk."""
        return all(get_version(path, buffers) == version for path, version in self._input_versions.items())

    def get_line(self, location: Location) -> str:
        """Return the text of the line at `location`, or "" if the build has not read it."""
        return "".join(self.lines_by_path.get(location.path, [])[location.line - 1 : location.line])

    @cached_property
    def index(self) -> SymbolIndex | None:
        """The names of the program, or None if the build stopped before it had parsed the main file."""
        assembly_index = AssemblyIndex(self._assembly, self.lines_by_path) if self._assembly else None
        if parsed_sources := self._inspection.get_results(ParsedSources):
            module_indexes: dict[str, SymbolIndex] = {}
            for context in self._module_assemblies:
                module_indexes |= dict.fromkeys(
                    context.sources.lines_by_path, AssemblyIndex(context, self.lines_by_path)
                )
            return QuickIndex(
                parsed_sources[0],
                self.lines_by_path,
                self.program,
                assembly_index,
                module_indexes,
                self.error_count > 0,
            )
        return assembly_index

    def list_occurrences(self, path: str) -> list[Occurrence]:
        """Return the occurrences of names in the file `path`."""
        if not self.index:
            return []
        if self._is_code(path):
            return self.index.list_occurrences(path)
        return list(iterate_drawing_occurrences(path, self.lines_by_path.get(path, []), self.index))

    def find_occurrences(self, location: Location) -> list[Occurrence]:
        """Return the occurrences of the name that contains `location` or ends there."""
        return [
            occurrence
            for occurrence in self.list_occurrences(location.path)
            if occurrence.location.line == location.line
            and 0 <= location.column - occurrence.location.column <= len(occurrence.definition.name)
        ]

    def is_assembly(self, location: Location) -> bool:
        """Return whether `location` is in an assembly file, or in an ASM block of a QUICK file."""
        if not is_quick_file(Path(location.path)):
            return True
        return isinstance(self.index, QuickIndex) and self.index.is_inline_assembly(location)

    def list_spans(self, location: Location) -> list[SourceSpan]:
        """Return the bytes that the line at `location` generated, itself or through the macros that it calls."""
        spans = self.program.spans if self.program else self._assembly.emitter.spans if self._assembly else ()
        line = location[:2]
        return [span for span in spans if any(origin[:2] == line for origin in (span.location, *span.callers))]

    def _collect_files(self) -> dict[str, list[str]]:
        managers = self._inspection.get_results(SourceManager)
        return {name: lines for sources in managers for name, lines in sources.lines_by_path.items()}

    def _read_includes(self, lines_by_path: Mapping[str, list[str]]) -> Iterator[str]:
        """Read each file that an `icl` in `lines_by_path` names, directly or not, and yield its path."""
        if not self._assembly:
            return
        sources, worklist = self._assembly.sources, dict(lines_by_path)
        visited_paths = set(worklist)
        while worklist:
            includer, lines = worklist.popitem()
            for match in filter(None, map(_INCLUDE.match, (line for line in lines if "icl" in line.lower()))):
                with suppress(InputError):
                    paths = (
                        sources.resolve_file(name, Location(includer, 1)) for name in list_candidate_names(match[1])
                    )
                    if path := next(filter(None, paths), None):
                        yield str(path)
                        if str(path) not in visited_paths:
                            visited_paths.add(str(path))
                            worklist[str(path)] = sources.read_lines(path)

    def _is_code(self, path: str) -> bool:
        """Return whether the file `path` is source code, as opposed to a drawing or a level."""
        is_in_module = any(path in context.sources.lines_by_path for context in self._module_assemblies)
        return is_source(Path(path)) or is_quick_file(Path(path)) or path in self._included_names or is_in_module

    @property
    def _assembly(self) -> AssemblyContext | None:
        """The assembly of the program's code. QUICK's linker also assembles a few lines of start-up code."""
        return next(
            (context for context in self._inspection.get_results(AssemblyContext) if not context.is_module), None
        )

    @property
    def _module_assemblies(self) -> list[AssemblyContext]:
        """The last assembly of each module of a QUICK program."""
        contexts = self._inspection.get_results(AssemblyContext)
        return list({id(context.sources): context for context in contexts if context.is_module}.values())


def _create_including_source(path: Path) -> tuple[Path, Buffers]:
    """Return the path and content of a main file that includes `path`, whose suffix the builder does not accept."""
    if is_quick_file(path):
        suffix, lines = PROGRAM_SUFFIXES[0], [f'INCLUDE [ "{path.name}" ]', "MAIN", "ENDMAIN"]
    else:
        suffix, lines = ".asm", [" org $2000", " icl '{}'".format(path.name.replace("'", "''"))]
    entry_path = path.with_name(f".{path.name}{suffix}")
    return entry_path, {entry_path.resolve(): lines}


def get_version(path: Path, buffers: Buffers) -> object:
    """Return a value that changes with the content of `path`, in `buffers` or else on disk."""
    if path in buffers:
        return buffers[path]
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size
