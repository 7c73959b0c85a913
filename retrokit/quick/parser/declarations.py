"""Parses a whole file: its declarations, and the headers and terminators of its routines."""

import re
from pathlib import Path
from typing import Literal

from retrokit.errors import Location, format_suggestion
from retrokit.quick.parser import ast
from retrokit.quick.parser.editor_file import strip_editor_header
from retrokit.quick.parser.expressions import ExpressionParser, strip_quotes
from retrokit.quick.parser.lexer import END, WHITESPACE, Lexer
from retrokit.quick.parser.statements import ROUTINE_ENDS, StatementParser
from retrokit.source.diagnostics import DiagnosticCollector, SourceError

_DECLARATION_KEYWORDS = ("BYTE", "WORD", "ARRAY", "SIGNED", "CONST", "LEGEND", "RECORD")
_FIELD_KEYWORDS = ("BYTE", "WORD", "SIGNED", "RECORD")
_SECTION_KEYWORDS = (*_DECLARATION_KEYWORDS, "INCLUDE", "MEMORY", "TYPE", "OLD", "MAIN", "PROC", "INTER")
_STORAGE_CLASSES: dict[str, ast.StorageClass] = {"IN": "IN", "OUT": "OUT", "LOCAL": "LOCAL"}
DECLARATION_WORDS = (*_SECTION_KEYWORDS, *_STORAGE_CLASSES, "BEGIN", "ALIGN", "WITHIN", "AT", "ENDTYPE")
_FILE_NAME = re.compile(rf'"[^"]*"|\(\+|\)\+|[\[\]*;]|[^{WHITESPACE},\[\]*;]+')
_SYMBOL_SYNONYMS = {"(+": "[", ")+": "]", ";": "*"}


def parse_file(path: Path, diagnostics: DiagnosticCollector) -> ast.Module:
    """Return the syntax tree of the file at `path`, and add its syntax errors to `diagnostics`."""
    lines, has_header = strip_editor_header(diagnostics.sources.read_lines(path))
    return _ModuleParser(Lexer(str(path), lines, diagnostics, has_editor_header=has_header)).parse_module()


