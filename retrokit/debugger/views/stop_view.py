"""The summary that the console prints at each stop."""

import re
from collections.abc import Iterator
from itertools import islice

from click import style, unstyle

from retrokit.debugger.call_stack import CONTEXT_NAMES, StackFrame
from retrokit.debugger.errors import DebuggerError
from retrokit.debugger.expression.scope import FLAG_BITS
from retrokit.debugger.session import Session
from retrokit.debugger.source_map import SourceMap
from retrokit.debugger.views.disassembly import iter_instructions, read_instruction, read_preceding_instructions
from retrokit.debugger.views.listings import (
    format_call_stack,
    format_dimmed,
    format_disassembly,
    format_instruction_line,
    format_source_lines,
)
from retrokit.debugger.views.messages import format_stop_events, format_timestamp

_CONTEXT_LINE_COUNT = 2
_MAX_FRAME_COUNT = 8
_MAX_VARIABLE_COUNT = 12
_MAX_ROW_WIDTH = 80
_MAX_ELEMENT_COUNT = 4
_STRING_OR_COMMENT_PATTERN = re.compile(r'"[^"]*"|(?:^|\s)\*\s.*')
_ASSEMBLY_NON_OPERAND_PATTERN = re.compile(r"^\S*\s+\S+|#\S+|(?:;|//).*")  # also removes immediate operands
_NAME_PATTERN = re.compile(r"(?<![\w.$'])[A-Z_]\w*")


def _format_flags(p: int) -> str:
    """Return the flag letters of the status register `p`, in upper case where the flag is set."""
    return "".join(name.upper() if p >> bit & 1 else name for name, bit in reversed(FLAG_BITS.items()))


def _format_headline(frames: list[StackFrame], source_map: SourceMap) -> str:
    """Return the innermost of `frames` and, if it is in the OS or the runtime, the nearest frame with source."""
    location = frames[0].format_location(source_map)
    source_index = next((index for index, frame in enumerate(frames) if frame.line), 0)
    if not source_index:
        return location
    relation = "interrupting" if any(frame.interrupt for frame in frames[:source_index]) else "called from"
    return f"{location}, {relation} {frames[source_index].format_location(source_map)}"


def list_relevant_variables(session: Session, has_labels: bool = False) -> list[str]:
    """Return the locals of `session` and, in a compiled language, the variables of the current and previous line.

    With `has_labels`, assembly source also contributes the data labels of those lines.
    """
    inspector, scope = session.inspector, session.inspector.get_scope()
    is_high_level = scope.symbolizer.is_high_level
    lines = (*session.previous_macro_stack[-1:], *session.macro_stack[-1:]) if is_high_level or has_labels else ()
    ignored_pattern = _STRING_OR_COMMENT_PATTERN if is_high_level else _ASSEMBLY_NON_OPERAND_PATTERN
    code_texts = (ignored_pattern.sub("", session.source_map.get_line_text(line)) for line in lines)
    global_names = {name.rsplit(".", info.field_depth)[0] for name, info in inspector.program.variables.items()}
    referenced_names = (
        word
        for text in code_texts
        for word in _NAME_PATTERN.findall(text.upper())
        if (word in global_names if is_high_level else inspector.is_data_location(word))
    )
    return list(dict.fromkeys((*scope.list_locals(), *referenced_names)))


def _pack_rows(items: list[str]) -> list[str]:
    rows: list[str] = []
    for item in items:
        if rows and len(unstyle(f"{rows[-1]}   {item}")) <= _MAX_ROW_WIDTH:
            rows[-1] += f"   {item}"
        else:
            rows.append(item)
    return rows


class StopView:
    """Formats stops, and highlights each value that changed since it was last formatted."""

    def __init__(self) -> None:
        self.display_expressions: list[str] = []
        self._previous_texts: dict[str, str] = {}

    def format_stop(self, session: Session) -> Iterator[str]:
        """Yield the events, location, code, registers, variables and call stack of the current stop of `session`."""
        frames, context_event = session.get_call_stack(), session.scanner.context_event
        yield from (style(message, fg="yellow") for message in format_stop_events(session))
        context_suffix = f", in {CONTEXT_NAMES[context_event]}" if context_event else ""
        headline = style(_format_headline(frames, session.source_map), bold=True)
        yield f"{headline}{context_suffix}, {format_timestamp(session.atari)}"
        if (frames_behind := (session.atari.history.end - session.atari.cycles) // session.atari.core.frame_cycles) > 1:
            yield format_dimmed(f"This is {frames_behind:,} frames ago; `goto end` returns.")
        yield from self._format_code(session, frames[0])
        yield self.format_registers(session)
        names = list_relevant_variables(session)
        yield from _pack_rows(
            [self._format_expression(session, name) for name in names[:_MAX_VARIABLE_COUNT]]
            + ["..."] * bool(names[_MAX_VARIABLE_COUNT:])
        )
        yield from (self._format_expression(session, text) for text in self.display_expressions)
        if len(frames) > 1:
            yield from format_call_stack(session, frames[:_MAX_FRAME_COUNT])
        if len(frames) > _MAX_FRAME_COUNT:
            yield format_dimmed(f"   and {len(frames) - _MAX_FRAME_COUNT} more, which `where` shows")

    def format_registers(self, session: Session) -> str:
        """Return the CPU registers of `session` on one line."""
        cpu = session.atari.cpu
        values = [f"{name.upper()}=${getattr(cpu, name):02X}" for name in "axysp"]
        highlighted = [self._highlight_change(f"@{value[0]}", value) for value in values]
        return " ".join([*highlighted, _format_flags(cpu.p), f"PC=${cpu.pc:04X}"])

    def _format_code(self, session: Session, frame: StackFrame) -> Iterator[str]:
        inspector, line = session.inspector, frame.line
        if not line or not session.source_map.get_file_lines(line.path):
            following = islice(iter_instructions(inspector, frame.pc), _CONTEXT_LINE_COUNT + 1)
            yield from format_disassembly(
                session, [*read_preceding_instructions(inspector, frame.pc, _CONTEXT_LINE_COUNT), *following]
            )
            return
        yield from format_source_lines(
            session, line.path, range(line.number - _CONTEXT_LINE_COUNT, line.number + _CONTEXT_LINE_COUNT + 1), line
        )
        if not (inspector.symbolizer.is_high_level and session.is_at_line_start()):
            yield format_dimmed(format_instruction_line(session, read_instruction(inspector, frame.pc)))

    def _format_expression(self, session: Session, text: str) -> str:
        try:
            value = session.inspector.format_value(session.inspector.parse_term(text), _MAX_ELEMENT_COUNT)
        except DebuggerError as error:
            return format_dimmed(f"{text}: {error}")
        return self._highlight_change(text, f"{text} = {value}")

    def _highlight_change(self, key: str, text: str) -> str:
        previous_text, self._previous_texts[key] = self._previous_texts.get(key, text), text
        return text if previous_text == text else style(text, fg="magenta", bold=True)
