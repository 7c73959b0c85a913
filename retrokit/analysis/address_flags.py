"""A table of flags for each address, derived from a build, that the compiled checker and profiler look up."""

from functools import lru_cache

import numpy as np

from retrokit.analysis.memory_map import ADDRESS_SPACE_SIZE, LABELLED, LIKELY_WORD, OS_CODE, RUNTIME_CODE, WORD
from retrokit.jit.structs import ByteArray
from retrokit.program import Program
from retrokit.system_symbols import OS_ROM_START, load_system_symbols


@lru_cache(maxsize=8)
def compute_address_flags(program: Program) -> ByteArray:
    """Return the flags of each address of `program`. The array is cached, so callers must copy it."""
    flags = np.zeros(ADDRESS_SPACE_SIZE, np.uint8)
    flags[[address for address in program.symbols.values() if 0 <= address < ADDRESS_SPACE_SIZE]] = LABELLED
    flags[:-1] |= LIKELY_WORD * (flags[:-1] > flags[1:]).astype(np.uint8)
    for variable in program.variables.values():
        variable_flags = flags[variable.address : variable.address + variable.size]
        variable_flags &= ~np.uint8(LIKELY_WORD)
        if variable.width == 2 and not variable.is_split:
            variable_flags[::2] |= WORD
    system_symbols = load_system_symbols()
    for symbol in system_symbols.values():
        if symbol.size == 2 and not flags[symbol.address] & LABELLED:
            flags[symbol.address] |= LIKELY_WORD
    flags[system_symbols["RTCLOK"].address + 1] |= LIKELY_WORD
    flags[OS_ROM_START:] |= OS_CODE
    for routine in program.routines:
        if routine.kind == "runtime":
            flags[routine.start : routine.end] |= RUNTIME_CODE
    return flags


def is_os_rom_mapped(chip_registers: dict[str, dict[str, int]]) -> bool:
    """Return whether PORTB in `chip_registers` maps the OS ROM at the addresses flagged OS_CODE."""
    return bool((chip_registers["pia"]["portb"] | ~chip_registers["pia"]["ddrb"]) & 1)
