"""The file system of Atari DOS 2.0 and 2.5. docs/disks.md specifies the layout."""

import re
import struct
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import batched
from typing import NamedTuple, Self

from retrokit.errors import InputError, format_suggestion
from retrokit.formats.atr import BOOT_SECTOR_COUNT, Disk

DENSITIES = {"single": (128, 720), "enhanced": (128, 1040), "double": (256, 720)}  # sector size and count
MAX_FILE_SIZE = 707 * 253

_VTOC_SECTOR, _EXTENDED_VTOC_SECTOR = 360, 1024
_DIRECTORY_SECTORS = range(361, 369)
_ENTRIES_PER_SECTOR = 8
_ENTRY = struct.Struct("<BHH8s3s")  # flags, sector count, first sector, stem, extension
_VTOC_HEADER = struct.Struct("<BHH5x")  # format code, usable sector count, free sector count
_FORMAT_CODE = 2
_READABLE_FORMAT_CODES = range(1, 36)  # MyDOS uses the higher codes for larger disks
_LINK_SIZE = 3
_BASIC_SECTORS, _EXTENDED_SECTORS = range(720), range(720, 1024)  # those that DOS 2.0 can use, and DOS 2.5's addition
_COPIED_SECTORS = range(48, 1024)  # those in the bitmap of the extended VTOC
_RESERVED_SECTORS = {*range(BOOT_SECTOR_COUNT + 1), _VTOC_SECTOR, *_DIRECTORY_SECTORS}
_ENHANCED_USABLE_COUNTS = (1010, 1011)  # some formatters count sector 720

_OPEN, _DOS2, _LONG_LINKS, _SUBDIRECTORY, _LOCKED, _IN_USE, _DELETED = 0x01, 0x02, 0x04, 0x10, 0x20, 0x40, 0x80
_EXTENDED_FILE = _OPEN | _DOS2  # without _IN_USE, which hides the file from DOS 2.0
_NAME_PATTERN = re.compile(r"[A-Z][A-Z0-9]{0,7}(\.[A-Z0-9]{1,3})?", re.ASCII | re.IGNORECASE)


class DiskFullError(InputError):
    """A file needs more sectors than are free."""


class DirectoryEntry(NamedTuple):
    """A file's entry. `name` is as stored, so it can contain any character, including a path separator."""

    file_number: int
    flags: int
    sector_count: int
    first_sector: int
    name: str

    @property
    def is_locked(self) -> bool:
        return bool(self.flags & _LOCKED)


