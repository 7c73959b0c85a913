"""The second POKEY of a stereo upgrade, at the addresses of page $D2 that have bit 4 set.

It has no keyboard, paddles or serial port connected. Not modelled: its timer interrupts.
"""

from retrokit.jit.decorators import inline, noinline
from retrokit.jit.intrinsics import to_int64
from retrokit.machine.pokey import irq, registers
from retrokit.machine.pokey.clocks import AUDCTL, RUNNING_MASK, SKCTL
from retrokit.machine.pokey.write_log import log_sound_write
from retrokit.machine.state import SECOND_POKEY_REGISTER_BASE, Machine

_UNCONNECTED_POT = 228


@noinline
def read_register(machine: Machine, register: int, absolute_cycle: int) -> int:
    """Return the value of `register` at `absolute_cycle`."""
    pokey = machine.second_pokey
    if register == registers.RANDOM:
        audctl, skctl = to_int64(pokey.written_values[AUDCTL]), to_int64(pokey.written_values[SKCTL])
        return registers.read_random(audctl, skctl, pokey.init_change_cycle, pokey.noise_start_cycle, absolute_cycle)
    if register == registers.IRQST:
        return ~irq.OUTPUT_DONE & 0xFF
    if register < registers.ALLPOT:
        return _UNCONNECTED_POT
    return 0 if register <= registers.KBCODE else 0xFF


@noinline
def write_register(machine: Machine, register: int, value: int, absolute_cycle: int) -> None:
    """Write `value` to `register` at `absolute_cycle`. On a mono machine, the first POKEY receives the write."""
    pokey = machine.second_pokey
    if not machine.control.second_pokey_mask:
        registers.write_register(machine, register, value, absolute_cycle)
        pokey.mirrored_volume_count += register < AUDCTL and register & 1 != 0 and value & 15 != 0
        return
    log_sound_write(machine, absolute_cycle, SECOND_POKEY_REGISTER_BASE + register, value)
    if register == SKCTL and bool(pokey.written_values[SKCTL] & RUNNING_MASK) != bool(value & RUNNING_MASK):
        pokey.init_change_cycle = absolute_cycle
        if value & RUNNING_MASK:
            pokey.noise_start_cycle = absolute_cycle
    pokey.written_values[register & 15] = value


@inline
def log_registers(machine: Machine) -> None:
    """Log the current value of each sound register of the second POKEY, if it is installed."""
    for register in range(SKCTL + 1 if machine.control.second_pokey_mask else 0):
        if register <= AUDCTL or register == SKCTL:
            value = machine.second_pokey.written_values[register]
            log_sound_write(machine, machine.beam.current_cycle, SECOND_POKEY_REGISTER_BASE + register, value)
