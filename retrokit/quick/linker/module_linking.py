"""Assembles the assembly modules with their final addresses, and adds their debug information to the program."""

import re
from collections.abc import Callable, Iterable
from dataclasses import replace

from retrokit.errors import BuildError
from retrokit.program import CaseInsensitiveMap, Program
from retrokit.quick.semantic.assembly_modules import AssemblyModule
from retrokit.quick.semantic.scopes import is_system_name
from retrokit.quick.semantic.symbols import WORD_MAX, Value
from retrokit.quick.semantic.typed_tree import Address
from retrokit.source.diagnostics import DiagnosticCollector


def link_module(
    module: AssemblyModule, evaluate_value: Callable[[Value], int], diagnostics: DiagnosticCollector
) -> Program:
    """Return the assembled `module`, given the final values from `evaluate_value`. Raises BuildError."""
    try:
        program = module.assembler.assemble_at(
            evaluate_value(Address(module.variable)), lambda name: evaluate_value(module.imports[name])
        ).program
    except BuildError as error:
        diagnostics.merge_diagnostics(error.diagnostics)
        raise BuildError(diagnostics.get_diagnostics()) from None
    diagnostics.merge_diagnostics(program.warnings)
    for name, value in module.labels.items():
        if isinstance(value, Address) and program.symbols.get(name, -1) & WORD_MAX != evaluate_value(value):
            message = f"{name} moves with an address that the compiler chooses; give {module.name} an org"
            diagnostics.add_error(module.location, message)
            diagnostics.raise_on_errors()
    own_names = [name for name in program.symbols if name not in module.imports and not is_system_name(name)]
    # In a QUICK program, the tools take only a qualified symbol for the name of an address.
    prefixes = ("", re.sub(r"\W", "_", module.name.rpartition(".")[0]) + ".")
    symbols = ((prefix + name, program.symbols[name]) for prefix in prefixes for name in own_names)
    return replace(program, symbols=CaseInsensitiveMap(symbols))


def add_debug_information(program: Program, modules: Iterable[Program]) -> Program:
    """Return `program` with the symbols, spans and files of `modules`. Its own names hide theirs."""
    for module in modules:
        variables = (item for item in module.variables.items() if item[0] not in program.symbols)
        program = replace(
            program,
            symbols=CaseInsensitiveMap((*module.symbols.items(), *program.symbols.items())),
            variables=CaseInsensitiveMap((*program.variables.items(), *variables)),
            routines=tuple(sorted(program.routines + module.routines, key=lambda routine: routine.start)),
            spans=program.spans + module.spans,
            files=tuple(dict.fromkeys(program.files + module.files)),
            binary_files=program.binary_files + module.binary_files,
            printed_lines=program.printed_lines + module.printed_lines,
        )
    return program
