"""The instructions of the IR. An instruction is also the SSA value that it defines.

Values are unsigned 16-bit words until `passes.byte_splitting`, and bytes after it.

| op | operands | attribute |
|---|---|---|
| const, link, undefined | | the number; a LinkConstant and its part ("", "<" or ">") |
| parameter | | the Access of an IN variable, whose value on entry this is |
| phi | one for each predecessor | "counter" for a FOR counter that never wraps |
| load | an address: (), (index) or (pointer, index); a split pointer is two operands | Access |
| store | an address, then the value | Access |
| call | one for each of the callee's registers | Callee |
| foreign | | an AssemblyBlock, or a list of the LinkConstants of INLINE |
| bind | the value, if it exists | a promoted Variable and a byte offset, or an InlinedCall that starts here |
| jump, branch | for a branch, the two sides | "=", "<", "s<" or "<=>" (successors: less, equal, greater) |
| return, exit, entries | | for exit, the Label in another routine |

Words only: the operators of `typed_tree.BinaryOp`, `extend` (the sign of a byte), `pointer` (a copy in zero page) and
`within` (asserts that its first operand is between the other two). The attribute of a `+` is "step" if it advances an
unrolled loop, and "index" if it offsets an index.

Bytes only: `adc`, `sbc`, `rol` and `ror`, whose last operand is the carry in and whose attribute is the carry out if
that is known; `signed_sbc` (like `sbc`, but bit 7 is the sign of the exact signed difference);
`carry` (the carry out of its operand); `sign` ($FF if bit 7 is set, else 0); `inc_if_zero` (the first
operand, plus 1 if the second is 0); `offset` (an index plus the attribute); `copy` (the half of a pointer that the
attribute names); and `result` (the register that the attribute names, after a call).
"""

from functools import cache
from itertools import count
from typing import Any, Literal, NamedTuple

from retrokit.errors import Location
from retrokit.quick.semantic.constant_folding import ARITHMETIC_OPERATORS, to_signed_word
from retrokit.quick.semantic.symbols import BYTE_MAX, WORD_MAX, Routine, Symbol, Value, Variable
from retrokit.quick.semantic.typed_tree import Address, BinaryOp, Const

TERMINATORS = frozenset(("jump", "branch", "return", "exit", "entries"))
BARRIERS = frozenset(("call", "foreign"))
CARRY_OPS = frozenset(("adc", "sbc", "signed_sbc", "rol", "ror"))
WORD_OPS = frozenset((*ARITHMETIC_OPERATORS, "s/", "s%", "s>>", "extend"))
COMMUTATIVE_OPS = frozenset(("+", "*", "&", "|", "^"))

_numbers = count()


class InlinedCall:
    """One expansion of `routine`, for the call at `location`."""

    def __init__(self, routine: Routine, location: Location) -> None:
        self.routine = routine
        self.location = location


class Origin(NamedTuple):
    """The statement that an instruction belongs to. Each statement has its own object, so `is` compares statements."""

    location: Location
    inlined_calls: tuple[InlinedCall, ...] = ()  # outermost first


class LinkConstant(NamedTuple):
    """`offset` plus the address of the symbol, or the value of the link-time expression, `base`."""

    base: Symbol | Value | None
    offset: int = 0

    def add_offset(self, distance: int) -> LinkConstant:
        """Return this constant plus `distance`."""
        return LinkConstant(self.base, self.offset + distance & WORD_MAX)

    def to_value(self) -> Value:
        """Return this constant as a value of the typed tree."""
        if isinstance(self.base, Value):
            return BinaryOp("+", self.base, Const(self.offset), WORD_MAX)
        return Address(self.base, self.offset) if self.base else Const(self.offset)


def to_link_constant(value: Value) -> LinkConstant:
    """Return the link-time constant `value` of the typed tree in a form that compares by value."""
    if isinstance(value, Const):
        return LinkConstant(None, value.number)
    return LinkConstant(value.symbol, value.offset) if isinstance(value, Address) else LinkConstant(value)


type AccessKind = Literal[
    "promotable",  # a local that may become an SSA value
    "plain",  # only this context changes it, and only by its name
    "volatile",  # each read may give another value
    "observable",  # volatile, and a read may have an effect
]


class Access(NamedTuple):
    """The memory of a load or store: `width` bytes at `address` plus the instruction's address operands."""

    address: LinkConstant
    width: int
    kind: AccessKind
    variable: Variable | None = None  # the variable that contains the bytes, if that is known
    high_offset: int = 1  # from the low byte to the high byte
    is_zero_page: bool = False
    is_home: bool = False  # on a store: the value may be kept in this memory from its definition on

    @property
    def is_volatile(self) -> bool:
        return self.kind == "volatile" or self.kind == "observable"


