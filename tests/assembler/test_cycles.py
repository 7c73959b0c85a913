"""The cycle counts that the editor and the debugger show, against py65's table."""

import pytest
from py65.devices.mpu6502 import MPU

from retrokit.disassembler.cycles import count_cycles
from retrokit.isa import OPCODES, Mode

DEC_ABSOLUTE = 0xCE  # py65 counts 3 cycles for it; every read-modify-write of an absolute address takes 6


def test_count_cycles_matches_py65_for_documented_opcodes():
    opcodes = [opcode for opcode in OPCODES if opcode.is_documented and opcode.mode != Mode.RELATIVE]
    expected = {byte: (MPU.cycletime[byte], MPU.cycletime[byte] + MPU.extracycles[byte]) for byte, *_ in opcodes}
    actual = {byte: count_cycles(0x2000, bytes([byte, 0x80, 0x30])) for byte, *_ in opcodes}
    assert actual == expected | {DEC_ABSOLUTE: (6, 6)}


@pytest.mark.parametrize(
    ("address", "code", "expected"),
    [
        (0x2000, "D0 10", (2, 3)),
        (0x2000, "D0 F0", (2, 4)),
        (0x20FE, "D0 10", (2, 3)),
        (0x2000, "BD 00 30", (4, 4)),
    ],
)
def test_count_cycles_adds_page_crossing_only_where_possible(address, code, expected):
    assert count_cycles(address, bytes.fromhex(code)) == expected
