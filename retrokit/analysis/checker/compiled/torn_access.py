"""The `half-written` rule: no code may read one byte of a word from before an update and the other from after it.

Two byte accesses form one word access if they are a few instructions apart with no backward jump between them, or,
at any distance, if the low byte comes first and there are almost no other stores between them.
"""

from retrokit.analysis.checker.compiled.violations import (
    commit_violation,
    get_access_record,
    get_context,
    get_step,
    init_violation,
    pack_site,
    report_violation,
)
from retrokit.analysis.checker.state import (
    PARTIAL_READ,
    PARTIAL_WRITE,
    WRITE_CHANGED_VALUE,
    AccessRecord,
    CheckerState,
    ExecutionContext,
    ViolationKind,
)
from retrokit.analysis.memory_map import DIRECT_STORE, LABELLED, LIKELY_WORD, TABLE, WORD
from retrokit.isa import Mode
from retrokit.jit.decorators import cold, inline, noinline, to_int64
from retrokit.machine.state import TraceEntry
from retrokit.trace.opcode_tables import IS_DIRECT, IS_WRITE, MODES, make_mnemonic_table

MAX_WORD_ACCESS_STEPS = 6
_RETRY_TIMEOUT_STEPS = 6

_IS_INC_OR_DEC, _IS_DEC = make_mnemonic_table("inc", "dec"), make_mnemonic_table("dec")
_PRODUCES_CARRY = make_mnemonic_table("adc", "sbc", "cmp", "cpx", "cpy", "asl", "rol")
_CONSUMES_CARRY = make_mnemonic_table("adc", "sbc", "rol")
_ENDS_CARRY_CHAIN = make_mnemonic_table("clc", "sec", "lsr", "ror", "plp", "bcc", "bcs")
_LOADS_A = make_mnemonic_table("lda", "pla", "txa", "tya")
_STORES_A = make_mnemonic_table("sta")
_NO_ADDRESS = 0xFFFF


@inline
def infer_words(state: CheckerState, context: ExecutionContext, entry: TraceEntry, opcode: int) -> None:
    """Flag two adjacent bytes as a word if `entry` propagates a carry from the lower one to the higher one.

    An INC or DEC propagates one if it follows a branch.
    """
    address = to_int64(entry.address) if IS_DIRECT[opcode] else _NO_ADDRESS
    if _PRODUCES_CARRY[opcode]:
        is_unary = IS_WRITE[opcode] or MODES[opcode] == Mode.ACCUMULATOR
        other_address = _NO_ADDRESS if is_unary else context.accumulator_source
        if _CONSUMES_CARRY[opcode]:
            for high_address in (address, other_address):
                low_address, sources = high_address - 1, context.carry_sources
                if sources and (low_address == sources >> 16 or low_address == sources & 0xFFFF):
                    state.address_flags[low_address & 0xFFFF] |= WORD
            context.carry_in_step = get_step(state, context) if context.carry_sources else 0
        context.carry_sources = address << 16 | other_address
    elif _ENDS_CARRY_CHAIN[opcode]:
        context.carry_sources = 0
    elif _LOADS_A[opcode]:
        context.accumulator_source = address
    elif _STORES_A[opcode]:
        if context.carry_in_step + 1 == get_step(state, context) and address - 1 == context.last_store_address:
            state.address_flags[context.last_store_address & 0xFFFF] |= WORD
        context.last_store_address = address
    elif (
        _IS_INC_OR_DEC[opcode]
        and address - 1 == context.last_address
        and context.branch_step + 1 == get_step(state, context)
    ):
        state.address_flags[context.last_address & 0xFFFF] |= WORD


@inline
def may_belong_to_word(state: CheckerState, address: int) -> bool:
    """Return whether `address` may be the low or the high byte of a word."""
    flags = to_int64(state.address_flags[address & 0xFFFF] | state.address_flags[address - 1 & 0xFFFF])
    return flags & (WORD | LIKELY_WORD) != 0


@inline
def _is_word(state: CheckerState, low_address: int) -> bool:
    """A LIKELY_WORD is a table instead if it is indexed, or if an unlabelled third byte is stored to."""
    flags = to_int64(state.address_flags[low_address & 0xFFFF])
    third_byte_flags = to_int64(state.address_flags[low_address + 2 & 0xFFFF])
    return flags & WORD != 0 or (
        flags & (LIKELY_WORD | TABLE) == LIKELY_WORD and third_byte_flags & (LABELLED | DIRECT_STORE) != DIRECT_STORE
    )


@inline
def _is_same_word_access(
    state: CheckerState, context: ExecutionContext, step: int, store_count: int, low_address: int, is_low_first: bool
) -> bool:
    """Return whether the current instruction pairs with the byte access that was made at `step` and `store_count`."""
    if step > context.backward_jump_step and get_step(state, context) - step <= MAX_WORD_ACCESS_STEPS:
        return True
    return is_low_first and context.store_count - store_count <= (
        3 if state.address_flags[low_address & 0xFFFF] & WORD else 1
    )


