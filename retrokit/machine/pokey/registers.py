"""POKEY's registers, $D200 to $D20F: timers, noise, serial port, keyboard and paddles.

Not modelled: the keyboard's scan and debounce delay; the capacitors in fast paddle scan; the retention of LFSR bits
across a change between 9 and 17 bits.
"""

from retrokit.jit.decorators import inline, noinline
from retrokit.jit.intrinsics import to_int64
from retrokit.machine.pokey import irq, serial, timers
from retrokit.machine.pokey.clocks import AUDCTL, KEYBOARD_SCAN, PIPELINE_CYCLES, RUNNING_MASK, SKCTL, STIMER
from retrokit.machine.pokey.lfsr import POLY9_BITS, POLY17_BITS
from retrokit.machine.pokey.write_log import log_sound_write
from retrokit.machine.state import CYCLES_PER_LINE, NO_DEADLINE, POLY9_PERIOD, POLY17_PERIOD, Machine
from retrokit.machine.timing import request_reschedule

SKRES, POTGO, SEROUT, IRQEN = 10, 11, 13, 14
ALLPOT, KBCODE, RANDOM, SERIN, IRQST, SKSTAT = 8, 9, 10, 13, 14, 15

_KEYBOARD_OVERRUN = 0x40

_POLY17_FIRST_BIT = 17 - 9  # RANDOM shows eight of the LFSR's top nine bits


@inline
def read_random(audctl: int, skctl: int, init_change_cycle: int, noise_start_cycle: int, absolute_cycle: int) -> int:
    """Return RANDOM at `absolute_cycle` from `audctl`, `skctl`, `init_change_cycle` and `noise_start_cycle`."""
    # Initialization mode shifts in ones.
    reset_bit_count = 0 if skctl & RUNNING_MASK else min(max(absolute_cycle - init_change_cycle - 1, 0), 8)
    if audctl & 0x80:
        bit_index = (absolute_cycle - noise_start_cycle) % POLY9_PERIOD
        window = to_int64(POLY9_BITS[bit_index >> 3]) | to_int64(POLY9_BITS[(bit_index >> 3) + 1]) << 8
    else:
        bit_index = (absolute_cycle - noise_start_cycle) % POLY17_PERIOD + _POLY17_FIRST_BIT
        window = to_int64(POLY17_BITS[bit_index >> 3]) | to_int64(POLY17_BITS[(bit_index >> 3) + 1]) << 8
    return (window >> (bit_index & 7) | 0xFF00 >> reset_bit_count) & 0xFF


