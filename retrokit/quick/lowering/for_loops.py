"""Lowers FOR loops."""

from retrokit.quick.ir.instructions import make_const
from retrokit.quick.lowering import loop_bounds, primitives
from retrokit.quick.lowering.builder import EvaluatedValue, FunctionBuilder, MemoryReference
from retrokit.quick.lowering.usage import Usage, match_element
from retrokit.quick.semantic.constant_folding import (
    CONST_ZERO,
    add_constant,
    extract_high_byte,
    extract_low_byte,
    fold_binary,
    fold_comparison,
)
from retrokit.quick.semantic.symbols import BYTE_MAX, WORD_MAX, Value
from retrokit.quick.semantic.typed_tree import Address, Assign, Const, For, MemoryAccess, VariableAccess

_MAX_UNROLLED_NODE_COUNT = 16  # of all copies of the body


def lower_for_loop(builder: FunctionBuilder, loop: For) -> None:
    """Append `loop` to `builder`."""
    if _try_lower_as_fill(builder, loop):
        return
    first, last = loop_bounds.emit_loop_entry(builder, loop)
    limits = (*loop.first.value_limits, *loop.last.value_limits)
    lowering = _LoopLowering(builder, loop)
    if not lowering.has_private_counter:
        lowering.lower_counting_loop(VariableAccess(loop.variable), first, last)
    elif loop.variable.width == 1 or (min(limits) >= 0 and max(limits) <= BYTE_MAX):
        if loop.variable.width == 2:
            builder.assign(VariableAccess(loop.variable), first)
        lowering.lower_counting_loop(builder.create_temporary(BYTE_MAX), first, last)
    elif loop.step == 1 and lowering.is_unsigned and _is_worth_paging(loop, last):
        lowering.lower_paged_loop(first, last)
    else:
        lowering.lower_counting_loop(builder.create_temporary(WORD_MAX), first, last)
    builder.start_block(builder.get_label_block(loop.labels.break_label))
    del builder.label_blocks[loop.labels.break_label]


def _is_worth_paging(loop: For, last: Value) -> bool:
    """Return whether `loop` gains enough from a byte index to pay for the code that splits its range at `last`."""
    usage = Usage(loop.body)
    return not usage.calls and (isinstance(last, Const) or not usage.has_loops)


