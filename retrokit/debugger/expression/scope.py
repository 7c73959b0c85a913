"""Name resolution for expressions, and the terms and bytecode that names resolve to."""

from collections.abc import Callable, Mapping
from math import prod
from types import MappingProxyType
from typing import NamedTuple

from retrokit.debug_info.overlays import ProgramSegment
from retrokit.debug_info.symbolizer import Symbolizer
from retrokit.debugger.errors import DebuggerError
from retrokit.debugger.structs import BANK_BIAS, BANK_SHIFT, SEGMENT_BIAS, WRITE_REGISTER_OFFSET, VmInput, VmOp
from retrokit.errors import format_suggestion
from retrokit.isa import Access
from retrokit.machine.core import TraceEvent
from retrokit.machine.state import CYCLES_PER_LINE, VBLANK_LINE
from retrokit.program import ARRAY_LENGTH_SUFFIX, ByteSource, LocalVariable, Program, RoutineInfo, VariableInfo
from retrokit.system_symbols import find_register_name, load_system_symbols
from retrokit.trace.call_stack import SUBROUTINE

LESS, EQUAL, GREATER = 1, 2, 4
REGISTER_NAMES = ("a", "x", "y", "s", "p", "pc")
FLAG_BITS = {"c": 0, "z": 1, "i": 2, "d": 3, "v": 6, "n": 7}

type Bytecode = tuple[int, ...]
type BankReference = int | ProgramSegment | None  # a segment stands for the bank in which it is or will be found


def get_bank_number(bank: BankReference) -> int | None:
    """Return the number of `bank`, or None for whichever bank is mapped."""
    return bank.bank if isinstance(bank, ProgramSegment) else bank


class ExpressionTerm(NamedTuple):
    """A compiled expression. `bytecode` computes its value or, if it has `storage`, its address."""

    bytecode: Bytecode
    storage: VariableInfo | None = None  # gives the type; its `address` field is unused
    is_named: bool = False
    is_write_only: bool = False
    register: str = ""  # the register or flag name, if the term is one
    high_byte_offset: int = 1  # from the low byte of a word; more in a split array
    is_promoted: bool = False  # a QUICK local without a fixed address
    unavailable_name: str = ""  # the name of such a local, if it has no value here
    bank: BankReference = None  # of the storage, or of the address that is the value
    fields: tuple[tuple[str, ExpressionTerm], ...] = ()  # of a record or an array of records, by name
    record_dimension_count: int = 0  # the indexes that select one record
    length_bytecode: Bytecode | None = ()  # computes the row count of an array parameter; None if it is optimized out

    @property
    def is_computed(self) -> bool:
        """Whether the term is a local that is neither in one register nor at one address."""
        return self.is_promoted and not (self.storage or self.register)

    @property
    def value_bytecode(self) -> Bytecode:
        """The bytecode that computes the value. The value of an array is its address."""
        if self.unavailable_name:
            raise DebuggerError(f"{self.unavailable_name} is optimized out: it has no value at this instruction")
        if self.fields:
            raise DebuggerError(f"a record has no single value; name a field, such as .{self.fields[0][0]}")
        if not self.storage or self.is_array:
            return self.bytecode
        if self.high_byte_offset > 1:
            high_address = emit_binary_op(self.bytecode, VmOp.ADD, emit_constant(self.high_byte_offset))
            return _combine_bytes([_emit_byte_load(self.bytecode), _emit_byte_load(high_address)], self.storage.signed)
        address = emit_binary_op(self.bytecode, VmOp.BIT_AND, emit_constant(0xFFFF))
        address = (
            emit_binary_op(address, VmOp.BIT_OR, emit_constant(WRITE_REGISTER_OFFSET))
            if self.is_write_only
            else address
        )
        if self.bank is not None:
            code = self.bank + BANK_BIAS if isinstance(self.bank, int) else self.bank.index + SEGMENT_BIAS
            address = emit_binary_op(address, VmOp.BIT_OR, emit_constant(code << BANK_SHIFT))
        width = min(self.storage.width, 7)
        return (*address, VmOp.LOAD, -width if self.storage.signed else width)

    @property
    def is_array(self) -> bool:
        return bool(self.storage and self.storage.length is not None)

    @property
    def size(self) -> int:
        return self.storage.size if self.storage else 1

    @property
    def row_count_bytecode(self) -> Bytecode:
        """The bytecode that computes the number of values of the first index, which is 1 for a scalar."""
        if self.record_dimension_count:
            return self.fields[0][1].row_count_bytecode
        if self.length_bytecode is None:
            raise DebuggerError("the length of this array parameter is optimized out")
        row_count = self.storage.length // prod(self.storage.row_shape) if self.storage and self.storage.length else 1
        return self.length_bytecode or emit_constant(row_count)

    def select_element(self, index: Bytecode) -> ExpressionTerm:
        """Return the element, row or record of this term at the subscript that `index` computes."""
        if self.unavailable_name:
            return self
        if self.fields:
            if not self.record_dimension_count:
                raise DebuggerError("a single record takes no index")
            fields = tuple((name, field.select_element(index)) for name, field in self.fields)
            return self._replace(fields=fields, record_dimension_count=self.record_dimension_count - 1)
        storage = self.storage or VariableInfo(0, 1)
        row_length = prod(storage.row_shape)
        stride = emit_constant(row_length * (1 if storage.is_split else storage.width))
        return self._replace(
            bytecode=emit_binary_op(self.bytecode, VmOp.ADD, emit_binary_op(index, VmOp.MULTIPLY, stride)),
            storage=storage._replace(length=row_length if storage.row_shape else None, row_shape=storage.row_shape[1:]),
            is_named=True,
            register="",
            length_bytecode=(),
        )

    def select_field(self, path: str) -> ExpressionTerm:
        """Return the field `path` of this record, such as X or SPEED.X. Raises `DebuggerError` if there is none."""
        name, _, rest = path.upper().partition(".")
        fields = dict(self.fields)
        if name not in fields:
            raise DebuggerError(f"there is no field {name}{format_suggestion(name, fields)}")
        return fields[name].select_field(rest) if rest else fields[name]


