"""Drives 1 to 4, and the disks that have been in them."""

import json
from base64 import b64decode, b64encode
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import NamedTuple

from retrokit.errors import InputError
from retrokit.formats import atr
from retrokit.harness.devices.disk_drive import DiskChange, DiskDrive, DriveState
from retrokit.harness.devices.disk_store import DiskLabel
from retrokit.harness.devices.protected_disk import HeadState
from retrokit.harness.medium import Medium
from retrokit.machine.drive.state import DRIVE_DEVICE_ID

DRIVE_COUNT = 4


class LoadedDisk(NamedTuple):
    """A disk with the program's writes, and the `drive_index` that it is in, or None after it has been removed."""

    label: DiskLabel
    drive_index: int | None
    state: DriveState
    atx_image: bytes = b""  # the file of a protected disk
    head: HeadState = HeadState()


def load_disk(medium: Medium, drive_index: int) -> LoadedDisk:
    """Return the disk of `medium`, in the drive at `drive_index`."""
    assert medium.disk
    atx_image = medium.data if medium.protected_disk else b""
    return LoadedDisk(DiskLabel(medium.name, medium.digest), drive_index, DriveState(medium.disk), atx_image)


def encode_insertion(medium: Medium) -> bytes:
    """Return the data of the input event that inserts the disk of `medium`. Recordings store it."""
    disk = load_disk(medium, 0)
    images = (b64encode(image).decode() for image in (atr.serialize_atr(disk.state.disk), disk.atx_image))
    return json.dumps(dict(zip(("name", "sha256", "atr", "atx"), (*disk.label, *images), strict=True))).encode()


def decode_insertion(data: bytes, drive_index: int) -> LoadedDisk:
    """Return the disk in the event `data`, in the drive at `drive_index`. Raises `InputError` if it is corrupt."""
    try:
        fields = json.loads(data)
        label = DiskLabel(str(fields["name"]), str(fields["sha256"]))
        disk, atx_image = atr.parse_atr(b64decode(fields["atr"])).disk, b64decode(fields["atx"])
    except (ValueError, LookupError, TypeError) as error:
        raise InputError("the recording is damaged: an inserted disk is invalid") from error
    return LoadedDisk(label, drive_index, DriveState(disk), atx_image)


class DriveBay:
    """Routes SIO devices to disks. `on_change` receives each write. `disks` is immutable, so snapshots share it."""

    def __init__(self, on_change: Callable[[DiskLabel, DiskChange], None]) -> None:
        self.disks: tuple[LoadedDisk, ...] = ()
        self._on_change = on_change
        self._drive: DiskDrive | None = None  # executes the commands of every drive

    def insert_disk(self, disk: LoadedDisk) -> None:
        """Put `disk` in its drive. If it has been in a drive before, it keeps the writes that it received there."""
        known_disk = next((other for other in self.disks if other.label == disk.label), disk)
        others = (other for other in self.disks if other.label != disk.label)
        self.disks = (
            *(other._replace(drive_index=None) if other.drive_index == disk.drive_index else other for other in others),
            known_disk._replace(drive_index=disk.drive_index),
        )

    def find_disk(self, device_id: int) -> LoadedDisk | None:
        """Return the disk in the drive that has the SIO address `device_id`, or None."""
        return next((disk for disk in self.disks if disk.drive_index == device_id - DRIVE_DEVICE_ID), None)

    def update_disk(self, disk: LoadedDisk) -> None:
        """Replace the disk that has the label of `disk`."""
        self.disks = tuple(disk if other.label == disk.label else other for other in self.disks)

    @contextmanager
    def open_drive(self, disk: LoadedDisk) -> Iterator[DiskDrive]:
        """Yield a drive that holds `disk`, and keep the changes that the `with` block makes."""
        drive = self._drive = self._drive or DiskDrive(disk.state.disk)
        drive.state, drive.on_change = disk.state, partial(self._on_change, disk.label)
        yield drive
        self.update_disk(disk._replace(state=drive.state))
