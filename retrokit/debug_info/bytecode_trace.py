"""Presents the trace of a bytecode interpreter as the execution of its bytecode.

The fetch of each token becomes a JSR at the token's address, and the instruction before it an RTS. Every trace
reader then treats bytecode as it treats compiled code that calls a runtime. A token that calls a procedure
pushes a return address, so its frame stays open until that procedure returns.
"""

from typing import Any

from numpy.typing import NDArray

from retrokit.isa import OPCODE_BY_INSTRUCTION, Mode
from retrokit.program import Interpreter

_JSR, _JMP = (OPCODE_BY_INSTRUCTION[mnemonic, Mode.ABSOLUTE] for mnemonic in ("jsr", "jmp"))
_RTS = OPCODE_BY_INSTRUCTION["rts", Mode.IMPLIED]
_FETCH = OPCODE_BY_INSTRUCTION["ldy", Mode.ABSOLUTE]
_FETCH_SIZE = Mode.ABSOLUTE.size
_RETURN_ADDRESS_SIZE = 2


def translate_trace(entries: NDArray[Any], interpreter: Interpreter) -> None:
    """Rewrite the trace `entries` of `interpreter` in place."""
    opcodes, operands = entries["opcode"], entries["operand"]
    is_return = (opcodes == _JMP) & (operands == interpreter.fetch_address)
    is_return |= (entries["pc"] == interpreter.fall_through_address) & (entries["event"] == 0)
    is_fetch = (opcodes == _FETCH) & (entries["pc"] == interpreter.fetch_address)
    opcodes[is_return], opcodes[is_fetch] = _RTS, _JSR
    entries["pc"][is_fetch] = operands[is_fetch]
    entries["address"][is_fetch] = operands[is_fetch] = interpreter.fetch_address + _FETCH_SIZE
    entries["s"][is_fetch] = entries["s"][is_fetch].clip(max=0xFF - _RETURN_ADDRESS_SIZE) + _RETURN_ADDRESS_SIZE
