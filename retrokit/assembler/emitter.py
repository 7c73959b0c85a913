"""Passes the bytes of each statement to the object writer, records the source map and patches skip branches."""

from collections.abc import Callable
from typing import NamedTuple, NoReturn

from retrokit.assembler import limits
from retrokit.assembler.object_writer import ObjectWriter
from retrokit.assembler.state import ExpansionStack, LocationCounter
from retrokit.errors import Location
from retrokit.program import SourceSpan
from retrokit.source.diagnostics import SourceError

_new_tuple = tuple.__new__  # faster than a NamedTuple's generated constructor


class PendingSkip(NamedTuple):
    """The branch of a skip instruction such as `sne`, whose displacement is the size of the next statement."""

    chunk: bytearray
    offset: int
    span_index: int
    location: Location


class Emitter:
    """The output of one pass. Only the final pass writes bytes."""

    def __init__(
        self,
        counter: LocationCounter,
        expansion: ExpansionStack,
        report_error: Callable[[str], None],
        abort_build: Callable[[str], NoReturn],
    ) -> None:
        self._counter = counter
        self._expansion = expansion
        self._report_error = report_error
        self._abort_build = abort_build
        self.writer = ObjectWriter()
        self.spans: list[SourceSpan] = []
        self.reserved_ranges: list[range] = []  # allocated without loading, as by `.ds` and `org *+2`
        self.previous_statement_address = 0  # of the last statement that emitted bytes
        self.pending_skip: PendingSkip | None = None
        self.is_skip_requested = False  # the bytes of the next write are a skip branch
        self.missing_origin_location: Location | None = None  # of the first bytes before any org
        self.has_code_without_origin = False

    def write_bytes(self, address: int, data: bytes, is_code: bool, location: Location) -> None:
        """Write `data`, which runs at `address`, and map it to `location` as code or data according to `is_code`."""
        self.previous_statement_address = address
        writer = self.writer
        size = len(data)
        load_address = address + self._counter.load_offset
        if (address + size > 0x10000 or load_address + size > 0x10000) and (writer.has_headers or is_code):
            raise SourceError("this statement extends past the end of memory at $FFFF")
        if not writer.is_enabled:
            return
        try:
            offset = writer.write(load_address, data)
        except OverflowError:
            self._abort_build(f"the output is larger than the limit of {limits.MAX_OUTPUT_SIZE:,} bytes")
        if self.pending_skip:
            self.patch_skip(self.pending_skip, size)
            self.pending_skip = None
        if self.is_skip_requested:
            self.pending_skip = PendingSkip(writer.current_chunk, offset, len(self.spans), location)
            self.is_skip_requested = False
        if not writer.has_origin and writer.has_headers:
            self.missing_origin_location = self.missing_origin_location or location
            self.has_code_without_origin |= is_code
        elif writer.has_origin and address + size <= 0x10000:
            self.spans.append(
                _new_tuple(SourceSpan, (address, size, location, is_code, self._expansion.callers, data, ()))
            )

    def patch_skip(self, skip: PendingSkip, size: int) -> None:
        """Set the displacement of `skip` to `size`, in the output and in the source map."""
        if size > 127:
            self._report_error(f"this statement is {size} bytes long; the preceding skip reaches at most 127")
            return
        skip.chunk[skip.offset + 1] = size
        if skip.span_index < len(self.spans):
            data = bytes((skip.chunk[skip.offset], size))
            self.spans[skip.span_index] = self.spans[skip.span_index]._replace(data=data)

    def move_to(self, address: int) -> None:
        """Set the location counter to `address`, and start a segment unless the current one continues there."""
        if address != self._counter.pc or not self.writer.has_origin:
            self._counter.pc = address
            self.writer.start_segment()

    def reserve_bytes(self, size: int) -> None:
        """Advance the location counter by `size` without writing bytes."""
        end_address = self._counter.pc + size
        if end_address < 0 or (end_address > 0x10000 and self.writer.has_headers):
            self._report_error(f"{size} bytes from ${self._counter.pc:04X} do not fit in memory")
        if size:
            self.reserved_ranges.append(range(self._counter.pc, end_address))
            self.move_to(end_address)
