"""The structs, enums and constants that the debugger's compiled code shares with Python."""

from enum import IntEnum
from typing import Annotated

import numpy as np
from numpy.typing import NDArray

from retrokit.jit.structs import ByteArray, Int64Array
from retrokit.trace.call_stack import MAX_CALL_DEPTH, CallStack

MAX_PROBE_COUNT = 1 << 12
MAX_BYTECODE_LENGTH = 1 << 14
VM_STACK_SIZE = 1 << 8

# Special line IDs: code that steps skip (the OS, the runtime), and code without source.
HIDDEN_LINE, NO_SOURCE_LINE = 0, -1

UNKNOWN_BYTE = -1
# Added to a hardware register's address to select its last written value instead of its read value.
WRITE_REGISTER_OFFSET = 0x10000
# In an address that the VM loads, the bits from BANK_SHIFT are 0, a bank + BANK_BIAS, or a segment + SEGMENT_BIAS.
BANK_SHIFT, BANK_BIAS, SEGMENT_BIAS = 17, 2, 0x1000
MAX_BANKED_BYTE_COUNT = 1024


class VmOp(IntEnum):
    """An operation of the expression VM. Bytecode is a sequence of (operation, argument) pairs in postfix order."""

    END = 0
    PUSH_CONSTANT = 1
    PUSH_INPUT = 2
    LOAD = 3  # argument: size in bytes, negated for sign extension
    ADD = 4
    SUBTRACT = 5
    MULTIPLY = 6
    DIVIDE = 7
    MODULO = 8
    SHIFT_LEFT = 9
    SHIFT_RIGHT = 10
    BIT_AND = 11
    BIT_OR = 12
    BIT_XOR = 13
    COMPARE = 14  # argument: mask of the orderings that yield 1 (less 1, equal 2, greater 4)
    SKIP_IF_FALSE = 15  # argument: number of bytecode items to skip; the tested value stays on the stack
    SKIP_IF_TRUE = 16


class VmInput(IntEnum):
    """The index of a value, other than memory, that an expression can read."""

    A = 0
    X = 1
    Y = 2
    S = 3
    P = 4
    PC = 5
    CYCLES = 6
    CONTEXT = 7
    VALUE = 8


class VmStatus(IntEnum):
    """The result status of running bytecode."""

    OK = 0
    NEEDS_MEMORY = 1
    DIVIDED_BY_ZERO = 2


class VmState:
    """The state of the expression VM. `memory` is a partial copy that is valid below `valid_memory_end`."""

    result: int  # the value, or the missing address after NEEDS_MEMORY
    valid_memory_end: int
    inputs: Annotated[Int64Array, (int, 16)]
    stack: Annotated[Int64Array, (int, VM_STACK_SIZE)]
    bytecode: Annotated[Int64Array, (int, MAX_BYTECODE_LENGTH)]
    memory: Annotated[NDArray[np.int16], (np.int16, 2 * WRITE_REGISTER_OFFSET)]  # byte values, or UNKNOWN_BYTE
    banked_byte_count: int
    banked_bytes: Annotated[Int64Array, (int, MAX_BANKED_BYTE_COUNT)]  # each is its address * 256 + its value


class Trigger(IntEnum):
    """The event that a probe matches. EXECUTE, READ and WRITE are also the flag bits of an `AccessMap`."""

    EXECUTE = 1
    READ = 2
    WRITE = 4
    ACCESS = READ | WRITE
    LAST_WRITE = 8 | WRITE  # records the cycle of the write without stopping
    HANDLER = 16
    SCANLINE = 32


class Probe:
    """The compiled form of a `StopCondition`, with its match state. `first` and `last` are inclusive."""

    trigger: int
    first: int
    last: int
    condition_offset: int  # offset of the condition's bytecode, or 0 if unconditional
    is_multibyte: int  # the accesses of one source line to this number count as one hit
    is_pending: int  # an access has matched; the stop comes before a later trace entry
    needs_confirmation: int  # the condition reads a byte that only the machine can supply
    hit_cycle: int
    skipped_hit_count: int  # hits outside the context of the current step
    access_cycle: int
    access_pc: int
    access_context: int
    access_is_write: int
    access_value: int


class StepMode(IntEnum):
    """The granularity of a step. INTO and OVER step by source line."""

    NONE = 0
    INSTRUCTION = 1
    INTO = 2
    OVER = 3
    OUT = 4


class StepTarget:
    """The end condition of a step, relative to the call stack at its start."""

    mode: int
    is_reverse: int
    has_moved: int
    step_timeout_cycle: int  # after this cycle, the next iteration of a loop within the line ends the step
    call_depth: int
    interrupt_depth: int
    # Identifies the call frames that were active at the start.
    frame_entry_cycles: Annotated[Int64Array, (int, MAX_CALL_DEPTH + 1)]


class FrameProgress:
    """The last executed line and instruction of one call frame and, for an interrupt frame, its cycle counts."""

    line_id: int
    pc: int
    handler_address: int  # where the interrupt last passed from the OS to a line of the program
    is_entering_handler: int  # the handler's first line has not been reached yet
    program_cycles: int
    os_cycles: int


class ExecutionPosition:
    """All state derived from the earlier trace that affects where execution stops."""

    call_stack: CallStack
    progress: Annotated[list[FrameProgress], (FrameProgress, MAX_CALL_DEPTH + 1)]
    os_start: int  # $10000 while the OS ROM is switched out
    last_cycle: int
    portb: int  # with the next field, a `BankSelection`
    cartridge_setting: int


class ScanState:
    """The state of the trace scan. `position` must be the first field: it is saved and restored by address."""

    position: ExecutionPosition
    step_target: StepTarget
    ignore_before_cycle: int
    finds_last_stop: int  # record each stop in `last_stop_cycle` and continue
    last_stop_cycle: int
    stop_cycle: int
    is_stop_confirmed: int
    is_step_complete: int
    trigger_mask: int  # union of all probes' triggers
    has_pending_probe: int
    has_conditions: int
    rom_start: int
    scanline_count: int
    probe_count: int
    probes: Annotated[list[Probe], (Probe, MAX_PROBE_COUNT)]
    address_triggers: Annotated[ByteArray, (np.uint8, 0x10000)]
    line_ids: Annotated[NDArray[np.int32], (np.int32, 0x10000)]
    # Indexed by line ID; all lines of a macro that is stepped over share one statement ID.
    statement_ids: Annotated[NDArray[np.int32], (np.int32, 0x20000)]
    vm: VmState


class AccessMap:
    """The `Trigger` bits of all accesses to each address during one history segment."""

    flags: Annotated[ByteArray, (np.uint8, 0x10000)]
