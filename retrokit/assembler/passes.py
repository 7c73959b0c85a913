"""Runs layout passes until the symbols converge, then the final pass, and builds the `Program`."""

import gc
import sys
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress

from retrokit.assembler import limits
from retrokit.assembler.block_parser import SourceParser
from retrokit.assembler.context import AssemblyContext, Block
from retrokit.assembler.directives.includes import EndOfFile
from retrokit.assembler.directives.variables import allocate_pending_variables
from retrokit.assembler.statement import create_action
from retrokit.assembler.symbols import CALLABLE_SUFFIX
from retrokit.assembler.syntax.lexer import Line
from retrokit.errors import Location
from retrokit.program import CaseInsensitiveMap, Program
from retrokit.source.manager import SourceManager

_MAX_UNCONSTRAINED_PASS_COUNT = 16  # later passes are monotonic: instructions may only grow
_FRAMES_PER_NESTING_LEVEL = 8
_SETTINGS_LOCK = threading.Lock()  # the recursion limit and the garbage collector are process-wide


def run_passes(
    lines: list[Line], sources: SourceManager, defines: Mapping[str, int], exclude_unreferenced: bool = False
) -> Program:
    """Assemble `lines`, reading files through `sources` and predefining `defines`. Raises `BuildError`.

    `exclude_unreferenced` omits each procedure that nothing references.
    """
    return run_context(AssemblyContext(sources, SourceParser(), exclude_unreferenced), lines, defines)


def run_context(context: AssemblyContext, lines: list[Line], defines: Mapping[str, int]) -> Program:
    """Assemble `lines` in the new `context`, predefining `defines`. Raises `BuildError`."""
    with raise_recursion_limit(limits.MAX_NESTING_DEPTH * _FRAMES_PER_NESTING_LEVEL + 2 * limits.MAX_OPERATOR_COUNT):
        divergent_names = _run_layout_passes(context, lines, defines)
        if not context.state.unsupported_errors:
            _run_pass(context, lines, defines, is_final_pass=True)
        _report_unresolved_state(context, divergent_names)
        context.diagnostics.raise_on_errors()
        return _create_program(context)


@contextmanager
def raise_recursion_limit(frame_count: int) -> Iterator[None]:
    """Raise the recursion limit by `frame_count` and disable garbage collection, for the duration of a build.

    Deeply nested sources need the stack, and the collector would repeatedly traverse the growing set of parsed
    statements. Builds in several threads may overlap.
    """
    with _SETTINGS_LOCK:
        was_gc_enabled = gc.isenabled()
        sys.setrecursionlimit(sys.getrecursionlimit() + frame_count)
        gc.disable()
    try:
        yield
    finally:
        with _SETTINGS_LOCK:
            sys.setrecursionlimit(sys.getrecursionlimit() - frame_count)
            if was_gc_enabled:
                gc.enable()


def _run_layout_passes(context: AssemblyContext, lines: list[Line], defines: Mapping[str, int]) -> list[str]:
    """Return the names of the symbols that do not converge."""
    table, relaxation = context.symbol_table, context.relaxation
    older_snapshot = previous_snapshot = table.take_snapshot()
    statement_count = 0
    for pass_number in range(1, limits.MAX_PASS_COUNT + 1):
        long_site_count = len(relaxation.long_sites)
        _run_pass(context, lines, defines, is_final_pass=False)
        snapshot = table.take_snapshot()
        if snapshot == previous_snapshot and pass_number > 1:
            return []
        if len(snapshot) != len(previous_snapshot):
            table.clear_lookup_caches()
        oscillates = snapshot == older_snapshot and pass_number > 2
        older_snapshot, previous_snapshot = previous_snapshot, snapshot
        statement_count += limits.MAX_STATEMENT_COUNT - context.expansion.remaining_budget
        if not relaxation.is_monotonic:
            relaxation.is_monotonic = oscillates or pass_number == _MAX_UNCONSTRAINED_PASS_COUNT
        elif (
            oscillates
            and len(relaxation.long_sites) == long_site_count
            and pass_number > _MAX_UNCONSTRAINED_PASS_COUNT // 2
        ):
            break
        if statement_count > limits.MAX_TOTAL_STATEMENT_COUNT:
            break
    changed_names = [
        name for name, old, new in zip(table.symbols, older_snapshot, previous_snapshot, strict=False) if old != new
    ]
    return changed_names or list(table.symbols)[len(older_snapshot) :]


