"""Compiled code that reconstructs the call stack from the trace.

A frame is popped when control transfers while its return address is no longer on the 6502 stack. A routine may
therefore pull that address and push it back, discard it, or jump with RTS, and a program may reset the stack pointer.
"""

import numpy as np

from retrokit.isa import OPCODE_BY_INSTRUCTION, Mode
from retrokit.jit.decorators import inline, to_int64
from retrokit.machine.state import TraceEntry, TraceEvent
from retrokit.trace.call_stack import BREAK, MAX_CALL_DEPTH, SUBROUTINE, CallStack

BRK, RTI, RTS = (OPCODE_BY_INSTRUCTION[mnemonic, Mode.IMPLIED] for mnemonic in ("brk", "rti", "rts"))
JSR, JMP = (OPCODE_BY_INSTRUCTION[mnemonic, Mode.ABSOLUTE] for mnemonic in ("jsr", "jmp"))
JMP_INDIRECT = OPCODE_BY_INSTRUCTION["jmp", Mode.INDIRECT]

_IS_TRANSFER = np.isin(np.arange(256), (BRK, RTI, RTS, JSR, JMP, JMP_INDIRECT)).astype(np.uint8)


@inline
def _pop_frames(stack: CallStack, stack_pointer: int) -> int:
    """Pop the frames that were entered at or below `stack_pointer`, and return the change in depth."""
    old_depth = stack.depth
    while stack.depth > 0 and stack.frames[stack.depth & MAX_CALL_DEPTH].stack_pointer <= stack_pointer:
        stack.interrupt_depth = stack.frames[stack.depth & MAX_CALL_DEPTH].outer_interrupt_depth
        stack.depth -= 1
    return stack.depth - old_depth


@inline
def _push_frame(stack: CallStack, entry: TraceEntry, event: int) -> int:
    if stack.depth == MAX_CALL_DEPTH:
        return 0
    stack.depth += 1
    frame = stack.frames[stack.depth & MAX_CALL_DEPTH]
    frame.event, frame.call_site, frame.entry_address, frame.stack_pointer = event, entry.pc, entry.address, entry.s
    frame.entry_cycle, frame.outer_interrupt_depth = entry.cycle, stack.interrupt_depth
    if event != SUBROUTINE:
        stack.interrupt_depth = stack.depth
    return 1


@inline
def may_transfer_control(opcode: int) -> bool:
    """Return whether `update_call_stack` needs an entry with `opcode`. An interrupt has the opcode of BRK."""
    return bool(_IS_TRANSFER[opcode & 0xFF])


@inline
def update_call_stack(stack: CallStack, entry: TraceEntry) -> int:
    """Apply `entry` to `stack`. Return 1 if it pushed a frame, -n if it popped n frames, or 0.

    Popped frames remain readable until the next push.
    """
    opcode, s = to_int64(entry.opcode), to_int64(entry.s)
    if not may_transfer_control(opcode):
        return 0
    if opcode == JSR:
        _pop_frames(stack, s)
        return _push_frame(stack, entry, SUBROUTINE)
    if opcode == RTS:
        return _pop_frames(stack, s + 2)
    if opcode | JMP ^ JMP_INDIRECT == JMP_INDIRECT:  # absolute or indirect JMP
        return _pop_frames(stack, s)
    if opcode == RTI:
        handler, old_depth = stack.frames[stack.interrupt_depth & MAX_CALL_DEPTH], stack.depth
        if not stack.interrupt_depth or handler.stack_pointer > s + 3:
            return _pop_frames(stack, s + 3)
        stack.depth, stack.interrupt_depth = stack.interrupt_depth - 1, handler.outer_interrupt_depth
        return stack.depth - old_depth
    if entry.event == TraceEvent.RESET:
        return _pop_frames(stack, 0x100)
    return _push_frame(stack, entry, to_int64(entry.event) if entry.event else BREAK)
