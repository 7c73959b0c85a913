"""The corpus of real programs, and a common way to drive each on retrokit and atari800."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from retrokit import Atari
from retrokit.harness.config import VideoStandard
from retrokit.harness.input.controls import STICK_BITS
from retrokit.resources import ROM_DIRECTORY
from tools.atari800 import Atari800

PROGRAM_SUFFIXES = {".xex", ".com", ".obx", ".atr", ".xfd", ".car", ".rom"}
BUILTIN_OS_ROM = ROM_DIRECTORY / "os.rom"


class CorpusProgram(NamedTuple):
    """A program file. One that needs more than 64 KB has the size in its name, as in `demo.128k.xex`."""

    path: Path
    os_rom: Path = BUILTIN_OS_ROM
    tv: VideoStandard = "pal"

    @property
    def memory_kilobytes(self) -> int:
        """The RAM size in kilobytes."""
        size_match = re.search(r"\.(128|320|576|1088)k\.", self.path.name, re.IGNORECASE)
        return int(size_match[1]) if size_match else 64

    def boot_retrokit(self) -> Atari:
        """Return a retrokit machine with the program loaded."""
        return Atari(self.path, os=self.os_rom, tv=self.tv, memory=self.memory_kilobytes, notify=lambda _: None)

    def boot_atari800(self, library: Path, *, sound: bool = False, seed: int = 0) -> Atari800:
        """Return an atari800 machine from `library` with the program loaded, with `sound` and `seed`."""
        return Atari800(
            library, self.path, os_rom=self.os_rom, tv=self.tv, memory=self.memory_kilobytes, sound=sound, seed=seed
        )


def find_programs(paths: Iterable[Path]) -> list[Path]:
    """Return the program files among `paths` and directly inside the directories among them."""
    files = [file for path in paths for file in (sorted(path.iterdir()) if path.is_dir() else [path])]
    return [file for file in files if file.suffix.lower() in PROGRAM_SUFFIXES]


def hold_controls(machine: Atari | Atari800, controls: tuple[str, ...]) -> None:
    """Press exactly `controls` on `machine`: joystick inputs, console keys and characters."""
    if isinstance(machine, Atari800):
        machine.hold(*controls)
        return
    machine.joystick.set(*(control for control in controls if control in STICK_BITS))
    machine.keyboard.release()
    machine.keyboard.hold(*(control for control in controls if control not in STICK_BITS))
