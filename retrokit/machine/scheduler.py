"""Processes the events between runs of the CPU loop: line ends, interrupts, timer underflows and traps."""

from retrokit.jit.decorators import inline, noinline
from retrokit.jit.intrinsics import load_int64
from retrokit.machine.antic.pmg_dma import PHANTOM_DONE_CYCLE
from retrokit.machine.cpu import idle_loop, interpreter
from retrokit.machine.cpu.alu import INTERRUPT_DISABLE
from retrokit.machine.cpu.instructions import DID_NOT_POLL, POLLED_EARLY, POLLED_OLD_I_FLAG
from retrokit.machine.scanlines import advance_beam
from retrokit.machine.state import (
    CODE_GUARDED,
    CODE_INSTRUMENTED,
    CODE_OS_TRAP,
    CODE_TRAP,
    CYCLES_PER_LINE,
    NO_DEADLINE,
    OS_ROM,
    SOUND_LOG_CAPACITY,
    TRACE_DRAIN_THRESHOLD,
    Machine,
    Optimization,
    StopReason,
    TraceEvent,
    TraceMode,
)
from retrokit.machine.timing import get_cpu_cycle

RUN_CPU_LOOP = -1  # returned instead of a StopReason

_MAX_INSTRUCTION_CYCLES = 8


@inline
def _get_last_poll_kind(machine: Machine) -> int:
    return machine.cpu.last_poll & 3 if machine.cpu.last_poll >> 2 == machine.cpu.cpu_cycle else 0


@inline
def _get_pending_interrupt(machine: Machine) -> int:
    cpu, poll_kind = machine.cpu, _get_last_poll_kind(machine)
    if cpu.is_reset_pending:
        return TraceEvent.RESET.value
    if poll_kind == DID_NOT_POLL or cpu.jammed or machine.control.is_isolated:
        return TraceEvent.INSTRUCTION.value
    poll_cpu_cycle = cpu.cpu_cycle - (poll_kind == POLLED_EARLY)
    if cpu.nmi_cpu_cycle <= poll_cpu_cycle:
        return cpu.nmi_event
    is_masked = (cpu.p & INTERRUPT_DISABLE != 0) != (poll_kind == POLLED_OLD_I_FLAG)
    return (
        TraceEvent.IRQ.value
        if cpu.irq_start_cpu_cycle <= poll_cpu_cycle < cpu.irq_end_cpu_cycle and not is_masked
        else TraceEvent.INSTRUCTION.value
    )


@inline
def _get_bus_sample_cpu_cycle(machine: Machine) -> int:
    """Return the first CPU cycle at which an instruction can start and still reach a cycle whose bus a chip samples."""
    beam = machine.beam
    if beam.bus_sample_cycle == NO_DEADLINE:
        return NO_DEADLINE
    return min(get_cpu_cycle(machine, beam.bus_sample_cycle), beam.stall_cpu_cycle) - _MAX_INSTRUCTION_CYCLES


@inline
def _is_irq_expected(machine: Machine) -> bool:
    """Return whether an IRQ limits the deadline. A masked one does not: clearing the I flag exits the CPU loop."""
    cpu = machine.cpu
    return cpu.irq_end_cpu_cycle > cpu.cpu_cycle and (
        cpu.irq_start_cpu_cycle > cpu.cpu_cycle or not cpu.p & INTERRUPT_DISABLE
    )


@inline
def _compute_deadline(machine: Machine, end_cycle: int) -> int:
    cpu, beam = machine.cpu, machine.beam
    deadline = min(beam.end_cpu_cycle, beam.stall_cpu_cycle)
    end_cycle = min(end_cycle, machine.pokey.next_event_cycle + 1) - beam.line_start_cycle
    if end_cycle < CYCLES_PER_LINE:
        deadline = min(deadline, get_cpu_cycle(machine, end_cycle))
    if not cpu.jammed | machine.control.is_isolated:
        deadline = min(deadline, cpu.nmi_cpu_cycle)
        if _is_irq_expected(machine):
            deadline = min(deadline, cpu.irq_start_cpu_cycle)
    return deadline


