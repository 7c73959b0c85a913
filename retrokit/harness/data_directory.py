"""Locates a program's directory in the user's data directory, and follows the program when it is moved."""

import contextlib
import glob
import hashlib
import json
import os
from pathlib import Path

from retrokit.errors import InputError
from retrokit.file_io import get_data_root, write_atomically

_MAX_STEM_LENGTH = 40
_ORIGIN_DIRECTORY = ".origins"  # one JSON file per program directory, with the identity of its program


def find_data_directory(program_path: Path) -> Path:
    """Return the directory for the files of the program at `program_path`. It may not exist yet.

    Programs with the same stem and parent directory, such as a source and its binary, share it.
    """
    root, path = get_data_root(), program_path.resolve()
    prefix = program_path.stem[:_MAX_STEM_LENGTH]
    directory = root / f"{prefix}-{_hash_path(path.parent)}"
    # Long stems can share a prefix. The first program to use the short name keeps it.
    if len(program_path.stem) >= _MAX_STEM_LENGTH and _read_origin(directory).get("stem", path.stem) != path.stem:
        directory = root / f"{prefix}-{_hash_path(path.with_suffix(''))}"
    with contextlib.suppress(OSError, InputError):  # a read-only data directory must not prevent a run
        origin = {
            "path": str(path),
            "stem": path.stem,
            "sha256": hashlib.sha256(path.read_bytes()).hexdigest(),
            "parent_inode": f"{path.parent.stat().st_dev}:{path.parent.stat().st_ino}",
        }
        if not directory.exists() and (old_directory := _find_orphan(root, prefix, origin)):
            old_directory.rename(directory)
        if _read_origin(directory) != origin:
            _get_origin_path(directory).parent.mkdir(parents=True, exist_ok=True)
            write_atomically(_get_origin_path(directory), json.dumps(origin).encode())
    return directory


def _find_orphan(root: Path, prefix: str, origin: dict[str, str]) -> Path | None:
    """Return the newest directory whose program is the one in `origin`, and no longer exists at its old path."""
    candidates = [
        directory
        for directory in root.glob(f"{glob.escape(prefix)}-????????")
        if (old_origin := _read_origin(directory)).get("stem") == origin["stem"]
        and any(old_origin.get(key) == origin[key] for key in ("sha256", "parent_inode"))
        and not Path(old_origin["path"]).exists()
    ]
    return max(candidates, key=lambda directory: directory.stat().st_mtime, default=None)


def _get_origin_path(directory: Path) -> Path:
    return directory.parent / _ORIGIN_DIRECTORY / f"{directory.name}.json"


def _read_origin(directory: Path) -> dict[str, str]:
    try:
        return dict(json.loads(_get_origin_path(directory).read_bytes()))
    except OSError, ValueError, TypeError:
        return {}


def _hash_path(path: Path) -> str:
    return hashlib.sha256(os.fsencode(path)).hexdigest()[:8]
