"""Encodes single 6502 instructions."""

from collections.abc import Callable
from functools import cache

from retrokit.assembler.context import AssemblyContext, Fragment
from retrokit.assembler.statement import create_dynamic_fragment, create_literal, join_fragments
from retrokit.assembler.syntax.evaluation import Expression
from retrokit.assembler.syntax.expressions import Value, to_expression
from retrokit.assembler.syntax.opcodes import ADDRESS_MODES, OPCODES_BY_MNEMONIC
from retrokit.assembler.syntax.operands import Operand, get_immediate_value
from retrokit.isa import Mode
from retrokit.source.diagnostics import SourceError

_ZERO_PAGE_MODES = {absolute: zero_page for zero_page, absolute in ADDRESS_MODES.values()}
_INVALID_MODE_MESSAGES = {
    Mode.IMPLIED: "needs an operand",
    Mode.ACCUMULATOR: "has no accumulator mode",
    Mode.IMMEDIATE: "cannot take an immediate value",
    Mode.ABSOLUTE: "cannot take an address",
    Mode.ABSOLUTE_X: "has no address,x mode",
    Mode.ABSOLUTE_Y: "has no address,y mode",
    Mode.INDIRECT: "has no (address) mode; to group an expression, use [ ]",
    Mode.INDIRECT_X: "has no (address,x) mode",
    Mode.INDIRECT_Y: "has no (address),y mode",
}
_JMP = OPCODES_BY_MNEMONIC["jmp"][Mode.ABSOLUTE]
_INVERT_CONDITION_MASK = 0x20


@cache
def encode_implied(*mnemonics: str) -> Fragment:
    """Return the fragment for `mnemonics`, a sequence of implied-mode instructions."""
    return create_literal(bytes(OPCODES_BY_MNEMONIC[mnemonic][Mode.IMPLIED] for mnemonic in mnemonics))


def encode_instruction(mnemonic: str, operand: Operand) -> Fragment:
    """Return the fragment for `mnemonic` with `operand`, including the operand's label and register step.

    Raises `SourceError` if the instruction lacks the addressing mode.
    """
    fragment = _encode_addressing_mode(mnemonic, operand)
    if operand.label:
        fragment = join_fragments(_create_operand_label(operand.label), fragment)
    return join_fragments(fragment, encode_implied(operand.step)) if operand.step else fragment


def _encode_addressing_mode(mnemonic: str, operand: Operand) -> Fragment:
    modes, mode = OPCODES_BY_MNEMONIC[mnemonic], operand.mode
    if mode in _ZERO_PAGE_MODES:
        zero_page_opcode, absolute_opcode = modes.get(_ZERO_PAGE_MODES[mode]), modes.get(mode)
        if zero_page_opcode is not None and absolute_opcode is not None and not operand.width:
            return _encode_zero_page_or_absolute(zero_page_opcode, absolute_opcode, operand.value, operand.text)
        if zero_page_opcode is not None and (operand.width == 1 or (absolute_opcode is None and not operand.width)):
            return _encode_fixed_width(zero_page_opcode, 1, operand.value, operand.text)
        if absolute_opcode is not None and operand.width != 1:
            return _encode_fixed_width(absolute_opcode, 2, operand.value, operand.text)
        if mode == Mode.ABSOLUTE and Mode.RELATIVE in modes:
            return encode_branch(modes[Mode.RELATIVE], to_expression(operand.value), operand.text)
    elif mode <= Mode.ACCUMULATOR:
        opcode = modes.get(mode, modes.get(Mode.ACCUMULATOR))
        if opcode is not None:
            return create_literal(bytes((opcode,)))
    elif mode in modes:
        if mode == Mode.IMMEDIATE and operand.width == 2:
            raise SourceError("16-bit immediate values belong to the 65816, which is not supported", operand.text)
        return _encode_fixed_width(modes[mode], mode.size - 1, get_immediate_value(operand), operand.text)
    if Mode.IMPLIED in modes:
        raise SourceError(f"{mnemonic} takes no operand; a comment starts with ;", operand.text)
    raise SourceError(
        f"{mnemonic} {_INVALID_MODE_MESSAGES[mode]}{' of this width' if operand.width else ''}", operand.text
    )


def report_out_of_range(context: AssemblyContext, value: int, width: int, text: str) -> None:
    """Report in `context` that `value`, written as `text`, does not fit in `width` bytes."""
    formatted_value = f"{value} (${value:X})" if value >= 0 else value
    context.report_error(f"{formatted_value} does not fit in {'a byte' if width == 1 else f'{width} bytes'}", text)


