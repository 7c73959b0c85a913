"""Reads and writes the stopped machine in terms of the program's symbols and source lines."""

import re
from collections.abc import Mapping, Sequence
from math import prod
from typing import NamedTuple

from retrokit.debug_info.symbolizer import Symbolizer
from retrokit.debugger.errors import DebuggerError
from retrokit.debugger.expression.parser import emit_address, parse_expression
from retrokit.debugger.expression.scope import (
    FLAG_BITS,
    REGISTER_NAMES,
    BankReference,
    ExpressionScope,
    ExpressionTerm,
    emit_constant,
    get_bank_number,
)
from retrokit.debugger.source_map import MacroExpansionStack, SourceLine, SourceMap
from retrokit.debugger.structs import HIDDEN_LINE
from retrokit.debugger.trace_scanner import TraceScanner
from retrokit.harness.atari import Atari
from retrokit.machine.banks import format_bank
from retrokit.machine.state_view import HARDWARE_ADDRESSES
from retrokit.program import LocalVariable

_DEFAULT_MAX_ELEMENT_COUNT = 64


class MemoryRange(NamedTuple):
    """A range of memory and the name that the user gave it. The address in `term` is a constant."""

    name: str
    address: int
    size: int
    term: ExpressionTerm

    @property
    def last_address(self) -> int:
        return self.address + self.size - 1

    @property
    def is_multibyte(self) -> bool:
        """Whether the range is one number of several bytes, and not an array."""
        return self.size > 1 and not self.term.is_array

    def __str__(self) -> str:
        addresses = f"${self.address:04X}" + f"..${self.last_address:04X}" * (self.size > 1)
        if (bank := get_bank_number(self.term.bank)) is not None:
            addresses = f"{format_bank(bank)}:{addresses}"
        return addresses if self.name.rpartition(":")[2].startswith("$") else f"{self.name} ({addresses})"


def format_number(value: int) -> str:
    """Return `value` as `5 ($05)`. A negative value is shown in two's complement, in the fewest bytes that hold it."""
    size = (value.bit_length() + 7) // 8 if value >= 0 else (~value).bit_length() // 8 + 1
    return f"{value} (${value % 256 ** max(size, 1):0{2 * max(size, 1)}X})"


def format_array(elements: Sequence[int | str], length: int) -> str:
    """Return `elements`, the start of an array of `length`, as a list that notes any omitted ones."""
    ellipsis = [f"... {length:,} in all"] if length > len(elements) else []
    return f"[{', '.join([*map(str, elements), *ellipsis])}]"


