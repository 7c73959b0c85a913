"""The run loop. Execution does not depend on where the loop is stopped and resumed.

At each instruction boundary the order is fixed: apply logged inputs, check the stop conditions, then dispatch a pending
trap and execute the next instruction as one step. A cycle number therefore identifies exactly one state.
"""

import zlib
from collections import deque
from collections.abc import Callable, Collection, Mapping, Sequence
from enum import Enum, auto
from pathlib import Path

from retrokit.debug_info.symbolizer import describe_address
from retrokit.harness import basic
from retrokit.harness.config import MachineConfig
from retrokit.harness.devices.drive_bay import LoadedDisk, encode_insertion
from retrokit.harness.devices.host_directory import HostDirectory
from retrokit.harness.devices.host_io import HostIo
from retrokit.harness.input_log import InputEvent
from retrokit.harness.jam_diagnosis import find_undocumented_os_call
from retrokit.harness.journal import Journal
from retrokit.harness.medium import Medium
from retrokit.harness.observers import Observers
from retrokit.harness.snapshots import KeyframeStore, RunLog, RunOrigin, Snapshot
from retrokit.harness.system import CHECKPOINT_EVENT, CHECKSUM_EVENT, NO_CYCLE, System, SystemState
from retrokit.machine.core import StopReason
from retrokit.machine.state import NO_DEADLINE

KEYFRAME_INTERVAL_CYCLES = 1_790_000  # about one second in both PAL and NTSC
_MAX_SLICE_CYCLES = 20_000_000  # Python handles Ctrl-C only between calls into compiled code


class Halt(Enum):
    """The reason why a run returned."""

    DEADLINE = auto()
    ADDRESS = auto()
    JAMMED = auto()
    ENDED = auto()
    PAUSED = auto()