def _encode_fixed_width(opcode: int, width: int, value: Value, text: str) -> Fragment:
    size, limit = 1 + width, 1 << 8 * width
    if isinstance(value, int) and 0 <= value < limit:
        return create_literal((value << 8 | opcode).to_bytes(size, "little"))
    evaluate = to_expression(value)

    def encode_bytes(context: AssemblyContext) -> bytes:
        number = evaluate(context)
        if not -limit < number < limit:
            report_out_of_range(context, number, width, text)
            # MADS omits the operand while it is out of range. Mad-Pascal's output keeps its data at the highest
            # address of any pass, so the sizes in those passes decide the result.
            context.counter.pc -= 0 if context.is_final_pass or not context.excludes_unreferenced else width
        context.counter.pc += size
        return (number % limit << 8 | opcode).to_bytes(size, "little")

    return Fragment(encode_bytes, (size,))


def _encode_zero_page_or_absolute(zero_page_opcode: int, absolute_opcode: int, address: Value, text: str) -> Fragment:
    if isinstance(address, int):
        return (
            _encode_fixed_width(zero_page_opcode, 1, address, text)
            if abs(address) < 0x100
            else _encode_fixed_width(absolute_opcode, 2, address, text)
        )

    def measure_size(context: AssemblyContext) -> None:
        is_absolute = not -0x100 < address(context) < 0x100
        context.counter.pc += (
            3
            if (context.relaxation.relax_instruction(is_absolute) if context.relaxation.is_monotonic else is_absolute)
            else 2
        )

    def encode_bytes(context: AssemblyContext) -> bytes:
        number = address(context)
        is_absolute = not -0x100 < number < 0x100
        if not (context.relaxation.relax_instruction(is_absolute) if context.relaxation.is_monotonic else is_absolute):
            context.counter.pc += 2
            return bytes((zero_page_opcode, number & 0xFF))
        if not -0x10000 < number < 0x10000:
            report_out_of_range(context, number, 2, text)
        context.counter.pc += 3
        return bytes((absolute_opcode, number & 0xFF, number >> 8 & 0xFF))

    return Fragment(encode_bytes, (measure_size,))


def encode_branch(opcode: int, target: Callable[[AssemblyContext], int], text: str = "") -> Fragment:
    """Return the fragment for the relative branch `opcode` to `target`. Errors point at `text`."""

    def encode_bytes(context: AssemblyContext) -> bytes:
        unresolved_count = context.symbol_table.unresolved_count
        displacement = target(context) - context.counter.pc - 2
        if not -128 <= displacement <= 127 and context.symbol_table.unresolved_count == unresolved_count:
            excess = displacement - 127 if displacement > 0 else -128 - displacement
            context.report_error(
                f"the branch is out of range by {excess} byte(s); jeq, jne and the other long branches have no limit",
                text,
            )
        context.counter.pc += 2
        return bytes((opcode, displacement & 0xFF))

    return Fragment(encode_bytes, (2,))


def encode_long_branch(mnemonic: str, target: Expression, text: str = "") -> Fragment:
    """Return the branch `mnemonic` to `target`, or if it is out of range the inverse branch over a `jmp`.

    Errors point at `text`.
    """
    opcode = OPCODES_BY_MNEMONIC[mnemonic][Mode.RELATIVE]

    def encode_bytes(context: AssemblyContext) -> bytes:
        address = target(context)
        displacement = address - context.counter.pc - 2
        is_far = not -128 <= displacement <= 127
        if not (context.relaxation.relax_instruction(is_far) if context.relaxation.is_monotonic else is_far):
            context.counter.pc += 2
            return bytes((opcode, displacement & 0xFF))
        if not 0 <= address <= 0xFFFF:
            report_out_of_range(context, address, 2, text)
        context.counter.pc += 5
        return bytes((opcode ^ _INVERT_CONDITION_MASK, 3, _JMP, address & 0xFF, address >> 8 & 0xFF))

    return create_dynamic_fragment(encode_bytes)


def encode_branch_over(mnemonic: str, *fragments: Fragment) -> Fragment:
    """Return the branch `mnemonic`, followed by the `fragments` that it skips."""
    opcode = OPCODES_BY_MNEMONIC[mnemonic][Mode.RELATIVE]
    encode_skipped, layout = join_fragments(*fragments)

    def encode_bytes(context: AssemblyContext) -> bytes:
        context.counter.pc += 2
        skipped_bytes = encode_skipped(context)
        return bytes((opcode, len(skipped_bytes))) + skipped_bytes

    return Fragment(encode_bytes, (2, *layout))


def _create_operand_label(name: str) -> Fragment:
    def define_label(context: AssemblyContext) -> bytes:
        scope = context.symbol_table.root if name[0] == ":" else None
        context.counter.pc += 1
        context.define_label(context.qualify_temporary_label(name.lstrip(":")), scope, is_mutable=name[0] == "?")
        context.counter.pc -= 1
        return b""

    return create_dynamic_fragment(define_label)
