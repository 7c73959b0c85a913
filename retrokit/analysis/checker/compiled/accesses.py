"""Records the reads and writes of each address, for the rules in scratch.py and torn_access.py."""

from retrokit.analysis.checker.compiled.scratch import (
    detect_latent_race,
    extend_live_range,
    record_clobber,
    update_interrupt_masks,
)
from retrokit.analysis.checker.compiled.torn_access import (
    check_word_read,
    check_word_write,
    may_belong_to_word,
    record_torn_vector,
)
from retrokit.analysis.checker.compiled.violations import get_access_record, get_step, pack_site
from retrokit.analysis.checker.state import (
    MAX_ACCESSED_COUNT,
    PARTIAL_READ,
    PARTIAL_WRITE,
    READ_AS_POINTER,
    READ_BACK,
    READ_BEFORE_WRITE,
    READ_CLOBBERED,
    READ_INTACT,
    WRITE_CHANGED_VALUE,
    WRITTEN,
    WRITTEN_DIRECTLY,
    AccessRecord,
    CheckerState,
    ExecutionContext,
)
from retrokit.analysis.memory_map import CRITIC, DIRECT_STORE, NMIEN, OS_CODE, PORTB, RUNTIME_CODE, TABLE, VVBLKD, WORD
from retrokit.isa import Mode
from retrokit.jit.decorators import cold, inline, noinline, to_int64
from retrokit.jit.intrinsics import select, unlikely
from retrokit.machine.state import TraceEntry
from retrokit.trace.buffer import MAIN
from retrokit.trace.opcode_tables import IS_DIRECT, IS_READ, IS_WRITE, MODES, SIZES, is_hardware_address

MAX_FLAG_TEST_STEPS = 3  # from reading a flag to branching on it

_PER_INVOCATION_FLAGS = READ_BEFORE_WRITE | WRITTEN | READ_BACK | READ_AS_POINTER | WRITTEN_DIRECTLY
_PER_STORE_FLAGS = READ_INTACT | READ_CLOBBERED | PARTIAL_WRITE | WRITE_CHANGED_VALUE


@inline
def _mark_accessed(state: CheckerState, context: ExecutionContext, access: AccessRecord, address: int) -> None:
    if unlikely(access.context_started_at != context.started_at):
        access.context_started_at, access.flags = context.started_at, access.flags & ~_PER_INVOCATION_FLAGS
        if context.kind != MAIN and state.accessed_count < MAX_ACCESSED_COUNT:
            state.accessed_addresses[state.accessed_count & MAX_ACCESSED_COUNT - 1] = address
            state.accessed_count += 1


@inline
def _record_read(
    state: CheckerState, context: ExecutionContext, entry: TraceEntry, address: int, is_direct: bool, is_pointer: bool
) -> None:
    record, access = state.byte_records[address & 0xFFFF], get_access_record(state, context.kind, address)
    _mark_accessed(state, context, access, address)
    if access.flags & WRITTEN:
        access.flags |= READ_BACK | READ_AS_POINTER * is_pointer
        is_variable = is_direct or address <= 0xFF  # elements of tables and of the screen are data
        if is_variable and record.changed_at < access.written_at:
            extend_live_range(state, context, entry, access, is_pointer)
        elif is_variable:
            record_clobber(state, context, entry, address, is_pointer)
    elif context.kind != MAIN:
        if not access.flags & READ_BEFORE_WRITE:
            access.flags |= READ_BEFORE_WRITE
            access.first_read_cycle, access.first_read_site = entry.cycle, pack_site(context, entry)
        if record.main_changed_at > context.ordered_after and (is_pointer or context.user_pc == entry.pc):
            is_same_test = get_step(state, context) - context.flag_read_step <= MAX_FLAG_TEST_STEPS
            context.flag_changed_at = max(context.flag_changed_at if is_same_test else 0, record.main_changed_at)
            context.flag_read_step = get_step(state, context)
    elif is_direct and record.changed_at > context.started_at:
        record.is_shared = True
    may_be_word_read = is_direct and not is_pointer and may_belong_to_word(state, address)
    partial_flag = check_word_read(state, context, entry, address) if may_be_word_read else 0
    access.flags = access.flags & ~PARTIAL_READ | partial_flag
    access.store_count_at_read, access.read_at = context.store_count, state.timestamp
    access.read_step, access.read_site = get_step(state, context), pack_site(context, entry)


