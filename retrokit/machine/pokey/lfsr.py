"""POKEY's linear-feedback shift registers (polynomial counters), as tables that are built at compile time."""

import numpy as np

from retrokit.jit.structs import ByteArray

_TAP_BY_WIDTH = {4: 1, 5: 2, 9: 5, 17: 5}
_PADDING_BITS = 32  # lets a reader take a multi-bit window at the end of the period


def _build_lfsr_table(width: int) -> ByteArray:
    """Return one period of the output of the LFSR of `width` bits, packed low bit first.

    The register starts with all bits set.
    """
    bits, tap = [1] * width, _TAP_BY_WIDTH[width]
    for index in range((1 << width) + _PADDING_BITS):
        bits.append(bits[index] ^ bits[index + tap])
    return np.packbits(np.array(bits, np.uint8), bitorder="little")


POLY4_BITS, POLY5_BITS, POLY9_BITS, POLY17_BITS = map(_build_lfsr_table, _TAP_BY_WIDTH)
