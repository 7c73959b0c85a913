"""Lookup tables and predicates that classify opcodes and addresses in compiled code."""

import numpy as np

from retrokit.isa import OPCODE_BY_INSTRUCTION, OPCODES, Access, Mode
from retrokit.jit.decorators import inline, to_int64
from retrokit.jit.structs import ByteArray
from retrokit.machine.state import TraceEntry
from retrokit.trace.call_tracker import JMP


def make_mnemonic_table(*mnemonics: str) -> ByteArray:
    """Return a table, indexed by opcode, that is 1 for the opcodes of `mnemonics` and 0 for all others."""
    return np.array([opcode.mnemonic in mnemonics for opcode in OPCODES], np.uint8)


MODES = np.array([opcode.mode for opcode in OPCODES], np.uint8)
SIZES = np.array([opcode.mode.size for opcode in OPCODES], np.uint8)
IS_READ = np.array([opcode.access in (Access.READ, Access.MODIFY) for opcode in OPCODES], np.uint8)
IS_WRITE = np.array([opcode.access in (Access.WRITE, Access.MODIFY) for opcode in OPCODES], np.uint8)
IS_DIRECT = np.array([opcode.mode in (Mode.ZERO_PAGE, Mode.ABSOLUTE) for opcode in OPCODES], np.uint8)

TXS, SED = (OPCODE_BY_INSTRUCTION[mnemonic, Mode.IMPLIED] for mnemonic in ("txs", "sed"))


@inline
def is_backward_jump(entry: TraceEntry, opcode: int) -> bool:
    """Return whether `entry`, of `opcode`, is an absolute JMP or a taken branch to its own or a lower address."""
    is_taken = (opcode == JMP) | (MODES[opcode] == Mode.RELATIVE) & (entry.cycles > 2)
    return bool(is_taken & (entry.address <= entry.pc))


@inline
def is_hardware_address(address: int) -> bool:
    """Return whether `address` is in the range of the hardware registers."""
    return 0xD000 <= address < 0xD800


@inline
def pack_registers(entry: TraceEntry) -> int:
    """Return A, X and Y of `entry` in bits 0-7, 8-15 and 16-23."""
    return to_int64(entry.a) | to_int64(entry.x) << 8 | to_int64(entry.y) << 16
