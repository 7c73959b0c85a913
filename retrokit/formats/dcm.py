"""DiskCommunicator archives (DCM): a disk as passes of sectors, each encoded against the previous one."""

import io

from retrokit.errors import InputError
from retrokit.formats.atr import Disk

ARCHIVE_TYPES = (b"\xf9", b"\xfa")  # in several files, or in one

_GEOMETRIES = {0: (128, 720), 1: (256, 720), 2: (128, 1040)}  # sector size and count, by density code
_LAST_PASS_BIT = _IS_SEQUENTIAL_BIT = 0x80
_CHANGE_START, _DOS_SECTOR, _RUN_LENGTH, _CHANGE_END, _END_OF_PASS, _REPEAT, _RAW = range(0x41, 0x48)
_MAX_SECTOR_COUNT = 9999


def is_dcm(data: bytes) -> bool:
    """Return whether `data` starts like the first pass of an archive."""
    return data.startswith(ARCHIVE_TYPES) and len(data) > 4 and data[1] & 0x1F == 1


def parse_dcm(data: bytes, file_name: str) -> Disk:
    """Return the disk in the archive `data`. Raises `InputError`, naming `file_name`, if it is unusable."""
    stream = io.BytesIO(data)
    try:
        return _decode_passes(stream)
    except EOFError:
        cause = "append the archive's other files to it" if data.startswith(ARCHIVE_TYPES[0]) else "it ends too early"
        raise InputError(f"{file_name}: truncated DCM archive: {cause}") from None
    except ValueError as error:
        raise InputError(f"{file_name}: damaged DCM archive: {error}, before offset {stream.tell():,}") from None


def _decode_passes(stream: io.BytesIO) -> Disk:
    sectors: dict[int, bytes] = {}
    sector, flags = b"", 0
    while not flags & _LAST_PASS_BIT:
        if _read_bytes(stream, 1) not in ARCHIVE_TYPES:
            raise ValueError("expected the header of a pass")
        flags = _read_integer(stream)
        if flags >> 5 & 3 not in _GEOMETRIES:
            raise ValueError("the density code is 3")
        sector_size, sector_count = _GEOMETRIES[flags >> 5 & 3]
        number = _read_integer(stream, 2)
        while (block_type := _read_integer(stream)) != _END_OF_PASS:
            if not 1 <= number <= _MAX_SECTOR_COUNT:
                raise ValueError(f"the sector number is {number}")
            sector = _decode_sector(stream, block_type & ~_IS_SEQUENTIAL_BIT, sector.ljust(sector_size, b"\0"))
            sectors[number] = sector
            number = number + 1 if block_type & _IS_SEQUENTIAL_BIT else _read_integer(stream, 2)
    blank = Disk.from_bytes(b"", sector_size, max(sector_count, *sectors, 0))
    content = (sectors.get(index + 1, empty)[: len(empty)] for index, empty in enumerate(blank.sectors))
    return blank._replace(sectors=tuple(content))


def _decode_sector(stream: io.BytesIO, block_type: int, previous: bytes) -> bytes:
    size = len(previous)
    if block_type == _CHANGE_START:
        changed = _read_bytes(stream, _read_integer(stream) + 1)[::-1]
        sector = changed + previous[len(changed) :]
    elif block_type == _CHANGE_END:
        offset = _read_integer(stream)
        sector = previous[:offset] + _read_bytes(stream, max(size - offset, 0))
    elif block_type == _DOS_SECTOR:
        ending = _read_bytes(stream, 5)
        sector = ending[:1] * 123 + ending + previous[128:]
    elif block_type == _RUN_LENGTH:
        sector = _decode_runs(stream, size)
    elif block_type in (_REPEAT, _RAW):
        sector = previous if block_type == _REPEAT else _read_bytes(stream, size)
    else:
        raise ValueError(f"the block type is ${block_type:02X}")
    if len(sector) != size:
        raise ValueError(f"a sector has {len(sector)} bytes instead of {size}")
    return sector


def _decode_runs(stream: io.BytesIO, size: int) -> bytes:
    """Decode alternating literal and repeated runs. Each starts with its end offset; after the first, 0 means 256."""
    sector, is_literal, is_first = b"", True, True
    while len(sector) < size:
        length = (_read_integer(stream) or (0 if is_first else 256)) - len(sector)
        if length < 0:
            raise ValueError("a run ends before it starts")
        sector += _read_bytes(stream, length) if is_literal else _read_bytes(stream, 1) * length
        is_literal, is_first = not is_literal, False
    return sector


def _read_bytes(stream: io.BytesIO, size: int) -> bytes:
    if len(data := stream.read(size)) < size:
        raise EOFError
    return data


def _read_integer(stream: io.BytesIO, size: int = 1) -> int:
    return int.from_bytes(_read_bytes(stream, size), "little")
