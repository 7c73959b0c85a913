"""ANTIC's DLI and VBI: the NMIST register and the CPU's NMI line."""

from retrokit.jit.decorators import inline, noinline
from retrokit.machine.state import NO_DEADLINE, Machine, TraceEvent
from retrokit.machine.timing import get_interrupt_poll_cycle

DLI, VBI = 0x80, 0x40
STATUS_CYCLE, NMI_CYCLE = 7, 8  # line cycles


@noinline
def update_nmi_line(machine: Machine, cycle: int) -> None:
    """Raise or cancel this line's NMI according to NMIEN on `cycle`, which must be before NMI_CYCLE."""
    antic, cpu = machine.antic, machine.cpu
    is_requested = antic.line_status & antic.nmien != 0 and not machine.control.is_isolated
    if antic.is_nmi_raised and not is_requested and cycle < STATUS_CYCLE:
        antic.is_nmi_raised, cpu.nmi_cpu_cycle = False, NO_DEADLINE
    elif is_requested and cpu.nmi_cpu_cycle == NO_DEADLINE:
        antic.is_nmi_raised = True
        cpu.nmi_cpu_cycle = get_interrupt_poll_cycle(machine, NMI_CYCLE + (cycle == STATUS_CYCLE))
        cpu.nmi_event = TraceEvent.DLI.value if antic.line_status == DLI else TraceEvent.VBI.value


@inline
def get_nmi_status(machine: Machine, cycle: int) -> int:
    """Return the interrupt bits of NMIST on `cycle` of the current line."""
    return (
        machine.antic.line_status if machine.antic.is_status_pending and cycle >= STATUS_CYCLE else machine.antic.nmist
    )


@inline
def set_line_interrupt(machine: Machine, status: int) -> None:
    """Set this line's interrupt to `status`: DLI, VBI or 0."""
    machine.antic.line_status = status
    machine.antic.is_status_pending = status != 0
    update_nmi_line(machine, 0)
