"""Prepares the assembly files that a program includes: their memory, their labels and the names that they import.

QUICK's code needs a module's labels, and the module needs the addresses of QUICK's variables and routines. So a module
is first assembled twice with different placeholder addresses, which shows the labels and ranges that move with its
origin. The linker assembles it again with the real addresses.
"""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from retrokit.assembler.modules import AssembledModule, ModuleAssembler
from retrokit.errors import BuildError, InputError, Location
from retrokit.formats import xex
from retrokit.isa import OPCODES, Access, Mode, Opcode
from retrokit.quick.parser import ast
from retrokit.quick.semantic.context import CheckContext
from retrokit.quick.semantic.scopes import Scope, ScopeEntry, TypedValue, make_constant
from retrokit.quick.semantic.symbols import BYTE_MAX, Routine, Value, Variable
from retrokit.quick.semantic.typed_tree import Address, Const, get_address, iterate_symbols
from retrokit.resources import ASM_DIRECTORY
from retrokit.source.diagnostics import SourceError
from retrokit.source.manager import SourceManager

_PROBE_ORIGIN = 0x2000
_PROBE_DISTANCE = 0x2000  # a multiple of every alignment
_ALIGNMENTS = (1, 0x100, 0x400, 0x800, 0x1000)
_ZERO_PAGE_PLACEHOLDER, _ADDRESS_PLACEHOLDER = 0x80, 0x8000
_FIRST_ZERO_PAGE_VARIABLE = 0x80
_INDIRECT_OPERAND = re.compile(r"\( *([\w.]+) *(?:\) *, *y|, *x *\))", re.IGNORECASE)
_POINTER_MODES = (Mode.INDIRECT_X, Mode.INDIRECT_Y)
_INDEXED_MODES = (Mode.ABSOLUTE_X, Mode.ABSOLUTE_Y)


class AssemblyModule(NamedTuple):
    """An included assembly file. `variable` is the memory of its relocatable part, the lines before any `org`."""

    name: str
    location: Location
    assembler: ModuleAssembler
    variable: Variable
    imports: dict[str, Value]
    labels: dict[str, Value]
    fixed_ranges: list[range]  # loaded or reserved at fixed addresses
    operand_ranges: list[range]  # the fixed addresses that its instructions use as variables


class ModuleInstruction(NamedTuple):
    """An instruction of a module. `operand` is an Address if it refers to a routine or to relocatable code."""

    address: Address | Const
    opcode: Opcode
    operand: Address | Const


