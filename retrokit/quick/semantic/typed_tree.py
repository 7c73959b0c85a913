"""The typed tree: the expressions, conditions and statements that semantic analysis produces.

Every expression is an unsigned 16-bit value. Signedness is in the operators, and calls are hoisted into statements.
Construct expressions with `constant_folding`, which simplifies them. Most built-in commands are already lowered to
assignments and runtime calls. Conditions and statements contain each other, so they share this module.
"""

from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple

from retrokit.errors import Location
from retrokit.quick.semantic.symbols import BYTE_MAX, WORD_MAX, Label, References, Routine, Symbol, Value, Variable


class Const(Value):
    """A 16-bit constant."""

    is_link_constant = True

    def __init__(self, number: int) -> None:
        self.number = self.max_value = number & WORD_MAX


class Address(Value):
    """The address of `symbol` plus `offset`."""

    is_link_constant = True

    def __init__(self, symbol: Symbol, offset: int = 0) -> None:
        self.symbol = symbol
        self.offset = offset & WORD_MAX


class VariableAccess(Value):
    """A scalar variable, as an operand or an assignment target."""

    def __init__(self, variable: Variable) -> None:
        self.variable = variable
        self.width = variable.width
        self.max_value = BYTE_MAX if variable.width == 1 else WORD_MAX


class MemoryAccess(Value):
    """The `width` bytes at `address`: an array element or, if `is_raw`, the operand of PEEK or POKE."""

    is_updated = False  # a read-modify-write: both accesses must use the same address
    array: Variable | None = None  # of an element whose address names no variable: a referent, or a placed array

    def __init__(self, address: Value, width: int, *, is_raw: bool = False) -> None:
        self.address = address
        self.width = width
        self.is_raw = is_raw
        self.max_value = BYTE_MAX if width == 1 else WORD_MAX
        self.operands = (address,)


class BinaryOp(Value):
    """One of + - * / % << >> & | ^, or s/ s% s>> for signed operands."""

    def __init__(self, operator: str, left: Value, right: Value, max_value: int) -> None:
        self.operator = operator
        self.left = left
        self.right = right
        self.max_value = max_value
        self.is_link_constant = left.is_link_constant and right.is_link_constant and operator[0] != "s"
        self.operands = (left, right)


class SignExtend(Value):
    """The sign extension of `byte` to 16 bits."""

    def __init__(self, byte: Value) -> None:
        self.byte = byte
        self.operands = (byte,)


class AbsoluteValue(Value):
    """The absolute value of the signed `operand`."""

    def __init__(self, operand: Value, max_value: int) -> None:
        self.operand = operand
        self.max_value = max_value
        self.operands = (operand,)


class MinMax(Value):
    """MIN or MAX: `left` if `left operator right` is true, else `right`."""

    def __init__(self, operator: str, left: Value, right: Value, *, is_signed: bool) -> None:
        self.operator = operator
        self.left = left
        self.right = right
        self.is_signed = is_signed
        self.max_value = (min if operator == "<" and not is_signed else max)(left.max_value, right.max_value)
        self.operands = (left, right)


class Compare(NamedTuple):
    """A comparison whose `operator` is one of = <> < >=."""

    operator: str
    left: Value
    right: Value
    is_signed: bool = False


class LogicalOp(NamedTuple):
    """AND or OR. `right` is skipped if `left` equals `short_circuit_value`, which is False for AND."""

    short_circuit_value: bool
    left: Condition
    right: Condition


class ConditionWithCalls(NamedTuple):
    """A `condition` that is tested after running `statements`, the calls that were hoisted out of it."""

    statements: Block
    condition: Condition


type Condition = Compare | LogicalOp | ConditionWithCalls | bool


def iterate_condition_parts(condition: Condition) -> Iterator[Compare | ConditionWithCalls]:
    """Yield the comparisons and the ConditionWithCalls nodes of `condition`, in evaluation order."""
    if isinstance(condition, LogicalOp):
        yield from iterate_condition_parts(condition.left)
        yield from iterate_condition_parts(condition.right)
    elif not isinstance(condition, bool):
        yield condition
        if isinstance(condition, ConditionWithCalls):
            yield from iterate_condition_parts(condition.condition)


class BoolToInt(Value):
    """A `condition` without calls, converted to 1 or 0."""

    max_value = 1

    def __init__(self, condition: Condition) -> None:
        self.condition = condition
        compares = (part for part in iterate_condition_parts(condition) if isinstance(part, Compare))
        self.operands = tuple(side for part in compares for side in (part.left, part.right))


