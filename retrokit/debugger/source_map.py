"""Maps between addresses and source lines, including macro expansions and overlays."""

from collections import Counter
from functools import cached_property
from pathlib import Path, PurePosixPath
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from retrokit.debug_info.overlays import ProgramSegment, SegmentTable
from retrokit.debugger.errors import DebuggerError
from retrokit.debugger.structs import HIDDEN_LINE, NO_SOURCE_LINE
from retrokit.errors import format_suggestion, sanitize_text
from retrokit.file_io import read_display_lines
from retrokit.harness.devices.guest_access import STACK_PAGE, HostTrap
from retrokit.machine.banks import BankMap
from retrokit.program import Program, SourceSpan

_LOADER_JUMP_ADDRESS = STACK_PAGE + 0xFD
_FINGERPRINT_INSTRUCTION_COUNT = 4


class SourceLine(NamedTuple):
    """A file path and a 1-based line number."""

    path: str
    number: int


# The macro invocations that led to a line, outermost first, followed by the line itself.
type MacroExpansionStack = tuple[SourceLine, ...]


def _build_macro_stack(span: SourceSpan) -> MacroExpansionStack:
    return tuple(SourceLine(location.path, location.line) for location in (*span.callers, span.location))


class SourceMap:
    """The source lines of a program.

    A line ID is an index into `macro_stacks`, from 1. `line_ids` holds the line ID of each address, or HIDDEN_LINE or
    NO_SOURCE_LINE.
    """

    def __init__(self, program: Program, has_banks: bool) -> None:
        self._program = program
        self._code_spans = [(span, _build_macro_stack(span)) for span in program.spans if span.is_code and span.size]
        self.macro_stacks: list[MacroExpansionStack] = [
            (),
            *dict.fromkeys(macro_stack for _, macro_stack in self._code_spans),
        ]
        ids_by_stack = {macro_stack: line_id for line_id, macro_stack in enumerate(self.macro_stacks)}
        self._segment_table = SegmentTable(program, has_banks)
        self._segments = list(self._segment_table.segments)  # where they overlap, the loaded one is last
        self._segment_line_ids = {
            segment: np.repeat(
                [ids_by_stack[_build_macro_stack(span)] if span.is_code else NO_SOURCE_LINE for span in segment.spans],
                [span.size for span in segment.spans],
            )
            for segment in self._segments
        }
        self._statement_id_cache: dict[int, NDArray[np.int32]] = {}
        paths = dict.fromkeys(line.path for macro_stack in self.macro_stacks for line in macro_stack)
        # Read the files now, because the user may edit them during the session.
        self._file_lines = {path: read_display_lines(Path(path)) for path in paths}
        name_counts = Counter(Path(path).name for path in paths)
        self.display_names = {path: Path(path).name if name_counts[Path(path).name] == 1 else path for path in paths}
        self.line_ids = self._build_line_table()

    def _build_line_table(self) -> NDArray[np.int32]:
        line_ids = np.full(0x10000, NO_SOURCE_LINE, np.int32)
        for segment in self._segments:
            line_ids[segment.address_slice] = self._segment_line_ids[segment]
        for routine in self._program.routines:
            if routine.kind == "runtime":
                line_ids[routine.start : routine.end] = HIDDEN_LINE
        line_ids[[_LOADER_JUMP_ADDRESS, *HostTrap]] = HIDDEN_LINE
        return line_ids

    def update_overlays(self, banks: BankMap) -> None:
        """Map each shared address to the lines of the segment that is now in the mapped one of `banks`."""

        def rank_segment(segment: ProgramSegment) -> tuple[bool, float, bool]:
            is_mapped = segment.bank == banks.get_bank(segment.address)
            return is_mapped or segment.bank is None, segment.measure_similarity(banks, None), is_mapped

        self.locate_segments(banks)
        if self._segment_table.overlays:
            self._segments.sort(key=rank_segment)
            self.line_ids = self._build_line_table()

    def locate_segments(self, banks: BankMap) -> list[ProgramSegment]:
        """Search `banks` for the segments whose bank is unknown, and return all segments in load order."""
        self._segment_table.locate_segments(banks, self._segment_table.segments)
        return self._segment_table.segments

    def is_loaded(self, label: str, label_address: int, address: int) -> bool:
        """Return whether the segment that defines `label` at `label_address` is the one now loaded at `address`."""
        if not self._segment_table.is_shared(address):
            return True
        loaded_segment = next(segment for segment in reversed(self._segments) if address in segment)
        return self.find_segment(label, label_address) is loaded_segment

    def get_fingerprint(self, owner: str | SourceLine, address: int) -> dict[int, int]:
        """Return the opcodes that identify the code of `owner` (a label or line) at a shared `address`, else {}.

        Operands are excluded, because self-modifying code changes them.
        """
        segment = self.find_segment(owner, address) if self._segment_table.is_shared(address) else None
        opcodes: dict[int, int] = {}
        while segment and address in segment.instructions and len(opcodes) < _FINGERPRINT_INSTRUCTION_COUNT:
            opcodes[address] = segment.instructions[address][0]
            address += len(segment.instructions[address])
        return opcodes

    def find_segment(self, owner: str | SourceLine, address: int) -> ProgramSegment | None:
        """Return the segment at `address` that contains `owner`, a label or a line."""
        if isinstance(owner, str):
            return self._segment_table.find_label_segment(owner, address)
        spans = ((segment, segment.program.span_at(address)) for segment in self._segments if address in segment)
        owners = [segment for segment, span in spans if span and owner in _build_macro_stack(span)]
        return owners[0] if len(owners) == 1 else None

    def get_macro_stack(self, address: int) -> MacroExpansionStack:
        """Return the macro expansion stack of the code at `address`, or an empty one if it has no source."""
        return self.macro_stacks[max(int(self.line_ids[address]), 0)]

    def get_statement_ids(self, macro_depth: int) -> NDArray[np.int32]:
        """Return a statement ID for each line ID. Lines whose macro stacks agree down to `macro_depth` share one."""
        if macro_depth not in self._statement_id_cache:
            first_ids: dict[MacroExpansionStack, int] = {}
            statement_ids = [
                first_ids.setdefault(macro_stack[: macro_depth + 1], line_id)
                for line_id, macro_stack in enumerate(self.macro_stacks)
            ]
            self._statement_id_cache[macro_depth] = np.array(statement_ids, np.int32)
        return self._statement_id_cache[macro_depth]

    @cached_property
    def _start_addresses(self) -> dict[SourceLine, list[int]]:
        start_addresses: dict[SourceLine, list[int]] = {}
        previous_stack: MacroExpansionStack = ()
        for span, macro_stack in self._code_spans:
            for macro_depth, line in enumerate(macro_stack):
                if macro_stack[: macro_depth + 1] != previous_stack[: macro_depth + 1]:
                    start_addresses.setdefault(line, []).append(span.address)
            previous_stack = macro_stack
        return start_addresses

    def list_code_lines(self, path: str) -> list[int]:
        """Return the sorted numbers of the lines in the file `path` that have code."""
        return sorted(line.number for line in self._start_addresses if line.path == path)

    def find_next_code_line(self, line: SourceLine) -> tuple[SourceLine, list[int]]:
        """Return the first line with code at or after `line`, and the start address of each of its expansions."""
        number = next((number for number in self.list_code_lines(line.path) if number >= line.number), None)
        if number is None:
            raise DebuggerError(f"{self.display_names[line.path]} has no code at line {line.number} or after it")
        line = line._replace(number=number)
        return line, self._start_addresses[line]

    def find_file(self, name: str) -> str:
        """Return the source path that equals or ends with `name`. Raise `DebuggerError` unless exactly one does."""
        name_parts = _split_path(name)
        matches = [path for path in self.display_names if _is_same_file(path, name)] or [
            path
            for path in self.display_names
            if name_parts and _split_path(str(Path(path).absolute()))[-len(name_parts) :] == name_parts
        ]
        if len(matches) > 1:
            raise DebuggerError(f"the file name {name} is ambiguous: {' or '.join(matches)}")
        if not matches:
            hint = (
                format_suggestion(name, self.display_names.values())
                if self.display_names
                else "; this program has no source"
            )
            raise DebuggerError(f"the program has no code from the file {name}{hint}")
        return matches[0]

    def get_file_lines(self, path: str) -> list[str]:
        """Return the lines of the source file `path`."""
        return self._file_lines[path]

    def get_line_text(self, line: SourceLine) -> str:
        """Return the printable text of `line`."""
        return sanitize_line("".join(self._file_lines[line.path][line.number - 1 : line.number]))

    def find_text(self, text: str, start_line: SourceLine) -> SourceLine | None:
        """Return the next line after `start_line` with `text` in any letter case, wrapping through all files."""
        matches = [
            SourceLine(path, number)
            for path, lines in sorted(self._file_lines.items())
            for number, line in enumerate(lines, 1)
            if text.lower() in line.lower()
        ]
        return next((line for line in matches if line > start_line), matches[0] if matches else None)

    def format_location(self, line: SourceLine) -> str:
        """Return `line` as `FILE:LINE`."""
        return sanitize_line(f"{self.display_names[line.path]}:{line.number}")


def sanitize_line(text: str) -> str:
    """Return `text` with its tabs expanded and without control characters, which a terminal would interpret."""
    return sanitize_text(text.expandtabs(), allowed_controls="")


def _split_path(path: str) -> tuple[str, ...]:
    return PurePosixPath(path.replace("\\", "/").casefold()).parts


def _is_same_file(path: str, other_path: str) -> bool:
    try:
        return Path(path).samefile(other_path)
    except OSError, ValueError:
        return False
