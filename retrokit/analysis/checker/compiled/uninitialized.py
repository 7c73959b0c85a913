"""The rule `uninitialized-read`: follows undefined bits through registers and memory, until they decide something.

A *shadow* describes a value. It is 0 if the value is defined. Otherwise its low byte is the mask of the undefined bits,
and the bits above are the address of the unwritten byte that they came from.
"""

import numpy as np

from retrokit.analysis.checker.compiled.violations import pack_site, report_instruction
from retrokit.analysis.checker.state import CheckerState, ExecutionContext, ViolationKind
from retrokit.analysis.memory_map import OS_ROM_START
from retrokit.isa import Mode
from retrokit.jit.decorators import cold, inline, noinline, to_int64
from retrokit.jit.intrinsics import unlikely
from retrokit.jit.structs import ByteArray
from retrokit.machine.state import TraceEntry
from retrokit.trace.opcode_tables import IS_READ, IS_WRITE, MODES, make_mnemonic_table

# Indices into `ExecutionContext.shadows`, followed by two operands that are not stored there.
_A, _X, _Y, _NEGATIVE, _ZERO, _CARRY, _OVERFLOW, _MEMORY, _CONSTANT = range(1, 10)


def _make_operand_table(mnemonics_by_operand: dict[int, str]) -> ByteArray:
    tables = [operand * make_mnemonic_table(*names.split()) for operand, names in mnemonics_by_operand.items()]
    return np.array(np.sum(tables, axis=0), np.uint8)


_SOURCES = _make_operand_table(
    {
        _A: "sta tax tay pha cmp",
        _X: "stx txa inx dex cpx",
        _Y: "sty tya iny dey cpy",
        _MEMORY: "lda ldx ldy lax pla inc dec",
        _CONSTANT: "tsx clc sec clv",
    }
)
_TARGETS = _make_operand_table(
    {
        _A: "lda lax pla txa tya",
        _X: "ldx tax tsx inx dex",
        _Y: "ldy tay iny dey",
        _CARRY: "clc sec",
        _OVERFLOW: "clv",
        _MEMORY: "sta stx sty pha inc dec",
    }
)
_TESTED_FLAGS = _make_operand_table({_NEGATIVE: "bpl bmi", _ZERO: "bne beq", _CARRY: "bcc bcs", _OVERFLOW: "bvc bvs"})
_KEEPS_FLAGS = make_mnemonic_table("sta", "stx", "sty", "pha", "clc", "sec", "clv")
_IS_COUNT = make_mnemonic_table("inc", "dec", "inx", "dex", "iny", "dey")
_IS_COMPARISON, _IS_ARITHMETIC = make_mnemonic_table("cmp", "cpx", "cpy"), make_mnemonic_table("adc", "sbc")
_IS_LEFT_SHIFT, _IS_RIGHT_SHIFT = make_mnemonic_table("asl", "rol"), make_mnemonic_table("lsr", "ror")
_IS_ROTATION, _IS_LOGICAL = make_mnemonic_table("rol", "ror"), make_mnemonic_table("and", "ora", "eor", "bit")
_IS_AND, _IS_OR, _IS_BIT = make_mnemonic_table("and", "bit"), make_mnemonic_table("ora"), make_mnemonic_table("bit")
_IS_PUSH, _IS_PULL, _IS_LAX = make_mnemonic_table("pha"), make_mnemonic_table("pla"), make_mnemonic_table("lax")
_HAS_NO_EFFECT = make_mnemonic_table("nop", "jmp", "jsr", "rts", "php", "txs", "sei", "cli", "sed", "cld")


@inline
def _with_mask(shadow: int, mask: int) -> int:
    return shadow & ~0xFF | mask & 0xFF if mask & 0xFF else 0


@inline
def _spread_upward(shadow: int) -> int:
    """Return `shadow` after an addition, whose carries make all higher bits undefined."""
    return _with_mask(shadow, shadow | -(shadow & 0xFF))


@inline
def _set_result_flags(context: ExecutionContext, shadow: int) -> None:
    context.shadows[_NEGATIVE], context.shadows[_ZERO] = _with_mask(shadow, shadow & 0x80), shadow


