"""Creates the machines of one test, from a build cache that all tests share."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import pytest

from retrokit.errors import RetrokitError
from retrokit.harness.bundled_games import find_game
from retrokit.harness.config import BASIC_KEYWORDS
from retrokit.harness.media import ProgramSource, open_program
from retrokit.harness.medium import Medium
from retrokit.testing.checked_atari import CheckedAtari
from retrokit.testing.coverage import COVERAGE_PLUGIN_NAME
from retrokit.testing.failure_report import create_failure_report
from retrokit.testing.screenshots import ScreenshotStore

_MAX_REPORTED_MACHINE_COUNT = 3


class BuildKey(NamedTuple):
    """A program and its build options."""

    program: Path | str
    defines: tuple[tuple[str, int], ...]
    include_dirs: tuple[Path, ...]
    classic: bool
    exclude_unreferenced: bool
    debug_info: Path | None

    def to_cli_arguments(self) -> list[str]:
        """Return the command-line arguments that select the same build."""
        return [
            str(self.program),
            *(f"-D{name}={value}" for name, value in self.defines),
            *(f"-I{directory}" for directory in self.include_dirs),
            *["--classic"] * self.classic,
            *["-x"] * self.exclude_unreferenced,
            *[f"--debug-info={self.debug_info}"] * bool(self.debug_info),
        ]


class _CachedBuild(NamedTuple):
    medium: Medium
    file_signatures: list[tuple[int, int]]


_build_cache: dict[BuildKey, _CachedBuild] = {}


class AtariFactory:
    """Creates and tracks the machines of the test `item`. Reports are written under `tmp_path_factory`."""

    def __init__(self, item: pytest.Item, tmp_path_factory: pytest.TempPathFactory) -> None:
        self._item = item
        self._tmp_path_factory = tmp_path_factory
        self._machines: list[tuple[CheckedAtari, list[str]]] = []  # each with its arguments for `retrokit debug`

    def make_atari(self, program: ProgramSource = None, **options: Any) -> CheckedAtari:
        """Return a booted machine for `program` and `options`, or fail the test if the program does not build.

        The arguments override the `atari` markers, and a closer marker overrides a wider one. Paths are relative to
        the test's file.
        """
        __tracebackhide__ = True
        for marker in self._item.iter_markers("atari"):
            options = {**marker.kwargs, **options}
            if program is None and marker.args:
                program = marker.args[0]
        test_directory = self._item.path.parent
        for name in ("os", "basic", "replay", "folder", "debug_info"):
            if options.get(name) is not None and not (name == "basic" and options[name] in BASIC_KEYWORDS):
                options[name] = test_directory / options[name]
        defines = tuple(dict(options.pop("defines", {})).items())
        include_dirs = tuple(test_directory / path for path in options.pop("include_dirs", ()))
        switches = options.pop("classic", False), options.pop("exclude_unreferenced", False)
        debug_info = options.pop("debug_info", None)
        build_arguments = []
        should_update = self._item.config.getoption("atari_update_pictures")
        screenshots = ScreenshotStore(test_directory / "pictures", should_update, self._create_output_directory)
        try:
            if isinstance(program, str | os.PathLike):
                is_game = isinstance(program, str) and not (test_directory / program).is_file() and find_game(program)
                path = str(program) if is_game else test_directory / program
                key = BuildKey(path, defines, include_dirs, *switches, debug_info)
                program, build_arguments = _build_program(key), key.to_cli_arguments()
            atari = CheckedAtari(program, screenshots=screenshots, **options)
        except RetrokitError as error:
            raise pytest.fail.Exception(str(error), pytrace=False) from None
        if reporter := self._item.config.pluginmanager.get_plugin(COVERAGE_PLUGIN_NAME):
            reporter.attach(atari, self._tmp_path_factory.getbasetemp())
        rom_arguments = [f"--{slot}={options[slot]}" for slot in ("os", "basic") if options.get(slot)]
        self._machines.append((atari, build_arguments + rom_arguments))
        return atari

    def verify_machines(self) -> None:
        """Fail the test if the final state of any of its machines is faulty."""
        __tracebackhide__ = True
        for atari, _ in self._machines:
            atari.verify_final_state()

    def list_warnings(self) -> list[str]:
        """Return one line for each of the checker's warnings on any machine."""
        warnings = (warning for atari, _ in self._machines for warning in atari.checker_warnings)
        return [f"{warning.error.location}: {warning.error.message} [{warning.rule}]" for warning in warnings]

    def create_failure_reports(self) -> Iterator[tuple[str, str]]:
        """Yield a title and a report for each machine that failed the test or, if none did, for the latest ones."""
        failed_machines = [(atari, arguments) for atari, arguments in self._machines if atari.fault_cycle is not None]
        for atari, arguments in (failed_machines or self._machines)[-_MAX_REPORTED_MACHINE_COUNT:]:
            title = f"Atari running {atari.medium.name or 'no program'}"
            yield title, create_failure_report(atari, arguments, self._create_output_directory())

    def release_machines(self) -> None:
        """Drop the references to the machines, because pytest keeps the test item until the session ends."""
        self._machines.clear()

    def _create_output_directory(self) -> Path:
        return self._tmp_path_factory.mktemp("atari")


def _build_program(key: BuildKey) -> Medium:
    """Return the cached build of `key`, unless one of its files has changed since."""
    build = _build_cache.get(key)
    if build is None or build.file_signatures != _read_file_signatures(build.medium):
        medium = open_program(**key._asdict() | {"defines": dict(key.defines)})
        build = _build_cache[key] = _CachedBuild(medium, _read_file_signatures(medium))
    return build.medium


def _read_file_signatures(medium: Medium) -> list[tuple[int, int]]:
    paths = () if medium.is_bundled else medium.program.files
    return [(status.st_mtime_ns, status.st_size) for status in (path.stat() for path in paths if path.exists())]
