"""The arithmetic and register operations of the 6502, without bus cycles. Decimal mode follows the NMOS chip."""

from enum import IntEnum
from typing import Any, cast

from retrokit.isa import OPCODES
from retrokit.jit.decorators import inline
from retrokit.jit.intrinsics import unlikely
from retrokit.machine.state import Registers

Operation = cast(Any, IntEnum)("Op", sorted({opcode.mnemonic.upper() for opcode in OPCODES}))

INTERRUPT_DISABLE, DECIMAL, BREAK, OVERFLOW = 0x04, 0x08, 0x10, 0x40
_ALWAYS_SET = 0x20
_UNSTABLE_BITS = 0xEE  # the constant that ANE and LXA OR into A; it varies between chips


@inline
def is_negative(registers: Registers) -> bool:
    """Return the N flag of `registers`."""
    return registers.nz & 0x8080 != 0


@inline
def is_zero(registers: Registers) -> bool:
    """Return the Z flag of `registers`."""
    return registers.nz & 0xFF == 0


@inline
def pack_status(registers: Registers) -> int:
    """Return the flags of `registers` as a P byte, with B clear."""
    return registers.flags | is_negative(registers) << 7 | is_zero(registers) << 1 | registers.carry | _ALWAYS_SET


@inline
def unpack_status(registers: Registers, value: int) -> None:
    """Set the flags of `registers` from the P byte `value`."""
    registers.flags = value & (OVERFLOW | DECIMAL | INTERRUPT_DISABLE)
    registers.carry = value & 1
    registers.nz = value << 8 & 0x8000 | ~value & 2


@inline
def _set_overflow(registers: Registers, bit_6: int) -> None:
    registers.flags = registers.flags & ~OVERFLOW | bit_6 & OVERFLOW


@inline
def _add_binary(registers: Registers, value: int) -> None:
    total = registers.a + value + registers.carry
    _set_overflow(registers, (registers.a ^ total) >> 1 & (value ^ total) >> 1)
    registers.carry = total >> 8
    registers.a = registers.nz = total & 0xFF


@inline
def _add_with_carry(registers: Registers, value: int) -> None:
    if not unlikely(registers.flags & DECIMAL):
        _add_binary(registers, value)
        return
    low_digit = (registers.a & 15) + (value & 15) + registers.carry
    total = (registers.a & 0xF0) + (value & 0xF0) + (low_digit + 6 & 15 | 0x10 if low_digit > 9 else low_digit)
    # Z comes from the binary sum; N and V come from the sum with only the low digit corrected.
    registers.nz = total << 8 & 0x8000 | (registers.a + value + registers.carry & 0xFF != 0)
    _set_overflow(registers, (registers.a ^ total) >> 1 & (value ^ total) >> 1)
    registers.carry = total >= 0xA0
    registers.a = total + 0x60 * registers.carry & 0xFF


@inline
def _subtract_with_borrow(registers: Registers, value: int) -> None:
    low_digit = (registers.a & 15) - (value & 15) + registers.carry - 1
    total = (registers.a & 0xF0) - (value & 0xF0) + ((low_digit - 6 & 15) - 0x10 if low_digit < 0 else low_digit)
    _add_binary(registers, value ^ 0xFF)
    if unlikely(registers.flags & DECIMAL):
        registers.a = (total - 0x60 if total < 0 else total) & 0xFF


@inline
def _compare_register(registers: Registers, register: int, value: int) -> None:
    registers.carry = register >= value
    registers.nz = register - value & 0xFF


@inline
def _execute_arr(registers: Registers, value: int) -> None:
    """Execute ARR with `value`. It partly uses the adder, so it sets V and applies decimal correction."""
    masked = registers.a & value
    registers.a = registers.nz = masked >> 1 | registers.carry << 7
    _set_overflow(registers, registers.a ^ masked)
    registers.carry = masked >> 7
    if registers.flags & DECIMAL:
        if (masked & 15) + (masked & 1) > 5:
            registers.a = registers.a & 0xF0 | registers.a + 6 & 15
        registers.carry = (masked & 0xF0) + (masked & 0x10) > 0x50
        registers.a = registers.a + 0x60 * registers.carry & 0xFF


@inline
def modify_value(registers: Registers, operation: int, value: int) -> int:
    """Return the result of the read-modify-write `operation` on `value`, and set the flags."""
    if operation == Operation.ASL or operation == Operation.SLO:
        result, registers.carry = value << 1, value >> 7
    elif operation == Operation.ROL or operation == Operation.RLA:
        result, registers.carry = value << 1 | registers.carry, value >> 7
    elif operation == Operation.LSR or operation == Operation.SRE:
        result, registers.carry = value >> 1, value & 1
    elif operation == Operation.ROR or operation == Operation.RRA:
        result, registers.carry = value >> 1 | registers.carry << 7, value & 1
    else:
        result = value + 1 if operation == Operation.INC or operation == Operation.ISB else value - 1
    registers.nz = result & 0xFF
    return registers.nz