@inline
def _get_data_address(entry: TraceEntry, opcode: int) -> int:
    if _IS_PUSH[opcode] or _IS_PULL[opcode]:
        return 0x100 | to_int64(entry.s) + to_int64(_IS_PULL[opcode]) & 0xFF
    return to_int64(entry.address)


@inline
def _get_pointer_address(entry: TraceEntry, mode: int) -> int:
    return to_int64(entry.operand) + entry.x & 0xFF if mode == Mode.INDIRECT_X else to_int64(entry.operand)


@inline
def _has_pointer(mode: int) -> bool:
    return mode == Mode.INDIRECT or mode == Mode.INDIRECT_X or mode == Mode.INDIRECT_Y


@inline
def _read_shadow(state: CheckerState, context: ExecutionContext, entry: TraceEntry, address: int) -> int:
    shadow = to_int64(state.shadows[address & 0xFFFF])
    if shadow == address << 8 | 0xFF:
        state.undefined_read_sites[address & 0xFFFF] = pack_site(context, entry)
    return shadow


@cold
def _report_use(state: CheckerState, context: ExecutionContext, entry: TraceEntry, shadow: int) -> None:
    """Report each deciding instruction once. The byte then counts as defined, which ends its slow path."""
    origin = shadow >> 8 & 0xFFFF
    violation = report_instruction(state, context, entry, ViolationKind.UNINITIALIZED.value)
    violation.other_site = state.undefined_read_sites[origin]
    violation.value_before, violation.value_after = _has_pointer(to_int64(MODES[entry.opcode])), origin
    state.shadows[origin] = 0
    clear_register_shadows(context)


@inline
def clear_register_shadows(context: ExecutionContext) -> None:
    """Mark all registers and flags of `context` as defined."""
    context.has_undefined_register = 0
    for index in range(_MEMORY):
        context.shadows[index] = 0


@inline
def _apply_logical(context: ExecutionContext, entry: TraceEntry, operand_shadow: int) -> None:
    """A defined 0 decides a bit of AND, and a defined 1 a bit of ORA."""
    opcode, shadow = to_int64(entry.opcode), context.shadows[_A]
    value = to_int64(entry.operand) if MODES[opcode] == Mode.IMMEDIATE else to_int64(entry.value)
    mask = shadow | operand_shadow
    if _IS_AND[opcode]:
        mask &= (entry.a | shadow) & (value | operand_shadow)
    elif _IS_OR[opcode]:
        mask &= (~to_int64(entry.a) | shadow) & (~value | operand_shadow)
    result = _with_mask(operand_shadow or shadow, mask)
    _set_result_flags(context, result)
    if _IS_BIT[opcode]:
        context.shadows[_NEGATIVE] = _with_mask(operand_shadow, operand_shadow & 0x80)
        context.shadows[_OVERFLOW] = _with_mask(operand_shadow, operand_shadow & 0x40)
    else:
        context.shadows[_A] = result


@inline
def _apply_shift(context: ExecutionContext, opcode: int, shadow: int) -> int:
    carry = context.shadows[_CARRY] if _IS_ROTATION[opcode] else 0
    mask, carry_bit = shadow & 0xFF, 1 if carry else 0
    context.shadows[_CARRY] = _with_mask(shadow, mask & (0x80 if _IS_LEFT_SHIFT[opcode] else 1))
    result = _with_mask(
        shadow or carry, mask << 1 | carry_bit if _IS_LEFT_SHIFT[opcode] else mask >> 1 | carry_bit << 7
    )
    _set_result_flags(context, result)
    return result


