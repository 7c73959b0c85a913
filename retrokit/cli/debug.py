"""`retrokit debug`: open a debugger session, its optional window and the prompt."""

import os
import stat
import sys
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import click

from retrokit.cli.options import FILE_PATH, FORCE_OPTION, MachineOptions, add_machine_options
from retrokit.errors import InputError

if TYPE_CHECKING:
    from retrokit.cli.debug_gui import GuiDisplay
    from retrokit.cli.debug_window import WindowViewer
    from retrokit.debugger.console.interpreter import SessionBuilder
    from retrokit.debugger.session import Session
    from retrokit.harness.atari import Atari
    from retrokit.window.window import Window

_SCRIPT_TIMEOUT_FRAMES = 30_000


@click.command("debug")
@click.argument("program")
@click.option("--headless", is_flag=True, help="Do not open a window.")
@click.option("--no-gui", is_flag=True, help="Show only the Atari's screen in the window, beside the prompt.")
@click.option(
    "--at",
    "start_time",
    metavar="MOMENT",
    help="Start at a cycle since power-on, or at frame:N. Earlier history is available.",
)
@click.option("--state", "state_path", type=FILE_PATH, help="Start from a saved state.")
@click.option("--save-input", type=FILE_PATH, help="On exit, save the seed and all input, for --replay.")
@FORCE_OPTION
@add_machine_options
def command(
    program: str,
    headless: bool,
    no_gui: bool,
    start_time: str | None,
    state_path: Path | None,
    save_input: Path | None,
    force: bool,
    machine_options: MachineOptions,
) -> None:
    """Debug PROGRAM, forwards and backwards, in the graphical debugger and at a prompt.

    Execution stops at the program's first instruction. F1 explains the window. `help` at the prompt lists the commands,
    which can also be piped in.
    A recording given to --replay opens at the cycle that it marks, such as a test failure.
    """
    if state_path and machine_options.replay:
        raise click.UsageError("--state and --replay each decide how the run starts; give only one.")

    if save_input:
        from retrokit.output_guard import check_output

        check_output(save_input, "recording", force=force)
    session = open_session(program, machine_options, state_path, start_time)

    def reopen_session(replayed_atari: Atari | None) -> Session:
        nonlocal session
        from retrokit.cli.input_replay import boot_with_input
        from retrokit.debugger.session import Session

        if replayed_atari:
            session = Session(boot_with_input(replayed_atari, program, machine_options))
        else:
            session = open_session(program, machine_options, state_path, start_time="start")
        return session

    with ExitStack() as stack:
        if save_input:
            stack.callback(lambda: session.atari.save_input(save_input))
        viewer = open_viewer(session, headless, stack, partial(click.echo, err=True), has_gui=not no_gui)
        _run_prompt(session, viewer, reopen_session)


def open_session(
    program: str, machine_options: MachineOptions, state_path: Path | None = None, start_time: str | None = None
) -> Session:
    """Boot `program`, load `state_path` if given, and return a session that is stopped at `start_time`.

    `start_time` has the syntax of --at. It defaults to the cycle that the recording marks, or the first instruction.
    """
    atari = machine_options.boot(program)

    from retrokit.debugger.errors import DebuggerError
    from retrokit.debugger.expression.time_spec import parse_timestamp
    from retrokit.debugger.session import Session

    if state_path:
        atari.load_state(state_path)
    try:
        start_cycle = atari.open_at if start_time is None else parse_timestamp(start_time, atari)
    except DebuggerError as error:
        raise InputError(str(error)) from error
    return Session(atari, start_cycle)


def open_viewer(
    session: Session, headless: bool, stack: ExitStack, warn: Callable[[str], object], has_gui: bool = False
) -> WindowViewer | None:
    """Open a window on `session` that closes with `stack`. With `has_gui` it is the graphical debugger, if possible.

    Return None if `headless` is set, or if there is no display, which is reported through `warn`.
    """
    if headless:
        return None
    from retrokit.window.display import NoDisplayError, start_video
    from retrokit.window.window import Window

    try:
        start_video()
    except NoDisplayError as error:
        warn(f"Cannot open a window: {error}. Continuing without one.")
        return None
    display = open_gui_display(warn) if has_gui else None
    return _create_viewer(stack.enter_context(Window(session.atari, display=display)), session, display)


def open_gui_display(warn: Callable[[str], object]) -> GuiDisplay | None:
    """Open the graphical debugger's window. Without OpenGL, report that through `warn` and return None."""
    from retrokit.debugger.errors import GuiUnavailableError

    try:
        from retrokit.cli.debug_gui import GuiDisplay

        return GuiDisplay()
    except (ImportError, GuiUnavailableError) as error:  # ImGui's module links to the system's graphics libraries
        warn(f"Cannot open the graphical debugger: {error}. Using the prompt and a plain window.")
        return None


def attach_debugger(window: Window, display: GuiDisplay | None, rebuild: Callable[[Atari | None], Atari]) -> None:
    """Debug the running machine of `window` until the user quits, on `display` if given.

    `rebuild` returns a machine with a new build, which has replayed the input of the machine that it is given.
    """
    from retrokit.debugger.session import Session

    window.poll_events("Starting the debugger")
    session = Session(window.atari)
    if display:
        window.replace_display(display)
    viewer = _create_viewer(window, session, display)
    _run_prompt(session, viewer, lambda replayed_atari: Session(rebuild(replayed_atari)), accepts_script=False)


def _create_viewer(window: Window, session: Session, display: GuiDisplay | None) -> WindowViewer:
    if display:
        from retrokit.cli.debug_gui import GuiViewer

        return GuiViewer(window, session, display.gui)
    from retrokit.cli.debug_window import WindowViewer

    return WindowViewer(window, session)


def _run_prompt(
    session: Session, viewer: WindowViewer | None, rebuild_session: SessionBuilder, accepts_script: bool = True
) -> None:
    from retrokit.debugger.console.commands import COMMAND_GROUPS
    from retrokit.debugger.console.interpreter import Console
    from retrokit.debugger.console.repl import run_repl, write_line

    # A pipe or a file is a script. A desktop or an IDE gives the null device instead, or no input at all.
    reads_stdin = not (viewer and viewer.has_console) or (
        bool(sys.stdin) and (sys.stdin.isatty() or (accepts_script and not stat.S_ISCHR(os.fstat(0).st_mode)))
    )
    if reads_stdin and not sys.stdin:
        raise InputError("standard input is closed, so the debugger cannot read commands")
    # On Windows, line editing needs a console for both streams.
    is_terminal = reads_stdin and sys.stdin.isatty() and sys.stdout.isatty()
    if viewer:
        console = viewer.create_console(write_line, rebuild_session)
    else:
        session.timeout_frames = None if is_terminal else _SCRIPT_TIMEOUT_FRAMES
        console = Console(session, COMMAND_GROUPS, write_line, None, rebuild_session)
    run_repl(console, is_terminal, reads_stdin)
