"""Saved state files, and the conversion between `SystemState` and their named fields."""

from pathlib import Path

from retrokit.errors import InputError
from retrokit.file_io import read_bytes, write_atomically
from retrokit.formats import atr
from retrokit.formats.json_container import MAX_FILE_SIZE, parse_container, serialize_container
from retrokit.formats.json_object import JsonObject
from retrokit.harness.config import MachineConfig
from retrokit.harness.devices.cio import CHANNEL_COUNT, OpenFile
from retrokit.harness.devices.disk_drive import DiskGeometry, DriveState
from retrokit.harness.devices.disk_store import DiskLabel
from retrokit.harness.devices.drive_bay import DRIVE_COUNT, LoadedDisk, load_disk
from retrokit.harness.devices.file_buffer import FileBuffer
from retrokit.harness.devices.protected_disk import HeadState
from retrokit.harness.devices.sio import COMMAND_FRAME_SIZE, SerialBusState
from retrokit.harness.devices.xex_loader import LoaderPhase, LoaderState
from retrokit.harness.replay.saved_config import decode_config, encode_config
from retrokit.harness.system import CONTROL_RANGES, NO_CYCLE, SystemState, create_core


def write_state(path: Path, state: SystemState) -> None:
    """Write `state` and its configuration to `path`."""
    fields = {**encode_config(state.config), "state": encode_state(state)}
    write_atomically(path, serialize_container("saved state", fields))


def read_state(path: Path, current_config: MachineConfig) -> SystemState:
    """Read the saved state at `path`. Raises `InputError` if it is corrupt or incompatible with `current_config`."""
    fields = parse_container(read_bytes(path, MAX_FILE_SIZE), str(path), "saved state")
    config = decode_config(fields, current_config, str(path))
    saved, current = config.hardware, current_config.hardware
    for option, saved_value, current_value in (
        ("tv", saved.video_standard, current.video_standard),
        ("memory", saved.memory_kb, current.memory_kb),
    ):
        if saved_value != current_value:
            raise InputError(f"{path}: made on another model of machine; start with --{option} {saved_value}")
    if saved.is_stereo != current.is_stereo:
        advice = "start with" if saved.is_stereo else "omit"
        raise InputError(f"{path}: made on another model of machine; {advice} --stereo")
    return decode_state(fields.get_object("state"), config, str(path))


def encode_state(state: SystemState) -> dict[str, object]:
    """Return the file fields that describe `state`, without its configuration."""
    core = create_core(state.config)
    core.restore_snapshot(state.core_snapshot)
    fields: dict[str, object] = {
        "hardware": core.export_state(),
        "controls": dict(state.controls),
        "keys_released_at": state.key_release_cycle,
        "is_at_trap": state.trap_cycle == state.cycle,
        "loader": {"phase": state.loader.phase, "position": state.loader.file_offset},
        "open_files": [_encode_open_file(channel, file) for channel, file in enumerate(state.open_files) if file],
    }
    fields["disks"] = [_encode_disk(disk, state.config) for disk in state.disks]
    fields["tape_position"] = state.tape_position
    fields["serial_bus"] = {
        "in_command": state.serial_bus.is_command_asserted,
        "received": state.serial_bus.received_bytes,
        "waiting_command": state.serial_bus.pending_command,
        "cycles_per_bit": state.serial_bus.cycles_per_bit,
    }
    return fields


def decode_state(fields: JsonObject, config: MachineConfig, file_name: str) -> SystemState:
    """Return the state in `fields` for a machine with `config`. Raises `InputError`, naming `file_name`, if corrupt."""
    core = create_core(config)
    try:
        core.import_state(fields.get_object("hardware").decode_integers_and_bytes())
    except ValueError as error:
        raise InputError(f"{file_name}: damaged: {error}") from error
    controls, loader = fields.get_object("controls"), fields.get_object("loader")
    open_files = {
        file_fields.get_unsigned("channel", range(CHANNEL_COUNT)): _decode_open_file(file_fields)
        for file_fields in fields.get_objects("open_files", is_required=True)
    }
    return SystemState(
        config=config,
        cycle=core.cycles,
        core_snapshot=core.take_snapshot(),
        controls={name: controls.get(name, int, allowed=allowed) for name, allowed in CONTROL_RANGES.items()},
        key_release_cycle=fields.get_unsigned("keys_released_at", range(core.cycles + 1)),
        trap_cycle=core.cycles if fields.get("is_at_trap", bool) else NO_CYCLE,
        loader=LoaderState(
            phase=LoaderPhase(loader.get("phase", str, allowed=tuple(LoaderPhase))),
            file_offset=loader.get_unsigned("position"),
        ),
        open_files=tuple(open_files.get(channel) for channel in range(CHANNEL_COUNT)),
        disks=_decode_disks(fields, config, file_name),
        serial_bus=_decode_serial_bus(fields.get_object("serial_bus")) if "serial_bus" in fields else SerialBusState(),
        tape_position=fields.get_unsigned("tape_position") if "tape_position" in fields else 0,
    )


