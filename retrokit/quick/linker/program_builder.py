"""Combines the assembled code and the data into a Program, with the symbols and source spans for the tools."""

from retrokit.formats import xex
from retrokit.program import CaseInsensitiveMap, Program, RoutineInfo, Segment, SourceSpan
from retrokit.quick.ir.instructions import LinkConstant
from retrokit.quick.linker.call_graph import CallGraph
from retrokit.quick.linker.context_cloning import ContextMap, RoutineInstance, VariableInstance
from retrokit.quick.linker.debug_information import DebugInformation, describe_variable
from retrokit.quick.linker.emitter import END_LABEL, AssemblyEmitter
from retrokit.quick.linker.memory_layout import MemoryLayout
from retrokit.quick.linker.module_linking import add_debug_information, link_module
from retrokit.quick.linker.startup import add_startup_code
from retrokit.quick.semantic.analyzer import CheckedProgram
from retrokit.quick.semantic.scopes import is_system_name
from retrokit.quick.semantic.symbols import ExecutionContext
from retrokit.quick.semantic.typed_tree import AssemblyBlock, Const
from retrokit.source.diagnostics import DiagnosticCollector

_JUMP_SIZE = 3
_DOS_MENU_ADDRESS = 0x1D7C


def link_program(
    source: CheckedProgram,
    call_graph: CallGraph,
    layout: MemoryLayout,
    emitter: AssemblyEmitter,
    assembled: Program,
    diagnostics: DiagnosticCollector,
) -> Program:
    """Return the Program that consists of the `assembled` code and the variables of `layout`.

    `source`, `call_graph` and `emitter` supply the symbols, and `diagnostics` the warnings.
    """
    contexts = call_graph.contexts

    entries = {instance: assembled.symbols[emitter.get_entry_label(instance)] for instance in call_graph.routines}
    data: list[tuple[int, bytearray]] = []
    spans = []
    modules = [
        link_module(module, lambda value: layout.evaluate_value(value, "main", entries), diagnostics)
        for module in source.assembly_modules
    ]
    module_segments = [segment for module in modules for segment in module.segments]
    module_variables = {module.variable for module in source.assembly_modules}
    stored = {
        address: instance for instance, address in layout.addresses.items() if instance.variable not in module_variables
    }
    stored |= {
        layout.resolve_address(instance): instance for instance in call_graph.weights if instance.variable.is_loaded
    }
    for address, (variable, context) in sorted(stored.items()):
        if not data or data[-1][0] + len(data[-1][1]) != address:
            data.append((address, bytearray()))
        content = bytes(
            byte if isinstance(byte, int) else layout.evaluate_value(byte, context, entries) & 0xFF
            for byte in variable.initializer
        )
        content = content.ljust(variable.size, b"\0")
        if variable.is_split:
            content = content[::2] + content[1::2]
        data[-1][1].extend(content)
        spans.append(SourceSpan(address, variable.size, variable.location, False, data=content))
    *loaded, run_address = assembled.segments
    startup: list[Segment] = []
    stored_data = [Segment(address, bytes(content)) for address, content in data]
    if not source.dialect.is_original:
        needs_basic_off = layout.uses_basic_memory(
            range(address, address + len(content)) for address, content in (*loaded, *stored_data, *module_segments)
        )
        startup, stored_data = add_startup_code(stored_data, needs_basic_off=needs_basic_off)
    loaded += stored_data
    # DOS 2 checks only the first segment to decide whether its menu was overwritten and must be reloaded.
    segments = (
        *startup,
        *sorted(loaded, key=lambda item: (item.address + len(item.data) <= _DOS_MENU_ADDRESS, item.address)),
        *module_segments,
        run_address,
    )

    scopes = {
        emitter.get_scope_name(instruction.operand.target, instance.context): _format_routine_name(contexts, instance)
        for instance, instruction in emitter.instructions.values()
        if isinstance(instruction.operand.target, AssemblyBlock)
    }
    routines = _collect_routines(call_graph, emitter, assembled, scopes)
    variables = {
        name: describe_variable(variable_instance.variable, layout.resolve_address(variable_instance))
        for variable_instance in call_graph.weights
        for name in _format_variable_names(contexts, variable_instance)
    }
    symbols = {name: value.number for name, value in source.constants.items() if isinstance(value, Const)}
    symbols |= _collect_asm_labels(assembled, scopes)
    symbols |= {routine.name: routine.start for routine in reversed(routines)}
    symbols |= {name: variable.address for name, variable in variables.items()}

    def evaluate_constant(constant: LinkConstant, context: ExecutionContext) -> int:
        return layout.evaluate_value(constant.to_value(), context, entries)

    debug_information = DebugInformation(call_graph, emitter, assembled.spans, evaluate_constant)
    program = Program(
        xex=xex.serialize_xex(segments),
        segments=segments,
        symbols=CaseInsensitiveMap(symbols.items()),
        variables=CaseInsensitiveMap(variables.items()),
        routines=tuple(sorted(routines, key=lambda routine: routine.start)),
        spans=(*spans, *debug_information.spans),
        files=tuple(dict.fromkeys([*diagnostics.sources.files, *assembled.files])),
        binary_files=(*diagnostics.sources.binaries, *assembled.binary_files),
        warnings=diagnostics.get_diagnostics(),
        printed_lines=assembled.printed_lines,
        stack_frames=debug_information,
        inlined_entries=debug_information.find_inlined_entries(),
    )
    return add_debug_information(program, modules)


