"""Detects the format of a binary from its content or, failing that, from its name and size, and parses it."""

from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

from retrokit.builder import SOURCE_SUFFIXES
from retrokit.errors import InputError
from retrokit.formats import atr, atx, basic, car, cas, dcm, xex
from retrokit.harness.basic import open_basic_program
from retrokit.harness.medium import Medium
from retrokit.machine.cartridge_types import CARTRIDGE_TYPES, Cartridge
from retrokit.program import Program

CARTRIDGE_SUFFIXES = (".rom", ".bin", ".car")
DISK_SUFFIXES = (".atr", ".xfd", ".dcm", ".atx")

_UNSUPPORTED_FORMAT_BY_MAGIC = {
    b"SAP\r\n": "a music file (SAP)",
    b"Rar!": "a RAR archive",
    b"7z\xbc\xaf": "a 7-Zip archive",
    b'{"format":"retrokit': "a saved state or a recording",
    b"version https://git-lfs": "a Git LFS pointer and not the file itself",
    **dict.fromkeys(xex.SPARTA_MAGICS, "a SpartaDOS X executable"),
}


def parse_medium(
    data: bytes, name: str, path: Path | None = None, load_program: Callable[[], Program] | None = None
) -> Medium:
    """Return the medium in the binary `data`. Raises `InputError` if it is unusable.

    `name` appears in messages, `path` is the file of origin, and `load_program` supplies the debug information.
    """
    if not data:
        raise InputError(f"{name}: it is empty")
    medium = _parse_content(data, name, path.suffix.lower() if path else "")
    return replace(
        medium,
        name=path.name if path else name,
        data=data,
        path=path,
        load_program=load_program or (lambda: Program(data, medium.segments)),
    )


def is_cartridge_dump(data: bytes) -> bool:
    """Return whether `data` is an unbanked cartridge without a header."""
    return len(data) in car.STANDARD_TYPE_BY_SIZE and car.has_valid_trailer(data)


def _parse_content(data: bytes, name: str, suffix: str) -> Medium:
    is_cartridge_name = suffix in CARTRIDGE_SUFFIXES
    # A ROM dump can begin with unused $FF bytes, which match the XEX magic number.
    is_dump = is_cartridge_dump(data) and (is_cartridge_name or not data.startswith(xex.MAGIC))
    is_banked_dump = is_cartridge_name and len(data) > 0x4000 and len(data).bit_count() == 1
    if data.startswith(atr.MAGIC) and not (is_dump and is_cartridge_name):
        disk, notices = _parse_atr_cached(data, name)
        return Medium(disk=disk, notices=notices)
    if is_cartridge_name and _is_os_rom(data):
        raise InputError(f"{name}: it is an OS ROM and not a cartridge; give it with --os")
    if data.startswith(car.MAGIC) or ((is_dump or is_banked_dump) and suffix not in DISK_SUFFIXES):
        return _parse_cartridge(data, name)
    if data.startswith(xex.MAGIC):
        segments, notices = xex.parse_xex(data, name)
        return Medium(segments=segments, notices=notices)
    if data.startswith(atx.MAGIC):
        protected_disk = atx.parse_atx(data, name)
        return Medium(disk=protected_disk.disk, protected_disk=protected_disk)
    if data.startswith(cas.MAGIC) or (suffix == ".cas" and data[0] == 0):  # or a boot file without chunks
        tape = cas.parse_cas(data, name) if data.startswith(cas.MAGIC) else cas.split_into_records(data)
        first_file = cas.read_first_file(tape)
        if basic.is_basic_program(first_file):
            return replace(open_basic_program(first_file, name), tape=cas.skip_first_file(tape))
        return Medium(tape=tape)
    if suffix == ".dcm" or (dcm.is_dcm(data) and len(data) % atr.BOOT_SECTOR_SIZE):
        return Medium(disk=dcm.parse_dcm(data, name))
    if suffix == ".xfd" or (suffix == ".atr" and not len(data) % atr.BOOT_SECTOR_SIZE):
        disk, notices = atr.parse_xfd(data, name)
        return Medium(disk=disk, notices=notices)
    for magic, description in _UNSUPPORTED_FORMAT_BY_MAGIC.items():
        if data.startswith(magic):
            raise InputError(f"{name}: it is {description}, which retrokit does not run")
    if is_cartridge_name:
        return _parse_cartridge(data, name)
    if suffix in basic.SUFFIXES or basic.is_basic_program(data):
        return open_basic_program(data, name)
    raise InputError(
        f"{name}: not an Atari program: it starts with {data[:4].hex(' ').upper()}, unlike an executable (FF FF), "
        f"a disk (96 02) or a cartridge (CART), and a source's name ends in {' '.join(SOURCE_SUFFIXES)}"
    )


def _is_os_rom(data: bytes) -> bool:
    """Return whether `data` has the size of an XL's OS, with the 16 JMP instructions of its jump table at $E450."""
    return len(data) == 0x4000 and data[0x2450:0x2480:3] == b"\x4c" * 16 and not car.has_valid_trailer(data)


# Parsing a large image takes longer than starting a machine, and tests open the same image repeatedly.
_parse_atr_cached = lru_cache(maxsize=2)(atr.parse_atr)


@lru_cache(maxsize=2)
def _parse_cartridge(data: bytes, name: str) -> Medium:
    if not data.startswith(car.MAGIC) and len(data) not in car.STANDARD_TYPE_BY_SIZE:
        type_ids = [type_id for type_id, candidate in sorted(CARTRIDGE_TYPES.items()) if candidate.size == len(data)]
        if type_ids:
            raise InputError(
                f"{name}: a banked cartridge of {len(data) >> 10} KB without a header; give its type with "
                f"--cartridge-type N: {', '.join(map(car.describe_type, type_ids))}"
            )
    type_id, rom, notices = car.parse_car(data, name)
    if type_id not in CARTRIDGE_TYPES:
        raise InputError(f"{name}: a cartridge of {car.describe_type(type_id)}, which retrokit does not support")
    expected_size = CARTRIDGE_TYPES[type_id].size
    if len(rom) != expected_size:
        raise InputError(
            f"{name}: a cartridge of {car.describe_type(type_id)} has {expected_size:,} bytes, "
            f"and this has {len(rom):,}; it is damaged or of another type"
        )
    return Medium(cartridge=Cartridge(type_id, rom), notices=notices)
