"""Searches the CPU's address space for byte sequences, and for values that changed between two stops."""

import operator
import re

import numpy as np

from retrokit.jit.structs import ByteArray
from retrokit.machine.core import Core
from retrokit.machine.state_view import HARDWARE_ADDRESSES

COMPARISONS = {"changed": operator.ne, "unchanged": operator.eq, "increased": operator.gt, "decreased": operator.lt}


def capture_memory(core: Core) -> ByteArray:
    """Return a copy of the 64 KB that the CPU of `core` sees, with $FF in place of the hardware registers."""
    below, above = core.read_memory(0, HARDWARE_ADDRESSES.start), core.read_memory(HARDWARE_ADDRESSES.stop, 0x10000)
    return np.frombuffer(below + b"\xff" * len(HARDWARE_ADDRESSES) + above, np.uint8)


def find_bytes(memory: ByteArray, pattern: bytes) -> list[int]:
    """Return each address in `memory` at which `pattern` starts. Matches can overlap."""
    starts = (match.start() for match in re.finditer(b"(?=%b)" % re.escape(pattern), memory.tobytes()))
    return [address for address in starts if address not in HARDWARE_ADDRESSES]


def find_changes(memory: ByteArray, old_memory: ByteArray, comparison: str) -> list[int]:
    """Return the addresses at which `memory` relates to `old_memory` as `comparison`, a key of COMPARISONS, says."""
    addresses: list[int] = np.flatnonzero(COMPARISONS[comparison](memory, old_memory)).tolist()
    return [address for address in addresses if address not in HARDWARE_ADDRESSES]
