"""ANTIC's registers, $D400 to $D40F. The light pen is not modelled."""

from retrokit.jit.decorators import inline, noinline
from retrokit.machine.antic import dma, nmi, playfield
from retrokit.machine.antic.display_list import get_fetch_setting, is_gtia_active, is_last_row
from retrokit.machine.antic.nmi import DLI, NMI_CYCLE, STATUS_CYCLE
from retrokit.machine.state import CYCLES_PER_LINE, DMACTL_PMG_MASK, NO_DEADLINE, Machine
from retrokit.machine.timing import get_cpu_cycle, invalidate_line_batch, is_visible_line, request_reschedule

BASE_ADDRESS = 0xD400
DMACTL, CHACTL, DLISTL, DLISTH, HSCROL, VSCROL, PMBASE, CHBASE = 0, 1, 2, 3, 4, 5, 7, 9
WSYNC, VCOUNT, PENH, NMIEN, NMIST = 10, 11, 12, 14, 15

# Line cycles.
_WSYNC_CYCLE, _VCOUNT_CYCLE = 105, 111
_VSCROL_FOR_DLI_CYCLE, _VSCROL_FOR_END_CYCLE = 5, 108
_DMA_DELAY_CYCLES = 2


@inline
def _start_wsync_stall(machine: Machine, cpu_cycle: int, cycle: int) -> None:
    """Stall the CPU after a write on `cycle`. RDY falls one cycle later, so the CPU gets that cycle unless DMA takes
    it.
    """
    beam = machine.beam
    if cycle + 1 < CYCLES_PER_LINE:
        is_next_cycle_free = get_cpu_cycle(machine, cycle + 2) > cpu_cycle + 1
    else:
        is_next_cycle_free = not (machine.antic.dmactl & DMACTL_PMG_MASK and is_visible_line(beam.line + 1))
    release_cycle = beam.line_start_cycle + _WSYNC_CYCLE + (CYCLES_PER_LINE if cycle + 1 >= _WSYNC_CYCLE else 0)
    if beam.stall_cpu_cycle == NO_DEADLINE or release_cycle != beam.stall_end_cycle:
        beam.stall_cpu_cycle, beam.stall_end_cycle = cpu_cycle + 1 + is_next_cycle_free, release_cycle
    machine.cpu.nmi_cpu_cycle = (
        min(machine.cpu.nmi_cpu_cycle, beam.stall_cpu_cycle + 1)
        if machine.cpu.nmi_cpu_cycle != NO_DEADLINE
        else NO_DEADLINE
    )
    machine.derived.deadline = min(
        machine.derived.deadline, beam.stall_cpu_cycle if beam.bus_sample_cycle == NO_DEADLINE else 0
    )


@noinline
def _apply_fetch_setting(machine: Machine, cycle: int) -> None:
    antic = machine.antic
    playfield.apply_settings(machine, 2 * cycle + 8)
    machine.gtia.is_active |= is_gtia_active(machine)
    setting, change_index = get_fetch_setting(machine, antic.dma_key), antic.change_count
    if change_index and antic.changes[change_index - 1 & 63] >> 5 == cycle + _DMA_DELAY_CYCLES:
        change_index -= 1  # the host can write twice on the same cycle
    previous_setting = (
        antic.changes[antic.change_count - 1 & 63] if antic.change_count else antic.dma_key >> dma.SETTING_SHIFT
    )
    if antic.mode >= 2 and setting != previous_setting & 31 and cycle + _DMA_DELAY_CYCLES < CYCLES_PER_LINE:
        antic.changes[change_index & 63] = cycle + _DMA_DELAY_CYCLES << 5 | setting
        antic.change_count = change_index + 1
        dma.reschedule_line(machine)
        request_reschedule(machine)


@inline
def _apply_vscrol(machine: Machine, cycle: int) -> None:
    antic = machine.antic
    if not is_visible_line(machine.beam.line) or cycle > _VSCROL_FOR_END_CYCLE:
        return
    if cycle == 0 and antic.is_first_row and antic.is_entering_scroll:
        antic.row = antic.vscrol
    antic.has_mode_line_ended = is_last_row(machine)
    if cycle <= _VSCROL_FOR_DLI_CYCLE:
        nmi.set_line_interrupt(machine, antic.instruction & DLI if antic.has_mode_line_ended else 0)
        request_reschedule(machine)


@inline
def _get_vcount_line(machine: Machine, cycle: int) -> int:
    return machine.beam.line + (cycle >= _VCOUNT_CYCLE) - (cycle < _VCOUNT_CYCLE - CYCLES_PER_LINE)


@inline
def read_register(machine: Machine, register: int, cycle: int) -> int:
    """Return the value of `register` on `cycle` of the current line."""
    if register == VCOUNT:
        line = _get_vcount_line(machine, cycle)
        # The counter wraps one cycle after it reaches the line count.
        return 0 if line == machine.control.lines_per_frame and cycle > _VCOUNT_CYCLE else line >> 1
    if register == NMIST:
        return nmi.get_nmi_status(machine, cycle) | 0x1F
    return 0 if register == PENH else 0xFF


@inline
def get_register_stable_cycle(machine: Machine, register: int, cycle: int) -> int:
    """Return an absolute cycle up to which `register` keeps the value that it has on `cycle`."""
    if register != VCOUNT:
        line_count = 0 if cycle < STATUS_CYCLE else max(machine.derived.batch_line_count, 1)
        return machine.beam.line_start_cycle + line_count * CYCLES_PER_LINE + STATUS_CYCLE
    line = _get_vcount_line(machine, cycle)
    if line == machine.control.lines_per_frame:
        return 0
    return machine.beam.line_start_cycle + ((line | 1) - machine.beam.line) * CYCLES_PER_LINE + _VCOUNT_CYCLE


@inline
def write_register(machine: Machine, register: int, value: int, cpu_cycle: int, cycle: int) -> None:
    """Write `value` to `register` on `cycle` of the current line, which is CPU cycle `cpu_cycle`."""
    antic = machine.antic
    if register == WSYNC:
        _start_wsync_stall(machine, cpu_cycle, cycle)
        return
    invalidate_line_batch(machine)
    if register == DMACTL and value & 0x3F != antic.dmactl:
        antic.dmactl = value & 0x3F
        _apply_fetch_setting(machine, cycle)
    elif register == HSCROL and value & 15 != antic.hscrol:
        antic.hscrol = value & 15
        _apply_fetch_setting(machine, cycle)
    elif register == CHBASE and value != antic.chbase:
        antic.chbase = value
        playfield.apply_settings(machine, 2 * cycle + 10)
    elif register == CHACTL and value & 7 != antic.chactl:
        antic.chactl = value & 7
        playfield.apply_settings(machine, 2 * cycle + 10)
    elif DLISTL <= register <= DLISTH:
        antic.dlist = antic.dlist & 0xFF00 | value if register == DLISTL else antic.dlist & 0xFF | value << 8
        if antic.is_waiting_for_vblank or not is_visible_line(machine.beam.line):
            antic.frame_dlist = antic.dlist
    elif register == VSCROL:
        antic.vscrol = value & 15
        _apply_vscrol(machine, cycle)
    elif register == PMBASE:
        antic.pmbase = value
    elif register == NMIEN:
        antic.nmien = value & 0xC0
        if cycle < NMI_CYCLE:
            nmi.update_nmi_line(machine, cycle)
            request_reschedule(machine)
    elif register == NMIST:
        antic.nmist = 0
        antic.is_status_pending &= cycle <= STATUS_CYCLE
