"""Looks for the cause of a CPU jam in the state that it left."""

from itertools import pairwise

from retrokit.harness.devices.guest_access import STACK_PAGE
from retrokit.machine.core import Core
from retrokit.system_symbols import OS_ROM_START

_JSR = 0x20
_DOCUMENTED_RANGES = (range(0xD000, 0xE000), range(0xE400, 0xE500))  # I/O and floating point; the jump tables


def find_undocumented_os_call(core: Core) -> int | None:
    """Return an address inside the OS ROM that the jammed CPU of `core` is at, or has called from RAM, or None."""
    pia = core.chip_registers()["pia"]
    if not (pia["portb"] | ~pia["ddrb"]) & 1:
        return None  # the program has RAM there
    stack = core.read_memory(STACK_PAGE + core.cpu.s + 1, 0xFF - core.cpu.s)
    call_sites = (low | high << 8 for low, high in pairwise(stack))
    calls = (core.read_memory(site - 2, 3) for site in call_sites if 2 <= site < OS_ROM_START)
    targets = [call[1] | call[2] << 8 for call in calls if call[0] == _JSR]
    for address in (*targets, core.cpu.pc):
        if address >= OS_ROM_START and not any(address in addresses for addresses in _DOCUMENTED_RANGES):
            return address
    return None
