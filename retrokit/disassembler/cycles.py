"""The cycle counts of single instructions, without the cycles that ANTIC's DMA takes."""

from retrokit.disassembler.control_flow import decode_instruction
from retrokit.isa import Access, Mode

_CONTROL_CYCLES = {"brk": 7, "jsr": 6, "rts": 6, "rti": 6, "pha": 3, "php": 3, "pla": 4, "plp": 4, "jmp": 3}
_READ_CYCLES = {
    Mode.ZERO_PAGE: 3,
    **dict.fromkeys((Mode.ZERO_PAGE_X, Mode.ZERO_PAGE_Y, Mode.ABSOLUTE, Mode.ABSOLUTE_X, Mode.ABSOLUTE_Y), 4),
    Mode.INDIRECT_Y: 5,
    Mode.INDIRECT_X: 6,
}
_PAGE_CROSSING_MODES = (Mode.ABSOLUTE_X, Mode.ABSOLUTE_Y, Mode.INDIRECT_Y)


def count_cycles(address: int, code: bytes) -> tuple[int, int]:
    """Return the minimum and maximum cycle count of the instruction at the start of `code`, located at `address`."""
    opcode, operand, _, _ = decode_instruction(address, code)
    if opcode.mode == Mode.RELATIVE:
        return 2, 3 if operand >> 8 == (address + 2) >> 8 else 4
    if opcode.mode == Mode.INDIRECT:
        return 5, 5
    cycle_count = _CONTROL_CYCLES.get(opcode.mnemonic) or _READ_CYCLES.get(opcode.mode, 2)
    is_indexed = opcode.mode in _PAGE_CROSSING_MODES
    if opcode.access == Access.READ:
        may_cross_page = is_indexed and (opcode.mode == Mode.INDIRECT_Y or operand & 0xFF != 0)
        return cycle_count, cycle_count + may_cross_page
    cycle_count += is_indexed + 2 * (opcode.access == Access.MODIFY)
    return cycle_count, cycle_count
