"""The state of semantic analysis within one routine or declaration."""

from collections import deque
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from typing import Protocol

from retrokit.errors import Location, format_suggestion
from retrokit.quick.parser import ast
from retrokit.quick.semantic.dialect import Dialect
from retrokit.quick.semantic.runtime_library import RuntimeLibrary
from retrokit.quick.semantic.scopes import Scope, ScopeEntry, TypedValue, is_system_name
from retrokit.quick.semantic.symbols import BYTE_MAX, Feature, Label, References, Routine, Value, Variable
from retrokit.quick.semantic.typed_tree import (
    Address,
    Assign,
    Block,
    Call,
    Const,
    For,
    LoopLabels,
    Primitive,
    PrimitiveName,
    VariableAccess,
    has_local_addresses,
)
from retrokit.source.diagnostics import DiagnosticCollector, SourceError
from retrokit.system_symbols import load_system_symbols


class ProgramContext(Protocol):
    """The program-wide state and services that the checkers use. `analyzer.SemanticAnalyzer` implements it.

    Declarations, calls and built-in functions all contain expressions and occur in them. `expressions` reaches their
    checkers through this interface, so that the imports have no cycle.
    """

    diagnostics: DiagnosticCollector
    runtime: RuntimeLibrary
    main: Routine
    dialect: Dialect
    uses_extensions: bool  # the main file uses features that QUICK did not have in 1989
    invalid_names: set[str]
    function_names: Collection[str]
    pending_declarations: deque[ScopeEntry]
    data_pool: dict[tuple[int | Value, ...], Variable]
    for_loops: list[For]

    def has_routine(self, name: str) -> bool:
        """Return whether any source file defines the routine `name`."""

    def resolve_routine(self, name: str, location: Location) -> Routine:
        """Return the routine `name`, which is used at `location`."""

    def resolve_label(self, context: CheckContext, number: int) -> Label:
        """Return the label `number` that is visible from the routine of `context`."""

    def evaluate_entry(self, entry: ScopeEntry, location: Location, *, allow_cycle: bool = False) -> None:
        """Evaluate the declaration of `entry` for its use at `location`. A cycle is an error unless `allow_cycle`."""

    def check_function_call(self, context: CheckContext, call: ast.IndexOrCall) -> TypedValue:
        """Return the value of `call`, a call of a built-in function."""

    def check_call_expression(self, context: CheckContext, call: ast.ProcedureCall) -> VariableAccess:
        """Emit the PROC call `call` in `context`, and return an access to its result."""


