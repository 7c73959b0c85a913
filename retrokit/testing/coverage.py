"""The part of the plugin that --atari-cov and --atari-lcov enable."""

from pathlib import Path
from typing import Any

import pytest

from retrokit.analysis.coverage import Coverage, LineCounts, format_coverage_table, format_lcov
from retrokit.errors import InputError
from retrokit.file_io import write_atomically
from retrokit.harness.atari import Atari
from retrokit.resources import ASM_DIRECTORY, is_library_source

COVERAGE_PLUGIN_NAME = "atari-coverage"


class CoverageReporter:
    """Collects the line coverage of all machines in the pytest session of `config`, and reports it at the end."""

    def __init__(self, config: pytest.Config) -> None:
        self._coverage = Coverage()
        self._config = config
        self._lcov_message = ""
        self._temporary_directories: set[Path] = set()

    def attach(self, atari: Atari, temporary_directory: Path) -> None:
        """Count the lines that `atari` executes, except in sources under `temporary_directory`."""
        self._coverage.attach(atari)
        self._temporary_directories.add(temporary_directory)

    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        """Write the LCOV file, or fail `session`. A pytest-xdist worker passes its counts to the controller instead."""
        lcov_path = self._config.getoption("atari_lcov")
        if (worker_output := getattr(self._config, "workeroutput", None)) is not None:
            worker_output[COVERAGE_PLUGIN_NAME] = self._get_reported_counts()
        elif lcov_path:
            try:
                data = format_lcov(self._get_reported_counts()).encode()
                write_atomically(self._config.invocation_params.dir / lcov_path, data)
                self._lcov_message = f"LCOV written to {lcov_path}"
            except InputError as error:
                self._lcov_message, session.exitstatus = f"error: {error}", pytest.ExitCode.USAGE_ERROR

    @pytest.hookimpl(optionalhook=True)
    def pytest_testnodedown(self, node: Any) -> None:
        """Merge the counts of the pytest-xdist worker `node`."""
        self._coverage.merge(getattr(node, "workeroutput", {}).get(COVERAGE_PLUGIN_NAME, {}))

    def pytest_terminal_summary(self, terminalreporter: pytest.TerminalReporter) -> None:
        """Print the coverage table through `terminalreporter`."""
        terminalreporter.section("Atari coverage")
        if line_counts := self._get_reported_counts():
            for line in format_coverage_table(line_counts, self._config.rootpath):
                terminalreporter.line(line)
        else:
            terminalreporter.line("No program with a source was run.")
        if self._lcov_message:
            terminalreporter.line(self._lcov_message)

    def _get_reported_counts(self) -> LineCounts:
        """Exclude sources that a test generated, and the bundled libraries unless retrokit itself is under test."""
        is_retrokit = ASM_DIRECTORY.resolve().parent == self._config.rootpath
        return {
            path: file_counts
            for path, file_counts in self._coverage.get_line_counts().items()
            if (is_retrokit or not is_library_source(path))
            and self._temporary_directories.isdisjoint(Path(path).parents)
        }
