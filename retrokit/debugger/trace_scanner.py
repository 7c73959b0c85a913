"""The Python interface of the compiled trace scan: configures its stop conditions and reads its results."""

import ctypes
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from retrokit.debugger.errors import DebuggerError
from retrokit.debugger.expression.evaluator import COMPILED_MODULE, ExpressionEvaluator
from retrokit.debugger.expression.scope import BankReference, Bytecode, get_bank_number
from retrokit.debugger.source_map import SourceMap
from retrokit.debugger.structs import (
    MAX_BYTECODE_LENGTH,
    MAX_PROBE_COUNT,
    UNKNOWN_BYTE,
    WRITE_REGISTER_OFFSET,
    ExecutionPosition,
    ScanState,
    StepMode,
    Trigger,
    VmOp,
)
from retrokit.harness.atari import Atari
from retrokit.harness.devices.guest_access import STACK_PAGE
from retrokit.harness.devices.xex_loader import get_initial_stack_pointer
from retrokit.harness.observers import StructArray
from retrokit.isa import OPCODE_BY_INSTRUCTION, Mode
from retrokit.jit import loader
from retrokit.jit.structs import ByteArray, allocate_struct, get_struct_dtype
from retrokit.machine.banks import BankMap, BankSelection
from retrokit.machine.state import CYCLES_PER_LINE
from retrokit.machine.state_view import HARDWARE_ADDRESSES
from retrokit.system_symbols import OS_ROM_START
from retrokit.trace.call_stack import SUBROUTINE

_POSITION_SIZE = get_struct_dtype(ExecutionPosition).itemsize
_PORTB = 0xD301
_BASIC_AND_SELF_TEST_OFF = 0x82
_SELF_TEST_START = 0x5000
_JSR = OPCODE_BY_INSTRUCTION["jsr", Mode.ABSOLUTE]
STEP_TIMEOUT_FRAMES = 50  # maximum duration of a step in a loop within one line
HOST_PC = -1  # the `access_pc` of a write by the host instead of the CPU


class StopCondition(NamedTuple):
    """An inclusive range of addresses, scanlines or events to stop at, if `condition` is empty or evaluates to true."""

    trigger: Trigger
    first: int
    last: int
    condition: Bytecode = ()
    is_multibyte: bool = False
    bank: BankReference = None


class ProbeHit(NamedTuple):
    """A stop condition that matched and, for a watchpoint, the access that it matched."""

    stop_condition: StopCondition
    access_cycle: int
    access_pc: int
    is_write: bool
    access_value: int


def check_probe_capacity(stop_conditions: Sequence[StopCondition]) -> None:
    """Raise `DebuggerError` if `stop_conditions` exceed the scan's probe table or bytecode buffer."""
    conditions = {stop_condition.condition for stop_condition in stop_conditions}
    bytecode_length = sum(len(bytecode) + 2 for bytecode in conditions) + 2
    if len(stop_conditions) > MAX_PROBE_COUNT or bytecode_length > MAX_BYTECODE_LENGTH:
        raise DebuggerError(
            f"too many breakpoints: the limit is {MAX_PROBE_COUNT:,} addresses, or fewer with long conditions"
        )


