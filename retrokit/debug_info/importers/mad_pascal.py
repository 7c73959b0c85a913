"""Maps a program that was assembled from Mad-Pascal's output back to its Pascal source.

The output has a `.local` block for each unit and routine, an equate for each variable, and a comment with the file and
line before the code of each statement.
"""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cache
from math import prod
from pathlib import Path

from retrokit.debug_info.importers.context import ImportContext
from retrokit.debug_info.importers.pascal_declarations import PascalDeclarations
from retrokit.debug_info.importers.program_parts import (
    ADDRESS_SPACE_SIZE,
    ElementType,
    build_memory_image,
    create_variable,
    find_call_targets,
    list_runtime_routines,
)
from retrokit.errors import Location
from retrokit.program import CaseInsensitiveMap, Program, RoutineInfo, SourceSpan, VariableInfo

_SIGNATURE = re.compile(r"; Mad[ -]Pascal Compiler", re.I)
_LINE_COMMENT = re.compile(r"; optimize (?:OK \(|FAIL \(.*, )([^,]+)\), line = (\d+)")
_SCOPE_START = re.compile(r"\.local\s+([\w@.]+)\s*(?:; (UNIT|PROCEDURE|FUNCTION|CONSTRUCTOR|DESTRUCTOR))?", re.I)
_EQUATE = re.compile(r"(adr\.)?([A-Z_][A-Z0-9_.]*)\s*= (.*)")
_ARRAY = re.compile(r"\.array((?:\s*\[\d+\])+)\s*(\.\w+)?")
_DATA_OFFSET = re.compile(r"\[?DATAORIGIN\+\$([0-9A-F]+)")
_ARRAY_WIDTHS = {".word": 2, ".long": 3, ".dword": 4}
_ASSEMBLY_BLOCK = "ASM Block"
_ROOT_SCOPE = "MAIN"
_ALL_LINES = range(1 << 30)


@dataclass(eq=False)
class _Scope:
    """The program, a unit or a routine."""

    name: str  # qualified, without the root scope and overload signatures
    parent: _Scope | None
    is_routine: bool
    file_name: str = ""
    first_line: int | None = None  # of its first statement
    rows: list[tuple[int, tuple[str, int] | None, bool]] = field(default_factory=list)  # see `_parse_scopes`
    equates: list[tuple[str, re.Match[str]]] = field(default_factory=list)  # with the prefix of the assembler's symbol


def is_compiler_output(lines: list[str]) -> bool:
    """Return whether Mad-Pascal generated the assembly source `lines`."""
    return any(map(_SIGNATURE.match, lines[:5]))


def map_to_pascal(context: ImportContext, program: Program) -> Program:
    """Return `program`, whose first file is Mad-Pascal's output, with the lines and variables of its Pascal source.

    Code from units that are not under the main source's directory becomes the runtime.
    """
    return _PascalMapper(context, program).build_program()


def _parse_scopes(lines: list[str]) -> list[_Scope]:
    """Return the scopes in `lines`. A row is a line number, its Pascal file and line, and whether it is in `asm`."""
    scopes: list[_Scope] = []
    open_blocks: list[tuple[str, _Scope | None]] = [("", None)]  # the symbol prefix and the innermost Pascal scope
    position, is_assembly = None, False
    for line_number, line in enumerate(lines, 1):
        prefix, scope = open_blocks[-1]
        if start := _SCOPE_START.match(line):
            name, kind = start[1].upper(), start[2]
            if kind:
                qualified_name = f"{scope.name}.{name}" if scope and scope.parent else name
                scope = _Scope(qualified_name, scope, kind != "UNIT" and scope is not None)
                scopes.append(scope)
                position, is_assembly = None, False
            open_blocks.append((f"{prefix}{name}.", scope))
        elif line.startswith(".endl") and prefix:
            open_blocks.pop()
            if open_blocks[-1][1] is not scope:
                position, is_assembly = None, False
        elif scope is None:
            continue
        elif comment := _LINE_COMMENT.match(line):
            position, is_assembly = (comment[1], int(comment[2])), False
            if scope.first_line is None:
                scope.file_name, scope.first_line = position
        elif equate := _EQUATE.match(line):
            scope.equates.append((prefix, equate))
        else:
            is_assembly |= _ASSEMBLY_BLOCK in line
            scope.rows.append((line_number, position, is_assembly))
    return scopes


def _list_storage_equates(scope: _Scope) -> list[tuple[str, re.Match[str]]]:
    """Return the equates of `scope`, except for the fields of a pointer to a record, which are only offsets."""
    records = {equate[2] for _, equate in scope.equates if equate[1]}
    return [
        (prefix, equate)
        for prefix, equate in scope.equates
        if "." not in equate[2] or equate[2].partition(".")[0] in records
    ]