def _run_pass(context: AssemblyContext, lines: list[Line], defines: Mapping[str, int], is_final_pass: bool) -> None:
    if is_final_pass:
        _invalidate_stale_labels(context)
    context.begin_pass(is_final_pass)
    for name, value in defines.items():
        context.define_symbol(name.upper(), value).location = None
    with suppress(EndOfFile):
        context.run_block(context.parser.parse_file(None, lambda: lines))
    context.run_block(Block([(create_action(allocate_pending_variables), context.location)]))


def _invalidate_stale_labels(context: AssemblyContext) -> None:
    """Mark as unresolved the labels in conditional branches that only earlier passes took."""
    symbols = context.symbol_table.symbols.values()
    stale_labels = [
        symbol for symbol in symbols if symbol.is_label and symbol.definition_pass != context.symbol_table.pass_number
    ]
    for symbol in stale_labels:
        symbol.is_resolved = False
    if stale_labels:
        context.symbol_table.clear_lookup_caches()


def _report_unresolved_state(context: AssemblyContext, divergent_names: list[str]) -> None:
    diagnostics, emitter = context.diagnostics, context.emitter
    if context.state.unsupported_errors:
        diagnostics.add_error(*context.state.unsupported_errors[0])
        return
    for open_block in context.state.open_blocks:
        diagnostics.add_error(open_block.location, f"this {open_block.kind} is never closed", "")
    # A source with only data and no org is valid: it produces a raw file.
    if emitter.missing_origin_location and (emitter.has_code_without_origin or emitter.writer.has_origin):
        diagnostics.add_error(emitter.missing_origin_location, "this statement has no address: start with org", "")
    if emitter.pending_skip:
        diagnostics.add_error(emitter.pending_skip.location, "there is no instruction after this one to skip", "")
    if diagnostics.error_count:
        return  # the remaining checks would report consequences of those errors
    for location, name in context.circular_references:
        cause = f"is circular, needs more than {limits.MAX_PASS_COUNT} passes, or is never reached"
        diagnostics.add_error(location, f"{name} has no value: its definition {cause}", name)
    if divergent_names:
        symbol = context.symbol_table.symbols[divergent_names[0]]
        message = f"{symbol.name} does not converge: it still changes after {context.symbol_table.pass_number} passes"
        diagnostics.add_error(symbol.location or Location("", 0), message, symbol.name.rpartition(".")[2])


def _is_in_excluded_procedure(context: AssemblyContext, name: str) -> bool:
    while name and context.excludes_unreferenced:
        if (symbol := context.symbol_table.symbols.get(name)) and symbol.is_procedure:
            return context.is_excluded(symbol)
        name = name.rpartition(".")[0]
    return False


def _create_program(context: AssemblyContext) -> Program:
    symbols = context.symbol_table.symbols
    return Program(
        xex=context.emitter.writer.serialize(),
        segments=context.emitter.writer.get_segments(),
        symbols=CaseInsensitiveMap(
            (name, symbol.value)
            for name, symbol in symbols.items()
            if symbol.is_resolved
            and not name.endswith((CALLABLE_SUFFIX, "@"))
            and not _is_in_excluded_procedure(context, name)
        ),
        variables=CaseInsensitiveMap(context.metadata.variables.items()),
        routines=tuple(sorted(context.metadata.routines, key=lambda routine: routine.start)),
        spans=tuple(context.emitter.spans),
        files=context.sources.files,
        binary_files=context.sources.binaries,
        warnings=context.diagnostics.get_diagnostics(),
        printed_lines=tuple(context.metadata.printed_lines),
    )
