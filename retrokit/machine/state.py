"""The complete machine state, as one struct without pointers.

Time has three units. A *cycle* is a tick of the machine clock: either absolute since power-on, or 0 to 113 within a
scanline, which is what a parameter named `cycle` means in the chips' code. A *CPU cycle* counts only the cycles that
the CPU receives, so it excludes DMA and WSYNC stalls. A *color clock* is 0 to 227 within a scanline. PMG means players
and missiles.
"""

from enum import IntEnum, IntFlag
from typing import Annotated

import numpy as np

from retrokit.jit.structs import Byte, ByteArray, Int64Array, Word

NO_DEADLINE = 1 << 60

CYCLES_PER_LINE = 114
COLOR_CLOCKS_PER_LINE = 228
FIRST_VISIBLE_LINE, VBLANK_LINE = 8, 248
FIRST_VISIBLE_COLOR_CLOCK = 32
VISIBLE_LINE_COUNT, VISIBLE_COLOR_CLOCK_COUNT = 240, 192
FRAMEBUFFER_STRIDE = 2 * VISIBLE_COLOR_CLOCK_COUNT  # bytes per row
LINE_BUFFER_SIZE = 48
BACK_BUFFER_STRIDE = FRAMEBUFFER_STRIDE + 32  # the margin absorbs the renderer's overrun past a span

# `Machine.memory` starts with the CPU's 64 KB address space. Banks are copied into it from the backing stores at these
# offsets.
SHADOW_RAM = 0x10000  # backing store of main RAM from $4000 up, valid while another bank is mapped over it
EXTENDED_RAM = SHADOW_RAM + 0xC000
OS_ROM = EXTENDED_RAM + 0x100000
BASIC_ROM = OS_ROM + 0x4000
CARTRIDGE_ROM = BASIC_ROM + 0x2000
FLASH_IDENTITY = CARTRIDGE_ROM + 0x200000  # what a flash chip outputs instead of its data while it identifies itself
MEMORY_END = FLASH_IDENTITY + 0x800
FLASH_BLOCK_BITS, FLASH_BLOCK_COUNT = 12, 256  # writes to flash are tracked in blocks of 4 KB

# Bits of `DerivedState.page_flags`: a write to a flagged page goes through `bus.write_bus`.
PAGE_ROM, PAGE_HARDWARE, PAGE_SCREEN, PAGE_FONT = 1, 2, 4, 8
# Bits of `Machine.code_flags`: the CPU loop exits before an instruction at a flagged address.
# CODE_INSTRUMENTED marks instructions whose bytes may extend into chip registers or past $FFFF.
CODE_TRAP, CODE_OS_TRAP, CODE_GUARDED, CODE_INSTRUMENTED = 1, 2, 4, 8

# PORTB selects the memory banks.
PORTB_ADDRESS = 0xD301
PORTB_OS_ENABLED, PORTB_BASIC_DISABLED, PORTB_SELF_TEST_DISABLED = 0x01, 0x02, 0x80
PORTB_CPU_BANK_DISABLED, PORTB_ANTIC_BANK_DISABLED = 0x10, 0x20
EXTENDED_BANK_BY_PORTB = np.array(  # the bank number is bits 2, 3, 5, 6, 1 and 7, as far as the machine has banks
    [portb >> 2 & 3 | portb >> 3 & 12 | portb << 3 & 16 | portb >> 2 & 32 for portb in range(256)], np.int64
)
# The mode of CA2 or CB2 in a PIA control register. CB2 low asserts the serial command line.
PIA_LINE_MODE_MASK, PIA_LINE_PULSED, PIA_LINE_LOW, PIA_LINE_HIGH = 0x38, 0x28, 0x30, 0x38
# Fields of DMACTL. Player DMA implies missile DMA.
DMACTL_WIDTH_MASK, DMACTL_MISSILES, DMACTL_PLAYERS, DMACTL_SINGLE_LINE, DMACTL_DISPLAY_LIST = 0x03, 4, 8, 0x10, 0x20
DMACTL_PMG_MASK = DMACTL_MISSILES | DMACTL_PLAYERS