class ModuleLoader:
    """Loads assembly modules into `modules`. They import from the scope of `context`, and export to `label_scope`."""

    def __init__(self, context: CheckContext, label_scope: Scope) -> None:
        self._context = context
        self._label_scope = label_scope
        self._zero_page_address = _FIRST_ZERO_PAGE_VARIABLE
        self._scanned_paths: set[str] = set()
        self._pointer_names: set[str] = set()
        self.modules: list[AssemblyModule] = []

    def load_module(self, path: Path, location: Location) -> None:
        """Load the file at `path`, which is included at `location`. Raises SourceError or BuildError."""
        diagnostics = self._context.diagnostics
        imports: dict[str, Value] = {}

        def import_symbol(name: str, use_location: Location) -> bool:
            if value := self._resolve_import(name, use_location, assembler):
                imports[name] = value
            return value is not None

        def assemble_probe(distance: int) -> AssembledModule:
            return assembler.assemble_at(
                _PROBE_ORIGIN + distance, lambda name: _get_placeholder(imports[name], is_shifted=distance > 0)
            )

        try:
            directories = (*diagnostics.sources.search_directories, ASM_DIRECTORY / "include")
            assembler = ModuleAssembler(path, directories, self._zero_page_address, import_symbol)
            first = assemble_probe(0)
        except InputError as error:
            raise SourceError.from_location(location, str(error)) from error
        except BuildError as error:
            diagnostics.merge_diagnostics(error.diagnostics)
            raise BuildError(diagnostics.get_diagnostics()) from None
        if any(xex.find_vector_value(segment, xex.RUNAD) is not None for segment in first.program.segments):
            raise SourceError.from_location(location, f"{path.name} has a `run` line, but a program starts at MAIN")
        for alignment in _ALIGNMENTS:
            distance = _PROBE_DISTANCE + alignment
            try:
                second = assemble_probe(distance)
            except BuildError:  # such as an `ert` that tests the alignment
                continue
            if ranges := _classify_ranges(first, second, distance):
                break
        else:
            raise SourceError.from_location(
                location, f"the layout of {path.name} depends on an address that the compiler chooses; give it an org"
            )
        fixed_ranges, relocatable_size = ranges
        variable = Variable("", location, 1, "hidden")
        variable.is_array = variable.is_volatile = True
        variable.length, variable.alignment = max(relocatable_size, 1), alignment
        variable.initializer = tuple(imports.values())  # links the imports; the module's bytes replace it
        labels = {
            name: value for name, value in _iterate_labels(first, second, distance, variable) if name not in imports
        }
        operand_ranges = set(_iterate_operand_ranges(first)) & set(_iterate_operand_ranges(second))
        self._zero_page_address = first.next_zero_page_address
        module = AssemblyModule(
            path.name, location, assembler, variable, imports, labels, fixed_ranges, list(operand_ranges)
        )
        self.modules.append(module)
        self._export_labels(module)

    def _resolve_import(self, name: str, location: Location, assembler: ModuleAssembler) -> Value | None:
        context = self._context
        entry = context.scope.find_entry(name)
        if not entry or isinstance(entry.declaration, ast.RecordDeclaration):
            is_routine = name != "MAIN" and context.program.has_routine(name)
            return Address(context.program.resolve_routine(name, location)) if is_routine else None
        symbol = context.resolve_symbol(name, location)
        value = symbol.value if isinstance(symbol, TypedValue) else get_address(symbol)
        is_pointer = any(
            name in self._find_pointer_names(sources) for sources in (assembler.sources, context.diagnostics.sources)
        )
        for variable in iterate_symbols(value):
            if isinstance(variable, Variable):
                # The sizes of the module's instructions depend on this choice, so it is made now.
                variable.needs_zero_page |= is_pointer and not variable.is_array
                variable.needs_main_memory = not variable.needs_zero_page
                variable.is_volatile = True
        if isinstance(symbol, Variable):
            symbol.is_volatile = True
        return value

    def _find_pointer_names(self, sources: SourceManager) -> set[str]:
        """Return the names that the files of `sources` use in an indirect operand."""
        for path in sources.lines_by_path.keys() - self._scanned_paths:
            code = "\n".join(line.partition(";")[0] for line in sources.lines_by_path[path])
            self._pointer_names.update(name.upper() for name in _INDIRECT_OPERAND.findall(code))
            self._scanned_paths.add(path)
        return self._pointer_names

    def _export_labels(self, module: AssemblyModule) -> None:
        scope = self._label_scope
        symbols = (symbol for value in module.imports.values() for symbol in iterate_symbols(value))
        calls_routines = any(isinstance(symbol, Routine) and symbol.kind == "proc" for symbol in symbols)
        for name, value in module.labels.items():
            if scope.outer and scope.outer.find_entry(name):  # the module has included the system's names too
                continue
            symbol = make_constant(value.number) if isinstance(value, Const) else TypedValue(value, is_address=True)
            entry = scope.entries.setdefault(name, ScopeEntry(scope, None, symbol))
            entry.may_call_routines |= calls_routines
            is_same_number = isinstance(entry.symbol, TypedValue) and entry.symbol.exact == symbol.exact is not None
            if entry.symbol is not symbol and not is_same_number:
                entry.symbol = None


def decode_module(module: AssemblyModule, modules: Iterable[AssemblyModule]) -> Iterator[ModuleInstruction]:
    """Yield the instructions of `module`, which may refer to the code of the other `modules`.

    Between two probes, the origin and each imported code address move by different distances, which identify them.
    """
    variables = {other.variable for other in modules}
    bases = {_PROBE_DISTANCE: (Address(module.variable), _PROBE_ORIGIN)}  # by distance, with the first probe's value
    distances: dict[str, int] = {}
    for name, value in module.imports.items():
        if isinstance(value, Address) and (isinstance(value.symbol, Routine) or value.symbol in variables):
            distances[name] = len(bases)
            bases[distances[name]] = value, _ADDRESS_PLACEHOLDER

    def decode_probe(shift: int) -> Iterator[tuple[int, Opcode, int]]:
        def get_import_value(name: str) -> int:
            return _get_placeholder(module.imports[name], is_shifted=False) + shift * distances.get(name, 0)

        origin = _PROBE_ORIGIN + shift * _PROBE_DISTANCE
        return _iterate_instructions(module.assembler.assemble_at(origin, get_import_value))

    def identify_value(first: int, second: int, *, is_immediate: bool = False) -> Address | Const:
        if second - first not in bases:
            return Const(first)
        base, placeholder = bases[second - first]
        return base if is_immediate else Address(base.symbol, base.offset + first - placeholder)

    for (address, opcode, operand), shifted in zip(decode_probe(0), decode_probe(1), strict=False):
        value = identify_value(operand, shifted[2], is_immediate=opcode.mode == Mode.IMMEDIATE)
        yield ModuleInstruction(identify_value(address, shifted[0]), opcode, value)


