"""Follows which banks and overlays a trace executes in, for analyzers whose tables have one row per address."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from retrokit.analysis.memory_map import ADDRESS_SPACE_SIZE
from retrokit.debug_info.overlays import ProgramSegment, SegmentTable
from retrokit.harness.atari import Atari
from retrokit.harness.observers import StructArray, Subscription
from retrokit.machine.banks import BankMap, BankSelection
from retrokit.trace.buffer import REPEAT

_LOOKAHEAD_ENTRY_COUNT = 256  # exceeds the iteration of a REPEAT entry


class TracePart(NamedTuple):
    """Trace entries during which the banks and the loaded segments are constant."""

    entries: StructArray
    end_cycle: int
    selection: BankSelection


class OverlayFollower:
    """Cuts the trace of `atari` wherever other code comes to occupy an address.

    Each of `swap_listeners` is called between two parts with a segment, and whether it has been loaded or unloaded.
    """

    def __init__(self, atari: Atari) -> None:
        self._atari = atari
        self.swap_listeners: list[Callable[[ProgramSegment, bool], object]] = []
        self.resynchronize()
        self.table = SegmentTable(atari.medium.program, self.banks.has_banks)
        code = [segment for segment in self.table.overlays if any(span.is_code for span in segment.spans)]
        self.overlays = [segment for segment in code if sum(map(segment.overlaps, code)) > 1]
        self.loaded_segments: list[ProgramSegment] = []
        self._patterns = {segment: _build_patterns(segment) for segment in self.overlays}
        self._unloaded_patterns = np.zeros((2, ADDRESS_SPACE_SIZE), np.int32)
        for segment in self.overlays:
            self._unloaded_patterns[1, list(segment.instructions)] = -1  # no instruction matches
        self._loaded_patterns = self._unloaded_patterns.copy()

    def subscribe(self) -> list[Subscription]:
        """Follow the bank switches that are in no trace, until the returned subscriptions are closed."""
        return [self._atari.observe.jumps(self.resynchronize), self._atari.observe.stores(self._apply_store)]

    def resynchronize(self) -> None:
        """Continue from the machine's current state."""
        self.banks = BankMap(self._atari.core)
        self._selection = self.banks.get_selection()

    def split_trace(self, entries: StructArray) -> Iterator[TracePart]:
        """Yield the parts of `entries`, which the machine has just executed."""
        end_cycle, selection = self._atari.cycles, self._selection
        if not (self.banks.has_banks or self.overlays):
            yield TracePart(entries, end_cycle, selection)
            return
        self.table.locate_segments(self.banks, self.overlays)
        index = 0
        for bank_entries, selection, _ in self.banks.split_trace(entries, self._selection):
            self._load_mapped_segments(selection)
            for part in self._split_at_overlays(bank_entries, selection):
                index += len(part)
                yield TracePart(part, int(entries["cycle"][index]) if index < len(entries) else end_cycle, selection)
        self._selection = self.banks.get_selection()

    def _apply_store(self, address: int, data: bytes, _: str) -> None:
        self._selection = self._selection.apply_store(address, data)

    def _list_mapped_segments(self, selection: BankSelection) -> list[ProgramSegment]:
        return [item for item in self.overlays if item.bank == self.banks.get_bank(item.address, selection)]

    def _load_mapped_segments(self, selection: BankSelection) -> None:
        mapped_segments = self._list_mapped_segments(selection)
        for segment in mapped_segments:
            if not any(segment.overlaps(other) and other in mapped_segments for other in self.loaded_segments):
                self._load_segment(segment)

    def _split_at_overlays(self, entries: StructArray, selection: BankSelection) -> Iterator[StructArray]:
        start_index = index = 0
        while self.overlays and len(mismatches := _find_mismatches(entries[index:], self._loaded_patterns, 0)):
            index += int(mismatches[0])
            if segment := self._identify_segment(entries[index : index + _LOOKAHEAD_ENTRY_COUNT], selection):
                cut_index = start_index + self._find_entry_index(entries[start_index:], index - start_index, segment)
                if cut_index > start_index:
                    yield entries[start_index:cut_index]
                start_index = cut_index
                self._load_segment(segment)
            else:
                self._ignore_address(int(entries["pc"][index]))
            index += 1
        yield entries[start_index:]

    def _identify_segment(self, entries: StructArray, selection: BankSelection) -> ProgramSegment | None:
        """Return the segment that has the first instruction of `entries`, and the longest run of the others."""
        pc, mapped_segments, scores = int(entries["pc"][0]), self._list_mapped_segments(selection), {}
        for segment in (segment for segment in self.overlays if pc in segment.instructions):
            own_entries = entries[(entries["pc"] >= segment.address) & (entries["pc"] < segment.address_slice.stop)]
            mismatches = _find_mismatches(own_entries, self._patterns[segment], segment.address)
            if matching_count := int(mismatches[0]) if len(mismatches) else len(entries):
                scores[segment] = segment in mapped_segments, matching_count
        return max(scores, key=scores.__getitem__, default=None)

    def _find_entry_index(self, entries: StructArray, index: int, segment: ProgramSegment) -> int:
        """Return where `entries` enter `segment`, which runs at `index`. Overlays can begin with the same code."""
        while index:
            pc, opcode, event = entries[index - 1][["pc", "opcode", "event"]].item()
            if event != REPEAT and segment.instructions.get(pc, b"")[:1] != bytes([opcode]):
                break
            index -= 1
        following = entries[index : index + _LOOKAHEAD_ENTRY_COUNT]
        repeats = np.flatnonzero(following["event"] == REPEAT)  # each needs its iteration in the same part
        return index + int((repeats - following["operand"][repeats]).min(initial=0))

    def _ignore_address(self, address: int) -> None:
        """Stop comparing the instruction at `address`: it modifies itself, or it has no source."""
        self._loaded_patterns[:, address] = self._unloaded_patterns[:, address] = 0
        for segment in (segment for segment in self.loaded_segments if address in segment):
            self._patterns[segment][:, address - segment.address] = 0

    def _load_segment(self, segment: ProgramSegment) -> None:
        for other in [other for other in self.loaded_segments if other.overlaps(segment)]:
            self.loaded_segments.remove(other)
            self._loaded_patterns[:, other.address_slice] = self._unloaded_patterns[:, other.address_slice]
            for listener in self.swap_listeners:
                listener(other, False)
        self.loaded_segments.append(segment)
        patterns, unloaded_patterns = self._patterns[segment], self._unloaded_patterns[:, segment.address_slice]
        self._loaded_patterns[:, segment.address_slice] = np.where(patterns[0], patterns, unloaded_patterns)
        for listener in self.swap_listeners:
            listener(segment, True)