class FileSystem:
    """A mutable copy of `disk`, which messages call `image_name`.

    Every method raises `InputError` if the disk is damaged or the request is invalid, and then changes nothing.
    """

    def __init__(self, disk: Disk, image_name: str) -> None:
        self._image_name = image_name
        self._sector_size = disk.sector_size
        self._sectors = [b"", *disk.sectors]  # indexed by sector number
        if len(disk.sectors) < _DIRECTORY_SECTORS[-1] or disk.sector_size > 256:
            raise self._create_error(
                f"not a DOS 2 disk: it has {len(disk.sectors)} sectors of {disk.sector_size} bytes"
            )
        self._format_code, usable_count, _ = _VTOC_HEADER.unpack_from(self._sectors[_VTOC_SECTOR])
        max_usable_count = max(len(disk.sectors), *_ENHANCED_USABLE_COUNTS)
        if self._format_code not in _READABLE_FORMAT_CODES or not 0 < usable_count <= max_usable_count:
            raise self._create_error(f"not a DOS 2 disk: sector {_VTOC_SECTOR} is not a table of contents")
        self._is_enhanced = usable_count in _ENHANCED_USABLE_COUNTS and len(disk.sectors) >= _EXTENDED_VTOC_SECTOR

    @classmethod
    def create(cls, density: str, image_name: str, boot_record: bytes = b"") -> Self:
        """Return an empty file system in `density`, a key of `DENSITIES`, with `boot_record` in the boot sectors."""
        disk = Disk.from_bytes(boot_record, *DENSITIES[density])
        end_sector = min(len(disk.sectors), _EXTENDED_SECTORS.stop)
        free_sectors = set(range(end_sector)) - _RESERVED_SECTORS - {_EXTENDED_SECTORS.start}
        vtoc = _VTOC_HEADER.pack(_FORMAT_CODE, len(free_sectors), 0).ljust(disk.sector_size, b"\0")
        file_system = cls(disk.with_sector(_VTOC_SECTOR, vtoc), image_name)
        file_system._store_free_sectors(free_sectors)
        return file_system

    @property
    def disk(self) -> Disk:
        return Disk(self._sector_size, tuple(self._sectors[1:]))

    @property
    def free_sector_count(self) -> int:
        """The count that the table of contents states."""
        free_count: int = _VTOC_HEADER.unpack_from(self._sectors[_VTOC_SECTOR])[2]
        if self._is_enhanced:
            free_count += struct.unpack_from("<H", self._sectors[_EXTENDED_VTOC_SECTOR], len(_COPIED_SECTORS) // 8)[0]
        return free_count

    def list_files(self) -> list[DirectoryEntry]:
        """Return the entries of the closed files, in directory order."""
        return [entry for entry in self._iterate_entries() if _is_closed_file(entry.flags)]

    def find_file(self, name: str) -> DirectoryEntry:
        """Return the entry of the file `name`, ignoring letter case."""
        if entry := self._find_entry(name):
            return entry
        suggestion = format_suggestion(name, (entry.name for entry in self.list_files()))
        raise self._create_error(f"it has no file {name}{suggestion}")

    def read_file(self, entry: DirectoryEntry) -> bytes:
        """Return the content of the file with `entry`."""
        sectors = (self._sectors[number] for number in self._follow_chain(entry))
        return b"".join(sector[: self._get_byte_count(sector)] for sector in sectors)

    def write_file(self, name: str, data: bytes, is_locked: bool = False) -> None:
        """Store `data` as the file `name`, replacing an unlocked file of that name. `is_locked` locks the new file."""
        if not _NAME_PATTERN.fullmatch(name):
            raise InputError(
                f"{name}: not a DOS 2 file name; expected a letter and up to 7 letters or digits, "
                "then optionally a period and up to 3 letters or digits"
            )
        old_entry = self._find_entry(name)
        free_sectors = self._collect_free_sectors(old_entry)
        file_number = old_entry.file_number if old_entry else self._find_unused_file_number(name)
        capacity = self._sector_size - _LINK_SIZE
        blocks = [data[offset : offset + capacity] for offset in range(0, len(data) or 1, capacity)]
        if len(blocks) > len(free_sectors):
            raise DiskFullError(
                f"{self._image_name}: the disk is full: {name} needs {len(blocks):,} sectors, "
                f"and {len(free_sectors):,} are free"
            )
        chain = sorted(free_sectors)[: len(blocks)]
        for number, next_number, block in zip(chain, [*chain[1:], 0], blocks, strict=True):
            link = struct.pack(">HB", file_number << 10 | next_number, len(block))
            self._sectors[number] = block.ljust(capacity, b"\0") + link
        flags = (_EXTENDED_FILE if chain[-1] in _EXTENDED_SECTORS else _IN_USE | _DOS2) | _LOCKED * is_locked
        stem, _, extension = name.upper().encode().partition(b".")
        self._patch_entry(file_number, _ENTRY.pack(flags, len(chain), chain[0], stem.ljust(8), extension.ljust(3)))
        self._store_free_sectors(free_sectors.difference(chain))

    def delete_file(self, entry: DirectoryEntry) -> None:
        """Delete the unlocked file with `entry`."""
        self._store_free_sectors(self._collect_free_sectors(entry))
        self._patch_entry(entry.file_number, bytes([_DELETED]))

    def _create_error(self, cause: str) -> InputError:
        return InputError(f"{self._image_name}: {cause}")

    def _iterate_entries(self) -> Iterator[DirectoryEntry]:
        """Yield the entries up to the first that has never been used."""
        table = b"".join(self._sectors[number][: _ENTRIES_PER_SECTOR * _ENTRY.size] for number in _DIRECTORY_SECTORS)
        for file_number, (flags, sector_count, first_sector, *parts) in enumerate(_ENTRY.iter_unpack(table)):
            if not flags:
                return
            name = ".".join(part.decode("ascii", "replace").rstrip(" \0") for part in parts).removesuffix(".")
            yield DirectoryEntry(file_number, flags, sector_count, first_sector, name)

    def _find_entry(self, name: str) -> DirectoryEntry | None:
        return next((entry for entry in self.list_files() if entry.name.upper() == name.upper()), None)

    def _find_unused_file_number(self, name: str) -> int:
        entries = list(self._iterate_entries())
        file_number = next((entry.file_number for entry in entries if entry.flags & _DELETED), len(entries))
        if file_number == _ENTRIES_PER_SECTOR * len(_DIRECTORY_SECTORS):
            raise self._create_error(f"the directory is full: it has {file_number} files, so {name} does not fit")
        return file_number

    def _get_byte_count(self, sector: bytes) -> int:
        return sector[-1] % self._sector_size  # in 128-byte sectors, some DOSes use bit 7 to mark a short sector

    def _follow_chain(self, entry: DirectoryEntry) -> list[int]:
        """Return the sector numbers of `entry`. An entry without sectors is a caption in the directory."""
        chain: dict[int, int] = {}  # each sector's file number
        number = entry.first_sector
        while entry.sector_count and (number or not chain):
            if number in _RESERVED_SECTORS or number >= len(self._sectors):
                raise self._create_damage_error(entry, f"it links to sector {number}, which cannot hold data")
            if number in chain:
                raise self._create_damage_error(entry, f"its sectors form a loop at sector {number}")
            if self._get_byte_count(self._sectors[number]) > self._sector_size - _LINK_SIZE:
                raise self._create_damage_error(entry, f"its sector {number} has an invalid byte count")
            (link,) = struct.unpack(">H", self._sectors[number][-_LINK_SIZE:-1])
            chain[number], number = (entry.file_number, link) if entry.flags & _LONG_LINKS else divmod(link, 1 << 10)
        # Some image tools leave every file number at 0.
        is_unnumbered = len(chain) == entry.sector_count and not any(chain.values())
        for number, file_number in chain.items():
            if file_number != entry.file_number and not is_unnumbered:
                cause = f"its sector {number} belongs to file number {file_number}, not {entry.file_number}"
                raise self._create_damage_error(entry, cause)
        return list(chain)

    def _create_damage_error(self, entry: DirectoryEntry, cause: str) -> InputError:
        return self._create_error(f"the file {entry.name!r} is damaged: {cause}")

    def _collect_free_sectors(self, released_entry: DirectoryEntry | None) -> set[int]:
        """Check that the disk is safe to modify, and return its free sectors plus those of `released_entry`."""
        if self._format_code != _FORMAT_CODE:
            raise self._create_error(f"read-only: its format code is {self._format_code}, and DOS 2 has {_FORMAT_CODE}")
        if released_entry and released_entry.is_locked:
            raise self._create_error(f"{released_entry.name} is locked")
        free_sectors = _decode_bitmap(self._sectors[_VTOC_SECTOR][_VTOC_HEADER.size :], _BASIC_SECTORS)
        if self._is_enhanced:
            # DOS 2.0 does not update the copy of the first bitmap, so only the rest is valid.
            extended_bitmap = _decode_bitmap(self._sectors[_EXTENDED_VTOC_SECTOR], _COPIED_SECTORS)
            free_sectors |= extended_bitmap.intersection(_EXTENDED_SECTORS)
        free_sectors = {number for number in free_sectors - _RESERVED_SECTORS if number < len(self._sectors)}
        claimed_sectors = set(free_sectors)
        for entry in self.list_files():
            chain = self._follow_chain(entry)
            if conflicts := claimed_sectors.intersection(chain):
                raise self._create_damage_error(entry, f"its sector {min(conflicts)} is free or in another file")
            claimed_sectors.update(chain)
        return free_sectors.union(self._follow_chain(released_entry) if released_entry else ())

    def _store_free_sectors(self, free_sectors: set[int]) -> None:
        basic_count, extended_count = (
            struct.pack("<H", len(free_sectors.intersection(span))) for span in (_BASIC_SECTORS, _EXTENDED_SECTORS)
        )
        self._patch_sector(_VTOC_SECTOR, 3, basic_count)
        self._patch_sector(_VTOC_SECTOR, _VTOC_HEADER.size, _encode_bitmap(free_sectors, _BASIC_SECTORS))
        if self._is_enhanced:
            self._patch_sector(_EXTENDED_VTOC_SECTOR, 0, _encode_bitmap(free_sectors, _COPIED_SECTORS) + extended_count)

    def _patch_entry(self, file_number: int, data: bytes) -> None:
        sector_index, entry_index = divmod(file_number, _ENTRIES_PER_SECTOR)
        self._patch_sector(_DIRECTORY_SECTORS[sector_index], entry_index * _ENTRY.size, data)

    def _patch_sector(self, number: int, offset: int, data: bytes) -> None:
        sector = self._sectors[number]
        self._sectors[number] = sector[:offset] + data + sector[offset + len(data) :]


def check_unique_names(names: Iterable[str]) -> None:
    """Raise `InputError` if two of `names` are the same file on a disk."""
    for name, count in Counter(map(str.upper, names)).items():
        if count > 1:
            raise InputError(f"{name}: {count} files have this name, and a disk can hold only one")


def _is_closed_file(flags: int) -> bool:
    if flags & (_DELETED | _SUBDIRECTORY):
        return False
    return not flags & _OPEN if flags & _IN_USE else flags & _EXTENDED_FILE == _EXTENDED_FILE


def _decode_bitmap(bitmap: bytes, sectors: range) -> set[int]:
    return {number for index, number in enumerate(sectors) if bitmap[index // 8] & 0x80 >> index % 8}


def _encode_bitmap(free_sectors: set[int], sectors: range) -> bytes:
    groups = batched(sectors, 8, strict=True)
    return bytes(sum(0x80 >> number % 8 for number in group if number in free_sectors) for group in groups)
