"""The directives that generate code: `#if`, `#while` and `#cycle`."""

import re
from functools import partial
from typing import NamedTuple

from retrokit.assembler.context import AssemblyContext, Fragment, Statement
from retrokit.assembler.encoding.encoder import encode_branch_over, encode_instruction, encode_long_branch
from retrokit.assembler.encoding.pseudo_instructions import encode_comparison
from retrokit.assembler.state import OpenBlock
from retrokit.assembler.statement import Directive, create_action, create_literal, join_fragments
from retrokit.assembler.syntax import expressions
from retrokit.assembler.syntax.evaluation import Expression
from retrokit.assembler.syntax.lexer import NAME
from retrokit.assembler.syntax.operands import Operand, parse_operand
from retrokit.assembler.syntax.symbol_references import depends_on_address, resolve_symbol
from retrokit.isa import Mode
from retrokit.source.diagnostics import SourceError

_TEST = re.compile(
    r"(\.byte|\.word|\.long|\.dword)?\s*(.(?:<<|>>|[^<>=!])*?)\s*(?:(<>|!=|<=|>=|==|=|<(?!<)|>(?!>))\s*(.+))?",
    re.I | re.S,
)
_OR, _AND = re.compile(r"\.or\b|\|\|", re.I), re.compile(r"\.and\b|&&", re.I)
_NAME = re.compile(NAME)
# The branches that are taken after the comparison if the relation is false.
_FAILING_BRANCHES = {"=": ("bne",), "<>": ("beq",), "<": ("bcs",), ">=": ("bcc",), ">": ("bcc", "beq"), "<=": ("bcs",)}
_SYNONYMS = {"==": "=", "!=": "<>"}

# Code that preserves memory and registers, indexed by its cycle count.
_DELAY_CODE = dict(
    enumerate(map(bytes.fromhex, ",,EA,C500,EAEA,C500EA,C100,4868,C100EA,4868EA,EAC100EA,EA4868EA".split(",")))  # noqa: SIM905
)
_LAST_TEN_CYCLES = bytes.fromhex("4868C500")


class _Comparison(NamedTuple):
    size: int | None  # None: use the size from the variable's declaration
    left: Operand
    relation: str
    right: Operand | None


def _parse_test(text: str) -> _Comparison:
    match = _TEST.fullmatch(text.strip())
    if match is None:
        raise SourceError("expected a test, such as .byte lives > #0", text)
    relation = _SYNONYMS.get(match[3], match[3] or "<>")
    size = expressions.TYPE_SIZES[match[1].lower()] if match[1] else None
    return _Comparison(size, parse_operand(match[2]), relation, parse_operand(match[4]) if match[4] else None)


class _GeneratedLabels:
    """The internal labels of one `#if` or `#while`."""

    def __init__(self, context: AssemblyContext) -> None:
        self._context = context
        self._number = context.state.allocate_serial_number("#")

    def create_reference(self, name: str) -> Expression:
        """Return an expression for the address of the label `name`."""
        return lambda context: context.symbol_table.root[f"{self._number}#{name}@"].value

    def create_operand(self, name: str, offset: int = 0) -> Operand:
        """Return an absolute operand for the label `name` plus `offset`."""
        return Operand(Mode.ABSOLUTE, expressions.add_constant(self.create_reference(name), offset))

    def define_label(self, name: str) -> None:
        """Define the label `name` at the current address."""
        self._context.define_label(f"{self._number}#{name}@", self._context.symbol_table.root)


def _get_operand_size(context: AssemblyContext, test: _Comparison) -> int:
    if test.size:
        return test.size
    name = _NAME.match(test.left.text)
    data_type = resolve_symbol(context, name[0].upper()).data_type if name else None
    if data_type is None or not 1 <= data_type.size <= 4:
        context.report_error("the test needs a type, such as .byte, or a variable of .var", test.left.text)
        return 1
    return data_type.size


def _encode_branch_if_false(context: AssemblyContext, test: _Comparison, target: Expression) -> Fragment:
    right = test.right
    if (
        right
        and right.mode == Mode.IMMEDIATE
        and test.relation in ("=", "<>")
        and expressions.to_expression(right.value)(context) == 0
        and not depends_on_address(context, right.text)
    ):
        right = None
    branches = join_fragments(*(encode_long_branch(mnemonic, target) for mnemonic in _FAILING_BRANCHES[test.relation]))
    if test.relation == "<=":
        branches = encode_branch_over("beq", branches)
    return join_fragments(encode_comparison(_get_operand_size(context, test), test.left, right), branches)


