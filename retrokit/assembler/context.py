"""Parsed statements, and the context that runs them.

A statement is a function of the context, and the context runs nested blocks of statements, so they share a module.
"""

from collections.abc import Callable, Iterable
from functools import cached_property
from pathlib import Path
from typing import NamedTuple, NoReturn, Protocol

from retrokit.assembler import limits
from retrokit.assembler.emitter import Emitter
from retrokit.assembler.state import (
    ExpansionStack,
    LocationCounter,
    OpenBlock,
    PassState,
    ProgramMetadata,
    RelaxationState,
)
from retrokit.assembler.symbols import CALLABLE_SUFFIX, Scope, Symbol, SymbolTable
from retrokit.assembler.syntax.lexer import Line
from retrokit.errors import BuildError, InputError, Location
from retrokit.source.diagnostics import DiagnosticCollector, ExpansionFrame, SourceError
from retrokit.source.inspection import is_inspected, record_result
from retrokit.source.manager import SourceManager

type Action = Callable[[AssemblyContext], bytes | None]
type Encoder = Callable[[AssemblyContext], bytes]
type LineSyntax = Callable[[str], tuple[Statement, ...]]


class Statement(NamedTuple):
    """A parsed statement. `run` returns its bytes and advances the location counter; `layout` only advances it."""

    run: Action
    layout: tuple[int | Action, ...]  # an int is a byte count that does not depend on any symbol
    is_code: bool = False
    is_excludable: bool = False  # like code, it does not run in an excluded procedure


class Fragment(NamedTuple):
    """Part of a statement's bytes, such as one instruction of a pseudo-instruction."""

    encode: Encoder
    layout: tuple[int | Action, ...]


class BlockLayout(NamedTuple):
    """The work of a layout pass over one block, with consecutive fixed sizes summed."""

    steps: list[tuple[int, Action, Location]]  # a fixed byte count, followed by an action
    trailing_size: int


class Block:
    """The statements of a file, a conditional branch, a repeat body or one macro expansion."""

    def __init__(self, statements: Iterable[tuple[Statement, Location]] = ()) -> None:
        self.statements = list(statements)

    @cached_property
    def layout(self) -> BlockLayout:
        """The steps that a layout pass runs instead of the statements."""
        steps = []
        fixed_size = 0
        for statement, location in self.statements:
            for step in statement.layout:
                if isinstance(step, int):
                    fixed_size += step
                else:
                    steps.append((fixed_size, step, location))
                    fixed_size = 0
        return BlockLayout(steps, fixed_size)


class BlockParser(Protocol):
    """The parser, as seen by the directives that parse more source: `icl`, macros, repeats, types and arrays."""

    text_macro_bodies: dict[str, str]
    line_repeat_cache: dict[Line, Action]  # for lines that start with `:count`

    def parse_file(self, path: Path | None, read_lines: Callable[[], list[Line]]) -> Block:
        """Return the cached block for `path`, or parse the result of `read_lines`. None denotes the main source."""

    def parse_block(self, lines: Iterable[Line], syntax: LineSyntax | None = None) -> Block:
        """Return the block for `lines`. `syntax` replaces the line grammar, as in the body of a structure."""

    def define_text_macro(self, name: str, body: str) -> bool:
        """Define `name` as `body`, and return whether this is its first definition in the build."""


