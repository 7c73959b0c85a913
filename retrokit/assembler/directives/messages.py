"""`.print` and `.error`: messages from the source at build time."""

import re
from collections.abc import Callable

from retrokit.assembler.context import AssemblyContext, Statement
from retrokit.assembler.statement import Directive, create_final_action
from retrokit.assembler.syntax import expressions
from retrokit.assembler.syntax.evaluation import Expression
from retrokit.assembler.syntax.lexer import STRING, split_fields, unquote_string

_STRING = re.compile(rf"\s*({STRING})")


def _parse_message(operand: str) -> Callable[[AssemblyContext], str]:
    """Return a function that formats the strings and values of `operand`, the values in hexadecimal."""
    parts: list[str | Expression] = []
    for field in split_fields(operand, ","):
        while string := _STRING.match(field):
            parts.append(unquote_string(string[1]))
            field = field[string.end() :].strip()
        while field:
            value, field = expressions.parse_prefix(field)
            parts.append(expressions.to_expression(value))
    return lambda context: "".join(
        part if isinstance(part, str) else f"${part(context) & 0xFFFFFFFF:04X}" for part in parts
    )


def _parse_print(_: str, operand: str) -> Statement:
    text = _parse_message(operand)
    return create_final_action(lambda context: context.metadata.printed_lines.append(text(context)))


def _parse_error(_: str, operand: str) -> Statement:
    first_field, *rest = split_fields(operand, ",")
    if not first_field or _STRING.fullmatch(first_field):
        text = _parse_message(operand)
        return create_final_action(
            lambda context: context.report_error(text(context) or "the source stops the build here")
        )
    condition, explanation = expressions.parse_expression(first_field), _parse_message(",".join(rest))

    def check_condition(context: AssemblyContext) -> None:
        unresolved_count = context.symbol_table.unresolved_count
        if condition(context) and context.symbol_table.unresolved_count == unresolved_count:
            context.report_error(
                explanation(context) or f"the source stops the build because {first_field}", first_field
            )

    return create_final_action(check_condition)


DIRECTIVES: dict[str, Directive] = {
    ".print": _parse_print,
    ".echo": _parse_print,
    ".error": _parse_error,
    "ert": _parse_error,
}
