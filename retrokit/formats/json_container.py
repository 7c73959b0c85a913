"""The container of saved states and recordings: one JSON object, compressed with gzip, whose CRC detects corruption."""

import base64
import gzip
import io
import json
import zlib
from collections.abc import Mapping
from typing import Literal

from retrokit.errors import InputError
from retrokit.formats.json_object import JsonObject

type ContainerKind = Literal["saved state", "recording"]

VERSION = 2
MAX_FILE_SIZE = 256 << 20  # compressed or uncompressed

_GZIP_MAGIC = b"\x1f\x8b"


def serialize_container(kind: ContainerKind, fields: Mapping[str, object]) -> bytes:
    """Return the file of type `kind` that contains `fields`. Values of type `bytes` are encoded in base 64."""
    document = {"format": f"retrokit {kind}", "version": VERSION, **fields}
    text = json.dumps(document, separators=(",", ":"), default=lambda data: base64.b64encode(data).decode())
    if len(text) > MAX_FILE_SIZE:
        raise InputError(f"the {kind} would be larger than the limit of {MAX_FILE_SIZE:,} bytes, and could not be read")
    return gzip.compress(text.encode(), compresslevel=6, mtime=0)


def parse_container(data: bytes, file_name: str, kind: ContainerKind) -> JsonObject:
    """Return the fields of `data`, read from `file_name`. Raises `InputError` unless it is a valid `kind` file."""
    if not data.startswith(_GZIP_MAGIC):
        raise InputError(f"{file_name}: not a retrokit {kind}{'' if data else ': it is empty'}")
    try:
        text = gzip.GzipFile(fileobj=io.BytesIO(data)).read(MAX_FILE_SIZE + 1)
    except EOFError as error:
        raise InputError(f"{file_name}: damaged: it is truncated") from error
    except (OSError, zlib.error) as error:
        raise InputError(f"{file_name}: damaged: its content does not match its checksum") from error
    if len(text) > MAX_FILE_SIZE:
        raise InputError(f"{file_name}: it unpacks to more than the limit of {MAX_FILE_SIZE:,} bytes")
    try:
        document = json.loads(text)
        format_name = str(document["format"])
    except (ValueError, LookupError, TypeError, RecursionError) as error:
        raise InputError(f"{file_name}: not a retrokit {kind}") from error
    if format_name != f"retrokit {kind}":
        raise InputError(f"{file_name}: not a {kind}, but a {format_name[:40]!r}")
    fields = JsonObject(document, lambda problem: InputError(f"{file_name}: damaged: the field {problem}"))
    if (version := fields.get_unsigned("version")) > VERSION:
        raise InputError(f"{file_name}: a {kind} of version {version}, from a later retrokit; the maximum is {VERSION}")
    return fields
