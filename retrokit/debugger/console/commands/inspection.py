"""Commands that show and modify program state."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice

from retrokit.debugger.console.interpreter import CommandGroup, Console
from retrokit.debugger.errors import DebuggerError
from retrokit.debugger.source_map import SourceLine
from retrokit.debugger.views.disassembly import iter_instructions, read_preceding_instructions
from retrokit.debugger.views.listings import (
    format_call_stack,
    format_dimmed,
    format_disassembly,
    format_memory_dump,
    format_source_lines,
    format_trace,
)
from retrokit.debugger.views.messages import format_timestamp

group = CommandGroup("Inspection")

_LIST_LINE_COUNT = 14
_DEFAULT_INSTRUCTION_COUNT = 12
_DEFAULT_DUMP_SIZE = 64
_DEFAULT_HISTORY_COUNT, _MAX_HISTORY_COUNT = 16, 10_000
_MAX_TRACE_ENTRY_CYCLES = 230
_MAX_ELEMENT_COUNT = 8


def split_count(text: str) -> tuple[str, str]:
    """Split `text`, written `START COUNT` or `START, COUNT`. START is an expression and can contain spaces."""
    match = re.fullmatch(r"(.*?[\w)\]])(?:\s*,\s*|\s+)([$%]?\w+)", text)
    return (match[1], match[2]) if match and not match[1].upper().endswith(" MOD") else (text, "")


_VALUE_SEPARATOR = r"(?:(?<!'),|,(?!'))(?![^(\[']*[)\]])"  # a comma outside quotes and outside the indexes of MAP(1,2)


def _format_values(console: Console, expressions: list[str]) -> list[str]:
    inspector = console.session.inspector
    return [
        f"{expression} = {inspector.format_value(inspector.parse_term(expression), _MAX_ELEMENT_COUNT)}"
        for expression in expressions
    ]


@group.register_command("print EXPR", "p")
def print_expression(console: Console, text: str) -> Iterator[str]:
    """Show the value of an expression. `help expressions` gives the syntax."""
    inspector = console.session.inspector
    term = inspector.parse_term(text)
    yield f"{text} = {inspector.format_value(term)}"
    if term.is_named and inspector.symbolizer.may_be_constant(text):
        address = inspector.get_storage_address(term)
        yield format_dimmed(f"  the byte at ${address:04X}; for a constant, write #{text}")


@group.register_command("set PLACE = EXPR")
def assign_value(console: Console, text: str) -> list[str]:
    """Change a variable, a register, a flag or memory.

    set LIVES = 3
    set @x = @x + 1
    set @c = 1
    set [$600] = 1, 2, 3
    """
    inspector = console.session.inspector
    target, equals, values = (part.strip() for part in text.partition("="))
    if not equals:
        raise DebuggerError("usage: set PLACE = EXPR")
    term = inspector.parse_term(target if not target.startswith("$") else f"[{target}]")
    inspector.assign_values(term, [inspector.evaluate_text(value) for value in re.split(_VALUE_SEPARATOR, values)])
    return [f"{target} = {inspector.format_value(term)}"]


@group.register_command("display [EXPR]")
def add_display(console: Console, text: str) -> list[str]:
    """Show the value of an expression at every stop."""
    expressions = console.stop_view.display_expressions
    lines = _format_values(console, [text] if text else expressions)
    expressions += [text] if text and text not in expressions else []
    return lines or ["Nothing is displayed."]


@group.register_command("undisplay [EXPR]")
def remove_display(console: Console, text: str) -> None:
    """Remove an expression from the display, or all of them."""
    expressions = console.stop_view.display_expressions
    remaining = [expression for expression in expressions if text and expression.upper() != text.upper()]
    if text and remaining == expressions:
        raise DebuggerError(f"{text} is not displayed")
    expressions[:] = remaining


@group.register_command("locals")
def show_locals(console: Console, _: str) -> list[str]:
    """Show the current routine's variables."""
    return _format_values(console, console.session.inspector.get_scope().list_locals()) or [
        "There are no local variables."
    ]


@group.register_command("globals")
def show_globals(console: Console, _: str) -> list[str]:
    """Show the program's declared variables."""
    inspector = console.session.inspector
    scope = inspector.get_scope()._replace(routine=None)
    lines = [
        f"{name} = {inspector.format_value(scope.resolve_name(name), _MAX_ELEMENT_COUNT)}"
        for name in scope.list_globals()
    ]
    return lines or ["The program declares no variables. `print NAME` shows the byte at a label."]


