"""Describes optimized code to the tools: the lines of inlined calls, and the storage of promoted locals."""

from collections.abc import Callable, Mapping, Sequence
from functools import cache

from retrokit.program import ByteSource, FieldInfo, LocalVariable, SourceSpan, VariableInfo
from retrokit.quick.codegen.machine_code import DEBUG_MNEMONICS, MachineBlock, MachineInstruction
from retrokit.quick.codegen.variable_locations import KnownValues, iterate_known_values
from retrokit.quick.ir.instructions import InlinedCall, LinkConstant
from retrokit.quick.linker.call_graph import CallGraph
from retrokit.quick.linker.context_cloning import RoutineInstance
from retrokit.quick.linker.emitter import AssemblyEmitter
from retrokit.quick.semantic.symbols import BYTE_MAX, ExecutionContext, Variable


class DebugInformation:
    """Relates the assembled `spans` to the instructions of `emitter`. It implements `program.StackFrames`.

    `evaluate_constant` returns the value of a link-time constant in a context.
    """

    def __init__(
        self,
        call_graph: CallGraph,
        emitter: AssemblyEmitter,
        spans: Sequence[SourceSpan],
        evaluate_constant: Callable[[LinkConstant, ExecutionContext], int],
    ) -> None:
        self._routines = call_graph.routines
        self._evaluate_constant = evaluate_constant
        self._instructions: dict[int, tuple[RoutineInstance, MachineInstruction]] = {}  # by address
        self._find_known_values = cache(self._compute_known_values)
        self.spans: list[SourceSpan] = []
        for span in spans:
            if emitted := emitter.instructions.get(id(span.location)):
                self._instructions[span.address] = emitted
                if calls := emitted[1].origin.inlined_calls:
                    callers, names = zip(*((call.location, call.routine.name) for call in calls), strict=True)
                    span = span._replace(callers=callers, inlined_routines=names)
            self.spans.append(span)

    def find_inlined_entries(self) -> dict[str, tuple[int, ...]]:
        """Return the addresses at which the inlined copies of each routine start, by the routine's name."""
        addresses = {id(instruction): address for address, (_, instruction) in reversed(self._instructions.items())}
        entries: dict[str, tuple[int, ...]] = {}
        for block in (block for routine in self._routines.values() for block in routine.blocks):
            for index, (mnemonic, operand, _, _) in enumerate(block.code):
                if mnemonic == "bind" and isinstance(call := operand.target[0], InlinedCall):
                    following = _find_next_instruction(block, index)
                    if id(following) in addresses:
                        entries[call.routine.name] = (*entries.get(call.routine.name, ()), addresses[id(following)])
        return entries

    def find_locals(self, pc: int) -> Mapping[str, LocalVariable]:
        """Return the promoted locals of the routine at `pc`, and all locals of the routines that are inlined there."""
        if pc not in self._instructions:
            return {}
        instance, instruction = self._instructions[pc]
        known = self._find_known_values(instance).get(id(instruction), KnownValues({}, {}))
        promoted = set(self._routines[instance].promoted_variables)
        variables = {}
        for routine in (instance.routine, *(call.routine for call in instruction.origin.inlined_calls)):
            for variable in routine.variables:
                if variable in promoted:
                    variables[variable.name] = LocalVariable(
                        describe_variable(variable), None, self._find_sources(variable, known, instance.context)
                    )
                elif routine is not instance.routine:
                    address = self._evaluate_constant(LinkConstant(variable), instance.context)
                    variables[variable.name] = LocalVariable(describe_variable(variable, address))
        return variables

    def get_depth(self, entry_address: int, pc: int) -> int:
        """Return 0 for any `entry_address` and `pc`: QUICK has no software stack."""
        return 0

    def _compute_known_values(self, instance: RoutineInstance) -> dict[int, KnownValues]:
        """Return what is known at each instruction of `instance`, by the instruction's id."""
        routine = self._routines[instance]
        known_values = {id(item): known for item, known in iterate_known_values(routine.blocks)}
        for block in routine.blocks:
            known_values |= {id(jump): known_values[id(block)] for jump in block.jumps if id(block) in known_values}
        return known_values

    def _find_sources(
        self, variable: Variable, known: KnownValues, context: ExecutionContext
    ) -> tuple[tuple[ByteSource, ...], ...]:
        sources: list[tuple[ByteSource, ...]] = []
        for offset in range(variable.width):
            value = known.variables.get((variable, offset))
            if value is None:
                sources.append(())
            elif value.op == "link":
                constant, part = value.attribute
                sources.append(
                    (
                        ByteSource(
                            "constant", self._evaluate_constant(constant, context) >> 8 * (part == ">") & BYTE_MAX
                        ),
                    )
                )
            elif value.op == "const":
                sources.append((ByteSource("constant", value.attribute),))
            else:
                sources.append(
                    tuple(
                        ByteSource(key)
                        if isinstance(key, str)
                        else ByteSource("memory", self._evaluate_constant(key, context))
                        for key in known.list_storage(value)
                    )
                )
        return tuple(sources)


def describe_variable(variable: Variable, address: int = 0) -> VariableInfo:
    """Return the type of `variable` for the tools, with its `address`."""
    return VariableInfo(
        address=address,
        width=variable.width,
        length=variable.length if variable.is_array else None,
        signed=variable.is_signed,
        is_split=variable.is_split,
        row_shape=variable.row_shape,
        field=_describe_field(variable),
        referent=describe_variable(variable.referent) if variable.referent else None,
    )


def _describe_field(variable: Variable) -> FieldInfo | None:
    if not variable.records:
        return None
    suffixes, suffix = variable.records[0].field_suffixes, variable.name.removeprefix(variable.records[0].name)
    return FieldInfo(suffixes.index(suffix), tuple(record.dimension_count for record in variable.records))


def _find_next_instruction(block: MachineBlock, index: int) -> MachineInstruction | None:
    """Return the first instruction that runs after position `index` of `block`."""
    seen = set()
    while block not in seen:
        seen.add(block)
        code = [item for item in block.code[index:] if item.mnemonic not in DEBUG_MNEMONICS] or block.jumps
        if code:
            return code[0]
        block, index = block.successors[0], 0
    return None
