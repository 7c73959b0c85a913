"""`Checker`: runs the rules of docs/check.md on a machine's trace and collects the findings."""

from collections.abc import Collection, Hashable
from types import SimpleNamespace
from typing import NamedTuple, cast

import numpy as np
from numpy.typing import NDArray

from retrokit.analysis.address_flags import compute_address_flags, is_os_rom_mapped
from retrokit.analysis.checker.antic_boundaries import explain_crossing
from retrokit.analysis.checker.arrays import get_array_map
from retrokit.analysis.checker.banked_records import BankedRecords
from retrokit.analysis.checker.findings import RULES, Explanation, Finding
from retrokit.analysis.checker.initial_memory import find_undefined_bytes, make_shadows
from retrokit.analysis.checker.instruction_messages import INSTRUCTION_EXPLAINERS
from retrokit.analysis.checker.messages import NoteBuilder, Site, explain_violation
from retrokit.analysis.checker.state import CheckerState, CrossingList, Violation, ViolationKind
from retrokit.analysis.locations import AddressResolver, get_address_resolver
from retrokit.analysis.memory_map import ADDRESS_SPACE_SIZE, CRITIC, DIRECT_STORE, OS_CODE, RUNTIME_CODE, WORD
from retrokit.analysis.overlay_trace import OverlayFollower
from retrokit.debug_info.overlays import ProgramSegment
from retrokit.harness.atari import Atari
from retrokit.harness.observers import StructArray
from retrokit.jit import loader
from retrokit.jit.structs import ByteArray, Int64Array, allocate_struct
from retrokit.machine.banks import MAIN_BANK, RAM_WINDOW, BankSelection
from retrokit.machine.state import CYCLES_PER_LINE, TRACE_DRAIN_INTERVAL_FRAMES
from retrokit.machine.state_view import TRACED_RUN_MODULE
from retrokit.trace.buffer import get_frame_at_cycle
from retrokit.trace.call_stack import CallStack

_COMPILED_MODULE = "retrokit.analysis.checker.compiled.main_loop"
_SUPPRESSION_COMMENT = "check: ignore"
_SCRATCH_GROUPING_CYCLES = 1000
_MAX_OVERLAY_SET_COUNT = 1 << 15  # the free bits of a site


def _copy_struct[T](struct: T) -> T:
    """Return a copy of `struct` whose fields are Python integers."""
    record = cast(np.void, struct)
    return cast(T, SimpleNamespace(**dict(zip(record.dtype.names or (), record.item(), strict=True))))


class CheckerPosition(NamedTuple):
    """What a checker knows about one machine state and cannot derive from it."""

    is_in_main: bool
    undefined_bits: ByteArray  # one for each address
    push_sites: Int64Array


