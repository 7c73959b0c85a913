"""Compiles expressions into functions of an `EvaluationContext`, with constant folding."""

import operator
import re
from collections.abc import Callable
from functools import lru_cache
from itertools import pairwise

from retrokit.assembler import limits
from retrokit.assembler.syntax import charsets, symbol_references
from retrokit.assembler.syntax.evaluation import EvaluationContext, Expression
from retrokit.assembler.syntax.lexer import NAME, STRING, find_closing_bracket, unquote_string
from retrokit.assembler.syntax.opcodes import parse_opcode_literal
from retrokit.source.diagnostics import SourceError
from retrokit.source.literals import ASSEMBLER_PREFIXES, parse_integer_literal

type Value = int | Expression
type Operation = Callable[[int, int], int]

CACHE_SIZE = 1 << 16
_MAX_ESTIMATE_DEPTH = 2  # each bracket level doubles the cost of an estimate


def wrap_to_int32(value: int) -> int:
    """Return `value` wrapped to a signed 32-bit integer, the width of symbols and comparisons."""
    return ((value + 0x80000000) & 0xFFFFFFFF) - 0x80000000


def _wrap_to_int64(value: int) -> int:
    return ((value + (1 << 63)) & ((1 << 64) - 1)) - (1 << 63)


def _divide_truncating(left: int, right: int) -> int:
    quotient = abs(left) // abs(right)
    return quotient if (left < 0) == (right < 0) else -quotient


def _create_comparison(compare: Callable[[int, int], bool]) -> Operation:
    return lambda left, right: int(compare(wrap_to_int32(left), wrap_to_int32(right)))


# Precedence (higher binds tighter) and operation. These follow MADS's behavior, which differs from its manual.
_PRODUCT_PRECEDENCE, _SUM_PRECEDENCE = 10, 9
_BINARY_OPERATORS: dict[str, tuple[int, Operation]] = {
    "<<": (15, lambda left, right: _wrap_to_int64(left << (right & 63))),
    ">>": (14, lambda left, right: left >> (right & 63)),
    "&": (13, operator.and_),
    "|": (12, operator.or_),
    "^": (11, operator.xor),
    "*": (_PRODUCT_PRECEDENCE, lambda left, right: _wrap_to_int64(left * right)),
    "/": (_PRODUCT_PRECEDENCE, _divide_truncating),
    "%": (_PRODUCT_PRECEDENCE, lambda left, right: left - right * _divide_truncating(left, right)),
    "+": (_SUM_PRECEDENCE, operator.add),
    "-": (_SUM_PRECEDENCE, operator.sub),
    "=": (8, _create_comparison(operator.eq)),
    "<>": (7, _create_comparison(operator.ne)),
    "<=": (6, _create_comparison(operator.le)),
    "<": (5, _create_comparison(operator.lt)),
    ">=": (4, _create_comparison(operator.ge)),
    ">": (3, _create_comparison(operator.gt)),
    "&&": (2, lambda left, right: int(bool(left and right))),
    "||": (1, lambda left, right: int(bool(left or right))),
}
_SYNONYMS = {"==": "=", "!=": "<>", ".and": "&&", ".or": "||", ".xor": "^", ".not": "!", ".lo": "<", ".hi": ">"}
UNARY_OPERATORS: dict[str, Callable[[int], int]] = {
    "+": operator.pos,
    "-": operator.neg,
    "~": operator.invert,
    "!": lambda value: int(not value),
    "<": lambda value: value & 0xFF,
    ">": lambda value: value >> 8 & 0xFF,
    "^": lambda value: value >> 16 & 0xFF,
}
TYPE_SIZES = {".byte": 1, ".word": 2, ".long": 3, ".dword": 4}
_BUFFER_READ_WIDTHS = {".get": 1, ".wget": 2, ".lget": 3, ".dget": 4}

