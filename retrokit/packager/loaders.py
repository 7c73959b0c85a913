"""Places the loader of a disk or a cartridge in memory that the program does not use, and encodes its input."""

import re

from retrokit.assembler import assemble
from retrokit.formats import xex
from retrokit.program import Program, Segment
from retrokit.resources import ASM_DIRECTORY

LOW_MEMORY_START = 0x0700  # the first address that the OS does not use
_SCREEN_MEMORY_START = 0x7C00  # with a 16 KB cartridge

_LOADER_DIRECTORY = ASM_DIRECTORY / "loader"
_LOADER_SIZE = 0x180
_DISK_FILE_PATTERN = re.compile(rb"(?<![A-Z])D[1-8]?:[A-Z*?][A-Z0-9*?]{0,7}[.\x9b\0]")


class PackagingError(Exception):
    """The program cannot be stored in the requested format."""


def has_disk_file_name(program: Program) -> bool:
    """Return whether the bytes of `program` contain a file name such as D:LEVEL1.DAT."""
    return bool(_DISK_FILE_PATTERN.search(program.xex))


def is_executable(program: Program) -> bool:
    """Return whether `program` has XEX headers. A raw ROM can also start with FF FF, as gap filler."""
    return bool(program.segments) and program.xex.startswith(
        xex.MAGIC + xex.pack_segment_header(program.segments[0].address, len(program.segments[0].data))
    )


def assemble_loader(source_name: str, program: Program, **defines: int) -> bytes:
    """Assemble the loader `source_name` with `defines`, at the first page that `program` does not use."""
    address = find_unused_pages(program, _LOADER_SIZE)
    if address is None:
        raise PackagingError(f"the loader needs {_LOADER_SIZE} free bytes from a page's start within $0700-$7BFF")
    return assemble(_LOADER_DIRECTORY / source_name, defines={"LOADER": address, **defines}).xex


def find_unused_pages(program: Program, size: int) -> int | None:
    """Return the lowest page's address from which `program` leaves `size` bytes of low memory unused, or None."""
    addresses = range(LOW_MEMORY_START, _SCREEN_MEMORY_START - size + 1, 0x100)
    return next((address for address in addresses if is_range_unused(program, address, size)), None)


def is_range_unused(program: Program, start: int, size: int) -> bool:
    """Return whether no segment or variable of `program` overlaps the `size` bytes at `start`."""
    used_ranges = [(address, len(data)) for address, data in xex.expand_startup_code(program.segments)]
    used_ranges += [(variable.address, variable.size) for variable in program.variables.values()]
    return not any(address < start + size and start < address + length for address, length in used_ranges)


def add_default_run_address(program: Program) -> bytes:
    """Return the executable of `program`, with a first segment that sets RUNAD if it has none but needs one."""
    segments = xex.parse_xex(program.xex).segments
    start = xex.get_default_run_address(segments)
    if start is None or any(xex.find_vector_value(segment, xex.RUNAD) for segment in segments):
        return program.xex
    return xex.serialize_xex([Segment(xex.RUNAD, _encode_word(start))]) + program.xex


def encode_payload(program: Program) -> bytes:
    """Return the segments of `program` in the format that loader.asm reads."""
    segments = xex.parse_xex(add_default_run_address(program)).segments
    if any(len(data) > 0xFFFF for _, data in segments):
        raise PackagingError("the program fills all memory, which leaves no room for a loader")
    return b"".join(_encode_word(address) + _encode_word(len(data)) + data for address, data in segments) + bytes(4)


def _encode_word(value: int) -> bytes:
    return value.to_bytes(2, "little")
