"""The headless run that `check` and `profile` observe, and the `debug` command line that reproduces it."""

import tempfile
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

import click

from retrokit.cli.options import Callback, MachineOptions
from retrokit.cli.progress import track_progress
from retrokit.shell import format_command_line

_DEFAULT_FRAME_COUNT = 1000
_BATCH_FRAME_COUNT = 3  # the checker inspects the display list between batches


def add_analysis_options(callback: Callback) -> Callback:
    """Add the parameters `program`, `frame_count` and `random_stick` to the command `callback`."""
    frames_help = f"Number of frames to run.  [default: {_DEFAULT_FRAME_COUNT}, or all of --replay]"
    stick_help = "Generate random input from --seed: joystick, fire, and occasionally Start, Space or Return."
    click.option("--random-stick", is_flag=True, help=stick_help)(callback)
    click.option("--frames", "frame_count", type=click.IntRange(1, 10**12), metavar="N", help=frames_help)(callback)
    return click.argument("program")(callback)


class AnalysisRun:
    """A machine under analysis. Writes to D: and H: are discarded unless --folder is given."""

    def __init__(
        self, program: str, machine_options: MachineOptions, frame_count: int | None, random_stick: bool
    ) -> None:
        from retrokit.analysis.random_input import generate_random_input
        from retrokit.cli.launcher import count_replay_frames

        self._program, self._machine_options = program, machine_options
        atari = self.atari = machine_options.boot(program, keep_files=False)
        self._random_input: Iterator[None] | None = generate_random_input(atari, atari.seed) if random_stick else None
        self.frame_count = frame_count or _DEFAULT_FRAME_COUNT
        if machine_options.replay and not frame_count:
            recorded_frame_count = max(count_replay_frames(atari), 1)
            self.frame_count = recorded_frame_count + (_DEFAULT_FRAME_COUNT if random_stick else 0)

    def run(self, frame_count: int, description: str) -> None:
        """Run `frame_count` frames or until the CPU jams, with `description` on the progress bar.

        Random input starts only after the end of a replay.
        """
        atari = self.atari
        for completed_count in track_progress(range(0, frame_count, _BATCH_FRAME_COUNT), description):
            batch_frame_count = min(_BATCH_FRAME_COUNT, frame_count - completed_count)
            for _ in range(batch_frame_count if self._random_input else 1):
                if self._random_input and not atari.history.replaying:
                    next(self._random_input)
                atari.run(1 if self._random_input else batch_frame_count)
            if atari.cpu.jammed:
                return

    def format_debug_command(self, cycle: int, recording_path: Path | None = None) -> str:
        """Return a shell command that opens this run, or the one at `recording_path`, in the debugger at `cycle`."""
        arguments = self._list_debug_arguments(recording_path or self._recording_path)
        return format_command_line(["retrokit", "debug", *arguments, "--at", cycle])

    def save_recording(self) -> Path:
        """Write a recording of the run so far to the temporary directory, and return its path."""
        with tempfile.NamedTemporaryFile(prefix="retrokit-", suffix=".input", delete=False) as file:
            path = Path(file.name)
        self.atari.save_input(path)
        return path

    def _list_debug_arguments(self, recording_path: Path | None) -> list[object]:
        machine_options, build_options = self._machine_options, self._machine_options.build_options
        arguments: list[object] = [f"./{self._program}" if self._program.startswith("-") else self._program]
        arguments += build_options.to_cli_arguments()
        options: dict[str, object] = {"--os": machine_options.os_rom, "--basic": machine_options.basic_rom}
        if recording_path:
            options["--replay"] = recording_path
        else:
            arguments += ["--slow-disk"] * machine_options.slow_disk + ["--stereo"] * machine_options.stereo
            arguments += [f"--disk={path}" for path in machine_options.disks]
            options |= {"--tv": machine_options.tv, "--memory": machine_options.memory, "--seed": self.atari.seed}
        return arguments + [argument for option in options.items() if option[1] is not None for argument in option]

    @cached_property
    def _recording_path(self) -> Path | None:
        """The path of a recording of this run, or None if it had no input and read no host files."""
        if self._machine_options.replay and not self._random_input:
            return self._machine_options.replay
        return self.save_recording() if self.atari.history.has_input else None
