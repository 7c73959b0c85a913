"""Cartridge types by CAR file type number, and the bank switching scheme of each."""

from collections.abc import Callable, Container
from typing import NamedTuple

# Image offsets mapped at $8000, $9000, $A000 and $B000. UNMAPPED exposes the computer's own memory.
type BankOffsets = tuple[int, int, int, int]
UNMAPPED = -1
_ALL_UNMAPPED: BankOffsets = (UNMAPPED, UNMAPPED, UNMAPPED, UNMAPPED)


class FlashChip(NamedTuple):
    """A flash chip's sizes in bytes, the address bits that it compares in commands, and its two ID bytes."""

    size: int
    sector_size: int
    command_address_mask: int
    identity: bytes


_AM29F010 = FlashChip(0x20000, 0x4000, 0x7FF, b"\x01\x20")
_AM29F040 = FlashChip(0x80000, 0x10000, 0x7FF, b"\x01\xa4")
_SST39SF010 = FlashChip(0x20000, 0x1000, 0x7FFF, b"\xbf\xb5")
_SST39SF020 = FlashChip(0x40000, 0x1000, 0x7FFF, b"\xbf\xb6")
_SST39SF040 = FlashChip(0x80000, 0x1000, 0x7FFF, b"\xbf\xb7")


class CartridgeType(NamedTuple):
    """A bank switching scheme and its image size in bytes."""

    map_banks: Callable[[int, int], BankOffsets]  # arguments: the setting and the number of 8 KB banks
    decoded_addresses: Container[int] = range(256)  # low bytes of the addresses in page $D5 that switch banks
    selects_by_value: bool = False  # the setting is the byte written, not the low address byte
    initial_setting: int = 0
    is_readable: bool = False  # a read of a decoded address returns the setting
    has_rom_window: bool = False  # it returns the bank's byte at offset $15xx instead, and does not switch banks
    lock_mask: int = 0  # a setting with this bit stays until power-off
    write_enable_mask: int = 0  # the bit of the setting that lets writes reach the flash chip, if there is one
    size: int = 0
    flash_chip: FlashChip | None = None


class Cartridge(NamedTuple):
    """A ROM image and its key in `CARTRIDGE_TYPES`."""

    type_id: int
    image: bytes


def _map_bank_pair(low: int, high: int) -> BankOffsets:
    """Return the offsets that map the 8 KB banks `low` at $8000 and `high` at $A000."""
    first, second, third, fourth = (
        UNMAPPED if bank == UNMAPPED else bank * 0x2000 + half for bank in (low, high) for half in (0, 0x1000)
    )
    return first, second, third, fourth


def _make_8k_mapper(disable_bit: int) -> Callable[[int, int], BankOffsets]:
    return lambda setting, bank_count: (
        _ALL_UNMAPPED if setting & disable_bit else _map_bank_pair(UNMAPPED, setting % bank_count)
    )


def _map_16k(setting: int, bank_count: int) -> BankOffsets:
    return _ALL_UNMAPPED if setting & 0x80 else _map_bank_pair(setting * 2 % bank_count, setting * 2 % bank_count + 1)


def _map_xegs(setting: int, bank_count: int) -> BankOffsets:
    return _map_bank_pair(setting % bank_count, bank_count - 1)


def _map_switchable_xegs(setting: int, bank_count: int) -> BankOffsets:
    return _ALL_UNMAPPED if setting & 0x80 else _map_xegs(setting, bank_count)


def _map_descending(setting: int, bank_count: int) -> BankOffsets:
    return _ALL_UNMAPPED if setting & 8 else _map_bank_pair(UNMAPPED, (~setting & 7 | ~setting >> 1 & 8) % bank_count)


def _map_sic(setting: int, bank_count: int) -> BankOffsets:
    low = (setting & 0x1F) * 2 % bank_count
    return _map_bank_pair(low if setting & 0x20 else UNMAPPED, UNMAPPED if setting & 0x40 else low + 1)


def _map_ram_cart(setting: int, bank_count: int) -> BankOffsets:
    """Return the mapping with the cartridge's switch at read-only. Bits 3, 4, 5, 2, 6 and 7 are the 16 KB bank."""
    low = (setting >> 3 & 7 | setting << 1 & 8 | setting >> 2 & 0x30) * 2 % bank_count
    return _map_bank_pair(low if setting & 2 else UNMAPPED, UNMAPPED if setting & 1 else low + 1)


