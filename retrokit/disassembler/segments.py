"""Splits a file into the sections that load into memory and the headers between them."""

from dataclasses import dataclass
from itertools import pairwise
from pathlib import PurePath
from typing import NamedTuple

from retrokit.errors import InputError
from retrokit.formats import atr, car, xex
from retrokit.program import Segment

_BANK_SIZE = 0x2000
_IMAGE_HEADER_SIZE = 16
_CPU_VECTORS = (0xFFFA, 0xFFFC, 0xFFFE)


@dataclass(frozen=True, eq=False)
class FileSection:
    """A range of the file's bytes. A section without an address is always data."""

    data: bytes
    address: int | None = None
    title: str = ""
    entry_points: tuple[int, ...] = ()  # code that runs after this section has loaded
    pointer_addresses: tuple[int, ...] = ()  # the addresses of vectors in this section that point to such code


class FileLayout(NamedTuple):
    """The sections of a file, in file order."""

    sections: list[FileSection]
    has_plain_headers: bool = False  # the assembler regenerates the headers, so they are not among the sections
    start: int | None = None  # the code that runs after all sections have loaded
    notices: tuple[str, ...] = ()  # descriptions of corruption in the file


def split_file(data: bytes, name: str, origin: int | None) -> FileLayout:
    """Return the layout of `data`, by its signature or the suffix of `name`, or as raw code at `origin` if given.

    Raises `InputError` if the format is unknown.
    """
    suffix = PurePath(name).suffix.lower()
    if not data:
        raise InputError(f"{name}: it is empty")
    if origin is not None:
        return FileLayout([_create_raw_section(data, name, origin)])
    is_dump = len(data) % _BANK_SIZE == 0 and (suffix in (".rom", ".bin") or not data.startswith(xex.MAGIC))
    if data.startswith(car.MAGIC):
        header = FileSection(data[:_IMAGE_HEADER_SIZE], title="The CART header")
        return FileLayout([header, *_split_cartridge(data[_IMAGE_HEADER_SIZE:])])
    if data.startswith(atr.MAGIC):
        return FileLayout(
            [FileSection(data[:_IMAGE_HEADER_SIZE], title="The ATR header"), *_split_disk(data[_IMAGE_HEADER_SIZE:])]
        )
    if suffix == ".xfd":
        return FileLayout(_split_disk(data))
    if is_dump and any(section.pointer_addresses for section in _split_cartridge(data)):
        return FileLayout(_split_cartridge(data))
    if data.startswith(xex.MAGIC):
        return _split_executable(data, name)
    raise InputError(f"{name}: not an executable, a disk or a cartridge; for bare code, give its address with --origin")


def _create_raw_section(data: bytes, name: str, origin: int) -> FileSection:
    end = origin + len(data)
    if end > 0x10000:
        raise InputError(f"{name}: its {len(data):,} bytes do not fit in memory from ${origin:04X}")
    if end == 0x10000 and origin <= _CPU_VECTORS[0]:
        return FileSection(data, origin, pointer_addresses=_CPU_VECTORS)
    return FileSection(data, origin, entry_points=(origin,))


def _split_executable(data: bytes, name: str) -> FileLayout:
    segments, notices = xex.parse_xex(data, name)
    starts = [start for segment in segments if (start := xex.find_vector_value(segment, xex.RUNAD)) is not None]
    start = starts[-1] if starts else xex.get_default_run_address(segments)
    has_adjacent_segments = any(
        address + len(content) == next_segment.address for (address, content), next_segment in pairwise(segments)
    )
    if xex.serialize_xex(segments) == data and not has_adjacent_segments:  # the assembler merges adjacent segments
        return FileLayout([_convert_segment(segment) for segment in segments], True, start)
    sections: list[FileSection] = []
    position = 0
    for segment in segments:
        size = 6 if data.startswith(xex.MAGIC, position) else 4
        sections += FileSection(data[position : position + size], title="A segment's header"), _convert_segment(segment)
        position += size + len(segment.data)
    return FileLayout(
        [*sections, FileSection(data[position:], title="What follows the last segment")], False, start, notices
    )


def _convert_segment(segment: Segment) -> FileSection:
    vectors = [vector for vector in (xex.RUNAD, xex.INITAD) if xex.find_vector_value(segment, vector) is not None]
    return FileSection(segment.data, segment.address, pointer_addresses=tuple(vectors))


def _split_disk(sectors: bytes) -> list[FileSection]:
    """Treat the boot sectors as code and the others as data, since their load addresses are unknown."""
    data_section = FileSection(sectors, title="The sectors")
    if len(sectors) < atr.BOOT_HEADER_SIZE or not sectors[1]:
        return [data_section]
    address = int.from_bytes(sectors[2:4], "little")
    boot_data = sectors[: min(sectors[1] * atr.BOOT_SECTOR_SIZE, 0x10000 - address)]
    return [
        FileSection(
            boot_data,
            address,
            "The boot sectors",
            entry_points=(address + atr.BOOT_HEADER_SIZE,),
            pointer_addresses=(address + 4,),
        ),
        FileSection(sectors[len(boot_data) :], title="The other sectors"),
    ]


def _split_cartridge(rom: bytes) -> list[FileSection]:
    """Assume that each bank ends at $BFFF. Its start vectors, if it has a header, are entry points."""
    size = len(rom) if len(rom) in car.STANDARD_TYPE_BY_SIZE else _BANK_SIZE
    banks = [rom[offset : offset + size] for offset in range(0, len(rom), size)]
    address = car.END_ADDRESS - size
    sections = []
    for bank_index, bank in enumerate(banks):
        has_header = len(bank) == size and car.has_valid_trailer(bank)
        title = f"Bank {bank_index}" if len(banks) > 1 else ""
        sections.append(
            FileSection(bank, address, title, pointer_addresses=(car.RUN_VECTOR, car.INIT_VECTOR) if has_header else ())
        )
    return sections
