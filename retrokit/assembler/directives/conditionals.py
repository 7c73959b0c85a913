"""Conditional assembly: `.if`, `.ifdef` and their branches."""

from typing import NamedTuple

from retrokit.assembler.context import AssemblyContext, Block, Statement
from retrokit.assembler.directives.defines import TextMacros
from retrokit.assembler.statement import create_action
from retrokit.assembler.syntax import expressions
from retrokit.assembler.syntax.evaluation import EvaluationContext, Expression
from retrokit.errors import Location
from retrokit.source.diagnostics import SourceError

_SHORTHANDS = {".ifdef": ".def ", ".ifndef": "!.def "}


class ConditionalBranch(NamedTuple):
    """One branch of a conditional."""

    condition: Expression | None  # None for .else
    block: Block
    location: Location


def parse_condition(word: str, operand: str, text_macros: TextMacros) -> Expression:
    """Return the condition of the directive `word` with `operand`.

    Expansion of `text_macros` and syntax errors are deferred until the condition is evaluated.
    """
    if word not in _SHORTHANDS and text_macros.is_used_in(operand):
        return lambda context: expressions.parse_expression(text_macros.expand(operand))(context)
    try:
        return expressions.parse_expression(_SHORTHANDS.get(word, "") + operand)
    except SourceError as error:
        message, error_token = error.message, error.error_token

    def raise_parse_error(_: EvaluationContext) -> int:
        raise SourceError(message, error_token)

    return raise_parse_error


def create_conditional(branches: list[ConditionalBranch]) -> Statement:
    """Return a statement that runs the first of `branches` whose condition is true."""

    def run_selected_branch(context: AssemblyContext) -> None:
        for condition, block, context.location in branches:
            if condition is None or condition(context):
                context.run_nested_block(block)
                return

    return create_action(run_selected_branch)
