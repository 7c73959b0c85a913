"""Parses and dispatches debugger commands. Both the REPL and the DAP server's debug console use it."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from click import style

from retrokit.debugger.errors import DebuggerError
from retrokit.debugger.expression.scope import BankReference
from retrokit.debugger.session import Session
from retrokit.debugger.source_map import SourceLine, sanitize_line
from retrokit.debugger.stop_events import StopCause
from retrokit.debugger.views.messages import format_timestamp
from retrokit.debugger.views.stop_view import StopView
from retrokit.debugger.window_protocol import DebugWindow
from retrokit.errors import BuildError, RetrokitError, format_suggestion
from retrokit.harness.atari import Atari
from retrokit.jit.structs import ByteArray

MAX_COMMAND_LENGTH = 2000

type CommandHandler = Callable[[Console, str], Iterable[str] | None]
# Builds the program again. Given a machine, it replays that machine's input up to the same frame.
type SessionBuilder = Callable[[Atari | None], Session]


class ConsoleCommand(NamedTuple):
    """A debugger command. The docstring of `handler` is its help text: a summary line, then the details."""

    name: str
    argument_syntax: str
    aliases: tuple[str, ...]
    handler: CommandHandler
    moves_machine: bool

    @property
    def usage(self) -> str:
        return f"{self.name} {self.argument_syntax}".strip()

    @property
    def help_text(self) -> str:
        return (self.handler.__doc__ or "").strip()

    @property
    def summary(self) -> str:
        return self.help_text.partition("\n")[0]


class CommandGroup:
    """Commands that `help` lists under one title."""

    def __init__(self, title: str) -> None:
        self.title = title
        self.commands: list[ConsoleCommand] = []

    def register_command(
        self, usage: str, *aliases: str, moves_machine: bool = False
    ) -> Callable[[CommandHandler], CommandHandler]:
        """Return a decorator that registers a handler under `usage` (the name, then the syntax) and `aliases`.

        After a command with `moves_machine`, the console shows the new stop.
        """

        def register_handler(handler: CommandHandler) -> CommandHandler:
            name, _, argument_syntax = usage.partition(" ")
            self.commands.append(ConsoleCommand(name, argument_syntax, aliases, handler, moves_machine))
            return handler

        return register_handler


class Console:
    """Executes commands on `session`.

    `write_line` receives the output, with terminal colours. `rebuild_session` serves `restart` and `replay`.
    """

    def __init__(
        self,
        session: Session,
        groups: Iterable[CommandGroup],
        write_line: Callable[[str], object],
        window: DebugWindow | None = None,
        rebuild_session: SessionBuilder | None = None,
    ) -> None:
        self.session, self.write_line, self.window, self.rebuild_session = session, write_line, window, rebuild_session
        self.groups = tuple(groups)
        self.commands = {
            name: command
            for group in self.groups
            for command in group.commands
            for name in (command.name, *command.aliases)
        }
        self.stop_view = StopView()
        self.has_quit = False
        self.next_list_line: SourceLine | None = None
        self.listing_bank: BankReference = None  # in which `memory` and `disassemble` continue
        self.next_dump_address: int | None = None
        self.next_disassembly_address: int | None = None
        self.repeat_command = ""  # the command that an empty line executes
        self.last_search: tuple[set[int], ByteArray] | None = None  # the matches of `find`, and the memory it searched
        session.on_log = self.write_log_message

    def write_log_message(self, message: str) -> None:
        """Write the `message` of a logpoint, after the current frame and scanline."""
        self.write_line(sanitize_line(f"[{format_timestamp(self.session.atari)}] {message}"))

    def find_command(self, name: str) -> ConsoleCommand:
        """Return the command that has `name` as its name, its alias or a unique prefix, or raise `DebuggerError`."""
        name = name.lower()
        prefix_matches = {command.name for command in self.commands.values() if command.name.startswith(name)}
        if name in self.commands or len(prefix_matches) == 1:
            return self.commands[name if name in self.commands else prefix_matches.pop()]
        if prefix_matches:
            raise DebuggerError(f"the command {name} is ambiguous: {' or '.join(sorted(prefix_matches))}")
        hint = format_suggestion(name, (command.name for command in self.commands.values())) or "; `help` lists them"
        raise DebuggerError(f"there is no command {name[:40]}{hint}")

    def execute_and_report_errors(self, line: str) -> None:
        """Execute `line`, and write any error as output instead of raising it."""
        try:
            self.execute_command(line)
        except BrokenPipeError:
            raise
        except BuildError as error:
            self.write_line(str(error))
        except (RetrokitError, OSError) as error:
            self.write_line(style(sanitize_line(f"error: {error}"), fg="red"))

    def execute_command(
        self, line: str, write_line: Callable[[str], object] | None = None, shows_stop: bool = True
    ) -> None:
        """Execute `line`, sending its output to `write_line` if given. With `shows_stop`, show any new stop."""
        self.repeat_command = ""
        if len(line) > MAX_COMMAND_LENGTH:
            raise DebuggerError(f"command length must be at most {MAX_COMMAND_LENGTH:,} characters")
        name, *remainder = line.split(maxsplit=1)
        command, text = self.find_command(name), "".join(remainder).strip()
        if text and not command.argument_syntax:
            raise DebuggerError(f"{command.name} takes no arguments")
        if not text and command.argument_syntax[:1] not in ("", "["):
            raise DebuggerError(f"usage: {command.usage}")
        for output_line in command.handler(self, text) or ():
            (write_line or self.write_line)(output_line)
        if command.moves_machine and shows_stop:
            self.show_stop()

    def show_stop(self) -> None:
        """Write the current stop, unless closing the window caused it."""
        self.next_list_line = self.next_disassembly_address = None
        if not (self.window and self.window.is_closed and self.session.stop.cause is StopCause.PAUSE):
            for line in self.stop_view.format_stop(self.session):
                self.write_line(line)

    def parse_count(self, text: str, default: int, max_count: int) -> int:
        """Return the value of the expression `text`, or `default` if it is empty. It must be from 1 to `max_count`."""
        count = self.session.inspector.evaluate_text(text) if text else default
        if not 1 <= count <= max_count:
            raise DebuggerError(f"count must be between 1 and {max_count:,}, got {count}")
        return count
