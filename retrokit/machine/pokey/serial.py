"""POKEY's serial port: two shift registers clocked by the timers, and the queue of bytes from devices.

Not modelled: an external clock.
"""

from retrokit.jit.decorators import inline, noinline
from retrokit.jit.intrinsics import to_int64
from retrokit.machine.pokey import irq
from retrokit.machine.pokey.clocks import RUNNING_MASK
from retrokit.machine.state import NO_DEADLINE, SERIAL_QUEUE_CAPACITY, Machine, StopReason
from retrokit.machine.timing import request_stop

FRAMING_ERROR, INPUT_OVERRUN = 0x80, 0x20
ASYNCHRONOUS = 0x10
FRAME_BITS = 10
_OUTPUT_LAG_CYCLES = 2  # after the timer underflow


@inline
def get_output_timer(machine: Machine) -> int:
    """Return the index of the timer that clocks the output, or -1 for the external clock."""
    mode = machine.pokey.skctl >> 5 & 3
    return -1 if mode == 0 else 1 if mode == 3 else 3


@inline
def is_sending(machine: Machine) -> bool:
    """Return whether output data is pending and has an internal clock."""
    return bool(machine.serial.is_serout_full | machine.serial.out_bit_count) and get_output_timer(machine) >= 0


@inline
def is_receiving(machine: Machine) -> bool:
    """Return whether a byte is being received or is queued."""
    return bool(machine.serial.is_input_active) or machine.serial.queue_head != machine.serial.queue_tail


@inline
def is_awaiting_start_bit(machine: Machine) -> bool:
    """Return whether asynchronous mode holds timers 3 and 4 in reset until a start bit arrives."""
    return machine.pokey.skctl & ASYNCHRONOUS != 0 and not machine.serial.is_input_active


@noinline
def sample_input_line(machine: Machine, absolute_cycle: int) -> int:
    """Return the level of the input line at `absolute_cycle`, and dequeue the bytes that have ended."""
    port = machine.serial
    while port.queue_head < port.queue_tail:
        queue_index = port.queue_head & SERIAL_QUEUE_CAPACITY - 1
        entry = to_int64(port.queue[queue_index])
        bit_index = (absolute_cycle - to_int64(port.queue_start_cycles[queue_index])) // max(entry >> 8 & 0xFFFF, 1)
        if bit_index < FRAME_BITS:
            return 1 if bit_index < 0 else (entry << 1 & 0x1FE | 0x200) >> bit_index & 1
        port.queue_head += 1
    return 1


@noinline
def get_next_start_bit_cycle(machine: Machine) -> int:
    """Return the absolute cycle of the start bit that releases timers 3 and 4, or NO_DEADLINE."""
    port = machine.serial
    if is_awaiting_start_bit(machine) and machine.pokey.skctl & RUNNING_MASK:
        for index in range(port.queue_head, port.queue_tail):
            start_cycle = to_int64(port.queue_start_cycles[index & SERIAL_QUEUE_CAPACITY - 1])
            if start_cycle > port.in_idle_cycle:
                return start_cycle
    return NO_DEADLINE


@noinline
def toggle_input_clock(machine: Machine, absolute_cycle: int) -> None:
    """Toggle the input clock at `absolute_cycle`, and sample a bit on every second call."""
    port = machine.serial
    port.in_phase ^= 1
    if port.in_phase or not machine.pokey.skctl & RUNNING_MASK:
        return
    level = sample_input_line(machine, absolute_cycle)
    if port.in_bit_count or not level:
        port.is_input_active = True
        port.in_shifter = port.in_shifter >> 1 | level << 8
        port.in_bit_count += 1
        if port.in_bit_count < FRAME_BITS:
            return
        port.serin = port.in_shifter & 0xFF
        machine.pokey.error_bits |= (0 if level else FRAMING_ERROR) | machine.pokey.irq_latches & INPUT_OVERRUN
        irq.latch_interrupt(machine, irq.INPUT_READY, absolute_cycle)
    if port.is_input_active:
        port.in_bit_count, port.is_input_active, port.in_idle_cycle = 0, False, absolute_cycle


@inline
def count_remaining_toggles(machine: Machine) -> int:
    """Return the number of calls of `toggle_input_clock` that complete the byte that is being received."""
    return 2 * (FRAME_BITS - machine.serial.in_bit_count) - machine.serial.in_phase


@inline
def receive_data_bits(machine: Machine, absolute_cycle: int, toggle_cycles: int, max_bit_count: int) -> int:
    """Toggle the input clock every `toggle_cycles` after `absolute_cycle`, for up to `max_bit_count` data bits.

    Return the number of bits. The start and stop bits are excluded, because they can stop the timers.
    """
    port = machine.serial
    bit_count = min(max_bit_count, FRAME_BITS - 1 - port.in_bit_count) if port.in_bit_count > 0 else 0
    for toggle in range(1, 2 * bit_count + 1):
        toggle_input_clock(machine, absolute_cycle + toggle * toggle_cycles)
    return max(bit_count, 0)


@inline
def toggle_output_clock(machine: Machine, absolute_cycle: int) -> None:
    """Toggle the output clock at `absolute_cycle`, and schedule a shift on every second call."""
    machine.serial.out_phase ^= 1
    if machine.serial.out_phase:
        machine.serial.out_shift_cycle = absolute_cycle + _OUTPUT_LAG_CYCLES


@noinline
def shift_output(machine: Machine, absolute_cycle: int) -> None:
    """Output the next bit at `absolute_cycle`, and reload the shifter from SEROUT when it is empty."""
    port = machine.serial
    port.out_shift_cycle = NO_DEADLINE
    if not machine.pokey.skctl & RUNNING_MASK or not port.out_bit_count | port.is_serout_full:
        return
    if port.out_bit_count:
        port.out_bit_count -= 1
        if not port.out_bit_count and machine.control.is_monitoring_serial:
            port.sent_bytes[port.sent_count & 15] = (
                absolute_cycle - port.out_start_cycle
            ) // FRAME_BITS << 8 | port.out_shifter
            port.sent_count += 1
            request_stop(machine, StopReason.SERIAL.value)
    if not port.out_bit_count and port.is_serout_full:
        port.out_shifter, port.out_bit_count, port.out_start_cycle, port.is_serout_full = (
            port.serout,
            FRAME_BITS,
            absolute_cycle,
            False,
        )
        machine.pokey.irq_latches |= irq.OUTPUT_READY & machine.pokey.irqen
    port.out_level = (port.out_shifter << 1 | 0x600) >> FRAME_BITS - port.out_bit_count & 1
    irq.update_irq_line(machine, absolute_cycle)


@inline
def apply_skctl(machine: Machine, absolute_cycle: int) -> None:
    """Reset the clock phases and shifters as required by a write to SKCTL at `absolute_cycle`."""
    port = machine.serial
    if not machine.pokey.skctl & 0x70:
        port.out_phase = port.in_phase = 0
    if not machine.pokey.skctl & RUNNING_MASK:
        port.is_serout_full = port.out_bit_count = port.in_bit_count = port.is_input_active = 0
    if not port.is_input_active:
        port.in_idle_cycle = absolute_cycle
