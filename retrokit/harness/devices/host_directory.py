"""The host directory for D: and H:, presented as an Atari disk without subdirectories.

The guest sees only regular files with 8.3 names that are directly in the directory. It supplies names, never paths, and
symbolic links are neither listed nor followed, so it cannot access anything outside.
"""

import fnmatch
import ntpath
import os
import re
import shutil
import tempfile
import weakref
from enum import IntEnum
from pathlib import Path

from retrokit.errors import InputError
from retrokit.file_io import is_read_only, lock_file, read_bytes, write_atomically, write_numbered_file
from retrokit.formats.high_scores import is_score_file, merge_score_files

MAX_HOST_FILE_SIZE = 1 << 20
MAX_TOTAL_SIZE = 16 << 20
MAX_FILE_COUNT = 256
DOS_SECTOR_SIZE = 125  # data bytes per sector

_FILE_NAME_PATTERN = re.compile(r"[A-Z0-9_@]{1,8}(\.[A-Z0-9_@]{1,3})?", re.ASCII | re.IGNORECASE)


class CioStatus(IntEnum):
    """The status codes of CIO and DOS. Bit 7 indicates an error."""

    OK = 1
    ALREADY_OPEN = 129
    WRITE_ONLY = 131
    BAD_COMMAND = 132
    NOT_OPEN = 133
    READ_ONLY = 135
    END_OF_FILE = 136
    TRUNCATED = 137
    DEVICE_ERROR = 144
    UNSUPPORTED = 146
    DISK_FULL = 162
    BAD_NAME = 165
    BAD_POSITION = 166
    LOCKED = 167
    DIRECTORY_FULL = 169
    NOT_FOUND = 170
    NAME_TAKEN = 172


class CioError(Exception):
    """A failed operation, which is reported to the guest as `status`."""

    def __init__(self, status: CioStatus) -> None:
        self.status = status


def is_valid_name(name: str) -> bool:
    """Return whether `name` is an 8.3 name. Windows device names such as NUL are invalid on every platform."""
    return bool(_FILE_NAME_PATTERN.fullmatch(name)) and not ntpath.isreserved(name)


