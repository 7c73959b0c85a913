"""The pytest entry point: command-line options, the `atari` marker, the fixtures and the hooks."""

from collections.abc import Callable, Generator
from typing import TYPE_CHECKING, Any

import pytest

if TYPE_CHECKING:
    from retrokit.testing.atari_factory import AtariFactory
    from retrokit.testing.checked_atari import CheckedAtari

_FACTORY_KEY: pytest.StashKey[AtariFactory] = pytest.StashKey()
_WARNINGS_ATTRIBUTE = "atari_warnings"


def pytest_addoption(parser: pytest.Parser) -> None:
    """Add the --atari options to `parser`."""
    group = parser.getgroup("atari", "Atari programs (retrokit)")
    group.addoption("--atari-update-pictures", action="store_true", help="Update the screenshots of assert_picture.")
    group.addoption("--atari-cov", action="store_true", help="Report the line coverage of QUICK and assembly sources.")
    group.addoption("--atari-lcov", metavar="FILE", help="Like --atari-cov, and write the coverage to FILE as LCOV.")


def pytest_configure(config: pytest.Config) -> None:
    """Register the marker in `config`, and the coverage reporter if an option requests it."""
    config.addinivalue_line(
        "markers", "atari(program, **options): the program of the `atari` fixture, and its build and machine options."
    )
    if config.getoption("atari_cov") or config.getoption("atari_lcov"):
        from retrokit.testing.coverage import COVERAGE_PLUGIN_NAME, CoverageReporter

        config.pluginmanager.register(CoverageReporter(config), COVERAGE_PLUGIN_NAME)


@pytest.fixture
def make_atari(request: pytest.FixtureRequest, tmp_path_factory: pytest.TempPathFactory) -> Callable[..., Any]:
    """A function that returns a booted Atari: `make_atari("game.qik", seed=3)`. The `atari` marker sets defaults."""
    from retrokit.testing.atari_factory import AtariFactory

    factory = request.node.stash[_FACTORY_KEY] = AtariFactory(request.node, tmp_path_factory)
    request.addfinalizer(factory.release_machines)
    return factory.make_atari


@pytest.fixture
def atari(make_atari: Callable[[], CheckedAtari]) -> CheckedAtari:
    """A booted Atari with the program of the `atari` marker, which is built only once."""
    return make_atari()


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item: pytest.Item) -> Generator[None]:
    """Run the test `item`, and then verify the final state of its machines."""
    __tracebackhide__ = True
    try:
        yield
    except pytest.fail.Exception as failure:
        if _FACTORY_KEY in item.stash:
            from retrokit.testing.failure_report import truncate_traceback

            truncate_traceback(failure)
        raise
    if factory := item.stash.get(_FACTORY_KEY, None):
        factory.verify_machines()


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item: pytest.Item) -> Generator[None, pytest.TestReport, pytest.TestReport]:
    """Add the checker's warnings to the report of `item`, and a description of its machines if it has failed."""
    report = yield
    if report.when == "call" and (factory := item.stash.get(_FACTORY_KEY, None)):
        setattr(report, _WARNINGS_ATTRIBUTE, factory.list_warnings())  # xdist transfers a report's attributes
    if report.failed and (factory := item.stash.get(_FACTORY_KEY, None)):
        for title, text in factory.create_failure_reports():
            if hasattr(report.longrepr, "addsection"):
                report.longrepr.addsection(title, text)  # type: ignore[union-attr]
    return report


def pytest_terminal_summary(terminalreporter: pytest.TerminalReporter) -> None:
    """List the checker's warnings on `terminalreporter`. As Python warnings they would fail tests under -W error."""
    reports = (report for reports in terminalreporter.stats.values() for report in reports)
    if lines := sorted({line for report in reports for line in getattr(report, _WARNINGS_ATTRIBUTE, ())}):
        terminalreporter.section("Atari checker warnings", yellow=True)
        terminalreporter.line("\n".join(lines))
