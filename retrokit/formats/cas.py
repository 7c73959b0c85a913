"""Cassette images (CAS): chunks, of which those named `data` are the tape's records."""

import struct
from collections.abc import Sequence

from retrokit.errors import InputError

MAGIC = b"FUJI"

_CHUNK = struct.Struct("<4sH2x")  # name, size of the data
_DATA_OFFSET, _DATA_SIZE = 3, 128  # a standard record has two sync bytes, its kind, the data and a checksum
_FULL_RECORD, _PARTIAL_RECORD, _END_RECORD = b"\xfc", b"\xfa", b"\xfe"
_SYNC = b"\x55\x55"
_LEADER_RECORD_COUNT = 4  # the records that pass while the OS waits for a leader


def parse_cas(data: bytes, file_name: str) -> tuple[bytes, ...]:
    """Return the records of the image `data`. Raises `InputError`, naming `file_name`, if it is unusable."""
    records, offset = [], 0
    while offset + _CHUNK.size <= len(data):
        name, size = _CHUNK.unpack_from(data, offset)
        offset += _CHUNK.size + size
        if offset > len(data):
            raise InputError(f"{file_name}: truncated CAS image: its last chunk lacks {offset - len(data):,} bytes")
        if name == b"data":
            records.append(data[offset - size : offset])
    if not records:
        raise InputError(f"{file_name}: the CAS image has no standard records; turbo and FSK tapes are not supported")
    return tuple(records)


def split_into_records(content: bytes) -> tuple[bytes, ...]:
    """Return the records that the OS writes for a file with `content`, padded to a whole record."""
    blocks = [_FULL_RECORD + content[offset : offset + _DATA_SIZE] for offset in range(0, len(content), _DATA_SIZE)]
    frames = ((_SYNC + block).ljust(_DATA_OFFSET + _DATA_SIZE, b"\0") for block in (*blocks, _END_RECORD))
    return tuple(frame + bytes([(sum(frame) - 1) % 255 + 1]) for frame in frames)  # SIO's sum with end-around carry


def read_first_file(records: tuple[bytes, ...]) -> bytes:
    """Return the data of the standard `records` up to the first end-of-file record."""
    parts = []
    for record in records:
        kind, data = record[_DATA_OFFSET - 1 : _DATA_OFFSET], record[_DATA_OFFSET : _DATA_OFFSET + _DATA_SIZE]
        if kind not in (_FULL_RECORD, _PARTIAL_RECORD) or len(data) < _DATA_SIZE:
            break
        parts.append(data if kind == _FULL_RECORD else data[: data[-1]])
    return b"".join(parts)


def skip_first_file(records: tuple[bytes, ...]) -> tuple[bytes, ...]:
    """Return the `records` after the first end-of-file record."""
    return records[_find_file_end(records) or len(records) :]


def skip_leader(records: Sequence[bytes], position: int) -> int:
    """Return the index in `records` of the first record that the OS reads after it opens the tape at `position`.

    The motor runs for ten seconds first. That passes the last records of a partly read file, and noise in the leader.
    """
    if position and not records[position - 1].startswith(_SYNC + _END_RECORD):
        position += _find_file_end(records[position : position + _LEADER_RECORD_COUNT])
    while position < len(records) and not records[position].startswith(_SYNC):
        position += 1
    return position


def _find_file_end(records: Sequence[bytes]) -> int:
    """Return the index after the first end-of-file record in `records`, or 0 if there is none."""
    return next((index + 1 for index, record in enumerate(records) if record.startswith(_SYNC + _END_RECORD)), 0)
