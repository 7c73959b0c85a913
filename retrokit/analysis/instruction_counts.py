"""The compiled part of `coverage`. Only the JIT compiler process imports it."""

from retrokit.analysis.memory_map import AddressCounts
from retrokit.jit.decorators import entry_point, to_int64
from retrokit.jit.intrinsics import unlikely
from retrokit.machine.state import TRACE_CAPACITY
from retrokit.trace.buffer import REPEAT, TraceBuffer


@entry_point
def count_instructions(totals: AddressCounts, trace: TraceBuffer, entry_count: int) -> None:
    """Add the instructions in the first `entry_count` entries of `trace` to `totals`."""
    for index in range(entry_count):
        entry = trace.entries[index & TRACE_CAPACITY - 1]
        if not unlikely(entry.event != 0):
            totals.counts[entry.pc] += 1
        elif entry.event == REPEAT:
            for repeated_index in range(index - to_int64(entry.operand), index):
                totals.counts[trace.entries[repeated_index & TRACE_CAPACITY - 1].pc] += to_int64(entry.address)
