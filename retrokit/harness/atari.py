"""`Atari`, the public facade over a booted machine and its program."""

import operator
import os as host_os
import re
import sys
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Literal

from retrokit.debug_info.symbol_lookup import resolve_code_address
from retrokit.debug_info.symbolizer import describe_address
from retrokit.errors import InputError
from retrokit.formats.atr import Disk
from retrokit.harness.boot import boot_machine, start_recording
from retrokit.harness.config import (
    MEMORY_SIZES_KB,
    VIDEO_STANDARDS,
    HardwareConfig,
    MachineConfig,
    VideoStandard,
    load_basic_rom,
    load_rom,
)
from retrokit.harness.devices.disk_store import load_saved_disk
from retrokit.harness.devices.drive_bay import DRIVE_COUNT
from retrokit.harness.devices.flash_store import load_saved_flash
from retrokit.harness.input.controls import Controls, Joystick, Keyboard, Paddle
from retrokit.harness.input.mouse import Mouse
from retrokit.harness.media import ProgramSource, open_program
from retrokit.harness.medium import Medium
from retrokit.harness.memory import Cpu, Memory
from retrokit.harness.replay.checkpoints import create_checked_log
from retrokit.harness.replay.history import History
from retrokit.harness.replay.recording import read_recording, write_recording
from retrokit.harness.replay.saved_state import read_state, write_state
from retrokit.harness.routine_call import CallResult, call_routine
from retrokit.harness.runner import Halt, Runner
from retrokit.harness.snapshots import Snapshot
from retrokit.harness.system import NO_CYCLE
from retrokit.harness.video.screen import Screen
from retrokit.machine.core import Core
from retrokit.program import Program

type FilePath = str | host_os.PathLike[str]


def _print_notice(notice: str) -> None:
    print(notice, file=sys.stderr)


_QUICK_SLOT_NAME = re.compile(r"QUICK\.(TEMP|POINTER|PAGE)\d")


