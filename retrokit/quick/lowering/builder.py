"""Appends IR to a function: control flow, expressions, conditions and memory accesses."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

from retrokit.errors import Location
from retrokit.quick.ir.cfg import BasicBlock, Function
from retrokit.quick.ir.instructions import (
    ZERO,
    Access,
    AccessKind,
    Callee,
    Instruction,
    LinkConstant,
    Origin,
    make_const,
    to_link_constant,
)
from retrokit.quick.lowering.environment import Environment
from retrokit.quick.lowering.usage import halve_offset, match_element
from retrokit.quick.semantic.constant_folding import (
    CONST_ZERO,
    add_constant,
    extract_low_byte,
    fold_binary,
    fold_comparison,
)
from retrokit.quick.semantic.symbols import BYTE_MAX, WORD_MAX, Label, Routine, Value, Variable
from retrokit.quick.semantic.typed_tree import (
    AbsoluteValue,
    BinaryOp,
    Block,
    BoolToInt,
    Compare,
    Condition,
    ConditionWithCalls,
    Const,
    LogicalOp,
    MemoryAccess,
    MinMax,
    SignExtend,
    VariableAccess,
)


class EvaluatedValue(Value):
    """A typed-tree value that `instruction` has already computed, so it can be read many times."""

    def __init__(self, instruction: Instruction, max_value: int) -> None:
        self.instruction = instruction
        self.max_value = max_value


class MemoryReference(NamedTuple):
    """An access whose address `operands` have been evaluated."""

    access: Access
    operands: tuple[Instruction, ...] = ()
    named_variable: Variable | None = None
    offset: Instruction = ZERO  # identifies the element of an array
    array: Variable | None = None  # as in MemoryAccess


class FunctionBuilder(ABC):
    """Builds `function`, one instruction at a time, at the end of `block`."""

    def __init__(self, routine: Routine, environment: Environment) -> None:
        self.environment = environment
        self.function = Function(routine)
        self.block = self.function.blocks[0]
        self.origin = Origin(routine.location)
        self.label_blocks: dict[Label | None, BasicBlock] = {}  # None is the end of the routine
        self.promotable: set[Variable] = set()
        self.counters: dict[Variable, Instruction] = {}  # the current values of the enclosing FOR loops' variables
        self.loop_depth = 0
        self._updated: dict[Value, MemoryReference] = {}

    @abstractmethod
    def lower_block(self, block: Block) -> None:
        """Append the statements of `block`."""

    @abstractmethod
    def read_memory(self, reference: MemoryReference) -> Instruction:
        """Return the value at `reference`, atomically if it is a shared WORD."""

    @abstractmethod
    def write_memory(self, reference: MemoryReference, value: Instruction) -> None:
        """Store `value` at `reference`, atomically if it is a shared WORD."""

    def start_statement(self, location: Location | None = None) -> None:
        """Start a statement at `location`, or on the same line. Statements order the volatile accesses."""
        self.origin = Origin(location or self.origin.location, self.origin.inlined_calls)

    def emit(self, op: str, *operands: Instruction, attribute: Any = None, maximum: int = WORD_MAX) -> Instruction:
        """Append and return the instruction `op` with `operands` and `attribute`, whose result is at most `maximum`."""
        instruction = Instruction(op, list(operands), attribute, self.origin, maximum)
        self.block.instructions.append(instruction)
        return instruction

    def terminate_block(
        self, op: str, *successors: BasicBlock, operands: tuple[Instruction, ...] = (), attribute: Any = None
    ) -> None:
        """End the block with `op` on `operands`. Code after it is unreachable until `start_block`."""
        self.block.position = self.emit(op, *operands, attribute=attribute).number
        self.block.add_successors(*successors)
        self.block = BasicBlock()

    def start_block(self, block: BasicBlock) -> BasicBlock:
        """Fall through to `block`, continue in it, and return it."""
        self.terminate_block("jump", block)
        self.block = block
        return block

    def start_counted_loop(self) -> BasicBlock:
        """Start and return the header of a loop that does not wait for memory to change."""
        header = self.start_block(BasicBlock())
        header.is_counted = True
        return header

    def get_label_block(self, label: Label | None) -> BasicBlock:
        """Return the block at `label`, or the epilogue for None."""
        if label not in self.label_blocks:
            self.label_blocks[label] = BasicBlock()
        return self.label_blocks[label]

    def emit_branch(self, condition: Condition, if_true: BasicBlock, if_false: BasicBlock) -> None:
        """End the block with a branch on `condition`."""
        if isinstance(condition, Compare):
            operator, left, right, is_signed = condition
            second, first = self.evaluate(right), self.evaluate(left)  # the left side is then still in A
            comparison = "=" if operator in ("=", "<>") else "s<" if is_signed else "<"
            successors = (if_true, if_false) if operator in ("=", "<") else (if_false, if_true)
            self.terminate_block("branch", *successors, operands=(first, second), attribute=comparison)
        elif isinstance(condition, LogicalOp):
            undecided = BasicBlock()
            self.emit_branch(
                condition.left, *((if_true, undecided) if condition.short_circuit_value else (undecided, if_false))
            )
            self.block = undecided
            self.emit_branch(condition.right, if_true, if_false)
        elif isinstance(condition, ConditionWithCalls):
            self.lower_block(condition.statements)
            self.emit_branch(condition.condition, if_true, if_false)
        else:
            self.terminate_block("jump", if_true if condition else if_false)

    def emit_jump_if(self, condition: Condition, target: BasicBlock) -> None:
        """Jump to `target` if `condition` is true, and otherwise continue."""
        if condition is not False:
            self.emit_branch(condition, target, following := BasicBlock())
            self.block = following

    @contextmanager
    def emit_case(self, condition: Condition, end: BasicBlock) -> Iterator[None]:
        """Run the code of the `with` body and jump to `end` if `condition` is true, and otherwise continue."""
        self.emit_branch(condition, body := BasicBlock(), following := BasicBlock())
        self.block = body
        yield
        self.terminate_block("jump", end)
        self.block = following

    def create_temporary(self, max_value: int) -> VariableAccess:
        """Return a variable for values up to `max_value`."""
        variable = Variable(
            "", self.origin.location, 1 if max_value <= BYTE_MAX else 2, "hidden", self.function.routine
        )
        self.promotable.add(variable)
        return VariableAccess(variable)

    def select_value(self, condition: Condition, if_true: Value, if_false: Value, max_value: int) -> Value:
        """Evaluate `if_true` or `if_false`, as `condition` selects, and return the result, at most `max_value`."""
        if isinstance(condition, bool):
            return self.evaluate_once(if_true if condition else if_false)
        result, end = self.create_temporary(max_value), BasicBlock()
        with self.emit_case(condition, end):
            self.assign(result, if_true)
        self.assign(result, if_false)
        self.start_block(end)
        return EvaluatedValue(self.evaluate(result), max_value)

    def evaluate_once(self, value: Value) -> Value:
        """Evaluate `value` now, and return it in a form that may be read many times."""
        if isinstance(value, SignExtend):
            return SignExtend(self.evaluate_once(value.byte))
        return value if value.is_link_constant else EvaluatedValue(self.evaluate(value), value.max_value)

    def evaluate(self, value: Value) -> Instruction:
        """Append the code that computes `value`, and return its result."""
        if value.is_link_constant:
            return self.function.make_link(to_link_constant(value))
        match value:
            case VariableAccess() if value.variable in self.counters:
                return self.counters[value.variable]
            case VariableAccess() | MemoryAccess():
                return self.read_memory(self._updated.get(value) or self.resolve_reference(value))
            case BinaryOp(operator="-"):
                right = self.evaluate(value.right)  # the left side is then still in A
                return self.emit("-", self.evaluate(value.left), right, maximum=value.max_value)
            case BinaryOp():
                left, right = self.evaluate(value.left), self.evaluate(value.right)
                return self.emit(value.operator, left, right, maximum=value.max_value)
            case EvaluatedValue():
                return value.instruction
            case SignExtend():
                return self.emit("extend", self.evaluate(value.byte))
            case BoolToInt():
                return self.evaluate(self.select_value(value.condition, Const(1), CONST_ZERO, 1))
            case AbsoluteValue():
                operand = self.evaluate_once(value.operand)
                is_negative = fold_comparison("<", operand, CONST_ZERO, is_signed=True)
                negated = fold_binary("-", CONST_ZERO, operand)
                return self.evaluate(self.select_value(is_negative, negated, operand, value.max_value))
        assert isinstance(value, MinMax)
        first, second = self.evaluate_once(value.left), self.evaluate_once(value.right)
        is_first = fold_comparison(value.operator, first, second, is_signed=value.is_signed)
        return self.evaluate(self.select_value(is_first, first, second, value.max_value))

    def assign(self, target: VariableAccess | MemoryAccess, value: Value) -> None:
        """Store `value` in `target`, truncated to its width."""
        if target.width == 1:
            value = extract_low_byte(value)
        if isinstance(target, MemoryAccess) and target.is_updated:
            reference = self._updated[target] = self.resolve_reference(target)
            result = self.evaluate(value)
            del self._updated[target]
        elif self.environment.program.classic:  # the value may use the pointer that the target needs
            result, reference = self.evaluate(value), self.resolve_reference(target)
        else:
            reference, result = self.resolve_reference(target), self.evaluate(value)
        self.write_memory(reference, result)

    def emit_load(self, reference: MemoryReference) -> Instruction:
        """Append and return a single load of `reference`."""
        access = reference.access
        return self.emit("load", *reference.operands, attribute=access, maximum=(1 << 8 * access.width) - 1)

    def emit_store(self, reference: MemoryReference, value: Instruction) -> None:
        """Append a single store of `value` to `reference`."""
        self.emit("store", *reference.operands, value, attribute=reference.access)

    def emit_call(
        self,
        target: Routine | LinkConstant,
        arguments: tuple[tuple[Variable, Value], ...] = (),
        registers: tuple[Value | None, ...] = (),
        *,
        is_indirect: bool = False,
    ) -> None:
        """Call `target` with `arguments` in their variables and `registers` in A, X and Y."""
        if isinstance(target, Routine) and target.kind == "runtime":
            # Arithmetic uses the runtime's variables, so it must be complete before they are set.
            arguments = tuple((variable, self.evaluate_once(value)) for variable, value in arguments)
            registers = tuple(value and self.evaluate_once(extract_low_byte(value)) for value in registers)
        for variable, value in arguments:
            self.assign(VariableAccess(variable), value)
        used = {name: extract_low_byte(value) for name, value in zip("axy", registers, strict=False) if value}
        callee = Callee(target, "".join(used), is_indirect=is_indirect)
        self.emit("call", *map(self.evaluate, used.values()), attribute=callee)

    def resolve_reference(self, target: VariableAccess | MemoryAccess) -> MemoryReference:
        """Evaluate the address of `target`, and return its reference."""
        if isinstance(target, VariableAccess):
            return MemoryReference(self.describe_variable(target.variable), (), target.variable)
        if element := match_element(target):
            return self._resolve_element(target, *element)
        address, program = self.evaluate(target.address), self.environment.program
        if target.is_raw and program.classic and not address.is_constant:  # all contexts share one pointer, as in 1989
            pointer = MemoryReference(self.describe_variable(program.runtime.get_variable("POINTER")))
            self.emit_store(pointer, address)
            address = self.emit_load(pointer)
        access = Access(LinkConstant(None), target.width, "observable")
        return MemoryReference(access, (address, ZERO), array=target.array)

    def describe_variable(self, variable: Variable) -> Access:
        """Return the access to the scalar `variable`, or to the first element of the array `variable`."""
        environment, width = self.environment, variable.width
        if variable.fixed_address:
            address = to_link_constant(variable.fixed_address)
            return Access(address, width, "observable", is_zero_page=not address.base and address.offset < BYTE_MAX)
        kind: AccessKind = "plain"
        if variable.is_volatile and not variable.is_array:
            kind = "volatile"
        elif variable in self.promotable or self._is_promotable_temporary(variable):
            kind = "promotable"
        elif variable in environment.volatile_variables:
            kind = "volatile" if variable.is_array else "observable"
        elif variable.origin == "scratch" or not environment.is_optimized:
            kind = "volatile"
        is_zero_page = variable.needs_zero_page or variable in environment.pointers
        return Access(LinkConstant(variable), width, kind, variable, is_zero_page=is_zero_page)

    def _is_promotable_temporary(self, variable: Variable) -> bool:
        is_temporary = variable.origin == "hidden" and variable.owner and not (variable.is_array or variable.is_static)
        return bool(is_temporary) and self.environment.is_optimized

    def _resolve_element(
        self, target: MemoryAccess, array: Variable, offset: Value, displacement: int
    ) -> MemoryReference:
        access = self.describe_variable(array)._replace(address=LinkConstant(None), width=target.width)
        if array.is_split:
            offset, displacement = halve_offset(offset) or offset, displacement // 2
            access = access._replace(high_offset=array.length)
            if offset.max_value > BYTE_MAX:
                offset, displacement = extract_low_byte(add_constant(offset, displacement)), 0
        if access.kind == "promotable" or not array.is_array:
            access = access._replace(kind="volatile")
        index = self.evaluate(offset)
        address = self.emit("+", index, self.function.make_link(LinkConstant(array, displacement & WORD_MAX)))
        if array in self.environment.shared_words:
            index = self.emit("+", index, make_const(displacement & WORD_MAX))
        return MemoryReference(access, (address, ZERO), array, index)
