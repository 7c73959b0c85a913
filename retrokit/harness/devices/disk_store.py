"""Stores a program's disk writes on the host, sector by sector, without destroying those of another run."""

import re
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from retrokit.file_io import lock_file, read_bytes, write_atomically, write_numbered_file
from retrokit.formats import atr
from retrokit.harness.medium import Medium


class DiskLabel(NamedTuple):
    """Identifies a disk by the name and the SHA-256 of its original image."""

    name: str
    digest: str


def get_saved_disk_path(label: DiskLabel, directory: Path) -> Path:
    """Return the path in `directory` of the copy of the disk `label` that receives its writes.

    The name includes the image's hash, because saved sectors are invalid on another image. Its hyphens make it
    invisible to the guest.
    """
    return directory / f"{_make_file_stem(label.name)}-saved-{_make_file_stem(label.digest)[:8]}.atr"


def load_saved_disk(medium: Medium, directory: Path) -> Medium:
    """Return `medium` with the writes that earlier runs saved in `directory`, if it is a disk and there are any."""
    if not (medium.disk and (path := get_saved_disk_path(DiskLabel(medium.name, medium.digest), directory)).is_file()):
        return medium
    notice = f"{medium.name} continues from its saves in {path}; delete that file to start again"
    return replace(medium, disk=_read_disk(path), has_saves=True, notices=(*medium.notices, notice))


def _make_file_stem(name: str) -> str:
    """Return the stem of `name`, which can come from an archive or a recording, as a portable file name."""
    return re.sub(r'[\0-\x1f"*/:<>?\\|]', "_", Path(name).stem[:80])


def _read_disk(path: Path) -> atr.Disk:
    """Return the disk in the ATR or XFD file at `path`. Raises `InputError` if it is unusable."""
    data = read_bytes(path, atr.MAX_FILE_SIZE)
    return (atr.parse_atr if data.startswith(atr.MAGIC) else atr.parse_xfd)(data, str(path)).disk


def store_sectors(
    path: Path, old_disk: atr.Disk, new_disk: atr.Disk, sector_numbers: Collection[int] | None, is_atr: bool
) -> Path | None:
    """Write `sector_numbers` of `new_disk` to the image at `path`, or the whole disk if that is None.

    `old_disk` is the disk as the program saw it before these writes. If they replace stored data that it did not see,
    as after a rewind or beside a second instance, the image is first copied; the result is the path of that copy.
    `is_atr` selects ATR or XFD.
    """
    serialize = atr.serialize_atr if is_atr else atr.serialize_xfd
    with lock_file(path):
        stored_disk = _read_disk(path) if path.exists() else old_disk
        has_same_geometry = list(map(len, stored_disk.sectors)) == list(map(len, new_disk.sectors))
        if sector_numbers is None or not has_same_geometry:
            merged_disk, has_conflict = new_disk, stored_disk not in (old_disk, new_disk)
        else:
            sectors, has_conflict = list(stored_disk.sectors), False
            for index in (number - 1 for number in sector_numbers):
                has_conflict |= sectors[index] not in (old_disk.sectors[index], new_disk.sectors[index])
                sectors[index] = new_disk.sectors[index]
            merged_disk = stored_disk._replace(sectors=tuple(sectors))
        backup_path = None
        if has_conflict:
            backup_path = write_numbered_file(path.parent, f"{path.stem}-backup", path.suffix, serialize(stored_disk))
        write_atomically(path, serialize(merged_disk))
        return backup_path
