"""Compiled: matches breakpoints and watchpoints against trace entries."""

import numpy as np

from retrokit.debugger.compiled.expression_vm import run_bytecode
from retrokit.debugger.structs import (
    MAX_PROBE_COUNT,
    UNKNOWN_BYTE,
    AccessMap,
    Probe,
    ScanState,
    Trigger,
    VmInput,
    VmStatus,
)
from retrokit.isa import OPCODES, Access, Mode, Opcode
from retrokit.jit.decorators import cold, inline, to_int64
from retrokit.machine.state import CYCLES_PER_LINE, TraceEntry
from retrokit.trace.call_stack import MAX_CALL_DEPTH

_READ, _WRITE = Trigger.READ.value, Trigger.WRITE.value
_STACK_POINTER_DELTAS = {"pha": -1, "php": -1, "jsr": -2, "brk": -3, "pla": 1, "plp": 1, "rts": 2, "rti": 3}
_POINTER, _INDEXED_POINTER = 1, 2
_PIA_PAGE, _CARTRIDGE_PAGE, _PORTB = 0xD3, 0xD5, 0xD301
_VCOUNT, _VCOUNT_UPDATE_CYCLE = 0xD40B, 110  # VCOUNT is the only hardware register that can be derived from the trace.
_FIRST_BANKED_ADDRESS, _OS_START = 0x4000, 0xC000


def _classify_accesses(opcode: Opcode) -> tuple[int, int, int]:
    """Return the operand access flags, the pointer kind and the stack pointer delta of `opcode`."""
    operand_flags = {Access.NONE: 0, Access.READ: _READ, Access.WRITE: _WRITE, Access.MODIFY: _READ | _WRITE}
    pointer_kinds = {Mode.INDIRECT: _POINTER, Mode.INDIRECT_Y: _POINTER, Mode.INDIRECT_X: _INDEXED_POINTER}
    return (
        operand_flags[opcode.access],
        pointer_kinds.get(opcode.mode, 0),
        _STACK_POINTER_DELTAS.get(opcode.mnemonic, 0),
    )


_OPCODE_ACCESSES = np.array([_classify_accesses(opcode) for opcode in OPCODES], np.int8)


@cold
def _record_hit(scan: ScanState, probe: Probe, entry: TraceEntry, interrupt_depth: int) -> None:
    """Stop before `entry` if the condition of `probe` holds or needs confirmation.

    `interrupt_depth` is the context in which the probe matched, or -1 for none.
    """
    if entry.cycle < scan.ignore_before_cycle:
        return
    status = VmStatus.OK.value
    if probe.condition_offset:
        vm, call_stack = scan.vm, scan.position.call_stack
        inputs = vm.inputs
        inputs[VmInput.A.value], inputs[VmInput.X.value], inputs[VmInput.Y.value] = entry.a, entry.x, entry.y
        inputs[VmInput.S.value], inputs[VmInput.P.value], inputs[VmInput.PC.value] = entry.s, entry.p, entry.pc
        inputs[VmInput.CYCLES.value], inputs[VmInput.VALUE.value] = entry.cycle, probe.access_value
        inputs[VmInput.CONTEXT.value] = call_stack.frames[call_stack.interrupt_depth & MAX_CALL_DEPTH].event
        scanline, cycle = entry.cycle // CYCLES_PER_LINE % scan.scanline_count, entry.cycle % CYCLES_PER_LINE
        vm.memory[_VCOUNT] = scanline >> 1 if cycle < _VCOUNT_UPDATE_CYCLE else UNKNOWN_BYTE
        status = run_bytecode(vm, probe.condition_offset)
        if status == VmStatus.DIVIDED_BY_ZERO or (status == VmStatus.OK and not vm.result):
            return
    probe.needs_confirmation = status == VmStatus.NEEDS_MEMORY
    if scan.step_target.mode and interrupt_depth != scan.step_target.interrupt_depth:
        probe.skipped_hit_count += not probe.needs_confirmation
        return
    probe.hit_cycle = scan.stop_cycle = entry.cycle
    scan.is_stop_confirmed |= not probe.needs_confirmation


@cold
def match_probes(scan: ScanState, entry: TraceEntry, trigger: int, matched_value: int) -> None:
    """Record a hit before `entry` for each probe on `trigger` whose range contains `matched_value`."""
    interrupt_depth = -1 if trigger == Trigger.SCANLINE else scan.position.call_stack.interrupt_depth
    for index in range(scan.probe_count):
        probe = scan.probes[index & MAX_PROBE_COUNT - 1]
        if probe.trigger == trigger and probe.first <= matched_value <= probe.last:
            _record_hit(scan, probe, entry, interrupt_depth)