def emit_constant(value: int) -> Bytecode:
    """Return bytecode that pushes `value`."""
    return VmOp.PUSH_CONSTANT, value


def emit_binary_op(left: Bytecode, op: VmOp, right: Bytecode, argument: int = 0) -> Bytecode:
    """Return bytecode that applies `op`, with `argument`, to the results of `left` and `right`."""
    return *left, *right, op, argument


class ExpressionScope(NamedTuple):
    """The names visible from `routine`, or from global scope if that is None."""

    symbolizer: Symbolizer
    frame_cycles: int
    routine: RoutineInfo | None = None
    peeks_at_names: bool = False  # PEEK's argument is a name's address, also in QUICK
    stack_locals: Mapping[str, LocalVariable] = MappingProxyType({})  # those of `routine` without a fixed address
    find_bank: Callable[[str, int], BankReference] = lambda *_: None  # of a name at an address
    list_banks: Callable[[int], range] = lambda _: range(0)  # at an address

    def resolve_name(self, name: str) -> ExpressionTerm:
        """Return the term for `name`, or raise `DebuggerError`.

        The search order is the routine's names, the program's, the CPU's and the beam's, and the system symbols.
        """
        program, machine_terms = self.symbolizer.program, self._build_machine_terms()
        if name.startswith("@") and name[1:].lower() in machine_terms:
            return machine_terms[name[1:].lower()]
        builtin_term = machine_terms.get(name.lower()) if name.lower() in (*REGISTER_NAMES, *_TIME_NAMES) else None
        if stack_term := self._resolve_stack_local(name):
            return stack_term
        if self.routine:  # some fields of a local record can be in memory, and others in registers
            prefix = f"{self.routine.name.upper()}."
            own_variables = {
                key.removeprefix(prefix): info
                for key, info in program.variables.items()
                if info.field and key.startswith(prefix)
            }
            own_variables |= {key: local.info for key, local in self.stack_locals.items()}
            if record_term := self._resolve_record(name, own_variables):
                return record_term
        qualified_names = self._list_qualified_names(name)
        if self.symbolizer.is_quick:  # a label in an ASM block does not shadow a variable
            qualified_names.sort(key=lambda candidate_name: candidate_name not in program.variables)
        for qualified_name in qualified_names:
            if variable := program.variables.get(qualified_name):
                return self._dereference(self._make_program_term(variable, qualified_name), variable, qualified_name)
            if record_term := self._resolve_record(qualified_name, program.variables):
                return record_term
            if qualified_name in program.symbols and not (
                builtin_term and self.symbolizer.is_code_label(qualified_name)
            ):
                return self._resolve_symbol(qualified_name)
        if builtin_term:
            return builtin_term
        if routine := next(
            (candidate for candidate in program.routines if candidate.name.upper() == name.upper()), None
        ):
            return ExpressionTerm(emit_constant(routine.start), bank=self.find_bank(name, routine.start))
        if name in load_system_symbols():
            return _make_system_term(name)
        hint = format_suggestion(name, self.list_names())
        raise DebuggerError(f"there is no symbol {name}{hint or ('' if program.symbols else '; the program has none')}")

    def _resolve_stack_local(self, name: str) -> ExpressionTerm | None:
        spellings = [local for local in self.stack_locals if local.upper() == name.upper()] if self.routine else []
        if not spellings:
            return None
        info, pointer_address, sources = self.stack_locals[name if name in spellings else spellings[0]]
        if sources:
            return self._dereference(_make_promoted_term(spellings[0], info, sources), info, name)
        address = emit_constant(info.address)
        if pointer_address is not None:
            address = emit_binary_op((*emit_constant(pointer_address), VmOp.LOAD, 2), VmOp.ADD, address)
        return self._dereference(
            _make_variable_term(info, name)._replace(bytecode=address, is_write_only=False), info, name
        )

    def _resolve_record(self, name: str, variables: Mapping[str, VariableInfo]) -> ExpressionTerm | None:
        """Return the term for the QUICK record `name` if its fields are among `variables`, else None."""
        if not self.symbolizer.is_quick:
            return None
        prefix, declared_order = f"{name.upper()}.", {}
        for member, info in variables.items():
            path = member.removeprefix(prefix)
            if info.field and path != member and path.count(".") < len(info.field.dimension_counts):
                declared_order[info.field.field_index] = path.partition(".")[0]
                dimension_count = info.field.dimension_counts[-1 - path.count(".")]
        if not declared_order:
            return None
        names = dict.fromkeys(declared_order[index] for index in sorted(declared_order))
        fields = tuple((field, self.resolve_name(prefix + field)) for field in names)
        return ExpressionTerm(emit_constant(0), fields=fields, record_dimension_count=dimension_count)

    def _dereference(self, term: ExpressionTerm, info: VariableInfo, name: str) -> ExpressionTerm:
        """Return the array that `term`, the variable `name` with the type `info`, points to. Other terms are kept."""
        if not info.referent or term.unavailable_name:
            return term
        length_term = self.resolve_name(name.rsplit(".", info.field_depth)[0] + ARRAY_LENGTH_SUFFIX)
        length_bytecode = None if length_term.unavailable_name else length_term.value_bytecode
        return ExpressionTerm(term.value_bytecode, info.referent, is_named=True, length_bytecode=length_bytecode)

    def _list_qualified_names(self, name: str) -> list[str]:
        """Return `name` qualified by each enclosing routine, innermost first."""
        parts = self.routine.name.split(".") if self.routine else []
        return [".".join([*parts[:depth], name]) for depth in range(len(parts), -1, -1)]

    def list_locals(self) -> list[str]:
        """Return the unqualified names of the routine's variables."""
        if not self.routine:
            return []
        prefix = f"{self.routine.name.upper()}."
        names = (name.removeprefix(prefix) for name in self.symbolizer.program.variables if name.startswith(prefix))
        # The main program of Mad-Pascal qualifies the variables of every routine.
        own_names = (name for name in names if not _is_alias(self.symbolizer.program, prefix + name))
        all_names = (self._get_declared_name(name, prefix) for name in (*self.stack_locals, *own_names))
        return list(dict.fromkeys(name for name in all_names if not name.endswith(ARRAY_LENGTH_SUFFIX)))

    def _get_declared_name(self, name: str, prefix: str = "") -> str:
        """Return the variable's `name`, or that of its record. `prefix` qualifies it in the program's variables."""
        local = self.stack_locals.get(name) if prefix else None
        info = local.info if local else self.symbolizer.program.variables[prefix + name]
        return name.rsplit(".", info.field_depth)[0]

    def list_globals(self) -> list[str]:
        """Return the declared variables that belong neither to a routine, nor to the system, nor to the compiler."""
        program = self.symbolizer.program
        routine_names = {"QUICK", *(routine.name.upper() for routine in program.routines)}
        names = (
            self._get_declared_name(name)
            for name, variable in program.variables.items()
            if not (is_system_symbol(name, variable.address) or _is_alias(program, name))
        )
        return list(dict.fromkeys(name for name in names if name.rpartition(".")[0] not in routine_names))

    def list_names(self) -> list[str]:
        """Return every visible name, for completion and suggestions."""
        program = self.symbolizer.program
        program_names = (
            *self.list_locals(),
            *program.variables,
            *program.symbols,
            *(candidate.name for candidate in program.routines),
        )
        return list(
            dict.fromkeys(
                (*program_names, *load_system_symbols(), *(f"@{name}" for name in self._build_machine_terms()))
            )
        )

    def _resolve_symbol(self, name: str) -> ExpressionTerm:
        """Return the term for the symbol `name`.

        In assembly an equate can be a constant or a variable's address. Variables are more common, so it is read as
        one.
        """
        value = self.symbolizer.program.symbols[name]
        if is_system_symbol(name, value):
            return _make_system_term(name)
        if self.symbolizer.is_quick or self.symbolizer.is_code_label(name) or not 0 <= value <= 0xFFFF:
            return ExpressionTerm(emit_constant(value), bank=self.find_bank(name, value))
        return self._make_program_term(VariableInfo(value, 1), name)

    def _make_program_term(self, variable: VariableInfo, name: str) -> ExpressionTerm:
        """Return the term for the program's `name`. At a register's address, it denotes the side that is in use."""
        address = variable.address
        term = _make_variable_term(variable, name)._replace(bank=self.find_bank(name, address))
        if is_system_symbol(name, address) or not (written_name := find_register_name(address, Access.WRITE)):
            return term
        read_name = find_register_name(address, Access.READ)
        is_read = read_name == written_name or (read_name and self.symbolizer.is_only_read(address))
        return term._replace(is_write_only=not is_read)

    def _build_machine_terms(self) -> dict[str, ExpressionTerm]:
        cycles, context = (VmOp.PUSH_INPUT, VmInput.CYCLES), (VmOp.PUSH_INPUT, VmInput.CONTEXT)
        frame_cycles, line_cycles = emit_constant(self.frame_cycles), emit_constant(CYCLES_PER_LINE)
        frame_offset = emit_constant(self.frame_cycles - VBLANK_LINE * CYCLES_PER_LINE)
        bytecodes = {
            "frame": emit_binary_op(emit_binary_op(cycles, VmOp.ADD, frame_offset), VmOp.DIVIDE, frame_cycles),
            "scanline": emit_binary_op(emit_binary_op(cycles, VmOp.MODULO, frame_cycles), VmOp.DIVIDE, line_cycles),
            "cycle": emit_binary_op(cycles, VmOp.MODULO, line_cycles),
            "cycles": cycles,
            "value": (VmOp.PUSH_INPUT, VmInput.VALUE),
        }
        for name, event in {
            "main": SUBROUTINE,
            "vbi": TraceEvent.VBI,
            "dli": TraceEvent.DLI,
            "irq": TraceEvent.IRQ,
        }.items():
            bytecodes[name] = emit_binary_op(context, VmOp.COMPARE, emit_constant(event), EQUAL)
        terms = {name: ExpressionTerm(bytecode) for name, bytecode in bytecodes.items()}
        terms |= {
            name: ExpressionTerm((VmOp.PUSH_INPUT, VmInput[name.upper()]), register=name) for name in REGISTER_NAMES
        }
        for name, bit in FLAG_BITS.items():
            shifted = emit_binary_op(terms["p"].bytecode, VmOp.SHIFT_RIGHT, emit_constant(bit))
            terms[name] = ExpressionTerm(emit_binary_op(shifted, VmOp.BIT_AND, emit_constant(1)), register=name)
        return terms


