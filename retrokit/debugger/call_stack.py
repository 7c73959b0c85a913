"""Builds the displayed call stack: routines, the macro expansions inside them, and the interrupts between them."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from retrokit.debugger.inspector import Inspector
from retrokit.debugger.source_map import SourceLine, SourceMap
from retrokit.debugger.structs import ExecutionPosition
from retrokit.machine.core import TraceEvent
from retrokit.trace.call_stack import BREAK, SUBROUTINE

CONTEXT_NAMES = {
    SUBROUTINE: "the main program",
    TraceEvent.VBI: "the VBI",
    TraceEvent.DLI: "a DLI",
    TraceEvent.IRQ: "an IRQ",
    BREAK: "a BRK",
}


def get_interrupt_name(event: int) -> str:
    """Return the short name of the interrupt `event`, such as "VBI"."""
    return CONTEXT_NAMES[event].split()[-1]


class InterruptEntry(NamedTuple):
    """The kind of an interrupt and the cycle at which the CPU entered it."""

    event: int
    cycle: int

    @property
    def name(self) -> str:
        return get_interrupt_name(self.event)


class StackFrame(NamedTuple):
    """One routine, handler or macro expansion on the call stack."""

    name: str
    pc: int
    line: SourceLine | None
    interrupt: InterruptEntry | None = None  # the interrupt that entered this frame and suspended the next
    depth: int = 0  # the index of its call on the machine's call stack

    def format_location(self, source_map: SourceMap) -> str:
        """Return `NAME at FILE:LINE`, or `NAME at $ADDRESS` if the frame has no line in `source_map`."""
        return f"{self.name} at {source_map.format_location(self.line) if self.line else f'${self.pc:04X}'}"


def build_call_stack(inspector: Inspector, position: ExecutionPosition, macro_depth: int) -> list[StackFrame]:
    """Return the frames of `position`, innermost first, with the innermost routine expanded to `macro_depth`."""
    return list(_iter_frames(inspector, position, macro_depth))


def _iter_frames(inspector: Inspector, position: ExecutionPosition, macro_depth: int) -> Iterator[StackFrame]:
    call_stack, pc = position.call_stack, inspector.pc
    for depth in range(call_stack.depth, -1, -1):
        call, macro_stack = call_stack.frames[depth], inspector.get_macro_stack(pc)
        macro_stack = macro_stack[: macro_depth + 1] if depth == call_stack.depth else macro_stack
        inlined_names = inspector.symbolizer.list_inlined_routines(pc)
        for index, (caller, line) in reversed(list(enumerate(pairwise(macro_stack)))):
            name = inlined_names[index] if inlined_names else f"macro {_get_macro_name(inspector, caller)}".strip()
            yield StackFrame(name, pc, line, depth=depth)
        interrupt = InterruptEntry(int(call.event), int(call.entry_cycle)) if depth and call.event else None
        if interrupt:
            entry_address = int(position.progress[depth].handler_address)
        else:
            entry_address = int(call.entry_address) if depth else -1
        name = _get_frame_name(inspector, pc, entry_address)
        yield StackFrame(name, pc, macro_stack[0] if macro_stack else None, interrupt, depth)
        pc = int(call.call_site)


def _get_frame_name(inspector: Inspector, pc: int, entry_address: int) -> str:
    symbolizer = inspector.symbolizer
    if inspector.is_os_address(pc):
        os_name = symbolizer.find_exact_name(entry_address) if inspector.is_os_address(entry_address) else None
        return f"{os_name} in the OS" if os_name else "the OS"
    if routine := symbolizer.find_routine(pc):
        inner_label = (
            symbolizer.find_program_name(entry_address) if routine.start < entry_address < routine.end else None
        )
        return inner_label or routine.name
    if entry_address >= 0 and not inspector.is_os_address(entry_address):
        return symbolizer.find_nearest_name(entry_address) or f"sub_{entry_address:04X}"
    return (symbolizer.find_nearest_name(pc) or "the program").partition("+")[0]


def _get_macro_name(inspector: Inspector, invocation: SourceLine) -> str:
    """Return the first word of the line `invocation` after any label or repeat count."""
    text = inspector.source_map.get_line_text(invocation)
    words = text.split()[bool(text[:1].strip()) :]
    return next((word.partition("(")[0] for word in words if word[0].isalpha() or word[0] in "@_"), "")
