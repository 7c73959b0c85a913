"""Isolates the execution contexts: the main program and each kind of interrupt handler.

Each context gets a clone of every routine that it calls, with its own locals and scratch variables, so a handler has to
save only the registers.
"""

from typing import NamedTuple, get_args

from retrokit.quick.linker.module_calls import ModuleCalls
from retrokit.quick.lowering.usage import Usage
from retrokit.quick.semantic.analyzer import CheckedProgram
from retrokit.quick.semantic.constant_folding import get_constant
from retrokit.quick.semantic.symbols import (
    ExecutionContext,
    References,
    Routine,
    Value,
    Variable,
    find_reachable_routines,
)
from retrokit.quick.semantic.typed_tree import Call, VariableAccess, iterate_data_symbols
from retrokit.source.diagnostics import DiagnosticCollector
from retrokit.system_symbols import load_system_symbols

CONTEXTS: tuple[ExecutionContext, ...] = get_args(ExecutionContext.__value__)

# The context in which the OS calls the routines in its vectors, from the first vector of a range to the last.
_VECTOR_CONTEXTS: tuple[tuple[str, str, ExecutionContext], ...] = (
    ("VDSLST", "VDSLST", "dli"),
    ("VPRCED", "VIMIRQ", "irq"),
    ("VVBLKI", "VVBLKI", "timer"),
    ("VVBLKD", "VVBLKD", "vbi"),
    ("CDTMA1", "CDTMA1", "timer"),
    ("CDTMA2", "CDTMA2", "vbi"),
    ("BRKKY", "VPIRQ", "irq"),
)
_SETVBV_DEFERRED = 7


def _map_vector_addresses() -> dict[int, ExecutionContext]:
    """Return the context of each byte of the OS's vectors."""
    symbols = load_system_symbols()
    return {
        address: context
        for first, last, context in _VECTOR_CONTEXTS
        for address in range(symbols[first].address, symbols[last].address + 2)
    }


class RoutineInstance(NamedTuple):
    """The clone of `routine` that runs in `context`."""

    routine: Routine
    context: ExecutionContext


class VariableInstance(NamedTuple):
    """The copy of `variable` that belongs to `context`."""

    variable: Variable
    context: ExecutionContext


