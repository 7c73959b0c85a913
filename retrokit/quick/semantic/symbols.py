"""The symbols that names resolve to: variables, routines and labels. The linker assigns their addresses."""

from collections.abc import Iterable
from typing import Literal

from retrokit.errors import Location
from retrokit.program import ARRAY_LENGTH_SUFFIX
from retrokit.quick.parser.ast import RecordDeclaration

BYTE_MAX = 0xFF
WORD_MAX = 0xFFFF

type VariableOrigin = Literal[
    "declared",
    "system",  # from ATARI.LIB
    "hidden",  # compiler-generated: a string literal, a loop limit, a call result
    "scratch",  # an intermediate result of one statement; per execution context unless classic
]
type RoutineKind = Literal["main", "proc", "vbi", "dli", "runtime"]
# Code is interrupted only by the code of a later context. "timer" is the immediate VBI and the OS's timer 1.
type ExecutionContext = Literal["main", "vbi", "irq", "timer", "dli"]


class Value:
    """The base class of the expressions in `typed_tree`, defined here because a Variable refers to Values."""

    max_value = WORD_MAX  # an upper bound, from which the code generator selects 8-bit code
    is_link_constant = False  # its value is known after linking
    operands: tuple[Value, ...] = ()


class Variable:
    """A scalar or an array. `width` is the size of one element in bytes, and `owner` is None for a global."""

    is_array = False
    length = 1  # the number of elements, in all dimensions
    row_shape: tuple[int, ...] = ()  # the dimensions after the first
    referent: Variable | None = None  # for an array parameter, which is a WORD, the type of the array that it points to
    records: tuple[RecordDeclaration, ...] = ()  # those that it is a field of, outermost first
    is_signed = False
    is_untyped = False
    fixed_address: Value | None = None  # set if the declaration gives an address
    is_loaded = False  # the program file stores its initializer at `fixed_address`
    preferred_address: int | None = None  # of the first context's copy, in the original memory map
    initializer: tuple[int | Value, ...] = ()  # initial bytes; the linker evaluates each Value
    alignment = 1
    boundary = 0x10000
    is_volatile = False  # code that the optimizer cannot see may read or write it
    is_split = False  # a WORD ARRAY that is stored as all low bytes, and then all high bytes
    needs_zero_page = False
    needs_main_memory = False  # an assembly module accesses it with absolute addressing
    is_static = False  # a local that holds its value between calls, so all execution contexts share one copy
    pointer_use_weight = 0  # its uses as an address, weighted by loop depth

    def __init__(
        self,
        name: str,
        location: Location,
        width: int,
        origin: VariableOrigin = "declared",
        owner: Routine | None = None,
    ) -> None:
        self.name = name
        self.location = location
        self.width = width
        self.origin = origin
        self.owner = owner

    @property
    def size(self) -> int:
        return self.width * self.length

    @property
    def indexed_array(self) -> Variable | None:
        """The array whose elements an index selects: this variable, its referent, or None for a scalar."""
        return self if self.is_array else self.referent


def get_root_name(name: str) -> str:
    """Return the declared name from which that of the variable `name` derives: A for A.X, and for the length of A."""
    return name.partition(".")[0].removesuffix(ARRAY_LENGTH_SUFFIX)


def format_length_name(name: str) -> str:
    """Return the name of the hidden parameter that holds the length of the array parameter `name`."""
    return get_root_name(name) + ARRAY_LENGTH_SUFFIX


class Label:
    """A jump target in the routine `owner`. The optimizer assumes nothing about the registers at an opaque label."""

    __slots__ = ("is_opaque", "owner")

    def __init__(self, owner: Routine, *, is_opaque: bool = False) -> None:
        self.owner = owner
        self.is_opaque = is_opaque


type Feature = Literal[
    "sound",
    "registers",  # REGA, REGX, REGY or REGP
    "indirect call",
    "zero page copy",  # a copy whose target may be zero page
    "zero page save",  # a copy whose source may be zero page
    "input and output",
    "cursor",  # moves the cursor or sets the drawing colour
    "foreign code",  # ASM, INLINE or CALL
    "label",
    "sign mode",  # SIGN or UNSIGN, in the original dialect
]


class References:
    """The symbols and features that a block of code refers to.

    The dictionaries serve as ordered sets, which makes builds reproducible.
    """

    def __init__(self) -> None:
        self.variables: dict[Variable, None] = {}
        self.written: dict[Variable, Location] = {}
        self.counters: dict[Variable, Location] = {}  # of FOR loops
        self.called: dict[Routine, Location] = {}
        self.addressed: dict[Routine, Location] = {}  # installed handlers, and PROCs whose address is taken
        self.array_arguments: dict[tuple[Variable, Variable], None] = {}  # a parameter's referent, and its argument
        self.absolute_writes: list[tuple[range, Location]] = []  # writes to constant addresses
        self.features: dict[Feature, Location] = {}

    def merge(self, other: References) -> None:
        """Add the references in `other` to these."""
        self.variables |= other.variables
        self.written |= other.written
        self.counters |= other.counters
        self.called |= other.called
        self.addressed |= other.addressed
        self.array_arguments |= other.array_arguments
        self.absolute_writes += other.absolute_writes
        self.features |= other.features


class Routine:
    """MAIN, a PROC, an interrupt handler or a runtime routine. Its statements are in a separate RoutineBody."""

    def __init__(self, name: str, location: Location, end_location: Location, kind: RoutineKind) -> None:
        self.name = name
        self.location = location
        self.end_location = end_location
        self.kind = kind
        self.inputs: list[Variable] = []
        self.outputs: list[Variable] = []
        self.variables: list[Variable] = []  # all declared variables, parameters included
        self.references = References()


def find_reachable_routines(routines: Iterable[Routine]) -> dict[Routine, None]:
    """Return `routines` and every routine that they call, directly or indirectly."""
    reachable = dict.fromkeys(worklist := list(routines))
    while worklist:
        worklist += (new_callees := [callee for callee in worklist.pop().references.called if callee not in reachable])
        reachable |= dict.fromkeys(new_callees)
    return reachable


type Symbol = Variable | Routine
