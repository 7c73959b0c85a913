"""Finds the execution contexts in which the assembly modules call each PROC.

A module has one address for a PROC, so all its calls must come from one context. The modules' control flow is followed
from the addresses that QUICK's code uses. Code that this does not reach may run whenever its module does or, if a
module installs an interrupt handler, in that handler.
"""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import NamedTuple

from retrokit.isa import Access, Mode
from retrokit.quick.lowering.usage import Usage
from retrokit.quick.semantic.analyzer import CheckedProgram
from retrokit.quick.semantic.assembly_modules import AssemblyModule, ModuleInstruction, decode_module
from retrokit.quick.semantic.symbols import ExecutionContext, Routine, Symbol, Value
from retrokit.quick.semantic.typed_tree import Address, Const
from retrokit.source.diagnostics import DiagnosticCollector
from retrokit.system_symbols import load_system_symbols

type _Node = tuple[Symbol | None, int]  # an offset from a symbol, or an absolute address
type _RoutineContexts = Mapping[Routine, Iterable[ExecutionContext]]


class _Callers(NamedTuple):
    contexts: dict[Routine, list[ExecutionContext]]
    handler_callees: set[Routine]  # called by a handler that assembly installs


class ModuleCalls:
    """The calls of PROCs by the modules of `program`.

    `usages` describe its routines, `vector_stores` are the values that they install as handlers, and
    `vector_addresses` are the bytes of the OS's vectors.
    """

    def __init__(
        self,
        program: CheckedProgram,
        usages: Mapping[Routine, Usage],
        vector_stores: Iterable[tuple[Value, ExecutionContext]],
        vector_addresses: Collection[int],
    ) -> None:
        modules = program.assembly_modules
        self._usages = usages
        self._importers = {routine: module for module in modules for routine in _list_imported_procs(module)}
        self._code = [
            (module, {_to_node(item.address): item for item in decode_module(module, modules)})
            for module in (modules if self._importers else ())
        ]
        self._instructions = {node: item for _, code in self._code for node, item in code.items()}
        self._installed = [(node, context) for value, context in vector_stores for node in self._list_nodes([value])]
        symbols = load_system_symbols()
        self._handler_exits = {(None, symbols[name].address) for name in ("XITVBV", "SYSVBV")}
        self._installs_handlers = any(
            isinstance(item.operand, Const)
            and item.operand.number in (vector_addresses if item.opcode.access >= Access.WRITE else ())
            for item in self._instructions.values()
        ) or (None, symbols["SETVBV"].address) in self._find_reachable(self._instructions)
        module_variables = {module.variable for module in modules}
        variables = {*program.variables, *(item for routine in usages for item in routine.references.variables)}
        data = (part for item in variables - module_variables for part in item.initializer if isinstance(part, Value))
        uses = Counter(self._list_nodes([*data, *(value for usage in usages.values() for value in usage.constants)]))
        for usage in usages.values():
            uses.subtract(self._list_nodes([*_list_call_targets(usage), *usage.assembly_values]))
        self._pointer_targets = set(+uses).difference(node for node, _ in self._installed)

    def find_entry_contexts(self, routine_contexts: _RoutineContexts) -> dict[Routine, ExecutionContext]:
        """Return a context in which the modules call each PROC, if QUICK's routines run in `routine_contexts`."""
        return {routine: contexts[0] for routine, contexts in self._find_callers(routine_contexts).contexts.items()}

    def check_calls(
        self,
        routine_contexts: _RoutineContexts,
        vector_contexts: Mapping[Routine, ExecutionContext],
        diagnostics: DiagnosticCollector,
    ) -> None:
        """Raise BuildError with `diagnostics` if the address of a PROC may be entered in several contexts.

        QUICK's routines run in `routine_contexts`, and those of `vector_contexts` are handlers themselves.
        """
        callers = self._find_callers(routine_contexts)
        for routine, module in self._importers.items():
            contexts = {*callers.contexts.get(routine, ()), *filter(None, [vector_contexts.get(routine)])}
            if routine in callers.handler_callees:
                message = (
                    f"{module.name} may call {routine.name} from an interrupt handler that assembly installs; "
                    "make the handler an INTER routine that CALLs the module"
                )
                diagnostics.add_error(module.location, message)
            elif len(contexts) > 1:
                names = " and ".join(sorted(name if name == "main" else name.upper() for name in contexts))
                message = (
                    f"{module.name} enters one copy of {routine.name}, which may run in the contexts {names}; "
                    f"give each context its own entry and its own PROC that calls .{routine.name}"
                )
                diagnostics.add_error(module.location, message)
        diagnostics.raise_on_errors()

    def _find_callers(self, routine_contexts: _RoutineContexts) -> _Callers:
        entries: dict[ExecutionContext, set[_Node]] = {}
        for routine, contexts in routine_contexts.items() if self._code else ():
            for context in contexts:
                entries.setdefault(context, set()).update(self._list_entries(self._usages.get(routine)))
        handlers = {node for nodes in entries.values() for node in nodes if self._is_handler([node])}
        for node, context in self._installed:
            entries.setdefault(context, set()).add(node)
        reached = {context: self._find_reachable(nodes) for context, nodes in entries.items()}
        all_reached = set[_Node]().union(*reached.values())
        for module, code in self._code:
            indirect = (code.keys() - all_reached) | _find_addressed_procs(module, code.values())
            if self._installs_handlers or self._is_handler(indirect):
                handlers |= indirect
            jumps = {node for node, item in code.items() if item.opcode.mode == Mode.INDIRECT}
            for nodes in reached.values():
                if not nodes.isdisjoint(jumps):  # its target may also be one that another context calls directly
                    nodes |= self._find_reachable(code)
                if not nodes.isdisjoint(code):
                    nodes |= self._find_reachable(indirect)
        callers = {
            routine: [context for context, nodes in reached.items() if (routine, 0) in nodes]
            for routine in self._importers
        }
        in_handlers = self._find_reachable(handlers)
        return _Callers(
            {routine: contexts for routine, contexts in callers.items() if contexts},
            {routine for routine in self._importers if (routine, 0) in in_handlers},
        )

    def _list_entries(self, usage: Usage | None) -> list[_Node]:
        """Return the modules' instructions that the routine with `usage` may call."""
        if not usage:
            return []
        entries = self._list_nodes(usage.assembly_values)
        for symbol, offset in entries:  # assembly may add an offset to the label of a jump table
            following = symbol, offset + Mode.ABSOLUTE.size
            pair = (self._instructions.get(node) for node in ((symbol, offset), following))
            entries += [following] if all(item and item.opcode.mnemonic == "jmp" for item in pair) else []
        for target in _list_call_targets(usage):
            entries += self._list_nodes([target])
            entries += () if target.is_link_constant else self._pointer_targets
        return entries

    def _list_nodes(self, values: Iterable[Value]) -> list[_Node]:
        """Return the modules' instructions whose addresses occur in `values`."""
        nodes = (_to_node(leaf) for value in values for leaf in _iterate_constants(value))
        return [node for node in nodes if node in self._instructions]

    def _is_handler(self, nodes: Iterable[_Node]) -> bool:
        """Return whether the code at `nodes` can reach a return from an interrupt."""
        return any(
            node in self._handler_exits
            or (node in self._instructions and self._instructions[node].opcode.mnemonic == "rti")
            for node in self._find_reachable(nodes)
        )

    def _find_reachable(self, nodes: Iterable[_Node]) -> set[_Node]:
        reachable = set(worklist := list(nodes))
        while worklist:
            if instruction := self._instructions.get(worklist.pop()):
                worklist += (added := set(_iterate_successors(instruction)) - reachable)
                reachable |= added
        return reachable


