"""Reads a module of Raster Music Tracker (format 1.x), and finds the addresses in it so that it can be relocated."""

import struct
from typing import NamedTuple

from retrokit.errors import InputError
from retrokit.formats import xex

_CHANNEL_COUNTS = {b"RMT4": 4, b"RMT8": 8}
_HEADER = struct.Struct("<8x4H")  # the addresses of the instrument table, the two track tables and the song
_FIRST_POINTER_OFFSET = 8
_GOTO = 0xFE  # starts a song line whose third and fourth bytes are the address of another line


class Relocation(NamedTuple):
    """The bytes at `low_offset` and `high_offset` hold the address of the byte at `target_offset`."""

    low_offset: int
    high_offset: int
    target_offset: int


class RmtModule(NamedTuple):
    data: bytes
    relocations: list[Relocation]


def parse_rmt(content: bytes, file_name: str) -> RmtModule:
    """Return the module in `content`, without the names that the tracker appends. Raises InputError for `file_name`."""
    origin, data = next(xex.iterate_segments(content), ((0, b""), 0))[0] if content.startswith(xex.MAGIC) else (0, b"")
    channel_count = _CHANNEL_COUNTS.get(data[:4])
    if not channel_count or len(data) < _HEADER.size:
        raise InputError(f"{file_name} is not a Raster Music Tracker module: it has no RMT4 or RMT8 header")
    if not content.startswith(xex.pack_segment_header(origin, len(data)), len(xex.MAGIC)):
        raise InputError(f"{file_name} is truncated")
    instruments, low_bytes, high_bytes, song = (address - origin for address in _HEADER.unpack_from(data))
    track_count = high_bytes - low_bytes
    if not _HEADER.size <= instruments <= low_bytes <= high_bytes <= high_bytes + track_count <= song < len(data):
        raise InputError(f"{file_name} is damaged: the tables in its header are out of order")
    word_offsets = (
        *range(_FIRST_POINTER_OFFSET, _HEADER.size, 2),
        *range(instruments, low_bytes - 1, 2),
        *(line + 2 for line in range(song, len(data) - 3, channel_count) if data[line] == _GOTO),
    )
    pointers = [(offset, offset + 1) for offset in word_offsets]
    pointers += ((low_bytes + track, high_bytes + track) for track in range(track_count))
    addresses = ((low, high, data[low] | data[high] << 8) for low, high in pointers)
    # An unused instrument or track has the address 0.
    return RmtModule(data, [Relocation(low, high, address - origin) for low, high, address in addresses if address])
