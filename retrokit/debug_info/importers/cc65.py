"""Reads the file that ld65 writes with `--dbgfile`, for C and ca65 sources."""

import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import filterfalse, groupby

from retrokit.debug_info.importers.c_declarations import Prototype
from retrokit.debug_info.importers.cc65_frames import Cc65Frames
from retrokit.debug_info.importers.cc65_link import (
    ASSEMBLY_LINE,
    C_LINE,
    CODE_SEGMENTS,
    GENERATED_LABEL,
    MACRO_LINE,
    Link,
    get_line_kind,
)
from retrokit.debug_info.importers.cc65_variables import VariableReader
from retrokit.debug_info.importers.context import ImportContext
from retrokit.debug_info.importers.dbg_file import Record, parse_records
from retrokit.debug_info.importers.program_parts import (
    ExactCaseFirstMap,
    build_memory_image,
    find_call_targets,
    is_whole_instructions,
    list_runtime_routines,
)
from retrokit.errors import Location
from retrokit.isa import OPCODES
from retrokit.program import Program, RoutineInfo, SourceSpan, VariableInfo

_DIRECTIVE = re.compile(r"\s*(?:[\w@]*:\s*)*\.")


def import_cc65(context: ImportContext, data: bytes) -> Program:
    """Return the program that `data`, the content of an ld65 debug information file, describes in `context`."""
    return _Cc65Reader(Link(context, parse_records(data, context.info_path))).build_program()