def _to_node(value: Address | Const) -> _Node:
    return (value.symbol, value.offset) if isinstance(value, Address) else (None, value.number)


def _iterate_constants(value: Value) -> Iterator[Address | Const]:
    if isinstance(value, Address | Const):
        yield value
    for operand in value.operands:
        yield from _iterate_constants(operand)


def _list_call_targets(usage: Usage) -> list[Value]:
    return [target for *_, target in usage.machine_calls]


def _list_imported_procs(module: AssemblyModule) -> list[Routine]:
    symbols = (value.symbol for value in module.imports.values() if isinstance(value, Address))
    return [symbol for symbol in symbols if isinstance(symbol, Routine) and symbol.kind == "proc"]


def _find_addressed_procs(module: AssemblyModule, code: Collection[ModuleInstruction]) -> set[_Node]:
    """Return the PROCs whose addresses `module`, with the instructions `code`, uses as data."""
    called = {node for instruction in code for node in _iterate_successors(instruction)}
    loaded = {_to_node(item.operand) for item in code if item.opcode.mode == Mode.IMMEDIATE}
    procs: set[_Node] = {(routine, 0) for routine in _list_imported_procs(module)}
    return (procs - called) | (procs & loaded)


def _iterate_successors(instruction: ModuleInstruction) -> Iterator[_Node]:
    """Yield the addresses at which execution continues after `instruction`, except that of an indirect jump."""
    symbol, offset = _to_node(instruction.address)
    mnemonic, mode = instruction.opcode.mnemonic, instruction.opcode.mode
    if mnemonic not in ("jmp", "rts", "rti"):
        yield symbol, offset + mode.size
    if mode == Mode.RELATIVE and isinstance(instruction.operand, Const):
        yield symbol, offset + mode.size + int.from_bytes([instruction.operand.number], signed=True)
    elif mnemonic in ("jmp", "jsr") and mode == Mode.ABSOLUTE:
        yield _to_node(instruction.operand)
