"""Parses lines into blocks, including all multi-line constructs: conditionals, macros, repeats, types and arrays."""

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from retrokit.assembler.context import Action, Block, LineSyntax, Statement
from retrokit.assembler.directives import arrays, conditionals, macros, repeats, structures
from retrokit.assembler.directives.conditionals import ConditionalBranch
from retrokit.assembler.directives.defines import TextMacros
from retrokit.assembler.directives.labels import create_label_statement
from retrokit.assembler.line_parser import LineFields, parse_line, split_line
from retrokit.assembler.statement import create_error_statement
from retrokit.assembler.syntax.lexer import Line
from retrokit.errors import Location
from retrokit.source.diagnostics import SourceError

type _Statements = list[tuple[Statement, Location]]

_IF = frozenset([".if", "ift", ".ifdef", ".ifndef"])
_ELSE = frozenset([".else", "els"])
_ELSE_IF = frozenset([".elseif", ".elif", "eli"])
_END_IF = frozenset([".endif", ".fi", "eif"])
CLOSERS = {
    ".macro": (".endm", ".mend"),
    ".rept": (".endr", ".rend"),
    ".struct": (".ends", ".send"),
    ".enum": (".ende", ".eend"),
    ".array": (".enda", ".aend"),
    ".proc": (".endp", ".pend"),
    ".local": (".endl", ".lend"),
    ".pages": (".endpg", ".pgend"),
}
_OPENERS = {closer: opener for opener, closers in CLOSERS.items() for closer in closers}
_DEFINITION_PARSERS = {
    ".macro": macros.parse_macro,
    ".struct": structures.parse_structure,
    ".enum": structures.parse_enumeration,
    ".array": arrays.parse_array,
}
_MULTILINE_KEYWORDS = _IF | _ELSE | _ELSE_IF | _END_IF | {".rept"}
BLOCK_KEYWORDS = _MULTILINE_KEYWORDS.union(CLOSERS, _OPENERS)


class SourceParser:
    """The `BlockParser` of one build."""

    def __init__(self) -> None:
        self.text_macros = TextMacros()
        self.text_macro_bodies = self.text_macros.bodies
        self._file_cache: dict[Path | None, Block] = {}
        self.line_repeat_cache: dict[Line, Action] = {}

    def parse_file(self, path: Path | None, read_lines: Callable[[], list[Line]]) -> Block:
        """Return the cached block for `path`, or parse the result of `read_lines`. None denotes the main source."""
        if path not in self._file_cache:
            self._file_cache[path] = self.parse_block(read_lines())
        return self._file_cache[path]

    def define_text_macro(self, name: str, body: str) -> bool:
        """Define `name` as `body`, and return whether this is its first definition in the build."""
        self.text_macro_bodies[name] = body
        if name in self.text_macros.names:
            return False
        self.text_macros.names.add(name)
        self._file_cache.clear()  # cached lines that contain `name` were parsed without expanding it
        self.line_repeat_cache.clear()
        return True

    def parse_block(self, lines: Iterable[Line], syntax: LineSyntax | None = None) -> Block:
        """Return the block for `lines`. `syntax` replaces the line grammar, as in the body of a structure."""
        parse = self.text_macros.wrap_parser(_wrap_body_syntax(syntax) if syntax else parse_line)
        statements: _Statements = []
        open_conditionals: list[tuple[_Statements, Location, list[ConditionalBranch]]] = []
        remaining_lines = iter(lines)
        for code, location in remaining_lines:
            parsed = parse(code)
            if parsed is not None:
                for statement in parsed:
                    statements.append((statement, location))
                continue
            fields = split_line(code)
            word = fields.word
            if fields.label and word not in _DEFINITION_PARSERS:
                statements.append((create_label_statement(fields.label), location))
            if word in _IF:
                open_conditionals.append((statements, location, []))
            elif word in _END_IF and open_conditionals:
                statements, if_location, branches = open_conditionals.pop()
                statements.append((conditionals.create_conditional(branches), if_location))
                continue
            elif not ((word in _ELSE or word in _ELSE_IF) and open_conditionals):
                statements.append((self._parse_multiline_directive(fields, remaining_lines, syntax), location))
                continue
            branches = open_conditionals[-1][2]
            if branches and branches[-1].condition is None:
                open_conditionals[-1][0].append(
                    (create_error_statement(SourceError(f"{word} comes after this conditional's .else")), location)
                )
            condition = None if word in _ELSE else conditionals.parse_condition(word, fields.operand, self.text_macros)
            branches.append(ConditionalBranch(condition, Block(), location))
            statements = branches[-1].block.statements
        while open_conditionals:
            statements, if_location, branches = open_conditionals.pop()
            statements.append((conditionals.create_conditional(branches), if_location))
            statements.append((create_error_statement(SourceError("this conditional has no .endif")), if_location))
        return Block(statements)

    def _parse_multiline_directive(
        self, fields: LineFields, lines: Iterator[Line], syntax: LineSyntax | None
    ) -> Statement:
        word = fields.word
        try:
            if word in _DEFINITION_PARSERS:
                return _DEFINITION_PARSERS[word](self, fields.label, fields.operand, _consume_body(word, lines))
            if word == ".rept":
                return repeats.parse_repeat(self, fields.operand, _consume_body(word, lines), syntax)
        except SourceError as error:
            return create_error_statement(error)
        if word in _OPENERS or word in _MULTILINE_KEYWORDS:
            return create_error_statement(SourceError(f"{word} has no {_OPENERS.get(word, '.if')} before it", word))
        return create_error_statement(SourceError(f"{word} is not a directive", word))


def _wrap_body_syntax(syntax: LineSyntax) -> Callable[[str], tuple[Statement, ...] | None]:
    """Return a line parser that uses `syntax`, but leaves conditionals and repeats to the block parser."""

    def parse_body_line(code: str) -> tuple[Statement, ...] | None:
        if split_line(code).word in _MULTILINE_KEYWORDS:
            return None
        try:
            return syntax(code)
        except SourceError as error:
            return (create_error_statement(error),)

    return parse_body_line


def _consume_body(opener: str, lines: Iterator[Line]) -> list[Line]:
    """Consume and return `lines` up to the closer of `opener`.

    `.end` closes the innermost construct, except a macro.
    """
    body: list[Line] = []
    nested_openers: list[str] = []
    for line in lines:
        if "." in line[0]:
            fields = split_line(line[0])
            word = fields.word
            is_closer = (word == ".end" and opener != ".macro" and not nested_openers) or (
                word in CLOSERS[opener] and opener not in nested_openers
            )
            if is_closer:
                return [*body, (fields.label, line[1])] if fields.label else body
            if word in CLOSERS:
                nested_openers.append(word)
            elif nested_openers and (word == ".end" or _OPENERS.get(word) == nested_openers[-1]):
                nested_openers.pop()
        body.append(line)
    raise SourceError(f"this {opener} has no {CLOSERS[opener][0]}", opener)