class Runner:
    """Runs a `System` and keeps its journal and keyframes consistent with it.

    `directory` backs D: and H:. `notify` receives each distinct notice once. `write_disk` allows writes to the original
    disk image. `core` is replaced when a state for different hardware is loaded, so callers must not cache it.
    """

    origin: RunOrigin

    def __init__(
        self, config: MachineConfig, directory: Path | None, notify: Callable[[str], None], write_disk: bool
    ) -> None:
        notices: list[str] = []

        # A closure, because a bound method would form a reference cycle and delay deleting the temporary directory.
        def notify_once(notice: str) -> None:
            if notice not in notices:
                notices.append(notice)
                notify(notice)

        self.notices = notices
        self.observers = Observers()
        # Live input that is not due yet, in order: a cycle, a control, and the bits to invert in it.
        self.pending_toggles: deque[tuple[int, str, int]] = deque()
        self._notify = notify_once
        self._journal = Journal()
        self._keyframes = KeyframeStore(KEYFRAME_INTERVAL_CYCLES)
        self._directory = HostDirectory(directory)
        self._host_io = HostIo(self._directory, self._journal, notify_once, write_disk)
        self._is_pause_requested = False
        self._are_halt_notices_enabled = True
        self._checkpoints: Sequence[SystemState] = ()
        self._is_checksum_wrong = self._is_replay_exact = False
        self.divergence_frame: int | None = None  # where a replay first differed from its recording
        self._create_system(config)

    def _create_system(self, config: MachineConfig) -> None:
        self._send_notices(config)
        if config.medium.disk:
            self._host_io.register_disk(config.medium)
        self._system = System(config, self._host_io, self.observers.notify_store)
        self.core = self._system.core
        self.observers.attach(self.core, config.medium.interpreter)

    def _send_notices(self, config: MachineConfig) -> None:
        basic_notices = [] if config.hardware.has_basic else basic.get_start_notices(config.medium)
        for notice in (*config.medium.notices, *basic_notices):
            self._notify(notice)

    # Current state

    @property
    def config(self) -> MachineConfig:
        return self._system.config

    @property
    def controls(self) -> Mapping[str, int]:
        """The current value of each control in `CONTROL_RANGES`."""
        return self._system.controls

    @property
    def key_release_cycle(self) -> int:
        """The cycle at which a key was last released, or 0."""
        return self._system.key_release_cycle

    @property
    def disks(self) -> tuple[LoadedDisk, ...]:
        """Each disk that has been in a drive, including the program's writes."""
        return self._system.drives.disks

    @property
    def host_directory(self) -> Path:
        return self._directory.path

    @property
    def has_exited(self) -> bool:
        """Whether the executable has returned to DOS."""
        return self._system.has_exited

    @property
    def is_at_trap(self) -> bool:
        """Whether the CPU is stopped at a trap or stop address whose instruction has not executed yet."""
        return self._system.trap_cycle == self.core.cycles

    @property
    def loader_target_address(self) -> int:
        """The address of the routine that the XEX loader last jumped to."""
        return self._system.loader_target_address

    def read_word(self, address: int) -> int:
        """Return the little-endian word at `address`."""
        return self._system.read_word(address)

    def apply_input(self, event: InputEvent) -> None:
        """Log and apply `event`. Any history after the current cycle is discarded."""
        cycle = self.core.cycles
        self._host_io.end_replay()
        self._journal.record_input(cycle, event)
        self._keyframes.discard_after(cycle)
        self._system.apply_input(event)

    def insert_disk(self, medium: Medium, drive_index: int) -> None:
        """Put the disk of `medium`, with its saves, in the drive at `drive_index`. This is a logged input."""
        medium = self._host_io.register_disk(medium)
        for notice in medium.notices:
            self._notify(notice)
        self.apply_input(InputEvent("disk", drive_index, encode_insertion(medium)))

    # Snapshots

    def capture_state(self) -> SystemState:
        """Return the current state of the core and the devices."""
        return self._system.capture_state()

    def compute_checksum(self) -> int:
        """Return the CRC of the CPU's registers and address space, except I/O. Recordings store this value."""
        core, cpu = self.core, self.core.cpu
        registers = bytes((cpu.a, cpu.x, cpu.y, cpu.s, cpu.p)) + cpu.pc.to_bytes(2, "little")
        return zlib.crc32(registers + core.read_memory(0, 0xD000) + core.read_memory(0xD800, 0x2800))

    def load_machine_state(self, state: SystemState) -> None:
        """Load `state`, rebuilding the system if its hardware or medium differs. The journal is not changed."""
        self.pending_toggles.clear()
        current, new = self._system.config, state.config
        if new is not current:
            is_same_medium = new.medium.data == current.medium.data and new.medium.cartridge == current.medium.cartridge
            if new.hardware != current.hardware or not is_same_medium:
                self._create_system(new)
            self._system.config = new
            self._send_notices(new)
        self._system.restore_state(state)

    def take_snapshot(self) -> Snapshot:
        """Return the current state with its position in the journal."""
        return Snapshot(
            state=self._system.capture_state(), journal_position=self._journal.get_position(), origin=self.origin
        )

    def restore_snapshot(self, snapshot: Snapshot) -> None:
        """Return to `snapshot`, discard all later input, and notify the observers."""
        self.origin = snapshot.origin
        self.load_machine_state(snapshot.state)
        self._journal.start_branch(snapshot.journal_position, snapshot.state.cycle)
        self._keyframes.clear()
        self.observers.notify_state_restored()

    # History

    @property
    def end_cycle(self) -> int:
        """The furthest cycle that the run, or the recording being replayed, reaches."""
        return self._journal.end_cycle

    @property
    def keyframe_cycles(self) -> list[int]:
        return self._keyframes.cycles

    def enable_keyframes(self, keyframe_count: int) -> None:
        """Take a keyframe every `KEYFRAME_INTERVAL_CYCLES`, and retain the last `keyframe_count`."""
        self._keyframes.set_capacity(keyframe_count)

    def start_history(self, *, is_boot: bool) -> None:
        """Make the current state the origin of an empty journal. `is_boot` is true if booting reproduces that state."""
        self.origin = RunOrigin(state=self._system.capture_state(), is_boot=is_boot)
        self._host_io.end_replay()
        self._journal.reset(self.core.cycles)
        self._keyframes.clear()

    def truncate_history(self) -> None:
        """Discard the inputs and keyframes after the current cycle."""
        self._host_io.end_replay()
        self._journal.truncate(self.core.cycles)
        self._keyframes.discard_after(self.core.cycles)

    def get_run_log(self) -> RunLog:
        """Return the journal's content. Its `inputs` can be iterated once."""
        journal = self._journal
        return RunLog(journal.iterate_inputs(), journal.list_responses(), journal.end_cycle, self._checkpoints)

    def start_replay(self, log: RunLog, *, is_exact: bool = True) -> None:
        """Replace the journal with `log`, which starts at the current state, and apply the inputs that are due.

        The host is read-only until the next live input. If `is_exact`, a divergence from the log is reported.
        """
        self._checkpoints, self._is_replay_exact = log.checkpoints, is_exact
        self._host_io.start_replay(log.responses)
        self._journal.reset(log.end_cycle, log.inputs, log.responses)
        self.run_to(self.core.cycles)

    def seek(self, target_cycle: int) -> None:
        """Replay from the nearest earlier state to the first instruction boundary at or after `target_cycle`.

        Observers receive only a state restore event. A pause requested meanwhile stays pending.
        """
        self.pending_toggles.clear()
        target_cycle = max(target_cycle, self.origin.state.cycle)
        keyframe = self._keyframes.find_latest(target_cycle)
        state = keyframe.state if keyframe else self.origin.state
        with self.observers.suspend_listeners():
            if not state.cycle <= self.core.cycles <= target_cycle:
                self._system.restore_state(state)
                self._journal.rewind(keyframe.journal_position if keyframe else None)
            was_paused = False
            while (halt := self.run_to(target_cycle)) is not Halt.DEADLINE:
                was_paused |= halt is Halt.PAUSED
            if was_paused:
                self.request_pause()

    # Execution

    def request_pause(self) -> None:
        """Make the current or next `run_to` return `Halt.PAUSED`. Safe to call from any thread."""
        self._is_pause_requested = True

    def suppress_halt_notices(self) -> None:
        """Stop sending notices for a CPU jam and for the program's exit."""
        self._are_halt_notices_enabled = False

    def run_frames(self, frame_count: int) -> None:
        """Run until `frame_count` more frames have ended, continuing through a jam, a pause or the program's exit."""
        core, journal = self.core, self._journal
        end_cycle = core.frame_end(frame_count)
        # Fast path for one frame with no pending event, where the overhead of `run_to` can be 10% of the frame time.
        if (
            frame_count == 1
            and journal.next_input_cycle == NO_DEADLINE
            and not self.pending_toggles
            and end_cycle < self._keyframes.next_cycle
            and self._system.trap_cycle == NO_CYCLE
        ):
            flash, live_start_cycle = core.flash_image, journal.end_cycle
            old_flash_content = flash.get_content() if flash else b""
            reason = core.run_until(end_cycle)
            if (cycle := core.cycles) > journal.end_cycle:
                journal.end_cycle = cycle
            if flash and flash.last_write_cycle >= live_start_cycle:
                self._host_io.save_flash(self.config.medium, old_flash_content, flash.get_content())
            if reason is not StopReason.DEADLINE or self.observers.has_active_log:
                self._handle_stop(reason)
            if reason is StopReason.DEADLINE:
                return
        while self.run_to(end_cycle) is not Halt.DEADLINE:
            pass

    def run_to(self, end_cycle: int, stop_addresses: Collection[int] = (), skip_current_address: bool = True) -> Halt:
        """Run to `end_cycle` or to an instruction at one of `stop_addresses`, and return the reason for stopping.

        With `skip_current_address`, the instruction at which the CPU is already stopped does not end the run.
        """
        core, flash, live_start_cycle = self.core, self.core.flash_image, self._journal.end_cycle
        old_flash_content = flash.get_content() if flash else b""
        for address in stop_addresses:
            core.set_trap(address)
        try:
            return self._run_loop(end_cycle, stop_addresses, core.cycles if skip_current_address else NO_CYCLE)
        finally:
            for address in stop_addresses:
                core.clear_trap(address)
            self._journal.end_cycle = max(self._journal.end_cycle, core.cycles)
            self._host_io.flush_disks()
            if flash and flash.last_write_cycle >= live_start_cycle:  # earlier writes repeat those of the history
                self._host_io.save_flash(self.config.medium, old_flash_content, flash.get_content())

    def _run_loop(self, end_cycle: int, stop_addresses: Collection[int], skipped_cycle: int) -> Halt:
        core, system, journal, keyframes = self.core, self._system, self._journal, self._keyframes
        halt = None
        while True:
            while (event_cycle := journal.next_input_cycle) <= core.cycles:
                self._apply_logged_event(event_cycle, journal.take_next_input())
            cycle = core.cycles
            toggle_cycle = self._apply_due_toggles() if self.pending_toggles else NO_DEADLINE
            if cycle >= keyframes.next_cycle:
                keyframes.add(self.take_snapshot())
            is_at_trap = system.trap_cycle == cycle
            if halt:
                return halt
            if is_at_trap and cycle != skipped_cycle and core.cpu.pc in stop_addresses:
                return Halt.ADDRESS
            if cycle >= end_cycle:
                return Halt.DEADLINE
            if self._is_pause_requested:
                self._is_pause_requested = False
                return Halt.PAUSED
            deadline = min(end_cycle, journal.next_input_cycle, keyframes.next_cycle, cycle + _MAX_SLICE_CYCLES)
            deadline = min(deadline, toggle_cycle)
            if is_at_trap:
                reason, halt = self._resume_from_trap(cycle, deadline)
            else:
                reason = core.run_until(deadline, self.observers.drain_logs if self.observers.has_active_log else None)
            halt = self._handle_stop(reason) or halt

    def _apply_due_toggles(self) -> int:
        """Apply the `pending_toggles` that are due as live input, and return the cycle of the next one."""
        toggles = self.pending_toggles
        while toggles and toggles[0][0] <= self.core.cycles:
            _, name, mask = toggles.popleft()
            self.apply_input(InputEvent(name, self.controls[name] ^ mask))
        return toggles[0][0] if toggles else NO_DEADLINE

    def _apply_logged_event(self, event_cycle: int, event: InputEvent) -> None:
        if event.name == CHECKSUM_EVENT:
            self._is_checksum_wrong = self.core.cycles != event_cycle or self.compute_checksum() != event.value
            if self._is_checksum_wrong:
                self._report_divergence()
        elif event.name != CHECKPOINT_EVENT:
            self._system.apply_input(event)
        elif self._is_checksum_wrong:
            self._system.restore_state(self._checkpoints[event.value])
            self.observers.notify_state_restored()

    def _report_divergence(self) -> None:
        if self._is_replay_exact and self.divergence_frame is None:
            self.divergence_frame = self.core.frame
            outcome = "It resumes from each stored checkpoint" if self._checkpoints else "Its inputs continue to play"
            self._notify(f"The replay diverged from its recording at frame {self.core.frame}. {outcome}.")

    def _resume_from_trap(self, trap_cycle: int, deadline: int) -> tuple[StopReason, Halt | None]:
        """Dispatch the pending trap, then run past `trap_cycle`. Only one instruction runs if the program exits."""
        core, system = self.core, self._system
        had_exited = system.has_exited
        system.dispatch_trap()
        if self._host_io.has_diverged:
            self._report_divergence()
        has_just_exited = system.has_exited and not had_exited
        if has_just_exited:
            self._notify_halt("The program has ended.")
            deadline = trap_cycle + 1
        reason = core.run_until(deadline)
        while reason == StopReason.TRAP and core.cycles == trap_cycle:
            reason = core.run_until(deadline)
        return reason, Halt.ENDED if has_just_exited else None

    def _handle_stop(self, reason: StopReason) -> Halt | None:
        core, system = self.core, self._system
        if reason == StopReason.TRAP:
            system.mark_trap_pending()
        elif reason == StopReason.SERIAL:
            system.handle_serial_activity()
        elif reason == StopReason.JAM:
            location = describe_address(system.config.medium.program, core.cpu.pc)
            basic_hint = "" if system.config.hardware.has_basic else basic.get_jam_hint(system.config.medium)
            hint = basic_hint + self._format_rom_hint()
            self._notify_halt(f"The CPU jammed on opcode ${core.peek(core.cpu.pc):02X} at {location}.{hint}")
        if self.observers.has_active_log:
            self.observers.drain_logs()
            if core.lacks_second_pokey:
                self._notify("The program plays sound on a second POKEY; --stereo adds one.")
        return Halt.JAMMED if reason == StopReason.JAM else None

    def _format_rom_hint(self) -> str:
        """Return advice if the jam seems to follow a jump into the bundled OS at an address that it lacks."""
        address = find_undocumented_os_call(self.core) if self.config.hardware.os_rom.is_bundled else None
        if address is None:
            return ""
        return f" It had entered the OS ROM at ${address:04X}; it may need Atari's own ROM, given with --os."

    def _notify_halt(self, notice: str) -> None:
        if self._are_halt_notices_enabled:
            self._notify(notice)
