"""The description of a machine that follows the traceback of a failed test."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import numpy as np

from retrokit.analysis.locations import get_address_resolver
from retrokit.debug_info.symbolizer import describe_address, get_symbolizer
from retrokit.debug_info.trace_formatter import format_trace_entry
from retrokit.errors import RetrokitError, sanitize_text
from retrokit.harness.media import open_program
from retrokit.harness.medium import Medium
from retrokit.harness.observers import StructArray
from retrokit.resources import is_library_source
from retrokit.shell import format_command_line
from retrokit.testing.checked_atari import CheckedAtari

_SHOWN_INSTRUCTION_COUNT = 12
_TRACE_CYCLES = 40_000


def create_failure_report(atari: CheckedAtari, cli_arguments: list[str], output_directory: Path) -> str:
    """Seek `atari` to the cycle of the failure, and return a description of its state.

    A screenshot and a recording are written to `output_directory`. `cli_arguments` select the program and the ROMs
    for `retrokit debug`.
    """
    atari.close_analyzers()
    failure_cycle = atari.cycles if atari.fault_cycle is None else atari.fault_cycle
    recording_path, screenshot_path = output_directory / "failure.input", output_directory / "screen.png"
    atari.save_input(recording_path, open_at=failure_cycle)
    atari.history.seek(failure_cycle)
    entries = atari.history.recent_trace(_TRACE_CYCLES)
    atari.screen.save(screenshot_path)
    if atari.medium.data and (not cli_arguments or cli_arguments[0].startswith("--")):
        cli_arguments = [str(_ensure_program_file(atari.medium, output_directory)), *cli_arguments]
    return "\n".join(
        [
            *_format_screen_text(atari.screen.text()),
            f"Picture: {screenshot_path}",
            "",
            "Last instructions:",
            *_format_last_instructions(atari, entries),
            "",
            f"Stopped at {atari.where()}",
            *_format_source_line(atari, atari.cpu.pc),
            f"    {atari.cpu}",
            *_format_last_user_line(atari, entries),
            "",
            "To debug from this point:",
            f"    {format_command_line(['retrokit', 'debug', *cli_arguments, '--replay', str(recording_path)])}",
        ]
    )


def truncate_traceback(failure: BaseException) -> None:
    """End the traceback of `failure` at the call into the harness. A finding is raised many frames below that."""
    traceback = failure.__traceback__
    while traceback and (inner := traceback.tb_next):
        if inner.tb_frame.f_globals.get("__name__", "").startswith("retrokit.harness."):
            traceback.tb_next = None
        traceback = traceback.tb_next


def _ensure_program_file(medium: Medium, output_directory: Path) -> Path:
    """For a program that the test built: return its source if that builds identically without options, or a copy."""
    with suppress(RetrokitError):
        if medium.path and open_program(medium.path).data == medium.data:
            return medium.path
    binary_path = output_directory / "program.bin"
    binary_path.write_bytes(medium.data)
    return binary_path


def _format_screen_text(rows: list[str]) -> Iterator[str]:
    """Yield `rows` in a box, without the blank rows at the bottom."""
    while rows and rows[-1].isspace():
        rows = rows[:-1]
    if rows:
        width = max(map(len, rows))
        yield f"+{'-' * width}+"
        yield from (f"|{row:{width}}|" for row in rows)
        yield f"+{'-' * width}+"


def _format_last_user_line(atari: CheckedAtari, entries: StructArray) -> Iterator[str]:
    """If the machine stopped in the OS or in a library, yield the last executed line of the user's source."""

    def is_user_code(pc: int) -> bool:
        return bool((span := atari.program.span_at(pc)) and not is_library_source(span.location.path))

    if is_user_code(atari.cpu.pc):
        return
    if pc := next(filter(is_user_code, entries["pc"][entries["event"] == 0][::-1].tolist()), 0):
        yield f"The program's own last line was at {describe_address(atari.program, pc)}"
        yield from _format_source_line(atari, pc)


def _format_source_line(atari: CheckedAtari, pc: int) -> Iterator[str]:
    span = atari.program.span_at(pc)
    if span and (text := get_address_resolver(atari.medium).get_source_line(span.location)):
        yield f"    {span.location.line} | {sanitize_text(text.strip())}"


def _format_last_instructions(atari: CheckedAtari, entries: StructArray) -> Iterator[str]:
    """Show a final wait loop only once, which leaves room for the instructions that led to it."""
    loop_length, repeated_count = _find_final_wait_loop(entries)
    symbolizer = get_symbolizer(atari.program)
    for entry in entries[: len(entries) - repeated_count][-_SHOWN_INSTRUCTION_COUNT:]:
        pc = int(entry["pc"])
        location = describe_address(atari.program, pc).removeprefix(f"${pc:04X}").lstrip(", ")
        yield f"    {format_trace_entry(entry, symbolizer, location)}"
    if repeated_count:
        yield f"    ... the last {loop_length} repeat for {repeated_count:,} more instructions"


def _find_final_wait_loop(entries: StructArray) -> tuple[int, int]:
    """Return the length of a final loop with unchanging registers and the count of entries that repeat it, or zeros."""
    states = entries[["pc", "event", "a", "x", "y"]][::-1]
    for loop_length in range(1, _SHOWN_INSTRUCTION_COUNT // 2 + 1):
        repeated_count = int(np.append(states[loop_length:] == states[:-loop_length], False).argmin())
        if repeated_count >= _SHOWN_INSTRUCTION_COUNT:
            return loop_length, repeated_count
    return 0, 0
