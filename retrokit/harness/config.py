"""The configuration that determines how a machine starts: hardware, ROMs, medium and seed."""

import os
from functools import cache
from pathlib import Path
from typing import Literal, NamedTuple

from retrokit.errors import InputError
from retrokit.file_io import read_bytes
from retrokit.formats import car
from retrokit.harness.basic import needs_basic
from retrokit.harness.medium import Medium
from retrokit.resources import ROM_DIRECTORY

type VideoStandard = Literal["pal", "ntsc"]
type RomSlot = Literal["os", "basic"]

VIDEO_STANDARDS: tuple[VideoStandard, ...] = ("pal", "ntsc")
MEMORY_SIZES_KB = (64, 128, 320, 576, 1088)
ROM_SIZES = {"os": 0x4000, "basic": 0x2000}

BUILTIN_BASIC, NO_BASIC = BASIC_KEYWORDS = ("builtin", "off")

_PRESENCE_OFFSET = 0x1FFC  # of CART in a BASIC ROM; the OS starts the ROM only if that byte is 0


class Rom(NamedTuple):
    """A ROM image, either bundled with retrokit or supplied by the user."""

    image: bytes
    is_bundled: bool


class HardwareConfig(NamedTuple):
    """The options of the computer and its disk drive."""

    video_standard: VideoStandard
    memory_kb: int
    os_rom: Rom
    basic_rom: Rom
    fast_disk: bool
    is_stereo: bool = False

    @property
    def has_basic(self) -> bool:
        """Whether BASIC is on at power-on."""
        return not (self.basic_rom.is_bundled and self.basic_rom.image[_PRESENCE_OFFSET])


class MachineConfig(NamedTuple):
    """Machines with equal configurations and the same input run identically."""

    hardware: HardwareConfig
    medium: Medium
    seed: int


def load_basic_rom(selection: str | os.PathLike[str] | None, medium: Medium) -> Rom:
    """Return the BASIC ROM for `selection`: a path, one of `BASIC_KEYWORDS`, or None for what `medium` needs.

    With BASIC off the slot still holds the bundled ROM, for programs that enable and enter it themselves.
    Raises `InputError` if the ROM is invalid, or if BASIC is off for a BASIC program.
    """
    keyword = (BUILTIN_BASIC if needs_basic(medium) else NO_BASIC) if selection is None else os.fspath(selection)
    if keyword not in BASIC_KEYWORDS:
        return load_rom("basic", selection)
    rom = load_rom("basic", None)
    if keyword == BUILTIN_BASIC:
        return rom
    if medium.basic_launcher:
        raise InputError(f"{medium.name}: a BASIC program cannot run with --basic {NO_BASIC}")
    return rom._replace(image=rom.image[:_PRESENCE_OFFSET] + b"\xff" + rom.image[_PRESENCE_OFFSET + 1 :])


def load_rom(slot: RomSlot, path: str | os.PathLike[str] | None) -> Rom:
    """Return the ROM at `path` for `slot`, or the bundled ROM if `path` is None. Raises `InputError` if invalid."""
    if path is None:
        return _load_bundled_rom(slot)
    image = read_bytes(Path(path), 1 << 20)
    if image.startswith(car.MAGIC):
        image = car.parse_car(image, str(path)).rom
    expected = "an XL/XE OS ROM" if slot == "os" else "a BASIC ROM"
    if len(image) != ROM_SIZES[slot]:
        raise InputError(f"{path}: {expected} has {ROM_SIZES[slot]:,} bytes, and this has {len(image):,}")
    if len(set(image)) == 1:
        raise InputError(f"{path}: blank: every byte is ${image[0]:02X}; expected {expected}")
    return Rom(image, is_bundled=False)


@cache
def _load_bundled_rom(slot: RomSlot) -> Rom:
    return Rom(read_bytes(ROM_DIRECTORY / f"{slot}.rom", ROM_SIZES[slot]), is_bundled=True)
