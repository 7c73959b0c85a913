"""Derives the whole-program facts that lowering needs: escapes, sharing between contexts, recursion and inlining."""

from collections.abc import Container, Iterable

from retrokit.errors import Location
from retrokit.quick.linker.context_cloning import CONTEXTS, ContextMap
from retrokit.quick.linker.static_locals import share_static_locals
from retrokit.quick.lowering.environment import Environment, InterruptedStore, PendingStore, SharedWord
from retrokit.quick.lowering.statements import lower_routine
from retrokit.quick.lowering.usage import Usage
from retrokit.quick.passes.promotion import find_live_variables
from retrokit.quick.semantic.analyzer import CheckedProgram
from retrokit.quick.semantic.symbols import (
    BYTE_MAX,
    ExecutionContext,
    References,
    Routine,
    Variable,
    find_reachable_routines,
)
from retrokit.quick.semantic.typed_tree import Const, iterate_data_symbols
from retrokit.system_symbols import OS_ROM_START


class ProgramAnalysis:
    """The facts about `program`, whose routines run in `contexts`. It also adds the code for shared static locals."""

    def __init__(self, program: CheckedProgram, contexts: ContextMap) -> None:
        self._program = program
        self._contexts = contexts
        self._usages = usages = contexts.usages
        self.is_optimized = not program.dialect.is_original
        self._entry_labels = {
            label for routine, usage in usages.items() for label in usage.jump_targets if label.owner is not routine
        }
        self._entry_labels.update(label for usage in usages.values() for label in usage.assembly_labels)
        # Assembly and indirect calls can enter these at any time, also while their callers are unknown.
        self._entered = {
            *contexts.addressed_procs,
            *(callee for usage in usages.values() for callee in usage.assembly_callees if callee.kind == "proc"),
        }
        self.callbacks = find_reachable_routines(self._entered)
        self.callbacks_with_foreign_code = {
            routine
            for routine in self.callbacks
            if any("foreign code" in other.references.features for other in find_reachable_routines([routine]))
        }
        self.callees = {
            routine: [
                *routine.references.called,
                *(contexts.addressed_procs if "indirect call" in routine.references.features else ()),
            ]
            for routine in usages
        }
        self._recursive = self._find_recursive_routines()
        self._unpromoted = self._recursive | {label.owner for label in self._entry_labels}
        self._unpromoted.update(
            routine for routine, usage in usages.items() if not self._entry_labels.isdisjoint(usage.jump_targets)
        )
        self._inlinable: set[Routine] = set()
        self._escaped: set[Variable] = set()
        self._shared_words: dict[ExecutionContext, dict[Variable, SharedWord]] = {context: {} for context in CONTEXTS}
        self._array_targets = {context: _find_array_targets(contexts.references[context]) for context in CONTEXTS}
        self._share_static_locals()
        if self.is_optimized:
            self._analyze_arrays()
            self._find_shared_words()
            self._inlinable = set(filter(self._is_inlinable, usages))

    def create_environment(self, context: ExecutionContext, pointers: Container[Variable]) -> Environment:
        """Return the facts for the code of `context`, given the WORDs in zero page, `pointers`."""
        contexts = self._contexts
        return Environment(
            program=self._program,
            context=context,
            is_optimized=self.is_optimized,
            usages=self._usages,
            volatile_variables=self._escaped | contexts.find_interrupt_written_variables(context),
            pointers=pointers,
            shared_words=self._shared_words[context],
            array_targets=self._array_targets[context],
            interrupted_stores=self._find_interrupted_stores(context),
            entry_labels=self._entry_labels,
            unpromoted_routines=self._unpromoted,
            callback_routines=self._entered,
            cloned_callbacks=[
                routine
                for routine in contexts.addressed_procs
                if contexts.get_entry_instance(routine).context != context
            ],
            reads_registers=any("registers" in references.features for references in contexts.references.values()),
            inlinable_routines=self._inlinable,
        )

    def may_reenter(self, caller: Routine, callees: Iterable[Routine]) -> bool:
        """Return whether a call from `caller` of one of `callees` can lead to another call of `caller`."""
        return caller in self._recursive and caller in self._find_reachable(callees)

    def _find_reachable(self, routines: Iterable[Routine]) -> set[Routine]:
        reachable = set(worklist := list(routines))
        while worklist:
            worklist += (added := set(self.callees.get(worklist.pop(), ())) - reachable)
            reachable |= added
        return reachable

    def _find_recursive_routines(self) -> set[Routine]:
        """Return the routines on a cycle. Those that reach no cycle are discarded first, which keeps this linear."""
        callers: dict[Routine, list[Routine]] = {routine: [] for routine in self.callees}
        pending = {routine: set(callees) & callers.keys() for routine, callees in self.callees.items()}
        for routine, callees in pending.items():
            for callee in callees:
                callers[callee].append(routine)
        finished = [routine for routine, callees in pending.items() if not callees]
        for callee in finished:
            for caller in callers[callee]:
                pending[caller].remove(callee)
                finished += [] if pending[caller] else [caller]
        return {routine for routine, callees in pending.items() if callees and routine in self._find_reachable(callees)}

    def _share_static_locals(self) -> None:
        program = self._program
        for routine, contexts in self._contexts.routine_contexts.items():
            if len(contexts) > 1 and not program.classic and routine.kind == "proc" and routine.variables:
                environment = self.create_environment("main", ())._replace(is_optimized=True, unpromoted_routines=())
                function = lower_routine(routine, environment)
                body = program.get_body(routine)
                share_static_locals(routine, body, find_live_variables(function)[function.blocks[0]], program.runtime)
                self._usages[routine] = Usage(body.statements + body.epilogue)

    def _analyze_arrays(self) -> None:
        usages = self._usages.values()
        indexed = set[Variable]().union(*(usage.indexed_in_tight_loops for usage in usages))
        self._escaped = set[Variable]().union(*(usage.escaped for usage in usages))
        referenced = (
            variable for references in self._contexts.references.values() for variable in references.variables
        )
        worklist = list(seen := {*self._program.variables, *referenced, *self._escaped})
        while worklist:
            variable = worklist.pop()
            for symbol in iterate_data_symbols((*variable.initializer, variable.fixed_address)):
                if isinstance(symbol, Variable):
                    self._escaped.add(symbol)
                    worklist += [] if symbol in seen else [symbol]
                    seen.add(symbol)
        unsplittable = self._escaped.union(*(usage.unsplittable for usage in usages))
        for variable in indexed:
            if variable.size <= BYTE_MAX + 1 and not variable.fixed_address:  # crossing a page costs a cycle
                variable.boundary = min(variable.boundary, BYTE_MAX + 1)
        for variable in indexed - unsplittable:
            is_word_array = variable.is_array and variable.width == 2 and not variable.fixed_address
            variable.is_split = is_word_array and variable.length <= BYTE_MAX + 1

    def _find_shared_words(self) -> None:
        """Describe each global WORD and WORD ARRAY that one context writes and another accesses."""
        accessors: dict[Variable, dict[ExecutionContext, bool]] = {}  # whether the context writes it
        for routine, contexts in self._contexts.routine_contexts.items():
            for context in contexts:
                accessed, written = self._find_accessed_variables([routine], context)
                for variable in sorted(filter(_may_be_shared_word, accessed), key=_get_declaration_key):
                    writes = accessors.setdefault(variable, {})
                    writes[context] = writes.get(context, False) or variable in written
        for variable, writes in accessors.items():
            ordered = sorted(writes, key=CONTEXTS.index)
            for index, context in enumerate(ordered if len(ordered) > 1 and any(writes.values()) else ()):
                higher = ordered[index + 1 :]
                own_store = _create_pending_store(variable) if higher and writes[context] else None
                self._shared_words[context][variable] = SharedWord(own_store, any(writes[other] for other in higher))

    def _find_accessed_variables(
        self, routines: Iterable[Routine], context: ExecutionContext
    ) -> tuple[set[Variable], set[Variable]]:
        """Return the variables that `routines` access in `context`, also through parameters, and those they write."""
        targets, usages = self._array_targets[context], [self._usages[routine] for routine in routines]
        read = {target for usage in usages for name in usage.read for target in targets.get(name, [name])}
        written = {target for usage in usages for name in usage.written for target in targets.get(name, [name])}
        return read | written, written

    def _find_interrupted_stores(self, context: ExecutionContext) -> dict[Routine, list[InterruptedStore]]:
        """Return, by routine of `context`, the stores of earlier contexts that the routine must complete.

        Handlers do that for their callees. A PROC that is a handler enters and leaves by its own assembly, so in its
        context each routine does it for its own accesses, and those of the routines that may be inlined into it.
        """
        contexts = self._contexts
        earlier_words = (
            word for other in CONTEXTS[: CONTEXTS.index(context)] for word in self._shared_words[other].values()
        )
        pending_stores = [word.own_store for word in earlier_words if word.own_store]
        handlers = [routine for routine, _ in contexts.roots if contexts.get_entry_instance(routine).context == context]
        is_nested = any(handler.kind == "proc" for handler in handlers)
        routines = [routine for routine, others in contexts.routine_contexts.items() if context in others]
        stores = {}
        for routine in (routines if is_nested else handlers) if pending_stores else ():
            covered = (
                {routine, *self._inlinable.intersection(self.callees[routine])}
                if is_nested
                else self._find_reachable([routine])
            )
            accessed, written = self._find_accessed_variables(covered, context)
            stores[routine] = [
                InterruptedStore(pending, pending.target in written, is_nested)
                for pending in pending_stores
                if pending.target in accessed
            ]
        return stores

    def _is_inlinable(self, routine: Routine) -> bool:
        usage = self._usages[routine]
        is_leaf = not (usage.calls or usage.has_foreign_code or "label" in routine.references.features)
        return routine.kind == "proc" and is_leaf and routine not in self._unpromoted