# GTIA register numbers, which index `Gtia.written_values`.
GRAFP0, GRAFM, COLPM0, COLBK, PRIOR, VDELAY, GRACTL, HITCLR, CONSOL = 13, 17, 18, 26, 27, 28, 29, 30, 31
# Indices in `Gtia.register_groups`. The first three hold one byte per player, then one or four bytes for the missiles.
POSITIONS, SIZES, SHAPES, COLORS, MODES = range(5)

TRACE_CAPACITY = 1 << 15
MAX_REPEATED_ENTRY_COUNT = 256  # the longest iteration that a REPEAT entry can refer to
# The CPU loop checks the trace's length only between lines, and after the iterations that follow a REPEAT entry.
TRACE_DRAIN_THRESHOLD = TRACE_CAPACITY - 4 * MAX_REPEATED_ENTRY_COUNT
TRACE_DRAIN_INTERVAL_FRAMES = 3  # a traced run also stops when the frame number reaches a multiple of this
SOUND_LOG_CAPACITY = 1 << 14
SERIAL_QUEUE_CAPACITY = 1 << 10
DMA_CACHE_CAPACITY = 1 << 10
POLY9_PERIOD = (1 << 9) - 1
POLY17_PERIOD = (1 << 17) - 1
SPEAKER_REGISTER = 16  # the console speaker's register number in the sound log
SECOND_POKEY_REGISTER_BASE = 32  # added to the second POKEY's register numbers in the sound log
SECOND_POKEY_ADDRESS_BIT = 0x10


class StopReason(IntEnum):
    """The reason that a run returned."""

    DEADLINE = 1
    TRAP = 2
    JAM = 3
    SERIAL = 4
    LOG_FULL = 5


class TraceEvent(IntEnum):
    """What a trace entry records."""

    INSTRUCTION = 0
    IRQ = 1
    DLI = 2
    VBI = 3
    RESET = 4
    # The previous `operand` entries, an iteration without calls, were executed `address` more times. `value` is 0 for
    # an idle loop, and 1 for a delay loop, which counts a register down.
    REPEAT = 5


class TraceMode(IntEnum):
    """What the trace records. Each mode has all the information of the previous one."""

    OFF = 0
    # Idle loops are REPEAT entries, and the `cycle` of up to two iterations after each is approximate. Frames are not
    # rendered until the run ends.
    COMPACT = 1
    FULL = 2  # one entry for each instruction and interrupt


class Optimization(IntFlag):
    """Optimizations that must not change the machine state. Tests compare runs with and without each."""

    FAST_CPU = 1
    IDLE_LOOPS = 2
    SCANLINE_CACHE = 4
    FRAME_SKIP = 8
    DMA_SCHEDULE_CACHE = 16
    LAZY_TIMERS = 32
    SCANLINE_BATCHING = 64
    VECTOR_SIGNAL = 128


class FlashState(IntEnum):
    """A flash chip's position in a command sequence. The values are written into saved states."""

    READY = 0
    UNLOCKING = 1
    UNLOCKED = 2
    PROGRAMMING = 3
    ERASE_READY = 4
    ERASE_UNLOCKING = 5
    ERASE_UNLOCKED = 6
    ERASING = 7


class Control:
    """Host-controlled settings and the hardware configuration."""

    end_cycle: int
    stop_reason: int
    optimizations: int
    is_rendering: int
    trace_mode: int
    is_logging_sound: int
    is_monitoring_serial: int
    is_isolated: int  # DMA and interrupts are disabled
    has_flat_memory: int  # 64 KB of RAM and no chips
    is_logging_bus: int
    guard_table_address: int
    guard_minimum: int
    lines_per_frame: int
    extended_bank_count: int
    second_pokey_mask: int  # SECOND_POKEY_ADDRESS_BIT on a stereo machine, otherwise 0