class _Cc65Reader:
    def __init__(self, link: Link) -> None:
        self._link, self._variable_reader = link, VariableReader(link)

    def build_program(self) -> Program:
        spans = tuple(span for segment_id in self._link.contents for span in self._list_source_spans(segment_id))
        symbols = {**self._link.context.labels, **self._library_routines, **self._collect_symbols()}
        routines, variables = [*self._list_routines()], self._variable_reader.collect_variables()
        stack_frames = None
        if self._link.c_file_ids_by_module:
            routines = [self._add_prologue(routine, spans) for routine in routines]
            routines = self._add_runtime_routines(routines, spans, symbols, variables.values())
            frames = [*self._variable_reader.frames.values()]
            stack_frames = Cc65Frames(self._link.contents, frames, symbols, self._find_library_prototype)
        return Program(
            self._link.context.data,
            routines=tuple(routines),
            spans=spans,
            symbols=ExactCaseFirstMap(symbols),
            variables=ExactCaseFirstMap(variables),
            is_high_level=stack_frames is not None,
            stack_frames=stack_frames,
        )

    def _get_location(self, line: Record | None) -> Location | None:
        path = self._link.get_path(line.get_number("file")) if line else None
        return Location(str(path), line.get_number("line")) if line and path else None

    @cached_property
    def _line_spans_by_segment(self) -> dict[int, list[tuple[Record, Record]]]:
        """The spans of the user's lines, the longest first, so that a nested span overrides its enclosing one."""
        pairs_by_segment: dict[int, list[tuple[Record, Record]]] = {}
        c_file_ids, assembly_file_ids = set[int](), set[int]()
        for file_id, file in self._link.records["file"].items():
            for module_id in filterfalse(self._link.is_library_module, file.get_ids("mod")):
                (c_file_ids if module_id in self._link.c_file_ids_by_module else assembly_file_ids).add(file_id)
        for line in self._link.lines.values():
            if line.get_number("file") in (c_file_ids if get_line_kind(line) == C_LINE else assembly_file_ids):
                for span in (self._link.spans[span_id] for span_id in line.get_ids("span")):
                    pairs_by_segment.setdefault(span.get_number("seg"), []).append((line, span))
        for pairs in pairs_by_segment.values():
            pairs.sort(key=lambda pair: (-pair[1].get_number("size"), pair[0].get_number("count", 0)))
        return pairs_by_segment

    def _list_source_spans(self, segment_id: int) -> Iterator[SourceSpan]:
        address, data = self._link.contents[segment_id]
        pairs = self._line_spans_by_segment.get(segment_id, [])
        # For each byte, the index in `pairs` of its line, and of its innermost macro line.
        line_indices, macro_indices = [-1] * len(data), [-1] * len(data)
        for index, (line, span) in enumerate(pairs):
            offset, size = span.get_number("start"), len(self._link.get_bytes(span))
            (macro_indices if get_line_kind(line) == MACRO_LINE else line_indices)[offset : offset + size] = [
                index
            ] * size
        offset = 0
        for (line_index, macro_index), run in groupby(zip(line_indices, macro_indices, strict=True)):
            start, offset = offset, offset + len([*run])
            if line_index < 0 or not (location := self._get_location(pairs[line_index][0])):
                continue
            callers: tuple[Location, ...] = ()
            macro_index = (
                -1 if get_line_kind(pairs[line_index][0]) == C_LINE else macro_index
            )  # the compiler's own macros
            if macro_index >= 0 and (macro_location := self._get_location(pairs[macro_index][0])):
                location, callers = macro_location, (location,)
            line, span = pairs[macro_index if macro_index >= 0 else line_index]
            is_code = "type" not in span and (
                get_line_kind(line) == C_LINE or not _DIRECTIVE.match(self._link.get_line_text(location))
            )
            is_code = is_code and is_whole_instructions(data[start:offset])
            yield SourceSpan(address + start, offset - start, location, is_code, callers, data[start:offset])

    def _get_precedence(self, symbol: Record) -> tuple[bool, bool]:
        return not self._link.is_library_symbol(symbol), symbol["type"] == "lab"

    def _collect_symbols(self) -> dict[str, int]:
        return {
            self._link.get_module_prefix(symbol) + self._link.get_qualified_name(symbol): symbol.get_number("val")
            for symbol in sorted(self._link.symbols.values(), key=self._get_precedence)
            if "val" in symbol and not GENERATED_LABEL.fullmatch(symbol["name"])
        }

    @cached_property
    def _library_routines(self) -> dict[str, int]:
        """The library routines that the user's code calls. They may have no record, so the calls give the addresses."""
        addresses = {}
        for symbol in self._link.symbols.values():
            if symbol["type"] == "imp" and "exp" in symbol:
                definition = self._link.symbols[symbol.get_number("exp")]
                if "val" in definition and self._link.is_library_symbol(definition):
                    addresses[symbol["name"]] = definition.get_number("val")
            elif symbol["type"] == "imp":
                lines = (self._link.lines[line_id] for line_id in symbol.get_ids("ref") if line_id in self._link.lines)
                for line in (line for line in lines if get_line_kind(line) == ASSEMBLY_LINE):
                    code = self._link.get_bytes(self._link.spans[line.get_ids("span")[0]])
                    if len(code) == 3 and OPCODES[code[0]].mnemonic in ("jsr", "jmp"):
                        addresses[symbol["name"]] = int.from_bytes(code[1:], "little")
        return addresses

    def _find_library_prototype(self, address: int) -> Prototype | None:
        names = [name[1:] for name, value in self._library_routines.items() if value == address and name[0] == "_"]
        modules = map(self._variable_reader.get_declarations, self._link.c_file_ids_by_module)
        return next(filter(None, (module.find_prototype(name) for module in modules for name in names)), None)

    def _list_routines(self) -> Iterator[RoutineInfo]:
        """Yield the routines of the user's modules."""
        for scope_id, routine in self._link.procedures.items():
            if not self._link.is_library_module(self._link.scopes[scope_id].get_number("mod")):
                yield routine

    def _add_prologue(self, routine: RoutineInfo, spans: tuple[SourceSpan, ...]) -> RoutineInfo:
        """The code that stores a function's arguments belongs to the line of its opening brace."""
        span = next((span for span in spans if span.address == routine.start), None)
        if (
            span
            and span.address + span.size < routine.end
            and self._link.get_line_text(span.location).rstrip().endswith("{")
        ):
            is_heading = re.match(rf"\s*{{|.*\b{re.escape(routine.name)}\s*\(", self._link.get_line_text(span.location))
            return routine._replace(prologue_size=span.size) if is_heading else routine
        return routine

    def _add_runtime_routines(
        self,
        routines: list[RoutineInfo],
        spans: tuple[SourceSpan, ...],
        symbols: dict[str, int],
        variables: Iterable[VariableInfo],
    ) -> list[RoutineInfo]:
        code_ranges = [
            range(address, address + len(data))
            for segment_id, (address, data) in self._link.contents.items()
            if self._link.segments[segment_id]["name"] in (*CODE_SEGMENTS, "DATA")  # which has self-modifying code
        ]
        call_targets = find_call_targets(build_memory_image(self._link.contents.values()), code_ranges)
        own_ranges = [range(routine.start, routine.end) for routine in routines]
        own_ranges += [range(variable.address, variable.address + variable.size) for variable in variables]
        own_ranges += [range(span.address, span.address + span.size) for span in spans]
        constants = {symbol["name"].upper() for symbol in self._link.symbols.values() if symbol["type"] == "equ"}
        entry_addresses = {
            *call_targets,
            *(addresses.start for addresses in code_ranges),
            *self._library_routines.values(),
        }
        labels = {
            name: address
            for name, address in reversed(symbols.items())
            if address in entry_addresses
            and name.upper() not in constants
            and not ("." in name or "@" in name or GENERATED_LABEL.fullmatch(name))
        }
        return routines + list_runtime_routines(code_ranges, own_ranges, labels, call_targets)