class Inspector:
    """Evaluates expressions, assigns values and resolves locations on the stopped machine."""

    def __init__(self, atari: Atari, source_map: SourceMap, scanner: TraceScanner) -> None:
        self.atari, self.program, self.source_map = atari, atari.program, source_map
        self.symbolizer = Symbolizer(atari.program, source_map.is_loaded)
        self._scanner, self.banks = scanner, scanner.banks

    @property
    def pc(self) -> int:
        """The address of the next instruction or, when an interpreter is about to fetch one, of the next token."""
        return self._resolve_token_address(self.atari.cpu.pc)

    def _resolve_token_address(self, address: int) -> int:
        is_fetch = self.program.interpreter and address == self.program.interpreter.fetch_address
        return self.atari.memory.word(address + 1) if is_fetch else address

    def get_scope(self, address: int | None = None) -> ExpressionScope:
        """Return the scope in which the code at `address` runs; by default, that of the program's innermost frame."""
        if address is None:
            return self.get_frame_scope(self._find_program_depth())
        stack_frames = self.program.stack_frames
        return ExpressionScope(
            self.symbolizer,
            self.atari.core.frame_cycles,
            self.symbolizer.find_routine(address),
            stack_locals=stack_frames.find_locals(address) if stack_frames else {},
            find_bank=self.find_bank,
            list_banks=self.banks.list_banks,
        )

    def find_bank(self, owner: str | SourceLine, address: int) -> BankReference:
        """Return the bank of `owner`, a name or a line at `address`; None outside the windows and the segments."""
        segment = self.source_map.find_segment(owner, address) if self.banks.list_banks(address) else None
        return segment if segment and address < self.banks.get_bank_end(segment.address) else None

    def evaluate_bank(self, text: str) -> BankReference:
        """Return the bank of the address that `text` denotes."""
        term = parse_expression(text, self.get_scope()._replace(peeks_at_names=True), as_address=True)
        return term.bank if term.is_named or not term.storage else None

    def read_memory(self, address: int, size: int, bank: BankReference = None) -> bytes:
        """Return `size` bytes at `address`, with `bank` in its window."""
        data = self.banks.read_memory(get_bank_number(bank), address, size)
        return data + self.atari.core.read_memory(address + len(data), size - len(data))

    def get_frame_scope(self, depth: int) -> ExpressionScope:
        """Return the scope of the call at `depth` on the call stack, without the C variables that cannot be located."""
        scope, call_stack = self.get_scope(self._get_frame_pc(depth)), self._scanner.position.call_stack
        stack_locals = scope.stack_locals
        for inner_depth in range(depth + 1, call_stack.depth + 1) if stack_locals else ():
            pc, entry_address = self._get_frame_pc(inner_depth), int(call_stack.frames[inner_depth].entry_address)
            assert self.program.stack_frames
            # An interrupt handler starts in the OS, and leaves the software stack alone or switches to its own.
            is_compiled = not (self.is_os_address(pc) or call_stack.frames[inner_depth].event)
            pushed_size = self.program.stack_frames.get_depth(entry_address, pc) if is_compiled else 0
            stack_locals = _adjust_for_callee(stack_locals, pushed_size, self._is_program_code(pc))
        return scope._replace(stack_locals=stack_locals)

    def _get_frame_pc(self, depth: int) -> int:
        call_stack = self._scanner.position.call_stack
        return self.pc if depth >= call_stack.depth else int(call_stack.frames[depth + 1].call_site)

    def _is_program_code(self, address: int) -> bool:
        return not self.is_os_address(address) and self.source_map.line_ids[address] != HIDDEN_LINE

    def _find_program_depth(self) -> int:
        """Return the depth of the innermost call that is neither in the OS nor in the runtime."""
        depths = range(self._scanner.position.call_stack.depth, -1, -1)
        return next((depth for depth in depths if self._is_program_code(self._get_frame_pc(depth))), depths[0])

    def _get_program_pc(self) -> int:
        return self._get_frame_pc(self._find_program_depth())

    def parse_term(self, text: str, scope: ExpressionScope | None = None) -> ExpressionTerm:
        """Compile the expression `text` in `scope`, by default the current one."""
        return self._resolve_length(parse_expression(text, scope or self.get_scope()))

    def _resolve_length(self, term: ExpressionTerm) -> ExpressionTerm:
        """Return `term`, with the length that it has now if it is an array parameter."""
        if not (term.storage and term.length_bytecode):
            return term
        return term._replace(storage=term.storage._replace(length=self.count_rows(term) * prod(term.storage.row_shape)))

    def evaluate_text(self, text: str, scope: ExpressionScope | None = None) -> int:
        """Return the value of the expression `text` in `scope`, by default the current one."""
        return self.evaluate_term(self.parse_term(text, scope))

    def evaluate_term(self, term: ExpressionTerm) -> int:
        """Return the value of `term`."""
        return self._scanner.evaluate(term.value_bytecode)

    def evaluate_address(self, text: str) -> int:
        """Return the address that `text` denotes, or raise `DebuggerError` if it is outside memory."""
        term = parse_expression(text, self.get_scope()._replace(peeks_at_names=True), as_address=True)
        return _validate_address(self._scanner.evaluate(emit_address(term)), text)

    def get_storage_address(self, term: ExpressionTerm) -> int:
        """Return the address of `term`, which must have storage."""
        return self._scanner.evaluate(term.bytecode) & 0xFFFF

    def parse_memory_range(self, text: str, scope: ExpressionScope | None = None) -> MemoryRange:
        """Resolve `text` in `scope`: a variable, an array element, an address or `FIRST..LAST`."""
        if not text.strip():
            raise DebuggerError("expected a variable, an address or a range such as $600..$6FF")
        start, is_range, end = text.partition("..")
        term = self._resolve_length(parse_expression(start, scope or self.get_scope(), as_address=True))
        if term.fields:
            raise DebuggerError(f"the fields of a record are not adjacent; name one, as in {start}.{term.fields[0][0]}")
        if term.is_promoted:
            raise DebuggerError(f"{start.strip()} has no fixed address; a local gets one if the program uses ADR on it")
        if term.high_byte_offset > max(term.size // 2, 1):  # an element or a row
            raise DebuggerError(
                f"the low and high bytes of {start.strip()} are not adjacent, as its array is split; name the array"
            )
        if term.register:
            raise DebuggerError(f"{start} is a register, not a memory location")
        address = _validate_address(self._scanner.evaluate(term.bytecode), start)
        size = self.evaluate_address(end) + 1 - address if is_range else min(term.size, 0x10000 - address)
        if size < 1:
            raise DebuggerError(f"the range {text} ends before it starts")
        term = term._replace(bytecode=emit_constant(address))
        if is_range or not term.storage:
            term = ExpressionTerm(term.bytecode, bank=term.bank).select_element(emit_constant(0))
            assert term.storage
            term = term._replace(storage=term.storage._replace(length=size if is_range else None))
        return MemoryRange(text.strip(), address, size, term)

    def is_data_location(self, text: str) -> bool:
        """Return whether `text` is a variable, an array element or a range, as opposed to a code location."""
        try:
            return bool(self.parse_term(text).storage)
        except DebuggerError:
            return ".." in text and not self.parse_source_line(text)

    def count_rows(self, term: ExpressionTerm) -> int:
        """Return the number of values of the first index of `term`, or 0 if it is no array or that is unknown."""
        while term.record_dimension_count:
            term = term.fields[0][1]
        return (
            self._scanner.evaluate(term.row_count_bytecode) if term.is_array and term.length_bytecode is not None else 0
        )

    def read_elements(self, term: ExpressionTerm, max_count: int = 0x10000) -> list[int]:
        """Return the first `max_count` elements of the array `term`."""
        assert term.storage
        width, signed, address = term.storage.width, term.storage.signed, self.get_storage_address(term)
        length = min(self.count_rows(term) * prod(term.storage.row_shape), max_count)
        data = self.read_memory(address, width * length, term.bank)
        if term.storage.is_split:
            high_bytes = self.read_memory(address + term.high_byte_offset, length, term.bank)
            data = bytes(byte for pair in zip(data[:length], high_bytes, strict=True) for byte in pair)
        offsets = range(0, len(data), width)
        return [int.from_bytes(data[offset : offset + width], "little", signed=signed) for offset in offsets]

    def format_value(self, term: ExpressionTerm, max_element_count: int = _DEFAULT_MAX_ELEMENT_COUNT) -> str:
        """Return the value of `term` as text, with at most `max_element_count` elements of an array."""
        if term.unavailable_name:
            return "<optimized out>"
        if term.length_bytecode is None:
            return f"<array at ${self.get_storage_address(term):04X}>"
        if term.record_dimension_count or (term.storage and term.storage.row_shape):
            row_count = self.count_rows(term)
            row_size = len(term.fields) or prod(term.storage.row_shape if term.storage else ())
            indexes = range(min(row_count, max(max_element_count // row_size, 1)))
            rows = [self._format_member(term.select_element(emit_constant(i)), max_element_count) for i in indexes]
            return format_array(rows, row_count) if rows else "<records of unknown number>"
        if term.fields:
            fields = (f"{name}={self._format_member(field, max_element_count)}" for name, field in term.fields)
            return f"{{{', '.join(fields)}}}"
        if not term.is_array:
            return format_number(self.evaluate_term(term))
        return format_array(self.read_elements(term, max_element_count), self.count_rows(term))

    def _format_member(self, term: ExpressionTerm, max_element_count: int) -> str:
        """Return `term`, a row or a field, as text. A number is only decimal, as in an array."""
        is_number = not (term.is_array or term.fields or term.unavailable_name)
        return str(self.evaluate_term(term)) if is_number else self.format_value(term, max_element_count)

    def assign_values(self, term: ExpressionTerm, values: list[int]) -> None:
        """Store `values` in the register, flag or memory of `term`. Like any input, this truncates the history."""
        cpu, storage = self.atari.cpu, term.storage
        if term.is_computed:
            raise DebuggerError("the optimizer keeps this local in no single location here, so it cannot be assigned")
        if not (term.register or storage):
            raise DebuggerError("the target of an assignment must be a variable, a register or [ADDRESS]")
        if len(values) > 1 and not storage:
            raise DebuggerError(f"a register takes one value, got {len(values)}")
        if storage and storage.length is not None and len(values) > storage.length:
            raise DebuggerError(f"the array holds at most {storage.length} values, got {len(values)}")
        width = storage.width if storage else 2 if term.register == "pc" else 1
        valid_range = range(2) if term.register in FLAG_BITS else range(-(256**width) // 2, 256**width)
        if (invalid_value := next((value for value in values if value not in valid_range), None)) is not None:
            raise DebuggerError(f"value must be between {valid_range[0]} and {valid_range[-1]}, got {invalid_value}")
        if term.register in FLAG_BITS:
            cpu.p = cpu.p & ~(1 << FLAG_BITS[term.register]) | values[0] << FLAG_BITS[term.register]
        elif term.register:
            setattr(cpu, term.register, values[0] % 256**width)
        else:
            address = self.get_storage_address(term)
            if (bank := get_bank_number(term.bank)) is not None and bank != self.banks.get_bank(address):
                raise DebuggerError(
                    f"bank {format_bank(bank)} is not mapped at ${address:04X}, so it cannot be changed"
                )
            data = b"".join((value % 256**width).to_bytes(width, "little") for value in values)
            if term.high_byte_offset > 1:
                self.write_memory(address + term.high_byte_offset, data[1::2])
            self.write_memory(address, data[::2] if term.high_byte_offset > 1 else data)

    def write_memory(self, address: int, data: bytes) -> None:
        """Write `data` at `address`. Raise `DebuggerError` if it extends past $FFFF or into ROM."""
        if not 0 <= address <= 0x10000 - len(data):
            raise DebuggerError(f"a write of {len(data):,} bytes at address {address} does not fit in 0 to $FFFF")
        self.atari.memory[address : address + len(data)] = data
        is_hardware = address < HARDWARE_ADDRESSES.stop and address + len(data) > HARDWARE_ADDRESSES.start
        if not is_hardware and self.atari.core.read_memory(address, len(data)) != data:
            raise DebuggerError(f"the ROM at ${address:04X} cannot be changed")

    def get_macro_stack(self, address: int) -> MacroExpansionStack:
        """Return the macro expansion stack of the code at `address`; empty in the OS."""
        address = self._resolve_token_address(address)
        return () if self.is_os_address(address) else self.source_map.get_macro_stack(address)

    def is_os_address(self, address: int) -> bool:
        """Return whether `address` is in the OS ROM and that ROM is switched in."""
        return bool(address >= self._scanner.position.os_start)

    def parse_source_line(self, text: str) -> SourceLine | None:
        """Resolve `text` as `FILE:LINE`, or as a line number in the current file. Return None for any other text."""
        match = re.fullmatch(r"(?:(.+):)?(\d{1,9})", text.strip())
        if not match:
            return None
        if match[1]:
            return SourceLine(self.source_map.find_file(match[1].strip("\"'")), int(match[2]))
        first_macro_stack = next(filter(None, self.source_map.macro_stacks), ())
        macro_stack = self.get_macro_stack(self._get_program_pc()) or first_macro_stack
        return SourceLine(macro_stack[-1].path, int(match[2])) if macro_stack else None

    def format_code_address(self, address: int, label: str = "") -> str:
        """Return `address` as `game.qik:12 (MOVE, $2013)` or `$2013 (LOOP+3)`, noting if `label` is not loaded yet."""
        if (
            label
            and self.source_map.get_fingerprint(label, address)
            and not self.source_map.is_loaded(label, address, address)
        ):
            return f"${address:04X} ({label}, once it is loaded)"
        routine, macro_stack = self.symbolizer.find_routine(address), self.get_macro_stack(address)
        if self.is_os_address(address):
            return f"${address:04X} ({self.symbolizer.find_exact_name(address) or 'in the OS'})"
        name = routine.name if routine else self.symbolizer.find_nearest_name(address)
        name = (name, *self.symbolizer.list_inlined_routines(address))[-1]
        if macro_stack:
            return f"{self.source_map.format_location(macro_stack[-1])} ({f'{name}, ' * bool(name)}${address:04X})"
        return f"${address:04X}" + f" ({name})" * bool(name)


def _adjust_for_callee(
    variables: Mapping[str, LocalVariable], pushed_size: int | None, uses_registers: bool
) -> dict[str, LocalVariable]:
    """Return the `variables` that can be located while a callee has `pushed_size` bytes on the software stack."""
    adjusted_variables = {}
    for name, (info, pointer_address, sources) in variables.items():
        if sources:
            in_memory = tuple(tuple(item for item in byte if item.kind not in REGISTER_NAMES) for byte in sources)
            adjusted_variables[name] = LocalVariable(info, None, in_memory)
        elif pointer_address is None:
            if info.address > 0xFF or not uses_registers:
                adjusted_variables[name] = LocalVariable(info)
        elif pushed_size is not None:
            adjusted_variables[name] = LocalVariable(info._replace(address=info.address + pushed_size), pointer_address)
    return adjusted_variables


def _validate_address(address: int, text: str) -> int:
    if not 0 <= address <= 0xFFFF:
        raise DebuggerError(f"address must be between 0 and $FFFF, got {text.strip()}")
    return address