@cold
def match_scanline_probes(scan: ScanState, entry: TraceEntry) -> None:
    """Match the scanline probes against each scanline that started between the previous trace entry and `entry`."""
    for scanline in range(scan.position.last_cycle // CYCLES_PER_LINE + 1, entry.cycle // CYCLES_PER_LINE + 1):
        match_probes(scan, entry, Trigger.SCANLINE.value, scanline % scan.scanline_count)


@cold
def match_pending_probes(scan: ScanState, entry: TraceEntry) -> None:
    """Record a hit before `entry` for each watchpoint whose access is complete.

    An access to a multibyte number is complete at the end of its source line.
    """
    line_id, scan.has_pending_probe = scan.line_ids[entry.pc], 0
    for index in range(scan.probe_count):
        probe = scan.probes[index & MAX_PROBE_COUNT - 1]
        if not probe.is_pending:
            continue
        progress = scan.position.progress[scan.position.call_stack.depth & MAX_CALL_DEPTH]
        is_same_line = (
            line_id > 0
            and line_id == scan.line_ids[probe.access_pc & 0xFFFF] == progress.line_id
            and entry.pc > progress.pc
        )
        if entry.cycle <= probe.access_cycle or (probe.is_multibyte and is_same_line and not entry.event):
            scan.has_pending_probe = True
        else:
            probe.is_pending = False
            _record_hit(scan, probe, entry, probe.access_context)


@cold
def _match_access(scan: ScanState, entry: TraceEntry, address: int, access_flags: int) -> None:
    for index in range(scan.probe_count):
        probe = scan.probes[index & MAX_PROBE_COUNT - 1]
        if not (probe.trigger & access_flags and probe.first <= address <= probe.last):
            continue
        if probe.trigger == Trigger.LAST_WRITE:
            scan.last_stop_cycle = entry.cycle
            continue
        if not probe.is_pending:
            probe.access_cycle, probe.access_pc = entry.cycle, entry.pc
            probe.access_context, probe.access_is_write = scan.position.call_stack.interrupt_depth, False
        probe.access_is_write |= access_flags & probe.trigger & _WRITE != 0
        probe.is_pending = scan.has_pending_probe = True
        probe.access_value = entry.value


@inline
def _track_access(scan: ScanState, access_map: AccessMap, entry: TraceEntry, address: int, access_flags: int) -> None:
    access_map.flags[address & 0xFFFF] |= access_flags
    if scan.address_triggers[address & 0xFFFF] & access_flags:
        _match_access(scan, entry, address, access_flags)


@cold
def _track_bank_switch(scan: ScanState, entry: TraceEntry, access_flags: int) -> None:
    if access_flags & _WRITE and entry.address & 0xFF03 == _PORTB:
        scan.position.os_start = _OS_START if entry.value & 1 else 0x10000
    if entry.address >> 8 == _CARTRIDGE_PAGE or (access_flags & _WRITE and entry.address & 1):
        scan.vm.valid_memory_end = _FIRST_BANKED_ADDRESS


@inline
def _get_pointer_addresses(entry: TraceEntry, pointer_kind: int) -> tuple[int, int]:
    address = (
        to_int64(entry.operand) if pointer_kind == _POINTER else to_int64(entry.operand) + to_int64(entry.x) & 0xFF
    )
    return address, address & 0xFF00 | address + 1 & 0xFF


@inline
def track_unwatched_accesses(scan: ScanState, access_map: AccessMap, entry: TraceEntry) -> bool:
    """Add the accesses of `entry` to `access_map`. Return False if it also needs `track_memory_accesses`."""
    opcode, address = to_int64(entry.opcode), to_int64(entry.address)
    access_flags, pointer_kind = to_int64(_OPCODE_ACCESSES[opcode, 0]), to_int64(_OPCODE_ACCESSES[opcode, 1])
    access_map.flags[address] |= access_flags
    triggers = to_int64(scan.address_triggers[address]) & access_flags
    if pointer_kind:
        for pointer_address in _get_pointer_addresses(entry, pointer_kind):
            access_map.flags[pointer_address & 0xFFFF] |= _READ
            triggers |= to_int64(scan.address_triggers[pointer_address & 0xFFFF]) & _READ
    may_switch_bank = (address >> 8 == _PIA_PAGE) | (address >> 8 == _CARTRIDGE_PAGE)
    return not triggers | _OPCODE_ACCESSES[opcode, 2] | may_switch_bank


@inline
def track_memory_accesses(scan: ScanState, access_map: AccessMap, entry: TraceEntry) -> None:
    """Add the accesses of `entry` to `access_map`, match them against watchpoints, and update the VM's memory copy."""
    opcode, address, memory = to_int64(entry.opcode), to_int64(entry.address), scan.vm.memory
    access_flags, pointer_kind = to_int64(_OPCODE_ACCESSES[opcode, 0]), _OPCODE_ACCESSES[opcode, 1]
    stack_delta = to_int64(_OPCODE_ACCESSES[opcode, 2])
    if pointer_kind:
        for pointer_address in _get_pointer_addresses(entry, pointer_kind):
            _track_access(scan, access_map, entry, pointer_address, _READ)
    if access_flags:
        _track_access(scan, access_map, entry, address, access_flags)
        if access_flags & _WRITE and scan.has_conditions:
            memory[address] = to_int64(entry.value) if address < scan.rom_start else UNKNOWN_BYTE
        if address >> 8 == _PIA_PAGE or address >> 8 == _CARTRIDGE_PAGE:
            _track_bank_switch(scan, entry, access_flags)
    elif stack_delta:
        for offset in range(abs(stack_delta)):
            stack_address = 0x100 | to_int64(entry.s) + (offset + 1 if stack_delta > 0 else -offset) & 0xFF
            _track_access(scan, access_map, entry, stack_address, _READ if stack_delta > 0 else _WRITE)
            memory[stack_address] = UNKNOWN_BYTE
