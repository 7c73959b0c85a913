"""`lmb`, `nmb` and `rmb`: MADS's virtual banks. A symbol can have a different value in each bank."""

from functools import partial

from retrokit.assembler.context import AssemblyContext, Statement
from retrokit.assembler.directives.invocations import call_macro
from retrokit.assembler.statement import Directive, create_action
from retrokit.assembler.syntax import expressions
from retrokit.assembler.syntax.lexer import split_words


def _parse_bank_switch(word: str, _: str, operand: str) -> Statement:
    fields = split_words(operand)
    bank_number = expressions.parse_expression(fields.pop(0).removeprefix("#") if word == "lmb" and fields else "0")

    def switch_bank(context: AssemblyContext) -> None:
        bank = context.counter.bank = context.counter.bank + 1 if word == "nmb" else bank_number(context)
        context.symbol_table.select_bank(bank)
        if "b" in context.state.options:
            call_macro(context, "@BANK_ADD", ",".join([f"'{word[0].upper()}'", *fields]))

    return create_action(switch_bank)


DIRECTIVES: dict[str, Directive] = {word: partial(_parse_bank_switch, word) for word in ("lmb", "nmb", "rmb")}
