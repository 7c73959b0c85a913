"""Parses expressions and bracketed lists."""

from collections.abc import Callable

from retrokit.assembler.syntax.charsets import convert_to_screen_codes
from retrokit.errors import Location
from retrokit.quick.parser import ast
from retrokit.quick.parser.lexer import END, Lexer, Token
from retrokit.source.diagnostics import SourceError
from retrokit.source.literals import parse_integer_literal

MAX_NESTING_DEPTH = 50
_MAX_OPERAND_COUNT = 200
COMPARISONS = ("=", "<>", "<", ">", "<=", ">=")
FILE_FUNCTIONS = ("FILE", "FONT", "SPRITES", "BITMAP", "LEVELS", "GRIDS", "RMT")
_PRECEDENCE_LEVELS = (
    ("OR",),
    ("AND",),
    (),
    COMPARISONS,
    ("|",),
    ("^",),
    ("&",),
    ("<<", ">>"),
    ("+", "-"),
    ("*", "/", "MOD"),
)
_PRECEDENCE = {operator: strength for strength, operators in enumerate(_PRECEDENCE_LEVELS) for operator in operators}
_NUMBER_PREFIXES = {"$": 16, "%": 2}
_OPERAND_STARTS = ("name", "number", "character", "(", ".", "~", "!")


