"""Commands for forward and reverse execution."""

from collections.abc import Callable, Iterator

from retrokit.debugger.console.interpreter import CommandGroup, Console
from retrokit.debugger.errors import DebuggerError
from retrokit.debugger.expression.time_spec import parse_timestamp
from retrokit.debugger.session import Session
from retrokit.debugger.stop_events import Stop, StopCause
from retrokit.debugger.structs import StepMode
from retrokit.debugger.views.messages import format_last_write

forward_group, reverse_group = CommandGroup("Forward execution"), CommandGroup("Reverse execution")

_MAX_STEP_COUNT = 10_000
_MAX_FRAME_COUNT = 1_000_000


def _repeat_step(console: Console, command_name: str, count_text: str, step: Callable[[], Stop]) -> None:
    """Call `step` as many times as `count_text` specifies, but end at the first stop that has an event to report."""
    step_count = console.parse_count(count_text, 1, _MAX_STEP_COUNT)
    console.repeat_command = f"{command_name} {count_text}"
    start_memory = console.session.stop_memory
    for _ in range(step_count):
        stop = step()
        if stop.cause is not StopCause.STEP or stop.events:
            break
    console.session.previous_stop_memory = start_memory  # the user sees only the last of these stops


@forward_group.register_command("continue", "c", moves_machine=True)
def continue_execution(console: Console, _: str) -> None:
    """Run until the next stop. Ctrl-C, or F8 in the window, pauses."""
    console.session.resume()
    console.repeat_command = "continue"


@forward_group.register_command("run [FRAMES]", moves_machine=True)
def run_frames(console: Console, text: str) -> None:
    """Continue for at most FRAMES frames; by default, to the end of this one."""
    console.session.resume(frame_count=console.parse_count(text, 1, _MAX_FRAME_COUNT))
    console.repeat_command = f"run {text}"


@forward_group.register_command("until WHERE [if EXPR]", "u", moves_machine=True)
def run_until(console: Console, text: str) -> None:
    """Continue to a location, written as for `break`, without setting a breakpoint."""
    console.session.resume(until=text)


@forward_group.register_command("step [N]", "s", moves_machine=True)
def step_into(console: Console, text: str) -> None:
    """Step to the next line, entering routines and macros.

    A step stays in its context: other interrupts run without stopping at their breakpoints.
    The OS and QUICK's runtime are stepped over; `stepi` enters them. A step past the end of a
    handler reports the handler's cycle count and stops in the interrupted code.
    """
    _repeat_step(console, "step", text, lambda: console.session.step(StepMode.INTO))


@forward_group.register_command("next [N]", "n", moves_machine=True)
def step_over(console: Console, text: str) -> None:
    """Step to the next line, over calls and macros."""
    _repeat_step(console, "next", text, lambda: console.session.step(StepMode.OVER))


@forward_group.register_command("finish", "f", moves_machine=True)
def step_out(console: Console, _: str) -> None:
    """Run until the current routine or handler returns."""
    _repeat_step(console, "finish", "", lambda: console.session.step(StepMode.OUT))


@forward_group.register_command("stepi [N]", "si", moves_machine=True)
def step_instruction(console: Console, text: str) -> None:
    """Execute one instruction."""
    _repeat_step(console, "stepi", text, lambda: console.session.step(StepMode.INSTRUCTION))


@reverse_group.register_command("back [N]", moves_machine=True)
def undo_step(console: Console, text: str) -> None:
    """Undo the last step, next, finish or stepi; if there is none, reverse-step.

    Running forwards from the past replays the recorded joystick and keyboard input.
    Setting a variable or changing an input there discards the later history.
    """
    _repeat_step(console, "back", text, console.session.undo_step)


@reverse_group.register_command("reverse-continue", "rc", moves_machine=True)
def reverse_continue(console: Console, _: str) -> None:
    """Run backwards to the previous breakpoint or watchpoint hit."""
    console.session.reverse_continue()
    console.repeat_command = "reverse-continue"


@reverse_group.register_command("reverse-step [N]", "rs", moves_machine=True)
def reverse_step_into(console: Console, text: str) -> None:
    """Step to the previous line, entering routines and macros."""
    _repeat_step(console, "reverse-step", text, lambda: console.session.step_back(StepMode.INTO))


@reverse_group.register_command("reverse-next [N]", "rn", moves_machine=True)
def reverse_step_over(console: Console, text: str) -> None:
    """Step to the previous line, over calls and macros."""
    _repeat_step(console, "reverse-next", text, lambda: console.session.step_back(StepMode.OVER))


@reverse_group.register_command("reverse-finish", "rf", moves_machine=True)
def reverse_step_out(console: Console, _: str) -> None:
    """Run backwards to the call of this routine or the start of this interrupt."""
    _repeat_step(console, "reverse-finish", "", lambda: console.session.step_back(StepMode.OUT))


@reverse_group.register_command("reverse-stepi [N]", "rsi", moves_machine=True)
def reverse_step_instruction(console: Console, text: str) -> None:
    """Step to the previous instruction."""
    _repeat_step(console, "reverse-stepi", text, lambda: console.session.step_back(StepMode.INSTRUCTION))


@reverse_group.register_command("who PLACE")
def show_last_write(console: Console, text: str) -> list[str]:
    """Show the last write to a variable or an address: its line, handler and frame."""
    session = console.session
    memory_range = session.inspector.parse_memory_range(text)
    return [format_last_write(session, memory_range, session.memory_history.find_last_write(memory_range))]


@reverse_group.register_command("goto MOMENT", moves_machine=True)
def seek_timestamp(console: Console, text: str) -> None:
    """Go to an earlier or later time, ignoring breakpoints.

    goto frame 120      the start of that frame, just before its VBI
    goto frame 120 scanline 50
    goto 4268160        a cycle since power-on, as `print cycles` and `who` show it
    goto start          the program's first instruction
    goto end            the latest cycle that the run has reached
    """
    console.session.seek(parse_timestamp(text, console.session.atari))


@reverse_group.register_command("restart", moves_machine=True)
def restart_program(console: Console, _: str) -> Iterator[str]:
    """Rebuild and restart the program, keeping the breakpoints."""
    if console.rebuild_session:
        yield from _switch_session(console, console.rebuild_session(None))
    else:
        console.session.seek(0)
        console.session.atari.history.forget_future()


@reverse_group.register_command("replay", moves_machine=True)
def replay_input(console: Console, _: str) -> Iterator[str]:
    """Rebuild the program, and replay your input on it up to this frame.

    The new build gets the same seed and controls, but not the values that `set` changed. Breakpoints are kept.
    """
    if not console.rebuild_session:
        raise DebuggerError("this session cannot rebuild its program; restart the session instead")
    yield from _switch_session(console, console.rebuild_session(console.session.atari))
    yield "Rebuilt, and replayed your input."


def _switch_session(console: Console, new_session: Session) -> Iterator[str]:
    """Give `console` the `new_session` with the old one's breakpoints, and report those that are no longer valid."""
    old_session, console.session = console.session, new_session
    new_session.timeout_frames, new_session.on_log = old_session.timeout_frames, old_session.on_log
    old_session.close()
    if console.window:
        console.window.attach_session(new_session)
    for old_breakpoint in old_session.breakpoints:
        try:
            new_breakpoint = new_session.breakpoints.add(old_breakpoint.spec, old_breakpoint.number)
            new_breakpoint.is_enabled = old_breakpoint.is_enabled
        except DebuggerError as error:
            yield f"{old_breakpoint.title} is deleted: {error}"
