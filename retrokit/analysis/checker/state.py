"""The structs of the compiled checker. Field names use these terms:

- A *timestamp* (`*_at`) counts trace entries.
- A *step* (`*_step`) counts the instructions of one kind of code, so interrupts do not advance it.
- A *site* (`*_site`) packs the fields of `messages.Site`.
- *User code* is code outside the OS and QUICK's runtime, which are *system code*.
- A *live range* lasts from a store to the last read, by the same kind of code, that expects the stored value.
"""

from enum import IntEnum
from typing import Annotated

import numpy as np
from numpy.typing import NDArray

from retrokit.analysis.memory_map import ADDRESS_SPACE_SIZE
from retrokit.jit.structs import Byte, ByteArray, Int64Array, Word
from retrokit.trace.buffer import KIND_COUNT
from retrokit.trace.call_stack import CallStack

# Powers of two: compiled code masks its indices with them.
MAX_CONTEXT_COUNT = 16
MAX_ACCESSED_COUNT = 1 << 14
MAX_VIOLATION_COUNT = 256
VISIBLE_REGISTER_COUNT = 32

CHACTL_INDEX, CHBASE_INDEX = 30, 31  # among the visible registers, after those of GTIA
IS_CODE_BYTE = 0x100  # in `CheckerState.code_bytes`

# Bits of `AccessRecord.flags`. The first five are cleared for each invocation of a handler.
READ_BEFORE_WRITE, WRITTEN, READ_BACK, READ_AS_POINTER, WRITTEN_DIRECTLY = 1, 2, 4, 8, 16
READ_INTACT, READ_CLOBBERED = 32, 64  # since the last store, a read found the stored value; found a handler's value
LIVE_AS_POINTER = 128
PARTIAL_WRITE, PARTIAL_READ = 256, 512  # an access to one byte of a word, whose other byte may follow
WRITE_CHANGED_VALUE = 1024


class ViolationKind(IntEnum):
    """What compiled code has detected. messages.py maps each kind to a rule."""

    SCRATCH = 0
    LATENT_SCRATCH = 1  # no value was clobbered in this run, but only timing prevented it
    REGISTERS = 2
    STACK = 3
    RETURNS_BY_RTS = 4
    DECIMAL = 5
    REENTERED = 6
    TORN_WRITE = 7
    TORN_READ = 8
    # instruction_messages.py explains the rest.
    ARRAY_READ = 9
    ARRAY_WRITE = 10
    CODE_STORE = 11
    UNINITIALIZED = 12
    STACK_OVERFLOW = 13
    OS_ENTRY = 14
    JITTER = 15


class Violation:
    """A fault as compiled code reports it. messages.py shows what the sites and values mean for each kind."""

    kind: int
    cycle: int
    handler_kind: int
    interrupted_kind: int
    address: int
    handler_site: int
    interrupted_site: int
    other_site: int
    value_before: int
    value_after: int


class ExecutionContext:
    """The main program, or one invocation of a handler."""

    kind: int
    call_depth: int  # of its frame in the call stack
    started_at: int
    start_cycle: int
    interrupted_stack_pointer: int
    interrupted_registers: int  # A, X and Y, packed
    entry_pc: int  # its first instruction in user code, or 0
    entry_stack_pointer: int
    deferred_entry_pc: int  # the first such instruction in the deferred part of a VBI
    user_pc: int  # its latest instruction in user code
    top_level_pc: int  # its latest instruction in user code outside any subroutine
    overlay_set: int  # `CheckerState.overlay_set` at its latest instruction
    first_accessed_index: int  # into `CheckerState.accessed_addresses`
    interrupted_site: int
    backward_jump_step: int
    is_deferred: int  # in the part of a VBI that the OS skips while CRITIC or the I flag is set
    has_switched_stack: int
    is_clobbered: int  # a nested handler has been reported for corrupting this context's registers or stack
    has_undefined_register: int
    shadows: Annotated[Int64Array, (int, 8)]  # of the registers and flags; see compiled/uninitialized.py
    last_registers: int
    last_site: int
    register_change_sites: Annotated[Int64Array, (int, 3)]  # of the last change to A, X and Y
    has_set_decimal: int
    decimal_site: int
    last_address: int
    store_count: int
    branch_step: int
    carry_sources: int  # the two addresses from which the carry was computed, packed
    accumulator_source: int  # the address from which A was loaded
    carry_in_step: int  # of the last instruction that consumed a computed carry
    last_store_address: int
    flag_changed_at: int  # when the main program changed the byte that this handler has just read
    flag_read_step: int
    ordered_after: int  # the latest `flag_changed_at` of a byte that this handler has branched on
    torn_read: Violation  # reported unless the read is retried
    torn_read_step: int  # 0 if no torn read is pending
    pending_violation: Violation  # reported unless the handler returns correctly within `pending_timeout_steps`
    pending_timeout_steps: int  # 0 if no violation is pending


