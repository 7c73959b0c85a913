"""Cartridge images that hold one program."""

from retrokit.formats import car, xex
from retrokit.packager.loaders import PackagingError, assemble_loader, encode_payload, is_executable, is_range_unused
from retrokit.program import Program

_CARTRIDGE_LOADER_SIZE = 0x200
_BANK_SIZE = 0x2000
_MAXFLASH_TYPE_ID, _MAXFLASH_SIZE = 41, 0x20000
_FILL_BYTE = b"\xff"


def build_rom(program: Program) -> bytes:
    """Return `program` as a cartridge dump without a header. Raises `PackagingError` if it does not fit."""
    return _extract_rom(program) or _build_standard_cartridge(program)


def build_car_file(program: Program) -> bytes:
    """Return `program` as a CAR file. Raises `PackagingError` if it does not fit."""
    rom = _extract_rom(program)
    if rom is None:
        return car.serialize_car(_MAXFLASH_TYPE_ID, _build_banked_cartridge(program))
    if len(rom) not in car.STANDARD_TYPE_BY_SIZE:
        raise PackagingError(
            f"a ROM of {len(rom):,} bytes is not a standard cartridge of 8 or 16 KB: "
            "write it to a .rom file, or start the source with a CART header"
        )
    return car.serialize_car(car.STANDARD_TYPE_BY_SIZE[len(rom)], rom)


def _extract_rom(program: Program) -> bytes | None:
    """Return the ROM of a `program` written as a cartridge (no headers, or a trailer at $BFFA), or None."""
    if not is_executable(program):
        return program.xex
    segments = xex.parse_xex(program.xex).segments
    end_addresses = [address + len(data) for address, data in segments if address + len(data) > car.RUN_VECTOR]
    lowest_address = min(address for address, _ in segments)
    size = next((size for size in car.STANDARD_TYPE_BY_SIZE if car.END_ADDRESS - size <= lowest_address), None)
    if size is None or max(end_addresses, default=0) != car.END_ADDRESS:
        return None
    rom = bytearray(_FILL_BYTE * size)
    for address, data in segments:
        offset = address - car.END_ADDRESS + size
        rom[offset : offset + len(data)] = data
    return bytes(rom)


def _build_standard_cartridge(program: Program) -> bytes:
    payload = encode_payload(program)
    size = next((size for size in car.STANDARD_TYPE_BY_SIZE if len(payload) <= size - _CARTRIDGE_LOADER_SIZE), None)
    if size is None:
        raise PackagingError("the program is too large for a cartridge of 16 KB; a .car or an .atr file holds more")
    start = car.END_ADDRESS - size
    if not is_range_unused(program, start, size):
        raise PackagingError(
            f"the program uses RAM within ${start:04X}-$BFFF, which the cartridge would hide; "
            "a .car or an .atr file leaves it all the RAM"
        )
    return payload.ljust(size - _CARTRIDGE_LOADER_SIZE, _FILL_BYTE) + assemble_loader(
        "cartridge.asm", program, BANKED=0, PROGRAM=start
    )


def _build_banked_cartridge(program: Program) -> bytes:
    loader = assemble_loader("cartridge.asm", program, BANKED=1, PROGRAM=car.END_ADDRESS - _BANK_SIZE)
    rom = loader.rjust(_BANK_SIZE, _FILL_BYTE) + encode_payload(program)
    if len(rom) > _MAXFLASH_SIZE:
        raise PackagingError("the program is too large for a cartridge of 128 KB; an .atr file holds more")
    return rom.ljust(_MAXFLASH_SIZE, _FILL_BYTE)
