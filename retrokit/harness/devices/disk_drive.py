"""Connects the compiled drive to a disk. `sio` implements the transports."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple, Protocol, cast

import numpy as np

from retrokit.formats.atr import Disk
from retrokit.jit import loader
from retrokit.jit.structs import allocate_struct, get_word_indices
from retrokit.machine.core import Core
from retrokit.machine.drive.state import REJECTED, DiskAccess, Drive
from retrokit.machine.state_view import DRIVE_MODULE

_INDEX = get_word_indices(Drive)
_GET_GEOMETRY = 0x4E


class _DriveEntryPoints(Protocol):
    def get_device_id(self, machine: int) -> int: ...
    def execute_siov(self, machine: int, drive: int, is_selected: bool, rts_address: int) -> int: ...
    def accept_command(self, drive: int, command: int, sector: int) -> int: ...
    def execute_command(self, drive: int) -> int: ...


class DiskGeometry(NamedTuple):
    sector_size: int
    sector_count: int


class DriveState(NamedTuple):
    disk: Disk
    format_geometry: DiskGeometry | None = None  # set by the guest, for the next format


class DiskChange(NamedTuple):
    """A write to `sector_number`, or a format if that is None, which turned `old_disk` into `disk`."""

    old_disk: Disk
    disk: Disk
    sector_number: int | None
    request: bytes


def get_addressed_device(core: Core) -> int:
    """Return the SIO address in the device control block of `core`."""
    native: _DriveEntryPoints = loader.load_module(DRIVE_MODULE, _DriveEntryPoints)
    return native.get_device_id(core.address)


class DiskDrive:
    """A drive with `disk` mounted. `on_change` is called after each write or format.

    `state` is immutable and complete, so that snapshots can share it. It is copied to the struct for each command.
    """

    def __init__(self, disk: Disk, on_change: Callable[[DiskChange], None] | None = None) -> None:
        self.state = DriveState(disk)
        self.on_change = on_change
        self._native: _DriveEntryPoints = loader.load_module(DRIVE_MODULE, _DriveEntryPoints)
        drive, self._address = allocate_struct(Drive)
        self._words = cast(Any, drive).base.view(np.int64).data
        self._stores, self._buffer = np.asarray(drive.stores), drive.buffer.data

    def get_expected_size(self, command: int, sector: int) -> int | None:
        """Return the number of bytes that must follow `command` for `sector`, or None if the drive rejects it."""
        self._load_state()
        expected_size = self._native.accept_command(self._address, command, sector)
        return None if expected_size == REJECTED else expected_size

    def execute(self, command: int, sector: int, data: bytes) -> bytes:
        """Execute the accepted `command` on `sector` with `data`, and return the drive's reply."""
        self.get_expected_size(command, sector)
        self._buffer[: len(data)] = data
        self._complete_command(self._native.execute_command(self._address))
        return bytes(self._buffer[: self._words[_INDEX.reply_size]])

    def execute_siov(self, core: Core, rts_address: int) -> Iterator[tuple[int, bytes]]:
        """Execute the SIOV call of `core`, and continue at `rts_address`. Return the (address, data) to store.

        The call times out if the disk has no sectors.
        """
        self._load_state()
        is_selected = bool(self.state.disk.sectors)
        self._complete_command(self._native.execute_siov(core.address, self._address, is_selected, rts_address))
        stores = self._stores[: self._words[_INDEX.store_count]].tolist()
        return ((address, bytes(self._buffer[offset : offset + size])) for address, offset, size in stores)

    def _load_state(self) -> None:
        (disk, format_geometry), words = self.state, self._words
        words[_INDEX.geometry.sector_size], words[_INDEX.geometry.sector_count] = disk.sector_size, len(disk.sectors)
        index = _INDEX.format_geometry
        words[index.sector_size], words[index.sector_count] = format_geometry or (0, 0)

    def _complete_command(self, access: int) -> None:
        """Perform `access` on the disk, and update `state` from the struct."""
        words, disk, index = self._words, self.state.disk, _INDEX.format_geometry
        format_geometry = DiskGeometry(words[index.sector_size], words[index.sector_count])
        self.state = DriveState(disk, format_geometry if format_geometry.sector_count else None)
        sector, length = words[_INDEX.sector], words[_INDEX.sector_length]
        if access == DiskAccess.READ:
            self._buffer[:length] = disk.sectors[sector - 1]
        elif access == DiskAccess.WRITE:
            data = bytes(self._buffer[:length])
            self._apply_change(DiskChange(disk, disk.with_sector(sector, data), sector, sector.to_bytes(2) + data))
        elif access == DiskAccess.FORMAT:
            blank_disk = Disk.from_bytes(b"", words[_INDEX.geometry.sector_size], words[_INDEX.geometry.sector_count])
            self._apply_change(DiskChange(disk, blank_disk, None, DiskDrive(blank_disk).execute(_GET_GEOMETRY, 0, b"")))

    def _apply_change(self, change: DiskChange) -> None:
        self.state = self.state._replace(disk=change.disk)
        if self.on_change:
            self.on_change(change)