class ContextMap:
    """The execution contexts in which each routine runs, and the references of each context."""

    def __init__(self, program: CheckedProgram, diagnostics: DiagnosticCollector) -> None:
        self._program = program
        self.usages = {routine: Usage(body.statements + body.epilogue) for routine, body in program.bodies.items()}
        self.routine_contexts: dict[Routine, list[ExecutionContext]] = {}
        self.references = {context: References() for context in CONTEXTS}
        self.addressed: dict[Routine, None] = {}  # the routines whose address is taken
        self._default_entry_context: ExecutionContext = "main"
        self._vector_contexts: dict[Routine, ExecutionContext] = {}
        self._module_contexts: dict[Routine, ExecutionContext] = {}  # in which assembly modules call each PROC
        self._visited_variables: set[Variable] = set()
        self._traced_root_count = 0  # when `_module_contexts` was computed
        self.roots: dict[RoutineInstance, None] = {}
        vectors = _map_vector_addresses()
        self._module_calls = ModuleCalls(program, self.usages, self._find_vector_stores(vectors), vectors)
        self._assign_contexts()
        if not program.classic:
            self._module_calls.check_calls(self.routine_contexts, self._vector_contexts, diagnostics)
            self._insert_io_guards()
        self._warn_of_shared_counters(diagnostics)

    @property
    def addressed_procs(self) -> list[Routine]:
        """The PROCs whose address is taken."""
        return [routine for routine in self.addressed if routine.kind == "proc"]

    def get_entry_instance(self, routine: Routine) -> RoutineInstance:
        """Return the instance that the address of `routine` refers to."""
        if routine.kind == "proc":
            context = self._module_contexts.get(routine, self._default_entry_context)
            return RoutineInstance(routine, self._vector_contexts.get(routine, context))
        return RoutineInstance(routine, routine.kind if routine.kind in ("vbi", "dli") else "main")

    def get_variable_instance(self, variable: Variable, context: ExecutionContext) -> VariableInstance:
        """Return the instance of `variable` that code in `context` accesses."""
        if variable.origin == "scratch" and not self._program.classic:
            return VariableInstance(variable, context)
        contexts = self.routine_contexts.get(variable.owner, ()) if variable.owner else ()
        if variable.is_static or self._program.classic or context not in contexts:
            return VariableInstance(variable, contexts[0] if contexts else "main")
        return VariableInstance(variable, context)

    def find_interrupt_written_variables(self, context: ExecutionContext) -> set[Variable]:
        """Return the shared variables that another context's handler can write while `context` runs."""
        written = (
            variable for other in CONTEXTS[1:] if other != context for variable in self.references[other].written
        )
        return {variable for variable in written if not variable.owner or variable.is_static}

    def _find_vector_stores(self, vectors: dict[int, ExecutionContext]) -> list[tuple[Value, ExecutionContext]]:
        """Return the values that the program installs as handlers in `vectors`, and record the PROCs among them."""
        symbols = load_system_symbols()
        installed: list[tuple[Value, ExecutionContext]] = []

        def record_vector(value: Value, context: ExecutionContext) -> None:
            constants: list[int | Value] = [value]
            if isinstance(value, VariableAccess):  # the address may have been put in a variable first
                stores = (store for usage in self.usages.values() for store in usage.constant_stores)
                constants += (
                    *value.variable.initializer,
                    *(stored for target, stored in stores if target is value.variable),
                )
            routines = (symbol for symbol in iterate_data_symbols(constants) if isinstance(symbol, Routine))
            self._vector_contexts |= dict.fromkeys(routines, context)
            installed.extend((constant, context) for constant in constants if isinstance(constant, Value))

        for usage in self.usages.values():
            for address, value in usage.absolute_stores:
                if address in vectors:
                    record_vector(value, vectors[address])
            for a, x, _, target in usage.machine_calls:
                if get_constant(target) == symbols["SETVBV"].address:
                    record_vector(x, "vbi" if get_constant(a) == _SETVBV_DEFERRED else "timer")
        return installed

    def _assign_contexts(self) -> None:
        program = self._program
        self._add_root(RoutineInstance(program.main, "main"))
        for variable in program.variables:
            self._visit_variable(variable, [])
        for routine in program.routines:
            if routine.kind in ("vbi", "dli"):
                self._add_root(self.get_entry_instance(routine))
        if indirect_contexts := self._list_indirect_contexts():
            self._default_entry_context = indirect_contexts[0]
        for routine in (program.main, *program.routines):  # a routine that is never called is linked too
            if routine not in self.routine_contexts:
                self._add_root(RoutineInstance(routine, "main"))
            while new_roots := self._find_new_roots():
                for root in new_roots:
                    self._add_root(root)

    def _find_new_roots(self) -> list[RoutineInstance]:
        """Return the instances that are entered by address and are not roots yet."""
        if self._traced_root_count != len(self.roots):
            self._module_contexts = self._module_calls.find_entry_contexts(self.routine_contexts)
            self._traced_root_count = len(self.roots)
        return [root for root in self._list_addressed_instances() if root not in self.roots]

    def _list_indirect_contexts(self) -> list[ExecutionContext]:
        return [context for context in CONTEXTS if "indirect call" in self.references[context].features]

    def _list_addressed_instances(self) -> list[RoutineInstance]:
        """Return the instances that are entered by address. An indirect call reaches its own context's clone."""
        clones = (
            RoutineInstance(routine, context)
            for context in self._list_indirect_contexts()
            for routine in self.addressed_procs
        )
        return [*map(self.get_entry_instance, self.addressed), *clones]

    def _add_root(self, root: RoutineInstance) -> None:
        self.roots[root] = None
        worklist = [root]
        while worklist:
            routine, context = worklist.pop()
            contexts = self.routine_contexts.setdefault(routine, [])
            if context in contexts:
                continue
            contexts.append(context)
            contexts.sort(key=CONTEXTS.index)
            self.references[context].merge(routine.references)
            worklist += (RoutineInstance(callee, context) for callee in routine.references.called)
            for variable in routine.references.variables:
                self._visit_variable(variable, worklist)
            for addressed_routine in routine.references.addressed:
                self._visit_address(addressed_routine, worklist)

    def _visit_variable(self, variable: Variable, worklist: list[RoutineInstance]) -> None:
        variables = [variable]
        while variables:
            variable = variables.pop()
            if variable not in self._visited_variables:
                self._visited_variables.add(variable)
                for symbol in iterate_data_symbols((*variable.initializer, variable.fixed_address)):
                    if isinstance(symbol, Variable):
                        variables.append(symbol)
                    else:
                        self._visit_address(symbol, worklist)

    def _visit_address(self, routine: Routine, worklist: list[RoutineInstance]) -> None:
        self.addressed[routine] = None
        if routine.kind != "proc":
            worklist.append(self.get_entry_instance(routine))

    def _warn_of_shared_counters(self, diagnostics: DiagnosticCollector) -> None:
        """Warn of FOR counters that a handler writes. This is no error, as the handler may be disabled then."""
        for context, references in self.references.items():
            for counter in references.counters.keys() & self.find_interrupt_written_variables(context):
                message = f"an interrupt can change {counter.name} while it is the counter of this FOR"
                diagnostics.add_warning(
                    references.counters[counter], f"{message}; give each routine its own LOCAL variable"
                )

    def _insert_io_guards(self) -> None:
        """Save and restore the OS's I/O state in handlers if several contexts do I/O: the OS is not reentrant."""
        io_features = {"input and output", "cursor"}
        if sum(bool(self.references[context].features.keys() & io_features) for context in CONTEXTS) < 2:
            return
        for handler in [routine for routine in self.routine_contexts if routine.kind in ("vbi", "dli")]:
            reachable = find_reachable_routines([handler])
            features = {feature for routine in reachable for feature in routine.references.features} & io_features
            if features:
                runtime = self._program.runtime
                save_routine = runtime.load_routine("save_io" if "cursor" in features else "save_io_if_busy")
                body = self._program.get_body(handler)
                body.statements.insert(0, Call(handler.location, save_routine))
                body.epilogue.append(Call(handler.end_location, runtime.load_routine("restore_io")))
