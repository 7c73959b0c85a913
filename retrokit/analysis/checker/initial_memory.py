"""Determines which RAM is undefined when a program starts, for the rule `uninitialized-read`."""

import numpy as np
from numpy.typing import NDArray

from retrokit.analysis.memory_map import ADDRESS_SPACE_SIZE
from retrokit.formats.xex import expand_startup_code
from retrokit.harness.atari import Atari
from retrokit.jit.structs import ByteArray
from retrokit.system_symbols import OS_ROM_START

_OS_VARIABLES = (slice(0, 0x80), slice(0x100, 0x500))
_MEMTOP = 0x02E5  # the screen is above it
_UNWRITTEN_SHADOWS = np.arange(ADDRESS_SPACE_SIZE, dtype=np.uint32) << 8 | 0xFF


def find_undefined_bytes(atari: Atari) -> ByteArray:
    """Return, for each address of `atari`, 1 if it is known that nothing has written it, and otherwise 0.

    Only an executable at its first instruction has such bytes. A disk, cartridge or tape starts directly after the OS
    has cleared the RAM, and in a later state it is unknown what has been written.
    """
    medium, is_undefined = atari.medium, np.zeros(ADDRESS_SPACE_SIZE, np.uint8)
    if medium.segments and atari.history.is_at_boot and not medium.basic_launcher:
        free_size = min(int.from_bytes(atari.core.read_memory(_MEMTOP, 2), "little") + 1, OS_ROM_START)
        is_undefined[:free_size] = np.frombuffer(atari.core.read_memory(0, free_size), np.uint8) == 0
        for addresses in _OS_VARIABLES:
            is_undefined[addresses] = 0
        for address, data in expand_startup_code(medium.segments):
            is_undefined[address : address + len(data)] = 0
    return is_undefined


def make_shadows(is_undefined: ByteArray) -> NDArray[np.uint32]:
    """Return `CheckerState.shadows` for memory in which the bytes flagged in `is_undefined` are unwritten."""
    return (_UNWRITTEN_SHADOWS * is_undefined).astype(np.uint32, copy=False)
