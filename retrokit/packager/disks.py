"""Bootable disks: in DOS 2 format with the DOS of asm/dos/, or as bare sectors if the program cannot run under it."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache
from typing import NamedTuple

from retrokit.assembler import assemble
from retrokit.formats import atr, basic, dos2, xex
from retrokit.formats.atascii import EOL
from retrokit.packager.loaders import (
    LOW_MEMORY_START,
    PackagingError,
    add_default_run_address,
    assemble_loader,
    encode_payload,
    find_unused_pages,
    has_disk_file_name,
    is_executable,
)
from retrokit.program import Program
from retrokit.resources import ASM_DIRECTORY

DOS_MEMORY_SIZE = 0x1600  # its code and buffers

_SOURCE_DIRECTORY = ASM_DIRECTORY / "dos"
_DOS_FILE_NAME, _PROGRAM_FILE_NAME = "DOS.SYS", "AUTORUN.SYS"
_BOOT_RECORD_SIZE = atr.BOOT_SECTOR_COUNT * atr.BOOT_SECTOR_SIZE
_SPARE_SECTOR_COUNT = 32  # for the files that the program writes


class _DosVariant(NamedTuple):
    address: int = LOW_MEMORY_START
    keeps_basic: bool = False


class DiskOptions(NamedTuple):
    """The `files` to add, as (name, content), and a key of `dos2.DENSITIES`, or None for the smallest that fits."""

    files: Sequence[tuple[str, bytes]] = ()
    density: str | None = None


def build_disk(program: Program, image_name: str, options: DiskOptions, warn: Callable[[str], None]) -> atr.Disk:
    """Return a disk with `options` that boots `program`. Errors name `image_name`, and `warn` receives warnings.

    Raises `PackagingError` or `InputError`.
    """
    if basic.is_basic_program(program.xex):
        return _build_basic_disk(basic.parse_basic_program(program.xex, image_name), image_name, options)
    if not is_executable(program):
        if options.files:
            raise PackagingError("files can be added only to an executable, and this program has no headers")
        return atr.parse_atr(program.xex).disk if program.xex.startswith(atr.MAGIC) else _split_boot_disk(program.xex)
    dos_address = find_unused_pages(program, DOS_MEMORY_SIZE)
    if options.files:
        if dos_address is None:
            raise PackagingError(f"the DOS needs {DOS_MEMORY_SIZE:,} free bytes from a page's start within $0700-$7BFF")
        return _build_dos_disk(program, image_name, options, _DosVariant(dos_address))
    # Only $0700 to $1FFF is free by convention, and an INITAD routine may unpack data even there.
    is_dos_needed = has_disk_file_name(program)
    if dos_address != LOW_MEMORY_START:
        obstacle = f"it uses memory within $0700-${LOW_MEMORY_START + DOS_MEMORY_SIZE - 1:04X}"
    elif is_dos_needed or not _has_init_routine(program):
        try:
            return _build_dos_disk(program, image_name, options, _DosVariant())
        except dos2.DiskFullError:
            obstacle = "it is too large for a DOS 2 disk"
    if is_dos_needed:
        warn(f"the program names a file on D:, but it gets no DOS and no D:, because {obstacle}")
    return _split_boot_disk(assemble_loader("disk.asm", program) + encode_payload(program))


def _has_init_routine(program: Program) -> bool:
    return any(xex.find_vector_value(segment, xex.INITAD) for segment in xex.expand_startup_code(program.segments))


def _split_boot_disk(content: bytes) -> atr.Disk:
    if len(content) < atr.BOOT_HEADER_SIZE or not content[1]:
        raise PackagingError("without headers (opt h-), a disk's source has to start with a boot record")
    if len(content) > atr.MAX_SECTOR_COUNT * atr.BOOT_SECTOR_SIZE:
        raise PackagingError(f"the program needs more than the {atr.MAX_SECTOR_COUNT:,} sectors that a disk can have")
    return atr.Disk.from_bytes(content)


def _build_basic_disk(program: basic.BasicProgram, image_name: str, options: DiskOptions) -> atr.Disk:
    launcher = assemble(_SOURCE_DIRECTORY / "start_basic.asm", defines={"IS_TOKENIZED": int(program.is_tokenized)})
    main_file = ("MAIN.BAS", program.content) if program.is_tokenized else ("MAIN.LST", program.content + b"RUN" + EOL)
    options = options._replace(files=[main_file, *options.files])
    return _build_dos_disk(launcher, image_name, options, _DosVariant(keeps_basic=True))


def _build_dos_disk(program: Program, image_name: str, options: DiskOptions, variant: _DosVariant) -> atr.Disk:
    files = [(_PROGRAM_FILE_NAME, add_default_run_address(program)), *options.files]
    dos2.check_unique_names([_DOS_FILE_NAME, *(name for name, _ in files)])
    *smaller_densities, last_density = [options.density] if options.density else dos2.DENSITIES
    for density in smaller_densities:
        with suppress(dos2.DiskFullError):
            file_system = _create_file_system(density, image_name, variant, files)
            if file_system.free_sector_count >= _SPARE_SECTOR_COUNT:
                return file_system.disk
    return _create_file_system(last_density, image_name, variant, files).disk


def _create_file_system(
    density: str, image_name: str, variant: _DosVariant, files: Sequence[tuple[str, bytes]]
) -> dos2.FileSystem:
    sector_size, _ = dos2.DENSITIES[density]
    dos_image = _assemble_dos(variant, sector_size)
    file_system = dos2.FileSystem.create(density, image_name, dos_image[:_BOOT_RECORD_SIZE])
    file_system.write_file(_DOS_FILE_NAME, dos_image[_BOOT_RECORD_SIZE:], is_locked=True)
    for name, content in files:
        file_system.write_file(name, content)
    return file_system


@cache
def _assemble_dos(variant: _DosVariant, sector_size: int) -> bytes:
    defines = {
        "LOADER": variant.address,
        "KEEPS_BASIC": int(variant.keeps_basic),
        "MEMORY_SIZE": DOS_MEMORY_SIZE,
        "SECTOR_SIZE": sector_size,
    }
    return assemble(_SOURCE_DIRECTORY / "dos.asm", defines=defines).xex
