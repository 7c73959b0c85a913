"""Parses statements. After a syntax error, parsing resumes at the next line."""

from collections.abc import Callable

from retrokit.errors import Location
from retrokit.quick.parser import ast
from retrokit.quick.parser.expressions import MAX_NESTING_DEPTH, ExpressionParser
from retrokit.quick.parser.lexer import END, WHITESPACE, Token
from retrokit.source.diagnostics import SourceError

ROUTINE_ENDS = ("ENDMAIN", "ENDPROC", "ENDVBI", "ENDDLI")
_ROUTINE_STARTS = ("MAIN", "PROC", "INTER")
# The keywords that end a statement list in each kind of block. The last one closes the block.
_BLOCK_TERMINATORS = {
    "IF": ("ELSEIF", "ELSE", "ENDIF"),
    "SELECT": ("CASE", "ELSE", "ENDSELECT"),
    "WHILE": ("WEND",),
    "REPEAT": ("UNTIL",),
    "FOR": ("NEXT",),
}
_OPENER_BY_TERMINATOR = {word: opener for opener, words in reversed(_BLOCK_TERMINATORS.items()) for word in words}
_KEYWORDS_WITH_EXPRESSION = ("IF", "ELSEIF", "WHILE", "UNTIL", "SELECT", "CASE", "RETURN")
_ASSIGNMENT_OPERATORS = ("=", "+=", "-=", "&=", "|=", "^=", "<<=", ">>=")
KEYWORDS = (*_BLOCK_TERMINATORS, *_OPENER_BY_TERMINATOR, *ROUTINE_ENDS, "ASM", "RETURN", "EXIT", "CONTINUE")


