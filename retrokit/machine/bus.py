"""CPU accesses that are not plain loads or stores: to chips, to ROM, and to RAM that ANTIC is reading."""

from retrokit.jit.decorators import inline, noinline
from retrokit.jit.intrinsics import to_int64, unlikely
from retrokit.machine import flash, mmu, pia
from retrokit.machine.antic import playfield
from retrokit.machine.antic import registers as antic
from retrokit.machine.gtia import registers as gtia
from retrokit.machine.pokey import registers as pokey
from retrokit.machine.pokey import stereo
from retrokit.machine.scanlines import advance_beam
from retrokit.machine.state import CARTRIDGE_ROM, PAGE_HARDWARE, PAGE_ROM, SECOND_POKEY_ADDRESS_BIT, Machine

VOLATILE_READ = 0x100  # flag in a read result: repeating the read may have a different value or effect

_MIN_STABLE_CYCLES = 64
_GTIA_PAGE, _POKEY_PAGE, _PIA_PAGE, _ANTIC_PAGE, _CARTRIDGE_PAGE = 0xD0, 0xD2, 0xD3, 0xD4, 0xD5


@noinline
def _select_cartridge_bank(machine: Machine, setting: int, cycle: int) -> None:
    old_setting = machine.banking.cartridge_setting
    if setting != old_setting and not old_setting & machine.cartridge.lock_mask:
        playfield.synchronize_before_remap(machine, cycle)
        machine.banking.cartridge_setting = setting
        mmu.remap_memory(machine)
        gtia.latch_triggers(machine)


@inline
def peek_bus(machine: Machine, address: int, cycle: int) -> int:
    """Return the value of a read of `address` on `cycle` of the current line, without side effects."""
    page = address >> 8 & 0xFF
    if not machine.derived.page_flags[page] & PAGE_HARDWARE:
        return to_int64(machine.memory[address & 0xFFFF])
    if page == _ANTIC_PAGE:
        return antic.read_register(machine, address & 15, cycle)
    if page == _GTIA_PAGE:
        return gtia.read_register(machine, address & 31, cycle)
    if page == _POKEY_PAGE:
        if unlikely(address & machine.control.second_pokey_mask):
            return stereo.read_register(machine, address & 15, machine.beam.line_start_cycle + cycle)
        return pokey.read_register(machine, address & 15, machine.beam.line_start_cycle + cycle)
    if page == _PIA_PAGE:
        return pia.peek_register(machine, address & 3)
    if page == _CARTRIDGE_PAGE and machine.cartridge.decoded_addresses[address & 0xFF]:
        setting = machine.banking.cartridge_setting
        if machine.cartridge.is_readable:
            return setting
        if machine.cartridge.has_rom_window:
            return to_int64(machine.memory[CARTRIDGE_ROM + ((setting & 0x3F) << 13 | address & 0x1FFF)])
    return 0xFF


@inline
def _record_access(machine: Machine, address: int, value: int, is_write: bool, cycle: int) -> None:
    if machine.derived.is_sampling_bus:
        machine.beam.bus_values[cycle & 127] = value
        machine.bus_log[machine.log_counts.bus & 15] = is_write << 24 | address << 8 | value
        machine.log_counts.bus += 1


@inline
def _apply_read_effects(machine: Machine, address: int, cycle: int) -> bool:
    """Apply the side effects of reading `address`. Return whether a repeated read could observe or cause a change."""
    page = address >> 8
    if page in (_ANTIC_PAGE, _POKEY_PAGE):
        stable_cycle = (
            antic.get_register_stable_cycle(machine, address & 15, cycle)
            if page == _ANTIC_PAGE
            else pokey.get_register_stable_cycle(machine, address & 15)
        )
        machine.derived.loop_stable_cycle = min(machine.derived.loop_stable_cycle, stable_cycle)
        return stable_cycle < machine.beam.line_start_cycle + cycle + _MIN_STABLE_CYCLES
    if page == _GTIA_PAGE:
        return address & 31 < 16
    if page == _PIA_PAGE:
        return pia.acknowledge_irq(machine, address & 3, cycle)
    if (
        page == _CARTRIDGE_PAGE
        and machine.cartridge.decoded_addresses[address & 0xFF]
        and not machine.cartridge.selects_by_value | machine.cartridge.has_rom_window
    ):
        _select_cartridge_bank(machine, address & 0xFF, cycle)
        return True
    return False


@noinline
def read_bus(machine: Machine, address: int, cpu_cycle: int) -> int:
    """Read `address` on `cpu_cycle` with side effects. Return the byte, combined with VOLATILE_READ if that applies."""
    cycle = advance_beam(machine, cpu_cycle)
    value = peek_bus(machine, address, cycle)
    _record_access(machine, address, value, False, cycle)
    return (
        value | VOLATILE_READ
        if not machine.control.has_flat_memory and _apply_read_effects(machine, address, cycle)
        else value
    )


@noinline
def read_sampled_memory(machine: Machine, address: int, cpu_cycle: int) -> int:
    """Return the memory byte at `address`, and record it for chips that sample the bus on `cpu_cycle`."""
    value = to_int64(machine.memory[address & 0xFFFF])
    _record_access(machine, address, value, False, advance_beam(machine, cpu_cycle))
    return value


@inline
def _write_chip(machine: Machine, address: int, value: int, cpu_cycle: int, cycle: int) -> bool:
    page = address >> 8
    if page == _GTIA_PAGE:
        return gtia.write_register(machine, address & 31, value, cycle)
    if page == _ANTIC_PAGE:
        antic.write_register(machine, address & 15, value, cpu_cycle, cycle)
    elif page == _POKEY_PAGE:
        absolute_cycle = machine.beam.line_start_cycle + cycle
        if unlikely(address & SECOND_POKEY_ADDRESS_BIT):
            stereo.write_register(machine, address & 15, value, absolute_cycle)
        else:
            pokey.write_register(machine, address & 15, value, absolute_cycle)
    elif page == _PIA_PAGE:
        pia.write_register(machine, address & 3, value, cycle)
    elif page == _CARTRIDGE_PAGE and machine.cartridge.decoded_addresses[address & 0xFF]:
        _select_cartridge_bank(machine, value if machine.cartridge.selects_by_value else address & 0xFF, cycle)
    return True


@noinline
def write_bus(machine: Machine, address: int, value: int, cpu_cycle: int) -> bool:
    """Write `value` to `address` on `cpu_cycle`. Return whether the write may have changed any state."""
    if cpu_cycle == machine.beam.stall_cpu_cycle:
        machine.beam.stall_cpu_cycle += 1  # RDY does not stall a write cycle
    cycle = advance_beam(machine, cpu_cycle)
    _record_access(machine, address, value, True, cycle)
    flags = machine.derived.page_flags[address >> 8 & 0xFF]
    if flags & PAGE_HARDWARE:
        return _write_chip(machine, address, value, cpu_cycle, cycle)
    if flags & PAGE_ROM:
        return machine.cartridge.flash_chip.size != 0 and flash.write_flash(machine, address & 0xFFFF, value, cycle)
    if machine.memory[address & 0xFFFF] == value:
        return False
    playfield.synchronize_before_write(machine, address, cycle)
    machine.memory[address & 0xFFFF] = value
    return True
