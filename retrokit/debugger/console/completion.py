"""Completion of command names and arguments."""

import re
from collections.abc import Iterable

from retrokit.debugger.breakpoints import BREAK_KEYWORDS
from retrokit.debugger.console.commands.general import HELP_TOPICS
from retrokit.debugger.console.interpreter import Console
from retrokit.debugger.errors import DebuggerError
from retrokit.harness.input.controls import STICK_BITS
from retrokit.harness.input.key_codes import CONSOLE_KEY_BITS, NAMED_KEY_CODES

_MAX_CANDIDATE_COUNT = 200


def complete_command(console: Console, text: str) -> tuple[str, dict[str, str]]:
    """Return the incomplete word at the end of `text`, and its completions with a short description of each."""
    command_name, space, argument_text = text.lstrip().partition(" ")
    prefix = re.sub(r".*[^\w@?.]", "", argument_text) if space else command_name
    candidates = _list_argument_candidates(console, command_name, argument_text) if space else _list_commands(console)
    matching = [item for item in candidates.items() if item[0].upper().startswith(prefix.upper())]
    return prefix, dict(matching[:_MAX_CANDIDATE_COUNT])


def _list_commands(console: Console) -> dict[str, str]:
    return {command.name: command.summary for command in console.commands.values()}


def _make_candidates(*word_lists: Iterable[str]) -> dict[str, str]:
    return {word: "" for words in word_lists for word in words}


def _list_argument_candidates(console: Console, command_name: str, argument_text: str) -> dict[str, str]:
    try:
        syntax = console.find_command(command_name).argument_syntax
    except DebuggerError:
        return {}
    session = console.session
    if "COMMAND" in syntax:
        return _list_commands(console) | _make_candidates(HELP_TOPICS)
    if "NAME" in syntax:
        return _make_candidates(STICK_BITS, CONSOLE_KEY_BITS, NAMED_KEY_CODES)
    if "N..." in syntax:
        return {str(item.number): item.description for item in session.breakpoints}
    if "MOMENT" in syntax:
        return _make_candidates(("frame", "scanline", "start", "end"))
    if "WHERE" in syntax and " if " not in argument_text.lower():
        program, symbolizer = session.inspector.program, session.inspector.symbolizer
        routines = (routine.name for routine in program.routines if routine.kind != "runtime")
        code_labels = (name for name in program.symbols if symbolizer.is_code_label(name) or not program.spans)
        files = (f"{name}:" for name in session.source_map.display_names.values())
        return _make_candidates(BREAK_KEYWORDS if "EXPR" in syntax else (), routines, files, code_labels)
    if any(placeholder in syntax for placeholder in ("EXPR", "PLACE", "ADDRESS")):
        return _make_candidates(session.inspector.get_scope().list_names())
    return {}