class ExpressionParser:
    """A precedence-climbing parser that reads from `lexer` and records comments and extensions in `module`."""

    def __init__(self, lexer: Lexer, module: ast.Module) -> None:
        self.lexer = lexer
        self.module = module
        self._depth = 0
        self._operand_count = 0

    def parse_expression(self) -> ast.Expression:
        """Parse an expression, and record the comment that follows it."""
        if not self._depth:
            self._operand_count = 0
        result = self._parse_binary(0)
        next_token = self.lexer.token
        if next_token.kind == END and next_token.text:
            self.module.trailing_comments.append((next_token.location, next_token.text))
        return result

    def parse_arguments(self) -> tuple[ast.Expression, ...]:
        """Parse [ '(' [ expression { ',' expression } ] ')' ]."""
        lexer = self.lexer
        if not lexer.accept_token("(") or lexer.accept_token(")"):
            return ()
        arguments = [self.parse_expression()]
        while lexer.accept_token(","):
            self._continue_line()
            arguments.append(self.parse_expression())
        lexer.expect_token(")")
        return tuple(arguments)

    def parse_variable(self, first_name: Token) -> ast.Name | ast.IndexOrCall:
        """Parse [ arguments ] { '.' name [ arguments ] } after the token `first_name`."""
        lexer = self.lexer
        parts = [ast.Name(first_name.location, first_name.text)]
        has_arguments = lexer.token.kind == "("
        arguments = self._parse_nested(self.parse_arguments) if has_arguments else ()
        while lexer.token.kind == "." and lexer.peek_token().kind == "name":
            lexer.consume_token()
            field = lexer.consume_token()
            parts.append(ast.Name(field.location, field.text))
            arguments += self._parse_nested(self.parse_arguments)
            self.module.field_accesses[first_name.location] = parts
        name = ".".join(part.name for part in parts)
        if has_arguments or arguments:
            return ast.IndexOrCall(first_name.location, name, arguments)
        return ast.Name(first_name.location, name)

    def parse_high_byte(self, location: Location) -> ast.HighByte:
        """Parse the name after the '/' at `location`."""
        name = self.lexer.expect_name("the name of a WORD after '/'")
        return ast.HighByte(location, ast.Name(name.location, name.text))

    def parse_range(self) -> ast.ValueRange:
        """Parse expression [ TO expression ]."""
        first = self.parse_expression()
        return ast.ValueRange(first, self.parse_expression() if self.lexer.accept_token("TO") else first)

    def parse_count_range(self) -> ast.ValueRange:
        """Parse a range of a LEGEND's COUNT, leaving a following OR unconsumed."""
        first = self._parse_binary(_PRECEDENCE["|"])
        return ast.ValueRange(first, self._parse_binary(_PRECEDENCE["|"]) if self.lexer.accept_token("TO") else first)

    def parse_loop_header(self) -> ast.LoopHeader:
        """Parse name '=' expression TO expression [ STEP expression ]."""
        name = self.lexer.expect_name("the name of a variable")
        self.lexer.expect_token("=")
        first = self.parse_expression()
        self.lexer.expect_token("TO")
        last = self.parse_expression()
        step = self.parse_expression() if self.lexer.accept_token("STEP") else None
        return ast.LoopHeader(variable=ast.Name(name.location, name.text), first=first, last=last, step=step)

    def parse_item(self) -> ast.Item:
        """Parse ( list or expression [ OF item ] ) [ FOR loop header ]."""
        location = self.lexer.token.location
        item: ast.Item
        if self.lexer.token.kind == "[":
            item = self._parse_nested(self.parse_item_list)
        else:
            item = self.parse_expression()
            if self.lexer.accept_token("OF"):
                item = ast.RepeatedItem(location, item, self._parse_nested(self.parse_item))
        return ast.Comprehension(location, item, self.parse_loop_header()) if self.lexer.accept_token("FOR") else item

    def parse_item_list(self) -> ast.ItemList:
        """Parse a bracketed list of initializer items."""
        location = self.lexer.token.location
        return ast.ItemList(location, tuple(self.parse_list(self.parse_item)))

    def parse_list[T](self, parse_element: Callable[[], T]) -> list[T]:
        """Parse a list in square brackets, and return the results of `parse_element`.

        Commas or line ends separate the elements, and the '[' may be on the next line. An element with a syntax error
        is reported and skipped.
        """
        lexer = self.lexer
        if lexer.token.kind == END:
            lexer.advance_line()
        opening = lexer.token.location
        lexer.expect_token("[")
        elements = []
        while not lexer.accept_token("]"):
            if lexer.token.kind == END:
                lexer.advance_line()
                if lexer.is_at_end or self._is_at_section_start():
                    raise SourceError.from_location(opening, "this '[' is never closed")
                continue
            self._operand_count = 0
            first_token = lexer.token
            with lexer.diagnostics:
                elements.append(parse_element())
                if not lexer.accept_token(",") and lexer.token.kind not in (END, "]"):
                    raise lexer.make_syntax_error("a comma")
                continue
            self.module.invalid_names.add(first_token.text)
            self._skip_item()
        return elements

    def _is_at_section_start(self) -> bool:
        word, next_kind = self.lexer.token.text, self.lexer.peek_token().kind
        if word in ("PROC", "INTER"):
            return next_kind == "name"
        return word in ("MAIN", "ENDMAIN", "BEGIN", "ENDPROC", "BYTE", "WORD", "ARRAY") and next_kind in (END, "[")

    def _skip_item(self) -> None:
        """Skip to the end of the line or list, and record the skipped names as invalid."""
        lexer = self.lexer
        depth = 0
        while lexer.token.kind != END and (depth or lexer.token.kind != "]"):
            depth += (lexer.token.kind == "[") - (lexer.token.kind == "]")
            self.module.invalid_names.add(lexer.consume_token().text)

    def _continue_line(self) -> None:
        if self.lexer.token.kind == END:
            self.lexer.advance_line(is_continuation=True)

    def _parse_nested[T](self, parse: Callable[[], T]) -> T:
        if self._depth == MAX_NESTING_DEPTH:
            raise SourceError.from_location(
                self.lexer.token.location, f"brackets nest deeper than the limit of {MAX_NESTING_DEPTH}"
            )
        self._depth += 1
        try:
            return parse()
        finally:
            self._depth -= 1

    def _parse_binary(self, min_precedence: int) -> ast.Expression:
        lexer = self.lexer
        left = self._parse_operand()
        while lexer.token.kind != END and _PRECEDENCE.get(lexer.token.text, -1) >= min_precedence:
            operator = lexer.consume_token()
            if operator.text in ("AND", "OR"):
                self._continue_line()
            if operator.text not in COMPARISONS:
                self.module.uses_extensions = True
            left = ast.OperatorExpression(
                location=operator.location,
                operator=operator.text,
                left=left,
                right=self._parse_binary(_PRECEDENCE[operator.text] + 1),
            )
            if operator.text in COMPARISONS and lexer.token.kind in COMPARISONS:
                raise SourceError.from_location(lexer.token.location, "comparisons do not chain; join them with AND")
        return left

    def _parse_operand(self) -> ast.Expression:
        lexer = self.lexer
        token = lexer.token
        kind, location = token.kind, token.location
        self._operand_count += 1
        if self._operand_count > _MAX_OPERAND_COUNT:
            raise SourceError.from_location(
                location, f"this expression has more than the limit of {_MAX_OPERAND_COUNT} operands"
            )
        if kind not in (*_OPERAND_STARTS, "text", "-", "/"):
            raise lexer.make_syntax_error("a value")
        lexer.consume_token()
        if kind == "name":
            if token.text == "NOT" and lexer.token.kind in _OPERAND_STARTS and "NOT" not in self.module.declared_names:
                return ast.OperatorExpression(
                    location=location,
                    operator="NOT",
                    left=None,
                    right=self._parse_nested(lambda: self._parse_binary(_PRECEDENCE["="])),
                )
            return self.parse_variable(token)
        if kind == "number":
            return ast.NumberLiteral(location, _parse_number(token), is_decimal=token.text.isdigit())
        if kind == "!":
            if lexer.token.kind != "number":
                raise lexer.make_syntax_error("a number after '!'")
            return ast.NumberLiteral(location, _parse_number(lexer.consume_token()), is_wide=True)
        if kind == "/":
            return self.parse_high_byte(location)
        if kind in ("text", "character"):
            return self._parse_quoted_literal(token)
        if kind == ".":
            return ast.ProcedureCall(
                location, lexer.expect_name("the name of a PROC").text, self._parse_nested(self.parse_arguments)
            )
        if kind == "(":
            inner_expression = self._parse_nested(self.parse_expression)
            lexer.expect_token(")")
            return inner_expression
        return ast.OperatorExpression(
            location=location,
            operator=kind,
            left=ast.NumberLiteral(location, 0) if kind == "-" else None,
            right=self._parse_nested(self._parse_operand),
        )

    def _has_file_function(self) -> bool:
        return any(token.text in FILE_FUNCTIONS for token in self.lexer.tokens)

    def _parse_quoted_literal(self, token: Token) -> ast.Expression:
        in_screen_codes = token.text[0] not in "\"'"
        characters = strip_quotes(token).encode("utf-8", "surrogateescape")
        is_unicode = not self.lexer.has_editor_header and any("\x80" <= code < "\udc80" for code in token.text)
        if is_unicode and not self._has_file_function():
            self.lexer.diagnostics.add_warning(
                token.location, "the Atari has no such character; this text holds its UTF-8 bytes"
            )
        if in_screen_codes:
            characters = convert_to_screen_codes(characters)
        if token.kind == "text":
            return ast.TextLiteral(token.location, characters, in_screen_codes)
        if len(characters) > 1:
            raise SourceError.from_location(token.location, "this character is not in ATASCII")
        return ast.NumberLiteral(token.location, characters[0])


def strip_quotes(token: Token) -> str:
    """Return the characters between the quotes of `token`. Raises SourceError if the closing quote is missing."""
    if token.kind == "text" and token.text.count('"') == 1:
        raise SourceError.from_location(token.location, "this text has no closing quote")
    return token.text[token.text.index(token.text[-1]) + 1 : -1]


def _parse_number(token: Token) -> int:
    text = token.text
    literal = text.replace(".", "0").replace("#", "1")  # the pixel notation of binary literals
    try:
        return parse_integer_literal(literal, _NUMBER_PREFIXES, max_bit_count=16)
    except ValueError:
        raise SourceError.from_location(token.location, f"{text[:20]} is not a number") from None
    except OverflowError:
        raise SourceError.from_location(token.location, f"{text[:20]} is larger than 65535") from None


def get_start_location(expression: ast.Item) -> Location:
    """Return the location at which `expression` starts. An operation's own location is that of its operator."""
    while isinstance(expression, ast.OperatorExpression) and expression.left is not None:
        expression = expression.left
    return expression.location
