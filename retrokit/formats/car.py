"""Cartridge images: CAR files, whose header specifies the banking type, and raw dumps of the standard sizes."""

import struct
from typing import NamedTuple

from retrokit.errors import InputError

MAGIC = b"CART"
STANDARD_TYPE_BY_SIZE = {0x2000: 1, 0x4000: 2}  # the type number of an unbanked cartridge, by its size
END_ADDRESS = 0xC000  # one past the highest cartridge address
RUN_VECTOR, INIT_VECTOR = 0xBFFA, 0xBFFE

_HEADER = struct.Struct(">4sII4x")  # magic, type number, sum of the image's bytes

_TYPE_IDS_BY_FAMILY = {
    "standard": (1, 2, 57, 58),
    "OSS": (3, 15, 44, 45),
    "Atari 5200": (4, 6, 7, 16, 19, 20, 71, 72, 73, 74, 159),
    "DB": (5,),
    "Williams": (8, 22, 76),
    "Express": (9,),
    "Diamond": (10,),
    "SpartaDOS X": (11, 43),
    "XEGS": (12, 13, 14, 23, 24, 25, 67),
    "Atrax": (17, 48, 49, 68),
    "Bounty Bob": (18,),
    "Atari 800 right slot": (21, 59),
    "MegaCart": (*range(26, 33), 63, 64),
    "switchable XEGS": tuple(range(33, 39)),
    "Phoenix": (39,),
    "Blizzard": (40, 46, 60),
    "Atarimax MaxFlash": (41, 42, 75),
    "AST": (47,),
    "Turbosoft": (50, 51),
    "Ultracart": (52,),
    "low bank": (53,),
    "SIC!": (54, 55, 56, 83),
    "MegaMax": (61,),
    "The!Cart": (62, 65, 66),
    "aDawliah": (69, 70),
    "MIO diagnostics": (77,),
    "Telelink II": (78,),
    "Pronto": (79,),
    "JRC64": (80, 160),
    "MDDOS": (81,),
    "COS32": (82,),
    "Corina": (84, 85),
    "XE Multicart": tuple(range(86, 94)),
    "Ram-Cart": tuple(range(94, 103)),
    "SiDiCar": (103,),
    "J(atari)Cart": tuple(range(104, 112)),
    "DCart": (112,),
}


class CartridgeImage(NamedTuple):
    """A cartridge's CAR type and ROM, with notices about any recoverable corruption."""

    type_id: int
    rom: bytes
    notices: tuple[str, ...] = ()


def describe_type(type_id: int) -> str:
    """Return `type_id` with the name of its cartridge family, for messages."""
    family = next((name for name, type_ids in _TYPE_IDS_BY_FAMILY.items() if type_id in type_ids), "unknown")
    return f"type {type_id} ({family})"


def has_valid_trailer(rom: bytes) -> bool:
    """Return whether `rom`, mapped below `END_ADDRESS`, has the cartridge flag and an init vector inside itself."""
    return rom[-4] == 0 and END_ADDRESS - len(rom) <= rom[-1] << 8 < END_ADDRESS


def parse_car(data: bytes, file_name: str = "the cartridge") -> CartridgeImage:
    """Parse `data`, a CAR file or a raw dump of 8 or 16 KB. Raises `InputError`, naming `file_name`, if unusable."""
    if not data.startswith(MAGIC):
        if len(data) not in STANDARD_TYPE_BY_SIZE:
            raise InputError(
                f"{file_name}: a cartridge without a CART header must be 8 or 16 KB, and this is {len(data):,} bytes; "
                "no banked type has that size either"
            )
        return CartridgeImage(STANDARD_TYPE_BY_SIZE[len(data)], data)
    if len(data) <= _HEADER.size:
        raise InputError(f"{file_name}: truncated: the cartridge image ends before its ROM starts")
    _, type_id, checksum = _HEADER.unpack_from(data)
    rom = data[_HEADER.size :]
    notices = (
        () if checksum == _compute_checksum(rom) else (f"{file_name}: its checksum is wrong, so it may be damaged",)
    )
    return CartridgeImage(type_id, rom, notices)


def serialize_car(type_id: int, rom: bytes) -> bytes:
    """Return the CAR file for `rom` with the cartridge type `type_id`."""
    return _HEADER.pack(MAGIC, type_id, _compute_checksum(rom)) + rom


def _compute_checksum(rom: bytes) -> int:
    return sum(rom) & 0xFFFFFFFF
