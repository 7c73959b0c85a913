"""Maps addresses to the names of a program and of the system."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from copy import copy
from functools import cache, cached_property, lru_cache
from itertools import product
from pathlib import Path

from retrokit.builder import QUICK_SUFFIXES
from retrokit.file_io import read_display_lines
from retrokit.isa import OPCODES, Access, Mode, Opcode
from retrokit.machine.state_view import HARDWARE_ADDRESSES
from retrokit.program import Program, RoutineInfo, SourceSpan
from retrokit.system_symbols import OS_ROM_START, find_system_symbol, load_system_symbols

_MAX_NAME_OFFSET = 256
_ZERO_PAGE = range(0x100)
_IDENTIFIER = re.compile(r"[\w?@]+")


class Symbolizer:
    """Finds names for the addresses of `program`.

    For a program with overlays, `is_loaded(name, name_address, address)` returns whether the segment that defines
    `name` is currently loaded at `address`.
    """

    def __init__(self, program: Program, is_loaded: Callable[[str, int, int], bool] = lambda *_: True) -> None:
        self.program, self._is_loaded = program, is_loaded
        self.is_quick = bool(program.files) and program.files[0].suffix.lower() in QUICK_SUFFIXES
        self.is_high_level = self.is_quick or program.is_high_level

    def with_overlays(self, is_loaded: Callable[[str, int, int], bool]) -> Symbolizer:
        """Return a symbolizer with another `is_loaded`, which shares the index of names."""
        symbolizer = copy(self)
        symbolizer._is_loaded, symbolizer._names_by_address = is_loaded, self._names_by_address
        return symbolizer

    @cached_property
    def _code_span_addresses(self) -> set[int]:
        return {span.address for span in self.program.spans if span.is_code}

    def is_code_label(self, name: str) -> bool:
        """Return whether the symbol `name` labels an instruction."""
        return name not in self.program.variables and self.program.symbols.get(name) in self._code_span_addresses

    def may_be_constant(self, name: str) -> bool:
        """Return whether `name` is an equate whose value no instruction uses as an address."""
        program = self.program
        is_plain_symbol = name in program.symbols and name not in program.variables
        if not (is_plain_symbol and name not in load_system_symbols() and program.spans):
            return False
        address = program.symbols[name]
        return not program.span_at(address) and address not in self._operand_addresses

    def is_only_read(self, address: int) -> bool:
        """Return whether no instruction of the program has `address` as the operand of a store."""
        instructions = decode_instructions(self.program.spans)
        return not any(opcode.access is Access.WRITE and operand == address for opcode, operand in instructions)

    @cached_property
    def _operand_addresses(self) -> set[int]:
        return {operand for opcode, operand in decode_instructions(self.program.spans) if opcode.access}

    @cached_property
    def _names_by_address(self) -> dict[int, list[str]]:
        """Routines and variables come first, because a plain symbol may be a constant that equals an address."""
        program, names = self.program, defaultdict(list)
        for routine in program.routines:
            names[routine.start].append(routine.name)
        for name, variable in program.variables.items():
            names[variable.address].append(name)
        for name, address in sorted(program.symbols.items(), key=lambda item: ("?" in item[0], item[0].count("."))):
            if self._is_address_symbol(name, address):
                names[address].append(name)
        return dict(names)

    def _is_address_symbol(self, name: str, address: int) -> bool:
        is_in_program = self.program.span_at(address) is not None
        if self.is_quick and "." not in name:  # QUICK constants have no dot; labels in ASM blocks have one
            return False
        if not is_in_program and address in self._zero_page_identifiers:
            return name.rpartition(".")[2] in self._zero_page_identifiers[address] and name not in load_system_symbols()
        return is_in_program or not (self.is_quick or _find_system_name(address))

    @cached_property
    def _zero_page_identifiers(self) -> dict[int, set[str]]:
        """The identifiers on the source lines that access each zero-page address.

        Only these distinguish the name of the address from a constant with the same value.
        """
        read_lines, identifiers = cache(lambda path: read_display_lines(Path(path))), defaultdict[int, set[str]](set)
        for span in () if self.program.is_high_level else self.program.spans:  # a compiler names no such address
            addresses = [
                operand for opcode, operand in decode_instructions([span]) if opcode.access and operand in _ZERO_PAGE
            ]
            for address, (path, line_number, _) in product(addresses, (*span.callers, span.location)):
                for text in read_lines(path)[line_number - 1 : line_number]:
                    identifiers[address].update(_IDENTIFIER.findall(text.upper()))
        return identifiers

    @cached_property
    def _named_addresses(self) -> list[int]:
        return sorted(self._names_by_address)

    def find_program_name(self, address: int) -> str | None:
        """Return the program's name for exactly `address`. Hardware registers have none."""
        is_memory = 0 <= address <= 0xFFFF and address not in HARDWARE_ADDRESSES
        names = self._names_by_address.get(address, []) if is_memory else []
        return next((name for name in names if self._is_loaded(name, address, address)), None)

    def find_exact_name(self, address: int) -> str | None:
        """Return the program's name for `address`, or else the system's."""
        is_in_program = self.program.span_at(address) is not None  # a system name would then be a coincidence
        return self.find_program_name(address) or (None if is_in_program else _find_system_name(address))

    def find_operand_name(self, opcode: Opcode, address: int) -> str | None:
        """Return the program's name for the operand `address` of `opcode`; `NAME+1` for the high byte of a word."""
        if opcode.mode <= Mode.IMMEDIATE:
            return None
        name, low_byte_name = self.find_program_name(address), self.find_program_name(address - 1)
        if name or not (low_byte_name and opcode.access):
            return name
        is_used_as_word = low_byte_name.rpartition(".")[2] in self._zero_page_identifiers.get(address, ())
        if is_used_as_word or not find_system_symbol(address, opcode.access):
            return _format_offset(low_byte_name, 1)
        return None

    def find_nearest_name(self, address: int) -> str | None:
        """Return the nearest name at or less than 256 bytes below `address`, with its offset: `TABLE+3`."""
        if name := self.find_exact_name(address):
            return name
        start_index = bisect_right(self._named_addresses, address - _MAX_NAME_OFFSET)
        end_index = bisect_right(self._named_addresses, address)
        for base_address in reversed(self._named_addresses[start_index:end_index]):
            if name := self.find_program_name(base_address):
                return _format_offset(name, address - base_address)
        return None

    def find_routine(self, address: int) -> RoutineInfo | None:
        """Return the innermost loaded routine that contains `address`."""
        enclosing = [routine for routine in self.program.routines if routine.start <= address < routine.end]
        loaded = (routine for routine in enclosing if self._is_loaded(routine.name, routine.start, address))
        return min(loaded, key=lambda routine: routine.end - routine.start, default=None)

    def list_inlined_routines(self, address: int) -> tuple[str, ...]:
        """Return the names of the routines that are inlined at `address`, outermost first."""
        span = self.program.span_at(address)
        return span.inlined_routines if span else ()

    def is_in_os(self, address: int) -> bool:
        """Return whether `address` is in the range of the OS ROM and the program has nothing there."""
        return address >= OS_ROM_START and not self.program.span_at(address)

    def find_variable_name(self, address: int) -> str | None:
        """Return the name of the variable that contains `address`, with its offset: `SCORE+1`."""
        for name, variable in self.program.variables.items():
            if 0 <= address - variable.address < variable.size:
                return _format_offset(name, address - variable.address)
        if label := self.find_exact_name(address):
            return label
        if not self.program.span_at(address) and (system_symbol := find_system_symbol(address, Access.READ)):
            return _format_offset(*system_symbol)
        low_byte_name = self.find_program_name(address - 1)
        return _format_offset(low_byte_name, 1) if low_byte_name else None