class Atari:
    """A booted XL, stopped before the first instruction of its program. Runs are deterministic.

    `program` is a `Program`, the path of a source or binary, the bytes of a binary, or a bundled game's name.
    `tv` is the video standard, `memory` the RAM in KB, and `seed` the initial position of RANDOM.
    `stereo` adds a second POKEY. `artifacts` gives the screen's RGB output NTSC artifact colors or PAL blending.
    `folder` is the host directory for D: and H:, by default a temporary one.
    `os` and `basic` are the paths of replacement ROMs. `basic` may also be "builtin" or "off"; by default the bundled
    BASIC is on if `program` needs it.
    `disks` are the images for drives 2 to 4. `cartridge_type` is the CAR type of a ROM dump.
    `replay` is a file from `save_input`; it overrides `tv`, `memory`, `stereo` and `seed`.
    `inputs_only` plays only that file's seed and controls, on this build of the program.
    `fast_disk` completes SIOV calls immediately instead of over the serial port.
    `write_disk` writes disk changes to the image itself instead of to a copy in `folder`, which later runs load.
    `notify` is called once with each distinct notice.

    Raises `InputError` for a file that cannot be used, and `BuildError` for a source with errors.
    """

    def __init__(
        self,
        program: ProgramSource = None,
        *,
        tv: VideoStandard = "pal",
        memory: int = 64,
        stereo: bool = False,
        artifacts: bool = False,
        seed: int = 0,
        folder: FilePath | None = None,
        os: FilePath | None = None,
        basic: FilePath | None = None,
        disks: Sequence[ProgramSource] = (),
        cartridge_type: int | None = None,
        replay: FilePath | None = None,
        inputs_only: bool = False,
        fast_disk: bool = True,
        write_disk: bool = False,
        notify: Callable[[str], None] = _print_notice,
    ) -> None:
        if tv not in VIDEO_STANDARDS:
            raise ValueError(f"tv must be 'pal' or 'ntsc', got {tv!r}")
        if memory not in MEMORY_SIZES_KB:
            raise ValueError(f"memory must be 64, 128, 320, 576 or 1088, got {memory!r}")
        if not 0 <= seed < 1 << 62:
            raise ValueError(f"seed must be between 0 and 2**62 - 1, got {seed}")
        if len(disks) >= DRIVE_COUNT:
            raise InputError(
                f"there are {DRIVE_COUNT - 1} drives besides the program's, and {len(disks)} disks were given"
            )
        medium = open_program(program, cartridge_type=cartridge_type)
        if write_disk and medium is program and medium.disk_image_path:
            # Another machine may have written to the image since this medium was opened.
            medium = replace(open_program(medium.disk_image_path), other_disks=medium.other_disks)
        directory = None if folder is None else Path(folder)
        if directory and not (write_disk and medium.disk_image_path):
            medium = load_saved_flash(load_saved_disk(medium, directory), directory)
        hardware = HardwareConfig(
            video_standard=tv,
            memory_kb=memory,
            os_rom=load_rom("os", os),
            basic_rom=load_basic_rom(basic, medium),
            fast_disk=fast_disk,
            is_stereo=bool(stereo),
        )
        self.launched_medium = medium  # `medium` differs from it after loading a file that contains another build
        config = MachineConfig(hardware=hardware, medium=medium, seed=operator.index(seed))
        if inputs_only and replay is None:
            raise ValueError("inputs_only requires replay")
        recording = None if replay is None else read_recording(Path(replay), config, inputs_only)
        runner = self._runner = Runner(recording.config if recording else config, directory, notify, write_disk)
        if recording:
            start_recording(runner, recording)
        else:
            boot_machine(runner)
            for drive, image in enumerate(disks, 2):
                self.insert_disk(image, drive)
        self.open_at = recording.open_at_cycle if recording else None

        self.memory = Memory(runner)
        self.cpu = Cpu(runner)
        self.screen = Screen(runner, artifacts)
        self.controls = Controls(runner)
        self.joysticks = (Joystick(runner, 0), Joystick(runner, 1))
        self.joystick = self.joysticks[0]
        self.paddles = tuple(Paddle(self.controls, index) for index in range(4))
        self.mouse = Mouse(runner)
        self.keyboard = Keyboard(runner)
        self.history = History(runner)
        self.observe = runner.observers
        self.notices = runner.notices
        # Booting stops at the first instruction, but that counts as a visit only once `run_until` has returned there.
        self._unvisited_boot_cycle = runner.core.cycles if runner.origin.is_boot else NO_CYCLE
        self._call_return_cycle = NO_CYCLE  # when `call` last returned to an instruction that was already visited

    @property
    def cycles(self) -> int:
        """The number of machine cycles since power-on."""
        return self._runner.core.cycles

    @property
    def frame(self) -> int:
        """The number of complete frames since power-on."""
        return self._runner.core.frame

    @property
    def status(self) -> Literal["running", "ended", "jammed"]:
        """The run status. "ended" means that the executable has returned to DOS; display and interrupts continue."""
        if self.cpu.jammed:
            return "jammed"
        return "ended" if self._runner.has_exited else "running"

    @property
    def core(self) -> Core:
        """The emulated hardware, for reading. Direct changes are not logged, so they invalidate the history."""
        return self._runner.core

    @property
    def medium(self) -> Medium:
        """The executable, disk or cartridge that was loaded."""
        return self._runner.config.medium

    @property
    def program(self) -> Program:
        """The symbols and source lines of the running program."""
        return self.medium.program

    @property
    def tv(self) -> VideoStandard:
        return self._runner.config.hardware.video_standard

    @property
    def memory_size(self) -> int:
        """The size of the RAM in KB."""
        return self._runner.config.hardware.memory_kb

    @property
    def stereo(self) -> bool:
        """Whether the machine has a second POKEY."""
        return self._runner.config.hardware.is_stereo

    @property
    def seed(self) -> int:
        return self._runner.config.seed

    @property
    def folder(self) -> Path:
        """The host directory for D: and H:."""
        return self._runner.host_directory

    @property
    def disk(self) -> Disk | None:
        """The disk in drive 1, including the program's writes."""
        return next((disk.state.disk for disk in self._runner.disks if disk.drive_index == 0), None)

    @property
    def disk_names(self) -> dict[int, str]:
        """The name of the disk in each occupied drive, by drive number."""
        return {disk.drive_index + 1: disk.label.name for disk in self._runner.disks if disk.drive_index is not None}

    @property
    def disk_digests(self) -> dict[int, str]:
        """The SHA-256 of the original image in each occupied drive, by drive number."""
        return {disk.drive_index + 1: disk.label.digest for disk in self._runner.disks if disk.drive_index is not None}

    def insert_disk(self, image: ProgramSource, drive: int = 1) -> None:
        """Put the disk `image` in `drive`, 1 to 4. A disk that was in a drive before keeps its writes.

        Raises `InputError` if `image` is not a usable disk.
        """
        if not 1 <= drive <= DRIVE_COUNT:
            raise ValueError(f"drive must be between 1 and {DRIVE_COUNT}, got {drive}")
        medium = open_program(image)
        if not medium.disk:
            raise InputError(f"{medium.name}: not a disk image")
        self._runner.insert_disk(medium, drive - 1)

    def run(self, frames: int = 1) -> None:
        """Run until `frames` more frames have ended. A frame ends after its last visible line, just before the VBI."""
        if frames > 0:
            self._runner.run_frames(frames)
        elif frames < 0:
            raise ValueError(f"frames must not be negative, got {frames}; use history.seek to move backwards")

    def run_until(self, goal: int | str | Callable[[], object], max_frames: int = 500) -> None:
        """Run until the CPU is about to execute `goal`, a label or address, or until `goal()` is true between frames.

        Raises `TimeoutError` after `max_frames` frames, or if the CPU jams.
        """
        __tracebackhide__ = True  # makes pytest report a timeout at the calling line
        runner, core = self._runner, self._runner.core
        deadline = core.frame_end(max_frames) if max_frames > 0 else core.cycles
        if callable(goal):
            while not goal():
                if core.cycles >= deadline or core.cpu.jammed:
                    raise self._create_timeout_error("the condition was not met", max_frames)
                self.run()
            return
        # A numeric address needs no symbols, and loading those of a bundled game would build it.
        address = resolve_code_address(self.program if isinstance(goal, str) else Program(b""), goal)
        addresses = [address, *(self.program.inlined_entries.get(goal.upper(), ()) if isinstance(goal, str) else ())]
        if core.cycles == self._call_return_cycle and core.cpu.pc in addresses:
            # DMA or an interrupt can delay the instruction. The stop after that delay repeats the visit before `call`.
            runner.run_to(deadline, addresses, skip_current_address=False)
        is_visited = self._is_current_instruction_visited()
        while runner.run_to(deadline, addresses, skip_current_address=is_visited) is not Halt.ADDRESS:
            is_visited = False
            if core.cycles >= deadline or core.cpu.jammed:
                target = goal if isinstance(goal, str) else f"${goal:04X}"
                raise self._create_timeout_error(f"{target} was not reached", max_frames)
        if core.cycles == self._unvisited_boot_cycle:
            self._unvisited_boot_cycle = NO_CYCLE

    def _is_current_instruction_visited(self) -> bool:
        """Return whether a run has already stopped here, in which case `run_until` continues to the next visit."""
        cycle = self.cycles
        return cycle == self._call_return_cycle or (self._runner.is_at_trap and cycle != self._unvisited_boot_cycle)

    def run_to(self, cycle: int, stop_at: Iterable[int] = (), *, leave: bool = True) -> Halt:
        """Run to the first instruction boundary at or after `cycle`, and return the reason for stopping.

        The run stops earlier before an instruction at an address in `stop_at`. `leave` exempts the current instruction.
        """
        return self._runner.run_to(cycle, frozenset(stop_at), leave)

    def step(self) -> Halt:
        """Execute one instruction or one interrupt entry, and return the reason for stopping."""
        return self._runner.run_to(self._runner.core.cycles + 1)

    def pause(self) -> None:
        """Make `run_to` return `Halt.PAUSED` soon. An observer, a signal handler or another thread may call this."""
        self._runner.request_pause()

    def keep_quiet_on_halts(self) -> None:
        """Suppress the notices for a CPU jam and for the program's exit, for a caller that reports each `Halt`."""
        self._runner.suppress_halt_notices()

    def call(self, routine: int | str, /, max_cycles: int = 100_000_000, **arguments: int) -> CallResult:
        """Run `routine` without DMA or interrupts, and return its registers and cycle count.

        `arguments` are the registers `a`, `x`, `y` and `p`, and a PROC's parameters. Raises `TimeoutError` if the
        routine does not return within `max_cycles`.
        """
        address = resolve_code_address(self.program, routine)
        registers = {}
        for name, value in arguments.items():
            is_parameter = f"{routine}.{name}" in self.program.variables
            if is_parameter:
                self.memory[f"{routine}.{name}"] = value
            if name in ("a", "x", "y", "p"):
                registers[name] = value & 0xFF if is_parameter or -128 <= value < 0 else value
            elif not is_parameter:
                raise TypeError(f"{name} is neither a register nor a parameter of {routine}")
        was_visited = self._is_current_instruction_visited()
        # The interrupted QUICK routines keep their locals in scratch variables, which the called one uses too.
        variables = self.program.variables
        scratch = {name: self.memory[name] for name in variables if _QUICK_SLOT_NAME.match(name)}
        result = call_routine(self._runner, address, registers, max_cycles)
        for name, value in scratch.items():
            if self.memory[name] != value:
                self.memory[name] = value
        if was_visited:
            self._call_return_cycle = self.cycles
        return result

    def snapshot(self) -> Snapshot:
        """Return the complete state, including the disk and the open files."""
        return self._runner.take_snapshot()

    def restore(self, snapshot: Snapshot) -> None:
        """Return to `snapshot` and discard later input. Raises `ValueError` if it is of another program."""
        medium = snapshot.state.config.medium
        if medium is not self.medium and medium.data != self.medium.data:
            raise ValueError(f"the snapshot is of another program, {medium.name}")
        self._runner.restore_snapshot(snapshot)

    def save_state(self, path: FilePath) -> None:
        """Write the complete state to `path`, in a format that later releases can read."""
        write_state(Path(path), self._runner.capture_state())

    def load_state(self, path: FilePath) -> None:
        """Load the saved state at `path` and restart the history there. After an `InputError` nothing has changed."""
        runner = self._runner
        runner.load_machine_state(read_state(Path(path), runner.config._replace(medium=self.launched_medium)))
        runner.start_history(is_boot=False)
        self.observe.notify_state_restored()

    def save_input(self, path: FilePath, open_at: int | None = None) -> None:
        """Write a recording of the run to `path`, for `replay`. The debugger opens it at the cycle `open_at`."""
        write_recording(Path(path), self._runner.origin, create_checked_log(self._runner), open_at)

    def where(self) -> str:
        """Return the program counter with its routine and source line, and the current frame and scanline."""
        core = self._runner.core
        return f"{describe_address(self.program, core.cpu.pc)}, frame {core.frame}, scanline {core.scanline}"

    def _create_timeout_error(self, failure: str, max_frames: int) -> TimeoutError:
        if self.cpu.jammed:
            return TimeoutError(f"{failure}: the CPU jammed at {self.where()}")
        if self.status == "ended":
            return TimeoutError(f"{failure} in {max_frames} frames: the program had ended")
        return TimeoutError(f"{failure} in {max_frames} frames: the program was at {self.where()}")