class _ModuleParser:
    def __init__(self, lexer: Lexer) -> None:
        self.lexer = lexer
        self.diagnostics = lexer.diagnostics
        self.module = ast.Module()
        self.module.has_editor_header = lexer.has_editor_header
        self.expression_parser = ExpressionParser(lexer, self.module)
        self.statement_parser = StatementParser(self.expression_parser)

    def parse_module(self) -> ast.Module:
        """Parse the file. After an error, resume at the next section keyword."""
        lexer = self.lexer
        lexer.advance_line()
        self._skip_title()
        while not lexer.is_at_end:
            if lexer.token.text in ("MAIN", "PROC", "INTER"):
                self.module.routines.append(self._parse_routine())
                continue
            if lexer.has_editor_header and not self._is_at_section():
                self._skip_line("text outside declarations and routines is skipped, as in V2.0")
                continue
            line_number = lexer.line_number
            with self.diagnostics:
                self._parse_section()
                lexer.expect_line_end()
                lexer.advance_line()
                continue
            if lexer.line_number == line_number:
                lexer.advance_line()
            self._skip_to_keyword(_SECTION_KEYWORDS)
        return self.module

    def _is_at_section(self) -> bool:
        """Return whether the line starts a section. A title in an old listing may start with TYPE or RECORD."""
        if self.lexer.token.text in ("TYPE", "RECORD"):
            return [token.kind for token in self.lexer.tokens[1:3]] in (["name", END], ["name", "["])
        return self.lexer.token.text in _SECTION_KEYWORDS

    def _skip_title(self) -> None:
        lexer = self.lexer
        while not lexer.is_at_end and not self._is_at_section():
            if any(token.kind == "[" for token in lexer.tokens):
                return
            self._skip_line("text before the first declaration is skipped")

    def _skip_line(self, warning: str) -> None:
        token = self.lexer.token
        self.diagnostics.add_warning(token.location, warning + format_suggestion(token.text, _SECTION_KEYWORDS))
        self.lexer.advance_line()

    def _skip_to_keyword(self, keywords: tuple[str, ...]) -> None:
        lexer = self.lexer
        while not lexer.is_at_end and not (lexer.token_index == 0 and lexer.token.text in keywords):
            self.module.invalid_names.update(token.text for token in lexer.tokens)
            lexer.advance_line()

    def _parse_section(self) -> None:
        lexer = self.lexer
        keyword = lexer.token
        if keyword.text == "INCLUDE":
            self._parse_includes()
        elif lexer.accept_token("MEMORY"):
            self.module.memory_ranges += self.expression_parser.parse_list(self.expression_parser.parse_range)
        elif lexer.accept_token("TYPE"):
            self._parse_record_type()
        elif lexer.accept_token("OLD"):
            self.module.has_old_directive = True
        elif keyword.text in _DECLARATION_KEYWORDS:
            self.module.declarations += self._parse_declaration_block("GLOBAL")
        elif keyword.text in ("SIGN", "UNSIGN"):
            self.statement_parser.is_signed = lexer.consume_token().text == "SIGN"
        else:
            hint = (
                format_suggestion(keyword.text, _SECTION_KEYWORDS)
                or "; statements belong between MAIN and ENDMAIN, or in a routine"
            )
            raise SourceError.from_location(
                keyword.location, f"expected a declaration or a routine, found {keyword}{hint}"
            )

    def _parse_includes(self) -> None:
        """INCLUDE '[' { file name } ']', where a name is any run of visible characters."""
        lexer = self.lexer
        include_location = lexer.token.location
        column = include_location.column - 1 + len("INCLUDE")
        line: tuple[str, Location] | None = (
            " " * column + lexer.get_remaining_text()[len("INCLUDE") :],
            include_location,
        )
        is_list_open = False
        while line:
            for match in _FILE_NAME.finditer(line[0]):
                location = line[1]._replace(column=match.start() + 1)
                text = _SYMBOL_SYNONYMS.get(match[0], match[0])
                if text == "*":
                    break
                if is_list_open == (text == "["):
                    raise SourceError.from_location(
                        location, "INCLUDE takes a list of files in square brackets: INCLUDE [ GRAPH.LIB ]"
                    )
                if text == "]":
                    while lexer.token.kind != END:
                        lexer.consume_token()
                    return
                if is_list_open:
                    self.module.includes.append(ast.Name(location, text.strip('"')))
                is_list_open = True
            line = lexer.read_raw_line()
        raise SourceError.from_location(include_location, "this INCLUDE has no closing ']'")

    def _parse_record_type(self) -> None:
        """name { block } ENDTYPE"""
        lexer = self.lexer
        self.module.uses_extensions = True
        name = lexer.expect_name("the name of the type")
        fields: list[ast.VariableDeclaration] = []
        while not lexer.accept_token("ENDTYPE"):
            if lexer.token.kind == END and not lexer.is_at_end:
                lexer.advance_line()
            elif lexer.token.text in _FIELD_KEYWORDS and not lexer.is_at_end:
                fields += self._parse_variable_block("GLOBAL")
            else:
                raise lexer.make_syntax_error("a block of fields, such as BYTE [ X, Y ], or ENDTYPE")
        self.module.record_types.append(ast.RecordType(name.location, name.text, tuple(fields)))

    def _parse_declaration_block(self, storage_class: ast.StorageClass) -> list[ast.Declaration]:
        lexer = self.lexer
        if lexer.token.text in ("CONST", "LEGEND"):
            self.module.uses_extensions = True
            return [*self._parse_constants()] if lexer.consume_token().text == "CONST" else [self._parse_legend()]
        return [*self._parse_variable_block(storage_class)]

    def _parse_variable_block(self, storage_class: ast.StorageClass) -> list[ast.VariableDeclaration]:
        lexer = self.lexer
        record_type = None
        is_signed = lexer.accept_token("SIGNED")
        if not is_signed and lexer.accept_token("RECORD"):
            self.module.uses_extensions = True
            type_name = lexer.expect_name("the name of a TYPE")
            record_type, variable_type = ast.Name(type_name.location, type_name.text), ast.VariableType(1)
        elif not is_signed and lexer.accept_token("ARRAY"):
            variable_type = ast.VariableType(1, is_array=True, is_untyped=True)
        elif lexer.token.text in ("BYTE", "WORD"):
            variable_type = ast.VariableType(
                1 if lexer.consume_token().text == "BYTE" else 2, lexer.accept_token("ARRAY"), is_signed
            )
            self.module.uses_extensions |= variable_type.is_array or is_signed
        else:
            raise lexer.make_syntax_error("BYTE or WORD")
        return self.expression_parser.parse_list(
            lambda: self._parse_variable(storage_class, variable_type, record_type)
        )

    def _parse_declared_name(self) -> ast.Name:
        token = self.lexer.expect_name("a name")
        self.module.declared_names.add(token.text)
        return ast.Name(token.location, token.text)

    def _parse_variable(
        self, storage_class: ast.StorageClass, variable_type: ast.VariableType, record_type: ast.Name | None
    ) -> ast.VariableDeclaration:
        """name [ '(' [ length ] { ',' length } ')' ] [ '=' item ] [ AT address ] [ ALIGN n ] [ WITHIN n ]"""
        lexer, parse_expression = self.lexer, self.expression_parser.parse_expression
        location, name = self._parse_declared_name()
        if variable_type.is_array or record_type:
            self.statement_parser.array_names.add(name)
        length, row_lengths = None, []
        if has_dimensions := lexer.accept_token("("):
            if record_type:
                variable_type = variable_type._replace(is_array=True)
            if not variable_type.is_array:
                raise SourceError.from_location(
                    location, f"{name} has a length, so it belongs in a BYTE ARRAY or WORD ARRAY block"
                )
            length = None if lexer.token.kind in (",", ")") else parse_expression()
            while lexer.accept_token(","):
                row_lengths.append(parse_expression())
            lexer.expect_token(")")
            if variable_type.is_untyped and (row_lengths or length is None):
                raise SourceError.from_location(location, f"a plain ARRAY takes one length; make {name} a BYTE ARRAY")
        right_side = None
        if lexer.accept_token("="):
            if lexer.token.kind == END:
                lexer.advance_line()
            right_side = self.expression_parser.parse_item()
        load_address = parse_expression() if lexer.accept_token("AT") else None
        alignment = parse_expression() if lexer.accept_token("ALIGN") else None
        boundary = parse_expression() if lexer.accept_token("WITHIN") else None
        return ast.VariableDeclaration(
            location=location,
            name=name,
            storage_class=storage_class,
            type=variable_type,
            length=length,
            right_side=right_side,
            alignment=alignment,
            boundary=boundary,
            row_lengths=tuple(row_lengths),
            load_address=load_address,
            is_reference=storage_class == "IN" and has_dimensions and length is None and right_side is None,
            record_type=record_type,
        )

    def _parse_constants(self) -> list[ast.ConstantDeclaration]:
        """Parse a CONST list. A name without a value is the previous constant plus 1, or 0 if it is first."""
        base: ast.Expression = ast.NumberLiteral(self.lexer.token.location, -1)
        offset = 0

        def parse_constant() -> ast.ConstantDeclaration:
            nonlocal base, offset
            location, name = self._parse_declared_name()
            if self.lexer.accept_token("="):
                base, offset = ast.Name(location, name), 0
                return ast.ConstantDeclaration(location, name, self.expression_parser.parse_expression())
            offset += 1
            return ast.ConstantDeclaration(
                location,
                name,
                ast.OperatorExpression(
                    location=location, operator="+", left=base, right=ast.NumberLiteral(location, offset)
                ),
            )

        return self.expression_parser.parse_list(parse_constant)

    def _parse_legend(self) -> ast.LegendDeclaration:
        location, name = self._parse_declared_name()
        return ast.LegendDeclaration(location, name, tuple(self.expression_parser.parse_list(self._parse_legend_entry)))

    def _parse_legend_entry(self) -> ast.LegendEntry:
        """( character | text ) '=' expression [ COUNT range { OR range } ]"""
        lexer = self.lexer
        if lexer.token.kind not in ("character", "text"):
            raise lexer.make_syntax_error("a character in quotes")
        key = lexer.consume_token()
        lexer.expect_token("=")
        value = self.expression_parser.parse_expression()
        counts: list[ast.ValueRange] = []
        while lexer.accept_token("OR" if counts else "COUNT"):
            counts.append(self.expression_parser.parse_count_range())
        return ast.LegendEntry(location=key.location, characters=strip_quotes(key), value=value, counts=tuple(counts))

    def _parse_routine(self) -> ast.RoutineDefinition:
        lexer = self.lexer
        opener = lexer.consume_token()
        name = opener.text
        with self.diagnostics:
            if opener.text != "MAIN":
                name = lexer.expect_name("the routine's name").text
            if lexer.token.kind == "(":
                raise SourceError.from_location(
                    lexer.token.location, "parameters go on lines of their own: IN BYTE [ X, Y ]"
                )
            lexer.expect_line_end()
        lexer.advance_line()
        declarations = [] if opener.text == "MAIN" else self._parse_routine_declarations()
        starts_signed = self.statement_parser.is_signed
        body, labels = self.statement_parser.parse_body()
        closer = lexer.token
        terminators = ("ENDVBI", "ENDDLI") if opener.text == "INTER" else (f"END{opener.text}",)
        report_problem = self.diagnostics.add_warning if lexer.has_editor_header else self.diagnostics.add_error
        if lexer.is_at_end or closer.text not in ROUTINE_ENDS:
            report_problem(opener.location, f"this {opener.text} has no {' or '.join(terminators)}")
        else:
            if lexer.consume_token().text not in terminators:
                report_problem(
                    closer.location, f"{opener.text} ends with {' or '.join(terminators)}, not {closer.text}"
                )
            with self.diagnostics:
                lexer.expect_line_end()
            lexer.advance_line()
        kind: Literal["main", "proc", "vbi", "dli"] = "main" if opener.text == "MAIN" else "proc"
        if opener.text == "INTER":
            kind = "dli" if closer.text == "ENDDLI" else "vbi"
        return ast.RoutineDefinition(
            location=opener.location,
            name=name,
            kind=kind,
            declarations=declarations,
            body=body,
            end_location=closer.location,
            labels=labels,
            starts_signed=starts_signed,
        )

    def _parse_routine_declarations(self) -> list[ast.Declaration]:
        """{ IN | OUT | LOCAL | block } BEGIN"""
        lexer = self.lexer
        declarations: list[ast.Declaration] = []
        storage_class: ast.StorageClass = "LOCAL"
        while not lexer.is_at_end:
            if lexer.token.kind == END:
                lexer.advance_line()
            elif lexer.token.text in _STORAGE_CLASSES:
                storage_class = _STORAGE_CLASSES[lexer.consume_token().text]
                lexer.accept_token(":")
            elif lexer.token.text in _DECLARATION_KEYWORDS:
                with self.diagnostics:
                    declarations += self._parse_declaration_block(storage_class)
                    continue
                self._skip_to_keyword((*_SECTION_KEYWORDS, *_STORAGE_CLASSES, "BEGIN", *ROUTINE_ENDS))
            else:
                with self.diagnostics:
                    lexer.expect_token("BEGIN")
                    lexer.expect_line_end()
                    lexer.advance_line()
                break
        return declarations
