"""Handler entry and exit, and the rules `registers`, `stack`, `decimal`, `vbi-overrun` and `dli-reentry`."""

from retrokit.analysis.checker.compiled.accesses import finalize_accesses
from retrokit.analysis.checker.compiled.torn_access import MAX_WORD_ACCESS_STEPS, report_torn_vector
from retrokit.analysis.checker.compiled.violations import (
    commit_violation,
    get_context,
    get_step,
    init_violation,
    pack_site,
    report_violation,
)
from retrokit.analysis.checker.state import MAX_CONTEXT_COUNT, CheckerState, ExecutionContext, ViolationKind
from retrokit.jit.decorators import cold, inline, noinline, to_int64
from retrokit.jit.intrinsics import select
from retrokit.machine.state import TraceEntry
from retrokit.trace.buffer import DLI, IRQ, KIND_COUNT, MAIN
from retrokit.trace.call_tracker import BRK, RTS
from retrokit.trace.opcode_tables import IS_WRITE, TXS, make_mnemonic_table, pack_registers

_DECIMAL_FLAG = 0x08
_IS_RETURN, _SETS_DECIMAL_FLAG = make_mnemonic_table("rti", "rts"), make_mnemonic_table("sed", "cld", "plp")
_IS_ARITHMETIC, _IS_JAM = make_mnemonic_table("adc", "sbc"), make_mnemonic_table("jam")
_EPILOGUE_TIMEOUT_STEPS = 8  # enough to pull the registers and return
_RTI_JUMP_TIMEOUT_STEPS = 50  # from an RTI that is used as a jump to the real return


@cold
def reset_to_main(state: CheckerState) -> None:
    """Discard all handler contexts of `state`, and the live ranges of the main program."""
    state.level = state.accessed_count = state.torn_vector_level = 0
    main = get_context(state, 0)
    main.started_at, main.torn_read_step, main.backward_jump_step = state.timestamp, 0, state.step_counts[MAIN]


@cold
def _commit_pending_violation(state: CheckerState, handler: ExecutionContext) -> None:
    if handler.pending_timeout_steps and not report_torn_vector(state):
        commit_violation(state, handler.pending_violation)
    handler.pending_timeout_steps = 0


@inline
def _check_reentry(state: CheckerState, entry: TraceEntry) -> None:
    """A DLI that is interrupted in its epilogue is allowed, because a DLI on every scanline depends on that."""
    for level in range(state.level, 0, -1):
        outer = get_context(state, level)
        if outer.kind == entry.event and outer.kind != IRQ:
            is_nested_repeatedly = get_context(state, level - 1).pending_timeout_steps != 0
            _commit_pending_violation(state, outer)
            kind = ViolationKind.REENTERED.value
            pending = init_violation(outer.pending_violation, kind, entry.cycle, outer.kind, outer.kind, outer.entry_pc)
            entry_pc = outer.deferred_entry_pc or outer.entry_pc
            pending.handler_site, pending.interrupted_site = entry_pc << 16 | entry_pc, outer.last_site
            pending.value_before, outer.pending_timeout_steps = entry.cycle - outer.start_cycle, _EPILOGUE_TIMEOUT_STEPS
            if outer.kind != DLI or is_nested_repeatedly:
                _commit_pending_violation(state, outer)
            return


@noinline
def enter_handler(state: CheckerState, entry: TraceEntry) -> None:
    """Push a context for the interrupt in `entry`, after checking for reentry."""
    _check_reentry(state, entry)
    if state.level == MAX_CONTEXT_COUNT - 1:
        reset_to_main(state)
    interrupted = get_context(state, state.level)
    state.interrupted_by_masks[interrupted.kind & KIND_COUNT - 1] |= 1 << entry.event
    state.level += 1
    handler = get_context(state, state.level)
    handler.kind, handler.call_depth = entry.event, state.call_stack.depth
    handler.started_at, handler.start_cycle = state.timestamp, entry.cycle
    handler.interrupted_stack_pointer, handler.entry_stack_pointer = entry.s, to_int64(entry.s) - 3
    handler.first_accessed_index = state.accessed_count
    is_user_code = not state.address_flags[entry.pc] & state.system_code_mask
    handler.interrupted_site = (entry.pc if is_user_code else interrupted.user_pc) << 16 | to_int64(entry.pc)
    handler.interrupted_registers = handler.last_registers = pack_registers(entry)
    handler.entry_pc = handler.deferred_entry_pc = handler.user_pc = handler.top_level_pc = handler.last_site = 0
    handler.is_deferred = handler.has_switched_stack = handler.is_clobbered = handler.has_set_decimal = 0
    handler.flag_changed_at = handler.ordered_after = handler.torn_read_step = handler.pending_timeout_steps = 0
    handler.backward_jump_step = get_step(state, handler)
    state.step_counts[handler.kind & KIND_COUNT - 1] += MAX_WORD_ACCESS_STEPS  # no word access spans two invocations


@noinline
def leave_handlers(state: CheckerState, call_depth: int, has_returned: bool) -> None:
    """Pop the contexts whose frames are deeper than `call_depth`. Unless `has_returned`, the main program restarts."""
    while state.level and get_context(state, state.level).call_depth > call_depth:
        _commit_pending_violation(state, get_context(state, state.level))
        finalize_accesses(state, get_context(state, state.level))
        state.level -= 1
    if state.level < state.torn_vector_level:
        state.torn_vector_level = 0
    if not has_returned and not state.level:
        reset_to_main(state)


