"""Running from power-on to the program's first instruction. The OS boot is deterministic, so its result is cached."""

from collections.abc import Collection

from retrokit.errors import InputError
from retrokit.formats import atr, car, cas, xex
from retrokit.harness.config import HardwareConfig
from retrokit.harness.devices.drive_bay import load_disk
from retrokit.harness.devices.guest_access import HostTrap
from retrokit.harness.devices.sio import SIOV
from retrokit.harness.input.key_codes import CONSOLE_KEY_BITS, NAMED_KEY_CODES
from retrokit.harness.replay.recording import Recording, select_controls
from retrokit.harness.runner import Halt, Runner
from retrokit.harness.system import SystemState
from retrokit.machine.cartridge_types import Cartridge

_MIN_CARTRIDGE_ADDRESS = 0x8000
_BOOT_TIMEOUT_FRAMES = 1500  # enough to load the longest boot record over the serial port
_BASIC_LOAD_TIMEOUT_FRAMES = 15_000
_IDLE_BOOT_FRAMES = 10  # without a program, the time that the OS gets to finish starting
_TAPE_PROMPT_FRAMES = 150
_STARTUP_TIMEOUT_FRAMES = 100
_MAX_CACHE_ENTRY_COUNT = 8

# Keyed by hardware and medium content. All executables share one entry, whose content key is None.
_boot_state_cache: dict[tuple[HardwareConfig, bytes | None, atr.Disk | Cartridge | None], SystemState] = {}


def boot_machine(runner: Runner) -> None:
    """Run the newly created `runner` to its program's first instruction, and start its history there.

    Raises `InputError` if the OS does not start the program.
    """
    config = runner.config
    medium = config.medium
    saved_content = (medium.disk or medium.cartridge) if medium.has_saves else None
    cache_key = (config.hardware, None if medium.segments else medium.data, saved_content)
    if state := _boot_state_cache.get(cache_key):
        disks = (load_disk(medium, 0)._replace(head=state.disks[0].head),) if medium.disk else ()  # with its own name
        runner.load_machine_state(state._replace(config=config, disks=disks))
    else:
        _boot_os(runner)
        if len(_boot_state_cache) >= _MAX_CACHE_ENTRY_COUNT:
            _boot_state_cache.clear()
        _boot_state_cache[cache_key] = runner.capture_state()
    core = runner.core
    if medium.segments:
        runner.run_to(core.cycles + 1)  # dispatches the BOOTED trap, which loads the first segments
        runner.run_to(core.frame_end(2), [runner.loader_target_address], skip_current_address=False)
    if xex.has_startup_code(medium.segments):
        runner.run_to(core.frame_end(_STARTUP_TIMEOUT_FRAMES), [HostTrap.INITIALIZED])
        runner.run_to(core.cycles + 1)
        runner.run_to(core.frame_end(2), [runner.loader_target_address], skip_current_address=False)
    if medium.basic_launcher:  # BASIC reads the program; the launcher's first routine runs at the last byte
        runner.run_to(core.frame_end(_BASIC_LOAD_TIMEOUT_FRAMES), [medium.segments[0].address])
    core.seed_noise(config.seed)
    runner.start_history(is_boot=True)


def start_recording(runner: Runner, recording: Recording) -> None:
    """Bring the newly created `runner` to the start of `recording`, and start the replay."""
    if recording.start_state:
        runner.load_machine_state(recording.start_state)
        runner.start_history(is_boot=recording.is_boot)
        runner.start_replay(recording.log)
        return
    boot_machine(runner)
    core = runner.core
    if recording.is_inputs_only:
        # Whole frames, so that each input keeps its position in the frame.
        frame_offset = round((core.cycles - (recording.start_cycle or core.cycles)) / core.frame_cycles)
        runner.start_replay(select_controls(recording.log, frame_offset * core.frame_cycles), is_exact=False)
    else:
        runner.start_replay(recording.log)


def _boot_os(runner: Runner) -> None:
    hardware, medium = runner.config.hardware, runner.config.medium
    core = runner.core
    entry_addresses = _find_entry_addresses(runner)
    # An XL disables BASIC if Option is held at power-on. The OS has read the key by the time it first calls SIOV.
    console_keys = 0 if hardware.has_basic else CONSOLE_KEY_BITS["option"]
    is_boot_tape = medium.tape and not medium.segments
    core.set_console_keys(console_keys | (CONSOLE_KEY_BITS["start"] if is_boot_tape else 0))
    if is_boot_tape:  # the OS beeps, and waits for a key before it starts the tape
        runner.run_to(core.frame_end(_TAPE_PROMPT_FRAMES))
        core.set_key(NAMED_KEY_CODES["return"])
        runner.run_to(core.frame_end(5))
        core.set_key(None)
    has_started = _run_to_any_address(runner, [SIOV, *entry_addresses])
    core.set_console_keys(0)
    if not entry_addresses:
        runner.run_to(core.frame_end(_IDLE_BOOT_FRAMES))
    elif not (has_started and _run_to_any_address(runner, entry_addresses)):
        roms = {"OS": hardware.os_rom, "BASIC": hardware.basic_rom}
        user_roms = " and the ".join(name for name, rom in roms.items() if not rom.is_bundled)
        hint = f"check the {user_roms} ROM" if user_roms else "it is damaged or not bootable"
        raise InputError(f"{medium.name}: the OS never started it; {hint}")


def _find_entry_addresses(runner: Runner) -> list[int]:
    """Return the addresses at which the OS can pass control to the medium."""
    medium = runner.config.medium
    if medium.segments:
        return [HostTrap.BOOTED]
    if medium.cartridge:
        init_address = runner.read_word(car.INIT_VECTOR)
        if init_address < _MIN_CARTRIDGE_ADDRESS:  # RAM contains no code yet
            raise InputError(f"{medium.name}: blank or not a cartridge: it would start at ${init_address:04X}, in RAM")
        return [init_address, runner.read_word(car.RUN_VECTOR)]
    if medium.disk or medium.tape:
        boot_sector = medium.disk.sectors[0] if medium.disk else cas.read_first_file(medium.tape)
        if not any(boot_sector):
            kind, unit = ("disk", "sector") if medium.disk else ("tape", "record")
            raise InputError(f"{medium.name}: not a boot {kind}: its first {unit} is empty")
        return [(int.from_bytes(boot_sector[2:4], "little") + atr.BOOT_HEADER_SIZE) & 0xFFFF]
    return []


def _run_to_any_address(runner: Runner, addresses: Collection[int]) -> bool:
    """Return whether one of `addresses` was reached before the timeout."""
    deadline = runner.core.frame_end(_BOOT_TIMEOUT_FRAMES)
    return runner.run_to(deadline, addresses, skip_current_address=False) is Halt.ADDRESS