@inline
def _apply_undocumented_operand(registers: Registers, operation: int, value: int) -> None:
    if operation == Operation.LAX:
        registers.a = registers.x = registers.nz = value
    elif operation == Operation.ANC:
        registers.a = registers.nz = registers.a & value
        registers.carry = registers.a >> 7
    elif operation == Operation.ALR:
        registers.carry = registers.a & value & 1
        registers.a = registers.nz = (registers.a & value) >> 1
    elif operation == Operation.ARR:
        _execute_arr(registers, value)
    elif operation == Operation.SBX:
        _compare_register(registers, registers.a & registers.x, value)
        registers.x = registers.nz
    elif operation == Operation.LAS:
        registers.a = registers.x = registers.s = registers.nz = registers.s & value
    elif operation == Operation.ANE:
        registers.a = registers.nz = (registers.a | _UNSTABLE_BITS) & registers.x & value
    elif operation == Operation.LXA:
        registers.a = registers.x = registers.nz = (registers.a | _UNSTABLE_BITS) & value


@inline
def apply_operand(registers: Registers, operation: int, value: int) -> None:
    """Update `registers` for `operation`, given the `value` that it has read or modified."""
    if operation == Operation.LDA:
        registers.a = registers.nz = value
    elif operation == Operation.LDX:
        registers.x = registers.nz = value
    elif operation == Operation.LDY:
        registers.y = registers.nz = value
    elif operation == Operation.ORA or operation == Operation.SLO:
        registers.a = registers.nz = registers.a | value
    elif operation == Operation.AND or operation == Operation.RLA:
        registers.a = registers.nz = registers.a & value
    elif operation == Operation.EOR or operation == Operation.SRE:
        registers.a = registers.nz = registers.a ^ value
    elif operation == Operation.ADC or operation == Operation.RRA:
        _add_with_carry(registers, value)
    elif operation == Operation.SBC or operation == Operation.ISB:
        _subtract_with_borrow(registers, value)
    elif operation == Operation.CMP or operation == Operation.DCP:
        _compare_register(registers, registers.a, value)
    elif operation == Operation.CPX:
        _compare_register(registers, registers.x, value)
    elif operation == Operation.CPY:
        _compare_register(registers, registers.y, value)
    elif operation == Operation.BIT:
        registers.nz = value << 8 & 0x8000 | (registers.a & value != 0)
        _set_overflow(registers, value)
    else:
        _apply_undocumented_operand(registers, operation, value)


@inline
def get_store_value(registers: Registers, operation: int) -> int:
    """Return the value that the store `operation` writes. SHS also sets S."""
    if operation == Operation.STA:
        return registers.a
    if operation == Operation.STX or operation == Operation.SHX:
        return registers.x
    if operation == Operation.STY or operation == Operation.SHY:
        return registers.y
    if operation == Operation.SHS:
        registers.s = registers.a & registers.x
    return registers.a & registers.x


@inline
def execute_register_operation(registers: Registers, operation: int) -> None:
    """Execute an `operation` that accesses neither memory nor the I flag."""
    if operation == Operation.INX or operation == Operation.DEX:
        registers.x = registers.nz = (registers.x + 1 if operation == Operation.INX else registers.x - 1) & 0xFF
    elif operation == Operation.INY or operation == Operation.DEY:
        registers.y = registers.nz = (registers.y + 1 if operation == Operation.INY else registers.y - 1) & 0xFF
    elif operation == Operation.TAX or operation == Operation.TSX:
        registers.x = registers.nz = registers.a if operation == Operation.TAX else registers.s
    elif operation == Operation.TXA or operation == Operation.TYA:
        registers.a = registers.nz = registers.x if operation == Operation.TXA else registers.y
    elif operation == Operation.TAY:
        registers.y = registers.nz = registers.a
    elif operation == Operation.TXS:
        registers.s = registers.x
    elif operation == Operation.CLC or operation == Operation.SEC:
        registers.carry = operation == Operation.SEC
    elif operation == Operation.SED:
        registers.flags |= DECIMAL
    elif operation == Operation.CLD or operation == Operation.CLV:
        registers.flags &= ~(DECIMAL if operation == Operation.CLD else OVERFLOW)


@inline
def is_branch_taken(registers: Registers, operation: int) -> bool:
    """Return whether the condition of the branch `operation` holds."""
    if operation == Operation.BNE or operation == Operation.BEQ:
        return is_zero(registers) == bool(operation == Operation.BEQ)
    if operation == Operation.BPL or operation == Operation.BMI:
        return is_negative(registers) == bool(operation == Operation.BMI)
    if operation == Operation.BCC or operation == Operation.BCS:
        return bool(registers.carry) == bool(operation == Operation.BCS)
    return bool(registers.flags & OVERFLOW) == bool(operation == Operation.BVS)