@lru_cache(maxsize=8)
def get_symbolizer(program: Program) -> Symbolizer:
    """Return the cached symbolizer of `program`, which treats every overlay as loaded."""
    return Symbolizer(program)


def decode_instructions(spans: Iterable[SourceSpan]) -> Iterator[tuple[Opcode, int]]:
    """Yield the opcode and the operand bytes, as an integer, of each instruction in `spans`."""
    for span in spans:
        code = span.data if span.is_code else b""
        while code:
            opcode = OPCODES[code[0]]
            yield opcode, int.from_bytes(code[1 : opcode.mode.size], "little")
            code = code[opcode.mode.size :]


def describe_address(program: Program, address: int) -> str:
    """Return `address` with its routine or label and its source line in `program`: `$2013 in MOVE (game.qik:12)`."""
    symbolizer, text = get_symbolizer(program), f"${address:04X}"
    if routine := symbolizer.find_routine(address):
        text += f" in {routine.name}"
    elif symbolizer.is_in_os(address):
        text += " in the OS"
    elif name := symbolizer.find_nearest_name(address):
        text += f", {name}"
    span = program.span_at(address)
    return f"{text} ({span.location})" if span else text


def _find_system_name(address: int) -> str | None:
    name, offset = find_system_symbol(address, Access.READ) or (None, 0)
    return None if offset else name


def _format_offset(name: str, offset: int) -> str:
    return f"{name}+{offset}" if offset else name