@noinline
def _skip_idle_iterations(machine: Machine, period_cycles: int) -> None:
    """Skip iterations of an idle loop of `period_cycles`, and let the CPU catch up with the next event."""
    cpu, derived = machine.cpu, machine.derived
    derived.loop_iteration_count = 0
    entry_count = idle_loop.count_iteration_entries(machine, period_cycles) if machine.control.trace_mode else 1
    if not entry_count:
        derived.can_skip_idle_loops = False  # until the next frame, instead of detecting this loop again and again
        return
    repeat_entry = idle_loop.append_repeat_entry(machine, entry_count)
    end_cycle, required_iteration_count = idle_loop.skip_idle_lines(machine)
    sample_cpu_cycle = max(
        0 if machine.antic.phantom_cycle else _get_bus_sample_cpu_cycle(machine), machine.beam.first_cpu_cycle
    )
    target_cpu_cycle = min(_compute_deadline(machine, min(end_cycle, machine.control.end_cycle)), sample_cpu_cycle)
    iteration_count = max((target_cpu_cycle - cpu.cpu_cycle - 1) // period_cycles - required_iteration_count, 0)
    cpu.cpu_cycle += iteration_count * period_cycles
    cpu.last_poll += iteration_count * period_cycles << 2
    repeat_entry.address, derived.catch_up_cpu_cycle = iteration_count, target_cpu_cycle


@inline
def _needs_instrumented_cpu(machine: Machine) -> bool:
    is_instrumented = machine.derived.is_sampling_bus | machine.code_flags[machine.cpu.pc & 0xFFFF] & CODE_INSTRUMENTED
    return bool(is_instrumented or not machine.control.optimizations & Optimization.FAST_CPU.value)


@inline
def _is_at_trap(machine: Machine) -> bool:
    pc, control = machine.cpu.pc & 0xFFFF, machine.control
    flags = machine.code_flags[pc]
    if flags & CODE_TRAP or not flags & CODE_OS_TRAP:
        return bool(flags & CODE_TRAP)
    if (
        flags & CODE_GUARDED
        and machine.memory[control.guard_table_address + machine.cpu.x & 0xFFFF] < control.guard_minimum
    ):
        return False
    return not (load_int64(machine.memory, pc) ^ load_int64(machine.memory, OS_ROM + (pc & 0x3FFF))) & 0xFFFFFF


@inline
def _process_next_event(machine: Machine) -> int:
    """Set the CPU's deadline, and take an interrupt or report a trap. Return a StopReason, RUN_CPU_LOOP or 0."""
    cpu, derived = machine.cpu, machine.derived
    sample_cpu_cycle = _get_bus_sample_cpu_cycle(machine)
    derived.is_sampling_bus = (
        cpu.cpu_cycle >= sample_cpu_cycle or machine.antic.phantom_cycle != 0 or machine.control.is_logging_bus != 0
    )
    derived.deadline = _compute_deadline(machine, machine.control.end_cycle)
    if cpu.cpu_cycle < sample_cpu_cycle:
        derived.deadline = min(derived.deadline, sample_cpu_cycle)
    if machine.antic.phantom_cycle:
        derived.deadline = min(derived.deadline, get_cpu_cycle(machine, PHANTOM_DONE_CYCLE))
    derived.next_event_cycle = (
        0 if _is_irq_expected(machine) else min(machine.control.end_cycle, machine.pokey.next_event_cycle)
    )
    period_cycles, event, derived.loop_period_cycles = derived.loop_period_cycles, _get_pending_interrupt(machine), 0
    if event:
        cpu.is_reset_pending = cpu.jammed = 0
        interpreter.enter_interrupt(machine, event)
    elif cpu.jammed:
        cpu.cpu_cycle = max(derived.deadline, cpu.cpu_cycle + 1)
    elif _is_at_trap(machine) and cpu.reported_trap != cpu.cpu_cycle << 16 | cpu.pc:
        cpu.reported_trap = cpu.cpu_cycle << 16 | cpu.pc
        return StopReason.TRAP.value
    elif period_cycles and not derived.is_sampling_bus:
        _skip_idle_iterations(machine, period_cycles)
    elif _needs_instrumented_cpu(machine):
        interpreter.run_instrumented_cpu(machine)
    else:
        return RUN_CPU_LOOP
    return 0


@inline
def begin_run(machine: Machine, end_cycle: int, is_rendering: int) -> None:
    """Prepare `process_events` for a run to `end_cycle`, which produces pixels only if `is_rendering`."""
    control, derived = machine.control, machine.derived
    control.end_cycle, control.is_rendering = end_cycle, is_rendering
    derived.loop_iteration_count = derived.loop_period_cycles = derived.catch_up_cpu_cycle = 0
    derived.can_skip_idle_loops = (
        control.optimizations & Optimization.IDLE_LOOPS.value != 0 and control.trace_mode != TraceMode.FULL
    )


@noinline
def process_events(machine: Machine) -> int:
    """Process events until the caller must run the CPU loop or the run ends. Return RUN_CPU_LOOP or the StopReason."""
    control, derived = machine.control, machine.derived
    while machine.cpu.cpu_cycle >= derived.catch_up_cpu_cycle:
        cycle = advance_beam(machine, machine.cpu.cpu_cycle)
        machine.beam.current_cycle = machine.beam.line_start_cycle + cycle
        stop_reason, control.stop_reason = control.stop_reason, 0
        if not stop_reason and (
            (control.trace_mode and machine.log_counts.trace >= TRACE_DRAIN_THRESHOLD)
            or machine.log_counts.sound >= SOUND_LOG_CAPACITY - 2
        ):
            stop_reason = StopReason.LOG_FULL.value
        if not stop_reason:
            stop_reason = (
                StopReason.DEADLINE.value
                if machine.beam.current_cycle >= control.end_cycle
                else _process_next_event(machine)
            )
        if stop_reason == RUN_CPU_LOOP:
            return stop_reason
        if stop_reason:
            machine.cpu.last_poll = machine.cpu.last_poll if _get_last_poll_kind(machine) else 0
            derived.is_sampling_bus = False
            return stop_reason
    derived.deadline, derived.loop_period_cycles = derived.catch_up_cpu_cycle, 0
    return RUN_CPU_LOOP