class CheckContext:
    """The current scope and statement, and the `block` to which typed statements are appended."""

    def __init__(
        self, program: ProgramContext, scope: Scope, location: Location, routine: Routine | None = None
    ) -> None:
        self.program = program
        self.diagnostics = program.diagnostics
        self.scope = scope
        self.location = location  # of the current statement
        self.routine = routine  # None in a declaration, which generates no code
        self.references = routine.references if routine else References()
        self.block: Block = []
        self.is_original = False  # the routine is in the original dialect, which no bundled library is
        self.is_sign_mode = False
        self.loops: list[LoopLabels] = []
        self.last_result: VariableAccess | None = (
            None  # reads the OUT variable directly, which the next call may overwrite
        )

    def start_statement(self, location: Location) -> None:
        """Reset the per-statement state for the statement at `location`."""
        self.location, self.last_result = location, None

    def lookup_entry(self, name: str, location: Location) -> ScopeEntry:
        """Return the scope entry of `name`. Raises SourceError at `location` if it is not declared."""
        if entry := self.scope.find_entry(name):
            return entry
        if synonym := self.program.dialect.find_synonym(name, self.scope.iterate_names()):
            self.diagnostics.add_warning(location, f"{name} is read as {synonym}, as in V2.0")
            return self.lookup_entry(synonym, location)
        if name.partition(".")[0] in self.program.invalid_names:
            raise SourceError.from_location(location)
        if self.program.has_routine(name):
            hint = f"; the routine of that name is written .{name}"
        elif is_system_name(name):
            hint = "; INCLUDE [ ATARI.LIB ] declares the system's names"
        else:
            hint = format_suggestion(name, self.scope.iterate_names())
        raise SourceError.from_location(location, f"{name} is not declared{hint}")

    def resolve_symbol(self, name: str, location: Location) -> Variable | TypedValue:
        """Return the variable or constant `name`, used at `location`, evaluating its declaration if necessary."""
        entry = self.lookup_entry(name, location)
        symbol = entry.symbol
        if not entry.is_evaluated:
            if isinstance(symbol, Variable) and not self.routine and _may_be_placed(entry):
                self.program.evaluate_entry(entry, location, allow_cycle=True)
            elif isinstance(symbol, Variable) and not self.routine:
                # Deferred, as initializers may hold each other's addresses.
                self.program.pending_declarations.append(entry)
            else:
                self.program.evaluate_entry(entry, location)
                symbol = entry.symbol
        if isinstance(symbol, Variable):
            self.references.variables[symbol] = None
        elif symbol is None:
            raise SourceError.from_location(location, _explain_missing_symbol(name, entry))
        elif entry.may_call_routines:
            self.record_feature("indirect call")
        return symbol

    def record_feature(self, feature: Feature) -> None:
        """Record that the current statement uses `feature`."""
        self.references.features[feature] = self.location

    def record_absolute_write(self, address: Value, size: Value) -> None:
        """Record a write of `size` bytes at `address`, if that is a constant, for the linker's overlap check."""
        if isinstance(address, Const):
            byte_count = size.number if isinstance(size, Const) else 1
            self.references.absolute_writes.append((range(address.number, address.number + byte_count), self.location))

    def create_temporary(self, width: int) -> VariableAccess:
        """Return a new compiler-generated variable of `width` bytes."""
        return VariableAccess(Variable("", self.location, width, "hidden", self.routine))

    def evaluate_once(self, value: Value) -> Value:
        """Return `value` in a form that is stable over several reads, by copying it to a temporary if necessary."""
        if value.is_link_constant:
            return value
        copy = self.create_temporary(1 if value.max_value <= BYTE_MAX else 2)
        self.block.append(Assign(self.location, copy, value))
        return copy

    def save_last_result(self) -> None:
        """Copy the last call's result to a temporary and redirect its readers, before another call overwrites it."""
        if result := self.last_result:
            copy = self.create_temporary(result.width)
            self.block.append(Assign(self.location, copy, VariableAccess(result.variable)))
            result.variable, self.last_result = copy.variable, None

    def intern_data(self, content: tuple[int | Value, ...]) -> Value:
        """Return the address of the read-only bytes `content`. Equal contents share one copy."""
        data_pool = self.program.data_pool
        if content not in data_pool:
            owner = self.routine if has_local_addresses(content) else None
            variable = data_pool[content] = Variable("", self.location, 1, "hidden", owner)
            variable.is_array = variable.is_volatile = True
            variable.initializer, variable.length = content, len(content)
        self.references.variables[data_pool[content]] = None
        return Address(data_pool[content])

    def call_runtime(
        self,
        name: str,
        a: Value | None = None,
        x: Value | None = None,
        y: Value | None = None,
        /,
        reads: Value | None = None,
        **variables: Value,
    ) -> None:
        """Emit a call of the runtime routine `name`, with registers `a`, `x` and `y` and the runtime's `variables` set.

        `reads` is an address argument that the routine only reads from.
        """
        runtime = self.program.runtime
        arguments = tuple(
            (runtime.get_variable(variable_name.upper()), value) for variable_name, value in variables.items()
        )
        self.block.append(
            Call(
                location=self.location,
                routine=runtime.load_routine(name),
                arguments=arguments,
                a=a,
                x=x,
                y=y,
                read_only_addresses=(reads,) if reads else (),
            )
        )

    def emit_primitive(self, name: PrimitiveName, *arguments: Value) -> None:
        """Emit the primitive `name` with `arguments`."""
        self.block.append(Primitive(self.location, name, arguments))

    @contextmanager
    def capture_block(self) -> Iterator[Block]:
        """Redirect emitted statements to a new block, and yield that block."""
        outer, self.block = self.block, []
        try:
            yield self.block
        finally:
            self.block = outer

    @contextmanager
    def capture_references(self) -> Iterator[References]:
        """Redirect recorded references to a new References object, and yield that object."""
        outer, self.references = self.references, References()
        try:
            yield self.references
        finally:
            self.references = outer


def _explain_missing_symbol(name: str, entry: ScopeEntry) -> str:
    """Return why the `entry` of `name` has no symbol, or "" if that is a consequence of a reported error."""
    match entry.declaration:
        case ast.LegendDeclaration():
            return f"{name} is a LEGEND, which only LEVELS and GRIDS take"
        case ast.RecordDeclaration(field_suffixes=(suffix, *_), dimension_count=dimension_count):
            return f"{name} is a record; name a field, as in {name}{'(0)' * bool(dimension_count)}{suffix}"
        case None:
            return f"{name} is a label of several assembly modules"
    return ""


def _may_be_placed(entry: ScopeEntry) -> bool:
    """Return whether the declaration of `entry` has an expression after its `=`, which gives it an address."""
    right_side = entry.declaration.right_side if isinstance(entry.declaration, ast.VariableDeclaration) else None
    is_address_call = isinstance(right_side, ast.IndexOrCall) and right_side.name == "ADR"
    return is_address_call or isinstance(right_side, ast.NumberLiteral | ast.Name | ast.OperatorExpression)


def get_system_address(name: str) -> Const:
    """Return the address of the OS or hardware symbol `name`."""
    return Const(load_system_symbols()[name].address)
