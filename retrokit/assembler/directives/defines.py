"""`.define` and `.undef`: text macros, which are substituted in the lines that follow."""

import re
from collections.abc import Callable

from retrokit.assembler import limits
from retrokit.assembler.context import AssemblyContext, Statement
from retrokit.assembler.statement import Directive, create_action
from retrokit.assembler.syntax.lexer import NAME, STRING, find_closing_bracket, split_fields
from retrokit.source.diagnostics import SourceError

type _LineParser = Callable[[str], tuple[Statement, ...] | None]

_WORD = re.compile(rf"{STRING}|[$.0-9]\w*|{NAME}")
_DEFINITION = re.compile(rf"({NAME})\s*(.*)", re.S)
_UNEXPANDED_DIRECTIVE = re.compile(r"\s*\.(define|undef|ifn?def)\b", re.I)
_PARAMETER = re.compile(r"(?:%%|:)([0-9]+)")
_OPENING_PARENTHESIS = re.compile(r"\s*\(")


class TextMacros:
    """The text macros of one build."""

    def __init__(self) -> None:
        self.bodies: dict[str, str] = {}
        self.names: set[str] = set()  # every name that any pass has defined, including those undefined since

    def is_used_in(self, code: str) -> bool:
        """Return whether `code` contains the name of a text macro."""
        return bool(self.names) and any(word.upper() in self.names for word in _WORD.findall(code))

    def wrap_parser(self, parse: _LineParser) -> _LineParser:
        """Wrap `parse` so that a line with a text macro is parsed when it runs and the body is known."""

        def parse_deferred(code: str) -> tuple[Statement, ...] | None:
            parsed = parse(code)
            if parsed is None or _UNEXPANDED_DIRECTIVE.match(code) or not self.is_used_in(code):
                return parsed

            def expand_and_run(context: AssemblyContext) -> None:
                expanded = self.expand(code)
                statements = parse(expanded)
                if statements is None:
                    raise SourceError(f".define cannot expand to '{expanded.strip()}'")
                context.run_statements(statements)

            return (create_action(expand_and_run),)

        return parse_deferred if self.names else parse

    def expand(self, code: str) -> str:
        """Return `code` with all text macros substituted. Raises `SourceError` if the expansion exceeds a limit."""
        position = 0
        for _ in range(limits.MAX_NESTING_DEPTH):
            word = next((match for match in _WORD.finditer(code, position) if match[0].upper() in self.bodies), None)
            if word is None:
                return code
            body, position, end = self.bodies[word[0].upper()], word.start(), word.end()
            opening_match = _OPENING_PARENTHESIS.match(code, end)
            if (
                opening_match
                and _PARAMETER.search(body)
                and (closing_index := find_closing_bracket(code, opening_match.end() - 1)) > 0
            ):
                body, end = (
                    _substitute_arguments(body, split_fields(code[opening_match.end() : closing_index], ",")),
                    closing_index + 1,
                )
            code = (code[:position] or " ") + body + code[end:]
            if len(code) > limits.MAX_LINE_LENGTH:
                break
        raise SourceError(
            f".define expansion exceeds the limit of {limits.MAX_NESTING_DEPTH:,} steps or the maximum line length"
        )


def _substitute_arguments(body: str, arguments: list[str]) -> str:
    values = dict(enumerate([str(len(arguments)), *arguments]))
    return _PARAMETER.sub(lambda match: values.get(int(match[1][:9]), match[0]), body)


def _parse_define(_: str, operand: str) -> Statement:
    match = _DEFINITION.fullmatch(operand)
    if match is None:
        raise SourceError(".define needs a name", operand)
    name, body = match[1].upper(), match[2]

    def define_macro(context: AssemblyContext) -> None:
        if context.parser.define_text_macro(name, body):
            context.symbol_table.root.declare(f"{name}.DEFINE()")  # a new symbol forces another pass

    return create_action(define_macro)


def _parse_undefine(_: str, operand: str) -> Statement:
    def undefine_macro(context: AssemblyContext) -> None:
        context.parser.text_macro_bodies.pop(operand.upper(), None)

    return create_action(undefine_macro)


DIRECTIVES: dict[str, Directive] = {".define": _parse_define, ".undef": _parse_undefine}
