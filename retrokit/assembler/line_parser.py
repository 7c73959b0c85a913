"""Splits one line into label, keyword and operand, and dispatches on the keyword."""

import re
from functools import lru_cache
from typing import NamedTuple

from retrokit.assembler import limits
from retrokit.assembler.context import Statement
from retrokit.assembler.directives import (
    banks,
    binaries,
    control_flow,
    data,
    defines,
    graphics,
    includes,
    invocations,
    labels,
    messages,
    options,
    repeats,
    scopes,
    segments,
    unsupported,
    variables,
)
from retrokit.assembler.directives.macros import parse_exit
from retrokit.assembler.encoding.mnemonics import MNEMONICS, OPERANDLESS_MNEMONICS, is_instruction, parse_instruction
from retrokit.assembler.statement import Directive, create_error_statement
from retrokit.assembler.syntax.expressions import CACHE_SIZE
from retrokit.assembler.syntax.lexer import NAME
from retrokit.source.diagnostics import SourceError

_DIRECTIVES: dict[str, Directive] = {
    **banks.DIRECTIVES,
    **binaries.DIRECTIVES,
    **control_flow.DIRECTIVES,
    **data.DIRECTIVES,
    **graphics.DIRECTIVES,
    **includes.DIRECTIVES,
    **labels.DIRECTIVES,
    **messages.DIRECTIVES,
    **options.DIRECTIVES,
    **segments.DIRECTIVES,
    **scopes.DIRECTIVES,
    **defines.DIRECTIVES,
    **variables.DIRECTIVES,
    **unsupported.DIRECTIVES,
    ":": repeats.parse_repeated_line,
    ".exitm": parse_exit,
    ".exit": parse_exit,
}
_CONDITIONALS = ("ift", "eli", "els", "eif")
_RESERVED_WORDS = frozenset([*MNEMONICS, *_DIRECTIVES, *_CONDITIONALS])
_COMPLETE_STATEMENTS = frozenset([*OPERANDLESS_MNEMONICS, "els"])  # not `end`, which is a common label
_EXCLUDABLE_WORDS = frozenset(
    ["dta", "ins", "icl", "org", "run", "ini", "opt", "ert"]
)  # MADS treats these as mnemonics
# These directives define the line's label themselves.
_LABEL_DEFINING_DIRECTIVES = frozenset([*labels.ASSIGNMENT_OPERATORS, ".proc", ".local"])

_LINE = re.compile(
    rf"(?:({NAME})(::?(?![0-9]))?)?\s*([A-Za-z_?@][A-Za-z0-9_?@.:]*|[.#][A-Za-z][A-Za-z0-9]*|[-+]?=|\+\+|--|:|)\s*(.*)",
    re.S,
)
_ASSIGNMENT = re.compile(
    r"[-+]?=|\+\+$|--$|(?:equ|set)(?:\s|[$%(\[*'\"])|\.(?:proc|local|macro|struct|enum|array)\b", re.I
)


class LineFields(NamedTuple):
    """The syntactic fields of one line."""

    label: str  # upper case; a ":" prefix marks a global label
    word: str  # the mnemonic, directive or macro name, in lower case
    operand: str
    outer_label: str = ""  # the first label, if the line has two


def is_reserved(name: str) -> bool:
    """Return whether `name` is a mnemonic or a directive."""
    return name.lower() in _RESERVED_WORDS


def list_reserved_words() -> frozenset[str]:
    """Return the mnemonics and the single-line directives, in lower case."""
    return _RESERVED_WORDS


def split_line(code: str, depth: int = 0) -> LineFields:
    """Return the fields of `code`. `depth` is the number of labels already removed from the line."""
    label, colons, word, operand = _LINE.fullmatch(code).groups("")  # type: ignore[union-attr]
    label = (":" + label if colons == "::" else label).upper()
    lowered_word = word.lower()
    if lowered_word in _RESERVED_WORDS or depth == limits.MAX_LABELS_PER_LINE:
        return LineFields(label, lowered_word, operand)
    if lowered_word == ".nowarn":
        inner = split_line(" " + operand, depth + 1)
        return inner._replace(outer_label=label) if inner.label else inner._replace(label=label)
    if (
        word
        and word[0] not in ".#"
        and not is_instruction(lowered_word)
        and (":" in word or _ASSIGNMENT.match(operand))
    ):
        name, colon, rest = word.partition(":")  # an indented label
        if ":" not in rest.lstrip(":") or is_instruction(rest.lstrip(":").lower()):
            return split_line(f"{name}{colon}{rest} {operand}", depth + 1)._replace(outer_label=label)
    return LineFields(label, lowered_word, operand)


@lru_cache(CACHE_SIZE)
def parse_line(code: str) -> tuple[Statement, ...] | None:
    """Return the statements of `code`, or None if its keyword belongs to a multi-line construct or is unknown."""
    label, word, operand, outer_label = split_line(code)
    statements: tuple[Statement, ...] = ()
    if outer_label:
        statements += (labels.create_label_statement(outer_label),)
    if label and word not in _LABEL_DEFINING_DIRECTIVES:
        statements += (labels.create_label_statement(label, is_label_only=not word),)
    try:
        if word in _DIRECTIVES:
            statement = _DIRECTIVES[word](label, operand)
            return (*statements, statement._replace(is_excludable=True) if word in _EXCLUDABLE_WORDS else statement)
        if ":" in word:
            return statements + invocations.parse_joined(word, operand)
        if is_instruction(word):
            return (*statements, parse_instruction(word, operand))
        if word[:1] in (".", "#") or word in _CONDITIONALS:
            return None
        if word:
            return (*statements, invocations.parse_call(label, word.upper(), operand))
        if operand and operand[0] != "*":
            raise _create_syntax_error(label, operand)
        if label and ":" not in code:
            return (*statements, labels.create_unindented_word_check(label, label.lower() in _COMPLETE_STATEMENTS))
    except SourceError as error:
        fallback_label = (labels.create_label_statement(label),) if label and word in _LABEL_DEFINING_DIRECTIVES else ()
        return (*statements, *fallback_label, create_error_statement(error))
    return statements


def _create_syntax_error(label: str, operand: str) -> SourceError:
    if is_reserved(label):
        return SourceError(f"a word in column 1 is a label: put a space before {label.lower()}", label)
    return SourceError(f"expected an instruction or a directive, not '{operand[:40]}'", operand)
