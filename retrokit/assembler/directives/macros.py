"""`.macro`: definition and expansion."""

import re
from functools import partial

from retrokit.assembler import limits
from retrokit.assembler.context import AssemblyContext, Block, BlockParser, Statement
from retrokit.assembler.encoding.mnemonics import MNEMONICS
from retrokit.assembler.statement import create_action
from retrokit.assembler.symbols import CALLABLE_SUFFIX
from retrokit.assembler.syntax import expressions
from retrokit.assembler.syntax.lexer import NAME, STRING, Line, split_logical_lines, split_words
from retrokit.source.diagnostics import ExpansionFrame, SourceError

_MISSING_ARGUMENT = "$FFFFFFFF"
_SIGNATURE = re.compile(rf"""\s*,?\s*\(?([^'"()]*)\)?\s*({STRING})?""")
_NAME = re.compile(NAME)
_STRING = re.compile(STRING)
_UNQUOTED = re.compile(rf"""({STRING})|[^'"]+""")


class _ExitMacro(Exception):  # noqa: N818
    """Raised by `.exitm` to stop running the current expansion."""


class Macro:
    """A macro definition, with a cache of its parsed expansions by argument list."""

    def __init__(self, parser: BlockParser, name: str, signature: str, body: list[Line]) -> None:
        match = _SIGNATURE.fullmatch(signature)
        if match is None:
            raise SourceError("expected the names of the macro's parameters, or its separator in quotes", signature)
        self._parser = parser
        self._name = name
        self._body = body
        self._parameter_positions = {
            parameter.upper(): number for number, parameter in enumerate(split_words(match[1]), 1)
        }
        separator = match[2] or "','"
        self._separators = " \t" + separator[1:-1]
        self._splits_modes = separator[0] == '"'
        names = "".join(f"|{re.escape(name)}" for name in sorted(self._parameter_positions, key=len, reverse=True))
        self._parameter_pattern = re.compile(rf"(?::|%%)([0-9]{{1,9}}{names})", re.I)
        self._scope_name = f"{name}_" if name[-1].isdigit() else name
        self._argument_cache: dict[str, tuple[str, ...]] = {}
        self._expansion_cache: dict[tuple[str, ...], Block] = {}

    def call(self, context: AssemblyContext, _: str, operand: str) -> None:
        """Run the macro in `context` with the arguments in `operand`, in a new scope."""
        arguments = self._argument_cache.get(operand)
        if arguments is None:
            arguments = self._argument_cache[operand] = tuple(
                map(_normalize_argument, split_words(operand, self._separators))
            )
        if context.expansion.repeat_index is not None and ("#" in arguments or ".R" in arguments):
            arguments = tuple(
                str(context.expansion.repeat_index) if text in ("#", ".R") else text for text in arguments
            )
        if self._splits_modes:
            arguments = tuple(part for text in arguments for part in _split_mode_and_value(context, text))
        block = self._expansion_cache.get(arguments)
        if block is None:
            block = self._expansion_cache[arguments] = self._expand_body(context, arguments)
        context.expansion.consume_budget(limits.EXPANSION_COST)
        scope, callers = context.scope, context.expansion.callers
        context.scope = scope.get_child_scope(
            f"{self._scope_name}{context.state.allocate_serial_number(self._name)}", is_macro=True
        )
        context.expansion.callers = (*callers, context.location)
        try:
            context.run_nested_block(block, ExpansionFrame(context.location, f"in the macro {self._name}, called here"))
        except _ExitMacro:
            pass
        finally:
            context.expansion.callers = callers
            if context.scope.non_macro_scope is scope.non_macro_scope:  # otherwise the macro opened or closed a scope
                context.scope = scope

    def _expand_body(self, context: AssemblyContext, arguments: tuple[str, ...]) -> Block:
        values = (str(len(arguments)), *arguments)

        def get_argument(match: re.Match[str]) -> str:
            position = int(match[1]) if match[1].isdigit() else self._parameter_positions[match[1].upper()]
            return values[position] if position < len(values) else _MISSING_ARGUMENT

        lines: list[Line] = []
        for code, location in self._body:
            expanded, substitution_count = self._parameter_pattern.subn(get_argument, code)
            if substitution_count:
                context.expansion.consume_budget(limits.EXPANSION_COST + len(expanded) // 8)
                if len(expanded) > limits.MAX_LINE_LENGTH:
                    context.abort_build(
                        f"a line of {self._name} expands past the limit of {limits.MAX_LINE_LENGTH:,} characters"
                    )
            lines += split_logical_lines([(expanded, location)]) if "\\" in expanded else [(expanded, location)]
        return self._parser.parse_block(lines)


def _normalize_argument(text: str) -> str:
    """Strip enclosing double quotes, which only group `text`; otherwise convert the unquoted parts to upper case."""
    if text[0] == '"' and _STRING.fullmatch(text):
        return text[1:-1]
    return _UNQUOTED.sub(lambda match: match[1] or match[0].upper(), text)


def _split_mode_and_value(context: AssemblyContext, text: str) -> tuple[str, str]:
    if text[:1] in ("<", ">"):
        return "'#'", str(expressions.parse_expression(text)(context))
    return ("'#'", text[1:]) if text.startswith("#") else ("' '", text)


def split_definition_name(directive: str, label: str, operand: str) -> tuple[str, str]:
    """Return the name that `directive` defines (`label`, or the first word of `operand`) and the remaining text."""
    if label:
        return label, operand
    match = _NAME.match(operand)
    if match is None:
        raise SourceError(f"{directive} needs a name", directive)
    return match[0].upper(), operand[match.end() :].strip()


def parse_macro(parser: BlockParser, label: str, operand: str, body: list[Line]) -> Statement:
    """Return a statement that defines the macro with `label`, `operand` and `body`. `parser` parses its expansions."""
    name, signature = split_definition_name(".macro", label, operand)
    _reject_mnemonic_name(name)
    call = Macro(parser, name, signature, body).call

    def define_macro(context: AssemblyContext) -> None:
        context.define_symbol(name + CALLABLE_SUFFIX, 0, context.scope.non_macro_scope).invoke = partial(call, context)

    return create_action(define_macro)


def _reject_mnemonic_name(name: str) -> None:
    if name.lower() in MNEMONICS:
        raise SourceError(f"{name.lower()} is an instruction, so it cannot be the name of a macro", name)


def _exit_macro(context: AssemblyContext) -> None:
    if not context.expansion.callers:
        raise SourceError(".exitm is outside any macro")
    raise _ExitMacro


def parse_exit(_: str, __: str) -> Statement:
    """Return the statement for `.exitm`."""
    return create_action(_exit_macro)
