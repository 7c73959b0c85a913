"""Disk images: ATR, which has a 16-byte header, and XFD, which contains the same sectors without a header."""

import struct
from typing import NamedTuple, Self

from retrokit.errors import InputError

MAGIC = b"\x96\x02"
SUFFIXES = (".atr", ".xfd")
BOOT_HEADER_SIZE = 6  # the code of a boot record starts at this offset
BOOT_SECTOR_COUNT = 3
BOOT_SECTOR_SIZE = 128
MAX_SECTOR_COUNT = 0xFFFF
SECTOR_SIZES = (128, 256, 512)
MAX_FILE_SIZE = 16 + MAX_SECTOR_COUNT * 512

_HEADER = struct.Struct("<2sHHB9x")  # magic, size in paragraphs (low), sector size, size in paragraphs (high)
_PACKED_BOOT_SIZE = BOOT_SECTOR_COUNT * BOOT_SECTOR_SIZE
_DOUBLE_DENSITY_SIZES = {
    sector_count * 256 - unused_size for sector_count in (720, 1440, 2880) for unused_size in (0, _PACKED_BOOT_SIZE)
}


class Disk(NamedTuple):
    """The sectors of a disk, numbered from 1. In double density, the first three have only 128 bytes."""

    sector_size: int
    sectors: tuple[bytes, ...]

    @classmethod
    def from_bytes(cls, content: bytes = b"", sector_size: int = 128, min_sector_count: int = 720) -> Self:
        """Return a disk with `content` split into sectors of `sector_size`, zero-padded to `min_sector_count`."""
        sectors: list[bytes] = []
        position = 0
        while len(sectors) < min_sector_count or position < len(content):
            size = BOOT_SECTOR_SIZE if sector_size == 256 and len(sectors) < BOOT_SECTOR_COUNT else sector_size
            sectors.append(content[position : position + size].ljust(size, b"\0"))
            position += size
        return cls(sector_size, tuple(sectors))

    def with_sector(self, sector_number: int, data: bytes) -> Self:
        """Return a copy in which sector `sector_number` contains `data`."""
        return self._replace(sectors=(*self.sectors[: sector_number - 1], data, *self.sectors[sector_number:]))


class DiskImage(NamedTuple):
    """A parsed disk, with notices about any recoverable corruption."""

    disk: Disk
    notices: tuple[str, ...] = ()


def parse_atr(data: bytes, file_name: str = "the disk") -> DiskImage:
    """Parse the ATR `data`. Raises `InputError`, naming `file_name`, if it is unusable.

    If the header and the file length disagree, the larger size applies and missing sectors are zero-filled.
    """
    if not data.startswith(MAGIC):
        raise InputError(f"{file_name}: not an ATR disk image: it does not start with 96 02")
    if len(data) <= _HEADER.size:
        raise InputError(f"{file_name}: truncated: the disk image ends before its first sector")
    _, paragraphs_low, sector_size, paragraphs_high = _HEADER.unpack_from(data)
    if sector_size not in SECTOR_SIZES:
        raise InputError(
            f"{file_name}: damaged: the header has a sector size of {sector_size}; expected 128, 256 or 512"
        )
    body = data[_HEADER.size :]
    declared_size = (paragraphs_high << 16 | paragraphs_low) * 16
    notices: tuple[str, ...] = ()
    if declared_size != len(body):
        outcome = "the missing sectors read as zeros" if declared_size > len(body) else "all of them are mounted"
        notices = (
            f"{file_name}: its header gives {declared_size:,} bytes of sectors but it holds {len(body):,}; {outcome}",
        )
    layout_size = len(body) if len(body) in _DOUBLE_DENSITY_SIZES or not declared_size else declared_size
    body = body.ljust(min(declared_size, MAX_SECTOR_COUNT * sector_size), b"\0")
    return DiskImage(_split_sectors(body, sector_size, layout_size, file_name), notices)


def parse_xfd(data: bytes, file_name: str = "the disk") -> DiskImage:
    """Parse the XFD `data`, whose length determines the density. `file_name` is used in messages."""
    if not data:
        raise InputError(f"{file_name}: it is empty")
    notices = (
        (f"{file_name}: the last sector is truncated; its missing bytes read as zeros",) if len(data) % 128 else ()
    )
    return DiskImage(
        _split_sectors(data, 256 if len(data) in _DOUBLE_DENSITY_SIZES else 128, len(data), file_name), notices
    )


def _split_sectors(body: bytes, sector_size: int, layout_size: int, file_name: str) -> Disk:
    """Split `body` into sectors. In double density, `layout_size` shows whether the boot sectors are padded."""
    if sector_size == 256 and layout_size % 256 == 0:
        body = _pack_boot_sectors(body)
    disk = Disk.from_bytes(body, sector_size, min_sector_count=1)
    if len(disk.sectors) > MAX_SECTOR_COUNT:
        raise InputError(f"{file_name}: it holds more than the {MAX_SECTOR_COUNT:,} sectors that a drive can address")
    return disk


def _pack_boot_sectors(body: bytes) -> bytes:
    """Remove the padding from three boot sectors stored in 768 bytes. It follows either each sector or all three."""
    is_padded_at_end = any(body[128:256]) and not any(body[_PACKED_BOOT_SIZE:768])
    boot_data = body[:_PACKED_BOOT_SIZE] if is_padded_at_end else body[0:128] + body[256:384] + body[512:640]
    return boot_data + body[768:]


def serialize_atr(disk: Disk) -> bytes:
    """Return the ATR file for `disk`."""
    body = serialize_xfd(disk)
    paragraphs_high, paragraphs_low = divmod(len(body) // 16, 0x10000)
    return _HEADER.pack(MAGIC, paragraphs_low, disk.sector_size, paragraphs_high) + body


def serialize_xfd(disk: Disk) -> bytes:
    """Return the XFD file for `disk`."""
    return b"".join(disk.sectors)
