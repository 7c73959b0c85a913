"""Shared by all rules: accessors for `CheckerState`, and the functions that report a violation."""

from retrokit.analysis.checker.state import (
    MAX_CONTEXT_COUNT,
    MAX_VIOLATION_COUNT,
    AccessRecord,
    CheckerState,
    ExecutionContext,
    Violation,
)
from retrokit.jit.decorators import cold, inline, to_int64
from retrokit.machine.state import TraceEntry
from retrokit.trace.buffer import KIND_COUNT


@inline
def get_context(state: CheckerState, level: int) -> ExecutionContext:
    """Return the context at the interrupt nesting `level`; level 0 is the main program."""
    return state.contexts[level & MAX_CONTEXT_COUNT - 1]


@inline
def get_access_record(state: CheckerState, kind: int, address: int) -> AccessRecord:
    """Return the record of the accesses to `address` by code of `kind`."""
    return state.access_records[(kind & KIND_COUNT - 1) << 16 | address & 0xFFFF]


@inline
def get_step(state: CheckerState, context: ExecutionContext) -> int:
    """Return the number of instructions that code of the kind of `context` has executed."""
    return to_int64(state.step_counts[context.kind & KIND_COUNT - 1])


@inline
def pack_site(context: ExecutionContext, entry: TraceEntry) -> int:
    """Return the site of `entry` in `context`, in the encoding that `messages.Site.unpack` reads."""
    return context.overlay_set << 48 | context.top_level_pc << 32 | context.user_pc << 16 | to_int64(entry.pc)


@inline
def init_violation(
    violation: Violation, kind: int, cycle: int, handler_kind: int, interrupted_kind: int, address: int
) -> Violation:
    """Store the other arguments in `violation`, clear its sites and values, and return it."""
    violation.kind, violation.cycle, violation.address = kind, cycle, address
    violation.handler_kind, violation.interrupted_kind = handler_kind, interrupted_kind
    violation.handler_site = violation.interrupted_site = violation.other_site = 0
    violation.value_before = violation.value_after = 0
    return violation


@cold
def report_violation(
    state: CheckerState, kind: int, cycle: int, handler_kind: int, interrupted_kind: int, address: int
) -> Violation:
    """Return an output slot for the caller to complete. Only the first violation of `kind` at `address` is kept."""
    violation = state.violations[state.violation_count & MAX_VIOLATION_COUNT - 1]
    init_violation(violation, kind, cycle, handler_kind, interrupted_kind, address)
    record = state.byte_records[address & 0xFFFF]
    if record.reported_mask >> kind & 1 == 0 and state.violation_count < MAX_VIOLATION_COUNT - 1:
        record.reported_mask |= 1 << kind
        state.violation_count += 1
    return violation


@inline
def report_instruction(state: CheckerState, context: ExecutionContext, entry: TraceEntry, kind: int) -> Violation:
    """Report a violation of `kind` by the instruction in `entry`, once for each instruction, and return it."""
    violation = report_violation(state, kind, entry.cycle, context.kind, context.kind, to_int64(entry.pc))
    violation.handler_site = pack_site(context, entry)
    return violation


@cold
def commit_violation(state: CheckerState, pending: Violation) -> None:
    """Report a copy of `pending`."""
    violation = report_violation(
        state, pending.kind, pending.cycle, pending.handler_kind, pending.interrupted_kind, pending.address
    )
    violation.handler_site, violation.interrupted_site = pending.handler_site, pending.interrupted_site
    violation.other_site = pending.other_site
    violation.value_before, violation.value_after = pending.value_before, pending.value_after
