"""Makes the accesses to a WORD atomic when several execution contexts share it.

The 6502 cannot mask an NMI, so both directions use a protocol:

- A read that a writer can interrupt reads the high byte before and after the low byte, and retries if it changed.
- A write that can be interrupted first puts the value in a PendingStore and sets its state to 1. A handler that finds
  the state set completes the store on entry. If it may have changed the WORD, it updates the pending value on exit and
  sets the state to 2, so that the interrupted context, which is about to overwrite a byte, copies the value again.

An access through an array parameter compares its address with each shared array that the parameter may refer to, and
uses the protocol of the one that contains it. So does an access to an array at a fixed address.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from retrokit.quick.ir.cfg import BasicBlock
from retrokit.quick.ir.instructions import ZERO, Instruction, LinkConstant
from retrokit.quick.lowering.builder import EvaluatedValue, FunctionBuilder, MemoryReference
from retrokit.quick.lowering.environment import InterruptedStore, PendingStore, SharedWord
from retrokit.quick.semantic.constant_folding import (
    CONST_ZERO,
    add_constant,
    extract_low_byte,
    fold_binary,
    fold_comparison,
)
from retrokit.quick.semantic.symbols import BYTE_MAX, WORD_MAX, Value, Variable
from retrokit.quick.semantic.typed_tree import Const, VariableAccess, get_address

_IDLE, _IN_PROGRESS, _OVERWRITTEN = map(Const, range(3))


def read_shared_word(builder: FunctionBuilder, reference: MemoryReference, word: SharedWord) -> Instruction:
    """Append an atomic read of `reference`, which `word` describes, and return its result."""
    if not word.is_written_by_interrupts:
        return builder.emit_load(reference)

    def read_byte(offset: int) -> Value:
        builder.start_statement()
        access = reference.access._replace(
            address=reference.access.address.add_offset(offset), width=1, kind="volatile"
        )
        return EvaluatedValue(builder.emit_load(reference._replace(access=access)), BYTE_MAX)

    retry, high_offset = builder.start_block(BasicBlock()), reference.access.high_offset
    high, low = read_byte(high_offset), read_byte(0)
    builder.emit_jump_if(fold_comparison("<>", high, read_byte(high_offset)), retry)
    return builder.evaluate(fold_binary("+", fold_binary("<<", high, Const(8)), low))


def write_shared_word(
    builder: FunctionBuilder, reference: MemoryReference, word: SharedWord, value: Instruction
) -> None:
    """Append an atomic store of `value` to `reference`, which `word` describes."""
    if not (pending := word.own_store):
        builder.emit_store(reference, value)
        return
    state = VariableAccess(pending.state)
    builder.assign(VariableAccess(pending.value), EvaluatedValue(value, WORD_MAX))
    if pending.offset:
        builder.assign(VariableAccess(pending.offset), EvaluatedValue(reference.offset, WORD_MAX))
    _assign_in_order(builder, state, add_constant(state, 1))
    retry = builder.start_block(BasicBlock())
    builder.emit_store(reference, builder.evaluate(VariableAccess(pending.value)))
    builder.start_statement()
    remaining = builder.evaluate_once(extract_low_byte(add_constant(state, -1)))
    builder.assign(state, remaining)
    builder.emit_jump_if(word.is_written_by_interrupts and fold_comparison("<>", remaining, _IDLE), retry)
    builder.start_statement()


def read_by_address(builder: FunctionBuilder, reference: MemoryReference) -> Instruction:
    """Append a read of `reference`, which is atomic if its address is in a shared array, and return its result."""
    arrays = {
        array: word for array, word in _iterate_shared_arrays(builder, reference) if word.is_written_by_interrupts
    }
    if not arrays:
        return builder.emit_load(reference)
    result, end = builder.create_temporary(WORD_MAX), BasicBlock()
    for array, word in arrays.items():
        with _run_if_in_array(builder, reference, array, end) as element:
            builder.assign(result, EvaluatedValue(read_shared_word(builder, element, word), WORD_MAX))
    builder.assign(result, EvaluatedValue(builder.emit_load(reference), WORD_MAX))
    builder.start_block(end)
    return builder.evaluate(result)


def write_by_address(builder: FunctionBuilder, reference: MemoryReference, value: Instruction) -> None:
    """Append a store of `value` to `reference`, which is atomic if its address is in a shared array."""
    arrays = {array: word for array, word in _iterate_shared_arrays(builder, reference) if word.own_store}
    if not arrays:
        builder.emit_store(reference, value)
        return
    end = BasicBlock()
    for array, word in arrays.items():
        with _run_if_in_array(builder, reference, array, end) as element:
            write_shared_word(builder, element, word, value)
    builder.emit_store(reference, value)
    builder.start_block(end)


def _iterate_shared_arrays(
    builder: FunctionBuilder, reference: MemoryReference
) -> Iterator[tuple[Variable, SharedWord]]:
    """Yield the shared arrays that `reference` may be an element of."""
    environment = builder.environment
    if reference.array:
        for array in environment.array_targets.get(reference.array, [reference.array]):
            if word := environment.shared_words.get(array):
                yield array, word


@contextmanager
def _run_if_in_array(
    builder: FunctionBuilder, reference: MemoryReference, array: Variable, end: BasicBlock
) -> Iterator[MemoryReference]:
    """Run the `with` body, which gets `reference` with its offset, and jump to `end` if `array` contains it."""
    offset = builder.emit("-", reference.operands[0], builder.evaluate(get_address(array)))
    with builder.emit_case(fold_comparison("<", EvaluatedValue(offset, WORD_MAX), Const(array.size)), end):
        yield reference._replace(offset=offset)


def update_pending_stores(
    builder: FunctionBuilder, stores: Sequence[InterruptedStore], conditions: Sequence[Value]
) -> None:
    """Append the end of a handler that has completed `stores`. `conditions` are the results of `complete_store`."""
    for store, was_pending in zip(stores, conditions, strict=True):
        pending = store.pending
        if store.is_written or _is_claimed(builder, store):
            with _run_if_nonzero(builder, was_pending):
                value = read_shared_word(
                    builder, _resolve_word(builder, pending), builder.environment.shared_words[pending.target]
                )
                builder.assign(VariableAccess(pending.value), EvaluatedValue(value, WORD_MAX))
                _assign_in_order(builder, VariableAccess(pending.state), _OVERWRITTEN)


def _is_claimed(builder: FunctionBuilder, store: InterruptedStore) -> bool:
    """Return whether the handler must clear the state of `store`, so that no other code completes it a second time."""
    return store.is_nested or bool(builder.environment.shared_words[store.pending.target].own_store)


def complete_store(builder: FunctionBuilder, store: InterruptedStore) -> Value:
    """Append the completion of `store`, and return a value that tells at the handler's end whether it was pending."""
    pending = store.pending
    word, state = builder.environment.shared_words[pending.target], VariableAccess(pending.state)
    is_claimed = _is_claimed(builder, store)
    was_pending = builder.evaluate_once(state) if is_claimed else state
    with _run_if_nonzero(builder, was_pending):
        retry = builder.start_block(BasicBlock())
        if word.is_written_by_interrupts:
            _assign_in_order(builder, state, _IN_PROGRESS)
        builder.emit_store(_resolve_word(builder, pending), builder.evaluate(VariableAccess(pending.value)))
        if word.is_written_by_interrupts:
            builder.start_statement()
            builder.emit_jump_if(fold_comparison("<>", state, _IN_PROGRESS), retry)
        if is_claimed or word.is_written_by_interrupts:
            _assign_in_order(builder, state, _IDLE if is_claimed else _OVERWRITTEN)
    return was_pending


@contextmanager
def _run_if_nonzero(builder: FunctionBuilder, value: Value) -> Iterator[None]:
    builder.start_statement()
    builder.emit_jump_if(fold_comparison("=", value, CONST_ZERO), end := BasicBlock())
    yield
    builder.start_block(end)


def _resolve_word(builder: FunctionBuilder, pending: PendingStore) -> MemoryReference:
    """Return the WORD, or the element, that `pending` writes to."""
    variable = pending.target
    access = builder.describe_variable(variable)
    if not pending.offset:
        return MemoryReference(access)
    address = builder.emit(
        "+", builder.evaluate(VariableAccess(pending.offset)), builder.function.make_link(access.address)
    )
    access = access._replace(address=LinkConstant(None), high_offset=variable.length if variable.is_split else 1)
    return MemoryReference(access, (address, ZERO))


def _assign_in_order(builder: FunctionBuilder, target: VariableAccess, value: Value) -> None:
    builder.start_statement()
    builder.assign(target, value)
    builder.start_statement()
