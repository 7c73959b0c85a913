"""Tokenizes source one line at a time, because some lines (file names, assembly) must be read as raw text."""

import re
from typing import NamedTuple

from retrokit.errors import Location
from retrokit.source.diagnostics import DiagnosticCollector, SourceError

WHITESPACE = " \t\x7f\f\x1a\xa0"  # includes the ATASCII tab and the DOS end-of-file byte
_TOKEN_PATTERN = rf"""[{WHITESPACE}]*(?:
    (?P<text>(?:SCR)?"[^"]*"?)
  | (?P<character>(?:SCR)?'.')
  | (?P<name>[A-Z_][\w?{{name_characters}}]*)
  | (?P<number>\d\w*|\$\w+|%[01.\#]+)
  | (?P<symbol><<=|>>=|<<|>>|<>|><|=<|=>|\(\+|[-+&|^<>]=|[-+*/&|^~<>=()\[\],.;?!])
  | (?P<stray>[^{WHITESPACE}])
)"""
# By whether the file has the editor's header. V2.0's names may hold ^, which is otherwise an operator.
_TOKENS = {
    has_header: re.compile(
        _TOKEN_PATTERN.format(name_characters="^" * has_header), re.VERBOSE | re.IGNORECASE | re.ASCII
    )
    for has_header in (False, True)
}
_SYMBOL_SYNONYMS = {"><": "<>", "=<": "<=", "=>": ">=", "(+": "["}  # the magazine printed [ and ] as (+ and )+
END = "the end of the line"


class Token(NamedTuple):
    """A token. The `kind` of a symbol is the symbol itself; the `text` of an END token is the line's comment."""

    kind: str
    text: str
    location: Location

    def __str__(self) -> str:
        return END if self.kind == END else self.text if self.kind in ("name", "text") else f"'{self.text}'"


class Lexer:
    """A cursor over the tokens of `lines`. `token` is the current token, and `tokens` are those of its line.

    With `has_editor_header`, it tolerates what V2.0 does. `holds_line` tells if the line ends with PRINT's `;`.
    """

    def __init__(
        self,
        path: str,
        lines: list[str],
        diagnostics: DiagnosticCollector,
        first_line: int = 1,
        *,
        has_editor_header: bool = False,
    ) -> None:
        self.has_editor_header = has_editor_header
        self.holds_line = False
        self.path = path
        self.diagnostics = diagnostics
        self.line_number = first_line - 1
        self._lines = lines
        self._line_offset = first_line - 1
        self._parenthesis_depth = 0
        self.tokens = [Token(END, "", Location(path, first_line))]
        self.token_index = 0
        self.token = self.tokens[0]

    @property
    def is_at_end(self) -> bool:
        return self.line_number - self._line_offset > len(self._lines)

    def read_raw_line(self) -> tuple[str, Location] | None:
        """Advance to the next line and return its text and location, or None at the end of the file."""
        self.line_number += 1
        if self.is_at_end:
            return None
        return self._lines[self.line_number - self._line_offset - 1], Location(self.path, self.line_number)

    def advance_line(self, *, is_continuation: bool = False) -> None:
        """Advance to the first token of the next non-empty line. With `is_continuation`, parentheses stay open."""
        if not is_continuation:
            self._parenthesis_depth = 0
        self.token_index = 0
        while line := self.read_raw_line():
            self.tokens = self._tokenize_line(line[0])
            if len(self.tokens) > 1:
                break
        else:
            self.tokens = self.tokens[-1:]
        self.token = self.tokens[0]

    def get_remaining_text(self) -> str:
        """Return the text of the current line from the current token on."""
        return self._lines[self.line_number - self._line_offset - 1][self.token.location.column - 1 :]

    def consume_token(self) -> Token:
        """Return the current token, and advance unless it is END."""
        token = self.token
        if token.kind != END:
            self.token_index += 1
            self.token = self.tokens[self.token_index]
        return token

    def peek_token(self) -> Token:
        """Return the token after the current one, or END."""
        return self.tokens[min(self.token_index + 1, len(self.tokens) - 1)]

    def is_at(self, text: str) -> bool:
        """Return whether the current token is the word or symbol `text`."""
        return self.token.text == text and self.token.kind != END

    def accept_token(self, text: str) -> bool:
        """Consume the current token if it is `text`, and return whether it was."""
        if self.token.text == text and self.token.kind != END:
            self.consume_token()
            return True
        return False

    def expect_token(self, text: str) -> None:
        """Consume the token `text`, or raise SourceError."""
        if text == ")" and self.has_editor_header and self.token.kind == END:
            self.diagnostics.add_warning(self.token.location, "a ')' is missing here, which V2.0 accepts")
        elif not self.accept_token(text):
            raise self.make_syntax_error(text if text.isalpha() else f"'{text}'")

    def expect_name(self, description: str) -> Token:
        """Consume and return a name token, or raise a SourceError that expects `description`."""
        if self.token.kind != "name":
            raise self.make_syntax_error(description)
        return self.consume_token()

    def expect_line_end(self) -> None:
        """Raise SourceError unless the current token is END."""
        if self.token.kind == END:
            return
        if not self.has_editor_header:
            raise self.make_syntax_error(END)
        self.diagnostics.add_warning(self.token.location, "the rest of this line is ignored, as in V2.0")

    def make_syntax_error(self, expected: str) -> SourceError:
        """Return an error saying that the current token is not `expected`."""
        return SourceError.from_location(self.token.location, f"expected {expected}, found {self.token}")

    def _tokenize_line(self, line: str) -> list[Token]:
        tokens: list[Token] = []
        path, line_number = self.path, self.line_number
        self.holds_line = False
        for match in _TOKENS[self.has_editor_header].finditer(line):
            kind = match.lastgroup or ""
            text = match[kind]
            location = Location(path, line_number, match.start(kind) + 1)
            if kind == "name":
                text = text.upper()
            elif kind == "symbol":
                kind = text = _SYMBOL_SYNONYMS.get(text, text)
                if text == "*" and self._parenthesis_depth <= 0:
                    return [*tokens, Token(END, line[location.column :], location)]
                if text == ";":
                    self.holds_line = self._is_line_holder(line[: location.column - 1], line[location.column :])
                    return [*tokens, Token(END, "", location)]
                if text == "+" and self._parenthesis_depth < 0 and tokens and tokens[-1].kind == ")":
                    self._parenthesis_depth = 0
                    tokens[-1] = Token("]", "]", tokens[-1].location)
                    continue
                self._parenthesis_depth += (text == "(") - (text == ")")
            elif kind == "text" and text.count('"') == 1 and ")" in text:
                self.diagnostics.add_warning(
                    location, "this text has no closing quote; it is assumed to end at the last ')'"
                )
                quoted_text, bracket, rest = text.rpartition(")")
                tokens += [Token(kind, quoted_text + '"', location), Token(bracket, bracket, location)]
                self.holds_line = rest.startswith(";")
                break
            tokens.append(Token(kind, text, location))
        return [*tokens, Token(END, "", Location(path, line_number, len(line.rstrip()) + 1))]

    def _is_line_holder(self, before: str, after: str) -> bool:
        """Return whether a `;` between the texts `before` and `after` is the one that omits PRINT's line end."""
        return before.endswith(")") or (not self.has_editor_header and after.lstrip(WHITESPACE)[:1] in ("", "*", ";"))