def _emit_condition(context: AssemblyContext, alternatives: list[list[_Comparison]], labels: _GeneratedLabels) -> None:
    """Emit code that jumps to the label "else" if the condition is false.

    With several comparisons, each stores 0 or 1 in the operand of a final `lda` or `ora`. They run in reverse order.
    """
    emit_code = partial(context.emit_fragment, is_code=True)
    if len(alternatives) == 1 == len(alternatives[0]):
        emit_code(_encode_branch_if_false(context, alternatives[0][0], labels.create_reference("else")))
        return
    for group, tests in enumerate(reversed(alternatives)):
        result = labels.create_operand("results", 2 * group + 1)
        for index, test in enumerate(reversed(tests)):
            emit_code(_encode_branch_if_false(context, test, labels.create_reference(f"false{group}.{index}")))
            emit_code(
                join_fragments(
                    encode_instruction("lda", parse_operand("#1")), encode_instruction("bne", parse_operand("*+4"))
                )
            )
            labels.define_label(f"false{group}.{index}")
            emit_code(encode_instruction("lda", parse_operand("#0")))
            emit_code(
                join_fragments(encode_instruction("and", result), encode_instruction("sta", result))
                if index
                else encode_instruction("sta", result)
            )
    labels.define_label("results")
    for mnemonic in ("lda", *["ora"] * (len(alternatives) - 1)):
        emit_code(encode_instruction(mnemonic, parse_operand("#0")))
    emit_code(encode_long_branch("beq", labels.create_reference("else")))


def _parse_construct(kind: str, _: str, operand: str) -> Statement:
    alternatives = [[_parse_test(test) for test in _AND.split(group)] for group in _OR.split(operand)]

    def open_construct(context: AssemblyContext) -> None:
        labels = _GeneratedLabels(context)
        last_label = "else"

        def begin_else() -> None:
            nonlocal last_label
            context.emit_fragment(encode_instruction("jmp", labels.create_operand("end")), is_code=True)
            labels.define_label("else")
            last_label = "end"

        def close_construct() -> None:
            if kind == "#while":
                context.emit_fragment(encode_instruction("jmp", labels.create_operand("start")), is_code=True)
            labels.define_label(last_label)

        context.push_open_block(
            OpenBlock(kind, context.location, close_construct, begin_else if kind == "#if" else None)
        )
        labels.define_label("start")
        _emit_condition(context, alternatives, labels)

    return create_action(open_construct)


def _run_else(context: AssemblyContext) -> None:
    open_block = context.state.open_blocks[-1] if context.state.open_blocks else None
    if open_block is None or open_block.begin_else is None:
        raise SourceError("#else has no #if before it")
    context.state.open_blocks[-1] = open_block._replace(begin_else=None)
    open_block.begin_else()


def _parse_cycle(_: str, operand: str) -> Statement:
    count = expressions.parse_expression(operand.removeprefix("#"))

    def emit_delay(context: AssemblyContext) -> None:
        cycle_count = count(context)
        if not 2 <= cycle_count <= 0xFFFF:
            raise SourceError(f"#cycle takes from 2 to 65,535 cycles, not {cycle_count}", operand)
        ten_cycle_count = cycle_count // 10 - (cycle_count % 10 == 1)
        code = _DELAY_CODE[cycle_count - 10 * ten_cycle_count] + (
            _DELAY_CODE[10] * (ten_cycle_count - 1) + _LAST_TEN_CYCLES if ten_cycle_count else b""
        )
        context.emit_fragment(create_literal(code), is_code=True)

    return create_action(emit_delay)


DIRECTIVES: dict[str, Directive] = {
    "#if": partial(_parse_construct, "#if"),
    ".test": partial(_parse_construct, "#if"),
    "#while": partial(_parse_construct, "#while"),
    ".while": partial(_parse_construct, "#while"),
    "#else": lambda _, __: create_action(_run_else),
    ".telse": lambda _, __: create_action(_run_else),
    "#cycle": _parse_cycle,
}
