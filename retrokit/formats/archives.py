"""ZIP and gzip archives, unpacked in memory within a size limit."""

import io
import zlib
from collections.abc import Collection
from pathlib import PurePosixPath

from retrokit.errors import InputError

ZIP_MAGIC, GZIP_MAGIC = b"PK\x03\x04", b"\x1f\x8b"
MAX_UNPACKED_SIZE = 64 << 20


def unpack_gzip(data: bytes, file_name: str) -> bytes:
    """Return the content of the gzip file `data`. Raises `InputError`, naming `file_name`, if it is unusable."""
    import gzip

    try:
        content = gzip.GzipFile(fileobj=io.BytesIO(data)).read(MAX_UNPACKED_SIZE + 1)
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"{file_name}: damaged gzip archive: {error}") from error
    _check_size(len(content), file_name)
    return content


def unpack_zip(data: bytes, file_name: str, suffixes: Collection[str]) -> dict[str, bytes]:
    """Return the content of each member of the ZIP file `data` whose suffix is in `suffixes`, by member name.

    Raises `InputError`, naming `file_name`, if the archive is unusable.
    """
    import lzma
    import zipfile

    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            members = [
                member
                for member in archive.infolist()
                # macOS adds a hidden companion for each file.
                if (path := PurePosixPath(member.filename)).suffix.lower() in suffixes and not path.name.startswith(".")
            ]
            _check_size(sum(member.file_size for member in members), file_name)
            return {member.filename: archive.read(member) for member in members}
    except (zipfile.BadZipFile, OSError, EOFError, ValueError, RuntimeError, zlib.error, lzma.LZMAError) as error:
        raise InputError(f"{file_name}: damaged or unsupported ZIP archive: {error}") from error


def _check_size(size: int, file_name: str) -> None:
    if size > MAX_UNPACKED_SIZE:
        raise InputError(f"{file_name}: it unpacks to more than the limit of {MAX_UNPACKED_SIZE:,} bytes")
