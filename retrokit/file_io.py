"""Size-limited reading and atomic writing of users' files."""

import itertools
import os
import re
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path

from retrokit.errors import InputError

MAX_SOURCE_SIZE = 16 << 20
_BUILD_TOLERANCE_SECONDS = 2  # also the resolution of FAT timestamps

_TRACKED_READS: ContextVar[set[Path]] = ContextVar("reads")
_LINE_END = re.compile("\r\n|[\r\n]")
# Matches a PNG, or a control byte before the first comment or string. Inside those, ATASCII allows any byte.
_BINARY_START = re.compile(r"""\udc89PNG|[^'";*/|\r\n\udc9b]*[\0-\x08\udcff]""")


@contextmanager
def track_reads() -> Iterator[set[Path]]:
    """Yield a set that collects each path that this thread tries to read, even if the build then fails."""
    paths: set[Path] = set()
    with _TRACKED_READS.set(paths):
        yield paths


def read_bytes(path: Path, max_size: int) -> bytes:
    """Return the content of `path`. Raises `InputError` if it is unreadable or larger than `max_size` bytes."""
    _TRACKED_READS.get(set()).add(path)
    try:
        with path.open("rb") as file:
            data = file.read(max_size + 1)
    except OSError as error:
        raise InputError(f"{path}: cannot read it: {error.strerror}") from error
    if len(data) > max_size:
        raise InputError(f"{path}: larger than the limit of {max_size:,} bytes")
    return data


def read_lines(path: Path) -> list[str]:
    """Return the lines of the UTF-8 or ATASCII file `path`, with invalid UTF-8 bytes as surrogate escapes.

    Raises `InputError` if the file is unreadable, too large, UTF-16 or binary.
    """
    data = read_bytes(path, MAX_SOURCE_SIZE).rstrip(b"\x1a")  # DOS editors append ^Z
    text = data.decode("utf-8-sig", errors="surrogateescape")
    if "\0" in text[:200] and text.startswith(("\udcff\udcfe", "\udcfe\udcff")):
        raise InputError(f"{path}: saved as UTF-16; save it as UTF-8")
    if _BINARY_START.match(text):
        raise InputError(f"{path}: not text, but a binary file")
    # A file has one kind of line ending. Among LFs, $9B is a character of a code page such as Windows-1252.
    if _is_atascii(text):
        # In ATASCII, CR and LF are graphics characters, and an inverse letter followed by $9B is valid UTF-8, so split
        # before decoding.
        return [line.decode("utf-8-sig", errors="surrogateescape") for line in data.rstrip(b"\r\n").split(b"\x9b")]
    return _LINE_END.split(text)


def _is_atascii(text: str) -> bool:
    """Return whether `text` ends its lines with $9B, which decodes to a surrogate escape outside a UTF-8 sequence.

    Either kind of file can contain the other's line ending as a character. $9B must be the more common, and also
    be the first or follow the last CR or LF.
    """
    lines = _LINE_END.split(text)
    return text.count("\udc9b") >= len(lines) and "\udc9b" in lines[0] + lines[-1]


def read_source_lines(path: Path) -> list[str]:
    """Return `read_lines(path)` without the empty string that follows a final line ending."""
    lines = read_lines(path)
    return lines if lines[-1] else lines[:-1]


def read_display_lines(path: Path) -> list[str]:
    """Return `read_source_lines(path)`, or an empty list if the file can no longer be read."""
    try:
        return read_source_lines(path)
    except InputError:
        return []


def write_atomically(path: Path, data: bytes) -> None:
    """Replace `path` with `data`. A failure, which raises `InputError`, or Ctrl-C leaves the old content."""
    with _report_write_errors(path):
        if path.exists() and not path.is_file():
            path.write_bytes(data)  # a pipe or device must not be replaced by a rename
        else:
            _replace_file(path.resolve(), data)


def check_writable(path: Path) -> None:
    """Raise `InputError` if `write_atomically` would fail for `path`, so that a long run can fail early."""
    from tempfile import TemporaryFile

    with _report_write_errors(path):
        TemporaryFile(dir=path.resolve().parent).close()


def is_read_only(path: Path) -> bool:
    """Return whether `path` is a file without write permission for its owner."""
    return path.is_file() and not path.stat().st_mode & stat.S_IWUSR


def is_older_than(path: Path, other_path: Path) -> bool:
    """Return whether `path` was written before `other_path` by more than one build or checkout can take."""
    return path.stat().st_mtime < other_path.stat().st_mtime - _BUILD_TOLERANCE_SECONDS


def create_numbered_file(directory: Path, stem: str, suffix: str) -> Path:
    """Create and return an empty file `stem`-N`suffix` in `directory`, with the lowest unused N."""
    candidates = (directory / f"{stem}-{number}{suffix}" for number in itertools.count(1))
    path = next(candidate for candidate in candidates if not candidate.exists(follow_symlinks=False))
    path.touch(exist_ok=False)
    return path


def write_numbered_file(directory: Path, stem: str, suffix: str, data: bytes) -> Path:
    """Write `data` to a new file named as in `create_numbered_file`, and return its path. A failure leaves no file."""
    path = create_numbered_file(directory, stem, suffix)
    try:
        write_atomically(path, data)
    except BaseException:
        path.unlink()
        raise
    return path


def get_data_root() -> Path:
    """Return retrokit's directory in the user's data directory."""
    from platformdirs import user_data_path

    return user_data_path("retrokit", appauthor=False)


@contextmanager
def lock_file(path: Path) -> Iterator[None]:
    """Exclude other threads and processes that lock `path` during the `with` block.

    The lock files are in the temporary directory, so that none appears beside the user's files.
    """
    import tempfile
    import zlib

    from filelock import FileLock

    directory = Path(tempfile.gettempdir(), f"retrokit-locks-{zlib.crc32(os.fsencode(Path.home())):08x}")
    with FileLock(directory / f"{zlib.crc32(os.fsencode(path.resolve())):08x}.lock"):
        yield


@contextmanager
def _report_write_errors(path: Path) -> Iterator[None]:
    """Reject a read-only `path`, and convert an `OSError` in the `with` block to `InputError`."""
    try:
        if is_read_only(path):  # a rename would replace it anyway, except on Windows
            raise InputError(f"{path}: cannot write it: it is read-only")
        yield
    except OSError as error:
        raise InputError(f"{path}: cannot write it: {error.strerror}") from error


def _replace_file(target: Path, data: bytes) -> None:
    temporary_path = target.with_name(f".{os.urandom(6).hex()}.tmp")
    try:
        with temporary_path.open("xb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())  # otherwise a power failure could leave the renamed file empty
        if target.exists():
            temporary_path.chmod(stat.S_IMODE(target.stat().st_mode))
        temporary_path.replace(target)
    finally:
        temporary_path.unlink(missing_ok=True)
