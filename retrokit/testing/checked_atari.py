"""The `Atari` subclass that the fixtures return."""

from collections.abc import Collection
from contextlib import ExitStack
from typing import Any, NoReturn

import pytest

from retrokit.analysis.checker.checker import Checker
from retrokit.analysis.checker.findings import Finding
from retrokit.analysis.profiler.budgets import Budgets
from retrokit.harness.atari import Atari
from retrokit.harness.media import ProgramSource
from retrokit.harness.observers import Subscription
from retrokit.testing.screenshots import ScreenshotStore


class CheckedAtari(Atari):
    """An Atari that fails the test on a checker finding, a jam, an exceeded budget or a wrong screenshot.

    `ignore` lists rules to skip. If `check` is false, findings and jams are not detected and it runs at full speed.
    """

    def __init__(
        self,
        program: ProgramSource,
        *,
        screenshots: ScreenshotStore,
        check: bool = True,
        ignore: Collection[str] = (),
        **options: Any,
    ) -> None:
        super().__init__(program, **options)
        self.fault_cycle: int | None = None  # set once this machine has failed the test
        self._screenshots = screenshots
        self._analyzer_cleanup = ExitStack()
        self._checker = Checker(self, ignore=ignore) if check else None
        self._budgets: Budgets | None = None
        self._result_subscription: Subscription | None = None
        if self._checker:
            self._add_analyzer(self._checker)

    @property
    def checker_warnings(self) -> list[Finding]:
        """The checker's warnings so far. They do not fail the test."""
        return self._checker.warnings if self._checker else []

    def budget(self, target: str | int, cycles: int | None = None) -> None:
        """From now on, fail if one call of `target` takes more than `cycles` CPU cycles, or if it is never called.

        The targets "vbi", "dli" and "irq" mean all of the program's handlers of that kind. "frame" limits the time
        in which the program does not wait, by default to one frame.
        """
        if not self._budgets:
            self._budgets = Budgets(self)
            self._add_analyzer(self._budgets)
        self._budgets.set_budget(target, cycles)

    def assert_picture(self, name: str) -> None:
        """Fail unless the last complete frame equals the screenshot pictures/`name`.png beside the test."""
        __tracebackhide__ = True
        if difference := self._screenshots.compare(name, self.screen):
            self._fail_test(difference, self.cycles)

    def verify_final_state(self) -> None:
        """Fail if the CPU is jammed, or if a budget was never measured."""
        __tracebackhide__ = True
        if self._checker and self.cpu.jammed:
            self._fail_test(f"The CPU jammed at {self.where()}", self.cycles)
        if self._budgets and (targets := self._budgets.list_unmeasured_targets()):
            self._fail_test(f"The budget of {', '.join(targets)} was never measured.", self.cycles)

    def close_analyzers(self) -> None:
        """Stop the checker and the budgets."""
        self._analyzer_cleanup.close()

    def _add_analyzer(self, analyzer: Checker | Budgets) -> None:
        """Subscribers are called in order, so `_check_results` must subscribe again, after `analyzer`."""
        if self._result_subscription:
            self._result_subscription.close()
        self._analyzer_cleanup.callback(analyzer.close)
        self._result_subscription = self._analyzer_cleanup.enter_context(
            self.observe.trace(self._check_results, is_compact=True)
        )

    def _check_results(self, _: object) -> None:
        __tracebackhide__ = True
        if self._checker and (findings := self._checker.findings):
            self._fail_test("\n\n".join(map(str, findings)), findings[0].cycle)
        if self._budgets and (violation := self._budgets.find_violation()):
            self._fail_test(violation.message, violation.start_cycle)

    def _fail_test(self, message: str, cycle: int) -> NoReturn:
        __tracebackhide__ = True
        self.fault_cycle = cycle
        self.close_analyzers()
        pytest.fail(message)
