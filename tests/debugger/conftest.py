import re
from pathlib import Path

import pytest
from click import unstyle

from retrokit import Atari, build
from retrokit.debugger.console.commands import COMMAND_GROUPS
from retrokit.debugger.console.interpreter import Console
from retrokit.debugger.session import Session

PROGRAMS_DIRECTORY = Path(__file__).parent / "programs"


class DebuggerDriver:
    """Executes console commands when called, and returns the output of the last one."""

    def __init__(self, atari, start_cycle=None):
        self._output_lines = []
        self.console = Console(Session(atari, start_cycle), COMMAND_GROUPS, self._output_lines.append)
        self.session.timeout_frames = 300
        self.atari = atari

    @property
    def session(self):
        return self.console.session

    def __call__(self, *commands):
        for command in commands:
            self._output_lines.clear()
            self.console.execute_and_report_errors(command)
        return unstyle("\n".join(self._output_lines))

    def evaluate(self, expression):
        return int(re.search(r" = (-?\d+) \(\$\w+\)$", self(f"print {expression}"), re.MULTILINE)[1])

    @property
    def current_line(self):
        """The text of the current source line, with normalized whitespace."""
        return " ".join(self.session.source_map.get_line_text(self.session.get_call_stack()[0].line).split())

    def collect_lines(self, *commands):
        return [self(command) and self.current_line for command in commands]

    @property
    def frame_names(self):
        return [frame.name for frame in self.session.get_call_stack()]


@pytest.fixture(scope="session")
def programs_directory():
    return PROGRAMS_DIRECTORY


@pytest.fixture(scope="session")
def sample_program():
    return build(PROGRAMS_DIRECTORY / "sample.asm")


@pytest.fixture(scope="session")
def attach_debugger():
    return DebuggerDriver


@pytest.fixture
def debugger(sample_program):
    return DebuggerDriver(Atari(sample_program))


@pytest.fixture
def debug_assembly(tmp_path):
    """A function that assembles source text at $2000 and returns a driver for it."""

    def create_driver(text, **options):
        source = tmp_path / "test.asm"
        source.write_text(f' icl "atari.asm"\n org $2000\n{text}\n')
        return DebuggerDriver(Atari(source, notify=lambda _: None, **options))

    return create_driver


@pytest.fixture
def open_panes(monkeypatch):
    """A function that returns a `PaneDriver` for a debugger, with an optional pane to raise and a saved layout."""
    from imgui_bundle import imgui

    from tests.support.gui_panes import PaneDriver

    drivers = []

    def create_driver(debugger, pane_name="", layout=""):
        drivers.append(PaneDriver(monkeypatch, debugger.console, pane_name, layout))
        return drivers[-1]

    yield create_driver
    for driver in drivers:
        imgui.destroy_context(driver.context)