class DerivedState:
    """Values derived from the machine state. Snapshots omit them, and a restore rebuilds them."""

    deadline: int  # CPU cycle at which the CPU loop must exit
    next_event_cycle: int  # absolute cycle before which only beam events can interrupt the CPU loop
    batch_line_count: int  # lines from the current one that differ only in row and PMG data; 0 if invalidated
    playfield_version: int  # identifies the batch's playfield inputs; 0 until they have been compared
    last_playfield_version: int
    dma_schedule_index: int
    dma_schedule_count: int
    is_sampling_bus: int
    taken_event: int  # the TraceEvent that the last interrupt sequence served
    cache_generation: int  # incremented to invalidate the scanline cache
    can_skip_idle_loops: int
    catch_up_cpu_cycle: int  # after skipped iterations, the CPU runs to here without the scheduler
    loop_iteration_count: int
    loop_registers: int
    loop_start_cpu_cycle: int
    loop_period_cycles: int
    loop_stable_cycle: int  # absolute cycle at which a register that the idle loop reads changes
    page_flags: Annotated[ByteArray, (np.uint8, 256)]
    font_versions: Annotated[Int64Array, (int, 64)]
    # Per color clock: players in bits 0 to 3, missiles in bits 4 to 7.
    pmg_pixels: Annotated[ByteArray, (np.uint8, 256)]
    dirty_rows: Annotated[ByteArray, (np.uint8, VISIBLE_LINE_COUNT)]


class CpuState:
    """The CPU's registers and interrupt lines between instructions."""

    a: int
    x: int
    y: int
    s: int
    p: int
    pc: int
    cpu_cycle: int
    jammed: int
    is_reset_pending: int
    last_poll: int  # cpu_cycle << 2 | kind of interrupt poll, for the last instruction that polled irregularly
    reported_trap: int  # cpu_cycle << 16 | pc of the last trap that stopped a run
    nmi_cpu_cycle: int  # first instruction boundary that takes the NMI
    nmi_event: int
    irq_sources: int
    irq_start_cpu_cycle: int  # first instruction boundary that sees the IRQ line asserted
    irq_end_cpu_cycle: int  # first instruction boundary that sees it released


class Beam:
    """The beam position and its relation to CPU cycles."""

    current_cycle: int  # absolute; the scheduler updates it, the CPU loop does not
    frame: int
    line: int
    line_start_cycle: int
    first_cpu_cycle: int  # of the current line
    end_cpu_cycle: int
    stall_cpu_cycle: int  # first CPU cycle that WSYNC delays
    stall_end_cycle: int
    bus_sample_cycle: int  # line cycle from which a chip samples the CPU's data bus
    bus_values: Annotated[ByteArray, (np.uint8, 128)]  # indexed by line cycle


class Antic:
    """ANTIC's registers and display list position."""

    dmactl: int
    chactl: int
    dlist: int
    hscrol: int
    vscrol: int
    pmbase: int
    chbase: int
    nmien: int
    nmist: int
    line_status: int  # the current line's interrupt, as an NMIST bit
    is_status_pending: int  # `line_status` is not yet latched in `nmist`
    is_nmi_raised: int  # on the current line
    frame_dlist: int  # for tools: start address of the last display list, or of the next if the program has set it
    instruction: int
    scan_address: int
    row: int
    last_row: int
    is_first_row: int
    has_mode_line_ended: int  # the next scanline starts a new instruction
    is_scrolling: int
    is_entering_scroll: int
    is_leaving_scroll: int
    is_waiting_for_vblank: int
    mode: int  # 0 in vertical blank
    phantom_cycle: int  # line cycle on which GTIA latches the bus as player 0's data; 0 if none
    dma_key: int
    change_count: int
    changes: Annotated[Int64Array, (int, 64)]  # mid-line changes: cycle << 5 | width and horizontal scroll


class Playfield:
    """ANTIC's line buffer and the signal generated from it."""

    is_loading: int
    fetch_count: int  # fetches completed on this line
    emitted_cell_count: int  # fetched bytes converted to signal
    emitted_color_clock: int  # end of the generated signal
    settings: int  # CHBASE, CHACTL, fine scroll and width in effect at `emitted_color_clock`, one byte each
    line_buffer: Annotated[ByteArray, (np.uint8, 64)]
    signal: Annotated[ByteArray, (np.uint8, 272)]  # per color clock, the code that ANTIC sends to GTIA: 0 or 4 to 7


class Gtia:
    """GTIA's registers, shift registers and pending writes."""

    is_active: int  # not in vertical blank
    is_hires: int
    rendered_color_clock: int  # end of the rendered part of the line
    log_count: int
    applied_count: int
    has_logged_shape: int
    shifters: int  # one byte per player and missile
    phases: int  # one byte each: color clocks for which the shifter's top bit has been output
    collision_bits: int  # one byte each: playfields in bits 0 to 3, players in bits 4 to 7
    latched_triggers: int
    # Values in effect at `rendered_color_clock`; indexed by POSITIONS to MODES.
    register_groups: Annotated[Int64Array, (int, 5)]
    written_values: Annotated[ByteArray, (np.uint8, 32)]
    write_log: Annotated[Int64Array, (int, 128)]  # color_clock << 16 | register << 8 | value