@group.register_command("regs", "r", "registers")
def show_registers(console: Console, _: str) -> list[str]:
    """Show the CPU registers and the beam position."""
    atari = console.session.atari
    return [
        console.stop_view.format_registers(console.session),
        f"{format_timestamp(atari)}; {atari.cycles} cycles since power-on",
    ]


@group.register_command("where", "bt", "backtrace")
def show_call_stack(console: Console, _: str) -> Iterable[str]:
    """Show the call stack, including interrupts and the interrupted code."""
    return format_call_stack(console.session, console.session.get_call_stack())


@group.register_command("list [WHERE]", "l")
def list_source(console: Console, text: str) -> Iterable[str]:
    """Show the source around the current line, a line or a name. Repeat to continue."""
    session = console.session
    current_line = next((frame.line for frame in session.get_call_stack() if frame.line), None)
    center_line = session.inspector.parse_source_line(text) if text else current_line
    if text and not center_line:
        address = session.breakpoints.resolve_entry_addresses(text)[0]
        center_line = next(iter(session.inspector.get_macro_stack(address)), None)
    first_line = (
        center_line._replace(number=max(center_line.number - _LIST_LINE_COUNT // 2 + 1, 1)) if center_line else None
    )
    first_line = first_line if text else console.next_list_line or first_line
    if not first_line:
        return show_disassembly(console, text) or ()
    if first_line.number > (line_count := len(session.source_map.get_file_lines(first_line.path))):
        raise DebuggerError(f"{session.source_map.display_names[first_line.path]} has {line_count:,} lines")
    console.next_list_line = SourceLine(first_line.path, first_line.number + _LIST_LINE_COUNT)
    console.repeat_command = "list"
    lines = format_source_lines(
        session, first_line.path, range(first_line.number, first_line.number + _LIST_LINE_COUNT), current_line
    )
    return [format_dimmed(session.source_map.format_location(first_line)), *lines]


@group.register_command("disassemble [ADDRESS] [COUNT]", "dis")
def show_disassembly(console: Console, text: str) -> Iterable[str]:
    """Disassemble at the PC, an address or a name. Repeat to continue."""
    session, (start_text, count_text) = console.session, split_count(text)
    address = (
        session.breakpoints.resolve_entry_addresses(start_text)[0] if start_text else console.next_disassembly_address
    )
    preceding = read_preceding_instructions(session.inspector, session.atari.cpu.pc, 3) if address is None else []
    if start_text or address is None:
        console.listing_bank = session.inspector.evaluate_bank(start_text) if start_text else None
    following = iter_instructions(
        session.inspector, session.atari.cpu.pc if address is None else address, console.listing_bank
    )
    instructions = [*preceding, *islice(following, console.parse_count(count_text, _DEFAULT_INSTRUCTION_COUNT, 0x1000))]
    console.next_disassembly_address = instructions[-1].address + len(instructions[-1].data) & 0xFFFF
    console.repeat_command = "disassemble"
    return format_disassembly(session, instructions)


@group.register_command("memory [ADDRESS] [COUNT]", "m", "x")
def dump_memory(console: Console, text: str) -> Iterable[str]:
    """Dump memory, without the side effects of CPU reads. Repeat to continue.

    memory BODY             a whole array
    memory $600 32
    memory $600..$6FF
    memory 2:$4000          in bank 2
    memory DPEEK(SAVMSC)    the target of a pointer
    """
    inspector, (start_text, count_text) = console.session.inspector, split_count(text)
    address, size = console.next_dump_address or 0, _DEFAULT_DUMP_SIZE
    if start_text:
        memory_range = inspector.parse_memory_range(start_text)
        console.listing_bank = inspector.evaluate_bank(start_text.partition("..")[0])
        address, size = (
            (memory_range.address, memory_range.size)
            if memory_range.term.is_array
            else (inspector.evaluate_address(start_text), size)
        )
    size = console.parse_count(count_text, size, 0x10000)
    console.next_dump_address, console.repeat_command = address + size & 0xFFFF, "memory"
    return format_memory_dump(address, inspector.read_memory(address, size, console.listing_bank))


@group.register_command("history [N]")
def show_history(console: Console, text: str) -> Iterable[str]:
    """Show the last instructions, each with its scanline, its cycle and the registers before it."""
    entry_count = console.parse_count(text, _DEFAULT_HISTORY_COUNT, _MAX_HISTORY_COUNT)
    entries = console.session.atari.history.recent_trace(entry_count * _MAX_TRACE_ENTRY_CYCLES)[-entry_count:]
    return format_trace(console.session, entries) if len(entries) else ["The recent history contains no instructions."]
