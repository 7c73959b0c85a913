"""Formats source, disassembly, the call stack, memory and the trace as lines with terminal colours."""

from collections.abc import Iterable, Iterator

from click import style

from retrokit.debug_info.trace_formatter import format_trace_entry
from retrokit.debugger.call_stack import StackFrame
from retrokit.debugger.session import Session
from retrokit.debugger.source_map import SourceLine, sanitize_line
from retrokit.debugger.views.disassembly import (
    RawInstruction,
    annotate_instructions,
    format_effective_address,
    format_instruction,
)
from retrokit.debugger.views.messages import format_beam_position
from retrokit.harness.observers import StructArray
from retrokit.machine.state import CYCLES_PER_LINE

_MAX_LINE_WIDTH = 200
_BYTES_PER_ROW = 16


def format_dimmed(text: str) -> str:
    """Return `text` in the terminal's dim style."""
    return style(text, dim=True)


def _add_gutter(text: str, is_current: bool, has_breakpoint: bool) -> str:
    marker = style("*", fg="red") if has_breakpoint else " "
    return marker + (style(f"> {text}", fg="green", bold=True) if is_current else f"  {text}")


def _get_breakpoint_addresses(session: Session) -> set[int]:
    return {address for enabled in session.breakpoints.list_enabled() for address in enabled.code_addresses}


def format_source_lines(
    session: Session, path: str, line_numbers: range, current_line: SourceLine | None
) -> Iterator[str]:
    """Yield the lines `line_numbers` of the file `path`, marking `current_line` and breakpoints."""
    file_lines, breakpoints = session.source_map.get_file_lines(path), session.breakpoints.list_enabled()
    breakpoint_lines = {enabled_breakpoint.line for enabled_breakpoint in breakpoints if enabled_breakpoint.line}
    breakpoint_lines |= {
        line
        for address in _get_breakpoint_addresses(session)
        for line in session.inspector.get_macro_stack(address)[-1:]
    }
    for number in range(max(line_numbers.start, 1), min(line_numbers.stop, len(file_lines) + 1)):
        line_text = f"{number:4}  {sanitize_line(file_lines[number - 1][:_MAX_LINE_WIDTH])}".rstrip()
        yield _add_gutter(
            line_text, SourceLine(path, number) == current_line, SourceLine(path, number) in breakpoint_lines
        )


def format_instruction_line(session: Session, instruction: RawInstruction) -> str:
    """Return the address, bytes and text of `instruction`, with its effective address if it is at the PC."""
    inspector = session.inspector
    hex_bytes = instruction.data.hex(" ").upper()
    text = f"${instruction.address:04X}  {hex_bytes:8}  {format_instruction(inspector, instruction)}"
    note = format_effective_address(inspector, instruction) if instruction.address == session.atari.cpu.pc else ""
    return f"{text:36} ; {note}" if note else text


def format_disassembly(session: Session, instructions: Iterable[RawInstruction]) -> Iterator[str]:
    """Yield `instructions`, with each label and source line above its code."""
    source_map, breakpoint_addresses = session.source_map, _get_breakpoint_addresses(session)
    for instruction, label, line in annotate_instructions(session.inspector, instructions):
        if label:
            yield f"{label}:"
        if line:
            yield format_dimmed(f"   {source_map.format_location(line)}  {source_map.get_line_text(line).strip()}")
        address = instruction.address
        yield _add_gutter(
            format_instruction_line(session, instruction),
            address == session.atari.cpu.pc,
            address in breakpoint_addresses,
        )


def format_call_stack(session: Session, frames: list[StackFrame]) -> Iterator[str]:
    """Yield one numbered line for each of `frames`, and one for each interrupt between them."""
    for number, frame in enumerate(frames):
        yield f"#{number} {frame.format_location(session.source_map)}"
        if frame.interrupt:
            beam = format_beam_position(session.atari, frame.interrupt.cycle)
            yield style(f"   -- {frame.interrupt.name} at {beam}, which interrupted --", fg="cyan")


def format_memory_dump(address: int, data: bytes) -> Iterator[str]:
    """Yield a hex and ASCII dump of `data`, which is at `address`."""
    for offset in range(0, len(data), _BYTES_PER_ROW):
        row = data[offset : offset + _BYTES_PER_ROW]
        text = "".join(chr(byte) if 32 <= byte < 127 else "." for byte in row)
        yield f"${address + offset:04X}  {row.hex(' ').upper():{3 * _BYTES_PER_ROW}} {format_dimmed(text)}"


def format_trace(session: Session, entries: StructArray) -> Iterator[str]:
    """Yield each of the trace `entries` with the beam position and the registers before it."""
    inspector, core = session.inspector, session.atari.core
    for entry in entries:
        cycle, pc = int(entry["cycle"]), int(entry["pc"])
        beam = "{:3}:{:<3}".format(*divmod(cycle % core.frame_cycles, CYCLES_PER_LINE))
        location = "".join(map(session.source_map.format_location, inspector.get_macro_stack(pc)[-1:]))
        yield f"{beam} {format_trace_entry(entry, inspector.symbolizer, location, use_color=True)}"
