"""The bank mapping of each cartridge type after each register access, from the CAR format's type descriptions."""

import pytest

from retrokit import Atari
from retrokit.formats import car
from retrokit.machine.cartridge_types import CARTRIDGE_TYPES

# A mapping has one entry per 4 KB from $8000: the index of the ROM block that is visible there, or RAM.
RAM = 0xFFFF
DISABLED = [RAM] * 4
READ = None  # a step with this value reads the register


def map_8k_bank(bank):
    return [RAM, RAM, 2 * bank, 2 * bank + 1]


def map_16k_bank(bank):
    return list(range(4 * bank, 4 * bank + 4))


def map_bank_with_fixed_last(bank, bank_count):
    return map_8k_bank(bank)[2:] + map_8k_bank(bank_count - 1)[2:]


def map_oss_blocks(lower, upper):
    return [RAM, RAM, lower, upper]


# A case is the mapping at power-on and a list of steps: offset in page $D5, value written, expected mapping.
def make_standard_case(mapping):
    return mapping, [(0x01, READ, mapping), (0xFF, 0xFF, mapping)]


def make_two_chip_oss_case(block_for_3, block_for_4):
    steps = [
        (0x03, READ, map_oss_blocks(block_for_3, 3)),
        (0x14, 0, map_oss_blocks(block_for_4, 3)),
        (0x08, READ, DISABLED),
        (0xF7, 0, map_oss_blocks(block_for_3, 3)),
    ]
    return map_oss_blocks(0, 3), [*steps, (0x0F, 0, DISABLED), (0x00, 0, map_oss_blocks(0, 3))]


def make_one_chip_oss_case(block_for_1, block_for_9):
    return map_oss_blocks(1, 0), [
        (0x09, READ, map_oss_blocks(block_for_9, 0)),
        (0x07, 0, map_oss_blocks(block_for_1, 0)),
        (0xF8, 0, DISABLED),
        (0x06, 0, map_oss_blocks(1, 0)),
    ]


def make_db_case():
    return map_bank_with_fixed_last(0, 4), [
        (0xFC + bank, READ, map_bank_with_fixed_last(bank, 4)) for bank in (2, 1, 3, 0)
    ]


