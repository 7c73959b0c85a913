"""Lowers the statements of a routine, and expands the calls that are worth inlining."""

from collections.abc import Sequence

from retrokit.quick.ir.cfg import BasicBlock, Function, order_blocks
from retrokit.quick.ir.instructions import ZERO, InlinedCall, Instruction, Origin
from retrokit.quick.lowering import for_loops, primitives, shared_words
from retrokit.quick.lowering.builder import FunctionBuilder, MemoryReference
from retrokit.quick.lowering.environment import Environment, InterruptedStore, SharedWord
from retrokit.quick.lowering.usage import Usage
from retrokit.quick.semantic.symbols import Routine
from retrokit.quick.semantic.typed_tree import (
    AssemblyBlock,
    Assign,
    Block,
    Call,
    For,
    If,
    Jump,
    LabelDefinition,
    Loop,
    Primitive,
    Statement,
    VariableAccess,
)

_MAX_INLINED_NODE_COUNT = 60  # in one loop


def lower_routine(routine: Routine, environment: Environment) -> Function:
    """Return the IR of `routine` in the context of `environment`. Its variables are still loads and stores."""
    return _StatementLowering(routine, environment).build_function()


class _StatementLowering(FunctionBuilder):
    def __init__(self, routine: Routine, environment: Environment) -> None:
        super().__init__(routine, environment)
        self._assembly_blocks: list[BasicBlock] = []
        self._inlines_calls = False

    def build_function(self) -> Function:
        function, environment = self.function, self.environment
        routine, entry = function.routine, self.block
        if environment.is_optimized and routine not in environment.unpromoted_routines:
            self._mark_promotable(routine)
            if routine in environment.callback_routines:
                self.promotable -= set(routine.inputs)
        self.block = start = BasicBlock()
        self._lower_body(routine, environment.interrupted_stores.get(routine, ()))
        for output in routine.outputs:
            if (access := self.describe_variable(output)).kind == "promotable":
                value = self.emit_load(MemoryReference(access))
                self.emit_store(MemoryReference(access._replace(kind="plain", is_home=True)), value)
        self.terminate_block("return")

        entries = self._list_entries(start)
        self.block, self.origin = entry, Origin(routine.location)
        self.terminate_block("entries" if len(entries) > 1 else "jump", *entries)
        entry.position = 0
        function.analyze_control_flow()
        return function

    def _list_entries(self, start: BasicBlock) -> list[BasicBlock]:
        """Return `start`, the labels that other routines jump to, and unreachable assembly, which others may call."""
        entries = [start, *(block for block in self.label_blocks.values() if block.entry_label)]
        reachable: set[BasicBlock] = set()
        for block in entries:
            order_blocks(block, reachable)
        for block in self._assembly_blocks:
            if block not in reachable and self.environment.is_optimized:  # the code after it may use undefined values
                entries.append(isolated := BasicBlock())
                self.block, isolated.instructions = isolated, block.instructions[:1]
                self.terminate_block("return")
            elif block not in reachable:
                entries.append(order_blocks(block, reachable)[0])
        return entries

    def _mark_promotable(self, routine: Routine) -> None:
        """Allow the scalars of `routine` to leave memory, except copies of inputs, which a test cannot read again."""
        usage = self.environment.usages.get(routine)
        scalars = (variable for variable in routine.variables if not (variable.is_array or variable.is_static))
        self.promotable.update(variable for variable in scalars if usage and variable not in usage.input_copies)

    def _lower_body(self, routine: Routine, interrupted_stores: Sequence[InterruptedStore] = ()) -> None:
        """Append the body of `routine`, which completes `interrupted_stores` inside the assembly that brackets it."""
        statements, epilogue = self.environment.program.get_body(routine)
        compiled = [index for index, statement in enumerate(statements) if not _is_machine_code(statement)]
        is_bracketed = compiled and any(store.is_nested for store in interrupted_stores)
        start, end = (compiled[0], compiled[-1] + 1) if is_bracketed else (0, len(statements))
        self.lower_block(statements[:start])
        if statements:
            self.start_statement(statements[start].location)  # a breakpoint on a handler stops at this line
        conditions = [shared_words.complete_store(self, store) for store in interrupted_stores]
        self.lower_block(statements[start:end])
        returned, finished = self.get_label_block(None), BasicBlock()
        if statements[end:]:
            shared_words.update_pending_stores(self, interrupted_stores, conditions)
            self.lower_block(statements[end:])
            self.terminate_block("jump", finished)
        self.start_block(returned)
        self.start_statement(routine.end_location)
        shared_words.update_pending_stores(self, interrupted_stores, conditions)
        self.start_block(finished)
        self.lower_block(epilogue)
        self.start_statement(routine.end_location)

    def read_memory(self, reference: MemoryReference) -> Instruction:
        if word := self._find_shared_word(reference):
            return shared_words.read_shared_word(self, reference, word)
        return shared_words.read_by_address(self, reference)

    def write_memory(self, reference: MemoryReference, value: Instruction) -> None:
        if word := self._find_shared_word(reference):
            shared_words.write_shared_word(self, reference, word, value)
        else:
            shared_words.write_by_address(self, reference, value)

    def _find_shared_word(self, reference: MemoryReference) -> SharedWord | None:
        variable = reference.named_variable
        return self.environment.shared_words.get(variable) if variable and reference.access.width == 2 else None

    def lower_block(self, block: Block) -> None:
        for statement in block:
            self.start_statement(statement.location)
            match statement:
                case Assign():
                    self.assign(statement.target, statement.value)
                case If():
                    self._lower_if(statement)
                case Call():
                    self._lower_call(statement)
                case For() | Loop():
                    self._lower_any_loop(statement)
                case Jump(label=label) if label and label.owner is not self._get_current_routine():
                    self.terminate_block("exit", attribute=label)
                case Jump():
                    self.terminate_block("jump", self.get_label_block(statement.label))
                case LabelDefinition(label=label):
                    if label in self.environment.entry_labels:
                        self.start_block(self.get_label_block(label)).entry_label = label
                        self.start_block(BasicBlock())
                    else:
                        self.start_block(self.get_label_block(label))
                case Primitive():
                    primitives.LOWERINGS[statement.name](self, *statement.arguments)
                case AssemblyBlock():
                    self._assembly_blocks.append(self.start_block(BasicBlock()))
                    self.emit("foreign", attribute=statement)

    def _get_current_routine(self) -> Routine:
        return self.origin.inlined_calls[-1].routine if self.origin.inlined_calls else self.function.routine

    def _lower_if(self, statement: If) -> None:
        end = BasicBlock()
        for location, condition, body in statement.branches:
            self.start_statement(location)
            with self.emit_case(condition, end):
                self.lower_block(body)
        self.lower_block(statement.else_body)
        self.start_block(end)

    def _lower_any_loop(self, loop: For | Loop) -> None:
        self.loop_depth += 1
        outer_choice, self._inlines_calls = self._inlines_calls, self._is_worth_inlining(Usage([loop]))
        if isinstance(loop, For):
            for_loops.lower_for_loop(self, loop)
        else:
            self._lower_loop(loop)
        self._inlines_calls = outer_choice
        self.loop_depth -= 1

    def _is_worth_inlining(self, usage: Usage) -> bool:
        """Return whether a little inlining frees the loop with `usage` of all calls, which clobber the registers."""
        environment = self.environment
        if usage.has_foreign_code or not all(callee in environment.inlinable_routines for callee in usage.calls):
            return False
        return sum(environment.usages[callee].node_count for callee in usage.calls) <= _MAX_INLINED_NODE_COUNT

    def _lower_loop(self, loop: Loop) -> None:
        header, end = self.start_block(BasicBlock()), self.get_label_block(loop.labels.break_label)
        if loop.is_pretest:
            self.emit_branch(loop.condition, body := BasicBlock(), end)
            self.block = body
        self.lower_block(loop.body)
        self.start_statement(loop.location)
        self.start_block(self.get_label_block(loop.labels.continue_label))
        self.emit_branch(loop.is_pretest or loop.condition, header, end)
        self.block = end
        del self.label_blocks[loop.labels.continue_label], self.label_blocks[loop.labels.break_label]

    def _lower_call(self, call: Call) -> None:
        routine, origin = call.routine, self.origin
        if not self._inlines_calls:
            if routine is not self.function.routine:
                self.promotable -= set(routine.variables)
            self.emit_call(routine, call.arguments, (call.a, call.x, call.y))
            return
        # An argument may read the result of an earlier call of the same routine, which may not have been inlined.
        arguments = [(parameter, self.evaluate_once(value)) for parameter, value in call.arguments]
        self._mark_promotable(routine)
        for parameter, value in arguments:
            self.assign(VariableAccess(parameter), value)
        inlined_call = InlinedCall(routine, origin.location)
        self.emit("bind", ZERO, attribute=(inlined_call, 0))
        caller_blocks, self.label_blocks = self.label_blocks, {}
        self.origin = Origin(routine.location, (*origin.inlined_calls, inlined_call))
        self._lower_body(routine)
        for output in routine.outputs:  # an OUT variable that is not assigned on every path must stay static
            if self.describe_variable(output).kind == "promotable":
                self.evaluate(VariableAccess(output))
        self.label_blocks, self.origin = caller_blocks, origin
        self.start_statement()


def _is_machine_code(statement: Statement) -> bool:
    return isinstance(statement, AssemblyBlock) or (isinstance(statement, Primitive) and statement.name == "inline")
