"""Reads the QUICK disks, and runs the original compilers from them."""

from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

import click

from retrokit import Atari
from retrokit.errors import InputError
from retrokit.formats import xex
from retrokit.formats.atr import parse_atr
from retrokit.formats.dos2 import FileSystem
from retrokit.harness.devices.host_directory import is_valid_name
from retrokit.program import Segment

type Files = dict[str, bytes]

STANDARD_LIBRARIES = ("GRAPH.LIB", "MATH.LIB", "NUMERIC.LIB")
# The disk that each file of a version comes from. The first file is the shell.
_DISK_BY_FILE = {
    "V2.0": dict.fromkeys(("SHELL", "COM", "EXT", *STANDARD_LIBRARIES), "QMAG03")
    | {"EDI": "QMAG06", "RUNTIME.OBJ": "QMAG10A"},
    "V1.6": dict.fromkeys(
        ("AUTORUN.SYS", "COMPILER.OBJ", "EDITOR.OBJ", "RUNTIME.OBJ", *STANDARD_LIBRARIES), "QIK_SHEL"
    ),
}
VERSIONS = tuple(_DISK_BY_FILE)
_SOURCE_NAME, _OUTPUT_NAME = "SOURCE.QIK", "SOURCE.OBJ"
_RULE = "-" * 16
_HEADER = (
    f"\n\xfe\n\nQuick-Sourcetext\n{'D:' + _SOURCE_NAME:16}\n{_RULE}\nLength: $0000\n\nFree  : $0000\n{_RULE}\n\n\n\n"
)
_RUN_SEGMENT = Segment(0x02E0, (0x5000).to_bytes(2, "little"))  # V1.6 saves none
_MAX_COMPILE_FRAMES = 5000


class CompileError(Exception):
    """The original compiler rejected the source. The message is the text that it showed."""


def read_disks(directory: Path) -> dict[str, Files]:
    """Return the readable files of each ATR image below `directory`, by the image's upper-case stem."""
    disks: dict[str, Files] = {}
    for path in sorted(directory.rglob("*.atr", case_sensitive=False)):
        files = disks[path.stem.upper()] = {}
        with suppress(InputError):
            file_system = FileSystem(parse_atr(path.read_bytes()).disk, path.name)
            for entry in file_system.list_files():
                with suppress(InputError):
                    if is_valid_name(entry.name):
                        files[entry.name] = file_system.read_file(entry)
    return disks


def write_files(directory: Path, files: Mapping[str, bytes]) -> None:
    """Replace the content of `directory` by `files`."""
    directory.mkdir(exist_ok=True)
    for path in directory.iterdir():
        path.unlink()
    for name, content in files.items():
        (directory / name).write_bytes(content)


def convert_to_editor_file(text: str) -> bytes:
    """Return the source `text` as the editor saves it. The compiler skips a header of exactly this length."""
    return f"{_HEADER}{text}\n\xff".encode("latin-1").replace(b"\n", b"\x9b")


class OriginalCompiler:
    """The compiler `version` from `disks`, loaded once and restored for each source."""

    def __init__(self, disks: Mapping[str, Files], version: str = "V2.0") -> None:
        try:
            self._files = {name: disks[disk][name] for name, disk in _DISK_BY_FILE[version].items()}
        except KeyError as error:
            raise click.ClickException(f"{version} needs {error}, which is not among the disks") from None
        self._atari = Atari(next(iter(self._files.values())), notify=lambda _: None)
        write_files(self._atari.folder, self._files)
        self._atari.run(50)
        self._atari.keyboard.type("C")
        self._atari.run(30)
        self._atari.keyboard.type(f"D:{_SOURCE_NAME}")
        self._snapshot = self._atari.snapshot()

    def compile_source(self, source: bytes, libraries: Mapping[str, bytes]) -> bytes:
        """Return the executable for the editor file `source`, which may include `libraries`. Raises CompileError."""
        atari = self._atari
        write_files(atari.folder, {**self._files, **libraries, _SOURCE_NAME: source})
        atari.restore(self._snapshot)
        atari.keyboard.type("\n")
        for _ in range(0, _MAX_COMPILE_FRAMES, 10):
            atari.run(10)
            status_lines = [row.strip() for row in atari.screen.text()[2:]]
            if status_lines and status_lines[0].startswith("Another"):
                atari.keyboard.type("S")
                atari.run(5)
                saved = (atari.folder / _OUTPUT_NAME).read_bytes()
                return saved + xex.serialize_xex([_RUN_SEGMENT])
            if status_lines and status_lines[0].startswith("Error"):
                raise CompileError(f"{' '.join(status_lines[0].split()[:4])}: {' '.join(status_lines[1:])}")
        raise CompileError("the compiler did not finish")