class _LoopLowering:
    """Lowers the iterations of `loop`.

    A private counter is an SSA value that is copied to the loop's variable at the start of each iteration. It requires
    that nothing else changes the variable, and that no JUMP enters the body.
    """

    def __init__(self, builder: FunctionBuilder, loop: For) -> None:
        self._builder = builder
        self._loop = loop
        self._access = builder.describe_variable(loop.variable)
        features = loop.references.features
        self.has_private_counter = "label" not in features and (
            self._access.kind == "promotable"
            or (
                self._access.kind == "plain"
                and loop.variable not in builder.environment.shared_words
                and not loop.references.called
                and "foreign code" not in features
            )
        )
        self.is_unsigned = loop.counter_range.start == 0 or min(*loop.first.value_limits, *loop.last.value_limits) >= 0

    def lower_counting_loop(self, counter: VariableAccess, first: Value, last: Value) -> None:
        """Append a loop that steps `counter` from `first` to `last`."""
        builder, step, mask = self._builder, self._loop.step, Const(counter.max_value)
        distance = fold_binary("&", fold_binary("-", *((last, first) if step > 0 else (first, last))), mask)
        iteration_count = distance.number // abs(step) + 1 if isinstance(distance, Const) else None
        # The loop ends when the counter equals `stop` or, if that is unknown, when less than a step remains.
        stop = add_constant(first, iteration_count * step) if iteration_count else add_constant(last, step)
        has_stop = bool(iteration_count) or abs(step) == 1
        limit = fold_binary("&", stop, mask) if has_stop else distance
        if not (has_stop and limit.is_link_constant):
            builder.assign(saved := builder.create_temporary(mask.number), limit)
            limit = saved
        builder.assign(counter, first)
        header = builder.start_counted_loop()
        copy_count = self._choose_unroll_factor(iteration_count)
        if self.has_private_counter:
            value = builder.evaluate_once(counter)
            if self.is_unsigned:
                final = add_constant(last, (1 - copy_count) * step)
                self._assert_range(value, *((first, final) if step > 0 else (final, first)))
            for copy_index in range(copy_count):
                if copy_index:
                    stepped = builder.emit("+", builder.evaluate(value), make_const(step & WORD_MAX), attribute="step")
                    builder.assign(counter, EvaluatedValue(stepped, WORD_MAX))
                    value = builder.evaluate_once(counter)
                self._lower_iteration(value, counter.width)
        else:
            self._lower_iteration(None, counter.width)
        if not has_stop:
            assert isinstance(limit, VariableAccess)
            end = builder.get_label_block(self._loop.labels.break_label)
            builder.emit_jump_if(fold_comparison("<", limit, Const(abs(step))), end)
            builder.assign(limit, add_constant(limit, -abs(step)))
        builder.assign(counter, add_constant(counter, step))
        builder.emit_jump_if(not has_stop or fold_comparison("<>", counter, limit), header)

    def lower_paged_loop(self, first: Value, last: Value) -> None:
        """Append a loop over the high byte around one over the low byte, so that the inner one has a byte index."""
        builder = self._builder
        low, high = builder.create_temporary(BYTE_MAX), builder.create_temporary(BYTE_MAX)
        last_page = builder.evaluate_once(extract_high_byte(last))
        last_stop = builder.evaluate_once(extract_low_byte(add_constant(last, 1)))
        builder.assign(low, first)
        builder.assign(high, extract_high_byte(first))
        page_header = builder.start_counted_loop()
        page = builder.evaluate_once(high)
        self._assert_range(page, extract_high_byte(first), last_page)
        is_last_page = fold_comparison("=", page, last_page)
        has_partial_page = not (isinstance(last_stop, Const) and last_stop.number == 0)
        stop = builder.select_value(has_partial_page and is_last_page, last_stop, CONST_ZERO, BYTE_MAX)
        page_start = builder.evaluate_once(fold_binary("<<", page, Const(8)))
        header = builder.start_counted_loop()
        offset = builder.evaluate_once(low)
        self._assert_range(offset, CONST_ZERO, Const(BYTE_MAX))
        self._lower_iteration(fold_binary("+", page_start, offset), 2)
        builder.assign(low, add_constant(low, 1))
        builder.emit_jump_if(fold_comparison("<>", low, stop), header)
        builder.assign(low, CONST_ZERO)
        page_stop = extract_low_byte(add_constant(last_page, 1))
        builder.assign(high, add_constant(high, 1))
        builder.emit_jump_if(fold_comparison("<>", high, page_stop), page_header)

    def _choose_unroll_factor(self, iteration_count: int | None) -> int:
        """Return the number of copies of the body. Only a very short body of a nested loop is worth their bytes."""
        loop = self._loop
        if not iteration_count or self._builder.loop_depth < 2 or self._access.kind != "promotable":
            return 1
        usage = Usage(loop.body)
        if not self.has_private_counter or usage.has_loops or usage.calls or loop.references.features or not loop.body:
            return 1
        factors = (4, 3, 2, 1)
        max_factor = max(_MAX_UNROLLED_NODE_COUNT // usage.node_count, 1)
        return next(factor for factor in factors if factor <= max_factor and iteration_count % factor == 0)

    def _assert_range(self, *values: Value) -> None:
        self._builder.emit("within", *map(self._builder.evaluate, values))

    def _lower_iteration(self, counter: Value | None, width: int) -> None:
        """Append the body, after a store of the private `counter`, of which `width` bytes can change."""
        builder, loop = self._builder, self._loop
        if counter:
            builder.counters[loop.variable] = value = builder.evaluate(counter)
            is_promotable = self._access.kind == "promotable"
            access = self._access if is_promotable else self._access._replace(width=width, is_home=True)
            builder.emit_store(MemoryReference(access), value)
        builder.lower_block(loop.body)
        builder.counters.pop(loop.variable, None)
        builder.start_statement(loop.end_location)
        builder.start_block(builder.get_label_block(loop.labels.continue_label))
        del builder.label_blocks[loop.labels.continue_label]


def _try_lower_as_fill(builder: FunctionBuilder, loop: For) -> bool:
    """Lower `loop` as a fill if it only sets 256 or more bytes of an array to a constant. Return whether so."""
    match loop.body:
        case [Assign(target=MemoryAccess(width=1) as target, value=value) as statement] if value.is_link_constant:
            element = match_element(target)
        case _:
            return False
    first, count = loop.first.constant, loop.last.constant - loop.first.constant + 1
    if not element or loop.first.terms or loop.last.terms or loop.step != 1 or loop.counter_range.start:
        return False
    array, index, displacement = element
    is_counter = isinstance(index, VariableAccess) and index.variable is loop.variable
    if not is_counter or count <= BYTE_MAX or builder.describe_variable(loop.variable).is_volatile:
        return False
    if first not in loop.counter_range or loop.last.constant not in loop.counter_range:
        return False
    builder.start_statement(statement.location)
    primitives.lower_fill(builder, Address(array, displacement + first), Const(count), value, is_raw=False)
    return True
