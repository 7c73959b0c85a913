"""The XEX loader. It boots as a one-sector disk, which works with any OS, and then loads segments from the host.

Its only use of guest memory is a JMP instruction and a return address at the top of the stack.
"""

from enum import StrEnum
from typing import NamedTuple

from retrokit.formats.atr import Disk
from retrokit.formats.xex import INITAD, RUNAD, get_default_run_address, iterate_segments
from retrokit.harness.devices.guest_access import STACK_PAGE, GuestAccess, HostTrap
from retrokit.harness.medium import Medium
from retrokit.machine.core import Core

_BOOTQ, _DOSVEC, _DOSINI, _COLDST = 0x09, 0x0A, 0x0C, 0x0244
_BOOT_ADDRESS = 0x0700
_JMP = b"\x4c"
_JUMP_ADDRESS = STACK_PAGE + 0xFD
_WRITER = "the loader"


class LoaderPhase(StrEnum):
    """The loader's progress. The values are written into saved states."""

    WAITING = "waiting"  # the OS is booting or finishing a warm start
    LOADING = "loading"
    RUNNING = "running"
    ENDED = "ended"


class LoaderState(NamedTuple):
    phase: LoaderPhase = LoaderPhase.WAITING
    file_offset: int = 0


class XexLoader:
    """Loads the executable in `medium` into `guest`, calling its INITAD routines and then RUNAD."""

    def __init__(self, guest: GuestAccess, medium: Medium) -> None:
        self.state = LoaderState()
        self._guest = guest
        self._segments = medium.segments
        self.file_data = medium.basic_launcher or medium.data

    def create_boot_disk(self) -> Disk | None:
        """Return a disk that jumps to the BOOTED trap, or None unless the OS is cold-booting an executable."""
        guest = self._guest
        if not (self._segments and guest.core.peek(_COLDST)) or guest.core.peek(_BOOTQ) or guest.read_word(_DOSINI):
            return None
        header = b"\0\1" + _encode_word(_BOOT_ADDRESS) + _encode_word(guest.rts_address)
        return Disk.from_bytes(header + _JMP + _encode_word(HostTrap.BOOTED), min_sector_count=1)

    @property
    def target_address(self) -> int:
        """The address of the routine that the loader last jumped to."""
        return self._guest.read_word(_JUMP_ADDRESS + 1)

    def seek_file(self, file_offset: int) -> None:
        """Resume loading at `file_offset`, because an INITAD routine has read the file up to there."""
        self.state = self.state._replace(file_offset=file_offset)

    def on_reset(self) -> None:
        """Prepare to reload the program after Reset, unless it intercepts the warm start. There is no DOS to run."""
        self.state = LoaderState()

    def on_booted(self) -> None:
        """Complete the OS's boot and start loading. Returning to the OS would start a cartridge or BASIC."""
        guest = self._guest
        guest.store(_BOOT_ADDRESS, bytes(128), _WRITER)
        guest.store(_BOOTQ, b"\1" + _encode_word(HostTrap.DOS) + _encode_word(guest.rts_address), _WRITER)
        guest.store(_COLDST, b"\0", _WRITER)
        self._load_segments(0)

    def on_initialized(self) -> None:
        """Resume loading after an INITAD routine has returned."""
        self._load_segments(self.state.file_offset)

    def on_dos_entry(self) -> None:
        """Handle a jump through DOSVEC: reload the program after a reset, and otherwise end it."""
        if self.state.phase is LoaderPhase.WAITING:
            self._load_segments(0)
        else:
            self._enter_idle_loop()

    def _load_segments(self, file_offset: int) -> None:
        """Load from `file_offset` to the next INITAD routine and call it, or to the end and start the program."""
        guest = self._guest
        if file_offset == 0:
            guest.store(RUNAD, bytes(4), _WRITER)
        for (address, data), end_offset in iterate_segments(self.file_data, file_offset):
            guest.store(address, data, _WRITER)
            if address <= INITAD + 1 and address + len(data) > INITAD and guest.read_word(INITAD):
                self.state = LoaderState(LoaderPhase.LOADING, end_offset)
                self._call_routine(guest.read_word(INITAD), HostTrap.INITIALIZED)
                return
        run_address = guest.read_word(RUNAD) or get_default_run_address(self._segments)
        if run_address is None:
            self._enter_idle_loop()
        else:
            self.state = LoaderState(LoaderPhase.RUNNING)
            self._call_routine(run_address, HostTrap.DOS)

    def _call_routine(self, routine_address: int, return_trap: HostTrap) -> None:
        self._jump_to(routine_address, pushed_bytes=_encode_word(return_trap - 1))

    def _enter_idle_loop(self) -> None:
        """Mark the program as ended. Its display and interrupts stay active."""
        self.state = self.state._replace(phase=LoaderPhase.ENDED)
        self._jump_to(_JUMP_ADDRESS)

    def _jump_to(self, target: int, pushed_bytes: bytes = b"") -> None:
        """Jump by executing a real JMP, so that the states before and after it have different cycle numbers."""
        lowest_address = _JUMP_ADDRESS - len(pushed_bytes)
        self._guest.store(lowest_address, pushed_bytes + _JMP + _encode_word(target), _WRITER)
        cpu = self._guest.core.cpu
        cpu.s = lowest_address - 1 - STACK_PAGE
        cpu.pc = _JUMP_ADDRESS


def get_initial_stack_pointer(core: Core) -> int:
    """Return the stack pointer at which the program in `core` starts: below the loader's bytes, if present."""
    lowest_address = _JUMP_ADDRESS - 2
    has_loader_frame = any(core.read_memory(lowest_address, 3) == _encode_word(trap - 1) + _JMP for trap in HostTrap)
    return lowest_address - 1 - STACK_PAGE if has_loader_frame else 0xFF


def _encode_word(value: int) -> bytes:
    return value.to_bytes(2, "little")
