"""Summarizes how the typed tree of a routine uses variables."""

from collections.abc import Iterable, Iterator

from retrokit.quick.semantic.constant_folding import fold_binary, split_link_constant, to_signed_word
from retrokit.quick.semantic.symbols import BYTE_MAX, Label, Routine, Symbol, Value, Variable
from retrokit.quick.semantic.typed_tree import (
    Address,
    AssemblyBlock,
    Assign,
    BinaryOp,
    Block,
    Call,
    Condition,
    ConditionWithCalls,
    Const,
    For,
    If,
    Jump,
    Loop,
    MemoryAccess,
    Primitive,
    Statement,
    VariableAccess,
    iterate_condition_parts,
    iterate_data_symbols,
    iterate_symbols,
)


class Usage:
    """The accesses and the size of `block`."""

    def __init__(self, block: Block) -> None:
        self.read: set[Variable] = set()
        self.written: set[Variable] = set()
        self.escaped: set[Variable] = set()  # accessed in other ways than by name or by element
        self.exposed: set[Variable] = set()  # those of `escaped` that may be written through their address
        self.indexed_in_tight_loops: set[Variable] = set()  # arrays with a computed index in a loop without calls
        self._indexed: list[Variable] = []
        self.unsplittable: set[Variable] = set()  # arrays that are accessed other than in whole, aligned words
        self.input_copies: set[Variable] = set()  # assigned a placed variable, such as RANDOM
        self.jump_targets: set[Label] = set()
        self.assembly_labels: set[Label] = set()
        self.assembly_callees: set[Routine] = set()
        self.assembly_values: list[Value] = []
        self.constants: list[Address | Const] = []  # one item for each use
        self.calls: list[Routine] = []  # one item for each call statement
        self.absolute_stores: list[tuple[int, Value]] = []  # the address and the value
        self.constant_stores: list[tuple[Variable, Value]] = []  # of link-time constants, in scalars
        self.machine_calls: list[tuple[Value, ...]] = []  # the arguments of each CALL
        self.node_count = 0
        self.has_loops = False
        self.has_foreign_code = False  # also a command that calls the runtime
        self._read_only: set[Symbol] = set()  # in the current statement
        self._visit_block(block)

    def _visit_block(self, block: Block) -> None:
        for statement in block:
            self.node_count += 1
            self._read_only = set(_iterate_read_only_symbols(statement))
            call_count, indexed_count = len(self.calls), len(self._indexed)
            match statement:
                case Assign():
                    self._visit_assignment(statement.target, statement.value)
                case If():
                    for branch in statement.branches:
                        self._visit_condition(branch.condition)
                        self._visit_block(branch.body)
                    self._visit_block(statement.else_body)
                case Call():
                    self.calls.append(statement.routine)
                    self._visit_values(value for _, value in statement.arguments)
                    self._visit_values(filter(None, (statement.a, statement.x, statement.y)))
                case For():
                    self.has_loops = True
                    self.read.add(statement.variable)
                    self.written.add(statement.variable)
                    self._visit_values(term.value for term in (*statement.first.terms, *statement.last.terms))
                    self._visit_block(statement.body)
                case Loop():
                    self.has_loops = True
                    self._visit_condition(statement.condition)
                    self._visit_block(statement.body)
                case Primitive():
                    self.has_loops |= statement.name in ("copy", "fill", "sync")
                    self.has_foreign_code |= statement.name != "copy"
                    self._visit_values(statement.arguments)
                    if statement.name == "call":
                        self.machine_calls.append(statement.arguments)
                case AssemblyBlock():
                    self.has_foreign_code = True
                    self._visit_values(statement.values.values())
                    self.assembly_values += statement.values.values()
                    self.assembly_labels.update(statement.labels.values())
                    self.assembly_callees.update(statement.routines.values())
                case Jump(label=Label() as label):
                    self.jump_targets.add(label)
            if isinstance(statement, For | Loop) and len(self.calls) == call_count:
                self.indexed_in_tight_loops.update(self._indexed[indexed_count:])

    def _visit_assignment(self, target: VariableAccess | MemoryAccess, value: Value) -> None:
        self._visit_access(target, self.written)
        self._visit_values([value])
        address = target.address if isinstance(target, MemoryAccess) else target.variable.fixed_address
        if isinstance(address, Const):
            self.absolute_stores.append((address.number, value))
        if isinstance(target, VariableAccess) and value.is_link_constant:
            self.constant_stores.append((target.variable, value))
        elif isinstance(target, VariableAccess) and isinstance(value, VariableAccess) and value.variable.fixed_address:
            self.input_copies.add(target.variable)

    def _visit_condition(self, condition: Condition) -> None:
        for part in iterate_condition_parts(condition):
            if isinstance(part, ConditionWithCalls):
                self._visit_block(part.statements)
            else:
                self._visit_values((part.left, part.right))

    def _visit_values(self, values: Iterable[Value]) -> None:
        for value in values:
            if isinstance(value, Address | Const):
                self.constants.append(value)
            if isinstance(value, VariableAccess | MemoryAccess):
                self._visit_access(value, self.read)
            elif isinstance(value, Address) and isinstance(value.symbol, Variable):
                self.escaped.add(value.symbol)
                self.exposed |= {value.symbol} - self._read_only
            elif value.operands:
                self.node_count += 1
                self._visit_values(value.operands)

    def _visit_access(self, access: VariableAccess | MemoryAccess, accessed: set[Variable]) -> None:
        self.node_count += 1
        if isinstance(access, VariableAccess):
            accessed.add(access.variable)
        elif element := match_element(access):
            array, offset, displacement = element
            accessed.add(array)
            if array.width == 2 and (access.width != 2 or displacement % 2 or not halve_offset(offset)):
                self.unsplittable.add(array)
            if not offset.is_link_constant:
                self._indexed.append(array)
            self._visit_values([offset])
        else:
            if access.array:
                accessed.add(access.array)
            self._visit_values([access.address])


def _iterate_read_only_symbols(statement: Statement) -> Iterator[Symbol]:
    """Yield the symbols whose address `statement` takes only to read from."""
    if isinstance(statement, Call):
        yield from iterate_data_symbols(statement.read_only_addresses)
    elif isinstance(statement, Primitive) and statement.name == "copy":
        yield from set(iterate_symbols(statement.arguments[0])) - set(iterate_symbols(statement.arguments[1]))


def match_element(access: MemoryAccess) -> tuple[Variable, Value, int] | None:
    """Return the array, the run-time byte offset and the constant byte offset if `access` is an array element."""
    offset, base = split_link_constant(access.address)
    if access.is_raw or not (isinstance(base, Address) and isinstance(base.symbol, Variable)):
        return None
    return base.symbol, offset, to_signed_word(base.offset)


def halve_offset(offset: Value) -> Value | None:
    """Return the index of the element of a WORD ARRAY that is at the byte `offset`, or None if that is not evident."""
    if isinstance(offset, Const):
        return None if offset.number % 2 else Const(to_signed_word(offset.number) // 2)
    if not isinstance(offset, BinaryOp):
        return None
    operator, left, right = offset.operator, offset.left, offset.right
    if operator == "+":
        first, second = halve_offset(left), halve_offset(right)
        return first and second and fold_binary("+", first, second)
    if not isinstance(right, Const):
        return None
    if operator == "<<":
        return fold_binary("<<", left, Const(right.number - 1))
    if operator == "&" and right.number == BYTE_MAX and (index := halve_offset(left)):
        return fold_binary("&", index, right)
    return None
