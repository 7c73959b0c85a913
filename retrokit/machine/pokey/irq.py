"""POKEY's interrupt latches, shared by the timers, the serial port and the keyboard."""

from retrokit.jit.decorators import inline, noinline
from retrokit.machine.state import Machine
from retrokit.machine.timing import POKEY_IRQ, drive_irq

OUTPUT_DONE, OUTPUT_READY, INPUT_READY, KEY, BREAK_KEY = 0x08, 0x10, 0x20, 0x40, 0x80

# Delay from an interrupt's cause to the CPU's IRQ line. IRQST changes one cycle earlier.
_IRQ_DELAY_CYCLES = 2


@inline
def get_pending_mask(machine: Machine) -> int:
    """Return IRQST, active high. OUTPUT_DONE is not latched: it is set whenever the output shifter is idle."""
    return machine.pokey.irq_latches | (0 if machine.serial.out_bit_count else OUTPUT_DONE)


@noinline
def update_irq_line(machine: Machine, absolute_cycle: int) -> None:
    """Drive the CPU's IRQ line from the pending and enabled interrupts at `absolute_cycle`."""
    is_asserted = get_pending_mask(machine) & machine.pokey.irqen != 0
    drive_irq(machine, POKEY_IRQ, is_asserted, absolute_cycle + _IRQ_DELAY_CYCLES if is_asserted else absolute_cycle)


@inline
def latch_interrupt(machine: Machine, source: int, absolute_cycle: int) -> None:
    """Latch the interrupt bit `source` at `absolute_cycle`, if IRQEN enables it."""
    if source & machine.pokey.irqen:
        machine.pokey.irq_latches |= source
        update_irq_line(machine, absolute_cycle)
