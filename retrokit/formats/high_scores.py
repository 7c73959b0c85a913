"""The game library's high-score file. docs/games.md specifies the format."""

from collections import Counter
from itertools import accumulate, batched

_HEADER = b"RKHS\x01"
_NAME_LENGTH, _ENTRY_SIZE, _ENTRY_COUNT = 8, 14, 7
_FILE_SIZE = len(_HEADER) + _ENTRY_COUNT * _ENTRY_SIZE + 2


def is_score_file(data: bytes) -> bool:
    """Return whether `data` is a complete score file with a valid checksum."""
    return len(data) == _FILE_SIZE and data.startswith(_HEADER) and data == _append_checksum(data[:-2])


def merge_score_files(new_file: bytes, stored_file: bytes) -> bytes:
    """Return a file with the best entries of `new_file` and `stored_file`. In a tie, `new_file` ranks higher."""
    new_entries, stored_entries = (
        list(batched(data[len(_HEADER) : -2], _ENTRY_SIZE, strict=True)) for data in (new_file, stored_file)
    )
    entries = [*new_entries, *(Counter(stored_entries) - Counter(new_entries)).elements()]
    entries.sort(key=lambda entry: entry[_NAME_LENGTH:], reverse=True)
    return _append_checksum(_HEADER + b"".join(map(bytes, entries[:_ENTRY_COUNT])))


def _append_checksum(data: bytes) -> bytes:
    return data + bytes((sum(data) & 0xFF, sum(accumulate(data)) & 0xFF))
