"""The address flags and the fixed addresses that the checker and the profiler look for in the trace."""

from typing import Annotated

from retrokit.jit.structs import Int64Array

ADDRESS_SPACE_SIZE = 0x10000
OS_ROM_START = 0xC000  # compiled modules cannot import `system_symbols`, which reads a file


class AddressCounts:
    """The struct through which compiled code updates an array with a count for each address."""

    counts: Annotated[Int64Array, (int, ADDRESS_SPACE_SIZE)]


# The bits of each entry of `address_flags.compute_address_flags`
OS_CODE, RUNTIME_CODE = 1, 2  # system code: the OS ROM, and QUICK's runtime
WORD = 4  # the low byte of a word
LIKELY_WORD = 8  # the same, inferred only from labels
LABELLED = 64
# The checker sets these two, and WORD, as the program runs.
TABLE = 16  # the base address of an indexed access
DIRECT_STORE = 32  # the target of a store with direct addressing; in code, that makes the byte a variable

# OS variables
CRITIC = 0x42
VVBLKD = 0x0224

# Hardware registers
RANDOM = 0xD20A
PORTB = 0xD301
DMACTL = 0xD400
NMIEN = 0xD40E

# The screen is off unless DMACTL enables display list DMA and selects a playfield width.
DMACTL_DISPLAY_LIST_BIT, DMACTL_WIDTH_MASK = 0x20, 0x03
