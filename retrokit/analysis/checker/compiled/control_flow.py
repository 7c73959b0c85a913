"""The rules `stack-overflow` and `undocumented-os-entry`."""

import numpy as np

from retrokit.analysis.checker.compiled.violations import pack_site, report_instruction
from retrokit.analysis.checker.state import CheckerState, ExecutionContext, ViolationKind
from retrokit.analysis.memory_map import ADDRESS_SPACE_SIZE, DIRECT_STORE, OS_CODE, OS_ROM_START
from retrokit.jit.decorators import cold, inline, to_int64
from retrokit.jit.intrinsics import unlikely
from retrokit.machine.state import TraceEntry
from retrokit.trace.call_tracker import JMP, JSR
from retrokit.trace.opcode_tables import TXS, is_hardware_address, make_mnemonic_table

INTERRUPT_FRAME_SIZE = 3

_PUSH_SIZES = make_mnemonic_table("pha", "php") + 2 * make_mnemonic_table("jsr") + 3 * make_mnemonic_table("brk")
_IS_ABSOLUTE_JUMP = np.isin(np.arange(256), (JSR, JMP)).astype(np.uint8)
_MIN_OVERFLOW_SIZE = 32  # a program that sets S just above 0 lets the stack wrap on purpose

_FLOATING_POINT_ENTRIES = [
    *(0xD800, 0xD8E6, 0xD9AA, 0xD9D2, 0xDA44, 0xDA46, 0xDA60, 0xDA66, 0xDADB, 0xDB28, 0xDD40),
    *(0xDD89, 0xDD8D, 0xDD98, 0xDD9C, 0xDDA7, 0xDDAB, 0xDDB6, 0xDDC0, 0xDDCC, 0xDECD, 0xDED1),
]
_HANDLER_INIT_ENTRIES, _JUMP_TABLE, _KNOWN_RTS = range(0xE40C, 0xE450, 16), range(0xE450, 0xE48F, 3), 0xE4C0
_IS_DOCUMENTED_ENTRY = np.isin(
    np.arange(OS_ROM_START, ADDRESS_SPACE_SIZE),
    [*_FLOATING_POINT_ENTRIES, *_HANDLER_INIT_ENTRIES, *_JUMP_TABLE, _KNOWN_RTS],
).astype(np.uint8)


@cold
def _report_stack_overflow(state: CheckerState, context: ExecutionContext, entry: TraceEntry) -> None:
    """Report the instruction that has pushed most of the stack, which is rarely the one that overflows it."""
    sites, top_site, top_count, used_size = state.push_sites, 0, 0, 0
    for index in range(256):
        if sites[index]:
            used_size += 1
            count = 0
            for other_index in range(256):
                count += sites[other_index] & 0xFFFF == sites[index] & 0xFFFF
            if count > top_count:
                top_site, top_count = sites[index], count
    if used_size >= _MIN_OVERFLOW_SIZE:
        violation = report_instruction(state, context, entry, ViolationKind.STACK_OVERFLOW.value)
        violation.other_site, violation.value_before = top_site, top_count
    clear_push_sites(state, 256)


@inline
def clear_push_sites(state: CheckerState, count: int) -> None:
    """Discard the sites of the first `count` bytes of the stack page."""
    for index in range(count):
        state.push_sites[index & 0xFF] = 0


@cold
def _apply_stack_switch(state: CheckerState, entry: TraceEntry) -> None:
    if abs(to_int64(entry.x) - to_int64(entry.s)) >= _MIN_OVERFLOW_SIZE:  # not just a stack frame
        clear_push_sites(state, 256)


@inline
def record_push(state: CheckerState, context: ExecutionContext, entry: TraceEntry, site: int, size: int) -> None:
    """Record that `entry`, at `site`, pushes `size` bytes, and report it if the stack pointer wraps."""
    s = to_int64(entry.s)
    for offset in range(size):
        state.push_sites[s - offset & 0xFF] = site
    if unlikely(s < size):
        _report_stack_overflow(state, context, entry)


@cold
def _check_os_entry(state: CheckerState, context: ExecutionContext, entry: TraceEntry) -> None:
    """An operand that the program has stored is a copy of a vector, so it is right for any OS."""
    pc, target = to_int64(entry.pc), to_int64(entry.operand)
    is_vector_copy = (state.address_flags[pc + 1] | state.address_flags[pc + 2]) & DIRECT_STORE
    is_in_rom = state.system_code_mask & OS_CODE and not is_hardware_address(target)
    if is_in_rom and not is_vector_copy and not _IS_DOCUMENTED_ENTRY[target - OS_ROM_START & 0x3FFF]:
        report_instruction(state, context, entry, ViolationKind.OS_ENTRY.value).value_after = target


@inline
def check_control_flow(state: CheckerState, context: ExecutionContext, entry: TraceEntry, opcode: int) -> None:
    """Apply the rules of this module to `entry`, of `opcode`."""
    if _PUSH_SIZES[opcode]:
        record_push(state, context, entry, pack_site(context, entry), to_int64(_PUSH_SIZES[opcode]))
    elif opcode == TXS:
        _apply_stack_switch(state, entry)
    if _IS_ABSOLUTE_JUMP[opcode] and unlikely((entry.operand >= OS_ROM_START) & (entry.pc < OS_ROM_START)):
        _check_os_entry(state, context, entry)
