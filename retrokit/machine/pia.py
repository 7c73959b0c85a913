"""The PIA, $D300 to $D303: joysticks on port A, bank selection on port B, and the serial command line on CB2.

Not modelled: device signals on CA1 and CB1.
"""

from retrokit.jit.decorators import inline, noinline
from retrokit.jit.intrinsics import to_int64
from retrokit.machine import mmu
from retrokit.machine.antic import playfield
from retrokit.machine.state import PIA_LINE_HIGH, PIA_LINE_LOW, PIA_LINE_MODE_MASK, PIA_LINE_PULSED, Machine, StopReason
from retrokit.machine.timing import PIA_IRQ, drive_irq, request_stop

_DATA_SELECT = 0x04  # if clear, the port address selects the direction register
_IRQ_ENABLED, _RISING_EDGE, _OUTPUT, _IRQ_FLAG = 0x08, 0x10, 0x20, 0x40
_FELL, _ROSE = 1, 2


@inline
def _update_irq(machine: Machine, cycle: int) -> None:
    is_asserted = False
    for port in range(2):
        is_asserted |= machine.pia.controls[port] & (_IRQ_FLAG | _OUTPUT | _IRQ_ENABLED) == _IRQ_FLAG | _IRQ_ENABLED
    drive_irq(machine, PIA_IRQ, is_asserted, machine.beam.line_start_cycle + cycle + 1)


@inline
def peek_register(machine: Machine, register: int) -> int:
    """Return the value of `register` (0 to 3), without side effects."""
    pia, port = machine.pia, register & 1
    if register & 2:
        return to_int64(pia.controls[port])
    if not pia.controls[port] & _DATA_SELECT:
        return to_int64(pia.directions[port])
    levels = to_int64(pia.outputs[port] | ~pia.directions[port]) & 0xFF
    return levels if port else levels & ~machine.inputs.sticks


@inline
def acknowledge_irq(machine: Machine, register: int, cycle: int) -> bool:
    """Clear the IRQ flag as a read of `register` on `cycle` does. Return whether the flag was cleared."""
    if register & 2 or machine.pia.controls[register & 1] & (_DATA_SELECT | _IRQ_FLAG) != _DATA_SELECT | _IRQ_FLAG:
        return False
    machine.pia.controls[register & 1] &= ~_IRQ_FLAG
    _update_irq(machine, cycle)
    return True


@inline
def _write_control(machine: Machine, port: int, value: int, cycle: int) -> None:
    """Write the control register of `port`. A line that was driven low can flag its own edge on becoming an input."""
    pia = machine.pia
    old_control, mode = to_int64(pia.controls[port]), value & PIA_LINE_MODE_MASK
    irq_flag = old_control & _IRQ_FLAG
    was_low = old_control & PIA_LINE_MODE_MASK == PIA_LINE_LOW
    if value & _OUTPUT:
        irq_flag = 0
        if mode == PIA_LINE_LOW:
            pia.edges[port] = _FELL
        elif mode == PIA_LINE_HIGH and pia.edges[port]:
            pia.edges[port] = _ROSE
        elif mode == PIA_LINE_PULSED:
            pia.edges[port] = 0
    else:
        if (pia.edges[port] and value & _RISING_EDGE) or (port and pia.edges[port] == _ROSE):
            irq_flag = _IRQ_FLAG
        pia.edges[port] = 0
    pia.controls[port] = value & 0x3F | irq_flag
    _update_irq(machine, cycle)
    if port and was_low != (mode == PIA_LINE_LOW) and machine.control.is_monitoring_serial:
        request_stop(machine, StopReason.SERIAL.value)


@noinline
def write_register(machine: Machine, register: int, value: int, cycle: int) -> None:
    """Write `value` to `register` on `cycle`, and remap memory if PORTB changes."""
    pia, port = machine.pia, register & 1
    if register & 2:
        _write_control(machine, port, value, cycle)
        return
    old_portb = peek_register(machine, 1)
    if pia.controls[port] & _DATA_SELECT:
        pia.outputs[port] = value
    else:
        pia.directions[port] = value
    if port and peek_register(machine, 1) != old_portb:
        playfield.synchronize_before_remap(machine, cycle)
        mmu.remap_memory(machine)
