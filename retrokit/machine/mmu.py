"""Maps RAM and ROM banks for the CPU and ANTIC, as selected by PORTB and the cartridge.

A bank is copied into the CPU's 64 KB when it is selected, so that accesses need no address translation.
"""

from retrokit.jit.decorators import inline, noinline
from retrokit.jit.intrinsics import copy_bytes, to_int64
from retrokit.machine.state import (
    BASIC_ROM,
    CARTRIDGE_ROM,
    EXTENDED_BANK_BY_PORTB,
    EXTENDED_RAM,
    FLASH_IDENTITY,
    MEMORY_END,
    OS_ROM,
    PAGE_ROM,
    PORTB_ANTIC_BANK_DISABLED,
    PORTB_BASIC_DISABLED,
    PORTB_CPU_BANK_DISABLED,
    PORTB_OS_ENABLED,
    PORTB_SELF_TEST_DISABLED,
    SHADOW_RAM,
    Machine,
)

_BLOCK_SIZE = 0x800
_MAX_FLASH_CHIP_BITS = 19  # a larger cartridge has two chips


@inline
def translate_antic_address(machine: Machine, address: int) -> int:
    """Return the offset in `machine.memory` at which ANTIC reads `address`."""
    return (address & 0xFFFF) + (machine.banking.antic_offsets[address >> 14 & 3] & 0xFFFFF)  # type: ignore[no-any-return]


@inline
def read_antic_byte(machine: Machine, address: int) -> int:
    """Return the byte that ANTIC reads at `address`."""
    return to_int64(machine.memory[translate_antic_address(machine, address)])


@inline
def get_cartridge_offset(machine: Machine, address: int) -> int:
    """Return the image offset of the 4 KB that the cartridge maps at `address` ($8000 to $BFFF), or -1."""
    return to_int64(machine.cartridge.bank_offsets[machine.banking.cartridge_setting & 0xFF, address >> 12 & 3])


@inline
def get_flash_chip_index(image_offset: int) -> int:
    """Return the index of the flash chip that holds `image_offset`."""
    return image_offset >> _MAX_FLASH_CHIP_BITS & 1


@inline
def _get_window_source(machine: Machine, portb: int, enable_bit: int) -> int:
    """Return the offset of the backing store that `portb` maps at $4000; `enable_bit` is active low."""
    bank_count = machine.control.extended_bank_count
    if not bank_count or portb & enable_bit:
        return SHADOW_RAM
    bank = to_int64(EXTENDED_BANK_BY_PORTB[portb & 0xFF])
    return EXTENDED_RAM + (bank & bank_count - 1) * 0x4000


@inline
def _is_bank_bit(machine: Machine, portb: int, bank_number_bit: int) -> bool:
    """Return whether `portb` now uses the ROM control bit that the largest upgrades share with `bank_number_bit`."""
    return machine.control.extended_bank_count > bank_number_bit and not portb & PORTB_CPU_BANK_DISABLED


@inline
def _get_block_source(machine: Machine, portb: int, address: int) -> int:
    if address >= 0xC000:
        if portb & PORTB_OS_ENABLED:
            return OS_ROM + address - 0xC000
    elif address >= 0x8000:
        image_offset = get_cartridge_offset(machine, address)
        if image_offset >= 0:
            if machine.flash.is_identifying[get_flash_chip_index(image_offset)]:
                return FLASH_IDENTITY
            return CARTRIDGE_ROM + image_offset + (address & 0xFFF)
        if address >= 0xA000 and not (portb & PORTB_BASIC_DISABLED or _is_bank_bit(machine, portb, 16)):
            return BASIC_ROM + address - 0xA000
    elif (
        address == 0x5000
        and portb & (PORTB_SELF_TEST_DISABLED | PORTB_OS_ENABLED) == PORTB_OS_ENABLED
        and not _is_bank_bit(machine, portb, 32)
    ):
        return OS_ROM + 0x1000  # the self-test code is in the ROM under the chip registers
    else:
        return _get_window_source(machine, portb, PORTB_CPU_BANK_DISABLED) + address - 0x4000
    return SHADOW_RAM + address - 0x4000


@noinline
def remap_memory(machine: Machine) -> None:
    """Swap the blocks whose mapping has changed, and update ANTIC's view of $4000 to $7FFF."""
    portb = (machine.pia.outputs[1] | ~machine.pia.directions[1]) & 0xFF
    for address in range(0x4000, 0x10000, _BLOCK_SIZE):
        old_source, new_source = (
            machine.banking.source_offsets[address >> 11],
            _get_block_source(machine, portb, address),
        )
        if address == 0xD000 or old_source == new_source:
            continue
        if SHADOW_RAM <= old_source < OS_ROM:
            copy_bytes(machine.memory, old_source, machine.memory, address, _BLOCK_SIZE)
        copy_bytes(machine.memory, address, machine.memory, new_source, _BLOCK_SIZE)
        machine.banking.source_offsets[address >> 11] = new_source
        for page in range(address >> 8, (address + _BLOCK_SIZE) >> 8):
            machine.derived.page_flags[page] = machine.derived.page_flags[page] & ~PAGE_ROM | (
                PAGE_ROM if new_source >= OS_ROM else 0
            )
            machine.derived.font_versions[page >> 2] += 1

    # Only the 130XE has a separate enable bit for ANTIC; the larger upgrades use that bit in the bank number.
    antic_source = _get_window_source(
        machine,
        portb,
        PORTB_ANTIC_BANK_DISABLED if machine.control.extended_bank_count == 4 else PORTB_CPU_BANK_DISABLED,
    )
    offset = 0 if antic_source == _get_window_source(machine, portb, PORTB_CPU_BANK_DISABLED) else antic_source - 0x4000
    if offset != machine.banking.antic_offsets[1]:
        machine.banking.antic_offsets[1] = offset
        for kilobyte in range(16, 32):
            machine.derived.font_versions[kilobyte] += 1


@noinline
def reload_cartridge(machine: Machine) -> None:
    """Copy the cartridge's mapped banks to the CPU's memory again, after its image has changed."""
    for block_index in range(0x8000 >> 11, 0xC000 >> 11):
        if machine.banking.source_offsets[block_index] >= CARTRIDGE_ROM:
            machine.banking.source_offsets[block_index] = MEMORY_END  # differs from every source
    remap_memory(machine)
