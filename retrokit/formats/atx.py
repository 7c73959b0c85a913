"""Protected disk images (ATX): each physical sector with its angle on the track and its read errors."""

import struct
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from retrokit.errors import InputError
from retrokit.formats.atr import Disk

MAGIC = b"AT8X"
ROTATION_UNITS = 26042  # one rotation at 288 rpm, in units of 8 µs
MISSING_DATA_BIT = 0x10  # in the disk controller's status

_HEADER = struct.Struct("<18xB9xI")  # density, offset of the first track
_TRACK = struct.Struct("<IH2xBxH8xI")  # size, type, track number, sector count, offset of the first chunk
_CHUNK = struct.Struct("<IBBH")  # size, type, index of a sector, data
_SECTOR = struct.Struct("<BBHI")  # number, status, angle, offset of the data
_SECTOR_LIST_CHUNK, _WEAK_BITS_CHUNK = 0x01, 0x10
_STATUS_MASK = 0x3E  # the other bits describe the file
_TRACK_COUNT = 40
_GEOMETRIES = {0: (128, 18), 1: (128, 26), 2: (256, 18)}  # sector size and sectors per track, by density code


class PhysicalSector(NamedTuple):
    """One copy of a sector. `error_bits` is the controller's status, and data from `weak_offset` on reads randomly."""

    angle: int
    error_bits: int
    data: bytes
    weak_offset: int | None = None


class ProtectedDisk(NamedTuple):
    """`copies` has the physical sectors for each sector number, and `disk` the most readable one of each."""

    disk: Disk
    copies: Mapping[int, Sequence[PhysicalSector]]


def parse_atx(data: bytes, file_name: str) -> ProtectedDisk:
    """Parse the ATX `data`. Raises `InputError`, naming `file_name`, if it is unusable."""
    copies = defaultdict(list)
    try:
        density, offset = _HEADER.unpack_from(data)
        if density not in _GEOMETRIES:
            raise ValueError(f"the density code is {density}")
        sector_size, sectors_per_track = _GEOMETRIES[density]
        while offset < len(data):
            size, record_type, track_number, _, _ = _TRACK.unpack_from(data, offset)
            if not _TRACK.size <= size <= len(data) - offset:
                raise ValueError(
                    f"the record at offset {offset:,} has {size:,} bytes, and {len(data) - offset:,} remain"
                )
            for number, sector in _parse_track(data[offset : offset + size], sector_size) if record_type == 0 else ():
                if 1 <= number <= sectors_per_track and track_number < _TRACK_COUNT:
                    copies[track_number * sectors_per_track + number].append(sector)
            offset += size
        if not copies:
            raise ValueError("it has no sectors")
    except (struct.error, IndexError, ValueError) as error:
        cause = error if type(error) is ValueError else "a header is truncated or refers to a missing part"
        raise InputError(f"{file_name}: damaged ATX image: {cause}") from None
    blank = Disk.from_bytes(b"", sector_size, _TRACK_COUNT * sectors_per_track)
    sectors = (
        min(copies[number], key=lambda copy: copy.error_bits).data[: len(empty)] if number in copies else empty
        for number, empty in enumerate(blank.sectors, 1)
    )
    return ProtectedDisk(blank._replace(sectors=tuple(sectors)), dict(copies))


def _parse_track(track: bytes, sector_size: int) -> Iterator[tuple[int, PhysicalSector]]:
    *_, sector_count, offset = _TRACK.unpack_from(track)
    headers, weak_offsets = [], {}
    while offset + _CHUNK.size <= len(track):
        size, chunk_type, sector_index, chunk_data = _CHUNK.unpack_from(track, offset)
        if not size:
            break
        if chunk_type == _SECTOR_LIST_CHUNK:
            start = offset + _CHUNK.size
            headers = [_SECTOR.unpack_from(track, start + index * _SECTOR.size) for index in range(sector_count)]
        elif chunk_type == _WEAK_BITS_CHUNK:
            weak_offsets[sector_index] = chunk_data
        offset += size
    for index, (number, status, angle, data_offset) in enumerate(headers):
        data = bytes(sector_size) if status & MISSING_DATA_BIT else track[data_offset : data_offset + sector_size]
        if len(data) < sector_size:
            raise ValueError(f"the data of sector {number} lies outside its track")
        yield number, PhysicalSector(angle % ROTATION_UNITS, status & _STATUS_MASK, data, weak_offsets.get(index))
