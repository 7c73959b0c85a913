"""Derives from a build what the rule `array-bounds` needs: the array of each indexed instruction, and the code.

An operand does not identify its array, because `table-1,x` has an address in the previous one. The array is therefore
one that the instruction's source line names.
"""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np

from retrokit.analysis.checker.findings import Note
from retrokit.analysis.checker.state import IS_CODE_BYTE, ArrayBounds
from retrokit.analysis.code_location import CodeLocation
from retrokit.analysis.memory_map import ADDRESS_SPACE_SIZE
from retrokit.builder import QUICK_SUFFIXES
from retrokit.debug_info.symbolizer import get_symbolizer
from retrokit.errors import Location
from retrokit.file_io import read_display_lines
from retrokit.isa import OPCODES, Access, Mode
from retrokit.jit.structs import get_struct_dtype
from retrokit.program import Program, SourceSpan

_INDIRECT_MODES = (Mode.INDIRECT_X, Mode.INDIRECT_Y)
_INDEXED_MODES = (Mode.ZERO_PAGE_X, Mode.ZERO_PAGE_Y, Mode.ABSOLUTE_X, Mode.ABSOLUTE_Y, *_INDIRECT_MODES)
_NAME_PATTERN = re.compile(r"(?<![\w$])[A-Z_]\w*")
_SUBSCRIPT_PATTERN = re.compile(r"(?<![\w$])([A-Z_]\w*)\s*\(")
_ASSEMBLY_PATTERN = re.compile(r"\s*(\w+:?\s+)?[A-Z]{3}\s+[^=]*,\s*[XY]\b")  # an indexed line of an ASM block
_LABEL_PATTERN = re.compile(r"\s*([A-Z_]\w*+)(?!:?\s*(?:=|EQU\b))")
_RESERVATION_PATTERN = re.compile(r"\s*(\w+):?\s+\.DS\s+(?:(\d+)|\$([\dA-F]+)|(\w+)|\S.*?)\s*(?:;.*)?$")
# QUICK's words that can precede a parenthesis and access no memory of their own.
_NON_SUBSCRIPTS = frozenset(
    ("IF", "ELSEIF", "WHILE", "UNTIL", "AND", "OR", "NOT", "TO", "THEN", "RETURN", "MIN", "MAX", "ABS")
)
_MAX_INDEX = 0xFF


class Array(NamedTuple):
    """The addresses from `start` up to but not including `end`. A split array has `part_size` bytes in each half."""

    name: str
    start: int
    end: int
    part_size: int


class ArrayAccess(NamedTuple):
    """An instruction that indexes one of `arrays`. `is_subscript` is true for an element access in QUICK."""

    arrays: tuple[Array, ...]
    is_subscript: bool


