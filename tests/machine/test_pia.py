"""The PIA's interrupt flags."""

import pytest


@pytest.mark.parametrize(
    ("register", "writes", "flag"),
    [
        ("PACTL", (0x34, 0x3C, 0x14), 0x40),
        ("PACTL", (0x34, 0x04), 0),
        ("PACTL", (0x34, 0x2C, 0x14), 0),
        ("PBCTL", (0x34, 0x3C, 0x04), 0x40),
        ("PBCTL", (0x34, 0x24, 0x3C, 0x04), 0x40),
        ("PBCTL", (0x34, 0x3C, 0x34, 0x04), 0),
    ],
)
def test_pia_flags_edge_of_own_output(chips, register, writes, flag):
    for value in writes:
        chips.write_registers(**{register: value})
    assert chips[register] & 0x40 == flag