class _PascalMapper:
    def __init__(self, context: ImportContext, program: Program) -> None:
        self._context, self._program = context, program
        self._lines = context.read_source(program.files[0])
        self._scopes = _parse_scopes(self._lines)
        self._get_path = cache(self._find_current_source)
        self._get_declarations = cache(lambda path: PascalDeclarations(context.read_source(path)))
        self._main_name = self._scopes[0].file_name if self._scopes else ""
        if not self._main_name.lower().endswith((".pas", ".pp")):  # the first statement is in an include, or is `asm`
            self._main_name = program.files[0].with_suffix(".pas").name
        self._main_path = context.find_source(self._main_name, [program.files[0].parent])

    def build_program(self) -> Program:
        if self._main_path is None:
            self._context.report_missing_source(self._main_name)
            return self._program
        self._context.set_main_source(self._main_path)
        program, assembly_path = self._program, str(self._program.files[0])
        spans_by_line: dict[int, list[SourceSpan]] = {}
        spans = []
        for span in program.spans:
            outermost = span.callers[0] if span.callers else span.location
            if outermost.path == assembly_path:
                spans_by_line.setdefault(outermost.line, []).append(span)
            elif Path(outermost.path).resolve().is_relative_to(self._main_path.parent.resolve()):
                spans.append(span)  # the user's own assembly
        routines, labels = [], {}
        for scope in self._scopes:
            own_spans = [span for line_number, _, _ in scope.rows for span in spans_by_line.get(line_number, ())]
            mapped_spans = [*self._map_spans(scope, spans_by_line)]
            spans += mapped_spans
            if own_spans and mapped_spans:
                first = own_spans[0] if scope.is_routine else mapped_spans[0]
                body = next((span for span in mapped_spans if span.location != self._find_heading(scope)), first)
                end = own_spans[-1].address + own_spans[-1].size
                routines.append(RoutineInfo(scope.name, first.address, end, "proc", body.address - first.address))
            elif own_spans:
                labels[scope.name] = own_spans[0].address
        spans.sort(key=lambda span: span.address)
        variables = self._collect_variables()
        # A constant would be taken for the name of an address.
        constants = {
            prefix + equate[2]
            for scope in self._scopes
            for prefix, equate in scope.equates
            if prefix + equate[2] not in variables and ("." in equate[2] or not _DATA_OFFSET.match(equate[3]))
        }
        symbols = {name: address for name, address in program.symbols.items() if name not in constants}
        symbols |= {routine.name: routine.start for routine in routines}
        return replace(
            program,
            symbols=CaseInsensitiveMap(symbols.items()),
            variables=variables,
            routines=(*routines, *self._list_runtime_routines(spans, labels)),
            spans=tuple(spans),
            is_high_level=True,
        )

    def _list_runtime_routines(self, spans: list[SourceSpan], labels: dict[str, int]) -> list[RoutineInfo]:
        symbols = self._program.symbols
        end = symbols.get(f"{_ROOT_SCOPE}.@EXIT", 0)
        segment_starts = (address for address, data in self._context.segments if address <= end < address + len(data))
        code_range = range(symbols.get("RTLIB") or next(segment_starts, end), end)
        # A procedure that the assembler excluded has the address of the next one, so the last name at an address wins.
        library_names = [routine.name for routine in self._program.routines] or [*symbols]
        labels |= {name: symbols[name] for name in reversed(library_names) if name[0] == "@" and "." not in name}
        if "START" in symbols:
            labels = {"START": symbols["START"]} | labels
        call_targets = find_call_targets(build_memory_image(self._context.segments), [code_range])
        own_ranges = [range(span.address, span.address + span.size) for span in spans]
        return list_runtime_routines([code_range], own_ranges, labels, call_targets)

    def _find_current_source(self, name: str) -> Path | None:
        """Return the path of the file or unit `name`, or None if it is not the user's or has changed."""
        if name == self._main_name:
            return self._context.reject_edited_source(self._main_path)
        return self._context.reject_edited_source(self._context.search_project(name if "." in name else f"{name}.pas"))

    def _get_scope_path(self, scope: _Scope) -> Path | None:
        if scope.parent is None:
            return self._get_path(self._main_name)
        if not scope.is_routine:
            return self._get_path(scope.name)
        return self._get_path(scope.file_name) if scope.file_name else self._get_scope_path(scope.parent)

    def _find_heading(self, scope: _Scope) -> Location | None:
        path = self._get_scope_path(scope) if scope.is_routine else None
        name = scope.name.rpartition(".")[2]
        line_number = path and self._get_declarations(path).find_routine_line(name, scope.first_line)
        return Location(str(path), line_number) if line_number else None

    def _map_spans(self, scope: _Scope, spans_by_line: dict[int, list[SourceSpan]]) -> Iterator[SourceSpan]:
        """Yield the spans of `scope` at their Pascal lines. The prologue of a routine belongs to its heading."""
        location, previous_position = self._find_heading(scope), None
        for line_number, position, is_assembly in scope.rows:
            if position and position != previous_position:
                path, previous_position = self._get_path(position[0]), position
                location = Location(str(path), position[1]) if path else None
            if line_number not in spans_by_line or location is None:
                continue
            if is_assembly:
                location = self._find_assembly_line(self._lines[line_number - 1], location)
            for span in spans_by_line[line_number]:
                if span.is_code or is_assembly:
                    yield span._replace(location=location, callers=())

    def _find_assembly_line(self, text: str, previous_location: Location) -> Location:
        """Return the next line with `text`, which was copied from an `asm` block, before the block's end."""
        lines, words = self._context.read_source(Path(previous_location.path)), text.split()
        for index in range(previous_location.line, len(lines)):
            if lines[index].split() == words:
                return previous_location._replace(line=index + 1)
            if lines[index].lower().startswith("end;"):
                break
        return previous_location

    def _collect_variables(self) -> CaseInsensitiveMap[VariableInfo]:
        """Return each variable under its Pascal name, its unit's name and the assembler's symbol."""
        equates = [(scope, prefix, equate) for scope in self._scopes for prefix, equate in _list_storage_equates(scope)]
        names_by_offset = {
            int(offset[1], 16): equate[2]
            for *_, equate in reversed(equates)
            if (offset := _DATA_OFFSET.match(equate[3]))
        }
        field_offsets = sorted({*names_by_offset, self._program.symbols.get("VARDATASIZE", 0)})
        variable_offsets = [offset for offset in field_offsets if "." not in names_by_offset.get(offset, "")]
        variables, unit_variables = {}, []
        for scope, prefix, equate in equates:
            symbol, name = prefix + (equate[1] or "").upper() + equate[2], equate[2]
            boundaries = field_offsets if "." in name else variable_offsets
            if self._get_scope_path(scope) and (variable := self._create_variable(scope, equate, symbol, boundaries)):
                variables[f"{scope.name}.{name}" if scope.parent else name] = variable
                if not equate[1]:  # the symbol of an array or a record remains a label
                    variables[symbol] = variable
                if scope.parent and not scope.is_routine:
                    unit_variables.append((name, variable))
        name_counts = Counter(name for name, _ in unit_variables)
        unique_variables = [(name, variable) for name, variable in unit_variables if name_counts[name] == 1]
        return CaseInsensitiveMap([*unique_variables, *variables.items()])

    def _create_variable(
        self, scope: _Scope, equate: re.Match[str], symbol: str, boundaries: list[int]
    ) -> VariableInfo | None:
        """Return the variable that `equate` defines as `symbol`, or None if it is a constant.

        It ends before the next of `boundaries`, the sorted offsets in the data segment.
        """
        is_aggregate, name, formula = equate.groups()
        address, element_type = self._program.symbols.get(symbol, -1), self._find_type(scope, name)
        if not 0 <= address < ADDRESS_SPACE_SIZE:
            return None
        if array := _ARRAY.search(formula):
            width = _ARRAY_WIDTHS.get(array[2], 1)
            length = min(prod(map(int, re.findall(r"\d+", array[1]))), (ADDRESS_SPACE_SIZE - address) // width)
            return VariableInfo(address, width, length, bool(element_type and element_type.signed))
        if offset := _DATA_OFFSET.match(formula):
            index = bisect_right(boundaries, int(offset[1], 16))
            size = boundaries[index] - int(offset[1], 16) if index < len(boundaries) else 1
            return create_variable(address, size, ElementType(1, is_array=True) if is_aggregate else element_type)
        if element_type and not element_type.is_array:
            return create_variable(address, element_type.width, element_type)
        return None

    def _find_type(self, scope: _Scope, name: str) -> ElementType | None:
        """Return the declared type of the variable `name` of `scope`, unless several declarations may apply."""
        path, heading = self._get_scope_path(scope), self._find_heading(scope)
        if path is None or (scope.is_routine and heading is None):
            return None
        declarations = self._get_declarations(path)
        if "." in name:
            return declarations.find_field_type(name.rpartition(".")[2])
        if heading:
            types = declarations.list_types(name, range(heading.line, (scope.first_line or _ALL_LINES.stop) + 1))
            return types[0][1] if types else None
        candidates = {
            element_type
            for line_number, element_type in declarations.list_types(name, _ALL_LINES)
            if not self._is_in_routine(path, line_number)
        }
        return candidates.pop() if len(candidates) == 1 else None

    def _is_in_routine(self, path: Path, line_number: int) -> bool:
        headings = ((self._find_heading(scope), scope.first_line) for scope in self._scopes)
        return any(
            heading and heading.path == str(path) and heading.line <= line_number <= (first_line or heading.line)
            for heading, first_line in headings
        )
