"""Compiles debugger expressions to bytecode. The QUICK, assembly and C spellings of operators are all accepted."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from retrokit.debugger.errors import DebuggerError
from retrokit.debugger.expression.scope import (
    EQUAL,
    GREATER,
    LESS,
    Bytecode,
    ExpressionScope,
    ExpressionTerm,
    emit_binary_op,
    emit_constant,
)
from retrokit.debugger.structs import VmOp
from retrokit.machine.banks import MAIN_BANK
from retrokit.program import VariableInfo
from retrokit.source.literals import DEBUGGER_PREFIXES, parse_integer_literal

MAX_EXPRESSION_LENGTH = 500  # characters
_MAX_NESTING_DEPTH = 40
_MAX_LITERAL_BIT_COUNT = 62

_TOKEN_PATTERN = re.compile(
    r"\$\w+|%[01]+\b|'.'|[\w@?][\w@?]*(?:\.[\w@?]+)*|(?:\.[A-Za-z_]\w*)+|<<|>>|<=|>=|<>|[=!]=|&&|\|\||\.\.|\S"
)
_COMPARISONS = {
    **dict.fromkeys(("=", "=="), EQUAL),
    **dict.fromkeys(("<>", "!="), LESS | GREATER),
    "<": LESS,
    ">": GREATER,
    "<=": LESS | EQUAL,
    ">=": GREATER | EQUAL,
}
_BINARY_OPERATORS = (  # lowest precedence first
    {"|": VmOp.BIT_OR},
    {"^": VmOp.BIT_XOR},
    {"&": VmOp.BIT_AND},
    {"<<": VmOp.SHIFT_LEFT, ">>": VmOp.SHIFT_RIGHT},
    {"+": VmOp.ADD, "-": VmOp.SUBTRACT},
    {"*": VmOp.MULTIPLY, "/": VmOp.DIVIDE, "MOD": VmOp.MODULO, "%": VmOp.MODULO},
)


def _emit_low_byte(bytecode: Bytecode) -> Bytecode:
    return emit_binary_op(bytecode, VmOp.BIT_AND, emit_constant(0xFF))


def _emit_high_byte(bytecode: Bytecode) -> Bytecode:
    return _emit_low_byte(emit_binary_op(bytecode, VmOp.SHIFT_RIGHT, emit_constant(8)))


def _emit_is_nonzero(bytecode: Bytecode) -> Bytecode:
    return emit_binary_op(bytecode, VmOp.COMPARE, emit_constant(0), LESS | GREATER)


def _emit_is_zero(bytecode: Bytecode) -> Bytecode:
    return emit_binary_op(bytecode, VmOp.COMPARE, emit_constant(0), EQUAL)


def _emit_short_circuit(left: Bytecode, op: VmOp, right: Bytecode) -> Bytecode:
    """Return bytecode for a logical `op` that skips `right` if `left` determines the result."""
    right_bytecode = emit_binary_op((), op, _emit_is_nonzero(right))
    return (
        *_emit_is_nonzero(left),
        VmOp.SKIP_IF_TRUE if op is VmOp.BIT_OR else VmOp.SKIP_IF_FALSE,
        len(right_bytecode),
        *right_bytecode,
    )


_UNARY_OPERATORS: dict[str, Callable[[Bytecode], Bytecode]] = {
    "-": lambda bytecode: emit_binary_op(emit_constant(0), VmOp.SUBTRACT, bytecode),
    "+": lambda bytecode: bytecode,
    "~": lambda bytecode: emit_binary_op(bytecode, VmOp.BIT_XOR, emit_constant(-1)),
    "!": _emit_is_zero,
    "<": _emit_low_byte,
    ">": _emit_high_byte,
}
_FUNCTION_NAMES = ("PEEK", "DPEEK", "LO", "HI", "ADR", "LEN")


def parse_expression(text: str, scope: ExpressionScope, as_address: bool = False) -> ExpressionTerm:
    """Compile `text` in `scope`, or raise `DebuggerError`.

    With `as_address`, a name used as an operand evaluates to its address, as in `TABLE+3`.
    """
    if len(text) > MAX_EXPRESSION_LENGTH:
        raise DebuggerError(f"expression length must be at most {MAX_EXPRESSION_LENGTH} characters, got {len(text):,}")
    parser = _ExpressionParser(text, scope, as_address)
    term = parser.parse_or()
    parser.expect_token("")
    return term


def emit_address(term: ExpressionTerm) -> Bytecode:
    """Return bytecode for the address of `term` if it is a name, and otherwise for its value."""
    return term.bytecode if term.is_named else term.value_bytecode


class _ExpressionParser:
    """A recursive-descent parser. `_tokens` is a stack with the next token last, and "" marks the end."""

    def __init__(self, text: str, scope: ExpressionScope, as_address: bool) -> None:
        self._tokens = ["", *reversed(_TOKEN_PATTERN.findall(text))]
        self._scope = scope
        self._as_address = as_address
        self._depth = 0

    def _accept_token(self, *expected: str) -> str | None:
        return self._tokens.pop().upper() if self._tokens[-1].upper() in expected else None

    def expect_token(self, expected: str) -> None:
        """Consume the token `expected`, or raise `DebuggerError`."""
        if self._accept_token(expected) is None:
            raise self._make_syntax_error(expected or "an operator or the end")

    def _make_syntax_error(self, expected: str) -> DebuggerError:
        token = self._tokens[-1]
        return DebuggerError(f"expected {expected}, not {token!r}" if token else f"expected {expected} at the end")

    def _emit_operand(self, term: ExpressionTerm) -> Bytecode:
        return emit_address(term) if self._as_address else term.value_bytecode

    @contextmanager
    def _enter_subexpression(self, as_address: bool) -> Iterator[None]:
        outer_as_address, self._as_address = self._as_address, as_address
        self._depth += 1
        if self._depth > _MAX_NESTING_DEPTH:
            raise DebuggerError(f"expression nesting depth must be at most {_MAX_NESTING_DEPTH}")
        yield
        self._as_address = outer_as_address
        self._depth -= 1

    def parse_or(self) -> ExpressionTerm:
        """Parse a complete expression and return its term."""
        # or = and {OR and}
        term = self._parse_and()
        while self._accept_token("OR", "||"):
            term = ExpressionTerm(
                _emit_short_circuit(self._emit_operand(term), VmOp.BIT_OR, self._emit_operand(self._parse_and()))
            )
        return term

    def _parse_and(self) -> ExpressionTerm:
        # and = not {AND not}
        term = self._parse_not()
        while self._accept_token("AND", "&&"):
            term = ExpressionTerm(
                _emit_short_circuit(self._emit_operand(term), VmOp.BIT_AND, self._emit_operand(self._parse_not()))
            )
        return term

    def _parse_not(self) -> ExpressionTerm:
        # not = NOT not | binary {comparison_operator binary}
        if self._accept_token("NOT"):
            return ExpressionTerm(_emit_is_zero(self._emit_operand(self._parse_not())))
        term = self._parse_binary()
        while operator := self._accept_token(*_COMPARISONS):
            term = ExpressionTerm(
                emit_binary_op(
                    self._emit_operand(term),
                    VmOp.COMPARE,
                    self._emit_operand(self._parse_binary()),
                    _COMPARISONS[operator],
                )
            )
        return term

    def _parse_binary(self, precedence: int = 0) -> ExpressionTerm:
        if precedence == len(_BINARY_OPERATORS):
            return self._parse_unary()
        term = self._parse_binary(precedence + 1)
        while True:
            if "%" in _BINARY_OPERATORS[precedence] and self._tokens[-1][:2] in ("%0", "%1"):
                # After an operand, %10 means modulo 10 and is not a binary literal.
                self._tokens[-1:] = self._tokens[-1][1:], "%"
            if not (operator := self._accept_token(*_BINARY_OPERATORS[precedence])):
                return term
            term = ExpressionTerm(
                emit_binary_op(
                    self._emit_operand(term),
                    _BINARY_OPERATORS[precedence][operator],
                    self._emit_operand(self._parse_binary(precedence + 1)),
                ),
                bank=term.bank if self._as_address else None,
            )

    def _parse_unary(self) -> ExpressionTerm:
        # unary = unary_operator unary | ("#" | "&") unary | primary
        if not (operator := self._accept_token(*_UNARY_OPERATORS, "#", "&")):
            return self._parse_primary()
        with self._enter_subexpression(self._as_address or operator not in _UNARY_OPERATORS):
            term = self._parse_unary()
            return ExpressionTerm(
                _UNARY_OPERATORS[operator](self._emit_operand(term)) if operator in _UNARY_OPERATORS else term.bytecode
            )

    def _parse_bracketed(self, closing_bracket: str, as_address: bool) -> tuple[ExpressionTerm, Bytecode]:
        with self._enter_subexpression(as_address):
            term = self.parse_or()
            self.expect_token(closing_bracket)
            return term, self._emit_operand(term)

    def _parse_primary(self) -> ExpressionTerm:
        # primary = "(" or ")" | "[" address "]" | bank ":" primary | number | function "(" or ")"
        #         | name {indexes | field}
        if self._accept_token("("):
            return self._parse_bracketed(")", self._as_address)[0]
        if self._accept_token("["):
            term, address = self._parse_bracketed("]", True)
            return ExpressionTerm(address, VariableInfo(0, 1), bank=term.bank)
        token = self._tokens[-1]
        if self._tokens[-2:-1] == [":"]:
            return self._parse_banked_address()
        if len(token) == 3 and token.startswith("'"):
            return ExpressionTerm(emit_constant(ord(self._tokens.pop()[1])))
        if re.match(r"[$%]\w|\d", token):
            return ExpressionTerm(emit_constant(parse_number(self._tokens.pop())))
        if not re.match(r"\.?[\w@?]", token):
            raise self._make_syntax_error("a number or a name")
        self._tokens.pop()
        if token.upper() in _FUNCTION_NAMES and self._accept_token("("):
            return self._parse_function_call(token.upper())
        term = self._scope.resolve_name(token.removeprefix("."))
        while True:
            if opening_bracket := self._accept_token("(", "["):
                with self._enter_subexpression(as_address=False):
                    term = term.select_element(self.parse_or().value_bytecode)
                    while self._accept_token(","):
                        term = term.select_element(self.parse_or().value_bytecode)
                self.expect_token(")" if opening_bracket == "(" else "]")
            elif term.fields and re.match(r"\.\w", self._tokens[-1]):
                term = term.select_field(self._tokens.pop()[1:])
            else:
                return term

    def _parse_banked_address(self) -> ExpressionTerm:
        bank_text, _ = self._tokens.pop(), self._tokens.pop()
        bank = MAIN_BANK if bank_text.lower() == "main" else parse_number(bank_text)
        with self._enter_subexpression(self._as_address):
            term = self._parse_primary()
        if term.bytecode[0] != VmOp.PUSH_CONSTANT:
            raise DebuggerError(f"expected a number or a name after {bank_text}:")
        address = term.bytecode[1]
        if bank not in (banks := self._scope.list_banks(address)):
            choices = f"its banks are main and 0 to {banks[-1]}" if banks else "this machine has no banks there"
            raise DebuggerError(f"there is no bank {bank_text} at ${address:04X}; {choices}")
        return term._replace(storage=term.storage or VariableInfo(0, 1), is_named=True, bank=bank)

    def _parse_function_call(self, function_name: str) -> ExpressionTerm:
        # The argument is a variable's value in QUICK, and a label's address in assembly.
        if function_name in ("PEEK", "DPEEK"):
            as_address = (
                self._scope.peeks_at_names or not self._scope.symbolizer.is_quick or self._tokens[-2:-1] == [":"]
            )
            term, address = self._parse_bracketed(")", as_address)
            storage = VariableInfo(0, 1 if function_name == "PEEK" else 2)
            return ExpressionTerm(address, storage, bank=term.bank if as_address else None)
        if function_name == "LEN":
            with self._enter_subexpression(self._as_address):
                term = self.parse_or()
            self.expect_token(")")
            return ExpressionTerm(term.row_count_bytecode)
        term, bytecode = self._parse_bracketed(")", function_name == "ADR" or self._as_address)
        if function_name == "ADR":
            return ExpressionTerm(term.bytecode)
        return ExpressionTerm(_emit_low_byte(bytecode) if function_name == "LO" else _emit_high_byte(bytecode))


def parse_number(text: str) -> int:
    """Return the value of the integer literal `text`, or raise `DebuggerError`."""
    try:
        return parse_integer_literal(text, DEBUGGER_PREFIXES, max_bit_count=_MAX_LITERAL_BIT_COUNT)
    except ValueError as error:
        raise DebuggerError(f"{text} is not a number; valid forms are 42, $2A and %101010") from error
    except OverflowError as error:
        raise DebuggerError(f"the number {text} exceeds {_MAX_LITERAL_BIT_COUNT} bits") from error