class Pokey:
    """POKEY's registers and timers. All cycles are absolute."""

    next_event_cycle: int  # first cycle on which the IRQ line or the serial port may change
    audctl: int
    skctl: int
    irqen: int
    irq_latches: int
    error_bits: int
    kbcode: int
    init_change_cycle: int  # when POKEY last entered or left initialization mode
    noise_start_cycle: int
    pot_scan_start_cycle: int
    written_values: Annotated[ByteArray, (np.uint8, 16)]
    underflow_cycles: Annotated[Int64Array, (int, 4)]  # next underflow of each timer
    remaining_ticks: Annotated[Int64Array, (int, 4)]  # of a timer that is stopped or clocked by another timer
    restart_cycles: Annotated[Int64Array, (int, 4)]


class SecondPokey:
    """The second POKEY of a stereo machine. The fields are like those of `Pokey`."""

    init_change_cycle: int
    noise_start_cycle: int
    written_values: Annotated[Int64Array, (int, 16)]
    mirrored_volume_count: int  # on a mono machine: writes of a nonzero volume that were meant for this chip


class SerialPort:
    """POKEY's serial shift registers and the bytes exchanged with devices."""

    serout: int
    is_serout_full: int
    out_shifter: int
    out_bit_count: int
    out_level: int
    out_phase: int
    out_shift_cycle: int  # absolute cycle of the next shift, set by the timer underflow
    out_start_cycle: int
    serin: int
    in_shifter: int
    in_bit_count: int
    in_phase: int
    is_input_active: int
    in_idle_cycle: int
    queue_head: int
    queue_tail: int
    sent_count: int
    sent_bytes: Annotated[Int64Array, (int, 16)]  # cycles_per_bit << 8 | byte
    queue: Annotated[Int64Array, (int, SERIAL_QUEUE_CAPACITY)]  # bytes from devices, encoded like `sent_bytes`
    queue_start_cycles: Annotated[Int64Array, (int, SERIAL_QUEUE_CAPACITY)]


class Pia:
    """The PIA's registers, indexed by port."""

    outputs: Annotated[Int64Array, (int, 2)]
    directions: Annotated[Int64Array, (int, 2)]
    controls: Annotated[Int64Array, (int, 2)]
    edges: Annotated[Int64Array, (int, 2)]  # last transition of CA2 or CB2 while it was an output


class Inputs:
    """The state of the controllers and the keyboard."""

    sticks: int  # port A's bit layout, but active high
    triggers: int
    console: int
    key: int  # key code, or -1 if no key is pressed
    shift: int
    break_key: int
    paddles: Annotated[ByteArray, (np.uint8, 8)]


class Banking:
    """The current memory mapping."""

    cartridge_setting: int
    # Per 16 KB: offset of ANTIC's view in `memory`, relative to the CPU's.
    antic_offsets: Annotated[Int64Array, (int, 4)]
    source_offsets: Annotated[Int64Array, (int, 32)]  # per 2 KB: the backing store that the CPU's view was copied from


class Flash:
    """The command state of the cartridge's flash chips, of which there are at most two."""

    states: Annotated[Int64Array, (int, 2)]  # a FlashState
    is_identifying: Annotated[Int64Array, (int, 2)]
    last_write_cycle: int  # absolute
    modified_blocks: Annotated[ByteArray, (np.uint8, FLASH_BLOCK_COUNT)]  # nonzero if written since power-on


class FlashGeometry:
    """The fields of `cartridge_types.FlashChip`. `size` is 0 for a cartridge without flash."""

    size: int
    sector_size: int
    command_address_mask: int


class CartridgePort:
    """The cartridge's bank switching at $D500 to $D5FF. A setting is the byte written or the low address byte."""

    selects_by_value: int
    is_readable: int
    has_rom_window: int
    lock_mask: int
    write_enable_mask: int
    flash_chip: FlashGeometry
    has_new_writes: int  # set by a write to flash, and cleared by the host
    decoded_addresses: Annotated[ByteArray, (np.uint8, 256)]
    bank_offsets: Annotated[Int64Array, (int, (256, 4))]  # by setting and 4 KB window from $8000: image offset, or -1


