"""The on-disk cache of object code. Its files are executed, so only their owner may be able to write them."""

import contextlib
import hashlib
import importlib.util
import os
import re
import stat
import sys
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path

import llvmlite
import platformdirs

from retrokit.jit.sources import collect_sources
from retrokit.jit.target import get_host_target, is_bounds_check_enabled

MAX_ENTRY_COUNT = 100  # an installation uses about ten

_CHECKSUM_SIZE = 32  # a cache file is the SHA-256 of the object code, followed by the object code
_FILE_NAME_PATTERN = re.compile(r"\w+-[0-9a-f]{24}\.(bin|lock|tmp)")


@cache
def _get_numba_version() -> list[str]:
    """Return the name of Numba's metadata directory; importing Numba or importlib.metadata would slow every start."""
    spec = importlib.util.find_spec("numba")
    assert spec and spec.origin
    return [path.name for path in Path(spec.origin).parents[1].glob("numba-*.dist-info")]


def get_entry_path(module: str) -> Path:
    """Return a path keyed by everything that `module`'s code depends on, so that stale code is never found."""
    settings = repr((get_host_target(), llvmlite.__version__, _get_numba_version(), is_bounds_check_enabled())).encode()
    digest = hashlib.sha256(b"".join([settings, *collect_sources(module).values()])).hexdigest()
    cache_directory = os.environ.get("RETROKIT_CACHE") or platformdirs.user_cache_dir("retrokit", appauthor=False)
    return Path(cache_directory, f"{module.rpartition('.')[2]}-{digest[:24]}.bin")


def _is_trusted(status: os.stat_result) -> bool:
    if sys.platform == "win32":  # the user's profile directory is private, and there are no mode bits
        return True
    return status.st_uid in (0, os.geteuid()) and not status.st_mode & (stat.S_IWGRP | stat.S_IWOTH)


def read_entry(path: Path) -> bytes | None:
    """Return the object code in `path`, or None if the file is missing, corrupt or writable by another user."""
    try:
        with path.open("rb") as file:
            if not _is_trusted(os.fstat(file.fileno())):
                return None
            checksum, code = file.read(_CHECKSUM_SIZE), file.read()
    except OSError:
        return None
    with contextlib.suppress(OSError):
        os.utime(path)  # `_prune_entries` retains the most recently used ones
    return code if hashlib.sha256(code).digest() == checksum else None


@contextlib.contextmanager
def lock_entry(path: Path, is_cancelled: Callable[[], bool]) -> Iterator[None]:
    """Exclude other processes from compiling `path`. Proceed without the lock on an error, or once `is_cancelled()`."""
    from filelock import FileLock

    with contextlib.ExitStack() as stack:
        with contextlib.suppress(OSError):  # includes filelock's Timeout
            path.parent.mkdir(stat.S_IRWXU, parents=True, exist_ok=True)
            lock = FileLock(path.with_suffix(".lock"), mode=stat.S_IRUSR | stat.S_IWUSR)
            stack.enter_context(lock.acquire(cancel_check=is_cancelled))
        yield


def write_entry(path: Path, code: bytes) -> None:
    """Store `code` in `path` under `lock_entry`, and prune the cache. An error only slows the next start."""
    temporary_path = path.with_suffix(".tmp")
    with contextlib.suppress(OSError):
        temporary_path.unlink(missing_ok=True)
        temporary_path.touch(stat.S_IRUSR | stat.S_IWUSR, exist_ok=False)
        temporary_path.write_bytes(hashlib.sha256(code).digest() + code)
        temporary_path.replace(path)
        _prune_entries(path.parent)


def _prune_entries(directory: Path) -> None:
    """Delete all but the MAX_ENTRY_COUNT most recently used entries. Other files in `directory` are not touched."""
    paths = [path for path in directory.iterdir() if _FILE_NAME_PATTERN.fullmatch(path.name)]
    paths.sort(key=lambda path: path.stat().st_mtime, reverse=True)
    expired_stems = list(dict.fromkeys(path.stem for path in paths))[MAX_ENTRY_COUNT:]
    for path in paths:
        if path.stem in expired_stems:
            path.unlink(missing_ok=True)