class HostDirectory:
    """File operations on one directory. They raise `CioError`, or one of `HOST_ERRORS` if the host fails."""

    def __init__(self, path: Path | None) -> None:
        """If `path` is None, a temporary directory is created on first use and deleted with this object."""
        self.is_temporary = path is None
        self._path = path and path.absolute()

    @property
    def path(self) -> Path:
        if self._path is None:
            self._path = Path(tempfile.mkdtemp(prefix="retrokit-"))
            weakref.finalize(self, shutil.rmtree, self._path, ignore_errors=True)
        return self._path

    def read(self, pattern: str) -> bytes:
        """Return the content of the first file that matches `pattern`."""
        return read_bytes(self._find_file(pattern), MAX_HOST_FILE_SIZE)

    def list_directory(self, pattern: str) -> bytes:
        """Return the DOS 2 directory listing of the files that match `pattern`."""
        files = self._scan_files()
        lines = [
            "  {:8}{:3} {:03}".format(*name.partition(".")[::2], _count_sectors(files[name].stat().st_size))
            for name in _match_names(files, pattern)
        ]
        free_size = MAX_TOTAL_SIZE - sum(path.stat().st_size for path in files.values())
        lines.append(f"{_count_sectors(free_size) if free_size > 0 else 0:03} FREE SECTORS")
        return b"".join(line.encode() + b"\x9b" for line in lines)

    def get_size(self, name: str) -> bytes:
        """Return the size of the file `name`, encoded by `encode_size`."""
        return encode_size(self._find_file(name).stat().st_size)

    def write(self, name: str, data: bytes) -> None:
        """Atomically create or replace the file `name` with `data`, within the quotas.

        A high-score file is merged with the stored one, because a rewound or second machine has a stale table.
        """
        path = self._prepare_write(name, len(data))
        if not is_score_file(data):
            write_atomically(path, data)
            return
        with lock_file(path):
            stored_data = read_bytes(path, MAX_HOST_FILE_SIZE) if path.exists() else b""
            if is_score_file(stored_data):
                data = merge_score_files(data, stored_data)
            elif stored_data:
                write_numbered_file(self.path, f"{path.stem}-damaged", path.suffix, stored_data)
            write_atomically(path, data)

    def append(self, name: str, data: bytes) -> None:
        """Add `data` to the end of the file `name`, within the quotas. A failure leaves the old content."""
        old_size = self._find_file(name).stat().st_size
        path = self._prepare_write(name, old_size + len(data))
        try:
            with path.open("ab") as file:
                file.write(data)
        except OSError:
            os.truncate(path, old_size)
            raise

    def create_temporary_copy(self) -> HostDirectory:
        """Return a temporary directory with a copy of each visible file."""
        copy = HostDirectory(None)
        for path in self._scan_files().values():
            if path.stat().st_size <= MAX_HOST_FILE_SIZE:
                shutil.copy(path, copy.path)
        return copy

    def _prepare_write(self, name: str, size: int) -> Path:
        """Return the path for `name`, after checking that it is unlocked and that `size` bytes fit the quotas."""
        other_files = self._scan_files()
        path = other_files.pop(name, None)
        if path is None:
            if len(other_files) >= MAX_FILE_COUNT:
                raise CioError(CioStatus.DIRECTORY_FULL)
            path = self._get_new_file_path(name)
        else:
            _require_unlocked(path)
        if size + sum(other.stat().st_size for other in other_files.values()) > MAX_TOTAL_SIZE:
            raise CioError(CioStatus.DISK_FULL)
        self.path.mkdir(parents=True, exist_ok=True)
        return path

    def delete(self, name: str) -> None:
        """Delete the file `name`, unless it is read-only."""
        path = self._find_file(name)
        _require_unlocked(path)
        path.unlink()

    def rename(self, name: str, new_name: str) -> None:
        """Rename the file `name` to `new_name`, which must not exist."""
        path = self._find_file(name)
        _require_unlocked(path)
        if new_name in self._scan_files():
            raise CioError(CioStatus.NAME_TAKEN)
        path.rename(self._get_new_file_path(new_name))

    def get_signature(self) -> object:
        """Return a value that changes whenever a file visible to the guest changes."""
        try:
            file_stats = {name: path.stat() for name, path in self._scan_files().items()}
        except OSError:
            return None
        return {
            name: (file_stat.st_mtime_ns, file_stat.st_size, file_stat.st_mode)
            for name, file_stat in file_stats.items()
        }

    def _scan_files(self) -> dict[str, Path]:
        """Return the visible files by Atari name. Of names that differ only in case, the first in sort order wins."""
        if self._path is None or not self._path.exists():
            return {}
        with os.scandir(self._path) as entries:
            names = [entry.name for entry in entries if entry.is_file(follow_symlinks=False)]
        return {name.upper(): self._path / name for name in sorted(names, reverse=True) if is_valid_name(name)}

    def _find_file(self, pattern: str) -> Path:
        files = self._scan_files()
        for name in _match_names(files, pattern):
            return files[name]
        raise CioError(CioStatus.NOT_FOUND)

    def _get_new_file_path(self, name: str) -> Path:
        """Return the path for the new file `name`. An existing link or directory of that name counts as locked."""
        if not is_valid_name(name):
            raise CioError(CioStatus.BAD_NAME)
        path = self.path / name
        if path.exists(follow_symlinks=False):
            raise CioError(CioStatus.LOCKED)
        return path


HOST_ERRORS = (OSError, InputError)


def encode_size(size: int) -> bytes:
    """Return `size` as the decimal digits that a recording stores."""
    return str(size).encode()


def _require_unlocked(path: Path) -> None:
    if is_read_only(path):
        raise CioError(CioStatus.LOCKED)


def _match_names(files: dict[str, Path], pattern: str) -> list[str]:
    def add_missing_dot(name: str) -> str:
        return name if "." in name else f"{name}."

    return [name for name in sorted(files) if fnmatch.fnmatchcase(add_missing_dot(name), add_missing_dot(pattern))]


def _count_sectors(size: int) -> int:
    return min(999, max(1, -(-size // DOS_SECTOR_SIZE)))
