"""Commands that set, list and delete breakpoints."""

import re
from collections.abc import Iterator

from retrokit.debugger.breakpoints import Breakpoint, BreakpointKind, BreakpointSpec
from retrokit.debugger.console.interpreter import CommandGroup, Console
from retrokit.debugger.expression.parser import parse_number

group = CommandGroup("Breakpoints")


def _add_breakpoint(console: Console, kind: BreakpointKind, text: str) -> list[str]:
    return [str(console.session.breakpoints.add(BreakpointSpec.parse(kind, text)))]


def _select_breakpoints(console: Console, text: str) -> list[Breakpoint]:
    breakpoints = console.session.breakpoints
    return [breakpoints[number] for number in dict.fromkeys(map(parse_number, text.split()))] or list(breakpoints)


@group.register_command("break [WHERE] [if EXPR]", "b")
def set_breakpoint(console: Console, text: str) -> list[str]:
    """Stop at a line, a name, an address, a handler or a scanline.

    break vbi, dli or irq   the first line of the program's own handler
    break scanline 100      the first instruction on that scanline
    break MOVE              a routine or a label
    break game.qik:40       a line; a bare 40 is in the current file
    break $2010             an address
    break brk               before any BRK instruction
    break check             at each interrupt fault that `retrokit check` would report
    break                   the current address
    break MOVE if LIVES = 0 and scanline > 200
    """
    return _add_breakpoint(console, "break", text)


@group.register_command("watch PLACE [if EXPR]", "w")
def watch_writes(console: Console, text: str) -> list[str]:
    """Stop after each write to a variable, an address or a range.

    watch SCORE
    watch BODY(3) if @vbi
    watch $600..$6FF
    watch COLBK if @value = $34     @value is the byte written
    """
    return _add_breakpoint(console, "watch", text)


@group.register_command("rwatch PLACE [if EXPR]")
def watch_reads(console: Console, text: str) -> list[str]:
    """Stop after each read of a variable, an address or a range."""
    return _add_breakpoint(console, "rwatch", text)


@group.register_command("awatch PLACE [if EXPR]")
def watch_accesses(console: Console, text: str) -> list[str]:
    """Stop after each read or write of a variable, an address or a range."""
    return _add_breakpoint(console, "awatch", text)


@group.register_command('trace WHERE ["TEXT"] [if EXPR]')
def set_logpoint(console: Console, text: str) -> list[str]:
    """Print TEXT at a location, or at each write to a variable, without stopping.

    trace MOVE                          its name and the registers
    trace MOVE "x={SHIPX}" if @vbi      each {EXPR} becomes its value
    trace SCORE                         the new value of a variable, after each write
    """
    quoted = re.fullmatch(r'(.+?)\s+"([^"]+)"(.*)', text)
    spec = BreakpointSpec.parse("break", f"{quoted[1]} {quoted[3]}" if quoted else text)
    message = f"{spec.target}: A={{@a}} X={{@x}} Y={{@y}}"
    if console.session.inspector.is_data_location(spec.target):
        spec = spec._replace(kind="watch")
        message = f"{spec.target} is written" if ".." in spec.target else f"{spec.target} = {{{spec.target}}}"
    return [str(console.session.breakpoints.add(spec._replace(log_message=quoted[2] if quoted else message)))]


@group.register_command("breakpoints")
def list_breakpoints(console: Console, _: str) -> list[str]:
    """List the breakpoints and watchpoints."""
    return [
        f"{listed}{f'; hits: {listed.hit_count}' * bool(listed.hit_count)}{'; disabled' * (not listed.is_enabled)}"
        for listed in console.session.breakpoints
    ] or ["There are no breakpoints."]


@group.register_command("delete [N...]", "d")
def delete_breakpoints(console: Console, text: str) -> Iterator[str]:
    """Delete breakpoints by number, or all of them."""
    for selected in _select_breakpoints(console, text):
        console.session.breakpoints.remove(selected.number)
        yield f"{selected.title} is deleted."


@group.register_command("disable [N...]")
def disable_breakpoints(console: Console, text: str) -> Iterator[str]:
    """Disable breakpoints by number, or all of them."""
    for selected in _select_breakpoints(console, text):
        selected.is_enabled = False
        yield f"{selected.title} is disabled."


@group.register_command("enable [N...]")
def enable_breakpoints(console: Console, text: str) -> Iterator[str]:
    """Enable breakpoints by number, or all of them."""
    for selected in _select_breakpoints(console, text):
        selected.is_enabled = True
        yield f"{selected.title} is enabled."
