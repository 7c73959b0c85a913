"""Reads a protected disk as a 1050 drive does: with seek and rotation times, duplicate sectors and read errors."""

import random
from functools import lru_cache
from typing import NamedTuple

from retrokit.formats import atx

_CYCLES_PER_UNIT = 14.25  # machine cycles in an ATX unit of 8 µs, between the PAL and NTSC values
# Times in ATX units.
_COMMAND_UNITS, _STEP_UNITS, _SETTLE_UNITS = 400, 2515, 2500
_READ_UNITS, _CHECK_UNITS = 1208, 250  # for a single-density sector to pass the head, and until "complete"
_SEARCH_ROTATION_COUNT = 4  # before the drive reports a missing sector
_TRACK_COUNT = 40


class HeadState(NamedTuple):
    """The track under the head, and the controller's error bits after the last read."""

    track: int = 0
    error_bits: int = 0


class SectorRead(NamedTuple):
    """The result of a read, which the drive reports `delay_cycles` after the command."""

    data: bytes
    delay_cycles: int
    head: HeadState


def read_protected_sector(atx_image: bytes, head: HeadState, number: int, stored_data: bytes, cycle: int) -> SectorRead:
    """Read sector `number` of `atx_image` with `head`, starting at `cycle`.

    `stored_data` is the sector's current content. If the program has overwritten it, it has no errors.
    """
    disk, copies = _parse_atx_cached(atx_image, "the disk")
    track = (number - 1) * _TRACK_COUNT // len(disk.sectors)
    delay = _COMMAND_UNITS + abs(track - head.track) * _STEP_UNITS + (_SETTLE_UNITS if track != head.track else 0)
    angle = int(cycle / _CYCLES_PER_UNIT) + delay

    def get_distance(copy: atx.PhysicalSector) -> int:
        return (copy.angle - angle) % atx.ROTATION_UNITS

    candidates = [copy for copy in copies.get(number, ()) if not copy.error_bits & atx.MISSING_DATA_BIT]
    sector = min(candidates, key=get_distance, default=atx.PhysicalSector(angle, atx.MISSING_DATA_BIT, stored_data))
    if stored_data != disk.sectors[number - 1]:
        sector = atx.PhysicalSector(sector.angle, 0, stored_data)
    delay += get_distance(sector) + _READ_UNITS + _CHECK_UNITS
    if sector.error_bits:  # the drive tries again
        delay += atx.ROTATION_UNITS * (_SEARCH_ROTATION_COUNT if sector.error_bits & atx.MISSING_DATA_BIT else 1)
    size = len(stored_data)
    data = sector.data[: sector.weak_offset][:size]
    data += random.Random(cycle).randbytes(size - len(data))
    return SectorRead(data, int(delay * _CYCLES_PER_UNIT), HeadState(track, sector.error_bits))


_parse_atx_cached = lru_cache(maxsize=4)(atx.parse_atx)