_NUMBER = r"\$[0-9A-Fa-f]+|0[xX][0-9A-Fa-f]+|0[qQ][0-3]+|%[01]+|[0-9]+"
_OPERAND = re.compile(
    rf"""\s*(?:(?P<anonymous>@[-+][0-9]?)|(?P<name>:?{NAME})|(?P<number>{_NUMBER})|(?P<string>{STRING})
    |(?P<word>\.[A-Za-z]+)|(?P<sign>\S))""",
    re.X,
)
_OPERATOR = re.compile(r"\s*(<<|>>|<=|>=|<>|!=|==|&&|\|\||[-+*/%&|^=<>]|\.and|\.or|\.xor)", re.I)
_FUNCTION_ARGUMENT = re.compile(rf"\s*([(\[]?)\s*(:?{NAME}|{STRING}|\.[A-Za-z]+)")
_INVERSE_MARK = re.compile(r"""\*(?!\s*[\w$%(\['"?@.])""")
_SUFFIX = re.compile(r"\s*([(\[])")
_MEMBER = re.compile(rf"\.({NAME})")
_POSSIBLE_SPACED_NUMBER = re.compile(r"[0-9A-Fa-f][ \t]+[0-9A-Fa-f]")
_SPACED_NUMBER = re.compile(
    rf"(%[01]+(?:\s+[01]+)+|\$[0-9A-Fa-f]+(?:\s+[0-9A-Fa-f]+)+|[0-9]+(?:\s+[0-9]+)+)\b|{STRING}|{NAME}|{_NUMBER}"
)
_PLAIN_NAME = re.compile(rf"(?!@$){NAME}")
_PLAIN_NUMBER = re.compile(r"\$([0-9A-Fa-f]{1,8})|([0-9]{1,9})")


@lru_cache(CACHE_SIZE)
def parse_value(text: str) -> Value:
    """Parse all of `text`, and return an int if it is constant or else a function. Raises `SourceError`."""
    if number := _PLAIN_NUMBER.fullmatch(text):
        return int(text[1:], 16) if number[1] else int(text)
    if _PLAIN_NAME.fullmatch(text):
        return symbol_references.create_value_reference(text.upper())
    if _POSSIBLE_SPACED_NUMBER.search(text) and (joined_value := _parse_spaced_numbers(text)) is not None:
        return joined_value
    value, rest = parse_prefix(text)
    if rest:
        raise SourceError(f"unexpected '{rest[:40]}' after the expression; a comment starts with ;", rest)
    return value


def _parse_spaced_numbers(text: str) -> Value | None:
    """Parse `text` without the spaces inside its numbers, as MADS does. Return None if there are none.

    Spaces group the digits of a binary number. In another number they probably replace a comma, and cause a warning.
    """
    numbers = [match[1] for match in _SPACED_NUMBER.finditer(text) if match[1]]
    if not numbers:
        return None
    value = parse_value(_SPACED_NUMBER.sub(lambda match: "".join(match[1].split()) if match[1] else match[0], text))
    number = next((number for number in numbers if number[0] != "%"), None)
    if number is None:
        return value
    evaluate = to_expression(value)

    def warn_and_evaluate(context: EvaluationContext) -> int:
        context.report_warning(
            f"the space in {number} is ignored: this is the number {''.join(number.split())}", number
        )
        return evaluate(context)

    return warn_and_evaluate


def parse_prefix(text: str) -> tuple[Value, str]:
    """Return the expression at the start of `text`, and the remaining text."""
    parser = _ExpressionParser(text)
    return parser.parse_expression(), text[parser.position :].strip()


def parse_expression(text: str) -> Expression:
    """Parse all of `text`, and return a function even if it is constant. Raises `SourceError`."""
    return to_expression(parse_value(text))


def to_expression(value: Value) -> Expression:
    """Return `value` as a function of the context."""
    return (lambda _: value) if isinstance(value, int) else value


def apply_unary(operation: Callable[[int], int], value: Value) -> Value:
    """Return the result of applying `operation` to `value`, folded if `value` is constant."""
    return operation(value) if isinstance(value, int) else lambda context: operation(value(context))


def add_constant(value: Value, addend: int) -> Value:
    """Return the sum of `value` and `addend`, folded if `value` is constant."""
    if isinstance(value, int):
        return value + addend
    return (lambda context: value(context) + addend) if addend else value


def apply_binary(operator_token: str, left: Value, right: Value) -> Value:
    """Return the result of applying `operator_token` to `left` and `right`, folded if both are constant."""
    operation = _BINARY_OPERATORS[operator_token][1]
    if operator_token in "/%" and (right == 0 or not isinstance(right, int)):
        return _create_checked_division(operation, to_expression(left), to_expression(right))
    if isinstance(right, int):
        if isinstance(left, int):
            return operation(left, right)
        return add_constant(left, right) if operator_token == "+" else lambda context: operation(left(context), right)
    if isinstance(left, int):
        return lambda context: operation(left, right(context))
    return lambda context: operation(left(context), right(context))


