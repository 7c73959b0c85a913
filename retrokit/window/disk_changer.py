"""Changes the disk in drive 1 from the window."""

from pathlib import Path

from retrokit.builder import is_source
from retrokit.harness.atari import Atari
from retrokit.harness.media import open_program
from retrokit.harness.medium import Medium
from retrokit.window.window import Window


class DiskChanger:
    """Cycles through the disks of the machine in `window`: those of its program, and those dropped since its start."""

    def __init__(self, window: Window) -> None:
        self._window = window
        self._atari: Atari | None = None
        self._disks: list[Medium] = []

    def insert_next_disk(self) -> None:
        """Insert the disk that follows the current one."""
        disks = self._get_disks()
        if len(disks) > 1:
            self._insert_disk((self._find_current_index() + 1) % len(disks), "")
        else:
            self._window.show_notice("There is no other disk; drop one on the window")

    def insert_dropped_file(self, path: Path) -> bool:
        """Insert `path` if it is another disk for a program that runs from a disk. Return whether it was inserted."""
        disks = self._get_disks()
        if not disks or is_source(path) or not (medium := open_program(path)).disk or medium.other_disks:
            return False
        digests = [disk.digest for disk in disks]
        if medium.digest not in digests:
            disks.append(medium)
        index = [*digests, medium.digest].index(medium.digest)
        if index == self._find_current_index():
            return False
        self._insert_disk(index, ". Drop it again to boot it.")
        return True

    def _get_disks(self) -> list[Medium]:
        if self._atari is not self._window.atari:
            self._atari = self._window.atari
            medium = self._atari.launched_medium
            self._disks = [medium, *medium.other_disks] if medium.disk else []
        return self._disks

    def _find_current_index(self) -> int:
        """Return the index of the disk in drive 1, or -1. A rewind or a loaded state may have changed it."""
        digest = self._window.atari.disk_digests.get(1)
        return next((index for index, disk in enumerate(self._disks) if disk.digest == digest), -1)

    def _insert_disk(self, index: int, hint: str) -> None:
        disk = self._disks[index]
        self._window.atari.insert_disk(disk)
        self._window.show_notice(f"Drive 1: {disk.name} ({index + 1} of {len(self._disks)}){hint}")
