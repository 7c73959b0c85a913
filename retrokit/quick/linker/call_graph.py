"""Compiles every reachable routine instance, callees first, and weights each variable by its estimated use."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from retrokit.quick.codegen.generator import generate_code
from retrokit.quick.codegen.layout import lay_out_blocks
from retrokit.quick.codegen.machine_code import Cell, MachineBlock, MachineInstruction
from retrokit.quick.codegen.slot_allocation import SlotKind, allocate_slots
from retrokit.quick.ir.cfg import Function
from retrokit.quick.ir.instructions import BARRIERS, Instruction, LinkConstant
from retrokit.quick.linker.context_cloning import CONTEXTS, ContextMap, RoutineInstance, VariableInstance
from retrokit.quick.linker.memory_layout import MemoryLayout
from retrokit.quick.linker.program_analysis import ProgramAnalysis
from retrokit.quick.lowering.statements import lower_routine
from retrokit.quick.passes.pipeline import list_passes
from retrokit.quick.semantic.analyzer import CheckedProgram
from retrokit.quick.semantic.symbols import ExecutionContext, Label, Routine, Value, Variable
from retrokit.quick.semantic.typed_tree import AssemblyBlock, iterate_data_symbols, iterate_symbols

_HANDLER_FREQUENCY = 64  # a handler runs as often as a loop body, and its cycles are more expensive
_MAX_FREQUENCY = 50_000
_ASSEMBLY_WEIGHT = 6  # for each use of a name in assembly, whose loops are unknown


class CompiledRoutine(NamedTuple):
    """The machine `blocks` of one routine instance, and their `code` in order, with each instruction's frequency."""

    blocks: list[MachineBlock]
    code: list[tuple[MachineInstruction, float]]
    slots: set[Variable]
    promoted_variables: list[Variable]


