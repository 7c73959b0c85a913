"""Formats one instruction, with the system symbols for its addresses."""

from collections.abc import Callable

from retrokit.assembler.syntax.opcodes import OPCODES_BY_MNEMONIC
from retrokit.disassembler.control_flow import decode_instruction
from retrokit.isa import Mode, Opcode
from retrokit.system_symbols import find_system_symbol

MNEMONICS_BY_OPCODE = {byte: mnemonic for mnemonic, modes in OPCODES_BY_MNEMONIC.items() for byte in modes.values()}

_OPERAND_TEMPLATES = {
    Mode.IMPLIED: "",
    Mode.ACCUMULATOR: "@",
    Mode.IMMEDIATE: "#{}",
    Mode.ZERO_PAGE_X: "{},x",
    Mode.ZERO_PAGE_Y: "{},y",
    Mode.INDIRECT_X: "({},x)",
    Mode.INDIRECT_Y: "({}),y",
    Mode.ABSOLUTE_X: "{},x",
    Mode.ABSOLUTE_Y: "{},y",
    Mode.INDIRECT: "({})",
}


def format_operand(opcode: Opcode, value: str) -> str:
    """Return `value` in the syntax of the addressing mode of `opcode`."""
    return _OPERAND_TEMPLATES.get(opcode.mode, "{}").format(value)


def format_number(opcode: Opcode, operand: int) -> str:
    """Return `operand` in hexadecimal, with the number of digits that `opcode` implies."""
    return f"${operand:02X}" if opcode.mode.size == 2 and opcode.mode != Mode.RELATIVE else f"${operand & 0xFFFF:04X}"


def format_instruction(
    address: int, code: bytes, find_program_symbol: Callable[[Opcode, int], str | None] = lambda *_: None
) -> str:
    """Return the text of the instruction at the start of `code`, which is located at `address`.

    A program symbol from `find_program_symbol` takes precedence over a system symbol.
    """
    opcode, operand, _, _ = decode_instruction(address, code)
    system_symbol = find_system_symbol(operand, opcode.access) if opcode.mode > Mode.RELATIVE else None
    value = find_program_symbol(opcode, operand) or (
        format_symbol_offset(*system_symbol) if system_symbol else format_number(opcode, operand)
    )
    return f"{opcode.mnemonic} {format_operand(opcode, value)}".rstrip()


def format_symbol_offset(name: str, offset: int) -> str:
    """Return `name`, followed by `offset` unless it is zero."""
    return f"{name}+{offset}" if offset else name
