"""Pins the 6502 cycles and bytes of each kernel. docs/quick-speed.md compares them with Oscar64's."""

import pytest

from tools.compare_oscar64 import list_kernels, measure_quick_kernel

# The checksum, which Oscar64's build also computes, the cycle count and the byte count.
EXPECTED_MEASUREMENTS = {
    "bubble": (49486, 668_287, 54),
    "crc16": (62065, 254_402, 117),
    "digits": (13500, 1_338_490, 221),
    "entities": (20803, 299_518, 248),
    "isort": (64756, 333_374, 99),
    "life": (514, 383_323, 219),
    "matrix": (28564, 331_827, 204),
    "products": (64454, 850_959, 293),
    "screen": (212, 124_380, 62),
    "sieve": (1899, 979_533, 247),
    "sprites": (208, 249_785, 161),
    "tiles": (53881, 179_621, 249),
    "held_out/flood": (1368, 270_513, 151),
    "held_out/lines": (35589, 265_997, 319),
    "held_out/particles": (8882, 169_458, 139),
    "held_out/run_length": (458, 86_419, 228),
    "held_out/search": (30832, 200_903, 110),
    "held_out/text": (267, 26_788, 126),
}


@pytest.mark.parametrize("name", list_kernels())
def test_kernel_has_pinned_cycles_and_bytes(name):
    assert tuple(measure_quick_kernel(name)) == EXPECTED_MEASUREMENTS[name]
