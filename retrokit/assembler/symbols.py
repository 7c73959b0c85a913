"""Symbols and scopes. Both persist from one pass to the next."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from retrokit.errors import Location

# Appended to the names of macros, procedures and types, so that a label cannot shadow them.
CALLABLE_SUFFIX = "()"

# Calls a macro, procedure or type with the calling line's label and operand text.
type Invocation = Callable[[str, str], None]


class StructField(NamedTuple):
    """One field of a `.struct`: `length` elements of `width` bytes at `offset`."""

    name: str
    offset: int
    width: int
    length: int
    is_structure: bool = False  # its own fields follow, under dotted names


class DataType(NamedTuple):
    """A built-in type, a `.struct` or an `.enum`."""

    size: int
    fields: tuple[StructField, ...] = ()


class Symbol:
    """A named value. Until a pass reaches its definition, it has its value from the previous pass."""

    value = 0
    size = 0  # the value of .len
    load_offset = 0  # the load address minus the run address
    bank = 0
    definition_pass = 0  # the number of the last pass that defined it
    is_label = False
    is_procedure = False
    formula: tuple[Scope, str] | None = None  # the defining expression and its scope, unless it is constant
    is_resolved = True  # false while its value depends on an unresolved symbol
    location: Location | None = None
    dimensions: tuple[tuple[int, int], ...] = ()  # the element count and the stride in bytes, per dimension
    data_type: DataType | None = None
    invoke: Invocation | None = None
    banked_values: dict[int, int] | None = None  # if several banks define the name

    def __init__(self, name: str) -> None:
        self.name = name


class Scope(dict[str, Symbol]):
    """A namespace. As a dict, it caches the symbol that each name resolves to when used in this scope."""

    def __init__(self, table: SymbolTable, prefix: str, parent: Scope | None, is_macro: bool = False) -> None:
        self.table = table
        self.prefix = prefix
        self.parent = parent
        self.non_macro_scope: Scope = parent.non_macro_scope if parent is not None and is_macro else self
        self.own_symbols: dict[str, Symbol] = {}
        self.used_prefixes: dict[str, None] = {}  # the prefixes that .using has added

    def __missing__(self, name: str) -> Symbol:
        symbol = self.find(name)
        if symbol is None or not symbol.is_resolved:
            self.table.record_unresolved(name, symbol)
            return symbol or Symbol(name)
        if self.table.records_references:
            self.table.record_reference(name, symbol)
        self[name] = symbol
        return symbol

    def find(self, name: str) -> Symbol | None:
        """Return the symbol for `name` in this scope, an enclosing scope or a `.using` scope, or None."""
        symbols = self.table.symbols
        scope: Scope | None = self
        while scope is not None:
            if symbol := symbols.get(scope.prefix + name):
                return symbol
            scope = scope.parent
        for scope in self._iterate_enclosing_scopes():
            for used_prefix in scope.used_prefixes:
                for outer in scope._iterate_enclosing_scopes():
                    if symbol := symbols.get(outer.prefix + used_prefix + name):
                        return symbol
        return None

    def _iterate_enclosing_scopes(self) -> Iterator[Scope]:
        scope: Scope | None = self
        while scope is not None:
            yield scope
            scope = scope.parent

    def declare(self, name: str) -> Symbol:
        """Return this scope's own symbol for `name`, creating it if necessary."""
        symbol = self.own_symbols.get(name)
        if symbol is None:
            full_name = self.prefix + name
            symbol = self.own_symbols[name] = self.table.symbols.setdefault(full_name, Symbol(full_name))
            self.pop(name, None)
        return symbol

    def get_child_scope(self, name: str, is_macro: bool = False) -> Scope:
        """Return the child scope `name`, creating it if necessary. `is_macro` marks a macro expansion's scope."""
        prefix = f"{self.prefix}{name}."
        scopes = self.table.scopes
        if prefix not in scopes:
            scopes[prefix] = Scope(self.table, prefix, self, is_macro)
        return scopes[prefix]


class SymbolTable:
    """All symbols, by upper-case, dotted, fully qualified name."""

    def __init__(self, report_unresolved: Callable[[str, Symbol | None], None]) -> None:
        self.report_unresolved = report_unresolved
        self.symbols: dict[str, Symbol] = {}
        self.pass_number = 0
        self.unresolved_count = 0  # references to a symbol that is undefined or unresolved
        self.undefined_count = 0  # references to a symbol that is undefined
        self.records_references = False  # into `referenced_procedures`, at each lookup that a scope has not cached
        self.referenced_procedures: set[Symbol] = set()  # as in MADS, a reference in any earlier pass counts
        self._banked_symbols: list[Symbol] = []
        self.root = Scope(self, "", None)
        self.scopes = {"": self.root}
        self._transient_symbols: list[tuple[Scope, str]] = []

    def record_unresolved(self, name: str, symbol: Symbol | None) -> None:
        """Count and report a reference to `name`, whose `symbol` is unresolved, or None if it is undefined."""
        self.unresolved_count += 1
        self.undefined_count += symbol is None
        self.report_unresolved(name, symbol)

    def record_reference(self, name: str, symbol: Symbol) -> None:
        """Record a reference by `name` to `symbol`, or else to the innermost procedure that `name` spells out."""
        full_name = symbol.name
        for _ in name.split("."):
            if (candidate := self.symbols.get(full_name)) and candidate.is_procedure:
                self.referenced_procedures.add(candidate)
                return
            full_name = full_name.rpartition(".")[0]

    def mark_banked(self, symbol: Symbol) -> None:
        """Make `symbol` keep one value per bank."""
        if symbol.banked_values is None:
            symbol.banked_values = {symbol.bank: symbol.value}
            self._banked_symbols.append(symbol)

    def select_bank(self, bank: int) -> None:
        """Give each banked symbol its value in `bank`, or else its value in bank 0."""
        for symbol in self._banked_symbols:
            values = symbol.banked_values or {}
            symbol.value = values.get(bank, values.get(0, symbol.value))

    def mark_transient(self, scope: Scope, name: str) -> None:
        """Schedule the symbol `name` of `scope` for removal at the start of the next pass."""
        self._transient_symbols.append((scope, name))

    def begin_pass(self) -> None:
        """Increment the pass number, reset the reference counts and remove the transient symbols."""
        self.pass_number += 1
        self.unresolved_count = self.undefined_count = 0
        for scope, name in self._transient_symbols:
            scope.own_symbols.pop(name, None)
            self.symbols.pop(scope.prefix + name, None)
        if self._transient_symbols:
            self._transient_symbols.clear()
            self.clear_lookup_caches()

    def clear_lookup_caches(self) -> None:
        """Clear the cache of every scope, because a new symbol may shadow a cached one."""
        for scope in self.scopes.values():
            scope.clear()

    def take_snapshot(self) -> list[tuple[int, int, int, bool, bool]]:
        """Return the symbol attributes that affect the next pass.

        Equal snapshots mean that the layout has converged.
        """
        referenced = self.referenced_procedures
        return [
            (symbol.value, symbol.size, symbol.load_offset, symbol.is_resolved, symbol in referenced)
            for symbol in self.symbols.values()
        ]
