"""An append-only list of timed input events, compressed in chunks so that long runs use little memory."""

import marshal
import zlib
from collections.abc import Iterable
from functools import lru_cache
from itertools import accumulate, pairwise
from typing import NamedTuple

_CHUNK_LENGTH = 1024


class InputEvent(NamedTuple):
    """Sets the control or CPU register `name` to `value`. For "memory", stores `data` at the address `value`."""

    name: str
    value: int
    data: bytes = b""


type TimedInputEvent = tuple[int, InputEvent]


class InputLog:
    """An append-only sequence of `entries`, so that any number of snapshots can share it."""

    def __init__(self, entries: Iterable[TimedInputEvent] = ()) -> None:
        self._compressed_chunks: tuple[bytes, ...] = ()
        self._open_chunk: list[TimedInputEvent] = []
        for entry in entries:
            self.append(entry)

    def __len__(self) -> int:
        return len(self._compressed_chunks) * _CHUNK_LENGTH + len(self._open_chunk)

    def __getitem__(self, index: int) -> TimedInputEvent:
        return self._get_chunk(index // _CHUNK_LENGTH)[index % _CHUNK_LENGTH]

    def append(self, entry: TimedInputEvent) -> None:
        """Add `entry`, and compress the last chunk when it is full."""
        self._open_chunk.append(entry)
        if len(self._open_chunk) == _CHUNK_LENGTH:
            self._compressed_chunks, self._open_chunk = (
                (*self._compressed_chunks, _compress_chunk(self._open_chunk)),
                [],
            )

    def copy_prefix(self, entry_count: int) -> InputLog:
        """Return a new log with the first `entry_count` entries."""
        chunk_count, remainder = divmod(entry_count, _CHUNK_LENGTH)
        log = InputLog()
        log._compressed_chunks, log._open_chunk = (
            self._compressed_chunks[:chunk_count],
            self._get_chunk(chunk_count)[:remainder],
        )
        return log

    def _get_chunk(self, chunk_index: int) -> list[TimedInputEvent]:
        return (
            _decompress_chunk(self._compressed_chunks[chunk_index])
            if chunk_index < len(self._compressed_chunks)
            else self._open_chunk
        )


def _compress_chunk(entries: list[TimedInputEvent]) -> bytes:
    """Compress `entries` by column, with delta-encoded cycles, because the columns are repetitive."""
    cycles, events = zip(*entries, strict=True)
    cycle_deltas = [later - earlier for earlier, later in pairwise((0, *cycles))]
    return zlib.compress(marshal.dumps((cycle_deltas, *zip(*events, strict=True))))


@lru_cache(maxsize=4)
def _decompress_chunk(compressed: bytes) -> list[TimedInputEvent]:
    cycle_deltas, *columns = marshal.loads(zlib.decompress(compressed))
    return list(zip(accumulate(cycle_deltas), map(InputEvent, *columns, strict=True), strict=True))
