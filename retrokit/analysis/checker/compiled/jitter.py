"""The rule `dli-jitter`: a DLI changes a visible register inside the picture, at a position that varies."""

from retrokit.analysis.checker.compiled.violations import pack_site, report_violation
from retrokit.analysis.checker.state import (
    CHACTL_INDEX,
    CHBASE_INDEX,
    VISIBLE_REGISTER_COUNT,
    CheckerState,
    ExecutionContext,
    ViolationKind,
)
from retrokit.jit.decorators import inline, noinline, to_int64
from retrokit.jit.intrinsics import unlikely
from retrokit.machine.state import COLPM0, CYCLES_PER_LINE, FIRST_VISIBLE_LINE, GRAFP0, PRIOR, VBLANK_LINE, TraceEntry
from retrokit.trace.buffer import DLI, MAIN
from retrokit.trace.opcode_tables import IS_WRITE

_GTIA, _CHACTL, _CHBASE = 0xD000, 0xD401, 0xD409
_FIRST_PICTURE_CYCLE, _LAST_PICTURE_CYCLE = 25, 100  # of a normal playfield
_PLAYER_COUNT, _PLAYER_WIDTH = 4, 8
_MIN_MOVE_COUNT = 3  # fewer occur when a program changes screens


@noinline
def _record_register_write(state: CheckerState, context: ExecutionContext, entry: TraceEntry) -> None:
    address, pending = to_int64(entry.address), state.register_write
    register = CHBASE_INDEX if address == _CHBASE else CHACTL_INDEX if address == _CHACTL else address - _GTIA
    previous_value = state.register_values[register & VISIBLE_REGISTER_COUNT - 1]
    state.register_values[register & VISIBLE_REGISTER_COUNT - 1] = entry.value
    if context.kind == DLI and previous_value != entry.value:
        pending.site, pending.cycle, pending.register = pack_site(context, entry), entry.cycle, register
        pending.address, pending.previous_value = address, previous_value
        pending.handler_address = context.entry_pc


@inline
def track_register_writes(state: CheckerState, context: ExecutionContext, entry: TraceEntry, opcode: int) -> None:
    """Record `entry`, of `opcode`, if it writes a register whose change is visible at once."""
    address = to_int64(entry.address)
    if IS_WRITE[opcode] and unlikely((address - _GTIA & 0xFFFF <= PRIOR) | (address | 8 == _CHBASE)):
        _record_register_write(state, context, entry)


@inline
def _is_player_between(position: int, first_cycle: int, last_cycle: int) -> bool:
    return 2 * first_cycle - _PLAYER_WIDTH < position <= 2 * last_cycle


@inline
def _may_be_visible(state: CheckerState, register: int, first_cycle: int, last_cycle: int) -> bool:
    """Return whether the beam can draw something that depends on `register` between the two cycles of a scanline."""
    if last_cycle < _FIRST_PICTURE_CYCLE or first_cycle > _LAST_PICTURE_CYCLE:
        return False
    if register >= COLPM0 + _PLAYER_COUNT:
        return True  # the message's builder checks the display list's mode
    if register < 2 * _PLAYER_COUNT:  # a position
        positions = to_int64(state.register_write.previous_value), to_int64(state.register_values[register & 7])
        return _is_player_between(positions[0], first_cycle, last_cycle) or _is_player_between(
            positions[1], first_cycle, last_cycle
        )
    player = register - (COLPM0 if register >= COLPM0 else GRAFP0 if register >= GRAFP0 else 2 * _PLAYER_COUNT)
    return player < _PLAYER_COUNT and _is_player_between(
        to_int64(state.register_values[player & 3]), first_cycle, last_cycle
    )


@noinline
def check_register_write(state: CheckerState, next_entry: TraceEntry) -> None:
    """Check the pending `state.register_write`. DMA delays a write, so only `next_entry` shows when it took place."""
    write = state.register_write
    site, register, frame_cycle = write.site, write.register, (next_entry.cycle - 1) % state.frame_cycles
    scanline, line_cycle, write.site = frame_cycle // CYCLES_PER_LINE, frame_cycle % CYCLES_PER_LINE, 0
    if not FIRST_VISIBLE_LINE <= scanline < VBLANK_LINE:
        return
    key = scanline * VISIBLE_REGISTER_COUNT + register
    position = state.write_positions[key & 256 * VISIBLE_REGISTER_COUNT - 1]
    # A loop can write one register several times on a scanline. Only the first write is compared.
    elapsed_cycles = next_entry.cycle - position.cycle
    if 0 <= elapsed_cycles < CYCLES_PER_LINE:
        return
    first_cycle, last_cycle = min(line_cycle, position.line_cycle), max(line_cycle, position.line_cycle)
    if position.pc != site & 0xFFFF:
        position.move_count = 0
    elif first_cycle != last_cycle and _may_be_visible(state, register, first_cycle, last_cycle):
        position.move_count += 1
        if position.move_count == _MIN_MOVE_COUNT:
            violation = report_violation(state, ViolationKind.JITTER.value, write.cycle, DLI, MAIN, key)
            violation.handler_site, violation.other_site = site, write.address
            violation.interrupted_site = write.handler_address
            violation.value_before, violation.value_after = first_cycle, last_cycle
    position.pc, position.cycle, position.line_cycle = site & 0xFFFF, next_entry.cycle, line_cycle
