"""The symbols for OS variables, OS entry points and hardware registers, parsed from asm/include/atari.asm."""

import re
from functools import cache
from typing import NamedTuple

from retrokit.isa import Access
from retrokit.program import CaseInsensitiveMap
from retrokit.resources import ASM_DIRECTORY

OS_ROM_START = 0xC000

_REGISTER_MASKS = {0xD0: 0xFF1F, 0xD2: 0xFF0F, 0xD3: 0xFF03, 0xD4: 0xFF0F}  # the decoded address bits, by page
_SYMBOL_PATTERN = re.compile(r"^(\w+)\s*=\s*\$([0-9A-Fa-f]+)\s*;\s*(.*?)\s*$", re.MULTILINE)
_SIZE_PATTERN = re.compile(r"\((?:word|(\d+) bytes)\)$")


class SystemSymbol(NamedTuple):
    """The address, size in bytes and description of one symbol."""

    address: int
    size: int
    description: str  # starts with "read:" or "write:" for a read-only or write-only register


@cache
def load_system_symbols() -> CaseInsensitiveMap[SystemSymbol]:
    """Return all system symbols by name, in the order of the include file."""
    text = (ASM_DIRECTORY / "include" / "atari.asm").read_text("utf-8")
    return CaseInsensitiveMap(
        (name, SystemSymbol(int(address, 16), _parse_size(description), description))
        for name, address, description in _SYMBOL_PATTERN.findall(text)
    )


def find_system_symbol(address: int, access: Access) -> tuple[str, int] | None:
    """Return the name of the symbol that contains `address` for an `access`, and the offset into it, or None."""
    return _index_symbols_by_address(access in (Access.WRITE, Access.MODIFY)).get(address)


def find_register_name(address: int, access: Access) -> str | None:
    """Return the name of the hardware register that an `access` to `address`, or to a mirror of it, reaches."""
    if (mask := _REGISTER_MASKS.get(address >> 8)) is None:
        return None
    name, _ = find_system_symbol(address & mask, access) or ("", 0)
    opposite_prefix = "read:" if access is Access.WRITE else "write:"
    return name if name and not load_system_symbols()[name].description.startswith(opposite_prefix) else None


@cache
def _index_symbols_by_address(is_write: bool) -> dict[int, tuple[str, int]]:
    """Map each address to a name and offset. Ties go to the lowest offset, then the access direction, then order."""
    opposite_prefix = "read:" if is_write else "write:"
    candidates = [
        (offset, symbol.description.startswith(opposite_prefix), order, symbol.address + offset, name)
        for order, (name, symbol) in enumerate(load_system_symbols().items())
        for offset in range(symbol.size)
    ]
    return {address: (name, offset) for offset, _, _, address, name in sorted(candidates, reverse=True)}


def _parse_size(description: str) -> int:
    match = _SIZE_PATTERN.search(description)
    return int(match[1] or 2) if match else 1
