"""Formats timestamps, stop events and the last write to a memory range as plain text."""

from collections.abc import Iterator
from itertools import pairwise

from retrokit.debugger.breakpoints import Breakpoint
from retrokit.debugger.call_stack import CONTEXT_NAMES, get_interrupt_name
from retrokit.debugger.inspector import MemoryRange, format_array, format_number
from retrokit.debugger.memory_history import LastCpuWrite, LastHostWrite, WatchedAccess
from retrokit.debugger.session import Session
from retrokit.debugger.stop_events import (
    BreakpointHit,
    FindingHit,
    InterruptTiming,
    RunTimeout,
    SkippedBreakpoints,
    StatusEvent,
    StepTimeout,
    StopEvent,
)
from retrokit.harness.atari import Atari
from retrokit.harness.system import USER_WRITER
from retrokit.machine.state import CYCLES_PER_LINE

_MAX_CALLER_COUNT = 3
_MAX_ELEMENT_COUNT = 8
_STATUS_MESSAGES = {
    StatusEvent.PAUSED: "Paused.",
    StatusEvent.JAMMED: "The CPU has jammed. Use `history` or `back` to see the preceding instructions.",
    StatusEvent.EXITED: "The program has returned to DOS.",
    StatusEvent.REACHED_START: "This is the start of the run.",
    StatusEvent.SEARCH_INTERRUPTED: "The search was interrupted.",
}


def format_timestamp(atari: Atari) -> str:
    """Return the current frame, scanline and cycle of `atari`."""
    return _format_frame_position(atari, atari.frame, atari.cycles)


def format_beam_position(atari: Atari, cycle: int) -> str:
    """Return the scanline, and the cycle within it, of the beam of `atari` at `cycle` since power-on."""
    return "scanline {}, cycle {}".format(*divmod(cycle % atari.core.frame_cycles, CYCLES_PER_LINE))


def _format_frame_position(atari: Atari, frame: int, cycle: int) -> str:
    return f"frame {frame}, {format_beam_position(atari, cycle)}"


def format_stop_events(session: Session) -> list[str]:
    """Return one message for each event of the current stop of `session`."""
    return [_format_stop_event(session, event) for event in session.stop.events]


def _format_stop_event(session: Session, event: StopEvent) -> str:
    match event:
        case StatusEvent():
            return _STATUS_MESSAGES[event]
        case BreakpointHit():
            return f"{event.breakpoint.title}: {_format_hit(session, event.breakpoint, event.access)}"
        case FindingHit():
            return str(event.finding)
        case SkippedBreakpoints():
            titles = " and ".join(skipped.title.lower() for skipped in event.breakpoints)
            return f"Passed {titles}, outside this context."
        case InterruptTiming():
            return _format_interrupt_timing(event)
        case StepTimeout():
            return f"This line is still looping after {event.frame_count} frames."
        case RunTimeout():
            return f"Nothing stopped the program in {event.frame_count:,} frames."


def _format_interrupt_timing(timing: InterruptTiming) -> str:
    name = get_interrupt_name(timing.event)
    scanline_count = timing.total_cycles / CYCLES_PER_LINE
    other_cycles = timing.total_cycles - timing.program_cycles - timing.os_cycles
    return (
        f"The {name} took {timing.total_cycles} cycles, or {scanline_count:.1f} scanlines:\n"
        f"  {timing.program_cycles} in the program, {timing.os_cycles} in the OS,"
        f" {other_cycles} in DMA, WSYNC and other interrupts."
    )


def _format_hit(session: Session, hit_breakpoint: Breakpoint, access: WatchedAccess | None) -> str:
    spec, memory_range = hit_breakpoint.spec, hit_breakpoint.memory_range
    if not (access and memory_range):
        return " if ".join(filter(None, (spec.target, spec.condition)))
    if access.old_values is not None:
        value_text = _format_change(memory_range, access.old_values, access.values)
    elif memory_range.term.is_array:
        value_text = f"{memory_range.name} = {format_array(access.values[:_MAX_ELEMENT_COUNT], len(access.values))}"
    else:
        value_text = f"{memory_range.name} = {format_number(access.values[0])}"
    if isinstance(access.accessor, str):
        accessor = _format_host_writer(access.accessor)
    else:
        accessor = session.inspector.format_code_address(access.accessor)
    return f"{value_text}, {'written' if access.is_write else 'read'} by {accessor}"


def format_last_write(session: Session, memory_range: MemoryRange, write: LastCpuWrite | LastHostWrite | None) -> str:
    """Return the output of `who` for `write`, the last write to `memory_range` in `session`."""
    atari, name = session.atari, memory_range.name
    if write is None:
        return f"{name} has not been written since the program started"
    timestamp = _format_frame_position(atari, write.frame, write.cycle)
    if isinstance(write, LastHostWrite):
        return f"{name} was last written by {_format_host_writer(write.writer)} in {timestamp}"
    lines = [
        f"{name} was last written by {write.code_location} in {CONTEXT_NAMES[write.context_event]}",
        *_format_callers(session, write),
        f"  at {timestamp}, {_format_age(atari, atari.cycles - write.cycle)}",
        f"  {_format_change(memory_range, write.old_values, write.values)}",
        f"  `goto {write.cycle}` goes there",
    ]
    return "\n".join(lines)


def _format_callers(session: Session, write: LastCpuWrite) -> Iterator[str]:
    """Yield the callers within the context of `write`, which identify a write inside a library or the OS."""
    for callee, caller in pairwise(write.call_stack[: _MAX_CALLER_COUNT + 1]):
        if callee.interrupt:
            break
        yield f"  called from {caller.format_location(session.source_map)}"


def _format_age(atari: Atari, age_cycles: int) -> str:
    age_frames = age_cycles // atari.core.frame_cycles
    return f"{age_frames:,} frames ago" if age_frames > 1 else f"{age_cycles:,} cycles ago"


def _format_change(memory_range: MemoryRange, old_values: list[int], values: list[int]) -> str:
    """Return the new and the old value. For an array, use the first element that differs."""
    name, is_array = memory_range.name, memory_range.term.is_array
    index = next((index for index, value in enumerate(values) if value != old_values[index]), None)
    if index is None:
        return f"{name} is unchanged" if is_array else f"{name} = {format_number(values[0])}, as before"
    if ".." in name:
        name = f"${memory_range.address + index:04X}"
    elif is_array:
        name = f"{name}[{index}]"
    return f"{name} = {format_number(values[index])}, was {format_number(old_values[index])}"


def _format_host_writer(writer: str) -> str:
    return "you" if writer == USER_WRITER else writer
