"""Analyzes a whole program: all of the main file, and the parts of the libraries that it refers to."""

import re
from collections import deque
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import NamedTuple

from retrokit.errors import Location, format_suggestion
from retrokit.quick.parser import ast
from retrokit.quick.parser.includes import BUNDLED_LIBRARY_DIRECTORY, ParsedSources, find_bundled_library
from retrokit.quick.semantic import builtin_functions, calls, declarations, device_commands, expressions, statements
from retrokit.quick.semantic.assembly_modules import AssemblyModule, ModuleLoader
from retrokit.quick.semantic.classic import program as classic_program
from retrokit.quick.semantic.context import CheckContext
from retrokit.quick.semantic.dialect import Dialect, select_dialect
from retrokit.quick.semantic.record_types import RecordTypes
from retrokit.quick.semantic.runtime_library import RuntimeLibrary
from retrokit.quick.semantic.scopes import Scope, ScopeEntry, SystemScope, TypedValue, make_constant
from retrokit.quick.semantic.symbols import Label, Routine, Value, Variable
from retrokit.quick.semantic.typed_tree import For, RoutineBody
from retrokit.source.diagnostics import DiagnosticCollector, SourceError

_MAX_DEPENDENCY_DEPTH = 100
_DIALECT_CONSTANT = "ORIGINAL_DIALECT"


class CheckedProgram(NamedTuple):
    """The result of semantic analysis, and the input of the linker."""

    main: Routine
    routines: list[Routine]  # the main file's routines, which are linked even if they are never called
    bodies: dict[Routine, RoutineBody]  # of all reachable routines, except those of the runtime
    variables: list[Variable]  # globals that are allocated even if they are never used
    constants: dict[str, Value]
    memory_ranges: list[tuple[range, Location]]
    runtime: RuntimeLibrary
    dialect: Dialect
    runtime_range: range | None  # if set, it takes the runtime's code, and its end holds the program's end address
    assembly_modules: list[AssemblyModule]

    @property
    def classic(self) -> bool:
        return self.dialect.shares_scratch

    def get_body(self, routine: Routine) -> RoutineBody:
        """Return the statements of `routine`, which belongs to the program or to the runtime."""
        return (self.runtime.bodies if routine.kind == "runtime" else self.bodies)[routine]


class _RoutineEntry(NamedTuple):
    routine: Routine
    source: ast.RoutineDefinition
    scope: Scope
    labels: dict[int, Label]