@inline
def _get_pot_counter(machine: Machine, absolute_cycle: int) -> int:
    elapsed_cycles = absolute_cycle - machine.pokey.pot_scan_start_cycle
    return min(elapsed_cycles if machine.pokey.skctl & 4 else elapsed_cycles // CYCLES_PER_LINE, 228)


@noinline
def scan_keyboard(machine: Machine, absolute_cycle: int) -> None:
    """Latch a newly pressed key at `absolute_cycle`, if keyboard scanning is enabled."""
    pokey = machine.pokey
    if machine.inputs.key >= 0 and pokey.skctl & KEYBOARD_SCAN:
        pokey.kbcode = machine.inputs.key
        pokey.error_bits |= pokey.irq_latches & _KEYBOARD_OVERRUN
        irq.latch_interrupt(machine, irq.KEY, absolute_cycle)


@inline
def _read_skstat(machine: Machine, absolute_cycle: int) -> int:
    if serial.is_receiving(machine):
        timers.advance_timers(machine, absolute_cycle - 1, timers.get_scheduled_timer_mask(machine))
    active_bits = (
        machine.pokey.error_bits
        | (0 if serial.sample_input_line(machine, absolute_cycle) else 0x10)
        | (2 if machine.serial.in_bit_count else 0)
    )
    if machine.pokey.skctl & KEYBOARD_SCAN:
        key = machine.inputs.key
        active_bits |= (4 if key >= 0 else 0) | (8 if machine.inputs.shift or (key >= 0 and key & 0x40) else 0)
    return ~active_bits & 0xFF


@inline
def get_register_stable_cycle(machine: Machine, register: int) -> int:
    """Return an absolute cycle up to which only user input can change the value of `register`."""
    if register == KBCODE or (register == SKSTAT and not serial.is_receiving(machine)):
        return NO_DEADLINE
    return machine.pokey.next_event_cycle if register == IRQST else 0


@noinline
def read_register(machine: Machine, register: int, absolute_cycle: int) -> int:
    """Return the value of `register` at `absolute_cycle`."""
    if register == RANDOM:
        pokey = machine.pokey
        return read_random(pokey.audctl, pokey.skctl, pokey.init_change_cycle, pokey.noise_start_cycle, absolute_cycle)
    if register < ALLPOT:
        return min(to_int64(machine.inputs.paddles[register & 7]), _get_pot_counter(machine, absolute_cycle))
    if register == ALLPOT:
        charging_mask = 0
        for pot in range(8):
            charging_mask |= (machine.inputs.paddles[pot] > _get_pot_counter(machine, absolute_cycle)) << pot
        return charging_mask
    if register == KBCODE:
        return machine.pokey.kbcode
    if register == SERIN:
        return machine.serial.serin
    if register == IRQST:
        return ~irq.get_pending_mask(machine) & 0xFF
    return _read_skstat(machine, absolute_cycle) if register == SKSTAT else 0xFF


@inline
def _write_skctl(machine: Machine, value: int, absolute_cycle: int) -> None:
    pokey, old_skctl = machine.pokey, machine.pokey.skctl
    timers.suspend_timers(machine, absolute_cycle)
    pokey.skctl = value
    if bool(old_skctl & RUNNING_MASK) != bool(value & RUNNING_MASK):
        pokey.init_change_cycle = absolute_cycle
        if value & RUNNING_MASK:
            pokey.noise_start_cycle = absolute_cycle
    serial.apply_skctl(machine, absolute_cycle)
    timers.resume_timers(machine, absolute_cycle)
    if not old_skctl & KEYBOARD_SCAN:
        scan_keyboard(machine, absolute_cycle)


@inline
def _get_affected_timer_mask(machine: Machine, register: int, value: int) -> int:
    if register < AUDCTL:
        return timers.get_scheduled_timer_mask(machine) | timers.get_pair_mask(register >> 1)
    if register == IRQEN:
        return timers.get_observable_timer_mask(machine, machine.pokey.irqen | value)
    return timers.get_scheduled_timer_mask(machine) if SKRES <= register <= POTGO else timers.ALL_TIMERS


@noinline
def write_register(machine: Machine, register: int, value: int, absolute_cycle: int) -> None:
    """Write `value` to `register` at `absolute_cycle`, after updating the timers that it affects."""
    pokey = machine.pokey
    log_sound_write(machine, absolute_cycle, register, value)
    if register < AUDCTL and (register & 1 or pokey.written_values[register] == value):
        pokey.written_values[register] = value
        return
    old_event_cycle = pokey.next_event_cycle
    timers.advance_timers(machine, absolute_cycle, _get_affected_timer_mask(machine, register, value))
    pokey.written_values[register & 15] = value
    if register == AUDCTL and value != pokey.audctl:
        timers.suspend_timers(machine, absolute_cycle)
        pokey.audctl = value
        timers.resume_timers(machine, absolute_cycle)
    elif register == STIMER:
        for timer in range(4):
            pokey.restart_cycles[timer] = absolute_cycle + PIPELINE_CYCLES
    elif register == SKRES:
        pokey.error_bits = 0
    elif register == POTGO:
        pokey.pot_scan_start_cycle = absolute_cycle
    elif register == SEROUT:
        machine.serial.serout, machine.serial.is_serout_full = value, True
    elif register == IRQEN:
        pokey.irqen = value
        pokey.irq_latches &= value
    elif register == SKCTL:
        _write_skctl(machine, value, absolute_cycle)
    irq.update_irq_line(machine, absolute_cycle)
    timers.schedule_next_event(machine)
    if pokey.next_event_cycle < old_event_cycle:
        request_reschedule(machine)
