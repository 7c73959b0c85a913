"""`opt`: assembler options."""

import re

from retrokit.assembler.context import AssemblyContext, Statement
from retrokit.assembler.statement import Directive, create_action
from retrokit.source.diagnostics import SourceError

_OPTIONS = re.compile(r"(?:[a-z?][-+],?)+")
_KNOWN_OPTIONS = "bcfhlmorst?"


def _parse_options(_: str, operand: str) -> Statement:
    text = "".join(operand.lower().split())
    if not _OPTIONS.fullmatch(text):
        raise SourceError("opt takes letters, each with + or -, such as h-f+", operand)
    settings = re.findall(r"(.)([-+])", text.replace(",", ""))
    for letter, sign in settings:
        if letter not in _KNOWN_OPTIONS:
            raise SourceError(f"there is no option {letter}", letter + sign)

    def set_options(context: AssemblyContext) -> None:
        options = context.state.options
        for letter, sign in settings:
            (options.add if sign == "+" else options.discard)(letter)
        context.emitter.writer.set_options("h" in options, "f" in options, "o" in options)

    return create_action(set_options)


DIRECTIVES: dict[str, Directive] = {"opt": _parse_options}
