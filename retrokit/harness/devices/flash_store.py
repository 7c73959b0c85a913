"""Stores a flash cartridge's image on the host after a program has written to it. The original is never changed."""

from dataclasses import replace
from pathlib import Path

from retrokit.errors import InputError
from retrokit.file_io import lock_file, read_bytes, write_atomically, write_numbered_file
from retrokit.formats import car
from retrokit.harness.devices.disk_store import DiskLabel, get_saved_disk_path
from retrokit.harness.medium import Medium
from retrokit.machine.cartridge_types import CARTRIDGE_TYPES, Cartridge

_MAX_FILE_SIZE = 4 << 20


def get_saved_flash_path(medium: Medium, directory: Path) -> Path:
    """Return the path in `directory` of the copy of the cartridge `medium` that receives its writes."""
    return get_saved_disk_path(DiskLabel(medium.name, medium.digest), directory).with_suffix(".car")


def load_saved_flash(medium: Medium, directory: Path) -> Medium:
    """Return `medium` with the writes that earlier runs saved in `directory`, if it is a cartridge and there are any.

    Raises `InputError` if the saved copy is unusable.
    """
    if not (medium.cartridge and (path := get_saved_flash_path(medium, directory)).is_file()):
        return medium
    notice = f"{medium.name} continues from its saves in {path}; delete that file to start again"
    medium = apply_saved_flash(medium, read_bytes(path, _MAX_FILE_SIZE), str(path))
    return replace(medium, notices=(*medium.notices, notice))


def apply_saved_flash(medium: Medium, data: bytes, file_name: str) -> Medium:
    """Return `medium` with the image of the CAR file `data`. Raises `InputError`, naming `file_name`, if unusable."""
    type_id = medium.cartridge.type_id if medium.cartridge else None
    saved = car.parse_car(data, file_name) if data.startswith(car.MAGIC) else None
    if not saved or saved.type_id != type_id or len(saved.rom) != CARTRIDGE_TYPES[saved.type_id].size:
        raise InputError(f"{file_name}: damaged: the saved cartridge does not have the type and size of {medium.name}")
    cartridge = Cartridge(saved.type_id, saved.rom)
    return replace(medium, cartridge=cartridge, has_saves=True, notices=(*medium.notices, *saved.notices))


def store_flash(path: Path, type_id: int, old_image: bytes, new_image: bytes) -> Path | None:
    """Write `new_image` to `path` as a CAR file of `type_id`. The program saw `old_image` before its writes.

    If the file holds another image, as after a rewind or beside a second instance, it is first copied; the result is
    the path of that copy. Images are not merged, because a flash file system moves its data between sectors.
    """
    with lock_file(path):
        stored_data = read_bytes(path, _MAX_FILE_SIZE) if path.exists() else None
        backup_path = None
        if stored_data and not stored_data.endswith((old_image, new_image)):
            backup_path = write_numbered_file(path.parent, f"{path.stem}-backup", path.suffix, stored_data)
        write_atomically(path, car.serialize_car(type_id, new_image))
        return backup_path