def _map_oss_one_chip(setting: int, bank_count: int) -> BankOffsets:
    bank = {0: 1, 1: 3, 9: 2}.get(setting & 9)
    return _ALL_UNMAPPED if bank is None else (UNMAPPED, UNMAPPED, bank % (2 * bank_count) * 0x1000, 0)


def _make_oss_two_chip_mapper(order: tuple[int, int, int]) -> Callable[[int, int], BankOffsets]:
    def map_banks(setting: int, _: int) -> BankOffsets:
        bank = order[2 if setting & 3 == 3 else setting >> 2 & 1]
        return _ALL_UNMAPPED if setting & 8 else (UNMAPPED, UNMAPPED, bank * 0x1000, 0x3000)

    return map_banks


def _list_doubling_sizes(first_type_id: int, first_size_kb: int, type_count: int) -> dict[int, int]:
    return {first_type_id + step: first_size_kb << step for step in range(type_count)}


_FAMILIES = (
    ({1: 8}, CartridgeType(_make_8k_mapper(0), ())),  # standard
    ({2: 16}, CartridgeType(_map_16k, ())),  # standard
    ({3: 16}, CartridgeType(_make_oss_two_chip_mapper((0, 2, 1)))),  # OSS 034M
    ({45: 16}, CartridgeType(_make_oss_two_chip_mapper((0, 1, 2)))),  # OSS 043M
    ({15: 16, 44: 8}, CartridgeType(_map_oss_one_chip)),  # OSS one chip
    ({5: 32}, CartridgeType(_map_xegs)),  # DB
    ({8: 64, 22: 32, 76: 16}, CartridgeType(_make_8k_mapper(8))),  # Williams
    ({9: 64}, CartridgeType(_map_descending, range(0x70, 0x80), initial_setting=0x77)),  # Express
    ({10: 64}, CartridgeType(_map_descending, range(0xD0, 0xE0), initial_setting=0xD7)),  # Diamond
    ({11: 64}, CartridgeType(_map_descending, range(0xE0, 0xF0), initial_setting=0xE7)),  # SpartaDOS X
    ({43: 128}, CartridgeType(_map_descending, range(0xE0, 0x100), initial_setting=0xF7)),  # SpartaDOS X
    # XEGS.
    (
        _list_doubling_sizes(12, 32, 3) | _list_doubling_sizes(23, 256, 3),
        CartridgeType(_map_xegs, selects_by_value=True),
    ),
    (_list_doubling_sizes(33, 32, 6), CartridgeType(_map_switchable_xegs, selects_by_value=True)),  # switchable XEGS
    ({17: 128}, CartridgeType(_make_8k_mapper(0x80), selects_by_value=True)),  # Atrax
    (_list_doubling_sizes(26, 16, 7) | {64: 2048}, CartridgeType(_map_16k, selects_by_value=True)),  # MegaCart
    ({61: 2048}, CartridgeType(_map_16k)),  # MegaMax
    ({41: 128}, CartridgeType(_make_8k_mapper(0x10), range(0x20))),  # MaxFlash
    ({42: 1024}, CartridgeType(_make_8k_mapper(0x80), initial_setting=0x7F)),  # MaxFlash, old
    ({75: 1024}, CartridgeType(_make_8k_mapper(0x80))),  # MaxFlash
    # SIC!.
    (
        _list_doubling_sizes(54, 128, 3),
        CartridgeType(_map_sic, range(0x20), selects_by_value=True, is_readable=True, write_enable_mask=0x80),
    ),
    (_list_doubling_sizes(104, 8, 8), CartridgeType(_make_8k_mapper(0x80))),  # J(atari)Cart
    ({112: 512}, CartridgeType(_make_8k_mapper(0x80), has_rom_window=True)),  # DCart
    ({94: 64, 95: 128}, CartridgeType(_map_ram_cart, selects_by_value=True, lock_mask=4)),  # Ram-Cart
    ({96: 256, 97: 1024}, CartridgeType(_map_ram_cart, selects_by_value=True)),  # Ram-Cart
)
_FLASH_CHIPS = {
    **dict.fromkeys((41, 54), _AM29F010),
    **dict.fromkeys((42, 56, 75), _AM29F040),
    108: _SST39SF010,
    **dict.fromkeys((55, 109), _SST39SF020),
    **dict.fromkeys((110, 111, 112), _SST39SF040),
}
CARTRIDGE_TYPES = {
    number: kind._replace(size=size << 10, flash_chip=_FLASH_CHIPS.get(number))
    for sizes, kind in _FAMILIES
    for number, size in sizes.items()
}