class Checker:
    """Checks `atari` as it runs, except for the rules in `ignore`, and appends each fault to `findings` once.

    What a correct program can do on purpose is appended to `warnings` instead.

    If `subscribe` is false, the caller passes the trace to `process_trace` and calls `resynchronize` after each state
    restore. Raises ValueError for an unknown rule.
    """

    def __init__(self, atari: Atari, subscribe: bool = True, ignore: Collection[str] = ()) -> None:
        if unknown_rules := set(ignore) - set(RULES):
            raise ValueError(f"there is no rule {min(unknown_rules)!r}; the rules are {', '.join(RULES)}")
        self._ignored_rules = ignore
        self.findings: list[Finding] = []
        self.warnings: list[Finding] = []
        self._atari = atari
        loader.preload_modules([TRACED_RUN_MODULE, _COMPILED_MODULE])
        self._find_crossings = loader.load_function(_COMPILED_MODULE, "find_crossings", 2)
        self._crossings, self._crossings_address = allocate_struct(CrossingList)
        self._check_trace = loader.load_function(_COMPILED_MODULE, "check_trace", 3)
        self._state, self._state_address = allocate_struct(CheckerState)
        self._state.address_flags[:ADDRESS_SPACE_SIZE] = compute_address_flags(atari.medium.program)
        array_map = get_array_map(atari.medium.program)
        np.asarray(self._state.array_bounds)[:], self._state.code_bytes[:] = array_map.bounds, array_map.code_bytes
        self._finding_indices: dict[Hashable, int | None] = {}  # by the fault's key; None if suppressed or a warning
        self._latent_keys: set[Hashable] = set()
        self._last_scratch_violation: Violation | None = None
        self._previous_crossings: set[tuple[int, int]] = set()
        self._display_list_check_frame = atari.frame
        self._follower, self._banked_records = OverlayFollower(atari), BankedRecords(self._state)
        self._overlay_sets: dict[frozenset[ProgramSegment], int] = {frozenset(): 0}
        self._bank = MAIN_BANK  # of extended RAM
        self.resynchronize()
        self._subscriptions = [*self._follower.subscribe(), atari.observe.stores(self._mark_stored)]
        if subscribe:
            self._subscriptions.append(atari.observe.trace(self.process_trace, is_compact=True))
            self._subscriptions.append(atari.observe.jumps(self.resynchronize))

    def close(self) -> None:
        """Stop checking. `findings` remains valid."""
        for subscription in self._subscriptions:
            subscription.close()

    def process_trace(self, entries: StructArray) -> None:
        """Check `entries`, the trace of what the machine has just executed."""
        core = self._atari.core
        if core.is_isolated:  # `Atari.call` runs a routine outside its usual context
            self._state.shadows[entries["address"]] = 0
            return
        for part, _, selection in self._follower.split_trace(entries):
            self._select_memory(part, selection)
            for index in range(self._check_trace(self._state_address, part.ctypes.data, len(part))):
                self._handle_violation(_copy_struct(self._state.violations[index]))
        if not core.frame % TRACE_DRAIN_INTERVAL_FRAMES and core.frame != self._display_list_check_frame:
            self._check_display_list()

    def resynchronize(self, call_stack: CallStack | None = None) -> None:
        """Continue after a state restore: at once if `call_stack` holds no interrupt, and otherwise at the next VBI."""
        atari, state = self._atari, self._state
        is_in_main = atari.cycles == atari.history.start if call_stack is None else not call_stack.interrupt_depth
        chip_registers = atari.core.chip_registers()
        state.system_code_mask = RUNTIME_CODE | OS_CODE * is_os_rom_mapped(chip_registers)
        state.nmien, state.critic = chip_registers["antic"]["nmien"], atari.core.peek(CRITIC)
        state.frame_cycles = atari.core.frame_cycles
        state.shadows[:] = make_shadows(find_undefined_bytes(atari))
        loader.load_function(_COMPILED_MODULE, "reset_contexts", 2)(self._state_address, not is_in_main)

    def save_position(self) -> CheckerPosition:
        """Return the position that belongs to a snapshot of the machine's current state."""
        state = self._state
        is_in_main = not (state.level or state.is_context_unknown)
        return CheckerPosition(is_in_main, np.packbits(state.shadows != 0), state.push_sites.copy())

    def restore_position(self, position: CheckerPosition) -> None:
        """Continue from `position`, after the machine has restored the snapshot that it belongs to."""
        state = self._state
        state.is_context_unknown, state.push_sites[:] = not position.is_in_main, position.push_sites
        state.shadows[:] = make_shadows(np.unpackbits(position.undefined_bits))

    def find_variable_bytes(self) -> NDArray[np.bool_]:
        """Return, for each address, whether an instruction with direct addressing has stored to it."""
        return cast(NDArray[np.bool_], self._state.address_flags[:ADDRESS_SPACE_SIZE] & DIRECT_STORE != 0)

    def _mark_stored(self, address: int, data: bytes, _: str) -> None:
        self._state.shadows[address : address + len(data)] = 0

    def _select_memory(self, entries: StructArray, selection: BankSelection) -> None:
        """Prepare the compiled state for `entries`, which run with the banks of `selection`."""
        follower, overlay_sets = self._follower, self._overlay_sets
        if follower.overlays:
            overlay_set = overlay_sets.setdefault(frozenset(follower.loaded_segments), len(overlay_sets))
            self._state.overlay_set = overlay_set if overlay_set < _MAX_OVERLAY_SET_COUNT else 0
        if follower.banks.has_banks:
            self._bank = follower.banks.get_bank(RAM_WINDOW.start, selection)
            self._banked_records.load_records(entries, self._bank)

    def _get_resolver(self, overlay_set: int) -> AddressResolver:
        segments = list(self._overlay_sets)[overlay_set]
        return get_address_resolver(self._atari.medium).select_overlays(self._follower.table, segments)

    def _handle_violation(self, violation: Violation) -> None:
        handler_site, interrupted_site = Site.unpack(violation.handler_site), Site.unpack(violation.interrupted_site)
        has_interrupted_system_code = interrupted_site.user_pc != interrupted_site.pc
        if not handler_site.user_pc and (has_interrupted_system_code or violation.kind == ViolationKind.REENTERED):
            return  # both sides are in the OS
        if violation.kind in (ViolationKind.SCRATCH, ViolationKind.LATENT_SCRATCH):
            self._handle_scratch_violation(violation)
        elif explain := INSTRUCTION_EXPLAINERS.get(violation.kind):
            result = explain(violation, NoteBuilder(violation, self._get_resolver), self._atari)
            if result and (key := (violation.kind, result[0])) not in self._finding_indices:
                self._add_finding(key, result[1], violation.cycle)
        else:
            bank = self._bank if violation.address in RAM_WINDOW else MAIN_BANK
            self._add_violation((violation.kind, violation.address, bank), violation)

    def _handle_scratch_violation(self, violation: Violation) -> None:
        """Group the bytes that one mistake affects, such as a pointer or a routine's variables, into one finding."""
        if self._state.address_flags[violation.address - 1] & WORD:
            violation.address -= 1
        key = ViolationKind.SCRATCH, violation.address
        if key in self._finding_indices:
            if violation.kind == ViolationKind.SCRATCH and key in self._latent_keys:
                self._latent_keys.remove(key)  # an observed clobber is better evidence than a latent race
                self._add_violation(key, violation)
            return
        previous = self._last_scratch_violation
        if (
            previous
            and previous.handler_kind == violation.handler_kind
            and abs(previous.cycle - violation.cycle) < _SCRATCH_GROUPING_CYCLES
        ):
            index = self._finding_indices[key] = self._finding_indices[ViolationKind.SCRATCH, previous.address]
            if index is not None:
                finding = self.findings[index]
                variable = get_address_resolver(self._atari.medium).format_variable(violation.address)
                self.findings[index] = finding._replace(other_variables=(*finding.other_variables, variable))
        else:
            self._add_violation(key, violation)
            if violation.kind == ViolationKind.LATENT_SCRATCH:
                self._latent_keys.add(key)
        self._last_scratch_violation = violation

    def _check_display_list(self) -> None:
        """Report only crossings that two consecutive checks find, because the list may be under construction."""
        core = self._atari.core
        crossing_count = self._find_crossings(self._crossings_address, core.address)
        items = (_copy_struct(self._crossings.items[index]) for index in reversed(range(crossing_count)))
        crossings = {(crossing.block_size, crossing.boundary): crossing for crossing in items} if crossing_count else {}
        for key in sorted(self._previous_crossings.intersection(crossings).difference(self._finding_indices)):
            explanation = explain_crossing(crossings[key], get_address_resolver(self._atari.medium))
            self._add_finding(key, explanation, core.cycles)
        self._previous_crossings, self._display_list_check_frame = set(crossings), core.frame

    def _add_violation(self, key: Hashable, violation: Violation) -> None:
        self._add_finding(key, explain_violation(violation, self._get_resolver), violation.cycle)

    def _add_finding(self, key: Hashable, explanation: Explanation, cycle: int) -> None:
        """Append a finding unless it is suppressed, or replace the one that has the same `key`."""
        core = self._atari.core
        frame, scanline = get_frame_at_cycle(core, cycle), cycle % core.frame_cycles // CYCLES_PER_LINE
        rule, suggested_fix, error, notes, is_warning = explanation
        finding = Finding(
            rule, error, notes, suggested_fix, cycle, frame, scanline, self._atari.medium.name, (), is_warning
        )
        has_suppression_comment = any(_SUPPRESSION_COMMENT in location.text.lower() for location in finding.places)
        if (index := self._finding_indices.setdefault(key, None)) is not None:
            self.findings[index] = finding._replace(other_variables=self.findings[index].other_variables)
        elif rule not in self._ignored_rules and not has_suppression_comment:
            self._finding_indices[key] = None if is_warning else len(self.findings)
            (self.warnings if is_warning else self.findings).append(finding)