class ArrayMap:
    """The arrays of `program`. `bounds` and `code_bytes` are the initial values of those fields of `CheckerState`."""

    def __init__(self, program: Program) -> None:
        self._program = program
        self.accesses: dict[int, ArrayAccess] = {}  # by the instruction's address
        self.bounds = np.zeros(ADDRESS_SPACE_SIZE, get_struct_dtype(ArrayBounds))
        self.code_bytes = np.zeros(ADDRESS_SPACE_SIZE, np.uint16)
        if program.interpreter:  # the spans hold bytecode
            return
        span_counts = np.zeros(ADDRESS_SPACE_SIZE, np.int64)
        for span in program.spans:
            span_counts[span.address : span.address + span.size] += 1
            if span.is_code and span.address + len(span.data) <= ADDRESS_SPACE_SIZE:
                self.code_bytes[span.address : span.address + len(span.data)] = list(span.data)
                self.code_bytes[span.address : span.address + len(span.data)] += IS_CODE_BYTE
                self._add_accesses(span)
        for variable in program.variables.values():
            self.code_bytes[variable.address : variable.address + variable.size] = 0
        self.code_bytes[span_counts > 1] = 0  # overlays

    def make_declaration_note(self, array: Array) -> Note:
        """Return a note at the line that declares `array`."""
        name, span = re.escape(_get_short_name(array.name)), self._program.span_at(array.start)
        pattern = re.compile(rf"^\s*{name}:?(\s|$)|^(?!\s*\*).*\b{name}\s*\(|\.(ARRAY|VAR)\b.*\b{name}\b")
        matches = (location for location, text in self._iterate_lines() if pattern.search(text))
        location = span.location if span else None
        if not (location and pattern.search(self._get_line(location).upper())):
            location = next(matches, location)
        code = CodeLocation(array.start, f"${array.start:04X}", location, self._get_line(location) if location else "")
        size = array.end - array.start
        return Note(code, f"{array.name} has {size:,} byte{'s' * (size != 1)}, from ${array.start:04X}")

    @cached_property
    def _lines_by_path(self) -> dict[str, list[str]]:
        program = self._program
        return {str(path): read_display_lines(path) for path in program.files if path not in program.binary_files}

    def _get_line(self, location: Location) -> str:
        return "".join(self._lines_by_path.get(location.path, [])[location.line - 1 : location.line])

    def _iterate_lines(self) -> Iterator[tuple[Location, str]]:
        for path, lines in self._lines_by_path.items():
            for line_number, text in enumerate(lines, 1):
                yield Location(path, line_number), text.upper()

    @cached_property
    def _arrays_by_name(self) -> dict[str, list[Array]]:
        """The arrays by their names without scopes. A name that is also a scalar's is ambiguous, and is omitted."""
        variables, arrays = self._program.variables, defaultdict(list)
        for name, variable in variables.items():
            if variable.length:
                part_size = variable.length if variable.is_split else variable.size
                end = variable.address + variable.size
                arrays[_get_short_name(name)].append(Array(name, variable.address, end, part_size))
        for name, start, end in () if get_symbolizer(self._program).is_high_level else self._find_labelled_data():
            if name not in variables and end - start > 1:  # one byte is the first of several variables
                arrays[_get_short_name(name)].append(Array(name, start, end, end - start))
        scalar_names = {_get_short_name(name) for name, variable in variables.items() if not variable.length}
        return {name: items for name, items in arrays.items() if name not in scalar_names}

    def _find_labelled_data(self) -> Iterator[tuple[str, int, int]]:
        """Yield the name, start and end of the data or `.ds` after each label, up to the next label or code."""
        program = self._program
        data_ends = {span.address: span.address + span.size for span in program.spans if span.size and not span.is_code}
        lines = [text for _, text in self._iterate_lines()]
        reservations = {match[1]: match for text in lines if (match := _RESERVATION_PATTERN.match(text))}
        defined_names = {match[1] for text in lines if (match := _LABEL_PATTERN.match(text))}
        labels = {name: address for name, address in program.symbols.items() if _get_short_name(name) in defined_names}
        label_addresses = set(labels.values())
        boundaries = sorted(label_addresses.union(span.address for span in program.spans))
        for name, start in labels.items():
            end = start
            if match := reservations.get(_get_short_name(name)):
                _, decimal, hexadecimal, constant = match.groups("")
                size = int(decimal or "0") or int(hexadecimal or "0", 16) or program.symbols.get(constant, 0)
                following = boundaries[bisect_right(boundaries, start) :]
                end = start + size if size or not following else following[0]
            else:
                while end in data_ends and (end == start or end not in label_addresses):
                    end = data_ends[end]
            yield name, start, end

    def _add_accesses(self, span: SourceSpan) -> None:
        offset = 0
        while offset < len(span.data):
            opcode = OPCODES[span.data[offset]]
            if opcode.mode in _INDEXED_MODES and opcode.access != Access.NONE:
                operand = int.from_bytes(span.data[offset + 1 : offset + opcode.mode.size], "little")
                self._add_access(span, span.address + offset, operand, opcode.mode in _INDIRECT_MODES)
            offset += opcode.mode.size

    def _add_access(self, span: SourceSpan, pc: int, operand: int, is_indirect: bool) -> None:
        text = self._get_line(span.location).upper().partition(";")[0]
        is_quick = span.location.path.lower().endswith(QUICK_SUFFIXES) and not _ASSEMBLY_PATTERN.match(text)
        subscripts = set(_SUBSCRIPT_PATTERN.findall(text)) - _NON_SUBSCRIPTS if is_quick else set()
        names = subscripts or set(_NAME_PATTERN.findall(text)) - {"X", "Y"}
        arrays = [array for name in sorted(names) for array in self._arrays_by_name.get(name, ())]
        # Otherwise the instruction may belong to an array parameter, or to a command such as POKE.
        are_all_known = subscripts <= self._arrays_by_name.keys()
        parts = [
            (array, start, start + array.part_size)
            for array in arrays
            for start in range(array.start, array.end, array.part_size)
        ]
        if is_indirect:
            parts = parts if subscripts and are_all_known else []
        elif "-" not in text and (exact := [part for part in parts if part[1] == operand]):
            parts = exact
        elif are_all_known:
            parts = [(array, start, end) for array, start, end in parts if start - _MAX_INDEX <= operand < end]
        else:
            parts = []
        if parts:
            start, end = min(part[1] for part in parts), max(part[2] for part in parts)
            self.bounds[pc] = end & 0xFFFF, start - end & 0xFFFF, operand
            self.accesses[pc] = ArrayAccess(tuple(dict.fromkeys(part[0] for part in parts)), bool(subscripts))


def _get_short_name(name: str) -> str:
    return name.rpartition(".")[2].partition("@")[0]


@lru_cache(maxsize=8)
def get_array_map(program: Program) -> ArrayMap:
    """Return the cached array map of `program`."""
    return ArrayMap(program)
