"""MADS's built-in instruction sequences: mva, adw, inw, cpw, jeq, sne, rne, phr and their variants."""

from collections.abc import Callable
from functools import partial

from retrokit.assembler.context import AssemblyContext, Fragment
from retrokit.assembler.encoding.encoder import (
    encode_branch,
    encode_branch_over,
    encode_implied,
    encode_instruction,
    encode_long_branch,
)
from retrokit.assembler.statement import create_dynamic_fragment, create_literal, join_fragments
from retrokit.assembler.syntax.expressions import to_expression
from retrokit.assembler.syntax.lexer import split_words
from retrokit.assembler.syntax.opcodes import OPCODES_BY_MNEMONIC
from retrokit.assembler.syntax.operands import Operand, parse_operand
from retrokit.assembler.syntax.symbol_references import depends_on_address
from retrokit.isa import Mode
from retrokit.source.diagnostics import SourceError

_CONDITIONS = ("eq", "ne", "pl", "mi", "cc", "cs", "vc", "vs")
_EMPTY_FRAGMENT = create_literal(b"")


def _parse_operands(text: str, *allowed_counts: int, may_step: bool = False) -> list[Operand]:
    words: list[str] = []
    for word in split_words(text, " \t"):
        if words and words[-1].endswith(":"):  # an operand label
            words[-1] += word
        else:
            words.append(word)
    if len(words) not in allowed_counts:
        expected = " or ".join(map(str, allowed_counts))
        raise SourceError(f"expected {expected} operands, with spaces between them and none inside", text)
    return [parse_operand(word) if may_step else _parse_operand_without_step(word) for word in words]


def _parse_operand_without_step(text: str) -> Operand:
    operand = parse_operand(text)
    if operand.step:
        raise SourceError(f"this instruction cannot step a register: put {operand.step} on a line of its own", text)
    return operand


def _select_high_bytes(index: int, size: int, *operands: Operand) -> tuple[Fragment, list[Operand]]:
    """Return the fragment that advances to byte `index`, and the operands for that byte. `(address),y` needs `iny`."""
    high_bytes = [operand.select_byte(index, size) for operand in operands]
    pointers = [operand for operand in operands if operand.mode == Mode.INDIRECT_Y]
    if not pointers:
        return _EMPTY_FRAGMENT, high_bytes
    has_stepped = operands[0].mode != Mode.INDIRECT_Y and pointers[0].step == "iny"
    return _EMPTY_FRAGMENT if has_stepped else encode_implied("iny"), [
        operand._replace(label="") if operand.mode == Mode.ABSOLUTE_Y else byte
        for operand, byte in zip(operands, high_bytes, strict=True)
    ]


def encode_move(register: str, size: int, source: Operand, target: Operand) -> Fragment:
    """Return the fragment that copies `size` bytes from `source` to `target` through `register`."""
    fragments = []
    for index in range(size):
        if index:
            step, (source_byte, target_byte) = _select_high_bytes(index, size, source, target)
            fragments.append(step)
        else:
            source_byte, target_byte = source.select_byte(0, size), target.select_byte(0, size)
        load = encode_instruction(f"ld{register}", source_byte)
        if source.mode == Mode.IMMEDIATE and not source.selector:
            load = _elide_redundant_load(register, load, source_byte, is_first=index == 0)
        else:
            load = join_fragments(_create_register_invalidation(register, is_first=index == 0), load)
        fragments += load, encode_instruction(f"st{register}", target_byte)
    return join_fragments(*fragments, _END_OF_MOVE)


def _elide_redundant_load(register: str, load: Fragment, source: Operand, is_first: bool) -> Fragment:
    """Omit `load` if `register` already holds the constant: within one move, or with `opt r+` across moves."""
    evaluate, encode_load = to_expression(source.value), load.encode

    def encode_bytes(context: AssemblyContext) -> bytes:
        register_constants = context.state.register_constants
        if is_first:
            _begin_move(context, is_self_modifying=bool(source.label))
        value = evaluate(context)
        is_needed = (
            register_constants.get(register) != value
            or bool(source.label)
            or (not is_first and depends_on_address(context, source.text))
        )
        register_constants[register] = value
        if context.relaxation.relax_instruction(is_needed) if context.relaxation.is_monotonic else is_needed:
            return encode_load(context)
        return b""

    return create_dynamic_fragment(encode_bytes)


