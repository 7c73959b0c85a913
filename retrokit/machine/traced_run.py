"""The compiled entry point that runs the machine and writes the trace."""

from retrokit.jit.decorators import entry_point
from retrokit.machine.cpu.interpreter import run_traced_cpu
from retrokit.machine.entry_points import EXPORTS as IMPORTS  # noqa: F401
from retrokit.machine.scheduler import RUN_CPU_LOOP, begin_run, process_events
from retrokit.machine.state import CYCLES_PER_LINE, TRACE_DRAIN_INTERVAL_FRAMES, VBLANK_LINE, Machine, StopReason


@entry_point
def run_until(machine: Machine, end_cycle: int, is_rendering: int) -> int:
    """Run to `end_cycle`, producing pixels only if `is_rendering`. Return the StopReason.

    Frames are run one by one, so that no REPEAT entry spans two. LOG_FULL is also returned at regular frame ends, where
    a reader of the trace can inspect the machine whatever the trace mode.
    """
    while True:
        frame_end_cycle = (machine.beam.frame * machine.control.lines_per_frame + VBLANK_LINE) * CYCLES_PER_LINE
        begin_run(machine, min(end_cycle, frame_end_cycle), is_rendering)
        stop_reason = process_events(machine)
        while stop_reason == RUN_CPU_LOOP:
            run_traced_cpu(machine)
            stop_reason = process_events(machine)
        if stop_reason != StopReason.DEADLINE or machine.beam.current_cycle >= end_cycle:
            return stop_reason
        if not machine.beam.frame % TRACE_DRAIN_INTERVAL_FRAMES:
            return StopReason.LOG_FULL.value
