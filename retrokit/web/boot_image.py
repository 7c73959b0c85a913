"""Boots a program on the native machine, and returns the state from which its page starts."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, cast

import numpy as np

from retrokit.errors import InputError, RetrokitError
from retrokit.formats import atr, car
from retrokit.harness.atari import Atari
from retrokit.harness.devices.guest_access import find_rts_address
from retrokit.harness.medium import Medium
from retrokit.harness.system import create_core
from retrokit.harness.video.palette import compute_artifact_palette, compute_palette
from retrokit.jit.structs import allocate_struct
from retrokit.machine.audio.synthesizer import Synthesizer
from retrokit.machine.state import BASIC_ROM, OS_ROM
from retrokit.packager.disks import DiskOptions, build_disk
from retrokit.packager.loaders import PackagingError, has_disk_file_name
from retrokit.program import CaseInsensitiveMap, Program, VariableInfo
from retrokit.web.options import PageOptions
from retrokit.web.state import OS_ROM_START, Console

_LOAD_TIMEOUT_FRAMES = 20_000
_SERIAL_PROBE_FRAMES = 500
_DENSITY = "double"  # the largest, and the one that assets/dos2.js implements


@dataclass(frozen=True)
class BootImage:
    """`atari` is stopped at its program's first instruction. `has_dos` tells whether its disk has retrokit's DOS."""

    atari: Atari
    has_dos: bool

    def serialize_console(self) -> bytes:
        """Return the `Console` struct for the current state of `atari`."""
        core, disk = self.atari.core, self.atari.disk
        console, _ = allocate_struct(Console)
        fields = cast(Any, console)
        # The caches of `core` depend on what this process has run, and those of a restored core are empty.
        config = self.atari.snapshot().state.config
        restored_core = create_core(config)
        restored_core.restore_snapshot(core.take_snapshot())
        restored_core.set_sound_logging(True)
        fields["machine"] = restored_core.state
        fields["machine"]["control"] = core.state.control
        console.machine.code_flags[:] = core.state.code_flags
        console.channel_count = 1 + self.atari.stereo
        for channel in range(console.channel_count):
            fields["synthesizers"][channel] = Synthesizer(core.cycles_per_second, core.cycles, channel).state
        console.machine.control.is_monitoring_serial, console.machine.control.end_cycle = False, 0
        memory = console.machine.memory
        memory[OS_ROM_START:0x10000] ^= memory[OS_ROM:BASIC_ROM]  # gzip's window is too small to find the second copy
        if disk:
            console.drive.geometry.sector_size, console.drive.geometry.sector_count = (
                disk.sector_size,
                len(disk.sectors),
            )
        console.rts_address = find_rts_address(config.hardware.os_rom.image)
        console.has_artifacts, console.is_ntsc = self.atari.screen.has_artifacts, self.atari.tv == "ntsc"
        palette = (compute_artifact_palette if console.has_artifacts else compute_palette)(self.atari.tv)
        console.palette[: len(palette)] = np.insert(palette, 3, 0xFF, axis=1).view(np.uint32).ravel()
        return bytes(fields.base.data)


def create_boot_image(medium: Medium, options: PageOptions, warn: Callable[[str], None]) -> BootImage:
    """Boot `medium` on the machine of `options`; an executable boots from a disk. `warn` receives warnings.

    Raises `RetrokitError` if `medium` cannot run in a page.
    """
    if medium.tape or medium.other_disks or medium.protected_disk:
        raise InputError(f"{medium.name}: a page cannot hold a cassette, a protected disk or a set of disks")
    if options.files and not medium.segments:
        raise InputError(f"{medium.name}: files can be added only to an executable")
    if medium.cartridge and has_disk_file_name(Program(medium.data)):
        warn("the program names a file on D:, but a cartridge has no D: in a page")
    atari, has_dos = _boot_machine(medium, options, warn), False
    if medium.disk and _uses_serial_port(_boot_machine(medium, options)):
        warn("the disk's loader programs the serial port itself, so it will not load in the page")
    if medium.segments:
        disk = _build_page_disk(medium, options, warn)
        start_address = atari.memory.word(car.RUN_VECTOR) if medium.basic_launcher else atari.cpu.pc
        atari, has_dos = _boot_machine(atr.serialize_atr(disk), options), disk.sector_size > atr.BOOT_SECTOR_SIZE
        try:
            atari.run_until(start_address, _LOAD_TIMEOUT_FRAMES)
        except TimeoutError:
            raise RetrokitError(f"{medium.name}: it does not start from a disk; it overwrites the OS's data") from None
    atari.core.set_sound_logging(True)
    return BootImage(atari, has_dos)


def _boot_machine(
    program: Medium | bytes, options: PageOptions, notify: Callable[[str], None] = lambda _: None
) -> Atari:
    return Atari(
        program,
        tv=options.video_standard,
        memory=options.memory_kb,
        stereo=options.is_stereo,
        artifacts=options.has_artifacts,
        basic=options.basic,
        notify=notify,
    )


def _build_page_disk(medium: Medium, options: PageOptions, warn: Callable[[str], None]) -> atr.Disk:
    # Building a bundled game only for its variables would be slow, and it leaves the DOS's memory free.
    variables = CaseInsensitiveMap[VariableInfo]() if medium.is_bundled else medium.program.variables
    program = Program(medium.data, medium.segments, variables=variables)
    try:
        return build_disk(program, medium.name, DiskOptions(options.files, _DENSITY), warn)
    except PackagingError as error:
        raise RetrokitError(f"{medium.name}: {error}") from None


def _uses_serial_port(atari: Atari) -> bool:
    """Run `atari`, and return whether its drive has replied over the serial port."""
    atari.run(_SERIAL_PROBE_FRAMES)
    return bool(atari.core.state.serial.queue_tail)