def _get_placeholder(value: Value, *, is_shifted: bool) -> int:
    """Return `value` if it is a number, and otherwise a substitute of the same width, which `is_shifted` changes."""
    if isinstance(value, Const):
        return value.number
    is_in_zero_page = isinstance(value, Address) and isinstance(value.symbol, Variable) and value.symbol.needs_zero_page
    if is_in_zero_page or value.max_value <= BYTE_MAX:
        return _ZERO_PAGE_PLACEHOLDER + 0x23 * is_shifted
    return _ADDRESS_PLACEHOLDER + 0x323 * is_shifted


def _list_ranges(module: AssembledModule) -> list[range]:
    """Return the address ranges that `module` loads, runs at or reserves, in the order of its source."""
    program = module.program
    ranges = [range(address, address + len(data)) for address, data in program.segments]
    ranges += (range(span.address, span.address + span.size) for span in program.spans)
    ranges += (range(variable.address, variable.address + variable.size) for variable in program.variables.values())
    return [span for span in ranges + module.reserved_ranges if span and span.start != xex.INITAD]


def _classify_ranges(first: AssembledModule, second: AssembledModule, distance: int) -> tuple[list[range], int] | None:
    """Return the fixed ranges and the relocatable size of a module whose two probes have origins `distance` apart.

    The result is None if a range neither stays nor moves by `distance`.
    """
    first_ranges, second_ranges = _list_ranges(first), _list_ranges(second)
    if list(map(len, first_ranges)) != list(map(len, second_ranges)):
        return None
    fixed_ranges, size = [], 0
    for span, other in zip(first_ranges, second_ranges, strict=True):
        if span == other:
            fixed_ranges.append(span)
        elif other.start - span.start == distance and span.start >= _PROBE_ORIGIN:
            size = max(size, span.stop - _PROBE_ORIGIN)
        else:
            return None
    return fixed_ranges, size


def _iterate_labels(
    first: AssembledModule, second: AssembledModule, distance: int, variable: Variable
) -> Iterator[tuple[str, Value]]:
    """Yield the symbols that are numbers, and those that move by `distance` and so are addresses in `variable`."""
    for name, number in first.program.symbols.items():
        if second.program.symbols.get(name) == number:
            yield name, Const(number)
        elif second.program.symbols.get(name) == number + distance:
            yield name, Address(variable, number - _PROBE_ORIGIN)


def _iterate_instructions(module: AssembledModule) -> Iterator[tuple[int, Opcode, int]]:
    """Yield the address, the opcode and the operand of each instruction of `module`."""
    for span in module.program.spans:
        offset = 0
        while span.is_code and offset < len(span.data):
            opcode = OPCODES[span.data[offset]]
            operand = int.from_bytes(span.data[offset + 1 : offset + opcode.mode.size], "little")
            yield span.address + offset, opcode, operand
            offset += opcode.mode.size


def _iterate_operand_ranges(module: AssembledModule) -> Iterator[range]:
    """Yield the zero-page operands and the targets of stores: an equate such as `ptr = $80` reserves nothing."""
    for _, (_, _, mode, access, _), address in _iterate_instructions(module):
        if mode >= Mode.ZERO_PAGE and (address <= BYTE_MAX or access >= Access.WRITE):
            is_word = mode in _POINTER_MODES or mode == Mode.INDIRECT
            yield range(address, address + (0x100 if mode in _INDEXED_MODES and address > BYTE_MAX else 1 + is_word))
