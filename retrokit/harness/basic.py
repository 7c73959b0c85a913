"""Starting BASIC programs, and recognizing the disks and executables that need BASIC."""

import re
from contextlib import suppress
from dataclasses import replace

from retrokit.errors import InputError
from retrokit.file_io import read_bytes
from retrokit.formats import basic, dos2, xex
from retrokit.formats.atascii import EOL
from retrokit.formats.atr import Disk
from retrokit.harness.medium import Medium
from retrokit.resources import ROM_DIRECTORY

_BASIC_HINT = "If it needs BASIC, add --basic builtin."
_AUTORUN_NAME = "AUTORUN.SYS"
_MAX_BASIC_AUTORUN_SIZE = 4096  # a larger AUTORUN.SYS is a program or another language
_RUN_COMMAND = re.compile(rb'(?:RUN|ENTER) ?"D|D" ?NUR')  # many AUTORUN.SYS files store it backwards
_BASIC_ENTRY = re.compile(rb"\x6c\xfa\xbf|[\x20\x4c]\x00\xa0")  # JMP (CARTCS), or JSR or JMP to $A000


def open_basic_program(data: bytes, name: str) -> Medium:
    """Return an executable that types the saved or listed program `data` into BASIC, and runs it.

    Raises `InputError`, naming `name`, if the program is unusable.
    """
    program = basic.parse_basic_program(data, name)
    keys = b'RUN "E:"' + EOL + program.content if program.is_tokenized else program.content + b"RUN" + EOL
    return replace(open_basic_input(keys), notices=program.notices)


def open_basic_input(keys: bytes) -> Medium:
    """Return an executable that starts BASIC and supplies the ATASCII `keys` as its first input from E:."""
    autorun = read_bytes(ROM_DIRECTORY / "basic_autorun.xex", xex.MAX_FILE_SIZE)
    return Medium(segments=xex.parse_xex(autorun).segments, basic_launcher=autorun + keys)


def needs_basic(medium: Medium) -> bool:
    """Return whether `medium` is a BASIC program, or a DOS 2 disk that starts one or can start nothing else."""
    if not medium.disk:
        return bool(medium.basic_launcher)
    files = _read_files(medium.disk)
    if autorun := files.get(_AUTORUN_NAME):
        return len(autorun) <= _MAX_BASIC_AUTORUN_SIZE and bool(_RUN_COMMAND.search(autorun))
    has_other_programs = any(name.endswith((".COM", ".XEX", ".EXE", "DUP.SYS")) for name in files)
    return "DOS.SYS" in files and not has_other_programs and any(map(basic.is_saved_program, files.values()))


def get_start_notices(medium: Medium) -> list[str]:
    """Return the notices for starting `medium` with BASIC off."""
    disk = medium.disk
    if disk and _has_saved_program(disk) and len(_read_files(disk).get(_AUTORUN_NAME, b"")) <= _MAX_BASIC_AUTORUN_SIZE:
        return [f"{medium.name} contains BASIC programs, and BASIC is off. {_BASIC_HINT}"]
    return []


def get_jam_hint(medium: Medium) -> str:
    """Return the text to append to the notice of a CPU jam with BASIC off: none, unless `medium` refers to BASIC."""
    refers_to_basic = _BASIC_ENTRY.search(medium.data) or _RUN_COMMAND.search(medium.data)
    return f" {_BASIC_HINT}" if refers_to_basic and not medium.cartridge else ""


def _read_files(disk: Disk) -> dict[str, bytes]:
    """Return the content of each file on `disk` by name. A damaged file is empty, and only DOS 2 disks have files."""
    files: dict[str, bytes] = {}
    with suppress(InputError):
        file_system = dos2.FileSystem(disk, "")
        for entry in file_system.list_files():
            files[entry.name] = b""
            with suppress(InputError):
                files[entry.name] = file_system.read_file(entry)
    return files


def _has_saved_program(disk: Disk) -> bool:
    """Return whether a sector starts with the header of a saved program, as a file's first does under every DOS."""
    return any(
        sector.startswith(b"\0\0") and sector[3] == 1 and basic.is_saved_program(sector) for sector in disk.sectors
    )
