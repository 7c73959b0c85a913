"""Assigns an address to every variable. The data comes first in memory, and the code follows it."""

from collections.abc import Iterable, Mapping
from itertools import islice

from retrokit.errors import Location
from retrokit.program import SourceSpan
from retrokit.quick.linker.context_cloning import CONTEXTS, ContextMap, RoutineInstance, VariableInstance
from retrokit.quick.linker.fixed_blocks import list_fixed_ranges
from retrokit.quick.semantic.analyzer import CheckedProgram
from retrokit.quick.semantic.constant_folding import ARITHMETIC_OPERATORS
from retrokit.quick.semantic.symbols import WORD_MAX, ExecutionContext, Value, Variable
from retrokit.quick.semantic.typed_tree import Address, BinaryOp, Const, iterate_symbols
from retrokit.source.diagnostics import DiagnosticCollector, SourceError

_DEFAULT_ZERO_PAGE = range(0x80, 0xCB)
_DEFAULT_MEMORY = range(0x2000, 0xBC00)
_LEGACY_MEMORY = range(0x2000, 0x7000)  # 1989 listings use the memory above this without declaring it
_BASIC_ROM = range(0xA000, 0xC000)
_MAX_RESERVED_COPY_SIZE = 32  # a longer copy to zero page restores it, if the program also saves it
_ZERO_PAGE = range(0x100)
_RAM = (range(0x400, 0xC000), _ZERO_PAGE)
_RESERVED_SCRATCH_BYTES: dict[ExecutionContext, int] = {
    "main": 20,
    "vbi": 14,
    "irq": 8,
    "timer": 8,
    "dli": 6,
}  # in zero page
_RUNTIME_POINTER_COUNT = 2


class FreeList:
    """A first-fit allocator over address `ranges`."""

    def __init__(self, ranges: Iterable[range]) -> None:
        self.free_ranges = list(ranges)

    def __len__(self) -> int:
        return sum(map(len, self.free_ranges))

    def reserve_range(self, reserved: range) -> None:
        """Remove the addresses in `reserved` from the free ranges."""
        parts = (
            part
            for free_range in self.free_ranges
            for part in (
                range(free_range.start, min(free_range.stop, reserved.start)),
                range(max(free_range.start, reserved.stop), free_range.stop),
            )
        )
        self.free_ranges = [part for part in parts if part] if reserved else self.free_ranges

    def allocate_variable(self, variable: Variable) -> int | None:
        """Return the first address that meets the size, alignment and boundary of `variable`, or None."""
        size = variable.size
        for index, free_range in enumerate(self.free_ranges):
            start = free_range.start + -free_range.start % variable.alignment
            if start % variable.boundary + size > variable.boundary:
                start += -start % variable.boundary
            if start + size <= free_range.stop:
                remainders = (range(free_range.start, start), range(start + size, free_range.stop))
                self.free_ranges[index : index + 1] = filter(None, remainders)
                return start
        return None


