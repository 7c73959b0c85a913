"""The struct that the compiled drive shares with its host."""

from collections.abc import Sequence
from enum import IntEnum
from typing import Annotated

import numpy as np

from retrokit.jit.structs import ByteArray

SIOV = 0xE459
DRIVE_DEVICE_ID = 0x31  # of drive 1
MAX_SECTOR_SIZE = 512
MAX_STORE_COUNT = 4
REJECTED = -1  # the result of `accept_command` for an invalid command or sector


class DiskAccess(IntEnum):
    """What the host must do to complete a command."""

    NONE = 0
    READ = 1  # copy the sector to the buffer
    WRITE = 2  # copy the buffer to the sector
    FORMAT = 3  # replace the disk with a blank one of the drive's `geometry`


class Geometry:
    sector_size: int
    sector_count: int


class GuestStore:
    """`size` bytes from `offset` in the drive's buffer, which the host must write to the guest's `address`."""

    address: int
    offset: int
    size: int


class Drive:
    """A drive's configuration and its current command."""

    geometry: Geometry  # of the mounted disk
    format_geometry: Geometry  # set by the guest for the next format; its sector count is 0 otherwise
    command: int
    sector: int  # numbered from 1
    sector_offset: int  # in an image without a header
    sector_length: int
    reply_size: int
    store_count: int
    stores: Annotated[Sequence[GuestStore], (GuestStore, MAX_STORE_COUNT)]
    # The command's data, then its reply. The extra bytes are the source of the other stores.
    buffer: Annotated[ByteArray, (np.uint8, MAX_SECTOR_SIZE + 8)]
