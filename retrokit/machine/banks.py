"""Numbers the banks of extended RAM and of a cartridge, reads them, and finds the bank switches in a trace."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from retrokit.isa import OPCODES, Access
from retrokit.machine.core import Core
from retrokit.machine.state import (
    CARTRIDGE_ROM,
    EXTENDED_BANK_BY_PORTB,
    EXTENDED_RAM,
    PORTB_CPU_BANK_DISABLED,
    SHADOW_RAM,
)

MAIN_BANK = -1  # the RAM of the first 64 KB
RAM_WINDOW, CARTRIDGE_WINDOW = range(0x4000, 0x8000), range(0x8000, 0xC000)

_PORTB, _PORTB_MIRROR_MASK, _CARTRIDGE_PAGE = 0xD301, 0xFF03, 0xD5
_BLOCK_SIZE = 0x800
_ACCESSES = [opcode.access for opcode in OPCODES]


class BankSelection(NamedTuple):
    """The registers that select the banks."""

    portb: int
    cartridge_setting: int

    def apply_store(self, address: int, data: bytes) -> BankSelection:
        """Return the selection after the host has stored `data` at `address`."""
        return self._replace(portb=data[_PORTB - address]) if 0 <= _PORTB - address < len(data) else self


def format_bank(bank: int) -> str:
    """Return `bank` as it is written in BANK:ADDRESS."""
    return "main" if bank == MAIN_BANK else str(bank)


class BankMap:
    """The banks of `core`. An address selects the window: extended RAM at $4000, or the cartridge at $8000."""

    def __init__(self, core: Core) -> None:
        self._core, self._state = core, core.state
        self._ram_bank_count = int(core.state.control.extended_bank_count)
        offsets = self._image_offsets = np.array(core.state.cartridge.bank_offsets)
        # A cartridge bank is the largest aligned block that every setting maps as a whole.
        self._cartridge_bank_size = next(size for size in (0x4000, 0x2000, 0x1000) if _maps_whole_banks(offsets, size))
        is_switchable = core.state.cartridge.decoded_addresses.any() and (offsets != offsets[0]).any()
        self._cartridge_bank_count = (int(offsets.max()) // self._cartridge_bank_size + 1) * bool(is_switchable)
        self.has_banks = bool(self._ram_bank_count or self._cartridge_bank_count)

    def get_selection(self) -> BankSelection:
        """Return the machine's current selection."""
        pia = self._state.pia
        return BankSelection(
            int(pia.outputs[1] | ~pia.directions[1]) & 0xFF, int(self._state.banking.cartridge_setting)
        )

    def list_banks(self, address: int) -> range:
        """Return the banks that can be mapped at `address`, from MAIN_BANK; none if it is in no window."""
        bank_count = self._ram_bank_count * (address in RAM_WINDOW)
        bank_count += self._cartridge_bank_count * (address in CARTRIDGE_WINDOW)
        return range(MAIN_BANK, bank_count) if bank_count else range(0)

    def get_bank_end(self, address: int) -> int:
        """Return the address after the bank that contains `address`."""
        return (address | (self._cartridge_bank_size if address in CARTRIDGE_WINDOW else len(RAM_WINDOW)) - 1) + 1

    def get_bank(self, address: int, selection: BankSelection | None = None) -> int:
        """Return the bank that `selection`, by default the current one, maps at `address`."""
        portb, setting = selection or self.get_selection()
        if address in RAM_WINDOW and self._ram_bank_count and not portb & PORTB_CPU_BANK_DISABLED:
            return int(EXTENDED_BANK_BY_PORTB[portb]) % self._ram_bank_count
        if address in CARTRIDGE_WINDOW and self._cartridge_bank_count:
            return max(int(self._image_offsets[setting, address >> 12 & 3]) // self._cartridge_bank_size, MAIN_BANK)
        return MAIN_BANK

    def read_memory(self, bank: int | None, address: int, size: int) -> bytes:
        """Return `size` bytes at `address` in `bank`, or in the mapped one if it is None. They end with the bank."""
        if bank is None or not self.list_banks(address):
            return self._core.read_memory(address, size)
        end_address, blocks = min(address + size, self.get_bank_end(address)), []
        while address < end_address:
            block_end = min((address | _BLOCK_SIZE - 1) + 1, end_address)
            offset = self._get_backing_offset(bank, address)
            # The backing store of mapped RAM is stale.
            is_mapped = self._state.banking.source_offsets[address // _BLOCK_SIZE] == offset - address % _BLOCK_SIZE
            start = address if is_mapped else offset
            blocks.append(self._state.memory[start : start + block_end - address].tobytes())
            address = block_end
        return b"".join(blocks)

    def split_trace(
        self, entries: NDArray[Any], selection: BankSelection
    ) -> Iterator[tuple[NDArray[Any], BankSelection, BankSelection]]:
        """Cut `entries`, which start in `selection`, after each bank switch.

        Yield each part with the selections during it and after it.
        """
        start_index, addresses = 0, entries["address"]
        may_switch = (addresses & _PORTB_MIRROR_MASK == _PORTB) | (addresses >> 8 == _CARTRIDGE_PAGE)
        for index in np.flatnonzero(may_switch & (entries["event"] == 0)).tolist():
            if (next_selection := self._apply_access(selection, entries[index])) != selection:
                yield entries[start_index : index + 1], selection, next_selection
                start_index, selection = index + 1, next_selection
        if start_index < len(entries):
            yield entries[start_index:], selection, selection

    def _apply_access(self, selection: BankSelection, entry: np.void) -> BankSelection:
        address, value, access = int(entry["address"]), int(entry["value"]), _ACCESSES[entry["opcode"]]
        is_write, port = access in (Access.WRITE, Access.MODIFY), self._state.cartridge
        if address >> 8 != _CARTRIDGE_PAGE:
            return selection._replace(portb=value) if is_write else selection
        is_switch = is_write or (access and not (port.selects_by_value or port.has_rom_window))
        if is_switch and port.decoded_addresses[address & 0xFF] and not selection.cartridge_setting & port.lock_mask:
            return selection._replace(cartridge_setting=value if port.selects_by_value else address & 0xFF)
        return selection

    def _get_backing_offset(self, bank: int, address: int) -> int:
        if bank == MAIN_BANK:
            return SHADOW_RAM + address - RAM_WINDOW.start
        if address in RAM_WINDOW:
            return EXTENDED_RAM + bank * len(RAM_WINDOW) + address - RAM_WINDOW.start
        return CARTRIDGE_ROM + bank * self._cartridge_bank_size + address % self._cartridge_bank_size


def _maps_whole_banks(image_offsets: NDArray[np.int64], bank_size: int) -> bool:
    groups = image_offsets.reshape(-1, bank_size >> 12)
    groups = groups[(groups >= 0).any(axis=1)]
    return bool((groups == groups[:, :1] // bank_size * bank_size + np.arange(0, bank_size, 0x1000)).all())