def iterate_symbols(value: Value) -> Iterator[Symbol]:
    """Yield the variables and routines whose addresses occur in `value`."""
    if isinstance(value, Address):
        yield value.symbol
    for operand in value.operands:
        yield from iterate_symbols(operand)


def iterate_data_symbols(parts: Iterable[int | Value | None]) -> Iterator[Symbol]:
    """Yield the symbols whose addresses occur in `parts`: the bytes of an initializer, or a fixed address."""
    return (symbol for part in parts if isinstance(part, Value) for symbol in iterate_symbols(part))


def has_local_addresses(initializer: tuple[int | Value, ...]) -> bool:
    """Return whether `initializer` holds the address of a local, and so differs between clones of a routine."""
    return any(isinstance(symbol, Variable) and symbol.owner for symbol in iterate_data_symbols(initializer))


def get_address(variable: Variable) -> Value:
    """Return the fixed address of `variable`, or else its symbolic address."""
    return variable.fixed_address or Address(variable)


class Assign(NamedTuple):
    location: Location
    target: VariableAccess | MemoryAccess
    value: Value


class Call(NamedTuple):
    """Assigns `arguments` to parameters or runtime variables, loads `a`, `x` and `y`, and calls `routine`."""

    location: Location
    routine: Routine
    arguments: tuple[tuple[Variable, Value], ...] = ()
    a: Value | None = None
    x: Value | None = None
    y: Value | None = None
    read_only_addresses: tuple[Value, ...] = ()  # address arguments that the routine only reads from


type PrimitiveName = Literal["copy", "fill", "sync", "call", "inline", "vbi", "dli"]


class Primitive(NamedTuple):
    """A command that the code generator expands inline."""

    location: Location
    name: PrimitiveName
    arguments: tuple[Value, ...] = ()


class Branch(NamedTuple):
    location: Location
    condition: Condition
    body: Block


class If(NamedTuple):
    location: Location
    branches: list[Branch]
    else_body: Block


class LoopLabels(NamedTuple):
    """The targets of CONTINUE and EXIT."""

    continue_label: Label
    break_label: Label


class Loop(NamedTuple):
    """Repeats `body` while `condition` is true. `location` is that of the condition."""

    location: Location
    condition: Condition
    is_pretest: bool
    body: Block
    labels: LoopLabels


class Term(NamedTuple):
    """The unique integer from `minimum` to `maximum` whose low 16 bits equal `value`."""

    value: Value
    minimum: int
    maximum: int
    is_subtracted: bool = False


class Bound(NamedTuple):
    """A FOR bound: the sum of `constant` and `terms`, without 16-bit wrap-around.

    It has several terms only if the range of their sum exceeds 16 bits.
    """

    constant: int
    terms: tuple[Term, ...] = ()

    @property
    def value_limits(self) -> tuple[int, int]:
        """The minimum and maximum of the sum."""
        minimum = sum(-term.maximum if term.is_subtracted else term.minimum for term in self.terms)
        maximum = sum(-term.minimum if term.is_subtracted else term.maximum for term in self.terms)
        return self.constant + minimum, self.constant + maximum

    @property
    def negated(self) -> Bound:
        return Bound(-self.constant, tuple(term._replace(is_subtracted=not term.is_subtracted) for term in self.terms))


class For(NamedTuple):
    location: Location
    variable: Variable
    first: Bound
    last: Bound
    step: int
    counter_range: range  # the values that the variable can hold
    body: Block
    references: References  # of the body
    labels: LoopLabels
    end_location: Location


class LabelDefinition(NamedTuple):
    location: Location
    label: Label


class Jump(NamedTuple):
    location: Location
    label: Label | None  # None returns from the routine


class AssemblyBlock:
    """Lines for the assembler, with the values and routines that their names refer to."""

    def __init__(self, location: Location) -> None:
        self.location = location
        self.lines: list[tuple[str, Location]] = []
        self.values: dict[str, Value] = {}
        self.routines: dict[str, Routine] = {}
        self.labels: dict[str, Label] = {}  # opaque labels that the lines may jump to
        self.mnemonics: set[str] = set()  # includes "?" if an instruction has unknown effects


type Statement = Assign | Call | Primitive | If | Loop | For | LabelDefinition | Jump | AssemblyBlock
type Block = list[Statement]


class RoutineBody(NamedTuple):
    """The code of a routine. `epilogue` runs last, also after RETURN."""

    statements: Block
    epilogue: Block