class Callee(NamedTuple):
    """The target of a call, which takes its operands in `registers`."""

    target: Routine | LinkConstant
    registers: str = ""
    preserves_y: bool = False
    is_arithmetic: bool = False  # it changes only the runtime's variables
    is_indirect: bool = False  # it may reach any PROC whose address is taken


_NO_ORIGIN = Origin(Location("", 0))


class Instruction:
    """An operation, and its result, which is from `minimum` to `maximum`."""

    __slots__ = (
        "attribute",
        "is_hoisted",
        "leader",
        "maximum",
        "minimum",
        "number",
        "op",
        "operands",
        "origin",
        "replacement",
    )

    def __init__(
        self,
        op: str,
        operands: list[Instruction],
        attribute: Any = None,
        origin: Origin = _NO_ORIGIN,
        maximum: int = WORD_MAX,
    ) -> None:
        self.op = op
        self.operands = operands
        self.attribute = attribute
        self.origin = origin
        self.minimum = 0
        self.maximum = maximum
        self.number = next(_numbers)  # gives sets of instructions a reproducible order
        self.leader = self  # for a load, an earlier value that it is known to equal
        self.replacement: Instruction | None = None  # set by a pass; `Function.apply_replacements` updates the users
        self.is_hoisted = False  # it also runs where the conditions that its range relies on are false

    @property
    def is_constant(self) -> bool:
        """Whether the value is known after linking. Such an instruction is in no block."""
        return self.op in ("const", "link", "undefined")

    @property
    def has_effect(self) -> bool:
        """Whether the instruction must run even if its result is unused."""
        op = self.op
        return op in _EFFECT_OPS or (op == "load" and self.attribute.kind == "observable")

    @property
    def address_operands(self) -> list[Instruction]:
        """The operands of a load or store that form its address."""
        return self.operands[:-1] if self.op == "store" else self.operands

    def resolve_replacement(self) -> Instruction:
        """Return the value that replaces this one, or else this one."""
        value = self
        while value.replacement:
            value = value.replacement
        return value


_EFFECT_OPS = TERMINATORS | BARRIERS | {"store", "within"}
UNDEFINED = Instruction("undefined", [], maximum=BYTE_MAX)  # for a store whose value does not matter


@cache
def make_const(number: int) -> Instruction:
    """Return the one instruction for `number`, which must be from 0 to 65535."""
    constant = Instruction("const", [], number, maximum=number)
    constant.minimum = number
    return constant


ZERO, ONE = make_const(0), make_const(1)


def evaluate_word_op(op: str, left: int, right: int = 0) -> int:
    """Return the result of `op`, one of WORD_OPS, on the words `left` and `right`."""
    if op == "extend":
        return (left & BYTE_MAX ^ 0x80) - 0x80 & WORD_MAX
    if op[0] == "s":
        op, left, right = op[1:], to_signed_word(left), to_signed_word(right)
    return ARITHMETIC_OPERATORS[op](left, right) & WORD_MAX


def evaluate_carry_op(op: str, *operands: int) -> tuple[int, int]:
    """Return the result and the carry out of `op`, one of CARRY_OPS, on the bytes `operands`."""
    first, carry = operands[0], operands[-1]
    if op == "ror":
        return first >> 1 | carry << 7, first & 1
    total = first + carry + (first if op == "rol" else operands[1] if op == "adc" else operands[1] ^ BYTE_MAX)
    has_overflowed = op == "signed_sbc" and (first ^ operands[1]) & (first ^ total) & 0x80
    return total & BYTE_MAX ^ (0x80 if has_overflowed else 0), total >> 8


def select_successor(comparison: str, left: int, right: int) -> int:
    """Return the index of the successor that a branch with `comparison` takes for `left` and `right`."""
    if comparison == "<=>":
        return (left >= right) + (left > right)
    if comparison == "s<":
        left, right = to_signed_word(left), to_signed_word(right)
    return int(left != right if comparison == "=" else left >= right)


def may_alias(first: Instruction, second: Instruction) -> bool:
    """Return whether the one-byte loads or stores `first` and `second` may access the same memory."""
    one, other = first.attribute, second.attribute
    if one.variable is not other.variable and (
        (one.variable and other.variable) or not (one.is_volatile and other.is_volatile)
    ):
        return False
    operands, other_operands = first.address_operands, second.address_operands
    if one.address.base is not other.address.base or len(operands) != len(other_operands):
        return True
    if not operands:
        return bool(one.address == other.address)
    if [value.leader for value in operands[:-1]] != [value.leader for value in other_operands[:-1]]:
        return True
    (index, offset), (other_index, other_offset) = split_index(operands[-1]), split_index(other_operands[-1])
    return index.leader is not other_index.leader or one.address.offset + offset == other.address.offset + other_offset


def split_index(index: Instruction) -> tuple[Instruction, int]:
    """Return `index` as a value and a constant that is added to it."""
    if index.op == "offset":
        return index.operands[0], index.attribute
    return (ZERO, index.attribute) if index.op == "const" else (index, 0)
