"""Symbol tables. A declaration is evaluated on first use, so declaration order does not matter."""

from collections.abc import Iterator
from typing import NamedTuple

from retrokit.errors import Location
from retrokit.quick.parser import ast
from retrokit.quick.semantic.runtime_library import load_system_constants
from retrokit.quick.semantic.symbols import Routine, Value, Variable
from retrokit.quick.semantic.typed_tree import Const
from retrokit.system_symbols import load_system_symbols


class TypedValue(NamedTuple):
    """A value with its signedness. `exact` is the value of a constant before truncation to 16 bits."""

    value: Value
    is_signed: bool = False
    exact: int | None = None
    is_address: bool = False  # an address takes two bytes in an initializer, even if it is below 256


def make_constant(number: int) -> TypedValue:
    """Return the constant `number`, with its exact value."""
    return TypedValue(Const(number), False, number)


class ScopeEntry:
    """A declared name, or a label of an assembly module.

    `symbol` is None for a LEGEND, a record, an ambiguous label, and a constant that is unevaluated or has an error.
    """

    may_call_routines = False  # a label of a module that imports a PROC

    def __init__(self, scope: Scope, declaration: ast.Declaration | None, symbol: Variable | TypedValue | None) -> None:
        self.scope = scope
        self.declaration = declaration
        self.symbol = symbol
        self.is_evaluation_started = self.is_evaluated = declaration is None


class Scope:
    """The names that are declared globally or in `routine`. Lookup continues in `outer`."""

    def __init__(self, outer: Scope | None = None, routine: Routine | None = None) -> None:
        self.outer = outer
        self.routine = routine
        self.entries: dict[str, ScopeEntry] = {}

    def find_entry(self, name: str) -> ScopeEntry | None:
        """Return the entry of `name` in this scope or an outer one, or None."""
        return self.entries.get(name) or (self.outer.find_entry(name) if self.outer else None)

    def iterate_names(self) -> Iterator[str]:
        """Yield all visible names."""
        yield from self.entries
        if self.outer:
            yield from self.outer.iterate_names()

    def add_declaration(self, declaration: ast.Declaration) -> ScopeEntry:
        """Add and return an unevaluated entry for `declaration`."""
        variable = None
        if isinstance(declaration, ast.VariableDeclaration):
            variable_type = declaration.type
            variable = Variable(declaration.name, declaration.location, variable_type.width, owner=self.routine)
            variable.is_array = variable.is_volatile = variable_type.is_array
            variable.is_signed, variable.is_untyped = variable_type.is_signed, variable_type.is_untyped
            if declaration.is_reference:
                referent, variable = variable, Variable(variable.name, variable.location, 2, owner=self.routine)
                variable.referent = referent
            parts = declaration.name.split(".")
            outer_entries = (self.entries[".".join(parts[:depth])] for depth in range(1, len(parts)))
            outer_declarations = (entry.declaration for entry in outer_entries)
            variable.records = tuple(item for item in outer_declarations if isinstance(item, ast.RecordDeclaration))
        entry = self.entries[declaration.name] = ScopeEntry(self, declaration, variable)
        return entry


class SystemScope(Scope):
    """The names of ATARI.LIB, whose entries are created on first use."""

    def __init__(self, location: Location) -> None:
        super().__init__()
        self._location = location

    def find_entry(self, name: str) -> ScopeEntry | None:
        if name not in self.entries and is_system_name(name):
            symbol = (
                make_constant(load_system_constants()[name])
                if name in load_system_constants()
                else self._create_variable(name)
            )
            self.entries[name] = ScopeEntry(self, None, symbol)
        return self.entries.get(name)

    def iterate_names(self) -> Iterator[str]:
        yield from load_system_symbols()
        yield from load_system_constants()

    def _create_variable(self, name: str) -> Variable:
        address, size, _ = load_system_symbols()[name]
        variable = Variable(name, self._location, size if size <= 2 else 1, "system")
        variable.fixed_address, variable.is_volatile = Const(address), True
        if size > 2:
            variable.is_array, variable.length = True, size
        return variable


def is_system_name(name: str) -> bool:
    """Return whether ATARI.LIB declares `name`."""
    return name in load_system_symbols() or name in load_system_constants()
