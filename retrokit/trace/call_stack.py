"""The structs of the reconstructed call stack. call_tracker.py updates them from the trace."""

from typing import Annotated

from retrokit.machine.state import TraceEvent

MAX_CALL_DEPTH = 255

# Values of `CallFrame.event`, in addition to the trace events IRQ, DLI and VBI.
SUBROUTINE = TraceEvent.INSTRUCTION.value
BREAK = max(TraceEvent) + 1


class CallFrame:
    """One active subroutine call or interrupt."""

    event: int
    call_site: int  # address of the JSR, or of the interrupted instruction
    entry_address: int
    stack_pointer: int  # before the return address was pushed
    entry_cycle: int
    outer_interrupt_depth: int  # `CallStack.interrupt_depth` before this frame was pushed


class CallStack:
    """The active calls and interrupts. Frame 0 is the main program, which has no caller and is all zeros."""

    depth: int
    interrupt_depth: int  # depth of the innermost interrupt frame, or 0
    frames: Annotated[list[CallFrame], (CallFrame, MAX_CALL_DEPTH + 1)]
