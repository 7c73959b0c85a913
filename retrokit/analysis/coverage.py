"""Line coverage: how often each source line has executed."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from itertools import groupby
from pathlib import Path

import numpy as np

from retrokit.analysis.memory_map import ADDRESS_SPACE_SIZE
from retrokit.analysis.overlay_trace import OverlayFollower, SegmentRows
from retrokit.debug_info.overlays import ProgramSegment
from retrokit.harness.atari import Atari
from retrokit.harness.medium import Medium
from retrokit.harness.observers import StructArray, Subscription
from retrokit.jit import loader
from retrokit.jit.structs import Int64Array
from retrokit.program import SourceSpan

type LineCounts = Mapping[str, Mapping[int, int]]  # path -> line number -> execution count


class Coverage:
    """Accumulates execution counts over any number of machines and programs."""

    def __init__(self) -> None:
        self._address_counts: dict[Medium, Int64Array] = {}
        self._overlay_counts: list[tuple[list[ProgramSegment], SegmentRows]] = []  # one for each machine
        self._merged_counts: list[LineCounts] = []

    def attach(self, atari: Atari) -> Subscription:
        """Count the instructions that `atari` executes until the returned subscription is closed."""
        count_instructions = loader.load_function("retrokit.analysis.instruction_counts", "count_instructions", 3)
        medium, own_counts = atari.medium, np.zeros(ADDRESS_SPACE_SIZE, np.int64)
        follower = OverlayFollower(atari)
        counts = own_counts if follower.overlays else self._address_counts.setdefault(medium, own_counts)

        def count_entries(entries: StructArray) -> None:
            for part, _, _ in follower.split_trace(entries):
                count_instructions(counts.ctypes.data, part.ctypes.data, len(part))

        def close() -> None:
            for subscription in subscriptions:
                subscription.close()

        subscriptions = [atari.observe.trace(count_entries, is_compact=True), *follower.subscribe()]
        if follower.overlays:
            self._overlay_counts.append((follower.table.segments, SegmentRows(follower, counts)))
        return Subscription(close)

    def merge(self, line_counts: LineCounts) -> None:
        """Add `line_counts`, the result of `get_line_counts` in another process."""
        self._merged_counts.append(line_counts)

    def get_line_counts(self) -> dict[str, dict[int, int]]:
        """Return the execution count of every line that generated code, by absolute path and line number."""
        totals: dict[str, Counter[int]] = {}
        local_counts = [
            _map_counts_to_lines([(medium.program.spans, counts)]) for medium, counts in self._address_counts.items()
        ]
        local_counts += (
            _map_counts_to_lines((segment.spans, rows.get_table(segment)) for segment in segments)
            for segments, rows in self._overlay_counts
        )
        for line_counts in (*self._merged_counts, *local_counts):
            for path, file_counts in line_counts.items():
                totals.setdefault(str(Path(path).resolve()), Counter()).update(file_counts)
        return {path: dict(sorted(totals[path].items())) for path in sorted(totals)}


def _map_counts_to_lines(counted_spans: Iterable[tuple[Iterable[SourceSpan], Int64Array]]) -> LineCounts:
    """Give each line the highest count of its instructions. Macro code counts for the definition and for the calls."""
    line_counts: dict[str, dict[int, int]] = {}
    for spans, address_counts in counted_spans:
        counts = address_counts.tolist()
        for span in (span for span in spans if span.is_code and span.size):
            span_count = max(counts[span.address : span.address + span.size], default=0)
            for path, line_number, _ in (*span.callers, span.location):
                file_counts = line_counts.setdefault(path, {})
                file_counts[line_number] = max(file_counts.get(line_number, 0), span_count)
    return line_counts


def format_lcov(line_counts: LineCounts) -> str:
    """Return `line_counts` as an LCOV tracefile, which genhtml and editors read."""
    return "".join(
        f"SF:{path}\n"
        + "".join(f"DA:{line_number},{count}\n" for line_number, count in file_counts.items())
        + f"LF:{len(file_counts)}\nLH:{sum(map(bool, file_counts.values()))}\nend_of_record\n"
        for path, file_counts in line_counts.items()
    )


def format_coverage_table(line_counts: LineCounts, root_directory: Path) -> list[str]:
    """Return a table with a row for each file of `line_counts` and a total. Paths are relative to `root_directory`."""
    from retrokit.tables import format_table  # imports rich, which most test runs do not need

    rows = []
    for path, file_counts in line_counts.items():
        name = Path(path).relative_to(root_directory) if Path(path).is_relative_to(root_directory) else path
        missed_ranges = ", ".join(_format_missed_ranges(file_counts))
        rows.append((str(name), *_format_totals([*file_counts.values()]), missed_ranges))
    all_counts = [count for file_counts in line_counts.values() for count in file_counts.values()]
    rows.append(("TOTAL", *_format_totals(all_counts), ""))
    return format_table(("File", "Lines", "Missed", "Cover", "Never ran"), rows, right_aligned_columns=(1, 2, 3))


def _format_totals(execution_counts: list[int]) -> tuple[str, str, str]:
    line_count, missed_count = len(execution_counts), execution_counts.count(0)
    percent = 100 * (line_count - missed_count) // max(line_count, 1)  # rounded down, so that 100% means every line
    return str(line_count), str(missed_count), f"{percent}%"


def _format_missed_ranges(file_counts: Mapping[int, int]) -> Iterator[str]:
    for has_executed, line_numbers in groupby(file_counts, key=lambda line_number: file_counts[line_number] > 0):
        if not has_executed:
            first, *others = line_numbers
            yield f"{first}-{others[-1]}" if others else str(first)
