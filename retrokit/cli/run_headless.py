"""`retrokit run` without a window, at full speed."""

import queue
from contextlib import suppress

import click

from retrokit.cli.exit_status import format_error
from retrokit.cli.launcher import Launcher, count_replay_frames
from retrokit.cli.output_files import OutputCapture, OutputPaths
from retrokit.cli.progress import track_progress
from retrokit.cli.terminal_screen import print_screen
from retrokit.errors import RetrokitError
from retrokit.harness.atari import Atari

_DEFAULT_FRAME_COUNT = 250
_BATCH_FRAME_COUNT = 500


def run_headless(atari: Atari, frame_count: int | None, outputs: OutputPaths, should_print: bool) -> None:
    """Run `atari` for `frame_count` frames, write `outputs`, and print the screen if `should_print` is set.

    If `frame_count` is None, run to the end of the replay, or 250 frames if there is none.
    """
    if frame_count is None:
        frame_count = count_replay_frames(atari) if atari.history.replaying else _DEFAULT_FRAME_COUNT
    batch_frame_count = 1 if outputs.record else _BATCH_FRAME_COUNT
    with OutputCapture(outputs, atari) as capture:
        for completed_count in track_progress(
            range(0, frame_count, batch_frame_count), "Recording" if outputs.record or outputs.wav else "Running"
        ):
            atari.run(min(batch_frame_count, frame_count - completed_count))
            capture.add_frame(atari)
            if atari.cpu.jammed:
                break
    if should_print:
        print_screen(atari)


def watch_headless(launcher: Launcher, frame_count: int | None, outputs: OutputPaths) -> None:
    """Call `run_headless` with `frame_count` and `outputs` for each build of `launcher`, until Ctrl-C."""
    assert launcher.watcher
    launcher.watcher.results.put(launcher.first_build)
    while True:
        with suppress(queue.Empty):  # on Windows, Ctrl-C cannot interrupt a wait without a timeout
            build_result = launcher.watcher.results.get(timeout=0.5)
            try:
                if isinstance(build_result, RetrokitError):
                    raise build_result
                run_headless(launcher.boot(build_result), frame_count, outputs, should_print=not any(outputs))
            except RetrokitError as error:
                click.echo(format_error(error), err=True)
            click.echo("Waiting for a change; press Ctrl-C to exit.", err=True)