class SemanticAnalyzer:
    """Checks declarations and routine bodies from two worklists, so that unused library code is never analyzed."""

    # The implementation of `context.ProgramContext`'s expression hooks.
    function_names: Collection[str] = builtin_functions.FUNCTIONS
    check_function_call = staticmethod(builtin_functions.check_function_call)
    check_call_expression = staticmethod(calls.check_call_expression)

    def __init__(self, sources: ParsedSources, diagnostics: DiagnosticCollector, *, classic: bool) -> None:
        self.diagnostics = diagnostics
        self.modules = sources.modules
        self.dialect = select_dialect(sources.modules[0], classic=classic)
        self.uses_extensions = sources.modules[0].uses_extensions
        self.invalid_names = {name for module in self.modules for name in module.invalid_names}
        self._routines: dict[str, _RoutineEntry] = {}
        self.pending_declarations: deque[ScopeEntry] = deque()
        self.data_pool: dict[tuple[int | Value, ...], Variable] = {}
        self.for_loops: list[For] = []
        main_locations = (routine.location for routine in self.modules[0].routines if routine.kind == "main")
        self._main_location = next(main_locations, Location(str(diagnostics.sources.files[0]), 1))
        self.main = Routine("MAIN", self._main_location, self._main_location, "main")
        self.runtime = RuntimeLibrary(diagnostics, self._main_location)
        self._assembly_files = sources.assembly_files
        self._record_types = RecordTypes((item for module in self.modules for item in module.record_types), diagnostics)
        self._labels = Scope(SystemScope(self._main_location) if sources.has_system_names else None)
        self._globals = Scope(self._labels)
        self._reachable: dict[Routine, _RoutineEntry] = {}
        self._pending_routines: deque[_RoutineEntry] = deque()
        self._bodies: dict[Routine, RoutineBody] = {}
        self._dependency_depth = 0

    def analyze_program(self, defines: Mapping[str, int]) -> CheckedProgram:
        """Return the checked program, with the constants in `defines` overridden. Raises BuildError on errors."""
        root_entries = self._declare_globals(defines)
        assembly_modules = self._load_assembly_modules()
        main_file_routines = [self._routines[source.name] for source in self.modules[0].routines]
        for definition in main_file_routines:
            self._enqueue_routine(definition)
        self.pending_declarations += root_entries
        memory_ranges = self._evaluate_memory_ranges()
        while self.pending_declarations or self._pending_routines:
            if self.pending_declarations:
                self.evaluate_entry(self.pending_declarations.popleft(), self._main_location)
            else:
                self._check_body(self._pending_routines.popleft())
        self._check_loop_counters()
        imported_names = {name for module in assembly_modules for name in module.imports}
        self._check_defines([name for name in defines if name.upper() not in imported_names])
        if "MAIN" not in self._routines and not self.diagnostics.error_count:
            self.diagnostics.add_error(self._main_location, "there is no MAIN: a program runs from MAIN to ENDMAIN")
        self.diagnostics.raise_on_errors()
        if any("sound" in routine.references.features for routine in self._reachable):
            context = CheckContext(self, self._globals, self._main_location, self.main)
            with context.capture_block() as block:
                device_commands.emit_sound_setup(context)
            self._bodies[self.main].statements[:0] = block
        runtime_range = self._apply_original_rules(memory_ranges) if self.dialect.is_original else None
        variables = [entry.symbol for entry in root_entries if isinstance(entry.symbol, Variable)]
        variables += (module.variable for module in assembly_modules)
        symbols = {name: entry.symbol for name, entry in self._globals.entries.items() if name != _DIALECT_CONSTANT}
        constants = {name: symbol.value for name, symbol in symbols.items() if isinstance(symbol, TypedValue)}
        routines = [definition.routine for definition in main_file_routines]
        return CheckedProgram(
            main=self.main,
            routines=routines,
            bodies=self._bodies,
            variables=variables,
            constants=constants,
            memory_ranges=memory_ranges,
            runtime=self.runtime,
            dialect=self.dialect,
            runtime_range=runtime_range,
            assembly_modules=assembly_modules,
        )

    def evaluate_entry(self, entry: ScopeEntry, location: Location, *, allow_cycle: bool = False) -> None:
        """Evaluate the declaration of `entry`, which is needed at `location`, unless it is already evaluated.

        If its evaluation is in progress, this raises SourceError, or returns at once with `allow_cycle`.
        """
        if entry.is_evaluated or (entry.is_evaluation_started and allow_cycle):
            return
        assert entry.declaration
        if entry.is_evaluation_started:
            raise SourceError.from_location(location, f"{entry.declaration.name} depends on itself")
        if self._dependency_depth == _MAX_DEPENDENCY_DEPTH:
            raise SourceError.from_location(
                location,
                f"forward references between declarations nest deeper than the limit of {_MAX_DEPENDENCY_DEPTH}",
            )
        entry.is_evaluation_started = True
        self._dependency_depth += 1
        with self.diagnostics:
            declarations.evaluate_declaration(CheckContext(self, entry.scope, entry.declaration.location), entry)
        self._dependency_depth -= 1
        entry.is_evaluated = True

    def has_routine(self, name: str) -> bool:
        """Return whether any source file defines the routine `name`."""
        return name in self._routines

    def resolve_routine(self, name: str, location: Location) -> Routine:
        """Return the routine `name` and queue it for checking. Raises SourceError at `location` if there is none."""
        if name not in self._routines and (synonym := self.dialect.find_synonym(name, self._routines)):
            self.diagnostics.add_warning(location, f"{name} is read as {synonym}, as in V2.0")
            name = synonym
        if name not in self._routines or name == "MAIN":
            library = find_bundled_library(name)
            hint = f"; it needs INCLUDE [ {library} ]" if library else format_suggestion(name, self._routines)
            raise SourceError.from_location(location, f"there is no routine {name}{hint}")
        return self._enqueue_routine(self._routines[name])

    def resolve_label(self, context: CheckContext, number: int) -> Label:
        """Return label `number` of the routine of `context`, or else of the only routine that defines it."""
        assert context.routine
        if local_label := self._reachable[context.routine].labels.get(number):
            return local_label
        owners = [definition for definition in self._routines.values() if number in definition.labels]
        if not owners:
            raise SourceError.from_location(context.location, f"there is no label -{number}")
        if len(owners) > 1:
            names = " and ".join(definition.routine.name for definition in owners[:2])
            raise SourceError.from_location(
                context.location, f"this routine has no label -{number}, and {names} both have one"
            )
        self._enqueue_routine(owners[0])
        return owners[0].labels[number]

    def _declare_globals(self, defines: Mapping[str, int]) -> list[ScopeEntry]:
        """Declare all globals, and return those kept even if unused: the main file's, and those at fixed addresses."""
        root_entries: list[ScopeEntry] = []
        for module in self.modules:
            entries = self._declare_in_scope(self._globals, module.declarations)
            root_entries += (entry for entry in entries if module is self.modules[0] or _has_literal_address(entry))
            for source in module.routines:
                self._declare_routine(source, module)
        is_original = ScopeEntry(self._globals, None, make_constant(int(self.dialect.is_original)))
        self._globals.entries.setdefault(_DIALECT_CONSTANT, is_original)
        for name, number in defines.items():
            entry = self._globals.entries.get(name.upper())
            if entry and entry.declaration and not isinstance(entry.declaration, ast.ConstantDeclaration):
                self.diagnostics.add_error(
                    entry.declaration.location, f"-D defines {name}, which is not a constant here"
                )
                continue
            if entry:
                entry.is_evaluated = True
            self._globals.entries[name.upper()] = ScopeEntry(self._globals, None, make_constant(number))
        return root_entries

    def _load_assembly_modules(self) -> list[AssemblyModule]:
        loader = ModuleLoader(CheckContext(self, self._globals, self._main_location), self._labels)
        for path, location in self._assembly_files.items():
            with self.diagnostics:
                loader.load_module(path, location)
                continue
            self.diagnostics.raise_on_errors()  # each use of its labels would be another error
        return loader.modules

    def _check_defines(self, defines: list[str]) -> None:
        """Warn of `defines` that the source never mentions, as a misspelled -D would otherwise have no effect."""
        global_declarations = (declaration for module in self.modules for declaration in module.declarations)
        constants = [
            declaration.name for declaration in global_declarations if isinstance(declaration, ast.ConstantDeclaration)
        ]
        for name in defines:
            if not self._is_mentioned(name):
                hint = format_suggestion(name.upper(), constants)
                self.diagnostics.add_warning(
                    self._main_location, f"-D defines {name}, which the program never uses{hint}"
                )

    def _is_mentioned(self, name: str) -> bool:
        pattern = re.compile(rf"\b{re.escape(name)}\b", re.IGNORECASE)
        return any(pattern.search("\n".join(lines)) for lines in self.diagnostics.sources.lines_by_path.values())

    def _declare_in_scope(self, scope: Scope, new_declarations: list[ast.Declaration]) -> list[ScopeEntry]:
        entries = []
        for declaration in self._record_types.expand_declarations(new_declarations, self.invalid_names):
            earlier = scope.entries.get(declaration.name)
            if not earlier or not earlier.declaration:
                entries.append(scope.add_declaration(declaration))
                continue
            position = _format_relative_location(earlier.declaration.location, declaration.location)
            message = f"{declaration.name} is already declared, {position}"
            is_in_same_file = earlier.declaration.location.path == declaration.location.path
            if self.uses_extensions or not (self.dialect.is_original or (is_in_same_file and not scope.routine)):
                self.diagnostics.add_error(declaration.location, message)
                continue
            self.diagnostics.add_warning(declaration.location, f"{message}; the first declaration is used")
            if self.dialect.is_original:  # it still takes its memory, and its position among the parameters
                entries.append(scope.add_declaration(declaration._replace(name=f"{declaration.name}#{len(entries)}")))
        return entries

    def _declare_routine(self, source: ast.RoutineDefinition, module: ast.Module) -> None:
        if source.kind == "main" and module is not self.modules[0]:
            self.diagnostics.add_error(source.location, "an included file cannot hold MAIN")
            return
        if earlier := self._routines.get(source.name):
            if earlier.source.location.path != self._main_location.path or module is self.modules[0]:
                position = _format_relative_location(earlier.source.location, source.location)
                report_problem = (
                    self.diagnostics.add_warning if module.has_editor_header else self.diagnostics.add_error
                )
                report_problem(source.location, f"{source.name} is already defined, {position}")
            return
        routine = (
            self.main
            if source.kind == "main"
            else Routine(source.name, source.location, source.end_location, source.kind)
        )
        routine.end_location = source.end_location
        labels: dict[int, Label] = {}
        for location, number in source.labels:
            if number in labels:
                self.diagnostics.add_error(location, f"{source.name} already has a label -{number}")
            labels[number] = Label(routine, is_opaque=True)
        self._routines[source.name] = _RoutineEntry(
            routine=routine, source=source, scope=Scope(self._globals, routine), labels=labels
        )

    def _enqueue_routine(self, definition: _RoutineEntry) -> Routine:
        routine = definition.routine
        if routine in self._reachable:
            return routine
        self._reachable[routine] = definition
        self._pending_routines.append(definition)
        entries = self._declare_in_scope(definition.scope, definition.source.declarations)
        self.pending_declarations += entries
        for entry in entries:
            if isinstance(entry.symbol, Variable) and isinstance(entry.declaration, ast.VariableDeclaration):
                routine.variables.append(entry.symbol)
                if (tool_name := f"{routine.name}.{entry.symbol.name}") in self._globals.entries:
                    message = f"{tool_name} names both this variable and a record's field; rename the routine"
                    self.diagnostics.add_error(entry.symbol.location, message)
                if entry.declaration.storage_class != "LOCAL":
                    (routine.inputs if entry.declaration.storage_class == "IN" else routine.outputs).append(
                        entry.symbol
                    )
                    self.evaluate_entry(entry, routine.location, allow_cycle=True)
        if routine.kind != "proc" and (routine.inputs or routine.outputs):
            self.diagnostics.add_error(routine.location, "an interrupt routine cannot have IN or OUT variables")
        return routine

    def _check_body(self, definition: _RoutineEntry) -> None:
        context = CheckContext(self, definition.scope, definition.routine.location, definition.routine)
        is_bundled = Path(definition.routine.location.path).is_relative_to(BUNDLED_LIBRARY_DIRECTORY)
        context.is_original = self.dialect.is_original and not is_bundled
        context.is_sign_mode = definition.source.starts_signed
        statements.check_block(context, definition.source.body)
        self._bodies[definition.routine] = RoutineBody(context.block, [])

    def _apply_original_rules(self, memory_ranges: list[tuple[range, Location]]) -> range | None:
        """Add V2.0's entry and exit code, extend `memory_ranges` by its memory map, and return the runtime's range."""
        definitions = [definition for definition in self._routines.values() if definition.routine in self._reachable]
        scopes = [self._globals, *(definition.scope for definition in definitions)]
        entries = (entry for scope in scopes for entry in scope.entries.values() if entry.is_evaluated)
        ranges, runtime_range = classic_program.assign_addresses(
            (entry.symbol for entry in entries if isinstance(entry.symbol, Variable)),
            self.runtime,
            [span for span, _ in memory_ranges],
        )
        memory_ranges += ((span, self._main_location) for span in ranges)
        for routine, source, scope, _ in definitions:
            context = CheckContext(self, scope, routine.location, routine)
            if routine is self.main:
                classic_program.wrap_main(context, self._bodies[routine], has_original_map=bool(runtime_range))
            elif routine.kind != "proc" and not self.dialect.shares_scratch:
                classic_program.protect_handler(context, source.body, self._bodies)
        return runtime_range

    def _evaluate_memory_ranges(self) -> list[tuple[range, Location]]:
        context = CheckContext(self, self._globals, self._main_location)
        ranges: list[tuple[range, Location]] = []
        for bounds in (bounds for module in self.modules for bounds in module.memory_ranges):
            with self.diagnostics:
                first, last = (expressions.evaluate_constant(context, bound, "an address", 0) for bound in bounds)
                if first >= last:
                    raise SourceError.from_location(
                        bounds.first.location, "a range is written as in MEMORY [ $2000 TO $9FFF ]"
                    )
                ranges.append((range(first, last + 1), bounds.first.location))
        return ranges

    def _check_loop_counters(self) -> None:
        """Report writes to a FOR counter in the loop's body or its callees: the generated loop assumes none."""
        callers: dict[Routine, list[Routine]] = {}
        writers: dict[Variable, list[Routine]] = {}
        for routine in self._reachable:
            for callee in routine.references.called:
                callers.setdefault(callee, []).append(routine)
            for variable in routine.references.written:
                writers.setdefault(variable, []).append(routine)
        modifiers: dict[Variable, dict[Routine, None]] = {}
        for loop in self.for_loops:
            counter = loop.variable
            description = f"{counter.name}, the counter of the FOR on line {loop.location.line}"
            if counter in loop.references.written:
                self.diagnostics.add_error(
                    loop.references.written[counter], f"this changes {description}; EXIT leaves a loop early"
                )
            if loop.references.called and counter not in modifiers:
                known = modifiers[counter] = dict.fromkeys(worklist := writers.get(counter, []))
                while worklist:
                    worklist = [
                        caller for routine in worklist for caller in callers.get(routine, ()) if caller not in known
                    ]
                    known |= dict.fromkeys(worklist)
                    worklist = list(dict.fromkeys(worklist))
            for callee, location in loop.references.called.items():
                if callee in modifiers[counter] and callee.kind == "proc":
                    self.diagnostics.add_error(
                        location, f".{callee.name} changes {description}; give each its own LOCAL variable"
                    )


def _has_literal_address(entry: ScopeEntry) -> bool:
    declaration = entry.declaration
    return (
        isinstance(declaration, ast.VariableDeclaration)
        and isinstance(declaration.right_side, ast.NumberLiteral)
        and isinstance(declaration.length, ast.NumberLiteral | None)
    )


def _format_relative_location(earlier: Location, later: Location) -> str:
    return f"on line {earlier.line}" if earlier.path == later.path else f"at {earlier}"
