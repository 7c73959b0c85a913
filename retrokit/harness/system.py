"""The core connected to the host-side devices. All input enters through `System.apply_input`."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

from retrokit.harness.config import MachineConfig
from retrokit.harness.devices.cassette import read_tape_record
from retrokit.harness.devices.cio import CIOV, CIOV_TRAP_GUARD, CioHandler, OpenFile
from retrokit.harness.devices.disk_drive import DiskDrive, get_addressed_device
from retrokit.harness.devices.drive_bay import DRIVE_COUNT, DriveBay, LoadedDisk, decode_insertion, load_disk
from retrokit.harness.devices.guest_access import GuestAccess, HostTrap, StoreListener
from retrokit.harness.devices.host_io import HostIo
from retrokit.harness.devices.sio import SIOV, SerialBus, SerialBusState, transfer_immediately
from retrokit.harness.devices.xex_loader import LoaderPhase, LoaderState, XexLoader
from retrokit.harness.input_log import InputEvent
from retrokit.machine.core import Core

NO_KEY = -1
NO_CYCLE = -1
STICK_NAMES = ("stick1", "stick2")
PADDLE_NAMES = ("paddle1", "paddle2", "paddle3", "paddle4")

# The valid values of each input event. The names are written into recordings and saved states.
CONTROL_RANGES = {
    **dict.fromkeys(STICK_NAMES, range(32)),  # up 1, down 2, left 4, right 8, fire 16
    **dict.fromkeys(PADDLE_NAMES, range(229)),
    "console": range(8),  # Start 1, Select 2, Option 4
    "key": range(NO_KEY, 256),  # KBCODE
    **dict.fromkeys(("shift", "control", "break"), range(2)),
}
REGISTER_RANGES = {**dict.fromkeys("axysp", range(0x100)), "pc": range(0x10000)}
INPUT_RANGES = {
    **CONTROL_RANGES,
    **REGISTER_RANGES,
    "memory": range(0x10000),
    "reset": range(1),
    "isolated": range(2),
    "disk": range(DRIVE_COUNT),
}

# A replay's log also has these events, which `Runner` handles. Their values are a checksum and a checkpoint's index.
CHECKSUM_EVENT, CHECKPOINT_EVENT = "checksum", "checkpoint"
USER_WRITER = "the user"  # the writer that store listeners receive for a `memory` event

DEFAULT_INPUT_STATE: Mapping[str, int] = (
    dict.fromkeys(CONTROL_RANGES, 0) | dict.fromkeys(PADDLE_NAMES, 228) | {"key": NO_KEY}
)


class SystemState(NamedTuple):
    """An immutable copy of everything in a `System`."""

    config: MachineConfig
    cycle: int
    core_snapshot: bytes
    controls: Mapping[str, int]
    key_release_cycle: int
    trap_cycle: int
    loader: LoaderState
    open_files: tuple[OpenFile | None, ...]
    disks: tuple[LoadedDisk, ...]
    serial_bus: SerialBusState
    tape_position: int


def create_core(config: MachineConfig) -> Core:
    """Return a core in its power-on state, with the hardware and cartridge of `config`."""
    hardware = config.hardware
    return Core(
        hardware.os_rom.image,
        hardware.basic_rom.image,
        video_standard=hardware.video_standard,
        memory_kb=hardware.memory_kb,
        cartridge=config.medium.cartridge,
        is_stereo=hardware.is_stereo,
    )


class System:
    """The core and devices for `config`. They access files through `host_io` and report memory writes to `on_store`."""

    def __init__(self, config: MachineConfig, host_io: HostIo, on_store: StoreListener) -> None:
        medium = config.medium
        self.config = config
        core = self.core = create_core(config)
        self.controls = DEFAULT_INPUT_STATE
        self.key_release_cycle = 0  # when a key was last released
        self.trap_cycle = NO_CYCLE  # when the core stopped at a trap that has not been dispatched yet
        self._guest = GuestAccess(core, config.hardware.os_rom.image, on_store)
        self._loader = XexLoader(self._guest, medium)
        self._cio = CioHandler(self._guest, host_io, self._loader, medium)
        self.drives = DriveBay(lambda label, change: host_io.record_disk_change(core.cycles, label, change))
        self._serial_bus = SerialBus(core, self.drives)
        self._tape_position = 0
        if medium.disk:
            self._insert_disk(load_disk(medium, 0))
        core.set_os_call_trap(SIOV)
        core.set_os_call_trap(CIOV, guard=CIOV_TRAP_GUARD)
        for address in _TRAP_HANDLERS.keys() - {SIOV, CIOV}:
            core.set_trap(address)

    @property
    def has_exited(self) -> bool:
        """Whether the executable has returned to DOS."""
        return self._loader.state.phase is LoaderPhase.ENDED

    @property
    def loader_target_address(self) -> int:
        return self._loader.target_address

    def read_word(self, address: int) -> int:
        """Return the little-endian word at `address`."""
        return self._guest.read_word(address)

    def capture_state(self) -> SystemState:
        """Return the current state of the core and the devices."""
        return SystemState(
            config=self.config,
            cycle=self.core.cycles,
            core_snapshot=self.core.take_snapshot(),
            controls=self.controls,
            key_release_cycle=self.key_release_cycle,
            trap_cycle=self.trap_cycle,
            loader=self._loader.state,
            open_files=self._cio.open_files,
            disks=self.drives.disks,
            serial_bus=self._serial_bus.state,
            tape_position=self._tape_position,
        )

    def restore_state(self, state: SystemState) -> None:
        """Load `state`, which must come from a system with the same hardware. `config` is not changed."""
        self.core.restore_snapshot(state.core_snapshot)
        self.controls = state.controls
        self.key_release_cycle = state.key_release_cycle
        self.trap_cycle = state.trap_cycle
        self._loader.state = state.loader
        self._cio.open_files = state.open_files
        self.drives.disks, self._serial_bus.state = state.disks, state.serial_bus
        self._tape_position = state.tape_position
        self.core.set_serial_monitoring(bool(state.disks))

    def apply_input(self, event: InputEvent) -> None:
        """Apply `event` to the machine without logging it."""
        name, value = event.name, event.value
        core = self.core
        if name in CONTROL_RANGES:
            self.controls = {**self.controls, name: value}
            self._apply_control(name, value)
        elif name in REGISTER_RANGES:
            setattr(core.cpu, name, value)
        elif name == "memory":
            self._guest.store(value, event.data, USER_WRITER)
        elif name == "disk":
            self._insert_disk(decode_insertion(event.data, value))
        elif name == "isolated":
            core.set_isolated(bool(value))
        else:
            core.reset()
            self._loader.on_reset()
        if name in ("pc", "reset"):
            self.trap_cycle = NO_CYCLE

    def _insert_disk(self, disk: LoadedDisk) -> None:
        self.drives.insert_disk(disk)
        self.core.set_serial_monitoring(True)

    def _apply_control(self, name: str, value: int) -> None:
        core, controls = self.core, self.controls
        if name in STICK_NAMES:
            core.set_joystick(STICK_NAMES.index(name), value & 15, value > 15)
            return
        if name in PADDLE_NAMES:
            core.set_paddle(PADDLE_NAMES.index(name), value)
            return
        if value == DEFAULT_INPUT_STATE[name]:
            self.key_release_cycle = core.cycles
        if name == "console":
            core.set_console_keys(value)
        elif name == "break":
            core.set_break_key(bool(value))
        elif name == "shift":
            core.set_shift_key(bool(value))
        elif name == "key":
            core.set_key(None if value == NO_KEY else value | controls["shift"] << 6 | controls["control"] << 7)

    def handle_serial_activity(self) -> None:
        """Pass the core's serial output to the disk drives."""
        if self.drives.disks:
            self._serial_bus.on_activity()

    def mark_trap_pending(self) -> None:
        """Record that the core has stopped at a trap in the current cycle."""
        self.trap_cycle = self.core.cycles

    def dispatch_trap(self) -> None:
        """Run the device handler, if any, for the pending trap. It redirects the CPU or leaves the call to the OS."""
        if handler := _TRAP_HANDLERS.get(self.core.cpu.pc):
            handler(self)
        self.trap_cycle = NO_CYCLE

    def _on_siov(self) -> None:
        if not self._guest.is_os_entry_mapped(SIOV):
            return
        if boot_disk := self._loader.create_boot_disk():
            transfer_immediately(self._guest, DiskDrive(boot_disk))
            return
        tape, disk = self.config.medium.tape, self.drives.find_disk(get_addressed_device(self.core))
        if tape and (position := read_tape_record(self._guest, tape, self._tape_position)) is not None:
            self._tape_position = position
        elif self.config.hardware.fast_disk and not disk:
            transfer_immediately(self._guest, None)
        elif self.config.hardware.fast_disk and disk and not disk.atx_image:  # protection measures the real timing
            with self.drives.open_drive(disk) as drive:
                transfer_immediately(self._guest, drive)


_TRAP_HANDLERS: dict[int, Callable[[System], None]] = {
    SIOV: System._on_siov,
    CIOV: lambda system: system._cio.on_ciov(),
    HostTrap.PUT_BYTE: lambda system: system._cio.on_put_byte(),
    HostTrap.BOOTED: lambda system: system._loader.on_booted(),
    HostTrap.INITIALIZED: lambda system: system._loader.on_initialized(),
    HostTrap.DOS: lambda system: system._loader.on_dos_entry(),
}
