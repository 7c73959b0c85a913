"""Commands that operate the joystick and the keyboard, for sessions without a window."""

from collections.abc import Iterator
from contextlib import contextmanager

from retrokit.debugger.console.commands.hardware import save_output
from retrokit.debugger.console.interpreter import CommandGroup, Console
from retrokit.debugger.errors import DebuggerError
from retrokit.debugger.stop_events import StopCause
from retrokit.harness.input.controls import DEFAULT_PRESS_FRAMES, STICK_BITS

group = CommandGroup("Input")


@contextmanager
def _translate_key_errors() -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        raise DebuggerError(str(error)) from error


def _split_input_names(text: str) -> tuple[list[str], list[str]]:
    """Return the joystick inputs and the key names in `text`."""
    words = text.lower().split()
    return [word for word in words if word in STICK_BITS], [word for word in words if word not in STICK_BITS]


@group.register_command("hold NAME...")
def hold_inputs(console: Console, text: str) -> None:
    """Hold the joystick (up, down, left, right, fire) or keys (start, select, option, return, A...)."""
    (joystick_inputs, keys), atari = _split_input_names(text), console.session.atari
    with _translate_key_errors():
        atari.keyboard.hold(*keys)
    atari.joystick.hold(*joystick_inputs)


@group.register_command("release [NAME...]")
def release_inputs(console: Console, text: str) -> None:
    """Release the named inputs, or all of them."""
    (joystick_inputs, keys), atari = _split_input_names(text), console.session.atari
    if keys or not text:
        with _translate_key_errors():
            atari.keyboard.release(*keys)
    if joystick_inputs or not text:
        atari.joystick.release(*joystick_inputs)


@group.register_command("press NAME...", moves_machine=True)
def press_inputs(console: Console, text: str) -> None:
    """Hold inputs, run ten frames or to a breakpoint, and release them."""
    hold_inputs(console, text)
    try:
        console.session.resume(frame_count=DEFAULT_PRESS_FRAMES)
    finally:
        release_inputs(console, text)


@group.register_command("type TEXT", moves_machine=True)
def type_line(console: Console, text: str) -> None:
    """Type a line and Return, running until it is typed or to a breakpoint."""
    session = console.session
    with _translate_key_errors():
        keystrokes = session.atari.keyboard.typing(f"{text}\n")
    for _ in keystrokes:
        if session.resume(frame_count=1).cause is not StopCause.FRAME_LIMIT:
            session.atari.keyboard.release()
            break


@group.register_command("save-input FILE")
def save_input(console: Console, text: str) -> list[str]:
    """Save an input recording. `retrokit debug PROGRAM --replay FILE` opens it at this cycle."""
    atari = console.session.atari
    return save_output(console, text, "recording", lambda path: atari.save_input(path, open_at=atari.cycles))