def _collect_routines(
    call_graph: CallGraph, emitter: AssemblyEmitter, assembled: Program, scopes: dict[str, str]
) -> list[RoutineInfo]:
    """Return the address range of each routine. A `.proc` in an ASM block is split out as a routine of its own."""
    asm_procedures = [routine._replace(name=_rename_asm_label(routine.name, scopes)) for routine in assembled.routines]
    routines = [*asm_procedures]
    for instance in call_graph.routines:
        name, kind = _format_routine_name(call_graph.contexts, instance), instance.routine.kind
        start = assembled.symbols[emitter.get_start_label(instance)]
        end = assembled.symbols[emitter.get_end_label(instance)]
        entry = assembled.symbols[emitter.get_entry_label(instance)]
        has_entry_jump = entry != start
        if contained := [routine for routine in asm_procedures if start <= routine.start < end]:
            routines.append(RoutineInfo(name, start, contained[0].start, kind))
            start = max(routine.end for routine in contained)
        routines.append(RoutineInfo(name, start, end, kind))
        if has_entry_jump:
            routines.append(RoutineInfo(f"{name}@ENTRY", entry, entry + _JUMP_SIZE, "runtime"))
    return routines


def _rename_asm_label(name: str, scopes: dict[str, str]) -> str:
    """Return `name` with the scope of its ASM block replaced by the name of the enclosing routine."""
    scope, dot, rest = name.partition(".")
    return scopes.get(scope, scope) + dot + rest


def _collect_asm_labels(assembled: Program, scopes: dict[str, str]) -> dict[str, int]:
    """Return the ASM labels that are code addresses or that the assembly declared global."""
    labels = {}
    extent = range(assembled.segments[0].address, assembled.symbols[END_LABEL])
    for name, address in assembled.symbols.items():
        renamed = _rename_asm_label(name, scopes)
        if renamed == name and "@" not in name and not is_system_name(name.rpartition(".")[2]):
            labels[name] = address
        elif "." in name and ".@" not in name and not renamed.startswith("QUICK.") and address in extent:
            labels[renamed] = address
    return labels


def _format_routine_name(contexts: ContextMap, instance: RoutineInstance) -> str:
    """Return the name of `instance`. Additional clones of a PROC are named NAME@VBI and NAME@DLI."""
    routine, context = instance
    if routine.kind == "runtime":
        return f"QUICK.{routine.name.upper()}" + ("" if context == "main" else f"@{context.upper()}")
    return routine.name + ("" if context == contexts.routine_contexts[routine][0] else f"@{context.upper()}")


def _format_variable_names(contexts: ContextMap, variable_instance: VariableInstance) -> list[str]:
    variable, context = variable_instance
    if variable.origin == "system" or not variable.name:
        return []
    if variable.origin != "declared":
        return [f"QUICK.{variable.name}" + ("" if context == "main" else f"@{context.upper()}")]
    if not variable.owner:
        return [variable.name]
    return [
        f"{_format_routine_name(contexts, RoutineInstance(variable.owner, owner_context))}.{variable.name}"
        for owner_context in contexts.routine_contexts.get(variable.owner, ())
        if contexts.get_variable_instance(variable, owner_context) == variable_instance
    ]
