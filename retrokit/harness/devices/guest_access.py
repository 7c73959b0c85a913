"""The operations that host-side devices perform on the emulated machine (the guest) while it is stopped at a trap."""

from collections.abc import Callable
from enum import IntEnum

from retrokit.machine.core import Core
from retrokit.system_symbols import OS_ROM_START as OS_ROM_START

STACK_PAGE = 0x0100

_RTS_OPCODE = 0x60
_KNOWN_RTS_ADDRESS = 0xE4C0  # documented for the XL OS
_NEGATIVE_FLAG, _ZERO_FLAG, _CARRY_FLAG = 0x80, 0x02, 0x01

type StoreListener = Callable[[int, bytes, str], None]


class HostTrap(IntEnum):
    """Addresses that transfer control to the host. Page $D7 is unmapped, so no program has code there."""

    BOOTED = 0xD7F0
    INITIALIZED = 0xD7F2
    DOS = 0xD7F4
    PUT_BYTE = 0xD7F6
    CALL_RETURNED = 0xD7F8


def find_rts_address(os_rom: bytes) -> int:
    """Return the address of an RTS instruction in `os_rom`."""
    return OS_ROM_START + os_rom.find(_RTS_OPCODE, _KNOWN_RTS_ADDRESS - OS_ROM_START)


class GuestAccess:
    """Memory and CPU access to `core`, which runs `os_rom`. Each write is first reported to `on_store`."""

    def __init__(self, core: Core, os_rom: bytes, on_store: StoreListener) -> None:
        self.core = core
        self._os_rom = os_rom
        self._on_store = on_store
        self.rts_address = find_rts_address(os_rom)

    def read_word(self, address: int) -> int:
        """Return the little-endian word at `address`."""
        return int.from_bytes(self.read(address, 2), "little")

    def read(self, address: int, size: int) -> bytes:
        """Return `size` bytes from `address`, wrapping at the top of memory as the CPU does."""
        size_before_wrap = min(size, 0x10000 - address)
        return self.core.read_memory(address, size_before_wrap) + self.core.read_memory(0, size - size_before_wrap)

    def store(self, address: int, data: bytes, writer: str) -> None:
        """Write `data` at `address` on behalf of `writer`. Listeners are notified, since the CPU trace omits it."""
        size_before_wrap = 0x10000 - address
        for start, part in ((address, data[:size_before_wrap]), (0, data[size_before_wrap:])):
            if part:
                self._on_store(start, part, writer)
                self.core.write_memory(start, part)

    def store_word(self, address: int, value: int, writer: str) -> None:
        """Write `value` at `address` as a little-endian word, on behalf of `writer`."""
        self.store(address, value.to_bytes(2, "little"), writer)

    def is_os_entry_mapped(self, entry_address: int) -> bool:
        """Return whether `entry_address` holds the OS's jump, rather than program code in the RAM under the ROM."""
        offset = entry_address - OS_ROM_START
        return self.core.read_memory(entry_address, 3) == self._os_rom[offset : offset + 3] and self.is_rts_mapped()

    def is_rts_mapped(self) -> bool:
        """Return whether the RTS that `return_status` uses is visible to the CPU."""
        return self.core.peek(self.rts_address) == _RTS_OPCODE

    def return_status(self, status: int) -> None:
        """Return from an OS routine with `status` in Y and the flags. Executing a real RTS keeps traces balanced."""
        cpu = self.core.cpu
        cpu.y = status
        cpu.p = cpu.p & ~(_NEGATIVE_FLAG | _ZERO_FLAG) | status & _NEGATIVE_FLAG | _CARRY_FLAG
        cpu.pc = self.rts_address
