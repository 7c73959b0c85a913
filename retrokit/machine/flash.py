"""The command set of a cartridge's flash chips: program, erase and identify.

Not modelled: the duration of a command. It completes at once, so the first status poll succeeds.
"""

from retrokit.jit.decorators import cold, inline
from retrokit.machine import mmu
from retrokit.machine.antic import playfield
from retrokit.machine.state import CARTRIDGE_ROM, FLASH_BLOCK_BITS, FLASH_BLOCK_COUNT, FlashState, Machine

_READY, _UNLOCKING, _UNLOCKED = FlashState.READY.value, FlashState.UNLOCKING.value, FlashState.UNLOCKED.value
_ERASE_READY, _ERASE_UNLOCKING = FlashState.ERASE_READY.value, FlashState.ERASE_UNLOCKING.value
_ERASE_UNLOCKED, _ERASING = FlashState.ERASE_UNLOCKED.value, FlashState.ERASING.value
_PROGRAMMING = FlashState.PROGRAMMING.value

_COMMAND_ADDRESS, _UNLOCK_ADDRESS = 0x5555, 0x2AAA
_FIRST_KEY, _SECOND_KEY = 0xAA, 0x55
_IDENTIFY, _PROGRAM, _PREPARE_ERASE, _ERASE_CHIP, _ERASE_SECTOR, _RESET = 0x90, 0xA0, 0x80, 0x10, 0x30, 0xF0
_ERASE_TIMEOUT_CYCLES = 90  # 50 microseconds, in which a further sector can be added to an erase command


@inline
def _mark_modified(machine: Machine, offset: int, size: int, cycle: int) -> None:
    for block_index in range(offset >> FLASH_BLOCK_BITS, (offset + size - 1 >> FLASH_BLOCK_BITS) + 1):
        machine.flash.modified_blocks[block_index & FLASH_BLOCK_COUNT - 1] = True
    machine.flash.last_write_cycle, machine.cartridge.has_new_writes = machine.beam.line_start_cycle + cycle, True


@inline
def _erase_range(machine: Machine, offset: int, size: int, cycle: int) -> None:
    """Erase the aligned range of `size` bytes that contains the image offset `offset`."""
    start_offset = offset & -size
    for index in range(size):
        machine.memory[CARTRIDGE_ROM + start_offset + index] = 0xFF
    _mark_modified(machine, start_offset, size, cycle)


@inline
def _execute_write(machine: Machine, chip_index: int, offset: int, value: int, cycle: int) -> int:
    """Apply a write of `value` at the image offset `offset`, and return the chip's next FlashState."""
    flash, chip = machine.flash, machine.cartridge.flash_chip
    state = flash.states[chip_index]
    is_command_address = not (offset ^ _COMMAND_ADDRESS) & chip.command_address_mask
    if state == _PROGRAMMING:
        machine.memory[CARTRIDGE_ROM + offset] &= value  # only an erase sets bits
        _mark_modified(machine, offset, 1, cycle)
        return _READY
    elapsed_cycles = machine.beam.line_start_cycle + cycle - flash.last_write_cycle
    if value == _ERASE_SECTOR and (
        state == _ERASE_UNLOCKED or (state == _ERASING and elapsed_cycles < _ERASE_TIMEOUT_CYCLES)
    ):
        _erase_range(machine, offset, chip.sector_size, cycle)
        return _ERASING
    if state in (_UNLOCKING, _ERASE_UNLOCKING):
        if value == _SECOND_KEY and not (offset ^ _UNLOCK_ADDRESS) & chip.command_address_mask:
            return _UNLOCKED if state == _UNLOCKING else _ERASE_UNLOCKED
    elif state == _UNLOCKED:
        if is_command_address and value in (_IDENTIFY, _PROGRAM, _PREPARE_ERASE):
            flash.is_identifying[chip_index] = value == _IDENTIFY
            return _PROGRAMMING if value == _PROGRAM else _ERASE_READY if value == _PREPARE_ERASE else _READY
    elif state == _ERASE_UNLOCKED:
        if is_command_address and value == _ERASE_CHIP:
            _erase_range(machine, offset, chip.size, cycle)
    elif is_command_address and value == _FIRST_KEY:
        return _ERASE_UNLOCKING if state == _ERASE_READY else _UNLOCKING
    if value == _RESET:
        flash.is_identifying[chip_index] = False
    return _READY


@cold
def write_flash(machine: Machine, address: int, value: int, cycle: int) -> bool:
    """Write `value` to the ROM at `address` on `cycle`. Return whether a flash chip has received the write."""
    window_offset, enable_mask = mmu.get_cartridge_offset(machine, address), machine.cartridge.write_enable_mask
    if address >> 14 != 2 or window_offset < 0 or machine.banking.cartridge_setting & enable_mask != enable_mask:
        return False
    offset, flash = window_offset + (address & 0xFFF), machine.flash
    chip_index = mmu.get_flash_chip_index(offset)
    old_state, was_identifying = flash.states[chip_index], flash.is_identifying[chip_index]
    flash.states[chip_index] = _execute_write(machine, chip_index, offset, value, cycle)
    may_have_written = old_state in (_PROGRAMMING, _ERASE_UNLOCKED, _ERASING)
    if may_have_written or flash.is_identifying[chip_index] != was_identifying:
        playfield.synchronize_before_remap(machine, cycle)
        mmu.reload_cartridge(machine)
    return True
