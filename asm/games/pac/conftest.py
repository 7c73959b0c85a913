"""Fixtures for the tests of Pac: access to the game's RAM, and custom mazes."""

import shutil
from pathlib import Path
from textwrap import dedent

import pytest

from retrokit import build

GAME_DIRECTORY = Path(__file__).parent
CHARACTERS = ' .XPFCITkdKDRGBYrgby77889900123456!"§$%&/()'
STEPS_PER_TILE = 32  # steps
TICKS_PER_TILE = 8


class PacDriver:
    """Drives Pac on `atari`. `game["ENERGY"]` is a variable, `game.symbols["DOT"]` a constant, and actor 0 is Pac."""

    def __init__(self, atari):
        self.atari = atari
        self.symbols = atari.program.symbols

    def __getitem__(self, name):
        return self.atari.memory[name]

    def __setitem__(self, name, value):
        self.atari.memory[name] = value

    @property
    def score(self):
        return int("".join(map(str, self["SCORE"])))

    def read_map(self):
        return self["PADDED_MAP"][self.symbols["MAP_WIDTH"] :]

    def start(self):
        """Run from the title to the start of PLAY_LEVEL."""
        self.atari.run_until("TITLE_TICK")
        self.atari.run(frames=2)
        self.atari.joystick.press("fire", frames=2)
        self.atari.run_until("ADVANCE_TICK")
        self["MUSIC_PLAYING"] = 0  # skips the "Get ready!" jingle
        self.atari.run_until("PLAY_LEVEL")
        return self

    def get_position(self, actor=0):
        """Return the (x, y) of `actor` in steps."""
        return self["X"][actor], self["Y"][actor]

    def get_tile_position(self, actor=0):
        """Return the (x, y) of `actor` in tiles."""
        return tuple(steps / STEPS_PER_TILE for steps in self.get_position(actor))

    def get_tile_type(self, column, row):
        return self.read_map()[row * self.symbols["MAP_WIDTH"] + column]

    def read_tile_characters(self, column, row):
        start = (
            self.symbols["MAZE_SCREEN"] + row * 2 * self.symbols["SCREEN_STRIDE"] + self.symbols["MARGIN"] + column * 2
        )
        return self.atari.memory[start : start + 2]

    def walk(self, direction, tile_count=1):
        """Hold `direction` for the time that `tile_count` tiles take at normal speed."""
        self.atari.joystick.press(direction, frames=tile_count * TICKS_PER_TILE)

    def set_power(self, power):
        self["POWER"] = self.symbols[power]
        self["POWER_TIMER"] = 300


@pytest.fixture(scope="session")
def build_with_levels(tmp_path_factory):
    """Return a function that builds a copy of the game with one level file per bytes argument."""

    def build_copy(*levels):
        directory = tmp_path_factory.mktemp("pac")
        shutil.copytree(GAME_DIRECTORY, directory, dirs_exist_ok=True, ignore=shutil.ignore_patterns("LEVEL.*"))
        for number, level in enumerate(levels, 1):
            (directory / "levels" / f"LEVEL.{number:03}").write_bytes(level)
        return build(directory / "pac.qik")

    return build_copy


@pytest.fixture(scope="session")
def largest_level_program(build_with_levels):
    """Build the game with one level of the maximum size, which begins with every legend character."""
    return build_with_levels((CHARACTERS.ljust(60, "!") + "\n!" * 23).encode())


@pytest.fixture
def start_maze(make_atari, largest_level_program):
    """Return a function that starts a game in `layout`. It patches RAM, because a build per test would be slow."""

    def play_maze(layout, **options):
        game = PacDriver(make_atari(largest_level_program, **options))
        game.atari.run_until("OPEN_GAME")
        level_address = game["MAZES"][0]
        legend = dict(
            zip(CHARACTERS, game.atari.memory[level_address + 2 : level_address + 2 + len(CHARACTERS)], strict=True)
        )
        rows = dedent(layout).strip("\n").splitlines()
        rows += [""] * (11 - len(rows))
        width = max(20, *map(len, rows))
        cells = [legend[character] for row in rows for character in row.ljust(width, "!")]
        game.atari.memory[level_address] = bytes([width, len(rows), *cells])
        game.start().atari.run()
        return game

    return play_maze


@pytest.fixture
def make_game(make_atari):
    """Return a function that loads `program`, by default the bundled game, without running it."""
    return lambda program="pac.qik", **options: PacDriver(make_atari(program, **options))
