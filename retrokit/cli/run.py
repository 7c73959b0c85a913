"""`retrokit run`: parse the options and select the windowed or headless run."""

import random
from pathlib import Path

import click

from retrokit.cli.exit_status import ExitStatus
from retrokit.cli.options import FILE_PATH, FORCE_OPTION, MachineOptions, add_machine_options

_DEFAULT_GAME = "worm"
_INPUT_MODES = ("stick", "two-sticks", "paddles", "mouse", "typing")


@click.command("run")
@click.argument("program", required=False)
@click.option("--headless", is_flag=True, help="Run at full speed without a window, and print the last screen.")
@click.option("--frames", "frame_count", type=click.IntRange(0, 10**12), metavar="N", help="Stop after N frames.")
@click.option("--watch", is_flag=True, help="Rebuild and restart whenever an input file changes.")
@click.option("--screenshot", type=FILE_PATH, metavar="F.png", help="Save the last frame.")
@click.option("--record", type=FILE_PATH, metavar="F.gif", help="Record the video.")
@click.option("--wav", type=FILE_PATH, metavar="F.wav", help="Record the audio.")
@click.option("--save-input", type=FILE_PATH, help="Save the seed and all input, for --replay.")
@click.option("--state", "state_path", type=FILE_PATH, help="Start from a saved state.")
@click.option("--controls", type=click.Choice(_INPUT_MODES), help="Initial mapping of the keyboard and mouse.")
@FORCE_OPTION
@add_machine_options
def command(
    program: str | None,
    headless: bool,
    frame_count: int | None,
    watch: bool,
    state_path: Path | None,
    controls: str | None,
    force: bool,
    machine_options: MachineOptions,
    **output_options: Path | None,
) -> None:
    """Play PROGRAM in a window: a bundled game, a source, an executable, a disk or a cartridge.

    Without PROGRAM it runs the game `worm`, or starts BASIC if --basic is given. F1 in the window shows the keys.
    """
    if sum(map(bool, (watch, state_path, machine_options.replay))) > 1:
        raise click.UsageError("--watch, --state and --replay each decide how the run starts; give only one.")
    if program is None and (watch or not machine_options.basic_rom):
        program = _DEFAULT_GAME

    from retrokit.cli.launcher import Launcher
    from retrokit.cli.output_files import OutputPaths
    from retrokit.cli.run_headless import run_headless, watch_headless
    from retrokit.file_io import track_reads

    outputs = OutputPaths(**output_options)
    with track_reads() as input_paths:
        launcher = Launcher(program, machine_options, state_path, watch)
    outputs.validate(
        force, {*input_paths, *(launcher.watcher.input_files if launcher.watcher else ()), *filter(None, [state_path])}
    )
    if headless and watch:
        watch_headless(launcher, frame_count, outputs)
    elif headless:
        run_headless(launcher.boot_first_build(), frame_count, outputs, should_print=not any(outputs))
    elif _has_display():
        from retrokit.cli.run_window import run_window

        if machine_options.seed is None and not machine_options.replay:
            launcher.machine_options = machine_options._replace(seed=random.randrange(1_000_000))
        run_window(launcher, frame_count, outputs, controls or ("stick" if program else "typing"))
    else:
        run_headless(launcher.boot_first_build(), frame_count, outputs, should_print=True)
    if launcher.atari.cpu.jammed:
        raise SystemExit(ExitStatus.PROGRAM_ERROR)


def _has_display() -> bool:
    from retrokit.window.display import NoDisplayError, start_video

    try:
        start_video()
    except NoDisplayError as error:
        click.echo(f"Cannot open a window: {error}. Running headless and printing the screen.", err=True)
        return False
    return True
