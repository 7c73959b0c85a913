"""Implements `break check`: runs the interrupt checker during a run, and turns its findings into stops."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from retrokit.debugger.time_travel import TimeTravelController
from retrokit.debugger.trace_scanner import TraceScanner
from retrokit.harness.atari import Atari
from retrokit.harness.observers import StructArray

if TYPE_CHECKING:
    from retrokit.analysis.checker.findings import Finding

_WARM_UP_FRAME_COUNT = 2


class FindingMonitor:
    """Collects the checker's findings, and reports each at most once."""

    def __init__(self, atari: Atari, scanner: TraceScanner, time_travel: TimeTravelController) -> None:
        self._atari, self._scanner, self._time_travel = atari, scanner, time_travel
        self._reported_findings: list[Finding] = []
        self._new_findings: list[Finding] = []

    @contextmanager
    def run_checker(self, is_enabled: bool) -> Iterator[None]:
        """If `is_enabled`, check the execution inside the `with` block, and pause it at the first unreported finding.

        Each run gets a new checker, because the previous one saw trace entries after its stop that may never execute.
        The checker starts a few frames earlier, to learn the state of the handlers and of the code that they interrupt.
        """
        self._new_findings = []
        if not is_enabled:
            yield
            return
        from retrokit.analysis.checker.checker import Checker

        atari, time_travel, current_cycle = self._atari, self._time_travel, self._atari.cycles
        self._reported_findings = [finding for finding in self._reported_findings if finding.cycle <= current_cycle]
        reported_keys = {(finding.rule, finding.places) for finding in self._reported_findings}
        checkpoint = time_travel.create_checkpoint()
        time_travel.seek(max(current_cycle - _WARM_UP_FRAME_COUNT * atari.core.frame_cycles, atari.history.start))
        checker = Checker(atari, subscribe=False)
        checker.resynchronize(self._scanner.position.call_stack)

        def check_entries(entries: StructArray) -> None:
            checker.process_trace(entries)
            self._new_findings = [
                finding for finding in checker.findings if (finding.rule, finding.places) not in reported_keys
            ]
            time_travel.is_pause_requested |= bool(self._new_findings)

        time_travel.trace_listeners.append(check_entries)
        try:
            time_travel.run_forward(current_cycle)
            time_travel.restore_checkpoint(checkpoint)
            yield
        finally:
            time_travel.trace_listeners.remove(check_entries)

    def take_new_finding(self) -> Finding | None:
        """Return the earliest new finding of the last run up to its stop, or None, and mark it as reported."""
        reached_findings = [finding for finding in self._new_findings if finding.cycle <= self._atari.cycles]
        first_finding = min(reached_findings, key=lambda finding: finding.cycle, default=None)
        if first_finding:
            self._reported_findings.append(first_finding)
        if self._new_findings:
            self._time_travel.is_pause_requested = False
        return first_finding

    def find_previous_finding(self) -> Finding | None:
        """Return the latest reported finding before the current cycle, or None."""
        earlier_findings = [finding for finding in self._reported_findings if finding.cycle < self._atari.cycles]
        return max(earlier_findings, key=lambda finding: finding.cycle, default=None)