class CallGraph:
    """The code and the callees of each routine instance of `program`."""

    def __init__(
        self, program: CheckedProgram, contexts: ContextMap, analysis: ProgramAnalysis, layout: MemoryLayout
    ) -> None:
        self.contexts = contexts
        self.routines: dict[RoutineInstance, CompiledRoutine] = {}
        self.weights: Counter[VariableInstance] = Counter()  # includes every variable that needs an address
        self._program = program
        self._analysis = analysis
        self._layout = layout
        self._passes = list_passes(program.runtime)
        self._environments = {context: analysis.create_environment(context, layout.pointers) for context in CONTEXTS}
        self._callees: dict[RoutineInstance, dict[RoutineInstance, float]] = {}  # with the frequency of the calls
        self._clobbered_slots: dict[RoutineInstance, set[Variable]] = {}
        self._pointers: dict[ExecutionContext, set[Variable]] = {context: set() for context in CONTEXTS}
        self._slots: dict[tuple[object, SlotKind, int], Variable] = {}
        self._slot_counts: Counter[SlotKind] = Counter()
        for variable in program.variables:
            self._add_variable_weight(variable, "main", 0)
        for context, references in contexts.references.items():
            for variable in references.variables:
                if variable.fixed_address:  # the code needs only its address, but the debugger needs its name
                    self._add_variable_weight(variable, context, 0)
        for instance in contexts.roots:
            self._compile_instance(instance)
        for routine, routine_contexts in contexts.routine_contexts.items():  # tools can call an inlined routine too
            self._compile_instance(RoutineInstance(routine, routine_contexts[0]))
        frequencies = {
            instance: 1.0 if instance.context == "main" else _HANDLER_FREQUENCY for instance in self.routines
        }
        for instance in reversed(self.routines):
            for callee, frequency in self._callees[instance].items():
                frequencies[callee] = min(max(frequencies[callee], frequencies[instance] * frequency), _MAX_FREQUENCY)
            self._add_code_weights(instance, frequencies[instance])
        self.routines = {instance: self.routines[instance] for instance in self._callees}  # callers first

    def iterate_reachable(self, instance: RoutineInstance) -> Iterator[RoutineInstance]:
        """Yield `instance` and every instance that it calls, directly or indirectly."""
        seen, worklist = {instance}, [instance]
        while worklist:
            yield (instance := worklist.pop())
            worklist += self._callees[instance].keys() - seen
            seen.update(self._callees[instance])

    def compute_min_code_size(self) -> int:
        """Return a lower bound on the size of the code in bytes."""
        return sum(
            1 + bool(operand.mode) + (mnemonic in ("jsr", "jmp") or operand.mode == "y")
            for routine in self.routines.values()
            for (mnemonic, operand, _, _), _ in routine.code
            if mnemonic not in ("label", "foreign", "leave")
        )

    def _compile_instance(self, instance: RoutineInstance) -> None:
        if instance in self._callees:
            return
        callees = self._callees[instance] = {}
        routine, context = instance
        shares_pointers = not self._has_private_slots(routine)
        function = self._optimize_routine(instance, shares_pointers=shares_pointers)
        for block in function.blocks:
            for instruction in block.instructions:
                if instruction.op in BARRIERS or instruction.op == "exit":
                    for callee in self._list_callees(instruction, routine):
                        callees[RoutineInstance(callee, context)] = max(
                            block.frequency, callees.get(RoutineInstance(callee, context), 0)
                        )
        for callee_instance in callees:
            self._compile_instance(callee_instance)
        compiled = self._generate_routine(instance, function)
        if shares_pointers and not self._has_room_for_pointers(instance, compiled.slots):
            compiled = self._generate_routine(instance, self._optimize_routine(instance, shares_pointers=False))
        self.routines[instance] = compiled
        self._pointers[context].update(slot for slot in compiled.slots if slot.needs_zero_page)
        if all(callee in self._clobbered_slots for callee in callees):
            self._clobbered_slots[instance] = compiled.slots.union(*map(self._clobbered_slots.__getitem__, callees))

    def _optimize_routine(self, instance: RoutineInstance, *, shares_pointers: bool) -> Function:
        function = lower_routine(instance.routine, self._environments[instance.context])
        function.shares_pointers = shares_pointers
        for _, run_pass in self._passes:
            run_pass(function)
        return function

    def _generate_routine(self, instance: RoutineInstance, function: Function) -> CompiledRoutine:
        routine, context = instance
        recursive_calls = [
            instruction
            for instruction in function.iterate_instructions()
            if instruction.op == "call"
            and self._analysis.may_reenter(routine, self._list_callees(instruction, routine))
        ]
        blocks = generate_code(function, recursive_calls, spares_registers=context == "dli")

        def find_clobbered_slots(barrier: Instruction) -> set[Variable]:
            callees = () if barrier in recursive_calls else self._list_callees(barrier, routine)
            return set[Variable]().union(
                *(self._find_clobbered_slots(RoutineInstance(callee, context)) for callee in callees)
            )

        slots = allocate_slots(blocks, find_clobbered_slots, lambda kind, number: self._get_slot(routine, kind, number))
        return CompiledRoutine(blocks, lay_out_blocks(blocks), slots, function.promoted_variables)

    def _list_callees(self, instruction: Instruction, routine: Routine) -> list[Routine]:
        """Return the routines that `instruction` of `routine`, a call, an exit or foreign code, can enter."""
        attribute = instruction.attribute
        if isinstance(attribute, Label):
            return [attribute.owner]
        if isinstance(attribute, AssemblyBlock):
            owners = (label.owner for label in attribute.labels.values() if label.owner is not routine)
            return [*(callee for callee in attribute.routines.values() if callee.kind in ("proc", "runtime")), *owners]
        if instruction.op != "call":
            return []
        named = [attribute.target] if isinstance(attribute.target, Routine) else []
        return named + self.contexts.addressed_procs if attribute.is_indirect else named

    def _find_clobbered_slots(self, instance: RoutineInstance) -> set[Variable]:
        """Return the slots of `instance` and of those of its callees that have been compiled."""
        if instance in self._clobbered_slots:
            return self._clobbered_slots[instance]
        reachable = (self.routines.get(other) for other in self.iterate_reachable(instance))  # it reaches a cycle
        return set[Variable]().union(*(compiled.slots for compiled in reachable if compiled))

    def _has_private_slots(self, routine: Routine) -> bool:
        """Return whether `routine` is a callback that runs foreign code, which may enter any other callback."""
        return routine in self._analysis.callbacks_with_foreign_code

    def _get_slot(self, routine: Routine, kind: SlotKind, number: int) -> Variable:
        """Return a slot's variable. Callbacks have their own slots, because the code that calls them is unknown."""
        pool: object = (
            routine if kind == "TEMP" and self._has_private_slots(routine) else routine in self._analysis.callbacks
        )
        if (pool, kind, number) not in self._slots:
            self._slot_counts[kind] += 1
            variable = Variable(f"{kind}{self._slot_counts[kind]}", routine.location, 1 + (kind != "TEMP"), "scratch")
            variable.needs_zero_page = kind != "TEMP"
            self._slots[pool, kind, number] = variable
        return self._slots[pool, kind, number]

    def _has_room_for_pointers(self, instance: RoutineInstance, slots: set[Variable]) -> bool:
        pointers = self._pointers[instance.context].union(slot for slot in slots if slot.needs_zero_page)
        limit = max(self._layout.get_pointer_limit(instance.context), len(self._pointers[instance.context]))
        return len(pointers) <= limit

    def _add_code_weights(self, instance: RoutineInstance, frequency: float) -> None:
        routine, context = instance
        compiled = self.routines[instance]
        vanished = set(compiled.promoted_variables).difference(routine.inputs, routine.outputs)
        weights: Counter[Variable] = Counter(
            {variable: 0 for variable in routine.variables if variable not in vanished}
        )
        for (_, (mode, target), _, _), local_frequency in compiled.code:
            weight = 1 + int(min(frequency * local_frequency, _MAX_FREQUENCY))
            target = target.address if isinstance(target, Cell) else target
            if isinstance(target, AssemblyBlock):
                constants, weight = [LinkConstant(value) for value in target.values.values()], weight * _ASSEMBLY_WEIGHT
            else:
                constants = [target] if isinstance(target, LinkConstant) else target if isinstance(target, list) else []
                weight *= mode == "memory"
            for base, _ in constants:
                for symbol in iterate_symbols(base) if isinstance(base, Value) else [base]:
                    if isinstance(symbol, Variable):
                        weights[symbol] += weight
        for variable, weight in weights.items():
            self._add_variable_weight(variable, context, weight)

    def _add_variable_weight(self, variable: Variable, context: ExecutionContext, weight: int) -> None:
        worklist = [variable]
        while worklist:
            variable_instance = self.contexts.get_variable_instance(variable := worklist.pop(), context)
            if variable_instance not in self.weights:
                symbols = iterate_data_symbols((*variable.initializer, variable.fixed_address))
                worklist += (symbol for symbol in symbols if isinstance(symbol, Variable))
            self.weights[variable_instance] += weight
            weight = 0