def make_address_selected_case(bank_count, disable_offset, initial_bank=0, map_bank=map_8k_bank, ignored_offset=None):
    steps = [
        (bank_count - 1, READ, map_bank(bank_count - 1)),
        (disable_offset, 0, DISABLED),
        (bank_count // 2, 0xFF, map_bank(bank_count // 2)),
    ]
    steps += [(ignored_offset, 0, map_bank(bank_count // 2))] if ignored_offset else []
    return map_bank(initial_bank), [*steps, (2 * disable_offset - 1, READ, DISABLED), (0, 1, map_bank(0))]


def make_williams_case(bank_count):
    initial_mapping, steps = make_address_selected_case(bank_count, disable_offset=8)
    return initial_mapping, [*steps, (0x98, READ, DISABLED), (0xF1, 0, map_8k_bank(1))]


def make_ram_cart_case(*last_steps):
    steps = [(0x00, 0x1A, map_16k_bank(3)), (0x01, READ, map_16k_bank(3)), (0xFF, 0x01, DISABLED)]
    return map_8k_bank(1), [*steps, (0, 0x0B, [4, 5, RAM, RAM]), *last_steps]


def make_descending_case(*bases):
    steps = []
    for half, base in enumerate(bases):
        steps += [(base + 8, 0, DISABLED), (base + 6, READ, map_8k_bank(8 * half + 1)), (base + 15, READ, DISABLED)]
        steps += [(base, 0, map_8k_bank(8 * half + 7)), (0x08, 0, map_8k_bank(8 * half + 7))]
    return map_8k_bank(0), steps


def make_value_selected_case(bank_count, map_bank, can_be_disabled=True):
    steps = [
        (0x00, bank_count - 1, map_bank(bank_count - 1)),
        (0xFF, bank_count // 2, map_bank(bank_count // 2)),
        (0x01, READ, map_bank(bank_count // 2)),
    ]
    return map_bank(0), [
        *steps,
        (0x00, 0x80, DISABLED if can_be_disabled else map_bank(0)),
        (0x80, 0x7F, map_bank(bank_count - 1)),
    ]


def make_xegs_case(bank_count, can_be_disabled):
    return make_value_selected_case(
        bank_count, lambda bank: map_bank_with_fixed_last(bank, bank_count), can_be_disabled
    )


def make_sic_case(bank_count):
    last = map_16k_bank(bank_count - 1)
    steps = [(0x1F, 0x20 + bank_count - 1, last), (0x20, 0, last), (0, READ, last), (0, 0x61, [4, 5, RAM, RAM])]
    return map_8k_bank(1), [*steps, (0, 0x40, DISABLED), (0, 0x82, map_8k_bank(5))]


CASES_BY_TYPE = {
    1: make_standard_case(map_8k_bank(0)),
    2: make_standard_case(map_16k_bank(0)),
    3: make_two_chip_oss_case(1, 2),
    45: make_two_chip_oss_case(2, 1),
    15: make_one_chip_oss_case(3, 2),
    44: make_one_chip_oss_case(1, 0),
    5: make_db_case(),
    **{type_id: make_williams_case(bank_count) for type_id, bank_count in {76: 2, 22: 4, 8: 8}.items()},  # Williams
    9: make_descending_case(0x70),  # Express
    10: make_descending_case(0xD0),  # Diamond
    11: make_descending_case(0xE0),  # SpartaDOS X
    43: make_descending_case(0xF0, 0xE0),
    **{
        type_id: make_xegs_case(4 << step, can_be_disabled=False)
        for step, type_id in enumerate([12, 13, 14, 23, 24, 25])
    },
    **{type_id: make_xegs_case(4 << step, can_be_disabled=True) for step, type_id in enumerate(range(33, 39))},
    17: make_value_selected_case(16, map_8k_bank),  # Atrax
    **{
        type_id: make_value_selected_case(1 << step, map_16k_bank) for step, type_id in enumerate([*range(26, 33), 64])
    },  # MegaCart
    61: make_address_selected_case(128, disable_offset=0x80, map_bank=map_16k_bank),  # MegaMax
    41: make_address_selected_case(16, disable_offset=0x10, ignored_offset=0x20),  # MaxFlash
    42: make_address_selected_case(128, disable_offset=0x80, initial_bank=127),
    75: make_address_selected_case(128, disable_offset=0x80),
    **{54 + step: make_sic_case(8 << step) for step in range(3)},
    **{104 + step: make_address_selected_case(1 << step, disable_offset=0x80) for step in range(8)},  # J(atari)Cart
    112: (map_8k_bank(0), [(0x3F, 0, map_8k_bank(63)), (0x01, READ, map_8k_bank(63)), (0x81, 0, DISABLED)]),  # DCart
    94: make_ram_cart_case((0, 0x0C, map_8k_bank(3)), (0, 0x01, map_8k_bank(3))),  # bit 2 locks the register
    95: make_ram_cart_case((0, 0x26, map_16k_bank(4)), (0, 0x01, map_16k_bank(4))),
    96: make_ram_cart_case((0, 0x26, map_16k_bank(12)), (0, 0x01, DISABLED)),
    97: make_ram_cart_case((0, 0x86, map_16k_bank(40)), (0, 0x42, map_16k_bank(16))),
}


def boot_cartridge(type_id):
    """Boot a ROM of `type_id` in which each 4 KB block starts with its index and ends with an RTS and a trailer."""
    blocks = range(CARTRIDGE_TYPES[type_id].size >> 12)
    rom = b"".join(block.to_bytes(2, "little").ljust(0xFF9) + b"\x60\xf9\xbf\0\4\xf9\xbf" for block in blocks)
    return Atari(car.serialize_car(type_id, rom))


def access_register(atari, offset, value):
    """Read or write $D500 + `offset` with the CPU, because reads from Python have no side effects. Return A."""
    atari.memory[0x600] = bytes([0xAD if value is READ else 0x8D, offset, 0xD5, 0x60])
    return atari.call(0x600, a=value or 0).a


def read_mapping(atari):
    """Return the current mapping. The marker is written first, and only RAM stores it."""
    for address in range(0x8000, 0xC000, 0x1000):
        atari.memory.set_word(address, RAM)
    return [atari.memory.word(address) for address in range(0x8000, 0xC000, 0x1000)]


@pytest.mark.parametrize("type_id", CARTRIDGE_TYPES)
def test_cartridge_bank_switching_matches_type(type_id):
    initial_mapping, steps = CASES_BY_TYPE[type_id]
    atari = boot_cartridge(type_id)
    assert (atari.cpu.pc, read_mapping(atari)) == (0xBFF9, initial_mapping)
    for offset, value, expected in steps:
        access_register(atari, offset, value)
        assert read_mapping(atari) == expected, f"after {value} at $D5{offset:02X}"


def test_sic_cartridge_register_is_readable():
    atari = boot_cartridge(54)
    access_register(atari, 0x00, 0xA3)
    assert access_register(atari, 0x1F, READ) == 0xA3


def test_dcart_shows_selected_bank_in_page_d5_while_disabled():
    rom = bytearray(boot_cartridge(112).medium.cartridge.image)
    rom[5 * 0x2000 + 0x1542] = 0x99
    atari = Atari(car.serialize_car(112, bytes(rom)))
    access_register(atari, 0x85, 0)
    assert access_register(atari, 0x42, READ) == 0x99
