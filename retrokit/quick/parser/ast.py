"""The syntax tree, in which no name is resolved yet. A node's `location` is its position in the source."""

from typing import Literal, NamedTuple

from retrokit.errors import Location


class NumberLiteral(NamedTuple):
    location: Location
    value: int
    is_wide: bool = False  # written with `!`: it takes two bytes, whatever its value
    is_decimal: bool = False


class TextLiteral(NamedTuple):
    location: Location
    characters: bytes
    in_screen_codes: bool = False


class Name(NamedTuple):
    """A name. That of a record's field is qualified, as in `HERO.X`."""

    location: Location
    name: str


class HighByte(NamedTuple):
    """`/NAME`."""

    location: Location
    variable: Name


class IndexOrCall(NamedTuple):
    """`NAME(a,b)`: an array element or a call of a built-in function. `A(i).B(j)` is stored as `A.B(i,j)`."""

    location: Location
    name: str
    arguments: tuple[Expression, ...]


class ProcedureCall(NamedTuple):
    """`.NAME(a,b)`, as a statement or an expression."""

    location: Location
    name: str
    arguments: tuple[Expression, ...]


class OperatorExpression(NamedTuple):
    """An operator with its operands. Unary minus is stored as 0-x; the other unary operators have no `left`."""

    location: Location
    operator: str
    left: Expression | None
    right: Expression


class InvalidExpression(NamedTuple):
    """Replaces an expression whose syntax error is already reported, so that its block is still checked."""

    location: Location


class CheckedExpression(NamedTuple):
    """Holds the TypedValue `result`, where semantic analysis uses one evaluation in several expressions."""

    location: Location
    result: object


type Expression = (
    NumberLiteral
    | TextLiteral
    | Name
    | HighByte
    | IndexOrCall
    | ProcedureCall
    | OperatorExpression
    | InvalidExpression
    | CheckedExpression
)


class LoopHeader(NamedTuple):
    """`NAME=first TO last STEP step`."""

    variable: Name
    first: Expression
    last: Expression
    step: Expression | None


class ItemList(NamedTuple):
    """`[ item, item ]`."""

    location: Location
    items: tuple[Item, ...]


class RepeatedItem(NamedTuple):
    """`count OF item`."""

    location: Location
    repeat_count: Expression
    item: Item


class Comprehension(NamedTuple):
    """`item FOR NAME=first TO last`."""

    location: Location
    item: Item
    header: LoopHeader


class FieldValue(NamedTuple):
    """The initial value of a record's scalar field. `item` must give exactly one element."""

    location: Location
    item: Item


type CompoundItem = ItemList | RepeatedItem | Comprehension | FieldValue
type Item = Expression | CompoundItem
type StorageClass = Literal["GLOBAL", "IN", "OUT", "LOCAL"]


class VariableType(NamedTuple):
    width: int
    is_array: bool = False
    is_signed: bool = False
    is_untyped: bool = False  # the ARRAY of 1989


class VariableDeclaration(NamedTuple):
    """The declaration of a variable. `right_side` follows the `=`, and is a fixed address or an initializer."""

    location: Location
    name: str
    storage_class: StorageClass
    type: VariableType
    length: Expression | None
    right_side: Item | None
    alignment: Expression | None
    boundary: Expression | None
    row_lengths: tuple[Expression, ...] = ()  # the dimensions after the first, which is `length`
    load_address: Expression | None = None  # follows AT
    is_reference: bool = False  # an array parameter that holds the address of its argument
    record_type: Name | None = None  # if set, only `is_array` of `type` applies


class RecordType(NamedTuple):
    """`TYPE name ... ENDTYPE`."""

    location: Location
    name: str
    fields: tuple[VariableDeclaration, ...]


class RecordDeclaration(NamedTuple):
    """A record, or an array of them with `dimension_count` dimensions, after its expansion into variables."""

    location: Location
    name: str
    type_name: str
    dimension_count: int
    field_suffixes: tuple[str, ...]  # appended to `name`, they give the variables: ".X", ".SPEED.Y"
    is_reference: bool


class ConstantDeclaration(NamedTuple):
    location: Location
    name: str
    value: Expression


class ValueRange(NamedTuple):
    """`first TO last`, inclusive. For a single value, both are the same node."""

    first: Expression
    last: Expression


class LegendEntry(NamedTuple):
    location: Location
    characters: str
    value: Expression
    counts: tuple[ValueRange, ...]


class LegendDeclaration(NamedTuple):
    location: Location
    name: str
    entries: tuple[LegendEntry, ...]


type Declaration = VariableDeclaration | ConstantDeclaration | LegendDeclaration | RecordDeclaration


class Assignment(NamedTuple):
    """`target=value`, or with an operator, `target+=value`."""

    location: Location
    target: Name | HighByte | IndexOrCall
    operator: str
    value: Expression


class Command(NamedTuple):
    """A built-in command. `items` is the list of DATA or INLINE; `omits_newline` is the `;` after PRINT or LPT."""

    location: Location
    name: str
    arguments: tuple[Expression, ...] = ()
    items: ItemList | None = None
    omits_newline: bool = False


class IfClause(NamedTuple):
    location: Location
    condition: Expression
    body: Block


class IfStatement(NamedTuple):
    location: Location
    branches: list[IfClause]
    else_body: Block


class CaseClause(NamedTuple):
    location: Location
    values: tuple[ValueRange, ...]
    body: Block


class SelectStatement(NamedTuple):
    location: Location
    subject: Expression
    cases: list[CaseClause]
    else_body: Block


class WhileStatement(NamedTuple):
    location: Location
    condition: Expression
    body: Block


class RepeatStatement(NamedTuple):
    location: Location
    body: Block
    until: Expression


class ForStatement(NamedTuple):
    location: Location
    header: LoopHeader | None  # None after a syntax error
    body: Block
    end_location: Location


class LabelStatement(NamedTuple):
    location: Location
    number: int


class AsmStatement(NamedTuple):
    location: Location
    lines: list[tuple[str, Location]]


type Statement = (
    Assignment
    | Command
    | ProcedureCall
    | IfStatement
    | SelectStatement
    | WhileStatement
    | RepeatStatement
    | ForStatement
    | LabelStatement
    | AsmStatement
)
type Block = list[Statement]


class RoutineDefinition(NamedTuple):
    location: Location
    name: str
    kind: Literal["main", "proc", "vbi", "dli", "runtime"]
    declarations: list[Declaration]
    body: Block
    end_location: Location
    labels: list[LabelStatement]
    starts_signed: bool


class Module:
    """The syntax tree of one source file."""

    def __init__(self) -> None:
        self.includes: list[Name] = []
        self.memory_ranges: list[ValueRange] = []
        self.declarations: list[Declaration] = []
        self.record_types: list[RecordType] = []
        self.field_accesses: dict[Location, list[Name]] = {}  # the parts of each qualified name, by its location
        self.routines: list[RoutineDefinition] = []
        self.declared_names: set[str] = set()  # locals included
        self.invalid_names: set[str] = set()  # names on lines with syntax errors; their uses are not reported again
        self.trailing_comments: list[tuple[Location, str]] = []  # comments that directly follow an expression
        self.uses_extensions = False
        self.has_editor_header = False
        self.has_old_directive = False