class AssemblyContext:
    """Runs statements, and gives them access to the components of the build and of the current pass."""

    def __init__(self, sources: SourceManager, parser: BlockParser, excludes_unreferenced: bool) -> None:
        self.excludes_unreferenced = excludes_unreferenced
        self.is_module = False  # the source is included by a QUICK program
        self.sources = sources
        self.parser = parser
        self.diagnostics = DiagnosticCollector(sources, limits.MAX_ERROR_COUNT)
        self.symbol_table = SymbolTable(self._report_unresolved_symbol)
        self.relaxation = RelaxationState()
        self.metadata = ProgramMetadata()
        self.binary_buffer = bytearray(0x10000)  # of .get, .put and .sav
        self.circular_references: list[tuple[Location, str]] = []
        self.undefined_names: dict[str, Location] = {}  # each with its first use in the final pass
        # Each line that the final pass ran, with its scope's prefix and the qualifier of its temporary labels.
        self.executed_lines: dict[tuple[Location, str, str], None] | None = {} if is_inspected() else None
        self._create_pass_components(is_final_pass=False)
        record_result(self)

    def begin_pass(self, is_final_pass: bool) -> None:
        """Start a pass with new per-pass state. It emits bytes and reports errors only if `is_final_pass`."""
        self.symbol_table.begin_pass()
        if self.excludes_unreferenced:
            # The first pass assembles every procedure, to define its labels, so its references do not count.
            self.symbol_table.records_references = self.symbol_table.pass_number > 1 and not is_final_pass
            self.symbol_table.clear_lookup_caches()
        self.relaxation.begin_pass()
        self._create_pass_components(is_final_pass)

    def _create_pass_components(self, is_final_pass: bool) -> None:
        self.is_final_pass = is_final_pass
        self.location = Location("", 0)
        self.scope: Scope = self.symbol_table.root
        self.counter = LocationCounter()
        self.expansion = ExpansionStack(self.abort_build)
        self.emitter = Emitter(self.counter, self.expansion, self.report_error, self.abort_build)
        self.state = PassState()

    def run_block(self, block: Block) -> None:
        """Run the layout steps of `block`, or in the final pass its statements."""
        if self.excludes_unreferenced and self.symbol_table.pass_number > 1:
            self._run_block_with_exclusion(block)
            return
        if self.is_final_pass:
            self._emit_block(block)
            return
        counter = self.counter
        steps, trailing_size = block.layout
        for fixed_size, step, self.location in steps:
            counter.pc += fixed_size
            try:  # noqa: SIM105
                step(self)
            except SourceError:
                pass  # the final pass raises it again, unless its cause was a value that had not converged
        counter.pc += trailing_size

    def _emit_block(self, block: Block) -> None:
        counter, emitter = self.counter, self.emitter
        for (run, _, is_code, _), self.location in block.statements:
            address = counter.pc
            if self.executed_lines is not None:
                self.executed_lines[self._describe_execution()] = None
            try:
                if data := run(self):
                    emitter.write_bytes(address, data, is_code, self.location)
            except SourceError as error:
                self.report_error(error.message, error.error_token)

    def _run_block_with_exclusion(self, block: Block) -> None:
        """Run the statements of `block`, even in a layout pass: an operand of fixed size can reference a procedure."""
        for (run, layout, is_code, is_excludable), self.location in block.statements:
            if (self.state.is_excluded and (is_code or is_excludable)) or not (layout or self.is_final_pass):
                continue
            if self.executed_lines is not None and self.is_final_pass:
                self.executed_lines[self._describe_execution()] = None
            try:
                self._emit_result(run, is_code)
            except SourceError as error:
                self.report_error(error.message, error.error_token)

    def _describe_execution(self) -> tuple[Location, str, str]:
        return self.location, self.scope.prefix, self.qualify_temporary_label("?")[:-1]

    def _emit_result(self, run: Action, is_code: bool) -> None:
        address = self.counter.pc
        if data := run(self):
            if self.state.is_excluded:
                self.counter.pc = address
            elif self.is_final_pass:
                self.emitter.write_bytes(address, data, is_code, self.location)

    def run_nested_block(self, block: Block, frame: ExpansionFrame | None = None) -> None:
        """Run `block` from within a statement, subject to the expansion limits. `frame` appears in diagnostics."""
        location = self.location
        self.expansion.push(frame, len(block.statements))
        try:
            self.run_block(block)
        finally:
            self.expansion.pop(frame)
            self.location = location

    def run_statements(self, statements: Iterable[Statement]) -> None:
        """Run `statements` at the location of the current line."""
        self.run_nested_block(Block([(statement, self.location) for statement in statements]))

    def push_open_block(self, open_block: OpenBlock) -> None:
        """Make `open_block` the innermost open block, or abort the build at the nesting limit."""
        if len(self.state.open_blocks) >= limits.MAX_NESTING_DEPTH:
            self.abort_build(
                f"blocks such as this {open_block.kind} nest deeper than the limit of {limits.MAX_NESTING_DEPTH:,}"
            )
        self.state.open_blocks.append(open_block)

    def emit_fragment(self, fragment: Fragment, is_code: bool = False) -> None:
        """Emit `fragment` from within a directive, as code or data according to `is_code`."""
        self._emit_result(fragment.encode, is_code)

    def encode_fragment(self, fragment: Fragment) -> bytes:
        """Return the bytes of `fragment` without emitting them or advancing the location counter."""
        address = self.counter.pc
        data = fragment.encode(self)
        self.counter.pc = address
        return data

    def define_symbol(self, name: str, value: int, scope: Scope | None = None, is_mutable: bool = False) -> Symbol:
        """Set `name` to `value` in `scope` (default: the current scope), and return the symbol.

        A second definition in the same pass and bank is an error unless `is_mutable`.
        """
        if scope is None:
            scope = self.scope
        bank, pass_number = self.counter.bank, self.symbol_table.pass_number
        symbol = scope.own_symbols.get(name) or scope.declare(name)
        if symbol.definition_pass == pass_number and not is_mutable:
            if symbol.bank == bank:
                source_name = name.removesuffix(CALLABLE_SUFFIX)
                origin = f"at {symbol.location}" if symbol.location else "among the build's options"
                self.report_error(f"{source_name} is already defined, {origin}", source_name)
                return symbol
            self.symbol_table.mark_banked(symbol)
        if symbol.banked_values is not None:
            symbol.banked_values[bank] = value
        symbol.value = value
        symbol.definition_pass = pass_number
        symbol.location = self.location
        symbol.bank = bank
        self.state.register_constants_pc = -1  # the symbol may be a jump target, where the registers are unknown
        return symbol

    def define_label(self, name: str, scope: Scope | None = None, is_mutable: bool = False) -> Symbol:
        """Define `name` as the current address. `scope`, `is_mutable` and the result are as in `define_symbol`."""
        symbol = self.define_symbol(name, self.counter.pc, scope, is_mutable)
        symbol.load_offset = self.counter.load_offset
        symbol.is_label = True
        return symbol

    def qualify_temporary_label(self, name: str) -> str:
        """Return `name`, prefixed with the preceding label if it starts with "?" and `opt ?+` is set."""
        return self.state.last_label + name if name[0] == "?" and "?" in self.state.options else name

    def is_excluded(self, symbol: Symbol | None) -> bool:
        """Return whether `symbol` is a procedure that the build excludes because nothing references it."""
        is_candidate = self.excludes_unreferenced and symbol is not None and symbol.is_procedure
        return is_candidate and symbol not in self.symbol_table.referenced_procedures

    def is_text_macro(self, name: str) -> bool:
        """Return whether `.define` has defined `name`."""
        return name in self.parser.text_macro_bodies

    def find_file(self, name: str) -> Path | None:
        """Return the file `name` as seen from the current line, or None. Raises `SourceError` if it is ambiguous."""
        try:
            return self.sources.resolve_file(name, self.location)
        except InputError as error:
            raise SourceError(str(error), name) from error

    def read_binary(self, name: str) -> bytes:
        """Return the content of the file `name`. Raises `SourceError` if it is missing, unreadable or too large."""
        path = self.find_file(name)
        if path is None:
            raise SourceError(f"cannot find '{name}'", name)
        try:
            return self.sources.read_binary(path, limits.MAX_OUTPUT_SIZE)
        except InputError as error:
            raise SourceError(str(error), name) from error

    def _report_unresolved_symbol(self, name: str, symbol: Symbol | None) -> None:
        if not self.is_final_pass:
            return
        if symbol is None:
            self.undefined_names.setdefault(name, self.location)
        if symbol is not None:
            self.circular_references.append((self.location, name))
        elif name.endswith("@"):
            self.report_error("there is no such anonymous label", "@")
        elif name == "A":
            self.report_error("A is not defined; for the accumulator write @ or nothing", name)
        else:
            self.report_error(f"{name} is not defined", name)

    def report_error(self, message: str, error_token: str = "") -> None:
        """Report the error `message` at `error_token` in the current line. Layout passes report nothing."""
        if self.is_final_pass:
            frames = self.expansion.frames if self.expansion.callers else ()
            self.diagnostics.add_error(self.location, message, error_token, frames)

    def report_warning(self, message: str, error_token: str = "") -> None:
        """Report the warning `message` at `error_token` in the current line. Layout passes report nothing."""
        if self.is_final_pass:
            self.diagnostics.add_warning(self.location, message, error_token)

    def abort_build(self, message: str) -> NoReturn:
        """Report the error `message` and raise `BuildError`, in any pass."""
        self.diagnostics.add_error(self.location, message, "", self.expansion.frames)
        raise BuildError(self.diagnostics.get_diagnostics())
