"""Opens the program of `retrokit run` and boots a machine for each start or restart."""

from pathlib import Path

from retrokit.cli.file_watcher import FileWatcher
from retrokit.cli.input_replay import boot_with_input
from retrokit.cli.options import BuildOptions, MachineOptions
from retrokit.errors import InputError, RetrokitError
from retrokit.harness.atari import Atari
from retrokit.harness.bundled_games import find_game
from retrokit.harness.media import ProgramSource

_MAX_FRAME_OVERRUN_CYCLES = 228  # the last instruction of a frame ends after the frame boundary


def count_replay_frames(atari: Atari) -> int:
    """Return the number of frames that `atari` must run to reach the end of its recording."""
    remaining_cycles = atari.history.end - atari.core.frame_end(0) - _MAX_FRAME_OVERRUN_CYCLES
    return -(-remaining_cycles // atari.core.frame_cycles)


class Launcher:
    """Opens `program` on construction, so that build errors precede slow work. `atari` is the latest machine."""

    atari: Atari

    def __init__(
        self, program: str | None, machine_options: MachineOptions, state_path: Path | None, watch: bool
    ) -> None:
        self.machine_options = machine_options
        self.watcher = self._create_watcher(program or "") if watch else None
        self.first_build = self.watcher.results.get() if self.watcher else machine_options.build_options.open(program)
        self._state_path = state_path
        self._program: ProgramSource = program

    def boot_first_build(self) -> Atari:
        """Boot the first build, load the saved state if any, and return the machine. Raise that build's error."""
        if isinstance(self.first_build, RetrokitError):
            raise self.first_build
        self.boot(self.first_build)
        if self._state_path:
            self.atari.load_state(self._state_path)
        return self.atari

    def boot(self, program: ProgramSource) -> Atari:
        """Return a new machine that runs `program`.

        A Path is a file dropped on the window and a str is a game from its menu. The options that describe the first
        program do not apply to them.
        """
        options = self.machine_options
        if isinstance(program, Path | str):
            options = options._replace(
                build_options=options.build_options._replace(cartridge_type=None),
                replay=None,
                inputs_only=False,
                write_disk=False,
                disks=(),
            )
        if isinstance(program, str):
            options = options._replace(build_options=BuildOptions(), host_directory=None)
        self.atari, self.machine_options = options.boot(program), options
        if isinstance(program, Path | str):
            self._program = program
            if self.watcher:
                self.watcher.close()
                self.watcher = self._create_watcher(str(program))
                self.watcher.results.get()
        return self.atari

    def rebuild(self, replayed_atari: Atari | None) -> Atari:
        """Build the program again, and return a new machine for it, which has replayed any `replayed_atari`."""
        if replayed_atari:
            self.atari = boot_with_input(replayed_atari, self._program, self.machine_options)
        else:
            self.atari = self.machine_options.boot(self._program)
        return self.atari

    def _create_watcher(self, program: str) -> FileWatcher:
        source = Path(program)
        if not source.is_file() and (game := find_game(program)):
            source = game.source_path
        if not source.is_file():
            raise InputError(f"{source}: there is no such file to watch")
        if self.machine_options.write_disk:
            raise InputError("--watch and --write-disk cannot be combined: each disk write would restart the program")
        return FileWatcher(source, self.machine_options.build_options.open)