@inline
def _apply_operation(context: ExecutionContext, entry: TraceEntry, operand_shadow: int) -> int:
    """Update the shadows of `context` for `entry`, and return the shadow of the value that it stores, if any."""
    opcode, shadows = to_int64(entry.opcode), context.shadows
    source, target = to_int64(_SOURCES[opcode]), to_int64(_TARGETS[opcode])
    result = operand_shadow if source == _MEMORY else 0 if source == _CONSTANT else shadows[source & 7]
    if _IS_COMPARISON[opcode]:
        shadows[_NEGATIVE] = shadows[_ZERO] = shadows[_CARRY] = operand_shadow or result
    elif target:
        result = _spread_upward(result) if _IS_COUNT[opcode] else result
        if target != _MEMORY:
            shadows[target & 7] = result
        if _IS_LAX[opcode]:
            shadows[_X] = result
        if not _KEEPS_FLAGS[opcode]:
            _set_result_flags(context, result)
    elif _IS_LOGICAL[opcode]:
        _apply_logical(context, entry, operand_shadow)
    elif _IS_ARITHMETIC[opcode]:
        mask = operand_shadow | shadows[_A] | (1 if shadows[_CARRY] else 0)
        result = _spread_upward(_with_mask(operand_shadow or shadows[_A] or shadows[_CARRY], mask))
        shadows[_A] = shadows[_NEGATIVE] = shadows[_ZERO] = shadows[_CARRY] = shadows[_OVERFLOW] = result
    elif (_IS_LEFT_SHIFT[opcode] or _IS_RIGHT_SHIFT[opcode]) and MODES[opcode] == Mode.ACCUMULATOR:
        shadows[_A] = _apply_shift(context, opcode, shadows[_A])
    elif _IS_LEFT_SHIFT[opcode] or _IS_RIGHT_SHIFT[opcode]:
        result = _apply_shift(context, opcode, operand_shadow)
    elif not _HAS_NO_EFFECT[opcode] and not _TESTED_FLAGS[opcode]:  # PLP, RTI and the other undocumented opcodes
        clear_register_shadows(context)
    return result


@noinline
def _propagate_shadows(state: CheckerState, context: ExecutionContext, entry: TraceEntry) -> None:
    opcode, shadows = to_int64(entry.opcode), context.shadows
    mode, address = to_int64(MODES[opcode]), _get_data_address(entry, opcode)
    if _has_pointer(mode):
        for offset in range(2):
            pointer_address = _get_pointer_address(entry, mode) + offset
            pointer_shadow = _read_shadow(state, context, entry, pointer_address)
            if pointer_shadow:
                _report_use(state, context, entry, pointer_shadow)
                state.shadows[pointer_address & 0xFFFF] = 0
    if shadows[_TESTED_FLAGS[opcode] & 7]:
        _report_use(state, context, entry, shadows[_TESTED_FLAGS[opcode] & 7])
    is_read = (IS_READ[opcode] and mode >= Mode.ZERO_PAGE) or _IS_PULL[opcode]
    result = _apply_operation(context, entry, _read_shadow(state, context, entry, address) if is_read else 0)
    if IS_WRITE[opcode] or _IS_PUSH[opcode] or _IS_PULL[opcode]:
        # Hardware and ROM keep no value, and JSR and interrupts reuse a pulled byte without passing through here.
        state.shadows[address & 0xFFFF] = 0 if _IS_PULL[opcode] or address >= OS_ROM_START else result
    combined = 0
    for index in range(_MEMORY):
        combined |= shadows[index]
    context.has_undefined_register = combined


@inline
def track_undefined_values(state: CheckerState, context: ExecutionContext, entry: TraceEntry, opcode: int) -> None:
    """Apply `entry`, of `opcode`, to the shadows. An instruction whose operands are all defined changes none."""
    mode, shadow = to_int64(MODES[opcode]), context.has_undefined_register
    if _has_pointer(mode):
        pointer_address = _get_pointer_address(entry, mode)
        shadow |= state.shadows[pointer_address & 0xFFFF] | state.shadows[pointer_address + 1 & 0xFFFF]
    if (IS_READ[opcode] and mode >= Mode.ZERO_PAGE) or _IS_PULL[opcode]:
        shadow |= state.shadows[_get_data_address(entry, opcode) & 0xFFFF]
    elif IS_WRITE[opcode] or _IS_PUSH[opcode]:
        state.shadows[_get_data_address(entry, opcode) & 0xFFFF] = 0
    if unlikely(shadow != 0):
        _propagate_shadows(state, context, entry)
