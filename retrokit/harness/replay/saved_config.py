"""Serialization of the `MachineConfig` in saved states and recordings, with the compatibility checks for loading.

The program and the bundled ROMs are embedded, so that the file stays usable when a rebuild or a release changes them.
For the user's ROMs only a hash is stored.
"""

import hashlib
from dataclasses import replace
from typing import cast

from retrokit.builder import is_source
from retrokit.errors import InputError
from retrokit.formats import atr, car
from retrokit.formats.json_object import JsonObject
from retrokit.harness.config import (
    MEMORY_SIZES_KB,
    ROM_SIZES,
    VIDEO_STANDARDS,
    MachineConfig,
    Rom,
    RomSlot,
    VideoStandard,
)
from retrokit.harness.devices.flash_store import apply_saved_flash
from retrokit.harness.media_formats import parse_medium
from retrokit.harness.medium import Medium
from retrokit.program import CaseInsensitiveMap, Program, VariableInfo


def encode_config(config: MachineConfig) -> dict[str, object]:
    """Return the file fields that describe `config`."""
    hardware, medium = config.hardware, config.medium
    return {
        "program": _encode_medium(medium),
        "tv": hardware.video_standard,
        "memory": hardware.memory_kb,
        "stereo": hardware.is_stereo,
        "fast_disk": hardware.fast_disk,
        "os": _encode_rom(hardware.os_rom),
        "basic": _encode_rom(hardware.basic_rom),
        "seed": config.seed,
    }


def decode_config(fields: JsonObject, current_config: MachineConfig, file_name: str) -> MachineConfig:
    """Return the configuration stored in `fields`, which were read from `file_name`.

    Raises `InputError` unless its program's name or content, and its user-supplied ROMs, are those of `current_config`.
    """
    config = decode_options(fields, current_config)
    hardware = config.hardware._replace(
        os_rom=_decode_rom(fields.get_object("os"), "os", config.hardware.os_rom, file_name),
        basic_rom=_decode_rom(fields.get_object("basic"), "basic", config.hardware.basic_rom, file_name),
    )
    return config._replace(
        hardware=hardware, medium=_decode_medium(fields.get_object("program"), config.medium, file_name)
    )


def decode_options(fields: JsonObject, current_config: MachineConfig) -> MachineConfig:
    """Return `current_config` with the seed and the hardware options that are stored in `fields`."""
    hardware = current_config.hardware._replace(
        video_standard=cast(VideoStandard, fields.get("tv", str, allowed=VIDEO_STANDARDS)),
        memory_kb=fields.get_unsigned("memory", MEMORY_SIZES_KB),
        fast_disk=fields.get("fast_disk", bool),
        is_stereo="stereo" in fields and fields.get("stereo", bool),
    )
    return current_config._replace(hardware=hardware, seed=fields.get_unsigned("seed"))


def _encode_rom(rom: Rom) -> dict[str, object]:
    return {"image": rom.image} if rom.is_bundled else {"sha256": hashlib.sha256(rom.image).hexdigest()}


def _decode_rom(fields: JsonObject, slot: RomSlot, current_rom: Rom, file_name: str) -> Rom:
    if "image" not in fields:
        if fields.get("sha256", str) != hashlib.sha256(current_rom.image).hexdigest():
            raise InputError(f"{file_name}: made with another {slot.upper()} ROM; specify that ROM with --{slot}")
        return Rom(current_rom.image, is_bundled=False)
    if not current_rom.is_bundled:
        raise InputError(f"{file_name}: made without --{slot}; omit that option")
    image = fields.get_bytes("image")
    if len(image) != ROM_SIZES[slot]:
        raise fields.create_field_error("image")
    return Rom(image, is_bundled=True)


def _encode_medium(medium: Medium) -> dict[str, object]:
    fields: dict[str, object] = {"name": medium.name, "sha256": medium.digest, "image": medium.data}
    if medium.is_stale:
        fields["is_stale"] = True
    if medium.disk and medium.has_saves:
        fields["saved_disk"] = atr.serialize_atr(medium.disk)
    if medium.cartridge and medium.has_saves:
        fields["saved_cartridge"] = car.serialize_car(*medium.cartridge)
    if medium.path and is_source(medium.path) and not medium.is_bundled:
        fields["symbols"] = [{"name": name, "value": value} for name, value in medium.program.symbols.items()]
        fields["variables"] = [
            {"name": name, "address": info.address, "width": info.width, "length": info.length, "signed": info.signed}
            | ({"split": True} if info.is_split else {})
            for name, info in medium.program.variables.items()
        ]
    return fields


def _decode_medium(fields: JsonObject, current_medium: Medium, file_name: str) -> Medium:
    name, is_same_build = fields.get("name", str), fields.get("sha256", str) == current_medium.digest
    if not is_same_build and name != current_medium.name:
        saved_name, current_name = (text or "no program" for text in (name, current_medium.name))
        raise InputError(f"{file_name}: made with {saved_name}, and not with {current_name}")
    if "is_stale" in fields or not (is_same_build or "image" in fields):
        notice = f"{file_name} was made with another build of {name}, so the source and its symbols no longer match it."
        medium = replace(current_medium, notices=(notice,), is_stale=True, load_program=lambda: Program(b""))
    elif is_same_build:
        medium = current_medium
    else:
        data = fields.get_bytes("image")
        program = _decode_program(fields, data)
        medium = replace(
            parse_medium(data, file_name, current_medium.path, lambda: program),
            name=name,
            notices=(f"{file_name} contains another version of {name}, which runs without source lines.",),
            is_bundled=current_medium.is_bundled,
        )
    if "saved_disk" in fields:
        return replace(medium, disk=atr.parse_atr(fields.get_bytes("saved_disk"), file_name).disk, has_saves=True)
    if "saved_cartridge" in fields:
        return apply_saved_flash(medium, fields.get_bytes("saved_cartridge"), file_name)
    if medium.has_saves:  # those saves are newer than the file
        original = parse_medium(medium.data, name, medium.path)
        return replace(medium, disk=original.disk, cartridge=original.cartridge, has_saves=False)
    return medium


def _decode_program(fields: JsonObject, data: bytes) -> Program:
    symbols = [(item.get("name", str), item.get("value", int)) for item in fields.get_objects("symbols")]
    variables = [
        (
            item.get("name", str),
            VariableInfo(
                address=item.get_unsigned("address", range(0x10000)),
                width=item.get_unsigned("width", range(1, 9)),
                length=item.get_unsigned("length", range(0x10001)) if "length" in item else None,
                signed=item.get("signed", bool),
                is_split="split" in item and item.get("split", bool),
            ),
        )
        for item in fields.get_objects("variables")
    ]
    return Program(data, symbols=CaseInsensitiveMap(symbols), variables=CaseInsensitiveMap(variables))
