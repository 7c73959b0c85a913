"""The compiled entry point that runs the machine without a trace."""

from retrokit.jit.decorators import entry_point
from retrokit.machine.cpu.interpreter import run_fast_cpu
from retrokit.machine.entry_points import EXPORTS as IMPORTS  # noqa: F401
from retrokit.machine.scheduler import RUN_CPU_LOOP, begin_run, process_events
from retrokit.machine.state import Machine


@entry_point
def run_until(machine: Machine, end_cycle: int, is_rendering: int) -> int:
    """Run to `end_cycle`, producing pixels only if `is_rendering`. Return the StopReason."""
    begin_run(machine, end_cycle, is_rendering)
    stop_reason = process_events(machine)
    while stop_reason == RUN_CPU_LOOP:
        run_fast_cpu(machine)
        stop_reason = process_events(machine)
    return stop_reason
