"""The machine's CPU with 64 KB of RAM and no chips, which is the environment that CPU test suites expect."""

from typing import NamedTuple

from retrokit.machine.state import CODE_TRAP, NO_DEADLINE, StopReason
from retrokit.machine.state_view import INDEX, CpuView, MachineView, load_run_function


class BusCycle(NamedTuple):
    """One memory access of the CPU."""

    address: int
    value: int
    is_write: bool


class FlatMemoryCpu:
    """A 6502 with its registers in `cpu` and its RAM in `memory`."""

    def __init__(self) -> None:
        view = self._view = MachineView("pal", 64)
        self._run_until = load_run_function(is_tracing=False)
        self.cpu = CpuView(view)
        self.memory = view.memory[:0x10000]
        view.words[INDEX.control.has_flat_memory] = True
        view.native.rebuild_derived_state(view.address)
        view.native.set_isolated(view.address, True)

    @property
    def cycles(self) -> int:
        """The number of cycles executed."""
        return self._view.words[INDEX.beam.current_cycle]

    def run_cycles(self, cycles: int = NO_DEADLINE, stop_address: int | None = None) -> StopReason:
        """Run whole instructions for at least `cycles`, or until PC is `stop_address`. Return the stop reason."""
        view = self._view
        if stop_address is not None:
            view.code_flags[stop_address] |= CODE_TRAP
        try:
            return StopReason(self._run_until(view.address, min(self.cycles + cycles, NO_DEADLINE), False))
        finally:
            if stop_address is not None:
                view.code_flags[stop_address] &= ~CODE_TRAP

    def step_instruction(self) -> list[BusCycle]:
        """Run one instruction in the instrumented CPU and return its bus cycles. `run_cycles(1)` uses the fast CPU."""
        words, first_index = self._view.words, INDEX.bus_log[0]
        words[INDEX.log_counts.bus], words[INDEX.control.is_logging_bus] = 0, True
        self.run_cycles(1)
        words[INDEX.control.is_logging_bus] = False
        accesses = words[first_index : first_index + words[INDEX.log_counts.bus]]
        return [BusCycle(access >> 8 & 0xFFFF, access & 0xFF, access > 0xFFFFFF) for access in accesses]
