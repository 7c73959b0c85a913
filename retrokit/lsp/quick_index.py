"""Resolves the names in the syntax trees of a QUICK program, including routines that the build does not reach."""

import re
from collections import ChainMap, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import cache, cached_property
from itertools import chain
from math import prod

from retrokit.errors import Location
from retrokit.lsp.assembly_scanner import strip_comments
from retrokit.lsp.symbol_index import Definition, DefinitionKind, Occurrence, SymbolIndex
from retrokit.program import Program
from retrokit.quick.parser import ast
from retrokit.quick.parser.includes import ParsedSources
from retrokit.quick.parser.lexer import END, Lexer
from retrokit.quick.semantic.inline_assembly import AssemblyNameResolver, scan_assembly
from retrokit.quick.semantic.runtime_library import load_system_constants
from retrokit.resources import ASM_DIRECTORY
from retrokit.source.diagnostics import DiagnosticCollector
from retrokit.source.manager import SourceManager
from retrokit.system_symbols import load_system_symbols

type _Scope = Mapping[str, Definition]

_HANDLER_COMMANDS = ("VBI", "DLI")
_ROUTINE_KEYWORDS = {"main": "MAIN", "proc": "PROC"}


class QuickIndex:
    """The `SymbolIndex` of the QUICK `sources`, whose text is in `lines_by_path`.

    `program` supplies addresses and values, and `assembly_index` the labels of inline assembly. Each is None if the
    build ended before that stage. `module_indexes` has the index of each file of an assembly module. If
    `has_errors`, lines without a syntax tree are resolved from their tokens.
    """

    def __init__(
        self,
        sources: ParsedSources,
        lines_by_path: Mapping[str, list[str]],
        program: Program | None,
        assembly_index: SymbolIndex | None,
        module_indexes: Mapping[str, SymbolIndex],
        has_errors: bool,
    ) -> None:
        self._modules = sources.modules
        self._lines_by_path = lines_by_path
        self._program = program or Program(b"")
        self._assembly_index = assembly_index
        self._has_errors = has_errors
        self._module_indexes = module_indexes
        self._record_types = {item.name: item for module in self._modules for item in module.record_types}
        self._field_accesses = ChainMap(*(module.field_accesses for module in self._modules))
        self._types_by_record: dict[Definition, str] = {}
        labels = {item.name: item for index in module_indexes.values() for item in index.iterate_global_definitions()}
        declarations = [declaration for module in self._modules for declaration in module.declarations]
        self._globals = ChainMap(
            self._declare_names(declarations, ""),
            _load_system_definitions() if sources.has_system_names else {},
            labels,
        )
        self._routine_nodes = [routine for module in self._modules for routine in module.routines]
        # The first definition wins: a routine of the main file overrides a library's.
        self._routines = {routine.name: self._describe_routine(routine) for routine in reversed(self._routine_nodes)}

    def list_occurrences(self, path: str) -> list[Occurrence]:
        if module_index := self._module_indexes.get(path):
            return self._list_module_occurrences(path, module_index)
        if path not in self._occurrences and self._assembly_index:
            return self._assembly_index.list_occurrences(path)
        return self._occurrences.get(path, [])

    def iterate_visible_definitions(self, location: Location, qualifier: str) -> Iterator[Definition]:
        if module_index := self._module_indexes.get(location.path):
            yield from module_index.iterate_visible_definitions(location, qualifier)
            yield from () if qualifier else self.iterate_global_definitions()
            return
        if qualifier == ".":
            yield from (routine for name, routine in self._routines.items() if name != "MAIN")
            return
        scope = self._globals
        for routine in self._routine_nodes:
            if routine.location[:2] <= location[:2] <= routine.end_location[:2]:
                scope = scope.new_child(self._declare_names(routine.declarations, f"{routine.name}."))
        members: _Scope = scope
        for name in qualifier.split(".")[:-1]:
            members = self._declare_fields(members.get(name))
        if qualifier and members:
            yield from members.values()
        elif self._assembly_index and (qualifier or location.path not in self._occurrences):
            yield from self._assembly_index.iterate_visible_definitions(location, qualifier)
        elif not qualifier:
            yield from chain.from_iterable(names.values() for names in scope.maps)

    def iterate_global_definitions(self) -> Iterator[Definition]:
        return chain.from_iterable(names.values() for names in self._globals.maps)

    def is_inline_assembly(self, location: Location) -> bool:
        """Return whether `location` is between ASM and ENDASM."""
        return any(
            line_location[:2] == location[:2]
            for routine in self._routine_nodes
            if routine.location.path == location.path
            for node in _iterate_nodes(routine.body)
            if isinstance(node, ast.AsmStatement)
            for _, line_location in node.lines
        )

    @cached_property
    def _occurrences(self) -> dict[str, list[Occurrence]]:
        occurrences: list[Occurrence] = []
        for module in self._modules:
            occurrences += self._resolve_names([module.declarations, module.memory_ranges], self._globals)
            for record_type in module.record_types:
                occurrences += self._resolve_type_name(record_type.location, record_type.name)
                fields = self._declare_names([*record_type.fields], f"{record_type.name}.")
                occurrences += (Occurrence(field.location, field, True) for field in fields.values())
                occurrences += self._resolve_names(record_type.fields, self._globals)  # for the lengths and types
        for routine in self._routine_nodes:
            definition = self._describe_routine(routine)
            occurrences.append(Occurrence(definition.location, definition, True, routine.end_location.line))
            scope = self._globals.new_child(self._declare_names(routine.declarations, f"{routine.name}."))
            occurrences += self._resolve_names([routine.declarations, routine.body], scope)
            if self._has_errors:
                occurrences += self._resolve_unparsed_names(routine, scope)
        by_path: dict[str, dict[Location, Occurrence]] = defaultdict(dict)
        for occurrence in occurrences:
            by_path[occurrence.location.path].setdefault(occurrence.location, occurrence)
        return {path: list(by_location.values()) for path, by_location in by_path.items()}

    def _resolve_names(self, node: object, scope: _Scope) -> Iterator[Occurrence]:
        """Yield the occurrences in the syntax tree `node`, whose names are visible in `scope`."""
        match node:
            case ast.Command(name=command, arguments=(ast.Name(location, name),)) if command in _HANDLER_COMMANDS:
                yield from _resolve_name(name, location, self._routines)
                return
            case ast.AsmStatement():
                yield from self._resolve_assembly_names(node, scope)
                return
            case ast.Comprehension(header=ast.LoopHeader(ast.Name(location, name))):
                counter_scope = ChainMap({name: Definition(location, name, "parameter", name, "counter")}, dict(scope))
                yield from self._resolve_names([node.header.variable, node.item], counter_scope)
                yield from self._resolve_names(node.header[1:], scope)
                return
            case ast.ProcedureCall(location, name):
                yield from _resolve_name(name, self._find_name_after(location, "."), self._routines)
            case ast.ForStatement(header=ast.LoopHeader(ast.Name(name=name)), end_location=end_location):
                location = self._find_name_after(end_location, "NEXT")
                if re.match(rf"{re.escape(name)}(?![\w?])", self._get_text(location), re.IGNORECASE):
                    yield from _resolve_name(name, location, scope)
            case ast.Name() | ast.IndexOrCall() if node.location in self._field_accesses:
                yield from self._resolve_fields(self._field_accesses[node.location], scope)
            case ast.VariableDeclaration(record_type=ast.Name(location, name)):
                yield from self._resolve_type_name(location, name)
                yield from self._resolve_names(node._replace(record_type=None), scope)
                return
            case ast.Name() | ast.IndexOrCall():
                yield from _resolve_name(node.name, node.location, scope)
            case ast.VariableDeclaration() | ast.ConstantDeclaration() | ast.LegendDeclaration():
                yield from _resolve_name(node.name, node.location, scope)
        for child in _list_children(node):
            if not isinstance(child, Location):
                yield from self._resolve_names(child, scope)

    def _resolve_type_name(self, location: Location, name: str) -> Iterator[Occurrence]:
        if record_type := self._record_types.get(name):
            yield from _resolve_name(
                name, location, {name: Definition(record_type.location, name, "type", name, "TYPE")}
            )

    def _resolve_fields(self, parts: list[ast.Name], scope: _Scope) -> Iterator[Occurrence]:
        """Yield the occurrences of `parts`: a record in `scope`, and the fields that follow it."""
        for location, name in parts:
            yield from _resolve_name(name, location, scope)
            scope = self._declare_fields(scope.get(name))

    def _declare_fields(self, record: Definition | None) -> dict[str, Definition]:
        """Return the definitions of the fields of `record` by name. There are none unless it is a record."""
        record_type = self._record_types.get(self._types_by_record.get(record, "")) if record else None
        return self._declare_names([*record_type.fields], f"{record_type.name}.") if record_type else {}

    def _list_module_occurrences(self, path: str, index: SymbolIndex) -> list[Occurrence]:
        """Return the occurrences in the file `path` of a module: those of its `index`, and its imports."""
        occurrences = list(index.list_occurrences(path))
        resolved_locations = {occurrence.location for occurrence in occurrences}
        lines = [(text, Location(path, number)) for number, text in enumerate(self._lines_by_path[path], 1)]
        scope = ChainMap(self._globals.maps[0], self._routines)
        imports = self._resolve_assembly_names(ast.AsmStatement(Location(path, 1), lines), scope)
        return occurrences + [occurrence for occurrence in imports if occurrence.location not in resolved_locations]

    def _resolve_unparsed_names(self, routine: ast.RoutineDefinition, scope: _Scope) -> Iterator[Occurrence]:
        """Yield the occurrences in the lines of `routine` that have no syntax tree because of an error."""
        path, first_line, _ = routine.location
        parsed_lines = {node.line for node in _iterate_nodes(routine) if isinstance(node, Location)}
        lines = self._lines_by_path[path][first_line - 1 : routine.end_location.line]
        lexer = Lexer(path, lines, DiagnosticCollector(SourceManager(), 0), first_line)
        lexer.advance_line()
        while not lexer.is_at_end:
            if lexer.line_number not in parsed_lines:
                for previous, token, following in zip(
                    [None, *lexer.tokens], lexer.tokens, lexer.tokens[1:], strict=False
                ):
                    is_command = previous is None and following.kind in ("(", END, "name")
                    if token.kind == "name" and not is_command:
                        names = self._routines if previous and previous.kind == "." else scope
                        yield from _resolve_name(token.text, token.location, names)
            lexer.advance_line()

    def _resolve_assembly_names(self, statement: ast.AsmStatement, scope: _Scope) -> Iterator[Occurrence]:
        occurrences: list[Occurrence] = []
        codes = strip_comments(text for text, _ in statement.lines)
        lines = [(code, location) for code, (_, location) in zip(codes, statement.lines, strict=True)]
        texts = {location.line: text for text, location in statement.lines}

        def record_name(name: str, location: Location, names: _Scope, offset: int) -> None:
            column = location.column + offset
            # The compiler indents an instruction that starts in column 1.
            is_shifted = not texts[location.line][column - 1 :].upper().startswith(name)
            parts, column = [], column - is_shifted
            for part in name.split("."):
                parts.append(ast.Name(location._replace(column=column), part))
                column += len(part) + 1
            occurrences.extend(self._resolve_fields(parts, names))

        resolver = AssemblyNameResolver(
            lambda name, location, _: record_name(name, location, scope, 0),
            lambda name, location: record_name(name, location, self._routines, 1),
        )
        scan_assembly(statement.location, lines, resolver)
        yield from occurrences
        if self._assembly_index:
            assembly_occurrences = self._assembly_index.list_occurrences(statement.location.path)
            yield from (occurrence for occurrence in assembly_occurrences if occurrence.location.line in texts)

    def _get_text(self, location: Location) -> str:
        """Return the text of the line from `location` on."""
        lines = self._lines_by_path[location.path]
        return "".join(lines[location.line - 1 : location.line])[location.column - 1 :]

    def _find_name_after(self, location: Location, keyword: str) -> Location:
        """Return the location of the token after `keyword`, which is at `location`."""
        rest = self._get_text(location)[len(keyword) :]
        return location._replace(column=location.column + len(keyword) + len(rest) - len(rest.lstrip()))

    def _declare_names(self, declarations: list[ast.Declaration], prefix: str) -> dict[str, Definition]:
        """Return the definitions of `declarations` by name. `prefix` qualifies the names of locals."""
        return {node.name: self._describe_declaration(node, prefix + node.name) for node in reversed(declarations)}

    def _describe_declaration(self, node: ast.Declaration, qualified_name: str) -> Definition:
        value = self._program.symbols.get(qualified_name)
        definition = Definition(node.location, node.name, "constant", qualified_name, "CONST", value)
        if isinstance(node, ast.LegendDeclaration):
            return replace(definition, kind="type", type_description="LEGEND")
        if not isinstance(node, ast.VariableDeclaration):
            return definition
        if node.record_type:
            self._types_by_record[definition] = node.record_type.name
        variable = self._program.variables.get(qualified_name)
        kind: DefinitionKind = "array" if node.type.is_array else "variable"
        description = _format_type(node)
        if variable and variable.length:
            shape = (variable.length // prod(variable.row_shape), *variable.row_shape)
            description += f"({','.join(map(str, shape))})"
        if variable and variable.is_split:
            description += ", low bytes before high bytes"
        if node.storage_class != "GLOBAL":
            description = f"{node.storage_class} {description}"
        return replace(definition, kind=kind, type_description=description, size=variable.size if variable else 0)

    def _describe_routine(self, node: ast.RoutineDefinition) -> Definition:
        keyword = _ROUTINE_KEYWORDS.get(node.kind, "INTER")
        location = node.location if node.kind == "main" else self._find_name_after(node.location, keyword)
        parameters = [
            f"{declaration.storage_class} {_format_type(declaration)} {declaration.name}"
            for declaration in node.declarations
            if isinstance(declaration, ast.VariableDeclaration) and declaration.storage_class != "LOCAL"
        ]
        description = node.kind.upper() + (f"({', '.join(parameters)})" if parameters else "")
        size = self._routine_sizes.get(node.name, 0)
        address = self._program.symbols.get(node.name) if size else None
        return Definition(location, node.name, "routine", node.name, description, address, size)

    @cached_property
    def _routine_sizes(self) -> dict[str, int]:
        sizes: dict[str, int] = defaultdict(int)
        for routine in self._program.routines:
            sizes[routine.name] += routine.end - routine.start
        return sizes


def _resolve_name(name: str, location: Location, scope: _Scope) -> Iterator[Occurrence]:
    """Yield the occurrence of `name` at `location`, unless `scope` does not declare it."""
    if definition := scope.get(name):
        yield Occurrence(location, definition, definition.location == location)


def _list_children(node: object) -> list[object]:
    """Return the nodes, lists and locations in `node`. Every node is a named tuple."""
    if not isinstance(node, tuple | list):
        return []
    return [child for child in node if isinstance(child, tuple | list)]


def _iterate_nodes(node: object) -> Iterator[object]:
    yield node
    for child in _list_children(node):
        yield from _iterate_nodes(child)


def _format_type(declaration: ast.VariableDeclaration) -> str:
    variable_type = declaration.type
    if declaration.record_type:
        return f"RECORD {declaration.record_type.name}" + " ARRAY" * variable_type.is_array
    if variable_type.is_untyped:
        return "ARRAY"
    name = "BYTE" if variable_type.width == 1 else "WORD"
    return "SIGNED " * variable_type.is_signed + name + " ARRAY" * variable_type.is_array


@cache
def _load_system_definitions() -> dict[str, Definition]:
    """Return the names of ATARI.LIB, located in the include files from which the compiler reads them."""
    symbols, constants = load_system_symbols(), load_system_constants()
    definitions = {}
    for path in (ASM_DIRECTORY / "include" / "atari.asm", ASM_DIRECTORY / "include" / "constants.asm"):
        for line_number, line in enumerate(path.read_text("utf-8").splitlines(), 1):
            name, location = line.partition("=")[0].strip(), Location(str(path), line_number)
            if name in constants:
                definitions[name] = Definition(location, name, "constant", name, "CONST", constants[name])
            elif symbol := symbols.get(name):
                description = {1: "BYTE", 2: "WORD"}.get(symbol.size, f"BYTE ARRAY({symbol.size})")
                definitions[name] = Definition(location, name, "variable", name, description, *symbol[:2])
    return definitions