def _create_register_invalidation(register: str, is_first: bool) -> Fragment:
    def invalidate_register(context: AssemblyContext) -> bytes:
        _begin_move(context, is_self_modifying=False)
        context.state.register_constants.pop(register, None)
        return b""

    return create_dynamic_fragment(invalidate_register) if is_first else _EMPTY_FRAGMENT


def _begin_move(context: AssemblyContext, is_self_modifying: bool) -> None:
    state, pc = context.state, context.counter.pc
    if state.register_constants_pc != pc:
        state.register_constants.clear()
    state.is_move_tracked = "r" in state.options and pc != state.untracked_move_pc and not is_self_modifying


def _end_move(context: AssemblyContext) -> bytes:
    context.state.register_constants_pc = context.counter.pc if context.state.is_move_tracked else -1
    return b""


_END_OF_MOVE = create_dynamic_fragment(_end_move)


def _parse_move(register: str, size: int, text: str) -> Fragment:
    return encode_move(register, size, *_parse_operands(text, 2, may_step=True))


def _parse_add_or_subtract(carry_mnemonic: str, mnemonic: str, text: str) -> Fragment:
    return join_fragments(encode_implied(carry_mnemonic), encode_instruction(mnemonic, parse_operand(text)))


def _parse_byte_arithmetic(carry_mnemonic: str, mnemonic: str, text: str) -> Fragment:
    left, right, *explicit_result = _parse_operands(text, 2, 3, may_step=True)
    result = (
        explicit_result[0] if explicit_result else (right if left.mode == Mode.IMMEDIATE else left)._replace(label="")
    )
    load = _EMPTY_FRAGMENT if left.mode == Mode.ACCUMULATOR else encode_instruction("lda", left)
    store = _EMPTY_FRAGMENT if result.mode == Mode.ACCUMULATOR else encode_instruction("sta", result)
    return join_fragments(load, encode_implied(carry_mnemonic), encode_instruction(mnemonic, right), store)


def _parse_word_arithmetic(
    carry_mnemonic: str, mnemonic: str, no_carry_branch: str, propagate_mnemonic: str, text: str
) -> Fragment:
    left, right, *explicit_result = _parse_operands(text, 2, 3)
    result = explicit_result[0] if explicit_result else left._replace(label="")
    mnemonics = ("lda", mnemonic, "sta")
    low = join_fragments(
        *map(
            encode_instruction, mnemonics, [operand.select_byte(0, 2) for operand in (left, right, result)], strict=True
        )
    )
    step, high_bytes = _select_high_bytes(1, 2, left, right, result)
    high = join_fragments(step, *map(encode_instruction, mnemonics, high_bytes, strict=True))
    is_constant = right.mode == Mode.IMMEDIATE and not right.selector
    if not explicit_result and is_constant and left.mode in (Mode.ABSOLUTE, Mode.ABSOLUTE_X):
        high = _select_by_constant_size(
            right,
            encode_branch_over(no_carry_branch, encode_instruction(propagate_mnemonic, left.select_byte(1, 2))),
            high,
        )
    return join_fragments(encode_implied(carry_mnemonic), low, high)


def _select_by_constant_size(constant: Operand, byte_form: Fragment, word_form: Fragment) -> Fragment:
    if isinstance(constant.value, int):
        return byte_form if abs(constant.value) < 0x100 else word_form
    evaluate = constant.value
    return create_dynamic_fragment(
        lambda context: (byte_form if abs(evaluate(context)) < 0x100 else word_form).encode(context)
    )


def _parse_increment(size: int, text: str) -> Fragment:
    operand = _parse_operand_without_step(text)
    fragment = encode_instruction("inc", operand.select_byte(size - 1, size))
    for index in reversed(range(size - 1)):
        fragment = join_fragments(
            encode_instruction("inc", operand.select_byte(index, size)), encode_branch_over("bne", fragment)
        )
    return fragment


