"""The `scratch` rule: a handler must not clobber a byte that is live in the code that it interrupts.

A byte is scratch if one invocation of a handler writes it before reading it, reads it back, and leaves it changed. A
byte counts as deliberately shared, and is never reported, once a handler has used its value as input or the main
program has shown that it expects the handler's value.
"""

from retrokit.analysis.checker.compiled.violations import get_access_record, pack_site, report_violation
from retrokit.analysis.checker.state import (
    LIVE_AS_POINTER,
    READ_AS_POINTER,
    READ_CLOBBERED,
    READ_INTACT,
    WRITTEN_DIRECTLY,
    AccessRecord,
    CheckerState,
    ExecutionContext,
    ViolationKind,
)
from retrokit.jit.decorators import inline, noinline, to_int64
from retrokit.jit.intrinsics import unlikely
from retrokit.machine.state import TraceEntry
from retrokit.trace.buffer import DLI, IRQ, KIND_COUNT, MAIN, VBI

_DEFERRED_VBI = KIND_COUNT  # a bit index in an interrupt mask, after those of the kinds
_INTERRUPT_DISABLE_BIT = 2
_MIN_REPEAT_COUNT = 3  # occurrences after which an access pattern counts as systematic
_MAX_ENTRIES_PER_FRAME = 20_000
_RACE_WINDOW_ENTRIES = 1_000_000  # about two seconds; older accesses may belong to another phase of the program


@noinline
def update_interrupt_masks(state: CheckerState) -> None:
    """Derive `state.enabled_interrupt_masks` from NMIEN and CRITIC."""
    vbi, dli = state.nmien >> 6 & 1, state.nmien >> 7 & 1
    state.enabled_interrupt_masks[1] = nmi_mask = dli << DLI | vbi << VBI
    state.enabled_interrupt_masks[0] = nmi_mask | 1 << IRQ | (vbi & (state.critic == 0)) << _DEFERRED_VBI


@inline
def _get_interrupt_bit(handler: ExecutionContext) -> int:
    return 1 << (_DEFERRED_VBI if handler.is_deferred else handler.kind)


@inline
def extend_live_range(
    state: CheckerState, context: ExecutionContext, entry: TraceEntry, access: AccessRecord, is_pointer: bool
) -> None:
    """Record in `access` that the read in `entry` found the value that `context` had stored."""
    if unlikely(access.intact_range_count < 255) and not access.flags & READ_INTACT:
        access.intact_range_count, state.has_counted = access.intact_range_count + 1, True
    access.flags = access.flags & ~LIVE_AS_POINTER | READ_INTACT | LIVE_AS_POINTER * is_pointer
    access.live_until = state.timestamp
    access.enabled_interrupt_mask = state.enabled_interrupt_masks[to_int64(entry.p) >> _INTERRUPT_DISABLE_BIT & 1]
    access.live_write_site, access.live_read_site = access.write_site, pack_site(context, entry)


@noinline
def record_clobber(
    state: CheckerState, context: ExecutionContext, entry: TraceEntry, address: int, is_pointer: bool
) -> None:
    """Record that a handler changed `address` between a store by `context` and the read in `entry`.

    That is the intended use of a flag, so it is a violation only if the access history indicates a private variable.
    """
    record, access = state.byte_records[address & 0xFFFF], get_access_record(state, context.kind, address)
    if not access.flags & READ_CLOBBERED:
        if access.flags & READ_INTACT:
            access.intact_range_count -= 1
        access.clobbered_range_count = min(to_int64(access.clobbered_range_count) + 1, 255)
        access.flags |= READ_CLOBBERED
    if record.changed_at > access.read_at:
        access.observed_change_count += 1
    is_scratch = record.clobbered_at == record.changed_at
    is_polled = access.observed_change_count >= _MIN_REPEAT_COUNT
    if is_polled or not is_scratch:
        record.is_shared |= not is_pointer or is_polled
        return
    is_usually_intact = access.intact_range_count > access.clobbered_range_count
    loses_data_repeatedly = access.clobbered_range_count >= _MIN_REPEAT_COUNT and 0 < access.written_value < 0xFF
    if not record.is_shared and ((is_pointer and record.is_pointer) or is_usually_intact or loses_data_repeatedly):
        violation = report_violation(
            state, ViolationKind.SCRATCH.value, record.changed_cycle, record.changed_by_kind, context.kind, address
        )
        violation.handler_site, violation.interrupted_site = record.changed_site, access.write_site
        violation.other_site = pack_site(context, entry)
        violation.value_before, violation.value_after = access.written_value, record.value


@noinline
def detect_latent_race(state: CheckerState, handler: ExecutionContext, address: int) -> None:
    """Report `address`, which `handler` has just clobbered, if other code had it live with no protection but timing."""
    record, handler_access = state.byte_records[address & 0xFFFF], get_access_record(state, handler.kind, address)
    # A deferred VBI can occur as soon as it is installed. Any other handler must have used the byte recently.
    window_start = record.used_as_scratch_at
    if handler.is_deferred and state.timestamp - window_start > _RACE_WINDOW_ENTRIES:
        window_start = state.timestamp - _MAX_ENTRIES_PER_FRAME
    is_stale = state.timestamp - window_start > _RACE_WINDOW_ENTRIES
    if record.is_shared or not handler_access.flags & WRITTEN_DIRECTLY or is_stale:
        return
    for kind in range(KIND_COUNT):
        access = get_access_record(state, kind, address)
        can_interrupt = kind != handler.kind and state.interrupted_by_masks[kind] >> handler.kind & 1
        if not can_interrupt or access.live_until < window_start or access.flags & READ_CLOBBERED:
            continue
        # A handler is synchronized if it branched on a flag that the main program changed after the live range.
        is_synchronized = kind == MAIN and handler_access.ordered_after > access.live_until
        if is_synchronized or not access.enabled_interrupt_mask & _get_interrupt_bit(handler):
            continue
        access.latent_race_count += 1
        are_pointers = access.flags & LIVE_AS_POINTER and handler_access.flags & READ_AS_POINTER
        is_usually_intact = access.intact_range_count > _MIN_REPEAT_COUNT * to_int64(access.clobbered_range_count)
        if are_pointers or (access.latent_race_count >= _MIN_REPEAT_COUNT and is_usually_intact):
            violation = report_violation(
                state, ViolationKind.LATENT_SCRATCH.value, handler_access.write_cycle, handler.kind, kind, address
            )
            violation.handler_site, violation.interrupted_site = handler_access.write_site, access.live_write_site
            violation.other_site = access.live_read_site
