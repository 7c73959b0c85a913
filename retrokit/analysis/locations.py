"""Resolves addresses to the source lines, routine names and variable names that findings and profiles show."""

from collections.abc import Collection
from copy import copy
from functools import lru_cache
from pathlib import Path

from retrokit.analysis.code_location import CodeLocation
from retrokit.debug_info.overlays import ProgramSegment, SegmentTable
from retrokit.debug_info.symbolizer import get_symbolizer
from retrokit.errors import Location
from retrokit.file_io import read_display_lines
from retrokit.harness.medium import Medium


class AddressResolver:
    """Describes the addresses of the program on `medium`. It reads each source file once."""

    def __init__(self, medium: Medium) -> None:
        self._program, self._symbolizer = medium.program, get_symbolizer(medium.program)
        self._lines_by_path: dict[str, list[str]] = {}
        self._loaded_segments: Collection[ProgramSegment] = ()

    def select_overlays(self, table: SegmentTable, segments: Collection[ProgramSegment]) -> AddressResolver:
        """Return a resolver for the time at which `segments` of `table` are loaded."""

        def is_loaded(name: str, name_address: int, address: int) -> bool:
            owner = next((segment for segment in segments if address in segment), None)
            return not owner or owner is table.find_label_segment(name, name_address)

        if not segments:
            return self
        resolver = copy(self)
        resolver._loaded_segments, resolver._symbolizer = segments, self._symbolizer.with_overlays(is_loaded)
        return resolver

    def get_location(self, address: int) -> CodeLocation:
        """Return the location of `address`. Code from a macro is located at the outermost macro call."""
        name = self._format_address(address)
        program = next((segment.program for segment in self._loaded_segments if address in segment), self._program)
        if span := program.span_at(address):
            location = span.reported_location
            return CodeLocation(address, name, location, self.get_source_line(location))
        return CodeLocation(address, name)

    def get_source_line(self, location: Location) -> str:
        """Return the text of the line at `location`, or "" if the file has no such line."""
        if location.path not in self._lines_by_path:
            self._lines_by_path[location.path] = read_display_lines(Path(location.path))
        return "".join(self._lines_by_path[location.path][location.line - 1 : location.line])

    def format_routine(self, address: int) -> str:
        """Return the name of the code that starts at `address`, or else the address itself."""
        return self._symbolizer.find_exact_name(address) or self._format_address(address)

    def get_system_code_name(self, address: int) -> str:
        """Return the name of the system code that contains `address`: the OS or a compiler's runtime."""
        if self._symbolizer.is_in_os(address):
            return "the OS"
        return "QUICK's runtime" if self._symbolizer.is_quick else "the runtime library"

    def format_variable(self, address: int) -> str:
        """Return `address` with the name of the variable that contains it: `SCORE+1 ($81)`."""
        name = self._symbolizer.find_variable_name(address)
        hex_address = f"${address:02X}" if address < 0x100 else f"${address:04X}"
        return f"{name} ({hex_address})" if name else hex_address

    def _format_address(self, address: int) -> str:
        name = None if self._symbolizer.is_in_os(address) else self._symbolizer.find_nearest_name(address)
        return f"${address:04X} ({name})" if name else f"${address:04X}"


@lru_cache(maxsize=8)
def get_address_resolver(medium: Medium) -> AddressResolver:
    """Return the cached address resolver of `medium`."""
    return AddressResolver(medium)