class SegmentRows:
    """Gives each overlay of `follower` its own rows of `table`, which has a row per address for one or more kinds."""

    def __init__(self, follower: OverlayFollower, table: StructArray) -> None:
        self._table = table
        kind_offsets = np.arange(0, len(table), ADDRESS_SPACE_SIZE)
        self._keys = {
            segment: np.add.outer(kind_offsets, np.fromiter(segment.instructions, int)).ravel()
            for segment in follower.overlays
        }
        self._unloaded_rows = {segment: np.zeros(len(keys), table.dtype) for segment, keys in self._keys.items()}
        follower.swap_listeners.append(self._swap_rows)

    def get_table(self, segment: ProgramSegment | None) -> StructArray:
        """Return the table with the rows of the overlay `segment` only, or for another segment without any such."""
        if not self._keys:
            return self._table
        if segment in self._keys:
            table, keys = np.zeros(len(self._table), self._table.dtype), self._keys[segment]
            table[keys] = self._unloaded_rows.get(segment, self._table[keys])
            return table
        table = self._table.copy()
        for loaded_segment in self._keys.keys() - self._unloaded_rows.keys():
            table[self._keys[loaded_segment]] = 0
        return table

    def _swap_rows(self, segment: ProgramSegment, is_loaded: bool) -> None:
        keys = self._keys[segment]
        if is_loaded:
            self._table[keys] = self._unloaded_rows.pop(segment)
        else:
            self._unloaded_rows[segment], self._table[keys] = self._table[keys], 0


def _build_patterns(segment: ProgramSegment) -> StructArray:
    """Return a mask and a value for each address of `segment`, which its instruction there matches."""
    patterns = np.zeros((2, len(segment.data)), np.int32)
    for address, data in segment.instructions.items():
        patterns[:, address - segment.address] = 256 ** len(data) - 1, int.from_bytes(data, "little")
    return patterns


def _find_mismatches(entries: StructArray, patterns: StructArray, first_address: int) -> StructArray:
    """Return the indices of the instructions in `entries` that differ from `patterns`, which start at that address."""
    masks, values = patterns[:, entries["pc"] - first_address]
    codes = entries["opcode"] | entries["operand"].astype(np.int32) << 8
    return np.flatnonzero((codes & masks != values) & (entries["event"] == 0))