def _create_checked_division(operation: Operation, left: Expression, right: Expression) -> Expression:
    def evaluate_division(context: EvaluationContext) -> int:
        unresolved_count = context.symbol_table.unresolved_count
        dividend, divisor = left(context), right(context)
        if divisor:
            return operation(dividend, divisor)
        if context.symbol_table.unresolved_count == unresolved_count:
            context.report_error("division by zero", "/")
        return 0

    return evaluate_division


def _apply_operators(operands: list[Value], operators: list[str]) -> Value:
    """Apply `operators` to `operands` in order of precedence.

    As in MADS, operators of equal precedence group in pairs, so `a*b/c*d` is `(a*b)/(c*d)`; and `a-b&c` is
    `a+((-b)&c)`.
    """
    if len(operators) == 1:
        return apply_binary(operators[0], *operands)
    operands, operators = operands.copy(), operators.copy()
    for index, (operator_token, next_operator) in enumerate(pairwise(operators)):
        if operator_token == "-" and _BINARY_OPERATORS[next_operator][0] > _PRODUCT_PRECEDENCE:
            operators[index], operands[index + 1] = "+", apply_unary(operator.neg, operands[index + 1])
    while operators:
        max_precedence = max(_BINARY_OPERATORS[operator_token][0] for operator_token in operators)
        index = 0
        while index < len(operators):
            if _BINARY_OPERATORS[operators[index]][0] == max_precedence:
                operands[index] = apply_binary(operators.pop(index), operands[index], operands.pop(index + 1))
                index -= max_precedence == _SUM_PRECEDENCE  # sums are left-associative
            index += 1
    return operands[0]


def _add_layout_estimate(full_expression: Expression, operands: list[Value], operators: list[str]) -> Expression:
    """Wrap `full_expression` so that, in a layout pass, it is truncated before its first undefined operand.

    MADS uses the same estimate. It matters because a layout can have several fixed points, and the initial values
    select one.
    """

    def evaluate_or_estimate(context: EvaluationContext) -> int:
        undefined_count = context.symbol_table.undefined_count
        result = full_expression(context)
        if context.symbol_table.undefined_count == undefined_count or context.is_final_pass:
            return result
        defined_values: list[Value] = []
        for operand in operands:
            context.symbol_table.undefined_count = undefined_count
            number = to_expression(operand)(context)
            if context.symbol_table.undefined_count != undefined_count:
                break
            defined_values.append(number)
        context.symbol_table.undefined_count = undefined_count  # the enclosing expression is not truncated
        return (
            to_expression(_apply_operators(defined_values, operators[: len(defined_values) - 1]))(context)
            if defined_values
            else 0
        )

    return evaluate_or_estimate


