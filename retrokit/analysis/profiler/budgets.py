"""Cycle limits for routines, handlers and frames."""

from typing import NamedTuple

from retrokit.analysis.locations import get_address_resolver
from retrokit.analysis.profiler.profiler import Period, Profiler
from retrokit.debug_info.symbol_lookup import resolve_code_address
from retrokit.harness.atari import Atari
from retrokit.trace.buffer import HANDLER_KINDS, get_frame_at_cycle

_FRAME_TARGET = "frame"


class BudgetViolation(NamedTuple):
    """A call or a frame that exceeded its budget."""

    message: str
    start_cycle: int


class _Budget(NamedTuple):
    routine_address: int | None  # None for a kind of handler and for the frame
    max_cycles: int


class Budgets:
    """The budgets of `atari`, which it profiles from construction until `close`."""

    def __init__(self, atari: Atari) -> None:
        self._atari = atari
        self._profiler = Profiler(atari)
        self._budgets_by_name: dict[str, _Budget] = {}

    def close(self) -> None:
        """Stop profiling."""
        self._profiler.close()

    def set_budget(self, target: str | int, cycles: int | None = None) -> None:
        """Limit `target` to `cycles`. The target is a routine, a label, an address, "vbi", "dli", "irq" or "frame".

        Only "frame" has a default, one frame; for any other target, omitting `cycles` raises TypeError.
        """
        address = None
        name = target if isinstance(target, str) else get_address_resolver(self._atari.medium).format_routine(target)
        if name != _FRAME_TARGET and name not in HANDLER_KINDS:
            address = resolve_code_address(self._atari.program, target)
            self._profiler.add_routine(address)
        if cycles is None and name != _FRAME_TARGET:
            raise TypeError(f'cycles is required for the budget of {name}; only "frame" has a default')
        self._budgets_by_name[name] = _Budget(address, self._atari.core.frame_cycles if cycles is None else cycles)

    def find_violation(self) -> BudgetViolation | None:
        """Return the worst case of the first budget that has been exceeded, if any."""
        for name, (_, max_cycles) in self._budgets_by_name.items():
            start_cycle, cycles = self._get_worst_period(name)
            if cycles > max_cycles:
                frame = get_frame_at_cycle(self._atari.core, start_cycle)
                if name == _FRAME_TARGET:
                    measurement = f"Frame {frame} took {cycles:,} cycles"
                else:
                    subject = f"The {name.upper()}" if name in HANDLER_KINDS else name
                    measurement = f"{subject} took {cycles:,} cycles in frame {frame}"
                return BudgetViolation(f"{measurement}; its budget is {max_cycles:,}.", start_cycle)
        return None

    def list_unmeasured_targets(self) -> list[str]:
        """Return the names of the targets for which no cycles have been measured."""
        return [name for name in self._budgets_by_name if not self._get_worst_period(name).duration_cycles]

    def _get_worst_period(self, name: str) -> Period:
        if (address := self._budgets_by_name[name].routine_address) is not None:
            return self._profiler.get_longest_call(address)
        if name == _FRAME_TARGET:
            return self._profiler.get_worst_frame()
        return self._profiler.get_longest_handler(HANDLER_KINDS[name])