class TraceScanner:
    """Finds stops in the trace, and maintains the execution position (`position`) while it scans."""

    def __init__(self, atari: Atari, source_map: SourceMap, banks: BankMap) -> None:
        self._atari, self._source_map, self.banks = atari, source_map, banks
        self._scan, self._scan_address = allocate_struct(ScanState)
        self._scan.scanline_count = atari.core.frame_cycles // CYCLES_PER_LINE
        self._scan_trace = loader.load_function(COMPILED_MODULE, "scan_trace", 4)
        self._evaluator = ExpressionEvaluator(atari, source_map, banks)
        probes = np.asarray(self._scan.probes)
        self._hit_cycles, self._access_values = probes["hit_cycle"], probes["access_value"]
        self._needs_confirmation, self._is_pending = probes["needs_confirmation"], probes["is_pending"]
        self._stop_conditions: Sequence[StopCondition] = ()
        self._has_conditions = False
        self.position = self._scan.position
        self.set_stop_conditions()

    # Execution position

    def save_position(self) -> bytes:
        """Return a copy of the execution position as bytes."""
        return ctypes.string_at(self._scan_address, _POSITION_SIZE)

    def restore_position(self, position: bytes) -> None:
        """Restore a `position` that `save_position` returned."""
        ctypes.memmove(self._scan_address, position, _POSITION_SIZE)

    def reset_position(self, infer_calls: bool) -> None:
        """Reset the execution position for a machine without an earlier trace.

        With `infer_calls`, rebuild the call stack from the return addresses on the 6502 stack.
        """
        self.restore_position(bytes(_POSITION_SIZE))
        core, position, call_stack = self._atari.core, self.position, self.position.call_stack
        position.os_start = OS_ROM_START if core.peek(_PORTB) & 1 else 0x10000
        position.last_cycle = core.cycles
        position.portb, position.cartridge_setting = self.banks.get_selection()
        stack_pointer = get_initial_stack_pointer(core)
        while infer_calls and stack_pointer - 2 >= core.cpu.s:
            call_site = self._atari.memory.word(STACK_PAGE + stack_pointer - 1) - 2
            if call_site > 0 and core.peek(call_site) == _JSR:
                call_stack.depth += 1
                frame = call_stack.frames[call_stack.depth]
                frame.call_site, frame.entry_address = call_site, self._atari.memory.word(call_site + 1)
                frame.stack_pointer, frame.entry_cycle = stack_pointer, -1
                stack_pointer -= 1
            stack_pointer -= 1

    @property
    def context_event(self) -> int:
        """The event of the innermost interrupt, or SUBROUTINE in the main program."""
        call_stack = self.position.call_stack
        return int(call_stack.frames[call_stack.interrupt_depth].event) if call_stack.interrupt_depth else SUBROUTINE

    def evaluate(self, bytecode: Bytecode) -> int:
        """Return the value of `bytecode` on the stopped machine."""
        return self._evaluator(bytecode, self.context_event)

    # Configuration

    def set_stop_conditions(
        self,
        stop_conditions: Sequence[StopCondition] = (),
        step_mode: StepMode = StepMode.NONE,
        macro_depth: int = 0,
        is_reverse: bool = False,
    ) -> None:
        """Stop at `stop_conditions`, and at the end of a step of `step_mode` from the current position.

        A step skips macros nested deeper than `macro_depth`. With `is_reverse`, the scan records the last stop in
        `last_stop_cycle` instead of halting at the first.
        """
        scan, step_target, call_stack = self._scan, self._scan.step_target, self.position.call_stack
        scan.line_ids[:] = self._source_map.line_ids
        scan.finds_last_stop = is_reverse
        step_target.mode, step_target.is_reverse, step_target.has_moved = step_mode, is_reverse, False
        if step_mode:
            step_target.step_timeout_cycle = self._atari.cycles + STEP_TIMEOUT_FRAMES * self._atari.core.frame_cycles
            step_target.call_depth, step_target.interrupt_depth = call_stack.depth, call_stack.interrupt_depth
            step_target.frame_entry_cycles[:] = np.asarray(call_stack.frames)["entry_cycle"]
            statement_ids = self._source_map.get_statement_ids(macro_depth)[: len(scan.statement_ids)]
            scan.statement_ids[: len(statement_ids)] = statement_ids
        self._set_probes(stop_conditions)
        depends_on_time = self._has_conditions or scan.trigger_mask & Trigger.SCANLINE.value or step_mode
        self._has_only_static_stops = not (depends_on_time or is_reverse)
        self.reset_results(0)

    def _set_probes(self, stop_conditions: Sequence[StopCondition]) -> None:
        scan = self._scan
        self._stop_conditions, scan.probe_count, scan.trigger_mask = stop_conditions, len(stop_conditions), 0
        scan.address_triggers[:] = 0
        bytecode: list[int] = [VmOp.END, 0]
        condition_offsets: dict[Bytecode, int] = {(): 0}
        for probe, (trigger, first, last, condition, is_multibyte, _) in zip(
            scan.probes, stop_conditions, strict=False
        ):
            if condition not in condition_offsets:
                condition_offsets[condition] = len(bytecode)
                bytecode += *condition, VmOp.END, 0
            probe.trigger, probe.first, probe.last, probe.is_multibyte = trigger, first, last, is_multibyte
            probe.condition_offset, probe.skipped_hit_count = condition_offsets[condition], 0
            scan.trigger_mask |= trigger
            if trigger < Trigger.HANDLER:
                scan.address_triggers[first : last + 1] |= trigger.value
        scan.vm.bytecode[: len(bytecode)] = bytecode
        scan.has_conditions = self._has_conditions = len(condition_offsets) > 1

    def reset_results(self, ignore_before_cycle: int) -> None:
        """Clear all hits, and ignore hits before `ignore_before_cycle` from now on."""
        scan = self._scan
        scan.ignore_before_cycle, scan.last_stop_cycle, scan.has_pending_probe = ignore_before_cycle, -1, False
        self._ignore_before_cycle, probe_count = ignore_before_cycle, len(self._stop_conditions)
        self._is_pending[:probe_count], self._hit_cycles[:probe_count] = False, -1
        self._clear_stop()

    def can_stop_in(self, access_map: ByteArray) -> bool:
        """Return whether a history segment with `access_map` can contain a stop."""
        scan = self._scan
        return bool(
            scan.step_target.mode or scan.trigger_mask >= Trigger.HANDLER or (access_map & scan.address_triggers).any()
        )

    # Scanning

    @property
    def accepts_compact_trace(self) -> bool:
        """Whether a stop in an idle loop must be in its first iteration, so that the others need no entries."""
        return self._has_only_static_stops and self._ignore_before_cycle <= self._atari.cycles + 1

    def copy_memory(self) -> None:
        """Copy the machine's memory for conditions to read. The scan updates the copy from the writes in the trace."""
        if not self._has_conditions:
            return
        core, scan = self._atari.core, self._scan
        memory, scan.vm.valid_memory_end = scan.vm.memory, WRITE_REGISTER_OFFSET
        memory[: HARDWARE_ADDRESSES.start] = np.frombuffer(core.read_memory(0, HARDWARE_ADDRESSES.start), np.uint8)
        memory[HARDWARE_ADDRESSES.start : HARDWARE_ADDRESSES.stop] = UNKNOWN_BYTE
        memory[HARDWARE_ADDRESSES.stop : WRITE_REGISTER_OFFSET] = np.frombuffer(
            core.read_memory(HARDWARE_ADDRESSES.stop, WRITE_REGISTER_OFFSET), np.uint8
        )
        is_os_only_rom = core.peek(_PORTB) & _BASIC_AND_SELF_TEST_OFF == _BASIC_AND_SELF_TEST_OFF
        scan.rom_start = OS_ROM_START if is_os_only_rom and not self._atari.medium.cartridge else _SELF_TEST_START

    def scan_entries(self, entries: StructArray, access_map: ByteArray) -> int:
        """Scan `entries`, updating `access_map`; return the index of the first candidate stop, or `len(entries)`."""
        if not self.banks.has_banks:
            return self._scan_trace(self._scan_address, access_map.ctypes.data, entries.ctypes.data, len(entries))
        position, index = self.position, 0
        banked_probes = [item for item in enumerate(self._stop_conditions) if item[1].bank is not None]
        if any(get_bank_number(stop_condition.bank) is None for _, stop_condition in banked_probes):
            self._source_map.locate_segments(self.banks)
        initial_selection = BankSelection(int(position.portb), int(position.cartridge_setting))
        for part, selection, next_selection in self.banks.split_trace(entries, initial_selection):
            for probe_index, stop_condition in banked_probes:
                self._scan.probes[probe_index].trigger = stop_condition.trigger * self.is_mapped(
                    stop_condition, selection
                )
            scanned_count = self._scan_trace(self._scan_address, access_map.ctypes.data, part.ctypes.data, len(part))
            index += scanned_count
            if scanned_count < len(part):
                break
            position.portb, position.cartridge_setting = next_selection
        return index

    def is_mapped(self, stop_condition: StopCondition, selection: BankSelection) -> bool:
        """Return whether `selection` maps the bank of `stop_condition`, or that bank is unknown."""
        return get_bank_number(stop_condition.bank) in (None, self.banks.get_bank(stop_condition.first, selection))

    def track_host_write(self, cycle: int, address: int, size: int, selection: BankSelection) -> None:
        """Match a host write of `size` bytes to `address` at `cycle` against the watchpoints. It leaves `selection`."""
        scan = self._scan
        self.position.portb, self.position.cartridge_setting = selection
        scan.vm.memory[address : address + size] = UNKNOWN_BYTE
        if address <= _PORTB < address + size:
            scan.vm.valid_memory_end = 0
        for probe, stop_condition in zip(scan.probes, self._stop_conditions, strict=False):
            watches_writes = stop_condition.trigger in (Trigger.WRITE, Trigger.ACCESS)
            overlaps = address <= stop_condition.last and stop_condition.first < address + size
            if watches_writes and overlaps and self.is_mapped(stop_condition, selection):
                probe.access_cycle, probe.access_pc, probe.access_is_write = cycle, HOST_PC, True
                probe.access_context = self.position.call_stack.interrupt_depth
                probe.is_pending = scan.has_pending_probe = True

    def verify_stop(self) -> bool:
        """Return whether the candidate stop is real; if not, prepare to scan on. The machine must be at its cycle."""
        scan = self._scan
        cycle, is_stop = scan.stop_cycle, bool(scan.is_stop_confirmed)
        for index, stop_condition in enumerate(self._stop_conditions):
            if self._hit_cycles[index] == cycle and self._needs_confirmation[index]:
                is_true = self._test_condition(stop_condition.condition, self._access_values[index])
                self._hit_cycles[index], is_stop = cycle if is_true else -1, is_stop or is_true
        if is_stop and not scan.finds_last_stop:
            return True
        scan.last_stop_cycle, scan.ignore_before_cycle = cycle if is_stop else scan.last_stop_cycle, cycle + 1
        self._clear_stop()
        return False

    def _test_condition(self, condition: Bytecode, access_value: int) -> bool:
        try:
            return bool(self._evaluator(condition, self.context_event, access_value))
        except DebuggerError:  # a division by zero counts as false, as in the compiled scan
            return False

    def _clear_stop(self) -> None:
        self._scan.stop_cycle, self._scan.is_stop_confirmed, self._scan.is_step_complete = -1, False, False

    # Results

    @property
    def has_pending_watchpoint(self) -> bool:
        return bool(self._scan.has_pending_probe)

    @property
    def last_stop_cycle(self) -> int | None:
        """The cycle of the last stop that a reverse scan has found, or None."""
        return None if self._scan.last_stop_cycle < 0 else int(self._scan.last_stop_cycle)

    @property
    def is_step_complete(self) -> bool:
        return bool(self._scan.is_step_complete)

    def iter_hits(self) -> Iterator[ProbeHit]:
        """Yield the hits at the current stop."""
        for probe, stop_condition in zip(self._scan.probes, self._stop_conditions, strict=False):
            if probe.hit_cycle == self._scan.stop_cycle >= 0:
                cycle, pc, access_value = map(int, (probe.access_cycle, probe.access_pc, probe.access_value))
                yield ProbeHit(stop_condition, cycle, pc, bool(probe.access_is_write), access_value)

    def list_skipped_conditions(self) -> list[StopCondition]:
        """Return the stop conditions that matched outside the context of the last step."""
        return [
            stop_condition
            for probe, stop_condition in zip(self._scan.probes, self._stop_conditions, strict=False)
            if probe.skipped_hit_count
        ]