class _ExpressionParser:
    def __init__(self, text: str) -> None:
        self.text = text
        self.position = 0
        self.depth = 0
        self.operator_count = 0

    def parse_expression(self) -> Value:
        """expression = operand {operator operand}"""
        operands, operators = [self._parse_operand()], []
        while match := _OPERATOR.match(self.text, self.position):
            self.operator_count += 1
            if self.operator_count > limits.MAX_OPERATOR_COUNT:
                raise SourceError(f"the expression has more operators than the limit of {limits.MAX_OPERATOR_COUNT}")
            self.position = match.end()
            operators.append(_SYNONYMS.get(match[1].lower(), match[1]))
            operands.append(self._parse_operand())
        if not operators:
            return operands[0]
        full_expression = _apply_operators(operands, operators)
        if isinstance(full_expression, int) or self.depth > _MAX_ESTIMATE_DEPTH:
            return full_expression
        return _add_layout_estimate(full_expression, operands, operators)

    def _parse_operand(self) -> Value:
        """operand = number | string | reference | function | unary operand | bracketed | '{' instruction '}'"""
        match = _OPERAND.match(self.text, self.position)
        if match is None:
            raise SourceError("a value is missing", self.text.strip()[-1:])
        self.position = match.end()
        kind = match.lastgroup
        token = match[match.lastindex or 0]
        if kind == "number":
            return _parse_number(token)
        if kind == "string":
            return self._parse_character_constant(token)
        if kind == "anonymous":
            return symbol_references.create_anonymous_reference(token)
        self.depth += 1
        if self.depth > limits.MAX_BRACKET_DEPTH:
            raise SourceError(f"brackets and unary operators nest deeper than the limit of {limits.MAX_BRACKET_DEPTH}")
        token = token.upper() if kind == "name" else _SYNONYMS.get(token.lower(), token.lower())
        value = self._parse_reference(token) if kind == "name" else self._parse_prefixed(token)
        self.depth -= 1
        return value

    def _parse_prefixed(self, token: str) -> Value:
        if token in UNARY_OPERATORS:
            return apply_unary(UNARY_OPERATORS[token], self._parse_operand())
        if token in _BUFFER_READ_WIDTHS:
            return symbol_references.create_buffer_read(
                to_expression(self._parse_operand()), _BUFFER_READ_WIDTHS[token]
            )
        match token:
            case "(" | "[":
                return self._parse_bracketed(token)
            case "{":
                return self._parse_opcode_literal()
            case "*":
                return symbol_references.get_pc
            case "#" | ".r":
                return symbol_references.get_repeat_index
            case "=":
                if self.text.startswith("*", self.position):
                    self.position += 1
                    return symbol_references.get_current_bank
                return symbol_references.create_bank_reference(self._parse_function_argument())
            case ".def":
                return symbol_references.create_defined_test(self._parse_function_argument())
            case ".adr":
                return symbol_references.create_load_address_reference(self._parse_function_argument())
            case ".len" | ".sizeof" | ".filesize":
                argument = self._parse_function_argument()
                if argument[0] in "'\"":
                    return symbol_references.create_file_size_query(unquote_string(argument))
                return TYPE_SIZES.get(argument.lower()) or symbol_references.create_size_reference(argument)
            case ".fileexists":
                return symbol_references.create_file_exists_test(unquote_string(self._parse_function_argument()))
            case ".zpvar":
                return symbol_references.get_zero_page_address
            case ".rnd":
                return symbol_references.generate_random_byte
            case "'" | '"':
                raise SourceError("this string has no closing quote", token)
        raise SourceError(f"expected a value, not '{token}'", token)

    def _parse_bracketed(self, opening_bracket: str) -> Value:
        value = self.parse_expression()
        self._expect_closing_bracket(opening_bracket)
        return value

    def _expect_closing_bracket(self, opening_bracket: str) -> None:
        closing_bracket = ")" if opening_bracket == "(" else "]"
        rest = self.text[self.position :].lstrip()
        if not rest.startswith(closing_bracket):
            raise SourceError(f"expected '{closing_bracket}'", rest or opening_bracket)
        self.position = len(self.text) - len(rest) + 1

    def _parse_function_argument(self) -> str:
        """argument = name | string | type, optionally in brackets"""
        match = _FUNCTION_ARGUMENT.match(self.text, self.position)
        if match is None:
            raise SourceError("expected a name", self.text[self.position :].strip())
        self.position = match.end()
        if match[1]:
            self._expect_closing_bracket(match[1])
        return match[2] if match[2][0] in "'\"" else match[2].upper()

    def _parse_reference(self, name: str) -> Value:
        """reference = name {'[' expression ']'} ['.' field] | enumeration '(' expression ')'"""
        indices = []
        while match := _SUFFIX.match(self.text, self.position):
            self.position = match.end()
            inner = to_expression(self._parse_bracketed(match[1]))
            if match[1] == "(":
                return symbol_references.create_scoped_expression(name, inner)
            indices.append(inner)
        if not indices:
            return symbol_references.create_value_reference(name)
        member = _MEMBER.match(self.text, self.position)
        self.position = member.end() if member else self.position
        return symbol_references.create_element_reference(name, indices, member[1].upper() if member else "")

    def _parse_character_constant(self, string: str) -> int:
        codes = charsets.encode_string(string)
        if not 1 <= len(codes) <= 2:
            raise SourceError("a character constant must have 1 or 2 characters", string)
        if _INVERSE_MARK.match(self.text, self.position):
            self.position += 1
            codes = charsets.invert_characters(codes)
        return int.from_bytes(codes)

    def _parse_opcode_literal(self) -> Value:
        start = self.position
        end = find_closing_bracket(self.text, start - 1)
        if end < 0:
            raise SourceError("expected '}'", "{")
        self.position = end + 1
        if "{" in self.text[start:end]:
            raise SourceError("braces cannot be nested", "{")
        zero_page_opcode, absolute_opcode, address = parse_opcode_literal(self.text[start:end])
        return apply_unary(
            lambda number: zero_page_opcode if abs(number) < 0x100 else absolute_opcode, parse_value(address)
        )


def _parse_number(token: str) -> int:
    try:
        return parse_integer_literal(token, ASSEMBLER_PREFIXES, max_bit_count=32)
    except OverflowError as error:
        raise SourceError(str(error), token) from error
