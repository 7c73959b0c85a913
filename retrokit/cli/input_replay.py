"""Replays the input of a run on a new build of its program."""

from pathlib import Path

from retrokit.cli.options import MachineOptions
from retrokit.errors import InputError
from retrokit.harness.atari import Atari
from retrokit.harness.media import ProgramSource


def boot_with_input(old_atari: Atari, program: ProgramSource, machine_options: MachineOptions) -> Atari:
    """Boot `program` with `machine_options`, and replay the controls of `old_atari` up to its frame and beam position.

    Frames are counted from each program's first instruction. Raise `InputError` if that run began at a saved state.
    """
    from tempfile import TemporaryDirectory

    with TemporaryDirectory() as directory:
        path = Path(directory) / "run.input"
        old_atari.save_input(path)
        try:
            atari = machine_options._replace(replay=path, inputs_only=True).boot(program)
        except InputError as error:
            raise InputError(str(error).replace(str(path), "this run")) from error
    frame_cycles = atari.core.frame_cycles
    frame_offset = round((atari.history.start - old_atari.history.start) / frame_cycles)
    atari.history.keep()
    atari.history.seek(old_atari.cycles + frame_offset * frame_cycles)
    return atari
