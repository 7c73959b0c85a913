"""The trace array as a struct, and the kinds of code that a trace entry can belong to."""

from typing import TYPE_CHECKING, Annotated

from retrokit.machine.state import TRACE_CAPACITY, TraceEntry, TraceEvent

if TYPE_CHECKING:
    from retrokit.machine.core import Core

# A kind of code has the value of the event that enters it.
MAIN, IRQ, DLI, VBI = TraceEvent.INSTRUCTION.value, TraceEvent.IRQ.value, TraceEvent.DLI.value, TraceEvent.VBI.value
REPEAT = TraceEvent.REPEAT.value
KIND_NAMES = ("main program", "IRQ", "DLI", "VBI")
KIND_COUNT = len(KIND_NAMES)
HANDLER_KINDS = {"vbi": VBI, "dli": DLI, "irq": IRQ}  # by the name that users type


class TraceBuffer:
    """The struct through which compiled code reads an array of trace entries."""

    entries: Annotated[list[TraceEntry], (TraceEntry, TRACE_CAPACITY)]


def get_frame_at_cycle(core: Core, cycle: int) -> int:
    """Return the number of the frame of `core` that contains `cycle`."""
    return core.frame + (cycle - core.frame_end(0)) // core.frame_cycles