class DmaSchedule:
    """The owner of the bus on each cycle of a scanline. A slot is a cycle that the CPU receives."""

    key: int
    changes: int
    slot_count: int
    regular_fetch_count: int  # leading fetches that are evenly spaced and read memory
    early_fetch_count: int  # fetches while the line buffer's address is still held in reset
    ring: int  # the DMA clock's shift register at the end of the line
    bus_sample_cycle: int
    cycle_of_slot: Annotated[ByteArray, (np.uint8, 128)]
    slots_before: Annotated[ByteArray, (np.uint8, 128)]
    # Of each character name; the related fetches follow at fixed delays.
    fetch_cycles: Annotated[ByteArray, (np.uint8, 128)]
    fetches_before: Annotated[ByteArray, (np.uint8, 128)]
    is_undriven: Annotated[ByteArray, (np.uint8, 128)]  # per cycle: the playfield fetch latches the CPU's bus value


class ScanlineCacheEntry:
    """The inputs and results of the last rendering of a scanline."""

    has_pixels: int
    collision_bits: int
    playfield_version: int
    inputs: Annotated[Int64Array, (int, 46)]


class TraceEntry:
    """One instruction or interrupt. `cycle` is absolute, and the registers are those before execution."""

    cycle: int
    pc: Word
    operand: Word
    address: Word
    opcode: Byte
    event: Byte
    a: Byte
    x: Byte
    y: Byte
    s: Byte
    p: Byte
    value: Byte
    previous_value: Byte
    cycles: Byte


class SoundLogEntry:
    """One write to POKEY or the console speaker, at an absolute `cycle`."""

    cycle: int
    register: int
    value: int


class LogCounts:
    """The number of entries in each log."""

    trace: int
    sound: int
    bus: int


class Machine:
    """The root struct, passed to every compiled function."""

    control: Control
    derived: DerivedState
    log_counts: LogCounts
    # A snapshot contains everything from `cpu` to the end of the RAM, modified flash and both pixel buffers.
    cpu: CpuState
    beam: Beam
    antic: Antic
    playfield: Playfield
    gtia: Gtia
    pokey: Pokey
    second_pokey: SecondPokey
    pia: Pia
    inputs: Inputs
    banking: Banking
    flash: Flash
    serial: SerialPort
    memory: Annotated[ByteArray, (np.uint8, MEMORY_END)]
    framebuffer: Annotated[ByteArray, (np.uint8, VISIBLE_LINE_COUNT * FRAMEBUFFER_STRIDE)]
    back_buffer: Annotated[ByteArray, (np.uint8, VISIBLE_LINE_COUNT * BACK_BUFFER_STRIDE)]
    code_flags: Annotated[ByteArray, (np.uint8, 0x10000)]
    transfer_buffer: Annotated[ByteArray, (np.uint8, 0x10000)]  # input of `write_block`
    cartridge: CartridgePort
    # A hash table; the extra last entry holds an uncached schedule.
    dma_schedules: Annotated[list[DmaSchedule], (DmaSchedule, DMA_CACHE_CAPACITY + 1)]
    scanline_cache: Annotated[list[ScanlineCacheEntry], (ScanlineCacheEntry, VISIBLE_LINE_COUNT)]
    trace_log: Annotated[list[TraceEntry], (TraceEntry, TRACE_CAPACITY)]
    sound_log: Annotated[list[SoundLogEntry], (SoundLogEntry, SOUND_LOG_CAPACITY)]
    bus_log: Annotated[Int64Array, (int, 16)]  # for FlatMemoryCpu: is_write << 24 | address << 8 | value


class Registers:
    """The CPU's working state inside the CPU loop, allocated on the stack."""

    a: int
    x: int
    y: int
    s: int
    pc: int
    nz: int  # Z is set if the low byte is 0; N is set if bit 7 or bit 15 is set
    carry: int
    flags: int  # V, D and I
    cpu_cycle: int
    deadline: int
    has_side_effects: int  # nonzero if anything but registers may have changed since the last backward jump
    trace_count: int
    operand: int  # this field and the next three are copied to the trace
    address: int
    value: int
    previous_value: int