@inline
def _is_write_in_progress(
    state: CheckerState, context: ExecutionContext, first: AccessRecord, low_address: int, is_low_first: bool
) -> bool:
    """Code that has looped and read the `first` byte again has started another update."""
    is_partial = first.flags & PARTIAL_WRITE != 0 and first.context_started_at == context.started_at
    is_same_update = first.read_at <= first.written_at or first.write_step > context.backward_jump_step
    return (
        is_partial
        and is_same_update
        and _is_same_word_access(
            state, context, first.write_step, first.store_count_at_write, low_address, is_low_first
        )
    )


@inline
def check_word_write(state: CheckerState, context: ExecutionContext, entry: TraceEntry, address: int) -> int:
    """Check the store to `address` in `entry`. Return 0 if it completes a word, and otherwise PARTIAL_WRITE."""
    for other_address in (address - 1, address + 1):
        first, low_address = get_access_record(state, context.kind, other_address), min(address, other_address)
        is_low_first = other_address == low_address
        if not (
            _is_write_in_progress(state, context, first, low_address, is_low_first) and _is_word(state, low_address)
        ):
            continue
        first.flags &= ~PARTIAL_WRITE
        if is_low_first and _IS_DEC[entry.opcode]:  # a word decrement starts with the high byte
            continue
        record, other_record = state.byte_records[address & 0xFFFF], state.byte_records[other_address & 0xFFFF]
        have_both_changed = first.flags & WRITE_CHANGED_VALUE and entry.value != entry.previous_value
        if have_both_changed and min(record.consumed_at, other_record.consumed_at) > first.written_at:
            kind = ViolationKind.TORN_WRITE.value
            violation = report_violation(
                state, kind, record.consumed_cycle, record.consumed_by_kind, context.kind, low_address
            )
            violation.handler_site, violation.interrupted_site = record.consumed_site, first.write_site
            violation.other_site = pack_site(context, entry)
        return 0
    return PARTIAL_WRITE


@inline
def check_word_read(state: CheckerState, context: ExecutionContext, entry: TraceEntry, address: int) -> int:
    """Check the read of `address` in `entry`. Return 0 if it completes a word, and otherwise PARTIAL_READ."""
    if context.torn_read_step and address == context.torn_read.value_before:
        context.torn_read_step = 0  # rereading the first byte is the standard way to detect a torn read
    for other_address in (address - 1, address + 1):
        first, low_address = get_access_record(state, context.kind, other_address), min(address, other_address)
        is_partial = first.flags & PARTIAL_READ and first.context_started_at == context.started_at
        if not (is_partial and _is_word(state, low_address)):
            continue
        is_low_first = other_address == low_address
        if not _is_same_word_access(
            state, context, first.read_step, first.store_count_at_read, low_address, is_low_first
        ):
            continue
        first.flags &= ~PARTIAL_READ
        record, other_record = state.byte_records[address & 0xFFFF], state.byte_records[other_address & 0xFFFF]
        have_both_changed = min(record.changed_at, other_record.changed_at) > first.read_at
        if have_both_changed and record.changed_at != record.clobbered_at:
            kind = ViolationKind.TORN_READ.value
            pending = init_violation(
                context.torn_read, kind, entry.cycle, record.changed_by_kind, context.kind, low_address
            )
            pending.handler_site, pending.interrupted_site = record.changed_site, first.read_site
            pending.other_site, pending.value_before = pack_site(context, entry), other_address
            context.torn_read_step = get_step(state, context)
        return 0
    return PARTIAL_READ


@cold
def update_torn_read(state: CheckerState, context: ExecutionContext, entry: TraceEntry) -> None:
    """Report the pending torn read of `context`, unless its only effect is that `entry` branches back to retry."""
    elapsed_steps = get_step(state, context) - context.torn_read_step
    if context.backward_jump_step > context.torn_read_step:
        if MODES[entry.opcode] != Mode.RELATIVE or elapsed_steps > 2:
            commit_violation(state, context.torn_read)
        context.torn_read_step = 0
    elif elapsed_steps > _RETRY_TIMEOUT_STEPS:
        commit_violation(state, context.torn_read)
        context.torn_read_step = 0


@noinline
def record_torn_vector(state: CheckerState, handler: ExecutionContext, entry: TraceEntry) -> None:
    """Record the indirect jump of `handler` in `entry` if the interrupted code has written half of its vector.

    The jump may crash the program before the other byte is written, so `check_word_write` would never report it.
    """
    interrupted, vector = get_context(state, state.level - 1), to_int64(entry.operand)
    for address in (vector, vector + 1):
        access = get_access_record(state, interrupted.kind, address)
        if access.flags & WRITE_CHANGED_VALUE and _is_write_in_progress(state, interrupted, access, vector, True):
            pending = init_violation(
                state.torn_vector, ViolationKind.TORN_WRITE.value, entry.cycle, handler.kind, interrupted.kind, vector
            )
            pending.handler_site, pending.interrupted_site = pack_site(handler, entry), access.write_site
            pending.value_after = entry.address
            state.torn_vector_level = state.level


@cold
def report_torn_vector(state: CheckerState) -> bool:
    """After a handler has failed, report the torn vector that led to it as the cause. Return whether there is one."""
    if not state.torn_vector_level:
        return False
    commit_violation(state, state.torn_vector)
    return True