def _parse_decrement(size: int, text: str) -> Fragment:
    operand = _parse_operand_without_step(text)
    fragment = encode_instruction("dec", operand.select_byte(size - 1, size))
    for index in reversed(range(size - 1)):
        byte = operand.select_byte(index, size)
        fragment = join_fragments(
            encode_instruction("lda", byte),
            encode_branch_over("bne", fragment),
            encode_instruction("dec", byte._replace(label="")),
        )
    return fragment


def encode_comparison(size: int, left: Operand, right: Operand | None) -> Fragment:
    """Return the fragment that compares `size` bytes of `left` and `right`, from the high byte to the first difference.

    If `right` is None, it only loads `left`, which sets Z if the value is zero.
    """
    if size > 1 and Mode.INDIRECT_Y in (left.mode, right.mode if right else None):
        raise SourceError("(address),y can only be compared as a byte", left.text)
    fragment = _EMPTY_FRAGMENT
    for index in range(size):
        load = (
            _EMPTY_FRAGMENT
            if left.mode == Mode.ACCUMULATOR and size == 1
            else encode_instruction("lda", left.select_byte(index, size))
        )
        test = join_fragments(load, encode_instruction("cmp", right.select_byte(index, size))) if right else load
        fragment = join_fragments(test, encode_branch_over("bne", fragment)) if index else test
    return fragment


def _parse_comparison(size: int, text: str) -> Fragment:
    left, right = _parse_operands(text, 2)
    return encode_comparison(size, left, right)


def _parse_long_branch(condition: str, text: str) -> Fragment:
    operand = parse_operand(text)
    if operand.mode != Mode.ABSOLUTE:
        raise SourceError(f"j{condition} needs an address", text)
    return encode_long_branch(f"b{condition}", to_expression(operand.value), text)


def _encode_repeat_branch(condition: str) -> Fragment:
    return encode_branch(
        OPCODES_BY_MNEMONIC[f"b{condition}"][Mode.RELATIVE], lambda context: context.emitter.previous_statement_address
    )


def _encode_skip_branch(condition: str) -> Fragment:
    unpatched_branch = bytes((OPCODES_BY_MNEMONIC[f"b{condition}"][Mode.RELATIVE], 0))

    def encode_bytes(context: AssemblyContext) -> bytes:
        context.counter.pc += 2
        context.emitter.is_skip_requested = True
        context.state.untracked_move_pc = context.counter.pc  # a skipped move loads nothing
        return unpatched_branch

    return create_dynamic_fragment(encode_bytes)


PSEUDO_FRAGMENTS: dict[str, Fragment] = {
    "phr": encode_implied("pha", "txa", "pha", "tya", "pha"),
    "plr": encode_implied("pla", "tay", "pla", "tax", "pla"),
    **{f"r{condition}": _encode_repeat_branch(condition) for condition in _CONDITIONS},
    **{f"s{condition}": _encode_skip_branch(condition) for condition in _CONDITIONS},
}

PSEUDO_PARSERS: dict[str, Callable[[str], Fragment]] = {
    "add": partial(_parse_add_or_subtract, "clc", "adc"),
    "sub": partial(_parse_add_or_subtract, "sec", "sbc"),
    "adb": partial(_parse_byte_arithmetic, "clc", "adc"),
    "sbb": partial(_parse_byte_arithmetic, "sec", "sbc"),
    "adw": partial(_parse_word_arithmetic, "clc", "adc", "bcc", "inc"),
    "sbw": partial(_parse_word_arithmetic, "sec", "sbc", "bcs", "dec"),
    **{f"mv{register}": partial(_parse_move, register, 1) for register in "axy"},
    **{f"mw{register}": partial(_parse_move, register, 2) for register in "axy"},
    **{f"in{letter}": partial(_parse_increment, size) for size, letter in enumerate("wld", 2)},
    **{f"de{letter}": partial(_parse_decrement, size) for size, letter in enumerate("wld", 2)},
    **{f"cp{letter}": partial(_parse_comparison, size) for size, letter in enumerate("bwld", 1)},
    **{f"j{condition}": partial(_parse_long_branch, condition) for condition in _CONDITIONS},
}
