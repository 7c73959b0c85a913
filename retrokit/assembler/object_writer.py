"""Builds the object file: segments, their headers and filled gaps, according to `opt`."""

from retrokit.assembler import limits
from retrokit.formats import xex
from retrokit.program import Segment
from retrokit.source.diagnostics import SourceError

FILL_BYTE = b"\xff"


class ObjectWriter:
    """Accumulates the output as chunks of contiguous bytes."""

    def __init__(self) -> None:
        self.has_headers = True  # opt h
        self.fills_gaps = False  # opt f
        self.is_enabled = True  # opt o
        self.has_origin = False
        self._chunks: list[tuple[int | None, bytes | None, bytearray]] = []  # address, header prefix, data
        self._chunk_data = bytearray()
        self._next_address = -1  # the load address that continues the last chunk
        self._gap_start: int | None = None
        self._needs_header = False
        self._magic = xex.MAGIC  # the prefix of the next header
        self._has_custom_magic = False
        self._size = 0

    def set_options(self, has_headers: bool, fills_gaps: bool, is_enabled: bool) -> None:
        """Apply `opt h` (`has_headers`), `opt f` (`fills_gaps`) and `opt o` (`is_enabled`)."""
        if has_headers != self.has_headers or is_enabled != self.is_enabled:
            self._needs_header |= is_enabled != self.is_enabled
            self._end_chunk()
        self.has_headers, self.fills_gaps, self.is_enabled = has_headers, fills_gaps, is_enabled

    def start_segment(self, may_fill: bool = True) -> None:
        """Start a new segment at the next write. With `opt f+` and `may_fill`, fill the gap instead."""
        self.has_origin = self._needs_header = True
        self._end_chunk()
        if not (self.fills_gaps and may_fill):
            self._gap_start = None

    def set_header_prefix(self, magic: bytes) -> None:
        """Start a segment whose header is preceded by `magic` instead of $FF $FF, for `org [bytes]`."""
        self.start_segment(may_fill=False)
        self._magic = magic
        self._has_custom_magic = True

    def write(self, address: int, data: bytes) -> int:
        """Append `data`, which loads at `address`, and return its offset in `current_chunk`.

        Raises `OverflowError` at the output size limit.
        """
        if address != self._next_address:
            self._begin_chunk(address)
        offset = len(self._chunk_data)
        self._chunk_data += data
        self._next_address = address + len(data)
        self._size += len(data)
        if self._size > limits.MAX_OUTPUT_SIZE:
            raise OverflowError
        return offset

    def write_raw(self, data: bytes) -> None:
        """Append `data` to the file, outside any segment."""
        self._end_chunk()
        self._chunks.append((None, None, bytearray(data)))

    @property
    def current_chunk(self) -> bytearray:
        """The chunk that `write` last appended to, for patching."""
        return self._chunk_data

    def _end_chunk(self) -> None:
        if self._next_address >= 0:
            self._gap_start = self._next_address
        self._next_address = -1

    def _begin_chunk(self, address: int) -> None:
        self._end_chunk()
        if self._needs_header and self.fills_gaps and self._gap_start is not None and self._chunks:
            gap, start = address - self._gap_start, self._gap_start
            self._gap_start = None
            if gap < 0:
                raise SourceError(f"opt f+ cannot fill backwards, from ${start:04X} to ${address:04X}")
            if self._size + gap > limits.MAX_OUTPUT_SIZE:
                raise OverflowError
            self._chunk_data += FILL_BYTE * gap
            self._size += gap
        else:
            self._chunk_data = bytearray()
            if self._has_custom_magic and not self.has_headers:
                self.write_raw(self._magic)
            header_prefix = self._magic if self._needs_header and self.has_headers else None
            self._chunks.append((address if self.has_origin else None, header_prefix, self._chunk_data))
            if self._needs_header:
                self._magic = b""
        self._needs_header = self._has_custom_magic = False

    def serialize(self) -> bytes:
        """Return the content of the object file."""
        parts: list[bytes | bytearray] = []
        for address, header_prefix, data in self._chunks:
            if address is not None and header_prefix is not None:
                header = xex.pack_segment_header(address, len(data))
                parts += (b"" if header_prefix == xex.MAGIC and address == 0xFFFF else header_prefix, header)
            parts.append(data)
        return b"".join(parts)

    def get_segments(self) -> tuple[Segment, ...]:
        """Return the chunks that have a load address, as segments."""
        return tuple(Segment(address, bytes(data)) for address, _, data in self._chunks if address is not None)