class AccessRecord:
    """The accesses of one kind of code to one address."""

    context_started_at: int  # identifies the last invocation that accessed the address
    flags: Annotated[int, np.uint16]
    original_value: Byte  # before the first store of this invocation
    written_value: Byte
    enabled_interrupt_mask: Byte  # at the end of the last live range
    intact_range_count: Byte
    clobbered_range_count: Byte
    observed_change_count: Byte  # changes by handlers that were read in this live range
    written_at: int
    write_site: int
    # The fields above are all that an indexed store of the main program uses, so that it touches one cache line.
    write_cycle: int
    write_step: int
    store_count_at_write: int
    ordered_after: int  # `ExecutionContext.ordered_after` at the first store of this invocation
    read_at: int
    read_step: int
    read_site: int
    store_count_at_read: int
    live_until: int
    live_write_site: int
    live_read_site: int
    first_read_cycle: int  # of this invocation
    first_read_site: int
    latent_race_count: int


class ByteRecord:
    """What all kinds of code have done to one address."""

    changed_at: int  # when a handler last returned with the byte changed
    changed_cycle: int
    clobbered_at: int  # the same, if the handler used the byte as scratch
    used_as_scratch_at: int  # like `clobbered_at`, but also if the final value equalled the original one
    consumed_at: int  # when a handler that used the byte as input last returned
    consumed_cycle: int
    changed_site: int
    consumed_site: int
    main_changed_at: int
    changed_by_kind: Byte
    consumed_by_kind: Byte
    value: Byte
    is_shared: Byte  # deliberately, so the scratch rule does not apply
    is_pointer: Byte  # in the handler that last clobbered it
    reported_mask: Annotated[int, np.uint16]  # one bit for each `ViolationKind`


class ArrayBounds:
    """The addresses that one indexed instruction must not access: `excluded_size` bytes from `end`, with wrapping."""

    end: Word
    excluded_size: Word  # 0 if its array is unknown
    operand: Word  # as assembled


class RegisterWrite:
    """A DLI's write that has changed a visible register."""

    site: int  # 0 once it has been checked
    cycle: int
    address: int
    register: int
    handler_address: int
    previous_value: int


class WritePosition:
    """The last time that a DLI changed one register on one scanline."""

    cycle: int
    pc: Word
    line_cycle: Byte
    move_count: Byte  # how often `line_cycle` has changed visibly


class CheckerState:
    """All data of the compiled checker."""

    timestamp: int
    is_context_unknown: int  # after a state restore, until the next VBI
    level: int  # index of the running context in `contexts`
    system_code_mask: int  # the address flags of system code; includes OS_CODE only while the ROM is mapped
    nmien: int
    critic: int
    enabled_interrupt_masks: Annotated[Int64Array, (int, 2)]  # derived from those two; indexed by the I flag
    has_counted: int  # set when a count of accesses changes, which shows that a repeated iteration has an effect
    accessed_count: int
    violation_count: int
    step_counts: Annotated[Int64Array, (int, KIND_COUNT)]
    interrupted_by_masks: Annotated[Int64Array, (int, KIND_COUNT)]  # by kind: the kinds that have interrupted it
    torn_vector: Violation  # a jump through a half-written vector; reported if the handler then fails
    torn_vector_level: int  # 0 if there is none
    frame_cycles: int
    register_write: RegisterWrite
    register_values: Annotated[ByteArray, (np.uint8, VISIBLE_REGISTER_COUNT)]
    push_sites: Annotated[Int64Array, (int, 256)]  # by stack address
    call_stack: CallStack
    contexts: Annotated[list[ExecutionContext], (ExecutionContext, MAX_CONTEXT_COUNT)]
    violations: Annotated[list[Violation], (Violation, MAX_VIOLATION_COUNT)]
    accessed_addresses: Annotated[Int64Array, (int, MAX_ACCESSED_COUNT)]  # by the running handlers, as a stack
    address_flags: Annotated[ByteArray, (np.uint8, ADDRESS_SPACE_SIZE + 2)]  # an operand can extend past $FFFF
    overlay_set: int  # identifies the overlays that are loaded
    write_positions: Annotated[list[WritePosition], (WritePosition, 256 * VISIBLE_REGISTER_COUNT)]
    array_bounds: Annotated[list[ArrayBounds], (ArrayBounds, ADDRESS_SPACE_SIZE)]  # by the instruction's address
    code_bytes: Annotated[NDArray[np.uint16], (np.uint16, ADDRESS_SPACE_SIZE)]  # IS_CODE_BYTE + its value, or 0
    shadows: Annotated[NDArray[np.uint32], (np.uint32, ADDRESS_SPACE_SIZE)]  # see compiled/uninitialized.py
    undefined_read_sites: Annotated[Int64Array, (int, ADDRESS_SPACE_SIZE)]  # the last read of each unwritten byte
    byte_records: Annotated[list[ByteRecord], (ByteRecord, ADDRESS_SPACE_SIZE)]
    access_records: Annotated[list[AccessRecord], (AccessRecord, ADDRESS_SPACE_SIZE * KIND_COUNT)]


class Crossing:
    """A display list instruction at which an ANTIC counter wraps instead of reaching the address `boundary`."""

    block_size: int
    boundary: int
    address: int
    scanline: int
    origin_address: int  # of the first instruction of the list, or of the last one that loaded a screen address
    start_address: int  # of the list or of the screen data


class CrossingList:
    """The crossings of one display list, which has at most one instruction for each scanline."""

    items: Annotated[list[Crossing], (Crossing, 256)]
