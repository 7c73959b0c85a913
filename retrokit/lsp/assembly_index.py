"""Resolves the names in assembly source through the scopes and symbols that the assembler left."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cache, cached_property
from itertools import accumulate

from retrokit.assembler.block_parser import CLOSERS
from retrokit.assembler.context import AssemblyContext
from retrokit.assembler.symbols import CALLABLE_SUFFIX, Scope, Symbol
from retrokit.errors import Location
from retrokit.lsp.assembly_scanner import NameToken, ScannedStatement, scan_statements, strip_comments
from retrokit.lsp.symbol_index import Definition, DefinitionKind, Occurrence

type _Execution = tuple[Scope, str]  # the scope in which a line ran, and the qualifier of its temporary labels

_KIND_BY_DIRECTIVE: dict[str, DefinitionKind] = {
    ".proc": "routine",
    ".macro": "macro",
    ".local": "namespace",
    ".struct": "type",
    ".enum": "type",
    ".array": "array",
    **dict.fromkeys((".var", ".zpvar", ".ds"), "variable"),
    **dict.fromkeys(("dta", "ins", ".byte", ".word", ".by", ".wo", ".he", ".sb"), "variable"),
}
_SCOPE_DIRECTIVES = (".proc", ".local", ".struct", ".enum")
_TYPE_NAMES = {1: ".byte", 2: ".word", 3: ".long", 4: ".dword"}


@dataclass
class _OpenBlock:
    """A block such as `.proc` that encloses the current line of a scan."""

    directive: str
    scope: Scope
    header_index: int | None = None  # of the occurrence that names the block
    parameters: dict[str, Definition] = field(default_factory=dict)  # of a macro


@dataclass
class _FileIndex:
    occurrences: list[Occurrence] = field(default_factory=list)
    scopes: dict[int, Scope] = field(default_factory=dict)  # in which each statement's line ends, by line number


class AssemblyIndex:
    """The `SymbolIndex` of the assembly that `context` ran. Each file of `lines_by_path` is indexed on first use.

    A line that did not run, such as one in a false conditional branch, is resolved in the scope that encloses it.
    """

    def __init__(self, context: AssemblyContext, lines_by_path: Mapping[str, list[str]]) -> None:
        self._context = context
        self._table = context.symbol_table
        self._lines_by_path = lines_by_path
        self._scan_file = cache(self._scan_lines)
        self._index_file = cache(self._resolve_names)
        self._find_definition = cache(self._create_definition)

    def list_occurrences(self, path: str) -> list[Occurrence]:
        return self._index_file(path).occurrences

    def iterate_visible_definitions(self, location: Location, qualifier: str) -> Iterator[Definition]:
        scopes = self._index_file(location.path).scopes
        line_number = max((number for number in scopes if number <= location.line), default=0)
        scope: Scope | None = scopes.get(line_number, self._table.root)
        while scope is not None:
            for used_prefix in ("", *scope.used_prefixes):
                symbols = self._symbols_by_prefix.get(scope.prefix + used_prefix + qualifier, ())
                yield from filter(None, map(self._find_definition, symbols))
            scope = scope.parent

    def iterate_global_definitions(self) -> Iterator[Definition]:
        return filter(None, map(self._find_definition, self._symbols_by_prefix[""]))

    @cached_property
    def _symbols_by_prefix(self) -> dict[str, list[Symbol]]:
        symbols = defaultdict(list)
        for name, symbol in self._table.symbols.items():
            symbols[name[: name.rfind(".") + 1]].append(symbol)
        return symbols

    @cached_property
    def _executions(self) -> dict[tuple[str, int], list[_Execution]]:
        """The executions of each line, by path and line number."""
        executions = defaultdict(list)
        for location, prefix, qualifier in self._context.executed_lines or ():
            executions[location[:2]].append((self._table.scopes[prefix], qualifier))
        return executions

    def _scan_lines(self, path: str) -> dict[int, list[ScannedStatement]]:
        lines = enumerate(strip_comments(self._lines_by_path.get(path, ())), 1)
        return {number: list(scan_statements(code)) for number, code in lines if code.strip()}

    def _resolve_names(self, path: str) -> _FileIndex:
        index = _FileIndex()
        occurrences, blocks = index.occurrences, [_OpenBlock("", self._table.root)]
        for line_number, statements in self._scan_file(path).items():
            location, executions = Location(path, line_number), self._executions.get((path, line_number))
            if executions and len(blocks) == 1:
                blocks[0].scope = executions[0][0]  # the file may be included in any scope
            for statement in statements:
                outer, first_index = blocks[-1], len(occurrences)
                inner = self._open_block(statement, location, outer)
                if not executions or outer.directive == ".struct":  # fields run before their scope is entered
                    executions = [(outer.scope, "")]
                occurrences += self._resolve_statement(statement, location, executions, inner or outer)
                if inner:
                    if first_index < len(occurrences) and inner.directive in _KIND_BY_DIRECTIVE:
                        inner.header_index = first_index
                    blocks.append(inner)
                elif outer.directive and statement.fields.word in (*CLOSERS[outer.directive], ".end"):
                    if (header_index := blocks.pop().header_index) is not None:
                        occurrences[header_index] = occurrences[header_index]._replace(end_line=line_number)
            index.scopes[line_number] = blocks[-1].scope
        return index

    def _resolve_statement(
        self, statement: ScannedStatement, location: Location, executions: list[_Execution], block: _OpenBlock
    ) -> Iterator[Occurrence]:
        """Yield the occurrences in `statement`, which opens `block` or is inside it."""
        word = statement.fields.word
        for token in statement.names:
            token_location, parameter = location._replace(column=token.column), block.parameters.get(token.text)
            if parameter and (parameter.location == token_location or token.previous_character in (":", "%")):
                yield Occurrence(token_location, parameter, parameter.location == token_location)
                continue
            yield from self._resolve_token(token, token_location, executions, token.role == "call" or word == ".macro")
            if word == ".proc":  # its parameters follow its name, and belong to its scope
                executions = [(block.scope, "")]

    def _open_block(self, statement: ScannedStatement, location: Location, outer: _OpenBlock) -> _OpenBlock | None:
        """Return the block that `statement` opens inside `outer`, or None."""
        directive, names = statement.fields.word, statement.names
        if directive not in CLOSERS or (directive == ".array" and outer.directive == ".struct"):
            return None
        block = _OpenBlock(directive, outer.scope, parameters=outer.parameters)
        if directive == ".macro":
            block.parameters = {
                name: Definition(location._replace(column=column), name, "parameter", name, "macro parameter")
                for column, name, *_ in names[1:]
            }
        elif directive in _SCOPE_DIRECTIVES and names:
            parent = self._table.root if names[0].previous_character == "+" else outer.scope
            block.scope = parent.get_child_scope(names[0].text)
        return block

    def _resolve_token(
        self, token: NameToken, location: Location, executions: list[_Execution], is_call: bool
    ) -> Iterator[Occurrence]:
        """Yield the occurrences for each part of the dotted name `token`, in each of `executions`."""
        for name in accumulate(token.text.split("."), "{}.{}".format):
            part_location = location._replace(column=location.column + name.rfind(".") + 1)
            symbols = (self._find_symbol(name, token, *execution, is_call=is_call) for execution in executions)
            for definition in dict.fromkeys(filter(None, map(self._find_definition, filter(None, symbols)))):
                is_definition = definition.location == part_location or (token.role == "label" and name == token.text)
                yield Occurrence(part_location, definition, is_definition)

    def _find_symbol(self, name: str, token: NameToken, scope: Scope, qualifier: str, is_call: bool) -> Symbol | None:
        if token.previous_character == ":" and token.role == "operand":
            scope = self._table.root
        names: tuple[str, ...] = (qualifier + name if name[0] == "?" else name, name + CALLABLE_SUFFIX)
        if token.enumeration and scope.find(token.enumeration + CALLABLE_SUFFIX):
            names = (f"{token.enumeration}.{name}", *names)
        return next(filter(None, map(scope.find, reversed(names) if is_call else names)), None)

    def _create_definition(self, symbol: Symbol) -> Definition | None:
        """Return the definition of `symbol`, or None if the source has no line that spells its name."""
        symbols, qualified_name = self._table.symbols, symbol.name.removesuffix(CALLABLE_SUFFIX)
        if not symbol.location:  # a procedure or type is defined through the symbol without the suffix
            has_twin = qualified_name != symbol.name and qualified_name in symbols
            return self._find_definition(symbols[qualified_name]) if has_twin else None
        owner_name, _, name = qualified_name.rpartition(".")
        name = name[max(name.rfind("?"), 0) :] if not name.startswith("?") else name
        if field_symbol := self._find_type_field(symbols.get(owner_name), name):
            declaration = self._find_definition(field_symbol)
            return declaration and self._describe_symbol(symbol, declaration.location, name, "field")
        statements = self._scan_file(symbol.location.path)
        owner_type = symbols.get(owner_name + CALLABLE_SUFFIX)
        is_field = bool(owner_type and owner_type.data_type and owner_type.data_type.fields)
        # A field has the location of its .struct.
        last_line = max(statements, default=0) if is_field else symbol.location.line
        for line_number in range(symbol.location.line + is_field, last_line + 1):
            for fields, tokens in statements.get(line_number, ()):
                for token in tokens:
                    if token.text.rpartition(".")[2] == name:
                        location = Location(symbol.location.path, line_number, token.column + token.text.rfind(".") + 1)
                        kind = "field" if is_field else _KIND_BY_DIRECTIVE.get(fields.word)
                        default_kind: DefinitionKind = "label" if symbol.is_label else "constant"
                        return self._describe_symbol(symbol, location, name, kind or default_kind)
        return None

    def _find_type_field(self, variable: Symbol | None, name: str) -> Symbol | None:
        """Return the field `name` of the structure type of `variable`, or None."""
        data_type = variable.data_type if variable else None
        if data_type and (type_name := self._type_names.get(id(data_type))):
            return self._table.symbols.get(f"{type_name}.{name}")
        return None

    @cached_property
    def _type_names(self) -> dict[int, str]:
        """The name of each structure and enumeration, by the identity of its `DataType`: two can be equal."""
        return {
            id(symbol.data_type): name.removesuffix(CALLABLE_SUFFIX)
            for name, symbol in self._table.symbols.items()
            if symbol.data_type and name.endswith(CALLABLE_SUFFIX)
        }

    def _describe_symbol(self, symbol: Symbol, location: Location, name: str, kind: DefinitionKind) -> Definition:
        description: str = kind
        if data_type := symbol.data_type:
            description = self._type_names.get(id(data_type)) or _TYPE_NAMES.get(data_type.size, kind)
            description += "".join(f"[{length}]" for length, _ in symbol.dimensions if length != 1)
        has_value = symbol.is_resolved and kind not in ("macro", "type")
        qualified_name = symbol.name.removesuffix(CALLABLE_SUFFIX)
        value = symbol.value if has_value else None
        return Definition(location, name, kind, qualified_name, description, value, symbol.size)
