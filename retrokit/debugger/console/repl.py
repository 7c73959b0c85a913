"""The read-eval-print loop, for a terminal or a pipe."""

import contextlib
import os
import queue
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from functools import partial
from typing import BinaryIO

import click

from retrokit.debugger.console.interpreter import MAX_COMMAND_LENGTH, Console
from retrokit.debugger.source_map import sanitize_line
from retrokit.debugger.window_protocol import DebugWindow, WindowCommand

PROMPT = "(retrokit) "

type LineReader = Callable[[], str | None]  # returns None at the end of input


def write_line(line: str) -> None:
    """Write `line` to standard output, without colours on a pipe or if NO_COLOR is set."""
    click.echo(line, color=False if os.environ.get("NO_COLOR") else None)


def run_repl(console: Console, is_terminal: bool, reads_stdin: bool = True) -> None:
    """Execute commands on `console` until `quit`, the end of input, or the closing of the window.

    With `is_terminal`, input has line editing; otherwise each command is echoed. Without `reads_stdin`, only the window
    gives commands.
    """
    if is_terminal:
        from retrokit.debugger.console.line_editor import create_terminal_reader

        read_line = create_terminal_reader(console, PROMPT)
        write_line(click.style("`help` lists the commands. Tab completes.", dim=True))
    else:
        read_line = (
            _create_polling_reader(console.window, reads_stdin)
            if console.window
            else partial(_read_command, sys.stdin.buffer)
        )
    console.show_stop()
    while not (console.has_quit or (console.window and console.window.is_closed)) and (line := read_line()) is not None:
        if line := line.strip() or console.repeat_command:
            with _pause_on_sigint(console):
                if not is_terminal:  # echo the command, so that the output is a transcript
                    write_line(PROMPT + sanitize_line(line[:200]))
                console.execute_and_report_errors(line)


@contextlib.contextmanager
def _pause_on_sigint(console: Console) -> Iterator[None]:
    def handle_sigint(*_: object) -> None:
        console.session.pause()
        if os.isatty(1):
            # End the ^C line without sys.stdout, whose buffered write the signal may have interrupted.
            os.write(1, b"\n")

    previous_handler = signal.signal(signal.SIGINT, handle_sigint)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, previous_handler)
        console.session.cancel_pause()


def _read_command(stream: BinaryIO) -> str | None:
    """Return the next line of `stream` that is not blank or a comment, or None at the end.

    An overlong line is truncated to a length that still exceeds MAX_COMMAND_LENGTH.
    """
    while prefix := stream.readline(4 * MAX_COMMAND_LENGTH + 4):
        remainder = prefix
        while remainder and not remainder.endswith(b"\n"):
            remainder = stream.readline(1 << 16)
        line = prefix.decode("utf-8-sig", errors="replace").strip()
        if line and not line.startswith("#"):
            return line
    return None


def _create_polling_reader(window: DebugWindow, reads_stdin: bool) -> LineReader:
    """Return a reader of the commands from `window` and, if `reads_stdin`, from standard input."""
    lines: queue.Queue[str | None] = queue.Queue(maxsize=1)

    def enqueue_lines() -> None:
        # Use a duplicate descriptor: Python cannot exit while a thread reads sys.stdin.
        with os.fdopen(os.dup(sys.stdin.fileno()), "rb") as stream:
            while (line := _read_command(stream)) is not None:
                lines.put(line)
        lines.put(None)

    def read_line() -> str | None:
        while lines.empty():
            if window_command := window.poll_events():
                return None if window_command is WindowCommand.QUIT else window_command
        return lines.get()

    if reads_stdin:
        threading.Thread(target=enqueue_lines, daemon=True).start()
    return read_line
