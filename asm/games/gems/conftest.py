"""Fixtures for the tests of Gems: access to the game's RAM, and custom levels."""

import shutil
from pathlib import Path

import pytest

from retrokit import build

GAME_DIRECTORY = Path(__file__).parent
CHARACTERS = " #aljpsvkPSVK"
MAZE_SIZE, MAP_STRIDE, FIRST_CELL = 10, 16, 34
TICKS_PER_CELL = 8


def get_cell_index(column, row):
    return FIRST_CELL + row * MAP_STRIDE + column


class GemsDriver:
    """Drives Gems on `atari`; `game["LEVEL"]` is a variable. Between calls, the machine is stopped at PLAY_TICK."""

    def __init__(self, atari):
        self.atari = atari

    def __getitem__(self, name):
        return self.atari.memory[name]

    def __setitem__(self, name, value):
        self.atari.memory[name] = value

    @property
    def score(self):
        return int("".join(map(str, self["SCORE"])))

    @property
    def outcome(self):
        return ("playing", "escaped", "out of time", "gave up")[self["OUTCOME"]]

    @property
    def position(self):
        row, column = divmod(self["GNOME_CELL"] - FIRST_CELL, MAP_STRIDE)
        return column, row

    def read_map(self):
        """Return the level-file character of each cell, with the same indices as MAP."""
        return "".join(CHARACTERS[cell_type] for cell_type in self["MAP"])

    def read_row(self, row):
        return self.read_map()[get_cell_index(0, row) : get_cell_index(MAZE_SIZE, row)]

    def read_text(self):
        return "\n".join(self.atari.screen.text())

    def start(self, layout=None, level=1):
        """Run from the title to the first tick of `level`. A `layout`, with / between rows, replaces that level."""
        self.atari.run_until("TITLE_TICK")
        self.atari.run(frames=2)
        self["LEVEL"] = level
        if layout:
            cells = "".join(row.ljust(MAZE_SIZE) for row in layout.split("/")).ljust(MAZE_SIZE * MAZE_SIZE)
            self[self["LEVEL_FILES"][level - 1]] = bytes(map(CHARACTERS.index, cells))
        self.atari.joystick.press("fire", frames=3)
        self.atari.run_until("PLAY_TICK")
        return self

    def hold_stick(self, *controls, tick_count):
        """Hold `controls` for `tick_count` ticks, then release them."""
        self.atari.joystick.set(*controls)
        for _ in range(tick_count):
            self.atari.run_until("ADVANCE_TICK")
            if self.outcome == "playing":
                self.atari.run_until("PLAY_TICK")
        self.atari.joystick.release()

    def tap_stick(self, *directions):
        """Press each of `directions` briefly, and wait for its step to finish."""
        for direction in directions:
            self.hold_stick(direction, tick_count=2)
            self.hold_stick(tick_count=TICKS_PER_CELL)


@pytest.fixture
def game(atari):
    return GemsDriver(atari)


@pytest.fixture
def make_game(make_atari):
    return lambda *program, **options: GemsDriver(make_atari(*program, **options))


@pytest.fixture
def build_with_level(tmp_path):
    """Return a function that builds a copy of the game whose only level file contains `level_bytes`."""

    def build_copy(level_bytes):
        shutil.copytree(GAME_DIRECTORY, tmp_path / "gems", ignore=shutil.ignore_patterns("*.tas", "__pycache__"))
        (tmp_path / "gems/levels/1.tas").write_bytes(level_bytes)
        return build(tmp_path / "gems/gems.qik")

    return build_copy