class StatementParser:
    """Parses routine bodies. `is_signed` tracks SIGN and UNSIGN in source order, across routines."""

    def __init__(self, expression_parser: ExpressionParser) -> None:
        self.expression_parser = expression_parser
        self.lexer = expression_parser.lexer
        self.module = expression_parser.module
        self.array_names: set[str] = set()
        self.is_signed = False
        self._labels: list[ast.LabelStatement] = []
        self._open_blocks: list[Token] = []
        self._misaligned_opener: Token | None = None

    def parse_body(self) -> tuple[ast.Block, list[ast.LabelStatement]]:
        """Parse up to the end of the routine or the start of the next one, and return the statements and labels."""
        self._labels = []
        self._misaligned_opener = None
        return self._parse_block(), self._labels

    def _peek_keyword(self) -> str:
        """Return the name that starts the current statement, or "" if there is none or it is an assignment target."""
        token = self.lexer.token
        return "" if token.kind != "name" or self._is_assignment() else token.text

    def _is_assignment(self) -> bool:
        tokens, index = self.lexer.tokens, self.lexer.token_index + 1
        name = self.lexer.token.text
        if tokens[index].kind in ("(", ".") and name in _KEYWORDS_WITH_EXPRESSION and name not in self.array_names:
            return False
        while tokens[index].kind == "(" or (tokens[index].kind == "." and tokens[index + 1].kind == "name"):
            if tokens[index].kind == ".":
                index += 2
                continue
            depth = 1
            while depth and tokens[index + 1].kind != END:
                index += 1
                depth += (tokens[index].kind == "(") - (tokens[index].kind == ")")
            index += 1
        kind = tokens[index].kind
        return kind in _ASSIGNMENT_OPERATORS or (kind in ("+", "-") and tokens[index + 1].kind == END)

    def _parse_block(self) -> ast.Block:
        lexer = self.lexer
        block: ast.Block = []
        while not lexer.is_at_end:
            keyword = self._peek_keyword()
            if keyword in ROUTINE_ENDS or keyword in _ROUTINE_STARTS:
                break
            if keyword in _OPENER_BY_TERMINATOR:
                if any(keyword in _BLOCK_TERMINATORS[opener.text] for opener in self._open_blocks):
                    break
                lexer.diagnostics.add_error(lexer.token.location, f"{keyword} without {_OPENER_BY_TERMINATOR[keyword]}")
                lexer.advance_line()
            elif keyword in _BLOCK_TERMINATORS:
                block.append(self._parse_compound_statement())
            else:
                block += self._parse_line(lambda: [self._parse_simple_statement()], [])
        return block

    def _parse_line[T](self, parse: Callable[[], T], fallback: T) -> T:
        """Return the result of `parse`, or `fallback` if it fails, and advance to the next line in either case."""
        with self.lexer.diagnostics:
            fallback = parse()
            self.lexer.expect_line_end()
        self.lexer.advance_line()
        return fallback

    def _parse_expression_line(self) -> ast.Expression:
        fallback: ast.Expression = ast.InvalidExpression(self.lexer.token.location)
        return self._parse_line(self.expression_parser.parse_expression, fallback)

    def _finish_line(self) -> None:
        self._parse_line(lambda: None, None)

    def _parse_simple_statement(self) -> ast.Statement:
        lexer, expression_parser = self.lexer, self.expression_parser
        keyword = self._peek_keyword()
        if keyword in _BLOCK_TERMINATORS or keyword in _OPENER_BY_TERMINATOR:
            raise SourceError.from_location(lexer.token.location, f"{keyword} cannot follow THEN; use IF ... ENDIF")
        if lexer.token.kind not in ("name", ".", "-", "?", "/"):
            raise lexer.make_syntax_error("a statement")
        first_token = lexer.consume_token()
        location = first_token.location
        if first_token.kind == ".":
            return ast.ProcedureCall(
                location, lexer.expect_name("the name of a PROC").text, expression_parser.parse_arguments()
            )
        if first_token.kind == "-":
            number = expression_parser.parse_expression()
            if not isinstance(number, ast.NumberLiteral):
                raise SourceError.from_location(location, "a label is a minus sign and a number, such as -10")
            self._labels.append(ast.LabelStatement(location, number.value))
            return self._labels[-1]
        if first_token.kind in ("name", "/") and not keyword:
            return self._parse_assignment(first_token)
        if keyword == "ASM":
            return self._parse_asm(first_token)
        if keyword == "RETURN":
            return ast.Command(
                location, keyword, () if lexer.token.kind == END else (expression_parser.parse_expression(),)
            )
        if keyword in ("SIGN", "UNSIGN"):
            self.is_signed = keyword == "SIGN"
        arguments = expression_parser.parse_arguments()
        if keyword in ("DATA", "INLINE"):
            return ast.Command(
                location=location, name=keyword, arguments=arguments, items=expression_parser.parse_item_list()
            )
        keyword = keyword or "PRINT"
        return ast.Command(
            location=location,
            name=keyword,
            arguments=arguments,
            items=None,
            omits_newline=keyword in ("PRINT", "LPT") and lexer.holds_line,
        )

    def _parse_assignment(self, name: Token) -> ast.Assignment:
        parser = self.expression_parser
        target = parser.parse_high_byte(name.location) if name.kind == "/" else parser.parse_variable(name)
        if self.lexer.token.kind not in ("+", "-", *_ASSIGNMENT_OPERATORS):
            raise self.lexer.make_syntax_error("'='")
        operator = self.lexer.consume_token()
        if operator.kind in ("+", "-"):
            return ast.Assignment(
                location=name.location,
                target=target,
                operator=operator.kind,
                value=ast.NumberLiteral(operator.location, 1),
            )
        return ast.Assignment(
            location=name.location,
            target=target,
            operator=operator.kind[:-1],
            value=self.expression_parser.parse_expression(),
        )

    def _parse_asm(self, opener: Token) -> ast.AsmStatement:
        self.module.uses_extensions = True
        self.lexer.expect_line_end()
        lines: list[tuple[str, Location]] = []
        while line := self.lexer.read_raw_line():
            if line[0].strip(WHITESPACE).upper().startswith("ENDASM"):
                return ast.AsmStatement(opener.location, lines)
            lines.append(line)
        raise SourceError.from_location(opener.location, "this ASM has no ENDASM")

    def _parse_compound_statement(self) -> ast.Statement:
        opener = self.lexer.consume_token()
        if len(self._open_blocks) == MAX_NESTING_DEPTH:
            self.lexer.diagnostics.add_error(
                opener.location, f"blocks nest deeper than the limit of {MAX_NESTING_DEPTH}"
            )
            self.lexer.diagnostics.raise_on_errors()
        self.module.uses_extensions |= opener.text in ("FOR", "SELECT")
        parsers: dict[str, Callable[[Token], ast.Statement]] = {
            "IF": self._parse_if,
            "SELECT": self._parse_select,
            "WHILE": self._parse_while,
            "REPEAT": self._parse_repeat,
            "FOR": self._parse_for,
        }
        self._open_blocks.append(opener)
        statement = parsers[opener.text](opener)
        self._open_blocks.pop()
        return statement

    def _close_block(self, opener: Token) -> bool:
        """Consume the terminator of the block `opener` and return True, or report the unclosed block."""
        closer = _BLOCK_TERMINATORS[opener.text][-1]
        token = self.lexer.token
        if self._peek_keyword() == closer:
            if token.location.column < opener.location.column and not self._misaligned_opener:
                self._misaligned_opener = opener
            self.lexer.consume_token()
            return True
        # An unclosed inner block consumes its parent's terminator. Only indentation shows which block is unclosed.
        misaligned_opener, self._misaligned_opener = self._misaligned_opener, None
        if misaligned_opener and misaligned_opener.text == opener.text and misaligned_opener.location > opener.location:
            opener = misaligned_opener
        end_description = (
            "the end of the file" if self.lexer.is_at_end else f"{token.text} on line {token.location.line}"
        )
        self.lexer.diagnostics.add_error(
            opener.location, f"this {opener.text} has no {closer} before {end_description}"
        )
        return False

    def _parse_if(self, opener: Token) -> ast.IfStatement:
        lexer = self.lexer
        condition: ast.Expression = ast.InvalidExpression(opener.location)
        with lexer.diagnostics:
            condition = self.expression_parser.parse_expression()
            if not lexer.is_at("THEN"):
                lexer.expect_line_end()
        while lexer.token.kind != END and not lexer.is_at("THEN"):
            lexer.consume_token()
        if lexer.accept_token("THEN") and lexer.token.kind != END:
            self.module.uses_extensions = True
            body: ast.Block = self._parse_line(lambda: [self._parse_simple_statement()], [])
            return ast.IfStatement(opener.location, [ast.IfClause(opener.location, condition, body)], [])
        lexer.advance_line()
        branches = [ast.IfClause(opener.location, condition, self._parse_block())]
        while self._peek_keyword() == "ELSEIF":
            branches.append(
                ast.IfClause(lexer.consume_token().location, self._parse_expression_line(), self._parse_block())
            )
        return ast.IfStatement(opener.location, branches, self._parse_else(opener))

    def _parse_else(self, opener: Token) -> ast.Block:
        block: ast.Block = []
        if self._peek_keyword() == "ELSE":
            self.lexer.consume_token()
            if self.lexer.is_at("IF"):
                self.lexer.diagnostics.add_error(self.lexer.token.location, "write ELSEIF as one word")
                self.lexer.advance_line()
            else:
                self._finish_line()
            block = self._parse_block()
        if self._close_block(opener):
            self._finish_line()
        return block

    def _parse_select(self, opener: Token) -> ast.SelectStatement:
        subject = self._parse_expression_line()
        if stray_statements := self._parse_block():
            self.lexer.diagnostics.add_error(stray_statements[0].location, "expected CASE after SELECT")
        cases = []
        while self._peek_keyword() == "CASE":
            cases.append(
                ast.CaseClause(
                    self.lexer.consume_token().location,
                    self._parse_line(self._parse_case_values, ()),
                    self._parse_block(),
                )
            )
        return ast.SelectStatement(
            location=opener.location, subject=subject, cases=cases, else_body=self._parse_else(opener)
        )

    def _parse_case_values(self) -> tuple[ast.ValueRange, ...]:
        values = [self.expression_parser.parse_range()]
        while self.lexer.accept_token(","):
            values.append(self.expression_parser.parse_range())
        return tuple(values)

    def _parse_while(self, opener: Token) -> ast.WhileStatement:
        loop = ast.WhileStatement(opener.location, self._parse_expression_line(), self._parse_block())
        if self._close_block(opener):
            self._finish_line()
        return loop

    def _parse_repeat(self, opener: Token) -> ast.RepeatStatement:
        self._finish_line()
        body = self._parse_block()
        until = self._parse_expression_line() if self._close_block(opener) else ast.InvalidExpression(opener.location)
        return ast.RepeatStatement(opener.location, body, until)

    def _parse_for(self, opener: Token) -> ast.ForStatement:
        header = self._parse_line(self.expression_parser.parse_loop_header, None)
        loop = ast.ForStatement(
            location=opener.location, header=header, body=self._parse_block(), end_location=self.lexer.token.location
        )
        if self._close_block(opener):
            if header:
                self.lexer.accept_token(header.variable.name)
            self._finish_line()
        return loop
