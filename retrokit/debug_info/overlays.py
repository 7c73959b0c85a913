"""The segments of a program that share addresses (overlays), and the banks that segments are in.

A build says neither in which bank nor when a segment is loaded, so both are found by comparing it with memory.
"""

import re
from collections.abc import Iterable
from copy import copy
from dataclasses import dataclass, field
from functools import cache, cached_property, lru_cache
from pathlib import Path

import numpy as np

from retrokit.file_io import read_display_lines
from retrokit.isa import OPCODES
from retrokit.machine.banks import BankMap
from retrokit.program import Program, SourceSpan

_MIN_LOADED_SIMILARITY = 0.75  # variables and self-modified code differ from the build
_MAX_LABEL_DISTANCE_LINES = 40  # comment lines between a label and its first byte
_WINDOW_SHIFT = 14


@dataclass(eq=False)
class ProgramSegment:
    """Contiguously assembled bytes. `bank` is None until they have been found in one."""

    index: int  # in load order
    address: int
    data: bytearray = field(default_factory=bytearray)
    spans: list[SourceSpan] = field(default_factory=list)
    bank: int | None = None

    def __contains__(self, address: int) -> bool:
        return 0 <= address - self.address < len(self.data)

    @property
    def address_slice(self) -> slice:
        return slice(self.address, self.address + len(self.data))

    @cached_property
    def program(self) -> Program:
        """A program of this segment's spans only."""
        return Program(b"", spans=tuple(self.spans))

    @cached_property
    def instructions(self) -> dict[int, bytes]:
        """The bytes of each instruction, by address."""
        instructions = {}
        for span in self.spans:
            offset = 0
            while span.is_code and offset < len(span.data):
                size = OPCODES[span.data[offset]].mode.size
                instructions[span.address + offset] = span.data[offset : offset + size]
                offset += size
        return instructions

    def overlaps(self, other: ProgramSegment) -> bool:
        """Return whether this segment and `other` have an address in common."""
        return other.address in self or self.address in other

    def measure_similarity(self, banks: BankMap, bank: int | None) -> float:
        """Return the fraction of the segment that `bank` of `banks` holds. Zeros do not count: RAM starts as zeros."""
        memory = np.frombuffer(banks.read_memory(bank, self.address, len(self.data)), np.uint8)
        data = np.frombuffer(self.data, np.uint8)[: len(memory)]
        return int(np.count_nonzero((memory == data) & (data != 0))) / max(int(np.count_nonzero(data)), 1)


@lru_cache(maxsize=8)
def _build_segments(program: Program, has_banks: bool) -> list[ProgramSegment]:
    segments: list[ProgramSegment] = []
    for span in (span for span in program.spans if span.size):
        last = segments[-1] if segments else None
        is_adjacent = last and span.address == last.address_slice.stop
        if not last or not is_adjacent or (has_banks and (span.address ^ last.address) >> _WINDOW_SHIFT):
            segments.append(last := ProgramSegment(len(segments), span.address))
        last.data.extend(span.data.ljust(span.size, b"\0")[: span.size])
        last.spans.append(span)
    return segments


class SegmentTable:
    """The segments of `program`, in load order. With `has_banks`, a segment ends at the edge of a bank window."""

    def __init__(self, program: Program, has_banks: bool) -> None:
        self.segments = [copy(segment) for segment in _build_segments(program, has_banks)]  # each gets its own bank
        self._segment_counts = np.zeros(0x10000, np.int32)
        for segment in self.segments:
            self._segment_counts[segment.address_slice] += 1
        self.overlays = [
            segment for segment in self.segments if (self._segment_counts[segment.address_slice] > 1).any()
        ]
        self._read_lines = cache(lambda path: read_display_lines(Path(path)))

    def is_shared(self, address: int) -> bool:
        """Return whether more than one segment covers `address`."""
        return bool(self._segment_counts[address] > 1)

    def locate_segments(self, banks: BankMap, segments: Iterable[ProgramSegment]) -> None:
        """Set the bank of each of `segments` that has none yet and is now in one of `banks`."""
        for segment in (segment for segment in segments if segment.bank is None):
            similarities = {bank: segment.measure_similarity(banks, bank) for bank in banks.list_banks(segment.address)}
            for bank in sorted(similarities, key=lambda bank: -similarities[bank]):
                if similarities[bank] >= _MIN_LOADED_SIMILARITY and not self._has_rival(segment, banks, bank):
                    segment.bank = bank
                    break

    def _has_rival(self, segment: ProgramSegment, banks: BankMap, bank: int) -> bool:
        """Return whether `bank` holds another segment in place of `segment`. Equal segments take banks in order."""
        similarity = segment.measure_similarity(banks, bank)
        for other in self.overlays:
            if other is not segment and other.overlaps(segment) and other.bank in (None, bank):
                has_priority = other.bank == bank or other.index < segment.index
                if (other.measure_similarity(banks, bank), has_priority) > (similarity, False):
                    return True
        return False

    def find_label_segment(self, label: str, address: int) -> ProgramSegment | None:
        """Return the segment that defines `label` at `address`, or None if that is unknown.

        A build does not record the segment of a label, so the label is searched for in the source text.
        """
        candidates = [segment for segment in self.segments if address in segment]
        if len(candidates) == 1:
            return candidates[0]
        pattern = re.compile(rf"(?i)^\s*(\.\w+\s+)?{re.escape(label.rpartition('.')[2])}(?!\w)")
        matches = (
            segment for segment in reversed(candidates) if any(map(pattern.match, self._list_lines(segment, address)))
        )
        return next(matches, None)

    def _list_lines(self, segment: ProgramSegment, address: int) -> Iterable[str]:
        """Yield the lines that generated `address` in `segment`, and the lines without bytes directly above them."""
        span = segment.program.span_at(address)
        for path, line_number, _ in (*span.callers, span.location) if span else ():
            lines = self._read_lines(path)
            for number in range(line_number, max(line_number - _MAX_LABEL_DISTANCE_LINES, 0), -1):
                if number < line_number and (path, number) in self._generating_lines:
                    break
                yield from lines[number - 1 : number]

    @cached_property
    def _generating_lines(self) -> set[tuple[str, int]]:
        spans = (span for segment in self.segments for span in segment.spans)
        return {location[:2] for span in spans for location in (*span.callers, span.location)}
