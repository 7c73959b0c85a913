"""Constructors for the parts of a `Program` that debug information leaves implicit."""

from collections.abc import Iterable, Mapping
from itertools import groupby, pairwise
from typing import NamedTuple

from retrokit.isa import OPCODES, Mode
from retrokit.program import CaseInsensitiveMap, RoutineInfo, Segment, VariableInfo

ADDRESS_SPACE_SIZE = 0x10000


class ElementType(NamedTuple):
    """The declared type of a variable, or of its elements if it `is_array`."""

    width: int
    signed: bool = False
    is_array: bool = False


class ExactCaseFirstMap[T](CaseInsensitiveMap[T]):
    """A map of `items` in which the exact spelling decides between names that differ only in letter case, as in C."""

    def __init__(self, items: Mapping[str, T]) -> None:
        super().__init__(items.items())
        self._exact_values = items

    def __getitem__(self, name: str) -> T:
        return self._exact_values[name] if name in self._exact_values else super().__getitem__(name)


def create_variable(address: int, size: int, element_type: ElementType | None = None) -> VariableInfo:
    """Return the variable of `element_type` in at most `size` bytes at `address`.

    Without a type that fits, it is an unsigned number if `size` is 1, 2 or 4, and otherwise an array of bytes.
    """
    if element_type and 0 < element_type.width <= size:
        width, signed, is_array = element_type
        return VariableInfo(address, width, size // width if is_array else None, signed)
    return VariableInfo(address, size) if size in (1, 2, 4) else VariableInfo(address, 1, size)


def build_memory_image(segments: Iterable[Segment]) -> bytes:
    """Return the address space after loading `segments` in order."""
    image = bytearray(ADDRESS_SPACE_SIZE)
    for address, data in segments:
        image[address : address + len(data)] = data
    return bytes(image[:ADDRESS_SPACE_SIZE])


def is_whole_instructions(data: bytes) -> bool:
    """Return whether `data`, decoded from its start, ends with the last byte of an instruction."""
    offset = 0
    while offset < len(data):
        offset += OPCODES[data[offset]].mode.size
    return offset == len(data)


def find_call_targets(image: bytes, code_ranges: Iterable[range]) -> set[int]:
    """Return the targets of the calls and tail calls in `code_ranges` of `image`, by a linear sweep."""
    targets = set()
    for addresses in code_ranges:
        pc = addresses.start
        while pc < addresses.stop:
            opcode, operand = OPCODES[image[pc]], int.from_bytes(image[pc + 1 : pc + 3], "little")
            is_far_jump = opcode.mnemonic == "jmp" and opcode.mode == Mode.ABSOLUTE and abs(operand - pc) > 0x100
            if opcode.mnemonic == "jsr" or is_far_jump:
                targets.add(operand)
            pc += opcode.mode.size
    return targets


def list_runtime_routines(
    code_ranges: Iterable[range],
    own_ranges: Iterable[range],
    labels: Mapping[str, int],
    unnamed_starts: Iterable[int] = (),
) -> list[RoutineInfo]:
    """Return the parts of `code_ranges` outside `own_ranges` as runtime routines.

    A routine starts at each of `labels`, of which the first at an address names it, and at each of `unnamed_starts`.
    """
    is_runtime = bytearray(ADDRESS_SPACE_SIZE)
    for flag, ranges in ((b"\1", code_ranges), (b"\0", own_ranges)):
        for addresses in ranges:
            is_runtime[addresses.start : addresses.stop] = flag * len(is_runtime[addresses.start : addresses.stop])
    names_by_address = {address: name for name, address in reversed([*labels.items()])}
    routines, start, starts = [], 0, {*names_by_address, *unnamed_starts}
    for is_runtime_range, flags in groupby(is_runtime):
        end = start + len([*flags])
        if is_runtime_range:
            bounds = sorted({start, end, *(address for address in starts if start < address < end)})
            routines += [
                RoutineInfo(names_by_address.get(first, f"runtime_{first:04X}"), first, last, "runtime")
                for first, last in pairwise(bounds)
            ]
        start = end
    return routines
