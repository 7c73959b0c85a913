"""Symbol definitions: labels, `equ`, `set` and `.def`."""

import re
from functools import partial

from retrokit.assembler.context import AssemblyContext, Statement
from retrokit.assembler.directives import arrays
from retrokit.assembler.statement import Directive, create_action, create_final_action
from retrokit.assembler.symbols import Scope
from retrokit.assembler.syntax import expressions
from retrokit.assembler.syntax.expressions import wrap_to_int32
from retrokit.assembler.syntax.lexer import NAME
from retrokit.assembler.syntax.symbol_references import find_callable
from retrokit.source.diagnostics import SourceError

_NAME = re.compile(NAME)
_DEFINITION = re.compile(rf"(:?{NAME})\s*(?:([-+]?=|\+\+|--|equ\b)\s*(.*))?", re.I | re.S)


def create_label_statement(name: str, is_label_only: bool = False) -> Statement:
    """Return a statement that defines the label `name`.

    `is_label_only` means that the line has no other statement. As in MADS, `opt r+` does not track the constants of a
    move that shares its line with a label.
    """
    if name == "@":
        return create_action(_define_anonymous_label)

    def define_plain_label(context: AssemblyContext) -> None:
        context.define_label(name)
        context.state.last_label = name
        if not is_label_only:
            context.state.untracked_move_pc = context.counter.pc

    def define_global_or_temporary_label(context: AssemblyContext) -> None:
        scope = context.symbol_table.root if name[0] == ":" else None
        context.define_label(context.qualify_temporary_label(name.lstrip(":")), scope, is_mutable="?" in name[:2])
        if not is_label_only:
            context.state.untracked_move_pc = context.counter.pc

    return create_action(define_global_or_temporary_label if name[0] in ":?" else define_plain_label)


def _define_anonymous_label(context: AssemblyContext) -> None:
    context.define_label(f"{context.state.anonymous_label_count}@", context.symbol_table.root)
    context.state.anonymous_label_count += 1


def create_unindented_word_check(name: str, is_statement: bool) -> Statement:
    """Return a statement that warns if the label `name`, alone in column 1, is probably meant as a statement.

    That is so if `is_statement` is set, or if a macro or procedure has that name.
    """

    def check_label(context: AssemblyContext) -> None:
        if is_statement or find_callable(context, name):
            word = name.lower()
            context.report_warning(
                f"a word in column 1 is a label and emits nothing: put a space before {word}, or a colon after it", name
            )

    return create_final_action(check_label)


def _create_assignment(label: str, formula: str, is_mutable: bool, escapes_macro_scope: bool) -> Statement:
    value = expressions.parse_value(formula)
    is_constant = isinstance(value, int)
    is_self_referential = not is_constant and label.lstrip(":") in _NAME.findall(formula.upper())
    name = label.lstrip(":")
    is_mutable |= name[0] == "?"
    evaluate = expressions.to_expression(value)

    def assign_value(context: AssemblyContext) -> None:
        unresolved_count = context.symbol_table.unresolved_count
        number = evaluate(context)
        scope: Scope = context.symbol_table.root if label[0] == ":" else context.scope
        if escapes_macro_scope:
            scope = scope.non_macro_scope
        qualified_name = context.qualify_temporary_label(name)
        if is_self_referential and is_mutable and qualified_name not in scope.own_symbols:
            # The next pass must also start from the outer symbol.
            context.symbol_table.mark_transient(scope, qualified_name)
        symbol = context.define_symbol(qualified_name, wrap_to_int32(number), scope, is_mutable)
        symbol.is_resolved = context.symbol_table.unresolved_count == unresolved_count
        symbol.load_offset = context.counter.load_offset
        symbol.formula = None if is_constant else (context.scope, formula)

    return create_action(assign_value)


def _parse_assignment(word: str, label: str, operand: str, escapes_macro_scope: bool = False) -> Statement:
    if not label:
        raise SourceError(f"{word} needs a name before it", word)
    if word in ("=", "equ", "set"):
        if ".array" in operand.lower():
            return arrays.parse_array_at(label, operand)
        return _create_assignment(label, operand, word == "set", escapes_macro_scope)
    if "?" not in label[:2]:
        raise SourceError(f"{word} works only on a temporary label, whose name starts with ?", word)
    return _create_assignment(label, f"{label}{word[0]}[{operand if word[1] == '=' else 1}]", True, escapes_macro_scope)


def _parse_def(_: str, operand: str) -> Statement:
    match = _DEFINITION.fullmatch(operand)
    if match is None:
        raise SourceError("expected .def NAME or .def NAME = VALUE", operand)
    return _parse_assignment((match[2] or "=").lower(), match[1].upper(), match[3] or "*", escapes_macro_scope=True)


ASSIGNMENT_OPERATORS = ("=", "equ", "set", "+=", "-=", "++", "--")
DIRECTIVES: dict[str, Directive] = {
    ".def": _parse_def,
    **{word: partial(_parse_assignment, word) for word in ASSIGNMENT_OPERATORS},
}
