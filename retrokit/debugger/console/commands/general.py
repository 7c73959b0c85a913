"""The `help`, `info` and `quit` commands."""

from collections.abc import Iterable, Iterator

from click import style

from retrokit.debugger.console.interpreter import CommandGroup, Console
from retrokit.debugger.errors import DebuggerError

group = CommandGroup("General")

HELP_TOPICS = {
    "expressions": """\
numbers     42  $2A  %101010  'A'
names       a variable is its value, a routine or a constant its number; local names come first
            a label of data in assembly is the byte there; OS and chip names are known: STICK0, COLBK
elements    BODY(3)  BODY[3]  MAP(2,5)  ENEMY(1).X  ENEMY(1)  ENEMY.X
addresses   #SCORE  &SCORE  ADR(SCORE); with break, watch, who and memory a name is its address
memory      [TABLE+3]  PEEK($600)  DPEEK($58)
the CPU     a x y s p pc; write @a @x... if the program uses those names; flags @n @v @d @i @z @c
time        frame  scanline  cycle (within the scanline)  cycles (since power-on)
context     @main @vbi @dli @irq
operators   - ~ < > (low and high byte), then * / MOD, + -, << >>, &, ^, |,
            = == <> != < > <= >=, NOT, AND &&, OR ||;  LO() HI() LEN()"""
}


@group.register_command("help [COMMAND]", "h", "?")
def show_help(console: Console, text: str) -> Iterator[str]:
    """List the commands, or explain one."""
    if topic := next(
        (HELP_TOPICS[name] for name in HELP_TOPICS if len(text) > 1 and name.startswith(text.lower())), None
    ):
        yield topic
    elif text:
        command = console.find_command(text)
        yield style(command.usage, bold=True) + f"    (or {', '.join(command.aliases)})" * bool(command.aliases)
        yield command.help_text
    else:
        for command_group in console.groups:
            yield style(command_group.title, bold=True)
            yield from (f"  {command.usage:31} {command.summary}" for command in command_group.commands)
        yield "Tab completes, Up recalls a command, and an empty line repeats a step. `help COMMAND` gives details."


@group.register_command("info WHAT", "i")
def show_info(console: Console, text: str) -> Iterable[str] | None:
    """As in GDB: info breakpoints, info locals, info registers."""
    topics = ("breakpoints", "locals", "globals", "registers", "display", "watchpoints")
    topic = next((name for name in topics if name.startswith(text.lower())), None)
    if not topic:
        raise DebuggerError(f"WHAT must be one of {', '.join(topics)}; got {text[:40]}")
    return console.find_command("breakpoints" if topic == "watchpoints" else topic).handler(console, "")


@group.register_command("quit", "q", "exit")
def quit_session(console: Console, _: str) -> None:
    """End the session."""
    console.has_quit = True