class MemoryLayout:
    """The address of each variable instance, and the `code_range` that is left for the code."""

    def __init__(self, program: CheckedProgram, contexts: ContextMap, diagnostics: DiagnosticCollector) -> None:
        self._program = program
        self._contexts = contexts
        self._diagnostics = diagnostics
        self.addresses: dict[VariableInstance, int] = {}  # of the variables without a fixed address
        self._resolving: set[Variable] = set()
        for index, (span, location) in enumerate(program.memory_ranges):
            if not any(span.start in ram and span[-1] in ram for ram in _RAM):
                diagnostics.add_error(location, "a range of MEMORY must lie within $400 TO $BFFF, or within zero page")
            if any(_has_overlap(span, earlier) for earlier, _ in program.memory_ranges[:index]):
                diagnostics.add_error(location, "this range overlaps an earlier one")
        diagnostics.raise_on_errors()
        self._ranges = [span for span, _ in program.memory_ranges if span.start not in _ZERO_PAGE] or [_DEFAULT_MEMORY]
        all_references = contexts.references.values()
        self._variables = dict.fromkeys(
            [*program.variables, *(variable for references in all_references for variable in references.variables)]
        )
        saves_zero_page = any("zero page save" in references.features for references in all_references)
        self._reservations = [
            (span, location, "this writes to")
            for references in all_references
            for span, location in references.absolute_writes
            if not (saves_zero_page and span.start in _ZERO_PAGE and len(span) > _MAX_RESERVED_COPY_SIZE)
        ]
        self._reservations += [
            (
                range(variable.fixed_address.number, variable.fixed_address.number + variable.size),
                variable.location,
                f"{variable.name} is at",
            )
            for variable in self._variables
            if isinstance(variable.fixed_address, Const)
        ]
        self._zero_page = FreeList(
            [span for span, _ in program.memory_ranges if span.start in _ZERO_PAGE] or [_DEFAULT_ZERO_PAGE]
        )
        for span, _, _ in self._reservations:
            if span.start in _ZERO_PAGE:
                self._zero_page.reserve_range(span)
        self._fixed_ranges = list_fixed_ranges(program, self._variables, diagnostics)
        for span in self._fixed_ranges:
            self._zero_page.reserve_range(span)
        self.code_range, self._data_ranges = self._divide_memory()
        self._restored_variables = self._find_restored_variables()
        self._active_contexts = [
            context for context in CONTEXTS if any(context in others for others in contexts.routine_contexts.values())
        ]
        self._zero_page_size = len(self._zero_page)
        self._reserved_byte_count = sum(_RESERVED_SCRATCH_BYTES[context] for context in self._active_contexts)
        self.pointers = self._select_pointers()

    def _divide_memory(self) -> tuple[range, list[range]]:
        """Return the code's range, the largest part of the first range that is free, and the other free ranges."""
        first, others = FreeList(self._ranges[:1]), FreeList(self._ranges[1:])
        for span in self._fixed_ranges:
            first.reserve_range(span)
            others.reserve_range(span)
        end = _LEGACY_MEMORY.stop if self._ranges[0] is _DEFAULT_MEMORY else WORD_MAX
        usable = {part: range(part.start, min(part.stop, end)) for part in first.free_ranges}
        code_range = max(usable, key=lambda part: len(usable[part]), default=self._ranges[0][:0])
        return code_range, [*others.free_ranges, *(usable[part] for part in usable if part != code_range)]

    def get_pointer_limit(self, context: ExecutionContext) -> int:
        """Return the number of pointers for which the generated code of `context` has room in zero page."""
        share = _RESERVED_SCRATCH_BYTES[context] * min(self._zero_page_size / self._reserved_byte_count, 1)
        return int(share) // 2 - _RUNTIME_POINTER_COUNT

    def uses_basic_memory(self, loaded: Iterable[range]) -> bool:
        """Return whether one of the `loaded` ranges, a placed variable or a constant write is under the BASIC ROM."""
        spans = (*loaded, *self._fixed_ranges, *(span for span, _, _ in self._reservations))
        return any(_has_overlap(span, _BASIC_ROM) for span in spans)

    def _find_restored_variables(self) -> set[Variable]:
        """Return the variables that must stay out of zero page, because a handler saves and restores it.

        The restore would undo the writes of that handler and of others.
        """
        handlers = [self._contexts.references[context] for context in CONTEXTS[1:]]
        if not any("zero page copy" in references.features for references in handlers):
            return set()
        return {
            variable
            for references in handlers
            for variable in references.variables
            if variable in references.written or variable.is_volatile
        }

    def _may_use_zero_page(self, instance: VariableInstance) -> bool:
        variable = instance.variable
        if self._program.dialect.is_original:  # ZPULL restores zero page
            return variable.origin == "scratch" and not variable.is_array
        if variable.origin == "scratch":
            return True
        may_belong_to_handler = variable.origin == "hidden" or (
            variable.owner and self._contexts.routine_contexts.get(variable.owner) != ["main"]
        )
        may_be_restored = self._restored_variables and (variable in self._restored_variables or may_belong_to_handler)
        return not (variable.is_array or variable.needs_main_memory or may_be_restored or variable.alignment > 1)

    def _select_pointers(self) -> set[Variable]:
        """Return the WORDs that are guaranteed a zero-page address, so that code can use them as pointers directly."""
        free_byte_count = self._zero_page_size - self._reserved_byte_count
        pointers = set()
        candidates = [
            candidate
            for candidate in self._variables
            if candidate.needs_zero_page or (candidate.pointer_use_weight and _is_global_or_parameter(candidate))
        ]
        for variable in sorted(
            candidates, key=lambda candidate: (not candidate.needs_zero_page, -candidate.pointer_use_weight)
        ):
            copies = {self._contexts.get_variable_instance(variable, context) for context in self._active_contexts}
            if variable.needs_zero_page or (
                2 * len(copies) <= free_byte_count and all(map(self._may_use_zero_page, copies))
            ):
                pointers.add(variable)
                free_byte_count -= variable.size * len(copies)
        return pointers

    def allocate_variables(self, weights: Mapping[VariableInstance, int]) -> None:
        """Assign an address to each variable in `weights`. Zero page goes to pointers, then by weight per byte."""
        preferred: dict[Variable, VariableInstance] = {}
        for instance in sorted(weights, key=lambda instance: CONTEXTS.index(instance.context)):
            variable, address = instance.variable, instance.variable.preferred_address
            if address is not None and preferred.setdefault(variable, instance) == instance:
                self.addresses[instance] = address
                self._zero_page.reserve_range(extent := range(address, address + variable.size))
                if any(_has_overlap(extent, span) for span in self._fixed_ranges):
                    message = f"{variable.name} is at ${address:04X}, which an assembly module or AT uses"
                    self._diagnostics.add_error(variable.location, message)
        relocatable = [
            instance for instance in weights if not instance.variable.fixed_address and instance not in self.addresses
        ]

        def compute_sort_key(instance: VariableInstance) -> tuple[bool, bool, float]:
            requires_zero_page = instance.variable.needs_zero_page or instance.variable in self.pointers
            return (
                not requires_zero_page,
                not (requires_zero_page and instance.variable.origin == "scratch"),
                -weights[instance] / instance.variable.size,
            )

        for instance in sorted(relocatable, key=compute_sort_key):
            variable, requires_zero_page = instance.variable, not compute_sort_key(instance)[0]
            if requires_zero_page or (
                weights[instance] and self._zero_page.free_ranges and self._may_use_zero_page(instance)
            ):
                address = self._zero_page.allocate_variable(variable)
                if address is not None:
                    self.addresses[instance] = address
                elif requires_zero_page:
                    self._diagnostics.add_error(
                        variable.location, "zero page is full; extend it with MEMORY [ $80 TO $FF ]"
                    )
        self._allocate_main_memory([instance for instance in relocatable if instance not in self.addresses])
        for instance in weights:
            with self._diagnostics:
                self.resolve_address(instance)
        self._diagnostics.raise_on_errors()

    def _allocate_main_memory(self, instances: list[VariableInstance]) -> None:
        free_list = FreeList([*self._data_ranges, self.code_range])
        for instance in sorted(
            instances,
            key=lambda instance: (-instance.variable.alignment, instance.variable.boundary, -instance.variable.size),
        ):
            variable = instance.variable
            address = free_list.allocate_variable(variable)
            if address is None:
                description = variable.name or "this data"
                message = f"{self._format_overflow_message()}: {description} needs {variable.size:,} bytes"
                self._diagnostics.add_error(variable.location, message + self._format_memory_hint())
                self._diagnostics.raise_on_errors()
            else:
                self.addresses[instance] = address
                if address in self.code_range:
                    self.code_range = range(max(self.code_range.start, address + variable.size), self.code_range.stop)

    def resolve_address(self, instance: VariableInstance) -> int:
        """Return the address of `instance`. Raises SourceError if a fixed address depends on itself or on a routine."""
        variable = instance.variable
        if not variable.fixed_address:
            return self.addresses[instance]
        if variable in self._resolving or not all(
            isinstance(symbol, Variable) for symbol in iterate_symbols(variable.fixed_address)
        ):
            raise SourceError.from_location(
                variable.location, f"the address of {variable.name} depends on itself, or on a routine's"
            )
        self._resolving.add(variable)
        try:
            return self.evaluate_value(variable.fixed_address, instance.context, {})
        finally:
            self._resolving.remove(variable)

    def evaluate_value(self, value: Value, context: ExecutionContext, entries: Mapping[RoutineInstance, int]) -> int:
        """Return the link-time constant `value` in `context`. Raises KeyError for a routine that `entries` lacks."""
        if isinstance(value, Address):
            if isinstance(value.symbol, Variable):
                return (
                    self.resolve_address(self._contexts.get_variable_instance(value.symbol, context)) + value.offset
                    & WORD_MAX
                )
            return entries[self._contexts.get_entry_instance(value.symbol)] + value.offset & WORD_MAX
        if isinstance(value, BinaryOp):
            left, right = (self.evaluate_value(side, context, entries) for side in value.operands)
            return ARITHMETIC_OPERATORS[value.operator](left, right) & WORD_MAX
        assert isinstance(value, Const)
        return value.number

    def check_code_size(self, size: int, *, is_exact: bool) -> None:
        """Raise BuildError if `size` bytes of code do not fit or, if `is_exact`, a reserved address is in use."""
        start, main_location = self.code_range.start, self._program.main.location
        if size > len(self.code_range):
            excess = f"{'' if is_exact else 'at least '}{size - len(self.code_range):,} bytes"
            self._diagnostics.add_error(
                main_location, f"{self._format_overflow_message()} by {excess}{self._format_memory_hint()}"
            )
        elif is_exact:
            if self._ranges[0] is _DEFAULT_MEMORY and start + size > _LEGACY_MEMORY.stop:
                message = f"the program ends at ${start + size - 1:04X}, past $6FFF; if that memory is free, declare it"
                self._diagnostics.add_warning(main_location, f"{message} with MEMORY [ $2000 TO $BBFF ]")
            self._check_overlaps(range(start, start + size))
        self._diagnostics.raise_on_errors()

    def check_assembly_origins(self, spans: Iterable[SourceSpan], origins: Iterable[tuple[int, Location]]) -> None:
        """Raise BuildError if the assembled `spans`, or the `origins` of `org` lines, are in a variable's memory."""
        owners = {
            address: instance.variable
            for instance, start in self.addresses.items()
            for address in range(start, start + instance.variable.size)
        }
        extents = [(range(address, address + 1), location) for address, location in origins]
        extents += ((range(span.address, span.address + span.size), span.location) for span in spans)
        for extent, location in extents:
            if (address := next((address for address in extent if address in owners), None)) is not None:
                name = owners[address].name or "data"
                message = f"this assembles at ${address:04X}, which holds the program's own {name}"
                self._diagnostics.add_error(location, f"{message}; choose another address, or exclude it with MEMORY")
                self._diagnostics.raise_on_errors()

    def _check_overlaps(self, code: range) -> None:
        allocations = {
            range(start, start + instance.variable.size): instance.variable.name
            for instance, start in self.addresses.items()
            if start != instance.variable.preferred_address
        }
        allocations[code] = "code"
        occupancy = bytearray(WORD_MAX + 1)
        for span in allocations:
            occupancy[span.start : span.stop] = b"\1" * len(span)
        reservations: dict[Location, tuple[range, str]] = {
            location: (span, description) for span, location, description in self._reservations
        }
        for location, (span, description) in reservations.items():
            if (address := occupancy.find(1, span.start, span.stop)) >= 0:
                name = next(name or "data" for allocation, name in allocations.items() if address in allocation)
                extent = f"${self._ranges[0].start:04X} to ${code.stop - 1:04X}"
                suggested_fix = f"the program takes {extent}; choose another address, or move the program with MEMORY"
                is_original = self._program.dialect.is_original
                (self._diagnostics.add_warning if is_original else self._diagnostics.add_error)(
                    location, f"{description} ${address:04X}, which holds the program's own {name}: {suggested_fix}"
                )

    def _format_overflow_message(self) -> str:
        ranges = ", ".join(f"${span.start:04X} to ${span[-1]:04X}" for span in self._ranges)
        fixed_ranges = (span for span in self._fixed_ranges if _has_overlap(span, self._ranges[0]))
        exceptions = (f", without ${span.start:04X} to ${span[-1]:04X}" for span in islice(fixed_ranges, 3))
        return f"the program exceeds its memory ({ranges}{''.join(exceptions)})"

    def _format_memory_hint(self) -> str:
        return "; MEMORY [ $700 TO $BBFF ] gives more, if there is no DOS" if self._ranges[0] is _DEFAULT_MEMORY else ""


def _is_global_or_parameter(variable: Variable) -> bool:
    """Return whether `variable` is relocatable and likely to stay in memory. Other locals become temporaries."""
    return not variable.fixed_address and (not variable.owner or variable in variable.owner.inputs)


def _has_overlap(first: range, second: range) -> bool:
    return first.start < second.stop and second.start < first.stop