def _encode_open_file(channel: int, file: OpenFile) -> dict[str, object]:
    return {
        "channel": channel,
        "name": file.name,
        "mode": file.mode,
        "content": bytes(file.content),
        "position": file.position,
        "is_changed": file.is_changed,
        "is_whole": file.is_complete,
        "closed_put_vector": file.original_put_vector,
        "append_offset": file.append_offset,
    }


def _decode_open_file(fields: JsonObject) -> OpenFile:
    file = OpenFile(
        name=fields.get("name", str),
        mode=fields.get_unsigned("mode"),
        content=FileBuffer.from_bytes(fields.get_bytes("content")),
        position=fields.get_unsigned("position"),
        is_changed=fields.get("is_changed", bool),
        is_complete=fields.get("is_whole", bool),
        original_put_vector=fields.get_unsigned("closed_put_vector", range(0x10000)),
        append_offset=fields.get_unsigned("append_offset") if "append_offset" in fields else None,
    )
    if file.position > len(file.content):
        raise fields.create_field_error("position")
    return file


def _encode_disk(disk: LoadedDisk, config: MachineConfig) -> dict[str, object]:
    content, geometry = disk.state
    return {
        "name": disk.label.name,
        "sha256": disk.label.digest,
        "drive_index": disk.drive_index,
        "changed_disk": None if content == config.medium.disk else atr.serialize_atr(content),
        "next_format": geometry and {"sector_size": geometry.sector_size, "sectors": geometry.sector_count},
        "atx": disk.atx_image,
        "track": disk.head.track,
        "error_bits": disk.head.error_bits,
    }


def _decode_disks(fields: JsonObject, config: MachineConfig, file_name: str) -> tuple[LoadedDisk, ...]:
    medium = config.medium
    if "disks" not in fields:  # format version 1 has only the program's disk, and its keys are among `fields`
        return (
            (load_disk(medium, 0)._replace(state=_decode_drive(fields, medium.disk, file_name)),) if medium.disk else ()
        )
    return tuple(
        LoadedDisk(
            label=DiskLabel(item.get("name", str), item.get("sha256", str)),
            drive_index=item.get_unsigned("drive_index", range(DRIVE_COUNT)) if "drive_index" in item else None,
            state=_decode_drive(item, medium.disk, file_name),
            atx_image=item.get_bytes("atx"),
            head=HeadState(item.get_unsigned("track", range(256)), item.get_unsigned("error_bits", range(256))),
        )
        for item in fields.get_objects("disks")
    )


def _decode_drive(fields: JsonObject, disk: atr.Disk | None, file_name: str) -> DriveState:
    if "changed_disk" in fields or not disk:
        disk = atr.parse_atr(fields.get_bytes("changed_disk"), file_name).disk
    if "next_format" not in fields:
        return DriveState(disk)
    geometry_fields = fields.get_object("next_format")
    geometry = DiskGeometry(
        sector_size=geometry_fields.get_unsigned("sector_size", atr.SECTOR_SIZES),
        sector_count=geometry_fields.get_unsigned("sectors", range(1, atr.MAX_SECTOR_COUNT + 1)),
    )
    return DriveState(disk, geometry)


def _decode_serial_bus(fields: JsonObject) -> SerialBusState:
    pending_command = fields.get_bytes("waiting_command")
    if len(pending_command) not in (0, COMMAND_FRAME_SIZE):
        raise fields.create_field_error("waiting_command")
    return SerialBusState(
        is_command_asserted=fields.get("in_command", bool),
        received_bytes=fields.get_bytes("received"),
        pending_command=pending_command,
        cycles_per_bit=fields.get_unsigned("cycles_per_bit"),
    )
