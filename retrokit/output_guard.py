"""Protects existing files from a command's outputs: an output replaces only an earlier output of its kind.

Some kinds are recognized by their content. The others, such as a disk or an image, could be the user's own work, so
they must be exactly what retrokit wrote. The user's data directory has an empty file named after the hash of each.
"""

import contextlib
import hashlib
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Literal

from retrokit.errors import InputError
from retrokit.file_io import check_writable, get_data_root
from retrokit.formats import labels, xex

type OutputKind = Literal[
    "program", "listing", "label file", "recording", "image", "sound file", "memory dump", "extracted file"
]

_MAX_REMEMBERED_COUNT = 4000


def _is_recording(path: Path) -> bool:
    import gzip
    import zlib

    signature = b'{"format":"retrokit recording"'
    with contextlib.suppress(OSError, EOFError, zlib.error), gzip.open(path) as file:
        return file.read(len(signature)) == signature
    return False


def _is_executable(path: Path) -> bool:
    return path.suffix.lower() in xex.SUFFIXES and _read_start(path).startswith(xex.MAGIC)


def _is_mads_text(path: Path, is_label_file: bool) -> bool:
    first_line, _, rest = _read_start(path).decode("latin-1").partition("\n")
    return first_line.startswith("mads ") and rest.startswith(labels.MADS_HEADING) == is_label_file


_RECOGNIZERS: dict[OutputKind, Callable[[Path], bool]] = {
    "program": _is_executable,
    "listing": lambda path: _is_mads_text(path, is_label_file=False),
    "label file": lambda path: _is_mads_text(path, is_label_file=True) or _read_start(path).startswith(b"al "),
    "recording": _is_recording,
}


def check_output(
    path: Path, kind: OutputKind, *, force: bool = False, inputs: Iterable[Path] = (), content: bytes | None = None
) -> None:
    """Raise `InputError` unless an output of `kind` can be written to `path` without destroying a user's file.

    `force` allows any existing file to be replaced, except one of `inputs`, which the command reads. A file that
    already has the output's `content` can always be replaced.
    """
    if path.exists() and not path.is_file():
        return  # a pipe or a device
    check_writable(path)
    if not path.exists():
        return
    if any(file.exists() and path.samefile(file) for file in inputs):
        raise InputError(f"{path}: the build reads this file, so nothing was written; choose another name")
    if content is not None and path.stat().st_size == len(content) and path.read_bytes() == content:
        return
    is_recognized = kind in _RECOGNIZERS and _RECOGNIZERS[kind](path)
    if not (force or is_recognized or not path.stat().st_size or _get_marker_path(path, kind).exists()):
        raise InputError(
            f"{path}: it exists, and is not an unchanged {kind} from retrokit, so nothing was written; "
            "choose another name, or replace it with --force"
        )


def remember_output(path: Path, kind: OutputKind) -> None:
    """Record that `path` now holds an output of `kind`, which a later one may replace."""
    if not path.is_file() or (kind in _RECOGNIZERS and _RECOGNIZERS[kind](path)):
        return
    with contextlib.suppress(OSError):  # without the marker, the next write only needs --force
        marker_path = _get_marker_path(path, kind)
        marker_path.parent.mkdir(parents=True, exist_ok=True)
        marker_path.touch()
        markers = list(marker_path.parent.iterdir())
        if len(markers) > _MAX_REMEMBERED_COUNT:
            for old_marker in sorted(markers, key=lambda marker: marker.stat().st_mtime)[: len(markers) // 2]:
                old_marker.unlink()


def _get_marker_path(path: Path, kind: OutputKind) -> Path:
    with path.open("rb") as file:
        digest = hashlib.file_digest(file, "sha256").hexdigest()
    return get_data_root() / ".outputs" / f"{kind.split()[0]}-{digest[:32]}"


def _read_start(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(200)
