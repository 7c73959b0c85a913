"""The records of one ld65 link, joined with its binary and its source files."""

import re
from collections import Counter
from functools import cache, cached_property
from pathlib import Path, PureWindowsPath

from retrokit.debug_info.importers.context import ImportContext, MismatchError
from retrokit.debug_info.importers.dbg_file import Record
from retrokit.debug_info.importers.program_parts import (
    ADDRESS_SPACE_SIZE,
    is_whole_instructions,
)
from retrokit.errors import Location
from retrokit.program import RoutineInfo, Segment

ASSEMBLY_LINE, C_LINE, MACRO_LINE = range(3)
GENERATED_LABEL = re.compile(r"[LMS][0-9A-F]{4}|__\w+__|LOCAL-MACRO_SYMBOL.*|\.size")
CODE_SEGMENTS = ("CODE", "STARTUP", "ONCE", "INIT", "LOWCODE")


class Link:
    """The link that `records` describe. Raises `MismatchError` if the binary in `context` is from another one."""

    def __init__(self, context: ImportContext, records: dict[str, dict[int, Record]]) -> None:
        self.context, self.records = context, records
        self.segments, self.spans, self.lines = records["seg"], records["span"], records["line"]
        self.scopes, self.symbols = records["scope"], records["sym"]
        self.get_path = cache(self._find_current_source)
        c_file_ids = {line.get_number("file") for line in self.lines.values() if get_line_kind(line) == C_LINE}
        self.c_file_ids_by_module = {
            module_id: file_id
            for file_id in sorted(c_file_ids, reverse=True)
            for module_id in records["file"][file_id].get_ids("mod")
            if not self.is_library_module(module_id)
        }
        self.labels = [symbol for symbol in self.symbols.values() if symbol["type"] == "lab" and "seg" in symbol]
        self._verify_binary()

    @cached_property
    def contents(self) -> dict[int, Segment]:
        """The bytes of each segment that is in the binary, at its run address, in the order of the file."""
        stored = {segment_id: record for segment_id, record in self.segments.items() if "ooffs" in record}
        code_sizes = Counter[str]()
        for record in stored.values():
            code_sizes[record["oname"]] += record.get_number("size")
        # A linker configuration can write overlays to further files.
        names = [name for name in code_sizes if Path(name).stem == self.context.info_path.stem]
        output_name = max(names or code_sizes, key=code_sizes.__getitem__, default="")
        contents = {}
        for segment_id, record in sorted(stored.items(), key=lambda item: item[1].get_number("ooffs")):
            start, size, offset = (record.get_number(name) for name in ("start", "size", "ooffs"))
            if record["oname"] == output_name and size and start + size <= ADDRESS_SPACE_SIZE:
                contents[segment_id] = Segment(start, self.context.data[offset : offset + size])
                if offset + size > len(self.context.data):
                    raise MismatchError(f"its segment {record['name']} extends past the end of the binary")
        return contents

    def get_bytes(self, span: Record) -> bytes:
        """Return the bytes of `span`, or b"" if its segment is not in the binary."""
        segment, offset = self.contents.get(span.get_number("seg")), span.get_number("start")
        return segment.data[offset : offset + span.get_number("size")] if segment else b""

    def get_range(self, span: Record) -> range:
        """Return the run addresses of `span`."""
        start = self.segments[span.get_number("seg")].get_number("start") + span.get_number("start")
        return range(start, start + span.get_number("size"))

    def _verify_binary(self) -> None:
        """The file has no checksum, so compare the binary's size and its instruction boundaries."""
        end = max(
            (
                self.segments[segment_id].get_number("ooffs") + len(data)
                for segment_id, (_, data) in self.contents.items()
            ),
            default=0,
        )
        if self.context.segments and self.context.data[:end] and not _is_segment_boundary(self.context, end):
            raise MismatchError("its segments have other sizes than the binary's")
        for line in self.lines.values():
            if get_line_kind(line) == C_LINE:
                for span in (self.spans[span_id] for span_id in line.get_ids("span")):
                    is_code = self.segments[span.get_number("seg")]["name"] == "CODE"
                    if is_code and not is_whole_instructions(self.get_bytes(span)):
                        raise MismatchError(f"the binary has other code at ${self.get_range(span).start:04X}")

    def _find_current_source(self, file_id: int) -> Path | None:
        """Return the path of the source `file_id`, or None if it is missing or has changed."""
        record = self.records["file"][file_id]
        path = self.context.find_source(record["name"])
        if path is None:
            self.context.report_missing_source(record["name"])
            return None
        status = path.stat()
        if status.st_size != record.get_number("size"):
            self.context.report_edited_source(path)
            return None
        return path if int(status.st_mtime) == record.get_number("mtime") else self.context.reject_edited_source(path)

    def get_line_text(self, location: Location) -> str:
        """Return the source line at `location`."""
        return "".join(self.context.read_source(Path(location.path))[location.line - 1 : location.line])

    def get_qualified_name(self, symbol: Record) -> str:
        """Return the name of `symbol` after those of its scopes or, for a cheap local label, of its parent."""
        if "parent" in symbol:
            return f"{self.get_qualified_name(self.symbols[symbol.get_number('parent')])}.{symbol['name']}"
        names, scope = [symbol["name"]], self.scopes[symbol.get_number("scope")]
        while "parent" in scope:
            names.insert(0, scope["name"])
            scope = self.scopes[scope.get_number("parent")]
        return ".".join(names)

    def is_library_module(self, module_id: int) -> bool:
        """Return whether the module `module_id` came from a library."""
        return "lib" in self.records["mod"][module_id]

    def get_module_id(self, symbol: Record) -> int:
        """Return the ID of the module that contains `symbol`."""
        while "parent" in symbol:
            symbol = self.symbols[symbol.get_number("parent")]
        return self.scopes[symbol.get_number("scope")].get_number("mod")

    @cached_property
    def procedures(self) -> dict[int, RoutineInfo]:
        """The routine of each `.proc` and C function, by scope ID."""
        routines = {}
        for scope_id, scope in self.scopes.items():
            if "sym" in scope and "val" in (symbol := self.symbols[scope.get_number("sym")]):
                name, start = self.get_qualified_name(symbol), symbol.get_number("val")
                if scope.get_number("mod") in self.c_file_ids_by_module:
                    name = name.removeprefix("_")
                if (end := start + scope.get_number("size", 0)) <= ADDRESS_SPACE_SIZE:
                    routines[scope_id] = RoutineInfo(name, start, end)
        return routines

    @cached_property
    def _label_counts(self) -> Counter[str]:
        return Counter(self.get_qualified_name(label) for label in self.labels if not self.is_library_symbol(label))

    def get_module_prefix(self, symbol: Record) -> str:
        """Return `MODULE.` if labels of several modules have the name of `symbol`, and otherwise ""."""
        if self._label_counts[self.get_qualified_name(symbol)] < 2:
            return ""
        # cl65 may give the object file a temporary name, so the source names the module.
        module_id = self.get_module_id(symbol)
        file_id = self.c_file_ids_by_module.get(module_id, self.records["mod"][module_id].get_number("file"))
        return f"{PureWindowsPath(self.records['file'][file_id]['name']).stem}."

    def is_library_symbol(self, symbol: Record) -> bool:
        """Return whether a module of a library defines `symbol`."""
        return self.is_library_module(self.get_module_id(symbol))


def get_line_kind(line: Record) -> int:
    """Return ASSEMBLY_LINE, C_LINE or MACRO_LINE for the record `line`."""
    return line.get_number("type", ASSEMBLY_LINE)


def _is_segment_boundary(context: ImportContext, offset: int) -> bool:
    """Return whether a segment of the executable in `context` ends at the file `offset`."""
    return any(context.data.endswith(segment.data, 0, offset) for segment in context.segments)