@cold
def _record_bad_return(
    state: CheckerState,
    handler: ExecutionContext,
    entry: TraceEntry,
    kind: int,
    site: int,
    value_after: int,
    timeout_steps: int,
) -> None:
    _commit_pending_violation(state, handler)
    interrupted = get_context(state, state.level - 1)
    interrupted.is_clobbered |= timeout_steps == 1
    if not handler.is_clobbered:
        pending = init_violation(
            handler.pending_violation, kind, entry.cycle, handler.kind, interrupted.kind, handler.entry_pc
        )
        pending.handler_site, pending.interrupted_site = site, handler.interrupted_site
        pending.value_before, pending.value_after = handler.interrupted_registers, value_after
        handler.pending_timeout_steps = timeout_steps


@noinline
def _check_return(state: CheckerState, handler: ExecutionContext, entry: TraceEntry) -> None:
    s, site = to_int64(entry.s), pack_site(handler, entry)
    excess_size = handler.interrupted_stack_pointer - s - 3
    if handler.has_switched_stack and excess_size:
        return
    if entry.opcode == RTS:
        is_top_level = state.call_stack.depth == handler.call_depth
        if is_top_level and handler.entry_stack_pointer - 2 < s < handler.interrupted_stack_pointer:
            _record_bad_return(state, handler, entry, ViolationKind.RETURNS_BY_RTS.value, site, 0, 1)
    elif excess_size:
        # Three or more extra bytes may be a frame that the handler pushed in order to jump with RTI.
        timeout_steps = _RTI_JUMP_TIMEOUT_STEPS if excess_size >= 3 else 1
        _record_bad_return(state, handler, entry, ViolationKind.STACK.value, site, excess_size, timeout_steps)
    else:
        handler.pending_timeout_steps = 0
        changed_bits = pack_registers(entry) ^ handler.interrupted_registers
        if changed_bits and entry.address == handler.interrupted_site & 0xFFFF:
            site = handler.register_change_sites[0 if changed_bits & 0xFF else 1 if changed_bits & 0xFF00 else 2]
            _record_bad_return(state, handler, entry, ViolationKind.REGISTERS.value, site, pack_registers(entry), 1)


@cold
def _report_decimal_arithmetic(state: CheckerState, handler: ExecutionContext, entry: TraceEntry) -> None:
    interrupted = get_context(state, state.level - 1)
    violation = report_violation(
        state, ViolationKind.DECIMAL.value, entry.cycle, handler.kind, interrupted.kind, handler.entry_pc
    )
    violation.handler_site, violation.interrupted_site = pack_site(handler, entry), interrupted.decimal_site
    violation.other_site = handler.interrupted_site


@cold
def _update_pending_violation(state: CheckerState, handler: ExecutionContext, entry: TraceEntry) -> None:
    writes_after_reentry = handler.pending_violation.kind == ViolationKind.REENTERED and IS_WRITE[entry.opcode]
    if handler.pending_timeout_steps == 1 or writes_after_reentry:
        _commit_pending_violation(state, handler)
    else:
        handler.pending_timeout_steps -= 1


@inline
def track_handler_instruction(handler: ExecutionContext, entry: TraceEntry) -> None:
    """Record where `handler` started and changed each register, as far as its instruction in `entry` shows."""
    registers, last_site = pack_registers(entry), handler.last_site
    if last_site >> 16 & 0xFFFF == last_site & 0xFFFF:  # in user code
        # An entry holds the registers from before its instruction, so the previous instruction made any change.
        changed_bits, sites = registers ^ handler.last_registers, handler.register_change_sites
        for index in range(3):
            sites[index] = select(changed_bits >> 8 * index & 0xFF != 0, last_site, sites[index])
    handler.last_registers, handler.last_site = registers, pack_site(handler, entry)
    if not handler.entry_pc and handler.user_pc:
        handler.entry_pc, handler.entry_stack_pointer = entry.pc, entry.s
    if handler.is_deferred and not handler.deferred_entry_pc and handler.user_pc == entry.pc:
        handler.deferred_entry_pc = entry.pc


@inline
def check_handler_instruction(state: CheckerState, handler: ExecutionContext, entry: TraceEntry, opcode: int) -> None:
    """Apply the rules of this module to `entry`, an instruction of `handler`, after `track_handler_instruction`."""
    if _IS_RETURN[opcode]:
        if state.call_stack.interrupt_depth == handler.call_depth:
            _check_return(state, handler, entry)
    elif opcode == TXS:
        handler.has_switched_stack = True
    elif _SETS_DECIMAL_FLAG[opcode]:
        handler.has_set_decimal = True
    elif _IS_ARITHMETIC[opcode] and entry.p & _DECIMAL_FLAG and not handler.has_set_decimal:
        _report_decimal_arithmetic(state, handler, entry)
    elif (opcode == BRK or _IS_JAM[opcode]) and not report_torn_vector(state):
        _commit_pending_violation(state, handler)
    if handler.pending_timeout_steps:
        _update_pending_violation(state, handler, entry)