@inline
def _record_write(
    state: CheckerState, context: ExecutionContext, entry: TraceEntry, address: int, is_direct: bool
) -> None:
    record, access = state.byte_records[address & 0xFFFF], get_access_record(state, context.kind, address)
    _mark_accessed(state, context, access, address)
    if context.kind != MAIN:
        access.write_cycle = entry.cycle
        if not access.flags & WRITTEN:
            access.original_value, access.ordered_after = entry.previous_value, context.ordered_after
    flags = WRITTEN
    if is_direct:
        if access.flags & WRITTEN and access.write_site == pack_site(context, entry):
            flags |= READ_BACK  # a loop variable, even if a register carries its value between iterations
        state.address_flags[address & 0xFFFF] |= DIRECT_STORE
        flags |= WRITTEN_DIRECTLY
        if may_belong_to_word(state, address):
            flags |= check_word_write(state, context, entry, address)
        access.write_step, access.store_count_at_write = get_step(state, context), context.store_count
    is_changed = entry.value != entry.previous_value
    record.main_changed_at = select(is_changed & (context.kind == MAIN), state.timestamp, record.main_changed_at)
    access.flags = access.flags & ~_PER_STORE_FLAGS | flags | WRITE_CHANGED_VALUE * is_changed
    access.written_at, access.write_site, access.observed_change_count = state.timestamp, pack_site(context, entry), 0
    record.value = access.written_value = entry.value


# One copy of those two functions for each kind of access, which the cases of all opcodes share.


@noinline
def _record_direct_read(state: CheckerState, context: ExecutionContext, entry: TraceEntry, address: int) -> None:
    _record_read(state, context, entry, address, True, False)


@noinline
def _record_indexed_read(state: CheckerState, context: ExecutionContext, entry: TraceEntry, address: int) -> None:
    _record_read(state, context, entry, address, False, False)


@noinline
def _record_pointer_read(
    state: CheckerState, context: ExecutionContext, entry: TraceEntry, low_address: int, high_address: int
) -> None:
    state.address_flags[low_address & 0xFFFF] |= WORD
    _record_read(state, context, entry, low_address, True, True)
    _record_read(state, context, entry, high_address, True, True)


@noinline
def _record_direct_write(state: CheckerState, context: ExecutionContext, entry: TraceEntry, address: int) -> None:
    _record_write(state, context, entry, address, True)


@noinline
def _record_indexed_write(state: CheckerState, context: ExecutionContext, entry: TraceEntry, address: int) -> None:
    _record_write(state, context, entry, address, False)


@inline
def _record_operand_fetch(state: CheckerState, context: ExecutionContext, entry: TraceEntry, size: int) -> None:
    """Self-modifying code keeps variables in its operands, so fetching one counts as a read."""
    address = to_int64(entry.pc) + 1
    if size == 2 and unlikely(state.address_flags[address] & DIRECT_STORE != 0):
        _record_direct_read(state, context, entry, address)
    elif size == 3 and unlikely((state.address_flags[address] | state.address_flags[address + 1]) & DIRECT_STORE != 0):
        _record_pointer_read(state, context, entry, address, address + 1)


@cold
def _apply_control_write(state: CheckerState, address: int, value: int) -> None:
    if address == CRITIC:
        state.critic = value
    elif address & 0xFF0F == NMIEN:
        state.nmien = value
    else:
        state.system_code_mask = RUNTIME_CODE | OS_CODE * (value & 1)
    update_interrupt_masks(state)


