"""`Medium`: a program in the form that the machine loads."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from retrokit.builder import SOURCE_SUFFIXES
from retrokit.file_io import get_data_root
from retrokit.formats import atr, atx
from retrokit.harness.data_directory import find_data_directory
from retrokit.machine.cartridge_types import Cartridge
from retrokit.program import Interpreter, Program, Segment

_READ_ONLY_SUFFIXES = (*SOURCE_SUFFIXES, ".zip", ".gz", ".dcm")


@dataclass(frozen=True, eq=False)
class Medium:
    """What the machine loads: the segments of an executable, a disk, a cartridge, a tape, or nothing."""

    name: str = ""
    data: bytes = b""
    path: Path | None = None  # of the binary or the main source
    segments: tuple[Segment, ...] = ()
    disk: atr.Disk | None = None
    cartridge: Cartridge | None = None
    protected_disk: atx.ProtectedDisk | None = None  # the physical layout of `disk`
    tape: tuple[bytes, ...] = ()  # the records of a cassette
    basic_launcher: bytes = b""  # for a BASIC program, the executable that `segments` come from
    other_disks: tuple[Medium, ...] = ()  # the rest of a set, which the user inserts when asked
    notices: tuple[str, ...] = ()
    is_bundled: bool = False
    has_saves: bool = False  # `disk` or `cartridge` includes the writes of earlier runs, which `data` does not
    is_stale: bool = False  # the machine's RAM holds another build than `data`
    interpreter: Interpreter | None = None  # that of `program`, available without loading it
    load_program: Callable[[], Program] = field(default=lambda: Program(b""), repr=False)

    @cached_property
    def program(self) -> Program:
        """The symbols and source lines, loaded on first use. For a bundled game this runs a build."""
        return self.load_program()

    @cached_property
    def digest(self) -> str:
        """The SHA-256 of `data`, which identifies the program and its build."""
        return hashlib.sha256(self.data).hexdigest()

    @property
    def disk_image_path(self) -> Path | None:
        """The image file that the disk was read from, or None if it is a source or in a read-only format."""
        is_writable = self.disk and self.path and self.path.suffix.lower() not in _READ_ONLY_SUFFIXES
        is_plain = self.data.startswith(atr.MAGIC) or not len(self.data) % atr.BOOT_SECTOR_SIZE
        return self.path if is_writable and is_plain and not self.protected_disk else None

    @cached_property
    def data_directory(self) -> Path:
        """The program's directory in the user's data directory."""
        if self.path and not self.is_bundled:
            return find_data_directory(self.path)
        return get_data_root() / (self.name if self.is_bundled else "no-program")