def _find_array_targets(references: References) -> dict[Variable, list[Variable]]:
    """Return the arrays that the calls in `references` pass to each referent, also through other parameters."""
    arguments: dict[Variable, list[Variable]] = {}
    for referent, array in references.array_arguments:
        containers = [symbol for symbol in iterate_data_symbols([array.fixed_address]) if isinstance(symbol, Variable)]
        arguments.setdefault(referent, []).extend(containers or [array])
    targets = {}
    for referent in arguments:
        reachable = [referent]
        for array in reachable:
            reachable += [other for other in dict.fromkeys(arguments.get(array, ())) if other not in reachable]
        targets[referent] = [array for array in reachable if array not in arguments]
    return targets


def _get_declaration_key(variable: Variable) -> tuple[Location, str]:
    return variable.location, variable.name


def _may_be_shared_word(variable: Variable) -> bool:
    address = variable.fixed_address
    is_hardware = isinstance(address, Const) and address.number >= OS_ROM_START
    return variable.width == 2 and not variable.owner and variable.origin != "scratch" and not is_hardware


def _create_pending_store(word: Variable) -> PendingStore:
    def create_variable(width: int) -> Variable:
        variable = Variable("", word.location, width, "hidden")
        variable.is_volatile = True
        return variable

    offset = create_variable(1 + (word.size > BYTE_MAX + 1 and not word.is_split)) if word.is_array else None
    return PendingStore(target=word, state=create_variable(1), value=create_variable(2), offset=offset)