@inline
def track_control_writes(state: CheckerState, entry: TraceEntry, opcode: int) -> None:
    """Update `state` if `entry` writes CRITIC or NMIEN, which gate interrupts, or PORTB, which maps the OS ROM."""
    address = to_int64(entry.address)
    if IS_WRITE[opcode] and unlikely((address == CRITIC) | (address & 0xFF0F == NMIEN) | (address & 0xFF03 == PORTB)):
        _apply_control_write(state, address, to_int64(entry.value))


@inline
def record_accesses(state: CheckerState, context: ExecutionContext, entry: TraceEntry, opcode: int) -> None:
    """Record the memory accesses of `entry` in `context`, except those to stacked bytes and to hardware."""
    address, operand, mode = to_int64(entry.address), to_int64(entry.operand), MODES[opcode]
    _record_operand_fetch(state, context, entry, to_int64(SIZES[opcode]))
    if mode < Mode.ZERO_PAGE:
        return
    is_direct = IS_DIRECT[opcode] != 0
    context.store_count += IS_WRITE[opcode] > IS_READ[opcode]
    if mode == Mode.INDIRECT:
        _record_pointer_read(state, context, entry, operand, operand + 1)
        if context.kind != MAIN:
            context.is_deferred |= operand == VVBLKD
            record_torn_vector(state, context, entry)
    elif mode == Mode.INDIRECT_X or mode == Mode.INDIRECT_Y:
        low_address = operand + (to_int64(entry.x) if mode == Mode.INDIRECT_X else 0) & 0xFF
        _record_pointer_read(state, context, entry, low_address, low_address + 1 & 0xFF)
    elif not is_direct:
        state.address_flags[operand] |= TABLE
    is_on_stack = 0x100 + to_int64(entry.s) < address < 0x200
    if not (is_on_stack or is_hardware_address(address)):
        if IS_READ[opcode] and is_direct:
            _record_direct_read(state, context, entry, address)
        elif IS_READ[opcode] and (context.kind != MAIN or address <= 0xFF):  # no rule uses other reads of tables
            _record_indexed_read(state, context, entry, address)
        if IS_WRITE[opcode] and is_direct:
            _record_direct_write(state, context, entry, address)
        elif IS_WRITE[opcode]:
            _record_indexed_write(state, context, entry, address)
    context.last_address = address


@noinline
def finalize_accesses(state: CheckerState, handler: ExecutionContext) -> None:
    """Classify the bytes that `handler` accessed, on exit. A saved and restored byte is neither input nor changed."""
    for index in range(handler.first_accessed_index, state.accessed_count):
        address = to_int64(state.accessed_addresses[index & MAX_ACCESSED_COUNT - 1])
        record, access = state.byte_records[address & 0xFFFF], get_access_record(state, handler.kind, address)
        if access.context_started_at != handler.started_at:
            continue
        is_scratch = access.flags & (READ_BEFORE_WRITE | READ_BACK) == READ_BACK
        is_changed = access.flags & WRITTEN and record.value != access.original_value
        if access.flags & READ_BEFORE_WRITE and (is_changed or not access.flags & WRITTEN):
            record.is_shared = True
            record.consumed_at, record.consumed_cycle = state.timestamp, access.first_read_cycle
            record.consumed_by_kind, record.consumed_site = handler.kind, access.first_read_site
        if is_changed:
            if is_scratch:
                detect_latent_race(state, handler, address)
                record.clobbered_at, record.is_pointer = state.timestamp, access.flags & READ_AS_POINTER != 0
            record.changed_at, record.changed_cycle = state.timestamp, access.write_cycle
            record.changed_by_kind, record.changed_site = handler.kind, access.write_site
        if is_scratch:
            record.used_as_scratch_at = state.timestamp
    state.accessed_count = handler.first_accessed_index
