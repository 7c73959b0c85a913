"""The Atari DOS executable (XEX): a sequence of segments, each preceded by its first and last address."""

import struct
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from retrokit.errors import InputError
from retrokit.program import Segment

MAGIC = b"\xff\xff"
RUNAD = 0x02E0
INITAD = 0x02E2
STARTUP_ADDRESS = 0x100  # of the INITAD routine that the QUICK compiler adds
MAX_FILE_SIZE = 16 << 20
SPARTA_MAGICS = (b"\xfa\xff", b"\xfe\xff")
SUFFIXES = (".xex", ".obx", ".com")

_ADDRESS_PAIR = struct.Struct("<HH")


class _SegmentHeader(NamedTuple):
    """A segment's address range, and the file offset of its data."""

    first_address: int
    last_address: int
    offset: int


class Executable(NamedTuple):
    """The segments of a file in load order, with notices about any recoverable corruption."""

    segments: tuple[Segment, ...]
    notices: tuple[str, ...] = ()


def parse_xex(data: bytes, file_name: str = "the program") -> Executable:
    """Split `data` into segments, accepting a truncated file as DOS does. Raises `InputError`, naming `file_name`."""
    if data.startswith(SPARTA_MAGICS):
        raise InputError(f"{file_name}: a SpartaDOS X executable, which retrokit does not load")
    if not data.startswith(MAGIC):
        raise InputError(
            f"{file_name}: not an Atari executable: {'it does not start with FF FF' if data else 'it is empty'}"
        )
    blocks = list(iterate_segments(data))
    segments = tuple(segment for segment, _ in blocks if segment.data)
    (first_address, content), end = blocks[-1] if blocks else (Segment(0, b""), 0)
    notices = []
    if end > len(data):
        size = len(content) + end - len(data)
        address_range = f"${first_address:04X}-${first_address + size - 1:04X}"
        notices.append(f"{file_name}: truncated: the segment {address_range} has {len(content)} of its {size} bytes")
    elif end < len(data):
        # After an INITAD routine the remainder may be data that it reads, or the routine may never return.
        if (header := _read_segment_header(data, end)) and all(
            find_vector_value(segment, INITAD) is None for segment in segments
        ):
            raise InputError(
                f"{file_name}: damaged: the segment at file offset {end} ends (${header.last_address:04X}) "
                f"before it starts (${header.first_address:04X})"
            )
        notices.append(f"{file_name}: {len(data) - end} extra byte(s) after the last segment are not loaded")
    if not segments:
        raise InputError(f"{file_name}: damaged: it holds no segment")
    return Executable(segments, tuple(notices))


def iterate_segments(data: bytes, file_offset: int = 0) -> Iterator[tuple[Segment, int]]:
    """Yield each segment of `data` with its declared end offset, from `file_offset` to the first invalid header."""
    while (header := _read_segment_header(data, file_offset)) and header.first_address <= header.last_address:
        file_offset = header.offset + header.last_address - header.first_address + 1
        yield Segment(header.first_address, data[header.offset : file_offset]), file_offset


def _read_segment_header(data: bytes, file_offset: int) -> _SegmentHeader | None:
    start = file_offset + len(MAGIC) if data.startswith(MAGIC, file_offset) else file_offset
    end = start + _ADDRESS_PAIR.size
    if end > len(data):
        return None
    first_address, last_address = _ADDRESS_PAIR.unpack_from(data, start)
    return _SegmentHeader(first_address=first_address, last_address=last_address, offset=end)


def pack_segment_header(address: int, size: int) -> bytes:
    """Return the header for `size` bytes at `address`. Address $FFFF is ambiguous without the magic number first."""
    addresses = _ADDRESS_PAIR.pack(address, address + size - 1)
    return MAGIC + addresses if address == 0xFFFF else addresses


def serialize_xex(segments: Iterable[Segment]) -> bytes:
    """Return the XEX file that loads `segments` in order."""
    body = b"".join(pack_segment_header(address, len(data)) + data for address, data in segments if data)
    return MAGIC + body if body and not body.startswith(MAGIC) else body


def find_vector_value(segment: Segment, vector: int) -> int | None:
    """Return the word that `segment` stores at `vector` (RUNAD or INITAD), or None unless it covers both bytes."""
    offset = vector - segment.address
    if 0 <= offset <= len(segment.data) - 2:
        return int.from_bytes(segment.data[offset : offset + 2], "little")
    return None


def get_default_run_address(segments: Sequence[Segment]) -> int | None:
    """Return the start address of `segments` without RUNAD: the first segment, or None if INITAD points into it."""
    first_segment = next((segment for segment in segments if not RUNAD <= segment.address <= INITAD + 1), None)
    if first_segment is None:
        return None
    addresses = range(first_segment.address, first_segment.address + len(first_segment.data))
    return (
        None if any(find_vector_value(segment, INITAD) in addresses for segment in segments) else first_segment.address
    )


def has_startup_code(segments: Sequence[Segment]) -> bool:
    """Return whether `segments` begin with QUICK's startup code, which only completes the loading of the others."""
    return bool(segments) and segments[0].address == STARTUP_ADDRESS and segments[0].data[3:8] == b"QUICK"


def expand_startup_code(segments: Sequence[Segment]) -> list[Segment]:
    """Return `segments` with QUICK's startup code, if any, replaced by the zeros that it writes."""
    if not has_startup_code(segments):
        return list(segments)
    code, _, *others = segments
    table = code.data[len(code.data) - 4 * code.data[8] :]
    return [*(Segment(address, bytes(size)) for address, size in struct.iter_unpack("<2H", table)), *others]
