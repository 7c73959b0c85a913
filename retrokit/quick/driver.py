"""Runs the compiler: parsing, semantic analysis, code generation for each execution context, linking and assembly."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from retrokit.assembler import assemble_lines
from retrokit.assembler.passes import raise_recursion_limit
from retrokit.errors import BuildError, Diagnostic
from retrokit.program import Program
from retrokit.quick.linker.call_graph import CallGraph
from retrokit.quick.linker.context_cloning import ContextMap
from retrokit.quick.linker.emitter import END_LABEL, AssemblyEmitter
from retrokit.quick.linker.memory_layout import MemoryLayout
from retrokit.quick.linker.program_analysis import ProgramAnalysis
from retrokit.quick.linker.program_builder import link_program
from retrokit.quick.parser.includes import BUNDLED_LIBRARY_DIRECTORY, load_sources
from retrokit.quick.semantic.analyzer import CheckedProgram, SemanticAnalyzer
from retrokit.source.diagnostics import DiagnosticCollector
from retrokit.source.inspection import record_result
from retrokit.source.manager import SourceManager

_EXTRA_RECURSION_DEPTH = 20_000  # covers the nesting limits of blocks, expressions and declarations
_MAX_ERROR_COUNT = 200
_MAX_DLI_COUNT = 85  # the 3-byte entry jumps of all DLIs must fit in one page


def analyze_file(
    path: Path, defines: Mapping[str, int], include_dirs: Sequence[Path], *, classic: bool
) -> tuple[CheckedProgram, DiagnosticCollector]:
    """Run the front end on the file at `path`, and return its result and its warnings. See `compile_file`."""
    sources = SourceManager([*include_dirs, BUNDLED_LIBRARY_DIRECTORY])
    diagnostics = DiagnosticCollector(sources, _MAX_ERROR_COUNT, sort_by_location=True)
    parsed_sources = load_sources(path, diagnostics)
    return SemanticAnalyzer(parsed_sources, diagnostics, classic=classic).analyze_program(defines), diagnostics


def compile_file(path: Path, defines: Mapping[str, int], include_dirs: Sequence[Path], *, classic: bool) -> Program:
    """Compile the QUICK source file at `path` and return the linked Program.

    `defines` overrides or adds constants, and `include_dirs` are searched after the including file's directory. With
    `classic`, all execution contexts share one copy of each local and scratch variable, as in the 1989 compiler. Raises
    BuildError with all diagnostics if there is an error.
    """
    with raise_recursion_limit(_EXTRA_RECURSION_DEPTH):
        program, diagnostics = analyze_file(path, defines, include_dirs, classic=classic)
        record_result(program)
        contexts = ContextMap(program, diagnostics)
        analysis = ProgramAnalysis(program, contexts)
        layout = MemoryLayout(program, contexts, diagnostics)
        call_graph = CallGraph(program, contexts, analysis, layout)  # runs code generation for each routine instance
        layout.allocate_variables(call_graph.weights)
        layout.check_code_size(call_graph.compute_min_code_size(), is_exact=False)
        emitter = AssemblyEmitter(call_graph, layout, program)
        if len(emitter.dli_instances) > _MAX_DLI_COUNT:
            diagnostics.add_error(
                emitter.dli_instances[_MAX_DLI_COUNT].routine.location,
                f"the program has {len(emitter.dli_instances)} DLI routines, but the limit is {_MAX_DLI_COUNT}",
            )
        try:
            assembled = assemble_lines(emitter.lines, include_dirs=include_dirs)
        except BuildError as error:
            diagnostics.merge_diagnostics(_explain_private_label(item, program) for item in error.diagnostics)
            raise BuildError(diagnostics.get_diagnostics()) from None
        diagnostics.merge_diagnostics(assembled.warnings)
        layout.check_assembly_origins(assembled.spans, emitter.origins)
        layout.check_code_size(assembled.symbols[END_LABEL] - layout.code_range.start, is_exact=True)
        return link_program(program, call_graph, layout, emitter, assembled, diagnostics)


def _explain_private_label(diagnostic: Diagnostic, program: CheckedProgram) -> Diagnostic:
    """Return the assembler's `diagnostic`, with the cause if it is about a label in an ASM block of `program`."""
    name, is_qualified, rest = diagnostic.message.partition(".")
    if is_qualified and rest.endswith("is not defined") and any(routine.name == name for routine in program.bodies):
        hint = f"; a label belongs to its ASM block, so make that code a PROC, as `jsr .{name}` calls one"
        return diagnostic._replace(message=diagnostic.message + hint)
    return diagnostic
