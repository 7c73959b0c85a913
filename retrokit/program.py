"""The result of a build: the bytes, the symbols, and the mapping from each byte to its source line."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Literal, NamedTuple, Protocol

from retrokit.errors import Diagnostic, Location

ARRAY_LENGTH_SUFFIX = "@LEN"  # after the name of a QUICK array parameter, names the variable with its length


class Segment(NamedTuple):
    """A block of bytes and its load address."""

    address: int
    data: bytes


class CaseInsensitiveMap[T](Mapping[str, T]):
    """A read-only mapping of `items` whose keys ignore letter case. It iterates over them in upper case."""

    def __init__(self, items: Iterable[tuple[str, T]] = ()) -> None:
        self._values = {name.upper(): value for name, value in items}

    def __getitem__(self, name: str) -> T:
        return self._values[name.upper()]

    def __iter__(self) -> Iterator[str]:
        return iter(self._values)

    def __len__(self) -> int:
        return len(self._values)


class FieldInfo(NamedTuple):
    """The position of a variable among the fields of its outermost record."""

    field_index: int
    dimension_counts: tuple[int, ...]  # the indexes that select each enclosing record, outermost first


class VariableInfo(NamedTuple):
    """The address and type of a variable. A routine's local variables are named `ROUTINE.NAME`."""

    address: int
    width: int  # bytes per element
    length: int | None = None  # the element count of an array; None for a scalar
    signed: bool = False
    is_split: bool = False  # an array of words that is stored as all low bytes, and then all high bytes
    row_shape: tuple[int, ...] = ()  # the dimensions after the first; `length` counts the elements of all rows
    field: FieldInfo | None = None  # if it is a field of a record
    referent: VariableInfo | None = None  # for an array parameter, the type of the array that it points to

    @property
    def size(self) -> int:
        return self.width * (self.length or 1)

    @property
    def field_depth(self) -> int:
        """The number of field names at the end of its name: 2 for HERO.SPEED.X."""
        return len(self.field.dimension_counts) if self.field else 0

    def list_element_addresses(self, index: int) -> range:
        """Return the addresses of the bytes of element `index`, from the least significant."""
        if self.is_split:
            return range(self.address + index, self.address + index + self.size, self.length or 1)
        return range(self.address + index * self.width, self.address + (index + 1) * self.width)


class RoutineInfo(NamedTuple):
    """A named address range of code, from `start` up to but not including `end`."""

    name: str
    start: int
    end: int
    kind: Literal["main", "proc", "vbi", "dli", "runtime"] = "proc"
    prologue_size: int = 0  # of the code that stores its arguments, which a breakpoint on its name skips


class SourceSpan(NamedTuple):
    """The contiguous bytes that one source line generated, at their run-time address."""

    address: int
    size: int
    location: Location
    is_code: bool
    callers: tuple[Location, ...] = ()  # the macro invocations that expanded to `location`, outermost first
    data: bytes = b""
    inlined_routines: tuple[str, ...] = ()  # if `callers` are inlined calls, the routine that each of them calls

    @property
    def reported_location(self) -> Location:
        """The line that a report names: that of the outermost macro invocation, but in inlined code its own."""
        return self.callers[0] if self.callers and not self.inlined_routines else self.location


class ByteSource(NamedTuple):
    """Where one byte of a value is. `kind` is "a", "x", "y", or "memory" or "constant" with `number`."""

    kind: str
    number: int = 0


class LocalVariable(NamedTuple):
    """A variable without a fixed address. With a `pointer_address`, that in `info` is relative to the word there.

    With `sources`, it has no address: each byte is in all of its sources, and is not available if it has none.
    """

    info: VariableInfo
    pointer_address: int | None = None
    sources: tuple[tuple[ByteSource, ...], ...] = ()


class StackFrames(Protocol):
    """Locates the variables that a compiler keeps on its software stack or in registers."""

    def find_locals(self, pc: int) -> Mapping[str, LocalVariable]:
        """Return the variables that exist when execution reaches `pc`."""

    def get_depth(self, entry_address: int, pc: int) -> int | None:
        """Return the bytes that the routine at `entry_address` has pushed when it reaches `pc`, or None if unknown."""


class Interpreter(NamedTuple):
    """A bytecode interpreter. It reaches `fetch_address` by a JMP or from the preceding instruction."""

    fetch_address: int  # of the `ldy` whose operand is the address of the next token
    fall_through_address: int  # of the preceding instruction


@dataclass(frozen=True, eq=False)
class Program:
    """A built program, or a binary with whatever debug information its toolchain wrote."""

    xex: bytes
    segments: tuple[Segment, ...] = ()
    symbols: CaseInsensitiveMap[int] = field(default_factory=CaseInsensitiveMap)
    variables: CaseInsensitiveMap[VariableInfo] = field(default_factory=CaseInsensitiveMap)
    routines: tuple[RoutineInfo, ...] = ()
    spans: tuple[SourceSpan, ...] = ()
    files: tuple[Path, ...] = ()  # every file that the build read, the main source first
    binary_files: tuple[Path, ...] = ()  # the subset of `files` that was included as data
    warnings: tuple[Diagnostic, ...] = ()
    printed_lines: tuple[str, ...] = ()  # the output of .print directives
    is_high_level: bool = False  # another compiler generated it from C, Pascal or BASIC
    stack_frames: StackFrames | None = None
    inlined_entries: Mapping[str, tuple[int, ...]] = field(default_factory=dict)  # by the name of the routine
    interpreter: Interpreter | None = None  # if `spans` contain bytecode

    def span_at(self, address: int) -> SourceSpan | None:
        """Return the span that contains `address`, or None. Where segments overlap, the last one loaded wins."""
        return self._span_by_address.get(address)

    @cached_property
    def _span_by_address(self) -> dict[int, SourceSpan]:
        return {span.address + offset: span for span in self.spans for offset in range(span.size)}