_TIME_NAMES = ("frame", "scanline", "cycle", "cycles")


def _is_alias(program: Program, name: str) -> bool:
    """Return whether a compiler derived the variable `name` of `program` from another one by adding a prefix."""
    suffixes = (name[index + 1 :] for index, character in enumerate(name) if character in "._")
    return program.is_high_level and any(
        program.variables.get(suffix) == program.variables[name] for suffix in suffixes
    )


def is_system_symbol(name: str, address: int) -> bool:
    """Return whether `name` is an OS or hardware symbol with the address `address`."""
    return name in load_system_symbols() and load_system_symbols()[name].address == address


def _make_variable_term(variable: VariableInfo, name: str) -> ExpressionTerm:
    is_write_only = is_system_symbol(name, variable.address) and load_system_symbols()[name].description.startswith(
        "write:"
    )
    high_byte_offset = variable.size // 2 if variable.is_split else 1
    address = emit_constant(variable.address)
    return ExpressionTerm(address, variable, True, is_write_only, high_byte_offset=high_byte_offset)


def _make_promoted_term(name: str, info: VariableInfo, sources: tuple[tuple[ByteSource, ...], ...]) -> ExpressionTerm:
    """Return the term for the local `name`, whose bytes are in `sources`. It is assignable if it has one location."""
    if not all(sources):
        return ExpressionTerm(emit_constant(0), is_promoted=True, unavailable_name=name)
    first = sources[0][0]
    if sources == tuple((ByteSource("memory", first.number + offset),) for offset in range(info.width)):
        return ExpressionTerm(emit_constant(first.number), info, is_named=True, is_promoted=True)
    bytecodes = [
        _emit_byte_load(emit_constant(number))
        if kind == "memory"
        else emit_constant(number)
        if kind == "constant"
        else (VmOp.PUSH_INPUT, VmInput[kind.upper()])
        for (kind, number), *_ in sources
    ]
    register = first.kind if sources == ((first,),) and first.kind in REGISTER_NAMES else ""
    return ExpressionTerm(_combine_bytes(bytecodes, info.signed), register=register, is_promoted=True)


def _emit_byte_load(address: Bytecode) -> Bytecode:
    return *emit_binary_op(address, VmOp.BIT_AND, emit_constant(0xFFFF)), VmOp.LOAD, 1


def _combine_bytes(bytecodes: list[Bytecode], is_signed: bool) -> Bytecode:
    """Return the bytecode of the integer whose one or two bytes `bytecodes` compute, the low one first."""
    value, sign_bit = bytecodes[0], emit_constant(1 << 8 * len(bytecodes) - 1)
    for high in bytecodes[1:]:
        value = emit_binary_op(value, VmOp.BIT_OR, emit_binary_op(high, VmOp.SHIFT_LEFT, emit_constant(8)))
    return (
        emit_binary_op(emit_binary_op(value, VmOp.BIT_XOR, sign_bit), VmOp.SUBTRACT, sign_bit) if is_signed else value
    )


def _make_system_term(name: str) -> ExpressionTerm:
    address, size, _ = load_system_symbols()[name]
    return _make_variable_term(VariableInfo(address, size) if size <= 2 else VariableInfo(address, 1, size), name)
