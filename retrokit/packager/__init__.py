"""Packaging a built program as a bootable disk or a cartridge, according to the suffix of the output file.

`disks` and `cartridges` build the images. `loaders` has what both need to place and feed the 6502 code that loads the
program.
"""

from collections.abc import Callable
from pathlib import Path

from retrokit.errors import RetrokitError
from retrokit.formats import atr, car
from retrokit.packager.cartridges import build_car_file, build_rom
from retrokit.packager.disks import DiskOptions as DiskOptions
from retrokit.packager.disks import build_disk
from retrokit.packager.loaders import PackagingError, has_disk_file_name, is_executable
from retrokit.program import Program

_CARTRIDGE_SUFFIXES = (".car", ".rom")
_OTHER_FORMAT_SUFFIXES = (
    *(".a52", ".a8s", ".atx", ".bas", ".cas", ".dcm", ".exe", ".lst", ".prg", ".pro", ".sap"),
    *(".7z", ".gif", ".gz", ".lib", ".md", ".png", ".txt", ".wav", ".zip"),
)
_DEFAULT_DISK_OPTIONS = DiskOptions()


def package_program(
    program: Program,
    path: Path,
    disk_options: DiskOptions = _DEFAULT_DISK_OPTIONS,
    warn: Callable[[str], None] = lambda _: None,
) -> bytes:
    """Return the file content of `program` for the suffix of `path`. Other suffixes get the bytes as built.

    `disk_options` apply to a disk image, and `warn` receives warnings. Raises `RetrokitError` if the program cannot be
    stored in that format.
    """
    suffix = path.suffix.lower()
    if suffix in _CARTRIDGE_SUFFIXES and has_disk_file_name(program):
        warn("the program names a file on D:, but a cartridge has no D: on a real Atari; an .atr file has a DOS")
    try:
        match suffix:
            case ".atr" if program.xex.startswith(atr.MAGIC) and not disk_options.files:
                return program.xex
            case ".atr":
                return atr.serialize_atr(build_disk(program, str(path), disk_options, warn))
            case ".xfd":
                return atr.serialize_xfd(build_disk(program, str(path), disk_options, warn))
            case ".car":
                return program.xex if program.xex.startswith(car.MAGIC) else build_car_file(program)
            case ".rom":
                return build_rom(program)
            case _ if suffix in _OTHER_FORMAT_SUFFIXES and is_executable(program):
                raise PackagingError(f"retrokit does not write the {suffix} format; an executable's name ends in .xex")
    except PackagingError as error:
        raise RetrokitError(f"{path}: {error}") from None
    return program.xex
