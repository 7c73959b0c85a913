"""`retrokit run` in a window: connects playback to the file watcher, the output files and the debugger."""

import sys
from collections.abc import Callable
from contextlib import closing
from functools import partial

import click

from retrokit.cli.exit_status import format_error
from retrokit.cli.file_watcher import BuildResult
from retrokit.cli.launcher import Launcher
from retrokit.cli.output_files import OutputCapture, OutputPaths
from retrokit.errors import BuildError, RetrokitError
from retrokit.harness.atari import Atari
from retrokit.harness.media import ProgramSource
from retrokit.window.first_start import preload_with_progress_window
from retrokit.window.frontend import PlaybackController
from retrokit.window.inputs import InputMode
from retrokit.window.window import Shortcut, Window, WindowRequest


def run_window(launcher: Launcher, frame_count: int | None, outputs: OutputPaths, input_mode: str) -> None:
    """Play the program of `launcher` until the window closes or `frame_count` frames have run.

    `input_mode` is the initial value of --controls. `outputs` are written on exit.
    """
    played_frame_count = 0
    interrupted_atari: Atari | None = None  # the last played run that a save has restarted

    def boot_program(program: ProgramSource) -> Atari:
        capture.switch_to(launcher.boot(program))
        return launcher.atari

    def rebuild_program(replayed_atari: Atari | None) -> Atari:
        capture.switch_to(launcher.rebuild(replayed_atari))
        return launcher.atari

    def select_played_atari() -> Atari:
        if interrupted_atari and interrupted_atari.medium.name == window.atari.medium.name:
            return window.atari if window.atari.history.has_player_input else interrupted_atari
        return window.atari

    def replay_input() -> None:
        nonlocal interrupted_atari
        try:
            playback.switch_to(rebuild_program(select_played_atari()), is_paused=True)
        except RetrokitError as error:
            _show_error(error, window)
        else:
            interrupted_atari = None
            window.show_notice("Rebuilt, and replayed your input to this frame. F7 resumes.")

    def on_frame(atari: Atari) -> None:
        nonlocal played_frame_count
        played_frame_count += 1
        capture.add_frame(atari)

    preload_with_progress_window()
    # If a watched source fails its first build, run the OS alone and show the error over it.
    atari = launcher.boot(None) if isinstance(launcher.first_build, RetrokitError) else launcher.boot_first_build()
    with (
        OutputCapture(outputs, atari) as capture,
        Window(atari, InputMode(input_mode)) as window,
        closing(PlaybackController(window, boot_program, on_frame)) as playback,
    ):
        if isinstance(launcher.first_build, RetrokitError):
            _apply_build(launcher.first_build, playback, window)
        window.shortcuts.append(Shortcut("Shift+F8", "Rebuild, and replay your input to here", replay_input))
        while played_frame_count != frame_count:
            if launcher.watcher and not launcher.watcher.results.empty():
                interrupted_atari = select_played_atari()
                _apply_build(launcher.watcher.results.get(), playback, window)
            request = playback.tick()
            if request is WindowRequest.CLOSE or (
                request is WindowRequest.BREAK and _enter_debugger(playback, window, rebuild_program)
            ):
                break


def _apply_build(build_result: BuildResult, playback: PlaybackController, window: Window) -> None:
    try:
        if isinstance(build_result, RetrokitError):
            raise build_result
        playback.start_program(build_result)
        window.show_notice("Rebuilt and restarted. Shift+F8 replays your input.")
    except RetrokitError as error:
        _show_error(error, window)


def _show_error(error: RetrokitError, window: Window) -> None:
    click.echo(format_error(error), err=True)
    window.show_notice("")
    window.error_text = _summarize_error(error) if isinstance(error, BuildError) else format_error(error)


def _summarize_error(error: BuildError) -> str:
    """Format the first diagnostic of `error`, without the caret, which needs a monospaced font."""
    first_error, *other_errors = [
        diagnostic for diagnostic in error.diagnostics if diagnostic.severity == "error"
    ] or error.diagnostics
    footer = f"\n\nThe terminal lists {len(other_errors)} more." if other_errors else ""
    return f"{first_error._replace(source_line='')}\n\n{first_error.source_line.strip()}".strip() + footer


def _enter_debugger(
    playback: PlaybackController, window: Window, rebuild_program: Callable[[Atari | None], Atari]
) -> bool:
    """Run the debugger until the user quits. Return False immediately if it has neither OpenGL nor a terminal."""
    from retrokit.cli.debug import attach_debugger, open_gui_display

    display = open_gui_display(partial(click.echo, err=True))
    if not (display or (sys.stdin and sys.stdin.isatty())):
        window.show_notice("Without OpenGL, the debugger needs a terminal; start retrokit from one")
        return False
    playback.close()
    attach_debugger(window, display, rebuild_program)
    return True
