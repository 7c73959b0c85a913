"""The opcode table, indexed by MADS's mnemonics."""

import re

from retrokit.isa import OPCODE_BY_INSTRUCTION, OPCODES, Mode
from retrokit.source.diagnostics import SourceError

_MADS_NAMES = {"slo": "aso", "rla": "rln", "sre": "lse", "rra": "rrd", "lxa": "anx", "jam": "cim"}
_NOP_OPCODES = {"npo": (0x1A,), "dop": (0x80, 0x44, 0x54), "top": (0x0C, 0x1C)}


def _build_opcode_table() -> dict[str, dict[Mode, int]]:
    table = {name: {OPCODES[byte].mode: byte for byte in opcodes} for name, opcodes in _NOP_OPCODES.items()}
    for (mnemonic, mode), byte in OPCODE_BY_INSTRUCTION.items():
        if mnemonic != "nop" or mode == Mode.IMPLIED:
            table.setdefault(_MADS_NAMES.get(mnemonic, mnemonic), {})[mode] = byte
    return table


OPCODES_BY_MNEMONIC = _build_opcode_table()

# The common names of undocumented instructions. They are not reserved: a macro takes precedence.
MNEMONIC_ALIASES = _MADS_NAMES

_OPCODE_LITERAL = re.compile(r"\s*([a-z]{3})(?:\.([a-z]))?\s*(.*?)\s*")


def parse_opcode_literal(instruction: str) -> tuple[int, int, str]:
    """Parse `instruction`, the text inside braces such as `{lda #}`.

    Returns the zero-page opcode, the absolute opcode, and the address expression that selects between them.
    """
    match = _OPCODE_LITERAL.fullmatch(instruction.lower())
    if match is None or match[1] not in OPCODES_BY_MNEMONIC:
        raise SourceError("expected an instruction between the braces", instruction)
    modes, width, operand = OPCODES_BY_MNEMONIC[match[1]], match[2], "".join(match[3].split())
    if operand[:1] in ("#", "<", ">"):
        return _select_opcode(modes, instruction, Mode.IMMEDIATE), 0, "0"
    if operand.startswith("("):
        mode = {"x)": Mode.INDIRECT_X, ",y": Mode.INDIRECT_Y}.get(operand[-2:], Mode.INDIRECT)
        return _select_opcode(modes, instruction, mode), 0, "0"
    address, _, register = operand.partition(",")
    zero_page_mode, absolute_mode = ADDRESS_MODES.get(register, ADDRESS_MODES[""])
    preferred = (Mode.IMPLIED, Mode.ACCUMULATOR, Mode.RELATIVE) if operand in ("", "@") else (Mode.RELATIVE,)
    if width in ("b", "z") or address.startswith("z:"):
        address = "0"
    elif width or address in ("", "@") or address.startswith("a:"):
        address = "$100"
    return (
        _select_opcode(modes, instruction, *preferred, zero_page_mode, absolute_mode),
        _select_opcode(modes, instruction, *preferred, absolute_mode, zero_page_mode),
        address,
    )


def _select_opcode(modes: dict[Mode, int], instruction: str, *candidates: Mode) -> int:
    for mode in candidates:
        if mode in modes:
            return modes[mode]
    raise SourceError("the instruction has no such addressing mode", instruction)


# The zero-page mode and the absolute mode, by index register.
ADDRESS_MODES = {
    "": (Mode.ZERO_PAGE, Mode.ABSOLUTE),
    "x": (Mode.ZERO_PAGE_X, Mode.ABSOLUTE_X),
    "y": (Mode.ZERO_PAGE_Y, Mode.ABSOLUTE_Y),
}
